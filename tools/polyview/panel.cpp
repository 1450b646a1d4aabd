#include "picture.hpp"

#include "support/text.hpp"

#include <cmath>
#include <set>

namespace polyloom::view {
namespace {

/// Andrew's monotone chain.
std::vector<Spot> convexHull(std::vector<Spot> spots) {
  std::ranges::sort(spots);
  const auto turnsLeft = [](Spot a, Spot b, Spot c) {
    return std::int64_t{b.x - a.x} * (c.y - a.y) > std::int64_t{b.y - a.y} * (c.x - a.x);
  };
  std::vector<Spot> hull;
  for (int half = 0; half < 2; ++half) {
    const std::size_t base = hull.size();
    for (const Spot spot : spots) {
      while (hull.size() >= base + 2 && !turnsLeft(hull[hull.size() - 2], hull.back(), spot))
        hull.pop_back();
      hull.push_back(spot);
    }
    std::ranges::reverse(spots);
  }
  return hull;
}

/// An arrow between the rims of two dots. It leaves at the angle `bow` to the straight line.
std::string arrowPath(Spot from, Spot to, double bow) {
  const double dx = to.x - from.x;
  const double dy = to.y - from.y;
  const double length = std::hypot(dx, dy);
  const auto moved = [](Spot spot, double angle, double distance) {
    return spot + Spot{static_cast<int>(std::lround(distance * std::cos(angle))),
                       static_cast<int>(std::lround(distance * std::sin(angle)))};
  };
  const double angle = std::atan2(dy, dx);

  const Spot tip = moved(to, angle + bow, length > 16 ? -6 : -3);
  return "M" + moved(from, angle - bow, 4).str() + "Q" +
         moved(from, angle - bow, length / 2).str() + " " + tip.str() + "M" +
         moved(tip, angle + bow - 0.45, -5).str() + "L" + tip.str() + " " +
         moved(tip, angle + bow + 0.45, -5).str();
}

std::string styleOf(const Arrow& arrow) {
  return std::string("arrow") + (arrow.isFlow ? "" : " reuse") + (arrow.isSent ? " sent" : "") +
         (arrow.isBroken ? " broken" : "");
}

class Painter {
public:
  Painter(const Scene& scene, const Look& look, Layout layout)
      : scene_(scene), look_(look), layout_(std::move(layout)), drawing_(layout_.backdrop) {}

  Drawing run() {
    paintTiles();
    paintArrows();
    for (const auto& [k, dot] : layout_.dots) paintDot(k, dot.spot);
    return drawing_;
  }

private:
  /// Tiles that start in the same step have the same colour.
  void paintTiles() {
    std::map<int, int> starts;
    for (const Instance& instance : scene_.instances) {
      int& start = starts.try_emplace(instance.tile, instance.step).first->second;
      start = std::min(start, instance.step);
    }
    starts.erase(-1);
    std::set<int> waves;
    for (const auto& entry : starts) waves.insert(entry.second);
    std::map<std::pair<int, int>, std::vector<Spot>> slices;
    for (const auto& [k, dot] : layout_.dots)
      if (const int tile = scene_.instances[k].tile; tile >= 0)
        slices[{tile, dot.plane}].push_back(dot.spot);
    for (const auto& [slice, spots] : slices) {
      std::string points;
      for (const Spot spot : convexHull(spots)) points += spot.str() + " ";
      const std::string colour = distinctColour(
          static_cast<int>(std::distance(waves.begin(), waves.find(starts[slice.first]))));
      drawing_.add(
          tag("polygon",
              {{"class", "tile"}, {"points", points}, {"fill", colour}, {"stroke", colour}}));
    }
  }

  /// For each statement, one of the instances that the most arrows end at.
  [[nodiscard]] std::set<int> typicalEnds(const std::vector<Arrow>& arrows) const {
    std::map<int, int> degrees;
    for (const Arrow& arrow : arrows) ++degrees[arrow.to];
    std::map<int, std::map<int, std::vector<int>>> byStatement;
    for (const auto& [k, degree] : degrees)
      byStatement[scene_.instances[k].statement][degree].push_back(k);
    std::set<int> ends;
    for (const auto& entry : byStatement) {
      const std::vector<int>& busiest = entry.second.rbegin()->second;
      ends.insert(busiest[busiest.size() * (2 * ends.size() + 3) / (2 * byStatement.size() + 4)]);
    }
    return ends;
  }

  /// Where they would cover the picture, only a few are shown at first.
  void paintArrows() {
    constexpr double legible = 12'000;
    std::vector<Arrow> arrows;
    for (const Arrow& arrow : scene_.arrows)
      if (layout_.dots.contains(arrow.from)) arrows.push_back(arrow);
    const std::set<int> ends = typicalEnds(arrows);
    double ink = 0;
    double inkOfFlows = 0;
    double inkOfMessages = 0;
    for (const Arrow& arrow : arrows) {
      const Spot from = layout_.dots.at(arrow.from).spot;
      const Spot to = layout_.dots.at(arrow.to).spot;
      const double length = std::max(std::hypot(to.x - from.x, to.y - from.y), 30.0);
      ink += length;
      inkOfFlows += arrow.isFlow ? length : 0;
      inkOfMessages += arrow.isSent ? length : 0;
    }
    for (const Arrow& arrow : arrows) {
      const bool isTypical = (arrow.isSent   ? inkOfMessages
                              : arrow.isFlow ? inkOfFlows
                                             : ink) <= legible ||
                             ends.contains(arrow.to);
      const bool isNow = scene_.instances[arrow.to].step + 1 == look_.step;
      const bool isShown = look_.step > 0 ? isNow : isTypical;
      if (!isShown && !arrow.isBroken && !look_.isInteractive) continue;
      std::vector<Attribute> attributes = {
          {"class", styleOf(arrow) + (isShown || arrow.isBroken ? "" : " off")},
          {"d", pathOf(arrow)}};
      if (look_.isInteractive)
        append(attributes, {{"data-ends", Spot{arrow.from, arrow.to}.str()},
                            {"data-typical", isTypical ? 1 : 0}});
      drawing_.add(tag("path", attributes));
    }
  }

