#include "scan/work.hpp"

#include "model/cost.hpp"
#include "scan/ranges.hpp"

namespace polyloom {
namespace {

/// Roughly how many values the last dimension takes.
Quasi lengthOf(const Polyhedron& piece) {
  const int variable = piece.dims() - 1;
  const std::vector<Affine> rows = boundsOn(piece.shadow().gist(Polyhedron(0)), variable);
  std::optional<Quasi> best;
  const auto rank = [](const Quasi& length) { return length.isConstant() ? 1000 : length.size(); };
  for (const Affine& lower : rows)
    for (const Affine& upper : rows) {
      if (lower[variable].sign() < 0 || upper[variable].sign() > 0) continue;
      const Quasi length = boundFrom(upper, variable) - boundFrom(lower, variable) + 1;
      if (!best || rank(length) > rank(*best)) best = length;
    }
  return best.value_or(constant(1));
}

} // namespace

Work workOf(const Step& step, const Scope& scope) {
  std::vector<std::pair<std::vector<Quasi>, Int>> terms;
  std::size_t degree = 0;
  for (const Reached& reached : piecesBelow(step)) {
    const Statement& statement = scope.region->statements[reached.piece->statement];
    Int weight = operationsIn(statement.body);
    std::vector<Quasi> factors;
    for (const int v : consecutive(scope.parameters(), statement.depth())) {
      std::vector<Quasi> values = scope.valuesOf(reached.piece->statement);
      values.emplace_back(Affine::variable(v));
      Quasi length = lengthOf(imageOf(reached.piece->domain, scope.parameters(), values));
      if (length.isConstant()) {
        weight *= length.affine.constant();
        continue;
      }
      if (abs(length.affine.constant()) <= 4) length.affine.setConstant(0);
      factors.push_back(std::move(length));
    }
    degree = std::max(degree, factors.size());
    auto same = std::ranges::find(terms, factors, [](const auto& term) { return term.first; });
    if (same == terms.end()) same = terms.emplace(terms.end(), factors, 0);
    same->second += weight;
  }
  Work work;
  for (auto& [factors, weight] : terms) {
    if (factors.size() < degree && weight < 1000) continue;
    factors.insert(factors.begin(), constant(std::min(weight, Int::powerOfTwo(50))));
    work.push_back(std::move(factors));
  }
  return work;
}

} // namespace polyloom
