#include "emit/c/replacement.hpp"

#include "emit/as_written.hpp"
#include "emit/c/overlap.hpp"
#include "emit/report.hpp"
#include "emit/spelling.hpp"
#include "support/text.hpp"

namespace polyloom {
namespace {

class Replacer {
public:
  Replacer(const Region& region, const Plan& plan, const Kernel& kernel, const std::string& indent,
           Runtime& runtime)
      : region_(region), plan_(plan), kernel_(kernel), runtime_(runtime),
        variables_(region, runtime), printer_(region, plan, kernel, variables_, runtime),
        lines_(indent + "  "), safe_(runtime.own("safe")), report_(region, runtime) {}

  std::string write(const std::string& original, const std::string& exit) {
    const std::string caller = runtime_.own("caller");
    const std::string entered = runtime_.own("entered");
    // Another build need not even be able to compile the new code.
    const std::vector<std::string> conditions = textsOf(BuildCheck::Kind::Preprocessor);
    const std::vector<std::string> instance = textsOf(BuildCheck::Kind::Instance);
    const bool isAlwaysThere = conditions.empty() && instance.empty();
    // In a template it may hide that of another instance, which is not to draw a warning.
    const std::string unsafe = "int " + safe_ + " = 0; " + report_.declaration();
    if (!isAlwaysThere)
      lines_.add(instance.empty()
                     ? unsafe
                     : join({runtime_.use("begin"), unsafe, runtime_.own("end")}, " "));
    for (const std::string& condition : conditions) lines_.add("#if " + condition);
    lines_.add(runtime_.use("begin"));
    for (const std::string& line : textsOf(BuildCheck::Kind::Declaration)) lines_.add(line);
    if (!instance.empty())
      lines_.enter(runtime_.use("in_instance") + " (" + join(instance, " && ") + ") {");
    if (const std::string line = report_.declaration(); isAlwaysThere && !line.empty())
      lines_.add(line);
    testSizes(isAlwaysThere ? "int " + safe_ : safe_);
    lines_.add("struct " + runtime_.use("visit") + " " + caller + ";");
    lines_.add("const int " + entered + " = " + safe_ + " = " + safe_ + " && " +
               runtime_.use("enter") + "(&" + caller + ");");
    report_.start(lines_);
    const Guard guard{region_, plan_, kernel_, variables_, printer_, safe_};
    testOverlap(guard, lines_);
    if (!kernel_.isTentative) report_.testedOverlap(kernel_, lines_);
    const std::string restoration = setThreads();
    chooseSizes();
    allocate();
    const Statement* stop = stopOf(region_);
    if (stop != nullptr) declareKept(*leaveIn(*stop));
    printer_.startTask();
    lines_.enter("if (" + safe_ + ") {");
    printer_.holdPointers(lines_);
    printer_.contents(kernel_.code, lines_);
    lines_.leave("}");
    printer_.endTask(lines_);
    undoIfAbandoned(guard, lines_);
    if (kernel_.isTentative) report_.testedOverlap(kernel_, lines_);
    const auto tidyUp = [&] {
      for (int k = 0; k < count(kernel_.scratch); ++k)
        lines_.add("__builtin_free(" + printer_.scratchName(k) + ".memory_);");
      if (!restoration.empty()) lines_.add(restoration);
      lines_.add("if (" + entered + ") " + runtime_.use(exit) + "(&" + caller + ");");
    };
    tidyUp();
    writeExits(lines_);
    if (stop != nullptr) runStop(*stop, tidyUp);
    if (!instance.empty()) lines_.leave("}");
    lines_.add(runtime_.own("end"));
    for (int k = 0; k < count(conditions); ++k) lines_.add("#endif");
    lines_.add("if (!" + safe_ + ") {");
    lines_.addVerbatim(original);
    lines_.add("}");
    lines_.leave("}");
    return "{\n" + lines_.text();
  }

private:
  [[nodiscard]] std::vector<std::string> textsOf(BuildCheck::Kind kind) const {
    std::vector<std::string> conditions;
    for (const BuildCheck& check : region_.checks)
      if (check.kind == kind) conditions.push_back(check.text);
    return conditions;
  }

  void declareKept(const Expr& leave) {
    for (int k = 0; k < count(leave.operands); k += 2)
      if (const std::string kept = keptVariable(leave, k, runtime_); kept != leave.operands[k].text)
        lines_.add(leave.operands[k].type.spelling + " " + kept + " = 0;");
  }

  /// Only the jump leads here. The loop around the user's text takes its `break`.
  void runStop(const Statement& stop, const std::function<void()>& tidyUp) {
    const Expr& leave = *leaveIn(stop);
    lines_.enter("while (0) {");
    lines_.add(leaveLabel(region_, runtime_) + ":");
    tidyUp();
    for (int k = 0; k < count(leave.operands); k += 2)
      if (const std::string kept = keptVariable(leave, k, runtime_); kept != leave.operands[k].text)
        lines_.add(leave.operands[k].text + " = " + kept + ";");
    lines_.comesFrom(stop.line);
    lines_.addVerbatim(lines_.indent() + leave.text + "\n");
    lines_.comesFrom(0);
    lines_.leave("}");
  }

