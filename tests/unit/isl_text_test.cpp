// The notation for sets, against isl's own reader and writer.

#include "format/isl.hpp"
#include "samples.hpp"
#include "seeds.hpp"

#include <isl/set.h>

#include <sstream>

namespace polyloom {
namespace {

using oracle::IslSet;

/// What isl makes of `text`, without the name of the tuple.
IslSet readByIsl(const std::string& text) {
  isl_set* any = IslSet(Set(0)).copy();
  isl_set* set = isl_set_read_from_str(isl_set_get_ctx(any), text.c_str());
  isl_set_free(any);
  if (set == nullptr) throw std::runtime_error("isl cannot read " + text);
  return IslSet(isl_set_reset_tuple_id(set));
}

std::string refusal(const std::string& text) {
  try {
    readSet(text, {{"n"}, {{"S1", {"i"}}}});
  } catch (const Error& error) {
    return error.what();
  }
  return "accepted";
}

TEST(IslText, BothReadersGetBackWhatWasWritten) {
  forEachSeed(150, [](Dice& dice) {
    const Space space{{}, {{"S1", {"i", "floor", "e0"}}}};
    const Set set = samples::randomSet(dice, 3, dice.between(0, 3));
    const std::string text = writeSet(set, space);
    EXPECT_EQ(IslSet(readSet(text, space)), IslSet(set)) << text;
    EXPECT_EQ(readByIsl(text), IslSet(set)) << text;
  });
}

TEST(IslText, ReadsWhatIslWrites) {
  forEachSeed(150, [](Dice& dice) {
    const IslSet set(samples::randomSet(dice, 3, dice.between(0, 3)));
    std::ostringstream text;
    text << set;
    EXPECT_EQ(IslSet(readSet(text.str(), {{}, {{"", {"i", "j", "k"}}}})), set) << text.str();
  });
}

TEST(IslText, ConditionsKeepTheirMeaning) {
  forEachSeed(200, [](Dice& dice) {
    const std::vector<std::string> names = {"i", "j"};
    const Conjunction condition = samples::randomCondition(dice, 2);
    const std::string text = "{ [i, j] : not (" + writeCondition(condition, names) + ") }";
    EXPECT_EQ(IslSet(readSet(text, {{}, {{"", names}}})),
              IslSet(Set(Polyhedron(2))) - IslSet(Set(samples::polyhedronOf(2, condition))))
        << text;
  });
}

TEST(IslText, RefusalsSayWhereAndWhy) {
  EXPECT_EQ(refusal("{ S1[i] : i * n > 0 }"),
            "<set>:1:17: error: expected an affine expression, but found a product of variables");
  EXPECT_EQ(refusal("{ S1[i] : i < m }"), "<set>:1:15: error: expected a number, a parameter or a "
                                          "counter (n, i), but found 'm'");
  EXPECT_EQ(refusal("{ S1[i] : i mod 0 = 1 }"),
            "<set>:1:17: error: expected a positive divisor, but found 0");
  EXPECT_EQ(refusal("{ S1[i] : " + std::string(5000, '(')),
            "<set>:1:1210: error: brackets are nested more than 1200 deep");
}

} // namespace
} // namespace polyloom
