#include "fortran/options.hpp"

#include "support/text.hpp"

#include <cstdlib>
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

Kinds kindsOf(const Compiler& compiler) {
  Kinds kinds;
  if (compiler.setting("default-integer-8") == true) kinds.integer = 8;
  for (const int kind : {8, 10, 16})
    if (compiler.setting("default-real-" + std::to_string(kind)) == true) kinds.real = kind;
  if (kinds.real > 4 && compiler.setting("default-double-8") != true) kinds.doublePrecision = 16;
  for (const int from : {4, 8})
    for (const std::string& to : compiler.values("-freal-" + std::to_string(from) + "-real-"))
      kinds.replaced[{Type::Kind::Real, from}] = kinds.replaced[{Type::Kind::Complex, from}] =
          std::stoi(to);
  if (compiler.has("-finteger-4-integer-8")) kinds.replaced[{Type::Kind::Signed, 4}] = 8;
  return kinds;
}

// flang rewrites the layout of what it preprocesses, so `cpp` does that with flang's macros.
Words preprocessorOf(const Compiler& compiler) {
  Words words =
      compiler.isGnu ? compiler.words : Words{"cpp", "-traditional-cpp", "-undef", "-x", "c"};
  if (compiler.isGnu) {
    append(words, {"-cpp", "-x", "f95-cpp-input"});
    return words;
  }
  for (const auto& [name, rest] : compiler.predefined)
    if (name != "__FILE__" && name != "__LINE__" && !rest.starts_with('('))
      words.push_back("-D" + name + "=" + std::string(trimmed(rest)));
  for (const std::string& folder : compiler.values("-I")) append(words, {"-I", folder});
  return words;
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
          options.preprocesses.value_or(hasFortranSuffix(path) &&
                                        (suffix.starts_with(".F") || suffix == ".fpp"))};
}

Options optionsOf(const Compiler& compiler, const std::string& path) {
  Options options{.preprocesses = compiler.preprocesses,
                  .includeFolders = compiler.values("-I"),
                  .preprocessor = preprocessorOf(compiler),
                  .kinds = kindsOf(compiler),
                  .savesAll = compiler.setting("automatic") == false};
  options.callsBlas = compiler.setting("external-blas") == true;
  append(options.includeFolders, compiler.values("-J"));
  if (!compiler.language.empty() && !options.preprocesses)
    options.preprocesses = compiler.language.ends_with("-cpp-input");
  if (compiler.language.starts_with("f77")) options.isFixed = true;
  for (const std::string& flag : compiler.flags) {
    if (flag == "-ffixed-form" || flag == "-ffree-form") options.isFixed = flag == "-ffixed-form";
    if (flag.starts_with("-fd-lines-as-")) options.readsDebugLines = flag.ends_with("code");
    if (flag.starts_with("-std=")) options.standard.reset();
    if (flag.starts_with("-std=f") && compiler.isGnu && !compiler.has("-fall-intrinsics"))
      options.standard = flag == "-std=f95"
                             ? 1995
                             : static_cast<int>(std::strtol(flag.substr(6).c_str(), nullptr, 10));
  }
  // Versions of gfortran differ on whether -fopenmp-simd alone wakes these lines.
  if (const bool isOn = compiler.setting("openmp") == true;
      isOn || compiler.setting("openmp-simd") != true)
    options.readsOpenMpLines = isOn;
  options.mayReadOpenAcc = compiler.setting("openacc") == true;
  const bool isFixed = formOf(path, options).isFixed;
  options.lineLength = formOf(path, options).lineLength;
  for (const std::string& value :
       compiler.values(isFixed ? "-ffixed-line-length" : "-ffree-line-length")) {
    const auto columns = std::strtol(value.substr(1).c_str(), nullptr, 10);
    options.lineLength =
        columns <= 0 || columns > longestLine ? longestLine : static_cast<int>(columns);
  }
  return options;
}

} // namespace polyloom::fortran
