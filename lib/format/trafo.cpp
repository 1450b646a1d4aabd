#include "format/sections.hpp"

#include "format/numbers.hpp"
#include "support/text.hpp"
#include "transform/spacetime.hpp"

namespace polyloom {
namespace {

using std::to_string;

std::string entriesText(const Vector& entries) {
  std::string text;
  for (const Int& entry : entries) text += " " + entry.str();
  return text;
}

std::string funcText(const RationalMatrix& matrix, int depth, int parameters) {
  std::string text = to_string(depth) + " " + to_string(parameters) + " " +
                     to_string(matrix.numerators.size()) + "  " + matrix.denominator.str();
  for (const Vector& row : matrix.numerators) text += "  " + entriesText(row);
  return text + "\n";
}

std::string usageText(const SpaceTime& spaceTime) {
  std::string text = "  " + to_string(spaceTime.isIndependent.size());
  for (const bool isIndependent : spaceTime.isIndependent) text += isIndependent ? " 1" : " 0";
  text += "  " + to_string(spaceTime.combinations.size());
  for (const auto& [rows, denominator] : spaceTime.combinations)
    text += "  " + to_string(rows.front().size()) + " " + denominator.str() + " " +
            entriesText(rows.front());
  return text + "\n";
}

/// Reads the parts of one statement's entries.
class EntryReader {
public:
  EntryReader(NumberReader& in, const Program& target, StatementPlace place)
      : in_(in), name_(target.regions[place.region].statements[place.index].name()),
        depth_(target.regions[place.region].statements[place.index].depth()),
        parameters_(target.regions[place.region].parameterCount()),
        width_(depth_ + parameters_ + 1) {}

  SpaceTime readMatrices() {
    in_.expect("the number after the id", 1, "as always");
    const auto [given, givenPlace] = readFunc("the inverse of " + name_);
    const auto [matrix, place] = readFunc("the matrix of " + name_);
    const std::optional<RationalMatrix> wanted = inverse(matrix);
    if (!wanted)
      throw Error(place, "the matrix of " + name_ + " is singular: expected independent rows");
    if (*wanted != given)
      throw Error(givenPlace, "wrong inverse for " + name_ + ": expected " +
                                  std::string(trimmed(funcText(*wanted, depth_, parameters_))));
    return {matrix, given};
  }

  void readUsage(SpaceTime& spaceTime) {
    const int length = in_.natural("the ulength of " + name_, mostTargetLoops);
    // For each dependent loop, the number of independent ones around it.
    std::vector<int> outer;
    for (int k = 0; k < length; ++k) {
      spaceTime.isIndependent.push_back(in_.natural("a usage entry of " + name_, 1) == 1);
      if (!spaceTime.isIndependent.back()) outer.push_back(k - count(outer));
    }
    if (length - count(outer) != depth_)
      in_.fail("expected " + counted(depth_, "one") + " in the usage of " + name_ +
               ", its n_vars, but found " + to_string(length - count(outer)));
    in_.expect("n_lincombs of " + name_, count(outer), "the number of zeros in its usage");
    for (const int loops : outer) spaceTime.combinations.push_back(readCombination(loops));
  }

private:
  RationalMatrix readEntries(int rows, const std::string& what) {
    RationalMatrix matrix{.denominator = in_.integer("the denominator of " + what)};
    const Location where = in_.location();
    if (matrix.denominator.sign() <= 0)
      in_.fail(std::string(matrix.denominator.isZero() ? "zero" : "negative") + " denominator in " +
               what + ": expected a positive one");
    matrix.numerators.resize(rows, Vector(width_));
    const std::string entryName = "an entry of " + what;
    for (Vector& row : matrix.numerators)
      for (Int& entry : row) entry = in_.integer(entryName);
    if (inLowestTerms(matrix).denominator != matrix.denominator)
      throw Error(where, "expected " + what + " in lowest terms");
    return matrix;
  }

  /// The matrix, made square, and where it starts.
  std::pair<RationalMatrix, Location> readFunc(const std::string& what) {
    in_.expect("n_vars of " + what, depth_, "the statement's depth");
    const Location where = in_.location();
    in_.expect("n_pars of " + what, parameters_, "the number of its region's parameters");
    const Int rows = in_.integer("n_rows of " + what);
    if (rows != depth_ && rows != width_)
      in_.fail("expected n_rows of " + what + " to be " + to_string(width_) + " or " +
               to_string(depth_) + ", but found " + rows.str());
    const RationalMatrix given = readEntries(static_cast<int>(rows.small()), what);
    RationalMatrix square = given;
    square.numerators.resize(depth_);
    square = madeSquare(std::move(square), width_);
    if (rows == width_ && square != given)
      throw Error(where, "expected the last " + counted(parameters_ + 1, "row") + " of " + what +
                             " to be the denominator times the identity");
    return {std::move(square), where};
  }

  RationalMatrix readCombination(int outerLoops) {
    const std::string what = "a lincomb of " + name_;
    in_.expect("n_coef of " + what, width_, "which is n_vars + n_pars + 1");
    const Location where = in_.location();
    RationalMatrix combination = readEntries(1, what);
    for (int k = outerLoops; k < depth_; ++k)
      if (!combination.numerators.front()[k].isZero())
        throw Error(where, "expected " + what + " to use outer loops only, but coefficient " +
                               to_string(k + 1) + " is an inner loop's");
    return combination;
  }

  NumberReader& in_;
  std::string name_;
  int depth_;
  int parameters_;
  int width_;
};

} // namespace

std::string writeTrafo(const Program& target, const std::vector<Mapping>& mappings) {
  const std::map<int, StatementPlace> places = statementsById(target);
  std::string matrices = to_string(places.size()) + "\n";
  std::string usages = matrices;
  for (const auto& [id, place] : places) {
    const int parameters = target.regions[place.region].parameterCount();
    const int depth = target.regions[place.region].statements[place.index].depth();
    const SpaceTime spaceTime =
        spaceTimeOf(mappings[place.region].statements[place.index], parameters, depth);
    matrices += to_string(id) + " 1\n" + funcText(spaceTime.inverse, depth, parameters) +
                funcText(spaceTime.matrix, depth, parameters);
    usages += to_string(id) + usageText(spaceTime);
  }
  return matrices + usages;
}

std::vector<Mapping> readTrafo(const Section& trafo, const Program& target) {
  NumberReader in(trafo, target);
  std::vector<std::tuple<int, StatementPlace, SpaceTime>> entries;
  for (int left = in.beginList(); left > 0; --left) {
    const auto [id, place] = in.id();
    entries.emplace_back(id, place, EntryReader(in, target, place).readMatrices());
  }
  std::vector<Mapping> mappings;
  mappings.reserve(target.regions.size());
  for (const Region& region : target.regions)
    mappings.push_back({std::vector<StatementMap>(region.statements.size())});
  in.expect("the count of usages", count(entries), "as for the matrices");
  for (auto& [id, place, spaceTime] : entries) {
    const Region& region = target.regions[place.region];
    in.expect("the id of this usage", id, "in the order of the matrices");
    EntryReader(in, target, place).readUsage(spaceTime);
    mappings[place.region].statements[place.index] = mapOf(spaceTime, region.parameterCount());
  }
  in.expectEnd();
  return mappings;
}

} // namespace polyloom
