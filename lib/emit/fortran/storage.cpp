#include "emit/fortran/storage.hpp"

namespace polyloom {
namespace {

constexpr int mostDimensions = 15;

std::string nameIn(FortranStorage::Opening& opening, FortranVariables& variables,
                   const std::string& wanted) {
  return opening.names.emplace_back(variables.take(wanted));
}

std::string declarationOf(const std::string& type, const std::string& entity) {
  return type + " :: " + entity;
}

} // namespace

std::vector<std::string> FortranStorage::boundsOf(const Buffer& buffer) const {
  if (count(buffer.extents) >= mostDimensions)
    throw Unscannable(buffer.name + " has too many dimensions");
  std::vector<std::string> bounds;
  for (int d = count(buffer.extents) - 1; d >= 0; --d)
    bounds.push_back("0:" + variables_.upper(buffer.extents[d], -1));
  return bounds;
}

FortranStatements::Place FortranStorage::place(const Buffer& buffer, bool isPerThread,
                                               Occupancy& occupancy, Opening& opening) {
  const std::optional<std::int64_t> bytes = constantBytes(buffer);
  if (!bytes) return onItsOwn(buffer, isPerThread, opening);
  if (!buffer.extents.empty() && !occupancy.takeStack(*bytes))
    return inArena(buffer, *bytes, isPerThread, occupancy, opening);
  const std::string name = nameIn(opening, variables_, buffer.name);
  opening.declarations.push_back(declarationOf(
      fortranType(buffer.type),
      buffer.extents.empty() ? name : name + "(" + join(boundsOf(buffer), ", ") + ")"));
  if (!buffer.isFilled) opening.statements.push_back(name + " = " + fortranZero(buffer.type));
  return {.name = name};
}

FortranStatements::Place FortranStorage::inArena(const Buffer& buffer, std::int64_t bytes,
                                                 bool isPerThread, Occupancy& occupancy,
                                                 Opening& opening) {
  auto arena = std::ranges::find(arenas_, buffer.type, &Arena::type);
  if (arena == arenas_.end())
    arena = arenas_.insert(arena, {buffer.type, variables_.lasting("scratch")});
  const std::int64_t offset = occupancy.takeArena(bytes) / buffer.type.bytes;
  arena->bytes = std::max(arena->bytes, occupancy.arenaBytes);
  arena->isFilled = arena->isFilled && buffer.isFilled;
  arena->isPerThread = arena->isPerThread || isPerThread;

  const std::string start = nameIn(opening, variables_, buffer.name);
  opening.declarations.push_back(declarationOf(FortranVariables::type, start));
  opening.statements.push_back(start + " = " + variables_.own(arena->name + "_start") +
                               (offset > 0 ? " + " + std::to_string(offset) : ""));
  if (isPerThread)
    opening.statements.push_back("!$ " + start + " = " + start + " + " +
                                 variables_.own(arena->name + "_slice") +
                                 " * omp_get_thread_num()");
  std::vector<Int> strides(buffer.extents.size(), 1);
  for (int d = count(strides) - 1; d > 0; --d)
    strides[d - 1] = strides[d] * *constantOf(buffer.extents[d]);
  return {.name = arena->name, .start = start, .strides = std::move(strides)};
}

FortranStatements::Place FortranStorage::onItsOwn(const Buffer& buffer, bool isPerThread,
                                                  Opening& opening) {
  auto own = std::ranges::find_if(allocatables_, [&](const Allocatable& known) {
    return known.buffer == &buffer && known.isPerThread == isPerThread;
  });
  if (own == allocatables_.end())
    own =
        allocatables_.insert(own, {&buffer, variables_.lasting(buffer.name + "_all"), isPerThread});
  if (!isPerThread) return {.name = own->name};
  const std::string thread = nameIn(opening, variables_, "thread");
  opening.declarations.push_back(declarationOf(FortranVariables::type, thread));
  append(opening.statements, {thread + " = 0", "!$ " + thread + " = omp_get_thread_num()"});
  return {.name = own->name, .copy = thread};
}

bool FortranStorage::needsThreads() const {
  return std::ranges::any_of(arenas_, &Arena::isPerThread) ||
         std::ranges::any_of(allocatables_, &Allocatable::isPerThread);
}

void FortranStorage::use(FortranLines& lines) const {
  if (!arenas_.empty())
    lines.add("use, intrinsic :: iso_c_binding, only: " + variables_.own("address") + " => c_loc");
}

void FortranStorage::declare(FortranLines& lines) const {
  if (arenas_.empty() && allocatables_.empty()) return;
  std::vector<std::string> integers = {variables_.own("status")};
  if (needsThreads()) {
    lines.declare("!$ integer(4), external", {"omp_get_max_threads", "omp_get_thread_num"});
    integers.push_back(variables_.own("threads"));
  }
  for (const Arena& arena : arenas_) {
    lines.declare(fortranType(arena.type) + ", allocatable, target", {arena.name + "(:)"});
    const std::int64_t length = (arena.bytes + Occupancy::cacheLine) / arena.type.bytes;
    lines.declare(std::string(FortranVariables::type) + ", parameter",
                  {variables_.own(arena.name + "_slice") + " = " + std::to_string(length)});
    integers.push_back(variables_.own(arena.name + "_start"));
  }
  for (const Allocatable& own : allocatables_) {
    const std::vector<std::string> colons(own.buffer->extents.size() + (own.isPerThread ? 1 : 0),
                                          ":");
    lines.declare(fortranType(own.buffer->type) + ", allocatable",
                  {own.name + "(" + join(colons, ", ") + ")"});
  }
  lines.declare(FortranVariables::type, integers);
}

void FortranStorage::allocate(const std::string& safe, FortranLines& lines) const {
  if (arenas_.empty() && allocatables_.empty()) return;
  const std::string threads = variables_.own("threads");
  const std::string status = variables_.own("status");
  std::vector<std::string> objects;
  objects.reserve(arenas_.size() + allocatables_.size());
  for (const Arena& arena : arenas_)
    objects.push_back(arena.name + "(0:" + variables_.own(arena.name + "_slice") +
                      (arena.isPerThread ? " * " + threads : "") + ")");
  for (const Allocatable& own : allocatables_)
    objects.push_back(own.name + "(" + join(boundsOf(*own.buffer), ", ") +
                      (own.isPerThread ? ", 0:" + threads + " - 1)" : ")"));
  lines.enter("if (" + safe + ") then");
  if (needsThreads()) {
    lines.add(threads + " = 1");
    lines.add("!$ " + threads + " = omp_get_max_threads()");
  }
  lines.add("allocate (" + join(objects, ", ") + ", stat=" + status + ")");
  lines.add(safe + " = " + status + " == 0");
  lines.leave("end if");
}

void FortranStorage::prepare(FortranLines& lines) const {
  for (const Arena& arena : arenas_) {
    const std::string address =
        variables_.call("transfer", {variables_.own("address") + "(" + arena.name + "(0))", "0_8"});
    if (!arena.isFilled) lines.add(arena.name + " = " + fortranZero(arena.type));
    lines.add(
        variables_.own(arena.name + "_start") + " = " +
        variables_.call("modulo", {"-" + address, std::to_string(Occupancy::cacheLine) + "_8"}) +
        " / " + std::to_string(arena.type.bytes));
  }
  for (const Allocatable& own : allocatables_)
    if (!own.buffer->isFilled) lines.add(own.name + " = " + fortranZero(own.buffer->type));
}

} // namespace polyloom
