#include "shapes.hpp"
#include "support/ranges.hpp"

#include <array>

namespace polyloom::random {
namespace {

Text shifted(const Text& counter, int offset) {
  if (offset == 0) return counter;
  return counter + (offset < 0 ? " - " : " + ") + std::to_string(std::abs(offset));
}

/// Arrays of one shape, and sweeps over all of their points but a border.
class Grid {
public:
  Grid(Kernel& kernel, int rank)
      : kernel_(kernel), dice_(kernel.dice), type_(randomElement(dice_)), rank_(rank),
        radius_(dice_.chance(80) ? 1 : 2), extents_{"n", dice_.chance(70) ? "m" : "n", "m"} {
    extents_.resize(rank);
    kernel.largestSize = std::array{90, 45, 17}[rank - 1];
    for (const char* name : {"a", "b", "c"}) kernel.arrays[name] = {type_, extents_};
    kernel.arrays["f"] = {type_, extents_, false};
  }

  void openTime() {
    kernel_.loop("t", "0",
                 rank_ == 1 || dice_.chance(50) ? dice_.among({"p", "p / 2", "5"}) : "MIN(p, 9)");
  }

  void open(int downPercent) {
    for (int d = 0; d < rank_; ++d) {
      const Text low = std::to_string(radius_);
      if (dice_.chance(downPercent))
        kernel_.loopDown(counter(d), low, extents_[d], radius_);
      else
        kernel_.loop(counter(d), low, extents_[d], radius_);
    }
  }

  /// `prefix` is the array's name, with any leading subscript.
  Text point(const Text& prefix, bool isNeighbour = false) {
    const bool isDiagonal = dice_.chance(25);
    const int along = dice_.between(0, rank_ - 1);
    Text text = prefix;
    for (int d = 0; d < rank_; ++d) {
      const bool moves = isNeighbour && (isDiagonal || d == along);
      text += "[" + shifted(counter(d), moves ? dice_.among({-radius_, -1, 1, radius_}) : 0) + "]";
    }
    return text;
  }

  /// A mean of points, which cannot outgrow them.
  Text mean(const Text& from, Texts terms = {}) {
    for (int k = dice_.between(2, 2 * rank_ + 1); k > 0; --k)
      terms.push_back(point(from, dice_.chance(85)));
    if (dice_.chance(20)) terms.push_back(point("f"));
    const Text sum = "(" + join(terms, " + ") + ")";
    if (type_.isReal() && dice_.chance(60))
      return type_.literal(count(terms) > 4 ? "0.13" : "0.3", "") + " * " + sum;
    return sum + " / " + std::to_string(count(terms));
  }

  void sweep(const Text& to, const Text& value) {
    open(4);
    if (dice_.chance(15)) {
      const Text name = "v" + std::to_string(++serial_);
      kernel_.temporary(type_, name, value);
      kernel_.line("$0 = $1;", {point(to), name});
    } else {
      kernel_.line("$0 = $1;", {point(to), value});
    }
    kernel_.close(rank_);
  }

  /// Sets the first face of `name` from the next, or from the time.
  void border(const Text& name) {
    kernel_.leastSize = 2;
    Text rest;
    for (int d = 1; d < rank_; ++d) {
      kernel_.loop(counter(d), "0", extents_[d]);
      rest += "[" + counter(d) + "]";
    }
    kernel_.line(dice_.among({"$0[0]$1 = $0[1]$1;", "$0[0]$1 = t;", "$0[n - 1]$1 = $0[n - 2]$1;"}),
                 {name, rest});
    kernel_.close(rank_ - 1);
  }

  void addTimeLevels(const Text& name, const Text& levels) {
    Texts& extents = kernel_.arrays[name].extents;
    extents.insert(extents.begin(), levels);
  }

private:
  static Text counter(int d) { return {"ijk"[d]}; }

