// Random mappings of random nests, as a user would write them, against enumeration.

#include "format/names.hpp"
#include "format/sections.hpp"
#include "model/evaluate.hpp"
#include "samples.hpp"
#include "seeds.hpp"

#include <regex>

namespace polyloom {
namespace {

using oracle::Point;
using samples::Instance;

constexpr int largestSize = 4;
/// A multiple of every denominator.
constexpr int unit = 6;

/// A line of a `.sched` file.
struct Line {
  std::vector<Affine> rows;
  int denominator = 1;
  Conjunction condition;
  /// If it is not negative, the line also needs `{ x * x % 3 == 1 }` of this variable.
  int opaque = -1;

  [[nodiscard]] bool applies(const Point& point) const {
    return oracle::holds(condition, point) &&
           (opaque < 0 || point[opaque] * point[opaque] % 3 == 1);
  }
};

/// The original order with a few changes, so that many are legal and many are not.
Line randomLine(Dice& dice, const Region& region, const Statement& statement, int changes) {
  Line line{oracle::originalDate(region, statement)};
  for (; changes > 0 && !line.rows.empty(); --changes) {
    Affine& row = line.rows[dice.between(0, count(line.rows) - 1)];
    Affine& other = line.rows[dice.between(0, count(line.rows) - 1)];
    switch (dice.between(0, 6)) {
    case 0: std::swap(row, other); break;
    case 1: row = row + other; break;
    case 2: row *= dice.among({-1, 0, 2, 3}); break;
    case 3: row = row + dice.between(-2, 2); break;
    case 4: row = samples::randomAffine(dice, statement.domain.dims(), 2); break;
    case 5: line.denominator = dice.between(2, 3); break;
    default: line.rows.resize(dice.between(0, count(line.rows) - 1));
    }
  }
  return line;
}

class Trial {
public:
  Trial(Dice& dice, bool hasOpaqueLines) : hasOpaqueLines_(hasOpaqueLines) {
    analysis_ = analyse({.path = "nest.c", .regions = {samples::randomRegion(dice)}});
    // Without copies of temporaries, an order is legal exactly if it keeps every conflict's.
    analysis_.dependences[0].temporaries.clear();
    for (const Statement& statement : region().statements) {
      std::vector<Line>& lines = lines_.emplace_back();
      for (int left = dice.among({0, 0, 1, 2}); left >= 0; --left) {
        Line& line =
            lines.emplace_back(randomLine(dice, region(), statement, dice.among({0, 0, 1, 2})));
        if (left == 0) break;
        if (hasOpaqueLines && dice.chance(70)) line.opaque = dice.between(0, statement.depth());
        if (line.opaque < 0 || dice.chance(30))
          line.condition = samples::randomCondition(dice, statement.domain.dims());
        line.condition.resize(std::min(count(line.condition), 2));
      }
    }
  }

  /// Whether the mapping was accepted.
  bool check() const {
    SCOPED_TRACE(schedText());
    std::optional<Mapped> mapped;
    try {
      mapped = read({{"user.sched", schedText()}});
    } catch (const Error& error) {
      checkRefusal(error.what());
      return false;
    }
    const Program& target = mapped->target.program;
    const Mapped fromMatrices = read({{"k.trafo", writeTrafo(target, mapped->mappings)},
                                      {"k.qual", writeQual(target, mapped->mappings)},
                                      {"k.trc", writeTrc(analysis_.program, mapped->mappings)}});
    const Mapped back = read({{"k.sched", writeSched(analysis_.program, fromMatrices.mappings)}});
    for (int n = 0; n <= largestSize; ++n) {
      const std::vector<Instance> expected = orderAsWritten(n);
      checkLegal(expected, n);
      EXPECT_EQ(orderOf(*mapped, n), expected);
      EXPECT_EQ(orderOf(fromMatrices, n), expected);
      EXPECT_EQ(orderOf(back, n), expected);
    }
    return true;
  }

private:
  [[nodiscard]] const Region& region() const { return analysis_.program.regions[0]; }

  [[nodiscard]] Mapped read(const std::vector<InputFile>& files) const {
    return mappingsInForce(Stream(files), analysis_, false, false);
  }

  [[nodiscard]] std::string schedText() const {
    std::string text;
    for (int s = 0; s < count(lines_); ++s) {
      const std::vector<std::string> names = islNames(region(), region().statements[s]);
      for (const Line& line : lines_[s]) {
        std::vector<std::string> rows;
        rows.reserve(line.rows.size());
        for (const Affine& row : line.rows)
          rows.push_back("(" + row.str(names) + ")/" + std::to_string(line.denominator));
        text += instanceText(region(), region().statements[s]) + " -> [" + join(rows, ", ") + "]";
        if (&line != &lines_[s].back()) text += " if " + writeCondition(line.condition, names);
        if (line.opaque >= 0)
          text += " and { " + names[line.opaque] + " * " + names[line.opaque] + " % 3 == 1 }";
        text += "\n";
      }
    }
    return text;
  }

  static Point dateOf(const std::vector<Affine>& rows, std::int64_t denominator,
                      const Point& point) {
    constexpr int longest = 32;
    Point date(longest);
    for (int k = 0; k < count(rows); ++k)
      date.at(k) = oracle::valueAt(rows[k], point) * unit / denominator;
    return date;
  }

