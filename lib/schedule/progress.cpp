#include "schedule/progress.hpp"

namespace polyloom {

Progress::Progress(int parameters, int depth)
    : parameters_(parameters), depth_(depth), free_(identityMatrix(depth)) {}

void Progress::add(const Affine& row) {
  if (determines(row)) return;
  Vector& coefficients = rows_.emplace_back(depth_);
  for (int c = 0; c < depth_; ++c) coefficients[c] = row[parameters_ + c];
  free_ = kernel(rows_, depth_);
}

void Progress::addEqualities(const Set& domain) {
  if (count(domain.pieces()) != 1) return;
  for (const Affine& equality : domain.pieces()[0].system().equalities)
    if (equality.size() <= domain.dims()) add(equality);
}

int Progress::determinedDepth() const {
  int depth = 0;
  while (depth < depth_ &&
         std::ranges::all_of(free_, [&](const Vector& step) { return step[depth].isZero(); }))
    ++depth;
  return depth;
}

bool Progress::determines(const Affine& form) const {
  return std::ranges::all_of(slopes(form), &Int::isZero);
}

int Progress::rankLeft(const std::vector<Affine>& forms) const {
  Matrix matrix;
  for (const Affine& form : forms) matrix.push_back(slopes(form));
  return rank(matrix);
}

Vector Progress::slopes(const Affine& form) const {
  Vector result(free_.size());
  for (int f = 0; f < count(free_); ++f)
    for (int c = 0; c < depth_; ++c) result[f] += form[parameters_ + c] * free_[f][c];
  return result;
}

} // namespace polyloom
