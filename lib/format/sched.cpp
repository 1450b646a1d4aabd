#include "format/sections.hpp"

#include "format/conditions.hpp"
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

std::string lineText(const Region& region, const Portion& portion, const StatementMap& map) {
  const Statement& statement = region.statements[portion.statement];
  const std::vector<std::string> names = islNames(region, statement);
  std::vector<std::string> rows;
  rows.reserve(map.rows.size());
  for (int k = 0; k < count(map.rows); ++k)
    rows.push_back(rowText(map.rows[k], map.denominator, map.qualities[k], names));
  return instanceText(region, statement) + " -> [" + join(rows, ", ") + "]" +
         writeIf(region, portion) + "  # " +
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

/// What the lines so far say about one statement.
struct Pieces {
  Divider divider;
  std::vector<Portion> portions;
  std::vector<StatementMap> maps;
  /// Of the last line, which may have taken no instance.
  StatementMap lastMap;
  Location lastPlace;
  bool isClosed = false;
};

/// By the statements' numbers.
using AllPieces = std::map<int, Pieces>;

void readLine(Cursor& in, const Program& source, AllPieces& all) {
  const Location where = in.location();
  const auto place = findStatement(source, nextStatementNumber(in).value_or(0));
  if (!place) in.expected("a statement (" + statementRange(source) + ") or 'reassociate'");
  const Region& region = source.regions[place->region];
  const Statement& statement = region.statements[readStatement(in, region)];
  Pieces& pieces =
      all.try_emplace(statement.number, Pieces{Divider(region, place->index)}).first->second;
  if (pieces.isClosed)
    throw Error(where, "expected no more lines for " + statement.name() + ", since line " +
                           std::to_string(pieces.lastPlace.line) + " has no condition");
  const std::vector<std::string> names = readCounters(in, region, statement);
  in.expect("->");
  pieces.lastMap = readRows(in, names);
  pieces.lastPlace = where;
  pieces.isClosed = !in.sees("if");
  append(pieces.portions,
         pieces.divider.take(readIf(in, source.language, region, names, pieces.divider), where));
  pieces.maps.resize(pieces.portions.size(), pieces.lastMap);
  in.accept(";");
}

void addStatement(Mapping& mapping, int index, Pieces& pieces) {
  if (const auto missing = pieces.divider.someLeft())
    throw Error(pieces.lastPlace, "expected a line that applies to " + *missing);
  if (count(pieces.portions) < 2) {
    pieces.portions.assign(1, {index});
    pieces.maps.resize(1, pieces.lastMap);
  }
  append(mapping.portions, std::move(pieces.portions));
  append(mapping.statements, std::move(pieces.maps));
}

} // namespace

std::string writeSched(const Program& source, const std::vector<Mapping>& mappings) {
  std::string text = std::ranges::any_of(mappings, &Mapping::reassociate) ? "reassociate\n" : "";
  for (int r = 0; r < count(source.regions); ++r) {
    const Region& region = source.regions[r];
    text += "# region " + std::to_string(r + 1) + ", line " + std::to_string(region.location.line) +
            "\n";
    const std::vector<Portion> portions = portionsOf(region, mappings[r]);
    for (int p = 0; p < count(portions); ++p)
      text += lineText(region, portions[p], mappings[r].statements[p]);
  }
  return text;
}

std::vector<Mapping> readSched(const Section& sched, const Program& source) {
  Cursor in = sched.cursor();
  AllPieces all;
  bool reassociate = false;
  while (in.findLine()) {
    if (in.accept("reassociate"))
      reassociate = true;
    else
      readLine(in, source, all);
    in.expectLineEnd();
  }
  std::vector<Mapping> mappings;
  for (const Region& region : source.regions) {
    Mapping& mapping = mappings.emplace_back(Mapping{.reassociate = reassociate});
    for (int s = 0; s < count(region.statements); ++s) {
      const auto found = all.find(region.statements[s].number);
      if (found == all.end())
        in.expected("a line " + instanceText(region, region.statements[s]) + " -> [...]");
      addStatement(mapping, s, found->second);
    }
    if (count(mapping.portions) == count(region.statements)) mapping.portions.clear();
  }
  return mappings;
}

} // namespace polyloom
