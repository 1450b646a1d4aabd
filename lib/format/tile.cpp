#include "format/sections.hpp"

#include "format/names.hpp"
#include "model/naming.hpp"
#include "support/text.hpp"

#include <array>

namespace polyloom {
namespace {

constexpr int deepestTree = 512;
constexpr int widestJam = 64;
constexpr int greatestMultiple = 1000;
constexpr std::array<std::string_view, 7> nodeWords = {"region", "loop", "part", "pack",
                                                       "hold",   "full", "save"};
constexpr std::array<std::string_view, 6> modeWords = {"serial",   "parallel",  "vector",
                                                       "unrolled", "pipelined", "ordered"};

/// What the text calls b: none of the region's own names.
std::string sizeName(const Region& region) {
  std::vector<std::string> taken;
  for (const Statement& statement : region.statements) append(taken, islNames(region, statement));
  return unusedName("b", taken);
}

std::string sizeText(const TileSize& size, const std::string& b) {
  if (size.ratio > 0)
    return " size " + (size.ratio > 1 ? std::to_string(size.ratio) + "*" : "") + b;
  if (size.most == 0) return "";
  return " size " + std::to_string(size.least) + " to " + std::to_string(size.most);
}

std::string noteText(const Node& node) {
  return node.note.empty() ? "" : "  # " + onOneLine(node.note);
}

/// The line of a node up to its braces, if it has any.
std::string headText(const Region& region, const Node& node, const std::string& b) {
  std::string word = wordFor(nodeWords, node.kind);
  if (node.kind == Node::Kind::Part) return word;
  if (node.kind == Node::Kind::Full) return word + " " + join(node.loops, ", ");
  if (node.kind == Node::Kind::Loop)
    return word + " " + node.name +
           (node.mode == Node::Mode::Serial ? "" : " " + wordFor(modeWords, node.mode)) +
           (node.isPadded ? " padded" : "") +
           (node.jam > 1 ? " jam " + std::to_string(node.jam) : "") + sizeText(node.size, b);
  const auto isPlain = [](char c) { return isPrintable(c) && c != '#' && c != '"'; };
  const std::string indices =
      node.kind == Node::Kind::Save ? "" : "[" + join(node.loops, ", ") + "]";
  return word + " " + node.name + indices + " = " + region.statements[node.statement].name() +
         ": " +
         (std::ranges::all_of(node.expression, isPlain) ? node.expression
                                                        : inQuotes(node.expression));
}

/// `more` names b, and the origins of the tiles around.
std::vector<std::string> entryTexts(const Region& region, const Node& node,
                                    const std::vector<std::string>& more) {
  const auto namesOf = [&](const Statement& statement) {
    std::vector<std::string> names = islNames(region, statement);
    append(names, more);
    return names;
  };
  std::vector<std::string> entries;
  for (const auto& [s, value] : node.values) {
    const Statement& statement = region.statements[s];
    entries.push_back(instanceText(region, statement) + " -> [" + value.str(namesOf(statement)) +
                      "]");
  }
  for (const auto& [s, condition] : node.members) {
    const Statement& statement = region.statements[s];
    entries.push_back(instanceText(region, statement));
    if (!condition.empty()) entries.back() += " : " + writeCondition(condition, namesOf(statement));
  }
  return entries;
}

void writeNode(const Region& region, const Node& node, int indent, std::vector<std::string> more,
               std::string& text) {
  const std::string margin(indent, ' ');
  const std::string head = margin + headText(region, node, more[0]);
  const std::vector<std::string> entries = entryTexts(region, node, more);
  const std::string line = head + " { " + join(entries, "; ") + " }";
  if (node.kind != Node::Kind::Loop && node.kind != Node::Kind::Part) {
    text += head + noteText(node) + "\n";
  } else if (count(line) <= lineWidth || count(entries) < 2) {
    text += line + noteText(node) + "\n";
  } else {
    const std::string lineBreak = "\n" + margin + "    ";
    text += head + " {" + noteText(node) + lineBreak + join(entries, ";" + lineBreak) + " }\n";
  }
  if (node.size.isSet()) more.push_back(islName(node.name));
  for (const Node& child : node.children) writeNode(region, child, indent + 2, more, text);
}

std::string settingsText(const Plan& plan, const std::string& b) {
  const auto line = [](const std::string& keyword, std::int64_t value) {
    return value == 0 ? "" : "  " + keyword + " " + std::to_string(value) + "\n";
  };
  return std::string(plan.keepsOriginal ? "  keep-original\n" : "") +
         (plan.reassociate ? "  reassociate\n" : "") + line("least-work", plan.leastWork) +
         line("least-parallel-work", plan.leastParallelWork) +
         line("vector-bits", std::int64_t{8} * plan.vectorBytes) +
         line("tile-size " + b, plan.tileSize);
}

class PlanReader {
public:
  PlanReader(Cursor& in, const Region& region) : in_(in), region_(region) {}

