#include "format/scop_check.hpp"

#include "support/text.hpp"

namespace polyloom {
namespace {

constexpr int mostDomainPieces = 256;
constexpr std::int64_t disjointBudget = 20'000'000;

/// Whether every `$k` in `text` has k below `limit`. Within a name, `$` is a letter.
bool hasSubscriptsBelow(std::string_view text, int limit) {
  for (int at = 0; at + 1 < count(text); ++at) {
    if (text[at] != '$' || (at > 0 && isNameCharacter(text[at - 1]))) continue;
    int k = 0;
    for (int digit = at + 1; digit < count(text) && isDigit(text[digit]); ++digit) {
      k = 10 * k + (text[digit] - '0');
      if (k >= limit) return false;
    }
  }
  return true;
}

bool hasOverlap(const std::vector<Polyhedron>& pieces) {
  for (int a = 0; a < count(pieces); ++a)
    for (int b = 0; b < a; ++b)
      if (!pieces[a].intersected(pieces[b]).isIntegerEmpty()) return true;
  return false;
}

/// Follows a body in the order in which it runs.
class AccessChecker {
public:
  AccessChecker(const Region& region, const Statement& statement, const Location& where)
      : region_(region), statement_(statement), where_(where),
        isAssigned_(statement.accesses.size()) {}

  void visit(const Expr& expr) {
    if (expr.kind == Expr::Kind::Assign) return visitAssignment(expr);
    if (expr.kind == Expr::Kind::For) {
      for (const int k : {0, 1, 3, 2}) visit(expr.operands[k]);
      return;
    }
    for (const Expr& operand : expr.operands) visit(operand);
    if (expr.kind != Expr::Kind::Element) return;
    checkSubscripts(expr);
    checkRead(expr);
  }

private:
  [[noreturn]] void refuse(const Expr& element, const std::string& problem) const {
    const Array& array = region_.arrays[statement_.accesses[element.access].array];
    throw Error(where_, "the body of " + statement_.name() + " has " +
                            describe(region_, statement_, element) + ", but access " + array.name +
                            "@" + std::to_string(element.access) + " " + problem);
  }

  void visitAssignment(const Expr& assignment) {
    const Expr& target = assignment.operands.front();
    for (const Expr& subscript : target.operands) visit(subscript);
    if (count(assignment.operands) > 1) visit(assignment.operands.back());
    checkSubscripts(target);
    if (assignment.op != Op::Assign) checkRead(target);
    if (!statement_.accesses[target.access].writes()) refuse(target, "is not marked as a write");
    isAssigned_[target.access] = true;
  }

  void checkRead(const Expr& element) const {
    if (!statement_.accesses[element.access].reads && !isAssigned_[element.access])
      refuse(element, "is not marked as a read");
  }

  /// Whether `difference = 0` wherever the statement runs.
  [[nodiscard]] bool isZeroOn(const Polyhedron& piece, const Affine& difference) const {
    if (contains(piece.system().equalities, difference)) return true;
    const Set running = Set(piece).intersected(statement_.domain).intersected(region_.context);
    return std::ranges::all_of(running.pieces(), [&](const Polyhedron& part) {
      return part.implies(Constraint{difference, true});
    });
  }

  void checkSubscripts(const Expr& element) const {
    const Set& relation = statement_.accesses[element.access].relation;
    if (relation.pieces().empty() && statement_.accesses[element.access].isCertain &&
        !statement_.domain.isIntegerEmpty())
      refuse(element, "touches nothing");
    for (int k = 0; k < count(element.operands); ++k) {
      if (element.operands[k].kind != Expr::Kind::Index) continue;
      const int v = statement_.domain.dims() + k;
      for (const Polyhedron& piece : relation.pieces())
        if (piece.system().uses(v) &&
            !isZeroOn(piece, Affine::variable(v) - element.operands[k].index))
          refuse(element, "has another subscript " + std::to_string(k + 1));
    }
  }

  const Region& region_;
  const Statement& statement_;
  const Location& where_;
  std::vector<bool> isAssigned_;
};

} // namespace

void checkArray(const Array& array, const Location& where) {
  using Reach = Array::Reach;
  const auto require = [&](bool holds, const std::string& what) {
    if (!holds) throw Error(where, "expected " + what + " for array " + array.name);
  };
  const bool isEverything = array.reach == Reach::Everything;
  require(!isEverything || array.rank == 0, "rank 0");
  require(isEverything || array.type.kind != Type::Kind::Void, "a type with values");
  require(isEverything || array.reach == Reach::Local || !array.element.empty(), "an 'element'");
  require(array.reach != Reach::Shared || !array.address.empty(), "an 'address'");
  require(hasSubscriptsBelow(array.element, array.rank),
          "an 'element' with at most " + counted(array.rank, "subscript"));
  require(hasSubscriptsBelow(array.address, array.tableDims),
          "an 'address' with at most " + counted(array.tableDims, "subscript"));
  for (int k = array.tableDims; k < array.rank && !array.address.empty(); ++k)
    require(!array.strides[k].empty(), "a stride in dimension " + std::to_string(k + 1));
}

void checkPosition(const Region& region, const Location& where) {
  if (count(region.statements) < 2) return;
  const Statement& last = region.statements.back();
  const Statement& before = region.statements[region.statements.size() - 2];
  const auto [a, b] = std::ranges::mismatch(before.position, last.position);
  if (a == before.position.end() || b == last.position.end() || *a > *b)
    throw Error(where, "expected " + last.name() + " to have a position after " + before.name());
  for (int k = 0; k < a - before.position.begin(); ++k)
    if (before.counters[k].direction != last.counters[k].direction)
      throw Error(where, "expected loop " + last.counters[k].name + " to have the same direction " +
                             "as in " + before.name());
}

void checkAccesses(const Region& region, const Statement& statement, const Location& where) {
  for (const Access& access : statement.accesses) {
    const Array& array = region.arrays[access.array];
    if (array.scopeDepth > statement.depth())
      throw Error(where, statement.name() + " lies outside the scope of " + array.name);
  }
  AccessChecker(region, statement, where).visit(statement.body);
}

Set checkedDomain(const Region& region, Set domain, const Location& where) {
  if (count(domain.pieces()) > mostDomainPieces)
    throw Error(where, "a domain may have at most " + counted(mostDomainPieces, "piece"));
  for (const Polyhedron& piece : domain.pieces())
    if (piece.hasRay(region.parameterCount(), region.parameterCount()) &&
        !Set(piece).intersected(region.context).isIntegerEmpty())
      throw Error(where, "expected a lower and an upper bound for every counter");
  if (!hasOverlap(domain.pieces())) return domain;
  Budget budget(disjointBudget);
  try {
    return domain.disjoint(budget);
  } catch (const OutOfBudget&) {
    throw Error(where, "expected pieces that do not overlap; these are too intricate to separate");
  }
}

} // namespace polyloom
