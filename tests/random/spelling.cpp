#include "support/ranges.hpp"
#include "support/text.hpp"
#include "surroundings.hpp"

namespace polyloom::random {

/// Turns a kernel's plain text into C, with one way of passing each size and each array.
class Spelling {
public:
  explicit Spelling(Kernel& kernel)
      : kernel_(kernel), dice_(kernel.dice), suffix_("_" + std::to_string(kernel.seed_)),
        mayOverlap_(kernel.mayOverlap && !kernel.style.isExact), around_(surround(kernel)) {}

  Sources sources(const Text& shape) {
    chooseNames();
    const Layout usual = randomLayout();
    for (const auto& [name, array] : kernel_.arrays)
      if (around_.globals.contains(name))
        layouts_[name] = Layout::Global;
      else if (kernel_.mentions(name + "["))
        layouts_[name] = fitting(array, dice_.chance(80) ? usual : randomLayout());
    passSizes();
    for (const auto& [name, layout] : layouts_) pass(name, kernel_.arrays.at(name), layout);
    if (!members_.empty()) {
      top_.push_back("struct grid" + suffix_ + " { " + join(members_, " ") + " };");
      parameters_.insert(parameters_.begin(), "const struct grid" + suffix_ + " *grid");
      arguments_.insert(arguments_.begin(), "grid");
      setup_.insert(setup_.begin(), "struct grid" + suffix_ + " object, *grid = &object;");
      kernel_.before_.emplace_back("(void)grid;");
    }
    for (const auto& [name, text] : kernel_.definitions_) top_.push_back(spelt(text));
    for (const auto& [name, type] : kernel_.scalars_)
      if (around_.globals.contains(name)) makeGlobal(name, type);
    for (const Callee& callee : around_.callees) define(callee);
    if (around_.hasSetting) defineSetting();
    if (around_.hasDirective) addDirective();
    return {.kernel = filled("/* seed $0: $1 */\n$2", {suffix_.substr(1), shape, lines(top_, "")}) +
                      function() + lines(bottom_, "") + caller(),
            .other = lines(other_, "")};
  }

private:
  enum class Layout : std::uint8_t {
    Vla,
    PointerToVla,
    Flat,
    Leading,
    Macro,
    Arithmetic,
    Rows,
    Global,
    OfStructures,
    InStructure,
  };

  static bool isFlat(Layout layout) {
    return !contains(std::vector{Layout::Vla, Layout::PointerToVla, Layout::Rows, Layout::Global},
                     layout);
  }

  static Text lines(const Texts& texts, const Text& indent) {
    Text text;
    for (const Text& line : texts) text += indent + line + "\n";
    return text;
  }

  static Text grouped(const Text& text) {
    return text.find(' ') == Text::npos ? text : "(" + text + ")";
  }

  static Text bracketed(const Texts& subscripts, int first = 0) {
    Text text;
    for (int d = first; d < count(subscripts); ++d) text += "[" + subscripts[d] + "]";
    return text;
  }

  Layout randomLayout() {
    using enum Layout;
    return dice_.among({Vla, Vla, Vla, PointerToVla, Flat, Flat, Flat, Leading, Leading, Macro,
                        Arithmetic, Rows, Global, OfStructures, InStructure});
  }

  static Layout fitting(const Kernel::Array& array, Layout layout) {
    const int rank = count(array.extents);
    if (layout == Layout::Rows && rank != 2) return Layout::Flat;
    if (layout == Layout::Global && rank > 2) return Layout::Vla;
    if (layout == Layout::OfStructures && array.hasPlainRows) return Layout::Flat;
    return layout;
  }

  /// At times the user's names are ones that generated code might like for itself.
  void chooseNames() {
    for (const auto& [name, text] : kernel_.definitions_) names_[name] = name + suffix_;
    if (!dice_.chance(15)) return;
    Texts taken = dice_.shuffled<Text>({"ii", "jj", "kk", "i0", "i1", "j1", "c0", "t1", "min",
                                        "max", "lb", "tile", "block", "work", "scratch", "i_tile"});
    for (const char* name : {"i", "j", "k", "t", "sum", "alpha", "n", "a", "b"}) {
      if (dice_.chance(60)) names_[name] = taken.back();
      taken.pop_back();
    }
  }

