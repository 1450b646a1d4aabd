#include "cxx.hpp"

#include "support/ranges.hpp"

namespace polyloom::random {
namespace {

/// A way to keep 24 x 24 values of type `T`.
struct Storage {
  Text type;
  Text initialiser;
  /// `$0` is the variable, `$1` the row and `$2` the column.
  Text element;
  /// How many range-for loops lead to an element; 0 if it has no iterators.
  int ranges = 0;
};

std::vector<Storage> storagesOf(int standard) {
  std::vector<Storage> all = {
      {"std::vector<T>", "(576)", "$0[($1) * 24 + $2]", 1},
      {"std::vector<T>", "(576)", "(*($0.begin() + (($1) * 24 + $2)))", 1},
      {"std::vector<T>", "(576)", "$0.at(($1) * 24 + $2)", 1},
      {"std::valarray<T>", "(576)", "$0[($1) * 24 + $2]", 1},
      {"std::array<T, 576>", "{}", "$0[($1) + 24 * ($2)]", 1},
      {"std::array<std::array<T, 24>, 24>", "{}", "$0[$1][$2]", 2},
      {"std::vector<std::vector<T>>", "(24, std::vector<T>(24))", "$0[$1][$2]", 2},
      {"std::vector<std::vector<T>>", " = raggedRows<T>()", "$0[$1][$2]", 2},
      {"std::vector<std::array<T, 24>>", "(24)", "$0[$1][$2]", 2},
      {"std::unique_ptr<T[]>", "(new T[576])", "$0[($1) * 24 + $2]"},
      {"Matrix<T>", "(24, 24)", "$0($1, $2)"},
      {"Matrix<T>", "(24, 24)", "$0($2, $1)"},
      {"Slab<T>", "(24)", "$0.at($1, $2)"},
      {"Slab<T>", "(24)", "$0.checked($1, $2)"},
      {"Slab<T>", "(24)", "$0.row($1)[$2]"}};
  if (standard >= 20) all.push_back({"std::span<T>", "(cells$0)", "$0[($1) * 24 + $2]", 1});
  return all;
}

/// Where the loops of a kernel stand.
enum class Home : std::uint8_t {
  Function,
  Member,
  Lambda,
  Template,
  MemberTemplate,
  ClassTemplate
};

/// A kernel on the arrays a, b and c. The first two may be the same, and `scale` may be an element
/// of the third.
class CxxKernel {
public:
  CxxKernel(int seed, int standard)
      : dice_(seed), seed_(std::to_string(seed)), standard_(standard),
        home_(static_cast<Home>(dice_.between(0, 5))),
        value_(dice_.among({"double", "double", "double", "float", "unsigned", "unsigned char",
                            "std::complex<double>", "Pair"})),
        counter_(dice_.among({"int", "std::size_t", "long", "unsigned"})) {
    for (int k = 0; k < count(names_); ++k)
      storages_.push_back(k > 0 && dice_.chance(70) ? storages_[0]
                                                    : dice_.among(storagesOf(standard)));
  }

  Text write() {
    static const Texts shapes = {"function", "member",        "lambda",
                                 "template", "member-templ.", "class-templ."};
    Text body = "  const auto mix = [&](T x, T y) { return T(x + y * scale); };\n"
                "  unsigned long tally = 0;\n  (void)mix;\n";
    for (int k = dice_.between(1, 2); k > 0; --k) body += nest();
    // A second instance needs a type that allows the same operations.
    Text calls = filled("  run<$0>();\n", {value_});
    if (home_ >= Home::Template && isOrdered() && dice_.chance(30))
      calls += filled("  run<$0>();\n", {value_ == "double" ? "float" : "double"});
    return filled("/* seed $0: $1 */\nnamespace program$0 {\n$2$3void all() {\n$4}\n}\n",
                  {seed_, shapes[static_cast<int>(home_)], definition(body + "  return tally;\n"),
                   caller(), calls});
  }

private:
  [[nodiscard]] bool isOrdered() const { return value_ != "Pair" && !value_.starts_with("std"); }

