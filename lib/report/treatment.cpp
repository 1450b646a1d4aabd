#include "report/treatment.hpp"

#include "deps/staging.hpp"

namespace polyloom {
namespace {

using Words = std::vector<std::string>;

/// The names of the loops around the instances of one statement, by how the code runs them.
struct WrittenLoops {
  Words onThreads, inLanes, jammed;

  /// Returns whether `code` runs an instance.
  bool gather(const Code& code, int statement) {
    bool runs = code.kind == Code::Kind::Statement && code.action.statement == statement;
    for (const Code& child : code.children) runs = gather(child, statement) || runs;
    if (!runs || (code.kind != Code::Kind::Loop && code.kind != Code::Kind::Cover)) return runs;
    if (code.loop.isOnThreads()) addOnce(onThreads, code.loop.name);
    if (code.loop.mode == Node::Mode::Vector) addOnce(inLanes, code.loop.name);
    if (code.kind == Code::Kind::Loop && code.children.size() > 1) addOnce(jammed, code.loop.name);
    return true;
  }
};

/// Gathers from all the nodes that a statement passes, so that its pieces are told as one.
class Gatherer {
public:
  Gatherer(const Region& region, const Kernel& kernel, int statement)
      : region_(region), s_(statement), statement_(region.statements[statement]),
        names_(variableNames(region, statement_)) {
    written_.gather(kernel.code, statement);
  }

  void visit(const Node& node) {
    if (node.kind == Node::Kind::Part && !node.members.contains(s_)) return;
    const bool isBuffer = node.statement >= 0;
    if (isBuffer && node.statement == s_) noteBuffer(node);
    const std::size_t depth = outer_.size();
    if (node.kind == Node::Kind::Loop && node.values.contains(s_)) noteLoop(node);
    if (around_ == std::nullopt && !threads_.empty())
      around_ = Words(outer_.begin(), outer_.begin() + depth);
    if (!node.note.empty() && (!isBuffer || node.statement == s_)) addOnce(notes_, node.note);
    for (const Node& child : node.children) visit(child);
    outer_.resize(depth);
  }

  [[nodiscard]] Treatment treatment() const {
    Words sentences;
    const auto say = [&](const std::string& label, const Words& words, const char* separator) {
      if (!words.empty()) sentences.push_back(label + join(words, separator));
    };
    say("order: ", isReordered() ? order_ : Words(), ", ");
    say("tiles: ", tiles_, ", ");
    say("on threads: ", threads_, ", ");
    say("in vector lanes: ", lanes_, ", ");
    say("run together: ", jams_, ", ");
    say("packed: ", packed_, ", ");
    say("held in registers: ", held_, ", ");
    say("saved for the rest of a step: ", saved_, ", ");
    say("shape: ", notes_, "; ");
    return {sentences, !threads_.empty(), around_.value_or(Words())};
  }

private:
  /// Without the constant and the origins of tiles, which only line things up.
  [[nodiscard]] std::string direction(const Quasi& value) const {
    std::vector<Quasi> variables(std::max(value.size(), count(names_)));
    for (int v = 0; v < count(names_); ++v) variables[v] = Affine::variable(v);
    Quasi own = value.composed(variables);
    own.affine.setConstant(0);
    return own.str(names_);
  }

  /// Of a loop each of whose values stands for `unit` iterations.
  static std::string sizeText(const TileSize& size, const Int& unit) {
    if (size.ratio > 0) return (unit * size.ratio == 1 ? "" : (unit * size.ratio).str()) + "b";
    if (!size.isSet()) return unit.str();
    return (unit * size.least).str() + " to " + (unit * size.most).str() + " (chosen at run time)";
  }

  void noteLoop(const Node& loop) {
    const Quasi& value = loop.values.at(s_);
    if (value.size() <= region_.parameterCount()) return;
    const bool isPlain = value.isAffine() && !loop.size.isSet();
    std::string subject = isPlain ? direction(value) : loop.name;
    if (const bool isFloor = value.floors.size() == 1 && value.affine.isConstant();
        isFloor || (value.isAffine() && !isPlain)) {
      const std::string along = direction(isFloor ? value.floors[0].numerator : value);
      subject = "the tiles of " + along;
      if (!contains(tiled_, along))
        tiles_.push_back(along + " by " +
                         sizeText(loop.size, isFloor ? value.floors[0].divisor : 1));
      addOnce(tiled_, along);
    }
    const bool hasThreads = contains(written_.onThreads, loop.name);
    if (hasThreads && loop.mode == Node::Mode::Pipelined)
      addOnce(threads_, subject + " (as a pipeline)");
    if (isPlain) addOnce(order_, subject);
    if (hasThreads && (loop.mode == Node::Mode::Parallel || loop.mode == Node::Mode::Ordered))
      addOnce(threads_, subject);
    if (isPlain) outer_.push_back(subject.substr(subject[0] == '-' ? 1 : 0));
    if (contains(written_.inLanes, loop.name)) addOnce(lanes_, subject);
    if (loop.jam > 1 && contains(written_.jammed, loop.name))
      addOnce(jams_, std::to_string(loop.jam) + " iterations of " + subject);
  }

  void noteBuffer(const Node& node) {
    const bool holds = node.kind != Node::Kind::Pack;
    const Expr* kept = findExpression(region_, statement_, node.expression, holds);
    if (kept == nullptr) return;
    forEachExpr(*kept, [&](const Expr& part) {
      if (part.kind == Expr::Kind::Element && (&part == kept || !part.operands.empty()))
        addOnce(node.kind == Node::Kind::Save ? saved_
                : holds                       ? held_
                                              : packed_,
                region_.arrays[statement_.accesses[part.access].array].name);
    });
  }

  /// Whether the loops are other than the outer ones of the source.
  [[nodiscard]] bool isReordered() const {
    Words original;
    for (const Counter& counter : statement_.counters)
      original.push_back((counter.direction < 0 ? "-" : "") + counter.name);
    original.resize(order_.size());
    return order_ != original;
  }

  const Region& region_;
  int s_;
  const Statement& statement_;
  Words names_;
  WrittenLoops written_;
  /// The plain loops around the node that is visited, and those around the first threads.
  Words outer_;
  std::optional<Words> around_;
  Words order_, tiled_, tiles_, threads_, lanes_, jams_, packed_, held_, saved_, notes_;
};

} // namespace

Treatment treatmentOf(const Region& region, const Node& tree, const Kernel& kernel, int statement) {
  Gatherer gatherer(region, kernel, statement);
  for (const Node& node : tree.children) gatherer.visit(node);
  return gatherer.treatment();
}

} // namespace polyloom
