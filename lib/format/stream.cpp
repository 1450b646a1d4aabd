#include "format/stream.hpp"

#include "support/encoding.hpp"
#include "support/ranges.hpp"
#include "support/text.hpp"

#include <array>
#include <optional>
#include <set>

namespace polyloom {
namespace {

constexpr int currentVersion = 1;
constexpr int mostSections = 1000;

struct Known {
  std::string_view name;
  std::string_view tool;
  /// Replacing a section drops those of higher stages. Sections of stage 0 neither drop others nor
  /// are dropped.
  int stage;
};

constexpr std::array<Known, 13> known = {{{"source", "polyextract", 0},
                                          {"headers", "polyextract", 0},
                                          {"calls", "polyextract", 0},
                                          {"target", "polyextract", 0},
                                          {"scop", "polyextract", 1},
                                          {"dep", "polyextract", 0},
                                          {"osl", "polyextract", 0},
                                          {"sched", "schedule", 2},
                                          {"trafo", "trafo", 3},
                                          {"qual", "trafo", 4},
                                          {"trc", "trafo", 4},
                                          {"tile", "tile", 5},
                                          {"comm", "commgen", 6}}};

/// The index into `known`, or its size.
int indexOf(std::string_view name) {
  return static_cast<int>(std::ranges::find(known, name, &Known::name) - known.begin());
}

bool isKnown(std::string_view name) {
  return indexOf(name) < count(known);
}

bool isDerived(std::string_view name, std::string_view origin) {
  const auto stageOf = [](std::string_view s) { return isKnown(s) ? known[indexOf(s)].stage : 0; };
  return stageOf(origin) > 0 && stageOf(name) > stageOf(origin);
}

bool isMarker(std::string_view line) {
  return trimmed(line).starts_with("%%");
}

bool isBlank(std::string_view line) {
  return trimmed(line).empty() || trimmed(line).starts_with('#');
}

/// The section that `line` opens.
Section readHeader(std::string_view line, const Location& where) {
  Cursor in(line, where);
  if (!in.accept("%%") || in.sees("end")) in.expected("a header '%% NAME VERSION'");
  Section section{.name = in.identifier("the name of a section"),
                  .location = {where.file, where.line + 1}};
  if (!isKnown(section.name) && isKnown(lowerCase(section.name)))
    throw Error(where, "expected the name " + shown(section.name) + " in lower case");
  section.version = in.natural("the section's version");
  in.expectLineEnd();
  if (isKnown(section.name) && section.version != currentVersion)
    throw Error(where, "expected version " + std::to_string(currentVersion) + " of section " +
                           shown(section.name) + ", but found " + std::to_string(section.version));
  return section;
}

bool isEndMarker(std::string_view line) {
  Cursor in(line, {});
  return in.accept("%%") && in.accept("end") && in.atLineEnd();
}

std::vector<Section> readSections(const std::string& file,
                                  const std::vector<std::string_view>& lines) {
  std::vector<Section> sections;
  std::set<std::string> names;
  for (int k = 0; k < count(lines); ++k) {
    if (isBlank(lines[k])) continue;
    Section section = readHeader(lines[k], {file, k + 1});
    if (!names.insert(section.name).second)
      throw Error({file, k + 1}, "a second section " + shown(section.name) + " in one stream");
    if (count(names) > mostSections)
      throw Error({file, k + 1}, "a stream may have at most " + counted(mostSections, "section"));
    for (++k; k < count(lines) && !isMarker(lines[k]); ++k) section.text.append(lines[k]) += '\n';
    const std::string problem = "expected '%% end' to close section " + shown(section.name);
    if (k == count(lines)) throw Error({file, k}, problem + ", but the input is cut short");
    if (!isEndMarker(lines[k]))
      throw Error({file, k + 1}, problem + ", but found " + shown(lines[k]));
    sections.push_back(std::move(section));
  }
  return sections;
}

Section readBare(const std::string& file, const std::vector<std::string_view>& lines) {
  const std::size_t dot = file.rfind('.');
  Section section{.name = dot == std::string::npos ? "" : lowerCase(file.substr(dot + 1)),
                  .location = {file, 1},
                  .isBare = true};
  if (!isKnown(section.name))
    throw Error({file, 1}, "expected a stream from polyextract, which starts with '%%', or a file "
                           "whose suffix is " +
                               alternatives(sectionNames()) + ", but found " +
                               (lines.empty() ? "nothing" : shown(lines.front())));
  for (int k = 0; k < count(lines); ++k) {
    if (isMarker(lines[k]))
      throw Error({file, 1}, "expected a header '%% NAME VERSION' first, since line " +
                                 std::to_string(k + 1) + " belongs to a stream");
    section.text.append(lines[k]) += '\n';
  }
  return section;
}

} // namespace

Stream::Stream(const std::vector<InputFile>& files) {
  std::vector<Section> bare;
  for (const InputFile& file : files) {
    const std::vector<std::string_view> lines = textLines(file.name, file.contents);
    end_ = {file.name, std::max(count(lines), 1)};
    const auto first = std::ranges::find_if_not(lines, isBlank);
    if (first != lines.end() && isMarker(*first)) {
      merge(readSections(file.name, lines));
      continue;
    }
    Section section = readBare(file.name, lines);
    if (const auto other = std::ranges::find(bare, section.name, &Section::name);
        other != bare.end())
      throw Error(section.location, "section " + shown(section.name) + " is already given by " +
                                        other->location.file);
    bare.push_back(std::move(section));
  }
  merge(std::move(bare));
}

void Stream::merge(std::vector<Section> sections) {
  for (const Section& section : sections) {
    const Section* old = find(section.name);
    if (old != nullptr && old->text == section.text) continue;
    drop(section.name);
  }
  for (Section& section : sections) insert(std::move(section));
}

void Stream::insert(Section section) {
  std::erase_if(sections_, [&](const Section& s) { return s.name == section.name; });
  const auto isLater = [&](const Section& s) { return indexOf(s.name) > indexOf(section.name); };
  const auto place = std::ranges::find_if(sections_, isLater);
  sections_.insert(place, std::move(section));
}

const Section* Stream::find(std::string_view name) const {
  const auto found = std::ranges::find(sections_, name, &Section::name);
  return found == sections_.end() ? nullptr : &*found;
}

const Section& Stream::require(std::string_view name) const {
  if (const Section* section = find(name)) return *section;
  std::string message = "expected a section " + shown(name);
  if (isKnown(name)) message += ", which " + std::string(known[indexOf(name)].tool) + " writes";
  throw Error(end_, message + ", but the input has none");
}

void Stream::drop(std::string_view name) {
  std::erase_if(sections_,
                [&](const Section& s) { return s.name == name || isDerived(s.name, name); });
}

void Stream::put(const std::string& name, std::string text) {
  drop(name);
  insert({name, currentVersion, std::move(text), {"<" + name + ">", 1}});
}

std::string Stream::str() const {
  std::string text;
  for (const Section& section : sections_) {
    text += "%% " + section.name + " " + std::to_string(section.version) + "\n";
    text += section.text;
    text += "%% end\n";
  }
  return text;
}

std::vector<std::string_view> sectionNames() {
  return listOf(known, &Known::name);
}

} // namespace polyloom
