#include "project_routines.hpp"

#include "support/ranges.hpp"

#include <span>

namespace polyloom::random {
namespace {

/// Writes the statements of one procedure. Values stay small, since each step mostly averages.
class RoutineWriter {
public:
  RoutineWriter(std::span<const Routine> earlier, std::uint64_t seed, bool isFortran)
      : earlier_(earlier), dice_(seed), isFortran_(isFortran) {}

  Statements write(Routine::Kind kind) {
    switch (kind) {
    case Routine::Kind::Cell: cell(); break;
    case Routine::Kind::Row: row(); break;
    case Routine::Kind::Sweep: sweep(); break;
    case Routine::Kind::Boundary: boundary(); break;
    case Routine::Kind::Kernel: dice_.chance(40) ? timeLoop() : sweeps(); break;
    }
    return std::move(result_);
  }

private:
  using Kind = Routine::Kind;

  void add(const Text& pattern, const Texts& values = {}) {
    result_.lines.push_back(filled(pattern, values));
  }

  /// The name of an earlier procedure of this kind; empty if there is none.
  Text callee(Kind kind) {
    std::vector<Routine> all(earlier_.begin(), earlier_.end());
    std::erase_if(all, [kind](const Routine& routine) { return routine.kind != kind; });
    if (all.empty()) return "";
    const Routine chosen = dice_.among(all);
    if (std::ranges::count(result_.callees, chosen.name, &Routine::name) == 0)
      result_.callees.push_back(chosen);
    return chosen.name;
  }

  Text factor() { return dice_.among<Text>({"0.5", "0.25", "0.3", "SCALE", "SCALE"}); }

  /// A term that reads no argument but the index `i`.
  Text shared() {
    return dice_.among<Text>({"i", "i", "SCALE", "0.7", "X", "X", "OWN", "K", "G[1][i]", "W[i]"});
  }

  /// An average of `a` and `b`, perhaps through a function. It has one call at most, since the
  /// order of two is not defined.
  Text mixed(const Text& a, const Text& b, int percentOfCalls = 30) {
    const Text function = dice_.chance(percentOfCalls) ? callee(Kind::Cell) : "";
    const Text first = function.empty() ? a : function + "(" + a + ", i)";
    return dice_.chance(50) ? filled("$0 * $1 + 0.4 * $2", {factor(), first, b})
                            : filled("$0 * ($1 - $2) + $3", {factor(), first, b, shared()});
  }

  void cell() {
    if (dice_.chance(8)) add("CALLS = CALLS + 1");
    if (dice_.chance(20)) {
      add("if $0", {dice_.among<Text>({"i < 2", "v > 1.5", "K > 1"})});
      add("return 0.5 * v");
      add("end");
    }
    add("return $0", {mixed("v", dice_.chance(15) ? "CALLS * 0.0" : shared(), 0)});
  }

  void rowLoop(const Text& statement) {
    add(dice_.among<Text>({"for i 1 n-2", "for i 1 n-2", "for i 1 n-2 down", "for i 1 n/2"}));
    add(statement);
    add("end");
  }

  Text neighbour(const Text& array) {
    return array + dice_.among<Text>({"[i]", "[i]", "[i - 1]", "[i + 1]"});
  }

  void row() {
    if (dice_.chance(12)) {
      add("if $0", {dice_.among<Text>({"n > 99", "in[0] > 1.0e30"})});
      add("fail");
      add("end");
    }
    if (dice_.chance(12)) {
      add("if $0", {dice_.among<Text>({"j < 3", "in[1] > 1.0", "K > 1"})});
      add("return");
      add("end");
    }
    Text source = "in";
    if (dice_.chance(50)) {
      // The global scratch row may keep a value of the call before.
      source = dice_.among<Text>({"W", "W", "work"});
      add(source == "W" && dice_.chance(25) ? "for i 1 n-1" : "for i 0 n-1");
      add("$0[i] = $1", {source, mixed("in[i]", "j")});
      add("end");
    }
    const Text other = dice_.among<Text>({neighbour(source), "out[i]", "out[i - 1]", "G[j][i]"});
    rowLoop("out[i] = " + mixed(neighbour(source), other));
    if (dice_.chance(25))
      add(dice_.among<Text>({"X = out[1]", "X = 0.5 * X + in[1]", "OWN = 0.5 * OWN + 1",
                             "G[j][1] = in[2]", "G[j + 1][2] = out[1]", "CALLS = CALLS + j"}));
    if (const Text next = dice_.chance(20) ? callee(Kind::Row) : ""; !next.empty())
      add("call $0 n, out, in, j", {next});
  }

  /// A loop that sets the rows of `to`. Fortran may not pass one row as two arguments.
  void overRows(const Text& to, const Text& from) {
    add(dice_.chance(85) ? "for j 1 n-2" : "for j 1 n-2 down");
    if (dice_.chance(12)) add(dice_.among<Text>({"X = 0.1 * j", "W[2] = 0.1 * j", "K = j / 4"}));
    if (dice_.chance(55)) {
      const Text near = dice_.among<Text>({" j-1>", " j+1>", " j>"});
      const bool isInPlace = dice_.chance(15) && (!isFortran_ || near != " j>");
      add("call $0 n, <$1 j>, <$2$3, j", {callee(Kind::Row), to, isInPlace ? to : from, near});
    } else {
      rowLoop(filled("$0[j][i] = $1",
                     {to, mixed(neighbour(from + dice_.among<Text>({"[j - 1]", "[j]"})),
                                neighbour(from + "[j + 1]"), 60)}));
    }
    add("end");
  }

  void sweep() { overRows("a", "b"); }

  void boundary() {
    add("for i 0 n-1");
    add(dice_.among<Text>({"a[0][i] = a[1][i]", "a[n - 1][i] = SCALE", "a[i][0] = a[i][1]",
                           "a[i][n - 1] = a[i][1]", "a[0][i] = b[0][i] + X"}));
    add("end");
  }

  void sweeps() {
    overRows("a", "b");
    if (dice_.chance(30)) overRows("b", "a");
  }

  void timeLoop() {
    const bool swaps = !isFortran_ && dice_.chance(50);
    add("for t 1 n/2");
    for (const Text arguments : {"a, b", "b, a"}) {
      add("call $0 n, $1", {callee(Kind::Sweep), arguments});
      if (dice_.chance(50)) add("call $0 n, $1", {callee(Kind::Boundary), arguments});
      if (!swaps) continue;
      add("swap");
      break;
    }
    if (dice_.chance(20)) add("report");
    add("end");
  }

  std::span<const Routine> earlier_;
  Dice dice_;
  bool isFortran_;
  Statements result_;
};

} // namespace

std::vector<Routine> routinesOf(int seed) {
  using enum Routine::Kind;
  Dice dice(seed);
  std::vector<Routine> all;
  for (const Routine::Kind kind : {Cell, Cell, Row, Row, Sweep, Sweep, Boundary})
    all.push_back({kind, filled("p$0_$1", {std::to_string(seed), std::to_string(count(all))}),
                   dice.between(0, projectParts), dice.chance(50)});
  all.push_back({Routine::Kind::Kernel, "kernel" + std::to_string(seed), projectParts});
  return all;
}

Statements statementsOf(const std::vector<Routine>& all, int index, int seed, int version,
                        bool isFortran) {
  const std::uint64_t own = (std::uint64_t{1} << 32) * (1 + index + 16 * version) + seed;
  return RoutineWriter(std::span(all).first(index), own, isFortran).write(all[index].kind);
}

} // namespace polyloom::random
