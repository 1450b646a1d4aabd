#include "common/stage.hpp"
#include "picture.hpp"
#include "scenes.hpp"
#include "support/text.hpp"

namespace polyloom::view {
namespace {

int numberOption(const Invocation& invocation, const std::string& name, int most) {
  const std::optional<std::string> text = invocation.value(name);
  const std::optional<std::int64_t> number = text ? numberIn(*text, 1, most) : 0;
  if (!number) throw UsageError(name + " takes a number from 1 to " + std::to_string(most));
  return static_cast<int>(*number);
}

/// The index of the option's value among `words`.
int wordOption(const Invocation& invocation, const std::string& name,
               const std::vector<std::string_view>& words, std::string_view otherwise) {
  const std::string word = invocation.value(name).value_or(std::string(otherwise));
  if (!contains(words, word))
    throw UsageError(name + " takes " + alternatives(words) + ", not " + shown(word));
  return static_cast<int>(std::ranges::find(words, word) - words.begin());
}

void addSize(Selection& selection, const Program& program, const std::string& text) {
  constexpr std::int64_t largest = 1'000'000'000;
  const std::size_t sign = text.find('=');
  const std::string name = text.substr(0, sign);
  const auto value =
      sign == std::string::npos ? std::nullopt : numberIn(text.substr(sign + 1), -largest, largest);
  if (!value) throw UsageError("--set takes NAME=NUMBER, not " + shown(text));
  std::vector<std::string_view> names;
  for (const Region& region : program.regions)
    for (const Parameter& parameter : region.parameters)
      addOnce<std::string_view>(names, parameter.name);
  if (!contains(names, name))
    throw UsageError("--set: there is no parameter " + shown(name) +
                     (names.empty() ? "" : "; it may be " + alternatives(names)));
  selection.sizes[name] = *value;
}

Selection selectionOf(const Invocation& invocation, const Program& program) {
  Selection selection{.region = numberOption(invocation, "--region", count(program.regions)),
                      .ranks =
                          invocation.has("--ranks") ? numberOption(invocation, "--ranks", 64) : 3,
                      .assumeLegal = invocation.has("--assume-legal")};
  for (const auto& [name, value] : invocation.options) {
    if (name == "--set") addSize(selection, program, value);
    if (name != "--statement") continue;
    const auto hasIt = [&wanted = value](const Region& region) {
      return !statementsCalled(region, {wanted}).empty();
    };
    if (std::ranges::none_of(program.regions, hasIt))
      throw UsageError("--statement: there is no statement " + shown(value));
    selection.statements.push_back(value);
  }
  return selection;
}

std::string draw(const Invocation& invocation) {
  const bool namesSvg = lowerCase(invocation.value("-o").value_or("")).ends_with(".svg");
  const bool isPage =
      wordOption(invocation, "--format", {"html", "svg"}, namesSvg ? "svg" : "html") == 0;
  const auto [stream, analysis] = StageInput(invocation);
  const Look look{.colouring = static_cast<Colouring>(wordOption(
                      invocation, "--colour", {colouringNames.begin(), colouringNames.end()},
                      stream.find("comm") != nullptr ? "owner" : "statement")),
                  .step = numberOption(invocation, "--step", 1'000'000),
                  .isInteractive = isPage,
                  .showsTarget = invocation.has("--target")};
  const Planned planned = plansInForce(stream, analysis, invocation.has("--reassociate"),
                                       invocation.has("--assume-legal"));
  const std::vector<Scene> scenes =
      scenesOf(stream, analysis, planned, selectionOf(invocation, planned.target.program));
  for (const Scene& scene : scenes) {
    if (scene.fault.empty()) continue;
    if (invocation.has("--strict")) throw Error(scene.region->location, scene.fault);
    report(diagnostic(scene.region->location, "warning", scene.fault));
  }
  return (isPage ? htmlPage : svgPicture)(analysis.program.path, scenes, look);
}

} // namespace
} // namespace polyloom::view

int main(int argc, char** argv) {
  using namespace polyloom;
  const Tool tool{
      "polyview",
      "[FILE...]",
      "Draw the iteration spaces, dependences and tiles of a stream, as HTML or SVG.",
      {{"--format", "html|svg", "a page with controls, or a picture; by default as -o says"},
       {"--region", "N", "draw only this region"},
       {"--statement", "NAME", "draw only this statement, and others so named"},
       {"--set", "NAME=NUMBER", "give a parameter this value"},
       {"--ranks", "N", "share a distributed region among N ranks; 3 by default"},
       {"--colour", "BY", "colour by statement, tile, owner or step"},
       {"--step", "N", "mark this time step"},
       {"--target", "", "list the target code in a picture too"},
       reassociateOption()},
      false};
  return runTool(tool, argc, argv, view::draw);
}
