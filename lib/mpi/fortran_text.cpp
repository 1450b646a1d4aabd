#include "emit/fortran/printer.hpp"
#include "emit/fortran/replacement.hpp"
#include "mpi/printing.hpp"
#include "mpi/runtime.hpp"
#include "support/text.hpp"

// The routines form a module at the end of the file. The user's code comes before it, and so calls
// it through external subroutines.
namespace polyloom {
namespace {

/// Lays out text that is in free form, `indent` further in.
std::string inForm(std::string_view text, const SourceForm& form, const std::string& indent) {
  std::string result;
  std::string statement;
  std::string margin;
  for (const std::string_view line : linesOf(text)) {
    std::string_view own = trimmed(line);
    if (own.empty()) {
      result += "\n";
      continue;
    }
    if (statement.empty()) margin = indent + std::string(line.find_first_not_of(" \t"), ' ');
    FortranLines lines(form, margin);
    if (own.starts_with('!') && !own.starts_with("!$")) {
      lines.comment(std::string(trimmed(own.substr(1))));
    } else {
      if (own.starts_with('&')) own.remove_prefix(1);
      statement += own;
      if (statement.ends_with('&'))
        statement.pop_back();
      else
        lines.add(std::exchange(statement, {}));
    }
    result += lines.text();
  }
  return result;
}

void openExternal(const std::string& heading, const Naming& naming, FortranLines& lines) {
  lines.addVerbatim("\n");
  lines.enter("subroutine " + heading);
  lines.add("use " + naming.outer("module"));
  lines.add("implicit none");
}

class FortranRoutines {
public:
  FortranRoutines(const Outlined& parts, const Program& program, const Naming& naming,
                  Runtime& runtime)
      : parts_(parts), program_(program), naming_(naming), runtime_(runtime),
        values_(naming("values")) {}

  [[nodiscard]] std::string procedures() const {
    FortranLines lines(program_.form, "  ");
    for (const Worker& worker : parts_.workers) {
      writeAdapter(worker, lines);
      writeLoops(worker, lines);
    }
    for (const Caller& set : parts_.sets) {
      open(set.name, set.purpose, lines);
      writeBody(set, lines);
    }
    open(parts_.driver.name, parts_.driver.purpose, lines);
    for (int k = 0; k < count(parts_.operands); ++k) {
      const std::string sample = naming_("sample" + std::to_string(k));
      const Type& type = parts_.operands[k].type;
      lines.declare(fortranType(type) + ", parameter", {sample + " = " + fortranZero(type)});
      lines.declare("integer, parameter",
                    {naming_("size" + std::to_string(k)) + " = storage_size(" + sample + ") / 8"});
    }
    writeBody(parts_.driver, lines);
    return lines.text();
  }

  [[nodiscard]] std::string externals() const {
    FortranLines lines(program_.form, "");
    openExternal(parts_.measure.name + "(" + values_ + ", " + naming_("box") + ")", naming_, lines);
    lines.declare("integer(8)", {values_ + "(0:*)", naming_("box") + "(*)"});
    writeBody(parts_.measure, lines);
    writeRun(lines);
    return lines.text();
  }

private:
  void open(const std::string& name, const std::string& purpose, FortranLines& lines) const {
    lines.addVerbatim("\n");
    lines.comment(purpose);
    lines.enter("subroutine " + name + "(" + values_ + ") bind(c, name='')");
    lines.declare("integer(c_int64_t)", {values_ + "(0:*)"});
  }

  /// Compilers know that dummy arguments do not overlap, but not that pointers do not.
  void writeAdapter(const Worker& worker, FortranLines& lines) const {
    open(worker.name, worker.purpose, lines);
    std::vector<std::string> arguments = {values_};
    for (const Operand& operand : parts_.operands) {
      arguments.push_back("p" + std::to_string(count(arguments)));
      lines.declare(fortranType(operand.type) + ", pointer" +
                        (operand.isValue() ? "" : ", contiguous"),
                    {arguments.back() + (operand.isValue() ? "" : "(:)")});
    }
    for (int k = 0; k < count(parts_.operands); ++k)
      lines.add("call c_f_pointer(" + naming_.item(naming_("job%data"), k) + ", " +
                arguments[k + 1] + (parts_.operands[k].isValue() ? ")" : ", [1])"));
    lines.add("call " + worker.name + "_loops(" + join(arguments, ", ") + ")");
    lines.leave("end subroutine");
  }

