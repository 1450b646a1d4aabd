#include "fortran/extract.hpp"

#include "common/files.hpp"
#include "fortran/assemble.hpp"
#include "fortran/declarations.hpp"
#include "fortran/large_arrays.hpp"
#include "fortran/parser.hpp"
#include "region/search.hpp"
#include "support/text.hpp"

namespace polyloom::fortran {
namespace {

class UnitSearch : public Search<Node> {
public:
  UnitSearch(const File& file, const LineTable& lines, const Scope& unit, bool isMarked,
             Extraction& result)
      : Search(lines, unit.library->dialect, isMarked, result), file_(file), lines_(lines),
        unit_(unit), liveness_(unit) {}

  void everywhere() {
    if (unit_.fault) omit(unit_.fault->offset, unit_.fault->cause);
    among(unit_.body);
  }

  void between(int begin, int end) {
    if (unit_.fault) throw Error(lines_.locate(unit_.fault->offset), unit_.fault->cause);
    const auto inside = std::ranges::upper_bound(unit_.lines, begin, {}, &Line::end);
    const auto after = std::ranges::find_if(inside, unit_.lines.end(),
                                            [&](const Line& x) { return x.begin >= end; });
    if (inside == after) return;
    const Run run = runOf(unit_.body, &*inside, &*std::prev(after));
    if (run.empty() || inside->begin < begin || std::prev(after)->end > end) return omitCut(begin);
    for (const Node& statement : run)
      forEachNode(statement, [this](const Node& node) {
        if (node.is(Kind::Invalid)) throw Error(lines_.locate(node.offset), node.text);
      });
    attempt(run);
  }

private:
  using Kind = Node::Kind;

  /// The statements that make up just the lines `first` to `last`, if there are any.
  static Run runOf(Run block, const Line* first, const Line* last) {
    const auto head = std::ranges::lower_bound(block, first, {}, &Node::last);
    if (head == block.end()) return {};
    const auto tail = std::ranges::find(head, block.end(), last, &Node::last);
    if (head->first == first && tail != block.end()) return {head, tail + 1};
    for (const Block& inner : head->blocks)
      if (const Run run = runOf(inner, first, last); !run.empty()) return run;
    return {};
  }

  [[nodiscard]] bool hasLoop(const Node& node) const override { return loopDepth(node) > 0; }
  [[nodiscard]] bool isAssignment(const Node& node) const override { return node.is(Kind::Assign); }
  [[nodiscard]] bool isEmpty(const Node& node) const override { return node.is(Kind::Nothing); }
  [[nodiscard]] int endOffset(const Node& node) const override {
    return node.last->offsetOf(INT_MAX) + 1;
  }
  [[nodiscard]] std::optional<int> parallelDirective(const Node& node) const override {
    return node.directive;
  }

  /// A compiler does well enough with a vector, and with filling or copying an array.
  [[nodiscard]] bool isCountedLoop(const Node& node) const override {
    return node.is(Kind::Do) || (node.rank > 1 && node.terms[1].is(Term::Kind::Binary));
  }

  [[nodiscard]] int assignmentsIn(const Node& node) const override {
    int found = 0;
    forEachNode(node,
                [&found](const Node& part) { found += static_cast<int>(part.is(Kind::Assign)); });
    return found;
  }

  void within(const Node& node) override {
    for (const Block& block : node.blocks) among(block);
  }

  /// Throws a Refusal unless the lines of `run` can become one block.
  void checkBoundaries(Run run) const {
    const Line& first = *run.front().first;
    const Line& last = *run.back().last;
    if (run.front().scope->isPure)
      throw Refusal{run.front().offset,
                    "OpenMP is not allowed in a pure procedure or a DO CONCURRENT"};
    if (first.sharesFirstLine ||
        (run.front().parent != nullptr && run.front().parent->first == &first))
      throw Refusal{run.front().offset, "a statement that shares its line with another"};
    if (last.sharesLastLine)
      throw Refusal{run.back().offset, "a statement that shares its line with another"};
    if (run.back().sharesEnd)
      throw Refusal{run.back().offset, "a statement that also ends the loop around it"};
    for (const Node& statement : run)
      for (const Kind kind : {Kind::Exit, Kind::Cycle})
        if (const Node* jump = jumpOutOf(statement, kind))
          throw Refusal{jump->offset, "a jump out of the region"};
    for (const Line& line : std::span(&first, &last + 1))
      if (line.label != 0 && unit_.jumps.contains(line.label))
        throw Refusal{line.offsetOf(0), "a jump leads to the label " + std::to_string(line.label)};
  }

