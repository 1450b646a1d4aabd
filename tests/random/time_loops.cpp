#include "time_loops.hpp"

#include "../dice.hpp"
#include "kernel.hpp"

namespace polyloom::random {
namespace {

/// Writes a loop on the buffers `a`, `b` and `c` and the planes of `w`, with the counters `t` and
/// `ticks`, the sizes `n`, `steps` and `every`, and the reals `time` and `change`.
class TimeLoop {
public:
  TimeLoop(int seed, bool isFortran)
      : dice_(seed), isFortran_(isFortran), buffers_(static_cast<Buffers>(dice_.between(0, 4))) {}

  Text procedure(const Text& seed) {
    const Text storage = buffers_ == Buffers::Second ? "pointer" : "allocatable";
    if (isFortran_)
      return filled("subroutine kernel$0(n, steps, every, flag)\n"
                    "integer :: n, steps, every, flag, t, ticks, now, next, kept_plane\n"
                    "real(8) :: time, change, w(n, n, 0:1)\n"
                    "real(8), $1 :: a(:, :), b(:, :), c(:, :), kept(:, :)\n"
                    "allocate (a(n, n), b(n, n), c(n, n))\ncall fill(n, a, b, c, w)\n"
                    "t = 0\nticks = 0\nnow = 0\nnext = 1\ntime = 0\nchange = 9\n$2"
                    "print '(4i5, 2z17)', $0, t, ticks, now, time, change\n"
                    "call show(a)\ncall show(b)\ncall show(c)\ncall show(w(:, :, now))\n"
                    "deallocate (a, b, c)\nend subroutine\n",
                    {seed, storage, loop()});
    return filled("static void kernel$0(int n, $1 steps, int every, int flag) {\n"
                  "Grid grid = fill(n), *g = &grid;\n"
                  "double *a = g->a, *b = g->b, *c = g->c, *kept = 0, *w[2] = {a, b};\n"
                  "double time = 0, change = 9;\nint now = 0, next = 1, kept_plane, ticks = 0;\n"
                  "$1 t = 0;\n$2"
                  "printf(\"$0 %d %d %d %a %a\\n\", (int)t, ticks, now, time, change);\n"
                  "show(n, a), show(n, b), show(n, c), show(n, g->a), show(n, w[now]);\n"
                  "if (flag > 1 && kept) show(n, kept);\n}\n",
                  {seed, dice_.among<Text>({"int", "int", "long", "unsigned", "size_t"}), loop()});
  }

private:
  /// The first two are local pointers and members in C, and allocatables and pointers in Fortran.
  enum class Buffers : std::uint8_t { First, Second, Planes, Parity, Fixed };

  /// One of the forms, each of which is given in C and in Fortran.
  Text among(const std::vector<std::pair<Text, Text>>& forms, const Texts& values = {}) {
    const auto& [c, fortran] = forms[dice_.between(0, static_cast<int>(forms.size()) - 1)];
    return filled(isFortran_ ? fortran : c, values);
  }

  Text buffer(int k) {
    const Text name(1, static_cast<char>('a' + k));
    if (buffers_ == Buffers::Planes && k < 2)
      return among({{"w[$0]", "w(:, :, $0)"}}, {k == 0 ? "now" : hasNext_ ? "next" : "1 - now"});
    if (buffers_ == Buffers::Parity && k < 2)
      return among({{"w[(t + $0) % 2]", "w(:, :, mod(t + $0, 2))"},
                    {"w[(t + $0) & 1]", "w(:, :, modulo(t + $0, 2))"}},
                   {std::to_string(k)});
    return buffers_ == Buffers::Second && !isFortran_ ? "g->" + name : name;
  }

  Text sweep(int from, int to) {
    return among(
        {{"sweep(n, 0.2, $0, $1);\n", "call sweep(n, 0.2d0, $0, $1)\n"},
         {"sweep(n, 1.0 / (n + every), $0, $1);\n", "call sweep(n, 1d0/(n + every), $0, $1)\n"},
         {"change = relax(n, $0, $1);\n", "call relax($0, $1, change)\n"},
         {"mix(n, $0, $2, $1);\n", "call mix($0, $2, $1)\n"}},
        {buffer(from), buffer(to), buffer(2)});
  }

