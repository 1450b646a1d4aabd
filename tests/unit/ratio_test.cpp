#include "samples.hpp"
#include "seeds.hpp"
#include "tile/ratio.hpp"

namespace polyloom {
namespace {

/// One parameter and two indices.
RatioTask randomRatioTask(Dice& dice) {
  RatioTask task{1, Set(3), {{dice.between(1, 3)}, {dice.between(1, 2)}}, identityMatrix(2)};
  task.axes[0][1] = dice.among({0, 0, 1, -1});
  Polyhedron piece(3);
  if (dice.chance(50)) {
    task.image = {samples::randomAffine(dice, 3, 2)};
    task.imageRatios = {{dice.between(1, 3)}};
  } else {
    piece.addInequality(samples::randomAffine(dice, 3, 2));
  }
  piece.addInequality(samples::randomAffine(dice, 3, 1));
  task.domain = piece;
  task.merges = dice.chance(50);
  return task;
}

/// `point`, of the task's space, in the variables of the tiling.
Vector inTiles(const RatioTask& task, const RatioTiling& tiling, const Vector& point,
               const Int& b) {
  Vector result = {b};
  if (!tiling.splits.empty()) append(result, {floorDiv(point[0], b), floorMod(point[0], b)});
  const Int skewed = point[1] + task.axes[0][1] * point[2];
  const Int height = task.ratios[0].factor * b;
  const Int width = task.ratios[1].factor * b;
  const Int column = floorMod(point[2], width);
  append(result, {floorDiv(skewed, height), floorDiv(point[2], width),
                  floorMod(skewed, height) - task.axes[0][1] * column, column});
  return result;
}

void checkTiledPoint(const RatioTask& task, const RatioTiling& tiling, const Vector& point,
                     const Int& b) {
  const Vector tiled = inTiles(task, tiling, point, b);
  const auto holds = [&](const Constraint& constraint) {
    const int sign = constraint.value.at(tiled).sign();
    return constraint.isEquality ? sign == 0 : sign >= 0;
  };
  int holders = 0;
  for (const RatioTiling::Piece& piece : tiling.pieces) {
    if (!std::ranges::all_of(piece.condition, holds)) continue;
    ++holders;
    if (task.image.empty()) continue;
    const Int& factor = task.imageRatios[0].factor;
    const Int value = task.image[0].at(point);
    EXPECT_TRUE(piece.scaledBlocks[0].at(tiled) == factor * floorDiv(value, factor * b));
    EXPECT_TRUE(piece.locals[0].at(tiled) == floorMod(value, factor * b));
  }
  const bool isInside = std::ranges::all_of(task.domain.pieces()[0].system().inequalities,
                                            [&](const Affine& row) { return row.at(point) >= 0; });
  EXPECT_EQ(holders, isInside ? 1 : 0);
}

TEST(RatioTiling, EachPointIsInOnePieceWithTheRightValue) {
  forEachSeed(60, [](Dice& dice) {
    const RatioTask task = randomRatioTask(dice);
    Budget budget(100'000);
    const RatioTiling tiling = tiledByRatio(task, budget);
    for (int b = 1; b <= 9; ++b)
      for (int k = 0; k < 40; ++k)
        checkTiledPoint(task, tiling,
                        {dice.between(-20, 20), dice.between(-20, 20), dice.between(-20, 20)}, b);
  });
}

} // namespace
} // namespace polyloom
