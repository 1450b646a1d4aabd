#pragma once

#include "extract/excerpt.hpp"

#include <variant>

namespace polyloom::extract {

/// Finds regions among the statements of one procedure, and adds them to an Extraction. What cannot
/// be modelled is cut out, and the loops around it are searched for smaller regions.
class Search {
public:
  /// `isMarked` says that all the statements which it is given lie between markers.
  Search(Calls& calls, const Procedure& procedure, bool isMarked, Extraction& result)
      : calls_(calls), frontEnd_(calls.frontEnd), procedure_(procedure), isMarked_(isMarked),
        result_(result) {}

  /// Searches the statements inside `statement`.
  void within(const Tree& statement);
  /// Takes all of `run` as one region, if it can.
  void attempt(Run run);
  void omit(const Refusal& refusal);
  /// For markers at `offset` that do not enclose whole statements.
  void omitCut(int offset);

private:
  void among(Run statements);
  std::size_t takeCalls(Run statements);
  void split(Run run, const Refusal& refusal);
  /// The region that keeps the body of the loop `statement` as written, or why there is none.
  const std::variant<Refusal, Region>& asWritten(const Tree& statement);
  const std::optional<Region>& tentative(const Tree& statement);
  bool takeAsWritten(const Tree& statement);
  /// Whether there is such a region, and its body needs no tail.
  bool isParallelAsWritten(const Tree& statement);
  bool holdsLoopAsWritten(const Tree& statement);
  void retry(Run run);
  Region regionOf(Run run);
  Region model(Run run, const Site& site, Rewriting rewriting);
  const std::optional<Region>& regionAheadIn(const Tree& loop);
  void checkCalls(const Excerpt& excerpt);
  void checkFusing(const Region& region);

  Calls& calls_;
  FrontEnd& frontEnd_;
  const Procedure& procedure_;
  const bool isMarked_;
  Extraction& result_;
  std::set<int> omitted_;
  std::map<const Tree*, std::optional<Region>> regionsAhead_;
  std::map<const Tree*, std::optional<Region>> tentative_;
  std::map<const Tree*, std::variant<Refusal, Region>> written_;
};

} // namespace polyloom::extract
