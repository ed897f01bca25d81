#include "cli/streams.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

#include "core/encoding.hpp"
#include "core/system/process.hpp"

namespace voxql::cli {

void prepareStreams() {
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGPIPE, SIG_IGN);
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    // open() takes the lowest free descriptor, and writing to this one still fails.
    if (::fcntl(descriptor, F_GETFD) < 0) ::open("/dev/null", O_RDONLY);
  }
}

void writeStandardOutput(std::string_view text) {
  const std::error_code fault = writeAll(STDOUT_FILENO, text);
  if (fault) throw Error("cannot write to standard output: " + fault.message());
}

void writeStandardError(std::string_view text) { writeAll(STDERR_FILENO, text); }

std::string terminalText(std::string_view text) {
  std::string plain = readable(text);
  for (char& letter : plain) letter = static_cast<unsigned char>(letter) < ' ' || letter == 0x7F ? '?' : letter;
  return plain;
}

bool standardStreamsMeet() {
  struct stat output {};
  struct stat error {};
  return ::fstat(STDOUT_FILENO, &output) == 0 && ::fstat(STDERR_FILENO, &error) == 0 && output.st_dev == error.st_dev &&
         output.st_ino == error.st_ino;
}

}  // namespace voxql::cli
