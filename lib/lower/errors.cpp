#include "lower/outlining.hpp"

namespace polyloom {
namespace {

/// As many numbers as `place_` of `runtime/environment.c` holds.
constexpr int longestPlace = 33;
/// Two to this power is beyond all counters.
constexpr int endlessBits = 50;

/// The values that calls may give `errno`.
struct ErrorKinds {
  bool domain = false;
  bool range = false;
};

/// Whether `names`, each with a blank on either side, hold the function in any of its precisions.
bool listsFunction(std::string_view names, std::string_view function) {
  constexpr std::string_view builtin = "__builtin_";
  if (function.starts_with(builtin)) function.remove_prefix(builtin.size());
  const auto lists = [names](std::string_view name) {
    return names.find(" " + std::string(name) + " ") != std::string_view::npos;
  };
  return lists(function) || ((function.ends_with('f') || function.ends_with('l')) &&
                             lists(function.substr(0, function.size() - 1)));
}

/// The complex functions set no error.
void addErrors(const Region& region, const Expr& body, ErrorKinds& kinds) {
  constexpr std::string_view either = " atanh jn log log10 log1p log2 pow tgamma y0 y1 yn ";
  constexpr std::string_view domain = " acos acosh asin cos fmod ilogb remainder sin sqrt tan ";
  constexpr std::string_view range =
      " atan2 cabs cosh erfc exp exp10 exp2 expm1 fdim hypot j1 ldexp nextafter scalbln scalbn"
      " sinh ";
  forEachExpr(body, [&](const Expr& part) {
    if (part.kind != Expr::Kind::Call) return;
    const bool isUsers = part.intrinsic == Intrinsic::None;
    if (isUsers && !region.hasMathInCalls) return;
    const bool isEither = isUsers || listsFunction(either, part.text);
    kinds.domain = kinds.domain || isEither || listsFunction(domain, part.text);
    kinds.range = kinds.range || isEither || listsFunction(range, part.text);
  });
}

} // namespace

bool hasMixedErrors(const Region& region) {
  ErrorKinds kinds;
  for (const Statement& statement : region.statements) addErrors(region, statement.body, kinds);
  return kinds.domain && kinds.range;
}

void orderErrors(Action& action, const Region& region, const Statement& statement,
                 const Placement& placement) {
  ErrorKinds kinds;
  addErrors(region, action.body, kinds);
  if (!kinds.domain && !kinds.range) return;
  std::vector<Expr> place = {action.index(constant(statement.position[0]))};
  for (int d = 0; d < statement.depth() && count(place) < longestPlace; ++d) {
    const Affine counter =
        Affine::variable(region.parameterCount() + d, statement.counters[d].direction);
    place.push_back(
        action.index(placement.express(counter).value_or(constant(Int::powerOfTwo(endlessBits)))));
    place.push_back(action.index(constant(statement.position[d + 1])));
  }
  action.body = {.operands = {std::move(action.body),
                              supportCall(Intrinsic::OrderError, {}, std::move(place))}};
}

} // namespace polyloom
