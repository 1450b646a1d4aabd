#include "shapes.hpp"
#include "support/ranges.hpp"

#include <array>

namespace polyloom::random {
namespace {

/// The coefficients of `n`, `m` and `p`, and a constant.
struct Form {
  std::array<int, 4> terms{};

  static Form constant(int value) { return {{0, 0, 0, value}}; }
  static Form size(int which) {
    Form form;
    form.terms[which] = 1;
    return form;
  }

  template <class Operation>
  [[nodiscard]] Form with(const Form& other, const Operation& operation) const {
    Form result;
    std::ranges::transform(terms, other.terms, result.terms.begin(), operation);
    return result;
  }
  Form operator+(const Form& other) const { return with(other, std::plus()); }
  Form operator*(int factor) const {
    return with({{factor, factor, factor, factor}}, std::multiplies());
  }
  /// Bounds on both forms, for all sizes that are not negative.
  [[nodiscard]] Form above(const Form& other) const { return with(other, std::ranges::max); }
  [[nodiscard]] Form below(const Form& other) const { return with(other, std::ranges::min); }

  /// No term may be negative.
  [[nodiscard]] Text text() const {
    Texts parts;
    for (int k = 0; k < 3; ++k)
      if (terms[k] != 0)
        parts.push_back((terms[k] == 1 ? "" : std::to_string(terms[k]) + " * ") + "nmp"[k]);
    if (terms[3] != 0 || parts.empty()) parts.push_back(std::to_string(terms[3]));
    return join(parts, " + ");
  }
};

/// An expression in counters and sizes, with the range of its values.
struct Index {
  Text text;
  Form low;
  Form high;
};

/// An integer value never exceeds `magnitude`, so that nothing signed can overflow.
struct Value {
  Text text;
  bool isReal = true;
  std::int64_t magnitude = 0;
};

constexpr std::int64_t greatestStored = 1000;
constexpr std::int64_t unbounded = 1 << 30;

class FreeNest {
public:
  explicit FreeNest(Kernel& kernel)
      : kernel_(kernel), dice_(kernel.dice), deepest_(dice_.among({1, 2, 2, 2, 2, 3, 3, 3, 4})),
        statementsLeft_(dice_.among({1, 2, 2, 3, 3, 4, 5})), usual_(randomElement(dice_)) {}

  void write() {
    kernel_.leastSize = 0;
    kernel_.largestSize = std::array{90, 45, 20, 9}[deepest_ - 1];
    for (int k = dice_.between(2, 4); k > 0; --k) {
      names_.emplace_back(1, static_cast<char>('a' + count(names_)));
      const Element& other = dice_.chance(8) ? element("_Bool") : randomElement(dice_);
      declare(names_.back(), dice_.chance(75) ? usual_ : other,
              std::min(dice_.among({1, 2, 2, 2, 3}), deepest_));
    }
    while (statementsLeft_ > 0) {
      if (dice_.chance(8)) statement();
      if (dice_.chance(2) && !kernel_.style.isFortran) loopUnderOpenMp();
      loop();
    }
    for (auto& [name, array] : kernel_.arrays)
      for (const Form& extent : extents_[name]) array.extents.push_back(extent.text());
  }

private:
  void declare(const Text& name, const Element& type, int rank) {
    kernel_.arrays.insert({name, {.type = type, .isWritten = false}});
    extents_[name].resize(rank);
  }

  Text number(int low, int high) { return std::to_string(dice_.between(low, high)); }

  static Index constant(int value) {
    return {std::to_string(value), Form::constant(value), Form::constant(value)};
  }

  Index size() {
    const int which = dice_.chance(75) ? std::min(count(counters_), 2) : dice_.between(0, 2);
    return {Text(1, "nmp"[which]), Form::size(which), Form::size(which)};
  }

  Index counter() {
    return counters_.empty() ? constant(dice_.between(0, 2)) : dice_.among(counters_);
  }

  static Index plus(const Index& a, const Index& b) {
    return b.text == "0" ? a : Index{a.text + " + " + b.text, a.low + b.low, a.high + b.high};
  }

  /// `b` is a single term.
  static Index minus(const Index& a, const Index& b) {
    return {a.text + " - " + b.text, a.low + b.high * -1, a.high + b.low * -1};
  }