  /// Declares a global in each file that needs it. `shape` is empty, or an array's extents.
  void declareGlobal(const Text& name, const Element& type, const Text& shape) {
    names_[name] = name + suffix_;
    const Text declaration = filled("$0 $1$2;", {type.name, names_[name], shape});
    if (!around_.globals.contains(name)) return top_.push_back("static " + declaration);
    const bool isLocal = around_.arePerThread && dice_.chance(50);
    const Text storage = isLocal ? dice_.among({"_Thread_local ", "__thread "}) : "";
    const Text directive =
        !around_.arePerThread || isLocal
            ? ""
            : filled(dice_.among(
                         {"\n#pragma omp threadprivate($0)", "\n_Pragma(\"omp threadprivate($0)\")",
                          "\n#ifdef _OPENMP\n#pragma omp threadprivate( \\\n  $0)\n#endif"}),
                     {names_[name]});
    const Text rest = storage + declaration + directive;
    if (!around_.areElsewhere && std::ranges::none_of(around_.callees, isInOtherFile))
      return top_.push_back((dice_.chance(50) ? "static " : "") + rest);
    (around_.areElsewhere ? other_ : top_).push_back(rest);
    (around_.areElsewhere ? top_ : other_).push_back("extern " + rest);
  }

  /// Turns the scalar's declaration before the region into an assignment.
  void makeGlobal(const Text& name, const Element& type) {
    declareGlobal(name, type, "");
    for (Text& line : kernel_.before_)
      if (line.starts_with(type.name + " " + name + " = ")) line.erase(0, type.name.size() + 1);
  }

  static bool isInOtherFile(const Callee& callee) {
    return callee.place == Callee::Place::OtherFile || callee.place == Callee::Place::Special;
  }

  /// A name from a header that the batch does not include. Forty seeds in a row get different ones.
  [[nodiscard]] Text libraryName() const {
    const Texts others = {"abs", "labs", "llabs", "expect"};
    const Texts stems = {"cabs",  "carg", "creal", "cimag", "conj", "cproj",
                         "csqrt", "cexp", "clog",  "cpow",  "csin", "ccos"};
    const int k = kernel_.seed_ % 40 - count(others);
    return k < 0 ? others.end()[k] : stems[k / 3] + Texts{"", "f", "l"}[k % 3];
  }

  void define(const Callee& callee) {
    using enum Callee::Place;
    names_[callee.name] = callee.place == Disguised ? libraryName() : callee.name + suffix_;
    const Text head =
        (callee.result.empty() ? "void " : "int ") + names_[callee.name] + "(int given)";
    const Text body =
        spelt(" {\n" + (callee.effect.empty() ? "" : "  " + callee.effect + "\n") +
              (callee.result.empty() ? "" : "  return " + callee.result + ";\n") + "}");
    if (isInOtherFile(callee)) other_.push_back(head + body);
    if (callee.place == After) bottom_.push_back("static " + head + body);
    top_.push_back(callee.place == OtherFile ? head + ";"
                   : callee.place == After   ? "static " + head + ";"
                   : callee.place == Special
                       ? filled("__attribute__((weak)) $0 { $1 given; }",
                                {head, callee.result.empty() ? "(void)" : "return"})
                       : "static " + head + body);
  }

  void defineSetting() {
    names_["setting"] = "setting" + suffix_;
    const Text macro = dice_.among({"__OPTIMIZE__", "__AVX2__", "__clang__", "_OPENMP", "__FMA__"});
    top_.push_back(
        filled(dice_.among({"enum { $0 = (char)200 < 0 ? 1 : 2 };",
                            "#ifdef $1\nenum { $0 = 1 };\n#else\nenum { $0 = 2 };\n#endif",
                            "#ifdef $1\n#define $0 (1 + 1)\n#else\n#define $0 1\n#endif"}),
               {names_["setting"], macro}));
  }

  void addDirective() {
    kernel_.prepare("int awake = 0;");
    kernel_.prepare(filled(dice_.among({"#pragma $0", "#\tpragma\t$0", "_Pragma(\"$0\")",
                                        "/* #pragma $0 */", "#ifdef _OPENMP\n  awake++;\n#endif"}),
                           {"omp parallel num_threads(2) reduction(+ : awake)"}));
    kernel_.prepare("awake++;");
    kernel_.prepare("record(awake);");
  }

  [[nodiscard]] Text nameOf(const Text& name) const {
    return names_.contains(name) ? names_.at(name) : name;
  }

  void addParameter(const Text& declaration, const Text& argument) {
    parameters_.push_back(declaration);
    arguments_.push_back(argument);
  }

