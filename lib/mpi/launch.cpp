#include "distribute/obstacles.hpp"
#include "mpi/operands.hpp"
#include "support/text.hpp"

namespace polyloom {
namespace {

constexpr std::int64_t launchBudget = 2'000'000;

std::vector<Conjunction> sizesThatUseAll(const Region& region, const std::map<int, Set>& used) {
  Set sizes = region.context;
  for (const auto& [array, elements] : used)
    if (!std::ranges::all_of(region.arrays[array].element, isNameCharacter))
      sizes = sizes.intersected(elements.projected(sizes.dims()).coalesced()).coalesced();
  if (sizes.pieces().empty()) throw Unscannable("no sizes make it use all its arrays");
  Budget budget(launchBudget);
  std::vector<Conjunction> choices;
  for (const Polyhedron& piece : sizes.pieces()) append(choices, quantifierFree(piece, budget));
  return choices;
}

class Launcher {
public:
  Launcher(const Region& region, Kernel& kernel, const Naming& naming)
      : region_(region), kernel_(kernel), naming_(naming) {
    kernel.buffers.clear();
    kernel.sharedSizes.clear();
    kernel.tileSize = -1;
    kernel.code = {.note = "on all ranks"};
  }

  void write(const Operands& operands, const Outlined& parts) {
    const int parameters = region_.parameterCount();
    const int corners = count(operands.all()) + operands.dimensions();
    const int sizes = declareList("sizes", firstSizeInList + parameters);
    const int box = declareList("box", 3 * operands.dimensions() + 1);
    const int addresses = declareList("addresses", corners);
    // The lengths of the three lists stand where other routines have a block.
    const std::vector<int> lengths = {corners, parameters, operands.dimensions()};
    for (int k = 0; k < count(lengths); ++k)
      before_.push_back(assignment(itemOf(sizes, k + 1), action_.index(constant(lengths[k]))));
    for (int p = 0; p < parameters; ++p)
      before_.push_back(
          assignment(itemOf(sizes, firstSizeInList + p), action_.index(Affine::variable(p))));
    before_.push_back(callOf(parts.measure.name, {startOf(sizes), startOf(box)}));
    std::vector<Expr> places;
    for (const int a : operands.arrays()) {
      const Array& array = region_.arrays[a];
      if (array.rank == 0) {
        places.push_back(copyOf(element(a, array.type, {}), array.name,
                                operands.all()[operands.placeOf(a)].isWritten));
        continue;
      }
      for (int next = -1; next < array.rank; ++next) {
        std::vector<Expr> subscripts;
        subscripts.reserve(array.rank);
        for (int d = 0; d < array.rank; ++d)
          subscripts.push_back(
              itemOf(box, 3 * (operands.firstDimensionOf(a) + d) + (d == next ? 2 : 0)));
        places.push_back(element(a, array.type, std::move(subscripts)));
      }
    }
    for (const Expr& value : operands.constants()) places.push_back(copyOf(value, "fixed", false));
    for (int k = 0; k < corners; ++k)
      before_.push_back(
          assignment(itemOf(addresses, k), callOf(naming_.support("address"), {places[k]})));
    action_.body.operands = std::move(before_);
    action_.body.operands.push_back(
        callOf(naming_.support("launch"), {constantExpr(parts.driver.name, indexType()),
                                           startOf(sizes), startOf(box), startOf(addresses)}));
    append(action_.body.operands, std::move(after_));
    kernel_.code.children.push_back({.kind = Code::Kind::Statement, .action = std::move(action_)});
  }

private:
  int declare(const std::string& name, const Type& type, std::vector<Limit> extents) {
    kernel_.code.buffers.push_back(count(kernel_.buffers));
    kernel_.buffers.push_back({name, type, std::move(extents), false});
    return count(region_.arrays) + kernel_.code.buffers.back();
  }

  Expr itemOf(int list, int k) { return element(list, indexType(), {action_.index(constant(k))}); }

  int declareList(const std::string& name, int length) {
    return declare(name, indexType(), {{{constant(length)}}});
  }

  /// A list as an argument.
  Expr startOf(int list) {
    const Expr first = itemOf(list, 0);
    return naming_.language == Language::C ? unaryExpr(Op::AddressOf, {}, first) : first;
  }

  static Expr callOf(const std::string& name, std::vector<Expr> arguments) {
    return {.kind = Expr::Kind::Call,
            .type = indexType(),
            .text = name,
            .operands = std::move(arguments)};
  }

  /// A scalar need not have an address, so a copy stands for it.
  Expr copyOf(const Expr& value, const std::string& name, bool isWritten) {
    Expr copy = element(declare(name + "_copy", value.type, {}), value.type, {});
    before_.push_back(assignment(copy, value));
    if (isWritten) after_.push_back(assignment(value, copy));
    return copy;
  }

  const Region& region_;
  Kernel& kernel_;
  const Naming& naming_;
  Action action_;
  std::vector<Expr> before_;
  std::vector<Expr> after_;
};

} // namespace

std::map<int, Set> usedElements(const Region& region, const std::vector<int>& arrays) {
  std::map<int, Set> used;
  for (const int a : arrays) used[a] = elementsUsed(region, a, false).coalesced();
  return used;
}

Kernel launchOf(const Region& region, Kernel kernel, const Operands& operands,
                const std::map<int, Set>& used, const Naming& naming, const Outlined& parts) {
  kernel.context = sizesThatUseAll(region, used);
  kernel.scratch.clear();
  kernel.room.clear();
  Launcher(region, kernel, naming).write(operands, parts);
  return kernel;
}

} // namespace polyloom
