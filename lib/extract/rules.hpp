#pragma once

#include "extract/names.hpp"
#include "extract/objects.hpp"

namespace polyloom::extract {

/// A region while it is being put together.
struct Assembly {
  Evaluator& evaluator;
  Names names;
  Drafts drafts;
  Objects objects;
  /// For each object, the number of its array; -1 if a parameter takes its place.
  std::vector<int> arrayOf;
  /// The symbols whose texts are evaluated at the start of the region.
  std::set<int> evaluated;
  /// The names of the symbols that are parameters.
  std::map<int, std::string> parameterNames;
  Region region;
};

/// What really differs between the languages, once the trees are made.
struct Rules {
  /// Whether `&&`, `||` and `?:` evaluate only the operands that they need. Only then can the text
  /// of a parameter protect itself, as in `n >= 1 ? p->m : 0`.
  bool skipsOperands = false;
  /// Whether the generated guard compares the addresses and strides of the arrays. If not, the
  /// model must assume in its checks that different subscripts are different elements.
  bool measuresArrays = false;
  /// Whether a statement of the model may hold `continue` and `do ... while`.
  bool hasContinue = false;
  bool ignoresCase = false;
  /// Whether the variables of the new code are in scope in the original code too.
  bool declaresAroundOriginal = false;
  /// Whether a marked loop with an unknown call is one region even if it holds loops without one.
  bool takesLoopsBesideCalls = false;

  /// Source text for `place`, with the text that `subscript` gives for each step's number.
  std::string (*textOf)(const Place& place, const std::function<std::string(int)>& subscript);
  /// What no subscript of `object` reaches in `step`, if the language forbids that.
  std::optional<Polynomial> (*rowExtent)(Symbols& symbols, const Object& object, int step);
  /// Adds the assumptions on subscripts that the layout of arrays calls for.
  void (*assumeLayout)(Assembly& assembly);
  /// Sets the reach of `array`, which is not local, and the texts that the guard needs.
  void (*describe)(const Assembly& assembly, const Object& object, Array& array);
  /// Makes the guard keep stores away from the memory that the finished model takes to be constant.
  void (*protectConstants)(Assembly& assembly);
};

const Rules& rulesOfC();
const Rules& rulesOfFortran();

inline const Rules& rulesOf(Language language) {
  return language == Language::Fortran ? rulesOfFortran() : rulesOfC();
}

} // namespace polyloom::extract