  [[nodiscard]] Text definition(const Text& body) const {
    Texts parts = {"const " + counter_ + " n", "const " + counter_ + "& m", "const T& scale",
                   "Mode mode"};
    for (int k = 0; k < count(names_); ++k) parts.push_back(storages_[k].type + "& " + names_[k]);
    const Texts words = {value_, join(parts, ", "), join(parts, ";\n  "), body};
    static const Texts forms = {
        "using T = $0;\ninline unsigned long kernel($1) {\n$3}\n",
        "using T = $0;\nstruct Kernel {\n  $2;\n  unsigned long run() {\n$3}\n};\n",
        "using T = $0;\nunsigned long kernel($1) {\n  return [&]() -> unsigned long {\n$3}();\n}\n",
        "template <class T>\nunsigned long kernel($1) {\n$3}\n",
        "struct Kernel {\n  template <class T>\n  unsigned long run($1) const {\n$3}\n};\n",
        "template <class T>\nstruct Kernel {\n  $2;\n  unsigned long run() {\n$3}\n};\n"};
    return filled(forms[static_cast<int>(home_)], words);
  }

  Text near(const Text& counter) {
    return isIndependent_ ? counter : counter + dice_.among({"", "", "", " + 1", " - 1"});
  }

  /// Under a directive each iteration writes its own element of `a`, and reads that or `c`.
  Text cell(bool isWritten = false) {
    const int k = !isIndependent_ ? dice_.between(0, 2) : isWritten ? 0 : dice_.among({0, 2, 2});
    const bool isOwn = isIndependent_ && k == 0;
    return filled(storages_[k].element, {names_[k], isOwn ? "i" : near(dice_.among(counters_)),
                                         isOwn ? "j" : near(dice_.among(counters_))});
  }

  Text value(int depth) {
    if (depth == 0) return dice_.chance(85) ? cell() : dice_.among({"scale", "T(3)", "T(i)"});
    Texts forms = {"($0 + $1)", "($0 - $1)", "mix($0, $1)", "blended<T>($0, $1)",
                   "(mode == Mode::damped ? T($0) : T($1))"};
    if (isOrdered())
      append(forms, {"($0 / 4 + $1)", "($0 * $1) / 64", "std::min<T>($0, $1)",
                     "std::max(T($0), T($1))", "T($0 < $1 ? lower : upper)"});
    if (value_ == "double" || value_ == "float")
      append(forms, {"std::sqrt(std::abs(T($0)))", "std::fmax(T($0), T($1))"});
    if (value_ == "Pair") append(forms, {"($0 * $1)", "Pair(($0).y, ($1).x)"});
    if (value_.starts_with("std"))
      append(forms, {"($0 * $1 / 64.0)", "(std::conj($0) - 0.5)", "T(($0).imag(), std::real($1))"});
    return filled(dice_.among(forms), {value(depth - 1), value(dice_.between(0, depth - 1))});
  }

  Text test() {
    return filled(isOrdered()        ? "$0 > T(7)"
                  : value_ == "Pair" ? "$0.x > 7"
                                     : "$0.real() > 7",
                  {cell()});
  }

  Text statement() {
    const Texts words = {cell(true), dice_.among({"=", "+=", "-="}), value(dice_.between(1, 2)),
                         test()};
    Texts forms(5, "$0 $1 $2;");
    append(forms, {"{ auto& own = $0; own $1 $2; }", "if ($3) { $0 $1 $2; tally += i; }",
                   "if (mode != Mode::skipped) $0 $1 $2;"});
    if (value_ == "Pair" && standard_ >= 17)
      append(forms,
             {"{ auto& [x, y] = $0; x $1 y; }", "{ const auto [x, y] = $2; $0 $1 Pair(y, x); }"});
    if (!isIndependent_ && dice_.chance(15))
      append(forms, {"{ const Trace trace{tally, 1UL * j}; $0 $1 $2; }",
                     "if ($3 && i == 9) throw std::range_error(\"\");"});
    return filled(dice_.among(forms), words);
  }

