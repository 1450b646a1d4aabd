#include "emit/fortran/storage.hpp"

#include "model/cost_constants.hpp"

namespace polyloom {
namespace {

constexpr int mostDimensions = 15;
bool isArena(const Scratch& block) {
  return block.extents.empty();
}

} // namespace

FortranStorage::FortranStorage(const Kernel& kernel, FortranVariables& variables)
    : blocks_(kernel.scratch), variables_(variables) {
  for (const Scratch& block : blocks_) names_.push_back(variables.lasting(block.name));
}

std::string FortranStorage::boundsOf(const std::vector<Limit>& extents) const {
  if (count(extents) >= mostDimensions) throw Unscannable("a buffer has too many dimensions");
  std::vector<std::string> bounds;
  for (int d = count(extents) - 1; d >= 0; --d)
    bounds.push_back("0:" + variables_.upper(extents[d], -1));
  return join(bounds, ", ");
}

std::string FortranStorage::sliceOf(int k) const {
  return floorDiv(blocks_[k].bytes + cost::cacheLineBytes, blocks_[k].type.bytes).str();
}

std::string FortranStorage::alignedStart(int k) const {
  return variables_.own(names_[k] + "_start");
}

FortranStatements::Place FortranStorage::placeOf(const Buffer& buffer,
                                                 const std::string& start) const {
  const Scratch& block = blocks_[buffer.scratch];
  if (!isArena(block))
    return {.name = names_[buffer.scratch],
            .copy = block.isPerThread ? variables_.own("thread") : ""};
  std::vector<Int> strides(buffer.extents.size(), 1);
  for (int d = count(strides) - 1; d > 0; --d)
    strides[d - 1] = strides[d] * *constantOf(buffer.extents[d]);
  return {.name = names_[buffer.scratch], .start = start, .strides = std::move(strides)};
}

std::string FortranStorage::startOf(const Buffer& buffer) const {
  const int k = buffer.scratch;
  if (!isArena(blocks_[k])) return "";
  return alignedStart(k) +
         (buffer.offset > 0 ? " + " + std::to_string(buffer.offset / buffer.type.bytes) : "") +
         (blocks_[k].isPerThread ? " + " + sliceOf(k) + " * " + variables_.own("thread") : "");
}

void FortranStorage::use(FortranLines& lines) const {
  if (std::ranges::any_of(blocks_, isArena))
    lines.add("use, intrinsic :: iso_c_binding, only: " + variables_.own("address") + " => c_loc");
}

void FortranStorage::declare(FortranLines& lines) const {
  if (blocks_.empty()) return;
  std::vector<std::string> integers = {variables_.own("status")};
  for (int k = 0; k < count(blocks_); ++k) {
    const Scratch& block = blocks_[k];
    const int rank = isArena(block) ? 1 : count(block.extents) + (block.isPerThread ? 1 : 0);
    lines.declare(fortranType(block.type) + ", allocatable" + (isArena(block) ? ", target" : ""),
                  {names_[k] + "(" + join(std::vector<std::string>(rank, ":"), ", ") + ")"});
    if (isArena(block)) integers.push_back(alignedStart(k));
  }
  lines.declare(FortranVariables::type, integers);
}

void FortranStorage::allocate(const std::string& safe, const std::string& threads,
                              FortranLines& lines) const {
  if (blocks_.empty()) return;
  const std::string status = variables_.own("status");
  std::vector<std::string> objects;
  for (int k = 0; k < count(blocks_); ++k) {
    const Scratch& block = blocks_[k];
    const std::string bounds =
        isArena(block)
            ? "0:" + sliceOf(k) + (block.isPerThread ? " * " + threads : "")
            : boundsOf(block.extents) + (block.isPerThread ? ", 0:" + threads + " - 1" : "");
    objects.push_back(names_[k] + "(" + bounds + ")");
  }
  lines.enter("if (" + safe + ") then");
  lines.add("allocate (" + join(objects, ", ") + ", stat=" + status + ")");
  lines.add(safe + " = " + status + " == 0");
  lines.leave("end if");
}

void FortranStorage::prepare(FortranLines& lines) const {
  for (int k = 0; k < count(blocks_); ++k) {
    const Scratch& block = blocks_[k];
    if (!block.isFilled) lines.add(names_[k] + " = " + fortranZero(block.type));
    if (!isArena(block)) continue;
    const std::string address =
        variables_.call("transfer", {variables_.own("address") + "(" + names_[k] + "(0))", "0_8"});
    lines.add(
        alignedStart(k) + " = " +
        variables_.call("modulo", {"-" + address, std::to_string(cost::cacheLineBytes) + "_8"}) +
        " / " + std::to_string(block.type.bytes));
  }
}

} // namespace polyloom
