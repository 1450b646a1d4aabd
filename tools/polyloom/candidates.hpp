#pragma once

#include "pipeline.hpp"
#include "trial.hpp"

#include <set>

/// For `tune`: builds a program under a tiling, runs it, and compares it with the original.
namespace polyloom::driver {

struct Candidate {
  /// The options of `tile` that gave it.
  std::string label;
  std::string tiling;
  fs::path program;
  /// The value of POLYLOOM_TILE, or 0 for none.
  int size = 0;
};

/// A candidate is of no use. The text goes on from "it": `timed out`.
struct Unfit {
  std::string problem;
};

class Candidates {
public:
  /// The operands are the source and its decisions.
  Candidates(const Invocation& invocation, const Words& arguments);

  /// Builds and runs the original, and builds the default tiling, which must give the same. Returns
  /// that with its time.
  std::pair<Candidate, double> start();

  /// Nothing if these options of `tile` give a tiling that was built before. Throws Unfit.
  std::optional<Candidate> build(const Words& options);
  /// In seconds. Throws Unfit.
  double time(const Candidate& candidate);

  /// The `trc` section that goes with each tiling.
  [[nodiscard]] std::string pieces() const { return sectionOf(mapped_->stream(), "trc"); }

private:
  ProcessResult link(const std::string& source, const fs::path& program) const;
  void learnVaryingWords(const fs::path& original);
  [[noreturn]] void refuse(const std::string& cause) const;

  Invocation invocation_;
  std::string source_;
  Workbench bench_;
  Words compiler_;
  /// The sources that are built before the program's own, and what is linked after it.
  Words modules_;
  Words others_;
  /// After `trafo`, from where all candidates go on.
  std::optional<Pipeline> mapped_;
  std::string messages_;
  std::set<std::string> tilings_;
  Run expected_;
  Mask mask_{{}, {}};
  double timeLimit_ = 0;
};

} // namespace polyloom::driver
