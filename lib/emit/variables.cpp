#include "emit/variables.hpp"

#include "support/text.hpp"

namespace polyloom {
namespace {

constexpr int constantBits = 62;

} // namespace

std::string Variables::take(const std::string& wanted, const std::string& kind) {
  std::string stem = legalStem(wanted);
  const auto isLower = [](char c) { return c >= 'a' && c <= 'z'; };
  if (std::ranges::none_of(stem, isLower)) stem = lowerCase(stem);
  if (std::ranges::none_of(stem, isLower) || stem[0] == '_' || isDigit(stem[0]) ||
      stem.starts_with("polyloom"))
    stem.insert(0, "v");
  std::string name = stem;
  for (int n = 2; taken_.contains(name) || kinds_.emplace(name, kind).first->second != kind; ++n)
    name = stem + std::to_string(n);
  taken_.insert(name);
  return name;
}

std::string Variables::lasting(const std::string& wanted) {
  std::vector<std::string> skipped;
  std::string name = take(wanted);
  for (; released_.contains(name); name = take(wanted)) skipped.push_back(name);
  for (const std::string& other : skipped) release(other);
  return name;
}

void Variables::rename(int variable, const std::string& name) {
  names_.resize(std::max(count(names_), variable + 1));
  names_[variable] = name;
}

std::string Variables::bind(int variable, const std::string& wanted) {
  rename(variable, take(wanted));
  return names_[variable];
}

std::string Variables::number(const Int& value) const {
  if (abs(value) > Int::powerOfTwo(constantBits))
    throw Unscannable("the number " + value.str() + " could make a loop bound overflow");
  return literal(value);
}

Phrase Variables::value(const Quasi& quasi) const {
  std::vector<Term> terms;
  const int size = std::max(quasi.affine.size(), parameters_);
  for (int k = 0; k < size; ++k)
    if (const int v = (k + parameters_) % size; quasi.affine.uses(v))
      terms.push_back({quasi.affine[v], names_[v], v});
  for (const Quasi::Floor& floor : quasi.floors)
    terms.push_back({floor.factor, quotient(floor.numerator, floor.divisor)});
  std::ranges::stable_partition(terms, [](const Term& term) { return term.factor.sign() > 0; });
  const Int& offset = quasi.affine.constant();
  if (terms.empty())
    return {number(offset), offset.sign() < 0 ? words_.negation : Precedence::Primary};

  const bool isNegative = terms[0].factor.sign() < 0;
  std::string text = (isNegative ? "-" : "") + magnitude(terms, 0);
  for (int t = 1; t < count(terms); ++t)
    text += (terms[t].factor.sign() < 0 ? " - " : " + ") + magnitude(terms, t);
  if (!offset.isZero()) text += (offset.sign() < 0 ? " - " : " + ") + addend(terms, abs(offset));
  if (terms.size() > 1 || !offset.isZero()) return {text, Precedence::Sum};
  if (isNegative) return {text, std::min(words_.negation, Precedence::Product)};
  return {text, terms[0].factor == 1 ? Precedence::Primary : Precedence::Product};
}

std::string Variables::magnitude(const std::vector<Term>& terms, int t) const {
  const Term& term = terms[t];
  return term.factor.isUnit() ? term.text : number(abs(term.factor)) + " * " + term.text;
}

std::string Variables::addend(const std::vector<Term>& /*terms*/, const Int& value) const {
  return number(value);
}

std::string Variables::extreme(const Limit& limit, const Int& shift, const char* outer,
                               const char* inner) const {
  std::vector<std::string> lists;
  for (const std::vector<Quasi>& list : limit) {
    const auto texts = listOf(list, [&](const Quasi& bound) { return value(bound + shift).text; });
    lists.push_back(texts.size() == 1 ? texts[0] : folded(inner, texts));
  }
  return lists.size() == 1 ? lists[0] : folded(outer, lists);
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
    return value(left).text + op + right.affine.constant().str() + words_.realSuffix;
  return value(left).text + op + value(right).text;
}

Phrase Variables::condition(const std::vector<Conjunction>& choices) const {
  std::vector<std::string> alternatives;
  for (const Conjunction& choice : choices) {
    std::vector<std::string> tests;
    for (const Constraint& constraint : choice) tests.push_back(comparison(constraint));
    const std::string all = tests.empty() ? words_.truth : join(tests, words_.both);
    alternatives.push_back(choices.size() > 1 && tests.size() > 1 ? "(" + all + ")" : all);
  }
  return {join(alternatives, words_.either),
          choices.size() > 1 ? Precedence::LogicalOr : Precedence::LogicalAnd};
}

std::string Variables::hasRoom(const Kernel& kernel, const std::string& threads) const {
  const auto total = [&](const auto& volumes) {
    std::vector<std::string> terms;
    for (const Volume& volume : volumes) {
      std::string term = volume.bytes.str() + words_.realSuffix;
      for (const Limit& extent : volume.extents) {
        const std::string text = upper(extent);
        term += " * " + (std::ranges::all_of(text, isNameCharacter) || extent.size() > 1
                             ? text
                             : "(" + text + ")");
      }
      terms.push_back(volume.isPerThread ? join({term, threads}, " * ") : term);
    }
    return join(terms, " + ");
  };
  return total(kernel.scratch) + " <= " + total(kernel.room);
}

std::string Variables::operations(const Work& terms) const {
  std::string text;
  for (const std::vector<Quasi>& factors : terms) {
    const Int& weight = factors[0].affine.constant();
    text += weight.sign() < 0 ? " - " : " + ";
    text += abs(weight).str() + words_.realSuffix;
    for (int f = 1; f < count(factors); ++f)
      text += " * " + value(factors[f]).within(Precedence::Prefix);
  }
  return text.starts_with(" + ") ? text.substr(3) : "0" + text;
}

std::string Variables::reaches(const Work& terms, std::int64_t least) const {
  return operations(terms) + " >= " + number(least);
}

} // namespace polyloom
