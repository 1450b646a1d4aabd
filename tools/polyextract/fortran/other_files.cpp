#include "fortran/other_files.hpp"

#include "fortran/parser.hpp"
#include "support/text.hpp"

namespace polyloom::fortran {
namespace {

/// Whether the linker takes the external procedure `name` from `file`.
bool supplies(const OtherFile& file, const std::string& name) {
  return !file.symbols || std::ranges::any_of(Words{"", "_", "__"}, [&](const std::string& end) {
    return file.symbols->contains(name + end);
  });
}

class OtherFilesReader {
public:
  OtherFilesReader(const Readings& readings, Library& library)
      : readings_(readings), library_(library) {}

  /// The files of modules come first and in their order, since a submodule needs its parent.
  std::vector<std::string> run() {
    for (const auto& [name, path] : readings_.invocation.options) {
      if (name != "--module" && name != "--interface") continue;
      const auto isSame = [&module = path](const OtherFile& other) {
        std::error_code missing;
        return std::filesystem::equivalent(module, other.pathOf(other.file.name), missing);
      };
      if (const auto other = std::ranges::find_if(readings_.others, isSame);
          other != readings_.others.end())
        read(*other);
      else
        readModules(path, name == "--module" ? Usage::Analysed : Usage::Declared);
    }
    for (const OtherFile& other : readings_.others) read(other);
    return std::move(paths_);
  }

private:
  std::vector<const Scope*> unitsOf(const InputFile& source, const Options& options,
                                    const OtherFile& place) {
    const File& file =
        library_.files.emplace_back(readLines(source.name, source.contents, options));
    addOnce(paths_, place.pathOf(source.name));
    for (const std::string& path : file.included) addOnce(paths_, place.pathOf(path));
    library_.lineTables.emplace_back(place.pathOf(source.name), source.contents);
    return parseUnits(file, library_);
  }

  /// It is read with the main file's options, but its suffix tells its form, if it can.
  void readModules(const std::string& path, Usage usage) {
    const Options& main = library_.options;
    Options own = main;
    if (hasFortranSuffix(path)) {
      if (formOf(path, {}).isFixed != formOf(readings_.main.file.name, main).isFixed)
        own.lineLength.reset();
      own.isFixed.reset();
    }
    if (own.preprocesses == false) own.preprocesses.reset();
    for (const Scope* unit : unitsOf(readFile(path), own, {}))
      library_.others[unit] = {usage, &library_.lineTables.back()};
  }

  void read(const OtherFile& other) {
    if (!read_.insert(&other).second) return;
    const InFolder inFolder(other.folder);
    const Reading reading = readings_.of(other);
    const Options options = optionsOf(readings_.invocation, reading);
    // All declarations are understood with the main file's kinds.
    if (options.kinds != library_.options.kinds || !reading.dialect.obstacle.empty()) return;
    const bool isUsable = obeysSameRules(readings_.main, reading) && !mayBeInterposed(reading) &&
                          options.savesAll == library_.options.savesAll &&
                          (!other.symbols || !other.symbols->empty());
    const Usage usage = !isUsable                                  ? Usage::Declared
                        : isCompiledAlike(readings_.main, reading) ? Usage::Copied
                                                                   : Usage::Analysed;
    for (const Scope* unit : unitsOf(other.file, options, other)) {
      library_.others[unit] = {usage, &library_.lineTables.back()};
      if (!unit->isExternal || supplies(other, unit->name)) library_.link(*unit);
    }
  }

  const Readings& readings_;
  Library& library_;
  std::set<const OtherFile*> read_;
  std::vector<std::string> paths_;
};

} // namespace

Options optionsOf(const Invocation& invocation, const Reading& reading) {
  constexpr int shortestLine = 72;
  Options options = reading.compiler ? optionsOf(*reading.compiler, reading.file.name) : Options();
  if (invocation.has("--preprocess")) options.preprocesses = true;
  for (const auto& [name, value] : invocation.options) {
    if (name == "-I" || name == "-D" || name == "-U") append(options.flags, {name, value});
    if (name == "-I") options.includeFolders.push_back(value);
  }
  if (const std::optional<std::string> form = invocation.value("--form")) {
    if (form != "fixed" && form != "free") throw UsageError("--form takes 'fixed' or 'free'");
    options.isFixed = form == "fixed";
  }
  if (const std::optional<std::string> text = invocation.value("--line-length")) {
    const std::optional<Int> length = text == "none" ? longestLine : Int::parse(*text);
    if (!length || *length < shortestLine || *length > longestLine)
      throw UsageError("--line-length takes 'none' or a number from 72 to 1000000");
    options.lineLength = static_cast<int>(length->small());
  }
  return options;
}

std::vector<std::string> readOtherFiles(const Readings& readings, Library& library) {
  return OtherFilesReader(readings, library).run();
}

} // namespace polyloom::fortran
