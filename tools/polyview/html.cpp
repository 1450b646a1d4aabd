#include "assets.hpp"
#include "picture.hpp"
#include "support/text.hpp"

namespace polyloom::view {
namespace {

/// Each line has its number, in the colour of its statement if it has one.
std::string sourceListing(const Scene& scene) {
  std::string listing;
  int number = scene.firstLine;
  for (const std::string_view line : linesOf(scene.source)) {
    std::vector<Attribute> attributes = {{"data-line", number}};
    const std::vector<Statement>& statements = scene.region->statements;
    if (const auto own = std::ranges::find(statements, number++, &Statement::line);
        own != statements.end())
      attributes.emplace_back(
          "style", "border-color:" + distinctColour(static_cast<int>(own - statements.begin())));
    listing += tag("span", attributes, escaped(line));
  }
  return listing;
}

/// The script scrolls to the mark, which is past the guard.
std::string targetListing(const std::string& code) {
  if (code.empty()) return "The region stays as it was.";
  const std::size_t directive = std::min(code.find("#pragma omp"), code.find("!$omp"));
  const std::size_t at = directive == std::string::npos ? 0 : directive;
  return escaped(code.substr(0, at)) + tag("mark", {}) + escaped(code.substr(at));
}

std::string listings(const Scene& scene) {
  if (scene.source.empty()) return "";
  const auto column = [](const std::string& name, const std::string& heading,
                         const std::string& text) {
    return tag("div", {}, tag("h3", {}, heading) + tag("pre", {{"class", name}}, text));
  };
  return tag("div", {{"class", "listings"}},
             column("source", "Source", sourceListing(scene)) +
                 column("target", "Target", targetListing(scene.code)));
}

std::string option(const std::string& value, std::string_view text, bool isSelected) {
  std::vector<Attribute> attributes = {{"value", value}};
  if (isSelected) attributes.emplace_back("selected", "");
  return tag("option", attributes, escaped(text));
}

std::string controls(const Scene& scene, const Look& look) {
  std::string colourings;
  std::string keys;
  for (int c = 0; c < count(colouringNames); ++c) {
    const auto colouring = static_cast<Colouring>(c);
    const bool isChosen = colouring == look.colouring;
    if (!isChosen && !isTelling(scene, colouring)) continue;
    colourings += option(std::to_string(c), colouringNames[c], isChosen);
    keys += tag("div", {{"class", isChosen ? "" : "off"}, {"data-key", c}},
                colourKey(scene, colouring).str());
  }
  const std::string arrows = option("typical", "typical", true) + option("all", "all", false) +
                             option("none", "none", false);
  const std::string slider = opening("input", {{"type", "range"},
                                               {"min", 0},
                                               {"max", scene.steps},
                                               {"value", std::min(look.step, scene.steps)}});
  return tag("div", {{"class", "controls"}},
             tag("label", {}, "Colour " + tag("select", {{"name", "colour"}}, colourings)) +
                 tag("label", {}, "Arrows " + tag("select", {{"name", "arrows"}}, arrows)) +
                 tag("button", {{"type", "button"}}, "Play") + tag("label", {}, "Time " + slider) +
                 tag("output", {})) +
         tag("div", {{"class", "keys"}}, keys + tag("div", {}, shapeKey(scene).str()));
}

std::string sectionOf(const Scene& scene, const Look& look) {
  std::string text =
      tag("h2", {}, "The region at line " + std::to_string(scene.region->location.line));
  if (!scene.fault.empty()) text += tag("p", {{"class", "fault"}}, escaped(scene.fault));
  text +=
      listings(scene) + tag("p", {}, escaped(join(remarksOn(scene), " "))) + controls(scene, look);
  for (const Figure& figure : scene.figures) {
    std::string row;
    for (const Panel& panel : panelsOf(scene, figure, look))
      row += tag("figure", {}, tag("figcaption", {}, escaped(panel.caption)) + panel.drawing.str());
    text += tag("div", {{"class", "spaces"}}, row);
  }
  return tag("section", {}, text) + "\n";
}

} // namespace

std::string htmlPage(const std::string& path, const std::vector<Scene>& scenes, const Look& look) {
  std::string body = tag("h1", {}, escaped(path));
  for (const Scene& scene : scenes) body += sectionOf(scene, look);
  if (scenes.empty()) body += tag("p", {}, "There is no region to draw.");
  const std::string head =
      opening("meta", {{"charset", "utf-8"}}) +
      opening("meta", {{"name", "viewport"}, {"content", "width=device-width"}}) +
      tag("title", {}, escaped(path)) + tag("style", {}, std::string(pageStyle) + drawingStyle);
  return "<!DOCTYPE html>\n" +
         tag("html", {{"lang", "en"}},
             tag("head", {}, head) + tag("body", {}, body + tag("script", {}, pageScript))) +
         "\n";
}

} // namespace polyloom::view
