#pragma once

#include "kernel.hpp"

/// Each of these writes the body of a kernel. Every program is defined at every size.
namespace polyloom::random {

/// Any mixture of loops, conditions and statements.
void writeFreeNest(Kernel& kernel);

/// Products of matrices: transposed, triangular, batched, chained, with epilogues.
void writeContraction(Kernel& kernel);
/// Contractions whose operands are parts of their own result.
void writeFactorization(Kernel& kernel);
/// Passes over one matrix, along its rows and columns.
void writeSweeps(Kernel& kernel);
/// Sums over a sliding window.
void writeConvolution(Kernel& kernel);

/// A time loop around sweeps from one array into another.
void writeStencil(Kernel& kernel);
/// In-place stencils and tables of dynamic programming.
void writeWavefront(Kernel& kernel);
/// Recurrences along one axis, forward and back.
void writeRecurrence(Kernel& kernel);

/// Bounds and subscripts from data, and arrays that share memory without harm.
void writeDataNests(Kernel& kernel);

/// Sweeps under the directives of OpenMP.
void writeDirectives(Kernel& kernel);

} // namespace polyloom::random
