// Accessor classes for the arrays that the harness owns.
#pragma once

#include <cstddef>

template <class T>
class Matrix {
public:
  Matrix(T* cells, std::size_t rows, std::size_t columns)
      : cells_(cells), rows_(rows), columns_(columns) {}
  T& operator()(std::size_t i, std::size_t j) const { return cells_[i * columns_ + j]; }
  std::size_t rows() const { return rows_; }
  std::size_t columns() const { return columns_; }

private:
  T* cells_;
  std::size_t rows_, columns_;
};

template <class T>
struct Tensor {
  T& operator()(int i, int j, int k) const { return cells[(i * rows + j) * columns + k]; }
  T* cells;
  int layers, rows, columns;
};
