#include "format/explain.hpp"

#include "support/text.hpp"

namespace polyloom {
namespace {

/// What the node does, if that is more than to order instances.
std::string summaryOf(const Node& node) {
  if (node.kind == Node::Kind::Pack) return node.expression + " is packed in " + node.name;
  if (node.kind == Node::Kind::Hold) return node.expression + " is held in " + node.name;
  if (node.kind != Node::Kind::Loop) return "";
  if (node.mode == Node::Mode::Parallel) return "loop " + node.name + " runs on threads";
  if (node.mode == Node::Mode::Vector) return "loop " + node.name + " runs in vector lanes";
  return "";
}

/// `S1 (line 12), S2 (line 14)`.
std::string statementsText(const Region& region, const Node& part) {
  std::vector<std::string> names;
  names.reserve(part.members.size());
  for (const auto& [s, condition] : part.members)
    names.push_back(region.statements[s].name() + " (line " +
                    std::to_string(region.statements[s].line) + ")");
  return join(names, ", ");
}

std::string explainBelow(const Region& region, const Node& parent, int indent) {
  const std::string lineStart = "\n" + std::string(indent, ' ');
  std::string text;
  for (const Node& node : parent.children) {
    const bool isPart = node.kind == Node::Kind::Part;
    const std::string below = explainBelow(region, node, isPart ? indent + 2 : indent);
    std::string line = summaryOf(node);
    if (isPart && !(below.empty() && node.note.empty())) line = statementsText(region, node);
    if (!node.note.empty()) line += (line.empty() ? "" : ": ") + node.note;
    if (!line.empty()) text += lineStart + line;
    text += below;
  }
  return text;
}

} // namespace

std::string explain(const Region& region, const Plan& plan) {
  const std::string note = plan.tree.note.empty() ? "" : ": " + plan.tree.note;
  if (plan.keepsOriginal) return diagnostic(region.location, "note", "kept as it was" + note);
  std::string text =
      diagnostic(region.location, "note",
                 "new loops for " + counted(count(region.statements), "statement") + note);
  const std::string steps = explainBelow(region, plan.tree, 2);
  text += steps.empty() ? "\n  on one thread" : steps;
  if (plan.leastWork > 0)
    text += "\n  with fewer than " + counted(plan.leastWork, "operation") + ", the original runs";
  return text;
}

} // namespace polyloom
