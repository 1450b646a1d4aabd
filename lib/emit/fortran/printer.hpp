#pragma once

#include "emit/fortran/storage.hpp"

namespace polyloom {

/// Writes the code of one kernel as Fortran with OpenMP.
class FortranPrinter {
public:
  /// Writes what a Statement stands for.
  using StatementWriter = std::function<void(const Action&, Lines&)>;

  FortranPrinter(const Region& region, const Plan& plan, const Kernel& kernel,
                 FortranVariables& variables, FortranStatements& statements,
                 FortranStorage& storage)
      : region_(region), plan_(plan), kernel_(kernel), variables_(variables),
        statements_(statements), storage_(storage) {}

  /// Within a BLOCK that declares its counters, if it has any.
  void print(const Code& code, const StatementWriter& writer, FortranLines& lines);

private:
  void contents(const Code& code, FortranLines& lines);
  void bare(const Code& code, FortranLines& lines);
  void loop(const Code& code, FortranLines& lines);
  void parallelLoop(const Code& code, const std::string& control, FortranLines& lines);
  /// Writes the directive for the loop that `write` gives, whose counters and `own` are private.
  void onThreads(const std::string& clauses, std::vector<std::string> own, FortranLines& lines,
                 const std::function<void(FortranLines&)>& write);
  void pipeline(const Code& code, const std::string& control, FortranLines& lines);
  void pacedLoop(const Code& code, const std::string& control, FortranLines& lines);
  [[nodiscard]] std::string slot(int ahead) const;
  void waitFor(const std::string& step, FortranLines& lines) const;
  void post(const std::string& step, FortranLines& lines) const;
  void plainLoop(const Code& code, const std::string& name, FortranLines& lines);
  void overlappingVectors(const Code& code, const std::string& name, int lanes,
                          FortranLines& lines);
  void repeat(const std::string& control, const Code& body, FortranLines& lines);
  [[nodiscard]] std::string reduction(const Combined& combined) const;

  const Region& region_;
  const Plan& plan_;
  const Kernel& kernel_;
  FortranVariables& variables_;
  FortranStatements& statements_;
  FortranStorage& storage_;
  const StatementWriter* writer_ = nullptr;
  bool isInParallel_ = false;
  Occupancy occupancy_;
  /// Of the loops written so far; within a parallel loop, only of those in it.
  std::vector<std::string> counters_;
};

} // namespace polyloom
