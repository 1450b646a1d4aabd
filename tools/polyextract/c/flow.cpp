#include "c/flow.hpp"

#include "support/ranges.hpp"

namespace polyloom::c {
namespace {

using Kind = Node::Kind;

/// What code does first to a variable: it may read the old value, it surely replaces it on every
/// way out, or neither.
enum class Use : std::uint8_t { None, Reads, Kills };

class Liveness {
public:
  explicit Liveness(const Variable* variable) : variable_(variable) {}

  [[nodiscard]] bool before(const Node& statement) const {
    const Use use = firstUse(statement);
    return use == Use::None ? after(statement) : use == Use::Reads;
  }

  /// Follows every way on from `node`, apart from `goto`.
  [[nodiscard]] bool after(const Node& node) const {
    bool mayKill = true;
    for (const Node* inner = &node; inner->parent != nullptr; inner = inner->parent) {
      const Node& outer = *inner->parent;
      mayKill = mayKill && !jumpsOut(*inner);
      if (outer.is(Kind::Block)) {
        const std::span<const Node> rest(inner + 1, &outer.operands.back() + 1);
        const Use use = firstUse(rest);
        if (use == Use::Reads || (use == Use::Kills && mayKill)) return use == Use::Reads;
      } else if (outer.isLoop()) {
        if (isReadByNextIteration(outer)) return true;
      } else if (!outer.is(Kind::If) && !outer.is(Kind::Label) && !outer.is(Kind::Switch)) {
        return true;
      }
    }
    return false;
  }

private:
  [[nodiscard]] bool isReadByNextIteration(const Node& loop) const {
    return std::ranges::any_of(std::span(loop.operands).subspan(loop.is(Kind::For) ? 1 : 0),
                               [this](const Node& part) { return firstUse(part) == Use::Reads; });
  }

  [[nodiscard]] Use firstUse(std::span<const Node> sequence) const {
    bool mayKill = true;
    for (const Node& statement : sequence) {
      const Use use = firstUse(statement);
      if (use == Use::Reads) return use;
      if (use == Use::Kills) return mayKill ? use : Use::None;
      mayKill = mayKill && !jumpsOut(statement);
    }
    return Use::None;
  }

  [[nodiscard]] Use firstUse(const Node& node) const {
    switch (node.kind) {
    case Kind::Block:
    case Kind::Declarations: return firstUse(node.operands);
    case Kind::Label: return firstUse(node.operands.back());
    case Kind::If: return firstUseOfIf(node);
    case Kind::For:
      if (const Use use = firstUse(node[0]); use != Use::None) return use;
      [[fallthrough]];
    case Kind::Do: return isReadByNextIteration(node) ? Use::Reads : Use::None;
    default: break;
    }
    if (node.is(Kind::Binary, ",")) return firstUse(node.operands);
    if (node.is(Kind::Declare) && node.variable == variable_) return Use::Kills;
    if (node.is(Kind::Assign, "=") && node[0].variable == variable_)
      return mentions(node[1], variable_) ? Use::Reads : Use::Kills;
    return mentions(node, variable_) ? Use::Reads : Use::None;
  }

  [[nodiscard]] Use firstUseOfIf(const Node& node) const {
    if (const Use use = firstUse(node[0]); use != Use::None) return use;
    const Use taken = firstUse(node[1]);
    const Use other = count(node.operands) > 2 ? firstUse(node[2]) : Use::None;
    if (taken == Use::Reads || other == Use::Reads) return Use::Reads;
    return taken == other ? taken : Use::None;
  }

  const Variable* variable_;
};

bool isLiveAtGoto(const Function& function, const Liveness& liveness) {
  return function.hasGoto && findNode(function.body, [&](const Node& node) {
                               return node.is(Kind::Label) && liveness.before(node);
                             }) != nullptr;
}

std::vector<Node> statementsOf(const Node& node) {
  return node.is(Kind::Block) ? node.operands : std::vector{node};
}

bool endsInContinue(const Node& node) {
  return node.is(Kind::Continue) ||
         (node.is(Kind::Block) && !node.operands.empty() && endsInContinue(node.operands.back()));
}

Node blockOf(std::vector<Node> statements, int begin) {
  return {.kind = Kind::Block, .begin = begin, .operands = std::move(statements)};
}

/// Runs `statements` once, so that `continue` leaves them.
Node runOnce(std::vector<Node> statements, int begin) {
  Node loop{.kind = Kind::Do, .begin = begin};
  loop.operands.push_back(blockOf(std::move(statements), begin));
  loop.operands.emplace_back();
  return loop;
}

} // namespace

const Node* jumpOutOf(const Node& statement, Kind kind) {
  if (statement.is(kind)) return &statement;
  if (statement.isLoop() || (statement.is(Kind::Switch) && kind == Kind::Break)) return nullptr;
  for (const Node& part : statement.operands)
    if (const Node* jump = jumpOutOf(part, kind)) return jump;
  return nullptr;
}

bool jumpsOut(const Node& statement) {
  return jumpOutOf(statement, Kind::Break) != nullptr ||
         jumpOutOf(statement, Kind::Continue) != nullptr;
}

bool isLiveBefore(const Function& function, const Node& statement, const Variable* variable) {
  const Liveness liveness(variable);
  return liveness.before(*statement.original) || isLiveAtGoto(function, liveness);
}

bool isLiveAfter(const Function& function, const Node& statement, const Variable* variable) {
  const Liveness liveness(variable);
  return liveness.after(*statement.original) || isLiveAtGoto(function, liveness);
}

Node withoutContinue(const Node& body) {
  std::vector<Node> done = statementsOf(body);
  const auto first = std::ranges::find_if(
      done, [](const Node& node) { return jumpOutOf(node, Kind::Continue) != nullptr; });
  if (first == done.end()) return blockOf(std::move(done), body.begin);
  Node jumping = std::move(*first);
  std::vector<Node> rest(std::make_move_iterator(first + 1), std::make_move_iterator(done.end()));
  done.erase(first, done.end());
  const int begin = jumping.begin;
  if (jumping.is(Kind::If)) jumping.operands.resize(3);
  if (jumping.is(Kind::If) &&
      (rest.empty() || endsInContinue(jumping[1]) || endsInContinue(jumping[2]))) {
    for (const int branch : {1, 2}) {
      std::vector<Node> statements = statementsOf(jumping[branch]);
      if (!endsInContinue(jumping[branch])) append(statements, rest);
      jumping.operands[branch] = withoutContinue(blockOf(std::move(statements), begin));
    }
    done.push_back(std::move(jumping));
  } else if (jumping.is(Kind::Block)) {
    append(jumping.operands, std::move(rest));
    done.push_back(withoutContinue(jumping));
  } else if (!jumping.is(Kind::Continue)) {
    rest.insert(rest.begin(), std::move(jumping));
    done.push_back(runOnce(std::move(rest), begin));
  }
  return blockOf(std::move(done), body.begin);
}

int loopDepth(const Node& node) {
  int depth = 0;
  for (const Node& part : node.operands) depth = std::max(depth, loopDepth(part));
  return depth + static_cast<int>(node.is(Kind::For));
}

} // namespace polyloom::c
