#include "compiler/reading.hpp"

#include "compiler/flags.hpp"
#include "fortran/options.hpp"
#include "support/text.hpp"

namespace polyloom {
namespace {

constexpr std::size_t largestSource = std::size_t{16} << 20;

void checkSize(const InputFile& file) {
  if (file.contents.size() > largestSource)
    throw Error({file.name}, "a source file may have at most 16 MiB");
}

/// The sources of --with, not yet opened.
std::vector<OtherFile> otherFilesOf(const Invocation& invocation) {
  std::vector<OtherFile> others;
  for (const auto& [name, value] : invocation.options) {
    if (name == "--with") others.push_back({{value}, {}, invocation.value("--compiler")});
    if (!name.starts_with("--with-")) continue;
    if (others.empty()) throw UsageError(name + " must come after a --with");
    if (name == "--with-compiler") others.back().command = value;
    if (name == "--with-folder") others.back().folder = value;
    if (name != "--with-symbols") continue;
    const Words symbols = splitWords(value).value_or(Words());
    others.back().symbols.emplace(symbols.begin(), symbols.end());
  }
  return others;
}

/// The flags that may change what a statement computes.
Words codeFlags(const Compiler& compiler) {
  static constexpr std::string_view families[] = {"-f", "-m", "-O", "-std", "+"};
  static constexpr std::string_view harmless[] = {"-fpic",
                                                  "-fpie",
                                                  "-fvisibility",
                                                  "-fsemantic",
                                                  "-fno-semantic",
                                                  "-fhalf-no-semantic",
                                                  "-ffixed-",
                                                  "-ffree-",
                                                  "-fdiagnostics",
                                                  "-fdebug",
                                                  "-fcoverage-compilation",
                                                  "-mrelocation",
                                                  "-main-file-name"};
  Words flags = compiler.flags;
  std::erase_if(flags, [](const std::string& flag) {
    const auto starts = [&flag](std::string_view start) { return flag.starts_with(start); };
    const auto startsInAnyCase = [lower = lowerCase(flag)](std::string_view start) {
      return lower.starts_with(start);
    };
    return std::ranges::none_of(families, starts) || std::ranges::any_of(harmless, startsInAnyCase);
  });
  return flags;
}

} // namespace

InFolder::InFolder(const std::filesystem::path& folder) {
  if (folder.empty()) return;
  before_ = std::filesystem::current_path();
  std::filesystem::current_path(folder);
}

InFolder::~InFolder() {
  std::error_code ignored;
  if (!before_.empty()) std::filesystem::current_path(before_, ignored);
}

Readings::Readings(const Invocation& invocation, const InputFile& file) : invocation(invocation) {
  checkSize(file);
  const std::optional<std::string> command = invocation.value("--compiler");
  if (trimmed(file.contents).empty())
    throw Error({file.name, 1, 1},
                std::string("expected ") +
                    (languageOf(file, command) == Language::C ? "C" : "Fortran") +
                    " source, but the input is empty");
  main = read(file, command);
  std::set<std::filesystem::path> seen = {std::filesystem::weakly_canonical(file.name)};
  for (OtherFile& other : otherFilesOf(invocation)) {
    const std::string path = other.pathOf(other.file.name);
    invocation.protect(path);
    other.file.contents = readFile(path).contents;
    checkSize(other.file);
    // One source may be compiled into several objects, with other macros for each.
    const bool isNew = seen.insert(std::filesystem::weakly_canonical(path)).second || other.symbols;
    if (isNew && languageOf(other.file, other.command) == main.language)
      others.push_back(std::move(other));
  }
}

Language Readings::languageOf(const InputFile& file,
                              const std::optional<std::string>& command) const {
  const std::string named = command ? readCompilerCommand(*command).language : "";
  const bool isFortran = named.empty()
                             ? fortran::hasFortranSuffix(file.name) || invocation.has("--form")
                             : named.starts_with('f');
  return isFortran ? Language::Fortran : Language::C;
}

Reading Readings::of(const OtherFile& other) const {
  return read(other.file, other.command);
}

Reading Readings::read(const InputFile& file, const std::optional<std::string>& text) const {
  Reading reading{file, languageOf(file, text), {}, {}, {.isCxx = hasCxxSuffix(file.name)}};
  for (const auto& [name, value] : invocation.options) {
    if (name == "-std=") reading.flags.push_back(name + value);
    if (name == "-I" || name == "-D" || name == "-U") append(reading.flags, {name, value});
  }
  if (!text) return reading;
  CompilerCommand command = readCompilerCommand(*text);
  append(command.words, reading.flags);
  if (command.language.empty() && hasCxxSuffix(file.name)) command.language = "c++";
  const Words question = {std::filesystem::current_path(), command.language, *text};
  if (!answers_.contains(question)) answers_[question] = askCompiler(command, reading.language);
  reading.compiler = answers_[question];
  reading.dialect = dialectOf(*reading.compiler);
  return reading;
}

bool obeysSameRules(const Reading& main, const Reading& other) {
  const Dialect& ours = main.dialect;
  const Dialect& theirs = other.dialect;
  if (!theirs.obstacle.empty() || ours.isKnown != theirs.isKnown) return false;
  if (!ours.isKnown) return true;
  return ours.hasOpenMp == theirs.hasOpenMp && ours.mayHaveOpenAcc == theirs.mayHaveOpenAcc &&
         (ours.definesOverflow || !theirs.definesOverflow) &&
         (ours.aliasesAnyType || !theirs.aliasesAnyType) &&
         main.compiler->number("__CHAR_UNSIGNED__") ==
             other.compiler->number("__CHAR_UNSIGNED__") &&
         ours.hasStaticLocals == theirs.hasStaticLocals &&
         main.compiler->setting("recursive") == other.compiler->setting("recursive") &&
         targetOf(*main.compiler).largestAutomatic == targetOf(*other.compiler).largestAutomatic;
}

bool isCompiledAlike(const Reading& main, const Reading& other) {
  if (main.dialect.isCxx != other.dialect.isCxx) return false;
  return !main.compiler || !other.compiler ||
         (main.compiler->isGnu == other.compiler->isGnu &&
          codeFlags(*main.compiler) == codeFlags(*other.compiler));
}

bool mayBeInterposed(const Reading& reading) {
  if (!reading.compiler) return false;
  const Compiler& compiler = *reading.compiler;
  // Clang's front end is not told of -fno-semantic-interposition, so the user's words count.
  return compiler.number("__PIC__") != 0 && compiler.number("__PIE__") == 0 &&
         !contains(compiler.words, "-fno-semantic-interposition");
}

} // namespace polyloom
