#include "format/sections.hpp"

namespace polyloom {
namespace {

std::string depText(const Stream& stream, const Analysis& analysis) {
  return writeDep(analysis.program, analysis.dependences, stream.require("scop"));
}

/// A stored section may give copies to a variable that a called function reads.
bool copiesWhatCallsRead(const Program& program, const std::vector<Dependences>& dependences) {
  for (int r = 0; r < count(dependences); ++r)
    for (const Temporary& temporary : dependences[r].temporaries)
      if (isReadInCall(program.regions[r], temporary.array)) return true;
  return false;
}

} // namespace

Stream writeAnalysis(const Analysis& analysis) {
  Stream stream;
  stream.put("source", writeSource(analysis.program.source));
  if (analysis.program.target) stream.put("target", writeTarget(*analysis.program.target));
  stream.put("scop", writeScop(analysis.program));
  stream.put("dep", depText(stream, analysis));
  return stream;
}

Analysis readAnalysis(Stream& stream) {
  const Section& scop = stream.require("scop");
  Program program = readScop(scop, stream.find("source"));
  if (const Section* target = stream.find("target")) program.target = readTarget(*target);
  if (const Section* dep = stream.find("dep"); dep != nullptr && isCurrent(*dep, scop)) {
    std::vector<Dependences> dependences = readDep(*dep, program);
    if (!copiesWhatCallsRead(program, dependences))
      return {std::move(program), std::move(dependences)};
  }
  Analysis analysis = analyse(std::move(program));
  stream.put("dep", depText(stream, analysis));
  return analysis;
}

} // namespace polyloom
