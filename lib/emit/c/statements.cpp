#include "emit/c/statements.hpp"

#include "emit/spelling.hpp"

namespace polyloom {

using Kind = Expr::Kind;

std::string journalName(const Runtime& runtime, int array) {
  return runtime.own("old" + std::to_string(array));
}

const std::string& Statements::endOfTask() const {
  if (ends.back().empty()) ends.back() = variables_.runtime().newLabel();
  return ends.back();
}

Speller Statements::speller(const Action& action) const {
  return [this, &action](const Expr& expr) -> std::optional<Phrase> {
    if (expr.kind == Kind::Element) return elementOf(expr, action);
    if (expr.kind == Kind::Leave) return jumpFor(expr, action);
    if (isSupport(expr.intrinsic)) return supportCallOf(expr, action);
    if (Runtime& runtime = variables_.runtime(); expr.kind == Kind::Abandon)
      return Phrase{runtime.use("abandon") + "(" + runtime.own("safe") + ", " + endOfTask() + ")"};
    if (expr.kind != Kind::Index) return std::nullopt;
    const Quasi& value = action.indices[expr.access];
    if (expr.type == indexType()) return variables_.wideValue(value);
    return Phrase{"(" + expr.type.spelling + ")" +
                      variables_.value(value).within(Precedence::Prefix),
                  Precedence::Prefix};
  };
}

Phrase Statements::elementOf(const Expr& expr, const Action& action) const {
  const auto subscript = [&](int k, bool isAlone) -> Phrase {
    const Expr& operand = expr.operands[k];
    if (operand.kind == Kind::Index) {
      const Quasi& value = action.indices[operand.access];
      return isAlone ? variables_.value(value) : variables_.wideValue(value);
    }
    const Phrase own = phrase(operand, speller(action));
    return isAlone ? own : Phrase{"(long)" + own.within(Precedence::Prefix), Precedence::Prefix};
  };
  if (const auto own = names_.find(expr.access); own != names_.end()) {
    std::string text = own->second;
    for (int k = 0; k < count(expr.operands); ++k) text += "[" + subscript(k, true).text + "]";
    return {text};
  }
  const auto held = patterns_.find(expr.access);
  const std::string& pattern =
      held != patterns_.end() ? held->second : region_.arrays[expr.access].element;
  if (pattern.empty()) throw Unscannable(region_.arrays[expr.access].name + " has no storage");
  return {filledIn(pattern, count(expr.operands), subscript),
          pattern.starts_with('*') ? Precedence::Prefix : Precedence::Primary};
}

std::vector<std::string> Statements::lines(const Action& action) const {
  return statementLines(action.body, speller(action));
}

std::string leaveLabel(const Region& region, const Runtime& runtime) {
  return runtime.own("left" + std::to_string(region.statements[0].number));
}

std::string keptVariable(const Expr& leave, int k, const Runtime& runtime) {
  const std::string& text = leave.operands[k].text;
  return contains(text, ' ') ? runtime.own("kept" + std::to_string(k / 2)) : text;
}

Phrase Statements::jumpFor(const Expr& leave, const Action& action) const {
  const Runtime& runtime = variables_.runtime();
  std::string text;
  for (int k = 1; k < count(leave.operands); k += 2) {
    const std::string target = keptVariable(leave, k - 1, runtime);
    const std::string value = phrase(leave.operands[k], speller(action)).text;
    if (value != target) text += join({target, " = ", value, "; "}, "");
  }
  return {text + "goto " + leaveLabel(region_, runtime)};
}

Phrase Statements::supportCallOf(const Expr& call, const Action& action) const {
  Runtime& runtime = variables_.runtime();
  std::vector<std::string> arguments;
  if (call.intrinsic == Intrinsic::OrderError)
    arguments.push_back("&" + runtime.own(isInTeam ? "own" : "caller"));
  if (call.intrinsic >= Intrinsic::Wait) arguments.push_back("&" + runtime.own("line"));
  for (const Expr& operand : call.operands)
    arguments.push_back(phrase(operand, speller(action)).text);
  if (call.intrinsic == Intrinsic::IsAbandoned) arguments.push_back(runtime.own("safe"));
  if (call.intrinsic == Intrinsic::MayHit) arguments[0] = runtime.own("fence" + arguments[0]);
  if (call.intrinsic >= Intrinsic::Hits && call.intrinsic <= Intrinsic::Keep)
    arguments[0] = journalName(runtime, std::stoi(arguments[0]));
  // Those that look at the bits of a number have a form for each size.
  const bool isBySize = call.intrinsic < Intrinsic::Shuffle && !call.operands.empty() &&
                        call.operands[0].type.bytes <= 8;
  const std::string size = isBySize ? std::to_string(8 * call.operands[0].type.bytes) : "";
  if (call.intrinsic < Intrinsic::Shuffle && call.operands.empty())
    arguments.push_back(call.type.bytes == 4 ? "float, FLT" : "double, DBL");
  return {runtime.use(call.text + size) + "(" + join(arguments, ", ") + ")"};
}

} // namespace polyloom
