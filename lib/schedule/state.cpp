#include "schedule/state.hpp"

namespace polyloom {
namespace {

bool ties(const Edge& edge, const Progress& source, const Progress& target) {
  return edge.tiedDepth > 0 &&
         edge.tiedDepth > std::min(source.determinedDepth(), target.determinedDepth());
}

} // namespace

ScheduleState::ScheduleState(const Task& task, bool keepsBodies)
    : region(task.region), graph(task, keepsBodies) {
  for (const Statement& statement : region.statements) {
    progress.emplace_back(region.parameterCount(), statement.depth());
    accesses.emplace_back();
    for (const Access& access : statement.accesses)
      if (const auto subscripts = affineSubscripts(region, access))
        accesses.back().push_back({access.array, access.writes(), *subscripts, *subscripts});
  }
  for (const Temporary& temporary : task.dependences.temporaries) {
    const auto copy = variablesFrom<Affine>(region.parameterCount(), temporary.depth);
    for (const int s : temporary.statements)
      for (AffineAccess& access : accesses[s])
        if (access.array == temporary.array)
          access.coordinates.insert(access.coordinates.begin(), copy.begin(), copy.end());
  }
}

bool ScheduleState::isTied(const Edge& edge) const {
  return ties(edge, progress[edge.source], progress[edge.target]);
}

Trial::Trial(const ScheduleState& state, const std::vector<int>& statements) {
  for (const int s : statements) progress_.emplace(s, state.progress[s]);
}

void Trial::add(const Row& row) {
  for (auto& [statement, progress] : progress_) progress.add(row.at(statement));
}

int Trial::dimsLeft() const {
  int most = 0;
  for (const auto& [statement, progress] : progress_) most = std::max(most, progress.dimsLeft());
  return most;
}

bool Trial::isTied(const Edge& edge) const {
  return ties(edge, of(edge.source), of(edge.target));
}

std::vector<int> deepest(const ScheduleState& state, const std::vector<int>& statements) {
  int most = 0;
  for (const int s : statements) most = std::max(most, state.progress[s].dimsLeft());
  return filtered(statements, [&](int s) { return state.progress[s].dimsLeft() == most; });
}

bool determinesOutput(const ScheduleState& state, int statement, const Progress& progress) {
  const auto determined =
      std::ranges::count_if(state.accesses[statement], [&](const AffineAccess& access) {
        return access.writes && progress.rankLeft(access.coordinates) == 0;
      });
  return determined ==
         std::ranges::count_if(state.region.statements[statement].accesses, &Access::writes);
}

} // namespace polyloom
