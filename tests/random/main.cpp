// Writes one C or Fortran file with the random programs of some seeds.

#include "shapes.hpp"
#include "support/ranges.hpp"

#include <iostream>

namespace polyloom::random {
namespace {

struct Shape {
  const char* name;
  void (*write)(Kernel&);
  int weight;
  bool canBeExact = false;
};

Text program(int seed, Style style) {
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
  Kernel kernel(seed, style);
  const Shape shape = kernel.dice.among(shapes);
  shape.write(kernel);
  return style.isFortran ? kernel.fortranSource(shape.name) : kernel.source(shape.name);
}

Text batch(const Texts& seeds, Style style) {
  Text text = "#include \"harness.h\"\n#include <math.h>\n#include <stddef.h>\n"
              "#define MIN(x, y) ((x) < (y) ? (x) : (y))\n"
              "#define MAX(x, y) ((x) > (y) ? (x) : (y))\n\n";
  const bool isC = !style.isFortran || style.isCaller;
  if (!isC) text.clear();
  Text list;
  for (const Text& seed : seeds) {
    text += program(std::stoi(seed), style);
    list += filled("  {$0, call_$0},\n", {seed});
  }
  if (!isC) return text;
  return text + "const struct program BATCH[] = {\n" + list + "  {0, NULL}};\n";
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
  const Style style{.isMarked = std::erase(seeds, "--unmarked") == 0,
                    .isExact = std::erase(seeds, "--exact") > 0,
                    .isFortran = std::erase(seeds, "--fortran") > 0,
                    .isFixedForm = std::erase(seeds, "--fixed") > 0,
                    .isCaller = std::erase(seeds, "--callers") > 0};
  if (seeds.empty() || !std::ranges::all_of(seeds, isSeed)) {
    std::cerr << "usage: random-programs [--unmarked] [--exact] [--fortran [--fixed] [--callers]] "
                 "SEED...\n";
    return 2;
  }
  std::cout << batch(seeds, style);
  return 0;
}
