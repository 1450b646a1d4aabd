#include "emit/fortran/printer.hpp"

#include "emit/directives.hpp"

#include <utility>

namespace polyloom {
namespace {

/// Whether `code` calls a function of which gfortran knows a vector form that rounds otherwise.
bool callsRoundedFunction(const Code& code) {
  const auto isRounded = [](const Expr& expr) {
    if (expr.kind == Expr::Kind::Binary)
      return expr.op == Op::Power && !expr.operands[1].type.isInteger();
    return expr.kind == Expr::Kind::Call && expr.type.kind == Type::Kind::Real &&
           !isExactlyRounded(expr.intrinsic);
  };
  return anyCode(code, [&](const Code& part) { return anyExpr(part.action.body, isRounded); });
}

/// Whether an iteration of `loop` may run twice, since it only assigns to scalars of its own and to
/// memory that the loop does not read.
bool isRepeatable(const Code& loop, int arrays) {
  std::set<int> own;
  std::set<int> read;
  std::set<int> written;
  const auto noteReads = [&read](const Expr& expr) {
    if (expr.kind == Expr::Kind::Element) read.insert(expr.access);
  };
  const bool isPlain = !anyCode(loop.children[0], [&](const Code& part) {
    for (const int buffer : part.buffers) own.insert(arrays + buffer);
    if (part.kind != Code::Kind::Statement) return part.kind != Code::Kind::Block;
    const Expr& body = part.action.body;
    if (body.kind != Expr::Kind::Assign) return true;
    written.insert(body.operands[0].access);
    for (const Expr& subscript : body.operands[0].operands) forEachExpr(subscript, noteReads);
    forEachExpr(body.operands[1], noteReads);
    return false;
  });
  return isPlain && std::ranges::all_of(written, [&](int memory) {
           return own.contains(memory) || !read.contains(memory);
         });
}

/// Whether the same call stands twice in `text`.
bool repeatsCall(const std::string& text) {
  std::vector<std::size_t> starts;
  std::set<std::string> calls;
  for (std::size_t at = 0, word = 0; at < text.size(); ++at) {
    if (text[at] == '(') starts.push_back(word);
    if (text[at] == ')') {
      const std::string call = text.substr(starts.back(), at - starts.back());
      starts.pop_back();
      if (call[0] != '(' && !calls.insert(call).second) return true;
    }
    if (!isNameCharacter(text[at])) word = at + 1;
  }
  return false;
}

/// Whether `expr` may start by assigning to an element of an array.
bool startsWithElement(const Expr& expr) {
  if (expr.kind == Expr::Kind::Assign) return !expr.operands[0].operands.empty();
  return expr.kind != Expr::Kind::If && std::ranges::any_of(expr.operands, startsWithElement);
}

/// Ends the declarations of a BLOCK around `code`. Right after them, flang 19 takes `a(i) = x` for
/// a statement function, and drops it without a word.
void endDeclarations(const Code& code, Lines& lines) {
  const Code* first = &code;
  while (first->kind == Code::Kind::Block && !first->children.empty())
    first = first->children.data();
  if (first->isEmpty() ||
      (first->kind == Code::Kind::Statement && startsWithElement(first->action.body)))
    lines.add("continue");
}

} // namespace

void FortranPrinter::print(const Code& code, const StatementWriter& writer, FortranLines& lines) {
  writer_ = &writer;
  counters_.clear();
  if (!anyCode(code, [](const Code& part) { return part.kind == Code::Kind::Loop; })) {
    contents(code, lines);
    return;
  }
  FortranLines inner = lines.nested(1);
  contents(code, inner);
  lines.enter("block");
  lines.declare(FortranVariables::type, counters_);
  endDeclarations(code, lines);
  lines.addVerbatim(inner.text());
  lines.leave("end block");
}

void FortranPrinter::contents(const Code& code, FortranLines& lines) {
  if (!code.note.empty()) lines.comment(code.note);
  const Occupancy before = occupancy_;
  FortranStorage::Opening opening;
  for (const int buffer : code.buffers)
    if (const int memory = count(region_.arrays) + buffer; mentions(code, memory))
      statements_.put(memory,
                      storage_.place(kernel_.buffers[buffer], isInParallel_, occupancy_, opening));
  if (code.kind == Code::Kind::Let) {
    const std::string name = opening.names.emplace_back(variables_.take(code.loop.name));
    variables_.rename(code.variable, name);
    opening.declarations.push_back(FortranVariables::type + (" :: " + name));
    opening.statements.push_back(name + " = " + variables_.lower(code.lower));
  }
  if (!opening.declarations.empty()) lines.enter("block");
  for (const std::string& line : opening.declarations) lines.add(line);
  for (const std::string& line : opening.statements) lines.add(line);
  if (!opening.declarations.empty() && opening.statements.empty()) endDeclarations(code, lines);
  bare(code, lines);
  if (!opening.declarations.empty()) lines.leave("end block");
  for (const std::string& name : opening.names) variables_.release(name);
  occupancy_ = before;
}

void FortranPrinter::bare(const Code& code, FortranLines& lines) {
  switch (code.kind) {
  case Code::Kind::Loop: loop(code, lines); break;
  case Code::Kind::Statement:
    lines.comesFrom(code.action.line);
    (*writer_)(code.action, lines);
    lines.comesFrom(0);
    break;
  case Code::Kind::If:
    lines.enter("if (" + variables_.condition(code.condition).text + ") then");
    contents(code.children[0], lines);
    if (code.children.size() > 1) {
      lines.leave();
      lines.enter("else");
      contents(code.children[1], lines);
    }
    lines.leave("end if");
    break;
  default:
    for (const Code& child : code.children) contents(child, lines);
  }
}

void FortranPrinter::loop(const Code& code, FortranLines& lines) {
  const std::string name = variables_.bind(code.variable, code.loop.name);
  addOnce(counters_, name);
  if (code.children.size() > 1) {
    repeat(name + " = " + variables_.lower(code.lower) + ", " +
               variables_.upper(code.upper, 1 - code.step) + ", " + code.step.str(),
           code.children[0], lines);
    repeat(name + " = " + name + ", " + variables_.upper(code.upper), code.children[1], lines);
  } else {
    plainLoop(code, name, lines);
  }
  variables_.release(name);
}

void FortranPrinter::parallelLoop(const Code& code, const std::string& control,
                                  FortranLines& lines) {
  const std::string clauses = parallelClauses(
      code, plan_, variables_, [this](const Combined& combined) { return reduction(combined); });
  onThreads(clauses, {}, lines,
            [&](FortranLines& inner) { repeat(control, code.children[0], inner); });
}

void FortranPrinter::onThreads(const std::string& clauses, std::vector<std::string> own,
                               FortranLines& lines,
                               const std::function<void(FortranLines&)>& write) {
  std::vector<std::string> outer = std::exchange(counters_, {});
  FortranLines inner = lines.nested(0);
  isInParallel_ = true;
  write(inner);
  isInParallel_ = false;
  append(own, counters_);
  lines.add("!$omp parallel do" + clauses +
            (own.empty() ? "" : " private(" + join(own, ", ") + ")"));
  lines.addVerbatim(inner.text());
  for (const std::string& counter : counters_) addOnce(outer, counter);
  counters_ = std::move(outer);
}

void FortranPrinter::plainLoop(const Code& code, const std::string& name, FortranLines& lines) {
  std::vector<std::string> control = {variables_.lower(code.lower), variables_.upper(code.upper)};
  if (code.step.sign() < 0) std::swap(control[0], control[1]);
  if (code.step != 1) control.push_back(variables_.value(code.increment()).text);
  const bool forks = code.loop.isOnThreads() && !isInParallel_;
  const bool isSimd =
      code.loop.mode == Node::Mode::Vector && (plan_.reassociate || !callsRoundedFunction(code));
  if (const int lanes = isSimd && code.loop.isHot && code.step == 1 ? lanesOf(code, plan_) : 0;
      lanes > 1 && code.fixedLength() == 0 && variables_.isFree("iand") &&
      isRepeatable(code, count(region_.arrays)))
    return overlappingVectors(code, name, lanes, lines);
  // gfortran 12 moves a repeated call between the directive and its loop, and then crashes.
  std::vector<std::string> bounds;
  if ((forks || isSimd) && repeatsCall(join(control, ", "))) {
    bounds = {variables_.take(name + "_first"), variables_.take(name + "_last")};
    lines.enter("block");
    lines.declare(FortranVariables::type, bounds);
    for (const int k : {0, 1}) lines.add(bounds[k] + " = " + std::exchange(control[k], bounds[k]));
  }
  const std::string header = name + " = " + join(control, ", ");
  if (code.loop.mode == Node::Mode::Pipelined) {
    pipeline(code, header, lines);
  } else if (code.loop.isPaced) {
    pacedLoop(code, header, lines);
  } else if (forks) {
    parallelLoop(code, header, lines);
  } else {
    if (code.loop.mode == Node::Mode::Unrolled && isWorthUnrolling(code.fixedLength()))
      lines.add("!GCC$ unroll " + std::to_string(code.fixedLength()));
    if (isSimd)
      lines.add("!$omp simd" + simdClauses(code, plan_, [this](const Combined& combined) {
                  return reduction(combined);
                }));
    repeat(header, code.children[0], lines);
  }
  if (!bounds.empty()) lines.leave("end block");
  for (const std::string& bound : bounds) variables_.release(bound);
}

/// The loop runs over its whole vectors, and then over its last vector in place of a remainder.
void FortranPrinter::overlappingVectors(const Code& code, const std::string& name, int lanes,
                                        FortranLines& lines) {
  const std::string first = variables_.take(name + "_first");
  const std::string last = variables_.take(name + "_last");
  const std::string end = variables_.take(name + "_end");
  const std::string span = std::to_string(lanes - 1);
  lines.enter("block");
  lines.declare(FortranVariables::type, {first, last, end});
  lines.add(first + " = " + variables_.lower(code.lower));
  lines.add(last + " = " + variables_.upper(code.upper));
  lines.add(end + " = " + last);
  lines.add("if (" + last + " - " + first + " > " + span + ") " + end + " = " + last + " - " +
            variables_.call("iand", {last + " - " + first + " + 1", span + "_8"}));
  lines.comment("whole vectors, of which the last overlaps its neighbour");
  lines.enter("do");
  lines.add("!$omp simd simdlen(" + std::to_string(lanes) + ")");
  repeat(name + " = " + first + ", " + end, code.children[0], lines);
  lines.add("if (" + end + " == " + last + ") exit");
  lines.add(first + " = " + last + " - " + span);
  lines.add(end + " = " + last);
  lines.leave("end do");
  lines.leave("end block");
  for (const std::string& own : {first, last, end}) variables_.release(own);
}

void FortranPrinter::repeat(const std::string& control, const Code& body, FortranLines& lines) {
  lines.enter("do " + control);
  contents(body, lines);
  lines.leave("end do");
}

std::string FortranPrinter::reduction(const Combined& combined) const {
  static const std::map<std::string, std::string> functions = {
      {"&", "iand"}, {"|", "ior"}, {"^", "ieor"}, {"min", "min"}, {"max", "max"}};
  const auto function = functions.find(combined.op);
  return (function == functions.end() ? combined.op : variables_.intrinsic(function->second)) +
         ": " + statements_.nameOf(combined.memory);
}

} // namespace polyloom
