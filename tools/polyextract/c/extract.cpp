#include "c/extract.hpp"

#include "c/assemble.hpp"
#include "c/boundaries.hpp"
#include "c/flow.hpp"
#include "c/nest.hpp"
#include "c/reader.hpp"
#include "region/search.hpp"

namespace polyloom::c {
namespace {

using Kind = Node::Kind;

class FunctionSearch : public Search<Node> {
public:
  FunctionSearch(Source& source, Calls& calls, const Function& function, bool isMarked,
                 Extraction& result)
      : Search(source.text.lines(), source.dialect, isMarked, result), source_(source),
        calls_(calls), function_(function) {}

  void inMarkedSpan(const Node& node, Span span) {
    if (isLeftParallel(node)) return;
    const Run all(node.operands);
    const auto isInside = [&](const Node& part) { return span.holds(part.begin); };
    const auto first = std::ranges::find_if(all, isInside);
    const Run inside(first, std::find_if_not(first, all.end(), isInside));
    for (const Node& part : all) {
      if (part.is(Kind::Empty) || isInside(part) || part.begin > span.begin) continue;
      const int end = endOf(source_, part);
      if (end > span.begin && inside.empty()) return inMarkedSpan(part, span);
      if (end > span.begin) return omitCut(span.begin);
    }
    if (source_.text.tokenFrom(span.begin)->begin >= span.end) return;
    const bool isOne = inside.size() == 1 && (node.is(Kind::Label) || node.is(Kind::If) ||
                                              (node.isLoop() && &inside[0] == &all.back()));
    if (inside.empty() || (!node.is(Kind::Block) && !isOne) ||
        endOf(source_, inside.back()) > span.end ||
        source_.text.tokenFrom(endOf(source_, inside.back()))->begin < span.end)
      return omitCut(span.begin);
    attempt(inside);
  }

  void within(const Node& node) override {
    if (node.is(Kind::Block)) return among(node.operands);
    if (node.isExpression() || node.is(Kind::Declarations) || node.is(Kind::Other)) return;
    for (const Node& part : node.operands) among({&part, 1});
  }

private:
  [[nodiscard]] bool hasLoop(const Node& node) const override { return loopDepth(node) > 0; }
  [[nodiscard]] bool isCountedLoop(const Node& node) const override { return node.is(Kind::For); }
  [[nodiscard]] bool isAssignment(const Node& node) const override { return node.is(Kind::Assign); }
  [[nodiscard]] bool isEmpty(const Node& node) const override { return node.is(Kind::Empty); }
  [[nodiscard]] int endOffset(const Node& node) const override { return endOf(source_, node); }

  [[nodiscard]] int assignmentsIn(const Node& node) const override {
    int found = 0;
    forEachNode(node, [&found](const Node& part) {
      const bool isStep = part.parent != nullptr && part.parent->is(Kind::For) &&
                          &part != &part.parent->operands.back();
      found += (part.is(Kind::Assign) || part.is(Kind::Declare)) && !isStep ? 1 : 0;
    });
    return found;
  }

  [[nodiscard]] std::optional<int> parallelDirective(const Node& node) const override {
    return parallelDirectiveOf(source_, node);
  }

  /// An unknown call stays outside, unless it is in a marked loop: that is a region of its own.
  void checkCalls(Run run) {
    for (const Node& statement : run) {
      const Node* call = calls_.unknownCallIn(statement);
      if (call == nullptr) continue;
      if (run.size() > 1 || loopDepth(statement) == 0) throw Refusal{statement.begin, "", true};
      if (!isMarked()) throw refusalOf(*call);
    }
  }

  Region model(Run run, Span span, bool inlinesCalls) {
    Excerpt excerpt(source_, calls_, function_, run, span, inlinesCalls);
    try {
      checkCalls(excerpt.statements);
      return modelRegion(excerpt);
    } catch (const Refusal&) {
      if (excerpt.inlined.empty() || run.size() > 1) throw;
    }
    return model(run, span, false);
  }

  /// A declaration stays outside if its name or its memory is used after the run.
  void checkDeclarations(Run run, Span span) {
    for (const Node& statement : run) {
      if (!statement.is(Kind::Declarations)) continue;
      const Span rest{span.end, endOf(source_, *statement.parent)};
      for (const Node& part : statement.operands) {
        const auto isUse = [&](const Node& node) {
          return node.variable == part.variable && node.begin >= span.end;
        };
        if (part.variable == nullptr || !part.variable->isAutomatic ||
            findNode(*statement.parent, isUse) != nullptr ||
            (part.variable->escapes && source_.text.codeIn(rest).size() > 1) ||
            std::ranges::count(source_.text.codeIn(rest), part.variable->name, &Token::text) > 0)
          throw Refusal{statement.begin, "", true};
      }
    }
  }

  Region regionOf(Run run) override {
    int loops = 0;
    for (const Node& statement : run) {
      checkRoomForLoop(loopDepth(statement) - 1, statement.begin);
      forEachNode(statement, [&](const Node& part) {
        if (part.isLoop()) checkLoopCount(++loops, part.begin);
      });
    }
    const Span span = replaceableSpan(source_, run);
    checkDeclarations(run, span);
    return model(run, span, true);
  }

  Source& source_;
  Calls& calls_;
  const Function& function_;
};

bool hasLoopKeyword(const Source& source, Span span) {
  const auto isLoop = [](const std::string& word) { return word == "for" || word == "while"; };
  return std::ranges::any_of(source.text.codeIn(span), isLoop, &Token::text) ||
         std::ranges::any_of(source.macros.usedIn(span), [&](const Macro* macro) {
           return std::ranges::any_of(macro->body, isLoop, &Token::text);
         });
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

Extraction extract(Unit unit, const InputFile& file, const Dialect& dialect) {
  Source source(std::move(unit), dialect);
  Calls calls(source);
  Extraction result{{.path = file.name, .source = file.contents},
                    {},
                    source.unit.includedFiles(false),
                    source.unit.includedFiles(true)};
  const auto search = [&](const Source::Definition& definition, const Span* marked) {
    const Function& function = *source.function(definition.cursor);
    if (function.obstacle)
      return result.omissions.push_back({source.text.locate(function.obstacle->offset),
                                         function.obstacle->cause, marked != nullptr});
    FunctionSearch finder(source, calls, function, marked != nullptr, result);
    marked != nullptr ? finder.inMarkedSpan(function.body, *marked) : finder.within(function.body);
  };
  const std::vector<Span> marked = source.text.markedSpans();
  for (const Span& span : marked) {
    const auto around = std::ranges::find_if(source.definitions(), [&](const Span& function) {
      return function.holds(span.begin) && function.holds(span.end);
    });
    if (around != source.definitions().end())
      search(*around, &span);
    else
      result.omissions.push_back(
          {source.text.locate(span.begin), "markers that are not inside one function", true});
  }
  for (const Source::Definition& definition : source.definitions())
    if (marked.empty() && hasLoopKeyword(source, definition)) search(definition, nullptr);
  if (!result.program.regions.empty() && mayJumpFromHandler(source))
    for (Region& region : result.program.regions) region.isSerial = true;
  numberStatements(result.program);
  return result;
}

} // namespace polyloom::c
