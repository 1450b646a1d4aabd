#pragma once

#include "options.hpp"

namespace polyloom::driver {

/// A filter has refused its input, and has said why.
struct StageFailed {
  Stage stage;
  int status;
};

/// The text of a section of a stream; empty if there is none.
std::string sectionOf(const std::string& stream, const std::string& name);

/// Whether a `tile` section names pieces of statements, such as `S2_1`.
bool namesPieces(const std::string& tiling);

/// One source on its way through polyextract | schedule | trafo | tile | commgen | scan. The stages
/// run one after another, so that only the one that fails has anything to say.
class Pipeline {
public:
  /// Models the first operand, unless it is a stream. The others are decisions, which take the
  /// place of their stages. What the stages say is added to `messages`, or else printed.
  explicit Pipeline(Invocation invocation, std::string* messages = nullptr);

  [[nodiscard]] const std::string& stream() const { return stream_; }
  [[nodiscard]] const Words& decisions() const { return decisions_; }

  /// What `stage` writes for the stream and these decisions, with `more` arguments.
  [[nodiscard]] std::string output(Stage stage, const Words& decisions, const Words& more) const;
  /// The same, but nothing if the stage refuses, and without its messages.
  [[nodiscard]] std::optional<std::string> outputIfAny(Stage stage, const Words& decisions,
                                                       const Words& more) const;
  /// Runs the stages that are left, up to `last`, which also gets `more` arguments.
  void advanceThrough(Stage last, const Words& more = {});
  /// Runs all stages that are left, and returns the new source.
  std::string result();

private:
  void chooseStages();
  [[nodiscard]] std::string run(Stage stage, const Words& more, const Words& operands,
                                std::optional<std::string> input) const;
  void advance(Stage stage, const Words& more);
  [[nodiscard]] std::string keptName(const std::string& suffix) const;
  void keep(const std::string& suffix, const std::string& text) const;

  Invocation invocation_;
  std::string* messages_;
  std::string source_;
  /// The stages that are yet to run before `scan`.
  unsigned pending_ = Schedule | Trafo | Tile;
  /// The mappings that the next stage reads, and the .tile and .comm files, which come last.
  Words decisions_;
  Words lateDecisions_;
  /// The next stage reads this file, or with `-` the text of `stream_`.
  std::string streamFile_ = "-";
  std::string stream_;
};

} // namespace polyloom::driver
