#include "emit/fortran/tile_size.hpp"

#include "model/tree.hpp"

namespace polyloom {

void readTileSize(const std::string& name, int usual, const FortranVariables& variables,
                  FortranLines& lines) {
  const std::string text = variables.own("text");
  const std::string length = variables.own("length");
  const std::string found = variables.own("found");
  const std::string at = variables.own("at");
  const std::string unset = variables.own("unsetenv");
  const std::string unit = variables.own("unit");
  const std::string digit = "index('0123456789', " + text + "(" + at + ":" + at + "))";
  lines.enter("block");
  lines.add("use, intrinsic :: iso_fortran_env, only: " + unit + " => error_unit");
  lines.add("intrinsic :: achar, get_environment_variable, index, min");
  lines.declare("character(:), allocatable", {text});
  lines.declare("integer(4)", {length, found, at});
  lines.enter("interface");
  lines.enter("integer(4) function " + unset + "(name) bind(c, name='unsetenv')");
  lines.add("character :: name(*)");
  lines.leave("end function");
  lines.leave("end interface");
  lines.add("call get_environment_variable('POLYLOOM_TILE', length=" + length +
            ", status=" + found + ")");
  lines.add("allocate (character(" + length + ") :: " + text + ")");
  lines.add("if (" + length + " > 0) call get_environment_variable('POLYLOOM_TILE', " + text + ")");
  lines.add(name + " = 0");
  lines.enter("do " + at + " = 1, " + length);
  lines.add(name + " = min(10 * " + name + " + " + digit + " - 1, " +
            std::to_string(largestTileSize) + "_8)");
  lines.add("if (" + digit + " == 0) " + name + " = 0");
  lines.add("if (" + digit + " == 0) exit");
  lines.leave("end do");
  lines.enter("if (" + found + " == 0 .and. " + name + " == 0) then");
  lines.add("write (" + unit +
            ", '(3a)') 'polyloom: POLYLOOM_TILE is not ', 'a positive integer; ', 'using the "
            "default size'");
  lines.add(found + " = " + unset + "('POLYLOOM_TILE' // achar(0))");
  lines.leave("end if");
  lines.add("if (" + name + " == 0) " + name + " = " + std::to_string(usual));
  lines.leave("end block");
}

} // namespace polyloom
