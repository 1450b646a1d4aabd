#include "kept.hpp"

#include "paths.hpp"

#include "support/text.hpp"

#include <boost/crc.hpp>

namespace polyloom::driver {
namespace {

/// POSIX defines it: a CRC of the bytes and then of their number, and that number.
std::string cksum(const std::string& text) {
  boost::crc_optimal<32, 0x04C11DB7, 0, 0xFFFFFFFF, false, false> crc;
  crc.process_bytes(text.data(), text.size());
  for (std::size_t length = text.size(); length > 0; length >>= 8U) crc.process_byte(length);
  return std::to_string(crc.checksum()) + " " + std::to_string(text.size());
}

} // namespace

bool isEdited(const std::string& path) {
  return isFile(path) && !wasMadeAs(path, readFile(path).contents);
}

bool wasMadeAs(const std::string& path, const std::string& text) {
  return isFile(path + ".made") && trimmed(readFile(path + ".made").contents) == cksum(text);
}

void saveAsMade(const std::string& path, const std::string& text) {
  const SignalsHeld held;
  writeFile(path, text);
  writeFile(path + ".made", cksum(text) + "\n");
}

} // namespace polyloom::driver
