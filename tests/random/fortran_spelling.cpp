#include "fortran_values.hpp"
#include "support/ranges.hpp"
#include "support/text.hpp"
#include "surroundings.hpp"

#include <array>
#include <cctype>
#include <utility>

namespace polyloom::random {

/// Turns a kernel's plain text into a Fortran subroutine, and writes its caller in C.
class FortranSpelling {
public:
  explicit FortranSpelling(Kernel& kernel)
      : kernel_(kernel), dice_(kernel.dice), suffix_("_" + std::to_string(kernel.seed_)),
        isImplicit_(dice_.chance(35)), isUpperCase_(dice_.chance(30)), hasLabels_(dice_.chance(30)),
        around_(surround(kernel)) {}

  Sources sources(const Text& shape) {
    chooseNames();
    passSizes();
    declareGlobals();
    for (const Callee& callee : around_.callees) declare(callee);
    const Passing usual = randomPassing();
    for (const auto& [name, array] : kernel_.arrays)
      if (!around_.globals.contains(name))
        pass(name, array, dice_.chance(75) ? usual : randomPassing());
    for (const Text& line : kernel_.before_) statement(line);
    if (around_.hasDirective) addDirective();
    if (kernel_.style.isMarked) code_ += "!$pragma scop\n";
    for (std::size_t k = 0; k < kernel_.body_.size();) k += bodyLines(k);
    if (kernel_.style.isMarked) code_ += "!$pragma endscop\n";
    for (const Text& line : kernel_.after_)
      add("call record(" + value(line.substr(line.find('('))) + ")");
    addCallees(true, {Callee::Place::Special});
    add("end");
    addCallees(false, {Callee::Place::After});
    addLender();
    const Text executable = std::exchange(code_, {});
    if (around_.areElsewhere) addModule();
    addCallees(false, {Callee::Place::OtherFile});
    const Text other = std::exchange(code_, "! seed " + suffix_.substr(1) + ": " + shape + "\n");
    if (!around_.areElsewhere) addModule();
    writeHead();
    return {code_ + executable, other,
            filled("void kernel$0_(), lend$0_();\nstatic void call$0(void) {\n  $1\n"
                   "  enter_kernel();\n  kernel$0_($2);\n  leave_kernel();\n}\n\n",
                   {suffix_, join(setup_, "\n  "), join(arguments_, ", ")})};
  }

private:
  enum class Passing : std::uint8_t { Explicit, Leading, Flat, Pointer };

  struct Passed {
    Passing passing = Passing::Explicit;
    int lower = 1;
    Texts pitches;
  };

  /// The values of a counter that an assignment to array sections stands for.
  struct Section {
    Texts range;
    bool fits = true;
  };

  static Text plus(const Text& text, int amount) {
    return amount == 0 ? text
                       : text + (amount < 0 ? " - " : " + ") + std::to_string(std::abs(amount));
  }

  static Text unindented(const Text& line) { return line.substr(line.find_first_not_of(' ')); }

  /// Of `do (counter; first; last; step) {`.
  static Texts controlOf(const Text& head) {
    Texts parts;
    for (std::size_t at = head.find('(') + 1; at < head.size();) {
      const std::size_t end = std::min(head.find(';', at), head.rfind(')'));
      parts.push_back(unindented(head.substr(at, end - at)));
      at = head[end] == ';' ? end + 1 : head.size();
    }
    return parts;
  }

  Passing randomPassing() {
    using enum Passing;
    return dice_.among({Explicit, Explicit, Explicit, Explicit, Leading, Leading, Leading, Flat,
                        Pointer, Pointer});
  }

  void chooseNames() {
    if (!dice_.chance(15)) return;
    Texts taken = dice_.shuffled<Text>(
        {"ii", "jj", "kk", "i2", "m_", "shifta", "scratch", "thread", "block", "holds"});
    for (const char* name : {"i", "j", "k", "t", "sum", "alpha", "a", "b"}) {
      if (dice_.chance(60)) names_[name] = taken.back();
      taken.pop_back();
    }
  }

  [[nodiscard]] Text nameOf(const Text& name) const {
    return names_.contains(name) ? names_.at(name) : name;
  }

  static Text typeOf(Sort sort) {
    constexpr std::array types = {"logical",          "integer(1)",      "integer*2",
                                  "integer",          "integer(kind=8)", "real",
                                  "double precision", "complex(8)"};
    return types.at(static_cast<int>(sort));
  }

