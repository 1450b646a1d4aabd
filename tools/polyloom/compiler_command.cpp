#include "compiler_command.hpp"

#include "paths.hpp"

#include "support/ranges.hpp"

#include <sstream>
#include <utility>

#include <unistd.h>

namespace polyloom::driver {
namespace {

/// In a list of options, `-x:` takes a value, joined or as the next word; `-x_` takes the next
/// word; and `-x*` is any option that starts so. The first that fits counts; all others are plain
/// flags.
const std::vector<std::pair<Role, const char*>> spellings = {
    {Query, "-E -M -MM -fsyntax-only --analyze --precompile -### --version --help* --target-help "
            "-print-* --print-* -dumpversion -dumpfullversion -dumpmachine -dumpspecs"},
    {Phase, "-c -S"},
    {Output, "-o: --output_ --output=:"},
    {Language, "-x: --language_ --language=:"},
    {ModuleFolder, "-J: -module-dir:"},
    {Report, "-MF: -MT: -MQ: -MJ: -M* -Wp,-M* --serialize-diagnostics_ -aux-info_ -v -H -P "
             "-Wp,-P -Wl,--dependency-file*"},
    {Temporaries, "-save-temps* --save-temps* -dumpdir_ -dumpbase_ -dumpbase-ext_"},
    {Linking, "-l: -L: -T: -u_ -z_ -e_ -Xlinker_ -rpath_ -Wl,* -fuse-ld=* --ld-path=* -shared* "
              "-static* -pie -no-pie -rdynamic -r -s -nostdlib -nodefaultlibs -nostartfiles"},
    {Flag, "-I_ -D_ -U_ -A_ -B_ -F_ -include_ -imacros_ -include-pch_ -isystem_ -iquote_ "
           "-idirafter_ -iprefix_ -iwithprefix_ -iwithprefixbefore_ -isysroot_ -imultilib_ "
           "-imultiarch_ -ivfsoverlay_ -cxx-isystem_ --sysroot_ -Xassembler_ -Xpreprocessor_ "
           "-Xclang_ -Xflang_ -mllvm_ -mmlir_ -target_ -arch_ --param_ -specs_ -wrapper_ --config_ "
           "-resource-dir_ -fintrinsic-modules-path_"}};

/// The argument that starts at `words[at]`.
Argument argumentAt(const Words& words, int at) {
  const std::string& word = words[at];
  if (!word.starts_with('-') || word == "-") return {Input, {word}, word};
  for (const auto& [role, list] : spellings) {
    std::istringstream names(list);
    for (std::string name; names >> name;) {
      const char kind = name.back();
      if (kind == ':' || kind == '_' || kind == '*') name.pop_back();
      if (word == name && (kind == ':' || kind == '_') && at + 1 < count(words))
        return {role, {word, words[at + 1]}, words[at + 1]};
      if (word == name || ((kind == ':' || kind == '*') && word.starts_with(name)))
        return {role, {word}, word.substr(name.size())};
    }
  }
  return {Flag, {word}};
}

/// Sources and libraries may have the permission to be run too.
bool isProgramFile(const fs::path& file) {
  if (!isFile(file) || ::access(file.c_str(), X_OK) != 0) return false;
  const std::string start = firstBytes(file, 4);
  const std::string name = file.filename();
  return start.starts_with("#!") ||
         (start == "\177ELF" && !name.ends_with(".o") && name.find(".so") == std::string::npos);
}

bool isProgram(const std::string& word) {
  if (word.find('/') != std::string::npos) return isProgramFile(word);
  const char* path = std::getenv("PATH");
  std::istringstream folders(path != nullptr ? path : "");
  for (std::string folder; std::getline(folders, folder, ':');)
    if (isProgramFile(fs::path(folder) / word)) return true;
  return false;
}

/// How many words belong to the compiler and its wrappers. The compiler is the last program that is
/// named before the first file, and a word after it that names no file is a subcommand.
int lengthOfProgram(const Words& words) {
  int length = 1;
  for (int at = 1; at < count(words);) {
    const Argument argument = argumentAt(words, at);
    at += count(argument.words);
    if (argument.role != Input) continue;
    const std::string& word = argument.value;
    std::error_code ignored;
    const bool isPath = word == "-" || fs::exists(word, ignored);
    if (isProgram(word) || (at == length + 1 && !isPath && !word.starts_with('@')))
      length = at;
    else if (isPath || word.starts_with('@'))
      break;
  }
  return length;
}

Words expanded(const Words& words, int depth) {
  constexpr int deepest = 16;
  Words result;
  for (const std::string& word : words) {
    std::optional<Words> inner;
    if (word.starts_with('@') && depth < deepest && isFile(word.substr(1)))
      inner = splitWords(readFile(word.substr(1)).contents, Quoting::ResponseFile);
    append(result, inner ? expanded(*inner, depth + 1) : Words{word});
  }
  return result;
}

} // namespace

CompilerCommand::CompilerCommand(const Words& words)
    : program_(words.begin(), words.begin() + lengthOfProgram(words)) {
  const Words rest = withResponseFiles({words.begin() + count(program_), words.end()});
  Words language;
  for (int at = 0; at < count(rest); at += count(arguments_.back().words)) {
    Argument& argument = arguments_.emplace_back(argumentAt(rest, at));
    if (argument.role == Language)
      language = argument.value == "none" ? Words() : Words{"-x", argument.value};
    if (argument.role == Input) argument.language = language;
  }
}

Words CompilerCommand::words(unsigned roles) const {
  Words words;
  for (const Argument& argument : arguments_)
    if ((argument.role & roles) != 0) append(words, argument.words);
  return words;
}

std::optional<std::string> CompilerCommand::value(Role role) const {
  std::optional<std::string> last;
  for (const Argument& argument : arguments_)
    if (argument.role == role) last = argument.value;
  return last;
}

ProcessResult CompilerCommand::run(const Words& arguments, bool isCacheable) const {
  Command command{.words = joined({program_, arguments}),
                  .environment = {"DEPENDENCIES_OUTPUT", "SUNPRO_DEPENDENCIES"}};
  if (!isCacheable) command.environment.emplace_back("CCACHE_DISABLE=1");
  std::string text;
  for (const std::string& word : arguments) text += '"' + withBackslashes(word) + "\"\n";
  if (std::cmp_less(text.size(), ::sysconf(_SC_ARG_MAX) / 4)) return runProcess(command);
  const TemporaryFolder folder;
  const std::string file = folder.path() / "arguments";
  writeFile(file, text);
  command.words = joined({program_, {"@" + file}});
  return runProcess(command);
}

Words withResponseFiles(const Words& words) {
  return expanded(words, 0);
}

Words withoutOpenMp(Words flags) {
  std::erase_if(flags, [](const std::string& word) {
    return word.starts_with("-fopenmp") || word.starts_with("-fno-openmp");
  });
  return flags;
}

Words joined(std::initializer_list<Words> lists) {
  Words words;
  for (const Words& list : lists) append(words, list);
  return words;
}

} // namespace polyloom::driver