  static Index notNegative(const Index& a) {
    const Form shift = a.low.below({}) * -1;
    return plus(a, {shift.text(), shift, shift});
  }

  /// C's quotient or remainder, which rounds toward zero.
  Index divided(Index a, bool isRemainder) {
    if (kernel_.isUnsigned()) a = notNegative(a);
    const int divisor = dice_.between(2, 4);
    const Text text =
        filled("($0) $1 $2", {a.text, isRemainder ? "%" : "/", std::to_string(divisor)});
    if (!isRemainder) return {text, a.low.below({}), a.high.above({})};
    const bool isPositive = a.low.below({}).terms == Form().terms;
    return {text, Form::constant(isPositive ? 0 : 1 - divisor), Form::constant(divisor - 1)};
  }

  Index indirect(const Index& at) {
    declare("where", {"int", "INDEX"}, 1);
    return {reference("where", {notNegative(at)}), Form::constant(0), Form::constant(6)};
  }

  Index varied(const Index& x) {
    const int kind = dice_.between(0, 99);
    if (kind < 56) return x;
    if (kind < 66) return plus(x, constant(dice_.between(1, 2)));
    if (kind < 74) return minus(x, constant(dice_.between(1, 2)));
    if (kind < 79) return plus(x, counter());
    if (kind < 82) return minus(x, counter());
    if (kind < 85) return minus(size(), x);
    if (kind < 89) return plus({"2 * " + x.text, x.low * 2, x.high * 2}, constant(kind % 2));
    if (kind < 93) return divided(minus(x, constant(dice_.between(0, 3))), kind % 2 == 0);
    if (kind < 96) return indirect(x);
    return constant(dice_.between(0, 2));
  }

  Text reference(const Text& name, const std::vector<Index>& subscripts) {
    Text text = name;
    for (int d = 0; d < count(subscripts); ++d) {
      text += "[" + subscripts[d].text + "]";
      extents_[name][d] = extents_[name][d].above(subscripts[d].high + Form::constant(1));
    }
    return text;
  }

  /// Mostly the innermost counters, in their order.
  std::vector<Index> subscripts(int rank) {
    std::vector<Index> result;
    result.reserve(rank);
    const bool isRegular = dice_.chance(65) && count(counters_) >= rank;
    for (int d = 0; d < rank; ++d)
      result.push_back(notNegative(varied(isRegular ? counters_.end()[d - rank] : counter())));
    return result;
  }

  Text anyElement(const Text& name) { return reference(name, subscripts(count(extents_[name]))); }

  static Value bounded(const Value& value) {
    if (value.isReal || value.magnitude <= greatestStored) return value;
    return {"(int)(" + value.text + " % 97)", false, 96};
  }

  static Value stored(const Text& text, const Element& type) {
    const bool isSmall = type.name.ends_with("char") || type.name == "_Bool";
    return bounded({text, type.isReal(), isSmall ? 255 : unbounded});
  }

  Value leaf() {
    const int kind = dice_.between(0, 99);
    if (kind < 22 && !visible_.empty()) return dice_.among(visible_);
    if (kind < 28) return {"(int)" + counter().text, false, 200};
    if (kind < 33)
      return usual_.isReal() ? Value{usual_.literal("0.375", "")} : Value{"3", false, 3};
    const Text name = dice_.among(names_);
    return stored(anyElement(name), kernel_.arrays.at(name).type);
  }

  Value call(const Value& x) {
    if (dice_.chance(60))
      return {filled(dice_.among({"sqrt(fabs((double)$0))", "fabs((double)$0)", "sin($0)",
                                  "fmax($0, 0.25)", "floor(4.0 * $0)", "sqrtf(fabsf((float)$0))"}),
                     {x.text})};
    kernel_.define("blend",
                   dice_.among({"static double blend(double x, double y) { return x / 2 + y / 4; }",
                                "static inline double blend(double x, double y) {\n"
                                "  double z = x - y;\n  if (z < 0) z = -z;\n  return z / 2;\n}"}));
    return {filled("blend($0, $1)", {x.text, leaf().text})};
  }

