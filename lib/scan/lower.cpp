#include "scan/lower.hpp"

#include "deps/reduction.hpp"
#include "scan/buffering.hpp"
#include "scan/storage.hpp"
#include "scan/work.hpp"
#include "scan/wrapping.hpp"

#include <array>

namespace polyloom {
namespace {

std::string nameOf(Reduction::Operator op) {
  constexpr std::array names = {"+", "*", "&", "|", "^", "min", "max"};
  return names.at(static_cast<int>(op));
}

/// Turns `if (c) { x = a; y = b; }` on buffers into selections, which need no masked stores.
Expr withoutBranch(Expr body, const Scope& scope, Outline& sequence) {
  if (body.kind != Expr::Kind::If || body.operands.size() != 2) return body;
  const Expr& then = body.operands[1];
  std::vector<Expr> stores = then.kind == Expr::Kind::Block ? then.operands : std::vector{then};
  const auto isPrivate = [&](const Expr& store) {
    return store.kind == Expr::Kind::Assign && store.text == "=" &&
           store.operands[0].access >= count(scope.region->arrays) &&
           std::ranges::all_of(store.operands[0].operands, [](const Expr& subscript) {
             return subscript.kind == Expr::Kind::Index;
           });
  };
  if (!std::ranges::all_of(stores, isPrivate)) return body;
  const Type flag{Type::Kind::Bool, 1, "_Bool"};
  const Expr holds =
      element(scope.declare({.name = "holds", .type = flag, .isFilled = true}, sequence), flag, {});
  for (Expr& store : stores) {
    const Expr& target = store.operands[0];
    Expr value{.kind = Expr::Kind::Convert,
               .type = target.type,
               .text = "cast",
               .operands = {store.operands[1]}};
    if (store.operands[1].kind != Expr::Kind::Convert && store.operands[1].type == target.type)
      value = store.operands[1];
    store.operands[1] = {
        .kind = Expr::Kind::Select, .type = target.type, .operands = {holds, value, target}};
  }
  stores.insert(stores.begin(), assignment(holds, body.operands[0]));
  return {.operands = std::move(stores)};
}

/// Whether a loop's tiles are narrow strips of the columns of a matrix that is written.
bool cutsNarrowColumns(const Node& loop, const Region& region) {
  constexpr int narrowBytes = 512;
  return std::ranges::any_of(loop.values, [&](const auto& entry) {
    const Statement& statement = region.statements[entry.first];
    const std::vector<Quasi::Floor>& floors = entry.second.floors;
    return floors.size() == 1 && anyExpr(statement.body, [&](const Expr& part) {
             return part.kind == Expr::Kind::Element && part.operands.size() > 1 &&
                    statement.accesses[part.access].writes() &&
                    part.operands.back().index.hasSameTerms(floors[0].numerator.affine) &&
                    floors[0].divisor * part.type.bytes <= narrowBytes;
           });
  });
}

class Lowering {
public:
  Lowering(const Dependences& dependences, const Plan& plan, const Proof& proof)
      : dependences_(dependences), plan_(plan), proof_(proof) {}

  [[nodiscard]] Outline lower(const Step& step, Scope scope) const {
    Outline sequence{.note = step.node.note};
    std::vector<Outline> after;
    after.reserve(step.temporaries.size());
    for (const int t : step.temporaries)
      after.push_back(storeTemporary(dependences_.temporaries[t], step, scope, sequence));
    if (step.kind == Step::Kind::Leaf) {
      sequence.children.push_back(leaf(step.piece, scope));
    } else if (step.kind == Step::Kind::Sequence) {
      for (const Step& child : step.children) sequence.children.push_back(lower(child, scope));
    } else if (step.node.kind == Node::Kind::Loop) {
      Outline loop{.kind = Outline::Kind::Loop, .loop = traitsOf(step, scope)};
      scope.loops.push_back(&step);
      sequence.children.push_back(Outline::around(loop, lower(step.children[0], scope)));
    } else if (step.node.kind == Node::Kind::Full) {
      sequence.children.push_back(Outline::around(
          {.kind = Outline::Kind::Versions, .condition = fullCondition(step, scope)},
          lower(step.children[0], scope)));
    } else {
      Copies copies = stageBuffer(step, scope, sequence);
      append(sequence.children,
             {std::move(copies.load), lower(step.children[0], scope), std::move(copies.store)});
    }
    append(sequence.children, std::move(after));
    return sequence;
  }

private:
  [[nodiscard]] Outline leaf(const Piece& piece, const Scope& scope) const {
    const int s = piece.statement;
    const Statement& statement = scope.region->statements[s];
    Action action{.line = statement.line};
    std::optional<Expr> body =
        scope.rewritten(statement.body, s, scope.placement(s, scope.valuesOf(s)), action);
    if (!body) throw Unscannable("the loops do not determine " + statement.name());
    Polyhedron domain = paddedDomain(piece, *body, scope);
    const bool wraps =
        contains(proof_.reordered, s) ||
        std::ranges::any_of(scope.loops, [](const Step* loop) { return loop->node.isPadded; });
    action.body = wraps ? wrapping(std::move(*body)) : std::move(*body);
    Outline result;
    if (std::ranges::any_of(scope.loops,
                            [](const Step* loop) { return loop->node.mode == Node::Mode::Vector; }))
      action.body = withoutBranch(std::move(action.body), scope, result);
    result.children.push_back(Outline::leaf(std::move(domain), std::move(action)));
    return result;
  }