  [[nodiscard]] Text bytesOf(Sort sort) const {
    const std::array bytes = {4, 1, 2, kernel_.style.integerBytes, 8, kernel_.style.realBytes,
                              8, 16};
    return std::to_string(bytes.at(static_cast<int>(sort)));
  }

  void declare(const Text& name, Sort sort, const Text& attributes = "") {
    if (!sorts_.emplace(name, sort).second) return;
    const Text own = nameOf(name);
    if (isImplicit_ && attributes.empty() &&
        sort == (own[0] >= 'i' && own[0] <= 'n' ? Sort::Int : Sort::Float))
      return;
    declarations_.push_back(typeOf(sort) + attributes + (attributes.empty() ? " " : " :: ") + own);
  }

  /// Globals are variables of the program's module, and may be in COMMON blocks there.
  void declareGlobals() {
    const bool areCommon = !around_.globals.empty() && dice_.chance(25);
    for (const Text& name : around_.globals) {
      const bool isArray = kernel_.arrays.contains(name);
      sorts_[name] =
          sortOf((isArray ? kernel_.arrays.at(name).type : kernel_.scalars_.at(name)).name);
      Texts bounds;
      for (const Text& extent : isArray ? kernel_.arrays.at(name).extents : Texts())
        bounds.insert(bounds.begin(), kernel_.atLargestSize(extent));
      if (isArray) passed_[name] = {};
      const Text own = nameOf(name);
      const Text block = "/" + own + suffix_ + "/";
      globals_.push_back(typeOf(sorts_[name]) + " " + own +
                         (isArray ? "(" + join(bounds, ", ") + ")" : ""));
      if (areCommon) globals_.push_back("common " + block + " " + own);
      const Text continued = kernel_.style.isFixedForm ? "\n!$omp&" : " &\n!$omp& ";
      if (around_.arePerThread)
        globals_.push_back("!$omp threadprivate(" + (dice_.chance(40) ? continued : "") +
                           (areCommon ? block : own) + ")");
    }
  }

  void declare(const Callee& callee) {
    using enum Callee::Place;
    names_[callee.name] = callee.place == Disguised
                              ? dice_.among({"iabs", "not", "popcnt", "erf", "nint", "tanh"})
                              : callee.name + suffix_;
    sorts_[callee.name] = sorts_["given"] = Sort::Int;
    if ((callee.place == After || callee.place == OtherFile) && !callee.result.empty())
      declarations_.push_back("integer, external :: " + nameOf(callee.name));
  }

  /// Defines the callees that have one of these places, as external or as contained procedures.
  void addCallees(bool areContained, const std::vector<Callee::Place>& places) {
    bool isFirst = true;
    for (const Callee& callee : around_.callees) {
      if (!contains(places, callee.place)) continue;
      if (areContained && std::exchange(isFirst, false)) add("contains");
      const Text kind = callee.result.empty() ? "subroutine " : "function ";
      const Text prefix = callee.effect.empty() ? dice_.among({"", "pure ", "pure "}) : "";
      add(prefix + kind + nameOf(callee.name) + "(given)");
      if (!areContained) add("use globals" + suffix_ + ", only: " + join(globalNames(), ", "));
      add("integer, intent(in) :: given");
      if (!callee.result.empty()) add("integer " + nameOf(callee.name));
      if (!callee.effect.empty()) add(assignment(callee.effect));
      if (!callee.result.empty()) add(nameOf(callee.name) + " = " + value(callee.result));
      add("end " + kind + nameOf(callee.name));
    }
  }

  [[nodiscard]] Texts globalNames() const {
    Texts names;
    for (const Text& name : around_.globals) names.push_back(nameOf(name));
    return names;
  }

  void addModule() {
    if (globals_.empty()) return;
    add("module globals" + suffix_);
    for (const Text& line : globals_)
      if (line[0] == '!')
        code_ += line + "\n";
      else
        add(line);
    addCallees(true, {Callee::Place::Before, Callee::Place::Disguised});
    add("end module");
  }

  /// A subroutine that shows the module's arrays to the harness.
  void addLender() {
    if (globals_.empty()) return;
    const Texts contents = {"REAL", "COMPLEX", "SIGNED", "UNSIGNED", "BOOLEAN", "INDEX"};
    setup_.push_back("lend" + suffix_ + "_();");
    add("subroutine lend" + suffix_);
    add("use globals" + suffix_);
    for (const auto& [name, array] : kernel_.arrays) {
      if (!around_.globals.contains(name)) continue;
      const auto code = std::ranges::find(contents, array.type.contents) - contents.begin();
      add(filled("call lend_array($0_4, $1_4, loc($2), size($2, kind=8))",
                 {std::to_string(code), bytesOf(sorts_.at(name)), nameOf(name)}));
    }
    add("end");
  }

