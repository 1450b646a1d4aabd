#pragma once

#include <string>
#include <string_view>

/// What every distributed program holds, whatever its loops. It is the same in both languages, and
/// files of the two can be linked. In these texts `@` is the prefix of all names.
///
/// The first rank runs the user's program. The others wait in `start` until it wakes them with the
/// address of a region's routine, as an offset from a variable that all files share. That routine
/// describes the region with `array`, `stage` and `link`, and runs it with `scatter`, `step` and
/// `gather`. A set of elements is a routine that calls `note` for each run in it. Sender and
/// receiver both call it, then sort and merge the runs, and so agree on a message without indices.
///
/// Routines take their values from one list: the bounds of two blocks, the sizes, the steps.
namespace polyloom {

inline constexpr int firstSizeInList = 4;

/// Starts the ranks before `main`, and stops them after it. It follows the routines of `comm`.
std::string_view cStartUp();
std::string_view cRegionSupport();

/// The specification part of a module, and its procedures. They are in free form.
std::string_view fortranDeclarations();
std::string_view fortranStartUp();
std::string_view fortranRegionSupport();

/// `text` with `prefix` for each `@`.
std::string withPrefix(std::string_view text, const std::string& prefix);

} // namespace polyloom
