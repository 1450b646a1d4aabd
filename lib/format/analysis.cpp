#include "format/analysis.hpp"

#include "format/dep.hpp"
#include "format/scop.hpp"

namespace polyloom {
namespace {

std::string depText(const Stream& stream, const Analysis& analysis) {
  return writeDep(analysis.program, analysis.dependences, stream.require("scop"));
}

} // namespace

Analysis analyse(Program program) {
  Analysis analysis{std::move(program)};
  for (const Region& region : analysis.program.regions)
    analysis.dependences.push_back(analyseDependences(region));
  return analysis;
}

Stream writeAnalysis(const Analysis& analysis) {
  Stream stream;
  stream.put("source", writeSource(analysis.program.source));
  stream.put("scop", writeScop(analysis.program));
  stream.put("dep", depText(stream, analysis));
  return stream;
}

Analysis readAnalysis(Stream& stream) {
  const Section& scop = stream.require("scop");
  Program program = readScop(scop, stream.find("source"));
  if (const Section* dep = stream.find("dep"); dep != nullptr && isCurrent(*dep, scop)) {
    std::vector<Dependences> dependences = readDep(*dep, program);
    return {std::move(program), std::move(dependences)};
  }
  Analysis analysis = analyse(std::move(program));
  stream.put("dep", depText(stream, analysis));
  return analysis;
}

} // namespace polyloom
