#include "c/extract.hpp"

#include "c/assemble.hpp"
#include "c/boundaries.hpp"
#include "c/flow.hpp"
#include "c/nest.hpp"
#include "c/reader.hpp"

namespace polyloom::c {
namespace {

using Kind = Node::Kind;
using Run = std::span<const Node>;

/// Nests that were found by search share a region only up to this many statements: fusion gains
/// little beyond, while scheduling gets slow and one failed guard costs them all.
constexpr int longestFoundRun = 24;

int assignmentsIn(const Node& node) {
  int found = 0;
  forEachNode(node, [&found](const Node& part) {
    const bool isStep = part.parent != nullptr && part.parent->is(Kind::For) &&
                        &part != &part.parent->operands.back();
    found += (part.is(Kind::Assign) || part.is(Kind::Declare)) && !isStep ? 1 : 0;
  });
  return found;
}

/// Finds the regions of one function. What cannot be modelled is cut out, and the loops around it
/// are searched for smaller regions.
class Search {
public:
  Search(Source& source, Calls& calls, const Function& function, bool isMarked, Extraction& result)
      : source_(source), calls_(calls), function_(function), isMarked_(isMarked), result_(result) {}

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
      if (end > span.begin) return omitCut(span);
    }
    if (source_.text.tokenFrom(span.begin)->begin >= span.end) return;
    const bool isOne = inside.size() == 1 && (node.is(Kind::Label) || node.is(Kind::If) ||
                                              (node.isLoop() && &inside[0] == &all.back()));
    if (inside.empty() || (!node.is(Kind::Block) && !isOne) ||
        endOf(source_, inside.back()) > span.end ||
        source_.text.tokenFrom(endOf(source_, inside.back()))->begin < span.end)
      return omitCut(span);
    attempt(inside);
  }

  void within(const Node& node) {
    if (node.is(Kind::Block)) return among(node.operands);
    if (node.isExpression() || node.is(Kind::Declarations) || node.is(Kind::Other)) return;
    for (const Node& part : node.operands) among({&part, 1});
  }

private:
  void omit(int offset, const std::string& cause) {
    if (omitted_.insert(offset).second)
      result_.omissions.push_back({source_.text.locate(offset), cause, isMarked_});
  }

  void omitCut(Span span) { omit(span.begin, "markers that do not enclose whole statements"); }

  bool isLeftParallel(const Node& statement) {
    const std::optional<int> directive = parallelDirectiveOf(source_, statement);
    if (directive) omit(*directive, "a loop that is parallel already");
    return directive.has_value();
  }

  /// Takes runs of loops, with the plain statements between them.
  void among(Run statements) {
    for (std::size_t first = 0; first < statements.size(); ++first) {
      const Node& head = statements[first];
      if (loopDepth(head) == 0) continue;
      if (!head.is(Kind::For)) {
        if (!isLeftParallel(head)) within(head);
        continue;
      }
      std::size_t last = first;
      int size = assignmentsIn(head);
      for (std::size_t next = first + 1; next < statements.size(); ++next) {
        const Node& statement = statements[next];
        size += assignmentsIn(statement);
        if (size > longestFoundRun || !(statement.is(Kind::For) || statement.is(Kind::Assign)))
          break;
        if (statement.is(Kind::For)) last = next;
      }
      attempt(statements.subspan(first, last - first + 1));
      first = last;
    }
  }

  /// An unknown call stays outside, unless it is in a marked loop: that is a region of its own.
  void checkCalls(Run run) {
    for (const Node& statement : run) {
      const Node* call = calls_.unknownCallIn(statement);
      if (call == nullptr) continue;
      if (run.size() > 1 || loopDepth(statement) == 0) throw Refusal{statement.begin, "", true};
      if (!isMarked_) throw refusalOf(*call);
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

  void attempt(Run run) {
    while (!run.empty() && run.front().is(Kind::Empty)) run = run.subspan(1);
    while (!run.empty() && run.back().is(Kind::Empty)) run = run.first(run.size() - 1);
    if (run.empty()) return;
    if (count(run) > mostStatements) {
      retry(run.first(run.size() / 2));
      return retry(run.subspan(run.size() / 2));
    }
    if (isLeftParallel(run[0])) return retry(run.subspan(1));
    try {
      const Span span = replaceableSpan(source_, run);
      checkDeclarations(run, span);
      Region region = model(run, span, true);
      region.isMarked = isMarked_;
      if (!region.statements.empty()) result_.program.regions.push_back(std::move(region));
    } catch (const Refusal& refusal) {
      split(run, refusal);
    }
  }

  void split(Run run, const Refusal& refusal) {
    if (run.size() == 1) {
      if (!refusal.isQuiet) omit(refusal.offset, refusal.cause);
      return within(run[0]);
    }
    std::size_t k = 0;
    while (k + 1 < run.size() && endOf(source_, run[k]) <= refusal.offset) ++k;
    retry(run.first(k));
    if (isMarked_ || run[k].is(Kind::For)) attempt(run.subspan(k, 1));
    retry(run.subspan(k + 1));
  }

  /// A part of a run. Without a loop it gains nothing from a region.
  void retry(Run run) {
    if (!isMarked_) return among(run);
    if (std::ranges::any_of(run, [](const Node& node) { return loopDepth(node) > 0; }))
      attempt(run);
  }

  Source& source_;
  Calls& calls_;
  const Function& function_;
  const bool isMarked_;
  Extraction& result_;
  std::set<int> omitted_;
};

bool hasLoopKeyword(const Source& source, Span span) {
  const auto isLoop = [](const std::string& word) { return word == "for" || word == "while"; };
  return std::ranges::any_of(source.text.codeIn(span), isLoop, &Token::text) ||
         std::ranges::any_of(source.macros.usedIn(span), [&](const Macro* macro) {
           return std::ranges::any_of(macro->body, isLoop, &Token::text);
         });
}

} // namespace

Extraction extract(const std::string& path, const std::string& contents,
                   const std::vector<std::string>& flags) {
  Source source(path, contents, flags);
  Calls calls(source);
  Extraction result{{.path = path, .source = contents}, {}, source.unit.includedFiles()};
  const auto search = [&](const Source::Definition& definition, const Span* marked) {
    const Function& function = *source.function(definition.cursor);
    if (function.tooDeepAt)
      return result.omissions.push_back(
          {source.text.locate(*function.tooDeepAt),
           "code that is nested more than " + std::to_string(deepestSyntax) + " deep",
           marked != nullptr});
    Search finder(source, calls, function, marked != nullptr, result);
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
  int number = 0;
  for (Region& region : result.program.regions)
    for (Statement& statement : region.statements) statement.number = ++number;
  return result;
}

} // namespace polyloom::c
