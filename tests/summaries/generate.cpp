// random-summaries c|f90 FIRST LAST: prints a program with one random loop for each seed.
//
// The body of each loop fills scratch arrays and uses them, itself or through procedures. Most
// fills cover what is used later, and some miss an element, a size or a condition. Each loop holds
// a trace that is switched off, so that only a summary can put it on threads.

#include <algorithm>
#include <iostream>
#include <random>
#include <regex>
#include <string>
#include <vector>

namespace {

using Text = std::string;

/// Writes statements in one of the two languages. `x[i]` and `a[k][i]` stand for their elements.
class Generator {
public:
  Generator(bool isC, int seed) : isC_(isC), name_(std::to_string(seed)), random_(seed) {}

  Text kernel() {
    Text body = either("if (trace) puts(\"k\");\n", "if (trace /= 0) print *, k\n");
    for (int round = 0, rounds = 1 + below(2); round < rounds; ++round) {
      const Text scratch = oneOf({"t", "t", "own", either("heap", "own")});
      for (int fills = 1 + below(2); fills > 0; --fills) body += step(fill(), scratch);
      if (below(3) == 0) body += step(scalarStore(), scratch);
      for (int uses = 1 + below(2); uses > 0; --uses) body += step(use(), scratch);
    }
    if (below(3) == 0) body += slabCall();
    if (below(2) == 0) body += fold();
    const Text after = below(2) == 0 ? line("s = s + own[2] + k") : "";
    const Text nest = below(4) == 0 ? loop("k", "m", "1", -1, body)
                                    : loop("k", "1", "m", below(5) == 0 ? 2 : 1, body);
    const Text start = loop("i", "0", "15", 1, line("own[i] = i"));
    return procedures_ +
           either("static void kernel" + name_ + "(void) {\nint i, k;\ndouble own[16];\n",
                  "subroutine kernel" + name_ + "\ninteger :: i, k\nreal(8) :: own(0:15)\n") +
           start + nest + after + either("}\n", "end subroutine\n");
  }

private:
  int below(int limit) { return static_cast<int>(random_() % limit); }
  Text oneOf(const std::vector<Text>& texts) {
    return texts[below(static_cast<int>(texts.size()))];
  }
  [[nodiscard]] Text either(const Text& c, const Text& fortran) const { return isC_ ? c : fortran; }

  [[nodiscard]] Text spelt(Text text) const {
    if (isC_) return text;
    text = std::regex_replace(text, std::regex(R"(\[([^\[\]]*)\]\[([^\[\]]*)\])"), "($2, $1)");
    std::ranges::replace(text, '[', '(');
    std::ranges::replace(text, ']', ')');
    return text;
  }

  [[nodiscard]] Text line(const Text& text) const { return spelt(text) + either(";\n", "\n"); }

  [[nodiscard]] Text when(const Text& test, const Text& body, const Text& other = "") const {
    return "if (" + spelt(test) + either(") {\n", ") then\n") + body +
           (other.empty() ? "" : either("} else {\n", "else\n") + other) +
           either("}\n", "end if\n");
  }

  [[nodiscard]] Text loop(const Text& counter, const Text& first, const Text& last, int step,
                          const Text& body) const {
    const Text stride = std::to_string(step);
    return either("for (" + counter + " = " + first + "; " + counter +
                      (step > 0 ? " <= " : " >= ") + last + "; " + counter + " += " + stride +
                      ") {\n",
                  spelt("do " + counter + " = " + first + ", " + last + ", " + stride + "\n")) +
           body + either("}\n", "end do\n");
  }

  Text condition() {
    return oneOf({"n > 3", "flag > 0", "k > 2", "b[k][1] > 4", "k < m", "p > n"});
  }

  Text sweep(const Text& first, const Text& last, const Text& body) {
    return below(4) == 0 ? loop("i", last, first, -1, body)
                         : loop("i", first, last, below(9) == 0 ? 2 : 1, body);
  }

