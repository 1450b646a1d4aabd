// Writes the random programs of some seeds into the current folder: the kernels in `original.*`,
// what they only declare in `other.*`, and for Fortran their callers in `callers.c`.

#include "array_syntax.hpp"
#include "cxx.hpp"
#include "project.hpp"
#include "shapes.hpp"
#include "support/ranges.hpp"
#include "time_loops.hpp"

#include <fstream>
#include <iostream>

namespace polyloom::random {
namespace {

struct Shape {
  const char* name;
  void (*write)(Kernel&);
  int weight;
  bool canBeExact = false;
};

Sources program(int seed, Style style) {
  std::vector<Shape> shapes;
  for (const Shape& shape : std::vector<Shape>{{"free", writeFreeNest, 12},
                                               {"contraction", writeContraction, 3, true},
                                               {"factorization", writeFactorization, 1},
                                               {"sweeps", writeSweeps, 2, true},
                                               {"convolution", writeConvolution, 1, true},
                                               {"stencil", writeStencil, 2},
                                               {"wavefront", writeWavefront, 2},
                                               {"recurrence", writeRecurrence, 1}})
    if (shape.canBeExact || !style.isExact) shapes.insert(shapes.end(), shape.weight, shape);
  if (style.hasDirectives) shapes = {{"directives", writeDirectives, 1}};
  if (style.dependsOnData && !style.isExact) shapes = {{"data", writeDataNests, 1}};
  // Calls that are added to assignments would take indices out of bounds.
  style.isPlain = style.isPlain || style.dependsOnData;
  Kernel kernel(seed, style);
  const Shape shape = kernel.dice.among(shapes);
  shape.write(kernel);
  return style.isFortran ? kernel.fortranSources(shape.name) : kernel.cSources(shape.name);
}

/// These two give false if a file cannot be written.
bool write(const Text& path, const Text& text) {
  return text.empty() || (std::ofstream(path) << text << std::flush).good();
}

bool writeBatch(const Texts& seeds, Style style) {
  Sources all;
  Text list;
  for (const Text& seed : seeds) {
    const Sources own = program(std::stoi(seed), style);
    all.kernel += own.kernel;
    all.other += own.other;
    all.caller += own.caller;
    list += filled("  {$0, call_$0},\n", {seed});
  }
  Text& callers = style.isFortran ? all.caller : all.kernel;
  callers = "#include \"harness.h\"\n#include <math.h>\n#include <stddef.h>\n"
            "#define MIN(x, y) ((x) < (y) ? (x) : (y))\n"
            "#define MAX(x, y) ((x) > (y) ? (x) : (y))\n\n" +
            callers + "const struct program programs[] = {\n" + list + "  {0, NULL}};\n";
  if (!style.isFortran && !all.other.empty()) all.other.insert(0, "#include <stddef.h>\n");
  const Text suffix = !style.isFortran ? ".c" : style.isFixedForm ? ".f" : ".f90";
  return write("original" + suffix, all.kernel) && write("other" + suffix, all.other) &&
         write("callers.c", all.caller);
}

bool writeProject(const Texts& seeds, bool isFortran) {
  return std::ranges::all_of(projectFiles(seeds, isFortran),
                             [](const auto& file) { return write(file.first, file.second); });
}

bool isSeed(const Text& word) {
  return !word.empty() && word.size() < 10 && word[0] != '0' &&
         word.find_first_not_of("0123456789") == Text::npos;
}

} // namespace
} // namespace polyloom::random

int main(int argc, char** argv) {
  using namespace polyloom::random;
  Texts seeds(argv + 1, argv + argc);
  const bool hasArraySyntax = std::erase(seeds, "--arrays") > 0;
  const bool hasTimeLoops = std::erase(seeds, "--time-loops") > 0;
  int standard = 0;
  for (const int year : {11, 14, 17, 20})
    if (std::erase(seeds, "--c++" + std::to_string(year)) > 0) standard = year;
  const bool isProject = std::erase(seeds, "--project") > 0;
  const Style style{.isMarked = std::erase(seeds, "--unmarked") == 0,
                    .isExact = std::erase(seeds, "--exact") > 0,
                    .isFortran = std::erase(seeds, "--fortran") > 0,
                    .isFixedForm = std::erase(seeds, "--fixed") > 0,
                    .isPlain = std::erase(seeds, "--plain") > 0,
                    .hasDirectives = std::erase(seeds, "--directives") > 0,
                    .dependsOnData = std::erase(seeds, "--data") > 0,
                    .hasComplexNumbers = std::erase(seeds, "--no-complex") == 0,
                    .isPunned = std::erase(seeds, "--punned") > 0,
                    .realBytes = std::erase(seeds, "--real-8") > 0 ? 8 : 4,
                    .integerBytes = std::erase(seeds, "--integer-8") > 0 ? 8 : 4};
  if (seeds.empty() || !std::ranges::all_of(seeds, isSeed)) {
    std::cerr
        << "usage: random-programs [--unmarked] [--exact] [--plain] [--no-complex] [--punned]\n"
           "                       [--directives] [--fortran [--fixed] [--real-8] [--integer-8]]\n"
           "                       [--data] SEED...\n"
           "       random-programs --arrays|--c++11|--c++14|--c++17|--c++20 SEED...\n"
           "       random-programs --project|--time-loops [--fortran] SEED...\n";
    return 2;
  }
  if (isProject      ? writeProject(seeds, style.isFortran)
      : hasTimeLoops ? write(style.isFortran ? "original.f90" : "original.c",
                             timeLoopProgram(seeds, style.isFortran))
      : hasArraySyntax ? write("original.f90", arrayProgram(seeds))
      : standard > 0   ? write("original.cpp", cxxProgram(seeds, standard))
                       : writeBatch(seeds, style))
    return 0;
  std::cerr << "random-programs: error: cannot write in the current folder\n";
  return 1;
}
