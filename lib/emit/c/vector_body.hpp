#pragma once

#include "emit/c/statements.hpp"
#include "emit/lines.hpp"

namespace polyloom {

/// The body of a loop as operations on whole vectors, in the vector extension of GCC and Clang.
/// Compilers keep blocks in registers and share loads more reliably so than under `omp simd`.
class VectorBody {
public:
  VectorBody(const Code& loop, const Kernel& kernel, int arrays, int bytes, Statements& statements);

  /// The iterations that one run does. It is 0 unless the body is straight arithmetic in one type,
  /// on elements that are adjacent or the same in consecutive iterations.
  [[nodiscard]] int lanes() const { return lanes_; }
  /// Whether an iteration may run twice, since it reads no array that the loop writes.
  [[nodiscard]] bool isRepeatable() const;
  /// The first element that it stores in an array.
  [[nodiscard]] std::string firstStore() const;
  [[nodiscard]] bool isOneStatement() const { return actions_.size() == 1 && scalars_.empty(); }
  void write(Variables& variables, Runtime& runtime, Lines& lines);

  /// Finds the rows of which a repeatable body reads several neighbours. False if there are none,
  /// or if shuffles would not pay.
  bool findWindows();
  /// A loop, with the head `head`, in which each of those rows takes one load. The neighbours are
  /// shuffled out of it and the one before.
  void writeSliding(const std::string& head, Variables& variables, Runtime& runtime, Lines& lines);

private:
  /// Elements of one row that lie at most a vector apart.
  struct Window {
    /// Has the first of them as its body.
    Action first;
    std::vector<Int> offsets;
    std::string left;
    std::string right;
  };

  /// How far `element` lies after the first of `window`, if it is in that row.
  static std::optional<Int> offsetIn(const Window& window, const Expr& element,
                                     const Action& action);
  [[nodiscard]] std::optional<Phrase> shuffled(const Expr& element, const Action& action,
                                               const std::string& vector) const;
  [[nodiscard]] std::string laneType() const;
  std::string vectorType(Runtime& runtime);
  bool gather(const Code& code);
  [[nodiscard]] bool isScalar(const Expr& expr) const;
  [[nodiscard]] bool varies(const Expr& expr, const Action& action) const;
  [[nodiscard]] bool fits(const Expr& expr, const Action& action) const;
  [[nodiscard]] bool fits(const Action& action) const;
  [[nodiscard]] Phrase spelt(const Expr& whole, const Action& action,
                             const std::string& vector) const;

  const Kernel& kernel_;
  int arrays_;
  Runtime* runtime_ = nullptr;

  Statements& statements_;
  int variable_;
  std::vector<const Action*> actions_;
  /// The scalar buffers that the body declares. Each becomes a vector.
  std::vector<int> scalars_;
  std::vector<Window> windows_;
  Type type_;
  int lanes_ = 0;
};

} // namespace polyloom