  /// Statements that set elements of `x`.
  Text fill() {
    const Text store = line("x[i] = b[k][i] + k");
    const Text jump = line(oneOf({either("break", "exit"), either("continue", "cycle")}));
    const Text last = oneOf({"n + 1", "n + 1", "n + 1", "n", "p + 1", "k", "11"});
    switch (below(11)) {
    case 0: return line("x[0] = k") + line("x[n + 1] = 2 * k") + sweep("1", "n", store);
    case 1: return line("x[0] = k") + sweep("1", last, line("x[i] = x[i - 1] / 2 + b[k][i]"));
    case 2: return when(condition(), sweep("0", last, store));
    case 3:
      return when(condition(), sweep("0", last, store), sweep("0", "n + 1", line("x[i] = k")));
    case 4: return sweep("0", last, when("b[k][i] > 7", jump) + store);
    case 5: return sweep("0", last, store + when("b[k][i] > 7", jump));
    case 6: return sweep("0", "n + 1", line("x[n + 1 - i] = i + k"));
    case 7:
      return sweep("0", "5",
                   line("x[2 * i] = k") + line(below(3) ? "x[2 * i + 1] = i" : "x[1] = i"));
    case 8:
      return isC_ ? sweep("0", last, store) : line("x(0:" + last + ") = b(0:" + last + ", k)");
    default: return sweep(below(6) == 0 ? "1" : "0", last, store);
    }
  }

  Text scalarStore() {
    const Text store = line("s = x[1] + k");
    const Text use = line("a[k][0] = a[k][0] + s");
    const Text test = condition();
    switch (below(4)) {
    case 0: return when(test, store) + when(below(2) == 0 ? test : condition(), use);
    case 1: return when(test, store, line("s = 1")) + use;
    case 2: return sweep("1", "n", store) + use;
    default: return store + use;
    }
  }

  /// Statements that read elements of `x`.
  Text use() {
    const Text from = oneOf({"i", "i", "i - 1", "i + 1", "11 - i", "0", "at[i]", "i / 2"});
    const Text other = oneOf({"a[k][i]", "a[k][i]", "a[k][i]", "a[k][i - 1]", "a[k][i - 1]",
                              "b[k + 1][i]", "a[k - 1][i]", "a[0][i]", "a[1][i]"});
    const Text check =
        below(5) == 0 ? when("b[k][i] < 0", line(either("abort()", "error stop"))) : "";
    const Text nest = sweep("1", oneOf({"n", "n", "n", "p", "at[k]"}),
                            check + line("a[k][i] = " + other + " / 2 + x[" + from + "]"));
    return below(6) == 0 ? when(condition(), nest) : nest;
  }

  /// Statements that all iterations apply to one variable.
  Text fold() {
    const Text greatest = when("a[k][i] > top", line("top = a[k][i]"));
    switch (below(6)) {
    case 0: return line("top = top + a[k][1] / 3");
    case 1: return when(condition(), line("top = top - a[k][2] / 3"));
    case 2: return sweep("1", "n", line("top = top + a[k][i] / 3"));
    case 3: return sweep("1", "n", when("a[k][i] > 5", line("hits = hits + i")));
    case 4: return sweep("1", "n", greatest);
    default: return line("spare[1] = spare[1] / 2 + a[k][1]") + line("top = spare[1]");
    }
  }

  /// `code` on the array `scratch`: in the loop itself, or in a procedure that gets or names it.
  Text step(const Text& code, const Text& scratch) {
    Text direct = std::regex_replace(code, std::regex(R"(\bx\b)"), scratch);
    const bool setsScalar = code.find("s = ") != Text::npos;
    if (below(3) == 0 || (setsScalar && below(3) > 0)) return direct;
    const Text name = "step" + name_ + "_" + std::to_string(++steps_);
    const bool namesIt = scratch == "t" && below(5) == 0;
    const Text leave = below(8) == 0 ? when(condition(), line("return")) : "";
    const Text shape = oneOf({"0:15", "0:*", "0:"});
    procedures_ +=
        either("static void " + name + "(double* x, int k) {\nint i;\n",
               "subroutine " + name + "(x, k)\nreal(8) :: x(" + shape + ")\ninteger :: i, k\n") +
        leave + (namesIt ? direct : code) + either("}\n", "end subroutine\n");
    return line(either("", "call ") + name + "(" + (namesIt ? "spare" : scratch) + ", k)");
  }

