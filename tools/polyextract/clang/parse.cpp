#include "clang/parse.hpp"

namespace polyloom::c {
namespace {

/// What the C library's headers expect of GCC, and libclang lacks.
constexpr std::string_view standInsForGcc = R"(
#define _Float32 float
#define _Float32x double
#define _Float64 double
#define _Float64x long double
#define _Float128 __float128
)";
constexpr std::string_view deallocatorsOfGcc = "#define __malloc__(...) __malloc__\n";

/// The C library has these only for GCC.
constexpr std::string_view complexConstructors = R"(
#define CMPLX(x, y) __builtin_complex((double)(x), (double)(y))
#define CMPLXF(x, y) __builtin_complex((float)(x), (float)(y))
#define CMPLXL(x, y) __builtin_complex((long double)(x), (long double)(y))
)";

/// libclang's <stdatomic.h> hands over to any later one, unless it is freestanding. This takes the
/// place of the compiler's, and hands back.
constexpr std::string_view backToOwnAtomics = R"(
#include <stddef.h>
#include <stdint.h>
#pragma push_macro("__STDC_HOSTED__")
#define __STDC_HOSTED__ 0
#undef __CLANG_STDATOMIC_H
#include <stdatomic.h>
#pragma pop_macro("__STDC_HOSTED__")
)";

/// Whether it holds the headers that come with a compiler, such as `stddef.h` and `omp.h`.
bool isCompilersFolder(const std::string& folder) {
  return std::filesystem::exists(std::filesystem::path(folder) / "varargs.h");
}

/// Makes the headers that only the compiler has available, such as `omp.h`. libclang must read its
/// own where it has one, since the compiler's may use built-in functions that libclang does not
/// know.
void addCompilersFolders(const Compiler& compiler, Unit::Settings& settings) {
  for (const std::string& folder : compiler.folders) {
    if (!isCompilersFolder(folder) || std::filesystem::equivalent(folder, ownHeaderFolder()))
      continue;
    append(settings.flags, {"-idirafter", folder});
    settings.replaced[folder + "/stdatomic.h"] = backToOwnAtomics;
  }
}

std::string standardOf(const Compiler& compiler) {
  const std::string family = compiler.number("__STRICT_ANSI__") != 0 ? "-std=c" : "-std=gnu";
  if (const std::int64_t date = compiler.number("__cplusplus"); date != 0)
    return family + "++" +
           (date > 202002   ? "2b"
            : date > 201703 ? "20"
            : date > 201402 ? "17"
            : date > 201103 ? "14"
                            : "11");
  const std::int64_t version = compiler.number("__STDC_VERSION__");
  const std::string year = version > 201710   ? "2x"
                           : version > 199901 ? "17"
                           : version > 199409 ? "99"
                                              : "89";
  return family + year;
}

/// libclang's own folder takes the place of the compiler's.
Words headerFlags(const Compiler& compiler) {
  Words flags = {"-nostdinc"};
  for (const std::string& folder : compiler.quoteFolders) append(flags, {"-iquote", folder});
  const std::vector<std::string> users = compiler.values("-I");
  for (const std::string& folder : compiler.folders) {
    const auto isSame = [&folder](const std::string& other) {
      std::error_code missing;
      return std::filesystem::equivalent(folder, other, missing);
    };
    if (isCompilersFolder(folder))
      append(flags, {"-isystem", ownHeaderFolder()});
    else
      append(flags,
             {std::ranges::any_of(users, isSame) && folder != "/usr/include" ? "-I" : "-isystem",
              folder});
  }
  const std::vector<std::string> onlyMacros = compiler.values("-imacros");
  for (const std::string& header : compiler.forcedHeaders) {
    const auto names = [&header](const std::string& given) { return header.ends_with(given); };
    // The C library includes this one itself.
    if (!header.ends_with("/stdc-predef.h"))
      append(flags, {std::ranges::any_of(onlyMacros, names) ? "-imacros" : "-include", header});
  }
  return flags;
}

