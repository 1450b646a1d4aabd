#pragma once

#include "emit/c/statements.hpp"
#include "emit/lines.hpp"

namespace polyloom {

/// Writes the code of one kernel as C with OpenMP.
class Printer {
public:
  /// Writes what a Statement stands for.
  using StatementWriter = std::function<void(const Action&, Lines&)>;

  Printer(const Region& region, const Plan& plan, const Kernel& kernel, CVariables& variables,
          Runtime& runtime);

  /// `contents` does without braces around what the code declares.
  void print(const Code& code, Lines& lines);
  void contents(const Code& code, Lines& lines);
  void printWith(const StatementWriter& writer, const Code& code, Lines& lines);
  /// Adds a variable for each pointer that C++ would fetch from an object again and again, and
  /// spells the elements with these from now on.
  void holdPointers(Lines& lines);

  /// Declares the buffers of `code`, and adds their names, which the caller releases.
  void declare(const Code& code, std::vector<std::string>& names, Lines& lines);
  [[nodiscard]] const std::string& nameOf(int memory) const { return statements_.nameOf(memory); }
  /// These two enclose the code that an Abandon jumps out of. They may be nested.
  void startTask() { statements_.ends.emplace_back(); }
  void endTask(Lines& lines);

  /// The variables for block `k` of the kernel's scratch, and for its extent in dimension `d`
  /// unless that is a constant. They must exist before the code runs.
  [[nodiscard]] std::string scratchName(int k) const;
  [[nodiscard]] std::string scratchExtent(int k, int d) const;

private:
  void body(const std::string& head, const Code& code, Lines& lines);
  void asWritten(Action action, Lines& lines);
  void statement(const Action& action, Lines& lines);
  void branch(const Code& code, Lines& lines);
  void loop(const Code& code, Lines& lines);
  void team(const Code& code, const std::string& head, Lines& lines);
  void cover(const Code& code, Lines& lines);
  void directive(const std::string& text, Lines& lines) const;
  [[nodiscard]] std::string clauses(const LoopTraits& loop) const;
  [[nodiscard]] std::string header(const Code& code, const std::string& name) const;
  [[nodiscard]] std::string test(const Code& code, const std::string& name, const Int& room) const;
  [[nodiscard]] bool isOneStatement(const Code& code) const;
  [[nodiscard]] std::string declarator(const Buffer& buffer, const std::string& name) const;

  const Region& region_;
  const Plan& plan_;
  const Kernel& kernel_;
  CVariables& variables_;
  Runtime& runtime_;
  Statements statements_;
  const StatementWriter* writer_ = nullptr;
  /// The task of the team at hand, if that may be abandoned and is yet to be written.
  const Code* task_ = nullptr;
  /// The heads of unrolled loops that wait to share a line with the next.
  std::string heads_;
};

} // namespace polyloom
