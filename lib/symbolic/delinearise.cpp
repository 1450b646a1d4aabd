#include "symbolic/delinearise.hpp"

#include "support/ranges.hpp"

namespace polyloom {
namespace {

constexpr int mostDimensions = 8;
/// A constant stride from this on is taken for a row's length even if that cannot be proved.
constexpr int likelyRow = 16;

/// Splits dimensions off the front until what remains of every subscript is the last one.
class Splitter {
public:
  Splitter(Symbols& symbols, const std::vector<FlatSubscript>& flat)
      : symbols_(symbols), flat_(flat) {
    result_.strides.emplace_back(Int(1));
    for (const FlatSubscript& subscript : flat) result_.subscripts.push_back({subscript.value});
  }

  Delinearised run() {
    Delinearised whole = result_;
    while (const std::optional<Polynomial> stride = symbolicStride())
      if (!split(*stride)) return whole;
    for (const Int& stride : constantStrides()) splitByConstant(stride);
    for (int d = count(result_.strides) - 1; d > 0; --d) borrow(d);
    splitSections();
    const auto endsInZero = [](const auto& subscripts) { return subscripts.back().isZero(); };
    if (result_.strides.size() > 1 && std::ranges::all_of(result_.subscripts, endsInZero)) {
      result_.strides.pop_back();
      for (std::vector<Polynomial>& subscripts : result_.subscripts) subscripts.pop_back();
    }
    return result_;
  }

private:
  struct Candidate {
    /// Without a common factor.
    Polynomial stride;
    Int factor;
    int uses = 0;
    int level = Symbols::unknownLevel;

    [[nodiscard]] auto merit() const {
      return std::tuple(stride.degree(), uses, -count(stride.terms()), -level);
    }
  };

  /// What multiplies each symbol of `value` that a loop changes, with the symbol's level.
  [[nodiscard]] std::vector<std::pair<Polynomial, int>> slopesOf(const Polynomial& value) const {
    std::vector<std::pair<Polynomial, int>> slopes;
    for (const int v : value.symbols())
      if (symbols_[v].level > 0) slopes.emplace_back(value.coefficientOf(v), symbols_[v].level);
    return slopes;
  }

  [[nodiscard]] std::optional<Polynomial> symbolicStride() const {
    std::vector<Candidate> candidates;
    for (const std::vector<Polynomial>& subscripts : result_.subscripts)
      for (const auto& [slope, level] : slopesOf(subscripts.back())) {
        if (slope.isConstant()) continue;
        const Polynomial stride = *slope.exactQuotient(Polynomial(slope.content()));
        auto known = std::ranges::find(candidates, stride, &Candidate::stride);
        if (known == candidates.end()) known = candidates.insert(known, {stride});
        *known = {stride, gcd(known->factor, slope.content()), known->uses + 1,
                  std::min(known->level, level)};
      }
    if (candidates.empty()) return std::nullopt;
    const Candidate best = std::ranges::max(candidates, {}, &Candidate::merit);
    return best.factor * best.stride;
  }

  bool split(const Polynomial& stride) {
    if (symbols_.levelOf(stride) > 0 || count(result_.strides) == mostDimensions) return false;
    result_.strides.insert(result_.strides.end() - 1, stride);
    for (std::vector<Polynomial>& subscripts : result_.subscripts) {
      const Polynomial row = subscripts.back().divide(stride);
      for (const auto& [slope, level] : slopesOf(row))
        if (!slope.isConstant()) return false;
      subscripts.insert(subscripts.end() - 1, row);
    }
    return true;
  }

  /// The slopes that are multiples of a smaller one in the same subscript, greatest first.
  [[nodiscard]] std::vector<Int> constantStrides() const {
    std::vector<Int> strides;
    for (const std::vector<Polynomial>& subscripts : result_.subscripts) {
      const auto slopes = slopesOf(subscripts.back());
      for (const auto& [outer, level] : slopes)
        for (const auto& [inner, innerLevel] : slopes)
          if (abs(inner.constant()) < abs(outer.constant()) && outer.exactQuotient(inner))
            addOnce(strides, abs(outer.constant()));
    }
    std::ranges::sort(strides, std::greater());
    return strides;
  }

