#include "emit/c/overlap.hpp"

#include "emit/spelling.hpp"
#include "lower/twins.hpp"
#include "model/cost_constants.hpp"
#include "support/text.hpp"

namespace polyloom {
namespace {

constexpr int maskBits = 64;

std::string maskOf(const std::vector<int>& arrays) {
  std::string digits;
  for (int digit = maskBits / 4 - 1; digit >= 0; --digit) {
    unsigned bits = 0;
    for (const int array : arrays)
      if (array % maskBits / 4 == digit) bits |= 1U << static_cast<unsigned>(array % 4);
    if (bits != 0 || !digits.empty()) digits += std::string_view("0123456789abcdef")[bits];
  }
  return digits.empty() ? "0" : "0x" + digits;
}

class OverlapTest {
public:
  OverlapTest(const Guard& guard, Lines& lines)
      : region_(guard.region), plan_(guard.plan), kernel_(guard.kernel),
        variables_(guard.variables), runtime_(variables_.runtime()), printer_(guard.printer),
        lines_(lines), safe_(guard.safe), list_("&" + runtime_.own("used")),
        shapes_(runtime_.own("shapes")) {}

  void write() {
    const std::string arrays = std::to_string(kernel_.footprints.size());
    lines_.enter("if (" + safe_ + ") {");
    lines_.comment("What is written must overlap nothing else, and rows not each other.");
    lines_.add("struct " + runtime_.use("shape") + " " + shapes_ + "[" + arrays + "];");
    lines_.add("struct " + runtime_.use("spans") + " " + runtime_.own("used") +
               " = {0, 0, 0, 0, 0};");
    for (const Footprint& footprint : kernel_.footprints) measure(footprint);
    for (const Footprint& footprint : kernel_.footprints)
      for (const int twin : footprint.twins) allowSame(footprint.array, twin);
    lines_.add(safe_ + " = " + call("apart", {list_, shapes_, arrays, mostSorted()}));
    lines_.leave("}");
  }

private:
  [[nodiscard]] std::string call(const std::string& routine,
                                 const std::vector<std::string>& arguments) const {
    return runtime_.use(routine) + "(" + join(arguments, ", ") + ");";
  }

  [[nodiscard]] std::string shapeOf(int array) const {
    const auto at = std::ranges::find(kernel_.footprints, array, &Footprint::array);
    return shapes_ + "[" + std::to_string(at - kernel_.footprints.begin()) + "]";
  }

  void measure(const Footprint& footprint) {
    const Array& array = region_.arrays[footprint.array];
    probe(footprint);
    lines_.add(call("describe", {list_, "&" + shapeOf(footprint.array), boxOf(footprint)}));
    const Printer::StatementWriter note = [&](const Action& row, Lines& lines) {
      const int last = array.tableDims - 1;
      const std::string address = filledIn(array.address, array.tableDims, [&](int k, bool) {
        return k == last ? Phrase{runtime_.own("row")} : variables_.wideValue(row.indices[k]);
      });
      lines.add(last < 0 ? call("note", {list_, address, "0", "1"})
                         : call("note_rows", {list_, variables_.value(row.indices[last]).text,
                                              variables_.value(row.indices.back()).text, address}));
    };
    printer_.printWith(note, footprint.rows, lines_);
  }

  /// Exempts two arrays from the test if they are one. Their pointers are read only if they are
  /// in use.
  void allowSame(int a, int b) {
    const auto startOf = [this](int array) {
      return "&" + std::string(baseOf(region_.arrays[array])) + "[0]";
    };
    std::vector<std::string> tests{shapeOf(a) + ".high_", shapeOf(b) + ".high_",
                                   "(const void*)" + startOf(a) + " == (const void*)" + startOf(b)};
    for (int d = region_.arrays[a].tableDims; d < region_.arrays[a].rank; ++d)
      tests.push_back(region_.arrays[a].strides[d] + " == " + region_.arrays[b].strides[d]);
    lines_.comment(region_.arrays[a].name + " may be " + region_.arrays[b].name + " itself.");
    lines_.add("if (" + join(tests, " && ") + ") " + shapeOf(a) + ".apart_ &= ~" + shapeOf(b) +
               ".self_;");
  }

  /// The number of rows that it pays to sort.
  [[nodiscard]] std::string mostSorted() const {
    const auto isTable = [this](const Footprint& footprint) {
      return region_.arrays[footprint.array].tableDims > 0;
    };
    if (plan_.leastWork == 0 || std::ranges::none_of(kernel_.footprints, isTable)) return "0x1p60";
    return "(" + variables_.operations(kernel_.work) + ") / " + std::to_string(cost::sortedRow);
  }