  /// A long arrow bows round the dots between its ends, and widely if all stand in one line.
  std::string pathOf(const Arrow& arrow) {
    const Spot from = layout_.dots.at(arrow.from).spot;
    const Spot to = layout_.dots.at(arrow.to).spot;
    const double length = std::hypot(to.x - from.x, to.y - from.y);
    if (length <= 1.7 * layout_.spacing) return arrowPath(from, to, 0);
    if (!layout_.isLine) return arrowPath(from, to, std::min(0.35, 24 / length));
    const int height = static_cast<int>(length / 7);
    drawing_.cover(from + Spot{0, to.x > from.x ? -height : height}, 6);
    return arrowPath(from, to, 0.6);
  }

  void paintDot(int k, Spot spot) {
    const Instance& instance = scene_.instances[k];
    const int step = instance.step + 1;
    std::string style = instance.isCertain ? "dot" : "dot maybe";
    if (look_.step > 0 && step >= look_.step) style += step == look_.step ? " now" : " later";
    std::vector<Attribute> attributes = {{"class", style},
                                         {"cx", spot.x},
                                         {"cy", spot.y},
                                         {"r", 4},
                                         {"fill", colourOf(scene_, instance, look_.colouring)}};
    if (look_.isInteractive) {
      std::vector<std::string> colours;
      colours.reserve(colouringNames.size());
      for (int c = 0; c < count(colouringNames); ++c)
        colours.push_back(colourOf(scene_, instance, static_cast<Colouring>(c)));
      append(attributes,
             {{"data-instance", k}, {"data-step", step}, {"data-colours", join(colours, " ")}});
    }
    drawing_.cover(spot, 10);
    drawing_.add(tag("circle", attributes, tag("title", {}, escaped(titleOf(instance)))));
  }

  [[nodiscard]] std::string titleOf(const Instance& instance) const {
    const Statement& statement = scene_.region->statements[instance.statement];
    const std::string counters = valuesText(listOf(statement.counters, &Counter::name),
                                            instance.point, count(scene_.parameters));
    return statement.name() + "[" + counters + "], step " + std::to_string(instance.step + 1) +
           (instance.tile < 0 ? "" : ", tile " + std::to_string(instance.tile + 1)) +
           (instance.owner < 0 ? "" : ", rank " + std::to_string(instance.owner));
  }

  const Scene& scene_;
  const Look& look_;
  Layout layout_;
  Drawing drawing_;
};

} // namespace

std::vector<Panel> panelsOf(const Scene& scene, const Figure& figure, const Look& look) {
  std::vector<int> statements = figure.statements;
  std::ranges::sort(statements);
  const auto names = listOf(statements, [&](int s) { return scene.region->statements[s].name(); });
  std::vector<Panel> panels;
  const auto add = [&](const char* where, const std::vector<Axis>& axes, Place Instance::* space) {
    if (axes.empty()) return;
    panels.push_back({join(names, ", ") + where,
                      Painter(scene, look, layOut(scene, figure, axes, space)).run()});
  };
  add(" in the source", figure.sourceAxes, &Instance::source);
  add(" after the mapping", figure.targetAxes, &Instance::target);
  return panels;
}

Drawing shapeKey(const Scene& scene) {
  Drawing key;
  const auto add = [&key](const std::string& sample, std::string_view meaning) {
    Drawing entry;
    entry.add(sample);
    entry.label({34, 0}, meaning, "key");
    key.place(entry, {key.width(), 0});
  };
  const auto addArrow = [&](bool Arrow::* kind, bool value, const Arrow& sample,
                            std::string_view meaning) {
    if (std::ranges::count(scene.arrows, value, kind) > 0)
      add(tag("path",
              {{"class", styleOf(sample) + " sample"}, {"d", arrowPath({0, -4}, {34, -4}, 0)}}),
          meaning);
  };
  addArrow(&Arrow::isFlow, true, {}, "a value flows");
  addArrow(&Arrow::isFlow, false, {.isFlow = false}, "overwritten by");
  addArrow(&Arrow::isSent, true, {.isSent = true}, "to another rank");
  addArrow(&Arrow::isBroken, true, {.isBroken = true}, "broken");
  if (isTelling(scene, Colouring::Tile))
    add(tag("polygon",
            {{"class", "tile"}, {"points", "10,-4 20,-4"}, {"stroke", distinctColour(0)}}),
        "tiles; those of one colour start together");
  return key;
}

std::vector<std::string> remarksOn(const Scene& scene) {
  const std::string sizes =
      valuesText(listOf(scene.region->parameters, &Parameter::name), scene.parameters);
  std::vector<std::string> remarks = {(sizes.empty() ? "" : "With " + sizes + ": ") +
                                      counted(count(scene.instances), "instance") + " in " +
                                      counted(scene.steps, "step") + "."};
  append(remarks, scene.notes);
  return remarks;
}

} // namespace polyloom::view
