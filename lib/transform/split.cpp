#include "transform/split.hpp"

namespace polyloom {
namespace {

/// For each source statement, the indices of its portions.
using Pieces = std::vector<std::vector<int>>;

Pieces piecesOf(const Region& region, const std::vector<Portion>& portions) {
  Pieces pieces(region.statements.size());
  for (int p = 0; p < count(portions); ++p) pieces[portions[p].statement].push_back(p);
  return pieces;
}

/// Moves all that follows `statement` in its loop `places` further on.
void makeRoomAfter(const Statement& statement, int places, Region& region) {
  const int depth = statement.depth();
  const auto move = [&](Placed& other) {
    if (commonDepth(statement, other) == depth && other.position[depth] > statement.position[depth])
      other.position[depth] += places;
  };
  std::ranges::for_each(region.statements, move);
  std::ranges::for_each(region.exits, move);
}

Expr conditionOf(const std::vector<Outcome>& outcomes) {
  const Type truth{Type::Kind::Signed, 4, "int"};
  std::optional<Expr> all;
  for (const auto& [test, holds] : outcomes) {
    Expr one = holds ? test : unaryExpr(Op::Not, truth, test);
    all = all ? binaryExpr(Op::And, truth, *all, one) : one;
  }
  return *all;
}

void addGuard(Statement& statement, const Expr& condition, std::vector<std::string>& reserved) {
  statement.guard = OpaqueGuard{condition};
  for (Access& access : statement.accesses) {
    statement.guard->isCertain.push_back(std::exchange(access.isCertain, false));
    if (access.writes()) access.write = Access::Write::May;
  }
  statement.body = Expr{.kind = Expr::Kind::If, .operands = {condition, statement.body}};
  forEachExpr(condition, [&](const Expr& part) {
    if (part.kind == Expr::Kind::Constant || part.kind == Expr::Kind::Call)
      addOnce(reserved, part.text.substr(0, part.text.find_first_of(".-%")));
  });
}

/// An operand and a divisor.
using Remainder = std::pair<Quasi, Int>;

/// `set` divided by the values of `remainder`, unless they are many. Each part is then a lattice,
/// which is scanned with a stride.
Set byResidue(const Set& set, const Remainder& remainder) {
  constexpr int mostLattices = 24;
  const auto& [operand, divisor] = remainder;
  if (divisor * count(set.pieces()) > mostLattices) return set;
  Set parts(set.dims());
  for (Int residue = 0; residue < divisor; residue += 1)
    parts.unite(set.where({{floorMod(operand, divisor) - residue, true}}));
  return parts;
}

Set domainOf(const Statement& whole, const Portion& portion) {
  Set domain(whole.domain.dims());
  std::vector<Remainder> remainders;
  for (const Conjunction& condition : portion.cases) {
    domain.unite(whole.domain.where(condition));
    for (const auto& [value, isEquality] : condition)
      for (const auto& [factor, numerator, divisor] : value.floors)
        if (!isEquality && abs(factor) == divisor) addOnce(remainders, {numerator, divisor});
  }
  domain = domain.coalesced();
  for (const Remainder& remainder : remainders) domain = byResidue(domain, remainder);
  return domain;
}

class DependenceSplitter {
public:
  DependenceSplitter(const Region& region, const std::vector<Portion>& portions)
      : region_(region), portions_(portions), pieces_(piecesOf(region, portions)) {}

  [[nodiscard]] std::vector<Dependence> divided(const std::vector<Dependence>& all) const {
    std::vector<Dependence> result;
    for (const Dependence& whole : all)
      for (const int source : pieces_[whole.source])
        for (const int target : pieces_[whole.target]) addBetween(source, target, whole, result);
    return result;
  }

  [[nodiscard]] std::vector<Temporary> divided(std::vector<Temporary> all) const {
    // Under an opaque guard it is not known which piece has the last value, so the array stays
    // where it is.
    std::vector<int> pinned;
    for (Temporary& temporary : all) {
      for (const int s : std::exchange(temporary.statements, {}))
        append(temporary.statements, pieces_[s]);
      const auto isOpaque = [&](int p) { return !portions_[p].outcomes.empty(); };
      if (std::ranges::any_of(temporary.statements, isOpaque) &&
          !temporary.lastValues.isIntegerEmpty())
        pinned.push_back(temporary.array);
    }
    std::erase_if(all, [&](const Temporary& t) { return contains(pinned, t.array); });
    return all;
  }

private:
  void addBetween(int source, int target, const Dependence& whole,
                  std::vector<Dependence>& result) const {
    for (const Conjunction& from : portions_[source].cases) {
      for (const Conjunction& to : portions_[target].cases) {
        Dependence part = whole;
        part.source = source;
        part.target = target;
        part.pairs = whole.pairs.where(renumbered(from, sourcePlaces(region_, whole)))
                         .where(renumbered(to, targetPlaces(region_, whole)));
        if (part.pairs.simplify() && !part.pairs.isIntegerEmpty())
          result.push_back(std::move(part));
      }
    }
  }

  const Region& region_;
  const std::vector<Portion>& portions_;
  Pieces pieces_;
};

} // namespace

Region split(const Region& region, const std::vector<Portion>& portions) {
  Region target = region;
  if (portions.empty()) return target;
  const Pieces pieces = piecesOf(region, portions);
  for (int s = 0; s < count(pieces); ++s)
    makeRoomAfter(target.statements[s], count(pieces[s]) - 1, target);

  const std::vector<Statement> wholes = std::exchange(target.statements, {});
  for (int s = 0; s < count(pieces); ++s) {
    for (int k = 0; k < count(pieces[s]); ++k) {
      Statement& statement = target.statements.emplace_back(wholes[s]);
      if (count(pieces[s]) == 1) continue;
      const Portion& portion = portions[pieces[s][k]];
      statement.piece = k + 1;
      statement.position.back() += k;
      statement.domain = domainOf(wholes[s], portion);
      specialise(statement);
      if (!portion.outcomes.empty())
        addGuard(statement, conditionOf(portion.outcomes), target.reserved);
    }
  }
  return target;
}

Dependences split(const Region& region, const Dependences& dependences,
                  const std::vector<Portion>& portions) {
  if (portions.empty()) return dependences;
  const DependenceSplitter splitter(region, portions);
  return {splitter.divided(dependences.memory), splitter.divided(dependences.values),
          splitter.divided(dependences.temporaries)};
}

} // namespace polyloom