Unit::Settings settingsFor(const Compiler& compiler) {
  static constexpr std::string_view passedOn[] = {
      "-fshort-enums",  "-fpack-struct", "-fms-extensions", "-fgnu89-inline", "-trigraphs",
      "-mlong-double-", "-fno-builtin",  "-ffreestanding",  "-fvisibility="};
  Unit::Settings settings{
      {"--target=" + compiler.triple, "-undef", standardOf(compiler),
       compiler.number("__CHAR_UNSIGNED__") != 0 ? "-funsigned-char" : "-fsigned-char"}};
  Words& flags = settings.flags;
  if (compiler.number("__SIZEOF_WCHAR_T__") == 2) flags.emplace_back("-fshort-wchar");
  if (compiler.setting("single-precision-constant") == true)
    append(flags, {"-Xclang", "-cl-single-precision-constant"});
  for (const std::string& flag : compiler.flags)
    if (std::ranges::any_of(passedOn,
                            [&](std::string_view start) { return flag.starts_with(start); }))
      flags.push_back(flag);
  append(flags, headerFlags(compiler));
  addCompilersFolders(compiler, settings);
  for (const auto& [name, rest] : compiler.defined) {
    const std::size_t blank = std::min(rest.find(' '), rest.size());
    flags.push_back("-D" + name + rest.substr(0, blank) + "=" + rest.substr(blank));
  }
  for (const auto& [name, rest] : compiler.predefined)
    if (!name.starts_with("__has_")) settings.predefined += "#define " + name + rest + "\n";
  if (compiler.number("__cpp_sized_deallocation") != 0) flags.emplace_back("-fsized-deallocation");
  if (compiler.number("__clang__") != 0) return settings;
  settings.predefined += deallocatorsOfGcc;
  // Before version 13, the C library declares these types itself in C++.
  if (!compiler.compilesCxx || compiler.number("__GNUC__") >= 13)
    settings.predefined += standInsForGcc;
  return settings;
}

bool accepts(Words compiler, const InputFile& file, bool isCxx) {
  constexpr double seconds = 10;
  const std::filesystem::path folder = std::filesystem::absolute(file.name).parent_path();
  append(compiler, {"-fsyntax-only", "-w", "-iquote", folder, "-x", isCxx ? "c++" : "c", "-"});
  return runProcess({.words = compiler, .input = file.contents, .timeLimit = seconds}).succeeded();
}

} // namespace

Unit parse(const Reading& reading) {
  const InputFile& file = reading.file;
  const Words& flags = reading.flags;
  const std::optional<Compiler>& compiler = reading.compiler;
  const bool isCxx = reading.dialect.isCxx;
  Unit::Settings settings{flags};
  if (file.contents.find("complex.h") != std::string::npos && !isCxx)
    settings.predefined = complexConstructors;
  if (compiler) settings = settingsFor(*compiler);
  if (isCxx) settings.flags.emplace_back("-xc++");
  Unit unit(file.name, file.contents, settings);
  const auto matters = [](const Unit::Complaint& error) {
    return error.isFatal || !error.isInSystem;
  };
  const auto first = std::ranges::find_if(unit.errors, matters);
  if (first == unit.errors.end()) return unit;

  Words judge = {isCxx ? "c++" : "cc"};
  append(judge, flags);
  if (!accepts(compiler ? compiler->words : judge, file, isCxx))
    throw Error(first->location, first->text);
  if (std::ranges::none_of(unit.errors, &Unit::Complaint::isFatal)) return unit;
  // A header is missing, which may be one that only the system's compiler has.
  if (!compiler) addCompilersFolders(askCompiler({{"cc"}}, Language::C), settings);
  Unit again(file.name, file.contents, settings);
  for (const Unit::Complaint& error : again.errors)
    if (error.isFatal) throw Error(error.location, error.text);
  return again;
}

} // namespace polyloom::c
