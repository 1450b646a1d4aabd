#include "emit/c/printer.hpp"

#include "emit/directives.hpp"

namespace polyloom {
namespace {

using Mode = Node::Mode;

std::string bracketed(const std::vector<std::string>& extents, int first) {
  std::string text;
  for (int d = first; d < count(extents); ++d) text += "[" + extents[d] + "]";
  return text;
}

/// Whether OpenMP adds or multiplies partial results in `memory`. Those may overflow where the
/// original's running result does not.
bool isSummed(const Code& code, int memory) {
  return anyCode(code, [memory](const Code& part) {
    return contains(part.loop.reductions, Combined{memory, "+"}) ||
           contains(part.loop.reductions, Combined{memory, "*"});
  });
}

std::string unsignedSpelling(const Type& type) {
  return type.bytes == 1 ? "unsigned char" : "unsigned " + type.spelling;
}

} // namespace

Printer::Printer(const Region& region, const Plan& plan, const Kernel& kernel, Variables& variables,
                 Runtime& runtime)
    : region_(region), plan_(plan), kernel_(kernel), variables_(variables), runtime_(runtime),
      statements_(region, variables) {}

void Printer::print(const Code& code, Lines& lines) {
  const bool declares = code.kind == Code::Kind::Let || !code.buffers.empty() ||
                        code.loop.mode == Mode::Pipelined ||
                        (code.kind == Code::Kind::Loop && code.children.size() > 1);
  if (declares) lines.enter("{");
  contents(code, lines);
  if (declares) lines.leave("}");
}

void Printer::printWith(const StatementWriter& writer, const Code& code, Lines& lines) {
  writer_ = &writer;
  print(code, lines);
  writer_ = nullptr;
}

std::vector<Scratch> Printer::scratch() const {
  std::vector<Scratch> all;
  if (arenaSize_ > 0)
    all.push_back({runtime_.own("arena"), {}, std::to_string(arenaSize_), isArenaPerThread_});
  for (const auto& entry : variableScratch_) all.push_back(entry.second);
  return all;
}

bool Printer::isOneStatement(const Code& code) const {
  if (code.kind == Code::Kind::Statement)
    return code.action.body.kind < Expr::Kind::Block || writer_ != nullptr;
  return code.kind == Code::Kind::Loop && code.children.size() == 1 &&
         code.loop.mode != Mode::Pipelined && isOneStatement(code.children[0]);
}

void Printer::body(const std::string& head, const Code& code, Lines& lines) {
  const bool isBare = isOneStatement(code);
  lines.enter(isBare ? head : head + " {");
  contents(code, lines);
  lines.leave(isBare ? "" : "}");
}

void Printer::contents(const Code& code, Lines& lines) {
  if (!code.note.empty()) lines.comment(code.note);
  const Occupancy before = occupancy_;
  std::vector<std::string> names;
  declare(code, names, lines);
  switch (code.kind) {
  case Code::Kind::Loop: loop(code, lines); break;
  case Code::Kind::If: branch(code, lines); break;
  case Code::Kind::Statement:
    lines.comesFrom(code.action.line);
    if (writer_ != nullptr)
      (*writer_)(code.action, lines);
    else
      for (const std::string& line : statements_.lines(code.action)) lines.add(line);
    lines.comesFrom(0);
    break;
  default:
    if (code.kind == Code::Kind::Let) {
      names.push_back(variables_.bind(code.variable, code.loop.name));
      lines.add("const long " + names.back() + " = " + variables_.lower(code.lower) + ";");
    }
    for (const Code& child : code.children)
      code.children.size() == 1 && (code.kind == Code::Kind::Let || !code.buffers.empty())
          ? contents(child, lines)
          : print(child, lines);
  }
  for (const std::string& name : names) variables_.release(name);
  occupancy_ = before;
}

/// Scalars of one type share a line.
void Printer::declare(const Code& code, std::vector<std::string>& names, Lines& lines) {
  std::vector<std::string> declarations;
  std::string lastType;
  for (const int buffer : code.buffers) {
    if (!mentions(code, count(region_.arrays) + buffer)) continue;
    names.push_back(variables_.take(kernel_.buffers[buffer].name));
    statements_.call(count(region_.arrays) + buffer, names.back());
    const std::string text = declaration(buffer, names.back());
    const std::string& type = kernel_.buffers[buffer].type.spelling;
    const bool isPlain = text == join({type, " ", names.back(), ";"}, "");
    if (isPlain && type == lastType)
      declarations.back().insert(declarations.back().size() - 1, ", " + names.back());
    else
      declarations.push_back(text);
    lastType = isPlain ? type : "";
  }
  for (const std::string& line : declarations) lines.add(line);
}

std::string Printer::declaration(int buffer, const std::string& name) {
  const Buffer& own = kernel_.buffers[buffer];
  const std::string& type = own.type.spelling;
  if (own.extents.empty()) {
    const bool wraps = own.type.kind == Type::Kind::Signed &&
                       isSummed(kernel_.code, count(region_.arrays) + buffer);
    return (wraps ? unsignedSpelling(own.type) : type) + " " + name +
           (own.isFilled ? ";" : " = 0;");
  }
  std::vector<std::string> extents;
  extents.reserve(own.extents.size());
  for (const Limit& extent : own.extents) extents.push_back(variables_.upper(extent));
  const std::optional<std::int64_t> bytes = constantBytes(own);
  if (bytes && occupancy_.takeStack(*bytes)) {
    const bool isAligned = plan_.vectorBytes > 0 && *bytes >= 2 * plan_.vectorBytes;
    return type + " " + name + bracketed(extents, 0) +
           (isAligned ? " __attribute__((__aligned__(64)))" : "") +
           (own.isFilled ? ";" : " = {0};");
  }

  std::string memory = runtime_.own("arena");
  std::int64_t offset = 0;
  if (bytes) {
    offset = occupancy_.takeArena(*bytes);
    arenaSize_ = std::max(arenaSize_, occupancy_.arenaBytes);
    isArenaPerThread_ = isArenaPerThread_ || isInParallel_;
  } else {
    memory = runtime_.own((isInParallel_ ? "copies" : "store") + std::to_string(buffer + 1));
    Scratch scratch{memory, {}, "(double)sizeof(" + type + ")", isInParallel_};
    for (int d = 0; d < count(extents); ++d) {
      if (constantOf(own.extents[d]).value_or(0) < 1) {
        const std::string extent = memory + "_" + std::to_string(d);
        scratch.extents.emplace_back(extent, runtime_.use("max") + "(" + extents[d] + ", 1)");
        extents[d] = extent;
      }
      scratch.bytes += " * " + extents[d];
    }
    variableScratch_[{buffer, isInParallel_}] = std::move(scratch);
  }
  const std::string pointer = "*__restrict " + name;
  return type + " " + (extents.size() > 1 ? "(" + pointer + ")" + bracketed(extents, 1) : pointer) +
         " = " + runtime_.use("slice") + "(" + memory + ", " +
         (isInParallel_ ? runtime_.use("thread") + "()" : "0") + ", " + std::to_string(offset) + ");";
}

void Printer::branch(const Code& code, Lines& lines) {
  const std::string head = "if (" + variables_.condition(code.condition).text + ")";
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
  if (room.isZero() && !first.isConstant() && first.affine.constant().isZero())
    return name + " <= " + variables_.upper(code.upper);
  return name + " < " + variables_.upper(code.upper, 1 - room);
}

void Printer::loop(const Code& code, Lines& lines) {
  const std::string name = variables_.bind(code.variable, code.loop.name);
  if (code.children.size() > 1) {
    jammedLoop(code, name, lines);
  } else if (code.loop.mode == Mode::Pipelined) {
    pipeline(code, name, lines);
  } else if (code.loop.mode == Mode::Unrolled && isFixedLoop(code)) {
    const std::string head = fixedHead(name, code.fixedLength(), 1);
    const Code& inner = code.children[0];
    if (inner.note.empty() && inner.buffers.empty() && isFixedLoop(inner)) {
      heads_ = head + " ";
      loop(code.children[0], lines);
    } else {
      body(head, code.children[0], lines);
    }
  } else if (!wholeVectors(code, name, lines) && !overlappingVectors(code, name, lines)) {
    plainLoop(code, name, directive(code), lines);
  }
  variables_.release(name);
}

std::string Printer::header(const Code& code, const std::string& name) const {
  const std::string first = variables_.lower(code.lower);
  const std::string range =
      code.step.sign() < 0
          ? variables_.upper(code.upper) + "; " + name + " >= " + first + "; " + name +
                (code.step == -1 ? "--" : " -= " + (-code.step).str())
          : first + "; " + test(code, name, 0) + "; " + name +
                (code.step == 1 ? "++" : " += " + variables_.value(code.increment()).text);
  return "for (long " + name + " = " + range + ")";
}

void Printer::plainLoop(const Code& code, const std::string& name, const std::string& pragma,
                        Lines& lines) {
  if (!pragma.empty()) lines.add(pragma);
  const bool wasInParallel = std::exchange(isInParallel_, isInParallel_ || isParallel(code));
  if (code.loop.isPaced) {
    const std::string step = "(&" + runtime_.own("line") + ", " + runtime_.own("stage") + ", " +
                             variables_.value(code.lastOfIteration()).text + ");";
    lines.enter(header(code, name) + " {");
    const std::string when = waitCondition(code, variables_);
    lines.add((when.empty() ? "" : "if (" + when + ") ") + runtime_.use("wait") + step);
    print(code.children[0], lines);
    lines.add(runtime_.use("post") + step);
    lines.leave("}");
  } else {
    body(header(code, name), code.children[0], lines);
  }
  isInParallel_ = wasInParallel;
}

void Printer::pipeline(const Code& code, const std::string& name, Lines& lines) {
  const std::string line = runtime_.own("line");
  const std::string stage = runtime_.own("stage");
  lines.add("struct " + runtime_.use("pipe") + " " + line + ";");
  lines.add(runtime_.use("open") + "(&" + line + ");");
  lines.add("#pragma omp parallel for" +
            pipelineClauses(code, plan_, variables_, runtime_.use("threads") + "(255, 1)"));
  lines.enter(header(code, name) + " {");
  lines.add("const long " + stage + " = " + stageOf(code, variables_) + ";");
  isInParallel_ = true;
  print(code.children[0], lines);
  isInParallel_ = false;
  lines.add(runtime_.use("finish") + "(&" + line + ", " + stage + ");");
  lines.leave("}");
}

void Printer::jammedLoop(const Code& code, const std::string& name, Lines& lines) {
  lines.add("long " + name + " = " + variables_.lower(code.lower) + ";");
  body("for (; " + test(code, name, code.step - 1) + "; " + name + " += " + code.step.str() + ")",
       code.children[0], lines);
  body("for (; " + test(code, name, 0) + "; " + name + "++)", code.children[1], lines);
}

std::string Printer::directive(const Code& code) const {

  const auto reduction = [this](const Combined& combined) {
    return combined.op + ": " + statements_.nameOf(combined.memory);
  };
  if (code.loop.mode == Mode::Vector)
    return "#pragma omp simd" + simdClauses(code, plan_, reduction);
  if (!isParallel(code) || isInParallel_) return "";
  return "#pragma omp parallel for" + parallelClauses(code, plan_, variables_, reduction);
}

} // namespace polyloom