  Value value(int depth) {
    if (depth == 0 || dice_.chance(15)) return leaf();
    const Value x = value(depth - 1);
    const int kind = dice_.between(0, 99);
    if (kind < 10) return call(x);
    if (kind < 14)
      return {filled(x.isReal ? "(float)$0" : "(unsigned char)$0", {x.text}), x.isReal, 255};
    const Value y = value(depth - 1);
    const bool isReal = x.isReal || y.isReal;
    if (kind < 22)
      return {filled("($0 ? $1 : $2)", {anyCondition(), x.text, y.text}), isReal,
              std::max(x.magnitude, y.magnitude)};
    if (kind < 45)
      return bounded({filled("($0 * $1)", {x.text, y.text}), isReal, x.magnitude * y.magnitude});
    const Text pattern =
        isReal ? dice_.among({"(($0 + $1) / 2)", "($0 / 4 - $1)", "($0 + $1)"})
               : dice_.among({"($0 + $1)", "($0 - $1)", "($0 ^ $1)", "($0 / 3 + $1)"});
    return bounded({filled(pattern, {x.text, y.text}), isReal, 2 * (x.magnitude + y.magnitude)});
  }

  /// A value whose conversion to `type` is defined.
  Text valueFor(const Element& type) {
    const Value x = value(dice_.between(1, 2));
    if (type.name == "_Bool") return "(" + x.text + " > 0)";
    return type.isReal() || !x.isReal ? x.text : "(int)fmin(fmax(8 * " + x.text + ", -50.5), 50)";
  }

  Text affineCondition() {
    const Text x = counter().text;
    switch (dice_.between(0, 6)) {
    case 0: return filled("$0 $1 $2", {x, dice_.among({"==", "!=", ">", "<="}), number(1, 3)});
    case 1: return filled("$0 % $1 $2", {x, number(2, 3), dice_.among({"== 0", "!= 0", "== 1"})});
    case 2:
      return filled("$0 + $1 $2 $3",
                    {x, counter().text, dice_.among({"<", ">=", "=="}), size().text});
    case 3: return filled("$0 $1 $2 / 2", {x, dice_.among({"<", ">"}), size().text});
    case 4: return filled("($0 - 3) % 2 $1", {x, dice_.among({"== 0", "!= 1"})});
    default:
      return filled("$0 + $1 $2 2 * $3",
                    {x, number(0, 2), dice_.among({"<", "<=", "==", "!=", ">"}), counter().text});
    }
  }

  Text dataCondition() {
    return filled("$0 $1", {leaf().text, dice_.among({"> 0", "< 1", "<= 0"})});
  }

  Text anyCondition() {
    if (dice_.chance(40)) return dataCondition();
    if (dice_.chance(70)) return affineCondition();
    return filled(dice_.among({"$0 && $1", "$0 || $1", "!($0) && $1"}),
                  {affineCondition(), dice_.chance(25) ? dataCondition() : affineCondition()});
  }

  /// The name of an array to write. The last array is only read.
  Text written() {
    const Text name = names_[dice_.between(0, count(names_) - 2)];
    kernel_.arrays.at(name).isWritten = true;
    return name;
  }

  void store(const Text& target, const Element& type) {
    const Text operation = type.name == "_Bool" ? "="
                           : type.isReal()      ? dice_.among({"=", "=", "=", "+=", "+=", "-="})
                                           : dice_.among({"=", "=", "=", "+=", "+=", "-=", "^="});
    kernel_.line("$0 $1 $2;", {target, operation, valueFor(type)});
  }

  void assignment() {
    const Text name = written();
    store(anyElement(name), kernel_.arrays.at(name).type);
  }

  Text freshName(const Text& stem) { return stem + std::to_string(++serial_); }

  void temporary() {
    const Element& type = dice_.chance(70) ? usual_ : randomElement(dice_);
    const Text name = freshName("u");
    kernel_.temporary(type, name, valueFor(type));
    visible_.push_back(stored(name, type));
    if (count(counters_) < deepest_ && dice_.chance(45)) {
      inLoop([&] { kernel_.line("$0 += $1;", {name, valueFor(type)}); });
    } else if (dice_.chance(20)) {
      kernel_.line("if ($0) $1 = $2;", {anyCondition(), name, valueFor(type)});
    }
    const Text target = written();
    const Element& targetType = kernel_.arrays.at(target).type;
    if (targetType.isReal() || !type.isReal())
      kernel_.line("$0 = $1;", {anyElement(target), visible_.back().text});
    else
      kernel_.line("$0 = $1 > 0;", {anyElement(target), name});
  }

