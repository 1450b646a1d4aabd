// Accessor classes, as numerical programs have them.
#pragma once

#include <memory>
#include <vector>

template <class T>
class Matrix {
public:
  Matrix(std::size_t rows, std::size_t columns) : rows_(rows), columns_(columns), cells_(rows * columns) {}
  T& operator()(std::size_t i, std::size_t j) { return cells_[i * columns_ + j]; }
  T operator()(std::size_t i, std::size_t j) const { return cells_[i * columns_ + j]; }
  std::size_t rows() const { return rows_; }
  std::size_t columns() const { return columns_; }
  T* data() { return cells_.data(); }

private:
  std::size_t rows_, columns_;
  std::vector<T> cells_;
};

// Its first subscript is the fastest, and it has a border.
class Field {
public:
  Field(int n, double step) : n_(n), step_(step), cells_(new double[(n + 2) * (n + 2)]()) {}
  double& at(int i, int j) { return cells_[index(i, j)]; }
  const double& at(int i, int j) const { return cells_[index(i, j)]; }
  int size() const { return n_; }
  double step() const { return step_; }

private:
  int index(int i, int j) const { return (j + 1) * (n_ + 2) + i + 1; }

  int n_;
  double step_;
  std::unique_ptr<double[]> cells_;
};

template <int Width>
class Image {
public:
  int* operator[](int row) { return pixels_[row]; }

private:
  int pixels_[Width][Width] = {};
};

// Its subscripts wrap around, so they are not linear.
class Ring {
public:
  explicit Ring(int n) : cells_(n, 1.5) {}
  double& operator[](std::size_t k) { return cells_[k % cells_.size()]; }

private:
  std::vector<double> cells_;
};

// The loop that fills it can reach its width.
class Table {
public:
  int& operator()(int i, int j) { return cells_[i * width_ + j]; }
  int& width() { return width_; }

private:
  int width_ = 200;
  std::vector<int> cells_ = std::vector<int>(50000);
};

struct View {
  double* cells;
  int stride;
  double& operator()(int i, int j) const { return cells[i * stride + j]; }
};
