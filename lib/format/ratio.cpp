#include "format/ratio.hpp"

#include "format/isl.hpp"
#include "support/encoding.hpp"
#include "support/ranges.hpp"
#include "support/text.hpp"

namespace polyloom {
namespace {

constexpr int greatestRatio = 1000;
constexpr int mostRatioNames = 16;
/// Each unit of a constant adds a piece, so a larger one becomes a parameter.
constexpr int greatestPlainConstant = 12;
constexpr int mostRatioTrials = 20'000;
constexpr std::int64_t alternativesBudget = 2'000'000;

/// A set or a map, over the parameters and then the indices.
struct BareRelation {
  std::vector<std::string> parameters;
  Tuple tuple;
  std::vector<Conjunction> domain = std::vector<Conjunction>(1);
  std::vector<Affine> image;
  /// The values of the last parameters, which stand for large constants.
  std::vector<Int> constants;

  [[nodiscard]] std::vector<std::string> names() const {
    std::vector<std::string> all = parameters;
    append(all, tuple.variables);
    return all;
  }
};

std::vector<std::string> readNewNames(Cursor& in, const std::vector<std::string>& taken) {
  std::vector<std::string> names;
  in.open("[");
  while (!in.sees("]")) {
    if (!names.empty()) in.expect(",");
    if (count(names) == mostRatioNames)
      in.fail("a list may have at most " + counted(mostRatioNames, "name"));
    if (contains(taken, in.nextName()) || contains(names, in.nextName())) in.expected("a new name");
    names.push_back(in.identifier("a name"));
  }
  in.close("]");
  return names;
}

std::vector<Affine> readAffineList(Cursor& in, const std::vector<std::string>& names) {
  std::vector<Affine> forms;
  do {
    const Location where = in.location();
    const Quasi value = readQuasi(in, names);
    if (!value.isAffine()) throw Error(where, "expected an affine sum, without 'floor' or 'mod'");
    if (count(forms) == mostRatioNames)
      throw Error(where, "a list may have at most " + counted(mostRatioNames, "sum"));
    forms.push_back(value.affine);
  } while (in.accept(","));
  return forms;
}

BareRelation readBareRelation(Cursor& in) {
  BareRelation bare;
  in.findLine();
  if (in.sees("%%")) in.fail("--ratio tiles a bare set or map, not a program");
  if (in.sees("[")) {
    bare.parameters = readNewNames(in, {});
    in.expect("->");
  }
  if (!in.sees("{")) in.expected("a set or an affine map, such as [n] -> { [i] : 0 <= i < n }");
  in.open("{");
  if (!in.sees("[")) bare.tuple.name = in.identifier("'['");
  bare.tuple.variables = readNewNames(in, bare.parameters);
  if (bare.tuple.variables.empty()) in.fail("expected an index to tile");
  const std::vector<std::string> names = bare.names();
  if (in.accept("->")) {
    in.open("[");
    bare.image = readAffineList(in, names);
    in.close("]");
  }
  const Location where = in.location();
  if (in.accept(":")) bare.domain = readFormula(in, names, {});
  for (const Conjunction& piece : bare.domain)
    for (const Constraint& constraint : piece)
      if (!constraint.value.isAffine() || constraint.value.size() > count(names))
        throw Error(where, "expected affine constraints, without 'floor', 'mod' or 'exists'");
  in.close("}");
  if (in.findLine()) in.expected("nothing after the set or map");
  return bare;
}

void nameLargeConstants(BareRelation& bare) {
  std::vector<Affine*> forms;
  for (Conjunction& piece : bare.domain)
    for (Constraint& constraint : piece) forms.push_back(&constraint.value.affine);
  for (Affine& value : bare.image) forms.push_back(&value);
  std::vector<Int>& constants = bare.constants;
  for (const Affine* form : forms)
    if (abs(form->constant()) > greatestPlainConstant && count(constants) < mostRatioNames)
      addOnce(constants, abs(form->constant()));
  const int first = count(bare.parameters);
  std::vector<int> places = consecutive(0, first);
  append(places, consecutive(first + count(constants), count(bare.tuple.variables)));
  for (Affine* form : forms) {
    *form = form->renumbered(places);
    const auto known = std::ranges::find(constants, abs(form->constant()));
    if (known == constants.end()) continue;
    form->set(first + static_cast<int>(known - constants.begin()), form->constant().sign());
    form->setConstant(0);
  }
  for (const Int& constant : constants) bare.parameters.push_back("c" + constant.str());
}

Matrix readAxes(const std::string& text, const std::vector<std::string>& indices) {
  if (text.empty()) return identityMatrix(count(indices));
  Cursor in(text, {"--axes", 1});
  Matrix axes;
  for (const Affine& axis : readAffineList(in, indices)) {
    if (!axis.constant().isZero()) throw Error({"--axes"}, "expected sums without a constant");
    Vector& row = axes.emplace_back(indices.size());
    for (int d = 0; d < count(row); ++d) row[d] = axis[d];
  }
  if (in.findLine()) in.expected("','");
  const auto back = axes.size() == indices.size() ? inverse({axes}) : std::nullopt;
  if (!back || back->denominator != 1)
    throw Error({"--axes"}, "expected one sum for each index, with a determinant of 1 or -1");
  return axes;
}

std::vector<Ratio> stretched(std::vector<Ratio> ratios, int dims, const std::string& option,
                             const Location& where) {
  if (count(ratios) > dims)
    throw Error(where, option + " has " + counted(count(ratios), "number") + ", for " +
                           counted(dims, "dimension"));
  ratios.resize(dims, ratios.empty() ? Ratio() : Ratio(ratios.back()));
  return ratios;
}

RatioTask ratioTaskOf(const BareRelation& bare, const RatioOptions& options,
                      const Location& where) {
  const std::vector<std::string> names = bare.names();
  RatioTask task{count(bare.parameters),
                 Set(count(names)),
                 stretched(options.ratios, count(bare.tuple.variables), "--ratio", where),
                 readAxes(options.axes, bare.tuple.variables),
                 bare.image,
                 stretched(options.imageRatios, count(bare.image), "--image-ratio", where),
                 options.merges};
  for (const Conjunction& condition : bare.domain) {
    for (const Constraint& constraint : condition)
      if (!task.sizeOf(constraint.value.affine, 0))
        throw Error(where, "the constraint " + writeCondition({constraint}, names) +
                               " mixes indices whose tiles have different sizes");
    Polyhedron piece(count(names));
    piece.add(condition);
    task.domain.add(std::move(piece));
  }
  for (int v = 0; v < count(task.image); ++v)
    if (const int size = task.imageRatios[v].size; task.sizeOf(task.image[v], size) != size)
      throw Error(where, "the value " + task.image[v].str(names) + " has tiles of size " +
                             options.names[size] + ", but uses an index whose tiles have another");
  Budget budget(alternativesBudget);
  task.domain = task.domain.disjoint(budget);
  return task;
}

std::string ratioTilingText(const RatioTiling& tiling, const RatioTask& task,
                            const BareRelation& bare, const RatioOptions& options) {
  Space space{options.names, {Tuple{bare.tuple.name}}};
  for (const auto& [parameter, size] : tiling.splits) {
    const std::string stem =
        bare.parameters[parameter] + (tiling.sizes > 1 ? "_" + options.names[size] : "");
    append(space.parameters, {stem + "_bl", stem + "_loc"});
  }
  for (int a = 0; a < count(task.axes); ++a)
    space.tuples[0].variables.push_back(
        (options.axes.empty() ? bare.tuple.variables[a] : "axis" + std::to_string(a + 1)) + "_bl");
  for (const std::string& index : bare.tuple.variables)
    space.tuples[0].variables.push_back(index + "_loc");
  const std::vector<std::string> names = islNames(space);
  const auto firstIndex = names.begin() + count(space.parameters);
  const std::string head = "[" + join({names.begin(), firstIndex}, ", ") + "] -> { " +
                           bare.tuple.name + "[" + join({firstIndex, names.end()}, ", ") + "]";
  std::string text;
  for (const RatioTiling::Piece& piece : tiling.pieces) {
    std::vector<std::string> values;
    values.reserve(piece.scaledBlocks.size());
    for (int v = 0; v < count(piece.scaledBlocks); ++v)
      values.push_back(
          floorDiv(Quasi(piece.scaledBlocks[v]), task.imageRatios[v].factor).str(names));
    for (const Affine& local : piece.locals) values.push_back(local.str(names));
    text += head + (values.empty() ? "" : " -> [" + join(values, ", ") + "]");
    text += " : " + writeCondition(piece.condition, names) + " }\n";
  }
  return text.empty() ? head + " : false }\n" : text;
}

} // namespace

std::optional<std::vector<Ratio>> readRatios(const std::string& text,
                                             std::vector<std::string>& names) {
  std::vector<Ratio> ratios;
  for (std::size_t start = 0, end = 0; end != std::string::npos; start = end + 1) {
    end = text.find(':', start);
    const std::string_view word = trimmed(std::string_view(text).substr(start, end - start));
    const std::size_t digits = std::min(word.find_first_not_of("0123456789"), word.size());
    const Int factor = Int::parse(word.substr(0, digits)).value_or(1);
    const std::string name(digits == word.size() ? "b" : word.substr(digits));
    if (word.empty() || factor < 1 || factor > greatestRatio ||
        !std::ranges::all_of(name, isNameCharacter))
      return std::nullopt;
    addOnce(names, name);
    ratios.push_back({factor, static_cast<int>(std::ranges::find(names, name) - names.begin())});
  }
  return ratios;
}

bool isBareRelation(const InputFile& file) {
  const std::string text = plainText(file.name, file.contents);
  const auto namesFile = [&](std::string_view section) {
    return lowerCase(file.name).ends_with("." + std::string(section));
  };
  return !Cursor(text, {}).rest().starts_with("%%") && text.find("\n%%") == std::string::npos &&
         std::ranges::none_of(sectionNames(), namesFile);
}

std::string tiledText(const InputFile& file, const RatioOptions& options) {
  const std::string text = plainText(file.name, file.contents);
  const Location where{file.name, 1, 1};
  Cursor in(text, {file.name, 1});
  BareRelation bare = readBareRelation(in);
  nameLargeConstants(bare);
  try {
    const RatioTask task = ratioTaskOf(bare, options, where);
    Budget budget(mostRatioTrials);
    return ratioTilingText(tiledByRatio(task, budget), task, bare, options);
  } catch (const OutOfBudget&) {
    throw Error(where, "the tiling has too many pieces: at most " +
                           std::to_string(mostRatioTrials) + " are tried");
  }
}

} // namespace polyloom
