#include "emit/report.hpp"

#include "emit/page.hpp"
#include "support/text.hpp"

namespace polyloom {
namespace {

/// What the texts of a `polyloom_tally` have room for.
constexpr std::size_t longestPlace = 87;
constexpr std::size_t longestRequirement = 127;

/// `file:line`, without the start of a long path.
std::string placeOf(const Region& region) {
  const std::string place = region.location.file + ":" + std::to_string(region.location.line);
  return place.size() <= longestPlace ? place
                                      : "..." + place.substr(place.size() - longestPlace + 3);
}

} // namespace

std::string CReport::declaration() const {
  if (!isOn_) return "";
  return runtime_.use("reported") + "(" + stringLiteral(placeOf(region_), Language::C) + ");";
}

std::string CReport::quoted(const std::string& test, const std::string& requirement) const {
  if (isOn_ && !requirement.empty())
    return runtime_.own("needs") + "(\"" + requirement + "\", " + test + ")";
  return (isOn_ ? runtime_.own("test") : "") + "(" + test + ")";
}

void CReport::start(Lines& lines) const {
  if (isOn_) lines.add(runtime_.own("time") + "();");
}

void CReport::tested(const std::string& requirement, Lines& lines) const {
  if (!isOn_) return;
  lines.add(runtime_.own("tested") + "(" +
            stringLiteral(requirement.substr(0, longestRequirement), Language::C) + ");");
}

void CReport::testedOverlap(const Kernel& kernel, Lines& lines) const {
  const auto nameOf = [this](const Footprint& own) { return region_.arrays[own.array].name; };
  if (!kernel.footprints.empty())
    tested("no overlap in " + join(listOf(kernel.footprints, nameOf), ", "), lines);
}

void FortranReport::declare(FortranLines& lines) const {
  if (isOn_) lines.declare("integer", {number_});
}

void FortranReport::reset(Lines& lines) const {
  if (isOn_) lines.add(number_ + " = 1");
}

void FortranReport::testing(const std::string& requirement, const std::string& condition,
                            Lines& lines) {
  if (!isOn_) return;
  // The long test of the kinds says no more than the first requirement does.
  if (requirement.starts_with("digits(")) return lines.add(condition + number_ + " = 1");
  // The tests name copies of the parameters, and may hold line feeds for the sake of macros.
  std::string text;
  for (auto at = requirement.begin(); at != requirement.end();) {
    const auto end = std::max(std::find_if_not(at, requirement.end(), isNameCharacter), at + 1);
    std::string word(std::exchange(at, end), end);
    for (int p = 0; p < region_.parameterCount(); ++p)
      if (word == variables_.name(p)) word = region_.parameters[p].text;
    if (word != "\n" && word != "|") text += word;
  }
  requirements_.push_back(text.substr(0, longestRequirement));
  lines.add(condition + number_ + " = " + std::to_string(requirements_.size()));
}

// In pieces that each fit a line. The preprocessor would expand macros in a literal that goes on
// from the line before.
std::string FortranReport::literal(const std::string& text) const {
  const std::size_t most = form_.isPreprocessed ? 28 : 56;
  std::vector<std::string> pieces;
  for (std::size_t at = 0; at < text.size(); at += most)
    pieces.push_back(stringLiteral(text.substr(at, most), Language::Fortran));
  return join(pieces, " // ");
}

void FortranReport::start(const std::string& safe, Lines& lines) const {
  if (!isOn_) return;
  const auto ended = [this](const std::string& text) { return literal(text + "|"); };
  lines.add("if (" + safe + ") " + number_ + " = 0");
  lines.add("call " + variables_.support("", "report",
                                         {literal(placeOf(region_)), number_,
                                          join(listOf(requirements_, ended), " // ")}));
}

void FortranReport::stop(Lines& lines) const {
  if (!isOn_) return;
  const std::string call =
      variables_.support("", "report", {literal(placeOf(region_)), "-1", "\"\""});
  lines.enter("block");
  lines.add("external :: " + call.substr(0, call.find('(')));
  lines.add("call " + call);
  lines.leave("end block");
}

} // namespace polyloom
