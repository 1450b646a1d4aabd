#include "clang/macros.hpp"

#include "support/ranges.hpp"

namespace polyloom::c {
namespace {

/// Whether `tokens` are a pair of parentheses and what they hold.
bool isParenthesised(std::span<const Token> tokens) {
  int depth = 0;
  for (const Token& token : tokens) {
    depth += static_cast<int>(token.text == "(") - static_cast<int>(token.text == ")");
    if (depth == 0) return token.text == ")" && &token == &tokens.back();
  }
  return false;
}

/// Whether `name` can be pasted together from `pieces`.
bool isMadeOf(const std::string& name, const std::set<std::string>& pieces) {
  std::vector<bool> isReached(name.size() + 1);
  isReached[0] = true;
  for (std::size_t from = 0; from < name.size(); ++from)
    for (std::size_t to = from + 1; isReached[from] && to <= name.size(); ++to)
      if (pieces.contains(name.substr(from, to - from))) isReached[to] = true;
  return isReached.back();
}

} // namespace

bool mayBeGenerated(const std::string& name) {
  return !name.starts_with('_') &&
         std::ranges::any_of(name, [](char c) { return c >= 'a' && c <= 'z'; });
}

bool Macro::isConstant() const {
  if (isFunctionLike) return false;
  std::span<const Token> value = body;
  if (isParenthesised(value)) {
    if (isSystem) return true;
    value = value.subspan(1, value.size() - 2);
  }
  if (value.size() == 2 && value[0].text == "-") value = value.subspan(1);
  return value.size() == 1 && value[0].kind == CXToken_Literal && !value[0].text.ends_with('"');
}

bool Macro::has(const std::string& token) const {
  return std::ranges::find(body, token, &Token::text) != body.end();
}

std::string Macro::sampleUse() const {
  if (!isFunctionLike) return name;
  std::vector<std::string> arguments = parameters;
  std::ranges::replace(arguments, std::string("__VA_ARGS__"), std::string("rest"));
  return name + "(" + join(arguments, ", ") + ")";
}

std::string Macro::sampleExpansion() const {
  std::vector<Token> result;
  for (std::size_t k = 0; k < body.size(); ++k) {
    if (body[k].text == "##" || (isFunctionLike && body[k].text == "#")) continue;
    Token token = body[k];
    if (token.text == "__VA_ARGS__") token.text = "rest";
    const std::string before = k > 0 ? body[k - 1].text : "";
    if (before == "#" && isFunctionLike) token.text = '"' + token.text + '"';
    if (before == "##" && !result.empty()) token.begin = result.back().end;
    result.push_back(std::move(token));
  }
  return spelling(result);
}

Macros::Macros(const Unit& unit, const Text& text, std::set<std::string> redefined)
    : unit_(unit), text_(text), redefined_(std::move(redefined)) {
  int offset = -1;
  for (const CXCursor& cursor : childrenOf(unit.root())) {
    if (cursor.kind != CXCursor_MacroDefinition && cursor.kind != CXCursor_InclusionDirective)
      continue;
    const bool isOwn = !isFromSystem(cursor);
    if (isOwn) offset = std::max(offset, unit.offsetOf(clang_getCursorLocation(cursor)));
    if (cursor.kind != CXCursor_MacroDefinition) continue;
    const std::string name = nameOf(cursor);
    definitions_[name].push_back({cursor, offset});
    if (isOwn) ownNames_.insert(name);
  }
  for (const Directive& directive : text.directivesIn(text.whole())) {
    if (directive.name == "define" || directive.name == "undef")
      directives_[directive.word(0)].push_back(&directive);
    if (directive.name == "include" && directive.word(0) != "<") lastInclusion_ = directive.begin;
  }
  findLowerCaseNames();
}

void Macros::findLowerCaseNames() {
  std::set<std::string> names;
  for (const auto& [name, definitions] : definitions_)
    if (mayBeGenerated(name) &&
        (ownNames_.contains(name) || !read(name, definitions.back()).isFunctionLike))
      names.insert(name);
  for (const auto& [name, lines] : directives_)
    if (mayBeGenerated(name)) names.insert(name);
  lowerCaseNames_.assign(names.begin(), names.end());
}

const Macro& Macros::read(const std::string& name, const Definition& definition) const {
  if (definition.macro) return *definition.macro;
  std::vector<Token> tokens = unit_.tokensIn(clang_getCursorExtent(definition.cursor));
  std::erase_if(tokens, [](const Token& token) { return token.kind == CXToken_Comment; });
  Macro macro{name, isFromSystem(definition.cursor) && !redefined_.contains(name)};
  const auto lines = directives_.find(name);
  const int offset = unit_.offsetOf(clang_getCursorLocation(definition.cursor));
  macro.isFixed = offset > lastInclusion_ && text_.branchAt(offset) == 0 &&
                  lines != directives_.end() && lines->second.size() == 1;
  macro.isFunctionLike =
      tokens.size() > 1 && tokens[1].text == "(" && tokens[1].begin == tokens[0].end;
  std::size_t k = 1;
  for (bool isInList = macro.isFunctionLike; isInList && k < tokens.size(); ++k) {
    if (tokens[k].isName()) macro.parameters.push_back(tokens[k].text);
    if (tokens[k].text == "..." && !tokens[k - 1].isName())
      macro.parameters.emplace_back("__VA_ARGS__");
    isInList = tokens[k].text != ")";
  }
  for (; k < tokens.size(); ++k) macro.body.push_back(std::move(tokens[k]));
  definition.macro = std::make_unique<Macro>(std::move(macro));
  return *definition.macro;
}

const Macro* Macros::find(const std::string& name, int offset) const {
  const auto found = definitions_.find(name);
  if (found == definitions_.end()) return nullptr;
  const Definition* latest = nullptr;
  for (const Definition& definition : found->second)
    if (definition.offset <= offset) latest = &definition;
  if (latest == nullptr) return nullptr;
  if (const auto lines = directives_.find(name); lines != directives_.end())
    for (const Directive* line : lines->second)
      if (line->name == "undef" && Span{latest->offset, offset}.holds(line->begin) &&
          !text_.isSkipped(line->begin))
        return nullptr;
  return &read(name, *latest);
}

bool Macros::isEverDefined(const std::string& name) const {
  return definitions_.contains(name) || directives_.contains(name);
}

std::vector<const Macro*> Macros::usedIn(Span span) const {
  std::vector<const Macro*> used;
  std::set<std::string> seen;
  const auto note = [&](const std::string& word, int offset) {
    seen.insert(word);
    if (const Macro* macro = find(word, offset)) addOnce(used, macro);
  };
  for (const Token& token : text_.codeIn(span))
    if (!text_.isSkipped(token.begin)) note(token.text, token.begin);
  bool pastes = false;
  for (std::size_t next = 0; next < used.size();) {
    for (; next < used.size(); ++next) {
      const Macro& macro = *used[next];
      pastes = pastes || (!macro.isSystem && macro.has("##"));
      for (const Token& token : macro.body)
        if (!contains(macro.parameters, token.text)) note(token.text, span.begin);
    }
    for (const std::string& name : ownNames_)
      if (pastes && isMadeOf(name, seen)) note(name, span.begin);
  }
  return used;
}

} // namespace polyloom::c
