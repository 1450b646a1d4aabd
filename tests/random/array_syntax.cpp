#include "array_syntax.hpp"

#include "../dice.hpp"
#include "kernel.hpp"
#include "support/ranges.hpp"

namespace polyloom::random {
namespace {

/// Writes statements on `a(n, m)`, `b(n, m)`, `v(n)`, `w(m)` and `s(6)`, where `m` is `n + 2`, and
/// on the allocatable `c(n, m)` and the records `rule` and `p`.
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
    Texts own = forms[static_cast<int>(extent.part)];
    if (goesForward_) own.pop_back();
    return filled(dice_.among(own), {extent.size});
  }

  Text matrix() { return dice_.among<Text>({"a", "a", "b", "b", "c"}); }

  /// A counter `j` runs from 2 to `m`.
  Text column() {
    return hasCounter_ ? dice_.among<Text>({"j", "j", "j - 1", "2"})
                       : dice_.among<Text>({"1", "2", "m"});
  }

  static bool isWhole(const Extents& shape) {
    return shape[0].size == "n" && shape[1].size == "m" && shape[0].part == Extent::Part::Whole &&
           shape[1].part == Extent::Part::Whole;
  }

  Text section(const Extents& shape) {
    if (shape.empty())
      return dice_.chance(50) ? "w(" + column() + ")"
                              : "s(" + std::to_string(dice_.between(1, 6)) + ")";
    if (count(shape) == 1 && shape[0].size == "m") return "w(" + range(shape[0]) + ")";
    if (count(shape) == 1)
      return dice_.chance(30) ? "v(" + range(shape[0]) + ")"
                              : filled("$0($1, $2)", {matrix(), range(shape[0]), column()});
    if (isWhole(shape) && dice_.chance(50)) return matrix();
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
    const int form = dice_.between(0, 13);
    // gfortran crashes on a reduction to an array inside a FORALL.
    if (form < 3 && count(shape) < (isInForall_ ? 1 : 2)) return reduction(shape, depth);
    if (form == 3 && !shape.empty()) return shifted(shape, depth);
    if (form == 4 && !shape.empty()) return spread(shape, depth);
    if (form == 5)
      return filled("merge($0, $1, $2)", {real(shape, depth), real(shape, 0), mask(shape, depth)});
    if (form == 6) return "abs(" + real(shape, depth) + ")";
    if (form == 7 && !shape.empty()) return "smoothed(" + real(shape, depth) + ")";
    if (form == 8)
      return filled(dice_.among<Text>({"clipped($0)", "rule%flux($0)"}), {real(shape, depth)});
    if (form == 9 && shape.empty())
      return filled("dot_product([$0, $1, 2d0], s(2:4))", {real({}, depth), real({}, 0)});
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

  Text whereInForall(const Extent& rows) {
    const auto line = [&] {
      return filled("$0($1, j) = $2 - $3\n",
                    {matrix(), range(rows), section({rows}), section({rows})});
    };
    Text text = filled("where ($0)\n$1", {mask({rows}, 0), line()});
    if (dice_.chance(40)) text += "elsewhere\n" + line();
    return text + "end where\n";
  }

  Text matrixProduct() {
    const Extent rows = extent("n");
    const Extent columns = extent("m");
    // gfortran's library fails on negative strides.
    goesForward_ = true;
    const auto part = [&](const Text& first, const Text& second) {
      return filled("$0($1, $2)", {matrix(), first, second});
    };
    const std::vector<std::pair<Extents, Text>> forms = {
        {{rows}, part(range(rows), ":") + ", w"},
        {{columns}, section({{"n"}}) + ", " + part(":", range(columns))},
        {{rows, columns}, part(range(rows), "1:n") + ", " + part(":", range(columns))}};
    const auto& [shape, factors] = dice_.among(forms);
    const Text target = section(shape);
    goesForward_ = false;
    return filled("$0 = matmul($1)$2\n",
                  {target, factors, dice_.chance(50) ? "" : " - " + section(shape)});
  }

  Text association(int depth) {
    const Extent rows = extent("n");
    const Text line = filled("$0($1, $2)", {matrix(), range(rows), column()});
    const Text use = dice_.among<Text>({"line = line*item - $0\n", "item = sum(line) + $1\n",
                                        "line(1) = half - $1\n", "line(:) = $0 + half\n"});
    // gfortran does not see that such a name and its array may overlap.
    return filled("associate (line => $0, item => s($1), half => n/2)\n$2$3end associate\n",
                  {line, std::to_string(dice_.between(1, 6)),
                   filled(use, {"v(" + range(rows) + ")", real({}, 0)}),
                   dice_.chance(40) ? statement(depth - 1) : ""});
  }

  Text records() {
    const auto value = [&] {
      return dice_.chance(40) ? "p" : filled("pair($0, $1)", {real({}, 0), real({}, 0)});
    };
    if (dice_.chance(30)) return filled("call rule%damp($0)\n", {section({extent("n")})});
    return filled("p = $0 + $1\n$2 = ($3 + p) .dot. $4\n",
                  {value(), value(), section({}), value(), value()});
  }

  /// A sweep, a reduction of its results and a copy, which can share strips.
  Text iteration() {
    const Text from = dice_.chance(50) ? "a" : "c";
    return filled(
        "b(:, 2:m-1) = $0(:, :m-2) + $0(:, 3:)\ns(2) = $1\n$0 = b\n",
        {from, filled(dice_.among<Text>({"maxval(abs(b - $0))", "minval(b*$0)", "count(b > $0)",
                                         "maxval(b, mask=$0 > 0)", "sum(b)"}),
                      {from})});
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
      if (!hasRows && dice_.chance(30)) {
        text += whereInForall(rows[0]);
        continue;
      }
      text += hasRows ? filled("$0 = $1 - $2\n", {element(), element(), real({}, 1)})
              : dice_.chance(50)
                  ? "w(j) = " + real({}, 2) + "\n"
                  : filled("$0($1, j) = $2\n", {matrix(), range(rows[0]), real(rows, 1)});
    }
    hasCounter_ = isInForall_ = false;
    return text + "end forall\n";
  }

