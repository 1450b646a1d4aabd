#include "emit/fortran/printer.hpp"
#include "emit/fortran/replacement.hpp"
#include "mpi/calls.hpp"
#include "mpi/outlined.hpp"
#include "support/text.hpp"

// The routines of a region stand at the end of the file. The user's code comes before them, so they
// are external.
namespace polyloom {
namespace {

/// Declares routines that take a list of values.
std::string declarationOf(const std::vector<std::string>& routines, const Naming& naming) {
  return "procedure(" + naming.support("routine") + "), bind(c) :: " + join(routines, ", ");
}

class FortranRoutines {
public:
  FortranRoutines(const Outlined& parts, const Program& program, const Naming& naming)
      : parts_(parts), program_(program), naming_(naming), runtime_(naming.runtime),
        values_(naming.own("values")) {}

  [[nodiscard]] std::string write() const {
    FortranLines lines(program_.form, "");
    std::vector<std::string> routines;
    for (const Worker& worker : parts_.workers) {
      writeWorker(worker, lines);
      routines.push_back(worker.name);
    }
    for (const Caller& set : parts_.sets) {
      open(set.name + "(" + values_ + ") bind(c)", set.purpose, lines);
      writeBody(set, lines);
      routines.push_back(set.name);
    }
    open(parts_.driver.name + "(" + values_ + ") bind(c)", parts_.driver.purpose, lines);
    lines.add(declarationOf(routines, naming_));
    for (int k = 0; k < count(parts_.operands); ++k)
      lines.declare(fortranType(parts_.operands[k].type), {naming_.sample(k)});
    writeBody(parts_.driver, lines);
    const std::string box = naming_.own("limits");
    open(parts_.measure.name + "(" + values_ + ", " + box + ")", parts_.measure.purpose, lines);
    lines.declare("integer(8)", {box + "(*)"});
    writeBody(parts_.measure, lines);
    return lines.text();
  }

private:
  void open(const std::string& heading, const std::string& purpose, FortranLines& lines) const {
    lines.addVerbatim("\n");
    lines.comment(purpose);
    lines.enter("recursive subroutine " + heading);
    lines.add("use " + naming_.support("regions"));
    lines.add("implicit none");
    lines.declare("integer(" + naming_.support("long") + ")", {values_ + "(0:*)"});
  }

  /// Hands the arrays to an internal subroutine with the loops: a compiler may assume that its
  /// dummy arguments do not overlap, which it may not of pointers.
  void writeWorker(const Worker& worker, FortranLines& lines) const {
    open(worker.name + "(" + values_ + ") bind(c)", worker.purpose, lines);
    std::vector<std::string> arguments = {values_};
    for (const Operand& operand : parts_.operands) {
      arguments.push_back(naming_.own("at" + std::to_string(count(arguments))));
      lines.declare(fortranType(operand.type) + ", pointer" +
                        (operand.isValue() ? "" : ", contiguous"),
                    {arguments.back() + (operand.isValue() ? "" : "(:)")});
    }
    for (int k = 0; k < count(parts_.operands); ++k)
      lines.add("call " + naming_.support("point") + "(" +
                naming_.item(naming_.support("data"), k) + ", " + arguments[k + 1] +
                (parts_.operands[k].isValue() ? ")" : ", [1])"));
    lines.add("call " + naming_.own("loops") + "(" + join(arguments, ", ") + ")");
    lines.leave();
    lines.enter("contains");
    writeLoops(worker, lines);
    lines.leave("end subroutine");
  }

  void writeLoops(const Worker& worker, FortranLines& lines) const {
    std::vector<std::string> dummies = {values_};
    std::vector<std::string> layout;
    for (const Operand& operand : parts_.operands) {
      dummies.push_back(operand.name);
      append(layout, operand.layout);
    }
    lines.enter("recursive subroutine " + naming_.own("loops") + "(" + join(dummies, ", ") + ")");
    lines.declare("integer(8)", {values_ + "(0:*)"});
    for (const Operand& operand : parts_.operands)
      lines.declare(fortranType(operand.type) + (operand.isValue() ? ", value" : ""),
                    {operand.name + (operand.isValue() ? "" : "(0:*)")});
    lines.declare("integer(8)", layout);
    for (int k = 0; k < count(parts_.operands); ++k)
      for (int d = 0; d < parts_.operands[k].rank; ++d)
        lines.add(parts_.operands[k].layout[d] + " = " + naming_.support("layout") + "(" +
                  std::to_string(d) + ", " + std::to_string(k) + ")");
    // The `print` keeps compilers from warning of what a stage does not use.
    for (const Operand& operand : parts_.operands)
      if (!operand.isValue()) dummies[&operand - parts_.operands.data() + 1] += "(0)";
    dummies[0] += "(0)";
    append(dummies, layout);
    lines.add("if (.false.) print *, " + join(dummies, ", "));
    Region region = worker.region;
    for (Array& array : region.arrays)
      if (std::ranges::count(parts_.operands, array.name, &Operand::name) == 0)
        array.element.clear();
    FortranLines failure = lines.nested(0);
    failure.add("call " + naming_.support("fail") + "()");
    lines.addVerbatim(
        fortranReplacement(region, worker.plan, worker.kernel, failure.text(), program_, runtime_));
    lines.leave("end subroutine");
  }

  void writeBody(const Caller& caller, FortranLines& lines) const {
    FortranVariables variables(caller.region, runtime_);
    FortranStatements statements(caller.region, program_.form, variables);
    const Kernel kernel;
    FortranStorage storage(kernel, variables);
    FortranLines body = lines.nested(0);
    std::vector<std::string> parameters;
    for (int p = 0; p < caller.region.parameterCount(); ++p)
      if (uses(caller.code, p))
        body.add(parameters.emplace_back(variables.name(p)) + " = " +
                 caller.region.parameters[p].text);
    if (parameters.empty()) body.add("if (.false.) print *, " + values_ + "(0)");
    const FortranPrinter::StatementWriter writer = [&](const Action& call, Lines& into) {
      into.add("call " + call.body.text + "(" +
               argumentsOf(call, variables, "[integer(8) :: ", "]") + ")");
    };
    const Plan plan;
    FortranPrinter(caller.region, plan, kernel, variables, statements, storage)
        .print(caller.code, writer, body);
    lines.declare(FortranVariables::type, parameters);
    lines.addVerbatim(body.text());
    lines.leave("end subroutine");
  }

  const Outlined& parts_;
  const Program& program_;
  const Naming& naming_;
  Runtime& runtime_;
  std::string values_;
};

} // namespace

PrintedRegion printedInFortran(const Region& region, const Plan& launch, const Outlined& parts,
                               const std::string& single, const Program& program,
                               const Naming& naming) {
  return {fortranReplacement(region, launch, parts.launch, single, program, naming.runtime,
                             {"use " + naming.support("regions"),
                              declarationOf({parts.driver.name}, naming),
                              "external :: " + parts.measure.name}),
          FortranRoutines(parts, program, naming).write()};
}

Additions startUpInFortran(const std::string& messengers, const Program& program,
                           const Naming& naming) {
  FortranLines top(program.form, "");
  top.addFreeForm(messengers);
  if (!program.start) return {.top = top.text()};
  FortranLines start(program.form, program.form.isFixed ? "" : "  ");
  start.enter("block");
  start.add("use " + naming.support("ranks") + ", only: " + naming.support("start"));
  start.add("call " + naming.support("start") + "()");
  start.leave("end block");
  return {.top = top.text(), .start = start.text()};
}

} // namespace polyloom
