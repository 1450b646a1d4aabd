#include "solve/system.hpp"

#include "support/ranges.hpp"

#include <array>
#include <bit>
#include <memory_resource>
#include <span>

namespace polyloom {
namespace {

/// 1 or -1, so that `orientation(a) · a` is the same for a row and its opposite.
int orientation(const Affine& row) {
  return row[row.size() - 1].sign();
}

/// Its high bits are the good ones.
std::uint64_t directionHash(const Affine& row, int orientation) {
  constexpr std::uint64_t mixer = 0x9e3779b97f4a7c15;
  std::uint64_t hash = 0;
  for (int v = 0; v < row.size(); ++v)
    hash = hash * mixer + (row[v].isSmall() ? row[v].small() : row[v].sign());
  return hash * orientation * mixer;
}

bool areParallel(const Affine& a, const Affine& b) {
  if (a.size() != b.size()) return false;
  if (orientation(a) == orientation(b)) return a.hasSameTerms(b);
  for (int v = 0; v < a.size(); ++v)
    if (a[v] != -b[v]) return false;
  return true;
}

/// The tightest rows along one direction, or null. An equality stands on both sides.
struct Slab {
  std::uint64_t hash = 0;
  Affine* lower = nullptr;
  Affine* upper = nullptr;

  [[nodiscard]] Affine& any() const { return lower != nullptr ? *lower : *upper; }
};

/// The slabs in the order of their first row, found through an open hash table. Those of a usual
/// system fit on the stack.
class Slabs {
public:
  explicit Slabs(int rows) : table_(std::bit_ceil(2U * rows + 2), -1, &memory_) {
    slabs_.reserve(rows);
  }

  Slab& along(const Affine& row, int orientation) {
    const std::uint64_t hash = directionHash(row, orientation);
    const std::size_t mask = table_.size() - 1;
    for (std::size_t slot = hash >> std::countl_zero(mask);; slot = (slot + 1) & mask) {
      if (table_[slot] < 0) {
        table_[slot] = count(slabs_);
        return slabs_.emplace_back(Slab{hash});
      }
      Slab& slab = slabs_[table_[slot]];
      if (slab.hash == hash && areParallel(slab.any(), row)) return slab;
    }
  }
  [[nodiscard]] std::span<const Slab> all() const { return slabs_; }

private:
  std::array<std::byte, 4096> buffer_; // NOLINT(*-member-init): raw storage
  std::pmr::monotonic_buffer_resource memory_{buffer_.data(), buffer_.size()};
  std::pmr::vector<int> table_;
  std::pmr::vector<Slab> slabs_{&memory_};
};

bool addEquality(Slabs& slabs, Affine& row) {
  if (row.isConstant()) return row.constant().isZero();
  const Int content = row.content() * orientation(row);
  if (content != 1) {
    if (!content.isUnit() && !floorMod(row.constant(), content).isZero()) return false;
    row.divide(content);
  }
  Slab& slab = slabs.along(row, 1);
  if (slab.lower != nullptr) return slab.lower->constant() == row.constant();
  slab.lower = slab.upper = &row;
  return true;
}

bool addInequality(Slabs& slabs, Affine& row) {
  if (row.isConstant()) return row.constant().sign() >= 0;
  const int sign = orientation(row);
  if (!row[row.size() - 1].isUnit())
    if (const Int content = row.content(); content != 1) row.divide(content);
  Slab& slab = slabs.along(row, sign);
  if (slab.lower != nullptr && slab.lower == slab.upper)
    return row.constant() >= slab.lower->constant() * sign;
  Affine*& side = sign > 0 ? slab.lower : slab.upper;
  if (side == nullptr || row.constant() < side->constant()) side = &row;
  return true;
}

bool normalizeInto(System& result, System& source) {
  Slabs slabs(count(source.equalities) + count(source.inequalities));
  for (Affine& row : source.equalities)
    if (!addEquality(slabs, row)) return false;
  for (Affine& row : source.inequalities)
    if (!addInequality(slabs, row)) return false;
  result.equalities.reserve(source.equalities.size());
  result.inequalities.reserve(source.inequalities.size());
  for (const Slab& slab : slabs.all()) {
    if (slab.lower == nullptr || slab.upper == nullptr) {
      result.inequalities.push_back(std::move(slab.any()));
      continue;
    }
    const int room =
        slab.lower == slab.upper ? 0 : (slab.lower->constant() + slab.upper->constant()).sign();
    if (room < 0) return false;
    (room == 0 ? result.equalities : result.inequalities).push_back(std::move(*slab.lower));
    if (room > 0) result.inequalities.push_back(std::move(*slab.upper));
  }
  return true;
}

} // namespace

int System::width() const {
  int width = 0;
  for (const Affine& row : equalities) width = std::max(width, row.size());
  for (const Affine& row : inequalities) width = std::max(width, row.size());
  return width;
}

bool System::uses(int v) const {
  const auto test = [v](const Affine& row) { return row.uses(v); };
  return std::ranges::any_of(equalities, test) || std::ranges::any_of(inequalities, test);
}

void System::substitute(int v, const Affine& value) {
  for (Affine& row : equalities) row.substitute(v, value);
  for (Affine& row : inequalities) row.substitute(v, value);
}

System System::renumbered(const std::vector<int>& where) const {
  System result;
  result.equalities.reserve(equalities.size());
  result.inequalities.reserve(inequalities.size());
  for (const Affine& row : equalities) result.equalities.push_back(row.renumbered(where));
  for (const Affine& row : inequalities) result.inequalities.push_back(row.renumbered(where));
  return result;
}

bool System::normalize() {
  System result;
  const bool consistent = normalizeInto(result, *this);
  *this = consistent ? std::move(result) : contradiction();
  return consistent;
}

} // namespace polyloom
