#include "format/isl.hpp"

#include "support/ranges.hpp"
#include "support/text.hpp"

#include <array>

namespace polyloom {
namespace {

constexpr int mostPieces = 1000;
constexpr int mostLocals = 200;
constexpr int mostConstraints = 100000;

/// A formula in disjunctive normal form.
using Disjunction = std::vector<Conjunction>;

enum class Relation : std::uint8_t { AtMost, AtLeast, Differs, Same, Less, Greater, Equal };
constexpr std::array<std::string_view, 7> relationSymbols = {"<=", ">=", "!=", "==", "<", ">", "="};

Disjunction holding(const Constraint& constraint) {
  return Disjunction(1, Conjunction(1, constraint));
}

Disjunction compared(const Fraction& left, Relation relation, const Fraction& right) {
  const Quasi excess = combined(left, right, -1).numerator;
  switch (relation) {
  case Relation::AtMost: return holding({-excess});
  case Relation::AtLeast: return holding({excess});
  case Relation::Less: return holding({-excess - Int(1)});
  case Relation::Greater: return holding({excess - Int(1)});
  case Relation::Differs:
    return {Conjunction(1, {-excess - Int(1)}), Conjunction(1, {excess - Int(1)})};
  default: return holding({excess, true});
  }
}

std::int64_t constraintsIn(const Disjunction& formula) {
  std::int64_t total = 0;
  for (const Conjunction& piece : formula) total += count(piece);
  return total;
}

///     formula = clause {"or" clause}
///     clause  = atom {"and" atom}
///     atom    = "true" | "false" | "(" formula ")" | "exists" ["("] names ":" formula [")"]
///             | "not" atom | sums relation sums {relation sums}
class FormulaReader {
public:
  /// The variables of `exists` are added to `names`, and lose their names where their scope ends.
  FormulaReader(Cursor& in, std::vector<std::string>& names, std::function<int()> readBraces = {})
      : in_(in), names_(names), dims_(count(names)), readBraces_(std::move(readBraces)) {}

  Disjunction formula() {
    Disjunction result = clause();
    while (in_.accept("or") || in_.accept("||")) {
      append(result, clause());
      checkSize(count(result), constraintsIn(result));
    }
    return result;
  }

private:
  void checkSize(std::int64_t pieces, std::int64_t constraints) const {
    if (pieces > mostPieces) in_.fail("a set may have at most " + counted(mostPieces, "piece"));
    if (constraints > mostConstraints)
      in_.fail("a set may have at most " + counted(mostConstraints, "constraint"));
  }

  void conjoin(Disjunction& left, Disjunction right) const {
    checkSize(std::int64_t{count(left)} * count(right),
              constraintsIn(left) * count(right) + constraintsIn(right) * count(left));
    if (count(right) == 1) {
      for (Conjunction& piece : left) append(piece, right.front());
      return;
    }
    Disjunction result;
    for (const Conjunction& a : left)
      for (const Conjunction& b : right) append(result.emplace_back(a), b);
    left = std::move(result);
  }

  Disjunction clause() {
    Disjunction result = atom();
    while (in_.accept("and") || in_.accept("&&")) conjoin(result, atom());
    return result;
  }

  /// Whether the parenthesis that comes next holds anything that an expression cannot.
  bool seesNestedFormula() const {
    constexpr std::array<std::string_view, 5> operators = {"+", "-", "*", "/", "%"};
    Cursor ahead = in_;
    ahead.open("(");
    for (int depth = 1; depth > 0;) {
      if (ahead.sees("true") || ahead.sees("false")) return true;
      if (ahead.accept("("))
        ++depth;
      else if (ahead.accept(")"))
        --depth;
      else if (isDigit(ahead.next()))
        ahead.digits("a number");
      else if (!ahead.nextName().empty())
        ahead.name("a name");
      else if (!ahead.acceptOneOf(operators))
        return true;
    }
    return false;
  }

  Disjunction atom() {
    if (in_.accept("true")) return Disjunction(1);
    if (in_.accept("false")) return {};
    if (readBraces_ && in_.sees("exists")) in_.expected("a condition without 'exists'; use 'mod'");
    if (readBraces_ && in_.sees("{")) return holding({Affine::variable(readBraces_())});
    if (in_.accept("exists")) return quantified();
    if (in_.sees("not") || in_.sees("!")) return negation();
    if (!in_.sees("(") || !seesNestedFormula()) return chain();
    in_.open("(");
    Disjunction result = formula();
    in_.close(")");
    return result;
  }

  Disjunction negation() {
    bool isNegated = false;
    while (in_.accept("not") || in_.accept("!")) isNegated = !isNegated;
    const int variables = count(names_);
    Disjunction operand = atom();
    if (!isNegated) return operand;
    if (count(names_) > variables) in_.fail("expected no 'exists' under 'not'");
    Disjunction result(1);
    for (const Conjunction& piece : operand) {
      checkSize(count(piece), 0);
      conjoin(result, negated(piece));
    }
    return result;
  }

  Disjunction quantified() {
    const bool hasParentheses = in_.sees("(");
    if (hasParentheses) in_.open("(");
    const int first = count(names_);
    do {
      if (count(names_) - dims_ == mostLocals)
        in_.fail("a piece may have at most " + counted(mostLocals, "existential variable"));
      names_.emplace_back(in_.name("the name of a variable"));
    } while (in_.accept(","));
    in_.expect(":");
    Disjunction result = formula();
    if (hasParentheses) in_.close(")");
    std::fill(names_.begin() + first, names_.end(), "");
    return result;
  }

