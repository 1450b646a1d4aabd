#include "project.hpp"

#include "project_routines.hpp"
#include "support/ranges.hpp"

#include <regex>

namespace polyloom::random {
namespace {

using Rules = std::vector<std::pair<std::regex, Text>>;

Rules rulesOf(const std::vector<std::pair<Text, Text>>& texts) {
  return {texts.begin(), texts.end()};
}

/// From the plain notation to C. `@` stands for the seed.
const Rules& rulesOfC() {
  static const Rules rules =
      rulesOf({{R"(^for (\w) (\S+) (\S+)$)", "for (int $1 = $2; $1 <= $3; $1++) {"},
               {R"(^for (\w) (\S+) (\S+) down$)", "for (int $1 = $3; $1 >= $2; $1--) {"},
               {"^if (.*)", "if ($1) {"},
               {"^end$", "}"},
               {R"(<(\w) (\S+)>)", "$1[$2]"},
               {R"(^call (\w+) (.*))", "$1($2)"},
               {"^fail$", "abort()"},
               {"^swap$", "double (*old)[N] = a; a = b; b = old"},
               {"^report$", "if (t % 3 == 0) printf(\"@ %a\\n\", a[1][1])"},
               {R"(\b(G|W|X|K|CALLS|OWN)\b)", "$1_@"},
               {"([^{}])$", "$1;"}});
  return rules;
}

const Rules& rulesOfFortran() {
  static const Rules rules =
      rulesOf({{R"(^for (\w) (\S+) (\S+)$)", "do $1 = $2, $3"},
               {R"(^for (\w) (\S+) (\S+) down$)", "do $1 = $3, $2, -1"},
               {"^if (.*)", "if ($1) then"},
               {R"(<(\w) (\S+)>)", "$1(0, $2)"},
               {R"(\[([^\]]*)\]\[([^\]]*)\])", "($2, $1)"},
               {R"(\[([^\]]*)\])", "($1)"},
               {R"(^call (\w+) (.*))", "call $1($2)"},
               {"^return (.*)", "r = $1\nreturn"},
               {"^fail$", "stop 3"},
               {"^report$", "if (mod(t, 3) == 0) print '(i0, 1x, z16)', @, a(1, 1)"},
               {R"((\d\.\d+)(?![\de]))", "$1_dp"},
               {R"(\b(G|W|X|K|CALLS)\b)", "$1_@"}});
  return rules;
}

Text withSeed(const Text& text, int seed) {
  static const std::regex mark("@");
  return std::regex_replace(text, mark, std::to_string(seed));
}

Text spelt(const Texts& lines, bool isFortran) {
  Text text;
  Texts open;
  for (Text line : lines) {
    if (line.starts_with("for ") || line.starts_with("if "))
      open.emplace_back(line[0] == 'f' ? "end do" : "end if");
    if (line == "end") {
      if (isFortran) line = open.back();
      open.pop_back();
    }
    for (const auto& [pattern, replacement] : isFortran ? rulesOfFortran() : rulesOfC())
      line = std::regex_replace(line, pattern, replacement);
    text += "  " + line + "\n";
  }
  return text;
}

bool hasWord(const Text& text, const Text& word) {
  return text.find(word) != Text::npos;
}

Text headInC(const Routine& routine) {
  const Texts heads = {"double $0(double v, int i)",
                       "void $0(int n, double *out, const double *in, int j)"};
  const auto kind = static_cast<std::size_t>(routine.kind);
  return filled(kind < heads.size() ? heads[kind]
                                    : "void $0(int n, double (*a)[N], double (*b)[N])",
                {routine.name});
}

/// Each global's name, its declaration in C, and that in Fortran.
std::vector<Texts> globals() {
  return {{"G_@", "double G_@[N][N]", "real(8) G_@(0:nn - 1, 0:nn - 1)"},
          {"W_@", "double W_@[N]", "real(8) W_@(0:nn - 1)"},
          {"X_@", "double X_@", "real(8) X_@"},
          {"K_@", "int K_@", "integer K_@"},
          {"CALLS_@", "int CALLS_@", "integer CALLS_@"}};
}

/// What one program adds to the files of a project.
class ProgramSpelling {
public:
  ProgramSpelling(int seed, bool isFortran)
      : seed_(seed), isFortran_(isFortran), routines_(routinesOf(seed)),
        sharing_(seed % 3 == 0 ? Sharing::Common : Sharing::Module) {}

