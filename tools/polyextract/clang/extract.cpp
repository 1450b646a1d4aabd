#include "clang/extract.hpp"

#include "extract/search.hpp"
#include "ir/dump.hpp"
#include "clang/cxx_functions.hpp"
#include "clang/cxx_names.hpp"
#include "clang/site.hpp"

namespace polyloom::c {
namespace {

/// Finds the statements of `node` that lie between the markers around `span`.
void searchBetween(Search& search, const Text& text, const Tree& node, Span span) {
  const Run all(node.operands);
  const auto isInside = [&](const Tree& part) { return span.holds(part.begin); };
  const auto first = std::ranges::find_if(all, isInside);
  const Run inside(first, std::find_if_not(first, all.end(), isInside));
  for (const Tree& part : all) {
    if (part.is(Kind::Empty) || isInside(part) || part.begin > span.begin || part.end <= span.begin)
      continue;
    return inside.empty() ? searchBetween(search, text, part, span) : search.omitCut(span.begin);
  }
  if (text.tokenFrom(span.begin)->begin >= span.end) return;
  const bool isOne = inside.size() == 1 && (node.isLabel() || node.is(Kind::If) ||
                                            (node.isLoop() && &inside[0] == &all.back()));
  if (inside.empty() || (!node.is(Kind::Block) && !isOne) || inside.back().end > span.end ||
      text.tokenFrom(inside.back().end)->begin < span.end)
    return search.omitCut(span.begin);
  search.attempt(inside);
}

/// Reports the loops in code that has no tree, such as a range-for with an initialiser.
void omitUnreadLoops(Search& search, const Source& source, const Procedure& function) {
  for (const auto& [span, what] : source.unread)
    if (function.span.holds(span.begin) && source.hasLoopKeyword(span))
      search.omit({span.begin, "the loops of " + what});
}

/// A jump out of a signal handler would abandon a team of threads in the middle of its work.
bool mayJumpFromHandler(const Source& source) {
  const std::vector<const Macro*> macros = source.macros.usedIn(source.text.whole());
  const auto usesAny = [&](std::initializer_list<std::string> names) {
    return std::ranges::any_of(names, [&](const std::string& name) {
      return source.text.mentions(name) ||
             std::ranges::any_of(macros, [&](const Macro* macro) { return macro->has(name); });
    });
  };
  return usesAny({"sigsetjmp", "siglongjmp"}) ||
         (usesAny({"setjmp", "_setjmp", "longjmp", "_longjmp"}) &&
          usesAny({"signal", "sigaction"}));
}

} // namespace

Extraction extractFile(const Readings& readings, bool onlyLowers) {
  const InputFile& file = readings.main.file;
  const Dialect& dialect = readings.main.dialect;
  Project project(readings);
  Source& source = project.main;
  CFrontEnd frontEnd(source);
  Calls calls(frontEnd);
  Extraction result{{.path = file.name, .source = file.contents},
                    {},
                    source.unit.includedFiles(false),
                    source.unit.includedFiles(true)};
  const std::vector<Source::Definition> definitions = searchedFunctions(source);
  if (onlyLowers) {
    for (const Source::Definition& definition : definitions)
      if (!isTemplate(definition.cursor)) result.trees += dump(*source.function(definition.cursor));
    return result;
  }
  const auto search = [&](const Source::Definition& definition, const Span* marked) {
    if (const char* cause = obstacleIn(source, definition.cursor)) {
      result.omissions.push_back(
          {source.text.locate(definition.begin), cause, Reason::Other, marked != nullptr});
      return;
    }
    const Procedure& function = *source.function(definition.cursor);
    Search finder(calls, function, marked != nullptr, result);
    if (function.obstacle) return finder.omit(*function.obstacle);
    if (marked == nullptr) omitUnreadLoops(finder, source, function);
    marked != nullptr ? searchBetween(finder, source.text, function.body, *marked)
                      : finder.within(function.body);
    result.missingCallees.merge(project.missingCallees(function));
  };
  const std::vector<Span> marked = source.text.markedSpans();
  // Markers speak for their own file, which line directives may name.
  std::set<std::string> markedFiles;
  for (const Span& span : marked) {
    markedFiles.insert(source.unit.presumedFileAt(span.begin));
    const auto isAround = [&](const Span& x) { return x.holds(span.begin) && x.holds(span.end); };
    const auto innermost = std::find_if(definitions.rbegin(), definitions.rend(), isAround);
    if (innermost == definitions.rend())
      result.omissions.push_back({source.text.locate(span.begin),
                                  "markers that are not inside one function", Reason::Markers,
                                  true});
    for (const Source::Definition& definition : definitions)
      if (isAround(definition) && definition.end == innermost->end) search(definition, &span);
  }
  for (const Source::Definition& definition : definitions)
    if ((marked.empty() ||
         (dialect.isCxx && !markedFiles.contains(source.unit.presumedFileAt(definition.begin)))) &&
        source.hasLoopKeyword(definition))
      search(definition, nullptr);
  settleRegions(result);
  if (!result.program.regions.empty() && mayJumpFromHandler(source))
    for (Region& region : result.program.regions) region.isSerial = true;
  for (const std::string& path : project.otherPaths()) addOnce(result.headers, path);
  numberStatements(result.program);
  return result;
}

} // namespace polyloom::c
