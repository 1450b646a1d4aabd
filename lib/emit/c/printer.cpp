#include "emit/c/printer.hpp"

#include "emit/as_written.hpp"
#include "emit/c/statements.hpp"
#include "emit/spelling.hpp"

#include <array>

namespace polyloom {
namespace {

/// Whether the text of `code` declares names outside any braces of its own.
bool declaresNames(const Code& code) {
  if (code.kind == Code::Kind::Let || !code.buffers.empty()) return true;
  if (code.kind == Code::Kind::Loop) return code.children.size() > 1 || code.loop.collapsed > 0;
  return code.kind == Code::Kind::Block && !code.isEmpty() && declaresNames(code.children.back());
}

} // namespace

Printer::Printer(const Region& region, const Plan& plan, const Kernel& kernel,
                 CVariables& variables, Runtime& runtime)
    : region_(region), plan_(plan), kernel_(kernel), variables_(variables), runtime_(runtime),
      statements_(region, variables) {}

void Printer::print(const Code& code, Lines& lines) {
  const bool declares = declaresNames(code);
  if (declares) lines.enter("{");
  contents(code, lines);
  if (declares) lines.leave("}");
}

void Printer::printWith(const StatementWriter& writer, const Code& code, Lines& lines) {
  writer_ = &writer;
  print(code, lines);
  writer_ = nullptr;
}

// The compiler must fetch them after each store of a vector, which may alias anything.
void Printer::holdPointers(Lines& lines) {
  for (int a = 0; a < count(region_.arrays); ++a) {
    const Array& array = region_.arrays[a];
    const std::string& address = array.address;
    if (array.tableDims > 0 || !array.element.starts_with(address + "[") ||
        !(address.ends_with(')') || address.starts_with("this->")))
      continue;
    const std::string name = variables_.take(array.name + "_");
    lines.add(join({runtime_.use("pointer"), "(", name, ", ", address, ");"}, ""));
    statements_.respell(a, name + array.element.substr(address.size()));
  }
}

void Printer::endTask(Lines& lines) {
  if (!statements_.ends.back().empty()) lines.add(statements_.ends.back() + ":;");
  statements_.ends.pop_back();
}

std::string Printer::scratchName(int k) const {
  return runtime_.own("memory" + std::to_string(k + 1));
}

std::string Printer::scratchExtent(int k, int d) const {
  const std::optional<Int> extent = constantOf(kernel_.scratch[k].extents[d]);
  return extent && *extent > 0 ? extent->str() : scratchName(k) + "_" + std::to_string(d);
}

bool Printer::isOneStatement(const Code& code) const {
  if (code.kind == Code::Kind::Statement)
    return (code.action.body.kind < Expr::Kind::Block && !region_.written) || writer_ != nullptr;
  return code.kind == Code::Kind::Loop && code.children.size() == 1 && code.loop.collapsed == 0 &&
         isOneStatement(code.children[0]);
}

void Printer::body(const std::string& head, const Code& code, Lines& lines) {
  const bool isBare = isOneStatement(code) && &code != task_;
  lines.enter(isBare ? head : head + " {");
  contents(code, lines);
  lines.leave(isBare ? "" : "}");
}

void Printer::contents(const Code& code, Lines& lines) {
  if (&code == task_) {
    task_ = nullptr;
    startTask();
    lines.enter("{");
    contents(code, lines);
    lines.leave("}");
    return endTask(lines);
  }
  if (!code.note.empty()) lines.comment(code.note);
  std::vector<std::string> names;
  declare(code, names, lines);
  switch (code.kind) {
  case Code::Kind::Loop: loop(code, lines); break;
  case Code::Kind::Cover: cover(code, lines); break;
  case Code::Kind::If:
  case Code::Kind::Test: branch(code, lines); break;
  case Code::Kind::Statement: statement(code.action, lines); break;
  case Code::Kind::Let:
    names.push_back(variables_.bind(code.variable, code.loop.name));
    lines.add("const long " + names.back() + " = " + variables_.valueOf(code) + ";");
    [[fallthrough]];
  case Code::Kind::Block:
    // The last child needs no braces of its own.
    for (const Code& child : code.children)
      &child == &code.children.back() ? contents(child, lines) : print(child, lines);
  }
  for (const std::string& name : names) variables_.release(name);
}

void Printer::statement(const Action& action, Lines& lines) {
  lines.comesFrom(action.line);
  if (writer_ != nullptr)
    (*writer_)(action, lines);
  else if (region_.written && action.statement == 0)
    asWritten(action, lines);
  else if (action.lanes > 0)
    lines.add(vectorStatement(action, kernel_, statements_, runtime_));
  else
    for (const std::string& line : statements_.lines(action)) lines.add(line);
  lines.comesFrom(0);
}

/// The call may have a note on `errno` after it. A `continue` must skip neither that nor the
/// statements that keep the iteration's results.
void Printer::asWritten(Action action, Lines& lines) {
  std::vector<Expr> parts = {action.body};
  if (action.body.kind == Expr::Kind::Block) parts = action.body.operands;
  const auto operand = [&](int k) {
    return phrase(parts[0].operands[k], statements_.speller(action)).within(Precedence::Primary);
  };
  const AsWritten& written = *region_.written;
  const std::string& type = parts[0].operands[AsWritten::Counter].type.spelling;
  lines.add((written.declaresCounter ? type + " " : "") + written.counter + " = " +
            operand(AsWritten::Counter) + ";");
  int target = 0;
  for (const AsWritten::Copy& copy : written.copies) {
    if (copy.role != AsWritten::Copy::Role::Target) continue;
    const std::string pointer = copy.type.spelling + "* ";
    const std::string own = runtime_.own(copy.name + "_");
    lines.add(join({pointer, own, " = ", written.counter, " == ", operand(AsWritten::Last), " ? ",
                    copy.name, " : (", pointer, ")", runtime_.use("slice"), "(",
                    scratchName(target), ", ", runtime_.use("thread"), "(), 0) - ",
                    operand(AsWritten::Ranges + 2 * target), ";"},
                   ""));
    lines.add(join({pointer, "const ", copy.name, " = ", own, ";"}, ""));
    ++target;
  }
  const bool goesOn =
      parts.size() > 1 || std::ranges::any_of(written.copies, &AsWritten::Copy::isFold);
  if (goesOn) lines.add("do {");
  lines.addVerbatim(kernel_.written);
  if (goesOn) lines.add("} while (0);");
  if (parts.size() == 1) return;
  action.body = parts[1];
  for (const std::string& line : statements_.lines(action)) lines.add(line);
}

/// Scalars of one type share a line.
void Printer::declare(const Code& code, std::vector<std::string>& names, Lines& lines) {
  std::vector<std::string> declarations;
  std::string lastType;
  for (const int b : code.buffers) {
    const Buffer& buffer = kernel_.buffers[b];
    names.push_back(variables_.take(buffer.name));
    statements_.call(kernel_.arrays + b, names.back());
    const std::string type = buffer.lanes > 0
                                 ? vectorName(buffer.type, buffer.lanes, runtime_) + "_t"
                                 : buffer.type.spelling;
    if (buffer.extents.empty() && type == lastType)
      declarations.back() += ", " + declarator(buffer, names.back());
    else
      declarations.push_back(type + " " + declarator(buffer, names.back()));
    lastType = buffer.extents.empty() ? type : "";
  }
  for (const std::string& line : declarations) lines.add(line + ";");
}

std::string Printer::declarator(const Buffer& buffer, const std::string& name) const {
  if (buffer.extents.empty()) return name + (buffer.isFilled ? "" : " = 0");
  const bool isOwn = buffer.scratch >= 0 && !kernel_.scratch[buffer.scratch].extents.empty();
  std::string rows;
  for (int d = 1; d < count(buffer.extents); ++d)
    rows += "[" + (isOwn ? scratchExtent(buffer.scratch, d) : variables_.upper(buffer.extents[d])) +
            "]";
  if (buffer.scratch < 0)
    return name + "[" + variables_.upper(buffer.extents[0]) + "]" + rows +
           (plan_.vectorBytes > 0 ? " " + runtime_.use("aligned") : "") +
           (buffer.isFilled ? "" : " = {0}");
  const std::string pointer = "*__restrict " + name;
  return (rows.empty() ? pointer : "(" + pointer + ")" + rows) + " = " + runtime_.use("for") + "(" +
         name + ") " + runtime_.use("slice") + "(" + scratchName(buffer.scratch) + ", " +
         (statements_.isInTeam ? runtime_.own("me") : "0") + ", " + std::to_string(buffer.offset) +
         ")";
}

void Printer::branch(const Code& code, Lines& lines) {
  const Phrase condition = code.kind == Code::Kind::If
                               ? variables_.condition(code.condition)
                               : phrase(code.action.body, statements_.speller(code.action));
  const std::string head = "if (" + condition.text + ")";
  if (code.children.size() == 1) {
    body(head, code.children[0], lines);
    return;
  }
  lines.enter(head + " {");
  contents(code.children[0], lines);
  lines.leave();
  lines.enter("} else {");
  contents(code.children[1], lines);
  lines.leave("}");
}

/// The condition for running the iterations `name .. name + room`.
std::string Printer::test(const Code& code, const std::string& name, const Int& room) const {
  const Quasi& first = code.upper[0][0];
  if (!first.isConstant() && first.affine.constant().isZero())
    return name + " <= " + variables_.upper(code.upper, -room);
  return name + " < " + variables_.upper(code.upper, 1 - room);
}

std::string Printer::header(const Code& code, const std::string& name) const {
  const std::string first = variables_.lower(code.lower);
  if (code.loop.isUnrolled)
    return runtime_.use("unrolled") + "(" +
           join({name, variables_.upper(code.upper, 1), code.step.str()}, ", ") + ")";
  const std::string range =
      code.step.sign() < 0
          ? variables_.upper(code.upper) + "; " + name + " >= " + first + "; " + name +
                (code.step == -1 ? "--" : " -= " + (-code.step).str())
          : first + "; " + test(code, name, 0) + "; " + name +
                (code.step == 1 ? "++" : " += " + variables_.value(code.increment()).text);
  return "for (long " + name + " = " + range + ")";
}

void Printer::loop(const Code& code, Lines& lines) {
  const std::string name = variables_.bind(code.variable, code.loop.name);
  const Code& inner = code.children[0];
  if (code.children.size() > 1) {
    lines.add("long " + name + " = " + variables_.lower(code.lower) + ";");
    const std::string suits =
        code.condition.empty()
            ? ""
            : variables_.condition(code.condition).within(Precedence::LogicalAnd) + " && ";
    body("for (; " + suits + test(code, name, code.step - 1) + "; " + name +
             " += " + code.step.str() + ")",
         inner, lines);
    body("for (; " + test(code, name, 0) + "; " + name + "++)", code.children[1], lines);
  } else if (code.loop.collapsed > 0) {
    team(code, header(code, name), lines);
  } else if (code.loop.isUnrolled && inner.loop.isUnrolled && inner.note.empty()) {
    heads_ += header(code, name) + " ";
    loop(inner, lines);
  } else {
    if (code.loop.isSimd) directive("simd" + clauses(code.loop), lines);
    body(std::exchange(heads_, "") + header(code, name), inner, lines);
  }
  variables_.release(name);
}

void Printer::team(const Code& code, const std::string& head, Lines& lines) {
  const std::string size = runtime_.own("team");
  const std::string visits = "(&" + runtime_.own("caller") + ", &" + runtime_.own("own") + ");";
  const Work& work = code.loop.work;
  const std::string threads =
      runtime_.use("threads") + "(" +
      (work.empty() ? "1" : variables_.reaches(work, plan_.leastParallelWork)) + ")";
  lines.add(runtime_.use("size") + " " + size + " = " + teamSize(code.loop, threads, variables_) +
            ";");
  if (code.loop.mode == Node::Mode::Pipelined) {
    lines.add("struct " + runtime_.use("pipe") + " " + runtime_.own("line") + ";");
    lines.add(runtime_.use("open") + "(&" + runtime_.own("line") + ");");
  }
  const bool mayFail = region_.written && region_.written->mayFail;
  const std::string failures = runtime_.own("failed");
  if (mayFail)
    lines.add("struct " + runtime_.use("failures") + " " + failures + " = {0, __INT_MAX__};");
  directive("parallel num_threads(" + size + ")", lines);
  lines.enter("{");
  lines.add("struct " + runtime_.use("visit") + " " + runtime_.own("own") + ";");
  lines.add(runtime_.use("join") + visits);
  // Asking for the number within the loops would keep compilers from hoisting their addresses.
  if (anyCode(code, [this](const Code& part) {
        return std::ranges::any_of(part.buffers,
                                   [this](int b) { return kernel_.buffers[b].scratch >= 0; });
      }))
    lines.add("const int " + runtime_.own("me") + " = " + runtime_.use("thread") + "();");
  if (mayFail)
    lines.add(runtime_.use("may_fail") + "(&" + failures + ", " + runtime_.use("thread") + "(), " +
              runtime_.use("team_size") + "());");
  directive("for" + clauses(code.loop) + copyClauses(region_) + " nowait", lines);
  statements_.isInTeam = true;
  const bool mayAbandon = anyCode(code, [](const Code& part) {
    return anyExpr(part.action.body, [](const Expr& x) { return x.kind == Expr::Kind::Abandon; });
  });
  task_ = mayAbandon ? &code : nullptr;
  for (int k = 0; mayAbandon && k < code.loop.collapsed; ++k) task_ = task_->children.data();
  // A stage gets its number first, and must report its end.
  if (mayAbandon && code.loop.mode == Node::Mode::Pipelined) task_ = &task_->children[1];
  body(head, code.children[0], lines);
  statements_.isInTeam = false;
  if (mayFail) lines.add(runtime_.use("succeed") + "(&" + failures + ");");
  lines.add(runtime_.use("leave") + visits);
  lines.leave("}");
  if (mayAbandon)
    lines.add("if (!" + runtime_.own("safe") + ") goto " + statements_.endOfTask() + ";");
}

void Printer::cover(const Code& code, Lines& lines) {
  const std::string name = variables_.bind(code.variable, code.loop.name);
  const std::string next = variables_.take("aligned");
  const std::string lanes = std::to_string(code.loop.lanes);
  const std::string last = variables_.upper(code.upper);
  const std::string lastSliding = variables_.upper(code.upper, -code.loop.lanes);
  lines.enter(join({"for (long ", name,
                    " = ",        variables_.lower(code.lower),
                    ", ",         next,
                    " = ",        name,
                    " - ",        runtime_.use("lane"),
                    "(",          statements_.elementOf(code.action.body, code.action).text,
                    ", ",         lanes,
                    ");; ",       name,
                    " = ",        runtime_.use("min"),
                    "(",          next,
                    " += ",       lanes,
                    ", ",         last,
                    ")) {"},
                   ""));
  contents(code.children[0], lines);
  lines.add("if (" + name + " == " + last + ") break;");
  if (code.children.size() > 1) {
    lines.add("if (" + next + " + " + lanes + " > " + lastSliding + ") continue;");
    lines.add(name + " = " + next + " + " + lanes + ";");
    contents(code.children[1], lines);
    body(join({"for (; ", name, " <= ", lastSliding, "; ", next, " = ", name, ", ", name,
               " += ", lanes, ")"},
              ""),
         code.children[2], lines);
  }
  lines.leave("}");
  variables_.release(next);
  variables_.release(name);
}

std::string Printer::clauses(const LoopTraits& loop) const {
  return clausesOf(loop, variables_, [this](const Combined& combined) {
    constexpr std::array operators = {"+", "*", "&", "|", "^", "min", "max"};
    return operators.at(static_cast<int>(combined.op)) +
           (": " + statements_.nameOf(combined.memory));
  });
}

void Printer::directive(const std::string& text, Lines& lines) const {
  const std::vector<std::string> macros = capturedWords(text, region_);
  for (const std::string& macro : macros) {
    lines.add("#pragma push_macro(\"" + macro + "\")");
    lines.add("#undef " + macro);
  }
  lines.add("#pragma omp " + text);
  for (const std::string& macro : macros) lines.add("#pragma pop_macro(\"" + macro + "\")");
}

} // namespace polyloom
