#include "shapes.hpp"
#include "support/ranges.hpp"

namespace polyloom::random {
namespace {

/// Sweeps whose iterations are independent, each under a directive or none. The result does not
/// depend on the number of threads, but may depend on whether OpenMP is on.
class Sweeps {
public:
  explicit Sweeps(Kernel& kernel)
      : kernel_(kernel), dice_(kernel.dice), type_(element(dice_.among({"double", "float"}))),
        loopWord_(kernel.style.isFortran ? "do" : "for") {
    kernel.leastSize = 2;
    kernel.mayOverlap = false;
    for (const char* name : {"a", "b", "c"}) kernel.arrays[name] = {type_, {"n", "m"}};
    kernel.arrays["f"] = {type_, {"m", "m"}, false};
    // A loop may declare its own counter too, which then hides the one that a clause names.
    for (const char* name : {"t", "i", "j", "k"}) kernel.scalar({kernel.indexType()}, name, "7");
  }

  void write() {
    const bool hasTime = dice_.chance(50);
    const bool isTimeInTeam = dice_.chance(50);
    isInTeam_ = dice_.chance(40);
    if (dice_.chance(20)) team_ = dice_.among({" num_threads(3)", " if(n > 5)", " num_threads(2)"});
    if (hasTime && !isTimeInTeam) kernel_.loop("t", "0", "MIN(p, 4)");
    if (isInTeam_) open("parallel", " private(t, j, k)" + team_);
    if (hasTime && isTimeInTeam) kernel_.loop("t", "0", "MIN(p, 4)");
    for (int left = dice_.between(1, 3); left > 0; --left) {
      sweep();
      if (isInTeam_ && dice_.chance(25)) onOneThread();
    }
    if (hasTime && isTimeInTeam) kernel_.close();
    if (isInTeam_) close("parallel");
    if (hasTime && !isTimeInTeam) kernel_.close();
  }

private:
  enum class Form : std::uint8_t {
    Stencil,
    Temporary,
    Product,
    Scattered,
    Sum,
    Greatest,
    Selected,
    Logical,
    Critical
  };

  void directive(const Text& text) {
    const bool isOperator = !kernel_.style.isFortran && dice_.chance(15);
    kernel_.line(isOperator ? "_Pragma(\"omp " + text + "\")" : "#pragma omp " + text);
  }

  void open(const Text& name, const Text& clauses = "") {
    directive(name + clauses);
    if (!kernel_.style.isFortran) kernel_.open("");
  }

  void close(const Text& name) {
    kernel_.style.isFortran ? directive("end " + name) : kernel_.close();
  }

  void onOneThread() {
    const Text name = dice_.among({"single", "master"});
    open(name);
    kernel_.line("a[0][0] = b[1 % n][0] / 2;");
    close(name);
    if (name == "master") directive("barrier");
  }

  /// Declares the variable that a sweep of this form sets, and returns its clause.
  Text clauseFor(Form form, const Text& name) {
    if (form == Form::Sum || form == Form::Selected || form == Form::Greatest) {
      kernel_.scalar(element(dice_.among({"double", "int"})), name, "1");
      return filled(" reduction($0 : $1)", {form == Form::Greatest ? "max" : "+", name});
    }
    if (form == Form::Logical) {
      kernel_.scalar(element("int"), name, "3");
      return " reduction(&& : " + name + ")";
    }
    if (form != Form::Temporary && form != Form::Critical) return "";
    kernel_.scalar(type_, name, "5");
    return form == Form::Critical
               ? ""
               : dice_.among({" private(", " firstprivate(", " lastprivate("}) + name + ")";
  }

