#include "extract/chosen_subscripts.hpp"

#include "model/parameters.hpp"
#include "support/text.hpp"

#include <span>

namespace polyloom::extract {
namespace {

constexpr std::int64_t choiceBudget = 1'000'000;
/// How many scalars a value may pass through.
constexpr int longestChain = 3;

/// Finds the values of integers, as sets over a statement's variables and one more.
class Choices {
public:
  explicit Choices(const Region& region) : region_(region), step_(region.parameterCount()) {}

  /// `chain` has the scalars that the value is for.
  [[nodiscard]] std::optional<Set> valuesOf(int s, const Expr& expr,
                                            const std::vector<int>& chain = {}) const {
    const Statement& statement = region_.statements[s];
    const int last = statement.domain.dims();
    if (expr.type.kind != Type::Kind::Signed || expr.type.bytes < 4) return std::nullopt;
    switch (expr.kind) {
    case Expr::Kind::Index: return affineRelation(last, {expr.index});
    case Expr::Kind::Constant:
      // One digit, perhaps with a kind.
      if (!isDigit(expr.text[0]) || (expr.text.size() > 1 && expr.text[1] != '_'))
        return std::nullopt;
      return affineRelation(last, {Affine(Int(expr.text[0] - '0'))});
    case Expr::Kind::Convert: return valuesOf(s, expr.operands[0], chain);
    case Expr::Kind::Binary: return ofSum(s, expr, chain);
    case Expr::Kind::Select: return ofEither(s, expr, chain);
    case Expr::Kind::Element: return ofScalar(s, expr, chain);
    default: return std::nullopt;
    }
  }

private:
  [[nodiscard]] std::optional<Set> ofSum(int s, const Expr& sum,
                                         const std::vector<int>& chain) const {
    if (sum.op != Op::Add && sum.op != Op::Subtract) return std::nullopt;
    const std::optional<Set> a = valuesOf(s, sum.operands[0], chain);
    const std::optional<Set> b = a ? valuesOf(s, sum.operands[1], chain) : a;
    if (!b) return std::nullopt;
    const int last = a->dims() - 1;
    const Affine value =
        Affine::variable(last + 1) + Affine::variable(last + 2, sum.op == Op::Add ? 1 : -1);
    return afterInserting(*a, last, 1)
        .extended(last + 3)
        .intersected(afterInserting(*b, last, 2))
        .where({{value - Affine::variable(last), true}})
        .projected(last + 1);
  }

  /// In `p = c ? i : p`, the last operand gives `p` no new value.
  [[nodiscard]] std::optional<Set> ofEither(int s, const Expr& select,
                                            const std::vector<int>& chain) const {
    const Statement& statement = region_.statements[s];
    Set all(statement.domain.dims() + 1);
    for (const Expr& operand : std::span(select.operands).subspan(1)) {
      if (statement.body.kind == Expr::Kind::Assign && &statement.body.operands.back() == &select &&
          operand == statement.body.operands[0])
        continue;
      const std::optional<Set> own = valuesOf(s, operand, chain);
      if (!own) return std::nullopt;
      all.unite(*own);
    }
    return all;
  }

  [[nodiscard]] std::optional<Set> ofScalar(int s, const Expr& expr, std::vector<int> chain) const {
    const Statement& statement = region_.statements[s];
    const int last = statement.domain.dims();
    const int scalar = statement.accesses[expr.access].array;
    if (!expr.operands.empty() || region_.arrays[scalar].reach > Array::Reach::Hidden ||
        contains(chain, scalar) || count(chain) == longestChain ||
        definitionBefore(region_, s, scalar) < 0)
      return std::nullopt;
    chain.push_back(scalar);
    std::optional<Set> all = Set(step_ + 2);
    for (int writer = 0; writer < count(region_.statements); ++writer)
      if (commonDepth(region_.statements[writer], statement) > 0)
        forEachExpr(region_.statements[writer].body, [&](const Expr& part) {
          if (all && !addAssigned(writer, part, chain, *all)) all.reset();
        });
    if (!all) return std::nullopt;
    std::vector<int> where = consecutive(0, step_ + 1);
    where.push_back(last);
    return all->coalesced().moved(last + 1, where);
  }

  /// Adds to `all` what `part` of statement `s` stores in the last scalar of `chain`, for each
  /// step. False if that is not known.
  bool addAssigned(int s, const Expr& part, const std::vector<int>& chain, Set& all) const {
    const Statement& statement = region_.statements[s];
    if (part.kind != Expr::Kind::Assign ||
        statement.accesses[part.operands[0].access].array != chain.back())
      return true;
    const std::optional<Set> values =
        part.op == Op::Assign ? valuesOf(s, part.operands[1], chain) : std::nullopt;
    if (!values) return false;
    std::vector<int> where = consecutive(0, step_ + 1);
    where.resize(statement.domain.dims(), -1);
    where.push_back(step_ + 1);
    all.unite(values->intersected(statement.domain).moved(step_ + 2, where));
    return true;
  }

  const Region& region_;
  /// The variable that counts the outermost loop.
  const int step_;
};

/// The scalar that alone decides whether `statement` does anything, or -1.
int gateOf(const Statement& statement) {
  const Expr& body = statement.body;
  const bool isGated = body.kind == Expr::Kind::If && body.operands.size() == 2 &&
                       body.operands[0].kind == Expr::Kind::Element &&
                       body.operands[0].operands.empty();
  return isGated ? statement.accesses[body.operands[0].access].array : -1;
}

} // namespace

int definitionBefore(const Region& region, int s, int array) {
  const Statement& statement = region.statements[s];
  // A store under the same condition as `s` counts too, as long as nothing changes that.
  int gate = gateOf(statement);
  if (gate >= 0 && region.arrays[gate].reach != Array::Reach::Local) gate = -1;
  for (int before = s - 1; before >= 0; --before) {
    const Statement& other = region.statements[before];
    const auto changesGate = [gate](const Access& x) { return x.array == gate && x.writes(); };
    if (std::ranges::any_of(other.accesses, changesGate)) gate = -1;
    const Expr& store = gate >= 0 && gateOf(other) == gate ? other.body.operands[1] : other.body;
    if (other.depth() == 0 || commonDepth(other, statement) < other.depth() ||
        (&store != &other.body && other.depth() != statement.depth()) ||
        store.kind != Expr::Kind::Assign || other.accesses[store.operands[0].access].array != array)
      continue;
    Budget budget(choiceBudget);
    if (statement.domain.isSubsetOf(other.domain.extended(statement.domain.dims()), budget))
      return before;
  }
  return -1;
}

void boundChosenSubscripts(Region& region, int loop) {
  const Choices choices(region);
  for (int s = 0; s < count(region.statements); ++s) {
    Statement& statement = region.statements[s];
    if (statement.position[0] != loop) continue;
    const int variables = statement.domain.dims();
    forEachExpr(statement.body, [&](const Expr& element) {
      for (int d = 0; element.kind == Expr::Kind::Element && d < count(element.operands); ++d) {
        if (element.operands[d].kind == Expr::Kind::Index) continue;
        const std::optional<Set> values = choices.valuesOf(s, element.operands[d]);
        if (!values) continue;
        Set& relation = statement.accesses[element.access].relation;
        std::vector<int> where = consecutive(0, variables);
        where.push_back(variables + d);
        relation = relation.intersected(values->moved(relation.dims(), where)).coalesced();
      }
    });
  }
}

} // namespace polyloom::extract
