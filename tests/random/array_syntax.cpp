#include "array_syntax.hpp"

#include "../dice.hpp"
#include "kernel.hpp"
#include "support/ranges.hpp"

namespace polyloom::random {
namespace {

/// Writes statements on `a(n, m)`, `b(n, m)`, `v(n)`, `w(m)` and `s(6)`, where `m` is `n + 2`.
class ArrayKernel {
public:
  explicit ArrayKernel(int seed) : dice_(seed) {}

  Text body() {
    Text text;
    for (int k = dice_.between(1, 3); k > 0; --k) text += statement(2);
    return text;
  }

private:
  /// The length of a dimension: `size`, one less, or every other element.
  struct Extent {
    enum class Part : std::uint8_t { Whole, Short, Half };

    Text size;
    Part part = Part::Whole;
  };
  using Extents = std::vector<Extent>;

  Extent extent(const Text& size) {
    using enum Extent::Part;
    return {size, dice_.among({Whole, Whole, Whole, Short, Short, Half})};
  }

  Extent anyExtent() { return extent(dice_.chance(50) ? "n" : "m"); }

  Extents targetShape() {
    return dice_.chance(60) ? Extents{extent("n"), extent("m")} : Extents{anyExtent()};
  }

  static Text lengthOf(const Extent& extent) {
    const Texts forms = {"$0", "$0 - 1", "($0 + 1)/2"};
    return filled(forms[static_cast<int>(extent.part)], {extent.size});
  }

  Text range(const Extent& extent) {
    const std::vector<Texts> forms = {{":", ":", "1:$0", "$0:1:-1"},
                                      {"2:$0", "1:$0-1", "2:$0", ":$0-1", "$0:2:-1"},
                                      {"1:$0:2", "::2", "$0:1:-2"}};
    return filled(dice_.among(forms[static_cast<int>(extent.part)]), {extent.size});
  }

  Text matrix() { return dice_.chance(50) ? "a" : "b"; }

  /// A counter `j` runs from 2 to `m`.
  Text column() {
    return hasCounter_ ? dice_.among<Text>({"j", "j", "j - 1", "2"})
                       : dice_.among<Text>({"1", "2", "m"});
  }

  Text section(const Extents& shape) {
    if (shape.empty())
      return dice_.chance(50) ? "w(" + column() + ")"
                              : "s(" + std::to_string(dice_.between(1, 6)) + ")";
    if (count(shape) == 1 && shape[0].size == "m") return "w(" + range(shape[0]) + ")";
    if (count(shape) == 1)
      return dice_.chance(30) ? "v(" + range(shape[0]) + ")"
                              : filled("$0($1, $2)", {matrix(), range(shape[0]), column()});
    if (shape[0].size == shape[1].size) return spread(shape, 0);
    if (shape[0].size == "m") return "transpose(" + section({shape[1], shape[0]}) + ")";
    return filled("$0($1, $2)", {matrix(), range(shape[0]), range(shape[1])});
  }

  Text spread(const Extents& shape, int depth) {
    const int along = dice_.between(0, count(shape) - 1);
    Extents rest = shape;
    rest.erase(rest.begin() + along);
    return filled("spread($0, $1, $2)",
                  {real(rest, depth), std::to_string(along + 1), lengthOf(shape[along])});
  }

  /// The shape of an array whose reduction has `shape`, and the DIM argument for that.
  std::pair<Extents, Text> reducible(Extents shape, bool needsDimension) {
    if (shape.empty() && !needsDimension && dice_.chance(70)) return {targetShape(), ""};
    const bool isFirst = shape.empty() || shape[0].size == "m";
    const Extent added = shape.empty() ? anyExtent() : extent(isFirst ? "n" : "m");
    shape.insert(isFirst ? shape.begin() : shape.end(), added);
    return {shape, isFirst ? ", 1" : ", dim=2"};
  }

  Text reduction(const Extents& shape, int depth) {
    const Text name = dice_.among<Text>({"sum", "sum", "sum", "product", "maxval", "maxval",
                                         "minval", "maxloc", "minloc", "count"});
    const auto [source, dimension] = reducible(shape, name.ends_with("loc"));
    if (name == "count") return "dble(count(" + mask(source, depth) + dimension + "))";
    const Text call = filled("$0($1$2$3)", {name, real(source, depth), dimension,
                                            dice_.chance(25) ? ", mask=" + mask(source, 0) : ""});
    return name.ends_with("loc") ? "dble(" + call + ")" : call;
  }

  Text mask(const Extents& shape, int depth) {
    if (count(shape) < (isInForall_ ? 1 : 2) && depth > 0 && dice_.chance(25)) {
      const auto [source, dimension] = reducible(shape, false);
      return filled("$0($1$2)",
                    {dice_.chance(50) ? "any" : "all", mask(source, depth - 1), dimension});
    }
    return filled("$0 $1 $2", {real(shape, depth), dice_.among<Text>({">", "<", ">="}),
                               dice_.chance(50) ? "0" : real(shape, 0)});
  }

  Text shifted(const Extents& shape, int depth) {
    return filled(dice_.among<Text>({"cshift($0, $1, $2)", "eoshift($0, $1, dim=$2)",
                                     "eoshift($0, $1, 0.5d0, $2)"}),
                  {real(shape, depth), dice_.among<Text>({"1", "-1", "2", "n - 3"}),
                   std::to_string(dice_.between(1, count(shape)))});
  }

