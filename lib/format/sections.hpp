#pragma once

#include "deps/dependences.hpp"
#include "format/stream.hpp"
#include "model/mapping.hpp"
#include "model/program.hpp"
#include "model/target.hpp"
#include "model/tree.hpp"
#include "transform/settle.hpp"

#include <string>
#include <vector>

/// The readers and writers of the sections, in the order of the pipeline.
namespace polyloom {

// The sections `source` and `scop`: see formats/source.md and formats/scop.md.

/// What `scop` can hold. A front end must leave alone what goes beyond.
inline constexpr int deepestLoopNest = 64;
inline constexpr int highestRank = 64;
inline constexpr int mostParameters = 1000;
inline constexpr int deepestExpression = 1000;

std::string writeSource(std::string_view source);
std::string readSource(const Section& section);

std::string writeScop(const Program& program);
/// Checks all that the library relies on, and that `source`, unless it is null, is the text that
/// the model was made from.
Program readScop(const Section& scop, const Section* source);

// The section `headers`: see formats/headers.md.

std::string writeHeaders(const std::vector<std::string>& paths);
std::vector<std::string> readHeaders(const Section& section);

// The section `target`: see formats/target.md.

std::string writeTarget(const Target& target);
Target readTarget(const Section& section);

// The section `dep`: see formats/dep.md. Its lists have one entry for each region.

/// `scop` is the section that `program` was read from or written to.
std::string writeDep(const Program& program, const std::vector<Dependences>& dependences,
                     const Section& scop);
/// Whether neither section was edited since `dep` was written.
bool isCurrent(const Section& dep, const Section& scop);
std::vector<Dependences> readDep(const Section& dep, const Program& program);

/// The sections `source`, `scop` and `dep`.
Stream writeAnalysis(const Analysis& analysis);

/// If `dep` is missing, or it or `scop` was edited, computes it anew and puts it in the stream.
Analysis readAnalysis(Stream& stream);

// The sections `sched`, `trc`, `trafo` and `qual`, each with its page in formats/. Lists of
// mappings have one entry for each region. Readers check the form, not the legality.
// `source` is the program of `scop`, and `target` is that program split into the pieces.

inline constexpr int mostTargetLoops = 256;

std::string writeSched(const Program& source, const std::vector<Mapping>& mappings);
std::vector<Mapping> readSched(const Section& sched, const Program& source);

std::string writeTrc(const Program& source, const std::vector<Mapping>& mappings);
/// Mappings that have nothing but their portions.
std::vector<Mapping> readTrc(const Section& trc, const Program& source);

/// The mappings must have full rank.
std::string writeTrafo(const Program& target, const std::vector<Mapping>& mappings);
/// Every quality is Unknown.
std::vector<Mapping> readTrafo(const Section& trafo, const Program& target);

/// The mappings must be classified.
std::string writeQual(const Program& target, const std::vector<Mapping>& mappings);
/// Sets the qualities of `mappings`.
void readQual(const Section& qual, const Program& target, std::vector<Mapping>& mappings);

/// The image of each statement's domain, in isl's notation. The mappings must be classified.
std::string writeTargetPolytopes(const Program& target, const std::vector<Mapping>& mappings);

// The section `tile`, with one plan for each region: see formats/tile.md.

std::string writeTile(const Program& program, const std::vector<Plan>& plans);
/// Checks the syntax and the shape of each tree. What it means is for `prove` to check.
std::vector<Plan> readTile(const Section& tile, const Program& program);

// Reads what a stream decides, whichever stages were left out.
// Floating-point reductions may be reordered if the stream records it, or if `reassociate` is set.

/// From `trafo`, `qual` and `trc`, or else from `sched`, or else the original order; checked.
Mapped mappingsInForce(const Stream& stream, Analysis source, bool reassociate, bool assumeLegal);

/// From `tile`, or else from the mappings in force. Without any decision, the original order on
/// one thread. They are not proved yet.
Planned plansInForce(const Stream& stream, Analysis source, bool reassociate, bool assumeLegal);

} // namespace polyloom