  [[nodiscard]] Point dateAsWritten(const Instance& instance) const {
    const Line& line = *std::ranges::find_if(
        lines_[instance.statement], [&](const Line& l) { return l.applies(instance.point); });
    return dateOf(line.rows, line.denominator, instance.point);
  }

  [[nodiscard]] std::vector<Instance> orderAsWritten(int n) const {
    std::multimap<Point, Instance> byDate;
    for (const Instance& instance : samples::instancesOf(region(), n))
      byDate.emplace(dateAsWritten(instance), instance);
    return valuesOf(byDate);
  }

  static std::vector<Instance> valuesOf(const std::multimap<Point, Instance>& byDate) {
    std::vector<Instance> order;
    order.reserve(byDate.size());
    for (const auto& [date, instance] : byDate) order.push_back(instance);
    return order;
  }

  /// The source instances that the target program runs.
  static std::vector<Instance> orderOf(const Mapped& mapped, int n) {
    const Region& target = mapped.target.program.regions[0];
    std::multimap<Point, Instance> byDate;
    for (const auto& [s, point] : samples::instancesOf(target, n)) {
      const Statement& piece = target.statements[s];
      if (piece.guard && !holdsAt(piece.guard->condition, {point.begin(), point.end()}).value())
        continue;
      const StatementMap& map = mapped.mappings[0].statements[s];
      byDate.emplace(dateOf(map.rows, map.denominator.small(), point),
                     Instance{piece.number - 1, point});
    }
    return valuesOf(byDate);
  }

  /// For each instance, the elements that it touches and whether it writes them.
  using Touches = std::map<Instance, std::map<std::pair<int, Point>, bool>>;

  [[nodiscard]] Touches touchesAt(int n) const {
    Touches touches;
    for (int s = 0; s < count(region().statements); ++s) {
      const Statement& statement = region().statements[s];
      for (const Access& access : statement.accesses) {
        for (const Point& point :
             oracle::IslSet(access.relation.intersected(statement.domain)).slice(n).points()) {
          const auto subscripts = point.begin() + statement.domain.dims();
          touches[{s, {point.begin(), subscripts}}][{access.array, {subscripts, point.end()}}] |=
              access.writes();
        }
      }
    }
    return touches;
  }

  static bool conflict(const Touches& touches, const Instance& a, const Instance& b) {
    return std::ranges::any_of(touches.at(a), [&](const auto& touch) {
      const auto other = touches.at(b).find(touch.first);
      return other != touches.at(b).end() && (touch.second || other->second);
    });
  }

  void checkLegal(const std::vector<Instance>& order, int n) const {
    const Touches touches = touchesAt(n);
    std::map<Instance, int> original;
    for (const Instance& instance : samples::instancesOf(region(), n))
      original.emplace(instance, count(original));
    for (int a = 0; a < count(order); ++a)
      for (int b = a + 1; b < count(order); ++b)
        ASSERT_FALSE(original[order[a]] > original[order[b]] &&
                     conflict(touches, order[a], order[b]))
            << "an illegal mapping was accepted";
  }

  static Instance instanceIn(const std::string& number, const std::string& counters, int n) {
    Instance instance{std::stoi(number) - 1, {n}};
    for (std::size_t at = 0; (at = counters.find('=', at)) != std::string::npos;)
      instance.point.push_back(std::stoi(counters.substr(++at)));
    return instance;
  }

  /// The pair in the message must be in conflict, and the mapping must reverse it.
  void checkRefusal(const std::string& message) const {
    static const std::regex pattern(
        R"(dependence on \w from S(\d)\w*\[(.*)\] to S(\d)\w*\[(.*)\] when n = (-?\d+))");
    SCOPED_TRACE(message);
    std::smatch parts;
    ASSERT_TRUE(std::regex_search(message, parts, pattern));
    if (hasOpaqueLines_ && message.find("a possible") != std::string::npos) return;
    const int n = std::stoi(parts[5]);
    const Instance source = instanceIn(parts[1], parts[2], n);
    const Instance target = instanceIn(parts[3], parts[4], n);
    const auto dateInSource = [&](const Instance& instance) {
      return dateOf(oracle::originalDate(region(), region().statements[instance.statement]), 1,
                    instance.point);
    };
    EXPECT_TRUE(conflict(touchesAt(n), source, target));
    EXPECT_LT(dateInSource(source), dateInSource(target));
    EXPECT_GT(dateAsWritten(source), dateAsWritten(target));
  }

  bool hasOpaqueLines_;
  Analysis analysis_;
  /// For each statement.
  std::vector<std::vector<Line>> lines_;
};

void checkTrials(int seeds, bool hasOpaqueLines) {
  std::map<bool, int> verdicts;
  forEachSeed(seeds, [&](Dice& dice) { ++verdicts[Trial(dice, hasOpaqueLines).check()]; });
  EXPECT_GT(verdicts[true], seeds / 5);
  EXPECT_GT(verdicts[false], seeds / 5);
}

TEST(Mappings, VerdictAndOrderAgreeWithEnumeration) {
  checkTrials(150, false);
}

TEST(Mappings, OpaqueConditionsAgreeWithEnumeration) {
  checkTrials(100, true);
}

} // namespace
} // namespace polyloom
