#include "modules.hpp"

#include "rebuild.hpp"

#include "support/ranges.hpp"
#include "support/text.hpp"

#include <map>
#include <set>

namespace polyloom::driver {
namespace {

ModuleNames moduleNamesOf(std::string_view source) {
  ModuleNames names;
  std::string text = lowerCase(withoutByteOrderMark(source));
  std::ranges::replace(text, ';', '\n');
  for (std::string_view line : linesOf(text)) {
    line = trimmed(line.substr(0, line.find('!')));
    if (!line.starts_with("use") && !line.starts_with("module") && !line.starts_with("submodule"))
      continue;
    std::string plain(line);
    std::ranges::replace_if(plain, [](char letter) { return !isNameCharacter(letter); }, ' ');
    Words words = *splitWords(plain);
    std::erase(words, "non_intrinsic");
    if (count(words) < 2) continue;
    if (words[0] == "module" && count(words) == 2) names.defined.push_back(words[1]);
    if (words[0] == "use" || words[0] == "submodule") addOnce(names.used, words[1]);
  }
  return names;
}

/// Where the compiler looks for .mod files, in order.
Words modulePathOf(const Job& job) {
  return joined({{"."},
                 job.isGnu ? Words{folderOf(job.path())} : Words(),
                 job.values("-I"),
                 job.values("-J"),
                 job.values("-module-dir")});
}

/// The names in the INCLUDE lines of `source`.
Words includedNamesOf(std::string_view source) {
  Words names;
  for (const std::string_view line : linesOf(source)) {
    const std::size_t open = line.find_first_of("'\"");
    if (open == std::string_view::npos) continue;
    std::string head = lowerCase(line.substr(0, open));
    std::erase_if(head, [](char letter) { return letter < 'a' || letter > 'z'; });
    if (head.ends_with("include"))
      names.emplace_back(line.substr(open + 1, line.find(line[open], open + 1) - open - 1));
  }
  return names;
}

/// gfortran compresses the file. Its first line says how it was made, and the rest what is in it.
std::pair<std::string, std::string> readCompiledModule(const std::string& file) {
  const std::string text = runProcess({.words = {"gzip", "-dcf", "--", file}}).output;
  const std::size_t end = std::min(text.find('\n'), text.size());
  return {text.substr(0, end), text.substr(end)};
}

class ModuleSearch {
public:
  ModuleSearch(const CompilerCommand& command, const Jobs& jobs, const Job& job, bool checks)
      : command_(command), jobs_(jobs), job_(job), checks_(checks), path_(modulePathOf(job)) {}

  Words operator()() {
    addSourcesFor(job_.path());
    return sources_;
  }

private:
  const ModuleNames& namesIn(const std::string& file) {
    if (!names_.contains(file)) names_[file] = moduleNamesIn(file);
    return names_[file];
  }

  void addSourcesFor(const std::string& file) {
    const ModuleNames& names = namesIn(file);
    sought_.insert(names.defined.begin(), names.defined.end());
    for (const std::string& name : names.used)
      if (sought_.insert(name).second)
        if (const std::optional<std::string> source = sourceOf(name)) {
          addSourcesFor(*source);
          sources_.push_back(fs::canonical(*source));
        }
  }

  std::optional<std::string> sourceOf(const std::string& name) {
    for (const Job& other : jobs_.compilations)
      if (other.kind == Job::Kind::Fortran && isFile(other.path()) &&
          contains(namesIn(other.path()).defined, name))
        return other.path();
    const std::optional<fs::path> compiled = compiledModuleOf(job_, name);
    return compiled ? sourceOfCompiled(*compiled) : std::nullopt;
  }

