#include "compiler/compiler.hpp"

#include "common/tool.hpp"
#include "support/text.hpp"

#include <cstdlib>

namespace polyloom {
namespace {

/// Reads what `-v` prints: the target, the options in force, and the search path.
void readReport(std::string_view report, Compiler& compiler) {
  std::vector<std::string>* list = nullptr;
  for (std::string_view line : linesOf(report)) {
    const bool isIndented = line.starts_with(' ');
    line = trimmed(line);
    const auto accept = [&line](std::string_view start) {
      if (!line.starts_with(start)) return false;
      line.remove_prefix(start.size());
      return true;
    };
    if (list != nullptr && isIndented) {
      list->emplace_back(line);
      continue;
    }
    list = accept("#include \"")  ? &compiler.quoteFolders
           : accept("#include <") ? &compiler.folders
                                  : nullptr;
    if (accept("Target: ")) compiler.triple = line;
    if (accept("COLLECT_GCC=")) compiler.compilesCxx = line.ends_with("++");
    const bool isGnu = accept("COLLECT_GCC_OPTIONS=");
    const Words words = splitWords(line).value_or(Words());
    const bool isLlvm = count(words) > 1 && (words[1] == "-cc1" || words[1] == "-fc1");
    if (!compiler.flags.empty() || (!isGnu && !isLlvm)) continue;
    compiler.flags = words;
    compiler.isGnu = isGnu;
  }
}

/// Reads what `-E -dD` prints. Line markers tell the compiler's own macros from those of the
/// command line, and both from those of the headers that it was told to read first.
void readMacros(std::string_view output, Compiler& compiler) {
  std::string file = "<built-in>";
  for (std::string_view line : linesOf(output)) {
    line = trimmed(line);
    if (const std::size_t quote = line.find('"');
        line.starts_with("# ") && quote != std::string::npos) {
      const Words marker = splitWords(line.substr(quote)).value_or(Words{""});
      const bool enters = count(marker) > 1 && marker[1] == "1";
      if (enters && file.starts_with('<') && !marker[0].starts_with('<'))
        compiler.forcedHeaders.push_back(marker[0]);
      file = marker[0];
    } else if (file.starts_with('<') &&
               (line.starts_with("#define ") || line.starts_with("#undef "))) {
      const std::string_view rest = line.substr(line.find(' ') + 1);
      const std::string name(rest.begin(), std::ranges::find_if_not(rest, isNameCharacter));
      compiler.predefined.erase(name);
      compiler.defined.erase(name);
      if (line.starts_with("#define "))
        (file.starts_with("<command") ? compiler.defined : compiler.predefined)[name] =
            rest.substr(name.size());
    }
  }
}

} // namespace

CompilerCommand readCompilerCommand(const std::string& text) {
  static constexpr std::string_view alone[] = {"-c", "-S", "-E", "-P", "-MD", "-MMD", "-MP"};
  static constexpr std::string_view withValue[] = {"-o", "-MF", "-MT", "-MQ", "-MJ"};
  const Words words = splitWords(text).value_or(Words());
  CompilerCommand command;
  for (int k = 0; k < count(words); ++k) {
    const std::string& word = words[k];
    if (word.starts_with("-x"))
      command.language = word == "-x" && k + 1 < count(words) ? words[++k] : word.substr(2);
    else if (word == "-cpp" || word == "-nocpp" || word == "-fpreprocessed")
      command.preprocesses = word == "-cpp";
    else if (contains(withValue, word))
      ++k;
    else if (!contains(alone, word) && !word.starts_with("-Wp,-M") &&
             !word.starts_with("-save-temps"))
      command.words.push_back(word);
  }
  if (command.language == "none") command.language.clear();
  if (command.words.empty())
    throw UsageError("--compiler takes a command, such as 'gcc -O2', not " + shown(text));
  return command;
}

std::optional<bool> Compiler::setting(const std::string& name) const {
  std::optional<bool> last;
  for (const std::string& flag : flags)
    if (flag == "-f" + name || flag == "-fno-" + name) last = flag == "-f" + name;
  return last;
}

std::vector<std::string> Compiler::values(const std::string& option) const {
  std::vector<std::string> found;
  for (int k = 0; k < count(flags); ++k)
    if (flags[k].starts_with(option))
      found.push_back(flags[k] == option && k + 1 < count(flags) ? flags[k + 1]
                                                                 : flags[k].substr(option.size()));
  return found;
}

std::int64_t Compiler::number(const std::string& macro) const {
  const auto found = predefined.find(macro);
  return found == predefined.end() ? 0 : std::strtoll(found->second.c_str(), nullptr, 0);
}

Compiler askCompiler(const CompilerCommand& command, Language language) {
  Words words = command.words;
  append(words, {"-E", "-v", "-w"});
  // flang has no -dD.
  append(words, language == Language::C
                    ? Words{"-dD", "-x", command.language == "c++" ? "c++" : "c", "-"}
                    : Words{"-dM", "-cpp", "-x", "f95-cpp-input", "-"});
  const ProcessResult result = runProcess({.words = words, .environment = {"LC_ALL=C"}});
  Compiler compiler{command};
  readReport(result.errors, compiler);
  if (!result.succeeded() || compiler.flags.empty()) {
    const std::vector<std::string_view> lines = linesOf(result.errors);
    const auto complaint = std::ranges::find_if(lines, [&](std::string_view line) {
      return lines.size() == 1 || line.find("rror: ") != std::string::npos;
    });
    throw Error({command.words[0]},
                "the compiler does not tell its macros and target as GCC and LLVM do" +
                    (complaint == lines.end() ? "" : ": " + onOneLine(trimmed(*complaint))));
  }
  readMacros(result.output, compiler);
  for (const std::string& word : command.words)
    if (!word.starts_with('-') && word.find("clang++") != std::string::npos)
      compiler.compilesCxx = true;
  // g++ and clang++ take any source for C++.
  if (language == Language::C && compiler.compilesCxx && command.language.empty())
    return askCompiler({command.words, "c++"}, language);
  compiler.compilesCxx = command.language == "c++";
  return compiler;
}

} // namespace polyloom
