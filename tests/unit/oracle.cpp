#include "oracle.hpp"

#include <isl/constraint.h>
#include <isl/flow.h>
#include <isl/map.h>
#include <isl/point.h>
#include <isl/set.h>
#include <isl/space.h>
#include <isl/union_map.h>
#include <isl/val.h>

#include <cstdlib>

namespace polyloom::oracle {
namespace {

/// isl combines only objects of one context.
isl_ctx* context() {
  static const std::unique_ptr<isl_ctx, decltype(&isl_ctx_free)> shared(isl_ctx_alloc(),
                                                                        isl_ctx_free);
  return shared.get();
}

isl_val* toIsl(const Int& value) {
  return isl_val_read_from_str(context(), value.str().c_str());
}

isl_set* toIsl(const Polyhedron& polyhedron) {
  const int width = polyhedron.dims() + polyhedron.locals();
  isl_basic_set* set = isl_basic_set_universe(isl_space_set_alloc(context(), 0, width));
  const auto add = [&set](const Affine& row, auto allocate) {
    isl_constraint* c = allocate(isl_basic_set_get_local_space(set));
    for (int v = 0; v < row.size(); ++v)
      c = isl_constraint_set_coefficient_val(c, isl_dim_set, v, toIsl(row[v]));
    c = isl_constraint_set_constant_val(c, toIsl(row.constant()));
    set = isl_basic_set_add_constraint(set, c);
  };
  for (const Affine& row : polyhedron.system().equalities) add(row, isl_constraint_alloc_equality);
  for (const Affine& row : polyhedron.system().inequalities)
    add(row, isl_constraint_alloc_inequality);
  return isl_set_from_basic_set(
      isl_basic_set_project_out(set, isl_dim_set, polyhedron.dims(), polyhedron.locals()));
}

isl_set* toIsl(const Set& set) {
  isl_set* result = isl_set_empty(isl_space_set_alloc(context(), 0, set.dims()));
  for (const Polyhedron& piece : set.pieces()) result = isl_set_union(result, toIsl(piece));
  return result;
}

/// isl answers a failure with a third truth value, which must not pass for either.
bool truth(isl_bool answer) {
  if (answer == isl_bool_error) throw std::runtime_error("isl failed");
  return answer == isl_bool_true;
}

/// The map from a statement's instances, with the parameters among their dimensions, to the
/// parameters and the rest of `relation`, in a space called `range`.
isl_map* instanceMap(const Statement& statement, const Set& relation, int parameters,
                     const std::string& range) {
  const int dims = statement.domain.dims();
  isl_map* map = isl_map_from_range(toIsl(relation));
  map = isl_map_move_dims(map, isl_dim_in, 0, isl_dim_out, 0, dims);
  map = isl_map_insert_dims(map, isl_dim_out, 0, parameters);
  for (int p = 0; p < parameters; ++p) map = isl_map_equate(map, isl_dim_in, p, isl_dim_out, p);
  map = isl_map_intersect_domain(map, toIsl(statement.domain));
  map = isl_map_set_tuple_name(map, isl_dim_in, statement.name().c_str());
  return isl_map_set_tuple_name(map, isl_dim_out, range.c_str());
}

isl_union_map* noMap() {
  return isl_union_map_empty(isl_space_params_alloc(context(), 0));
}

template <class Test>
isl_union_map* accessMap(const Region& region, const Test& isWanted) {
  isl_union_map* all = noMap();
  for (const Statement& statement : region.statements)
    for (const Access& access : statement.accesses)
      if (isWanted(access))
        all = isl_union_map_add_map(all,
                                    instanceMap(statement, access.relation, region.parameterCount(),
                                                region.arrays[access.array].name));
  return all;
}

isl_union_map* dateMap(const Region& region) {
  isl_union_map* all = noMap();
  for (const Statement& statement : region.statements) {
    const Set dates = affineRelation(statement.domain.dims(), originalDate(region, statement));
    all =
        isl_union_map_add_map(all, instanceMap(statement, dates, region.parameterCount(), "date"));
  }
  return all;
}

IslSet pairsBetween(isl_union_map* all, const Statement& source, const Statement& target,
                    int parameters) {
  isl_space* space = isl_space_alloc(context(), 0, source.domain.dims(), target.domain.dims());
  space = isl_space_set_tuple_name(space, isl_dim_in, source.name().c_str());
  space = isl_space_set_tuple_name(space, isl_dim_out, target.name().c_str());
  isl_map* pairs = isl_union_map_extract_map(all, space);
  pairs = isl_map_project_out(pairs, isl_dim_out, 0, parameters);
  return IslSet(isl_set_flatten(isl_map_wrap(pairs)));
}

} // namespace

std::vector<Point> box(int dims, int low, int high) {
  if (dims == 0) return {Point()};
  std::vector<Point> points;
  for (const Point& start : box(dims - 1, low, high))
    for (int x = low; x <= high; ++x) points.push_back(joined(start, {x}));
  return points;
}

std::int64_t valueAt(const Quasi& value, const Point& point) {
  return value.at({point.begin(), point.end()}).small();
}

bool holds(const Conjunction& condition, const Point& point) {
  return std::ranges::all_of(condition, [&point](const Constraint& constraint) {
    const std::int64_t value = valueAt(constraint.value, point);
    return constraint.isEquality ? value == 0 : value >= 0;
  });
}

Point joined(Point first, const Point& second) {
  append(first, second);
  return first;
}

IslSet::IslSet(const Set& set) : IslSet(toIsl(set)) {}

IslSet::IslSet(isl_set* set) : set_(set, isl_set_free) {}

isl_set* IslSet::copy() const {
  return isl_set_copy(set_.get());
}

bool IslSet::isEmpty() const {
  return truth(isl_set_is_empty(set_.get()));
}

bool IslSet::isSubsetOf(const IslSet& other) const {
  return truth(isl_set_is_subset(set_.get(), other.set_.get()));
}

IslSet IslSet::projected(int dims) const {
  const int dropped = isl_set_dim(set_.get(), isl_dim_set) - dims;
  return IslSet(isl_set_project_out(copy(), isl_dim_set, dims, dropped));
}

IslSet IslSet::slice(int value) const {
  return IslSet(isl_set_fix_si(copy(), isl_dim_set, 0, value));
}

Points IslSet::points() const {
  struct Found {
    int dims;
    Points points;
  } found{isl_set_dim(set_.get(), isl_dim_set), {}};
  const auto note = [](isl_point* point, void* user) {
    Found& into = *static_cast<Found*>(user);
    Point coordinates;
    for (int v = 0; v < into.dims; ++v) {
      isl_val* value = isl_point_get_coordinate_val(point, isl_dim_set, v);
      coordinates.push_back(isl_val_get_num_si(value));
      isl_val_free(value);
    }
    isl_point_free(point);
    into.points.insert(coordinates);
    return isl_stat_ok;
  };
  if (isl_set_foreach_point(set_.get(), note, &found) != isl_stat_ok)
    throw std::runtime_error("isl cannot list the points of a set");
  return found.points;
}

IslSet operator&(const IslSet& a, const IslSet& b) {
  return IslSet(isl_set_intersect(a.copy(), b.copy()));
}

IslSet operator-(const IslSet& a, const IslSet& b) {
  return IslSet(isl_set_subtract(a.copy(), b.copy()));
}

bool operator==(const IslSet& a, const IslSet& b) {
  return truth(isl_set_is_equal(a.set_.get(), b.set_.get()));
}

std::ostream& operator<<(std::ostream& out, const IslSet& set) {
  const std::unique_ptr<char, decltype(&std::free)> text(isl_set_to_str(set.set_.get()), std::free);
  return out << text.get();
}

std::vector<Affine> originalDate(const Region& region, const Statement& statement) {
  std::vector<Affine> date(2 * std::ranges::max(region.statements, {}, &Placed::depth).depth() + 1);
  for (int d = 0; d <= statement.depth(); ++d) date[2 * d] = Affine(statement.position[d]);
  for (int d = 0; d < statement.depth(); ++d)
    date[2 * d + 1] =
        Affine::variable(region.parameterCount() + d, statement.counters[d].direction);
  return date;
}

std::vector<std::vector<IslSet>> islFlow(const Region& region, bool kills) {
  isl_union_access_info* info =
      isl_union_access_info_from_sink(accessMap(region, [](const Access& a) { return a.reads; }));
  info = isl_union_access_info_set_may_source(
      info, accessMap(region, [](const Access& a) { return a.writes(); }));
  info = isl_union_access_info_set_must_source(info, accessMap(region, [kills](const Access& a) {
                                                 return kills && a.write == Access::Write::Must;
                                               }));
  isl_union_flow* flow = isl_union_access_info_compute_flow(
      isl_union_access_info_set_schedule_map(info, dateMap(region)));
  isl_union_map* all = isl_union_flow_get_may_dependence(flow);
  std::vector<std::vector<IslSet>> result;
  for (const Statement& source : region.statements) {
    result.emplace_back();
    for (const Statement& target : region.statements)
      result.back().push_back(pairsBetween(all, source, target, region.parameterCount()));
  }
  isl_union_map_free(all);
  isl_union_flow_free(flow);
  return result;
}

} // namespace polyloom::oracle
