#include "shapes.hpp"
#include "support/ranges.hpp"

namespace polyloom::random {
namespace {

struct Axis {
  Text counter;
  Text extent;
};

/// An element of the array `name`, which is declared on the way.
Text declared(Kernel& kernel, const Text& name, const Element& type, const std::vector<Axis>& axes,
              bool isWritten = false) {
  Text text = name;
  Texts extents;
  for (const Axis& axis : axes) {
    text += "[" + axis.counter + "]";
    extents.push_back(axis.extent);
  }
  kernel.arrays.insert({name, {type, extents, isWritten}});
  kernel.mayOverlap = kernel.mayOverlap && type.neverOverflows;
  return text;
}

const Element& anyElement(Kernel& kernel) {
  const bool isComplex = kernel.dice.chance(4) && kernel.style.hasComplexNumbers;
  return isComplex ? element("double _Complex") : randomElement(kernel.dice);
}

/// `target` takes in the term that `x` and `y` make, by one of several algebras.
Text update(Kernel& kernel, const Element& type, const Text& target, const Text& x, const Text& y) {
  Texts patterns = {"$0 += $1 * $2;",
                    "$0 += $1 * $2;",
                    "$0 = $0 + $1 * $2;",
                    "$0 -= $1 * $2;",
                    "$0 += alpha * $1 * $2;",
                    "$0 = $1 * $2 + $0;",
                    "$0 += ($1 - $2) * ($1 - $2);"};
  if (type.contents != "COMPLEX")
    append(patterns, {"$0 = MIN($0, ($3)($1 + $2));", "if (($3)($1 + $2) > $0) $0 = $1 + $2;",
                      "if ($1 > 0) $0 += $2;"});
  if (type.isInteger()) patterns.emplace_back("$0 ^= $1 & $2;");
  const Text pattern = kernel.dice.among(patterns);
  if (pattern.find("alpha") != Text::npos) kernel.scalar(type, "alpha", type.literal("1.5", "2"));
  return filled(pattern, {target, x, y, type.name});
}

Text epilogue(Kernel& kernel, const Element& type, const Text& sum, const Axis& column) {
  const Text bias = declared(kernel, "bias" + column.extent, type, {column});
  const bool isOrdered = type.contents != "COMPLEX";
  return filled(
      kernel.dice.among({"$0", "$0 + $1", "$0 * 2", isOrdered ? "$0 > 1 ? $0 : $1" : "-$0"}),
      {sum, bias});
}

/// One product `target = x · y` over the axes `i`, `j` and `k`.
class Product {
public:
  Product(Kernel& kernel, Element type, const Texts& extents)
      : kernel_(kernel), dice_(kernel.dice), type_(std::move(type)), i_{"i", extents[0]},
        j_{"j", extents[1]}, k_{"k", extents[2]} {}

  std::vector<Axis> batch;

  /// An empty `first` is a new array.
  void write(const Text& target, const Text& first, const Element& operandType) {
    const Text x = first.empty() ? operand(target + "l", operandType, i_, k_)
                                 : declared(kernel_, first, type_, batched({i_, k_}));
    const bool isGram = first.empty() && i_.extent == j_.extent && dice_.chance(50);
    Text y = isGram ? x : operand(target + "r", operandType, k_, j_);
    if (isGram) y.replace(y.find("[i]"), 3, "[j]");
    const Text c = declared(kernel_, target, type_, batched({i_, j_}), true);
    triangle_ = i_.extent == j_.extent || i_.extent == k_.extent ? dice_.between(0, 5) : 5;
    const int form = dice_.between(0, 3);
    if (form == 0) perfect(update(kernel_, type_, c, x, y));
    if (form == 1) byRows(c, update(kernel_, type_, c, x, y));
    if (form > 1) byElements(c, form == 2 ? "sum" + target : c, x, y);
  }

private:
  [[nodiscard]] std::vector<Axis> batched(std::vector<Axis> axes) const {
    axes.insert(axes.begin(), batch.begin(), batch.end());
    return axes;
  }

  Text operand(const Text& name, const Element& type, Axis row, Axis column) {
    if (dice_.chance(30)) std::swap(row, column);
    return declared(kernel_, name, type,
                    dice_.chance(75) ? batched({row, column}) : std::vector{row, column});
  }

  /// A triangular loop needs `i` around it.
  void loop(const Axis& axis) {
    const bool isCut = axis.counter != "i" && axis.extent == i_.extent &&
                       triangle_ / 2 == (axis.counter == "j" ? 0 : 1);
    const Text low = isCut && triangle_ % 2 == 0 ? "i" : "0";
    const Text end = isCut && triangle_ % 2 == 1 ? "i + 1" : axis.extent;
    if (dice_.chance(6))
      kernel_.loopDown(axis.counter, low, end);
    else
      kernel_.loop(axis.counter, low, end, 0, dice_.chance(4) ? 2 : 1);
  }

  void perfect(const Text& statement) {
    const std::vector<Axis> axes = dice_.shuffled<Axis>({i_, j_, k_});
    if (axes[0].counter != "i") triangle_ = 5;
    for (const Axis& axis : axes) loop(axis);
    kernel_.line(statement);
    kernel_.close(3);
  }

