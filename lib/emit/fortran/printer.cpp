#include "emit/fortran/printer.hpp"

#include "emit/as_written.hpp"
#include "emit/spelling.hpp"
#include "support/text.hpp"

#include <array>

namespace polyloom {

void FortranPrinter::print(const Code& code, const StatementWriter& writer, FortranLines& lines) {
  writer_ = &writer;
  declarations_.clear();
  if (!anyCode(code,
               [](const Code& part) { return part.variable >= 0 || !part.buffers.empty(); })) {
    contents(code, lines);
    return;
  }
  FortranLines inner = lines.nested(1);
  contents(code, inner);
  lines.enter("block");
  for (const auto& [type, entities] : declarations_) lines.declare(type, entities);
  // Right after declarations, flang 19 takes `a(i) = x` for a statement function and drops it.
  if (code.kind != Code::Kind::Loop) lines.add("continue");
  lines.addVerbatim(inner.text());
  lines.leave("end block");
}

void FortranPrinter::introduce(const std::string& type, const std::string& name,
                               const std::string& bounds) {
  addOnce(declarations_[type], bounds.empty() ? name : name + "(" + bounds + ")");
  introduced_.push_back(name);
}

std::string FortranPrinter::declare(int b, FortranLines& lines) {
  const Buffer& buffer = kernel_.buffers[b];
  std::string name;
  if (buffer.scratch < 0) {
    const std::string type = fortranType(buffer.type);
    const std::string bounds = storage_.boundsOf(buffer.extents);
    name = variables_.take(buffer.name, type + bounds);
    introduce(type, name, bounds);
    if (!buffer.isFilled) lines.add(name + " = " + fortranZero(buffer.type));
    statements_.put(kernel_.arrays + b, {.name = name});
    return name;
  }
  if (const std::string start = storage_.startOf(buffer); !start.empty()) {
    name = variables_.take(buffer.name);
    introduce(FortranVariables::type, name);
    lines.add(name + " = " + start);
  }
  statements_.put(kernel_.arrays + b, storage_.placeOf(buffer, name));
  return name;
}

void FortranPrinter::contents(const Code& code, FortranLines& lines) {
  if (!code.note.empty()) lines.comment(code.note);
  auto names = listOf(code.buffers, [&](int b) { return declare(b, lines); });
  if (code.variable >= 0) names.push_back(variables_.bind(code.variable, code.loop.name));
  if (code.variable >= 0) introduce(FortranVariables::type, names.back());
  switch (code.kind) {
  case Code::Kind::Loop: loop(code, lines); break;
  case Code::Kind::Cover: throw Unscannable("Fortran has no operations on whole vectors");
  case Code::Kind::If:
  case Code::Kind::Test: branch(code, lines); break;
  case Code::Kind::Statement:
    lines.comesFrom(code.action.line);
    (*writer_)(code.action, lines);
    lines.comesFrom(0);
    break;
  case Code::Kind::Let: lines.add(names.back() + " = " + variables_.valueOf(code)); [[fallthrough]];
  case Code::Kind::Block:
    for (const Code& child : code.children) contents(child, lines);
  }
  for (const std::string& name : names) variables_.release(name);
}

void FortranPrinter::branch(const Code& code, FortranLines& lines) {
  const std::string condition = code.kind == Code::Kind::If
                                    ? variables_.condition(code.condition).text
                                    : statements_.condition(code.action);
  lines.enter("if (" + condition + ") then");
  contents(code.children[0], lines);
  if (code.children.size() > 1) {
    lines.leave();
    lines.enter("else");
    contents(code.children[1], lines);
  }
  lines.leave("end if");
}

void FortranPrinter::loop(const Code& code, FortranLines& lines) {
  const std::string name = variables_.name(code.variable);
  const bool hasRest = code.children.size() > 1;
  std::vector<std::string> range = {variables_.lower(code.lower),
                                    variables_.upper(code.upper, hasRest ? 1 - code.step : 0)};
  if (code.step.sign() < 0) std::swap(range[0], range[1]);
  if (code.step != 1) range.push_back(variables_.value(code.increment()).text);
  const std::string control = name + " = " + join(range, ", ");
  if (code.loop.collapsed > 0) {
    team(code, control, lines);
  } else if (code.loop.isSimd) {
    const auto [inner, privates] = privately(control, code.children[0], lines);
    directive("simd" + clauses(code.loop) + (privates.empty() ? "" : " private(" + privates + ")"),
              lines);
    lines.addVerbatim(inner.text());
  } else {
    if (code.loop.isUnrolled) lines.add("!GCC$ unroll " + std::to_string(code.fixedLength()));
    repeat(control, code.children[0], lines);
  }
  if (hasRest)
    repeat(name + " = " + name + ", " + variables_.upper(code.upper), code.children[1], lines);
}

void FortranPrinter::team(const Code& code, const std::string& control, FortranLines& lines) {
  const std::string size = variables_.own("team");
  const std::vector<std::string> visit = {variables_.own("caller"), variables_.own("own"),
                                          variables_.own("thread")};
  const Work& work = code.loop.work;
  introduce(FortranVariables::type, size);
  introduce(FortranVariables::type, visit[1], "8");
  introduce(FortranVariables::type, visit[2]);
  const std::string threads = variables_.support(
      FortranVariables::type, "threads",
      {work.empty() ? ".true." : variables_.reaches(work, plan_.leastParallelWork)});
  lines.add(size + " = " + teamSize(code.loop, threads, variables_));
  if (code.loop.mode == Node::Mode::Pipelined) {
    introduce(FortranVariables::type, variables_.own("line"), "8, 256");
    lines.add("call " + variables_.support("", "open", {variables_.own("line")}));
  }
  const bool mayFail = region_.written && region_.written->mayFail;
  const std::string failures = variables_.own("failed");
  const auto noteBlock = [&](const char* action) {
    if (mayFail) lines.add("call " + variables_.support("", "failures", {action, failures}));
  };
  if (mayFail) introduce(FortranVariables::type, failures);
  noteBlock("0");
  const auto [inner, privates] = privately(control, code.children[0], lines);
  directive("parallel num_threads(" + size + ") private(" + visit[1] + ", " + visit[2] +
                (privates.empty() ? "" : ", " + privates) + ")" + sharedClause(region_),
            lines);
  lines.add("call " + variables_.support("", "join", visit));
  noteBlock("1");
  directive("do" + clauses(code.loop) + copyClauses(region_), lines);
  lines.addVerbatim(inner.text());
  directive("end do nowait", lines);
  noteBlock("2");
  lines.add("call " + variables_.support("", "leave", visit));
  directive("end parallel", lines);
}

std::pair<FortranLines, std::string>
FortranPrinter::privately(const std::string& control, const Code& body, const FortranLines& lines) {
  const int first = count(introduced_);
  FortranLines inner = lines.nested(0);
  repeat(control, body, inner);
  std::vector<std::string> names;
  for (int k = first; k < count(introduced_); ++k) addOnce(names, introduced_[k]);
  return {inner, join(names, ", ")};
}

void FortranPrinter::repeat(const std::string& control, const Code& body, FortranLines& lines) {
  lines.enter("do " + control);
  contents(body, lines);
  lines.leave("end do");
}

// Macros tell letter case apart, but Fortran does not.
void FortranPrinter::directive(std::string text, FortranLines& lines) const {
  for (const std::string& word : capturedWords(text, region_))
    for (std::size_t at = text.find(word); at != std::string::npos; at = text.find(word, at))
      text[at] = static_cast<char>(text[at] - 'a' + 'A');
  lines.add("!$omp " + text);
}

std::string FortranPrinter::clauses(const LoopTraits& loop) const {
  return clausesOf(loop, variables_, [this](const Combined& combined) {
    constexpr std::array operators = {"+", "*", "iand", "ior", "ieor", "min", "max"};
    const std::string op = operators.at(static_cast<int>(combined.op));
    return (isNameCharacter(op[0]) ? variables_.intrinsic(op) : op) + ": " +
           statements_.nameOf(combined.memory);
  });
}

} // namespace polyloom
