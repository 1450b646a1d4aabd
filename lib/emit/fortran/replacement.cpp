#include "emit/fortran/replacement.hpp"

#include "emit/as_written.hpp"
#include "emit/fortran/printer.hpp"
#include "emit/report.hpp"
#include "emit/spelling.hpp"
#include "support/text.hpp"

namespace polyloom {
namespace {

/// The blanks before the first statement, not counting the six columns of fixed form.
std::string indentOf(const std::string& text, const SourceForm& form) {
  if (form.isFixed) return "";
  for (const std::string_view line : linesOf(text))
    if (const std::string_view own = trimmed(line); !own.empty() && own[0] != '!' && own[0] != '#')
      return {std::string(line.find_first_not_of(" \t"), ' ')};
  return "";
}

/// Whether a line of fixed form goes on past the last column, other than with a comment.
bool hasCutLines(const Program& program) {
  constexpr int columnsOfTab = 5;
  return program.form.isFixed &&
         std::ranges::any_of(linesOf(program.source), [&](std::string_view line) {
           const std::size_t last =
               program.form.lineLength -
               (contains(line.substr(0, columnsOfTab + 1), '\t') ? columnsOfTab : 0);
           if (line.find_first_not_of(" \t\r\n", last) == std::string_view::npos ||
               contains(std::string_view("Cc*!#"), line[0]))
             return false;
           const std::size_t mark = line.find_first_of("!'\"", columnsOfTab + 1);
           return mark > last || line[mark] != '!';
         });
}

class FortranReplacer {
public:
  FortranReplacer(const Region& region, const Plan& plan, const Kernel& kernel,
                  const Program& program, Runtime& runtime)
      : region_(region), plan_(plan), kernel_(kernel), form_(program.form),
        isCut_(hasCutLines(program)),
        line_(1 +
              std::ranges::count(std::string_view(program.source).substr(0, region.begin), '\n')),
        variables_(region, runtime), statements_(region, form_, variables_),
        storage_(kernel, variables_), report_(region, form_, variables_),
        printer_(region, plan, kernel, variables_, statements_, storage_),
        safe_(variables_.own("safe")), threads_(variables_.own("threads")),
        caller_(variables_.own("caller")), stop_(stopOf(region)),
        hasTeams_(anyCode(kernel.code, [](const Code& code) { return code.loop.collapsed > 0; })) {}

