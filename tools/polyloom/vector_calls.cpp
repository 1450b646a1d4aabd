#include "vector_calls.hpp"

#include "support/text.hpp"

namespace polyloom::driver {
namespace {

constexpr std::string_view vectorPrefix = "_ZGV";

} // namespace

bool mustKeepVectorCalls(const Job& job) {
  return job.kind == Job::Kind::Fortran && job.isGnu && !job.has("-ffast-math") &&
         !job.has("-Ofast");
}

bool namesVectorCall(const fs::path& file) {
  return isFile(file) && readFile(file).contents.find(vectorPrefix) != std::string::npos;
}

std::map<std::string, int> vectorCallsIn(const fs::path& file) {
  std::map<std::string, int> calls;
  if (!namesVectorCall(file)) return calls;
  const std::string listing =
      firstBytes(file, 4) == "\177ELF"
          ? CompilerCommand({"readelf"}).run({"--relocs", "--wide", fs::absolute(file)}).output
          : readFile(file).contents;
  for (std::size_t at = 0; (at = listing.find(vectorPrefix, at)) != std::string::npos; ++at)
    ++calls[listing.substr(at, listing.find_first_of("@ \n", at) - at)];
  return calls;
}

} // namespace polyloom::driver
