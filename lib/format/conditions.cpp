#include "format/conditions.hpp"

#include "format/names.hpp"

namespace polyloom {

std::vector<Portion> portionsOf(const Region& region, const Mapping& mapping) {
  std::vector<Portion> portions = mapping.portions;
  if (portions.empty())
    for (int s = 0; s < count(region.statements); ++s) portions.push_back({s});
  return portions;
}

std::string writeIf(const Region& region, const Portion& portion) {
  const Statement& statement = region.statements[portion.statement];
  std::vector<std::string> parts;
  if (!contains(portion.cases, Conjunction())) {
    const auto cases = listOf(portion.cases, [&](const Conjunction& condition) {
      return writeCondition(condition, islNames(region, statement));
    });
    const std::string text = cases.empty() ? "false" : join(cases, " or ");
    parts.push_back(count(cases) > 1 && !portion.outcomes.empty() ? "(" + text + ")" : text);
  }
  for (const auto& [test, holds] : portion.outcomes)
    parts.push_back((holds ? "{ " : "not { ") + describe(region, statement, test) + " }");
  return parts.empty() ? "" : " if " + join(parts, " and ");
}

Condition readIf(Cursor& in, Language language, const Region& region,
                 const std::vector<std::string>& names, Divider& divider) {
  if (!in.accept("if")) return Condition(1);
  return readFormula(in, names, [&] {
    const Location where = in.location();
    return divider.variableOf(readOpaque(in, language, region, names), where);
  });
}

} // namespace polyloom
