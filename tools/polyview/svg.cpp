#include "assets.hpp"
#include "picture.hpp"
#include "support/text.hpp"

namespace polyloom::view {
namespace {

std::string withoutTabs(std::string_view line) {
  std::string text;
  for (const char c : line) text.append(c == '\t' ? 8 - text.size() % 8 : 1, c == '\t' ? ' ' : c);
  return text;
}

/// Drawings and lines of text, one under the other.
class Column {
public:
  void add(const Drawing& part, int gap) { drawing_.place(part, {0, drawing_.height() + gap}); }

  void write(std::string_view text, const std::string& style, int gap = -2) {
    Drawing line;
    line.label({}, text, style);
    add(line, gap);
  }

  /// The first `most` lines of `text`.
  void list(std::string_view text, int most) {
    const std::vector<std::string_view> lines = linesOf(text);
    for (int k = 0; k < std::min(count(lines), most); ++k)
      write(onOneLine(withoutTabs(lines[k])), "code", -3);
    if (count(lines) > most) write("... and " + counted(count(lines) - most, "more line"), "key");
  }

  [[nodiscard]] const Drawing& drawing() const { return drawing_; }

private:
  Drawing drawing_;
};

Drawing sideBySide(const std::vector<Column>& columns) {
  Drawing row;
  for (const Column& column : columns)
    row.place(column.drawing(), {row.width() + (row.width() > 0 ? 30 : 0), 0});
  return row;
}

Drawing listingsOf(const Scene& scene, bool showsTarget) {
  constexpr int mostLines = 400;
  std::vector<Column> columns(showsTarget ? 2 : 1);
  columns[0].list(scene.source, mostLines);
  if (showsTarget) columns[1].list(scene.code, mostLines);
  return sideBySide(columns);
}

} // namespace

std::string svgPicture(const std::string& path, const std::vector<Scene>& scenes,
                       const Look& look) {
  constexpr int margin = 14;
  Column all;
  if (scenes.empty()) all.write(path + ": there is no region to draw", "heading", 0);
  for (const Scene& scene : scenes) {
    all.write(path + ":" + std::to_string(scene.region->location.line), "heading",
              &scene == scenes.data() ? 0 : 30);
    if (!scene.fault.empty()) all.write(scene.fault, "fault", 2);
    all.add(listingsOf(scene, look.showsTarget), 6);
    for (const Figure& figure : scene.figures) {
      std::vector<Column> columns;
      for (const Panel& panel : panelsOf(scene, figure, look)) {
        columns.emplace_back().write(panel.caption, "heading", 0);
        columns.back().add(panel.drawing, 4);
      }
      all.add(sideBySide(columns), 12);
    }
    all.add(colourKey(scene, look.colouring), 8);
    all.add(shapeKey(scene), 0);
    for (const std::string& remark : remarksOn(scene)) all.write(remark, "key", 0);
  }
  Drawing picture;
  picture.add(tag("style", {}, drawingStyle));
  picture.add(tag("rect", {{"width", "100%"}, {"height", "100%"}, {"fill", "white"}}));
  picture.place(all.drawing(), {margin, margin});
  picture.cover({picture.width() + margin, picture.height() + margin});
  return picture.str() + "\n";
}

} // namespace polyloom::view
