#include "sets/set.hpp"

#include "solve/elimination.hpp"
#include "support/ranges.hpp"

namespace polyloom {
namespace {

/// Replaces existential variables by floors, one at a time.
class Definer {
public:
  Definer(Budget& budget, std::vector<Conjunction>& result) : budget_(budget), result_(result) {}

  /// Variable v below `values.size()` stands for `values[v]`; the others are still existential.
  void run(System system, const std::vector<Quasi>& values) {
    const int known = count(values);
    budget_.spend(1 + 4 * count(system.inequalities));
    Polyhedron rest(known, std::move(system));
    if (!rest.simplify()) return;
    if (rest.locals() == 0) {
      finish(rest.system(), values);
      return;
    }
    const auto [v, rows] = bestDefinitions(rest.system(), known);
    if (rows.empty()) split(rest.system(), values);
    for (const Affine& row : rows) define(rest.system(), values, v, row);
  }

private:
  /// A variable, and rows in known variables alone one of which gives it a value that is as good as
  /// any: an equality, one half of a floor, or else all its bounds on one side.
  static std::pair<int, std::vector<Affine>> bestDefinitions(const System& system, int known) {
    for (const Affine& row : system.equalities)
      if (row.size() > known) return {row.size() - 1, {row}};
    std::pair<int, std::vector<Affine>> best;
    for (int v = known; v < system.width(); ++v) {
      for (const int sign : {-1, 1}) {
        std::vector<Affine> rows;
        bool isWholeSide = true;
        for (const Affine& row : system.inequalities) {
          if (row[v].sign() != sign) continue;
          const bool isKnown = row.size() == v + 1 && !row.usesAny(known, v - known);
          if (isKnown && fixesValue(system, row, v)) return {v, {row}};
          isWholeSide = isWholeSide && isKnown;
          rows.push_back(row);
        }
        if (isWholeSide && (best.second.empty() || rows.size() < best.second.size()))
          best = {v, std::move(rows)};
      }
    }
    return best;
  }

  static bool fixesValue(const System& system, const Affine& row, int v) {
    return std::ranges::any_of(system.inequalities, [&](const Affine& other) {
      const Affine room = row + other;
      return room.isConstant() && room.constant() < abs(row[v]);
    });
  }

  /// Gives `v` the value that makes `row` as small as it can be without being negative.
  void define(const System& system, std::vector<Quasi> values, int v, const Affine& row) {
    const int known = count(values);
    const Quasi others = Quasi(row - Affine::variable(v, row[v])).composed(values);
    values.push_back(Int(-row[v].sign()) * floorDiv(others, abs(row[v])));
    std::vector<int> where = consecutive(0, system.width());
    std::swap(where[known], where[v]);
    run(system.renumbered(where), values);
  }

  void split(const System& system, const std::vector<Quasi>& values) {
    const std::optional<Candidate> next = cheapestVariable(system, count(values));
    if (!next) return;
    budget_.spend(std::max(next->growth, 0));
    System dark = system;
    eliminate(dark, next->variable, Shadow::Dark);
    run(std::move(dark), values);
    if (next->isExact) return;
    for (System& splinter : splinters(system, next->variable, budget_))
      if (hasIntegerSolution(splinter, budget_)) run(std::move(splinter), values);
  }

  void finish(const System& system, const std::vector<Quasi>& values) {
    Conjunction& condition = result_.emplace_back();
    for (const Affine& row : system.equalities)
      condition.push_back({Quasi(row).composed(values), true});
    for (const Affine& row : system.inequalities) {
      Quasi value = Quasi(row).composed(values);
      if (value.isAffine() || !Polyhedron(value.size()).implies(value))
        condition.push_back({std::move(value)});
    }
  }

  Budget& budget_;
  std::vector<Conjunction>& result_;
};

} // namespace

std::vector<Conjunction> quantifierFree(const Polyhedron& polyhedron, Budget& budget) {
  std::vector<Quasi> values = variablesFrom(0, polyhedron.dims());
  std::vector<Conjunction> result;
  Definer(budget, result).run(polyhedron.system(), values);
  return result;
}

} // namespace polyloom
