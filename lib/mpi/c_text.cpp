#include "comm/template.hpp"
#include "emit/c/printer.hpp"
#include "emit/c/replacement.hpp"
#include "emit/c/variables.hpp"
#include "emit/lines.hpp"
#include "mpi/calls.hpp"
#include "mpi/outlined.hpp"

namespace polyloom {
namespace {

class CRoutines {
public:
  CRoutines(const Outlined& parts, const Naming& naming)
      : parts_(parts), naming_(naming), runtime_(naming.runtime) {}

  std::string write() {
    for (const Worker& worker : parts_.workers) write(worker);
    for (const Caller& set : parts_.sets) write(set, "");
    write(parts_.driver, "");
    write(parts_.measure, ", long *" + naming_.own("limits"));
    return lines_.text();
  }

private:
  void open(const std::string& name, const std::string& purpose, const std::string& more) {
    lines_.addVerbatim("\n");
    lines_.comment(purpose);
    lines_.enter("static void " + name + "(const long *" + naming_.own("values") + more + ") {");
    lines_.add("(void)" + naming_.own("values") + ";");
  }

  void declare(const Operand& operand, int k) {
    const std::string data = naming_.item(naming_.support("data"), k);
    const std::string& type = operand.type.spelling;
    const std::string head =
        std::string("__attribute__((__unused__)) ") + (operand.isWritten ? "" : "const ") + type;
    lines_.add(operand.isValue()
                   ? head + " " + operand.name + " = *(" + type + " *)" + data + ";"
                   : head + " *__restrict " + operand.name + " = (" + type + " *)" + data + ";");
    for (int d = 0; d < operand.rank; ++d)
      lines_.add(runtime_.own("size") + " " + operand.layout[d] + " = " +
                 naming_.item(naming_.item(naming_.support("layout"), k), d) + ";");
  }

  void write(const Worker& worker) {
    open(worker.name, worker.purpose, "");
    for (int k = 0; k < count(parts_.operands); ++k) declare(parts_.operands[k], k);
    const std::string failure = lines_.indent() + "    " + naming_.support("fail") + "();\n";
    lines_.addVerbatim(lines_.indent() + replacement(worker.region, worker.plan, worker.kernel,
                                                     failure, lines_.indent(), runtime_,
                                                     "mpi_exit"));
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
      lines.add(call.body.text + "(" +
                argumentsOf(call, variables, runtime_.use("list") + "(long, ", ")") + ");");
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
                         const std::string& single, const std::string& indent,
                         const Naming& naming) {
  PrintedRegion result{
      replacement(region, launch, parts.launch, indent + "  " + single, indent, naming.runtime),
      CRoutines(parts, naming).write()};
  naming.runtime.define("static void " + parts.driver.name + "(const long *), " +
                        parts.measure.name + "(const long *, long *);\n");
  return result;
}

Additions startUpInC(const std::string& messengers, const Program& program, const Naming& naming) {
  std::ignore = naming.support("start");
  // The messengers and mpi.h stand before the user's macros, but not before those of -D.
  const std::set<std::string> words = wordsOfCode(program.source, false);
  std::string hide;
  std::string restore;
  for (const std::string name : {"bit", "count", "dims", "flag", "group", "len", "length", "n",
                                 "offset", "order", "rank", "root", "size", "stride", "value"}) {
    if (!words.contains(name)) continue;
    hide += join({"#pragma push_macro(\"", name, "\")\n#undef ", name, "\n"}, "");
    restore += "#pragma pop_macro(\"" + name + "\")\n";
  }
  // In C++, mpi.h would otherwise bring classes that need a library of their own.
  const std::string plain =
      "#ifdef __cplusplus\n#define OMPI_SKIP_MPICXX 1\n#define MPICH_SKIP_MPICXX 1\n#endif\n";
  return {.top = plain + hide + messengers + restore + "\n"};
}

} // namespace polyloom
