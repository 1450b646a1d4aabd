#include "clang/pragmas.hpp"

#include "support/text.hpp"
#include "clang/expansion.hpp"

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

/// A directive that stands before a statement, in any of its forms.
struct Written : Span {
  ir::Directive directive;
};

/// The name at the start of `code`, with the parentheses that follow it.
std::span<const Token> invocationIn(std::span<const Token> code) {
  std::size_t end = 1;
  for (int depth = 0; end < code.size() && (depth > 0 || (end == 1 && code[end].text == "("));
       ++end)
    depth += static_cast<int>(code[end].text == "(") - static_cast<int>(code[end].text == ")");
  return code.first(end);
}

/// The directive that the macro or `_Pragma` at the start of `code` yields. Nothing unless it is
/// one of OpenMP that is obeyed, and comes first and alone; other code may follow it.
std::optional<Written> yieldedAt(const Source& source, std::span<const Token> code) {
  if (code.empty() || source.dialect.hasOpenMp != true || !source.dialect.isKnown ||
      (code[0].text != "_Pragma" && source.macros.find(code[0].text, code[0].begin) == nullptr))
    return std::nullopt;
  const std::span<const Token> use = invocationIn(code);
  const auto all = expansionOf(source.macros, use, use[0].begin);
  if (!all || count(*all) < 4 || all->front().text != "_Pragma" ||
      std::ranges::count(*all, "_Pragma", &Token::text) > 1)
    return std::nullopt;
  const std::string& literal = (*all)[2].text;
  const std::string_view text = trimmed(std::string_view(literal).substr(1, literal.size() - 2));
  if (!literal.starts_with('"') || !text.starts_with("omp ")) return std::nullopt;
  return Written{{use.front().begin, use.back().end}, parseDirective(text, use[0].begin)};
}

/// The directive in `[[omp::directive(...)]]`, if `code` starts with an attribute that is obeyed.
std::optional<Written> attributeAt(const Source& source, std::span<const Token> code) {
  constexpr int head = 5;
  if (count(code) <= head || code[0].text != "[" || code[1].text != "[" ||
      source.dialect.hasOpenMp == false)
    return std::nullopt;
  const auto close = std::ranges::adjacent_find(
      code, [](const Token& a, const Token& b) { return a.text == "]" && b.text == "]"; });
  const std::span<const Token> inside(code.begin(), close);
  if (std::ranges::none_of(inside,
                           [](const Token& x) { return isListed(" omp __omp__ ", x.text); }))
    return std::nullopt;
  Written result{{code[0].begin, inside.back().end}, {.offset = code[0].begin}};
  if (count(inside) > head + 1 && inside[2].text == "omp" && inside[4].text == "directive" &&
      invocationIn(inside.subspan(4)).size() == inside.size() - 4)
    result.directive = parseDirective(
        "omp " + spelling(inside.subspan(head + 1, inside.size() - head - 2)), result.begin);
  else
    result.directive.seal("this form of attribute");
  return result;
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

  /// In the only build, the macros among its clauses are expanded.
  [[nodiscard]] ir::Directive parsed(const Directive& line) const {
    const auto words = source_.dialect.isKnown ? expansionOf(source_.macros, line.words, line.begin)
                                               : std::nullopt;
    return parseDirective(spelling(words.value_or(line.words)), line.begin);
  }

  /// The directives that are code and not lines, from `codeEnd` up to the start of `statement`.
  /// A macro may yield one together with that statement.
  [[nodiscard]] std::vector<Written> directivesInCode(int codeEnd, const Tree& statement) const {
    std::vector<Written> found;
    const std::span<const Token> code = text_.codeIn({codeEnd, statement.end});
    for (std::size_t k = 0; k < code.size() && code[k].begin <= statement.begin; ++k) {
      if (text_.isSkipped(code[k].begin) || (!found.empty() && code[k].begin < found.back().end))
        continue;
      if (auto own = yieldedAt(source_, code.subspan(k))) found.push_back(std::move(*own));
      if (auto own = attributeAt(source_, code.subspan(k))) found.push_back(std::move(*own));
    }
    return found;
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
    std::vector<Written> all = directivesInCode(codeEnd, statement);
    const Token* macro = strayMacroBefore(statement, codeEnd);
    if (macro != nullptr && std::ranges::none_of(all, [&](const Span& x) {
          return x.holds(macro->begin) || macro->text == "]";
        })) {
      all.push_back({{macro->begin, macro->end}, {.offset = macro->begin}});
      all.back().directive.seal("a macro that may be a directive");
    }
    std::vector<const Directive*> lines = pragmasBefore(begin);
    for (const Token& token : text_.codeIn({codeEnd, begin}))
      if (!text_.isSkipped(token.begin) && token.text != "{" &&
          (isInBlock || (!all.empty() && token.begin >= all[0].begin)))
        append(lines, pragmasBefore(token.begin));
    for (const Directive* line : lines) {
      all.push_back({*line, parsed(*line)});
      if (all.back().directive.standsAlone()) continue;
      all.back().begin = startOf(*line, begin);
      if (!source_.dialect.isKnown && !text_.codeIn({line->end, begin}).empty())
        all.back().directive.seal("code between the directive and its statement");
    }
    std::ranges::sort(all, {}, [](const Written& x) { return x.directive.offset; });
    std::erase_if(all, [](const Written& x) { return x.directive.isDeclarative(); });
    auto first = all.begin();
    for (; first != all.end() && isInBlock && first->directive.standsAlone(); ++first)
      parts.push_back(constructTree(first->directive, *first, {}));
    for (auto own = all.end(); own != first;) {
      --own;
      std::vector<Tree> governed;
      governed.push_back(std::move(statement));
      statement = constructTree(std::move(own->directive), {own->begin, end}, std::move(governed));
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

std::optional<Span> directiveMacroAt(const Source& source, int offset) {
  const std::span<const Token> code = source.text.codeIn({offset, source.text.whole().end});
  if (code.empty() || code[0].begin != offset) return std::nullopt;
  return yieldedAt(source, code);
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
