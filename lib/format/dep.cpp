#include "format/names.hpp"
#include "format/sections.hpp"
#include "support/lines.hpp"

namespace polyloom {
namespace {

std::string checksumLine(const Section& scop, std::string_view rest) {
  return "checksum " + checksum({scop.text, rest}) + "\n";
}

Space pairSpace(const Region& region, const Dependence& dependence) {
  return spaceOf(region, {tupleOf(region.statements[dependence.source]),
                          tupleOf(region.statements[dependence.target])});
}

Space copySpace(const Region& region, const Temporary& temporary) {
  Tuple loops = tupleOf(region.statements[temporary.statements.front()], "");
  loops.variables.resize(temporary.depth);
  return spaceOf(region, {loops, tupleOf(region.arrays[temporary.array])});
}

std::string endText(const Region& region, int index, int access) {
  const Statement& statement = region.statements[index];
  return statement.name() + " " + region.arrays[statement.accesses[access].array].name + "@" +
         std::to_string(access);
}

std::string dependenceText(const Region& region, const Dependence& dependence) {
  Set pairs(dependence.pairs.dims());
  pairs.addUnchecked(dependence.pairs);
  return std::string(dependence.isFlow ? " flow" : "") + (dependence.isAnti ? " anti" : "") +
         (dependence.isOutput ? " output " : " ") +
         endText(region, dependence.source, dependence.sourceAccess) + " -> " +
         endText(region, dependence.target, dependence.targetAccess) + " level " +
         std::to_string(dependence.level) + " " + writeSet(pairs, pairSpace(region, dependence)) +
         "\n";
}

std::string temporaryText(const Region& region, const Temporary& temporary) {
  std::string text = "  temporary " + region.arrays[temporary.array].name + " in";
  for (const int index : temporary.statements) text += " " + region.statements[index].name();
  return text + " depth " + std::to_string(temporary.depth) + " last " +
         writeSet(temporary.lastValues, copySpace(region, temporary)) + "\n";
}

/// A statement and one of its accesses.
std::pair<int, int> readEnd(Cursor& in, const Region& region) {
  const int index = readStatement(in, region);
  readArray(in, region);
  in.expect("@");
  return {index, in.natural("an access", count(region.statements[index].accesses) - 1)};
}

Dependence readDependence(Cursor& in, const Region& region) {
  Dependence dependence;
  dependence.isFlow = in.accept("flow");
  dependence.isAnti = in.accept("anti");
  dependence.isOutput = in.accept("output");
  std::tie(dependence.source, dependence.sourceAccess) = readEnd(in, region);
  in.expect("->");
  std::tie(dependence.target, dependence.targetAccess) = readEnd(in, region);
  in.expect("level");
  dependence.level = in.natural("a level", commonDepth(region.statements[dependence.source],
                                                       region.statements[dependence.target]));
  const Set pairs = readSet(in, pairSpace(region, dependence));
  if (count(pairs.pieces()) != 1) in.fail("expected a relation of one piece");
  dependence.pairs = pairs.pieces().front();
  return dependence;
}

Temporary readTemporary(Cursor& in, const Region& region) {
  Temporary temporary;
  temporary.array = readArray(in, region);
  in.expect("in");
  int deepest = INT32_MAX;
  do {
    temporary.statements.push_back(readStatement(in, region));
    deepest = std::min(deepest, region.statements[temporary.statements.back()].depth());
  } while (!in.accept("depth"));
  temporary.depth = in.natural("a depth", deepest);
  in.expect("last");
  temporary.lastValues = readSet(in, copySpace(region, temporary));
  return temporary;
}

} // namespace

std::string writeDep(const Program& program, const std::vector<Dependences>& dependences,
                     const Section& scop) {
  std::string text;
  for (int r = 0; r < count(program.regions); ++r) {
    const Region& region = program.regions[r];
    text += "region " + std::to_string(r + 1) + "\n";
    for (const Dependence& dependence : dependences[r].memory)
      text += "  memory" + dependenceText(region, dependence);
    for (const Dependence& dependence : dependences[r].values)
      text += "  value" + dependenceText(region, dependence);
    for (const Temporary& temporary : dependences[r].temporaries)
      text += temporaryText(region, temporary);
  }
  text += "end\n";
  return checksumLine(scop, text) + text;
}

bool isCurrent(const Section& dep, const Section& scop) {
  const std::string_view text = dep.text;
  return text.starts_with(checksumLine(scop, text.substr(text.find('\n') + 1)));
}

std::vector<Dependences> readDep(const Section& dep, const Program& program) {
  Cursor in = dep.cursor();
  KeywordLines lines(in);
  lines.expect("checksum");
  in.until("#");
  std::vector<Dependences> all;
  for (const Region& region : program.regions) {
    lines.expect("region");
    readRegionNumber(in, count(all));
    Dependences& found = all.emplace_back();
    while (lines.accept("memory")) found.memory.push_back(readDependence(in, region));
    while (lines.accept("value")) found.values.push_back(readDependence(in, region));
    while (lines.accept("temporary")) found.temporaries.push_back(readTemporary(in, region));
  }
  lines.expectEnd();
  return all;
}

} // namespace polyloom
