// Usage: random-cxx FIRST LAST
// Writes one C++ program with a random kernel for each of these seeds. It prints a checksum of each
// array after each kernel, and needs the headers of this folder.

#include "../dice.hpp"

#include "support/ranges.hpp"

#include <iostream>
#include <string>

namespace polyloom {
namespace {

/// A way to keep 24 x 24 numbers of type `T`. In these texts `@` is the variable, and `#` and `$`
/// are the row and the column.
struct Storage {
  std::string type;
  std::string initialiser;
  std::string element;
  /// Whether range-for visits all its elements.
  bool isRange = false;
};

const std::vector<Storage>& storages() {
  static const std::vector<Storage> all = {
      {"std::vector<T>", "(576)", "@[(#) * 24 + $]", true},
      {"std::vector<T>", "(576)", "*(@.begin() + ((#) * 24 + $))", true},
      {"std::valarray<T>", "(576)", "@[(#) * 24 + $]", true},
      {"std::array<T, 576>", "{}", "@[(#) + 24 * ($)]", true},
      {"std::array<std::array<T, 24>, 24>", "{}", "@[#][$]"},
      {"std::vector<std::vector<T>>", "(24, std::vector<T>(24))", "@[#][$]"},
      {"std::vector<std::array<T, 24>>", "(24)", "@[#][$]"},
      {"std::unique_ptr<T[]>", "(new T[576])", "@[(#) * 24 + $]"},
      {"Matrix<T>", "(24, 24)", "@(#, $)"},
      {"Matrix<T>", "(24, 24)", "@($, #)"},
      {"Slab<T>", "(24)", "@.at(#, $)"},
      {"Slab<T>", "(24)", "@.row(#)[$]"}};
  return all;
}

std::string filled(const std::string& pattern, const std::string& name, const std::string& row,
                   const std::string& column) {
  std::string text;
  for (const char c : pattern)
    text += c == '@' ? name : c == '#' ? row : c == '$' ? column : std::string(1, c);
  return text;
}

/// A kernel on the arrays a, b and c, as a function, a template or a member.
class RandomKernel {
public:
  explicit RandomKernel(int seed)
      : dice_(seed), seed_(std::to_string(seed)),
        number_(dice_.among({"double", "double", "float", "unsigned", "unsigned char"})),
        counter_(dice_.among({"int", "std::size_t", "long", "unsigned"})) {
    for (int k = 0; k < count(names_); ++k)
      storages_.push_back(k > 0 && dice_.chance(50) ? storages_[0] : dice_.among(storages()));
  }

  std::string write() {
    std::string body = "  const auto mix = [&](T x, T y) { return T(x + y * scale); };\n"
                       "  (void)mix;\n";
    for (int k = dice_.between(1, 3); k > 0; --k) body += nest();
    std::vector<std::string> parts = {"const " + counter_ + " n", "const " + counter_ + "& m",
                                      "const T& scale"};
    for (int k = 0; k < count(names_); ++k) parts.push_back(storages_[k].type + "& " + names_[k]);
    const int form = dice_.between(0, 2);
    const std::string kernel = form == 0
                                   ? "struct Kernel {\n  " + join(parts, ";\n  ") +
                                         ";\n  void run() {\n" + body + "  }\n};\n"
                                   : "void kernel(" + join(parts, ", ") + ") {\n" + body + "}\n";
    return join({"namespace program", seed_, " {\n",
                 form == 1 ? "template <class T>\n" + kernel + "using T = " + number_ + ";\n"
                           : "using T = " + number_ + ";\n" + kernel,
                 caller(form == 0), "}\n"},
                "");
  }

private:
  std::string near(const std::string& counter) {
    return counter + dice_.among({"", "", "", " + 1", " - 1"});
  }

  std::string element() {
    const int k = dice_.between(0, 2);
    const std::string row = near(dice_.among(counters_));
    return filled(storages_[k].element, names_[k], row, near(dice_.among(counters_)));
  }