  Text extra() {
    return among({{"copy_edges(n, $0);\n", "call copy_edges(n, $0)\n"},
                  {"wrap_edges(n, $0);\n", "call wrap_edges(n, $0)\n"},
                  {"if (flag) copy_edges(n, $0);\n", "if (flag > 0) call copy_edges(n, $0)\n"},
                  {"pulse(n, $0, t);\n", "call pulse(n, $0, t)\n"},
                  {"memcpy($1, $0, n * n * sizeof(double));\n", "call copy(n*n, $0, c)\n"},
                  {"time += 0.125;\n", "time = time + 0.125d0\n"},
                  {"ticks++;\n", "ticks = ticks + 1\n"},
                  {"ticks += 3;\n", "ticks = ticks - 2\n"},
                  {"report(n, $0, t, every);\n", "call report($0, t, every)\n"}},
                 {buffer(dice_.between(0, 1)), buffer(2)});
  }

  Text swap() {
    if (buffers_ == Buffers::Planes)
      return hasNext_ ? among({{"kept_plane = now, now = next, next = kept_plane;\n",
                                "kept_plane = now\nnow = next\nnext = kept_plane\n"},
                               {"now = next, next = 1 - now;\n", "now = next\nnext = 1 - now\n"}})
                      : among({{"now = 1 - now;\n", "now = 1 - now\n"},
                               {"now ^= 1;\n", "now = ieor(now, 1)\n"},
                               {"now = !now;\n", "now = mod(now + 1, 2)\n"}});
    if (buffers_ > Buffers::Planes) return "";
    const Texts names = {buffer(0), buffer(1), buffer(2)};
    if (isFortran_ && buffers_ == Buffers::Second)
      return dice_.among<Text>({"kept => a\na => b\nb => kept\n", "call exchange(a, b)\n",
                                "kept => a\na => b\nb => c\nc => kept\n"});
    return among({{"kept = $0, $0 = $1, $1 = kept;\n",
                   "call move_alloc(a, kept)\ncall move_alloc(b, a)\ncall move_alloc(kept, b)\n"},
                  {"exchange(&$0, &$1);\n", "call move_round(a, b)\n"},
                  {"{ double *first = $0; $0 = $1; $1 = $2; $2 = first; }\n",
                   "call move_round(a, b)\ncall move_round(b, c)\n"}},
                 names);
  }

  Text test(int depth) {
    if (depth > 0 && dice_.chance(40))
      return among({{"($0 && $1)", "($0 &\n.and. $1)"},
                    {"($0 || $1)", "($0 &\n.or. $1)"},
                    {"(!(!$0 && !$1))", "(.not. (.not. $0 &\n.and. .not. $1))"}},
                   {test(depth - 1), test(depth - 1)});
    return among({{"(t % $0 == 0)", "(mod(t, $0) == 0)"},
                  {"((t + 1) % every == 0)", "(mod(t + 1, every) == 0)"},
                  {"(!(t % every))", "(modulo(t - 3, every) == 2)"},
                  {"((t & 7) == 5)", "(iand(t, 7) == 5)"},
                  {"(ticks % $0 == 1)", "(mod(ticks, $0) == -1)"},
                  {"(t == $0)", "(t == $0)"},
                  {"(t == steps - 2)", "(steps - 2 == t)"},
                  {"(t < 2)", "(t <= 2)"},
                  {"(ticks >= 3 * $0)", "(ticks >= 3*$0)"},
                  {"(time > $0 * 0.2 && time < 4)", "(time >= $0*0.5)"},
                  {"(flag == 2)", "(flag == 2)"},
                  {"(change < 0.5)", "(change < 0.5d0)"},
                  {"(calls++ < 0)", "(is_due())"}},
                 {std::to_string(dice_.between(5, 14))});
  }

