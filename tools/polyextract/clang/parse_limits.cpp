#include "clang/parse_limits.hpp"

#include "support/error.hpp"

#include <cstdlib>
#include <sys/time.h>
#include <unistd.h>

namespace polyloom::c {
namespace {

constexpr int longestParse = 10;
constexpr std::size_t handlerStack = std::size_t{1} << 16;

// A signal handler takes no arguments of ours.
std::string_view onFault;
std::string_view onTimer;

void stop(int signal) {
  const std::string_view message = signal == SIGSEGV ? onFault : onTimer;
  [[maybe_unused]] const auto written = write(STDERR_FILENO, message.data(), message.size());
  _exit(1);
}

void arm(void (*handler)(int), int seconds) {
  const itimerval timer{.it_value = {.tv_sec = seconds}};
  setitimer(ITIMER_VIRTUAL, &timer, nullptr);
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = SA_ONSTACK;
  for (const int signal : {SIGSEGV, SIGVTALRM}) sigaction(signal, &action, nullptr);
}

} // namespace

ParseLimits::ParseLimits(const std::string& path)
    : tooDeep_(
          diagnostic({path}, "error", "libclang crashed: the code may be nested too deeply\n")),
      tooLong_(
          diagnostic({path}, "error",
                     "parsing may take at most " + std::to_string(longestParse) + " seconds\n")),
      stack_(handlerStack) {
  // Otherwise libclang parses on a thread of its own, which has no stack for the handler.
  setenv("LIBCLANG_NOTHREADS", "1", 1);
  onFault = tooDeep_;
  onTimer = tooLong_;
  const stack_t stack{.ss_sp = stack_.data(), .ss_size = stack_.size()};
  sigaltstack(&stack, nullptr);
  arm(stop, longestParse);
}

ParseLimits::~ParseLimits() {
  arm(SIG_DFL, 0);
  const stack_t none{.ss_flags = SS_DISABLE};
  sigaltstack(&none, nullptr);
}

} // namespace polyloom::c
