#include "compiler/flags.hpp"

#include "support/text.hpp"

#include <cstdlib>

namespace polyloom {
namespace {

constexpr int largestScalarBytes = 32;

bool isForX86(const Compiler& compiler) {
  return compiler.triple.starts_with("x86_64");
}

// gfortran has no macros for instruction sets, but aligns to the widest vector. flang has neither.
int x86VectorBytes(const Compiler& compiler) {
  if (compiler.isGnu)
    return static_cast<int>(std::max<std::int64_t>(16, compiler.number("__BIGGEST_ALIGNMENT__")));
  if (compiler.number("__AVX512F__") != 0 || compiler.has("+avx512f")) return 64;
  if (compiler.number("__AVX__") != 0 || compiler.has("+avx")) return 32;
  if (compiler.number("__flang__") == 0 || compiler.has("-avx")) return 16;
  static constexpr std::string_view narrow[] = {"x86-64", "x86-64-v2", "core2", "nehalem",
                                                "westmere"};
  static constexpr std::string_view wide[] = {"x86-64-v4",      "skylake-avx512", "cascadelake",
                                              "icelake-server", "sapphirerapids", "znver4",
                                              "znver5"};
  const std::string processor = join(compiler.values("-target-cpu"), "");
  return contains(narrow, processor) ? 16 : contains(wide, processor) ? 64 : 32;
}

/// What follows the last `-O`.
std::string optimisationLevel(const Compiler& compiler) {
  std::string level = "0";
  for (const std::string& flag : compiler.flags)
    if (flag.starts_with("-O")) level = flag.substr(2);
  return level.empty() ? "1" : level;
}

/// Whether GCC runs the vectoriser `pass`, which is `loop` or `slp`.
bool vectorises(const Compiler& compiler, const std::string& pass) {
  const std::string level = optimisationLevel(compiler);
  const bool byDefault = level == "fast" || (isDigit(level[0]) && level >= "3") ||
                         (level == "2" && compiler.number("__GNUC__") >= 12);
  return compiler.isGnu && level != "0" &&
         compiler.setting("tree-" + pass + "-vectorize")
             .value_or(compiler.setting("tree-vectorize").value_or(byDefault));
}

bool forbidsContraction(const Compiler& compiler) {
  const std::vector<std::string> modes = compiler.values("-ffp-contract=");
  return modes.empty() ? compiler.number("__STRICT_ANSI__") != 0 : modes.back() != "fast";
}

bool checksRecursion(const Compiler& compiler) {
  const std::string checks = "," + join(compiler.values("-fcheck="), ",");
  const bool isReentrant =
      compiler.setting("recursive").value_or(false) || compiler.setting("openmp").value_or(false);
  return !isReentrant && (checks.find(",all") != std::string::npos ||
                          checks.find(",recursion") != std::string::npos);
}

std::string obstacleIn(const Compiler& compiler) {
  static constexpr std::string_view languages[] = {
      "", "c", "c++", "cpp-output", "f77", "f77-cpp-input", "f95", "f95-cpp-input"};
  if (!contains(languages, compiler.language))
    return "the compiler reads this file as " + shown(compiler.language);
  if (compiler.compilesCxx && compiler.number("__cplusplus") < 201103)
    return "the compiler reads this file as C++98, and the new code needs C++11";
  if (const auto bytes = compiler.number("__SIZEOF_LONG__"); bytes != 0 && bytes != 8)
    return "the compiler's 'long' does not have 64 bits, which the new code needs";
  // These bring declarations that the front end would take for something else.
  for (const std::string name : {"dec", "dec-structure", "dec-include"})
    if (compiler.setting(name).value_or(false)) return "the compiler's option -f" + name;
  return "";
}

} // namespace

Target targetOf(const Compiler& compiler) {
  Target target{.vectorRegisters = 32, .hasOpenMp = compiler.setting("openmp").value_or(false)};
  if (isForX86(compiler)) {
    target.vectorBytes = x86VectorBytes(compiler);
    if (target.vectorBytes < 64) target.vectorRegisters = 16;
  }
  for (const std::string& bytes : compiler.values("-fmax-stack-var-size="))
    target.largestAutomatic = std::clamp(std::strtoll(bytes.c_str(), nullptr, 10), 0LL, 1LL << 30);
  if (compiler.setting("automatic") == false) target.largestAutomatic = 0;
  target.build =
      checksum({join(compiler.values("-D"), " "), join(compiler.values("-fdefault-"), " "),
                join(compiler.values("-freal-"), " "), join(compiler.values("-march="), " ")});
  return target;
}

Dialect dialectOf(const Compiler& compiler) {
  const auto isOn = [&](const std::string& name) { return compiler.setting(name) == true; };
  const auto isOff = [&](const std::string& name) { return compiler.setting(name) == false; };
  const Target target = targetOf(compiler);
  const bool allowsOtherBits =
      compiler.setting("fast-math").value_or(optimisationLevel(compiler) == "fast") ||
      isOn("unsafe-math-optimizations");
  const std::int64_t largestAutomatic = target.largestAutomatic.value_or(INT64_MAX);
  const std::vector<std::string> replaceable = compiler.values("-fno-builtin-");
  const bool obeysOnlySimd = !target.hasOpenMp && isOn("openmp-simd");
  return {.isKnown = true,
          .isCxx = compiler.compilesCxx,
          .hasOpenMp = obeysOnlySimd ? std::nullopt : std::optional(target.hasOpenMp),
          .mayHaveOpenAcc = isOn("openacc"),
          .hasBlocksInTeams = compiler.isGnu,
          .definesOverflow = isOn("wrapv") || isOn("trapv") || isOff("strict-overflow"),
          .aliasesAnyType = isOff("strict-aliasing") || compiler.has("-relaxed-aliasing"),
          .interposes =
              compiler.number("__PIC__") != 0 && compiler.number("__PIE__") == 0 &&
              compiler.setting("semantic-interposition")
                  .value_or(compiler.isGnu || compiler.has("-fhalf-no-semantic-interposition")),
          .replaceableFunctions = {replaceable.begin(), replaceable.end()},
          .isFreestanding = isOff("builtin") || isOn("freestanding"),
          .optimisesAtLink = !compiler.values("-flto").empty(),
          .hasVectorMath =
              vectorises(compiler, "loop") && !compiler.has("-nostdinc") && !allowsOtherBits,
          .fusesAlternatingSums = (vectorises(compiler, "loop") || vectorises(compiler, "slp")) &&
                                  forbidsContraction(compiler) && !allowsOtherBits &&
                                  (!isForX86(compiler) || target.vectorBytes > 16),
          .hasStaticLocals = largestAutomatic < largestScalarBytes || checksRecursion(compiler),
          .reducesInOrder = compiler.isGnu,
          .movesArraysToStack = compiler.isGnu && !target.largestAutomatic && !isOn("recursive"),
          .obstacle = obstacleIn(compiler)};
}

} // namespace polyloom
