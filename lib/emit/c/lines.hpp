#pragma once

#include "emit/lines.hpp"

namespace polyloom {

class CLines : public Lines {
public:
  using Lines::Lines;

  void add(const std::string& line) override;
  void comment(const std::string& text) override;
};

} // namespace polyloom
