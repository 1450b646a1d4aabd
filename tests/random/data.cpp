#include "shapes.hpp"

namespace polyloom::random {
namespace {

/// Nests whose bounds or subscripts come from data, and nests whose arrays may share memory
/// without harm. The harness lets any two arrays of one type overlap, the lists of indices too, so
/// every index is clamped.
class DataNests {
public:
  explicit DataNests(Kernel& kernel)
      : kernel_(kernel), dice_(kernel.dice),
        type_(element(dice_.among({"double", "double", "float", "unsigned"}))) {
    if (kernel.style.isFortran && type_.isInteger()) type_ = element("double");
    kernel.leastSize = 1;
    for (const char* name : {"a", "b", "c"}) kernel.arrays[name] = {type_, {"n", "m"}};
    for (const char* name : {"x", "y"}) kernel.arrays[name] = {type_, {"n"}};
    kernel.arrays["at"] = {element("int"), {"n + 1"}};
    kernel.arrays["list"] = {element("int"), {"n", "m"}};
  }

  void write() {
    using Form = void (DataNests::*)();
    const bool hasTime = dice_.chance(15);
    if (hasTime) kernel_.loop("t", "0", "MIN(p, 3)");
    for (int left = dice_.among({1, 1, 1, 2}); left > 0; --left)
      (this->*dice_.among<Form>({&DataNests::sparseRows, &DataNests::sparseRows, &DataNests::gather,
                                 &DataNests::upwind, &DataNests::walls, &DataNests::inPlace,
                                 &DataNests::steps, &DataNests::maskedRows, &DataNests::cells}))();
    if (hasTime) kernel_.close();
  }

private:
  /// `value`, kept from 0 to `last`.
  [[nodiscard]] Text clamped(const Text& value, const Text& last) const {
    return filled("($0)MAX(0, MIN($1, (int)($2)))", {kernel_.indexType(), value, last});
  }

  Text integer(const Text& value) { return scalar(element("int"), value); }

  Text scalar(const Element& type, const Text& value) {
    Text name = "v" + std::to_string(++scalars_);
    kernel_.temporary(type, name, value);
    return name;
  }

  Text total() {
    kernel_.scalar(type_, "total", "0");
    return "total";
  }

  void sparseRows() {
    const bool isInScalar = dice_.chance(60);
    kernel_.loop("i", "0", "n");
    const Text sum = isInScalar ? scalar(type_, "0") : "y[i]";
    if (!isInScalar && dice_.chance(50)) kernel_.line("y[i] = 0;");
    kernel_.loop("k", dice_.chance(50) ? "0" : clamped("at[i]", "m"), clamped("at[i + 1]", "m"));
    kernel_.line("$0 += $1 * $2[$3];",
                 {sum, dice_.among({"a[i][k]", "a[0][k]", "x[i]"}),
                  dice_.among({"x", "x", "x", "y"}), clamped("list[i][k]", "n - 1")});
    kernel_.close();
    const Text update = dice_.among({"=", "=", "+="});
    if (isInScalar)
      kernel_.line("$0y[i] $1 $2;", {dice_.chance(20) ? "if (at[i] > 0) " : "", update, sum});
    if (dice_.chance(20)) kernel_.line("$0 += $1;", {total(), sum});
    kernel_.close();
  }

  void gather() {
    kernel_.loop("i", "0", "n");
    const Text row = integer(clamped("at[i]", "n - 1"));
    kernel_.loop("j", "0", "m");
    const Text column = dice_.chance(50) ? "j" : integer(clamped("list[i][j]", "m - 1"));
    kernel_.line(dice_.among({"a[i][j] = b[$0][$1] / 2 + x[$0];", "y[i] += b[i][j] * x[$0];",
                              "a[$0][$1] += b[i][j] * x[i];",
                              "y[$0] -= $2 / (3 + $2 * $2) / 5 / 7;", "a[i][j] += b[i][$1];"}),
                 {row, column, "b[i][j]"});
    kernel_.close(2);
  }

