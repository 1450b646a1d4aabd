#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace polyloom::ir {

struct Variable;

/// A directive of OpenMP or OpenACC that the compiler may obey. It belongs to a Block that holds
/// the statements which it governs: none for a barrier, one loop for `parallel for`.
struct Directive {
  /// One variable of a `reduction` clause.
  struct Reduced {
    /// `+`, `*`, `&`, `|`, `^`, `&&`, `||`, `min` or `max`, in whatever way the clause spells it.
    std::string op;
    std::string name;
    /// Set once the name is looked up.
    const Variable* variable = nullptr;
  };

  /// Where it starts in the file.
  int offset = 0;
  /// The words that name the construct, such as `parallel do`, and whether `end` stands before.
  std::string name;
  bool isEnd = false;
  /// Whether it starts a team of threads.
  bool forks = false;
  /// Whether it shares out the iterations of its loops among threads, and among vector lanes.
  bool sharesLoop = false;
  bool isSimd = false;
  /// How many nested loops it governs.
  int loops = 0;

  std::vector<std::string> privates;
  std::vector<std::string> firstPrivates;
  std::vector<std::string> lastPrivates;
  std::vector<Reduced> reductions;
  /// The source text of `num_threads` and of `if`.
  std::string threads;
  std::string condition;
  /// All the names in its clauses.
  std::vector<std::string> names;
  /// The names whose values its clauses may read, in lower case.
  std::vector<std::string> reads;
  /// Whether it says which iterations follow one another on one thread.
  bool hasFixedChunks = false;
  /// Whether `safelen` limits the iterations that may run together.
  bool hasSafeLength = false;
  /// Whether a `default` clause forbids, or makes private, the variables that it does not list.
  bool restrictsNames = false;

  /// Once it is taken over: the variables that have private copies in its loops.
  std::vector<const Variable*> copied;

  /// What keeps a region from holding it, if anything does: `the clause 'ordered'`.
  std::string obstacle;
  /// Whether even the loops within its statements must stay as they are.
  bool isSealed = false;

  /// Whether it is a statement by itself, as a barrier is.
  [[nodiscard]] bool standsAlone() const;
  /// Whether it says something about variables or procedures, and is no part of the statements.
  [[nodiscard]] bool isDeclarative() const;
  /// Leaves it and all that it governs alone, because of `what`.
  void seal(const std::string& what);
};

/// Reads `text`, which starts with `omp` or `acc`. Blanks between words are optional, as they are
/// in fixed-form Fortran. What is not understood becomes an obstacle.
Directive parseDirective(std::string_view text, int offset);

} // namespace polyloom::ir