  Text statement(int depth) {
    const int form = dice_.between(0, 13);
    if (form == 10) return matrixProduct();
    if (form == 11 && depth > 0) return association(depth);
    if (form == 12) return hasCounter_ || dice_.chance(40) ? records() : iteration();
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
      return filled(
          "block\nreal(8) :: t, u(n)\nt = $0\nu = $1\n$2s(1) = s(1) + t\nv = v - u\nend block\n",
          {real({}, 2), real({{"n"}}, 1), statement(depth - 1)});
    return assignment(hasCounter_ && dice_.chance(70) ? Extents(dice_.between(0, 1), extent("n"))
                                                      : targetShape());
  }

  Dice dice_;
  bool hasCounter_ = false;
  bool isInForall_ = false;
  bool goesForward_ = false;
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

constexpr std::string_view arguments =
    "integer :: n, m\nreal(8) :: a(:, :), b(n, m), v(:), w(m), s(6)\n";

Text kernelBody(int seed) {
  return filled(
      "integer :: i, j\nreal(8), allocatable :: c(:, :)\ntype(law) :: rule\ntype(pair) :: p\n"
      "c = a - b\np = pair(s(3), s(4))\n$1 scop\n$0$1 endscop\nb = b + c\ns(6) = s(6) + p%x\n",
      {withShortLines(ArrayKernel(seed).body()), "!$pragma"});
}

} // namespace

// One kernel in four lies in a submodule, and one in eight is PURE.
Text arrayProgram(const Texts& seeds) {
  Text interfaces;
  Text kernels;
  Text separate;
  Text calls;
  for (const Text& seed : seeds) {
    const int number = std::stoi(seed);
    const Text head =
        filled("subroutine kernel$0(n, m, a, b, v, w, s)\n$1", {seed, Text(arguments)});
    if (number % 4 == 1) {
      interfaces += "module " + head + "end subroutine\n";
      separate +=
          filled("module procedure kernel$0\n$1end procedure\n", {seed, kernelBody(number)});
    } else if (number % 8 == 2) {
      kernels += filled("$0call pure$1(n, m, a, b, v, w, s)\nend subroutine\n"
                        "pure subroutine pure$1(n, m, a, b, v, w, s)\n$2"
                        "intent(in) :: n, m\nintent(inout) :: a, b, v, w, s\n$3end subroutine\n",
                        {head, seed, Text(arguments), kernelBody(number)});
    } else {
      kernels += head + kernelBody(number) + "end subroutine\n";
    }
    // gfortran's library fails on many empty sections.
    calls += filled("call try('$0', kernel$0, 2)\n", {seed});
  }
  if (!separate.empty())
    separate = "submodule (kernels) child\ncontains\n" + separate + "end submodule\n";
  return filled("include 'arrays.inc'\nmodule kernels\nuse procedures\nimplicit "
                "none\ninterface\n$0end interface\n"
                "contains\n$1end module\n$2program main\nuse kernels\nuse samples\n$3end program\n",
                {interfaces, kernels, separate, calls})
      .insert(0, "include 'procedures.inc'\n");
}

} // namespace polyloom::random
