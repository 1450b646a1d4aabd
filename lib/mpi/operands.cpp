#include "mpi/operands.hpp"

#include "deps/aliasing.hpp"
#include "distribute/obstacles.hpp"
#include "model/naming.hpp"
#include "support/text.hpp"

namespace polyloom {
namespace {

/// Leaves room for a suffix within Fortran's 63 characters.
constexpr std::size_t longestOperandStem = 40;

} // namespace

Operands::Operands(const Region& region, const Dependences& dependences, const Naming& naming)
    : region_(region), naming_(naming), arrays_(storedArrays(region, dependences)),
      taken_(namesInUse(region)) {
  const std::vector<bool> isWritten = writtenArrays(region);
  for (const int a : arrays_) {
    const Array& array = region.arrays[a];
    Operand& operand = operands_.emplace_back(array.name, array.type, array.rank, isWritten[a]);
    const std::string stem = array.name.substr(0, longestOperandStem);
    for (int d = 0; d < array.rank; ++d)
      operand.layout.push_back(newName(stem + (d == 0 ? "_start" : "_stride")));
  }
  // A parameter that is its own text may be a macro.
  for (const Parameter& parameter : region.parameters)
    parameters_.push_back(parameter.name == parameter.text
                              ? newName(parameter.name.substr(0, longestOperandStem) + "_")
                              : parameter.name);
}

std::string Operands::newName(const std::string& wanted) {
  taken_.push_back(unusedName((wanted[0] == '_' ? "v" : "") + lowerCase(wanted), taken_));
  return added_.emplace_back(taken_.back());
}

int Operands::placeOf(int array) const {
  return static_cast<int>(std::ranges::find(arrays_, array) - arrays_.begin());
}

int Operands::firstDimensionOf(int array) const {
  int dimensions = 0;
  for (int k = 0; k < placeOf(array); ++k) dimensions += operands_[k].rank;
  return dimensions;
}

int Operands::dimensions() const {
  int dimensions = 0;
  for (const Operand& operand : operands_) dimensions += operand.rank;
  return dimensions;
}

void Operands::relocate(Region& region) const {
  const bool isC = naming_.language == Language::C;
  for (Array& array : region.arrays) {
    array.address.clear();
    array.tableDims = 0;
  }
  for (int k = 0; k < count(arrays_); ++k) {
    const Operand& operand = operands_[k];
    std::string offset = operand.rank == 0 ? "0" : operand.layout[0];
    for (int d = 0; d < operand.rank; ++d)
      offset +=
          " + $" + std::to_string(d) + (d + 1 < operand.rank ? " * " + operand.layout[d + 1] : "");
    Array& array = region.arrays[arrays_[k]];
    array.reach = Array::Reach::Exclusive;
    array.element = operand.isValue() ? operand.name
                    : isC             ? operand.name + "[" + offset + "]"
                                      : operand.name + "(" + offset + ")";
  }
}

void Operands::adopt(Code& code) {
  forEachCode(code, [this](Code& part) { adopt(part.action.body); });
}

void Operands::adopt(Expr& expr) {
  if (!isNamedConstant(expr)) {
    for (Expr& operand : expr.operands) adopt(operand);
    return;
  }
  const auto known = std::ranges::find(constants_, expr);
  const std::size_t place = arrays_.size() + (known - constants_.begin());
  if (known == constants_.end()) {
    constants_.push_back(expr);
    operands_.push_back({newName("fixed"), expr.type});
  }
  expr = {.kind = Expr::Kind::Constant, .type = expr.type, .text = operands_[place].name};
}

void Operands::bindParameters(Region& region, int steps) const {
  const int sizes = region_.parameterCount();
  for (int p = 0; p < region.parameterCount(); ++p) {
    Parameter& parameter = region.parameters[p];
    if (p < sizes) parameter.name = parameters_[p];
    parameter.type = indexType();
    parameter.text = naming_.item(naming_.own("values"),
                                  p < sizes + steps ? firstSizeInList + p : p - sizes - steps);
  }
  append(region.reserved, added_);
}

} // namespace polyloom