  Text rangeNest(int k) {
    if (storages_[k].ranges == 2)
      return filled("  for (auto& row : $0)\n    for (auto& x : row) x = x + scale;\n",
                    {names_[k]});
    const bool hasIterators = !storages_[k].type.starts_with("std::valarray") && dice_.chance(40);
    return filled(hasIterators
                      ? "  for (auto at = $0.begin(); at != $0.end(); ++at) *at += scale;\n"
                      : "  for (auto& x : $0) x = x * x - scale;\n",
                  {names_[k]});
  }

  Text nest() {
    if (const int k = dice_.between(0, 2); storages_[k].ranges > 0 && dice_.chance(20))
      return rangeNest(k);
    counters_ = {"i", "j"};
    if (dice_.chance(35)) counters_.emplace_back("k");
    isIndependent_ = dice_.chance(30);
    Text text =
        !isIndependent_
            ? ""
            : dice_.among(
                  {"#pragma omp parallel for reduction(+ : tally)\n",
                   "  _Pragma(\"omp parallel for reduction(+ : tally) schedule(dynamic)\")\n"});
    Text indent;
    for (const Text& name : counters_) {
      text += indent += "  ";
      Texts bounds = {"n", "m"};
      if (name != "i") append(bounds, {"i", "std::min(i, m)"});
      if (name != "i" && storages_[0].ranges == 2) append(bounds, Texts(3, "($1)a[i].size() - 2"));
      text += filled("for ($1 $0 = 1; $0 < " + dice_.among(bounds) + "; ++$0)\n", {name, counter_});
    }
    text += indent + "{\n";
    for (int k = dice_.between(1, 2); k > 0; --k) text += indent + "  " + statement() + "\n";
    return text + indent + "}\n";
  }

  Text caller() {
    static const Texts calls = {"kernel($0)",    "Kernel{$0}.run()",    "kernel($0)",
                                "kernel<T>($0)", "Kernel().run<T>($0)", "Kernel<T>{$0}.run()"};
    Text text = "template <class T>\nvoid run() {\n  Visitor filler(true), reader(false);\n";
    for (int k = 0; k < count(names_); ++k) {
      if (storages_[k].type.starts_with("std::span"))
        text += filled("  T cells$0[576];\n", {names_[k]});
      text += filled("  $1 $0" + storages_[k].initialiser + ";\n  filler($0);\n",
                     {names_[k], storages_[k].type});
    }
    text += filled(
        "  const T two(2);\n  const $0 m = $1;\n  auto& alias = $2;\n  const T& inner = $3;\n",
        {counter_, std::to_string(dice_.between(0, 23)),
         storages_[1].type == storages_[0].type ? "a" : "b",
         filled(storages_[2].element, {"c", "2", "2"})});
    const Text call = filled(calls[static_cast<int>(home_)],
                             {"n, m, n > 9 ? two : inner, mode, a, n > 9 ? b : alias, c"});
    return text +
           filled(
               "  for (const $0 n : {$0(23), $0(9)}) {\n"
               "    const auto mode = static_cast<Mode>((n + m) % 3);\n"
               "    try { reader.sum += $1; } catch (const std::range_error&) { ++reader.sum; }\n"
               "    reader(a), reader(b), reader(c);\n"
               "    std::printf(\"$2 %lx\\n\", reader.sum);\n  }\n}\n",
               {counter_, call, seed_});
  }

  Dice dice_;
  Text seed_;
  int standard_;
  Home home_;
  /// The types of elements and of counters.
  Text value_;
  Text counter_;
  Texts names_ = {"a", "b", "c"};
  std::vector<Storage> storages_;
  /// Of the nest that is being written.
  Texts counters_;
  bool isIndependent_ = false;
};

} // namespace

Text cxxProgram(const Texts& seeds, int standard) {
  Text text = "#include \"cxx_support.h\"\n";
  Text calls;
  for (const Text& seed : seeds) {
    text += CxxKernel(std::stoi(seed), standard).write();
    calls += filled("  program$0::all();\n", {seed});
  }
  return text + "int main() {\n" + calls + "}\n";
}

} // namespace polyloom::random
