#include "emit/c/printer.hpp"
#include "emit/c/vector_body.hpp"
#include "emit/directives.hpp"

#include <utility>

namespace polyloom {

std::string Printer::fixedHead(const std::string& name, std::int64_t length, int step) {
  const std::string end = std::to_string(length);
  const std::string by = std::to_string(step);
  return std::exchange(heads_, "") +
         (length == step || isWorthUnrolling(length / step)
              ? runtime_.use("unrolled") + "(" + join({name, end, by}, ", ") + ")"
              : "for (long " + name + " = 0; " + name + " < " + end + "; " + name + " += " + by +
                    ")");
}

bool Printer::isFixedLoop(const Code& code) {
  const std::int64_t length = code.fixedLength();
  if (length == 0) return false;
  if (code.loop.mode == Node::Mode::Unrolled) return isWorthUnrolling(length);
  const int lanes =
      VectorBody(code, kernel_, count(region_.arrays), plan_.vectorBytes, statements_).lanes();
  return lanes > 0 && length % lanes == 0;
}

bool Printer::wholeVectors(const Code& code, const std::string& name, Lines& lines) {
  if (code.loop.mode != Node::Mode::Vector || !isFixedLoop(code)) return false;
  VectorBody vectors(code, kernel_, count(region_.arrays), plan_.vectorBytes, statements_);
  lines.enter(fixedHead(name, code.fixedLength(), vectors.lanes()) +
              (vectors.isOneStatement() ? "" : " {"));
  vectors.write(variables_, runtime_, lines);
  lines.leave(vectors.isOneStatement() ? "" : "}");
  return true;
}

/// The stores are aligned but for the first and the last vector, which overlap their neighbours.
bool Printer::overlappingVectors(const Code& code, const std::string& name, Lines& lines) {
  if (code.fixedLength() > 0 || !code.loop.isHot) return false;
  VectorBody vectors(code, kernel_, count(region_.arrays), plan_.vectorBytes, statements_);
  if (vectors.lanes() == 0 || !vectors.isRepeatable()) return false;
  const std::string lanes = std::to_string(vectors.lanes());
  const std::string last = variables_.take("last");
  const std::string next = variables_.take("next");
  lines.enter("for (long " + name + " = " + variables_.lower(code.lower) + ", " + last + " = " +
              variables_.upper(code.upper, 1 - vectors.lanes()) + "; " + name + " < " + last +
              " + " + lanes + "; " + name + "++) {");
  lines.enter("if (" + name + " <= " + last + ") {");
  lines.comment("whole vectors, of which the first and the last overlap their neighbours");
  lines.enter("for (long " + next + " = " + name + " - " + runtime_.use("lane") + "(" +
              vectors.firstStore() + ", " + lanes + ");; " + name + " = " + runtime_.use("min") +
              "(" + next + " += " + lanes + ", " + last + ")) {");
  vectors.write(variables_, runtime_, lines);
  lines.add("if (" + name + " == " + last + ") break;");
  if (vectors.findWindows()) {
    lines.add("if (" + next + " + " + std::to_string(2 * vectors.lanes()) + " > " + last +
              ") continue;");
    lines.add(name + " = " + next + " + " + lanes + ";");
    vectors.writeSliding("for (; " + name + " + " + lanes + " <= " + last + "; " + next + " = " +
                             name + ", " + name + " += " + lanes + ")",
                         variables_, runtime_, lines);
  }
  lines.leave("}");
  lines.add("break;");
  lines.leave("}");
  contents(code.children[0], lines);
  lines.leave("}");
  variables_.release(last);
  variables_.release(next);
  return true;
}

} // namespace polyloom
