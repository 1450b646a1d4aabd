#include "deps/aliasing.hpp"
#include "extract/extraction.hpp"
#include "openscop/bodies.hpp"
#include "openscop/conversion.hpp"
#include "support/text.hpp"

namespace polyloom::openscop {
namespace {

/// Other tools expect an equality for each output, in order, with the coefficient -1 for it.
Polyhedron graphOf(int dims, const std::vector<Affine>& values) {
  Polyhedron graph(dims + count(values));
  for (int k = 0; k < count(values); ++k) graph.addEquality(values[k] - Affine::variable(dims + k));
  return graph;
}

class ScopBuilder {
public:
  ScopBuilder(const Program& program, const Region& region)
      : program_(program), region_(region), aliasing_(region) {}

  [[nodiscard]] Scop run() const {
    Scop scop{.language = program_.language == Language::C ? "C" : "FORTRAN",
              .context = {.kind = Relation::Kind::Context, .points = region_.context}};
    for (const Parameter& parameter : region_.parameters) scop.parameters.push_back(parameter.name);
    int levels = 1;
    for (const Statement& statement : region_.statements) {
      scop.entries.push_back(entryOf(statement));
      levels = std::max(levels, 2 * statement.depth() + 1);
    }
    scop.extensions.push_back({"scatnames", join(dimensionNames(scop, levels), " ")});

    std::string arrays = std::to_string(region_.arrays.size()) + "\n";
    for (int a = 0; a < count(region_.arrays); ++a)
      arrays += std::to_string(a + 1) + " " + region_.arrays[a].name + "\n";
    scop.extensions.push_back({"arrays", arrays});
    const std::string duties = dutiesText();
    scop.extensions.push_back(duties.empty() ? Extension{"coordinates", coordinatesText()}
                                             : Extension{"comment", duties});
    return scop;
  }

private:
  [[nodiscard]] Entry entryOf(const Statement& statement) const {
    const int depth = statement.depth();
    Entry entry{.domain = Relation{Relation::Kind::Domain, 0, depth, statement.domain}};
    entry.iterators = listOf(statement.counters, &Counter::name);
    const std::vector<Affine> order = originalRows(region_, statement);
    entry.scattering = {Relation::Kind::Scattering, depth, count(order),
                        graphOf(statement.domain.dims(), order)};

    for (const Access& access : statement.accesses) {
      addAccess(entry, statement, access);
      // OpenScop takes different arrays, and different subscripts, for different memory.
      for (int a = 0; a < count(region_.arrays); ++a) {
        if (!aliasing_.mixes(access.array, a)) continue;
        const Polyhedron anywhere(statement.domain.dims() + region_.arrays[a].rank);
        addAccess(entry, statement,
                  {a, access.reads, std::min(access.write, Access::Write::May), false, anywhere});
      }
    }
    const std::string names = depth > 0 ? join(entry.iterators, " ") + "\n" : "";
    entry.extensions.push_back(
        {"body", std::to_string(depth) + "\n" + names + bodyText(program_, region_, statement)});
    return entry;
  }

  /// The outputs are the array's number, the counters that pick a copy of it, and its subscripts.
  void addAccess(Entry& entry, const Statement& statement, const Access& access) const {
    const Array& array = region_.arrays[access.array];
    const int first = statement.domain.dims();
    std::vector<Affine> outputs = {Affine(access.array + 1)};
    append(outputs, variablesFrom<Affine>(region_.parameterCount(), array.scopeDepth));
    const int dims = first + count(outputs) + array.rank;
    const bool isReversed = program_.language == Language::Fortran;

    Relation relation{.inputs = statement.depth(), .outputs = dims - first, .points = Set(dims)};
    std::optional<std::vector<Affine>> subscripts = affineSubscripts(region_, access);
    if (subscripts && access.relation.pieces() == affineRelation(first, *subscripts).pieces()) {
      if (isReversed) std::ranges::reverse(*subscripts);
      append(outputs, *subscripts);
      relation.points = graphOf(first, outputs);
    } else {
      std::vector<int> places = consecutive(0, first);
      for (int d = 0; d < array.rank; ++d)
        places.push_back(isReversed ? dims - 1 - d : dims - array.rank + d);
      for (const Polyhedron& piece : access.relation.pieces())
        relation.points.addUnchecked(
            graphOf(first, outputs).extended(dims).intersected(piece.moved(dims, places)));
    }
    const auto add = [&](Relation::Kind kind) {
      relation.kind = kind;
      if (!relation.points.pieces().empty()) entry.accesses.push_back(relation);
    };
    if (access.reads) add(Relation::Kind::Read);
    if (access.write == Access::Write::May) add(Relation::Kind::MayWrite);
    if (access.write == Access::Write::Must) add(Relation::Kind::Write);
  }

  /// What must be written by hand around loops from this scop, if they are to replace the region.
  [[nodiscard]] std::string dutiesText() const {
    std::string text;
    for (const Parameter& parameter : region_.parameters)
      if (parameter.text != parameter.name || parameter.type.kind != Type::Kind::Signed)
        text += parameter.name + " is a signed copy of " + onOneLine(parameter.text) + "\n";
    for (const Array& array : region_.arrays)
      if (array.reach == Array::Reach::Local)
        text += array.name + " is a new " + array.type.spelling + " variable with " +
                counted(array.scopeDepth + array.rank, "subscript") + "\n";
    for (const LoopExit& exit : region_.exits)
      text += onOneLine(exit.variable) + " may be read after the loops\n";
    return text;
  }

  /// The end is the region's last byte.
  [[nodiscard]] std::string coordinatesText() const {
    const LineTable lines(program_.path, program_.source);
    const Location first = lines.locate(static_cast<int>(region_.begin));
    const Location last = lines.locate(static_cast<int>(region_.end) - 1);
    return onOneLine(program_.path) + "\n" + std::to_string(first.line) + " " +
           std::to_string(first.column) + "\n" + std::to_string(last.line) + " " +
           std::to_string(last.column) + "\n" + std::to_string(first.column - 1);
  }

  const Program& program_;
  const Region& region_;
  Aliasing aliasing_;
};

} // namespace

std::vector<std::string> dimensionNames(const Scop& scop, int levels) {
  std::set<std::string> taken(scop.parameters.begin(), scop.parameters.end());
  for (const Entry& entry : scop.entries)
    for (const Extension& extension : entry.extensions) taken.merge(namesIn(extension.text));
  for (std::string stem = "t";; stem += "t") {
    std::vector<std::string> names = inventedNames(stem, levels);
    if (std::ranges::none_of(names, [&](const std::string& n) { return taken.contains(n); }))
      return names;
  }
}

Document documentOf(const Program& program) {
  Document document;
  for (const Region& region : program.regions)
    document.push_back(ScopBuilder(program, region).run());
  return document;
}

} // namespace polyloom::openscop
