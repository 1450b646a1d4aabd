#include "extract/statements.hpp"

#include "format/sections.hpp"
#include "support/text.hpp"

namespace polyloom {
namespace {

constexpr int deepestNest = 16;
constexpr int mostStatements = 2048;
constexpr int mostLoops = 1024;
constexpr int mostRegionParameters = 64;
constexpr int mostDomainPieces = 64;
constexpr std::int64_t domainBudget = 4'000'000;
constexpr int mostPairs = 30'000;
constexpr int mostPairsOfNests = 12'000;

int depthOf(const Expr& expr) {
  int depth = 0;
  for (const Expr& operand : expr.operands) depth = std::max(depth, depthOf(operand));
  return depth + 1;
}

} // namespace

void checkRoomForLoop(int loops, int offset) {
  if (loops >= deepestNest)
    throw Refusal{offset, "loops may be nested at most " + std::to_string(deepestNest) + " deep",
                  Reason::TooLarge};
}

void checkRoomForStatement(int statements, int offset) {
  if (statements >= mostStatements)
    throw Refusal{offset, "a nest may have at most " + counted(mostStatements, "statement"),
                  Reason::TooLarge};
}

void checkLoopCount(int loops, int offset) {
  if (loops > mostLoops)
    throw Refusal{offset, "a nest may have at most " + counted(mostLoops, "loop"),
                  Reason::TooLarge};
}

Set disjointDomain(const Symbols& symbols, const Cases& cases, const std::vector<int>& dimensions,
                   int offset) {
  Set domain = symbols.toSet(cases, dimensions);
  if (count(domain.pieces()) > 1) {
    Budget budget(domainBudget);
    domain = domain.coalesced().disjoint(budget).coalesced();
  }
  if (count(domain.pieces()) > mostDomainPieces)
    throw Refusal{offset, "the conditions around this statement have too many cases",
                  Reason::TooLarge};
  return domain;
}

Set simplifiedRelation(const Set& relation, const Statement& statement) {
  const std::vector<Polyhedron>& pieces = relation.pieces();
  if (count(pieces) == 1 && pieces[0].system().inequalities.empty()) return relation;
  Set joined = relation.coalesced();
  if (count(statement.domain.pieces()) > 1) return joined;
  Set result(relation.dims());
  for (const Polyhedron& piece : joined.pieces())
    result.addUnchecked(piece.gist(statement.domain.pieces()[0]));
  return result;
}

void checkParameterCount(int parameters, int offset) {
  if (parameters > mostRegionParameters)
    throw Refusal{offset, "a nest may have at most " + counted(mostRegionParameters, "parameter"),
                  Reason::TooLarge};
}

std::string numbered(const std::string& wanted,
                     const std::function<bool(const std::string&)>& fits) {
  std::string name = wanted;
  for (int k = 2; !fits(name); ++k) name = wanted + "_" + std::to_string(k);
  return name;
}

void SizeCheck::add(const Expr& body, const std::vector<Access>& accesses, int offset) {
  for (const Access& access : accesses) {
    pairs_ += writes_[access.array];
    ++accesses_[access.array];
    if (!access.writes()) continue;
    pairs_ += accesses_[access.array];
    ++writes_[access.array];
  }
  if (pairs_ > (hasSeveralNests_ ? mostPairsOfNests : mostPairs))
    throw Refusal{offset,
                  "a nest may have at most " + counted(mostPairs, "pair") +
                      " of a write and an access to the same array",
                  Reason::TooLarge};
  if (depthOf(body) > deepestExpression)
    throw Refusal{offset, "this statement is nested too deeply", Reason::TooLarge};
}

} // namespace polyloom