  void testSizes(const std::string& outcome) {
    std::vector<std::string> tests = {"sizeof(long) >= 8"};
    // Under -fsingle-precision-constant such a number has another type than the model gives it.
    const auto isDoubleNumber = [](const Expr& expr) {
      return expr.kind == Expr::Kind::Constant && expr.type.spelling == "double";
    };
    if (std::ranges::any_of(region_.statements, [&](const Statement& statement) {
          return anyExpr(statement.body, isDoubleNumber);
        }))
      tests.emplace_back("sizeof 1.0 == 8");
    for (const BuildCheck& check : region_.checks) {
      if (check.kind == BuildCheck::Kind::Condition) tests.push_back(report_.quoted(check.text));
      if (check.kind == BuildCheck::Kind::Expansion)
        tests.push_back(runtime_.use("same") + "((" + check.text + "), (" + check.expected + "))");
    }
    for (int p = 0; p < region_.parameterCount(); ++p) {
      const Parameter& parameter = region_.parameters[p];
      if (!variables_.isDirect(p))
        lines_.add(runtime_.own("size") + " " + variables_.name(p) + " = (long)(" + parameter.text +
                   ");");
      if (8 * parameter.type.bytes > kernel_.parameterBits)
        tests.push_back(report_.quoted("__builtin_fabs((double)(" + parameter.text + ")) < 0x1p" +
                                       std::to_string(kernel_.parameterBits)));
    }
    if (!contains(kernel_.context, Conjunction()))
      tests.push_back(report_.quoted(variables_.condition(kernel_.context).text));
    if (plan_.leastWork > 0)
      tests.push_back(report_.quoted(variables_.reaches(kernel_.work, plan_.leastWork)));
    if (plan_.leastWork > 0 && kernel_.needsThreads)
      tests.push_back(report_.quoted(runtime_.use("threads") + "(1) > 1", threadsRequirement));
    if (testsStack(kernel_))
      tests.push_back(report_.quoted(runtime_.use("has_stack") + "(" +
                                         variables_.value(kernel_.stack).text + ")",
                                     stackRequirement));
    lines_.comment("The new loops run if the sizes suit them; otherwise the original ones do.");
    lines_.add(outcome + " = " + join(tests, " && ") + ";");
  }

  /// The value could overflow where the sizes do not suit.
  void defineIfSafe(const std::string& name, const std::string& value) {
    lines_.add(join({runtime_.own("size"), name, "=", safe_, "?", value, ": 1;"}, " "));
  }

  [[nodiscard]] std::string mostThreads() const { return runtime_.use("most_threads") + "()"; }

  /// Obeys the user's `num_threads`, and returns the statement that undoes this.
  std::string setThreads() {
    if (region_.threads.empty()) return "";
    const std::string usual = runtime_.own("usual");
    const std::string set = runtime_.use("set_threads");
    lines_.add("const int " + usual + " = " + mostThreads() + ";");
    lines_.add(set + "((int)(" + region_.threads + "));");
    return set + "(" + usual + ");";
  }

  void chooseSizes() {
    const bool shares = !kernel_.sharedSizes.empty();
    const std::vector<ChosenSize> sizes =
        chosenSizes(kernel_, variables_, shares ? mostThreads() : "");
    if (shares) lines_.comment(sharedSizeComment);
    for (const auto& [name, value] : sizes) {
      if (value.empty())
        lines_.add(runtime_.own("size") + " " + name + " = " + runtime_.use("tile") + "(" +
                   std::to_string(plan_.tileSize) + ", " + std::to_string(largestTileSize) + ");");
      else
        defineIfSafe(name, value);
    }
  }

  void allocate() {
    if (!kernel_.room.empty()) {
      lines_.comment(roomComment);
      lines_.add(safe_ + " = " + safe_ + " && " + variables_.hasRoom(kernel_, mostThreads()) + ";");
    }
    for (int k = 0; k < count(kernel_.scratch); ++k) {
      const Scratch& block = kernel_.scratch[k];
      std::string bytes =
          block.extents.empty() ? block.bytes.str() : "(double)sizeof(" + block.type.spelling + ")";
      for (int d = 0; d < count(block.extents); ++d) {
        const std::string extent = printer_.scratchExtent(k, d);
        if (!isDigit(extent[0]))
          defineIfSafe(extent,
                       runtime_.use("max") + "(" + variables_.upper(block.extents[d]) + ", 1)");
        bytes += " * " + extent;
      }
      lines_.add("const struct " + runtime_.use("scratch") + " " + printer_.scratchName(k) + " = " +
                 runtime_.use("allocate") + "(" + safe_ + ", " + bytes + ", " +
                 (block.isPerThread ? mostThreads() : "1") + ");");
      lines_.add(safe_ + " = " + printer_.scratchName(k) + ".memory_ != 0;");
    }
    if (!kernel_.scratch.empty() || !kernel_.room.empty())
      report_.tested(memoryRequirement, lines_);
  }

  void writeExits(Lines& code) {
    if (kernel_.exits.isEmpty()) return;
    for (const LoopExit& exit : region_.exits) variables_.take(exit.variable);
    // Right before the other branch, so that a compiler sees that one of the two sets them.
    code.enter("if (" + safe_ + ") {");
    code.comment("the counters' last values");
    const Printer::StatementWriter store = [&](const Action& action, Lines& lines) {
      const LoopExit& exit = region_.exits[action.body.operands[0].access];
      lines.add(exit.variable + " = (" + exit.type.spelling + ")" +
                variables_.value(action.indices[0]).within(Precedence::Prefix) + ";");
    };
    printer_.printWith(store, kernel_.exits, code);
    code.leave("}");
  }

  const Region& region_;
  const Plan& plan_;
  const Kernel& kernel_;
  Runtime& runtime_;
  CVariables variables_;
  Printer printer_;
  CLines lines_;
  std::string safe_;
  CReport report_;
};

} // namespace

std::string replacement(const Region& region, const Plan& plan, const Kernel& kernel,
                        const std::string& original, const std::string& indent, Runtime& runtime,
                        const std::string& exit) {
  return Replacer(region, plan, kernel, indent, runtime).write(original, exit);
}

} // namespace polyloom
