#include "surroundings.hpp"

#include "support/ranges.hpp"
#include "support/text.hpp"

#include <optional>

namespace polyloom::random {

class Surrounder {
public:
  explicit Surrounder(Kernel& kernel) : kernel_(kernel), dice_(kernel.dice) {}

  Surroundings choose() {
    if (dice_.chance(12) && !kernel_.style.isExact) addExceptions();
    if (dice_.chance(4) && !kernel_.style.isFortran) addSetting();
    result_.hasDirective = dice_.chance(3);
    if (dice_.chance(60)) return result_;
    chooseGlobals();
    result_.arePerThread = dice_.chance(15);
    result_.areElsewhere = dice_.chance(25);
    for (int left = dice_.among({0, 1, 1, 1, 2}); left > 0; --left) addCall();
    return result_;
  }

private:
  /// A line of the body that is `target = value;`, also with `+=` or `-=`.
  struct Assignment {
    int line;
    /// From the indentation to the blank after the `=`.
    Text head;
    Text value;
    /// The variable that is assigned.
    Text name;
  };

  [[nodiscard]] const Element& typeOf(const Text& name) const {
    return kernel_.arrays.contains(name) ? kernel_.arrays.at(name).type : kernel_.scalars_.at(name);
  }

  /// One that has no call yet, since two calls in an expression may run in either order.
  std::optional<Assignment> anyAssignment() {
    std::vector<Assignment> found;
    for (int k = 0; k < count(kernel_.body_); ++k) {
      const Text& line = kernel_.body_[k];
      const std::size_t start = line.find_first_not_of(' ');
      const std::size_t equals = line.find("= ");
      const Text name = line.substr(start, line.find_first_of("[ ", start) - start);
      if (!kernel_.arrays.contains(name) && !kernel_.scalars_.contains(name)) continue;
      if (equals == Text::npos || !contains(Text(" +-"), line[equals - 1])) continue;
      const Text value = line.substr(equals + 2, line.size() - equals - 3);
      if (value.find(" = ") == Text::npos && value.find("callee") == Text::npos)
        found.push_back({k, line.substr(0, equals + 2), value, name});
    }
    return found.empty() ? std::nullopt : std::optional(dice_.among(found));
  }

  void addTerm(const Assignment& assignment, const Text& term) {
    kernel_.body_[assignment.line] =
        filled("$0($1) + $2;", {assignment.head, assignment.value, term});
  }

  /// A quotient in place of a product, or a term that only compares the result of a function.
  void addExceptions() {
    const std::optional<Assignment> chosen = anyAssignment();
    const auto isReal = [](const auto& entry) { return entry.second.type.isReal(); };
    if (!chosen || !typeOf(chosen->name).isReal()) return;
    Text& line = kernel_.body_[chosen->line];
    if (const std::size_t product = line.find("] * ");
        product != Text::npos && std::ranges::all_of(kernel_.arrays, isReal) && dice_.chance(70)) {
      line[product + 2] = '/';
      return;
    }
    Texts terms = {"(1.0 / ($0) > 2)", "(exp(600.0 * ($0)) > 1)"};
    if (!kernel_.style.isFortran)
      append(terms, {"(sqrt(0.9 + ($0)) > 1)", "(log(0.9 + ($0)) > 0)"});
    addTerm(*chosen, filled(dice_.among(terms), {chosen->value}));
  }

  void addSetting() {
    const std::optional<Assignment> chosen = anyAssignment();
    if (!chosen || !kernel_.arrays.contains(chosen->name)) return;
    kernel_.body_[chosen->line].insert(chosen->head.find_first_not_of(' '), "if (setting > 1) ");
    result_.hasSetting = true;
  }

  void chooseGlobals() {
    for (const auto& [name, type] : kernel_.scalars_)
      if (type.contents != "COMPLEX" && dice_.chance(type.contents.empty() ? 20 : 75))
        result_.globals.insert(name);
    for (const auto& [name, array] : kernel_.arrays)
      if (count(array.extents) <= 2 && !contains(array.extents, Text("0")) &&
          array.type.contents != "COMPLEX" && kernel_.mentions(name + "[") && dice_.chance(40))
        result_.globals.insert(name);
    kernel_.scalar(element("int"), "calls", "1");
    result_.globals.insert("calls");
  }

  /// The scalar `name`, or one of the first elements of that array.
  Text placeIn(const Text& name) {
    if (!kernel_.arrays.contains(name)) return name;
    Text place = name;
    for (const Text& extent : kernel_.arrays.at(name).extents)
      place += extent.find_first_of("nmp") != Text::npos && dice_.chance(60) ? "[1]" : "[0]";
    return place;
  }

  void addCall() {
    using enum Callee::Place;
    const std::optional<Assignment> chosen = anyAssignment();
    if (!chosen) return;
    const bool readsTarget = result_.globals.contains(chosen->name) && dice_.chance(60);
    const Text global = readsTarget
                            ? chosen->name
                            : dice_.among(Texts(result_.globals.begin(), result_.globals.end()));
    const Text place = placeIn(global);
    const bool isCounter = typeOf(global).contents.empty();
    Callee callee{.name = "callee" + std::to_string(result_.callees.size()),
                  .place = dice_.among({Before, Before, Before, After, OtherFile, Special})};
    if (result_.callees.empty() && dice_.chance(15)) callee.place = Disguised;
    const Text call = callee.name + (chosen->head.find("[i]") == Text::npos ? "(1)" : "((int)i)");
    if (!isCounter && dice_.chance(15)) {
      callee.effect = filled("$0 = $0 / 2 + (given > 0);", {place});
      kernel_.body_.insert(kernel_.body_.begin() + chosen->line + 1,
                           Text(chosen->head.find_first_not_of(' '), ' ') + callee.name + "(1);");
    } else {
      if (dice_.chance(15)) callee.effect = "calls = (calls + 1) % 5;";
      callee.result = filled(typeOf(global).isReal() ? "($0 > 0.25) + ($0 > 3) - given % 2"
                                                     : "(int)($0 % 3) - given % 2",
                             {callee.effect.empty() ? place : "calls"});
      addTerm(*chosen, call);
    }
    // In Fortran the other file is compiled first, so it cannot use a module of the kernel's.
    if (callee.place == OtherFile && kernel_.style.isFortran) result_.areElsewhere = true;
    result_.callees.push_back(callee);
  }

  Kernel& kernel_;
  Dice& dice_;
  Surroundings result_;
};

Surroundings surround(Kernel& kernel) {
  return kernel.style.isPlain ? Surroundings() : Surrounder(kernel).choose();
}

} // namespace polyloom::random