  /// A call that gets the address of an element of `a`, and may run on into the next row.
  Text slabCall() {
    const Text name = "slab" + name_;
    const Text update = line("x[i] = x[i] / 2 + i");
    procedures_ +=
        either("static void " + name + "(double* x, int length) {\nint i;\n",
               "subroutine " + name + "(x, length)\ninteger :: i, length\nreal(8) :: x(0:" +
                   oneOf({"*", "length"}) + ")\n") +
        loop("i", "0", "length", 1, update) + either("}\n", "end subroutine\n");
    return line(either("", "call ") + name + "(" + either("&", "") + "a[k][" + oneOf({"0", "2"}) +
                "], " + oneOf({"n", "13", "2 * n", "at[k]", "2 * at[k]"}) + ")");
  }

  bool isC_;
  Text name_;
  std::mt19937 random_;
  Text procedures_;
  int steps_ = 0;
};

const char* const startOfC = R"(#include <stdio.h>
#include <stdlib.h>
static double a[12][16], b[12][16], t[16], spare[16], s, top;
static double* heap;
static int hits, n, m, p, flag, trace, at[16];
static void check(void (*kernel)(void), int seed) {
  double sum = 0;
  for (int run = 0; run < 24; run++) {
    n = run % 6 * 2, m = run == 7 ? 0 : 9 - run % 4, p = n + run % 3 - 1, flag = run / 3 % 2, s = 5;
    for (int i = 0; i < 192; i++) {
      a[i / 16][i % 16] = i % 7, b[i / 16][i % 16] = (i * 5 + run) % 9;
      t[i % 16] = i % 16, at[i % 16] = (i % 16 * 7 + run) % 11;
    }
    heap = run % 5 ? t : a[1];
    kernel();
    for (int i = 0; i < 192; i++) sum = sum * 0.999 + a[i / 16][i % 16] + t[i % 16] + s;
  }
  printf("%d %a\n", seed, sum + top + hits);
  top = hits = 0;
}
)";

const char* const startOfFortran = R"(module kernels
implicit none
real(8) :: a(0:15, 0:11), b(0:15, 0:11), t(0:15), spare(0:15) = 0, s, top = 0
integer :: hits = 0, n, m, p, flag, trace = 0, at(0:15)
contains
subroutine check(kernel, seed)
  external :: kernel
  integer :: seed, run, i
  real(8) :: total
  total = 0
  do run = 0, 23
    n = mod(run, 6)*2; m = merge(0, 9 - mod(run, 4), run == 7); p = n + mod(run, 3) - 1
    flag = mod(run/3, 2); s = 5
    do i = 0, 191
      a(mod(i, 16), i/16) = mod(i, 7); b(mod(i, 16), i/16) = mod(i*5 + run, 9)
      t(mod(i, 16)) = mod(i, 16); at(mod(i, 16)) = mod(mod(i, 16)*7 + run, 11)
    end do
    call kernel
    do i = 0, 191
      total = total*0.999d0 + a(mod(i, 16), i/16) + t(mod(i, 16)) + s
    end do
  end do
  print '(i0, 1x, z16)', seed, total + top + hits
  top = 0; hits = 0
end subroutine
)";

} // namespace

int main(int count, char** words) {
  if (count != 4) {
    std::cerr << "usage: random-summaries c|f90 FIRST LAST\n";
    return 2;
  }
  const bool isC = Text(words[1]) == "c";
  Text calls;
  std::cout << (isC ? startOfC : startOfFortran);
  for (int seed = std::stoi(words[2]); seed <= std::stoi(words[3]); ++seed) {
    std::cout << Generator(isC, seed).kernel();
    const Text arguments = "(kernel" + std::to_string(seed) + ", " + std::to_string(seed) + ")";
    calls += isC ? "check" + arguments + ";\n" : "call check" + arguments + "\n";
  }
  std::cout << (isC ? "int main(void) {\n" + calls + "}\n"
                    : "end module\nuse kernels\n" + calls + "end\n");
}
