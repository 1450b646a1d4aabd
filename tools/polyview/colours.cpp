#include "picture.hpp"

#include <set>

namespace polyloom::view {
namespace {

int numberOf(const Instance& instance, Colouring colouring) {
  return std::array{instance.statement, instance.tile, instance.owner,
                    instance.step}[static_cast<int>(colouring)];
}

std::string colourOfNumber(const Scene& scene, int number, Colouring colouring) {
  if (colouring != Colouring::Step) return distinctColour(number);
  return "hsl(" + std::to_string(250 - 250 * number / std::max(scene.steps - 1, 1)) + ",70%,42%)";
}

std::string meaningOf(const Scene& scene, int number, Colouring colouring) {
  switch (colouring) {
  case Colouring::Statement: {
    const Statement& statement = scene.region->statements[number];
    return statement.name() + " (line " + std::to_string(statement.line) + ")" +
           (scene.mappings.empty() ? "" : " " + scene.mappings[number]);
  }
  case Colouring::Owner: return number < 0 ? "not distributed" : "rank " + std::to_string(number);
  case Colouring::Tile: return number < 0 ? "in no tile" : "tile " + std::to_string(number + 1);
  case Colouring::Step: break;
  }
  return "step " + std::to_string(number + 1);
}

} // namespace

std::string distinctColour(int index) {
  constexpr std::array colours = {"#1f6fb2", "#e07b00", "#1a936f", "#b5449b", "#7a5c2e",
                                  "#5b4fcf", "#8a9a00", "#00a0b8", "#39424e"};
  return index < 0 ? "#9aa0a6" : colours[index % colours.size()];
}

std::string colourOf(const Scene& scene, const Instance& instance, Colouring colouring) {
  return colourOfNumber(scene, numberOf(instance, colouring), colouring);
}

bool isTelling(const Scene& scene, Colouring colouring) {
  return std::ranges::any_of(scene.instances, [&](const Instance& instance) {
    return numberOf(instance, colouring) >= 0;
  });
}

Drawing colourKey(const Scene& scene, Colouring colouring) {
  constexpr int widest = 760;
  constexpr int samples = 6;
  std::set<int> used;
  for (const Instance& instance : scene.instances) used.insert(numberOf(instance, colouring));
  const bool isSampled = colouring == Colouring::Step || colouring == Colouring::Tile;
  const std::vector<int> numbers(used.begin(), used.end());
  const int shown = isSampled ? std::min(samples, count(numbers)) : count(numbers);
  Drawing key;
  Spot next;
  for (int k = 0; k < shown; ++k) {
    const int number = numbers[k * (count(numbers) - 1) / std::max(shown - 1, 1)];
    Drawing entry;
    entry.add(
        tag("circle",
            {{"cx", 6}, {"cy", -4}, {"r", 5}, {"fill", colourOfNumber(scene, number, colouring)}}));
    entry.label({16, 0}, meaningOf(scene, number, colouring), "key");
    if (next.x > 0 && next.x + entry.width() > widest) next = {0, next.y + entry.height()};
    key.place(entry, next);
    next.x += entry.width() + 12;
  }
  return key;
}

} // namespace polyloom::view
