#include "clang/text.hpp"

#include "support/ranges.hpp"

#include <optional>

namespace polyloom::c {
namespace {

/// Whether the white space `gap` ends a line that no backslash continues.
bool endsLine(std::string_view gap) {
  bool isContinued = false;
  for (std::size_t k = 0; k < gap.size(); ++k) {
    if (gap[k] == '\\') isContinued = true;
    const bool isBreak = gap[k] == '\n' || (gap[k] == '\r' && gap.substr(k, 2) != "\r\n");
    if (isBreak && !std::exchange(isContinued, false)) return true;
  }
  return false;
}

template <class Item>
std::span<const Item> startingIn(const std::vector<Item>& items, Span span) {
  const auto from = [&items](int offset) {
    return std::ranges::partition_point(items,
                                        [offset](const Item& x) { return x.begin < offset; });
  };
  return {from(span.begin), from(std::max(span.begin, span.end))};
}

bool opensBranch(const Directive& directive) {
  return directive.name.starts_with("if") || directive.name.starts_with("el");
}

std::string conditionOf(const Directive& directive) {
  if (directive.name.ends_with("ndef")) return "!defined(" + directive.word(0) + ")";
  if (directive.name.ends_with("def")) return "defined(" + directive.word(0) + ")";
  return spelling(directive.words);
}

} // namespace

std::string Directive::word(int index) const {
  return index < count(words) ? words[index].text : "";
}

bool Directive::isMarker() const {
  return name == "pragma" && (word(0) == "scop" || word(0) == "endscop");
}

bool Directive::isConditional() const {
  return opensBranch(*this) || name == "endif";
}

std::string spelling(std::span<const Token> tokens) {
  std::string text;
  for (std::size_t k = 0; k < tokens.size(); ++k)
    text += (k > 0 && tokens[k].begin != tokens[k - 1].end ? " " : "") + tokens[k].text;
  return text;
}

Text::Text(const Unit& unit, const Unit::File& file,
           const std::vector<std::pair<int, int>>& skipped)
    : lines_(file.path, std::string(file.contents)), size_(count(file.contents)) {
  splitLines(unit.tokensOf(file), file.contents);
  findBranches(skipped);
}

void Text::splitLines(std::vector<Token> tokens, std::string_view source) {
  bool startsLine = true;
  bool isInDirective = false;
  int previousEnd = 0;
  for (Token& token : tokens) {
    if (endsLine(source.substr(previousEnd, token.begin - previousEnd))) {
      startsLine = true;
      isInDirective = false;
    }
    previousEnd = token.end;
    if (isInDirective) directives_.back().end = token.end;
    if (token.kind == CXToken_Comment) continue;
    if (token.isName()) names_.insert(token.text);
    if (std::exchange(startsLine, false) && (token.text == "#" || token.text == "%:")) {
      directives_.push_back({{token.begin, token.end}});
      isInDirective = true;
    } else if (!isInDirective) {
      code_.push_back(std::move(token));
    } else if (directives_.back().name.empty()) {
      directives_.back().name = token.text;
    } else {
      directives_.back().words.push_back(std::move(token));
    }
  }
}

void Text::findBranches(const std::vector<std::pair<int, int>>& skipped) {
  int current = 0;
  auto range = skipped.begin();
  for (Directive& directive : directives_) {
    const Branch before = branches_[current];
    if (opensBranch(directive)) {
      while (range != skipped.end() && range->second <= directive.end) ++range;
      // A skipped range starts at a directive and goes on into the one that ends it.
      const Directive* next = &directive == &directives_.back() ? &directive : &directive + 1;
      const bool isLeftOut =
          range != skipped.end() && range->first < directive.end && range->second > next->begin;
      const bool isFirst = directive.name.starts_with("if");
      const bool isTested = isFirst ? before.isTaken : before.isTested && !before.isTaken;
      branches_.push_back({isFirst ? current : before.parent,
                           isTested,
                           isTested && !isLeftOut,
                           {isFirst ? directive.begin : before.head.begin, directive.end}});
      current = count(branches_) - 1;
    } else if (directive.name == "endif") {
      current = before.parent;
    }
    directive.branch = current;
  }
}

std::span<const Token> Text::codeIn(Span span) const {
  return startingIn(code_, span);
}

std::span<const Directive> Text::directivesIn(Span span) const {
  return startingIn(directives_, span);
}

const Token* Text::tokenFrom(int offset) const {
  for (const Token& token : codeIn({offset, size_}))
    if (!isSkipped(token.begin)) return &token;
  return nullptr;
}

const Token* Text::tokenBefore(int offset) const {
  const std::span<const Token> before = codeIn({0, offset});
  const auto token = std::find_if(before.rbegin(), before.rend(),
                                  [this](const Token& x) { return !isSkipped(x.begin); });
  return token != before.rend() ? &*token : nullptr;
}

int Text::branchAt(int offset) const {
  const std::span<const Directive> before = directivesIn({0, offset});
  return before.empty() ? 0 : before.back().branch;
}

bool Text::implies(int offset, int other) const {
  const int outer = branchAt(other);
  int branch = branchAt(offset);
  while (branch > outer) branch = branches_[branch].parent;
  return branch == outer;
}

std::vector<std::string> Text::conditionsIn(Span span) const {
  std::vector<std::string> conditions;
  for (const Directive& directive : directivesIn(span)) {
    const Branch& branch = branches_[directive.branch];
    if (!opensBranch(directive) || directive.name == "else" || !branch.isTested) continue;
    const std::string condition = conditionOf(directive);
    conditions.push_back(branch.isTaken ? condition : "!(" + condition + ")");
  }
  return conditions;
}

std::vector<std::string> Text::conditionsAround(int offset) const {
  std::vector<std::string> conditions;
  for (int branch = branchAt(offset); branch != 0; branch = branches_[branch].parent)
    append(conditions, conditionsIn(branches_[branch].head));
  return conditions;
}

std::vector<Span> Text::markedSpans() const {
  std::vector<Marker> markers;
  for (const Directive& directive : directives_)
    if (directive.isMarker() && !isSkipped(directive.begin))
      markers.push_back({directive.word(0) == "scop", directive.begin, directive.end});
  std::vector<Span> spans;
  for (const auto& [begin, end] : betweenMarkers(markers, lines_, "#pragma"))
    spans.push_back({begin, end});
  return spans;
}

} // namespace polyloom::c