  std::string value(int depth) {
    if (depth == 0) return dice_.chance(85) ? element() : dice_.among({"scale", "T(3)", "T(i)"});
    const std::string x = value(depth - 1);
    const std::string y = value(dice_.between(0, depth - 1));
    return filled(dice_.among({"(# + $)", "(# - $)", "(# / 4 + $)", "(# * $) / 64", "mix(#, $)",
                               "std::min<T>(#, $)", "std::max(T(#), T($))", "(# < $ ? 1 : 2)"}),
                  "", x, y);
  }

  std::string statement() {
    const std::string target = element();
    const std::string change = dice_.among({" = ", " += ", " -= "}) + value(dice_.between(1, 2));
    return dice_.chance(25) ? "{ auto& cell = " + target + "; cell" + change + "; }"
                            : target + change + ";";
  }

  std::string nest() {
    if (const int k = dice_.between(0, 2); storages_[k].isRange && dice_.chance(30))
      return "  for (auto& x : " + names_[k] + ") x = x / 2 + scale;\n";
    counters_ = {"i", "j"};
    if (dice_.chance(35)) counters_.emplace_back("k");
    std::string text;
    for (const std::string& name : counters_) {
      const std::string bound =
          name == "i" ? dice_.among({"n", "m"}) : dice_.among({"n", "m", "i", "std::min(i, m)"});
      text += filled("  for (# @ = 1; @ < $; ++@)\n", name, counter_, bound);
    }
    text += "  {\n";
    for (int k = dice_.between(1, 2); k > 0; --k) text += "    " + statement() + "\n";
    return text + "  }\n";
  }

  /// `action` for each element of array `k`, which it calls `@`.
  [[nodiscard]] std::string forAll(int k, const std::string& action) const {
    return "  each([&](int i, int j) { " +
           filled(action, filled(storages_[k].element, names_[k], "i", "j"), "", "") + " });\n";
  }

  /// Two arguments may be the same array, and `scale` may be an element.
  std::string caller(bool isMember) {
    std::string text = "void run() {\n";
    for (int k = 0; k < count(names_); ++k)
      text += join({"  ", storages_[k].type, " ", names_[k], storages_[k].initialiser, ";\n",
                    forAll(k, "@ = T(nextNumber() * 5);")},
                   "");
    text += "  const T two = 2;\n  const " + counter_ +
            " m = " + std::to_string(dice_.between(0, 23)) + ";\n";
    const std::string alias = storages_[1].type == storages_[0].type ? "a" : "b";
    const std::string inner = filled(storages_[2].element, "c", "2", "2");
    text += "  auto& alias = " + alias + ";\n  const T& inner = " + inner + ";\n";
    for (const char* arguments : {"23, m, two, a, b, c", "9, m, inner, a, alias, c"})
      text += filled(isMember ? "  Kernel{@}.run();\n" : "  kernel(@);\n", arguments, "", "");
    text += "  Checksum sum;\n";
    for (int k = 0; k < count(names_); ++k) text += forAll(k, "sum.add(@);");
    return text + "  std::printf(\"seed " + seed_ + ": %lx\\n\", sum.value);\n}\n";
  }

  Dice dice_;
  std::string seed_;
  std::string number_;
  std::string counter_;
  std::vector<std::string> names_ = {"a", "b", "c"};
  std::vector<Storage> storages_;
  std::vector<std::string> counters_;
};

} // namespace
} // namespace polyloom

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv, argv + argc);
  std::string calls;
  std::cout << "#include \"random.h\"\n";
  for (int seed = std::stoi(words.at(1)); seed <= std::stoi(words.at(2)); ++seed) {
    std::cout << polyloom::RandomKernel(seed).write();
    calls += "  program" + std::to_string(seed) + "::run();\n";
  }
  std::cout << "int main() {\n" << calls << "}\n";
} catch (const std::exception&) {
  std::cerr << "usage: random-cxx FIRST LAST\n";
  return 2;
}