  std::string write(const std::string& original, const std::vector<std::string>& declarations) {
    FortranLines lines(form_, indentOf(original, form_));
    sizes_ = chosenSizes(kernel_, variables_, threads_);
    FortranLines code = lines.nested(2);
    if (hasTeams_) code.add("call " + variables_.support("", "enter", {caller_}));
    if (stop_ != nullptr && hasTeams_)
      statements_.leaving.push_back("call " + variables_.support("", "exit", {caller_}));
    statements_.leaving.push_back("exit " + beforeStop());
    printer_.print(
        kernel_.code, [this](const Action& action, Lines& into) { writeStatement(action, into); },
        code);
    if (hasTeams_) code.add("call " + variables_.support("", "exit", {caller_}));
    FortranLines exits = lines.nested(1);
    writeExits(exits);

    FortranLines guard = lines.nested(1);
    test(guard);
    if (isCut_) testLineLength(guard);
    narrow(".not. " + variables_.support("logical", "traps", {}), guard, "no exception traps");
    if (testsStack(kernel_))
      narrow(variables_.support("logical", "has_stack", {variables_.wideValue(kernel_.stack).text}),
             guard, stackRequirement);
    setThreads(statements_.copied(region_.threads), guard);
    chooseSizes(guard);
    if (!kernel_.room.empty() || !kernel_.scratch.empty())
      report_.testing(memoryRequirement, ifSafe(), guard);
    if (!kernel_.room.empty()) {
      guard.comment(roomComment);
      guard.add(ifSafe() + safe_ + " = " + variables_.hasRoom(kernel_, threads_));
    }
    storage_.allocate(safe_, threads_, guard);
    FortranLines branch = lines.nested(2);
    storage_.prepare(branch);
    branch.addVerbatim(code.text());

    FortranLines body = lines.nested(1);
    body.comment("The new loops run if the sizes suit them; otherwise the original ones do.");
    if (std::ranges::count(region_.checks, BuildCheck::Kind::Preprocessor, &BuildCheck::kind) > 0) {
      body.add(safe_ + " = .false.");
      report_.reset(body);
    }
    addIfBuiltAlike(guard, body);
    report_.start(safe_, body);
    body.enter("if (" + safe_ + ") then");
    addIfBuiltAlike(branch, body);
    body.leave("end if");
    FortranLines restoration = lines.nested(1);
    setThreads(variables_.own("usual"), restoration);
    addIfBuiltAlike(restoration, body);
    if (!kernel_.exits.isEmpty()) addIfBuiltAlike(exits, body);
    // The original stands outside the BLOCK, within which Flang 19 would run a DO loop over a
    // module's variable on a copy of it. Under MPI one such construct lies in another.
    const std::string construct =
        variables_.own(declarations.empty() ? "region" : "ranks") + std::to_string(line_);
    body.add("if (" + safe_ + ") exit " + construct);

    FortranLines scalars = lines.nested(0);
    nameScalars(scalars);
    addIfBuiltAlike(scalars, lines);
    lines.add(construct + ": if (.true.) then");
    if (stop_ != nullptr) lines.add(beforeStop() + ": if (.true.) then");
    lines.enter("block");
    for (const BuildCheck& check : region_.checks)
      if (check.kind == BuildCheck::Kind::Declaration) lines.add(check.text);
    for (const std::string& line : declarations) lines.add(line);
    declare(lines);
    lines.addVerbatim(body.text());
    lines.leave("end block");
    lines.addVerbatim(original.ends_with('\n') ? original : original + "\n");
    if (stop_ != nullptr) runStop(construct, lines);
    lines.add("end if " + construct);
    report_.stop(lines);
    return lines.text();
  }

private:
  void writeStatement(const Action& action, Lines& lines) {
    if (!region_.written || action.statement != 0) return statements_.write(action, lines);
    const Expr& counter = action.body.operands[AsWritten::Counter];
    lines.add(region_.written->counter + " = " +
              statements_.integer(action.indices[counter.access], counter.type).text);
    // A CYCLE must not skip the statements that keep the iteration's results.
    const bool goesOn = std::ranges::any_of(region_.written->copies, &AsWritten::Copy::isFold);
    if (goesOn) lines.add("do " + variables_.own("once") + " = 1, 1");
    lines.addVerbatim(kernel_.written);
    if (goesOn) lines.add("end do");
  }

  [[nodiscard]] std::string beforeStop() const {
    return variables_.own("steps" + std::to_string(line_));
  }

  /// The loop around the user's text takes its EXIT.
  void runStop(const std::string& construct, FortranLines& lines) const {
    lines.add("exit " + construct);
    lines.add("end if " + beforeStop());
    lines.add("do");
    lines.comesFrom(stop_->line);
    lines.addVerbatim(leaveIn(*stop_)->text);
    lines.comesFrom(0);
    lines.add("exit");
    lines.add("end do");
  }

  /// gfortran takes an implicitly typed variable that first occurs in a BLOCK for the block's own.
  void nameScalars(FortranLines& lines) const {
    std::vector<std::string> names;
    const auto add = [&names](const std::string& text) {
      if (!text.empty() && !isDigit(text[0]) && std::ranges::all_of(text, isNameCharacter))
        addOnce(names, text);
    };
    for (const Parameter& parameter : region_.parameters) add(parameter.text);
    for (const Array& array : region_.arrays) add(array.element);
    for (const LoopExit& exit : region_.exits) add(exit.variable);
    if (stop_ != nullptr)
      for (const Expr& operand : leaveIn(*stop_)->operands) add(operand.text);
    for (const BuildCheck& check : region_.checks)
      std::erase_if(names, [&check](const std::string& name) {
        return check.kind == BuildCheck::Kind::Declaration &&
               check.text.ends_with(" " + lowerCase(name));
      });
    if (region_.written) {
      add(region_.written->counter);
      for (const AsWritten::Copy& copy : region_.written->copies) add(copy.name);
    }
    if (names.empty()) return;
    lines.comment("These variables belong outside the block, declared or not.");
    if (!region_.isPure) return lines.add("if (.false.) print *, " + join(names, ", "));
    for (std::string& name : names) name = variables_.call("kind", {name});
    lines.add("if (" + join(names, " + ") + " < 0) continue");
  }