  void writeLoops(const Worker& worker, FortranLines& lines) const {
    std::vector<std::string> dummies = {values_};
    std::vector<std::string> layout;
    for (const Operand& operand : parts_.operands) {
      dummies.push_back(operand.name);
      append(layout, operand.layout);
    }
    lines.enter("subroutine " + worker.name + "_loops(" + join(dummies, ", ") + ")");
    lines.declare("integer(8)", {values_ + "(0:*)"});
    for (const Operand& operand : parts_.operands)
      lines.declare(fortranType(operand.type) + (operand.isValue() ? ", value" : ""),
                    {operand.name + (operand.isValue() ? "" : "(0:*)")});
    lines.declare("integer(8)", layout);
    for (int k = 0; k < count(parts_.operands); ++k)
      for (int d = 0; d < parts_.operands[k].rank; ++d)
        lines.add(parts_.operands[k].layout[d] + " = " + naming_("job%layout(") +
                  std::to_string(d) + ", " + std::to_string(k) + ")");
    // A stage need not use them all.
    Region region = worker.region;
    for (const Operand& operand : parts_.operands)
      if (!operand.isValue()) dummies[&operand - parts_.operands.data() + 1] += "(0)";
    dummies[0] += "(0)";
    append(dummies, layout);
    lines.add("if (.false.) print *, " + join(dummies, ", "));
    for (Array& array : region.arrays)
      if (std::ranges::count(parts_.operands, array.name, &Operand::name) == 0)
        array.element.clear();
    FortranLines failure = lines.nested(0);
    failure.add("call " + naming_("fail") + "()");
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
      auto [arguments, lists, integers] = argumentsOf(call, variables);
      for (std::string& routine : arguments)
        routine = routine.empty() ? "c_null_funptr" : naming_("address(") + routine + ")";
      append(arguments, std::move(lists));
      if (!integers.empty()) arguments.push_back("[integer(8) :: " + join(integers, ", ") + "]");
      into.add("call " + call.body.text + "(" + join(arguments, ", ") + ")");
    };
    const Plan plan;
    FortranPrinter(caller.region, plan, kernel, variables, statements, storage)
        .print(caller.code, writer, body);
    lines.declare(FortranVariables::type, parameters);
    lines.addVerbatim(body.text());
    lines.leave("end subroutine");
  }

  void writeRun(FortranLines& lines) const {
    std::vector<std::string> dummies = {"sizes", "box"};
    std::vector<std::string> addresses;
    std::vector<std::string> types;
    FortranLines declarations = lines.nested(1);
    for (const Operand& operand : parts_.operands) {
      addOnce(types, fortranType(operand.type));
      const auto type = std::ranges::find(types, fortranType(operand.type));
      for (int corner = 0; corner <= operand.rank; ++corner) {
        dummies.push_back("x" + std::to_string(count(addresses) + 1));
        addresses.push_back("at" + std::to_string(type - types.begin()) + "(" + dummies.back() +
                            ")");
      }
      declarations.declare(*type, {dummies.end() - operand.rank - 1, dummies.end()});
    }
    openExternal(naming_.outer("run" + parts_.number) + "(" + join(dummies, ", ") + ")", naming_,
                 lines);
    lines.declare("integer(8)", {"sizes(" + std::to_string(parts_.sizes) + ")",
                                 "box(" + std::to_string(3 * parts_.dimensions) + ")"});
    lines.addVerbatim(declarations.text());
    lines.add("call " + naming_("launch") + "(" + naming_("address(") + parts_.driver.name +
              "), sizes, box, [" + join(addresses, ", ") + "])");
    lines.leave();
    lines.enter("contains");
    for (int t = 0; t < count(types); ++t) {
      lines.enter("integer(8) function at" + std::to_string(t) + "(x) result(address)");
      lines.declare(types[t] + ", target", {"x"});
      lines.add("address = transfer(c_loc(x), 0_8)");
      lines.leave("end function");
    }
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
                               const Naming& naming, Runtime& runtime) {
  const std::string ready = naming.outer("ready");
  Region guarded = region;
  guarded.checks.push_back({BuildCheck::Kind::Condition, ready + "()"});
  const FortranRoutines routines(parts, program, naming, runtime);
  return {fortranReplacement(guarded, launch, parts.launch, single, program, runtime,
                             {"logical, external :: " + ready}),
          routines.externals(), routines.procedures()};
}

Additions additionsToFortran(const PrintedRegion& all, const std::string& messengers,
                             const Program& program, const Naming& naming) {
  if (!program.start && all.routines.empty()) return {};
  const auto laidOut = [&](std::string_view text) {
    return inForm(withPrefix(text, naming.prefix), program.form, "  ");
  };
  FortranLines lines(program.form, "");
  lines.comment("What the ranks do, written by polyloom.");
  lines.add("module " + naming.outer("module"));
  lines.addVerbatim(laidOut(fortranDeclarations()));
  lines.add("contains");
  lines.addVerbatim(inForm(messengers, program.form, "  ") + laidOut(fortranStartUp()));
  if (!all.routines.empty()) lines.addVerbatim(laidOut(fortranRegionSupport()) + all.routines);
  lines.add("end module");
  lines.addVerbatim(all.entries);
  if (!all.routines.empty()) {
    lines.addVerbatim("\n");
    lines.enter("logical function " + naming.outer("ready") + "() result(ready)");
    lines.add("use " + naming.outer("module"));
    lines.add(withPrefix("ready = all(@shared == [1, @process()])", naming.prefix));
    lines.leave("end function");
  }
  FortranLines start(program.form, program.form.isFixed ? "" : "  ");
  if (program.start) {
    start.add("call " + naming.outer("start") + "()");
    openExternal(naming.outer("start") + "()", naming, lines);
    lines.add("call " + naming("start") + "()");
    lines.leave("end subroutine");
  }
  return {.start = start.text(), .bottom = lines.text()};
}

} // namespace polyloom
