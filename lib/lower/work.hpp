#pragma once

#include "lower/step_scope.hpp"

namespace polyloom {

/// Roughly how many values the last dimension takes.
Quasi lengthOf(const Polyhedron& piece);

/// The domains of the statements below `step`, without the cuts that parts make.
std::vector<Piece> wholeDomains(const Step& step, const StepScope& scope);

/// Roughly how many operations one run of `step` takes, from the boxes around the instances of its
/// deepest statements.
Work workOf(const Step& step, const StepScope& scope);

/// The same for the whole region, less what it costs to start its parallel loops again and again.
Work netWorkOf(const Step& root, const StepScope& scope);

/// Whether the overheads in `work` cancel each of its terms that grows with the sizes.
bool isOutweighed(const Work& work);

} // namespace polyloom
