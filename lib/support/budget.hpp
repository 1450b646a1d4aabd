#pragma once

#include <cstdint>
#include <stdexcept>

namespace polyloom {

class OutOfBudget : public std::runtime_error {
public:
  OutOfBudget() : std::runtime_error("the work budget ran out") {}
};

/// Work that a computation may still do. It is counted in operations on rows of numbers, not in
/// seconds, so that no result depends on the load. A million is about 50 ms.
class Budget {
public:
  explicit Budget(std::int64_t operations) : left_(operations) {}

  void spend(std::int64_t operations) {
    left_ -= operations;
    if (left_ < 0) throw OutOfBudget();
  }
  [[nodiscard]] std::int64_t left() const { return left_; }

private:
  std::int64_t left_;
};

} // namespace polyloom
