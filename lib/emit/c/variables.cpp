#include "emit/c/variables.hpp"

#include "support/text.hpp"

namespace polyloom {
namespace {

const std::set<std::string> keywords = {
    "alignas",  "alignof",  "asm",       "auto",     "bool",    "break",     "case",
    "char",     "const",    "constexpr", "continue", "default", "do",        "double",
    "else",     "enum",     "extern",    "false",    "float",   "for",       "goto",
    "if",       "inline",   "int",       "linux",    "long",    "nullptr",   "register",
    "restrict", "return",   "short",     "signed",   "sizeof",  "static",    "struct",
    "switch",   "true",     "typedef",   "typeof",   "union",   "unix",      "unsigned",
    "void",     "volatile", "while",     "and",      "catch",   "class",     "compl",
    "concept",  "delete",   "explicit",  "export",   "friend",  "mutable",   "namespace",
    "new",      "not",      "operator",  "or",       "private", "protected", "public",
    "requires", "template", "this",      "throw",    "try",     "using",     "virtual",
    "xor"};

} // namespace

CVariables::CVariables(const Region& region, Runtime& runtime)
    : Variables(region.parameterCount(), {" && ", " || ", "1", ".0", Precedence::Prefix}),
      region_(region), runtime_(runtime) {
  for (const std::string& word : keywords) reserve(word);
  for (const std::string& word : region.reserved) reserve(word);
  for (const Array& array : region.arrays)
    if (array.reach != Array::Reach::Local) reserve(array.name);
  for (const Parameter& parameter : region.parameters) reserve(parameter.name);
  for (int p = 0; p < region.parameterCount(); ++p) {
    const Parameter& parameter = region.parameters[p];
    const bool isNameFree = isDirect(p) || parameter.name != parameter.text;
    addParameter(isNameFree ? parameter.name : take(parameter.name + "_"));
  }
}

bool CVariables::isDirect(int parameter) const {
  const Parameter& own = region_.parameters[parameter];
  return own.name == own.text && own.type.kind == Type::Kind::Signed && own.type.bytes <= 8;
}

bool CVariables::isNarrow(int variable) const {
  return variable >= 0 && variable < region_.parameterCount() && isDirect(variable) &&
         region_.parameters[variable].type.bytes < 8;
}

Phrase CVariables::wideValue(const Quasi& quasi) const {
  Phrase result = value(quasi);
  if (quasi.isConstant()) return {result.text + "L", result.precedence};
  const int last = quasi.affine.size() - 1;
  if (quasi.isAffine() && quasi.affine == Affine::variable(last) && isNarrow(last))
    return {"(long)" + result.text, Precedence::Prefix};
  return result;
}

std::string CVariables::legalStem(const std::string& wanted) const {
  std::string stem = wanted;
  std::erase_if(stem, [](char c) { return !isNameCharacter(c); });
  return stem;
}

std::string CVariables::quotient(const Quasi& numerator, const Int& divisor) const {
  return runtime_.use("floor") + "(" + value(numerator).text + ", " + number(divisor) + ")";
}

std::string CVariables::folded(const char* function, const std::vector<std::string>& values) const {
  constexpr int mostArguments = 6;
  const int taken = std::min(count(values), mostArguments);
  std::string call = runtime_.use(function + (taken > 2 ? std::to_string(taken) : "")) + "(" +
                     join({values.begin(), values.begin() + taken}, ", ") + ")";
  if (taken == count(values)) return call;
  std::vector<std::string> rest(values.begin() + taken - 1, values.end());
  rest[0] = call;
  return folded(function, rest);
}

std::string CVariables::magnitude(const std::vector<Term>& terms, int t) const {
  const Term& term = terms[t];
  if (!isNarrow(term.variable)) return Variables::magnitude(terms, t);
  if (!term.factor.isUnit()) return number(abs(term.factor)) + "L * " + term.text;
  const bool isNextBare =
      terms.size() > 1 && isNarrow(terms[1].variable) && terms[1].factor.isUnit();
  return (t == 0 && (term.factor.sign() < 0 || isNextBare) ? "(long)" : "") + term.text;
}

std::string CVariables::addend(const std::vector<Term>& terms, const Int& value) const {
  const bool widens = terms.size() == 1 && isNarrow(terms[0].variable) && terms[0].factor == 1;
  return number(value) + (widens ? "L" : "");
}

} // namespace polyloom
