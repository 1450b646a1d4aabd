#include "emit/directives.hpp"
#include "emit/fortran/printer.hpp"

#include <utility>

// Column s mod 256 of `done` holds the last step that the stage before stage s has done. Stages end
// in order and leave their columns as they found them, so 255 may run at once.

namespace polyloom {
namespace {

constexpr const char* lastStep = "2_8**62";

} // namespace

std::string FortranPrinter::slot(int ahead) const {
  const std::string stage = variables_.own("stage") + (ahead > 0 ? " + 1" : "");
  return variables_.own("done") + "(0, " + variables_.call("iand", {stage, "255_8"}) + ")";
}

void FortranPrinter::waitFor(const std::string& step, FortranLines& lines) const {
  const std::string tries = variables_.own("tries");
  const std::string seen = variables_.own("seen");
  lines.enter("do " + tries + " = 1, " + lastStep);
  lines.add("!$omp atomic read");
  lines.add(seen + " = " + slot(0));
  lines.add("if (" + seen + " >= " + step + ") exit");
  lines.add("if (" + tries + " > 30000) " + seen + " = " + variables_.own("yield") + "()");
  lines.leave("end do");
  lines.add("!$omp flush");
}

void FortranPrinter::post(const std::string& step, FortranLines& lines) const {
  lines.add("!$omp flush");
  lines.add("!$omp atomic write");
  lines.add(slot(1) + " = " + step);
}

void FortranPrinter::pipeline(const Code& code, const std::string& control, FortranLines& lines) {
  const std::string done = variables_.own("done");
  const std::string yield = variables_.own("yield");
  const std::vector<std::string> own = {variables_.own("stage"), variables_.own("tries"),
                                        variables_.own("seen")};
  lines.enter("block");
  lines.declare("!$ integer(4), external", {"omp_get_max_threads"});
  lines.declare(FortranVariables::type, {done + "(0:7, 0:255)", join(own, ", ")});
  lines.enter("interface");
  lines.enter("integer(4) function " + yield + "() bind(c, name='sched_yield')");
  lines.leave("end function");
  lines.leave("end interface");
  lines.add(done + " = -" + lastStep);
  lines.add(done + "(0, 0) = " + lastStep);
  const std::string threads = variables_.call("min", {"omp_get_max_threads()", "255_4"});
  onThreads(pipelineClauses(code, plan_, variables_, threads), own, lines,
            [&](FortranLines& inner) {
              inner.enter("do " + control);
              inner.add(own[0] + " = " + stageOf(code, variables_));
              contents(code.children[0], inner);
              waitFor(lastStep, inner);
              inner.add(slot(0) + " = -" + lastStep);
              post(lastStep, inner);
              inner.leave("end do");
            });
  lines.leave("end block");
}

void FortranPrinter::pacedLoop(const Code& code, const std::string& control, FortranLines& lines) {
  const std::string step = variables_.wideValue(code.lastOfIteration()).text;
  lines.enter("do " + control);
  const std::string test = waitCondition(code, variables_);
  if (!test.empty()) lines.enter("if (" + test + ") then");
  waitFor(step, lines);
  if (!test.empty()) lines.leave("end if");
  contents(code.children[0], lines);
  post(step, lines);
  lines.leave("end do");
}

} // namespace polyloom