  void declare(FortranLines& lines) const {
    storage_.use(lines);
    const auto asksCompiler = [](const BuildCheck& check) {
      return check.text.find("(compiler_version()") != std::string::npos;
    };
    if (std::ranges::any_of(region_.checks, asksCompiler))
      lines.add("use, intrinsic :: iso_fortran_env, only: compiler_version");
    lines.declare("intrinsic", variables_.usedIntrinsics());
    for (const auto& [result, names] : variables_.usedRoutines())
      if (region_.isPure)
        declarePure(result, names, lines);
      else
        lines.declare(result.empty() ? "external" : result + ", external", names);
    storage_.declare(lines);
    std::vector<std::string> sizes;
    sizes.reserve(region_.parameters.size());
    for (int p = 0; p < region_.parameterCount(); ++p) sizes.push_back(variables_.name(p));
    for (const ChosenSize& size : sizes_) sizes.push_back(size.name);
    if (countsThreads()) sizes.push_back(threads_);
    if (!region_.threads.empty()) append(sizes, {variables_.own("usual"), variables_.own("asked")});
    if (region_.written && std::ranges::any_of(region_.written->copies, &AsWritten::Copy::isFold))
      sizes.push_back(variables_.own("once"));
    if (hasTeams_) sizes.push_back(caller_ + "(8)");
    lines.declare(FortranVariables::type, sizes);
    lines.declare("logical", {safe_});
    report_.declare(lines);
  }

  /// The support that a pure procedure calls has no arguments.
  static void declarePure(const std::string& result, const std::vector<std::string>& names,
                          FortranLines& lines) {
    lines.enter("interface");
    for (const std::string& name : names) {
      lines.add(join({"pure", result, "function", name + "()"}, " "));
      lines.add("end function");
    }
    lines.leave("end interface");
  }

  /// Lines that the compiler sees only if the preprocessor's checks hold.
  void addIfBuiltAlike(const FortranLines& text, FortranLines& lines) const {
    std::vector<std::string> conditions;
    for (const BuildCheck& check : region_.checks)
      if (check.kind == BuildCheck::Kind::Preprocessor)
        conditions.push_back("(" + check.text + ")");
    for (const std::string& condition : conditions) lines.addVerbatim("#if " + condition + "\n");
    lines.addVerbatim(text.text());
    for (int k = 0; k < count(conditions); ++k) lines.addVerbatim("#endif\n");
  }

  /// Each test is a statement of its own, since it may only be defined where the earlier ones hold.
  void test(FortranLines& lines) {
    std::vector<std::string> checks;
    for (const BuildCheck& check : region_.checks) {
      if (check.kind == BuildCheck::Kind::Expansion)
        throw Unscannable("Fortran cannot compare the expansions of macros");
      if (check.kind == BuildCheck::Kind::Condition)
        checks.push_back(statements_.copied(check.text));
    }
    if (!checks.empty()) {
      require(checks, lines);
      if (region_.parameters.empty() && sizeTests().empty()) return;
      lines.enter("if (" + safe_ + ") then");
    }
    for (int p = 0; p < region_.parameterCount(); ++p)
      lines.add(variables_.name(p) + " = " + statements_.copied(region_.parameters[p].text));
    if (checks.empty() || !sizeTests().empty()) require(sizeTests(), lines);
    if (!checks.empty()) lines.leave("end if");
  }

  [[nodiscard]] bool countsThreads() const {
    return !kernel_.sharedSizes.empty() || !kernel_.room.empty() ||
           std::ranges::any_of(kernel_.scratch, &Scratch::isPerThread);
  }

  /// Obeys the user's `num_threads`, or undoes that.
  void setThreads(const std::string& number, FortranLines& lines) const {
    if (region_.threads.empty()) return;
    const std::string asked = variables_.own("asked");
    lines.add(asked + " = " + number);
    lines.add(variables_.own("usual") + " = " +
              variables_.support(FortranVariables::type, "set_threads", {asked}));
  }