  /// A scalar that lives through the whole region.
  Text lasting(const Element& type) {
    const Text name = freshName("s");
    kernel_.scalar(type, name, "1");
    return name;
  }

  void reduction() {
    const Element& type =
        dice_.chance(50) ? usual_ : element(dice_.among({"int", "long", "unsigned"}));
    const Text pattern =
        dice_.among({"$0 += $1;", "$0 += $1;", "$0 = $0 - $1;", "$0 = MAX($0, $2);",
                     "if ($2 < $0) $0 = $2;", type.isReal() ? "$0 = $1 + $0;" : "$0 ^= $1;"});
    const Text name = lasting(type);
    const Text term = valueFor(type);
    kernel_.line(pattern, {name, term, "(" + type.name + ")" + term});
  }

  /// A scalar that brings a value from one iteration to the next, or keeps the last of some.
  void carried() {
    const Text name = lasting(usual_);
    visible_.push_back(stored(name, usual_));
    if (dice_.chance(60)) assignment();
    const Text guard = dice_.chance(40) ? "if (" + anyCondition() + ") " : "";
    kernel_.line("$0$1 = $2 / 2;", {guard, name, valueFor(usual_)});
  }

  void severalEffects() {
    const Text name = written();
    const Element& type = kernel_.arrays.at(name).type;
    const Text pattern = dice_.among({"$0 = $1 = $2;", "$1 = $2, $0 = $1;", "$0 = $2, $1 = $0;",
                                      type.name == "_Bool" ? "$0 = !$1;" : "$0++, --$1;"});
    if (type.name == "_Bool") return store(anyElement(name), type);
    kernel_.line(pattern, {anyElement(name), lasting(type), valueFor(type)});
  }

  /// A short array that one loop fills and the next reads.
  void workArray() {
    const Text name = freshName("w");
    const Text declaration = usual_.name + " " + name + "[4]";
    dice_.chance(50) ? kernel_.prepare(declaration + " = {0};") : kernel_.line(declaration + ";");
    const Text q = freshName("q");
    const auto overAll = [&](const auto& body) {
      kernel_.loop(q, "0", "4");
      counters_.push_back({q, {}, Form::constant(3)});
      body();
      counters_.pop_back();
      kernel_.close();
    };
    overAll([&] { kernel_.line("$0[$1] = $2;", {name, q, valueFor(usual_)}); });
    overAll([&] {
      const Text target = written();
      const bool fits = kernel_.arrays.at(target).type.isReal() || !usual_.isReal();
      kernel_.line("$0 = $1$2;", {anyElement(target), stored(name + "[3 - " + q + "]", usual_).text,
                                  fits ? "" : " > 0"});
    });
  }

  void rowPointer() {
    const Text name = written();
    Kernel::Array& array = kernel_.arrays.at(name);
    array.hasPlainRows = true;
    std::vector<Index> place = subscripts(count(extents_[name]));
    place.back() = constant(0);
    const Text row = freshName("row");
    kernel_.line("$0 *$1 = &$2;", {array.type.name, row, reference(name, place)});
    const auto use = [&] {
      place.back() = notNegative(varied(counters_.back()));
      reference(name, place);
      store(row + "[" + place.back().text + "]", array.type);
    };
    count(counters_) < deepest_ ? inLoop(use) : use();
  }

  void unknownCall() { kernel_.line("observe($0);", {value(1).text}); }

  void earlyExit() {
    kernel_.line("if ($0 && $1) $2;", {dataCondition(), affineCondition(),
                                       dice_.among({"break", "continue", "continue", "return"})});
  }

  void whileLoop() {
    const Text left = freshName("left");
    kernel_.line("int $0 = $1;", {left, indirect(counter()).text});
    kernel_.open("while (" + left + "-- > 3)");
    assignment();
    kernel_.close();
  }