  Text rare(bool maySkip) {
    const Text action =
        among({{"show(n, $0);\n", "call show($0)\n"},
               {"printf(\"%a %a\\n\", time, change);\n", "print '(2z17)', time, change\n"},
               {"break;\n", "exit\n"},
               {maySkip ? "continue;\n" : "puts(\"\");\n", maySkip ? "cycle\n" : "print *\n"},
               {"every++, ticks = 0;\n", "every = every + 1\nticks = 0\n"},
               {"if (steps > 9) steps -= 2;\nputs(\"\");\n", "call shorten(steps)\n"},
               {"$1", "$1"},
               {"$2", "$2"}},
              {buffer(dice_.between(0, 2)), swap(), sweep(1, 0)});
    return among({{"if $0 {\n$1}\n", "if $0 then\n$1end if\n"},
                  {"if $0 {\n$1}\n", "if $0 then\n$1end if\n"},
                  {"if (!$0) {\n$2} else {\n$1}\n", "if (.not. $0) then\n$2else\n$1end if\n"}},
                 {test(2), action, extra()});
  }

  Text loop() {
    hasNext_ = dice_.chance(50);
    const bool countsInBody = dice_.chance(30);
    Texts parts = {sweep(0, 1), buffers_ == Buffers::Fixed ? sweep(1, 0) : swap()};
    for (int k = dice_.between(0, 2); k > 0; --k) parts.push_back(extra());
    for (int k = dice_.between(0, 2); k > 0; --k) parts.push_back(rare(!countsInBody));
    if (countsInBody)
      parts.push_back(among({{"t++;\n", "t = t + 1\n"}, {"t = t + 2;\n", "t = t + 2\n"}}));
    Text body;
    for (const Text& part : dice_.shuffled(parts)) body += part;
    if (countsInBody)
      return among({{"while (t < steps) {\n$0}\n", "do while (t < steps)\n$0end do\n"},
                    {"do {\n$0} while (t <= steps);\n", "do\nif (t > steps) exit\n$0end do\n"},
                    {"while (change > 0.01 && steps > t) {\n$0}\n",
                     "do while (change > 0.01d0 .and. steps > t)\n$0end do\n"}},
                   {body});
    return among(
        {{"for (; time + 0.1 < steps * 0.3; time += 0.3, t++) {\n$0}\n",
          "do while (time < steps*0.3)\ntime = time + 0.3\nt = t + 1\n$0end do\n"},
         {"for (t = 0; t < steps; t++) {\n$0}\n", "do t = 1, steps\n$0end do\n"},
         {"for (t = 1; t <= steps; t += 3) {\n$0}\n", "do t = 0, steps + 1, 3\n$0end do\n"},
         {"for (t = steps; t > 0; --t) {\n$0}\n", "do t = steps, 1, -1\n$0end do\n"},
         {"while (t++ < steps) {\n$0}\n", "do 10 t = 2, steps\n$0 10 continue\n"}},
        {body});
  }

  Dice dice_;
  bool isFortran_;
  Buffers buffers_;
  /// Whether the second plane has an integer of its own.
  bool hasNext_ = false;
};

} // namespace

Text timeLoopProgram(const Texts& seeds, bool isFortran) {
  Text kernels;
  Text calls;
  for (const Text& seed : seeds) {
    kernels += TimeLoop(std::stoi(seed), isFortran).procedure(seed);
    calls += filled(isFortran ? "call try(kernel$0)\n" : "TRY(kernel$0);\n", {seed});
  }
  return filled(isFortran ? "include 'parts.inc'\nmodule kernels\nuse parts\nimplicit "
                            "none\ncontains\n$0end module\n"
                            "program main\nuse kernels\n$1end program\n"
                          : "#include \"parts.h\"\n$0int main(void) {\n$1}\n",
                {kernels, calls});
}

} // namespace polyloom::random