  /// The variable for the least or greatest value of a subscript that the probes find.
  [[nodiscard]] std::string found(const Footprint& footprint, int d, bool isGreatest) const {
    return runtime_.own((isGreatest ? "last" : "first") + std::to_string(footprint.array + 1) +
                        "_" + std::to_string(d));
  }

  void probe(const Footprint& footprint) {
    if (footprint.probes.empty()) return;
    const Array& array = region_.arrays[footprint.array];
    lines_.comment("the range of the subscripts of " + array.name);
    for (int d = 0; d < array.rank; ++d) {
      const bool hasLimits = !footprint.lower.empty();
      if (hasLimits && (footprint.lower[d].empty() || footprint.upper[d].empty()))
        throw Unscannable("no bound is found for " + array.name);
      lines_.add("long " + found(footprint, d, false) + " = " +
                 (hasLimits ? variables_.lower(footprint.lower[d]) : "__LONG_MAX__") + ", " +
                 found(footprint, d, true) + " = " +
                 (hasLimits ? variables_.upper(footprint.upper[d]) : "-__LONG_MAX__") + ";");
    }
    const Statements statements(region_, variables_);
    const Printer::StatementWriter widen = [&](const Action& action, Lines& lines) {
      const auto spelt = [&](int k) {
        return phrase(action.body.operands[k], statements.speller(action));
      };
      std::vector<std::string> tests;
      for (int k = array.rank; k < count(action.body.operands); ++k)
        tests.push_back(spelt(k).within(Precedence::LogicalAnd));
      lines.enter(tests.empty() ? "{" : "if (" + join(tests, " && ") + ") {");
      for (int d = 0; d < array.rank; ++d) {
        for (const bool isGreatest : {false, true}) {
          const std::string name = found(footprint, d, isGreatest);
          lines.add(join({name, " = ", runtime_.use(isGreatest ? "max" : "min"), "(", name, ", ",
                          spelt(d).within(Precedence::LogicalOr), ");"},
                         ""));
        }
      }
      lines.leave("}");
    };
    for (const Code& loops : footprint.probes) printer_.printWith(widen, loops, lines_);
  }

  /// The arguments of the routine `describe`, from the size on. An array with a subscript that is
  /// not known has a known size, which then stands for it.
  [[nodiscard]] std::string boxOf(const Footprint& footprint) const {
    const Array& array = region_.arrays[footprint.array];
    std::string size =
        array.rank == 0 && !array.size.empty() ? array.size : "sizeof(" + array.type.spelling + ")";
    std::vector<std::string> box;
    const auto add = [&box](const std::vector<std::string>& dimension) {
      box.push_back(join(dimension, ", "));
    };
    for (int d = 0; d < array.rank && !footprint.probes.empty(); ++d)
      add({array.strides[d], found(footprint, d, false), found(footprint, d, true), "1"});
    for (int d = 0; d < count(footprint.lower) && footprint.probes.empty(); ++d) {
      const std::string& stride = array.strides[array.tableDims + d];
      const Limit& lower = footprint.lower[d];
      const Limit& upper = footprint.upper[d];
      const bool isOpen = lower.empty() || upper.empty();
      if (isOpen && array.size.empty()) throw Unscannable("no bound is found for " + array.name);
      if (isOpen && (!footprint.isWritten || footprint.lower.size() == 1)) {
        size = array.size;
        box.clear();
        break;
      }
      add({stride, lower.empty() ? "0" : variables_.lower(lower),
           upper.empty() ? "(double)(" + array.size + ") / (" + stride + ") - 1"
                         : variables_.upper(upper),
           footprint.steps[d].str()});
    }
    return join({size, std::to_string(footprint.array), maskOf(footprint.apart),
                 footprint.isWritten ? "1" : "0", std::to_string(box.size()),
                 box.empty() ? "0" : runtime_.use("list") + "(double, " + join(box, ", ") + ")"},
                ", ");
  }

  const Region& region_;
  const Plan& plan_;
  const Kernel& kernel_;
  CVariables& variables_;
  Runtime& runtime_;
  Printer& printer_;
  Lines& lines_;
  const std::string& safe_;
  std::string list_;
  std::string shapes_;
};

} // namespace

void testOverlap(const Guard& guard, Lines& lines) {
  if (!guard.kernel.footprints.empty()) OverlapTest(guard, lines).write();
}

} // namespace polyloom