  Region regionOf(Run run) override {
    try {
      Excerpt excerpt(file_, run, isMarked());
      checkBoundaries(run);
      return modelRegion(excerpt, liveness_, lines_);
    } catch (const Fault& fault) {
      if (isMarked()) throw Error(lines_.locate(fault.offset), fault.cause);
      throw Refusal{fault.offset, fault.cause};
    }
  }

  const File& file_;
  const LineTable& lines_;
  const Scope& unit_;
  Liveness liveness_;
};

const File& load(Library& library, const std::string& path, const std::string& contents,
                 const Options& options, Extraction& result) {
  const File& file = library.files.emplace_back(readLines(path, contents, options));
  append(result.headers, file.included);
  return file;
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
  for (const Statement& statement : region.statements)
    forEachExpr(statement.body, [&](const Expr& part) {
      if (part.kind == Expr::Kind::Call && part.type.kind == Type::Kind::Void)
        result.notes.push_back(
            diagnostic({region.location.file, statement.line, statement.column}, "note",
                       "a call of " + shown(part.text) +
                           " may have any effect, so the loops around it keep their order"));
    });
}

} // namespace

Extraction extract(const std::string& path, const std::string& contents, const Options& options,
                   const Dialect& dialect) {
  Extraction result{{.path = path,
                     .language = Language::Fortran,
                     .form = formOf(path, options),
                     .source = contents}};
  Library library(options, dialect);
  for (const std::string& module : options.moduleFiles) {
    // Its suffix tells its form, if it can.
    Options own = options;
    if (hasFortranSuffix(module) && formOf(module, {}).isFixed != result.program.form.isFixed)
      own.lineLength.reset();
    if (hasFortranSuffix(module)) own.isFixed.reset();
    if (own.preprocesses == false) own.preprocesses.reset();
    result.headers.push_back(module);
    parseUnits(load(library, module, readFile(module).contents, own, result), library);
  }
  const File& file = load(library, path, contents, options, result);
  const std::vector<const Scope*> units = parseUnits(file, library);
  const LineTable lines(path, contents);
  for (const auto& [begin, end] : betweenMarkers(file.markers, lines, "!$pragma")) {
    const auto around = std::ranges::find_if(units, [from = begin, to = end](const Scope* unit) {
      return !unit->lines.empty() && (unit->lines.front().begin < from || unit->host == nullptr) &&
             unit->lines.back().end >= to;
    });
    if (around != units.end())
      UnitSearch(file, lines, **around, true, result).between(begin, end);
    else
      result.omissions.push_back(
          {lines.locate(begin), "markers that are not inside one procedure", true});
  }
  for (const Scope* unit : units)
    if (file.markers.empty()) UnitSearch(file, lines, *unit, false, result).everywhere();
  for (const Scope* unit : units) {
    if (unit->executableLines.empty()) continue;
    const int start = startOf(*unit, file, contents);
    if (unit->isMain) result.program.start = start;
    // `polyloom cc` keeps such arrays static by a flag.
    if (!dialect.isKnown && !result.program.regions.empty() && start > 0)
      keepOffStack(*unit, start, result.program);
  }
  // The default of a SELECT CASE is searched last, wherever it stands.
  std::ranges::sort(result.program.regions, {}, &Region::begin);
  numberStatements(result.program);
  for (const Region& region : result.program.regions) noteCalls(region, result);
  return result;
}

} // namespace polyloom::fortran