  void sweep() {
    using enum Form;
    Form form = dice_.among({Selected, Logical, Stencil, Stencil, Stencil, Temporary, Temporary,
                             Product, Product, Scattered, Sum, Greatest, Critical});
    // Fortran keeps no truth value in an integer.
    if (form == Logical && kernel_.style.isFortran) form = Selected;
    const Text name = "v" + std::to_string(++serial_);
    const bool isShared = isInTeam_ || dice_.chance(85);
    const bool isCollapsed = form != Critical && dice_.chance(20);
    // The counter of a `simd` loop without iterations has no defined value.
    const bool mayBeSimd = form != Critical && form != Stencil && !isInTeam_;
    const Text construct = (isInTeam_ ? "" : "parallel ") + loopWord_ +
                           (mayBeSimd && isCollapsed && dice_.chance(40) ? " simd" : "");
    const bool waits = !isInTeam_ || dice_.chance(70);
    const Text clause = clauseFor(form, name);
    // LLVM's threads steal earlier iterations, which then overwrite the original's last value.
    const char* dynamic = clause.starts_with(" lastprivate") ? "" : " schedule(dynamic)";
    if (isShared)
      directive(construct + clause + (isCollapsed ? " collapse(2) private(k)" : " private(j, k)") +
                dice_.among({"", "", " schedule(static)", dynamic, " schedule(static, 2)"}) +
                (isInTeam_ ? "" : team_) + (waits || kernel_.style.isFortran ? "" : " nowait"));
    // GCC rejects an unsigned bound that it can fold to 0.
    const bool hasLastRow = form != Stencil || kernel_.isUnsigned();
    kernel_.loop("i", form == Stencil ? "1" : "0", hasLastRow ? "n" : "n - 1");
    if (mayBeSimd && !isCollapsed && form != Product && !clause.starts_with(" last") &&
        !clause.starts_with(" first") && dice_.chance(25))
      directive("simd" + clause);
    kernel_.loop("j", "0", "m");
    writeBody(form, name);
    kernel_.close();
    if (form == Critical) {
      open("critical");
      kernel_.line("$0 += 1;", {name});
      close("critical");
    }
    kernel_.close();
    if (isShared && kernel_.style.isFortran && (!waits || dice_.chance(50)))
      directive("end " + construct + (waits ? "" : " nowait"));
    if (!waits) directive("barrier");
  }

  void writeBody(Form form, const Text& name) {
    Texts words = dice_.shuffled<Text>({"a", "b", "c"});
    append(words, {name, kernel_.isUnsigned() ? "i" : "i + 1"});
    switch (form) {
    case Form::Stencil:
      return kernel_.line("$0[i][j] = ($1[i - 1][j] + $1[$4][j] + $2[i][j]) / 4;", words);
    case Form::Temporary:
      kernel_.line("$3 = $1[i][j] / 2;", words);
      return kernel_.line("$0[i][j] = $3 + $2[i][j] / 4;", words);
    case Form::Scattered: return kernel_.line("$0[(i + 3) % n][j] += $1[i][j] / 2;", words);
    case Form::Sum: return kernel_.line("$3 += (i + j) % 4;", words);
    case Form::Greatest: return kernel_.line("$3 = MAX($3, (int)((i * j) % 11));", words);
    case Form::Logical: return kernel_.line("$3 = $3 && i + j < 30;", words);
    case Form::Selected:
      kernel_.open(filled("if ($1[i][j] > 0)", words));
      kernel_.line("$3 += 2;", words);
      kernel_.line("$0[i][j] = $1[i][j] / 2;", words);
      kernel_.close();
      return kernel_.line("$3 -= j % 2;", words);
    default:
      kernel_.loop("k", "0", "m");
      kernel_.line("$0[i][j] += $1[i][k] * f[k][j] / 64;", words);
      kernel_.close();
    }
  }

  Kernel& kernel_;
  Dice& dice_;
  Element type_;
  Text loopWord_;
  bool isInTeam_ = false;
  /// The clauses that say how many threads a team has.
  Text team_;
  int serial_ = 0;
};

} // namespace

void writeDirectives(Kernel& kernel) {
  Sweeps(kernel).write();
}

} // namespace polyloom::random
