#include "emit/lines.hpp"

#include <gtest/gtest.h>

namespace polyloom {

TEST(FortranLines, NoContinuationLineStartsAStatement) {
  FortranLines lines({.isFixed = true, .lineLength = 72}, "");
  const std::string statement = std::string(40, 'x') + " = 1";
  lines.add(statement + "; " + statement);
  EXPECT_EQ(lines.text(), "      " + statement + ";\n      " + statement + "\n");
}

} // namespace polyloom