  void passSizes() {
    const bool hasVla = std::ranges::any_of(layouts_, [](const auto& entry) {
      return entry.second == Layout::Vla || entry.second == Layout::PointerToVla;
    });
    const int least = std::max(kernel_.leastSize, hasVla || kernel_.isUnsigned() ? 0 : -3);
    const int usual = dice_.between(0, 9);
    for (int which = 0; which < 3; ++which) {
      const Text size(1, "nmp"[which]);
      const Text value =
          filled("pick_size($0, $1, $2)", {std::to_string(which), std::to_string(least),
                                           std::to_string(kernel_.largestSize)});
      const int way = dice_.chance(80) ? usual : dice_.between(0, 9);
      if (way == 0) {
        names_[size] = Text(1, "NMP"[which]) + suffix_;
        const int fixed = std::max(
            least, dice_.among({1, 4, 8, kernel_.largestSize / 3, kernel_.largestSize / 2}));
        top_.push_back(filled(kernel_.isUnsigned()
                                  ? "#define $0 (($2)$1)"
                                  : dice_.among({"#define $0 $1", "enum { $0 = $1 };"}),
                              {names_[size], std::to_string(fixed), kernel_.index_}));
        setup_.push_back(value + ";");
      } else if (way == 1) {
        names_[size] = "grid->" + size;
        members_.push_back(kernel_.index_ + " " + size + ";");
        setup_.push_back(names_[size] + " = " + value + ";");
      } else {
        setup_.push_back(filled("$0 $1 = $2;", {kernel_.index_, nameOf(size), value}));
        addParameter(kernel_.index_ + " " + nameOf(size), nameOf(size));
        kernel_.before_.push_back("(void)" + size + ";");
      }
    }
  }

  /// The length of each dimension in memory.
  Texts pitchesOf(const Text& name, const Texts& extents, Layout layout) {
    Texts pitches = extents;
    for (int d = 1; layout == Layout::Leading && d < count(extents); ++d) {
      pitches[d] = "ld" + name + std::to_string(d);
      setup_.push_back(filled("$0 $1 = pick_leading($2, $3);",
                              {kernel_.index_, pitches[d], extents[d], mayOverlap_ ? "1" : "0"}));
      addParameter(kernel_.index_ + " " + pitches[d], pitches[d]);
    }
    return pitches;
  }

  void passGlobal(const Text& name, const Kernel::Array& array) {
    Texts extents;
    for (const Text& extent : array.extents) extents.push_back(kernel_.atLargestSize(extent));
    declareGlobal(name, array.type, bracketed(extents));
    setup_.push_back(filled("lend_array($0, sizeof($1), $2, sizeof $2 / sizeof($1));",
                            {array.type.contents, array.type.name, names_[name]}));
  }

  void pass(const Text& name, const Kernel::Array& array, Layout layout) {
    if (layout == Layout::Global) {
      passGlobal(name, array);
      return;
    }
    Texts extents;
    for (const Text& extent : array.extents) extents.push_back(spelt(extent));
    pitches_[name] = pitchesOf(name, extents, layout);
    const bool isRestrict =
        layout <= Layout::Arithmetic && layout != Layout::Vla && dice_.chance(15);
    const bool overlaps = mayOverlap_ && !isRestrict && array.type.contents != "INDEX" &&
                          (layout != Layout::OfStructures || kernel_.style.isPunned);
    const Text contents =
        filled("$0, sizeof($1), $2", {array.type.contents, array.type.name, overlaps ? "1" : "0"});
    Texts span = extents;
    Texts leading(pitches_[name].begin() + 1, pitches_[name].end());
    span.insert(span.begin(), 3 - span.size(), "1");
    leading.insert(leading.begin(), 2 - leading.size(), "1");
    const Text memory = layout == Layout::Rows
                            ? filled("take_rows($0, $1)", {contents, join(extents, ", ")})
                            : filled("take_array($0, $1span_of($2, $3))",
                                     {contents, layout == Layout::OfStructures ? "2 * " : "",
                                      join(span, ", "), join(leading, ", ")});
    const Text type = (array.isWritten || dice_.chance(40) ? "" : "const ") + array.type.name;
    if (layout == Layout::InStructure) {
      names_[name] = "grid->" + name;
      members_.push_back(type + " *" + name + ";");
      setup_.push_back(names_[name] + " = " + memory + ";");
      return;
    }
    if (layout == Layout::OfStructures)
      top_.push_back(filled("struct $0$1 { $2 other, value; };", {name, suffix_, array.type.name}));
    if (layout == Layout::Macro) defineMacro(name);
    setup_.push_back(filled("void *$0_memory = $1;", {name, memory}));
    const Text pointer = (isRestrict ? "*restrict " : "*") + nameOf(name);
    addParameter(layout == Layout::Vla ? type + " " + nameOf(name) + bracketed(extents)
                 : layout == Layout::PointerToVla
                     ? type + " (" + pointer + ")" + bracketed(extents, 1)
                 : layout == Layout::Rows         ? type + " *" + pointer
                 : layout == Layout::OfStructures ? "struct " + name + suffix_ + " " + pointer
                                                  : type + " " + pointer,
                 name + "_memory");
  }

