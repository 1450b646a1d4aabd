#include "emit/c/printer.hpp"
#include "emit/page.hpp"
#include "extract/statements.hpp"
#include "format/scop_check.hpp"
#include "lower/lower.hpp"
#include "openscop/bodies.hpp"
#include "openscop/conversion.hpp"
#include "openscop/order.hpp"
#include "support/text.hpp"

namespace polyloom::openscop {
namespace {

constexpr std::int64_t mostConflicts = 100'000;

Type intType() {
  return {Type::Kind::Signed, 4, "int"};
}

/// The number that the first output of an access has in all its parts.
Int arrayNumberOf(const Relation& access) {
  const Quasi number = Affine::variable(access.points.dims() - access.outputs);
  std::optional<Int> result;
  for (const Polyhedron& part : access.points.pieces()) {
    if (part.isIntegerEmpty()) continue;
    const std::optional<Int> own = part.upperBound(number);
    if (!own || own != part.lowerBound(number) || (result && own != result))
      throw Error(access.location, "expected the first output to be one array's number");
    result = own;
  }
  return result.value_or(0);
}

std::map<Int, std::string> arrayNamesOf(const Scop& scop) {
  std::map<Int, std::string> names;
  const Extension* arrays = findExtension(scop.extensions, "arrays");
  if (arrays == nullptr) return names;
  Cursor in = arrays->cursor();
  in.findLine();
  for (int k = in.natural("a number of arrays"); k > 0; --k) {
    in.findLine();
    std::string& name = names[in.number("the number of an array", INT32_MIN, INT32_MAX)];
    in.findLine();
    name = in.until(" \t#");
    std::erase_if(name, [](char c) { return !isNameCharacter(c); });
    if (name.empty() || isDigit(name[0])) name.insert(0, "A");
  }
  return names;
}

bool writesNothing(const Entry& entry) {
  return std::ranges::all_of(entry.accesses,
                             [](const Relation& r) { return r.kind == Relation::Kind::Read; });
}

/// The body, or else a call of `S1`, `S2`, ... with the iterators.
std::string codeOf(const Scop& scop, int e) {
  const Entry& entry = scop.entries[e];
  if (!entry.body.empty()) return entry.body;
  return "S" + std::to_string(e + 1) + "(" + join(entry.iterators, ", ") + ");";
}

std::string definitionOf(const Scop& scop, int index, int e) {
  const std::string code = codeOf(scop, e);
  std::set<std::string> taken = namesIn(code);
  std::map<std::string, std::string> formals;
  std::vector<std::string> list;
  for (const std::string& iterator : scop.entries[e].iterators) {
    list.push_back(numbered(iterator + "_", [&](const auto& n) { return taken.insert(n).second; }));
    formals[iterator] = list.back();
  }
  const std::string body = renamed(code, [&](const std::string& name, bool isMember) {
    return isMember || !formals.contains(name) ? name : "(" + formals[name] + ")";
  });
  return "#define " + macroOf(index, e) + "(" + join(list, ", ") + ") do { " + body +
         (body.ends_with(';') || body.ends_with('}') ? "" : ";") + " } while (0)\n";
}

class RegionBuilder {
public:
  RegionBuilder(const Scop& scop, int index) : scop_(scop), index_(index) {}

