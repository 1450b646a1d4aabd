#include "fortran/directives.hpp"

namespace polyloom::fortran {
namespace {

std::optional<ir::Directive> directiveOf(const Construct& construct) {
  const Line& line = *construct.first;
  if (line.kind != Line::Kind::Directive || construct.is(Construct::Kind::Directed))
    return std::nullopt;
  return ir::parseDirective(line.text, line.offsetOf(0));
}

/// The place of the END directive that closes the one at `first`, if there is one.
std::optional<int> matchingEnd(const Constructs& block, int first, const std::string& name) {
  int depth = 0;
  for (int k = first; k < count(block); ++k) {
    const std::optional<ir::Directive> other = directiveOf(block[k]);
    if (!other || other->name != name) continue;
    depth += other->isEnd ? -1 : 1;
    if (depth == 0) return k;
  }
  return std::nullopt;
}

/// The constructs after a directive that belong to it: it governs those before `body`, and its END
/// directive, if it has one, is the last before `all`.
struct Extent {
  int body = 0;
  int all = 0;
};

Extent extentOf(const Constructs& block, int first, ir::Directive& directive) {
  if (directive.isEnd) directive.seal("an END directive that matches no other");
  if (directive.isEnd || directive.standsAlone() || directive.isDeclarative() ||
      directive.name == "section")
    return {first + 1, first + 1};
  if (directive.loops == 0) {
    if (const std::optional<int> end = matchingEnd(block, first, directive.name))
      return {*end, *end + 1};
    directive.seal("a directive without its END directive");
    if (directive.forks) return {count(block), count(block)};
  }
  int next = first + 1;
  for (; next < count(block) && block[next].first->kind != Line::Kind::Statement; ++next)
    directive.seal("lines between the directive and its loop");
  next = std::min(next + 1, count(block));
  const auto after = next < count(block) ? directiveOf(block[next]) : std::nullopt;
  return {next, after && after->isEnd && after->name == directive.name ? next + 1 : next};
}

} // namespace

Constructs withDirectivesGrouped(Constructs block) {
  constexpr int deepestDirective = 16;
  // The directives that are open, with the constructs that each has got so far.
  struct Open {
    Construct group;
    Extent extent;
  };
  std::vector<Open> open = {{{.blocks = {{}}}, {-1, -1}}};
  for (int k = 0; k < count(block); ++k) {
    std::optional<ir::Directive> directive = directiveOf(block[k]);
    Open& inner = open.back();
    inner.group.last = block[k].last;
    inner.group.sharesEnd = block[k].sharesEnd;
    if (k == inner.extent.body) {
      // An END SINGLE may have the clause COPYPRIVATE.
      if (!directive->obstacle.empty()) inner.group.directive->seal(directive->obstacle);
      append(inner.group.directive->reads, directive->reads);
    } else if (directive && count(open) <= deepestDirective) {
      Extent extent = extentOf(block, k, *directive);
      if (count(open) > 1 && extent.all > inner.extent.body)
        extent = {inner.extent.body, inner.extent.body};
      if (count(open) == deepestDirective) directive->seal("too many nested directives");
      open.push_back({std::move(block[k]), extent});
      Construct& group = open.back().group;
      group.kind = Construct::Kind::Directed;
      group.directive = std::make_shared<ir::Directive>(std::move(*directive));
      group.blocks.resize(1);
    } else {
      inner.group.blocks[0].push_back(std::move(block[k]));
    }
    while (open.back().extent.all == k + 1) {
      Construct group = std::move(open.back().group);
      open.pop_back();
      open.back().group.last = group.last;
      open.back().group.sharesEnd = group.sharesEnd;
      open.back().group.blocks[0].push_back(std::move(group));
    }
  }
  return std::move(open[0].group.blocks[0]);
}

} // namespace polyloom::fortran