  void upwind() {
    const bool isAlongRows = dice_.chance(70);
    const Text along = isAlongRows ? "j" : "i";
    const auto at = [&](const Text& index) {
      return isAlongRows ? "[i][" + index + "]" : "[" + index + "][j]";
    };
    kernel_.loop("i", isAlongRows ? "0" : "1", "n", isAlongRows ? 0 : 1);
    kernel_.loop("j", isAlongRows ? "1" : "0", "m", isAlongRows ? 1 : 0);
    const Text test = dice_.among({"c[i][j] > 0", "list[i][j] > 3", "a[i][j] > 0", "j > 2"});
    const Text near = integer(dice_.chance(50) ? filled("$0 ? $1 - 1 : $1", {test, along}) : "0");
    const Text far = integer(along);
    kernel_.open("if (" + test + ")");
    kernel_.line("$0 = $1 + 1;", {far, along});
    if (dice_.chance(60)) kernel_.line("$0 = $1;", {near, far});
    kernel_.close();
    if (dice_.chance(20)) kernel_.line("c[i][j] = b[i][j];");
    kernel_.line(dice_.among({"a[i][j] = b$0 - b$1 / 2;", "a[i][j] = b$0 + a$1 / 2;",
                              "if (b$0 > 0) a[i][j] = b$1;", "a$1 = b$0;"}),
                 {at(near), at(far)});
    kernel_.close(2);
  }

  void walls() {
    kernel_.loop("i", "0", "n");
    kernel_.loop("j", "0", "m");
    const Text left = integer(dice_.among({"j == 0 ? j : j - 1", "j > 0 ? j - 1 : m - 1"}));
    const Text right = integer(dice_.among({"j + 1 == m ? 0 : j + 1", "MIN(j + 1, m - 1)"}));
    const Text up = integer("i");
    kernel_.line("if (i > 0) $0 = i - 1;", {up});
    kernel_.line("a[i][j] = (b[i][$0] + b[i][$1] + $3[$2][j]) / 4;",
                 {left, right, up, dice_.among({"b", "b", "c", "a"})});
    kernel_.close(2);
  }

  void inPlace() {
    kernel_.loop("i", "0", "n");
    kernel_.loop("j", "0", "m", 1);
    const Text input = dice_.among({"b[i][j]", "b[i][j]", "b[i][j + 1]"});
    const Text value = dice_.chance(50) ? input : scalar(type_, input + " / 3");
    kernel_.line("$0a[i][j] = $1 / 2 + c[i][j];",
                 {dice_.chance(25) ? "if (c[i][j] > 0) " : "", value});
    if (dice_.chance(25)) kernel_.line("y[i] += b[i][j];");
    kernel_.close(2);
  }

  void steps() {
    const int step = dice_.between(2, 4);
    const int width = dice_.between(1, step);
    const bool isDown = dice_.chance(25);
    kernel_.loop("i", "0", "n", 0, dice_.among({1, 1, 2}));
    if (isDown)
      kernel_.loopDown("j", "0", "m", width - 1, step);
    else
      kernel_.loop("j", "0", dice_.among({"m", "MIN(m, 3)"}), width - 1, step);
    kernel_.loop("k", "0", std::to_string(width));
    kernel_.line("a[i][j + k] = b[i][j$0] / 2 + 1;", {dice_.among({" + k", ""})});
    kernel_.close(3);
  }

  void maskedRows() {
    const bool isByRow = dice_.chance(60);
    kernel_.loop("i", "0", "n");
    if (isByRow) kernel_.open(dice_.among({"if (at[i] > 0)", "if (x[i] > 0)"}));
    kernel_.loop("j", "0", "m");
    kernel_.line("$0a[i][j] = $1[i][j] / 2 + c[i][j];",
                 {isByRow ? "" : "if (b[i][j] > 0) ", dice_.among({"a", "b"})});
    kernel_.close(isByRow ? 3 : 2);
  }

  void cells() {
    kernel_.loop("i", "0", "n");
    const Text other = integer(clamped("list[i][0]", "n - 1"));
    kernel_.loop("j", "0", clamped("at[i]", "m"));
    kernel_.loop("k", "0", clamped("at[" + other + "]", "m"));
    const Text gap = scalar(type_, filled("b[i][j] - b[$0][k]", {other}));
    kernel_.open("if (" + gap + " > 0)");
    if (dice_.chance(50)) kernel_.line("$0 += $1;", {total(), gap});
    kernel_.line("a[i][j] += $0 / 2;", {gap});
    if (dice_.chance(25)) kernel_.line("a[$1][k] -= $0 / 2;", {gap, other});
    kernel_.close(4);
  }

  Kernel& kernel_;
  Dice& dice_;
  Element type_;
  int scalars_ = 0;
};

} // namespace

void writeDataNests(Kernel& kernel) {
  DataNests(kernel).write();
}

} // namespace polyloom::random