  [[nodiscard]] Text file(int number, int version) const {
    Text early;
    Text late;
    for (int k = 0; k < count(routines_); ++k) {
      const Routine& routine = routines_[k];
      if (routine.file != number) continue;
      const Statements statements = statementsOf(routines_, k, seed_, version, isFortran_);
      (routine.isLate ? late : early) +=
          isFortran_ ? inFortran(k, statements) : inC(routine, statements);
    }
    const Text own = isFortran_ ? "" : "static double OWN_@ = " + std::to_string(number) + ";\n";
    return withSeed(own + early + late, seed_);
  }

  [[nodiscard]] Text data() const {
    Text text;
    for (const Texts& global : globals()) text += isFortran_ ? global[2] + "\n" : global[1] + ";\n";
    return isFortran_ && sharing_ == Sharing::Common ? "" : withSeed(text, seed_);
  }

  /// A procedure `run@` that runs the kernel at several sizes.
  [[nodiscard]] Text runner() const {
    if (isFortran_)
      return withSeed(
          "subroutine run@\n" + globalsInFortran("G_@ W_@ X_@ K_@ CALLS_@", "", false) +
              "real(8) a(nn, nn), b(nn, nn)\nexternal kernel@\n"
              "do n = 2, nn - 1, 4\n"
              "  call fill(a, nn**2, n); call fill(b, nn**2, n + 1)\n"
              "  call fill(G_@, nn**2, n + 2); call fill(W_@, nn, n + 3)\n"
              "  X_@ = 0.5; K_@ = mod(n, 3); CALLS_@ = 0\n"
              "  call kernel@(n, a, b)\n"
              "  call show(@, [a, b, G_@, W_@, X_@, dble(K_@ + 9*CALLS_@)], 3*nn**2 + nn + 2)\n"
              "end do\nend\n",
          seed_);
    Text text = headInC(routines_.back()) + ";\n";
    for (const Texts& global : globals()) text += "extern " + global[1] + ";\n";
    return withSeed(
        text + "static void run@(void) {\n"
               "  for (int n = 2; n < N; n += 4) {\n"
               "    fill(a, sizeof a, n), fill(b, sizeof b, n + 1);\n"
               "    fill(G_@, sizeof a, n + 2), fill(W_@, sizeof W_@, n + 3);\n"
               "    X_@ = 0.5, K_@ = n % 3, CALLS_@ = 0;\n"
               "    kernel@(n, a, b);\n"
               "    printf(\"@ %lx %lx %lx %lx %a %d %d\\n\", sum(a, sizeof a), sum(b, sizeof b),\n"
               "           sum(G_@, sizeof a), sum(W_@, sizeof W_@), X_@, K_@, CALLS_@);\n"
               "  }\n}\n",
        seed_);
  }

private:
  /// A file declares only what it needs, and only just before.
  static Text inC(const Routine& routine, const Statements& statements) {
    const Text body = spelt(statements.lines, false);
    Text text;
    for (const Texts& global : globals())
      if (hasWord(body, global[0])) text += "extern " + global[1] + ";\n";
    for (const Routine& callee : statements.callees) text += headInC(callee) + ";\n";
    return text + headInC(routine) + " {\n" + (hasWord(body, "work") ? "  double work[N];\n" : "") +
           body + "}\n";
  }

  /// The declarations of the globals that `body` has. They may see a COMMON block in another way.
  [[nodiscard]] Text globalsInFortran(const Text& body, const Text& uses, bool isRecut) const {
    Text text = uses;
    for (const Texts& global : globals())
      if (sharing_ == Sharing::Module && hasWord(body, global[0]))
        text += "use data, only: " + global[0] + "\n";
    text += "integer, parameter :: dp = kind(1d0), nn = " + std::to_string(projectExtent) + "\n";
    if (sharing_ == Sharing::Module) return text;
    for (const Texts& global : globals()) text += global[2] + "\n";
    if (isRecut && !hasWord(body, "W_@") && !hasWord(body, "G_@"))
      return text + "real(8) ahead(nn**2 + nn)\ncommon /c@/ ahead, X_@, K_@, CALLS_@\n";
    if (isRecut && !hasWord(body, "G_@"))
      return text + "real(8) ahead(nn**2)\ncommon /c@/ ahead, W_@, X_@, K_@, CALLS_@\n";
    return text + "common /c@/ G_@, W_@, X_@, K_@, CALLS_@\n";
  }