  Plan read(int index) {
    Plan plan;
    plan.tree.location = in_.location();
    if (!in_.accept("region")) in_.expected("'region " + std::to_string(index + 1) + "'");
    readRegionNumber(in_, index);
    plan.tree.note = endLine();
    while (readSetting(plan)) endLine();
    readChildren(plan.tree, -1, 0);
    return plan;
  }

private:
  /// Moves to the next line, and returns this one's comment.
  std::string endLine() {
    in_.expectLineEnd();
    std::string comment(in_.comment());
    in_.findLine();
    return comment;
  }

  bool readSetting(Plan& plan) {
    if (in_.accept("keep-original"))
      plan.keepsOriginal = true;
    else if (in_.accept("reassociate"))
      plan.reassociate = true;
    else if (in_.accept("least-work"))
      plan.leastWork = in_.number("a number of operations", 0, INT64_MAX);
    else if (in_.accept("least-parallel-work"))
      plan.leastParallelWork = in_.number("a number of operations", 0, INT64_MAX);
    else if (in_.accept("vector-bits"))
      plan.vectorBytes = readVectorWidth(in_);
    else if (in_.accept("tile-size"))
      readDefaultSize(plan);
    else
      return false;
    return true;
  }

  void readDefaultSize(Plan& plan) {
    sizeName_ = in_.identifier("a name for the size");
    plan.tileSize = static_cast<int>(in_.number("a size", 1, largestTileSize));
  }

  TileSize readSize(const Node& node) {
    if (node.isPadded || node.jam > 1 || node.mode == Node::Mode::Vector ||
        node.mode == Node::Mode::Unrolled)
      in_.fail("expected 'size' only on a loop that is plain, parallel or pipelined");
    const bool hasNumber = isDigit(in_.next());
    const int first = hasNumber ? static_cast<int>(in_.number("a size", 1, largestTileSize)) : 1;
    if (hasNumber && in_.accept("to"))
      return {.least = first,
              .most = static_cast<int>(in_.number("a size", first, largestTileSize))};
    if (sizeName_.empty()) in_.expected("'N to N', since the region has no tile-size");
    if (first > greatestMultiple)
      in_.fail("a ratio may be at most " + std::to_string(greatestMultiple));
    if (hasNumber) in_.expect("*");
    in_.expect(sizeName_);
    hasRatio_ = true;
    return {.ratio = first};
  }

  /// The indentation of the next node; -1 if the region has no more.
  [[nodiscard]] int nextIndentation() const {
    return in_.atLineEnd() || in_.sees("region") ? -1 : in_.indentation();
  }

  void readChildren(Node& parent, int parentIndentation, int depth) {
    const int indentation = nextIndentation();
    while (nextIndentation() > parentIndentation) {
      if (nextIndentation() != indentation)
        in_.fail("expected an indentation that matches one of the lines above");
      if (depth == deepestTree)
        in_.fail("a tree may be at most " + std::to_string(deepestTree) + " nodes deep");
      Node node = readNode();
      if (!parent.children.empty() &&
          (node.kind != Node::Kind::Part || parent.children.back().kind != Node::Kind::Part))
        throw Error(node.location, "expected more indentation: only parts can follow each other");
      const bool isLoop = node.kind == Node::Kind::Loop;
      if (isLoop) loops_.push_back(node.name);
      if (node.size.isSet()) origins_.push_back(islName(node.name));
      readChildren(node, indentation, depth + 1);
      if (node.size.isSet()) origins_.pop_back();
      if (isLoop) loops_.pop_back();
      parent.children.push_back(std::move(node));
    }
  }

