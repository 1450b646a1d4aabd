#include "tile/blocking.hpp"

#include "deps/witness.hpp"
#include "model/naming.hpp"
#include "sets/lattice.hpp"
#include "tile/advice.hpp"

namespace polyloom {
namespace {

std::vector<Node*> perfectNest(Node* loop) {
  std::vector<Node*> chain = {loop};
  while (count(chain.back()->children) == 1 && chain.back()->children[0].kind == Node::Kind::Loop)
    chain.push_back(chain.back()->children.data());
  return chain;
}

void collectLoopNames(const Node& node, std::vector<std::string>& names) {
  names.push_back(node.name);
  for (const Node& child : node.children) collectLoopNames(child, names);
}

/// Makes the first `length` loops from `top` on plain where they may no longer run as they did.
void settleModes(Node& top, int length, Nest nest) {
  const std::vector<Node*> chain = perfectNest(&top);
  for (int k = 0; k < length; ++k) {
    Node& loop = *chain[k];
    const bool isInnermost = k + 1 == count(chain);
    if (!nest.isParallel(loop.values) || (loop.mode == Node::Mode::Vector && !isInnermost))
      loop.mode = Node::Mode::Serial;
    loop.jam = 1;
    nest = nest.inside(loop.values);
  }
}

/// The loop that is not affine, if that is all of a statement's body.
const Expr* wholeLoop(const Expr& body) {
  if (body.kind == Expr::Kind::Block && count(body.operands) == 1)
    return wholeLoop(body.operands[0]);
  return body.kind == Expr::Kind::For ? &body : nullptr;
}

std::string whatIsUnknown(const Region& region, const Dependence& dependence) {
  const auto isOfCall = [&region](const Access& access) { return region.isOfUnknownCall(access); };
  for (const auto& [s, a] : {std::pair(dependence.source, dependence.sourceAccess),
                             std::pair(dependence.target, dependence.targetAccess)}) {
    const Statement& statement = region.statements[s];
    const Array& array = region.arrays[statement.accesses[a].array];
    const std::string who = statement.name() + " (line " + std::to_string(statement.line) + ")";
    if (std::ranges::any_of(statement.accesses, isOfCall))
      return "what the call in " + who + " reads and writes";
    if (!statement.accesses[a].isCertain)
      return "which elements of " + array.name + " " + who + " touches";
  }
  return "whether two accesses meet";
}

} // namespace

Blocking::Blocking(ChosenLoop chosen, std::int64_t factor, int level)
    : chosen_(std::move(chosen)), factor_(factor), level_(std::max(level, 1)),
      chain_(perfectNest(chosen_.loop)) {
  const int parameters = region().parameterCount();
  for (const auto& [s, domain] : chosen_.nest.pieces()) {
    const std::vector<Quasi> values = valuesDownTo(s, chain_);
    std::vector<int> places = consecutive(0, parameters);
    append(places, consecutive(count(values), domain.dims() - parameters));
    Polyhedron graph = domain.moved(count(values) + domain.dims() - parameters, places);
    // The counters of deeper loops are kept. Projecting them out would turn their bounds into
    // bounds on these loops, which the source does not have.
    Nest fixing = chosen_.nest.only({s}).withoutDependences();
    for (const Node* loop : chain_) fixing = fixing.inside(loop->values);
    std::vector<int> kept = consecutive(0, graph.dims());
    for (int v = parameters; v < count(values); ++v)
      graph.addEquality(values[v].renumbered(places) - Affine::variable(v));
    for (int v = parameters; v < domain.dims(); ++v)
      if (fixing.isFixed(s, Affine::variable(v))) kept[places[v]] = -1;
    images_.push_back(graph.moved(graph.dims(), kept));
    images_.back().simplify();
  }
}

/// The parameters, the outer loops and `loops`, for one statement.
std::vector<Quasi> Blocking::valuesDownTo(int statement, const std::vector<Node*>& loops) const {
  std::vector<Quasi> values = variablesFrom(0, region().parameterCount());
  for (const Node* loop : chosen_.outer) values.push_back(loop->values.at(statement));
  for (const Node* loop : loops) values.push_back(loop->values.at(statement));
  return values;
}

/// The constraints on `variable` and the earlier ones that hold for all instances.
std::vector<Affine> Blocking::bounds(int variable) const {
  const System& first = images_.front().system();
  std::vector<Affine> rows = first.inequalities;
  for (const Affine& row : first.equalities) append(rows, {row, -row});
  std::erase_if(rows, [&](const Affine& row) {
    return row.size() != variable + 1 ||
           !std::ranges::all_of(images_,
                                [&](const Polyhedron& image) { return image.implies(row); });
  });
  return rows;
}

std::string Blocking::subject() const {
  return "blocking " + chosen_.loop->name + " by " + std::to_string(factor_) + " at level " +
         std::to_string(level_);
}

int Blocking::direction() const {
  for (const auto& [s, value] : chosen_.loop->values) {
    if (value.size() <= region().parameterCount() || !value.isAffine()) continue;
    return value.affine[value.size() - 1].sign();
  }
  return 1;
}

Answer Blocking::imperfection() const {
  const Node& last = *chain_.back();
  const std::vector<int> statements = chosen_.nest.statements();
  const Statement& first = region().statements[statements.front()];
  const Expr* loop =
      count(statements) == 1 && last.children.empty() ? wholeLoop(first.body) : nullptr;
  const std::string start =
      "the nest is not perfect down to level " + std::to_string(level_) + ": ";
  if (loop == nullptr)
    return {0, start + "the body of loop " + last.name + ", at level " +
                   std::to_string(chain_.size()) + ", is not one loop"};
  const int counter = chosen_.loop->values.at(statements.front()).size() - 1;
  const auto usesCounter = [&](const Expr& part) {
    return part.kind == Expr::Kind::Index && counter >= region().parameterCount() &&
           part.index.uses(counter);
  };
  const std::string inner = "the loop at line " + std::to_string(first.line);
  for (const int part : {0, 1, 2})
    if (anyExpr(loop->operands[part], usesCounter))
      return {-3, "a bound or the step of " + inner + " depends on " + chosen_.loop->name};
  return {0, start + inner + " counts as one statement, since its bounds or step are not affine"};
}

Answer Blocking::check() const {
  if (factor_ <= 1) return {-1, "the factor " + std::to_string(factor_) + " is not above 1"};
  if (level_ > count(chain_)) return imperfection();
  for (int k = 1; k < level_; ++k) {
    const auto usesChosen = [&](const Affine& row) { return row.uses(variable()); };
    const auto startsAtChosen = [&](const Polyhedron& image) {
      return latticeOf(image, variable() + k).offset.uses(variable());
    };
    if (std::ranges::any_of(bounds(variable() + k), usesChosen) ||
        std::ranges::all_of(images_, startsAtChosen))
      return {-3, "a bound or the step of loop " + chain_[k]->name + " depends on " +
                      chosen_.loop->name};
  }
  return {1, subject() + " can be applied"};
}

/// For each instance, the chosen loop's value in the first iteration of its block.
Values Blocking::blockStarts() const {
  Affine first;
  for (const Affine& row : bounds(variable()))
    if (const Affine bound = Affine::variable(variable()) - row;
        row[variable()] == 1 && bound.size() >= first.size())
      first = bound;
  Int step = 0;
  for (const Polyhedron& image : images_) step = gcd(step, latticeOf(image, variable()).step);
  Values starts;
  for (const int s : chosen_.nest.statements()) {
    const Quasi origin = Quasi(first).composed(valuesDownTo(s, {}));
    const Quasi& value = chosen_.loop->values.at(s);
    starts[s] = origin + (step * factor_) * floorDiv(value - origin, step * factor_);
  }
  return starts;
}

// Within a block, the loops that the chosen loop sinks below now run first. So each of them must
// carry forward the dependences that the chosen loop used to carry.
Answer Blocking::safe() const {
  if (const Answer fits = check(); fits.code != 1)
    return {-1, "it cannot be applied: " + fits.text};
  std::optional<Answer> doubt;
  Nest nest = chosen_.nest.withoutReductions().inside(blockStarts());
  for (int k = 1; k < level_; ++k) {
    for (Live broken : nest.live()) {
      broken.pairs.addInequality(-nest.distance(broken, chain_[k]->values) - 1);
      if (broken.pairs.isIntegerEmpty()) continue;
      const Witness found = witness(region(), broken);
      if (found.isCertain) return {-1, subject() + " would reverse " + found.text};
      if (!doubt)
        doubt = {0, subject() + " may be safe, but it is not known " +
                        whatIsUnknown(region(), broken.dependence()) + ": it would reverse " +
                        found.text};
    }
    nest = nest.inside(chain_[k]->values);
  }
  return doubt.value_or(Answer{1, subject() + " is proved to give the same results"});
}

Answer Blocking::advice(const Dependences& dependences, const Machine& machine) const {
  if (Answer safety = safe(); safety.code < 0) return safety;
  std::vector<Values> passed;
  for (int k = 1; k < level_; ++k) passed.push_back(chain_[k]->values);
  const auto [code, reason] =
      adviceOn(chosen_.nest, dependences, machine, *chosen_.loop, passed, factor_);
  const char* verdict = code > 0    ? " is recommended: "
                        : code == 0 ? " may help: "
                                    : " is not recommended: ";
  return {code, subject() + verdict + reason};
}

void Blocking::apply(int verbosity) {
  Node& top = *chosen_.loop;
  std::vector<std::string> taken;
  collectLoopNames(top, taken);
  for (const Node* loop : chosen_.outer) taken.push_back(loop->name);

  Node block{.kind = Node::Kind::Loop, .name = top.name, .values = top.values};
  if (top.mode != Node::Mode::Parallel) block.mode = std::exchange(top.mode, Node::Mode::Serial);
  block.isPadded = std::exchange(top.isPadded, false);
  if (verbosity > 1)
    block.note = "one block of " + top.name + ", which may be the last and shorter";
  top.note = verbosity > 0 ? subject() : "";
  top.values = blockStarts();
  top.name = unusedName("T" + sourceName(region(), top.name), taken);

  std::vector<Node>& body = chain_[level_ - 1]->children;
  block.children = std::exchange(body, {});
  body.push_back(std::move(block));
  settleModes(top, level_ + 1, chosen_.nest);
}

void interchange(const ChosenLoop& chosen, const std::string& inner, Language language) {
  const std::vector<Node*> chain = perfectNest(chosen.loop);
  const auto found = std::find_if(chain.begin() + 1, chain.end(), [&](const Node* loop) {
    return isCalled(chosen.nest.region(), *loop, inner, language);
  });
  if (found == chain.end())
    throw Error(chosen.nest.region().location, "expected a loop " + inner +
                                                   " that is perfectly nested in loop " +
                                                   chosen.loop->name);
  Node& a = *chosen.loop;
  Node& b = **found;
  std::swap(a.name, b.name);
  std::swap(a.values, b.values);
  std::swap(a.mode, b.mode);
  std::swap(a.isPadded, b.isPadded);
  std::swap(a.note, b.note);
  settleModes(a, static_cast<int>(found - chain.begin()) + 1, chosen.nest);
}

} // namespace polyloom
