#include "picture.hpp"

#include <array>

namespace polyloom::view {
namespace {

/// The values on one axis and their cells. Long gaps are shortened.
struct Scale {
  Axis axis;
  std::map<Int, int> cells;

  [[nodiscard]] int last() const { return cells.empty() ? 0 : cells.rbegin()->second; }

  void spread() {
    constexpr int longestGap = 3;
    Int unit = 0;
    for (const auto& entry : cells) unit = gcd(unit, entry.first - cells.begin()->first);
    int cell = 0;
    std::optional<Int> before;
    for (auto& [value, own] : cells) {
      if (before)
        cell +=
            static_cast<int>(std::min(floorDiv(value - *before, unit), Int(longestGap)).small());
      own = cell;
      before = value;
    }
  }
};

enum Direction : std::uint8_t { Up, Back, Right };
using Cell = std::array<int, 3>;

/// The cells between two corners.
struct Extent {
  Cell low;
  Cell high;

  void widen(const Cell& cell) {
    for (int d = 0; d < 3; ++d) {
      low[d] = std::min(low[d], cell[d]);
      high[d] = std::max(high[d], cell[d]);
    }
  }
};

class Arranger {
public:
  Arranger(const Scene& scene, const Figure& figure, const std::vector<Axis>& axes,
           Place Instance::* space)
      : isDeep_(axes.size() == 3) {
    std::vector<int> members;
    for (int k = 0; k < count(scene.instances); ++k)
      if (contains(figure.statements, scene.instances[k].statement)) members.push_back(k);
    std::ranges::stable_sort(members, {}, [&](int k) { return scene.instances[k].statement; });
    for (int a = 0; a < count(axes); ++a) {
      Scale& scale = scales_[3 - count(axes) + a];
      scale.axis = axes[a];
      for (const int k : members)
        if (const Place& place = scene.instances[k].*space; place.contains(axes[a].name))
          scale.cells[place.at(axes[a].name)];
      scale.spread();
    }
    constexpr int mostPlanes = 12;
    if (count(scales_[Up].cells) > mostPlanes)
      std::swap(scales_[Up], *std::ranges::min_element(scales_, {}, &Scale::last));
    for (const int k : members) {
      const Instance& instance = scene.instances[k];
      const Cell cell = cellOf(instance.*space, instance.statement > figure.statements[0]);
      occupants_[cell].push_back(k);
      planes_.try_emplace(cell[Up], Extent{cell, cell}).first->second.widen(cell);
    }
  }

  Layout run() {
    if (occupants_.empty()) return {};
    chooseSpacing();
    Layout layout{.spacing = across_, .isLine = scales_[Back].cells.empty()};
    for (const auto& [cell, occupants] : occupants_) {
      for (int k = 0; k < count(occupants); ++k) {
        const int shift = (2 * k + 1 - count(occupants)) * dotGap / 2;
        layout.dots[occupants[k]] = {
            spotOf(cell) + (isDeep_ ? Spot{shift, 0} : Spot{0, -shift * 3 / 2}), cell[Up]};
      }
    }
    drawPlanes(layout.backdrop);
    drawAxes(layout.backdrop);
    return layout;
  }

private:
  static constexpr int dotGap = 10;

  [[nodiscard]] Cell cellOf(const Place& place, bool isLate) const {
    Cell cell{};
    for (int d = 0; d < 3; ++d) {
      const Scale& scale = scales_[d];
      if (const auto value = place.find(scale.axis.name); value != place.end())
        cell[d] = scale.cells.at(value->second);
      else if (!scale.cells.empty())
        cell[d] = isLate ? scale.last() + 1 : -1;
    }
    return cell;
  }

