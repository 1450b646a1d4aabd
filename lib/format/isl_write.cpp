#include "format/isl.hpp"

#include "support/ranges.hpp"
#include "support/text.hpp"

#include <array>
#include <map>

namespace polyloom {
namespace {

/// isl ignores their letter case.
constexpr std::array<std::string_view, 18> keywords = {
    "and",   "ceil", "ceild", "exists", "false", "floor", "floord", "implies", "infinity",
    "infty", "max",  "min",   "mod",    "nan",   "not",   "or",     "rat",     "true"};

void addName(std::vector<std::string>& names, const std::string& wanted) {
  std::string name = islName(wanted);
  while (contains(names, name)) name += '\'';
  names.push_back(std::move(name));
}

/// The constraints on one multiple of one variable.
struct Bounds {
  std::vector<Quasi> equal;
  std::vector<Quasi> lower;
  std::vector<Quasi> upper;
};

/// The variable to solve for: the innermost of the first `dims`, or else the last local.
int subjectOf(const Affine& value, int dims) {
  for (int v = std::min(dims, value.size()) - 1; v >= 0; --v)
    if (value.uses(v)) return v;
  return value.size() - 1;
}

/// A bound on the side that `offset` gives: 1 below, -1 above. `n - 1` above is strictly `n`.
std::pair<std::string, bool> boundText(const Quasi& bound, int offset,
                                       const std::vector<std::string>& names) {
  const bool isStrict = !bound.isConstant() && bound.affine.constant() == offset;
  return {(isStrict ? bound - Int(offset) : bound).str(names), isStrict};
}

void writeBounds(const std::string& subject, const Bounds& bounds,
                 const std::vector<std::string>& names, std::vector<std::string>& parts) {
  for (const Quasi& value : bounds.equal) parts.push_back(subject + " = " + value.str(names));
  for (int k = 0; k < std::max(count(bounds.lower), count(bounds.upper)); ++k) {
    std::string text = subject;
    const bool hasUpper = k < count(bounds.upper);
    if (k < count(bounds.lower)) {
      const auto [bound, isStrict] = boundText(bounds.lower[k], 1, names);
      if (hasUpper)
        text.insert(0, bound + (isStrict ? " < " : " <= "));
      else
        text += (isStrict ? " > " : " >= ") + bound;
    }
    if (hasUpper) {
      const auto [bound, isStrict] = boundText(bounds.upper[k], -1, names);
      text += (isStrict ? " < " : " <= ") + bound;
    }
    parts.push_back(std::move(text));
  }
}

/// `(i + j) mod 3 = 1`, if the constraint compares a remainder with a constant.
std::optional<std::string> remainderText(const Constraint& constraint,
                                         const std::vector<std::string>& names) {
  if (count(constraint.value.floors) != 1) return std::nullopt;
  const auto& [factor, numerator, divisor] = constraint.value.floors.front();
  const Int sign = -factor.sign();
  const Quasi bound = floorMod(numerator, divisor) - sign * constraint.value;
  if (!bound.isConstant()) return std::nullopt;
  std::string operand = numerator.str(names);
  if (!contains(names, operand)) operand = "(" + operand + ")";
  const char* relation = constraint.isEquality ? " = " : sign > 0 ? " >= " : " <= ";
  return operand + " mod " + divisor.str() + relation + bound.str(names);
}

std::string conditionText(const Conjunction& condition, const std::vector<std::string>& names,
                          int dims) {
  std::vector<std::string> parts;
  std::map<std::pair<int, Int>, Bounds> subjects;
  for (const auto& [value, isEquality] : condition) {
    if (std::optional<std::string> text = remainderText({value, isEquality}, names)) {
      parts.push_back(std::move(*text));
      continue;
    }
    const int v = subjectOf(value.affine, dims);
    if (v < 0) {
      parts.push_back(value.str(names) + (isEquality ? " = 0" : " >= 0"));
      continue;
    }
    const Int factor = value.affine[v];
    const Quasi rest = value - Quasi(Affine::variable(v, factor));
    Bounds& bounds = subjects[{v, abs(factor)}];
    (isEquality          ? bounds.equal
     : factor.sign() > 0 ? bounds.lower
                         : bounds.upper)
        .push_back(factor.sign() > 0 ? -rest : rest);
  }
  for (const auto& [subject, bounds] : subjects)
    writeBounds(Affine::variable(subject.first, subject.second).str(names), bounds, names, parts);
  return join(parts, " and ");
}

std::string systemText(const System& system, std::vector<std::string> names) {
  const int dims = count(names);
  Conjunction plain;
  Conjunction quantified;
  const auto add = [&](const Affine& value, bool isEquality) {
    const bool isTrue =
        isEquality ? value.isZero() : value.isConstant() && value.constant().sign() >= 0;
    if (!isTrue) (value.size() > dims ? quantified : plain).push_back({value, isEquality});
  };
  for (const Affine& value : system.equalities) add(value, true);
  for (const Affine& value : system.inequalities) add(value, false);
  std::string text = conditionText(plain, names, dims);
  if (quantified.empty()) return text;

  std::vector<std::string> locals;
  for (int v = dims, width = system.width(); v < width; ++v) {
    addName(names, "e" + std::to_string(v - dims));
    if (system.uses(v)) locals.push_back(names.back());
  }
  if (!text.empty()) text += " and ";
  return text + "exists (" + join(locals, ", ") + " : " + conditionText(quantified, names, dims) +
         ")";
}

/// If an equality gives `v` in terms of earlier variables, takes `v` out of `system`.
std::optional<Affine> eliminated(System& system, int v) {
  const auto defines = [&](const Affine& e) { return e.size() == v + 1 && e[v].isUnit(); };
  const auto equality = std::ranges::find_if(system.equalities, defines);
  if (equality == system.equalities.end()) return std::nullopt;
  Affine value = Affine::variable(v) - (*equality)[v] * *equality;
  system.equalities.erase(equality);
  system.substitute(v, value);
  return value;
}

/// A relation's target shows the values that it must have: `S1[i] -> A[i + 1]`.
std::string tuplesText(System& system, const Space& space, const std::vector<std::string>& names) {
  std::vector<std::string> tuples;
  int v = count(space.parameters);
  for (const Tuple& tuple : space.tuples) {
    std::vector<std::string> entries;
    for (const int end = v + count(tuple.variables); v < end; ++v) {
      const std::optional<Affine> value = tuples.empty() ? std::nullopt : eliminated(system, v);
      entries.push_back(value ? value->str(names) : names[v]);
    }
    tuples.push_back(islName(tuple.name) + "[" + join(entries, ", ") + "]");
  }
  return join(tuples, " -> ");
}

std::string pieceText(const std::string& tuples, const std::string& condition) {
  if (tuples.empty()) return ": " + (condition.empty() ? "true" : condition);
  return condition.empty() ? tuples : tuples + " : " + condition;
}

} // namespace

int Space::dims() const {
  int total = count(parameters);
  for (const Tuple& tuple : tuples) total += count(tuple.variables);
  return total;
}

std::string islName(const std::string& name) {
  return contains(keywords, lowerCase(name)) ? name + "'" : name;
}

std::vector<std::string> islNames(const Space& space) {
  std::vector<std::string> names;
  for (const std::string& name : space.parameters) addName(names, name);
  for (const Tuple& tuple : space.tuples) {
    for (int k = 0; k < count(tuple.variables); ++k) {
      const std::string& name = tuple.variables[k];
      addName(names, name.empty() ? "s" + std::to_string(k) : name);
    }
  }
  return names;
}

std::string writeCondition(const Conjunction& condition, const std::vector<std::string>& names) {
  return condition.empty() ? "true" : conditionText(condition, names, count(names));
}

std::string writeSet(const Set& set, const Space& space) {
  const std::vector<std::string> names = islNames(space);
  std::vector<std::string> pieces;
  for (const Polyhedron& piece : set.pieces()) {
    System system = piece.system();
    const std::string tuples = tuplesText(system, space, names);
    system.normalize();
    pieces.push_back(pieceText(tuples, systemText(system, names)));
  }
  if (pieces.empty()) {
    System unconstrained;
    pieces.push_back(pieceText(tuplesText(unconstrained, space, names), "false"));
  }
  const std::vector<std::string> parameters(names.begin(), names.begin() + count(space.parameters));
  const std::string prefix = parameters.empty() ? "" : "[" + join(parameters, ", ") + "] -> ";
  return prefix + "{ " + join(pieces, "; ") + " }";
}

} // namespace polyloom
