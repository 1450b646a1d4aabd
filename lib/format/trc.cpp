#include "format/sections.hpp"

#include "format/conditions.hpp"
#include "format/names.hpp"

namespace polyloom {
namespace {

class TrcReader {
public:
  TrcReader(const Section& trc, Language language) : in_(trc.cursor()), language_(language) {
    in_.findLine();
  }

  Mapping read(const Region& region) {
    Mapping mapping;
    for (int s = 0; s < count(region.statements); ++s)
      append(mapping.portions, readPieces(region, s));
    if (count(mapping.portions) == count(region.statements)) mapping.portions.clear();
    return mapping;
  }

  void expectEnd() const {
    if (!in_.atLineEnd()) in_.expected("nothing after the last statement");
  }

private:
  /// The number of the statement that the next line is about, if it is well formed so far.
  [[nodiscard]] std::optional<int> nextSubject() const {
    Cursor ahead = in_;
    ahead.until("=");
    return ahead.accept("=") ? nextStatementNumber(ahead) : std::nullopt;
  }

  std::vector<Portion> readPieces(const Region& region, int index) {
    const Statement& statement = region.statements[index];
    Divider divider(region, index);
    std::vector<Portion> portions;
    Location last;
    do {
      if (!portions.empty()) ++furtherPieces_;
      last = in_.location();
      portions.push_back(readPiece(region, index, divider));
      in_.expectLineEnd();
      in_.findLine();
    } while (!in_.atLineEnd() &&
             (nextSubject() ? nextSubject() == statement.number : divider.someLeft().has_value()));
    if (const auto missing = divider.someLeft())
      throw Error(last, "expected a piece for " + *missing);
    return portions;
  }

  Portion readPiece(const Region& region, int index, Divider& divider) {
    const Statement& statement = region.statements[index];
    const std::string id = std::to_string(statement.number + furtherPieces_);
    if (!in_.accept(id)) in_.expected("a line " + id + " = " + instanceText(region, statement));
    in_.expect("=");
    in_.expect(statement.name());
    const std::vector<std::string> names = readCounters(in_, region, statement);
    const Location where = in_.location();
    const Condition condition = readIf(in_, language_, region, names, divider);
    if (const auto shared = divider.someTaken(condition))
      throw Error(where, "expected disjoint pieces, but an earlier one also has " + *shared);
    std::vector<Portion> portions = divider.take(condition, where);
    if (count(portions) > 1)
      throw Error(where, "expected the same opaque conditions on each side of 'or'");
    return portions.empty() ? Portion{index, {}} : std::move(portions.front());
  }

  Cursor in_;
  Language language_;
  int furtherPieces_ = 0;
};

} // namespace

std::string writeTrc(const Program& source, const std::vector<Mapping>& mappings) {
  std::string text;
  int furtherPieces = 0;
  for (int r = 0; r < count(source.regions); ++r) {
    const Region& region = source.regions[r];
    int before = -1;
    for (const Portion& portion : portionsOf(region, mappings[r])) {
      if (std::exchange(before, portion.statement) == portion.statement) ++furtherPieces;
      const Statement& statement = region.statements[portion.statement];
      text += std::to_string(statement.number + furtherPieces) + " = " +
              instanceText(region, statement) + writeIf(region, portion) + "\n";
    }
  }
  return text;
}

std::vector<Mapping> readTrc(const Section& trc, const Program& source) {
  TrcReader reader(trc, source.language);
  auto mappings = listOf(source.regions, [&](const Region& region) { return reader.read(region); });
  reader.expectEnd();
  return mappings;
}

} // namespace polyloom
