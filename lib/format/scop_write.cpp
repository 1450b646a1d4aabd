#include "format/sections.hpp"

#include "format/body.hpp"
#include "format/names.hpp"
#include "format/scop_words.hpp"
#include "support/text.hpp"

namespace polyloom {
namespace {

using std::to_string;

template <class Numbers>
std::string numbersText(const Numbers& numbers) {
  std::string text;
  for (const auto number : numbers) text += " " + to_string(number);
  return text;
}

/// Nothing if `value` is empty.
std::string textLine(const std::string& keyword, const std::string& value) {
  return value.empty() ? "" : "    " + keyword + " " + inQuotes(value) + "\n";
}

std::string parameterText(const Parameter& parameter, TypeTable& types) {
  std::string text = "  parameter " + parameter.name + " " + types.nameOf(parameter.type);
  if (parameter.text != parameter.name) text += " text " + inQuotes(parameter.text);
  if (parameter.hint) text += " hint " + parameter.hint->str();
  return text + "\n";
}

std::string checkText(const BuildCheck& check) {
  std::string text = "  check " + wordFor(checkWords, check.kind) + " " + inQuotes(check.text);
  if (check.kind == BuildCheck::Kind::Expansion) text += " " + inQuotes(check.expected);
  return text + "\n";
}

std::string reservedText(const std::vector<std::string>& names) {
  std::string text;
  std::string line;
  for (const std::string& name : names) {
    if (!line.empty() && count(line) + count(name) >= lineWidth)
      text += std::exchange(line, "") + "\n";
    line += (line.empty() ? "  reserved " : " ") + name;
  }
  return line.empty() ? text : text + line + "\n";
}

std::string arrayText(const Array& array, TypeTable& types) {
  std::string text = "  array " + array.name + " " + types.nameOf(array.type) + " rank " +
                     to_string(array.rank) + " " + wordFor(reachWords, array.reach);
  if (array.scopeDepth > 0) text += " scope " + to_string(array.scopeDepth);
  if (array.tableDims > 0) text += " tables " + to_string(array.tableDims);
  if (array.hasConditionalRows) text += " conditional";
  text += array.isLiveOut ? "\n" : " dead-after\n";
  text += textLine("element", array.element) + textLine("address", array.address);
  if (std::ranges::any_of(array.strides, [](const std::string& s) { return !s.empty(); })) {
    text += "    strides";
    for (const std::string& stride : array.strides) text += " " + inQuotes(stride);
    text += "\n";
  }
  text += textLine("size", array.size);
  if (std::ranges::any_of(array.extentHints, [](std::int64_t extent) { return extent != 0; }))
    text += "    extents" + numbersText(array.extentHints) + "\n";
  return text + textLine("object", array.object);
}

std::string editsText(const std::vector<Edit>& edits, const std::string& indent) {
  std::string text;
  for (const Edit& edit : edits)
    text += indent + "edit " + wordFor(fileEditWords, edit.kind) + " " + to_string(edit.offset) +
            " " + inQuotes(edit.text) + "\n";
  return text;
}

std::string placedText(const Region& region, const Placed& placed, const std::string& name) {
  std::string text;
  for (const Counter& counter : placed.counters) {
    text += "    loop " + counter.name + " " + wordFor(directionWords, counter.direction < 0) +
            " line " + to_string(counter.line);
    if (counter.sharing != Counter::Sharing::None)
      text += " " + wordFor(sharingWords, counter.sharing);
    if (counter.isPromised) text += " promised";
    text += counter.isCopy ? " copy\n" : "\n";
  }
  return text + "    position" + numbersText(placed.position) + "\n    domain " +
         writeSet(placed.domain, spaceOf(region, {tupleOf(placed, name)})) + "\n";
}

std::string accessText(const Region& region, const Statement& statement, int number) {
  const Access& access = statement.accesses[number];
  const Array& array = region.arrays[access.array];
  std::string text = "    access " + array.name + "@" + to_string(number);
  if (access.reads) text += " read";
  if (access.writes()) text += " " + wordFor(writeWords, access.write);
  if (!access.isCertain) text += " uncertain";
  if (!access.isReadInCall && isWithinReachOfCall(region, statement, access)) text += " direct";
  if (access.isAnyOrder) text += " any-order";
  const Space space = spaceOf(region, {tupleOf(statement), tupleOf(array)});
  return text + " " + writeSet(access.relation, space) + "\n";
}

std::string statementText(Language language, const Region& region, const Statement& statement,
                          TypeTable& types) {
  std::string text = "\n  statement " + statement.name() + " at " + to_string(statement.line) +
                     ":" + to_string(statement.column) + "  # " +
                     onOneLine(describe(region, statement, statement.body)) + "\n";
  text += placedText(region, statement, statement.name());
  for (int k = 0; k < count(statement.accesses); ++k) text += accessText(region, statement, k);
  return text + "    body\n" + writeBody(language, region, statement, types, 6);
}

std::string writtenText(const AsWritten& written, TypeTable& types) {
  std::string text = "\n  as-written bytes " + to_string(written.begin) + " to " +
                     to_string(written.end) + " counter " + inQuotes(written.counter) +
                     (written.declaresCounter ? " declared" : "") +
                     (written.isUneven ? " uneven" : "") + (written.mayFail ? " may-fail\n" : "\n");
  for (const AsWritten::Copy& copy : written.copies) {
    text += "    private " + inQuotes(copy.name) + " " + wordFor(copyWords, copy.role);
    if (copy.role >= AsWritten::Copy::Role::Target) text += " " + types.nameOf(copy.type);
    text += copy.function.empty() ? "\n" : " by " + inQuotes(copy.function) + "\n";
  }
  return text + editsText(written.edits, "    ");
}

std::string regionText(Language language, const Region& region, int number, TypeTable& types) {
  std::string text = "\nregion " + to_string(number) + " at " + to_string(region.location.line) +
                     ":" + to_string(region.location.column) + " bytes " + to_string(region.begin) +
                     " to " + to_string(region.end) + (region.isMarked ? " marked" : "") +
                     (region.isSerial ? " serial" : "") + (region.isPure ? " pure" : "") +
                     (region.aliasesAnyType ? " any-alias" : "") +
                     (region.hasMathInCalls ? " math-in-calls" : "") +
                     (region.hasScalarMath ? " scalar-math" : "") +
                     (region.threads.empty() ? "" : " threads " + inQuotes(region.threads)) + "\n";
  text += editsText(region.edits, "  ");
  for (const Parameter& parameter : region.parameters) text += parameterText(parameter, types);
  text += "  context " + writeSet(region.context, spaceOf(region, {})) + "\n";
  for (const BuildCheck& check : region.checks) text += checkText(check);
  text += reservedText(region.reserved);
  for (const Array& array : region.arrays) text += arrayText(array, types);
  for (const Statement& statement : region.statements)
    text += statementText(language, region, statement, types);
  for (const LoopExit& exit : region.exits)
    text += "\n  exit " + inQuotes(exit.variable) + " " + types.nameOf(exit.type) + "\n" +
            placedText(region, exit, "");
  return region.written ? text + writtenText(*region.written, types) : text;
}

std::string languageText(const Program& program) {
  std::string text = wordFor(languageWords, program.language);
  if (program.language != Language::Fortran) return text;
  return text + " " + wordFor(formWords, program.form.isFixed) + " " +
         to_string(program.form.lineLength) + (program.form.isPreprocessed ? " preprocessed" : "");
}

} // namespace

std::string writeScop(const Program& program) {
  TypeTable types;
  std::string regions;
  for (int r = 0; r < count(program.regions); ++r)
    regions += regionText(program.language, program.regions[r], r + 1, types);
  const std::string edits = editsText(program.edits, "");
  return "file " + inQuotes(program.path) + " language " + languageText(program) + " bytes " +
         to_string(program.source.size()) + " checksum " + checksum({program.source}) + "\n" +
         (program.start ? "start " + to_string(*program.start) + "\n" : "") + edits +
         types.declarations() + regions + "end\n";
}

} // namespace polyloom
