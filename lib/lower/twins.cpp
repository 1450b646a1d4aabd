#include "lower/twins.hpp"

namespace polyloom {
namespace {

constexpr std::int64_t flowBudget = 200'000;
/// The guard tells this many arrays apart.
constexpr int mostArrays = 64;

/// An access, by the numbers of its statement and of itself.
using Mention = std::pair<int, int>;

class TwinSearch {
public:
  TwinSearch(const Region& region, const Dependences& dependences)
      : region_(region), dependences_(dependences) {}

  [[nodiscard]] bool mayBeOne(int output, int input) const {
    const Array& a = region_.arrays[output];
    const Array& b = region_.arrays[input];
    if (a.rank == 0 || a.type != b.type || a.rank != b.rank || a.tableDims != b.tableDims ||
        a.element.substr(baseOf(a).size()) != b.element.substr(baseOf(b).size()))
      return false;
    std::vector<Mention> stores = mentionsOf(output);
    std::erase_if(stores, [this](const Mention& x) { return !accessOf(x).writes(); });
    const std::vector<Mention> loads = mentionsOf(input);
    return stores.size() == 1 && !loads.empty() && storesOnce(stores[0]) &&
           std::ranges::all_of(loads, [&](const Mention& x) { return precedes(x, stores[0]); });
  }

private:
  [[nodiscard]] const Access& accessOf(const Mention& mention) const {
    return region_.statements[mention.first].accesses[mention.second];
  }

  [[nodiscard]] std::vector<Mention> mentionsOf(int array) const {
    std::vector<Mention> found;
    for (int s = 0; s < count(region_.statements); ++s)
      for (int k = 0; k < count(region_.statements[s].accesses); ++k)
        if (accessOf({s, k}).array == array) found.emplace_back(s, k);
    return found;
  }

  [[nodiscard]] bool storesOnce(const Mention& store) const {
    return std::ranges::none_of(dependences_.memory, [&](const Dependence& x) {
      return x.isOutput && Mention(x.source, x.sourceAccess) == store;
    });
  }

  /// Whether `load` reads only what its own iteration is yet to store, in any legal order.
  [[nodiscard]] bool precedes(const Mention& load, const Mention& store) const {
    const Statement& from = region_.statements[load.first];
    const Statement& to = region_.statements[store.first];
    const auto subscripts = affineSubscripts(region_, accessOf(load));
    if (accessOf(load).writes() || accessOf(load).isReadInCall || !subscripts ||
        subscripts != affineSubscripts(region_, accessOf(store)) || !sharesLoops(from, to))
      return false;
    if (load.first != store.first) return feeds(load.first, store.first);
    bool isStored = false;
    return loadsFirst(to.body, load.second, store.second, isStored);
  }

  static bool sharesLoops(const Statement& a, const Statement& b) {
    return a.depth() == b.depth() && commonDepth(a, b) == a.depth() &&
           a.domain.pieces() == b.domain.pieces();
  }

  /// Whether `expr` evaluates the access `load` only before it assigns to `store`.
  static bool loadsFirst(const Expr& expr, int load, int store, bool& isStored) {
    if (expr.kind == Expr::Kind::For || expr.kind == Expr::Kind::DoWhile) return false;
    if (expr.kind == Expr::Kind::Element && expr.access == load && isStored) return false;
    const bool branches = expr.kind == Expr::Kind::If;
    const bool wasStored = isStored;
    for (int k = 0; k < count(expr.operands); ++k) {
      bool own = branches && k == 2 ? wasStored : isStored;
      if (!loadsFirst(expr.operands[k], load, store, own) || (branches && k == 0 && own))
        return false;
      isStored = isStored || own;
    }
    isStored = isStored || (expr.kind == Expr::Kind::Assign && expr.operands[0].access == store);
    return true;
  }

  /// Whether values pass from `source` to `target` within each iteration of their loops.
  [[nodiscard]] bool feeds(int source, int target) const {
    const Statement& first = region_.statements[source];
    std::vector<int> reached{source};
    for (int k = 0; k < count(reached); ++k)
      for (const Dependence& flow : dependences_.values) {
        if (flow.source != reached[k] || flow.level != first.depth() ||
            contains(reached, flow.target) || !sharesLoops(first, region_.statements[flow.target]))
          continue;
        Budget budget(flowBudget);
        const Set sources(flow.pairs.projected(first.domain.dims()));
        if (first.domain.intersected(region_.context).isSubsetOf(sources, budget))
          reached.push_back(flow.target);
      }
    return contains(reached, target);
  }

  const Region& region_;
  const Dependences& dependences_;
};

} // namespace

std::string_view baseOf(const Array& array) {
  const std::string_view element = array.element;
  return element.substr(0, element.rfind('[', element.find('$')));
}

void findTwins(Kernel& kernel, const Region& region, const Dependences& dependences) {
  const auto mayRunTwice = [](const Code& code) {
    return code.kind == Code::Kind::Cover || code.kind == Code::Kind::Test;
  };
  if (count(region.arrays) > mostArrays || !kernel.probes.isEmpty() ||
      anyCode(kernel.code, mayRunTwice))
    return;
  const TwinSearch search(region, dependences);
  for (Footprint& footprint : kernel.footprints)
    for (const int other : footprint.apart) try {
        if (footprint.isWritten && search.mayBeOne(footprint.array, other))
          footprint.twins.push_back(other);
      } catch (const OutOfBudget&) {
        return;
      }
}

} // namespace polyloom
