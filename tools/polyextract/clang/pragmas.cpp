#include "clang/pragmas.hpp"

#include "support/text.hpp"

namespace polyloom::c {
namespace {

bool isAsleep(const Dialect& dialect, std::string_view family) {
  return (family == "omp" && dialect.hasOpenMp == false) ||
         (family == "acc" && !dialect.mayHaveOpenAcc);
}

/// The token before the `(` that the `)` at `close` matches.
const Token* headOf(const Text& text, const Token* close) {
  int depth = 0;
  for (const Token* token = close; token != nullptr; token = text.tokenBefore(token->begin)) {
    depth += static_cast<int>(token->text == ")") - static_cast<int>(token->text == "(");
    if (depth == 0) return text.tokenBefore(token->begin);
  }
  return nullptr;
}

Tree constructTree(ir::Directive directive, Span span, std::vector<Tree> governed) {
  Tree block = blockTree(std::move(governed), span.begin);
  block.end = span.end;
  block.directive = std::make_shared<ir::Directive>(std::move(directive));
  return block;
}

class Attacher {
public:
  explicit Attacher(const Source& source) : source_(source), text_(source.text) {}

  void within(Tree& node) {
    std::vector<Tree> parts;
    // A macro may yield several statements, or a statement with those that it holds.
    int codeEnd = node.begin + 1;
    for (int k = 0; k < count(node.operands); ++k) {
      Tree& part = node.operands[k];
      within(part);
      const int end = part.end;
      if (end >= 0 && part.begin >= codeEnd && !node.isExpression() && !node.isHead(k))
        add(std::move(part), codeEnd, node.is(Kind::Block), parts);
      else
        parts.push_back(std::move(part));
      codeEnd = std::max(codeEnd, end);
    }
    if (node.is(Kind::Block) && node.end > codeEnd)
      for (const Directive* line : pragmasBefore(node.end - 1))
        parts.push_back(constructTree(parsed(*line), *line, {}));
    node.operands = std::move(parts);
  }

private:
  [[nodiscard]] std::span<const Directive> linesBefore(int offset) const {
    const Token* before = text_.tokenBefore(offset);
    return text_.directivesIn({before != nullptr ? before->end : 0, offset});
  }

  /// Those between `offset` and the code before it that are statements or govern one.
  [[nodiscard]] std::vector<const Directive*> pragmasBefore(int offset) const {
    std::vector<const Directive*> pragmas;
    for (const Directive& line : linesBefore(offset))
      if (isParallelPragma(line) && !isDormant(source_, line) && !parsed(line).isDeclarative() &&
          !parsed(line).isEnd)
        pragmas.push_back(&line);
    return pragmas;
  }

  static ir::Directive parsed(const Directive& line) {
    return parseDirective(spelling(line.words), line.begin);
  }

  /// Where `line` starts, or else the conditional that holds it but not the code at `offset`.
  [[nodiscard]] int startOf(const Directive& line, int offset) const {
    int start = line.begin;
    for (const Directive& earlier : linesBefore(offset))
      if (earlier.begin <= line.begin && text_.branchAt(earlier.begin) == text_.branchAt(offset))
        start = earlier.begin;
    return start;
  }

  /// The macro or `_Pragma` that stands before `statement`, after the code that ends at `codeEnd`.
  [[nodiscard]] const Token* strayMacroBefore(const Tree& statement, int codeEnd) const {
    static constexpr std::string_view ends[] = {";", "{", "}", ":", "else", "do"};
    static constexpr std::string_view heads[] = {"for", "if", "while", "switch", "constexpr"};
    const Token* before = text_.tokenBefore(statement.begin);
    if (before == nullptr || contains(ends, before->text)) return nullptr;
    const Token* head = before->text == ")" ? headOf(text_, before) : before;
    if (head == nullptr || contains(heads, head->text) || head->begin < codeEnd) return nullptr;
    // Another build may define the macro otherwise.
    return !source_.dialect.isKnown || mayYieldPragma(source_, {codeEnd, statement.begin})
               ? head
               : nullptr;
  }

  /// Adds `statement` to `parts`, with the directives that stand before it.
  void add(Tree statement, int codeEnd, bool isInBlock, std::vector<Tree>& parts) const {
    const int begin = statement.begin;
    const int end = statement.end;
    const Token* macro = strayMacroBefore(statement, codeEnd);
    if (macro != nullptr) {
      ir::Directive unknown{.offset = macro->begin};
      unknown.seal("a macro that may be a directive");
      statement = constructTree(std::move(unknown), {macro->begin, end}, {std::move(statement)});
    }
    std::vector<const Directive*> lines = pragmasBefore(begin);
    for (const Token& token : text_.codeIn({codeEnd, begin}))
      if (isInBlock && !text_.isSkipped(token.begin) && token.text != "{")
        append(lines, pragmasBefore(token.begin));
    std::ranges::sort(lines);
    auto first = lines.begin();
    for (; first != lines.end() && isInBlock && parsed(**first).standsAlone(); ++first)
      parts.push_back(constructTree(parsed(**first), **first, {}));
    for (auto line = lines.end(); line != first;) {
      --line;
      ir::Directive directive = parsed(**line);
      if (!source_.dialect.isKnown && !text_.codeIn({(*line)->end, begin}).empty())
        directive.seal("code between the directive and its statement");
      std::vector<Tree> governed;
      governed.push_back(std::move(statement));
      statement =
          constructTree(std::move(directive), {startOf(**line, begin), end}, std::move(governed));
    }
    parts.push_back(std::move(statement));
  }

  const Source& source_;
  const Text& text_;
};

} // namespace

void attachDirectives(const Source& source, Tree& body) {
  Attacher(source).within(body);
}

bool isParallelPragma(const Directive& line) {
  return line.name == "pragma" && (line.word(0) == "omp" || line.word(0) == "acc");
}

bool isDormant(const Source& source, const Directive& line) {
  return isParallelPragma(line) && (isAsleep(source.dialect, line.word(0)) ||
                                    (source.dialect.isKnown && source.text.isSkipped(line.begin)));
}

bool mayYieldPragma(const Source& source, Span span) {
  std::vector<Token> tokens;
  for (const Token& token : source.text.codeIn(span))
    if (!source.text.isSkipped(token.begin)) tokens.push_back(token);
  for (const Macro* macro : source.macros.usedIn(span)) append(tokens, macro->body);
  // The first word of the pragma is in a string, or becomes one.
  const auto isSleeping = [&source](std::string_view text) {
    if (text.starts_with('"')) text = trimmed(text.substr(1));
    return isAsleep(source.dialect, text.substr(0, text.find(' ')));
  };
  const auto pragmas = std::ranges::count(tokens, "_Pragma", &Token::text);
  return pragmas > std::ranges::count_if(tokens, isSleeping, &Token::text);
}

} // namespace polyloom::c