  Region run() && {
    region_.location = scop_.location;
    region_.isMarked = true;
    region_.context = scop_.context.points;
    if (region_.context.isIntegerEmpty())
      throw Error(scop_.context.location, "expected a context that some parameters satisfy");
    for (const std::string& name : scop_.parameters) {
      region_.parameters.push_back({name, name, intType()});
      names_.insert(name);
    }
    addArrays();
    for (Nested& nested : nestOf(scop_)) addStatement(std::move(nested));
    region_.reserved.assign(reserved_.begin(), reserved_.end());
    return std::move(region_);
  }

private:
  /// Scalars that nothing writes are left out: Clan lists the iterators and parameters as such.
  void addArrays() {
    std::map<Int, int> ranks;
    for (const Entry& entry : scop_.entries) {
      for (const Relation& access : entry.accesses) {
        if (access.outputs == 1 && access.kind == Relation::Kind::Read) continue;
        int& rank = ranks[arrayNumberOf(access)];
        rank = std::max(rank, access.outputs - 1);
      }
    }
    const std::map<Int, std::string> given = arrayNamesOf(scop_);
    for (const auto& [number, rank] : ranks) {
      arrays_[number] = count(region_.arrays);
      addArray(given.contains(number) ? given.at(number) : "A" + abs(number).str(), rank);
    }
    if (std::ranges::any_of(scop_.entries, writesNothing)) addArray("effects", 0);
    uses_.resize(region_.arrays.size());
  }

  void addArray(const std::string& wanted, int rank) {
    Array array{.name = numbered(wanted, [&](const auto& n) { return names_.insert(n).second; }),
                .type = {Type::Kind::Real, 8, "double"},
                .rank = rank,
                .reach = Array::Reach::Hidden};
    array.element = array.name;
    for (int d = 0; d < rank; ++d) array.element += "[$" + std::to_string(d) + "]";
    array.strides.resize(rank);
    array.extentHints.resize(rank);
    region_.arrays.push_back(std::move(array));
  }

  void addStatement(Nested nested) {
    const Entry& entry = scop_.entries[nested.entry];
    if (nested.depth() > deepestLoopNest)
      throw Error(entry.location,
                  "loops may be nested at most " + std::to_string(deepestLoopNest) + " deep");
    Statement statement;
    statement.line = entry.location.line;
    statement.column = entry.location.column;
    statement.position = nested.position;
    statement.counters = nested.counters;
    std::set<std::string> taken = names_;
    for (Counter& counter : statement.counters)
      counter.name = numbered(counter.name, [&](const auto& n) { return taken.insert(n).second; });
    statement.domain = checkedDomain(region_, std::move(nested.domain),
                                     entry.domain ? entry.domain->location : entry.location);

    statement.body = {.kind = Expr::Kind::Call,
                      .type = {.spelling = "void"},
                      .text = macroOf(index_, nested.entry)};
    for (const Affine& iterator : nested.iterators)
      statement.body.operands.push_back(
          {.kind = Expr::Kind::Index, .type = intType(), .index = iterator});
    for (const std::string& name : namesIn(codeOf(scop_, nested.entry)))
      if (!contains(entry.iterators, name)) reserved_.insert(name);

    for (const Relation& access : entry.accesses) addAccess(statement, access, nested.iterators);
    // Such a statement is there for an effect that is not listed.
    for (int a = 0; a < count(region_.arrays) && writesNothing(entry); ++a)
      note(statement, {a, true, Access::Write::May, false,
                       Polyhedron(statement.domain.dims() + region_.arrays[a].rank)});
    region_.statements.push_back(std::move(statement));
  }

  /// No write counts as certain, so that no array becomes a temporary: a body that is text cannot
  /// be given other storage.
  void addAccess(Statement& statement, const Relation& given,
                 const std::vector<Affine>& iterators) {
    const Int number = arrayNumberOf(given);
    if (!arrays_.contains(number)) return;
    const bool reads = given.kind == Relation::Kind::Read;
    Access access{arrays_[number], reads, reads ? Access::Write::None : Access::Write::May, false,
                  Set(0)};
    const int first = statement.domain.dims();
    const int dims = first + region_.arrays[access.array].rank;
    auto values = concatenated(variablesFrom<Affine>(0, region_.parameterCount()), iterators);
    values.emplace_back(number);
    append(values, variablesFrom<Affine>(first, given.outputs - 1));

    access.relation = Set(dims);
    for (const Polyhedron& part : given.points.pieces()) {
      values.resize(part.dims());
      append(values, variablesFrom<Affine>(dims, part.locals()));
      System system = part.system();
      for (std::vector<Affine>* rows : {&system.equalities, &system.inequalities})
        for (Affine& row : *rows) row = row.composed(values);
      access.relation.add({dims, std::move(system)});
    }
    note(statement, std::move(access));
  }

