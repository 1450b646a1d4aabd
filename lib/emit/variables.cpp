#include "emit/variables.hpp"

#include "support/text.hpp"

namespace polyloom {
namespace {

constexpr int constantBits = 62;

const std::set<std::string> keywords = {
    "alignas", "alignof",   "asm",      "auto",     "bool",     "break",   "case",   "char",
    "const",   "constexpr", "continue", "default",  "do",       "double",  "else",   "enum",
    "extern",  "false",     "float",    "for",      "goto",     "if",      "inline", "int",
    "linux",   "long",      "nullptr",  "register", "restrict", "return",  "short",  "signed",
    "sizeof",  "static",    "struct",   "switch",   "true",     "typedef", "typeof", "union",
    "unix",    "unsigned",  "void",     "volatile", "while"};

struct Term {
  Int factor;
  std::string text;
  bool isNarrow = false;
};

std::string number(const Int& value) {
  if (abs(value) > Int::powerOfTwo(constantBits))
    throw Unscannable("the number " + value.str() + " could make a loop bound overflow");
  return value.str();
}

std::string magnitudeOf(const Term& term, bool widens) {
  if (term.factor.isUnit()) return (widens ? "(long)" : "") + term.text;
  return number(abs(term.factor)) + (term.isNarrow ? "L * " : " * ") + term.text;
}

} // namespace

Variables::Variables(const Region& region, Runtime& runtime)
    : region_(region), runtime_(runtime), taken_(keywords) {
  taken_.insert(region.reserved.begin(), region.reserved.end());
  for (const Array& array : region.arrays)
    if (array.reach != Array::Reach::Local) taken_.insert(array.name);
  for (const Parameter& parameter : region.parameters) taken_.insert(parameter.name);
  for (int p = 0; p < region.parameterCount(); ++p) {
    const Parameter& parameter = region.parameters[p];
    const bool isNameFree = isDirect(p) || parameter.name != parameter.text;
    names_.push_back(isNameFree ? parameter.name : take(parameter.name + "_"));
  }
}

std::string Variables::take(const std::string& wanted) {
  std::string stem = wanted;
  std::erase_if(stem, [](char c) { return !isNameCharacter(c); });
  const auto isLower = [](char c) { return c >= 'a' && c <= 'z'; };
  if (std::ranges::none_of(stem, isLower)) stem = lowerCase(stem);
  if (std::ranges::none_of(stem, isLower) || stem[0] == '_' || isDigit(stem[0]) ||
      stem.starts_with("polyloom"))
    stem.insert(0, "v");
  std::string name = stem;
  for (int n = 2; !taken_.insert(name).second; ++n) name = stem + std::to_string(n);
  return name;
}

std::string Variables::bind(int variable, const std::string& wanted) {
  names_.resize(std::max(count(names_), variable + 1));
  return names_[variable] = take(wanted);
}

bool Variables::isDirect(int parameter) const {
  const Parameter& own = region_.parameters[parameter];
  return own.name == own.text && own.type.kind == Type::Kind::Signed && own.type.bytes <= 8;
}

bool Variables::isNarrow(int variable) const {
  return variable < region_.parameterCount() && isDirect(variable) &&
         region_.parameters[variable].type.bytes < 8;
}

Phrase Variables::value(const Quasi& quasi) const {
  std::vector<Term> terms;
  const int parameters = region_.parameterCount();
  const int size = std::max(quasi.affine.size(), parameters);
  for (int k = 0; k < size; ++k)
    if (const int v = (k + parameters) % size; quasi.affine.uses(v))
      terms.push_back({quasi.affine[v], names_[v], isNarrow(v)});
  for (const Quasi::Floor& floor : quasi.floors)
    terms.push_back({floor.factor, runtime_.use("floor") + "(" + value(floor.numerator).text +
                                       ", " + number(floor.divisor) + ")"});
  std::ranges::stable_partition(terms, [](const Term& term) { return term.factor.sign() > 0; });
  const Int& offset = quasi.affine.constant();
  if (terms.empty())
    return {number(offset), offset.sign() < 0 ? Precedence::Prefix : Precedence::Primary};

  const auto isBare = [&](int t) { return terms[t].isNarrow && terms[t].factor.isUnit(); };
  const bool isNegative = terms[0].factor.sign() < 0;
  const bool widens = isBare(0) && (isNegative || (terms.size() > 1 && isBare(1)));
  std::string text = (isNegative ? "-" : "") + magnitudeOf(terms[0], widens);
  for (int t = 1; t < count(terms); ++t)
    text += (terms[t].factor.sign() < 0 ? " - " : " + ") + magnitudeOf(terms[t], false);
  if (!offset.isZero()) {
    text += (offset.sign() < 0 ? " - " : " + ") + number(abs(offset));
    if (terms.size() == 1 && isBare(0) && !widens) text += "L";
  }
  if (terms.size() > 1 || !offset.isZero()) return {text, Precedence::Sum};
  return {text, terms[0].factor == 1 ? Precedence::Primary : Precedence::Product};
}

Phrase Variables::wideValue(const Quasi& quasi) const {
  Phrase result = value(quasi);
  if (quasi.isConstant()) return {result.text + "L", result.precedence};
  const int last = quasi.affine.size() - 1;
  if (quasi.isAffine() && quasi.affine == Affine::variable(last) && isNarrow(last))
    return {"(long)" + result.text, Precedence::Prefix};
  return result;
}

std::string Variables::extreme(const Limit& limit, const Int& shift, const char* outer,
                               const char* inner) const {
  const auto folded = [this](const std::vector<std::string>& texts, const char* function) {
    std::string text = texts[0];
    for (int k = 1; k < count(texts); ++k)
      text = runtime_.use(function).append("(").append(text).append(", " + texts[k] + ")");
    return text;
  };
  std::vector<std::string> lists;
  for (const std::vector<Quasi>& list : limit) {
    std::vector<std::string> texts;
    texts.reserve(list.size());
    for (const Quasi& bound : list) texts.push_back(value(bound + shift).text);
    lists.push_back(folded(texts, inner));
  }
  return folded(lists, outer);
}

std::string Variables::lower(const Limit& limit) const {
  return extreme(limit, 0, "min", "max");
}

std::string Variables::upper(const Limit& limit, const Int& shift) const {
  return extreme(limit, shift, "max", "min");
}

/// The innermost variable stands alone on the left.
std::string Variables::comparison(const Constraint& constraint) const {
  const Quasi& whole = constraint.value;
  const int last = whole.affine.size() - 1;
  if (last < 0) return value(whole).text + (constraint.isEquality ? " == 0" : " >= 0");
  const Int sign = whole.affine[last].sign();
  const Quasi left = Affine::variable(last, abs(whole.affine[last]));
  Quasi right = left - sign * whole;
  std::string op = sign > 0 ? " >= " : " <= ";
  if (constraint.isEquality) {
    op = " == ";
  } else if (!right.isConstant() && right.affine.constant() == sign) {
    op = sign > 0 ? " > " : " < ";
    right = right - sign;
  }
  // One parameter against a number cannot overflow, however large the number is.
  if (right.isConstant() && abs(right.affine.constant()) > Int::powerOfTwo(constantBits))
    return value(left).text + op + right.affine.constant().str() + ".0";
  return value(left).text + op + value(right).text;
}

Phrase Variables::condition(const std::vector<Conjunction>& choices) const {
  std::vector<std::string> alternatives;
  for (const Conjunction& choice : choices) {
    std::vector<std::string> tests;
    for (const Constraint& constraint : choice) tests.push_back(comparison(constraint));
    const std::string all = tests.empty() ? "1" : join(tests, " && ");
    alternatives.push_back(choices.size() > 1 && tests.size() > 1 ? "(" + all + ")" : all);
  }
  return {join(alternatives, " || "),
          choices.size() > 1 ? Precedence::LogicalOr : Precedence::LogicalAnd};
}

std::string Variables::work(const Work& terms) const {
  std::string text;
  for (const std::vector<Quasi>& factors : terms) {
    const Int& weight = factors[0].affine.constant();
    text += weight.sign() < 0 ? " - " : " + ";
    text += abs(weight).str() + ".0";
    for (int f = 1; f < count(factors); ++f)
      text += " * " + value(factors[f]).within(Precedence::Prefix);
  }
  return text.starts_with(" + ") ? text.substr(3) : "0" + text;
}

} // namespace polyloom
