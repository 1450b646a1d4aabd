#pragma once

#include "../dice.hpp"

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

/// Random C or Fortran programs, each a function and a caller for the harness.
namespace polyloom::random {

using Text = std::string;
using Texts = std::vector<Text>;

/// `pattern` with `values[k]` for each `$k`. Unlike the operands of `+`, the values of a braced
/// list are evaluated in order, so the dice fall the same way with every compiler.
Text filled(const Text& pattern, const Texts& values);

struct Element {
  Text name;
  /// As the harness calls it.
  Text contents;
  /// Whether sums and products of any values are defined.
  bool neverOverflows = false;

  [[nodiscard]] bool isReal() const { return contents == "REAL"; }
  [[nodiscard]] bool isInteger() const { return !isReal() && contents != "COMPLEX"; }
  /// `real` or `integer`, as a literal that suits this type.
  [[nodiscard]] Text literal(const Text& real, const Text& integer) const;
};

const Element& element(const Text& name);
/// Mostly `double` and `float`. Never complex or Boolean.
const Element& randomElement(Dice& dice);

struct Style {
  /// Whether the region stands between markers.
  bool isMarked = true;
  /// Only programs whose sums of real numbers are exact in any order.
  bool isExact = false;
  bool isFortran = false;
  bool isFixedForm = false;
  /// No globals, calls or directives around the loops: see surroundings.hpp.
  bool isPlain = false;
  /// Only programs whose loops have directives of OpenMP.
  bool hasDirectives = false;
  /// Only programs that try the guard: see `writeDataNests`.
  bool dependsOnData = false;
  bool hasComplexNumbers = true;
  /// Whether arrays of different types may overlap, as under `-fno-strict-aliasing`.
  bool isPunned = false;
  /// The sizes of Fortran's default kinds.
  int realBytes = 4;
  int integerBytes = 4;
};

/// What one program adds to each file of a batch.
struct Sources {
  Text kernel;
  /// Functions and globals that the kernel's file only declares.
  Text other;
  /// For Fortran, the function in C that the harness calls.
  Text caller;
};

/// A function under construction. Its body is written plainly, with sizes `n`, `m` and `p` and
/// elements like `a[i][j]`. `cSources` then spells sizes, arrays and names in one of the many ways
/// that people do.
class Kernel {
public:
  struct Array {
    Element type;
    /// In terms of the sizes.
    Texts extents;
    bool isWritten = true;
    /// Whether a pointer into a row may be indexed.
    bool hasPlainRows = false;
  };

  Kernel(int seed, Style chosen);

  Dice dice;
  const Style style;
  std::map<Text, Array> arrays;
  /// The range of the sizes at run time.
  int leastSize = -3;
  int largestSize = 40;
  /// Whether the program stays defined if its arrays overlap.
  bool mayOverlap = true;

  [[nodiscard]] bool isUnsigned() const { return index_ == "unsigned" || index_ == "size_t"; }
  [[nodiscard]] const Text& indexType() const { return index_; }

  void line(const Text& pattern, const Texts& values = {});
  /// Starts a block after `head`.
  void open(const Text& head);
  void close(int blocks = 1);
  /// Starts a loop over `low .. end - margin - 1`.
  void loop(const Text& counter, const Text& low, const Text& end, int margin = 0, int step = 1);
  /// Starts a loop over the same values from the top.
  void loopDown(const Text& counter, const Text& low, const Text& end, int margin = 0,
                int step = 1);

  /// Declares a variable before the region. It is mostly read after it too.
  void scalar(const Element& type, const Text& name, const Text& value);
  /// A statement that gives a temporary its first value, and may declare it.
  void temporary(const Element& type, const Text& name, const Text& value);
  /// A line before the region, or one at file scope that defines `name`.
  void prepare(const Text& text) { before_.push_back(text); }
  void define(const Text& name, const Text& text) { definitions_[name] = text; }

  /// The function or subroutine, and a function `call_SEED` in C that runs it.
  [[nodiscard]] Sources cSources(const Text& shape);
  [[nodiscard]] Sources fortranSources(const Text& shape);

private:
  friend class Spelling;
  friend class FortranSpelling;
  friend class Surrounder;

  /// Whether the body has `part` at the start of a word.
  [[nodiscard]] bool mentions(const Text& part) const;
  /// `extent` with the largest size in place of `n`, `m` and `p`.
  [[nodiscard]] Text atLargestSize(const Text& extent) const;
  void openDo(const Text& counter, const Text& first, const Text& last, int step);
  Text start(const Text& counter, const Text& value);

  int seed_;
  Text index_;
  bool declaresInside_;
  int indent_ = 1;
  Texts before_;
  Texts body_;
  Texts after_;
  /// The variables that are declared before the region. A counter's type has no contents.
  std::map<Text, Element> scalars_;
  std::map<Text, Text> definitions_;
};

} // namespace polyloom::random
