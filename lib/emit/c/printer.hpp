#pragma once

#include "emit/buffers.hpp"
#include "emit/c/lines.hpp"
#include "emit/c/statements.hpp"

namespace polyloom {

/// A block of scratch memory that must exist before the code runs.
struct Scratch {
  std::string name;
  /// The names and values of the extents that `bytes` uses.
  std::vector<std::pair<std::string, std::string>> extents;
  std::string bytes;
  bool isPerThread = false;
};

/// Writes the code of one kernel as C with OpenMP.
class Printer {
public:
  /// Writes what a Statement stands for.
  using StatementWriter = std::function<void(const Action&, Lines&)>;

  Printer(const Region& region, const Plan& plan, const Kernel& kernel, Variables& variables,
          Runtime& runtime);

  void print(const Code& code, Lines& lines);
  void printWith(const StatementWriter& writer, const Code& code, Lines& lines);
  /// What the code that was printed needs.
  [[nodiscard]] std::vector<Scratch> scratch() const;

private:
  void body(const std::string& head, const Code& code, Lines& lines);
  void contents(const Code& code, Lines& lines);
  void branch(const Code& code, Lines& lines);
  void loop(const Code& code, Lines& lines);
  void jammedLoop(const Code& code, const std::string& name, Lines& lines);
  void pipeline(const Code& code, const std::string& name, Lines& lines);
  [[nodiscard]] std::string header(const Code& code, const std::string& name) const;
  void plainLoop(const Code& code, const std::string& name, const std::string& pragma,
                 Lines& lines);
  bool wholeVectors(const Code& code, const std::string& name, Lines& lines);
  bool overlappingVectors(const Code& code, const std::string& name, Lines& lines);
  [[nodiscard]] std::string directive(const Code& code) const;
  [[nodiscard]] std::string test(const Code& code, const std::string& name, const Int& room) const;
  [[nodiscard]] bool isOneStatement(const Code& code) const;
  /// The head of a loop from 0 to a constant, after those of such loops right around it.
  std::string fixedHead(const std::string& name, std::int64_t length, int step);
  [[nodiscard]] bool isFixedLoop(const Code& code);
  void declare(const Code& code, std::vector<std::string>& names, Lines& lines);
  std::string declaration(int buffer, const std::string& name);

  const Region& region_;
  const Plan& plan_;
  const Kernel& kernel_;
  Variables& variables_;
  Runtime& runtime_;
  Statements statements_;
  const StatementWriter* writer_ = nullptr;
  bool isInParallel_ = false;
  /// The heads of unrolled loops that wait to share a line with the next.
  std::string heads_;
  Occupancy occupancy_;
  /// The scratch that all large buffers of constant size share.
  std::int64_t arenaSize_ = 0;
  bool isArenaPerThread_ = false;
  std::map<std::pair<int, bool>, Scratch> variableScratch_;
};

} // namespace polyloom