  void addDirective() {
    declare("awake", Sort::Double);
    add("awake = 0");
    const Text sentinel = kernel_.style.isFixedForm ? dice_.among({"!$", "c$", "C$", "*$"})
                                                    : dice_.among({"!$", "\t!$", "  !$", "! !$"});
    const bool isConditional = dice_.chance(30);
    code_ += sentinel + (isConditional ? "    awake = 5\n"
                                       : "omp parallel num_threads(2) reduction(+: awake)\n");
    add("awake = awake + 1");
    if (!isConditional) code_ += sentinel + "omp end parallel\n";
    add("call record(awake)");
  }

  void addArgument(const Text& dummy, const Text& actual) {
    dummies_.push_back(dummy);
    arguments_.push_back(actual);
  }

  void passInteger(const Text& name, const Text& value) {
    declare(name, sortOf(kernel_.index_));
    setup_.push_back(filled(
        "$0 $1 = $2;", {kernel_.style.integerBytes == 8 ? "long" : kernel_.index_, name, value}));
    addArgument(name, "&" + name);
  }

  void passSizes() {
    for (int which = 0; which < 3; ++which) {
      const Text size(1, "nmp"[which]);
      const Text value =
          filled("pick_size($0, $1, $2)", {std::to_string(which), std::to_string(kernel_.leastSize),
                                           std::to_string(kernel_.largestSize)});
      if (dice_.chance(88)) {
        passInteger(size, value);
        continue;
      }
      const Text fixed = std::to_string(dice_.among({2, 4, 8, kernel_.largestSize / 2}));
      declare(size, sortOf(kernel_.index_));
      declarations_.push_back(filled("parameter ($0 = $1)", {size, fixed}));
      setup_.push_back(filled("const long $0 = ($1, $2);", {size, value, fixed}));
    }
  }

  void pass(const Text& name, const Kernel::Array& array, Passing passing) {
    const bool mayOverlap =
        kernel_.mayOverlap && !kernel_.style.isExact && array.type.contents != "INDEX";
    const Sort sort = sortOf(array.type.name);
    Passed& passed = passed_[name] = {
        passing, passing == Passing::Pointer ? 1 : dice_.among({0, 0, 1, 1, -2}), array.extents};
    for (int d = 1;
         (passing == Passing::Leading || passing == Passing::Flat) && d < count(array.extents);
         ++d) {
      passed.pitches[d] = "ld" + name + std::to_string(d);
      passInteger(passed.pitches[d],
                  filled("pick_leading($0, $1)",
                         {array.extents[d], mayOverlap && passing == Passing::Flat ? "1" : "0"}));
    }
    Texts span = array.extents;
    Texts leading(passed.pitches.begin() + 1, passed.pitches.end());
    span.insert(span.begin(), 3 - span.size(), "1");
    leading.insert(leading.begin(), 2 - leading.size(), "1");
    setup_.push_back(filled("void *$0_at = take_array($1, $2, $3, span_of($4, $5));",
                            {name, array.type.contents, bytesOf(sort),
                             mayOverlap && passing == Passing::Pointer ? "1" : "0",
                             join(span, ", "), join(leading, ", ")}));

    const bool isPointer = passing == Passing::Pointer;
    Texts bounds;
    Texts extents;
    for (int d = count(passed.pitches) - 1; d >= 0; --d) {
      const Text extent = value(passed.pitches[d]);
      extents.push_back("max(0, int(" + extent + "))");
      bounds.push_back(
          isPointer
              ? ":"
              : (passed.lower == 1 ? "" : std::to_string(passed.lower) + ":") +
                    (d > 0 || passing == Passing::Explicit ? plus(extent, passed.lower - 1) : "*"));
    }
    if (passing == Passing::Flat) bounds = {bounds.back()};
    if (isPointer) {
      declare(name, sort, ", pointer, dimension(" + join(bounds, ", ") + ")");
      declarations_.push_back("type(c_ptr) " + name + "_at");
      add(filled("call c_f_pointer($0_at, $1, [$2])", {name, nameOf(name), join(extents, ", ")}));
    } else {
      declare(name, sort);
      declarations_.push_back(filled("dimension $0($1)", {nameOf(name), join(bounds, ", ")}));
    }
    addArgument(isPointer ? name + "_at" : nameOf(name), (isPointer ? "&" : "") + name + "_at");
  }