  void chooseSizes(FortranLines& lines) const {
    const char* integer = FortranVariables::type;
    const auto asked = [&](const std::string& routine, const std::string& inPureCode,
                           const std::vector<std::string>& arguments) {
      return region_.isPure ? inPureCode : variables_.support(integer, routine, arguments);
    };
    const std::string usual = std::to_string(plan_.tileSize) + "_8";
    if (kernel_.tileSize >= 0)
      lines.add(sizes_[0].name + " = " +
                asked("tile", usual, {usual, std::to_string(largestTileSize) + "_8"}));
    if (!countsThreads()) return;
    lines.enter("if (" + safe_ + ") then");
    lines.add(threads_ + " = " + asked("most_threads", "1", {}));
    if (!kernel_.sharedSizes.empty()) lines.comment(sharedSizeComment);
    for (const auto& [name, value] : sizes_)
      if (!value.empty()) lines.add(join({name, value}, " = "));
    lines.leave("end if");
  }

  /// A compiler that reads longer lines sees another program, and here the number 10.
  void testLineLength(FortranLines& lines) {
    report_.testing("long lines are cut", ifSafe(), lines);
    lines.comment("The text past column " + std::to_string(form_.lineLength) + " must be ignored.");
    std::string line = "      if (" + safe_ + ") " + safe_ + " = 1 == 1";
    line.resize(form_.lineLength, ' ');
    lines.addVerbatim(line + "0\n");
  }

  void require(const std::vector<std::string>& tests, FortranLines& lines) {
    if (!tests.empty()) report_.testing(tests[0], "", lines);
    lines.add(safe_ + " = " + (tests.empty() ? ".true." : tests[0]));
    for (int t = 1; t < count(tests); ++t) narrow(tests[t], lines);
  }

  [[nodiscard]] std::string ifSafe() const { return "if (" + safe_ + ") "; }

  /// The report quotes the test, unless there is a `requirement` in words.
  void narrow(const std::string& test, FortranLines& lines, const std::string& requirement = "") {
    report_.testing(requirement.empty() ? test : requirement, ifSafe(), lines);
    lines.add(ifSafe() + safe_ + " = " + test);
  }

  [[nodiscard]] std::vector<std::string> sizeTests() const {
    std::vector<std::string> ranges;
    const std::string limit = "2_8**" + std::to_string(kernel_.parameterBits);
    for (int p = 0; p < region_.parameterCount(); ++p) {
      const Parameter& parameter = region_.parameters[p];
      const std::string value =
          parameter.type.bytes > 8 ? "(" + parameter.text + ")" : variables_.name(p);
      if (8 * parameter.type.bytes > kernel_.parameterBits)
        append(ranges, {value + " > -" + limit, value + " < " + limit});
    }
    std::vector<std::string> tests;
    if (!ranges.empty()) tests.push_back(join(ranges, " .and. "));
    if (!contains(kernel_.context, Conjunction()))
      tests.push_back(variables_.condition(kernel_.context).text);
    if (plan_.leastWork > 0) tests.push_back(variables_.reaches(kernel_.work, plan_.leastWork));
    return tests;
  }

  void writeExits(FortranLines& code) {
    if (kernel_.exits.isEmpty()) return;
    for (const LoopExit& exit : region_.exits) variables_.take(exit.variable);
    code.enter("if (" + safe_ + ") then");
    code.comment("the counters' last values");
    printer_.print(
        kernel_.exits,
        [this](const Action& action, Lines& lines) {
          const LoopExit& exit = region_.exits[action.body.operands[0].access];
          lines.add(exit.variable + " = " + statements_.integer(action.indices[0], exit.type).text);
        },
        code);
    code.leave("end if");
  }

  const Region& region_;
  const Plan& plan_;
  const Kernel& kernel_;
  const SourceForm& form_;
  bool isCut_;
  /// Where the region starts, whatever line directives say.
  std::int64_t line_;
  FortranVariables variables_;
  FortranStatements statements_;
  FortranStorage storage_;
  FortranReport report_;
  FortranPrinter printer_;
  std::string safe_;
  std::string threads_;
  std::string caller_;
  const Statement* stop_;
  bool hasTeams_;
  std::vector<ChosenSize> sizes_;
};

} // namespace

std::string fortranReplacement(const Region& region, const Plan& plan, const Kernel& kernel,
                               const std::string& original, const Program& program,
                               Runtime& runtime, const std::vector<std::string>& declarations) {
  return FortranReplacer(region, plan, kernel, program, runtime).write(original, declarations);
}

} // namespace polyloom
