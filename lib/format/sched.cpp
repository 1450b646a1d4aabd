#include "format/mappings.hpp"

#include "format/names.hpp"
#include "support/text.hpp"
#include "transform/spacetime.hpp"

#include <map>

namespace polyloom {
namespace {

std::string tagOf(Quality quality) {
  if (quality == Quality::Unknown || quality == Quality::Order) return "";
  return quality == Quality::Time ? "time" : "space";
}

std::string rowText(Affine row, Int denominator, Quality quality,
                    const std::vector<std::string>& names) {
  const Int common = gcd(gcd(row.content(), row.constant()), denominator);
  row.divide(common);
  denominator = floorDiv(denominator, common);
  const std::string tag = tagOf(quality);
  std::string text = row.str(names);
  // After the name of a variable, a minus sign would be a subtraction.
  if (denominator != 1 || (!tag.empty() && contains(names, tag))) text = "(" + text + ")";
  if (denominator != 1) text += "/" + denominator.str();
  return tag.empty() ? text : tag + " " + text;
}

std::string lineText(const Region& region, const Statement& statement, const StatementMap& map) {
  const std::vector<std::string> names = islNames(region, statement);
  std::vector<std::string> rows;
  for (int k = 0; k < count(map.rows); ++k)
    rows.push_back(rowText(map.rows[k], map.denominator, map.qualities[k], names));
  return instanceText(region, statement) + " -> [" + join(rows, ", ") + "]  # " +
         onOneLine(describe(region, statement, statement.body)) + "\n";
}

/// A variable may be called `time` or `space` too. Then the word is a tag only before an operand.
bool acceptTag(Cursor& in, std::string_view tag, const std::vector<std::string>& names) {
  if (!in.sees(tag)) return false;
  Cursor ahead = in;
  ahead.expect(tag);
  if (contains(names, tag) && !isNameCharacter(ahead.next()) && !ahead.sees("(")) return false;
  return in.accept(tag);
}

StatementMap readRows(Cursor& in, const std::vector<std::string>& names) {
  StatementMap map;
  in.open("[");
  for (bool more = !in.sees("]"); more; more = in.accept(",")) {
    if (count(map.rows) == mostTargetLoops)
      in.fail("a statement may have at most " + counted(mostTargetLoops, "target loop"));
    const Quality quality = acceptTag(in, "time", names)    ? Quality::Time
                            : acceptTag(in, "space", names) ? Quality::Space
                                                            : Quality::Unknown;
    const Location where = in.location();
    const auto [row, denominator] = readFraction(in, names);
    if (!row.isAffine())
      throw Error(where, "expected an affine expression, without 'floor' or 'mod'; "
                         "tiles belong in section 'tile'");
    appendRow(map, row.affine, denominator, quality);
  }
  if (!in.sees("]")) in.expected("',' or ']'");
  in.close("]");
  return map;
}

/// The statements' maps by their numbers.
using Maps = std::map<int, StatementMap>;

void readLine(Cursor& in, const Program& program, Maps& maps) {
  const Location where = in.location();
  const auto place = findStatement(program, nextStatementNumber(in).value_or(0));
  if (!place) in.expected("a statement (" + statementRange(program) + ") or 'reassociate'");
  const Region& region = program.regions[place->region];
  const Statement& statement = region.statements[readStatement(in, region)];
  const std::vector<std::string> names = readCounters(in, region, statement);
  in.expect("->");
  StatementMap map = readRows(in, names);
  if (in.sees("if"))
    in.fail("expected one mapping for all of " + statement.name() +
            ": pieces with 'if' are not supported");
  if (!maps.emplace(statement.number, std::move(map)).second)
    throw Error(where, "expected one line for " + statement.name() + ", but found a second");
  in.accept(";");
}

} // namespace

std::string writeSched(const Program& program, const std::vector<Mapping>& mappings) {
  std::string text = std::ranges::any_of(mappings, &Mapping::reassociate) ? "reassociate\n" : "";
  for (int r = 0; r < count(program.regions); ++r) {
    const Region& region = program.regions[r];
    text += "# region " + std::to_string(r + 1) + ", line " + std::to_string(region.location.line) +
            "\n";
    for (int s = 0; s < count(region.statements); ++s)
      text += lineText(region, region.statements[s], mappings[r].statements[s]);
  }
  return text;
}

std::vector<Mapping> readSched(const Section& sched, const Program& program) {
  Cursor in = sched.cursor();
  Maps maps;
  bool reassociate = false;
  while (in.findLine()) {
    if (in.accept("reassociate"))
      reassociate = true;
    else
      readLine(in, program, maps);
    in.expectLineEnd();
  }
  std::vector<Mapping> mappings;
  for (const Region& region : program.regions) {
    mappings.push_back({.reassociate = reassociate});
    for (const Statement& statement : region.statements) {
      const auto found = maps.find(statement.number);
      if (found == maps.end())
        in.expected("a line " + instanceText(region, statement) + " -> [...]");
      mappings.back().statements.push_back(std::move(found->second));
    }
  }
  return mappings;
}

} // namespace polyloom
