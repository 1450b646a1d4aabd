#include "emit/c/lines.hpp"
#include "emit/c/printer.hpp"
#include "emit/c/replacement.hpp"
#include "emit/c/variables.hpp"
#include "mpi/printing.hpp"
#include "mpi/runtime.hpp"

namespace polyloom {
namespace {

class CRoutines {
public:
  CRoutines(const Outlined& parts, const Naming& naming, Runtime& runtime)
      : parts_(parts), naming_(naming), runtime_(runtime) {}

  std::string write() {
    for (const Worker& worker : parts_.workers) write(worker);
    for (const Caller& set : parts_.sets) write(set, "");
    write(parts_.driver, "");
    write(parts_.measure, ", long *" + naming_("box"));
    return lines_.text();
  }

private:
  void open(const std::string& name, const std::string& purpose, const std::string& more) {
    lines_.addVerbatim("\n");
    lines_.comment(purpose);
    lines_.enter("static void " + name + "(const long *" + naming_("values") + more + ") {");
    lines_.add("(void)" + naming_("values") + ";");
  }

  void declare(const Operand& operand, int k) {
    const std::string data = naming_.item(naming_("job.data_"), k);
    const std::string& type = operand.type.spelling;
    const std::string head =
        std::string("__attribute__((__unused__)) ") + (operand.isWritten ? "" : "const ") + type;
    lines_.add(operand.isValue() ? head + " " + operand.name + " = *(" + type + " *)" + data + ";"
                                 : head + " *__restrict " + operand.name + " = " + data + ";");
    for (int d = 0; d < operand.rank; ++d)
      lines_.add(runtime_.own("size") + " " + operand.layout[d] + " = " +
                 naming_.item(naming_.item(naming_("job.layout_"), k), d) + ";");
  }

  void write(const Worker& worker) {
    open(worker.name, worker.purpose, "");

    for (int k = 0; k < count(parts_.operands); ++k) declare(parts_.operands[k], k);
    const std::string failure = lines_.indent() + "    " + naming_("fail") + "();\n";
    lines_.addVerbatim(lines_.indent() + replacement(worker.region, worker.plan, worker.kernel,
                                                     failure, lines_.indent(), runtime_));

    lines_.leave("}");
  }

  void write(const Caller& caller, const std::string& more) {
    open(caller.name, caller.purpose, more);
    CVariables variables(caller.region, runtime_);
    for (int p = 0; p < caller.region.parameterCount(); ++p)
      if (uses(caller.code, p))
        lines_.add("const long " + variables.name(p) + " = " + caller.region.parameters[p].text +
                   ";");
    const Printer::StatementWriter writer = [&](const Action& call, Lines& lines) {
      auto [arguments, lists, integers] = argumentsOf(call, variables);
      std::ranges::replace(arguments, std::string(), std::string("0"));
      append(arguments, std::move(lists));
      if (!integers.empty()) arguments.push_back("(long[]){" + join(integers, ", ") + "}");
      lines.add(call.body.text + "(" + join(arguments, ", ") + ");");
    };
    const Plan plan;
    const Kernel kernel;
    Printer(caller.region, plan, kernel, variables, runtime_)
        .printWith(writer, caller.code, lines_);
    lines_.leave("}");
  }

  const Outlined& parts_;
  const Naming& naming_;
  Runtime& runtime_;
  CLines lines_{""};
};

} // namespace

PrintedRegion printedInC(const Region& region, const Plan& launch, const Outlined& parts,
                         const std::string& single, const std::string& indent, const Naming& naming,
                         Runtime& runtime) {
  Region guarded = region;
  guarded.checks.push_back({BuildCheck::Kind::Condition, naming("ready") + "()"});
  CLines entries("");
  entries.add("static void " + parts.driver.name + "(const long *), " + parts.measure.name +
              "(const long *, long *);");
  entries.add("#define " + naming.outer("run" + parts.number) + "(sizes_, box_, ...) " +
              naming("launch") + "(" + parts.driver.name + ", " + std::to_string(parts.sizes) +
              ", sizes_, " + std::to_string(3 * parts.dimensions) +
              ", box_, (const volatile void *[]){__VA_ARGS__})");
  return {replacement(guarded, launch, parts.launch, indent + "  " + single, indent, runtime),
          entries.text(), CRoutines(parts, naming, runtime).write()};
}

Additions additionsToC(const PrintedRegion& all, const std::string& messengers,
                       const Naming& naming) {
  std::string top = "\n" + messengers + withPrefix(cStartUp(), naming.prefix);
  if (!all.routines.empty()) top += withPrefix(cRegionSupport(), naming.prefix) + all.entries;
  return {.top = std::move(top), .bottom = all.routines};
}

} // namespace polyloom
