#include "clang/loop_text.hpp"

#include "support/text.hpp"
#include "clang/boundaries.hpp"
#include "clang/project.hpp"

namespace polyloom::c {
namespace {

class CLoopText : public LoopText {
public:
  CLoopText(Source& source, const Procedure& function, const Tree& loop)
      : source_(source), function_(function) {
    body = {loop.body().begin, loop.body().end};
    const Token* before = source.text.tokenBefore(body.begin);
    if (body.begin <= loop.begin || body.end != loop.end || before == nullptr ||
        before->text != ")" || !source.text.directivesIn({loop.begin, body.begin}).empty() ||
        !source.text.implies(body.end - 1, body.begin))
      throw Refusal{loop.begin, "", Reason::Quiet};
    for (const Token& token : source.text.codeIn({loop.begin, loop.end}))
      if (token.kind == CXToken_Identifier) names += token.text + " ";
    for (const Macro* macro : source.macros.usedIn(body))
      for (const Token& token : macro->body)
        if (token.kind == CXToken_Identifier) names += token.text + " ";
  }

  // A copy of an object of C++ might run a constructor.
  [[nodiscard]] bool mayBePrivate(const Variable& variable) const override {
    return variable.spelling.empty() && !variable.isBound && !variable.mayBeAlias &&
           !variable.obstacle && !source_.macros.isEverDefined(variable.name) &&
           !(variable.type.isArray() && variable.type.shape->isOpen) &&
           !(source_.dialect.isCxx && variable.type.scalar().isRecord());
  }

  [[nodiscard]] bool isLocal(const Variable& variable) const override {
    return function_.owns(&variable) && !variable.obstacle;
  }

  [[nodiscard]] std::vector<Edit> splicesFor(const ErrorExit& exit) const override {
    const Tree* branch = exit.branch;
    if (branch == nullptr || branch->parent == nullptr || hasForeignCode(exit.procedure->body) ||
        source_.project.isForeign(cursorOf(exit.procedure->origin)))
      throw exit.refusal();
    const Tree& choice = *branch->parent;
    if (choice.is(Kind::If) && branch->begin > choice.begin && branch->end > branch->begin &&
        isListed(" ) else ", source_.text.tokenBefore(branch->begin)->text))
      return {{Edit::Kind::Splice, branch->begin, "{ $(); "},
              {Edit::Kind::Splice, branch->end, " }"}};
    return wrappedCalls(exit);
  }

  [[nodiscard]] std::vector<Edit> replaced(const Tree& call,
                                           const std::vector<std::string>& lines) const override {
    const std::span<const Token> tokens = source_.text.codeIn({call.begin, call.end});
    if (call.end <= call.begin || !call.parent->is(Kind::Block) ||
        tokens.front().text != call.text || tokens.back().text != ";" ||
        source_.macros.isEverDefined(call.text) ||
        !source_.text.directivesIn({call.begin, call.end}).empty())
      return {};
    std::vector<Edit> result = {{Edit::Kind::Insert, call.begin, join(lines, "\n") + "\n"}};
    for (const Token& token : tokens)
      result.push_back(
          {Edit::Kind::Overwrite, token.begin, std::string(token.end - token.begin, ' ')});
    return result;
  }

  [[nodiscard]] std::vector<Edit> orderedFrom(const Tree& block, int first) const override {
    const int begin = block[first].begin;
    const int end = block.operands.back().end;
    if (begin < block[first - 1].end || end >= body.end ||
        !source_.text.implies(body.begin, begin) || !source_.text.implies(body.begin, end - 1))
      return {};
    return {{Edit::Kind::Splice, begin, "\n#pragma omp ordered\n{ "},
            {Edit::Kind::Splice, end, " }"}};
  }

  [[nodiscard]] std::vector<Edit> keepingInlined(const Procedure& callee) const override {
    const Text& text = source_.text;
    const CXCursor definition = cursorOf(callee.origin);
    if (source_.project.isForeign(definition) || hasForeignCode(callee.body) ||
        clang_Cursor_hasAttrs(definition) != 0 ||
        clang_Cursor_hasAttrs(cursorOf(function_.origin)) != 0 ||
        text.tokenFrom(callee.span.begin)->text != "static" ||
        std::ranges::count(text.codeIn(text.whole()), callee.name, &Token::text) != 2)
      return {};
    const bool isInline = clang_Cursor_isFunctionInlined(definition) != 0;
    return {{Edit::Kind::Splice, callee.span.begin,
             std::string("__attribute__((__always_inline__)) ") + (isInline ? "" : "__inline__ ")}};
  }

private:
  /// Where a macro such as `assert` yields the exit, macros put the wait in front of its calls.
  [[nodiscard]] std::vector<Edit> wrappedCalls(const ErrorExit& exit) const {
    const Tree& whole = exit.procedure->body;
    const Span span = exit.procedure == &function_ ? body : Span{whole.begin, whole.end};
    std::vector<Edit> splices;
    const auto wrap = [&](const std::string& name) {
      splices.push_back({Edit::Kind::Splice, span.begin,
                         "\n#define " + name + "(...) ($(), " + name + "(__VA_ARGS__))\n"});
      splices.push_back({Edit::Kind::Splice, span.end, "\n#undef " + name + "\n"});
    };
    // In C++ the name of a function may follow a `::`.
    if (source_.dialect.isCxx) {
      if (source_.text.tokenFrom(exit.branch->begin)->text != "assert") throw exit.refusal();
      wrap("__assert_fail");
      return splices;
    }
    forEachTree(*exit.branch, [&](const Tree& node) {
      if (node.is(Kind::Assign) || (node.is(Kind::Opaque) && node.type.isVoid()))
        throw exit.refusal();
      if (node.callee == nullptr) return;
      const Procedure* definition = source_.project.definitionOf(*node.callee);
      if (source_.macros.isEverDefined(node.text) ||
          (definition != nullptr && node.type.isNumber()))
        throw exit.refusal();
      wrap(node.text);
    });
    return splices;
  }

  Source& source_;
  const Procedure& function_;
};

} // namespace

std::unique_ptr<LoopText> loopText(Source& source, const Procedure& function, const Tree& loop) {
  return std::make_unique<CLoopText>(source, function, loop);
}

} // namespace polyloom::c
