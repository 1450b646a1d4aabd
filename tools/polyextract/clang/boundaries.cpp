#include "clang/boundaries.hpp"

#include "support/ranges.hpp"
#include "support/text.hpp"
#include "clang/pragmas.hpp"

namespace polyloom::c {
namespace {

/// Whether it only advises the compiler on the loop after it.
bool isLoopHint(const Directive& directive) {
  static constexpr std::string_view hints[] = {"ivdep",    "unroll", "nounroll",   "vector",
                                               "novector", "simd",   "loop_count", "loop"};
  const bool isNamed = directive.word(0) == "GCC" || directive.word(0) == "clang";
  return directive.name == "pragma" && contains(hints, directive.word(isNamed ? 1 : 0));
}

/// The directives between `statement` and the code before it.
std::span<const Directive> directivesBefore(const Text& text, const Tree& statement) {
  const Token* before = text.tokenBefore(statement.begin);
  return text.directivesIn({before != nullptr ? before->end : 0, statement.begin});
}

const Tree* neighbour(const Tree& statement, int direction) {
  const std::vector<Tree>& all = statement.parent->operands;
  for (auto k = &statement - all.data() + direction; k >= 0 && k < count(all); k += direction)
    if (!all[k].is(Kind::Empty)) return &all[k];
  return nullptr;
}

void checkStart(const Source& source, const Tree& statement) {
  const Tree* before = statement.parent->is(Kind::Block) ? neighbour(statement, -1) : nullptr;
  if (statement.begin < 0 || statement.parent->begin >= statement.begin ||
      (before != nullptr && before->end > statement.begin))
    throw Refusal{statement.begin, "a macro yields this statement together with other code",
                  Reason::Macro};
  for (const Directive& directive : directivesBefore(source.text, statement))
    if (isLoopHint(directive))
      throw Refusal{statement.begin, "a '#pragma' must stay in front of this loop"};
}

void checkEnd(const Tree& statement, int end) {
  for (const Tree* inner = &statement; inner->parent != nullptr; inner = inner->parent) {
    const Tree& outer = *inner->parent;
    const Tree* next = neighbour(*inner, 1);
    if (next == nullptr && (!outer.is(Kind::Block) || outer.directive)) continue;
    if (next != nullptr ? next->begin >= end : outer.end > end) return;
    break;
  }
  throw Refusal{statement.begin, "a macro yields this statement together with other code",
                Reason::Macro};
}

void checkNoPragma(const Source& source, Span span) {
  if (!mayYieldPragma(source, span)) return;
  const std::span<const Token> code = source.text.codeIn(span);
  const auto first = std::ranges::find_if(code, [&source](const Token& token) {
    return mayYieldPragma(source, {token.begin, token.end});
  });
  throw Refusal{first != code.end() ? first->begin : span.begin, "a '_Pragma'"};
}

void checkDirectives(const Source& source, Run statements, Span span) {
  const Text& text = source.text;
  std::set<int> inTree;
  for (const Tree& statement : statements)
    forEachTree(statement, [&inTree](const Tree& node) {
      if (node.directive) inTree.insert(node.directive->offset);
    });
  for (const Directive& directive : text.directivesIn(span)) {
    const bool isConditional = directive.isConditional();
    if (isConditional && !text.implies(directive.end, span.begin))
      throw Refusal{directive.begin, "a conditional directive cuts through this code",
                    Reason::Quiet};
    const bool isHarmless = isConditional || isLoopHint(directive) || directive.isMarker() ||
                            directive.name == "error" || directive.name == "warning" ||
                            directive.name == "line" || directive.name.empty() ||
                            isDigit(directive.name[0]) || isDormant(source, directive) ||
                            inTree.contains(directive.begin);
    if (!isHarmless && (directive.name != "pragma" || !text.isSkipped(directive.begin) ||
                        isParallelPragma(directive)))
      throw Refusal{directive.begin, shown("#" + directive.name + " " + directive.word(0))};
  }
  if (text.branchAt(span.begin) != text.branchAt(span.end))
    throw Refusal{span.end - 1, "a conditional directive cuts through this code", Reason::Quiet};
  int done = span.begin;
  for (const int offset : inTree)
    if (const std::optional<Span> macro = directiveMacroAt(source, offset))
      checkNoPragma(source, {std::exchange(done, macro->end), macro->begin});
  checkNoPragma(source, {done, span.end});
}

/// A declaration stays outside if its name or its memory is used after the run.
void checkDeclarations(const Source& source, Run run, Span span) {
  for (const Tree& statement : run) {
    if (!statement.is(Kind::Declarations)) continue;
    const Span rest{span.end, statement.parent->end};
    for (const Tree& part : statement.operands) {
      const auto isUse = [&](const Tree& node) {
        return node.variable == part.variable && node.begin >= span.end;
      };
      if (part.variable == nullptr || !part.variable->isAutomatic ||
          findTree(*statement.parent, isUse) != nullptr ||
          (part.variable->isAliased && source.text.codeIn(rest).size() > 1) ||
          std::ranges::count(source.text.codeIn(rest), part.variable->name, &Token::text) > 0)
        throw Refusal{statement.begin, "", Reason::Quiet};
    }
  }
}

} // namespace

int endOf(const Source& source, CXCursor cursor) {
  const Text& text = source.text;
  const CXSourceLocation place = clang_getRangeEnd(clang_getCursorExtent(cursor));
  int end = source.unit.offsetOf(place);
  // If it ends in the argument of a macro, `end` is where that macro starts.
  if (const Token* token =
          clang_Location_isFromMainFile(place) == 0 ? text.tokenFrom(end) : nullptr) {
    end = token->end;
    int depth = 0;
    while ((token = text.tokenFrom(end)) != nullptr && (depth > 0 || token->text == "(")) {
      depth += static_cast<int>(token->text == "(") - static_cast<int>(token->text == ")");
      end = token->end;
    }
  }
  const Token* last = text.tokenBefore(end);
  const Token* next = text.tokenFrom(end);
  const bool isOpen = last != nullptr && last->text != ";" && last->text != "}";
  return isOpen && next != nullptr && next->text == ";" ? next->end : end;
}

bool hasForeignCode(const Tree& statement) {
  return findTree(statement, [](const Tree& node) {
           return node.begin < 0 && !node.is(Kind::Empty);
         }) != nullptr;
}

Span replaceableSpan(const Source& source, Run statements) {
  const Span span{statements.front().begin, statements.back().end};
  checkStart(source, statements.front());
  checkEnd(statements.back(), span.end);
  checkDirectives(source, statements, span);
  for (const Tree& statement : statements)
    if (hasForeignCode(statement)) throw Refusal{statement.begin, "code from another file"};
  checkDeclarations(source, statements, span);
  return span;
}

} // namespace polyloom::c