  void loopUnderOpenMp() {
    const Text name = freshName("own");
    kernel_.prepare("double " + name + "[9] = {0};");
    kernel_.line("#pragma omp parallel for");
    kernel_.line("for (int q = 0; q < 9; q++) $0[q] = q * 0.5;", {name});
    visible_.push_back({name + "[3]"});
    kernel_.line("$0 = $1[5];", {lasting(element("double")), name});
  }

  void statement() {
    --statementsLeft_;
    const int kind = counters_.empty() ? 0 : dice_.between(0, 99);
    const bool isOnlyC = kind >= 81 && kind != 96;
    if (kind < 52 || (isOnlyC && kernel_.style.isFortran))
      assignment();
    else if (kind < 67)
      temporary();
    else if (kind < 76)
      reduction();
    else if (kind < 81)
      carried();
    else if (kind < 85)
      severalEffects();
    else if (kind < 89)
      workArray();
    else if (kind < 94)
      rowPointer();
    else if (kind < 96)
      unknownCall();
    else if (kind < 98)
      earlyExit();
    else
      whileLoop();
  }

  /// The least value of a new counter, and one more than its greatest.
  std::pair<Index, Index> bounds() {
    Index low = constant(dice_.among({0, 0, 0, 0, 1, 2, kernel_.isUnsigned() ? 0 : -2}));
    Index end = size();
    const Index outer = counter();
    const Index past = plus(outer, constant(dice_.between(1, 5)));
    const int kind = dice_.between(counters_.empty() ? 30 : 0, 99);
    if (kind < 9)
      low = plus(outer, constant(kind % 2));
    else if (kind < 18)
      end = plus(outer, constant(kind % 2));
    else if (kind < 24)
      end.text = filled(dice_.among({"MIN($0, $1)", "($0 < $1 ? $0 : $1)"}), {past.text, end.text});
    else if (kind < 28)
      low = {filled("($0 > 3 ? $0 - 3 : 0)", {outer.text}), {}, {}};
    else if (kind < 30)
      end = cast(indirect(outer));
    else if (kind < 34)
      end = divided(plus(end, constant(kind % 2)), false);
    else if (kind < 38)
      end = constant(dice_.between(1, 6));
    else if (kind < 40)
      end = {"MAX(" + end.text + ", 3)", {}, end.high + Form::constant(3)};
    else if (kind < 43)
      low = divided(size(), false);
    return {low, end};
  }

  [[nodiscard]] Index cast(Index x) const {
    x.text = "(" + kernel_.indexType() + ")" + x.text;
    return x;
  }

  template <class Body>
  void inLoop(const Body& body) {
    const auto [low, end] = bounds();
    const Text name(1, "ijkl"[counters_.size()]);
    const int margin = dice_.among({0, 0, 0, 0, 1, 2});
    const int step = dice_.chance(85) ? 1 : dice_.between(2, 5);
    if (dice_.chance(15))
      kernel_.loopDown(name, low.text, end.text, margin, step);
    else
      kernel_.loop(name, low.text, end.text, margin, step);
    counters_.push_back({name, low.low, end.high + Form::constant(-1 - margin)});
    scoped(body);
    counters_.pop_back();
  }

  /// Writes and closes a block that is open.
  template <class Body>
  void scoped(const Body& body) {
    const std::vector<Value> outside = visible_;
    body();
    visible_ = outside;
    kernel_.close();
  }

  void loop() {
    inLoop([this] { block(); });
  }

  void branch() {
    kernel_.open("if (" + anyCondition() + ")");
    scoped([this] { block(); });
    if (dice_.chance(55)) return;
    kernel_.open("else");
    scoped([this] { statement(); });
  }

  void block() {
    do {
      if (count(counters_) < deepest_ && dice_.chance(75))
        loop();
      else if (dice_.chance(15))
        branch();
      else
        statement();
    } while (statementsLeft_ > 0 && dice_.chance(45));
  }

  Kernel& kernel_;
  Dice& dice_;
  int deepest_;
  int statementsLeft_;
  Element usual_;
  int serial_ = 0;
  Texts names_;
  std::map<Text, std::vector<Form>> extents_;
  std::vector<Index> counters_;
  /// Scalars that may be read here.
  std::vector<Value> visible_;
};

} // namespace

void writeFreeNest(Kernel& kernel) {
  FreeNest(kernel).write();
}

} // namespace polyloom::random
