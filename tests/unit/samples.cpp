#include "samples.hpp"

#include <map>

namespace polyloom::samples {
namespace {

constexpr int deepest = 3;
constexpr int mostStatements = 4;

/// The loops around a place in a region.
struct Scope {
  std::vector<Counter> counters;
  std::vector<int> position;
  Conjunction condition;

  [[nodiscard]] int dims() const { return 1 + count(counters); }
};

Affine randomSubscript(Dice& dice, int dims) {
  Affine subscript(dice.among({-1, 0, 0, 0, 1}));
  for (int terms = dice.among({0, 1, 1, 1, 1, 2}); terms > 0; --terms)
    subscript += Affine::variable(dice.between(std::min(1, dims - 1), dims - 1),
                                  dice.among({1, 1, 1, 1, -1, 2}));
  return subscript;
}

Access randomAccess(Dice& dice, const Region& region, int dims, bool writes) {
  Access access;
  access.array = dice.between(0, count(region.arrays) - 1);
  access.reads = !writes || dice.chance(40);
  if (writes) access.write = dice.chance(80) ? Access::Write::Must : Access::Write::May;
  const int rank = region.arrays[access.array].rank;
  Polyhedron relation(dims + rank);
  for (int v = dims; v < dims + rank; ++v) {
    const Quasi known = randomSubscript(dice, dims);
    const Quasi subscript = Affine::variable(v);
    if (access.write != Access::Write::Must && dice.chance(15)) {
      relation.add({{subscript - known}, {known + 2 - subscript}});
      access.isCertain = false;
    } else {
      relation.addEquality(subscript - (dice.chance(8) ? floorDiv(known, 2) : known));
    }
  }
  access.relation = relation;
  return access;
}

void addStatement(Dice& dice, Region& region, Scope scope) {
  const int dims = scope.dims();
  if (dice.chance(20))
    scope.condition.push_back({randomAffine(dice, dims, 1) + 2, dice.chance(20)});
  Statement statement{{scope.counters, scope.position, polyhedronOf(dims, scope.condition)}};
  statement.number = count(region.statements) + 1;
  for (int k = dice.between(1, 3); k > 0; --k)
    statement.accesses.push_back(randomAccess(dice, region, dims, k == 1 || dice.chance(10)));
  region.statements.push_back(statement);
}

Scope withLoop(Dice& dice, Scope scope) {
  const int v = scope.dims();
  const Quasi counter = Affine::variable(v);
  const Affine outer = Affine::variable(dice.between(0, v - 1));
  const Affine low = v > 1 && dice.chance(20) ? outer : Affine(dice.between(-1, 1));
  const Affine high = (dice.chance(30) ? outer : Affine::variable(0)) - dice.between(0, 1);
  append(scope.condition, {{counter - low}, {high - counter}});
  if (dice.chance(15))
    scope.condition.push_back({floorMod(counter - low, dice.between(2, 3)), true});
  scope.counters.push_back({"i" + std::to_string(v), dice.chance(80) ? 1 : -1});
  return scope;
}

void addBlock(Dice& dice, Region& region, Scope scope) {
  const int items = dice.between(1, 2);
  scope.position.push_back(0);
  for (int k = 0; k < items && count(region.statements) < mostStatements; ++k) {
    scope.position.back() = k;
    if (dice.chance(90 * (deepest - count(scope.counters)) / deepest))
      addBlock(dice, region, withLoop(dice, scope));
    else
      addStatement(dice, region, scope);
  }
}

} // namespace

Affine randomAffine(Dice& dice, int dims, int largest) {
  Affine value(dice.between(-2 * largest, 2 * largest));
  for (int v = 0; v < dims; ++v)
    if (dice.chance(75)) value.set(v, dice.between(-largest, largest));
  return value;
}

Conjunction randomCondition(Dice& dice, int dims) {
  Conjunction condition;
  const int largest = dice.among({1, 2, 3, 5});
  for (int k = dice.between(1, 4); k > 0; --k) {
    const Quasi value = randomAffine(dice, dims, largest);
    const int kind = dice.between(0, 11);
    if (kind == 0)
      condition.push_back({floorMod(value, dice.between(2, 4)), true});
    else if (kind == 1)
      condition.push_back({floorDiv(value, dice.between(2, 4)) + randomAffine(dice, dims, 1)});
    else
      condition.push_back({value + largest, kind == 2});
  }
  return condition;
}

Polyhedron polyhedronOf(int dims, const Conjunction& condition) {
  Polyhedron polyhedron(dims);
  polyhedron.add(condition);
  return polyhedron;
}

Set randomSet(Dice& dice, int dims, int pieces) {
  Set set(dims);
  for (; pieces > 0; --pieces) set.addUnchecked(polyhedronOf(dims, randomCondition(dice, dims)));
  return set;
}

Region randomRegion(Dice& dice) {
  Region region{.parameters = {{"n", "n", {Type::Kind::Signed, 4, "int"}}},
                .context = Polyhedron(1)};
  for (const char* name : {"a", "b"})
    region.arrays.push_back({.name = name,
                             .type = {Type::Kind::Real, 8, "double"},
                             .rank = dice.among({0, 1, 1, 2}),
                             .reach = Array::Reach::Exclusive});
  addBlock(dice, region, {});
  return region;
}

std::vector<Instance> instancesOf(const Region& region, int n) {
  std::map<oracle::Point, Instance> byDate;
  for (int s = 0; s < count(region.statements); ++s) {
    const std::vector<Affine> rows = oracle::originalDate(region, region.statements[s]);
    for (const oracle::Point& point :
         oracle::IslSet(region.statements[s].domain).slice(n).points()) {
      oracle::Point date;
      for (const Affine& row : rows) date.push_back(oracle::valueAt(row, point));
      byDate[date] = {s, point};
    }
  }
  std::vector<Instance> instances;
  instances.reserve(byDate.size());
  for (const auto& [date, instance] : byDate) instances.push_back(instance);
  return instances;
}

} // namespace polyloom::samples
