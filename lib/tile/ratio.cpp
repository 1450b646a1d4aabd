#include "tile/ratio.hpp"

#include "support/ranges.hpp"

namespace polyloom {
namespace {

/// The coefficients of `form` along the axes.
Vector alongAxes(const RatioTask& task, const Affine& form) {
  Matrix indices(1, Vector(task.axes.size()));
  for (int d = 0; d < count(task.axes); ++d) indices[0][d] = form[task.parameters + d];
  return product(indices, inverse({task.axes}).value_or(RationalMatrix()).numerators)[0];
}

/// An affine form as `size · block + local`, where `floor(local / size)` is in `least .. greatest`.
struct Decomposed {
  Affine size;
  Affine block;
  Affine local;
  Int least;
  Int greatest;
};

class RatioTiler {
public:
  using Piece = RatioTiling::Piece;

  RatioTiler(const RatioTask& task, Budget& budget) : task_(task), budget_(budget) {}

  RatioTiling run() && {
    for (const auto* ratios : {&task_.ratios, &task_.imageRatios})
      for (const Ratio& ratio : *ratios) result_.sizes = std::max(result_.sizes, ratio.size + 1);
    findSplits();
    for (const Polyhedron& polyhedron : task_.domain.pieces()) {
      std::vector<Piece> pieces = {{ranges()}};
      for (const Affine& row : polyhedron.halfSpaces())
        pieces = refined(pieces, casesOfConstraint(decomposed(row, sizeOf(row))));
      for (int v = 0; v < count(task_.image); ++v) {
        const Ratio& ratio = task_.imageRatios[v];
        pieces =
            refined(pieces, casesOfValue(decomposed(task_.image[v], ratio.size), ratio.factor));
      }
      append(result_.pieces, std::move(pieces));
    }
    return std::move(result_);
  }

private:
  [[nodiscard]] int sizeOf(const Affine& row) const { return task_.sizeOf(row, 0).value_or(0); }
  [[nodiscard]] int firstBlock() const { return result_.sizes + 2 * count(result_.splits); }
  [[nodiscard]] int dims() const { return firstBlock() + 2 * count(task_.axes); }

  void findSplits() {
    for (int p = 0; p < task_.parameters; ++p) {
      for (const Polyhedron& polyhedron : task_.domain.pieces())
        for (const Affine& row : polyhedron.halfSpaces())
          if (row.uses(p)) addOnce(result_.splits, {p, sizeOf(row)});
      for (int v = 0; v < count(task_.image); ++v)
        if (task_.image[v].uses(p)) addOnce(result_.splits, {p, task_.imageRatios[v].size});
    }
  }

  [[nodiscard]] Affine localOfAxis(int axis) const {
    Affine local;
    for (int d = 0; d < count(task_.axes); ++d)
      local.set(firstBlock() + count(task_.axes) + d, task_.axes[axis][d]);
    return local;
  }

  static Conjunction within(const Affine& value, const Affine& first, const Affine& length) {
    return {{value - first}, {first + length - value - 1}};
  }

  [[nodiscard]] Conjunction ranges() const {
    Conjunction all;
    for (int k = 0; k < count(result_.splits); ++k)
      append(all, within(Affine::variable(result_.sizes + 2 * k + 1), {},
                         Affine::variable(result_.splits[k].size)));
    for (int a = 0; a < count(task_.axes); ++a)
      append(all, within(localOfAxis(a), {},
                         Affine::variable(task_.ratios[a].size, task_.ratios[a].factor)));
    return all;
  }

  // Each local is from 0 to d·b - 1. So with S the sum of the positive a·d and c the constant less
  // the sum of the positive a, the form's local is at most S·b + c; and b is 1 at least.
  [[nodiscard]] Decomposed decomposed(const Affine& form, int size) const {
    Decomposed result{Affine::variable(size), {}, Affine(form.constant())};
    Int lowRest = form.constant();
    Int highRest = form.constant();
    const auto add = [&](const Int& a, const Int& factor, int block, const Affine& local) {
      result.block.set(block, a * factor);
      result.local.addMultiple(a, local);
      (a.sign() > 0 ? result.greatest : result.least) += a * factor;
      (a.sign() > 0 ? highRest : lowRest) -= a;
    };
    for (int k = 0; k < count(result_.splits); ++k) {
      const int block = result_.sizes + 2 * k;
      if (result_.splits[k].size == size)
        add(form[result_.splits[k].parameter], 1, block, Affine::variable(block + 1));
    }
    const Vector slopes = alongAxes(task_, form);
    for (int a = 0; a < count(slopes); ++a)
      add(slopes[a], task_.ratios[a].factor, firstBlock() + a, localOfAxis(a));
    result.least += std::min(Int(), lowRest);
    result.greatest += std::max(Int(-1), highRest);
    return result;
  }

  /// With `k = floor(local / size)`, the form is not negative if `block + k` is not.
  std::vector<Piece> casesOfConstraint(const Decomposed& form) {
    std::vector<Piece> cases;
    for (Int k = form.least; k <= form.greatest; k += 1) {
      budget_.spend(1);
      Conjunction condition = {{form.block + k, task_.merges && k > form.least}};
      if (!task_.merges && form.least < form.greatest)
        append(condition, within(form.local, k * form.size, form.size));
      else if (k > form.least)
        condition.push_back({form.local - k * form.size});
      cases.push_back({std::move(condition)});
    }
    return cases;
  }

  /// With `r = block mod d` and `k = floor((r·size + local) / (d·size))`, the new block is
  /// `(block - r) / d + k`.
  std::vector<Piece> casesOfValue(const Decomposed& form, const Int& factor) {
    std::vector<Piece> cases;
    const Int step = gcd(form.block.content(), factor);
    for (Int r = 0; r < factor; r += step) {
      const Int first = floorDiv(r + form.least, factor);
      const Int last = floorDiv(r + form.greatest, factor);
      for (Int k = first; k <= last; k += 1) {
        budget_.spend(1);
        const Affine local = form.local + (r - k * factor) * form.size;
        Piece piece{{}, {form.block + (k * factor - r)}, {local}};
        if (step < factor) piece.condition.push_back({floorMod(form.block, factor) - r, true});
        if (first < last) append(piece.condition, within(local, {}, factor * form.size));
        cases.push_back(std::move(piece));
      }
    }
    return cases;
  }

  std::vector<Piece> refined(const std::vector<Piece>& pieces, const std::vector<Piece>& cases) {
    std::vector<Piece> result;
    for (const Piece& whole : pieces) {
      for (const Piece& one : cases) {
        budget_.spend(1);
        Piece piece = whole;
        append(piece.condition, one.condition);
        append(piece.scaledBlocks, one.scaledBlocks);
        append(piece.locals, one.locals);
        Polyhedron points(dims());
        points.add(piece.condition);
        if (!points.isIntegerEmpty()) result.push_back(std::move(piece));
      }
    }
    return result;
  }

  const RatioTask& task_;
  Budget& budget_;
  RatioTiling result_;
};

} // namespace

std::optional<int> RatioTask::sizeOf(const Affine& form, int otherwise) const {
  std::vector<int> sizes;
  const Vector slopes = alongAxes(*this, form);
  for (int a = 0; a < count(slopes); ++a)
    if (!slopes[a].isZero()) addOnce(sizes, ratios[a].size);
  if (count(sizes) > 1) return std::nullopt;
  return sizes.empty() ? otherwise : sizes[0];
}

RatioTiling tiledByRatio(const RatioTask& task, Budget& budget) {
  return RatioTiler(task, budget).run();
}

} // namespace polyloom
