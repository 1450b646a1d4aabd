#include "mpi/launch.hpp"

#include "distribute/obstacles.hpp"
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

  void write(const Operands& operands, const std::string& number) {
    int dimensions = 0;
    for (const Operand& operand : operands.all()) dimensions += operand.rank;
    const int sizes = declare("sizes", indexType(), {{{constant(region_.parameterCount() + 1)}}});
    const int box = declare("box", indexType(), {{{constant(3 * dimensions + 1)}}});
    for (int p = 0; p < region_.parameterCount(); ++p)
      before_.push_back(assignment(itemOf(sizes, p), action_.index(Affine::variable(p))));
    std::vector<Expr> arguments = {addressOf(itemOf(sizes, 0)), addressOf(itemOf(box, 0))};
    before_.push_back(callOf("measure" + number, arguments));
    for (const int a : operands.arrays()) {
      const Array& array = region_.arrays[a];
      if (array.rank == 0) {
        arguments.push_back(copyOf(element(a, array.type, {}), array.name,
                                   operands.all()[operands.placeOf(a)].isWritten));
        continue;
      }
      for (int next = -1; next < array.rank; ++next) {
        std::vector<Expr> subscripts;
        subscripts.reserve(array.rank);
        for (int d = 0; d < array.rank; ++d)
          subscripts.push_back(
              itemOf(box, 3 * (operands.firstDimensionOf(a) + d) + (d == next ? 2 : 0)));
        arguments.push_back(addressOf(element(a, array.type, std::move(subscripts))));
      }
    }
    for (const Expr& value : operands.constants())
      arguments.push_back(copyOf(value, "fixed", false));
    action_.body.operands = std::move(before_);
    action_.body.operands.push_back(callOf("run" + number, std::move(arguments)));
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

  [[nodiscard]] Expr addressOf(Expr place) const {
    if (naming_.language != Language::C) return place;
    return unaryExpr(Op::AddressOf, {}, std::move(place));
  }

  [[nodiscard]] Expr callOf(const std::string& word, std::vector<Expr> arguments) const {
    return {
        .kind = Expr::Kind::Call, .text = naming_.outer(word), .operands = std::move(arguments)};
  }

  /// A scalar need not have an address, so a copy stands for it.
  Expr copyOf(const Expr& value, const std::string& name, bool isWritten) {
    const Expr copy = element(declare(name + "_copy", value.type, {}), value.type, {});
    before_.push_back(assignment(copy, value));
    if (isWritten) after_.push_back(assignment(value, copy));
    return addressOf(copy);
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
                const std::map<int, Set>& used, const Naming& naming, const std::string& number) {
  kernel.context = sizesThatUseAll(region, used);
  kernel.scratch.clear();
  kernel.room.clear();
  Launcher(region, kernel, naming).write(operands, number);
  return kernel;
}

} // namespace polyloom
