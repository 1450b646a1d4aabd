#pragma once

#include "model/program.hpp"

#include <cstdint>
#include <memory>
#include <optional>
#include <ostream>
#include <set>
#include <string>
#include <vector>

struct isl_set;

/// Two independent sources of right answers: trying every point, and isl.
namespace polyloom::oracle {

using Point = std::vector<std::int64_t>;
using Points = std::set<Point>;

/// All points with coordinates in `low .. high`, in lexicographic order.
std::vector<Point> box(int dims, int low, int high);
std::int64_t valueAt(const Quasi& value, const Point& point);
bool holds(const Conjunction& condition, const Point& point);
Point joined(Point first, const Point& second);

/// A set in isl, whose dimensions include the parameters.
class IslSet {
public:
  explicit IslSet(const Set& set);
  /// Takes over the reference.
  explicit IslSet(isl_set* set);

  [[nodiscard]] isl_set* copy() const;
  [[nodiscard]] bool isEmpty() const;
  [[nodiscard]] bool isSubsetOf(const IslSet& other) const;
  [[nodiscard]] IslSet projected(int dims) const;
  /// The part in which the first dimension has this value.
  [[nodiscard]] IslSet slice(int value) const;
  /// The set must be bounded.
  [[nodiscard]] Points points() const;

  friend IslSet operator&(const IslSet& a, const IslSet& b);
  friend IslSet operator-(const IslSet& a, const IslSet& b);
  friend bool operator==(const IslSet& a, const IslSet& b);
  friend std::ostream& operator<<(std::ostream& out, const IslSet& set);

private:
  std::shared_ptr<isl_set> set_;
};

/// isl's flow dependences between the statements of a region. Element `[source][target]` is over
/// the parameters and both statements' counters. With `kills`, certain writes hide earlier ones.
std::vector<std::vector<IslSet>> islFlow(const Region& region, bool kills);

/// The place of an instance in the original order, over the parameters and the counters. It has
/// the same length for all statements of the region.
std::vector<Affine> originalDate(const Region& region, const Statement& statement);

} // namespace polyloom::oracle
