#include "fortran/options.hpp"

#include "support/text.hpp"

#include <filesystem>

namespace polyloom::fortran {
namespace {

constexpr std::string_view fixedSuffixes[] = {".f", ".for", ".ftn", ".f77", ".fpp"};
constexpr std::string_view freeSuffixes[] = {".f90", ".f95", ".f03", ".f08"};
constexpr int fixedLineLength = 72;
constexpr int freeLineLength = 132;

std::string suffixOf(const std::string& path) {
  return std::filesystem::path(path).extension();
}

} // namespace

bool hasFortranSuffix(const std::string& path) {
  const std::string suffix = lowerCase(suffixOf(path));
  return contains(fixedSuffixes, suffix) || contains(freeSuffixes, suffix);
}

SourceForm formOf(const std::string& path, const Options& options) {
  const std::string suffix = suffixOf(path);
  const bool isFixed = options.isFixed.value_or(contains(fixedSuffixes, lowerCase(suffix)));
  return {isFixed, options.lineLength.value_or(isFixed ? fixedLineLength : freeLineLength),
          options.preprocesses ||
              (hasFortranSuffix(path) && (suffix.starts_with(".F") || suffix == ".fpp"))};
}

} // namespace polyloom::fortran
