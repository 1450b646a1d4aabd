#include "lower/passes.hpp"

#include "lower/work.hpp"

namespace polyloom {
namespace {

using Role = AsWritten::Copy::Role;

/// Iterations of uneven work go to the threads in about this many portions.
constexpr int portionsOfUnevenLoop = 64;

/// The one loop of `code`, if it runs the region's statements once each, in their own order.
Code* onlyLoop(Code& code, const Region& region) {
  std::vector<Code*> loops;
  std::vector<int> statements;
  forEachCode(code, [&](Code& part) {
    if (part.kind == Code::Kind::Loop) loops.push_back(&part);
    if (part.kind == Code::Kind::Statement) statements.push_back(part.action.statement);
  });
  if (loops.size() != 1 || statements != consecutive(0, count(region.statements))) return nullptr;
  Code& loop = *loops[0];
  // The text of the first statement holds that of the second.
  if (Code& body = loop.children[0]; count(body.children) == 2) body = Code(body.children[0]);
  const Action& action = loop.children[0].action;
  const bool keepsDirection = action.statement == 0 && action.indices[0].isAffine() &&
                              (action.indices[0].affine[loop.variable] * loop.step).sign() ==
                                  region.statements[0].counters[0].direction;
  return keepsDirection ? &loop : nullptr;
}

/// Gives each iteration its own start for the variable of `fold`, and keeps its result:
///
///     for i: ... s += x; ...   =>   for i: s = -0.0; ... s += x; ...; terms[i] = s
///                                   for i: s = s + terms[i]
void addFold(Kernel& kernel, const AsWritten::Copy& fold, Code& whole, Code& loop,
             const Quasi& length) {
  const Type& type = fold.type;
  const Expr variable = constantExpr(fold.name, type);
  const int terms = kernel.declare(
      {.name = "terms", .type = type, .extents = {{{length}}}, .isFilled = true}, whole.buffers);
  Action own;
  const Quasi first = loop.lower[0][0];
  const Expr term = element(terms, type, {own.index(Affine::variable(loop.variable) - first)});
  const auto statement = [&own](Expr body) { return statementOf({std::move(body), own.indices}); };

  Expr start = constantExpr(type.isInteger() ? "0" : "-0.0", type);
  Expr combining = assignment(variable, binaryExpr(Op::Add, type, variable, term));
  if (fold.role != Role::Sum) {
    start = element(
        kernel.declare({.name = "start", .type = type, .isFilled = true}, whole.buffers), type, {});
    whole.children.push_back(statementOf({assignment(start, variable)}));
    const Op beats = fold.role == Role::Least ? Op::Less : Op::Greater;
    combining = {
        .kind = Expr::Kind::If,
        .operands = {binaryExpr(beats, truthType(), term, variable), assignment(variable, term)}};
  }
  if (!fold.function.empty())
    combining = assignment(variable, {.kind = Expr::Kind::Call,
                                      .type = type,
                                      .text = fold.function,
                                      .operands = {variable, term}});
  std::vector<Code>& body = loop.children[0].children;
  body.insert(body.begin(), statement(assignment(variable, start)));
  body.push_back(statement(assignment(term, variable)));
  loop.children[1].children.push_back(statement(std::move(combining)));
}

void addFolds(Kernel& kernel, const AsWritten& written, Code& loop) {
  if (std::ranges::none_of(written.copies, &AsWritten::Copy::isFold)) return;
  if (count(loop.lower) != 1 || count(loop.lower[0]) != 1 || count(loop.upper) != 1)
    throw Unscannable("the results of its iterations have no plain numbering");
  Code whole;
  Code serial = loop;
  serial.loop = {.name = loop.loop.name};
  loop.children = {Code{.children = {loop.children[0]}}, Code()};
  for (const AsWritten::Copy& fold : written.copies)
    if (fold.isFold()) addFold(kernel, fold, whole, loop, loop.upper[0][0] - loop.lower[0][0] + 1);
  serial.children = {std::move(loop.children[1])};
  loop.children.pop_back();
  append(whole.children, {std::move(loop), std::move(serial)});
  loop = std::move(whole);
}

} // namespace

void shareOutAsWritten(Kernel& kernel, const Region& region, const Dependences& dependences,
                       const Plan& plan) {
  const AsWritten& written = *region.written;
  const Statement& statement = region.statements[0];
  const bool hasTail = count(region.statements) > 1;
  Code* loop = onlyLoop(kernel.code, region);
  if (loop == nullptr || region.isSerial || (!hasTail && loop->loop.collapsed != 1) ||
      std::ranges::count(dependences.memory, 0, &Dependence::target) > 0)
    throw Unscannable("a body that stays as written needs one loop on threads, in its own order");
  loop->loop = {.name = loop->loop.name, .mode = Node::Mode::Parallel, .collapsed = 1};

  const auto operand = [&](int k) { return statement.body.operands[k].index; };
  const Quasi length = lengthOf(statement.domain.pieces()[0]);
  const Quasi trips = floorDiv(length + (abs(loop->step) - 1), abs(loop->step));
  kernel.stack = operand(AsWritten::Stack);
  // The other threads can take over all iterations but one.
  if (plan.leastWork > 0)
    kernel.work = {{constant(1), trips - 1, operand(AsWritten::Work)},
                   {constant(-1), operand(AsWritten::Copied)}};
  // Error exits take their turns by the numbers of their threads.
  loop->loop.isDynamic = written.isUneven && !written.mayFail && !hasTail;
  if (loop->loop.isDynamic) loop->loop.chunk = floorDiv(trips, portionsOfUnevenLoop) + 1;

  int range = AsWritten::Ranges;
  for (const AsWritten::Copy& copy : written.copies) {
    if (copy.role != Role::Target) continue;
    kernel.scratch.push_back(
        {{copy.type.bytes, {{{operand(range + 1)}}}, true}, copy.name, copy.type});
    range += 2;
  }
  addFolds(kernel, written, *loop);
}

} // namespace polyloom
