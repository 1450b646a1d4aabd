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
        variables_(guard.variables), runtime_(guard.variables.runtime()), printer_(guard.printer),
        lines_(lines), safe_(guard.safe), list_("&" + runtime_.own("used")),
        shapes_(runtime_.own("shapes")) {}

  void write() {
    const std::string arrays = std::to_string(kernel_.footprints.size());
    lines_.add("struct " + runtime_.use("shape") + " " + shapes_ + "[" + arrays + "];");
    lines_.enter("if (" + safe_ + ") {");
    std::vector<std::string> names;
    if (!kernel_.probes.isEmpty()) {
      lines_.comment("the range of the subscripts that depend on data");
      printer_.declare(kernel_.probes, names, lines_);
      for (const Code& part : kernel_.probes.children) printer_.print(part, lines_);
    }
    lines_.comment("What is written must overlap nothing else, and rows not each other.");
    lines_.add("struct " + runtime_.use("spans") + " " + runtime_.own("used") +
               " = {0, 0, 0, 0, 0};");
    for (const Footprint& footprint : kernel_.footprints) measure(footprint);
    for (const Footprint& footprint : kernel_.footprints)
      for (const int twin : footprint.twins) allowSame(footprint.array, twin);
    lines_.add(safe_ + " = " + call("apart", {list_, shapes_, arrays, mostSorted()}));
    lines_.leave("}");
    for (const std::string& name : names) variables_.release(name);
  }

  void openJournals() {
    lines_.comment("Some reads are checked in the loops. If one fails, the stores are undone.");
    for (const int a : kernel_.journalled) {
      // An array that no instance touches has no footprint.
      const bool isUsed = std::ranges::count(kernel_.footprints, a, &Footprint::array) > 0;
      lines_.add("const struct " + runtime_.use("journal") + " " + journalName(runtime_, a) +
                 " = " +
                 (isUsed ? call("open_journal", {"&" + safe_, "&" + shapeOf(a),
                                                 "sizeof(" + region_.arrays[a].type.spelling + ")"})
                         : "{0, 0, 0, 0, 0};"));
    }
    for (const int a : kernel_.fenced) {
      const Array& array = region_.arrays[a];
      std::string fence = "-1UL / 2";
      for (const int written : kernel_.journalled)
        fence =
            runtime_.use("fence") + "(" +
            join({journalName(runtime_, written), array.address, array.strides[0], fence}, ", ") +
            ")";
      lines_.add(join({"const unsigned long", runtime_.own("fence" + std::to_string(a)), "=", safe_,
                       "?", fence, ": 0;"},
                      " "));
    }
    for (const int a : kernel_.restored) {
      const std::string& scalar = region_.arrays[a].element;
      lines_.add(join(
          {"__typeof__(", scalar, ") const ", journalName(runtime_, a), " = ", scalar, ";"}, ""));
    }
  }

  void closeJournals() {
    for (const int a : kernel_.journalled)
      lines_.add(call("close_journal", {safe_, journalName(runtime_, a)}));
    for (const int a : kernel_.restored)
      lines_.add("if (!" + safe_ + ") " + region_.arrays[a].element + " = " +
                 journalName(runtime_, a) + ";");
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
    lines_.add(call("describe", {list_, "&" + shapeOf(footprint.array), boxOf(footprint)}));
    const int last = array.tableDims - 1;
    const auto addressOf = [&](const Action& row) {
      return filledIn(array.address, array.tableDims, [&](int k, bool) {
        return k == last ? Phrase{runtime_.own("row")} : variables_.wideValue(row.indices[k]);
      });
    };
    // The pointers between two that the original reads are in the same table.
    if (last >= 0 && !footprint.probed.empty())
      return lines_.add(call(
          "note_rows", {list_, found(footprint, 0, 0), found(footprint, 0, 1), addressOf({})}));
    const Printer::StatementWriter note = [&](const Action& row, Lines& lines) {
      lines.add(last < 0 ? call("note", {list_, addressOf(row), "0", "1"})
                         : call("note_rows",
                                {list_, variables_.value(row.indices[last]).text,
                                 variables_.value(row.indices.back()).text, addressOf(row)}));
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

  /// The least (`side` 0) or greatest (1) of `limit` and of what the probes found for subscript
  /// `d`.
  [[nodiscard]] std::string found(const Footprint& footprint, int d, int side,
                                  const std::string& limit = "") const {
    std::vector<std::string> values;
    for (const int buffer : footprint.probed[d]) values.push_back(printer_.nameOf(buffer + side));
    if (!limit.empty()) values.push_back(limit);
    return values.size() == 1 ? values[0] : variables_.folded(side == 0 ? "min" : "max", values);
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
    const bool isProbed = !footprint.probed.empty() && array.tableDims == 0;
    for (int d = 0; d < array.rank && isProbed; ++d) {
      const bool hasLimits = !footprint.lower.empty();
      if (hasLimits && (footprint.lower[d].empty() || footprint.upper[d].empty()))
        throw Unscannable("no bound is found for " + array.name);
      add({array.strides[d],
           found(footprint, d, 0, hasLimits ? variables_.lower(footprint.lower[d]) : ""),
           found(footprint, d, 1, hasLimits ? variables_.upper(footprint.upper[d]) : ""), "1"});
    }
    for (int d = 0; d < count(footprint.lower) && !isProbed; ++d) {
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
  Variables& variables_;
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
  if (guard.kernel.isTentative) OverlapTest(guard, lines).openJournals();
}

void undoIfAbandoned(const Guard& guard, Lines& lines) {
  OverlapTest(guard, lines).closeJournals();
}

} // namespace polyloom