  /// A subscript of the form `@` or `@ + 1`, in which `@` is the section's counter, becomes a
  /// range.
  void makeRanges(Texts& subscripts, bool isFlat) {
    int ranges = 0;
    for (Text& subscript : subscripts) {
      if (!contains(subscript, '@') && !contains(subscript, ':')) continue;
      const Text rest = subscript.substr(1);
      section_->fits = section_->fits && subscript[0] == '@' &&
                       rest.find_first_of("@:*/") == Text::npos && !isFlat && ++ranges == 1;
      const Texts& range = section_->range;
      subscript =
          filled("$0$2:$1$2", {range[1], range[2], rest}) + (range[3] == "1" ? "" : ":" + range[3]);
    }
  }

  Typed reference(const Text& name, Texts subscripts) {
    if (subscripts.empty())
      return {section_ && name == section_->range[0] ? "@" : nameOf(name), sorts_.at(name)};
    const Passed& passed = passed_.at(name);
    for (int d = 1; passed.passing == Passing::Flat && d < count(subscripts); ++d)
      subscripts[0] = filled("$0 + $1 * ($2)", {subscripts[d], passed.pitches[d], subscripts[0]});
    if (passed.passing == Passing::Flat) subscripts.resize(1);
    for (Text& subscript : subscripts) subscript = plus(subscript, passed.lower);
    if (section_) makeRanges(subscripts, passed.passing == Passing::Flat);
    std::ranges::reverse(subscripts);
    return {nameOf(name) + "(" + join(subscripts, ", ") + ")", sorts_.at(name)};
  }

  FortranValues values(const Text& text) {
    return {text, [this](const Text& name, const Texts& subscripts) {
              return reference(name, subscripts);
            }};
  }

  Text value(const Text& text) { return values(text).number().text; }

  Text assignment(const Text& line) {
    const std::size_t equals = line.find("= ");
    const bool updates = line[equals - 1] != ' ';
    Text target = line.substr(0, equals - (updates ? 2 : 1));
    if (const std::size_t blank = target.rfind(' ');
        !target.ends_with(']') && blank != Text::npos) {
      declare(target.substr(blank + 1), sortOf(target.substr(0, blank)));
      target.erase(0, blank + 1);
    }
    Text right = line.substr(equals + 2, line.size() - equals - 3);
    if (updates) {
      const bool isProduct =
          contains(Text("+-"), line[equals - 1]) && right.find_first_of("+-?&>") == Text::npos;
      right = filled(isProduct ? "$0 $1 $2" : "$0 $1 ($2)", {target, {line[equals - 1]}, right});
    }
    const Text left = values(target).place();
    if (section_) section_->fits = section_->fits && contains(left, ':');
    return left + " = " + value(right);
  }

  /// The place after the parenthesis that closes the first one.
  static std::size_t pastCondition(const Text& line) {
    std::size_t at = line.find('(');
    for (int depth = 0; at == line.find('(') || depth > 0; ++at)
      depth += static_cast<int>(line[at] == '(') - static_cast<int>(line[at] == ')');
    return at;
  }

  void statement(const Text& line) {
    if (line.starts_with("callee")) return add("call " + value(line));
    if (!line.starts_with("if (")) return add(assignment(line));
    const std::size_t end = pastCondition(line);
    const Text head = "if " + values(line.substr(3, end - 3)).condition() + " ";
    const Text rest = line.substr(end + 1);
    const std::map<Text, Text> jumps = {
        {"{", "then"}, {"break;", "exit"}, {"continue;", "cycle"}, {"return;", "return"}};
    add(head + (jumps.contains(rest) ? jumps.at(rest) : assignment(rest)));
    if (rest == "{") ends_.emplace_back("end if");
  }

  /// Writes a loop around one assignment as an assignment to sections, if it has such a form.
  bool asSections(const Texts& control, const Text& line) {
    if (line.starts_with("if (") || line.find("blend") != Text::npos ||
        line.find("callee") != Text::npos)
      return false;
    section_ = Section{control};
    const Text text = assignment(line);
    const bool fits = section_->fits && !contains(text, '@');
    section_.reset();
    if (fits) add(text);
    return fits;
  }