  void splitByConstant(const Int& stride) {
    if (count(result_.strides) == mostDimensions) return;
    std::vector<Polynomial> rows;
    bool someFit = false;
    bool allFit = true;
    bool someRunFlat = false;
    for (int k = 0; k < count(flat_); ++k) {
      const Polynomial& value = result_.subscripts[k].back();
      if (!symbols_.isKnown(value)) return;
      Polynomial row;
      for (const auto& [monomial, coefficient] : value.terms())
        if (!monomial.empty())
          row.add(monomial, coefficient.sign() * floorDiv(abs(coefficient), stride));
      const Polynomial rest = value - stride * row;
      const std::optional<Int> least = symbols_.leastOver(rest, flat_[k].domain);
      const std::optional<Int> negatedGreatest = symbols_.leastOver(-rest, flat_[k].domain);
      const bool isBounded = least && negatedGreatest;
      if (isBounded && -*negatedGreatest - *least >= stride) return;
      const bool fits =
          isBounded && floorDiv(*least, stride) == floorDiv(-*negatedGreatest, stride);
      // Otherwise a subscript may start in a halo, a little before its row.
      const Int start =
          least ? *least + floorDiv(stride, 8) : rest.constant() + floorDiv(stride, 2);
      someFit = someFit || (fits && !row.isZero() && !rest.isConstant());
      allFit = allFit && fits;
      someRunFlat = someRunFlat || (!fits && row.isZero());
      rows.push_back(row + floorDiv(fits ? *least : start, stride));
    }
    if (!allFit && (stride < likelyRow || (someFit && someRunFlat))) return;
    result_.strides.insert(result_.strides.end() - 1, Polynomial(stride));
    for (int k = 0; k < count(flat_); ++k) {
      std::vector<Polynomial>& subscripts = result_.subscripts[k];
      subscripts.back() = subscripts.back() - stride * rows[k];
      subscripts.insert(subscripts.end() - 1, rows[k]);
    }
  }

  /// A row may hold sections that are cut into rows again, as in `a[t * w + 2 * c + h * k + i]`.
  /// Then multiples of one size are left in the last subscripts, and no loop runs up to that size.
  /// They get a dimension of their own.
  void splitSections() {
    if (count(result_.strides) < 3 || count(result_.strides) == mostDimensions) return;
    int size = -1;
    std::vector<Polynomial> sections;
    for (int k = 0; k < count(flat_); ++k) {
      const Polynomial& last = result_.subscripts[k].back();
      if (symbols_.levelOf(last) == 0 || last.degree() > 1) return;
      for (const int v : last.symbols()) {
        if (symbols_[v].level > 0) continue;
        if ((size >= 0 && v != size) || symbols_[v].hint || last.coefficientOf(v).constant() < 0)
          return;
        size = v;
      }
      sections.push_back(size < 0 ? Polynomial() : last.coefficientOf(size));
    }
    const auto isBound = [size](const FlatSubscript& x) {
      return contains(symbolsIn(x.domain), size);
    };
    // A size that all subscripts have is an offset.
    if (size < 0 || std::ranges::count(sections, sections[0]) == count(sections) ||
        std::ranges::any_of(flat_, isBound))
      return;
    result_.strides.insert(result_.strides.end() - 2, Polynomial::of(size));
    for (int k = 0; k < count(flat_); ++k) {
      std::vector<Polynomial>& subscripts = result_.subscripts[k];
      subscripts.back() = subscripts.back() - sections[k] * Polynomial::of(size);
      subscripts.insert(subscripts.end() - 2, sections[k]);
    }
  }

  /// Division reads `a[i * n + n - 1]` as `a[i + 1][-1]`, which is `a[i][n - 1]`.
  void borrow(int d) {
    const std::optional<Polynomial> extent =
        result_.strides[d - 1].exactQuotient(result_.strides[d]);
    if (!extent || extent->degree() != 1) return;
    for (int k = 0; k < count(flat_); ++k) {
      std::vector<Polynomial>& subscripts = result_.subscripts[k];
      if (!symbols_.provesNonNegative(-subscripts[d] - 1, flat_[k].domain)) continue;
      subscripts[d] = subscripts[d] + *extent;
      subscripts[d - 1] = subscripts[d - 1] - 1;
    }
  }

  Symbols& symbols_;
  const std::vector<FlatSubscript>& flat_;
  Delinearised result_;
};

} // namespace

Delinearised delinearise(Symbols& symbols, const std::vector<FlatSubscript>& flat) {
  return Splitter(symbols, flat).run();
}

} // namespace polyloom