  void byRows(const Text& c, const Text& statement) {
    loop(i_);
    loop(j_);
    kernel_.line(dice_.among({"$0 = 0;", "$0 *= 2;"}), {c});
    kernel_.close();
    loop(k_);
    loop(j_);
    kernel_.line(statement);
    kernel_.close(3);
  }

  void byElements(const Text& c, const Text& sum, const Text& x, const Text& y) {
    loop(i_);
    loop(j_);
    if (sum != c)
      kernel_.temporary(type_, sum, dice_.among<Text>({"0", "0", c}));
    else if (dice_.chance(70))
      kernel_.line("$0 = 0;", {c});
    loop(k_);
    kernel_.line(update(kernel_, type_, sum, x, y));
    kernel_.close();
    const Text last = epilogue(kernel_, type_, sum, j_);
    if (last != c) kernel_.line("$0 = $1;", {c, last});
    if (i_.extent == j_.extent && triangle_ < 2 && batch.empty() && dice_.chance(40))
      kernel_.line("$0[j][i] = $1;", {c.substr(0, c.find('[')), c});
    kernel_.close(2);
  }

  Kernel& kernel_;
  Dice& dice_;
  Element type_;
  Axis i_;
  Axis j_;
  Axis k_;
  /// 0 and 1 keep `j` on one side of `i`; 2 and 3 do so with `k`.
  int triangle_ = 0;
};

/// A type in which products may feed products without end.
const Element& lastingElement(Dice& dice) {
  return element(dice.among({"double", "double", "float", "unsigned", "unsigned char"}));
}

void writeElimination(Kernel& kernel, const Element& type) {
  const Text scaled = type.isReal() ? "$0 /= 2 + $1 * $1;" : "$0 ^= $1;";
  if (kernel.dice.chance(40)) {
    kernel.loop("k", "0", "n");
    kernel.loop("i", "k + 1", "n");
    kernel.line(scaled, {"a[i][k]", "a[k][k]"});
    kernel.loop("j", "k + 1", "n");
    kernel.line("a[i][j] -= a[i][k] * a[k][j];");
    kernel.close(3);
    return;
  }
  const bool isSymmetric = kernel.dice.chance(50);
  kernel.loop("i", "0", "n");
  kernel.loop("j", "0", "i");
  kernel.loop("k", "0", "j");
  kernel.line("a[i][j] -= a[i][k] * $0;", {isSymmetric ? "a[j][k]" : "a[k][j]"});
  kernel.close();
  kernel.line(scaled, {"a[i][j]", "a[j][j]"});
  kernel.close();
  kernel.loop("j", "i", isSymmetric ? "i + 1" : "n");
  kernel.loop("k", "0", "i");
  kernel.line("a[i][j] -= a[i][k] * $0;", {isSymmetric ? "a[i][k]" : "a[k][j]"});
  kernel.close(3);
}

void writeClosure(Kernel& kernel, const Element& type) {
  for (const char* counter : {"k", "i", "j"}) kernel.loop(counter, "0", "n");
  kernel.line("a[i][j] = MIN(a[i][j], ($0)(a[i][k] / 2 + a[k][j] / 2));", {type.name});
  kernel.close(3);
}

void writeTriangularProduct(Kernel& kernel, const Element& type) {
  const Text b = declared(kernel, "b", type, {{"i", "n"}, {"j", "m"}}, true);
  const bool isSolve = kernel.dice.chance(50);
  const bool scatters = kernel.dice.chance(30);
  kernel.dice.chance(25) ? kernel.loopDown("i", "0", "n") : kernel.loop("i", "0", "n");
  kernel.loop("j", "0", "m");
  if (scatters) kernel.temporary(type, "sum", "0");
  kernel.loop("k", isSolve ? "0" : "i + 1", isSolve ? "i" : "n");
  if (scatters) {
    kernel.line("b[k][j] += a[i][k] * $0;",
                {declared(kernel, "c", type, {{"i", "n"}, {"j", "m"}})});
    kernel.line("sum += c[k][j] * a[i][k];");
  } else {
    kernel.line("$0 -= $1 * b[k][j];", {b, kernel.dice.among({"a[i][k]", "a[k][i]"})});
  }
  kernel.close();
  kernel.line("$0 = $0 / 2$1;", {b, scatters ? " + sum" : ""});
  kernel.close(2);
}

/// Each row is replaced by its product with `a`, through one work array.
void writeThroughWorkArray(Kernel& kernel, const Element& type) {
  const Text b = declared(kernel, "b", type, {{"i", "m"}, {"j", "n"}}, true);
  const Text work = declared(kernel, "w", type, {{"j", "n"}}, true);
  kernel.loop("i", "0", "m");
  kernel.loop("j", "0", "n");
  kernel.line("$0 = 0;", {work});
  kernel.loop("k", "0", "n");
  kernel.line("$0 += b[i][k] * a[k][j];", {work});
  kernel.close(2);
  kernel.loop("j", "0", "n");
  kernel.line("$0 = $1;", {b, work});
  kernel.close(2);
}

} // namespace

void writeContraction(Kernel& kernel) {
  Dice& dice = kernel.dice;
  const Element& type = anyElement(kernel);
  const bool widens = (type.name == "int" || type.name == "double") && dice.chance(30);
  const Element& operands = widens ? element(type.isReal() ? "float" : "signed char") : type;
  const Texts extents = {"n", dice.chance(70) ? "m" : "n", dice.chance(80) ? "p" : "n"};
  kernel.largestSize = extents[1] == "n" && extents[2] == "n" ? 41 : 75;
  Product product(kernel, type, extents);
  if (dice.chance(20)) {
    product.batch = {{"q", "3"}};
    kernel.largestSize = 37;
    kernel.loop("q", "0", "3");
  }
  product.write("c", "", operands);
  const bool canChain = type.neverOverflows ? !kernel.style.isExact : type.name == "long";
  if (canChain && dice.chance(25)) {
    Product second(kernel, type, {"n", "p", extents[1]});
    second.batch = product.batch;
    second.write("d", "c", operands);
  }
  kernel.close(count(product.batch));
}

void writeFactorization(Kernel& kernel) {
  const Element& type = lastingElement(kernel.dice);
  const auto write =
      kernel.dice.among({writeElimination, writeElimination, writeClosure, writeTriangularProduct,
                         writeTriangularProduct, writeThroughWorkArray});
  declared(kernel, "a", type, {{"i", "n"}, {"j", "n"}}, true);
  write(kernel, type);
}

void writeSweeps(Kernel& kernel) {
  Dice& dice = kernel.dice;
  const Element& type = anyElement(kernel);
  const bool isSquare = dice.chance(40);
  const Axis i{"i", "n"};
  const Axis j{"j", isSquare ? "n" : "m"};
  const bool feeds = type.neverOverflows && !kernel.style.isExact;
  kernel.largestSize = 90;
  const Text a = declared(kernel, "a", type, {i, j}, true);
  const Text x = declared(kernel, "x", type, {j}, true);
  const Text y = declared(kernel, "y", type, {i}, true);
  const Text u = declared(kernel, "u", type, {i});
  const Text v = declared(kernel, "v", type, {j}, true);
  const auto sweep = [&](const Text& statement) {
    const bool isCut = isSquare && dice.chance(30);
    kernel.loop("j", "0", isCut ? "i" : j.extent);
    kernel.line(statement);
    if (dice.chance(20)) kernel.line("$0 += $1 * $2;", {v, a, u});
    kernel.close();
  };
  kernel.loop("i", "0", "n");
  for (int left = dice.between(1, 3); left > 0; --left) {
    const int kind = dice.between(0, feeds ? 5 : 2);
    if (kind == 0) sweep(update(kernel, type, y, a, x));
    if (kind == 1) sweep(update(kernel, type, v, a, feeds ? y : u));
    if (kind == 2) {
      const Text sum = "sum" + std::to_string(left);
      kernel.temporary(type, sum, "0");
      sweep(update(kernel, type, sum, a, x));
      kernel.line("$0 = $1;", {y, epilogue(kernel, type, sum, i)});
    }
    if (kind == 3) sweep(filled("$0 += $1 * $2;", {a, u, x}));
    if (kind == 4) sweep(filled("$0 -= $1 * $2 / 8;", {isSquare ? "x[i]" : y, a, x}));
    if (kind == 5) sweep(filled("$0 += $1 * $2;", {y, isSquare ? "a[j][i]" : a, v}));
    if (left > 1 && dice.chance(50)) {
      kernel.close();
      kernel.loop("i", "0", "n");
    }
  }
  kernel.close();
}

void writeConvolution(Kernel& kernel) {
  Dice& dice = kernel.dice;
  const Element& type = anyElement(kernel);
  const bool isPlanar = dice.chance(60);
  const Text width = isPlanar || dice.chance(40) ? dice.among({"2", "3", "5"}) : "p";
  const Text stride = dice.among({"", "", "", "2 * "});
  kernel.leastSize = 0;
  kernel.largestSize = isPlanar ? 37 : 75;
  const Axis row = isPlanar ? Axis{"i + k", "n + " + width} : Axis{"i", "n"};
  const Text x = declared(kernel, "a", type, {row, {stride + "j + l", stride + "m + " + width}});
  const Text y =
      declared(kernel, "w", type, {isPlanar ? Axis{"k", width} : Axis{"0", "1"}, {"l", width}});
  const Text c = declared(kernel, "c", type, {{"i", "n"}, {"j", "m"}}, true);
  const Text sum = dice.chance(60) ? "sum" : c;
  kernel.loop("i", "0", "n");
  kernel.loop("j", "0", "m");
  if (sum != c) kernel.temporary(type, sum, "0");
  if (isPlanar) kernel.loop("k", "0", width);
  kernel.loop("l", "0", width);
  kernel.line(update(kernel, type, sum, x, y));
  kernel.close(isPlanar ? 2 : 1);
  if (sum != c) kernel.line("$0 = $1;", {c, epilogue(kernel, type, sum, {"j", "m"})});
  kernel.close(2);
}

} // namespace polyloom::random