  std::optional<std::string> sourceOfCompiled(const fs::path& compiled) {
    const auto [header, contents] = readCompiledModule(compiled);
    // gfortran records the source's name, without its folder. Flang records nothing, and a text
    // that was preprocessed apart, as by CMake, has another name.
    constexpr std::string_view phrase = " created from ";
    const std::size_t at = header.find(phrase);
    const std::string recorded = at == std::string::npos || job_.has("-fpreprocessed")
                                     ? ""
                                     : header.substr(at + phrase.size());
    for (const Words& folders : foldersByDistance(compiled)) {
      std::map<std::string, std::string> fileWithText;
      for (const std::string& file : definers(compiled.stem(), recorded, folders)) {
        if (!checks_) return file;
        if (compilesTo(file, compiled.filename(), contents))
          fileWithText.emplace(readFile(file).contents, file);
      }
      // Procedures' bodies are not in a .mod file, so it cannot decide between two texts.
      if (count(fileWithText) > 1) break;
      if (!fileWithText.empty()) return fileWithText.begin()->second;
    }
    return std::nullopt;
  }

  [[nodiscard]] std::vector<Words> foldersByDistance(const fs::path& compiled) const {
    const fs::path own = folderOf(job_.path());
    Words around = {own / ".."};
    for (const fs::path& parent : {own, own / ".."})
      for (const fs::path& entry : entriesOf(parent))
        if (std::error_code ignored; fs::is_directory(entry, ignored)) around.push_back(entry);
    return {{compiled.parent_path()}, {own}, path_, around};
  }

  Words definers(const std::string& name, const std::string& recorded, const Words& folders) {
    Words files;
    for (const fs::path folder : folders)
      for (const fs::path& file :
           recorded.empty() ? entriesOf(folder) : std::vector{folder / recorded})
        if ((!recorded.empty() || isFortranName(file)) && isFile(file) &&
            contains(namesIn(file).defined, name))
          addOnce(files, fs::canonical(file).string());
    return files;
  }

  [[nodiscard]] bool compilesTo(const std::string& file, const std::string& compiled,
                                const std::string& contents) const {
    const TemporaryFolder folder;
    Words flags = quietFlags(command_, job_, folder.path());
    if (firstBytes(file, 2) != "# ") std::erase(flags, "-fpreprocessed");
    return command_.run(joined({flags, {"-fsyntax-only", file, "-o", folder.path() / "unused"}}))
               .succeeded() &&
           readCompiledModule(folder.path() / compiled).second == contents;
  }

  const CompilerCommand& command_;
  const Jobs& jobs_;
  const Job& job_;
  bool checks_;
  Words path_;
  std::map<std::string, ModuleNames> names_;
  std::set<std::string> sought_;
  Words sources_;
};

} // namespace

ModuleNames moduleNamesIn(const std::string& file) {
  return moduleNamesOf(firstBytes(file, fs::file_size(file)));
}

std::optional<fs::path> compiledModuleOf(const Job& job, const std::string& module) {
  for (const std::string& folder : modulePathOf(job))
    if (fs::path file = fs::path(folder) / (module + ".mod"); isFile(file)) return file;
  return std::nullopt;
}

Words filesReadBy(const Job& job, const std::string& source) {
  Words files;
  const Words path = joined({{folderOf(job.path())}, modulePathOf(job)});
  const std::function<void(const std::string&)> scan = [&](const std::string& text) {
    for (const std::string& module : moduleNamesOf(text).used)
      if (const std::optional<fs::path> file = compiledModuleOf(job, module))
        addOnce(files, file->string());
    for (const std::string& name : includedNamesOf(text))
      for (const std::string& folder : path)
        if (const std::string file = fs::path(folder) / name;
            isFile(file) && !contains(files, file))
          scan(readFile(files.emplace_back(file)).contents);
  };
  scan(source);
  return files;
}

Words moduleSources(const CompilerCommand& command, const Jobs& jobs, const Job& job, bool checks) {
  if (job.kind != Job::Kind::Fortran) return {};
  return ModuleSearch(command, jobs, job, checks)();
}

} // namespace polyloom::driver
