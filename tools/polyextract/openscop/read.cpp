#include "openscop/document.hpp"

#include "format/isl.hpp"
#include "format/sections.hpp"
#include "support/encoding.hpp"
#include "support/text.hpp"

namespace polyloom::openscop {
namespace {

constexpr int mostEntries = 2048;
constexpr int mostRelations = 10'000;
constexpr int mostExtensions = 1000;
constexpr int mostParts = 256;
constexpr int mostRows = 2000;
constexpr int mostLocals = 200;

using RelationKind = Relation::Kind;

/// Moves past blank lines, and past the reports that Clan mixes into its output.
bool findContent(Cursor& in) {
  while (in.findLine() && in.sees("[Clan]")) in.until("");
  return in.findLine();
}

/// The names up to the end of `in`.
std::vector<std::string> readNames(Cursor in) {
  std::vector<std::string> names;
  while (in.findLine()) {
    if (count(names) == mostParameters)
      in.fail("a scop may have at most " + counted(mostParameters, "parameter"));
    if (contains(names, in.nextName())) in.expected("a name that is not yet taken");
    names.push_back(in.identifier("the name of a parameter"));
  }
  return names;
}

void readBodyOf(Entry& entry, const Extension& extension, int depth) {
  Cursor in = extension.cursor();
  in.findLine();
  if (extension.name == "extbody") {
    for (int k = 2 * in.natural("the number of accesses", mostRelations); k > 0; --k) {
      in.findLine();
      in.number("a place in the body", -1, INT32_MAX);
    }
    in.findLine();
  }
  const Location where = in.location();
  const int iterators = in.natural("the number of iterators", mostTargetLoops);
  if (iterators != depth)
    throw Error(where, "expected " + counted(depth, "iterator") + ", as in the domain");
  entry.iterators.clear();
  while (count(entry.iterators) < iterators) {
    in.findLine();
    if (contains(entry.iterators, in.nextName())) in.expected("a name that is not yet taken");
    entry.iterators.push_back(in.identifier("the name of an iterator"));
  }
  while (in.findLine()) entry.body.append(in.until("")) += '\n';
}

class Reader {
public:
  explicit Reader(const InputFile& file)
      : text_(plainText(file.name, file.contents)), in_(text_, {file.name, 1}) {}

  Document read() {
    Document document;
    while (findContent(in_)) document.push_back(readScop());
    return document;
  }

private:
  /// Lines mean nothing, except within a matrix.
  Cursor& next() {
    in_.findLine();
    return in_;
  }

  Scop readScop() {
    Scop scop{.location = in_.location()};
    in_.expect("<OpenScop>");
    scop.language = next().identifier("a language");
    parameters_ = -1;
    if (!next().sees("CONTEXT")) in_.expected("'CONTEXT'");
    scop.context = readRelation();
    require(scop.context, scop.context.inputs + scop.context.outputs == 0, "parameters alone");
    scop.parameters = inventedNames("p", parameters_);
    if (next().natural("whether the parameters have names,", 1) == 1) {
      const Extension names = readExtension();
      if (names.name == "strings") scop.parameters = readNames(names.cursor());
      if (count(scop.parameters) != parameters_)
        throw Error(names.location,
                    "expected " + counted(parameters_, "name") + ", as in the context");
    }
    for (int k = next().natural("a number of statements", mostEntries); k > 0; --k)
      scop.entries.push_back(readEntry());
    while (!next().accept("</OpenScop>")) {
      if (!in_.sees("<") || in_.sees("<OpenScop>")) in_.expected("an extension or '</OpenScop>'");
      scop.extensions.push_back(readExtension());
    }
    return scop;
  }

  static void require(const Relation& relation, bool holds, const std::string& what) {
    if (!holds) throw Error(relation.location, "expected a relation with " + what);
  }

  static void add(Entry& entry, Relation relation) {
    const RelationKind kind = relation.kind;
    if (kind == RelationKind::Undefined) return;
    if (kind >= RelationKind::Read) {
      require(relation, relation.outputs > 0, "an output for the array");
      require(relation, relation.outputs <= highestRank + 1,
              "at most " + counted(highestRank, "subscript"));
      return entry.accesses.push_back(std::move(relation));
    }
    std::optional<Relation>& own = kind == RelationKind::Domain ? entry.domain : entry.scattering;
    if (own || kind == RelationKind::Context)
      throw Error(relation.location, "expected one domain, one scattering and accesses");
    own = std::move(relation);
  }

