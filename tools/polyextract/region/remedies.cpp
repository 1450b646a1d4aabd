#include "region/remedies.hpp"

#include <algorithm>
#include <vector>

namespace polyloom {
namespace {

struct Remedy {
  /// A cause has one of these in it.
  std::vector<std::string_view> phrases;
  std::string_view advice;
};

/// The first that fits applies.
const std::vector<Remedy>& remedies() {
  static const std::vector<Remedy> all = {
      {{"is parallel already"}, "remove its directive, if polyloom is to take the loop"},
      {{"GCC may fuse"},
       "name the compiler with --compiler, and give it -fno-tree-vectorize or allow contraction"},
      {{"vector library"},
       "name the compiler with --compiler, and give it -nostdinc or -ffast-math"},
      {{"the compiler"}, "compile this file with other options"},
      {{"libclang"},
       "write this in a way that Clang takes too, or move the loop to a function of its own"},
      {{"markers that"}, "put both markers around whole statements of one block"},
      {{"which may have effects"},
       "if the function has none, define it in this file or declare it __attribute__((const)); "
       "otherwise call it in a loop of its own"},
      {{"a call of the function"},
       "write its formula in the loop or as a statement function, or store its values beforehand"},
      {{"a call of "}, "write out what it does in the loop, or call it in a loop of its own"},
      {{"comes from the module"}, "name the module's source with --module"},
      {{"the included file"}, "name its folder with -I"},
      {{"may have at most", "may be nested", "too many cases", "too complex", "nested too deeply",
        "nested more than", "expand to too much"},
       "split the code into smaller nests, or simplify its bounds and conditions"},
      {{"leaves this loop early", "a 'return'", "a 'goto'", "a label", "a jump"},
       "find the last iteration first and make it the bound, or put the rest of the body under "
       "an 'if'"},
      {{"a 'switch'"}, "end each case with a 'break'"},
      {{"the step of this loop"}, "count in steps of 1, and compute the index from the count"},
      {{"of this loop is not affine", "does not bound its counter", "no integer counter",
        "does not count in integers"},
       "count in an integer, between bounds that are linear in outer counters and in variables "
       "that the loop does not change"},
      {{"changes its counter", "change the counter", "reach the counter", "used by its address",
        "share a counter"},
       "give the loop a counter of its own that only its header changes"},
      {{"wraps around"}, "use a signed type, such as long, for the counters and sizes"},
      {{"volatile", "local to a thread", "private to each thread"},
       "work on a plain local copy, and store it after the loop"},
      {{"may change", "reads the global"}, "copy that value into a local variable before the loop"},
      {{"only under a condition"}, "read the pointer before the condition, or use one flat array"},
      {{"whose size is unknown"}, "declare the array with its extents"},
      {{"overlap"}, "use arrays that are neither pointers nor equivalenced, such as arguments"},
      {{"a cast between pointer types"}, "cast once, into a variable that is set before the loop"},
      {{"pointer"}, "use subscripts on pointers that are set before the loop and stay as they are"},
      {{"a union", "a bit-field"}, "keep these values in plain members or arrays"},
      {{"static or external"}, "move the declaration in front of the loop"},
      {{"a macro", "the macro"}, "write the statement out, without the macro"},
      {{"shares its line"}, "put each statement on a line of its own"},
      {{"also ends the loop"}, "end each loop with an END DO of its own"},
      {{"a pure procedure"}, "remove PURE from the procedure, or use a plain DO around the loop"},
      {{"the construct"}, "write it as DO loops and IF statements"},
  };
  return all;
}

} // namespace

std::string remedyFor(std::string_view cause) {
  const auto occurs = [cause](std::string_view phrase) {
    return cause.find(phrase) != std::string_view::npos;
  };
  for (const auto& [phrases, advice] : remedies())
    if (std::ranges::any_of(phrases, occurs)) return std::string(advice);
  return "move this out of the loop, or into a loop of its own; polyextract(1) lists what is "
         "modelled";
}

} // namespace polyloom
