#pragma once

#include "emit/fortran/storage.hpp"

namespace polyloom {

/// Writes the code of one kernel as Fortran with OpenMP.
///
/// All its variables are declared in one BLOCK, and directives list them as private. A BLOCK within
/// a parallel loop would not do: flags such as `-fno-automatic` make its variables static.
class FortranPrinter {
public:
  /// Writes what a Statement stands for.
  using StatementWriter = std::function<void(const Action&, Lines&)>;

  FortranPrinter(const Region& region, const Plan& plan, const Kernel& kernel,
                 FortranVariables& variables, FortranStatements& statements,
                 FortranStorage& storage)
      : region_(region), plan_(plan), kernel_(kernel), variables_(variables),
        statements_(statements), storage_(storage) {}

  void print(const Code& code, const StatementWriter& writer, FortranLines& lines);

private:
  void contents(const Code& code, FortranLines& lines);
  /// Returns the name that it takes, if any.
  std::string declare(int b, FortranLines& lines);
  /// Lists a variable for the BLOCK, and for the directives around.
  void introduce(const std::string& type, const std::string& name, const std::string& bounds = "");
  void branch(const Code& code, FortranLines& lines);
  void loop(const Code& code, FortranLines& lines);
  void team(const Code& code, const std::string& control, FortranLines& lines);
  /// The lines of a loop, and a clause that makes all variables private that are introduced in it.
  std::pair<FortranLines, std::string> privately(const std::string& control, const Code& body,
                                                 const FortranLines& lines);
  void repeat(const std::string& control, const Code& body, FortranLines& lines);
  void directive(std::string text, FortranLines& lines) const;
  [[nodiscard]] std::string clauses(const LoopTraits& loop) const;

  const Region& region_;
  const Plan& plan_;
  const Kernel& kernel_;
  FortranVariables& variables_;
  FortranStatements& statements_;
  FortranStorage& storage_;
  const StatementWriter* writer_ = nullptr;
  /// The variables with their bounds, by their type.
  std::map<std::string, std::vector<std::string>> declarations_;
  /// The variables of the code written so far, in order and with repeats.
  std::vector<std::string> introduced_;
};

} // namespace polyloom
