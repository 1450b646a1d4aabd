#include "steps.hpp"

#include "support/text.hpp"

#include <array>

namespace polyloom::view {
namespace {

constexpr int mostFigures = 12;
constexpr int mostInFigure = 6;
/// By the number of axes.
constexpr std::array usualWindows = {1, 16, 12, 6};
constexpr std::array largeWindows = {1, 64, 40, 12};

bool shareOutermostLoop(const Node& node, int a, int b) {
  if (node.kind == Node::Kind::Loop) return node.values.contains(a) && node.values.contains(b);
  return std::ranges::any_of(node.children,
                             [&](const Node& child) { return shareOutermostLoop(child, a, b); });
}

bool hasCountersOf(const Statement& deep, const Statement& other) {
  return std::ranges::all_of(other.counters, [&](const Counter& counter) {
    return std::ranges::count(deep.counters, counter.name, &Counter::name) > 0;
  });
}

} // namespace

void chooseFigures(Scene& scene, std::vector<int> statements, const Node& mapping, bool isLarge) {
  const std::vector<Statement>& all = scene.region->statements;
  std::vector<Figure>& figures = scene.figures;
  std::ranges::stable_sort(statements, std::greater(), [&](int s) { return all[s].depth(); });
  int outsideLoops = 0;
  int leftOut = 0;
  for (const int s : statements) {
    const auto home = std::ranges::find_if(figures, [&](const Figure& figure) {
      const int lead = figure.statements[0];
      return count(figure.statements) < mostInFigure && hasCountersOf(all[lead], all[s]) &&
             (commonDepth(all[lead], all[s]) > 0 || shareOutermostLoop(mapping, lead, s));
    });
    if (all[s].depth() == 0) {
      ++outsideLoops;
    } else if (home != figures.end()) {
      home->statements.push_back(s);
    } else if (count(figures) == mostFigures) {
      ++leftOut;
    } else {
      const int axes = std::min(all[s].depth(), 3);
      Figure& figure = figures.emplace_back(
          Figure{.statements = {s}, .window = (isLarge ? largeWindows : usualWindows)[axes]});
      for (int d = 0; d < axes; ++d)
        figure.sourceAxes.push_back({all[s].counters[d].name, all[s].counters[d].name});
    }
  }
  std::ranges::sort(figures, {}, [](const Figure& figure) { return figure.statements[0]; });
  if (outsideLoops > 0)
    scene.notes.push_back("Not drawn: " + counted(outsideLoops, "statement") + " outside loops.");
  if (leftOut > 0)
    scene.notes.push_back("Not drawn: " + counted(leftOut, "more statement") +
                          "; --statement selects others.");
}

} // namespace polyloom::view
