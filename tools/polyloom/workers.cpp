#include "workers.hpp"

#include "common/process.hpp"
#include "common/tool.hpp"

#include <cstring>
#include <map>
#include <thread>

#include <sys/wait.h>
#include <unistd.h>

namespace polyloom::driver {
namespace {

/// Waits for a signal, and passes it on to the `workers` if it asks us to end.
int awaitSignal(const std::map<pid_t, int>& workers) {
  const sigset_t awaited = awaitedSignals();
  const int signal = ::sigwaitinfo(&awaited, nullptr);
  if (signal <= 0 || signal == SIGCHLD) return 0;
  for (const auto& [worker, task] : workers) ::kill(worker, signal);
  return signal;
}

/// The parent's destructors, which remove its temporary files, must not run in a worker.
[[noreturn]] void work(const std::function<int(int)>& task, int number) {
  ::_exit(statusOf("polyloom", [&] {
    try {
      return task(number);
    } catch (const Interrupted&) {
      return 1;
    }
  }));
}

} // namespace

std::vector<int> inParallel(int number, const std::function<int(int)>& task) {
  const SignalsHeld held;
  std::signal(SIGCHLD, SIG_DFL);
  std::fflush(nullptr);
  const std::size_t cores = std::max(std::thread::hardware_concurrency(), 1U);
  std::vector<int> results(number, 1);
  std::map<pid_t, int> workers;
  int interruption = 0;
  for (int next = 0; (next < number && interruption == 0) || !workers.empty();) {
    int status = 0;
    if (next < number && interruption == 0 && workers.size() < cores) {
      const pid_t worker = ::fork();
      if (worker < 0)
        throw Error({"polyloom"}, std::string("cannot fork: ") + std::strerror(errno));
      if (worker == 0) work(task, next);
      workers[worker] = next++;
    } else if (const auto ended = workers.extract(::waitpid(-1, &status, WNOHANG))) {
      results[ended.mapped()] = WIFEXITED(status) ? WEXITSTATUS(status) : 1;
    } else {
      interruption = std::max(interruption, awaitSignal(workers));
    }
  }
  if (interruption == 0) return results;
  ::raise(interruption);
  throw Interrupted();
}

} // namespace polyloom::driver