  void defineMacro(const Text& name) {
    Texts formal;
    Texts subscripts;
    for (int d = 0; d < count(pitches_[name]); ++d) {
      formal.push_back("s" + std::to_string(d));
      subscripts.push_back("(" + formal.back() + ")");
    }
    top_.push_back(filled("#define AT_$0$1($2) $3[$4]", {name, suffix_, join(formal, ", "),
                                                         nameOf(name), offset(name, subscripts)}));
  }

  [[nodiscard]] Text offset(const Text& name, const Texts& subscripts) const {
    Text text = subscripts[0];
    for (int d = 1; d < count(subscripts); ++d)
      text = grouped(text) + " * " + grouped(pitches_.at(name)[d]) + " + " + subscripts[d];
    return text;
  }

  [[nodiscard]] Text reference(const Text& name, const Texts& subscripts) const {
    const Layout layout = layouts_.at(name);
    if (!isFlat(layout)) return nameOf(name) + bracketed(subscripts);
    if (layout == Layout::Macro) return "AT_" + name + suffix_ + "(" + join(subscripts, ", ") + ")";
    return filled(layout == Layout::Arithmetic     ? "(*($0 + ($1)))"
                  : layout == Layout::OfStructures ? "$0[$1].value"
                                                   : "$0[$1]",
                  {nameOf(name), offset(name, subscripts)});
  }

  /// Spells `text` from `at` up to a bracket that closes nothing.
  Text spelt(const Text& text, std::size_t& at) const {
    Text result;
    for (int depth = 0; at < text.size() && (text[at] != ']' || depth > 0);) {
      Text word;
      while (at < text.size() && isNameCharacter(text[at])) word += text[at++];
      if (word.empty()) {
        depth += static_cast<int>(text[at] == '[') - static_cast<int>(text[at] == ']');
        result += text[at++];
        continue;
      }
      Texts subscripts;
      for (; layouts_.contains(word) && text[at] == '['; ++at)
        subscripts.push_back(spelt(text, ++at));
      result += subscripts.empty() ? nameOf(word) : reference(word, subscripts);
    }
    return result;
  }

  [[nodiscard]] Text spelt(const Text& text) const {
    std::size_t at = 0;
    return spelt(text, at);
  }

  [[nodiscard]] Text function() const {
    const Text region = spelt(lines(kernel_.body_, ""));
    return filled(
        "static void kernel$0($1) {\n$2$3$4}\n",
        {suffix_, parameters_.empty() ? "void" : join(parameters_, ", "),
         spelt(lines(kernel_.before_, "  ")),
         kernel_.style.isMarked ? "#pragma scop\n" + region + "#pragma endscop\n" : region,
         spelt(lines(kernel_.after_, "  "))});
  }

  [[nodiscard]] Text caller() const {
    return filled("static void call$0(void) {\n$1  enter_kernel();\n  kernel$0($2);\n"
                  "  leave_kernel();\n}\n\n",
                  {suffix_, lines(setup_, "  "), join(arguments_, ", ")});
  }

  Kernel& kernel_;
  Dice& dice_;
  Text suffix_;
  bool mayOverlap_;
  Surroundings around_;
  std::map<Text, Text> names_;
  std::map<Text, Layout> layouts_;
  std::map<Text, Texts> pitches_;
  /// Lines at file scope, members of the structure, and lines of the caller.
  Texts top_;
  Texts members_;
  Texts setup_;
  /// Lines after the kernel, and in the other file.
  Texts bottom_;
  Texts other_;
  Texts parameters_;
  Texts arguments_;
};

Sources Kernel::cSources(const Text& shape) {
  return Spelling(*this).sources(shape);
}

} // namespace polyloom::random
