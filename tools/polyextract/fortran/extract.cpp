#include "fortran/extract.hpp"

#include "extract/search.hpp"
#include "fortran/declarations.hpp"
#include "fortran/large_arrays.hpp"
#include "fortran/lower.hpp"
#include "fortran/other_files.hpp"
#include "fortran/parser.hpp"
#include "fortran/vector_math.hpp"
#include "ir/dump.hpp"
#include "model/cost.hpp"
#include "support/text.hpp"

namespace polyloom::fortran {
namespace {

/// The statements of `block` that make up just the lines `first` to `last`, if there are any.
Run runOf(const Tree& block, const Line* first, const Line* last) {
  const Run all(block.operands);
  const auto lastLine = [](const Tree& statement) { return constructOf(statement).last; };
  const auto head = std::ranges::lower_bound(all, first, {}, lastLine);
  if (head == all.end()) return {};
  const auto tail = std::ranges::find(head, all.end(), last, lastLine);
  if (constructOf(*head).first == first && tail != all.end()) return {head, tail + 1};
  for (const Tree& inner : head->operands)
    if (const Run run = inner.is(Kind::Block) ? runOf(inner, first, last) : Run(); !run.empty())
      return run;
  return {};
}

/// Models the statements between the markers around the bytes `marked`.
void searchBetween(UnitFrontEnd& front, Span marked, Extraction& result) {
  const Scope& unit = front.unit;
  if (unit.fault) throw Error(front.lines.locate(unit.fault->offset), unit.fault->cause);
  const auto inside = std::ranges::upper_bound(unit.lines, marked.begin, {}, &Line::end);
  const auto after = std::ranges::find_if(inside, unit.lines.end(),
                                          [&](const Line& x) { return x.begin >= marked.end; });
  if (inside == after) return;
  Calls calls(front);
  Search search(calls, front.procedure, true, result);
  const Run run = runOf(front.procedure.body, &*inside, &*std::prev(after));
  if (run.empty() || inside->begin < marked.begin || std::prev(after)->end > marked.end)
    return search.omitCut(marked.begin);
  for (const Tree& statement : run)
    if (const Tree* fault =
            findTree(statement, [](const Tree& node) { return node.reason == Reason::Invalid; }))
      throw Error(front.lines.locate(fault->begin), fault->text);
  search.attempt(run);
}

void searchEverywhere(UnitFrontEnd& front, Extraction& result) {
  Calls calls(front);
  Search search(calls, front.procedure, false, result);
  if (front.unit.fault) search.omit(*front.unit.fault);
  search.within(front.procedure.body);
}

/// The byte after the declarations of a unit, with those that only some builds see. It
/// starts a line, unless the first statement shares its line with a declaration.
int startOf(const Scope& unit, const File& file, std::string_view source) {
  const Line* first = unit.executableLines.data();
  if (first != file.lines.data() && std::prev(first)->end > first->begin) return first->begin + 1;
  int start = first->begin;
  for (const Line& line : unit.executableLines) {
    if (line.kind == Line::Kind::Statement) break;
    Scope scratch;
    const bool endsBranch =
        line.kind == Line::Kind::Preprocessor &&
        trimmed(source.substr(source.find('#', line.begin) + 1)).starts_with('e');
    if (endsBranch || (line.kind == Line::Kind::Conditional && readDeclaration(line, scratch)))
      start = line.end;
  }
  return start;
}

void noteCalls(const Region& region, Extraction& result) {
  if (region.written) return;
  for (const Statement& statement : region.statements)
    forEachExpr(statement.body, [&](const Expr& part) {
      if (part.kind == Expr::Kind::Call && part.type.kind == Type::Kind::Void &&
          part.text != sectionAssignment)
        result.notes.push_back(
            diagnostic({region.location.file, statement.line, statement.column}, "note",
                       "a call of " + shown(part.text) +
                           " may have any effect, so the loops around it keep their order"));
    });
}

} // namespace

Extraction extractFile(const Readings& readings, bool onlyLowers) {
  const auto& [path, contents] = readings.main.file;
  const Dialect& dialect = readings.main.dialect;
  const Options options = optionsOf(readings.invocation, readings.main);
  Extraction result{{.path = path,
                     .language = Language::Fortran,
                     .form = formOf(path, options),
                     .source = contents}};
  Library library(options, dialect);
  VectorCalls vectorCalls(readings.main);
  library.vectorCalls = &vectorCalls;
  result.headers = readOtherFiles(readings, library);
  const File& file = library.files.emplace_back(readLines(path, contents, options));
  for (const std::string& header : file.included) addOnce(result.headers, header);
  const std::vector<const Scope*> units = parseUnits(file, library);
  for (const Scope* unit : units) library.link(*unit);
  const LineTable lines(path, contents);
  if (onlyLowers) {
    for (const Scope* unit : units)
      if (!unit->isModule) result.trees += dump(UnitFrontEnd(file, lines, units, *unit).procedure);
    return result;
  }
  std::optional<UnitFrontEnd> front;
  std::set<const Scope*> followed;
  const auto lowered = [&](const Scope& unit) -> UnitFrontEnd& {
    if (front && &front->unit == &unit) return *front;
    result.missingCallees.merge(front.emplace(file, lines, units, unit).missingCallees(followed));
    return *front;
  };
  for (const auto& [begin, end] : betweenMarkers(file.markers, lines, "!$pragma")) {
    const auto around = std::ranges::find_if(units, [from = begin, to = end](const Scope* unit) {
      return !unit->lines.empty() && (unit->lines.front().begin < from || unit->host == nullptr) &&
             unit->lines.back().end >= to;
    });
    if (around != units.end())
      searchBetween(lowered(**around), {begin, end}, result);
    else
      result.omissions.push_back({lines.locate(begin), "markers that are not inside one procedure",
                                  Reason::Markers, true});
  }
  for (const Scope* unit : units)
    if (file.markers.empty()) searchEverywhere(lowered(*unit), result);
  for (const Scope* unit : units) {
    if (unit->executableLines.empty()) continue;
    const int start = startOf(*unit, file, contents);
    if (unit->isMain) result.program.start = start;
    // `polyloom cc` keeps such arrays static by a flag.
    if (dialect.movesArraysToStack && !result.program.regions.empty() && start > 0)
      keepOffStack(*unit, start, result.program);
  }
  // The default of a SELECT CASE is searched last, wherever it stands.
  std::ranges::sort(result.program.regions, {}, &Region::begin);
  for (const Scope* unit : units)
    for (Region& region : result.program.regions)
      if (unit->isPure && unit->lines.front().begin <= region.begin &&
          region.begin < unit->lines.back().end)
        region.isSerial = region.isPure = true;
  numberStatements(result.program);
  for (const Region& region : result.program.regions) noteCalls(region, result);
  return result;
}

} // namespace polyloom::fortran
