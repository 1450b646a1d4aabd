#include "pipeline.hpp"

#include "kept.hpp"
#include "paths.hpp"

#include "support/ranges.hpp"
#include "support/text.hpp"

#include <cstring>
#include <map>

namespace polyloom::driver {
namespace {

struct Filter {
  std::string name;
  /// What --keep saves of its output.
  Words sections;
};

const std::map<Stage, Filter>& filters() {
  static const std::map<Stage, Filter> all = {{Extract, {"polyextract", {"scop"}}},
                                              {Schedule, {"schedule", {"sched"}}},
                                              {Trafo, {"trafo", {"trafo", "qual", "trc"}}},
                                              {Tile, {"tile", {"tile"}}},
                                              {Commgen, {"commgen", {"comm"}}},
                                              {Scan, {"scan", {}}}};
  return all;
}

} // namespace

std::string sectionOf(const std::string& stream, const std::string& name) {
  const Stream sections({{"<stream>", stream}});
  const Section* section = sections.find(name);
  return section != nullptr ? section->text : "";
}

bool namesPieces(const std::string& tiling) {
  for (std::string_view line : linesOf(tiling)) {
    line = line.substr(0, line.find('#'));
    for (std::size_t at = 0; (at = line.find('S', at)) != std::string_view::npos; ++at) {
      const std::size_t end = line.find_first_not_of("0123456789", at + 1);
      if ((at == 0 || !isNameCharacter(line[at - 1])) && end > at + 1 && end < line.size() &&
          line[end] == '_')
        return true;
    }
  }
  return false;
}

Pipeline::Pipeline(Invocation invocation, std::string* messages)
    : invocation_(std::move(invocation)), messages_(messages) {
  if (invocation_.operands.empty()) throw UsageError("expected a source file");
  source_ = invocation_.operands[0];
  for (const std::string& operand : invocation_.operands) invocation_.protect(operand);
  if (suffixOf(source_) == ".scop") stream_ = readFile(streamFile_ = source_).contents;
  chooseStages();
  if (const std::optional<std::string> folder = invocation_.value("--keep")) {
    for (const auto& [name, output] : invocation_.options)
      for (const auto& [stage, filter] : filters())
        for (const std::string& suffix : filter.sections)
          if (name == "--protect" && fs::weakly_canonical(fs::absolute(output)) ==
                                         fs::weakly_canonical(fs::absolute(keptName(suffix))))
            throw UsageError("writing " + output + " would overwrite a file of --keep");
    std::error_code error;
    fs::create_directories(*folder, error);
    if (error) throw Error({*folder}, "cannot create: " + error.message());
  }
  if (streamFile_ != "-") return;
  stream_ = run(Extract, {}, {source_}, std::nullopt);
  keep("scop", stream_);
}

void Pipeline::chooseStages() {
  if (invocation_.has("--mpi")) pending_ |= Commgen;
  std::string tiling;
  for (const std::string& file :
       Words(invocation_.operands.begin() + 1, invocation_.operands.end())) {
    const std::string suffix = suffixOf(file);
    if (!contains(Words{".sched", ".trafo", ".qual", ".trc", ".tile", ".comm"}, suffix))
      throw UsageError("expected one source file, and then only .sched, .trafo, .qual, .trc, "
                       ".tile or .comm files");
    if (suffix == ".tile") tiling = file;
    pending_ &= ~(suffix == ".comm" ? Commgen : Schedule);
    (suffix == ".tile" || suffix == ".comm" ? lateDecisions_ : decisions_).push_back(file);
  }
  if (!tiling.empty()) {
    pending_ &= Commgen;
    // A tiling only names its pieces. Unless the user says what they are, they are the scheduler's.
    if (decisions_.empty() && namesPieces(readFile(tiling).contents) &&
        (stream_.empty() || (sectionOf(stream_, "sched") + sectionOf(stream_, "trc")).empty()))
      pending_ |= Schedule | Trafo;
  }
  // A stream was kept with all the options, so those of the stages behind it are no mistake.
  if (streamFile_ != "-") return;
  if (const auto option = optionOnlyFor((Schedule | Tile | Commgen) & ~pending_, invocation_))
    throw UsageError(*option + " has no effect beside " +
                     (tiling.empty() ? decisions_[0] : tiling));
}

std::string Pipeline::run(Stage stage, const Words& more, const Words& operands,
                          std::optional<std::string> input) const {
  const std::string& name = filters().at(stage).name;
  Words words = {toolFolder() / name};
  append(words, argumentsFor(stage, invocation_));
  append(words, more);
  words.emplace_back("--");
  append(words, operands);
  ProcessResult result = runProcess({.words = words, .input = std::move(input)});
  if (result.signal != 0)
    result.errors += diagnostic({name}, "error", strsignal(result.signal)) + "\n";
  if (messages_ != nullptr)
    *messages_ += result.errors;
  else
    std::fputs(result.errors.c_str(), stderr);
  if (!result.succeeded()) throw StageFailed{stage, result.status};
  return std::move(result.output);
}

std::string Pipeline::output(Stage stage, const Words& decisions, const Words& more) const {
  Words operands = {streamFile_};
  append(operands, decisions);
  return run(stage, more, operands, stream_);
}

std::optional<std::string> Pipeline::outputIfAny(Stage stage, const Words& decisions,
                                                 const Words& more) const {
  std::string unheard;
  Pipeline quiet = *this;
  quiet.messages_ = &unheard;
  try {
    return quiet.output(stage, decisions, more);
  } catch (const StageFailed&) {
    return std::nullopt;
  }
}

void Pipeline::advance(Stage stage, const Words& more) {
  if (stage == Commgen) append(decisions_, std::exchange(lateDecisions_, {}));
  stream_ = output(stage, std::exchange(decisions_, {}), more);
  streamFile_ = "-";
  pending_ &= ~stage;
  if (invocation_.has("--keep"))
    for (const std::string& name : filters().at(stage).sections)
      keep(name, sectionOf(stream_, name));
}

void Pipeline::advanceThrough(Stage last, const Words& more) {
  for (const Stage stage : {Schedule, Trafo, Tile, Commgen})
    if (stage <= last && (pending_ & stage) != 0) advance(stage, stage == last ? more : Words());
}

std::string Pipeline::result() {
  advanceThrough(Commgen);
  append(decisions_, std::exchange(lateDecisions_, {}));
  return output(Scan, decisions_, {});
}

std::string Pipeline::keptName(const std::string& suffix) const {
  const std::string stem = source_ == "-" ? "stdin" : fs::path(source_).stem().string();
  return fs::path(*invocation_.value("--keep")) / (stem + "." + suffix);
}

void Pipeline::keep(const std::string& suffix, const std::string& text) const {
  if (!invocation_.has("--keep")) return;
  const std::string file = keptName(suffix);
  for (const std::string& operand : invocation_.operands)
    if (wouldOverwrite(file, operand)) return;
  if (!isEdited(file))
    saveAsMade(file, text);
  else if (readFile(file).contents != text)
    report(diagnostic({file}, "warning",
                      "not replaced, since it was edited; name it as an operand to use it"));
}

} // namespace polyloom::driver