  Node readNode() {
    Node node{.location = in_.location()};
    node.kind = static_cast<Node::Kind>(1 + in_.expectOneOf(std::span(nodeWords).subspan(1)));
    if (node.kind == Node::Kind::Loop)
      readLoop(node);
    else if (node.kind == Node::Kind::Part)
      readEntries(node);
    else if (node.kind == Node::Kind::Full)
      node.loops = readLoopNames();
    else
      readBuffer(node);
    node.note = endLine();
    return node;
  }

  void readLoop(Node& node) {
    if (contains(loops_, in_.nextName())) in_.expected("a name that no loop around this one has");
    node.name = in_.identifier("the name of the loop");
    node.mode = static_cast<Node::Mode>(in_.acceptOneOf(modeWords).value_or(0));
    node.isPadded = in_.accept("padded");
    if (in_.sees("jam") && node.mode != Node::Mode::Serial)
      in_.fail("expected 'jam' only on a serial loop");
    if (in_.accept("jam"))
      node.jam = static_cast<int>(in_.number("a number of iterations", 1, widestJam));
    if (in_.accept("size")) node.size = readSize(node);
    if (!in_.sees("{"))
      in_.expected("a mode such as 'parallel', then 'padded', then 'jam' or 'size', then '{'");
    readEntries(node);
  }

  void readEntries(Node& node) {
    in_.open("{");
    while (!in_.sees("}")) {
      readEntry(node);
      if (!in_.sees("}") && !in_.accept(";")) in_.expected("';' or '}'");
    }
    in_.close("}");
  }

  void readEntry(Node& node) {
    const int s = readStatement(in_, region_);
    if (node.values.contains(s) || node.members.contains(s))
      in_.fail("expected " + region_.statements[s].name() + " only once in these braces");
    std::vector<std::string> names = readCounters(in_, region_, region_.statements[s]);
    names.push_back(hasRatio_ && !contains(names, sizeName_) ? sizeName_ : "");
    for (const std::string& origin : origins_)
      names.push_back(contains(names, origin) ? "" : origin);
    if (node.kind == Node::Kind::Part) {
      node.members[s] = in_.accept(":") ? readConjunction(in_, names) : Conjunction();
      return;
    }
    in_.expect("->");
    in_.open("[");
    node.values[s] = readQuasi(in_, names);
    in_.close("]");
  }

  std::vector<std::string> readLoopNames() {
    std::vector<std::string> names;
    do {
      if (count(names) == deepestTree || contains(names, in_.nextName()))
        in_.expected("each loop only once");
      names.push_back(in_.identifier("the name of a loop"));
    } while (in_.accept(","));
    return names;
  }

  void readBuffer(Node& node) {
    node.name = in_.identifier("the name of the buffer");
    if (node.kind != Node::Kind::Save) {
      in_.open("[");
      if (!in_.sees("]")) node.loops = readLoopNames();
      in_.close("]");
    }
    in_.expect("=");
    node.statement = readStatement(in_, region_);
    in_.expect(":");
    if (in_.atLineEnd()) in_.expected("an expression of the statement");
    node.expression = in_.next() == '"' ? in_.string("an expression") : std::string(in_.until("#"));
  }

  Cursor& in_;
  const Region& region_;
  /// The names of the loops around the node being read.
  std::vector<std::string> loops_;
  /// Those of them that have a size.
  std::vector<std::string> origins_;
  std::string sizeName_;
  /// Whether a loop so far has a multiple of that size.
  bool hasRatio_ = false;
};

} // namespace

std::string writeTile(const Program& program, const std::vector<Plan>& plans) {
  std::string text;
  for (int r = 0; r < count(program.regions); ++r) {
    const Region& region = program.regions[r];
    if (r > 0) text += "\n";
    const std::string b = sizeName(region);
    text += "# line " + std::to_string(region.location.line) + "\nregion " + std::to_string(r + 1) +
            noteText(plans[r].tree) + "\n" + settingsText(plans[r], b);
    for (const Node& child : plans[r].tree.children) writeNode(region, child, 2, {b}, text);
  }
  return text;
}

std::vector<Plan> readTile(const Section& tile, const Program& program) {
  Cursor in = tile.cursor();
  in.findLine();
  std::vector<Plan> plans;
  plans.reserve(program.regions.size());
  for (const Region& region : program.regions)
    plans.push_back(PlanReader(in, region).read(count(plans)));
  if (!in.atLineEnd())
    in.expected("nothing more, since the program has " + counted(count(plans), "region"));
  return plans;
}

} // namespace polyloom