  std::vector<Fraction> sums() {
    std::vector<Fraction> values;
    do values.push_back(readFraction(in_, names_));
    while (in_.accept(","));
    return values;
  }

  Disjunction chain() {
    Disjunction result(1);
    std::vector<Fraction> left = sums();
    std::optional<int> symbol = in_.acceptOneOf(relationSymbols);
    if (!symbol) in_.expected("a comparison");
    for (; symbol; symbol = in_.acceptOneOf(relationSymbols)) {
      std::vector<Fraction> right = sums();
      for (const Fraction& a : left)
        for (const Fraction& b : right)
          conjoin(result, compared(a, static_cast<Relation>(*symbol), b));
      left = std::move(right);
    }
    return result;
  }

  Cursor& in_;
  std::vector<std::string>& names_;
  int dims_;
  std::function<int()> readBraces_;
};

/// `[n, m] ->` may be left out, since the parameters are known.
void skipParameters(Cursor& in, const std::vector<std::string>& parameters) {
  if (!in.sees("[")) return;
  in.open("[");
  while (!in.sees("]")) {
    if (!contains(parameters, islName(std::string(in.nextName()))))
      in.expected("one of the region's parameters (" + join(parameters, ", ") + ")");
    in.name("a parameter");
    if (!in.sees("]")) in.expect(",");
  }
  in.close("]");
  in.expect("->");
}

/// An entry is a new name for its dimension, or else a value, which goes to `values`.
void readTuple(Cursor& in, const Tuple& tuple, std::vector<std::string>& names,
               Conjunction& values) {
  if (!tuple.name.empty() && !in.accept(islName(tuple.name))) in.expect(tuple.name);
  in.open("[");
  for (int k = 0; k < count(tuple.variables); ++k) {
    if (in.sees("]") || (k > 0 && !in.accept(",")))
      in.expected(counted(count(tuple.variables), "dimension") + " in " + tuple.name + "[...]");
    const std::string_view name = in.nextName();
    if (!name.empty() && !contains(names, name) && name != "floor" && name != "ceil") {
      names.emplace_back(in.name("a name"));
      continue;
    }
    const auto [numerator, denominator] = readFraction(in, names);
    values.push_back({Quasi(Affine::variable(count(names), denominator)) - numerator, true});
    names.emplace_back();
  }
  in.close("]");
}

/// Variables of `condition` from `dims` on are existential. Those that it uses become locals.
Polyhedron polyhedronOf(Conjunction condition, int dims, int width) {
  Polyhedron piece(dims);
  if (width > dims) {
    std::vector<int> places = consecutive(0, width);
    for (int v = dims; v < width; ++v)
      if (std::ranges::any_of(condition, [&](const Constraint& c) { return c.value.uses(v); }))
        places[v] = piece.addLocal();
    condition = renumbered(std::move(condition), places);
  }
  piece.add(condition);
  return piece;
}

void readPiece(Cursor& in, const Space& space, std::vector<std::string> names, Set& set) {
  Conjunction values;
  for (int k = 0; k < count(space.tuples); ++k) {
    if (k > 0) in.expect("->");
    readTuple(in, space.tuples[k], names, values);
  }
  Disjunction formula(1);
  if (space.tuples.empty()) in.expect(":");
  if ((space.tuples.empty() || in.accept(":")) && !in.sees("}") && !in.sees(";"))
    formula = FormulaReader(in, names).formula();
  for (Conjunction& condition : formula) {
    condition.insert(condition.begin(), values.begin(), values.end());
    set.addUnchecked(polyhedronOf(std::move(condition), set.dims(), count(names)));
  }
  if (count(set.pieces()) > mostPieces)
    in.fail("a set may have at most " + counted(mostPieces, "piece"));
}

} // namespace

Set readSet(Cursor& in, const Space& space) {
  const std::vector<std::string> parameters = islNames({space.parameters});
  skipParameters(in, parameters);
  Set set(space.dims());
  in.open("{");
  while (!in.sees("}")) {
    readPiece(in, space, parameters, set);
    if (!in.sees("}") && !in.accept(";")) in.expected("';' or '}'");
  }
  in.close("}");
  return set;
}

Set readSet(std::string_view text, const Space& space) {
  Cursor in(text, {"<set>"});
  Set set = readSet(in, space);
  if (in.findLine()) in.expected("nothing after the set");
  return set;
}

Disjunction readFormula(Cursor& in, const std::vector<std::string>& names,
                        const std::function<int()>& readBraces) {
  std::vector<std::string> own = names;
  return FormulaReader(in, own, readBraces).formula();
}

Conjunction readConjunction(Cursor& in, const std::vector<std::string>& names) {
  const Location where = in.location();
  std::vector<std::string> extended = names;
  Disjunction formula = FormulaReader(in, extended).formula();
  if (count(formula) > 1 || count(extended) > count(names))
    throw Error(where, "expected constraints joined by 'and', without 'or', '!=' or 'exists'");
  return formula.empty() ? Conjunction(1, {Affine(-1)}) : std::move(formula.front());
}

} // namespace polyloom
