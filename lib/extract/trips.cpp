#include "extract/trips.hpp"

namespace polyloom::extract {
namespace {

/// The values that a counter takes: from `first` towards `last`, by `size` up or down.
struct Progression {
  Tree first;
  Tree last;
  Tree size;
  bool isUp = true;
};

bool isWideSigned(const Tree& node) {
  return node.type.number.kind == Type::Kind::Signed && node.type.number.bytes >= 4;
}

/// A For evaluates its bound and its step in every iteration, so they must stay as they are.
std::optional<Progression> progressionOfFor(Evaluator& evaluator, const CountedLoop& loop) {
  const Builder& build = evaluator.excerpt.build;
  const Tree& counter = *loop.variable;
  const Tree& test = *loop.condition;
  const Tree& step = *loop.step;
  if (evaluator.excerpt.dialect.definesOverflow || !isOrdering(test.op) ||
      counter.variable->isAliased || unconverted(test[0]).variable != counter.variable ||
      !isWideSigned(counter) || !isWideSigned(test[1]) || isIncrement(step.op))
    return std::nullopt;
  // `i = i + s` is `i += s`.
  const bool isSum =
      step.is(Op::Assign) && step[1].is(Kind::Binary) && step[1][0].variable == counter.variable;
  const Tree& change = isSum ? step[1] : step;
  if (!isOneOf(change.op, {Op::Add, Op::Subtract}) || !isWideSigned(change[1])) return std::nullopt;
  const bool isUp = isOneOf(test.op, {Op::Less, Op::LessEqual});
  Progression result{*loop.start, test[1], change[1], isUp};
  if (isOneOf(test.op, {Op::Less, Op::Greater}))
    result.last = build.arithmetic(test[1], isUp ? Op::Subtract : Op::Add, build.number(1));
  if (isUp != (change.op == Op::Add))
    result.size = build.arithmetic(build.number(0), Op::Subtract, change[1]);
  const State before = evaluator.state;
  evaluator.forget(*loop.body);
  evaluator.forget(step);
  const bool isSteady =
      evaluator.value(result.last) &&
      evaluator.assumeNonNegative(build.arithmetic(result.size, Op::Subtract, build.number(1)));
  evaluator.state = before;
  return isSteady ? std::optional(std::move(result)) : std::nullopt;
}

bool boundsInnerLoop(const Tree& body, const Variable* counter) {
  return findTree(body, [counter](const Tree& part) {
           return part.is(Kind::For) && (mentions(part[0], counter) || mentions(part[1], counter));
         }) != nullptr;
}

} // namespace

std::optional<TripLoop> asTripLoop(Evaluator& evaluator, const Tree& node,
                                   const CountedLoop& loop) {
  Excerpt& excerpt = evaluator.excerpt;
  const Builder& build = excerpt.build;
  const Tree& counter = *loop.variable;
  const Variable* variable = counter.variable;
  if (!loop.before.empty() || (node.is(Kind::For) && boundsInnerLoop(*loop.body, variable)))
    return std::nullopt;
  std::optional<Progression> values = node.is(Kind::Count) ? Progression{node[1], node[2], node[3]}
                                                           : progressionOfFor(evaluator, loop);
  if (!values) return std::nullopt;

  TripLoop result;
  std::vector<const Variable*> written = excerpt.writtenIn(node);
  for (Tree* part : {&values->first, &values->last, &values->size})
    if (std::ranges::any_of(written, [part](const Variable* x) { return mentions(*part, x); }))
      *part = excerpt.saved("saved", std::move(*part), result.before);
  const auto& [first, last, size, isUp] = *values;
  const Tree trips =
      build.lengthOf(isUp ? rangeTree(first, last, size) : rangeTree(last, first, size));
  const auto after = [&, &values = *values](const Tree& steps) {
    Tree value = convertedTree(build.arithmetic(values.first, values.isUp ? Op::Add : Op::Subtract,
                                                build.arithmetic(steps, Op::Multiply, values.size)),
                               counter.type.number, Op::Cast);
    value.fits = true;
    return value;
  };

  const Variable* trip = excerpt.newVariable(variable->name + "_trip", {wideType(build.language)});
  const Tree value = after(variableTree(trip, node.begin));
  Tree body = *loop.body;
  // Without an assignment to the counter, a perfect nest stays perfect.
  if (variable->isAliased || (variable->isShared && callsUsers(body)))
    body.operands.insert(body.operands.begin(), assignmentTree(counter, value));
  else
    changeEachTree(body, [&](Tree& part) {
      if (part.variable == variable) part = value;
    });
  result.loop = statementTree(Kind::Count, declarationTree(trip, {}, node.begin), build.number(0),
                              build.arithmetic(trips, Op::Subtract, build.number(1)),
                              build.number(1), std::move(body));
  result.loop.original = node.original;
  result.exit =
      statementTree(Kind::If, build.test(trips, Op::Greater, build.number(0)),
                    assignmentTree(counter, after(trips)), assignmentTree(counter, first));
  result.exit.begin = node.begin;
  return result;
}

Tree asForLoop(Evaluator& evaluator, const Tree& node) {
  Excerpt& excerpt = evaluator.excerpt;
  const Polynomial step =
      evaluator.symbols.pinned(evaluator.assumed(node[3]).value_or(Polynomial()));
  if (!step.isConstant() || step.isZero()) throw stepRefusal(node[3]);
  const bool isUp = step.constant() > 0;
  const Tree counter = variableTree(node[0].variable, node.begin);
  const Type& type = counter.type.number;
  std::vector<Tree> statements;
  if (node[0].is(Kind::Declare)) statements.push_back(node[0]);
  const Tree last =
      excerpt.saved(counter.text + "_last", convertedTree(node[2], type, Op::None), statements);
  const Tree next = treeOf(Kind::Binary, isUp ? Op::Add : Op::Subtract, counter.type, counter,
                           literalTree(abs(step.constant()), type));
  statements.push_back(
      statementTree(Kind::For, assignmentTree(counter, node[1]),
                    excerpt.build.test(counter, isUp ? Op::LessEqual : Op::GreaterEqual, last),
                    assignmentTree(counter, next), node.body()));
  return blockTree(std::move(statements), node.begin);
}

} // namespace polyloom::extract
