#include "fortran/vector_math.hpp"

#include "fortran/intrinsics.hpp"
#include "support/text.hpp"

namespace polyloom::fortran {
namespace {

bool holdsAny(const std::set<int>& lines, VectorCalls::Lines range) {
  const auto first = lines.lower_bound(range.first);
  return first != lines.end() && *first <= range.second;
}

bool isScalarForm(const std::string& symbol) {
  const auto isFunction = [](const std::string& name) {
    return hasVectorForm(name) || name == "pow" || name == "sincos";
  };
  return isFunction(symbol) ||
         (symbol.ends_with('f') && isFunction(symbol.substr(0, symbol.size() - 1)));
}

} // namespace

// A statement whose own call was merged with another has no call to show. A procedure that was
// merged with its twin has no code.
bool VectorCalls::areScalar(Lines statement, Lines procedure) {
  if (!isKnown_) {
    const std::optional<std::string> assembly = compiled();
    isKnown_ = assembly.has_value();
    read(assembly.value_or(""));
  }
  return *isKnown_ && (!hasVectorCalls_ ||
                       (holdsAny(withCode_, procedure) && !holdsAny(withVector_, procedure)) ||
                       (holdsAny(withScalar_, statement) && !holdsAny(withVector_, statement)));
}

/// Nothing if the compiler fails, or if the code that runs may be another.
std::optional<std::string> VectorCalls::compiled() const {
  const std::optional<Compiler>& compiler = reading_.compiler;
  const auto usesProfile = [](const std::string& flag) {
    return flag.starts_with("-fprofile-use") || flag.starts_with("-fauto-profile") ||
           flag == "-fbranch-probabilities";
  };
  if (!compiler || reading_.dialect.optimisesAtLink ||
      std::ranges::any_of(compiler->flags, usesProfile) ||
      !std::filesystem::is_regular_file(reading_.file.name))
    return std::nullopt;
  const TemporaryFolder folder;
  Words words = compiler->words;
  // The modules of this file must not replace those of the build.
  for (std::string& word : words)
    if (word.starts_with("-J")) word[1] = 'I';
  if (compiler->preprocesses) words.emplace_back(*compiler->preprocesses ? "-cpp" : "-nocpp");
  if (!compiler->language.empty()) append(words, {"-x", compiler->language});
  const std::string output = folder.path() / "calls.s";
  append(words, {"-w", "-g1", "-S", "-J", folder.path(), "-o", output,
                 std::filesystem::absolute(reading_.file.name)});
  if (!runProcess({words}).succeeded()) return std::nullopt;
  return readFile(output).contents;
}

void VectorCalls::read(std::string_view assembly) {
  const std::string path = std::filesystem::absolute(reading_.file.name);
  std::set<std::string> numbersOfFile;
  int line = 0;
  for (const std::string_view text : linesOf(assembly)) {
    const std::string_view rest = trimmed(text);
    if (rest.starts_with(".file") || rest.starts_with(".loc")) {
      const Words words = splitWords(rest).value_or(Words());
      if (count(words) < 3) continue;
      if (words[0] == ".file" && words.back() == path) numbersOfFile.insert(words[1]);
      if (words[0] != ".loc") continue;
      line = numbersOfFile.contains(words[1]) ? std::stoi(words[2]) : 0;
      withCode_.insert(line);
    } else if (rest.find("_ZGV") != std::string::npos) {
      hasVectorCalls_ = true;
      withVector_.insert(line);
    } else if (rest.starts_with("call") || rest.starts_with("bl\t")) {
      if (std::ranges::any_of(namesIn(std::string(rest)), isScalarForm)) withScalar_.insert(line);
    }
  }
}

} // namespace polyloom::fortran
