#include "transform/spacetime.hpp"

#include "support/ranges.hpp"

#include <stdexcept>

namespace polyloom {
namespace {

Affine rowOf(const Vector& columns, int parameters) {
  const int depth = count(columns) - parameters - 1;
  Affine row(columns.back());
  for (int k = 0; k < parameters; ++k) row.set(k, columns[depth + k]);
  for (int k = 0; k < depth; ++k) row.set(parameters + k, columns[k]);
  return row;
}

RationalMatrix times(const RationalMatrix& a, const RationalMatrix& b) {
  return inLowestTerms({product(a.numerators, b.numerators), a.denominator * b.denominator});
}

} // namespace

Vector columnsOf(const Affine& row, int parameters, int depth) {
  Vector columns;
  for (int k = 0; k < depth; ++k) columns.push_back(row[parameters + k]);
  for (int k = 0; k < parameters; ++k) columns.push_back(row[k]);
  columns.push_back(row.constant());
  return columns;
}

RationalMatrix madeSquare(RationalMatrix matrix, int width) {
  for (int k = count(matrix.numerators); k < width; ++k)
    matrix.numerators.emplace_back(width)[k] = matrix.denominator;
  return matrix;
}

void appendRow(StatementMap& map, const Affine& row, const Int& denominator, Quality quality) {
  const Int common = lcm(map.denominator, denominator);
  for (Affine& outer : map.rows) outer *= floorDiv(common, map.denominator);
  map.rows.push_back(floorDiv(common, denominator) * row);
  map.qualities.push_back(quality);
  map.denominator = common;
}

// A dependent loop is y = r x. With x = T⁻¹ t, its combination is r T⁻¹.
SpaceTime spaceTimeOf(const StatementMap& map, int parameters, int depth) {
  SpaceTime result{.matrix = {.denominator = map.denominator}};
  Matrix linearParts;
  Matrix dependent;
  for (const Affine& row : map.rows) {
    Vector columns = columnsOf(row, parameters, depth);
    linearParts.emplace_back(columns.begin(), columns.begin() + depth);
    const bool isIndependent = rank(linearParts) == count(linearParts);
    if (!isIndependent) linearParts.pop_back();
    result.isIndependent.push_back(isIndependent);
    (isIndependent ? result.matrix.numerators : dependent).push_back(std::move(columns));
  }
  result.matrix = inLowestTerms(madeSquare(std::move(result.matrix), depth + parameters + 1));
  std::optional<RationalMatrix> inverted = inverse(result.matrix);
  if (count(linearParts) < depth || !inverted)
    throw std::logic_error("a mapping of too low a rank has no space-time matrix");
  result.inverse = std::move(*inverted);
  for (const Vector& row : dependent)
    result.combinations.push_back(times({Matrix(1, row), map.denominator}, result.inverse));
  return result;
}

StatementMap mapOf(const SpaceTime& spaceTime, int parameters) {
  const RationalMatrix& matrix = spaceTime.matrix;
  auto independent = matrix.numerators.begin();
  auto combination = spaceTime.combinations.begin();
  StatementMap map;
  for (const bool isIndependent : spaceTime.isIndependent) {
    const auto [rows, denominator] =
        isIndependent ? RationalMatrix{Matrix(1, *independent++), matrix.denominator}
                      : times(*combination++, matrix);
    appendRow(map, rowOf(rows.front(), parameters), denominator, Quality::Unknown);
  }
  return map;
}

} // namespace polyloom
