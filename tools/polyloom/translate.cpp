#include "commands.hpp"
#include "kept.hpp"
#include "paths.hpp"
#include "pipeline.hpp"

#include "format/sections.hpp"
#include "support/ranges.hpp"
#include "support/text.hpp"

namespace polyloom::driver {
namespace {

bool isDecision(const std::string& file) {
  return contains(Words{".sched", ".trafo", ".trc", ".qual", ".tile"}, suffixOf(file));
}

/// The tags of a schedule hold for matrices that are still the schedule's.
std::string qualities(const Pipeline& pipeline) {
  Words schedules;
  std::string matrices;
  for (const std::string& file : pipeline.decisions()) {
    if (suffixOf(file) == ".sched") schedules.push_back(file);
    if (suffixOf(file) == ".trafo") matrices = readFile(file).contents;
  }
  const bool areOfSchedule = matrices == pipeline.outputIfAny(Trafo, schedules, {"--emit=trafo"});
  return pipeline.output(Trafo, areOfSchedule ? schedules : pipeline.decisions(), {"--emit=qual"});
}

/// What the file of --update should hold.
std::string freshText(const std::string& file, const Invocation& invocation) {
  const std::string suffix = suffixOf(file);
  const bool isResult = fs::path(file).stem().extension() == ".par";
  if (suffix != ".scop" && !isDecision(file) && !isResult)
    throw UsageError("--update takes a .scop, .sched, .trafo, .qual, .trc, .tile or .par.* file");
  Pipeline pipeline(invocation);
  if (suffix == ".scop") return pipeline.stream();
  if (suffix == ".qual") return qualities(pipeline);
  if (!isDecision(file)) return pipeline.result();
  const Stage stage = suffix == ".sched" ? Schedule : suffix == ".tile" ? Tile : Trafo;
  return pipeline.output(stage, pipeline.decisions(), {"--emit", suffix.substr(1)});
}

/// An edited decision counts as up to date, since it is proved anew. An edited model or result does
/// so only while what it was made from stays the same, or it would hide a change to the program.
void keepEdited(const std::string& file, const Invocation& invocation) {
  if (!isDecision(file)) {
    const std::string fresh = freshText(file, invocation);
    const std::string edited = readFile(file).contents;
    if (fresh == edited) return saveAsMade(file, fresh);
    const bool isCurrent = isFile(file + ".made")
                               ? wasMadeAs(file, fresh)
                               : suffixOf(file) == ".scop" &&
                                     sectionOf(fresh, "source") == sectionOf(edited, "source");
    if (!isCurrent)
      throw Error({file}, "it was edited, but " + invocation.operands[0] +
                              " or what goes with it has changed since; remove it");
  }
  report(diagnostic({file}, "note", "kept, since it was edited; remove it to have it made again"));
  fs::last_write_time(file, fs::file_time_type::clock::now());
}

std::string asInMake(const std::string& name) {
  std::string text;
  for (const char letter : name) {
    if (letter == '$') text += '$';
    if (letter == ' ' || letter == '#' || letter == ':') text += '\\';
    text += letter;
  }
  return text;
}

/// For polyloom.mk: the model depends on the headers, any of which may go away. Naming the other
/// intermediate files makes Make miss one that is removed.
std::string makeRules(const std::string& model, const std::string& source) {
  std::string rules;
  const Stream stream({readFile(model)});
  if (const Section* headers = stream.find("headers"))
    for (const std::string& header : readHeaders(*headers))
      rules += asInMake(model) + ": " + asInMake(header) + "\n" + asInMake(header) + ":\n";
  const std::string stem = asInMake(fs::path(model).replace_extension());
  rules += stem + ".par" + fs::path(source).extension().string() + ":";
  for (const char* suffix : {".scop", ".sched", ".trafo", ".trc", ".qual", ".tile"})
    rules += " " + stem + suffix;
  return rules + "\n";
}

} // namespace

int translate(Invocation invocation) {
  if (invocation.operands.empty()) throw UsageError("expected a source file");
  const std::optional<std::string> updated = invocation.value("--update");
  const std::string output = updated.value_or(invocation.value("-o").value_or("-"));
  if (output != "-") invocation.options.push_back({"--protect", output});
  if (!updated) {
    writeFile(output, Pipeline(invocation).result());
    return 0;
  }
  std::erase_if(invocation.options, [](const auto& option) { return option.name == "--keep"; });
  for (const std::string& operand : invocation.operands) invocation.protect(operand);
  if (isEdited(output))
    keepEdited(output, invocation);
  else
    saveAsMade(output, freshText(output, invocation));
  if (suffixOf(output) == ".scop")
    writeFile(output + ".d", makeRules(output, invocation.operands[0]));
  return 0;
}

} // namespace polyloom::driver
