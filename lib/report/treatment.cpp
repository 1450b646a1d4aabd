#include "report/treatment.hpp"

#include "deps/staging.hpp"

namespace polyloom {
namespace {

using Words = std::vector<std::string>;

/// Gathers from all the nodes that a statement passes, so that its pieces are told as one.
class Gatherer {
public:
  Gatherer(const Region& region, int statement)
      : region_(region), s_(statement), statement_(region.statements[statement]),
        names_(variableNames(region, statement_)) {}

  void visit(const Node& node) {
    if (node.kind == Node::Kind::Part && !node.members.contains(s_)) return;
    const bool isBuffer = node.kind == Node::Kind::Pack || node.kind == Node::Kind::Hold;
    if (isBuffer && node.statement == s_) noteBuffer(node);
    if (node.kind == Node::Kind::Loop && node.values.contains(s_)) noteLoop(node);
    if (!node.note.empty() && (!isBuffer || node.statement == s_)) addOnce(notes_, node.note);
    for (const Node& child : node.children) visit(child);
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
    say("shape: ", notes_, "; ");
    return {sentences, !threads_.empty(), around_};
  }

private:
  /// Without the constant, which only lines statements up with each other.
  [[nodiscard]] std::string direction(Quasi value) const {
    value.affine.setConstant(0);
    return value.str(names_);
  }

  void noteLoop(const Node& loop) {
    const Quasi& value = loop.values.at(s_);
    if (value.size() <= region_.parameterCount()) return;
    std::string subject = value.isAffine() ? direction(value) : loop.name;
    if (value.floors.size() == 1 && value.affine.isConstant()) {
      const std::string along = direction(value.floors[0].numerator);
      subject = "the tiles of " + along;
      if (!contains(tiled_, along))
        tiles_.push_back(along + " by " + value.floors[0].divisor.str());
      addOnce(tiled_, along);
    }
    if (value.isAffine()) addOnce(order_, subject);
    if (loop.mode == Node::Mode::Parallel) addOnce(threads_, subject);
    if (threads_.empty() && value.isAffine())
      around_.push_back(subject.substr(subject[0] == '-' ? 1 : 0));
    if (loop.mode == Node::Mode::Vector) addOnce(lanes_, subject);
    if (loop.jam > 1) addOnce(jams_, std::to_string(loop.jam) + " iterations of " + subject);
  }

  void noteBuffer(const Node& node) {
    const bool holds = node.kind == Node::Kind::Hold;
    const Expr* kept = findExpression(region_, statement_, node.expression, holds);
    if (kept == nullptr) return;
    forEachExpr(*kept, [&](const Expr& part) {
      if (part.kind == Expr::Kind::Element && (&part == kept || !part.operands.empty()))
        addOnce(holds ? held_ : packed_,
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
  Words order_, around_, tiled_, tiles_, threads_, lanes_, jams_, packed_, held_, notes_;
};

} // namespace

Treatment treatmentOf(const Region& region, const Node& tree, int statement) {
  Gatherer gatherer(region, statement);
  for (const Node& node : tree.children) gatherer.visit(node);
  return gatherer.treatment();
}

} // namespace polyloom