  Text real(const Extents& shape, int depth) {
    if (depth-- <= 0) return section(shape);
    const int form = dice_.between(0, 11);
    // gfortran crashes on a reduction to an array inside a FORALL.
    if (form < 3 && count(shape) < (isInForall_ ? 1 : 2)) return reduction(shape, depth);
    if (form == 3 && !shape.empty()) return shifted(shape, depth);
    if (form == 4 && !shape.empty()) return spread(shape, depth);
    if (form == 5)
      return filled("merge($0, $1, $2)", {real(shape, depth), real(shape, 0), mask(shape, depth)});
    if (form == 6) return "abs(" + real(shape, depth) + ")";
    if (form == 7 && count(shape) == 1) return "smoothed(" + real(shape, depth) + ")";
    if (form == 7 && shape.empty()) {
      const Extents vector = {anyExtent()};
      return filled("dot_product($0, $1)", {real(vector, depth), real(vector, 0)});
    }
    return filled("($0 $1 $2)", {real(shape, depth), dice_.among<Text>({"+", "-", "*"}),
                                 real(dice_.chance(30) ? Extents() : shape, depth)});
  }

  Text assignment(const Extents& shape) {
    return filled("$0 = $1\n", {section(shape), real(shape, dice_.between(1, 2))});
  }

  Text where(const Extents& shape, int depth) {
    const auto part = [&] {
      Text text;
      for (int k = dice_.between(1, 2); k > 0; --k)
        text += depth > 0 && dice_.chance(20) ? where(shape, depth - 1) : assignment(shape);
      return text;
    };
    Text text = filled("where ($0)\n$1", {mask(shape, dice_.between(0, 1)), part()});
    if (dice_.chance(25)) text += filled("elsewhere ($0)\n$1", {mask(shape, 0), part()});
    if (dice_.chance(50)) text += "elsewhere\n" + part();
    return text + "end where\n";
  }

  Text forall() {
    const bool hasRows = dice_.chance(50);
    const auto element = [&] {
      return filled("$0($1, $2)", {matrix(), dice_.among<Text>({"i", "i", "i - 1", "n + 1 - i"}),
                                   dice_.chance(70) ? "j" : "j - 1"});
    };
    hasCounter_ = isInForall_ = true;
    Text text = dice_.among<Text>({"forall (j = 2:m", "forall (j = m:2:-1", "forall (j = 2:m:2"});
    if (hasRows) text += ", i = 2:n";
    if (dice_.chance(40)) text += ", " + (hasRows ? element() + " > 0" : mask({}, 0));
    text += ")\n";
    for (int k = dice_.between(1, 2); k > 0; --k) {
      const Extents rows = {extent("n")};
      text += hasRows ? filled("$0 = $1 - $2\n", {element(), element(), real({}, 1)})
              : dice_.chance(50)
                  ? "w(j) = " + real({}, 2) + "\n"
                  : filled("$0($1, j) = $2\n", {matrix(), range(rows[0]), real(rows, 1)});
    }
    hasCounter_ = isInForall_ = false;
    return text + "end forall\n";
  }

  Text statement(int depth) {
    const int form = dice_.between(0, 9);
    if (form < 2) return where(targetShape(), 1);
    if (form < 4 && !hasCounter_) return forall();
    if (form < 6 && !hasCounter_ && depth > 0) {
      hasCounter_ = true;
      Text text = "do j = 2, m\n" + statement(depth - 1);
      if (dice_.chance(50)) text += statement(depth - 1);
      hasCounter_ = false;
      return text + "end do\n";
    }
    if (form == 6 && depth > 0)
      return filled("if ($0) then\n$1end if\n", {mask({}, 2), statement(depth - 1)});
    if (form == 7 && depth > 0)
      return filled("block\nreal(8) :: t\nt = $0\n$1s(1) = s(1) + t\nend block\n",
                    {real({}, 2), statement(depth - 1)});
    return assignment(hasCounter_ && dice_.chance(70) ? Extents(dice_.between(0, 1), extent("n"))
                                                      : targetShape());
  }

  Dice dice_;
  bool hasCounter_ = false;
  bool isInForall_ = false;
};

/// Breaks long lines after a comma or a blank.
Text withShortLines(const Text& text) {
  constexpr int longestLine = 90;
  Text result;
  int length = 0;
  for (const char letter : text) {
    result += letter;
    length = letter == '\n' ? 0 : length + 1;
    if (letter != ' ' || length < longestLine) continue;
    result += "&\n";
    length = 0;
  }
  return result;
}

} // namespace

Text arrayProgram(const Texts& seeds) {
  Text text = "include 'arrays.inc'\nmodule kernels\nimplicit none\ncontains\n"
              "pure function smoothed(x) result(y)\nreal(8), intent(in) :: x(:)\n"
              "real(8) :: y(size(x))\ny = x\ny(2:) = y(2:) + x(:size(x) - 1)\nend function\n";
  Text calls;
  for (const Text& seed : seeds) {
    text += filled("subroutine kernel$0(n, m, a, b, v, w, s)\ninteger :: n, m, i, j\n"
                   "real(8) :: a(:, :), b(n, m), v(:), w(m), s(6)\n"
                   "$2 scop\n$1$2 endscop\nend subroutine\n",
                   {seed, withShortLines(ArrayKernel(std::stoi(seed)).body()), "!$pragma"});
    // gfortran's library fails on many empty sections.
    calls += filled("call try('$0', kernel$0, 2)\n", {seed});
  }
  return text + "end module\nprogram main\nuse kernels\nuse samples\n" + calls + "end program\n";
}

} // namespace polyloom::random
