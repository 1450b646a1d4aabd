#include "kernel.hpp"
#include "support/ranges.hpp"
#include "support/text.hpp"

namespace polyloom::random {

/// Turns a kernel's plain text into C, with one way of passing each size and each array.
class Spelling {
public:
  explicit Spelling(Kernel& kernel)
      : kernel_(kernel), dice_(kernel.dice), suffix_("_" + std::to_string(kernel.seed_)),
        mayOverlap_(kernel.mayOverlap && !kernel.style.isExact) {}

  Text source(const Text& shape) {
    chooseNames();
    const Layout usual = randomLayout();
    for (const auto& [name, array] : kernel_.arrays)
      if (mentions(name + "["))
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
    return filled("/* seed $0: $1 */\n$2", {suffix_.substr(1), shape, lines(top_, "")}) +
           function() + caller();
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

  [[nodiscard]] bool mentions(const Text& part) const {
    const Text all = lines(kernel_.body_, "");
    for (auto at = all.find(part); at != Text::npos; at = all.find(part, at + 1))
      if (!isNameCharacter(all[at - 1])) return true;
    return false;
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
        const int fixed = dice_.among({1, 4, 8, kernel_.largestSize / 3, kernel_.largestSize / 2});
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
    names_[name] = name + suffix_;
    Texts extents;
    for (const Text& extent : array.extents) {
      extents.emplace_back();
      for (const char c : extent)
        extents.back() +=
            contains(Text("nmp"), c) ? std::to_string(kernel_.largestSize) : Text(1, c);
    }
    top_.push_back(filled("static $0 $1$2;", {array.type.name, names_[name], bracketed(extents)}));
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
    const bool overlaps = mayOverlap_ && !isRestrict && array.type.contents != "INDEX";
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
    return filled("static void call$0(void) {\n$1  kernel$0($2);\n}\n\n",
                  {suffix_, lines(setup_, "  "), join(arguments_, ", ")});
  }

  Kernel& kernel_;
  Dice& dice_;
  Text suffix_;
  bool mayOverlap_;
  std::map<Text, Text> names_;
  std::map<Text, Layout> layouts_;
  std::map<Text, Texts> pitches_;
  /// Lines at file scope, members of the structure, and lines of the caller.
  Texts top_;
  Texts members_;
  Texts setup_;
  Texts parameters_;
  Texts arguments_;
};

Text Kernel::source(const Text& shape) {
  return Spelling(*this).source(shape);
}

} // namespace polyloom::random