  /// The procedures of part 0 are those of a module; the others are external.
  [[nodiscard]] Text inFortran(int index, const Statements& statements) const {
    const Routine& routine = routines_[index];
    const Text body = spelt(statements.lines, true);
    const bool isFunction = routine.kind == Routine::Kind::Cell;
    Text uses;
    Text names =
        "real(dp), parameter :: SCALE = 1.0_dp / " + std::to_string(routine.file + 3) + "\n";
    for (const Routine& callee : statements.callees)
      if (callee.file == 0 && routine.file != 0)
        uses += "use part0, only: " + callee.name + "\n";
      else if (callee.file != 0 && callee.kind == Routine::Kind::Cell)
        names += (seed_ % 2 == 0 ? "real(8) " : "real(8), external :: ") + callee.name + "\n";
    if (hasWord(body, "OWN")) names += "real(8), save :: OWN = 2\n";
    if (hasWord(body, "work")) names += "real(8) work(0:nn - 1)\n";
    const Texts heads = {
        "function $0(v, i) result(r)\n$1real(8) v, r\n",
        "subroutine $0(n, out, in, j)\n$1real(8) out(0:n - 1), in(0:*)\n",
        "subroutine $0(n, a, b)\n$1real(8) a(0:nn - 1, 0:nn - 1), b(0:nn - 1, 0:*)\ninteger t\n"};
    return filled(heads[std::min(static_cast<int>(routine.kind), 2)],
                  {routine.name, globalsInFortran(body, uses, (seed_ + index) % 4 == 0)}) +
           names + body + (isFunction ? "end function\n" : "end subroutine\n");
  }

  int seed_;
  bool isFortran_;
  std::vector<Routine> routines_;
  Sharing sharing_;
};

constexpr const char* checksInC = R"(static double a[N][N], b[N][N];
static void fill(void *array, size_t bytes, int salt) {
  for (size_t k = 0; k < bytes / 8; k++) ((double *)array)[k] = (k * 7 + salt) % 23 / 11.0;
}
static unsigned long sum(const void *array, size_t bytes) {
  unsigned long hash = 0;
  for (size_t k = 0; k < bytes; k++) hash = hash * 31 + ((const unsigned char *)array)[k];
  return hash;
}
)";

constexpr const char* checksInFortran = R"(subroutine fill(array, length, salt)
integer salt
real(8) array(length)
array = [(mod(k*7 + salt, 23)/11d0, k = 1, length)]
end
subroutine show(seed, array, length)
integer seed
real(8) array(length)
integer(8) hash
hash = 0
do k = 1, length
  hash = ieor(ishftc(hash, 7), transfer(array(k), hash))
end do
print '(i0, 1x, z16)', seed, hash
end
)";

} // namespace

std::map<Text, Text> projectFiles(const Texts& seeds, bool isFortran) {
  std::map<Text, Text> files;
  const Text suffix = isFortran ? ".f90" : ".c";
  const Text headers = "#include <stdio.h>\n#include <stdlib.h>\n#include \"extent.h\"\n";
  const auto add = [&](const Text& name, const Text& module, const auto& partOf) {
    Text text;
    for (const Text& seed : seeds) text += partOf(ProgramSpelling(std::stoi(seed), isFortran));
    files[name] = !isFortran       ? headers + text
                  : module.empty() ? text
                                   : "module " + module + text + "end module\n";
  };
  for (int k = 0; k < projectParts; ++k)
    for (const int version : {0, 1})
      add("part" + std::to_string(k) + (version == 0 ? suffix : ".edited"),
          k == 0 ? "part0\ncontains\n" : "",
          [=](const ProgramSpelling& program) { return program.file(k, version); });
  add("kernels" + suffix, "",
      [](const ProgramSpelling& program) { return program.file(projectParts, 0); });
  add("data" + suffix, "data\ninteger, parameter :: nn = " + std::to_string(projectExtent) + "\n",
      std::mem_fn(&ProgramSpelling::data));
  Text runners = isFortran ? checksInFortran : headers + checksInC;
  Text calls;
  for (const Text& seed : seeds) {
    runners += ProgramSpelling(std::stoi(seed), isFortran).runner();
    calls += isFortran ? "call run" + seed + "\n" : "  run" + seed + "();\n";
  }
  files["main" + suffix] =
      runners + (isFortran ? calls + "end\n" : "int main(void) {\n" + calls + "}\n");
  if (!isFortran) files["extent.h"] = "#define N " + std::to_string(projectExtent) + "\n";
  return files;
}

} // namespace polyloom::random
