#include "linked_objects.hpp"

#include "rebuild.hpp"

#include "support/ranges.hpp"
#include "support/text.hpp"

#include <set>

namespace polyloom::driver {
namespace {

/// A thin archive holds only the paths of its members.
bool isThin(const std::string& archive) {
  return firstBytes(archive, 7) == "!<thin>";
}

/// An archive and the name of a member; or nothing and the path of an object.
using Member = std::pair<fs::path, fs::path>;

/// GNU ld traces a member as `(ARCHIVE)MEMBER`, and the other linkers as `ARCHIVE(MEMBER)`.
Member tracedMember(std::string_view line) {
  const auto member = [](std::string_view archive, std::string_view name) {
    return Member(fs::weakly_canonical(fs::absolute(archive)), fs::path(name).filename());
  };
  if (const std::size_t open = line.rfind('('); line.ends_with(')') && open > 0)
    return member(line.substr(0, open), line.substr(open + 1, line.size() - open - 2));
  if (const std::size_t close = line.rfind(')'); line.starts_with('(') && close > 1)
    return member(line.substr(1, close - 1), line.substr(close + 1));
  return {"", fs::weakly_canonical(fs::absolute(line))};
}

} // namespace

LinkedObjects::LinkedObjects(const CompilerCommand& command, const Words& arguments,
                             const LinkInputs& inputs, fs::path scratch)
    : scratch_(std::move(scratch)) {
  for (const std::string& file : inputs.withRecipes)
    if (firstBytes(file, 2) == "!<")
      addMembers(file);
    else if (std::optional<Recipe> recipe = recipeOf(file))
      all_.push_back({file, "", std::move(*recipe)});
  if (!members_.empty()) findLinkedMembers(command, arguments);
  readSymbols();
  for (LinkedObject& object : all_) object.checksum = checksum({readFile(object.file).contents});
}

void LinkedObjects::addMembers(const std::string& archive) {
  const fs::path folder =
      isThin(archive) ? "" : scratch_ / ("members" + std::to_string(count(members_)));
  const std::string path = fs::absolute(archive);
  if (!folder.empty()) {
    fs::create_directory(folder);
    if (!runProcess({.words = {"ar", "x", path}, .folder = folder}).succeeded()) return;
  }
  Words& files = members_[archive];
  std::multiset<fs::path> names;
  const std::string listing = runProcess({.words = {"ar", "t", path}}).output;
  for (const std::string_view line : linesOf(listing))
    names.insert(fs::path(files.emplace_back(folder / trimmed(line))).filename());
  // Neither a trace nor `ar` tells members of one name apart.
  for (const std::string& file : files)
    if (names.count(fs::path(file).filename()) == 1)
      if (std::optional<Recipe> recipe = recipeOf(file))
        all_.push_back({file, archive, std::move(*recipe)});
}

void LinkedObjects::findLinkedMembers(const CompilerCommand& command, const Words& arguments) {
  const std::string trace =
      command.run(joined({arguments, {"-Wl,-t,-t", "-o", scratch_ / "traced"}})).output;
  std::set<Member> traced;
  for (const std::string_view line : linesOf(trace))
    if (!trimmed(line).empty()) traced.insert(tracedMember(trimmed(line)));
  for (LinkedObject& object : all_)
    object.isLinked = object.archive.empty() || traced.contains({"", fs::canonical(object.file)}) ||
                      traced.contains({fs::canonical(object.archive), object.file.filename()});
}

void LinkedObjects::readSymbols() {
  Words files;
  std::map<std::string, LinkedObject*> linked;
  for (LinkedObject& object : all_)
    if (object.isLinked) linked[files.emplace_back(object.file)] = &object;
  for (const Symbol& symbol : symbolsOf(files)) {
    const auto object = linked.find(symbol.object);
    if (object == linked.end()) continue;
    if (symbol.type == 'T') object->second->defined.push_back(symbol.name);
    if (symbol.type == 'U') object->second->undefined.push_back(symbol.name);
  }
}

std::map<std::string, std::string>
LinkedObjects::inputsWith(const std::map<int, fs::path>& replacements) const {
  std::map<std::string, std::string> inputs;
  std::map<std::string, std::map<std::string, std::string>> archives;
  for (const auto& [number, file] : replacements) {
    const LinkedObject& object = all_[number];
    (object.archive.empty() ? inputs : archives[object.archive])[object.file] = file;
  }
  // A copy of an archive keeps its name and the order of its members, which the link may depend on.
  for (const auto& [archive, members] : archives) {
    const fs::path folder = scratch_ / ("archive" + std::to_string(count(inputs)));
    fs::create_directory(folder);
    const std::string copy = inputs[archive] = folder / fs::path(archive).filename();
    if (!isThin(archive)) writeFile(copy, readFile(archive).contents);
    Words words = {"ar", isThin(archive) ? "qcs" : "rs", copy};
    for (const std::string& file : members_.at(archive))
      if (members.contains(file) || isThin(archive))
        words.push_back(members.contains(file) ? members.at(file) : file);
    if (ProcessResult made = runProcess({.words = words}); !made.succeeded())
      throw RebuildFailed{std::move(made.errors)};
  }
  return inputs;
}

} // namespace polyloom::driver