  void openLoop(const Texts& control) {
    const Text number = std::to_string(10 * ++loops_);
    const Text range = filled("$0 = $1, $2", {nameOf(control[0]), control[1], control[2]}) +
                       (control[3] == "1" ? "" : ", " + control[3]);
    const bool isNamed = !hasLabels_ && dice_.chance(10);
    add(hasLabels_ ? "do " + number + " " + range
                   : (isNamed ? "loop" + number + ": do " : "do ") + range);
    ends_.push_back(hasLabels_ ? number : isNamed ? "end do loop" + number : "end do");
  }

  /// Spells the names in `text`, and continues the line after some clauses.
  void addOpenMpLine(const Text& text) {
    constexpr std::size_t longestLine = 40;
    Text line = "!$omp ";
    for (std::size_t at = 0; at < text.size(); ++at) {
      Text word;
      while (at < text.size() && isNameCharacter(text[at])) word += text[at++];
      line += nameOf(word) + text.substr(at, 1);
      if (text[at] != ' ' || text[at - 1] != ')' || (line.size() < longestLine && dice_.chance(70)))
        continue;
      code_ += std::exchange(line, "!$omp& ") + (kernel_.style.isFixedForm ? "\n" : "&\n");
    }
    code_ += line + "\n";
  }

  /// Writes the line of the body at `k`, or more, and returns how many.
  std::size_t bodyLines(std::size_t k) {
    const auto line = [&](std::size_t ahead) {
      return k + ahead < kernel_.body_.size() ? unindented(kernel_.body_[k + ahead]) : "";
    };
    if (line(0).starts_with("do (")) {
      Texts control = controlOf(line(0));
      for (const int part : {1, 2}) control[part] = value(control[part]);
      if (line(2) == "}" && !kernel_.style.hasDirectives && dice_.chance(25) &&
          asSections(control, line(1)))
        return 3;
      openLoop(control);
    } else if (line(0).starts_with("#pragma omp ")) {
      addOpenMpLine(line(0).substr(std::string_view("#pragma omp ").size()));
    } else if (line(0) == "}") {
      const Text end = ends_.back();
      ends_.pop_back();
      if (line(1) == "else {") {
        add("else");
        ends_.push_back(end);
        return 2;
      }
      isDigit(end[0]) ? add("continue", end) : add(end);
    } else {
      statement(line(0));
    }
    return 1;
  }

  /// Fixed form is cut at column 72 wherever that falls, and free form at a blank.
  void add(const Text& statement, const Text& label = "") {
    Text line = label + Text(6 - label.size() + 2 * ends_.size(), ' ') + statement;
    if (isUpperCase_)
      std::ranges::transform(line, line.begin(), [](unsigned char c) { return std::toupper(c); });
    for (const std::size_t width = kernel_.style.isFixedForm ? 72 : 110; line.size() > width;) {
      const std::size_t end = kernel_.style.isFixedForm ? width : line.rfind(' ', width);
      code_ += line.substr(0, end) + (kernel_.style.isFixedForm ? "\n" : " &\n");
      line = (kernel_.style.isFixedForm ? "     +" : "        ") + line.substr(end);
    }
    code_ += line + "\n";
  }

  void writeHead() {
    const bool wasUpperCase = std::exchange(isUpperCase_, false);
    add("subroutine kernel" + suffix_ + "(" + join(dummies_, ", ") + ")");
    isUpperCase_ = wasUpperCase;
    if (!globals_.empty()) add("use globals" + suffix_);
    add("use, intrinsic :: iso_c_binding, only: c_ptr, c_f_pointer");
    if (!isImplicit_) add("implicit none");
    for (const Text& declaration : declarations_) add(declaration);
    if (!kernel_.definitions_.contains("blend")) return;
    add("double precision blend, one, other");
    add("blend(one, other) = one / 2 + other / 4");
  }

  Kernel& kernel_;
  Dice& dice_;
  Text suffix_;
  bool isImplicit_;
  bool isUpperCase_;
  bool hasLabels_;
  Surroundings around_;
  /// The specification part of the module.
  Texts globals_;
  std::map<Text, Text> names_;
  std::map<Text, Sort> sorts_;
  std::map<Text, Passed> passed_;
  std::optional<Section> section_;
  int loops_ = 0;
  /// What closes each construct that is open: a statement, or a label.
  Texts ends_;
  Texts dummies_;
  Texts declarations_;
  Text code_;
  /// Of the caller.
  Texts setup_;
  Texts arguments_;
};

Sources Kernel::fortranSources(const Text& shape) {
  return FortranSpelling(*this).sources(shape);
}

} // namespace polyloom::random
