#include "comm/request.hpp"

#include "support/ranges.hpp"
#include "support/text.hpp"

namespace polyloom {
namespace {

/// Fortran allows 63 characters, and templates put prefixes before a name.
constexpr int longestRoutineName = 52;

bool acceptInAnyCase(Cursor& in, std::string_view keyword) {
  return lowerCase(in.nextName()) == keyword && in.accept(in.nextName());
}

struct CaseOperand {
  std::string name;
  bool isVector = false;
};

CaseOperand readOperand(Cursor& in) {
  // A no-break space would otherwise pass for a letter, and make two variables of one.
  if (!std::ranges::all_of(in.nextName(), isPrintable)) in.expected("a variable in ASCII");
  CaseOperand operand{in.identifier("a variable")};
  const bool isRound = in.accept("(");
  operand.isVector = isRound || in.accept("[");
  if (!operand.isVector) return operand;
  if (!in.accept(":")) in.identifier("':' or a name for the length, which is given at run time");
  in.expect(isRound ? ")" : "]");
  return operand;
}

std::string readOperator(Cursor& in) {
  const Location where = in.location();
  if (in.atLineEnd() || in.sees("{")) in.expected("an operator");
  const std::string op(in.until("{ \t#;"));
  if (const std::string objection = objectionToOperator(op); !objection.empty())
    throw Error(where, objection);
  return op;
}

std::string readRoutineName(Cursor& in) {
  const Location where = in.location();
  std::string name = in.identifier("a name for the routine");
  if (const std::string objection = objectionToName(name); !objection.empty())
    throw Error(where, objection);
  return name;
}

bool isKeywordOfC(std::string_view name) {
  constexpr std::string_view keywords =
      " alignas alignof asm auto bool break case char const constexpr continue default do double "
      "else enum extern false float for goto if inline int linux long main nullptr register "
      "restrict return short signed sizeof static static_assert struct switch thread_local true "
      "typedef typeof union unix unsigned void volatile while ";
  return isListed(keywords, name);
}

} // namespace

CommCase readCommCase(Cursor& in) {
  CommCase result;
  CaseShape& shape = result.shape;
  const Location where = in.location();
  CaseOperand output;
  shape.isCall = acceptInAnyCase(in, "call");
  if (!shape.isCall) {
    output = readOperand(in);
    in.expect("=");
  }
  result.op = readOperator(in);
  in.expect("{");
  const CaseOperand input = readOperand(in);
  if (shape.isCall) {
    in.expect(",");
    output = readOperand(in);
  }
  in.expect("}");
  shape.isInPlace = input.name == output.name;
  if (!shape.isInPlace && lowerCase(input.name) == lowerCase(output.name))
    throw Error(where, shown(input.name) + " and " + shown(output.name) +
                           " are one variable in Fortran and two in C: spell them alike or apart");
  shape.hasVectorInput = input.isVector;
  shape.hasVectorOutput = output.isVector;
  shape.hasGroup = acceptInAnyCase(in, "on");
  if (shape.hasGroup) in.identifier("a name for the group");
  return result;
}

void readTypePrefix(Cursor& in, RoutineChoices& choices) {
  const std::size_t stop = in.rest().find_first_of(":=([{#\n");
  if (stop == std::string_view::npos || in.rest()[stop] != ':') return;
  const Location where = in.location();
  const std::string_view name = in.until(":");
  choices.type = findElementType(name);
  if (choices.type == nullptr)
    throw Error(where, "expected the type " + elementTypeNames() + ", but found " + shown(name));
  in.expect(":");
  in.accept(":");
}

void readChoices(Cursor& in, bool followsRecord, RoutineChoices& choices) {
  while (!in.atLineEnd() && !in.accept(";")) {
    if (acceptInAnyCase(in, "as"))
      choices.name = readRoutineName(in);
    else if (followsRecord && acceptInAnyCase(in, "with"))
      choices.op = readOperator(in);
    else if (!followsRecord && acceptInAnyCase(in, "by"))
      choices.templateName = in.identifier("the name of a template");
    else
      in.expected(std::string(followsRecord ? "'with'" : "'by'") + ", 'as' or the end of the line");
  }
  in.expectLineEnd();
}

std::string objectionToName(std::string_view name) {
  const std::string lower = lowerCase(name);
  const auto isLetter = [](char c) { return c >= 'a' && c <= 'z'; };
  const auto goesInName = [&](char c) { return isLetter(c) || isDigit(c) || c == '_'; };
  if (lower.empty() || !isLetter(lower.front()) || !std::ranges::all_of(lower, goesInName))
    return shown(name) + " is not a name: use an ASCII letter, then letters, digits and '_'";
  if (count(name) > longestRoutineName)
    return shown(name) + " is longer than " + counted(longestRoutineName, "character");
  if (isKeywordOfC(name)) return shown(name) + " is reserved in C";
  for (const std::string_view prefix : {"pf_", "mpi_", "pmpi_"})
    if (lower.starts_with(prefix))
      return "names that start with " + shown(prefix) + " are reserved";
  return "";
}

std::string objectionToOperator(std::string_view op) {
  if (findBuiltinOperator(op) != nullptr) return "";
  if (!op.empty() && isNameCharacter(op.front())) return objectionToName(op);
  return "expected '+', '*', '&&', '||', '!=', '.and.', '.or.', '.neqv.' or a name, but found " +
         shown(op);
}

} // namespace polyloom
