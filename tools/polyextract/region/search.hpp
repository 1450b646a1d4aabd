#pragma once

#include "region/dialect.hpp"
#include "region/extraction.hpp"
#include "region/fusing.hpp"

#include <set>
#include <span>

namespace polyloom {

/// Finds regions among the statements of one procedure. What cannot be modelled is cut out, and
/// the loops around it are searched for smaller regions.
template <class Node>
class Search {
public:
  Search(const LineTable& lines, const Dialect& dialect, bool isMarked, Extraction& result)
      : lines_(lines), dialect_(dialect), isMarked_(isMarked), result_(result) {}
  virtual ~Search() = default;

protected:
  using Run = std::span<const Node>;

  [[nodiscard]] virtual bool hasLoop(const Node& statement) const = 0;
  [[nodiscard]] virtual bool isCountedLoop(const Node& statement) const = 0;
  [[nodiscard]] virtual bool isAssignment(const Node& statement) const = 0;
  [[nodiscard]] virtual bool isEmpty(const Node& statement) const = 0;
  [[nodiscard]] virtual int assignmentsIn(const Node& statement) const = 0;
  [[nodiscard]] virtual int endOffset(const Node& statement) const = 0;
  /// Where the directive stands that makes it parallel, if there is one.
  [[nodiscard]] virtual std::optional<int> parallelDirective(const Node& statement) const = 0;
  /// Calls `among` on the blocks of `statement`.
  virtual void within(const Node& statement) = 0;
  /// Throws a Refusal.
  virtual Region regionOf(Run run) = 0;

  [[nodiscard]] bool isMarked() const { return isMarked_; }

  void omit(int offset, const std::string& cause) {
    if (omitted_.insert(offset).second)
      result_.omissions.push_back({lines_.locate(offset), cause, isMarked_});
  }

  void omitCut(int offset) { omit(offset, "markers that do not enclose whole statements"); }

  bool isLeftParallel(const Node& statement) {
    const std::optional<int> directive = parallelDirective(statement);
    if (directive) omit(*directive, "a loop that is parallel already");
    return directive.has_value();
  }

  /// Takes runs of loops, with the plain statements between them.
  void among(Run statements) {
    for (std::size_t first = 0; first < statements.size(); ++first) {
      const Node& head = statements[first];
      if (!hasLoop(head)) continue;
      if (!isCountedLoop(head)) {
        if (!isLeftParallel(head)) within(head);
        continue;
      }
      std::size_t last = first;
      int size = assignmentsIn(head);
      for (std::size_t next = first + 1; next < statements.size(); ++next) {
        const Node& statement = statements[next];
        size += assignmentsIn(statement);
        if (size > longestFoundRun || !(isCountedLoop(statement) || isAssignment(statement))) break;
        if (isCountedLoop(statement)) last = next;
      }
      attempt(statements.subspan(first, last - first + 1));
      first = last;
    }
  }

  void attempt(Run run) {
    while (!run.empty() && isEmpty(run.front())) run = run.subspan(1);
    while (!run.empty() && isEmpty(run.back())) run = run.first(run.size() - 1);
    if (run.empty()) return;
    if (count(run) > longestMarkedRun) {
      for (std::size_t first = 0; first < run.size(); first += partOfLongRun)
        retry(run.subspan(first, std::min(partOfLongRun, run.size() - first)));
      return;
    }
    if (isLeftParallel(run[0])) return retry(run.subspan(1));
    try {
      Region region = regionOf(run);
      checkFusing(region);
      region.isMarked = isMarked_;
      region.isSerial = dialect_.hasStaticBuffers;
      if (!region.statements.empty()) result_.program.regions.push_back(std::move(region));
    } catch (const Refusal& refusal) {
      split(run, refusal);
    }
  }

private:
  /// Nests that were found by search share a region only up to this many statements: fusion gains
  /// little beyond, while scheduling gets slow and one failed guard costs them all.
  static constexpr int longestFoundRun = 24;
  /// Longer runs between markers are cut into parts, whose cost grows with their square.
  static constexpr int longestMarkedRun = 256;
  static constexpr std::size_t partOfLongRun = 32;

  /// Markers overrule the mere chance that an unknown compiler fuses products.
  void checkFusing(const Region& region) {
    const Statement* fused = dialect_.fusesAlternatingSums ? fusedByVectoriser(region) : nullptr;
    if (fused == nullptr) return;
    const int offset = lines_.starts()[fused->line - 1] + fused->column - 1;
    const std::string cause = "GCC may fuse these products in one loop and not in another";
    if (dialect_.isKnown || !isMarked_) throw Refusal{offset, cause};
    result_.notes.push_back(
        diagnostic(lines_.locate(offset), "note", cause + "; --compiler finds out"));
  }

  void split(Run run, const Refusal& refusal) {
    if (run.size() == 1) {
      if (!refusal.isQuiet) omit(refusal.offset, refusal.cause);
      return within(run[0]);
    }
    std::size_t k = 0;
    while (k + 1 < run.size() && endOffset(run[k]) <= refusal.offset) ++k;
    retry(run.first(k));
    if (isMarked_ || isCountedLoop(run[k])) attempt(run.subspan(k, 1));
    retry(run.subspan(k + 1));
  }

  /// A part of a run. Without a loop it gains nothing from a region.
  void retry(Run run) {
    if (!isMarked_) return among(run);
    if (std::ranges::any_of(run, [this](const Node& node) { return hasLoop(node); })) attempt(run);
  }

  const LineTable& lines_;
  const Dialect& dialect_;
  const bool isMarked_;
  Extraction& result_;
  std::set<int> omitted_;
};

} // namespace polyloom
