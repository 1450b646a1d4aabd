#include "clang/cxx_functions.hpp"

#include "clang/cxx_lambdas.hpp"
#include "clang/cxx_names.hpp"
#include "clang/cxx_templates.hpp"

#include <unordered_set>

namespace polyloom::c {
namespace {

using Definitions = std::vector<Source::Definition>;

/// Each instance adds its own new code to the text of a template.
constexpr int mostInstances = 4;

bool isInHeader(const Source& source, int offset) {
  return source.unit.presumedFileAt(offset) != source.unit.presumedFileAt(source.text.whole().end);
}

Definitions withInstances(const Source& source) {
  const auto isPattern = [&](const Source::Definition& definition) {
    return isTemplate(definition.cursor) && source.hasLoopKeyword(definition);
  };
  if (std::ranges::none_of(source.definitions(), isPattern)) return source.definitions();
  Definitions instances;
  for (const CXCursor& instance : instancesIn(source.unit)) {
    const Span span = spanOf(source.unit, instance);
    const auto isIt = [&](CXCursor other) { return clang_equalCursors(other, instance) != 0; };
    if (std::ranges::count(instances, span.end, &Span::end) < mostInstances &&
        std::ranges::none_of(instances, isIt, &Source::Definition::cursor) &&
        conditionsOfInstance(source.unit, instance))
      instances.push_back({span, instance});
  }
  Definitions functions;
  for (const Source::Definition& definition : source.definitions()) {
    const std::size_t before = functions.size();
    for (const Source::Definition& instance : instances)
      if (isTemplate(definition.cursor) && definition.holds(instance.begin))
        functions.push_back(instance);
    if (functions.size() == before) functions.push_back(definition);
  }
  return functions;
}

/// Whether the compiler makes code for a header's function only if the file uses it.
bool isOnOffer(const Source& source, const Source::Definition& definition) {
  const CXCursor cursor = definition.cursor;
  return isInHeader(source, definition.begin) && !isInstance(cursor) &&
         clang_CXXMethod_isVirtual(cursor) == 0 &&
         (clang_Cursor_isFunctionInlined(cursor) != 0 || isTemplate(cursor) ||
          clang_getCursorLinkage(cursor) != CXLinkage_External);
}

void dropUnused(const Source& source, Definitions& functions) {
  std::unordered_set<CXCursor, CursorHash, CursorEquality> used;
  std::vector<CXCursor> waiting;
  for (const Source::Definition& definition : functions)
    if (!isOnOffer(source, definition) && used.insert(definition.cursor).second)
      waiting.push_back(definition.cursor);
  while (!waiting.empty()) {
    const CXCursor caller = waiting.back();
    waiting.pop_back();
    forEachCursor(caller, [&](CXCursor part) {
      if (part.kind != CXCursor_CallExpr && part.kind != CXCursor_DeclRefExpr) return;
      const CXCursor callee = clang_getCursorDefinition(clang_getCursorReferenced(part));
      if (isFunction(callee) && !isFromSystem(callee) && used.insert(callee).second)
        waiting.push_back(callee);
    });
  }
  std::erase_if(functions, [&](const Source::Definition& x) { return !used.contains(x.cursor); });
}

} // namespace

Definitions searchedFunctions(const Source& source) {
  if (!source.dialect.isCxx) return source.definitions();
  Definitions functions = withInstances(source);
  if (std::ranges::any_of(functions, [&](const auto& x) { return isOnOffer(source, x); }))
    dropUnused(source, functions);
  Definitions all;
  for (const Source::Definition& function : functions) {
    all.push_back(function);
    if (obstacleIn(source, function.cursor) != nullptr || !source.hasLoopKeyword(function))
      continue;
    forEachCursor(function.cursor, [&](CXCursor part) {
      const std::optional<CXCursor> body = bodyOfLambda(part);
      if (const Span span = body ? spanOf(source.unit, *body) : Span{-1, -1};
          body && span.begin >= 0 && span.end >= 0)
        all.push_back({span, *body});
    });
  }
  return all;
}

const char* obstacleIn(const Source& source, CXCursor function) {
  if (!source.dialect.isCxx) return nullptr;
  if (!isLambda(function) && isTemplate(function))
    return "a template that the file does not use, or only with arguments that it cannot name";
  if (!isLambda(function))
    return isConstexpr(function) ? "the loops of a constexpr function" : nullptr;
  if (isTemplate(function)) return "the loops of a lambda within one that has 'auto' parameters";
  return mayGiveConstant(source.unit, function)
             ? "the loops of a lambda that may compute a constant"
             : nullptr;
}

void settleRegions(Extraction& extraction) {
  const auto bytesOf = [](const Region& region) { return std::pair(region.begin, region.end); };
  std::vector<Region> kept;
  for (Region& region : extraction.program.regions)
    if (std::ranges::none_of(kept, [&](const Region& other) {
          return other.begin < region.end && region.begin < other.end &&
                 bytesOf(other) != bytesOf(region);
        }))
      kept.push_back(std::move(region));
  std::ranges::stable_sort(kept, {}, bytesOf);
  extraction.program.regions = std::move(kept);
  std::set<std::tuple<int, int, std::string>> told;
  std::erase_if(extraction.omissions, [&told](const Omission& x) {
    return !told.emplace(x.location.line, x.location.column, x.cause).second;
  });
}

} // namespace polyloom::c