  Entry readEntry() {
    Entry entry{.location = next().location()};
    for (int k = in_.natural("a number of relations", mostRelations); k > 0; --k)
      add(entry, readRelation());
    const int depth = entry.domain ? entry.domain->outputs : 0;
    const std::string inputs = counted(depth, "input") + ", one for each iterator";
    if (entry.domain) require(*entry.domain, entry.domain->inputs == 0, "no input");
    if (entry.scattering) require(*entry.scattering, entry.scattering->inputs == depth, inputs);
    for (const Relation& access : entry.accesses) require(access, access.inputs == depth, inputs);

    for (int k = next().natural("a number of extensions", mostExtensions); k > 0; --k)
      entry.extensions.push_back(readExtension());
    entry.iterators = inventedNames("i", depth);
    const Extension* body = findExtension(entry.extensions, "body");
    if (body == nullptr) body = findExtension(entry.extensions, "extbody");
    if (body != nullptr) readBodyOf(entry, *body, depth);
    return entry;
  }

  Relation readRelation() {
    Relation relation{.location = next().location()};
    relation.kind = static_cast<RelationKind>(in_.expectOneOf(relationWords));
    // A number alone on its line counts the parts of a union.
    Cursor ahead = next();
    ahead.digits("the size of a matrix");
    const int parts =
        ahead.atLineEnd() ? static_cast<int>(in_.number("a number of parts", 1, mostParts)) : 1;
    for (int k = 0; k < parts; ++k) readPart(relation);
    return relation;
  }

  void readPart(Relation& relation) {
    const Location where = next().location();
    const int rows = in_.natural("a number of rows", mostRows);
    const int columns = in_.natural("a number of columns");
    const int outputs = in_.natural("a number of outputs", mostTargetLoops);
    const int inputs = in_.natural("a number of inputs", mostTargetLoops);
    const int locals = in_.natural("a number of local variables", mostLocals);
    const int parameters = in_.natural("a number of parameters", mostParameters);
    in_.expectLineEnd();
    const int dims = parameters + inputs + outputs;
    if (parameters_ < 0) parameters_ = parameters;
    if (columns != dims + locals + 2)
      throw Error(where, "expected " + counted(dims + locals + 2, "column") +
                             ", two more than the dimensions, but found " +
                             std::to_string(columns));
    if (parameters != parameters_)
      throw Error(where, "expected " + counted(parameters_, "parameter") + ", as in the context");
    if (relation.points.pieces().empty()) {
      relation.inputs = inputs;
      relation.outputs = outputs;
      relation.points = Set(dims);
    }
    if (inputs != relation.inputs || outputs != relation.outputs)
      throw Error(where, "expected the same inputs and outputs in all parts of a union");

    std::vector<int> variables = consecutive(parameters + inputs, outputs);
    append(variables, consecutive(parameters, inputs));
    append(variables, consecutive(dims, locals));
    append(variables, consecutive(0, parameters));
    System system;
    for (int r = 0; r < rows; ++r) {
      const bool isInequality = next().natural("the kind of a constraint,", 1) == 1;
      Affine& row = (isInequality ? system.inequalities : system.equalities).emplace_back();
      for (const int v : variables) row.set(v, readInteger(in_, "a coefficient"));
      row.setConstant(readInteger(in_, "a constant"));
      in_.expectLineEnd();
    }
    relation.points.addUnchecked({dims, std::move(system)});
  }

  Extension readExtension() {
    next().expect("<");
    Extension extension{.name = in_.identifier("the name of an extension")};
    in_.expect(">");
    extension.location = in_.location();
    const std::string closing = "</" + extension.name + ">";
    const std::string_view rest = in_.rest();
    const std::size_t length = rest.find(closing);
    if (length == std::string_view::npos) in_.fail("expected " + shown(closing) + " further on");
    extension.text = rest.substr(0, length);
    Location after = extension.location;
    after.line += static_cast<int>(std::ranges::count(extension.text, '\n'));
    in_ = Cursor(rest.substr(length + closing.size()), after);
    return extension;
  }

  std::string text_;
  Cursor in_;
  /// Of the current scop; negative until its context is read.
  int parameters_ = -1;
};

} // namespace

std::vector<std::string> inventedNames(const std::string& stem, int length) {
  std::vector<std::string> names;
  for (int k = 1; k <= length; ++k) names.push_back(stem + std::to_string(k));
  return names;
}

std::string_view firstContent(std::string_view text) {
  Cursor in(withoutByteOrderMark(text), {});
  findContent(in);
  return in.rest();
}

bool isDocument(const InputFile& file) {
  return firstContent(file.contents).starts_with("<OpenScop>");
}

Document readDocument(const InputFile& file) {
  return Reader(file).read();
}

} // namespace polyloom::openscop