  void chooseSpacing() {
    int crowd = 1;
    for (const auto& entry : occupants_) crowd = std::max(crowd, count(entry.second));
    const int least = (isDeep_ ? crowd : 1) * dotGap + 8;
    const int widest = std::max(scales_[Right].last(), scales_[Back].last()) + 1;
    across_ = std::clamp(560 / widest, least, least + 16);
    back_ = isDeep_ ? Spot{13, -13} : Spot{0, -std::max(crowd * (dotGap + 6), 30)};
    for (auto upper = std::next(planes_.begin()); upper != planes_.end(); ++upper) {
      const int overlap = std::prev(upper)->second.high[Back] - upper->second.low[Back];
      rise_ = std::max(rise_, -back_.y * overlap + 34);
    }
  }

  [[nodiscard]] Spot spotOf(const Cell& cell) const {
    return {cell[Right] * across_ + cell[Back] * back_.x, cell[Back] * back_.y - cell[Up] * rise_};
  }

  /// Of the plate under some cells: near left, near right, far right, far left.
  [[nodiscard]] std::array<Spot, 4> cornersOf(const Extent& extent) const {
    const auto& [low, high] = extent;
    const int side = across_ / 2 + 2;
    const Spot near = isDeep_ ? Spot{-10, 10} : Spot{0, -back_.y / 2 + 2};
    const Spot far{-near.x, -near.y};
    return {spotOf(low) + near + Spot{-side, 0},
            spotOf({low[Up], low[Back], high[Right]}) + near + Spot{side, 0},
            spotOf(high) + far + Spot{side, 0},
            spotOf({low[Up], high[Back], low[Right]}) + far + Spot{-side, 0}};
  }

  void drawPlanes(Drawing& drawing) const {
    for (const auto& [plane, extent] : planes_) {
      std::string points;
      for (const Spot corner : cornersOf(extent)) {
        points += corner.str() + " ";
        drawing.cover(corner, 4);
      }
      drawing.add(tag("polygon", {{"class", "plane"}, {"points", points}}));
      for (const auto& [value, cell] : scales_[Up].cells)
        if (cell == plane)
          drawing.label(cornersOf(extent)[3] + Spot{-14, 6},
                        scales_[Up].axis.label + " = " + value.str(), "axis", "end");
    }
  }

  /// Along the edges of the lowest plane.
  void drawAxes(Drawing& drawing) const {
    const Extent& extent = planes_.begin()->second;
    const std::array<Spot, 4> corners = cornersOf(extent);
    const auto ticks = [&](Direction d, int gap, Spot origin, Spot step, const char* anchor) {
      int free = extent.low[d];
      for (const auto& [value, cell] : scales_[d].cells) {
        if (cell < free || cell > extent.high[d]) continue;
        const int steps = cell - extent.low[d];
        drawing.label(origin + Spot{steps * step.x, steps * step.y}, value.str(), "tick", anchor);
        free = cell + 1 + (d == Right ? count(value.str()) * 7 / gap : 0);
      }
    };
    const Spot first = spotOf(extent.low);
    ticks(Right, across_, {first.x - (isDeep_ ? 12 : 0), corners[0].y + 13}, {across_, 0},
          "middle");
    drawing.label({(corners[0].x + corners[1].x) / 2, corners[0].y + 30}, scales_[Right].axis.label,
                  "axis", "middle");
    if (scales_[Back].cells.empty()) return;
    if (isDeep_) {
      ticks(Back, 1, {corners[1].x + 18, first.y + 6}, back_, "start");
      drawing.label(
          {(corners[1].x + corners[2].x) / 2 + 36, (corners[1].y + corners[2].y) / 2 + 14},
          scales_[Back].axis.label, "axis");
    } else {
      ticks(Back, 1, {corners[0].x - 5, first.y + 4}, back_, "end");
      drawing.label(corners[3] + Spot{-16, -8}, scales_[Back].axis.label, "axis");
    }
  }

  bool isDeep_;
  std::array<Scale, 3> scales_;
  std::map<Cell, std::vector<int>> occupants_;
  std::map<int, Extent> planes_;
  int across_ = 0;
  Spot back_;
  int rise_ = 34;
};

} // namespace

Layout layOut(const Scene& scene, const Figure& figure, const std::vector<Axis>& axes,
              Place Instance::* space) {
  return Arranger(scene, figure, axes, space).run();
}

} // namespace polyloom::view