  Kernel& kernel_;
  Dice& dice_;
  Element type_;
  int rank_;
  int radius_;
  Texts extents_;
  int serial_ = 0;
};

void writeInPlaceStencil(Kernel& kernel) {
  const int rank = kernel.dice.among({1, 2, 2, 2, 3});
  Grid grid(kernel, rank);
  const bool repeats = rank == 1 || kernel.dice.chance(70);
  if (repeats) grid.openTime();
  grid.open(12);
  kernel.line("$0 = $1;", {grid.point("a"), grid.mean("a")});
  kernel.close(rank + static_cast<int>(repeats));
}

const Element& scoreElement(Dice& dice) {
  return element(dice.among({"int", "int", "short", "long", "float", "double"}));
}

/// Each cell comes from those above and to its left.
void writeAlignment(Kernel& kernel) {
  const Element& type = scoreElement(kernel.dice);
  kernel.largestSize = 75;
  kernel.arrays["a"] = {type, {"n", "m"}};
  kernel.arrays["x"] = {element("signed char"), {"n"}, false};
  kernel.arrays["y"] = {element("signed char"), {"m"}, false};
  kernel.loop("i", "1", "n");
  kernel.loop("j", "1", "m");
  if (kernel.dice.chance(50)) {
    kernel.temporary(type, "best", "a[i - 1][j - 1] + (x[i] > y[j])");
    kernel.line("if (a[i - 1][j] + 1 < best) best = a[i - 1][j] + 1;");
    kernel.line("a[i][j] = MIN(best, a[i][j - 1] + 1);");
  } else {
    kernel.line("a[i][j] = x[i] < y[j] ? a[i - 1][j - 1] + 1 : MAX(a[i - 1][j], a[i][j - 1]);");
  }
  if (kernel.dice.chance(30)) {
    kernel.scalar(type, "top", "0");
    kernel.line("top = MAX(top, a[i][j]);");
  }
  kernel.close(2);
}

/// Each interval comes from all ways to split it.
void writeIntervals(Kernel& kernel) {
  const Element& type = scoreElement(kernel.dice);
  const Text best = kernel.dice.among({"MIN", "MAX"});
  kernel.arrays["a"] = {type, {"n", "n"}};
  const bool byLength = kernel.dice.chance(35);
  const Text j = byLength ? "i + l" : "j";
  if (byLength) kernel.loop("l", "1", "n");
  byLength ? kernel.loop("i", "0", "n - l") : kernel.loopDown("i", "0", "n");
  if (!byLength) kernel.loop("j", "i + 1", "n");
  if (kernel.dice.chance(50))
    kernel.line("a[i][$0] = $1(a[i][$0], a[i + 1][$0 - 1] + 1);", {j, best});
  kernel.loop("k", "i", j);
  kernel.line("a[i][$0] = $1(a[i][$0], a[i][k] + a[k + 1][$0]);", {j, best});
  kernel.close(3);
}

/// Each row comes from anywhere in the one before.
void writeStages(Kernel& kernel) {
  const Element& type = scoreElement(kernel.dice);
  kernel.mayOverlap = type.neverOverflows;
  kernel.arrays["a"] = {type, {"n", "m"}};
  kernel.arrays["w"] = {type, {"m", "m"}, false};
  kernel.loop("t", "1", "n");
  kernel.loop("j", "0", "m");
  kernel.temporary(type, "best", "-99");
  kernel.loop("k", "0", "m");
  kernel.line("best = MAX(best, a[t - 1][k] + w[k][j]);");
  kernel.close();
  kernel.line("a[t][j] = best;");
  kernel.close(2);
}

/// A forward recurrence along `j` for each `i`, and perhaps one back.
void writeLines(Kernel& kernel, const Element& type, bool isAlongColumns) {
  Dice& dice = kernel.dice;
  const Text length = isAlongColumns ? "n" : "m";
  const auto at = [&](const Text& name, int offset) {
    return filled(isAlongColumns ? "$0[$1][i]" : "$0[i][$1]", {name, shifted("j", offset)});
  };
  const auto work = [&, isShared = dice.chance(30)](int offset) {
    return isShared ? "w" + length + "[" + shifted("j", offset) + "]" : at("c", offset);
  };
  kernel.loop("i", "0", isAlongColumns ? "m" : "n");
  if (dice.chance(40)) {
    const Texts state = {"y1" + length, "y2" + length};
    for (const Text& name : state) kernel.temporary(type, name, "0");
    dice.chance(30) ? kernel.loopDown("j", "0", length) : kernel.loop("j", "0", length);
    kernel.line("$0 = $1 / 2 + $2 / 4 - $3 / 8;", {at("b", 0), at("a", 0), state[0], state[1]});
    kernel.line("$0 = $1;", {state[1], state[0]});
    kernel.line("$0 = $1;", {state[0], at("b", 0)});
    kernel.close(2);
    return;
  }
  const int order = dice.between(1, 2);
  kernel.loop("j", std::to_string(order), length);
  kernel.line("$0 = $1 / 2 + $2 / 2;", {work(0), work(-order), at("a", 0)});
  if (dice.chance(50)) kernel.line("$0 = ($1 - $2) / 2;", {at("b", 0), at("b", -1), work(0)});
  kernel.close();
  if (dice.chance(65)) {
    kernel.loopDown("j", dice.among<Text>({"0", std::to_string(order)}), length, 1);
    kernel.line("$0 = $1 / 2 - $2 / 2;", {at("a", 0), at("a", 1), work(0)});
    kernel.close();
  }
  kernel.close();
}

} // namespace

void writeStencil(Kernel& kernel) {
  Dice& dice = kernel.dice;
  const int rank = dice.among({1, 2, 2, 2, 3});
  Grid grid(kernel, rank);
  grid.openTime();
  const int kind = dice.between(0, rank < 3 ? 6 : 4);
  if (kind < 5) grid.sweep("b", grid.mean("a", kind == 3 ? Texts{grid.point("b")} : Texts{}));
  if (kind < 5 && dice.chance(20)) grid.border("b");
  if (kind < 2) grid.sweep("a", grid.mean("b"));
  if (kind == 3) grid.sweep("c", grid.mean("a", {grid.point("c")}));
  if (kind == 3) grid.sweep("a", grid.mean("b", {grid.point("a"), grid.point("c", true)}));
  if (kind == 2 || kind == 4) grid.sweep("a", grid.point("b"));
  if (kind > 4) {
    grid.addTimeLevels("a", kind == 5 ? "2" : "p + 6");
    grid.sweep(kind == 5 ? "a[(t + 1) % 2]" : "a[t + 1]",
               grid.mean(kind == 5 ? "a[t % 2]" : "a[t]"));
    kernel.leastSize = 0;
  }
  kernel.close();
}

void writeWavefront(Kernel& kernel) {
  kernel.dice.among({writeInPlaceStencil, writeInPlaceStencil, writeInPlaceStencil, writeAlignment,
                     writeAlignment, writeIntervals, writeStages})(kernel);
}

void writeRecurrence(Kernel& kernel) {
  Dice& dice = kernel.dice;
  const Element& type = randomElement(dice);
  kernel.largestSize = 75;
  for (const char* name : {"a", "b", "c"}) kernel.arrays[name] = {type, {"n", "m"}};
  for (const Text length : {"n", "m"}) kernel.arrays["w" + length] = {type, {length}};
  const bool repeats = dice.chance(30);
  if (repeats) kernel.loop("t", "0", "MIN(p, 3)");
  const bool isAlongColumns = dice.chance(30);
  writeLines(kernel, type, isAlongColumns);
  if (dice.chance(40)) writeLines(kernel, type, !isAlongColumns);
  if (repeats) kernel.close();
}

} // namespace polyloom::random
