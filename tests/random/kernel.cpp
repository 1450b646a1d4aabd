#include "kernel.hpp"

#include "support/text.hpp"

#include <algorithm>

namespace polyloom::random {
namespace {

Text minus(const Text& value, int amount) {
  return amount == 0 ? value : value + " - " + std::to_string(amount);
}

} // namespace

Text filled(const Text& pattern, const Texts& values) {
  Text text;
  for (std::size_t k = 0; k < pattern.size(); ++k)
    text += pattern[k] == '$' ? values.at(pattern[++k] - '0') : Text(1, pattern[k]);
  return text;
}

Text Element::literal(const Text& real, const Text& integer) const {
  return isInteger() ? integer : name == "float" ? real + "f" : real;
}

const Element& element(const Text& name) {
  static const std::vector<Element> all = {{"double", "REAL", true},
                                           {"float", "REAL", true},
                                           {"long double", "REAL", true},
                                           {"double _Complex", "COMPLEX", true},
                                           {"int", "SIGNED"},
                                           {"long", "SIGNED"},
                                           {"short", "SIGNED"},
                                           {"signed char", "SIGNED", true},
                                           {"unsigned", "UNSIGNED", true},
                                           {"unsigned long", "UNSIGNED", true},
                                           {"unsigned short", "UNSIGNED"},
                                           {"unsigned char", "UNSIGNED", true},
                                           {"_Bool", "BOOLEAN", true}};
  return *std::ranges::find(all, name, &Element::name);
}

const Element& randomElement(Dice& dice) {
  if (dice.chance(60)) return element(dice.among({"double", "double", "float"}));
  return element(dice.among({"int", "int", "int", "long", "short", "signed char", "unsigned",
                             "unsigned long", "unsigned short", "unsigned char", "long double"}));
}

Kernel::Kernel(int seed, Style chosen)
    : dice(seed), style(chosen), seed_(seed),
      index_(dice.among({"int", "int", "int", "int", "int", "long", "size_t", "unsigned"})),
      declaresInside_(dice.chance(55)) {
  if (style.isFortran && isUnsigned()) index_ = "int";
}

bool Kernel::mentions(const Text& part) const {
  for (const Text& line : body_)
    for (auto at = line.find(part); at != Text::npos; at = line.find(part, at + 1))
      if (!isNameCharacter(line[at - 1])) return true;
  return false;
}

Text Kernel::atLargestSize(const Text& extent) const {
  Text text;
  for (const char c : extent)
    text += c == 'n' || c == 'm' || c == 'p' ? std::to_string(largestSize) : Text(1, c);
  return text;
}

void Kernel::line(const Text& pattern, const Texts& values) {
  body_.push_back(Text(2 * static_cast<std::size_t>(indent_), ' ') + filled(pattern, values));
}

void Kernel::open(const Text& head) {
  line(head.empty() ? "{" : head + " {");
  ++indent_;
}

void Kernel::close(int blocks) {
  for (; blocks > 0; --blocks) {
    --indent_;
    line("}");
  }
}

Text Kernel::start(const Text& counter, const Text& value) {
  if (declaresInside_ != dice.chance(5)) return filled("$0 $1 = $2", {index_, counter, value});
  scalar({index_}, counter, "7");
  return counter + " = " + value;
}

void Kernel::openDo(const Text& counter, const Text& first, const Text& last, int step) {
  scalar({index_}, counter, "7");
  open(filled("do ($0; $1; $2; $3)", {counter, first, last, std::to_string(step)}));
}

void Kernel::loop(const Text& counter, const Text& low, const Text& end, int margin, int step) {
  if (style.isFortran) return openDo(counter, low, minus(end, margin + 1), step);
  Text test = filled(dice.chance(92) ? "$0 < $1" : "$1 > $0", {counter, minus(end, margin)});
  if (margin > 0 && (isUnsigned() || dice.chance(10)))
    test = filled("$0 + $1 < $2", {counter, std::to_string(margin), end});
  else if (!isUnsigned() && dice.chance(15))
    test = counter + " <= " + minus(end, margin + 1);
  const Text next = step == 1 && dice.chance(90) ? dice.among({"$0++", "$0++", "++$0"})
                                                 : dice.among({"$0 += $1", "$0 = $0 + $1"});
  open(filled("for ($0; $1; $2)",
              {start(counter, low), test, filled(next, {counter, std::to_string(step)})}));
}

void Kernel::loopDown(const Text& counter, const Text& low, const Text& end, int margin, int step) {
  if (style.isFortran) return openDo(counter, minus(end, margin + 1), low, -step);
  if (isUnsigned()) {
    const Text top =
        margin == 0 ? end : filled("$0 > $1 ? $0 - $1 : 0", {end, std::to_string(margin)});
    open(filled("for ($0; $1-- > $2;)", {start(counter, top), counter, low}));
    return;
  }
  open(filled("for ($0; $1; $2)",
              {start(counter, minus(end, margin + 1)),
               filled(dice.among({"$0 >= $1", "$0 >= $1", "$0 > $1 - 1"}), {counter, low}),
               step == 1 ? counter + "--" : counter + " -= " + std::to_string(step)}));
}

void Kernel::scalar(const Element& type, const Text& name, const Text& value) {
  if (!scalars_.emplace(name, type).second) return;
  before_.push_back(filled("$0 $1 = $2;", {type.name, name, value}));
  const bool isCounter = type.contents.empty();
  if (!isCounter || dice.chance(35)) after_.push_back("record((double)" + name + ");");
}

void Kernel::temporary(const Element& type, const Text& name, const Text& value) {
  const bool isInside = indent_ > 1 && dice.chance(60);
  if (!isInside) scalar(type, name, "5");
  line("$0$1 = $2;", {isInside ? type.name + " " : "", name, value});
}

} // namespace polyloom::random