  void note(Statement& statement, Access access) {
    auto& [accesses, writes] = uses_[access.array];
    ++accesses;
    conflicts_ += writes;
    if (access.writes()) {
      conflicts_ += accesses;
      ++writes;
    }
    if (conflicts_ > mostConflicts)
      throw Error({scop_.location.file, statement.line},
                  "a scop may have at most " + counted(mostConflicts, "pair") +
                      " of a write and an access to the same array");
    const auto same = std::ranges::find_if(statement.accesses, [&](const Access& other) {
      return other.array == access.array && other.relation.pieces() == access.relation.pieces();
    });
    if (same == statement.accesses.end()) return statement.accesses.push_back(std::move(access));
    same->reads = same->reads || access.reads;
    same->write = std::max(same->write, access.write);
  }

  const Scop& scop_;
  int index_;
  Region region_;
  /// Of the parameters and arrays.
  std::set<std::string> names_;
  std::set<std::string> reserved_;
  /// By their numbers in the file.
  std::map<Int, int> arrays_;
  /// For each array, its accesses and its writes so far.
  std::vector<std::pair<int, int>> uses_;
  std::int64_t conflicts_ = 0;
};

/// The region's loops in their original order.
std::string plainLoops(const Region& region, Runtime& runtime) {
  const Plan plan;
  try {
    const Kernel kernel = lowered(region, {}, plan, {.isGuarded = false});
    CVariables variables(region, runtime);
    CLines lines("  ");
    Printer(region, plan, kernel, variables, runtime).print(kernel.code, lines);
    return withoutMarks(lines.text());
  } catch (const Unscannable& cause) {
    throw Error(region.location, std::string("cannot write these loops: ") + cause.what());
  } catch (const OutOfBudget&) {
    throw Error(region.location, "these loops are too intricate to write");
  }
}

std::string headOf(const Scop& scop, int index) {
  std::string text = "\n";
  for (int e = 0; e < count(scop.entries); ++e) text += definitionOf(scop, index, e);
  const std::string formals = "int " + join(scop.parameters, ", int ");
  return text + "\nvoid scop" + std::to_string(index + 1) + "(" +
         (scop.parameters.empty() ? "void" : formals) + ") {\n";
}

} // namespace

Analysis importDocument(const Document& document, const std::string& path) {
  std::vector<std::string> heads;
  for (int k = 0; k < count(document); ++k) {
    const Scop& scop = document[k];
    if (lowerCase(scop.language) != "c")
      throw Error(scop.location, "expected the language C; for " + shown(scop.language) +
                                     ", name the source file too");
    heads.push_back(headOf(scop, k));
  }
  Program program{.path = path};
  Runtime runtime({.source = join(heads, "")});
  for (int k = 0; k < count(document); ++k) {
    program.source += heads[k];
    Region region = RegionBuilder(document[k], k).run();
    const std::string loops = plainLoops(region, runtime);
    region.begin = std::ssize(program.source);
    region.end = region.begin + std::ssize(loops);
    program.source += loops + "}\n";
    if (!loops.empty()) program.regions.push_back(std::move(region));
  }
  const std::string helpers = runtime.definitions();
  program.source.insert(0, helpers);
  for (Region& region : program.regions) {
    region.begin += std::ssize(helpers) + 2;
    region.end += std::ssize(helpers) - 1;
  }
  numberStatements(program);
  Analysis analysis = analyse(std::move(program));
  for (Dependences& dependences : analysis.dependences) dependences.temporaries.clear();
  return analysis;
}

} // namespace polyloom::openscop
