#include "clang/expansion.hpp"

namespace polyloom::c {
namespace {

using Tokens = std::vector<Token>;

class Expander {
public:
  Expander(const Macros& macros, int offset) : macros_(macros), offset_(offset) {}

  Tokens expanded(std::span<const Token> rest) {
    constexpr int mostSteps = 10'000;
    Tokens done;
    while (!rest.empty() && !hasFailed) {
      const Token& token = rest.front();
      rest = rest.subspan(1);
      const Macro* macro = token.isName() ? macros_.find(token.text, offset_) : nullptr;
      hasFailed = ++steps_ > mostSteps || token.text == "__VA_OPT__";
      const bool isCalled = !rest.empty() && rest.front().text == "(";
      if (macro == nullptr || contains(open_, macro) || (macro->isFunctionLike && !isCalled)) {
        done.push_back(token);
        continue;
      }
      const Tokens body = filled(*macro, macro->isFunctionLike ? takeArguments(*macro, rest)
                                                               : std::vector<Tokens>());
      open_.push_back(macro);
      append(done, expanded(body));
      open_.pop_back();
      // The result might end in the name of a macro, whose arguments follow.
      hasFailed = hasFailed || (!done.empty() && !rest.empty() && rest.front().text == "(" &&
                                macros_.find(done.back().text, offset_) != nullptr);
    }
    return done;
  }

  bool hasFailed = false;

private:
  /// The last parameter gets all the arguments that are left.
  std::vector<Tokens> takeArguments(const Macro& macro, std::span<const Token>& rest) {
    std::vector<Tokens> arguments(1);
    for (int depth = 0; !rest.empty();) {
      const Token& token = rest.front();
      rest = rest.subspan(1);
      depth += static_cast<int>(token.text == "(") - static_cast<int>(token.text == ")");
      if (depth == 0) {
        arguments.resize(macro.parameters.size());
        return arguments;
      }
      if (depth == 1 && token.text == "," && arguments.size() < macro.parameters.size())
        arguments.emplace_back();
      else if (depth > 1 || token.text != "(")
        arguments.back().push_back(token);
    }
    hasFailed = true;
    return std::vector<Tokens>(macro.parameters.size());
  }

  Tokens filled(const Macro& macro, const std::vector<Tokens>& arguments) {
    Tokens result;
    const auto textAt = [&](int k) {
      return k >= 0 && k < count(macro.body) ? macro.body[k].text : "";
    };
    for (int k = 0; k < count(macro.body); ++k) {
      if (textAt(k) == "##" || (textAt(k) == "#" && macro.isFunctionLike)) continue;
      const auto parameter = std::ranges::find(macro.parameters, textAt(k));
      Tokens part = {macro.body[k]};
      if (parameter != macro.parameters.end())
        part = arguments[parameter - macro.parameters.begin()];
      const bool isPasted = textAt(k - 1) == "##" || textAt(k + 1) == "##";
      if (textAt(k - 1) == "#")
        part = {{'"' + spelling(part) + '"', CXToken_Literal}};
      else if (parameter != macro.parameters.end() && !isPasted)
        part = expanded(part);
      hasFailed = hasFailed || (isPasted && (part.empty() || textAt(k - 2) == ","));
      if (textAt(k - 1) == "##" && !hasFailed) {
        result.back().text += part[0].text;
        part.erase(part.begin());
      }
      append(result, std::move(part));
    }
    return result;
  }

  const Macros& macros_;
  int offset_;
  /// The macros that are being replaced. They are not replaced again.
  std::vector<const Macro*> open_;
  int steps_ = 0;
};

} // namespace

std::optional<Tokens> expansionOf(const Macros& macros, std::span<const Token> tokens, int offset) {
  Expander expander(macros, offset);
  Tokens result = expander.expanded(tokens);
  return expander.hasFailed ? std::nullopt : std::optional(std::move(result));
}

} // namespace polyloom::c
