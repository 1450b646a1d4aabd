#include "emit/fortran/variables.hpp"

#include "support/text.hpp"

namespace polyloom {
namespace {

/// It leaves room for a suffix, on a line that is far indented.
constexpr std::size_t longestStem = 24;
constexpr int defaultIntegerBits = 31;

/// The intrinsic functions that generated code may call.
const std::vector<std::string> intrinsics = {
    "any",   "cmplx", "iand",   "ieor", "int",    "ior", "kind", "logical", "max",    "maxval",
    "merge", "min",   "minval", "mod",  "modulo", "not", "real", "shifta",  "shiftl", "transfer"};

bool isIntegerLiteral(const std::string& text) {
  return text.find_first_not_of("-0123456789") == std::string::npos;
}

/// The names that generated code takes over from the source, and so must not hide.
std::set<std::string> namesCopiedFrom(const Region& region) {
  std::string text;
  for (const Parameter& parameter : region.parameters) text += parameter.text + " ";
  for (const BuildCheck& check : region.checks) text += check.text + " ";
  for (const Array& array : region.arrays) text += array.element + " " + array.type.spelling + " ";
  for (const Statement& statement : region.statements)
    forEachExpr(statement.body, [&text](const Expr& expr) {
      if (expr.kind == Expr::Kind::Constant || expr.kind == Expr::Kind::Call)
        text += expr.text + " ";
    });
  const std::vector<std::string> names = namesIn(text);
  return {names.begin(), names.end()};
}

} // namespace

std::vector<std::string> namesIn(const std::string& text) {
  std::vector<std::string> names;
  for (auto at = text.begin(); at != text.end();) {
    const auto end = std::find_if_not(at, text.end(), isNameCharacter);
    std::string word(at, end);
    // The kind of a literal, as in `1.0_dp`, is a name.
    if (!word.empty() && (isDigit(word[0]) || word[0] == '_')) word.erase(0, word.find('_'));
    if (word.starts_with('_') && word.size() > 1) addOnce(names, lowerCase(word.substr(1)));
    if (!word.empty()) addOnce(names, lowerCase(word));
    at = end == at ? end + 1 : end;
  }
  return names;
}

FortranVariables::FortranVariables(const Region& region, Runtime& runtime)
    : Variables(region.parameterCount(), {" .and. ", " .or. ", ".true.", "d0", Precedence::Sum}),
      runtime_(runtime) {
  for (const std::string& name : region.reserved) usersNames_.insert(lowerCase(name));
  // New counters and private copies take the names of those that they stand for.
  std::set<std::string> replaced;
  for (const Statement& statement : region.statements)
    for (const Counter& counter : statement.counters) replaced.insert(lowerCase(counter.name));
  for (const Array& array : region.arrays)
    if (array.reach == Array::Reach::Local) replaced.insert(lowerCase(array.name));
  usersNames_.insert(replaced.begin(), replaced.end());
  for (const LoopExit& exit : region.exits)
    replaced.insert(*usersNames_.insert(lowerCase(exit.variable)).first);
  for (const std::string& name : usersNames_)
    if (!replaced.contains(name)) reserve(name);
  const std::set<std::string> copied = namesCopiedFrom(region);
  for (const std::string& name : copied) reserve(name);
  for (const std::string& name : intrinsics) reserve(name);

  // The copies of parameters are in scope in the original code too.
  for (const std::string& name : replaced) reserve(name);
  for (const Parameter& parameter : region.parameters)
    addParameter(take(parameter.name == parameter.text ? parameter.name + "_" : parameter.name));
  for (const std::string& name : replaced)
    if (!copied.contains(name) && !contains(intrinsics, name)) release(name);

  const auto hasPrefix = [this](const std::string& name) { return name.starts_with(prefix_); };
  for (int n = 2; std::ranges::any_of(usersNames_, hasPrefix); ++n)
    prefix_ = "polyloom" + std::to_string(n) + "_";
}

std::string FortranVariables::intrinsic(const std::string& name) const {
  if (!isFree(name))
    throw Unscannable("the name " + name + " hides an intrinsic function that the new loops need");
  used_.insert(name);
  return name;
}

std::string FortranVariables::call(const std::string& name,
                                   const std::vector<std::string>& arguments) const {
  return intrinsic(name) + "(" + join(arguments, ", ") + ")";
}

std::string FortranVariables::support(const std::string& result, const std::string& word,
                                      const std::vector<std::string>& arguments) const {
  const std::string name = runtime_.use(word);
  addOnce(routines_[result], name);
  return name + "(" + join(arguments, ", ") + ")";
}

Phrase FortranVariables::wideValue(const Quasi& quasi) const {
  Phrase result = value(quasi);
  if (isIntegerLiteral(result.text)) result.text += "_8";
  return result;
}

std::string FortranVariables::legalStem(const std::string& wanted) const {
  std::string stem = lowerCase(wanted);
  std::erase_if(stem, [](char c) { return !isDigit(c) && c != '_' && (c < 'a' || c > 'z'); });
  return stem.substr(0, longestStem);
}

std::string FortranVariables::literal(const Int& value) const {
  return value.str() + (abs(value) < Int::powerOfTwo(defaultIntegerBits) ? "" : "_8");
}

std::string FortranVariables::quotient(const Quasi& numerator, const Int& divisor) const {
  const std::string dividend = wideValue(numerator).text;
  const std::string wide = wideValue(constant(divisor)).text;
  for (int bits = 1; Int::powerOfTwo(bits) <= divisor; ++bits)
    if (Int::powerOfTwo(bits) == divisor && isFree("shifta"))
      return call("shifta", {dividend, std::to_string(bits)});
  return "((" + dividend + " - " + call("modulo", {dividend, wide}) + ") / " + number(divisor) +
         ")";
}

std::string FortranVariables::folded(const char* function,
                                     const std::vector<std::string>& values) const {
  std::vector<std::string> arguments = values;
  for (std::string& argument : arguments)
    if (isIntegerLiteral(argument)) argument += "_8";
  if (isFree(function)) return call(function, arguments);
  return call(std::string(function) + "val", {"[" + join(arguments, ", ") + "]"});
}

} // namespace polyloom