  /// The scalar buffer that a statement reduces into, if it has one outside the loop that is next.
  [[nodiscard]] std::optional<Combined> combinedBy(int s, const Scope& scope) const {
    const Statement& statement = scope.region->statements[s];
    const std::optional<Reduction> reduction =
        reductionOf(*scope.region, statement, plan_.reassociate);
    if (!reduction) return std::nullopt;
    for (const Staged& staged : scope.staged)
      if (staged.step->node.statement == s && staged.values.empty() &&
          staged.step->kept->access == reduction->access &&
          staged.step->kept->type.kind != Type::Kind::Bool)
        return Combined{staged.memory, nameOf(reduction->op)};
    return std::nullopt;
  }

  [[nodiscard]] LoopTraits traitsOf(const Step& step, const Scope& scope) const {
    const Node& node = step.node;
    LoopTraits traits{
        .name = node.name, .mode = node.mode, .carries = step.carries, .jam = node.jam};
    traits.isTile = std::ranges::any_of(node.values,
                                        [](const auto& entry) { return !entry.second.isAffine(); });
    traits.isMirrored = std::ranges::all_of(node.values, [&](const auto& entry) {
      const std::vector<Quasi::Floor>& floors = entry.second.floors;
      const bool startsBlock = floors.size() == 1 && floors[0].factor == floors[0].divisor;
      const Affine& value = startsBlock ? floors[0].numerator.affine : entry.second.affine;
      return (floors.empty() || startsBlock) &&
             (value.size() <= scope.parameters() || value[value.size() - 1].sign() < 0);
    });
    const auto isWave = [](const Step* loop) {
      return loop->carries && !loop->node.values.begin()->second.isAffine();
    };
    traits.isHot = node.mode == Node::Mode::Vector && std::ranges::any_of(scope.loops, isWave) &&
                   scope.region->statements[node.values.begin()->first].depth() == 2;
    traits.sharesLines = cutsNarrowColumns(node, *scope.region);
    for (const int s : step.reducing) {
      const std::optional<Combined> combined = combinedBy(s, scope);
      if (combined) addOnce(traits.reductions, *combined);
      if (!combined) traits.mode = Node::Mode::Serial;
    }
    if (traits.mode == Node::Mode::Serial) traits.reductions.clear();
    const auto isParallel = [](const Step* loop) {
      return loop->node.mode == Node::Mode::Parallel;
    };
    const auto isLanes = [](const Step* loop) { return loop->node.mode == Node::Mode::Vector; };
    if (std::ranges::any_of(scope.loops, isLanes) && traits.mode != Node::Mode::Unrolled) {
      traits.mode = Node::Mode::Serial;
      traits.reductions.clear();
    }
    if (traits.mode == Node::Mode::Parallel && plan_.leastParallelWork > 0 &&
        std::ranges::none_of(scope.loops, isParallel))
      traits.work = workOf(step, scope);
    return traits;
  }

  const Dependences& dependences_;
  const Plan& plan_;
  const Proof& proof_;
};

} // namespace

Outline lowered(const Region& region, const Dependences& dependences, const Plan& plan,
                const Proof& proof, Kernel& kernel) {
  return Lowering(dependences, plan, proof).lower(proof.root, {&region, &kernel});
}

} // namespace polyloom
