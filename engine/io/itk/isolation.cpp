#include "io/itk/isolation.hpp"

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <new>

#include "core/system/process.hpp"
#include "io/open_file.hpp"

namespace voxql::io {
namespace {

/// Read in place of the exit status, which a host that ignores SIGCHLD never gets.
struct Outcome {
  bool finished;
  std::array<char, 255> cause;
};

/// Reads until the end, and keeps about the first megabyte.
std::string drain(int descriptor) {
  std::string text;
  std::array<char, 1 << 14> block{};
  for (ssize_t count = 0; (count = ::read(descriptor, block.data(), block.size())) != 0;) {
    if (count < 0 && errno != EINTR) break;
    if (count > 0 && text.size() < 1 << 20) text.append(block.data(), count);
  }
  return text;
}

[[noreturn]] void runAsChild(Room room, const std::function<void(Room)>& work, int output, Outcome& outcome) {
  ::dup2(output, STDOUT_FILENO);
  ::dup2(output, STDERR_FILENO);
  for (const int signal : {SIGABRT, SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGALRM}) std::signal(signal, SIG_DFL);
  sigset_t none;
  ::sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);
  forbidCoreDump();
  // Every decoder makes far more than 256 KB a second.
  ::alarm(10 + (room.size() >> 18));
  try {
    work(room);
    outcome.finished = true;
  } catch (const std::exception& fault) {
    Bytes(fault.what()).copy(outcome.cause.data(), outcome.cause.size() - 1);
  } catch (...) {
    // Nothing may unwind into the parent's code.
  }
  ::_exit(0);
}

}  // namespace

std::string runIsolated(Room result, const std::function<void(Room)>& work) {
  const std::size_t size = sizeof(Outcome) + result.size();
  void* const shared = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) throw std::bad_alloc();
  const auto unmap = [size](Outcome* start) { ::munmap(start, size); };
  const std::unique_ptr<Outcome, decltype(unmap)> outcome(new (shared) Outcome{}, unmap);
  const Room room(static_cast<char*>(shared) + sizeof(Outcome), result.size());

  std::array<int, 2> pipe{};
  if (openPipe(pipe) != 0) refuseForSystem(errno);
  const pid_t child = ::fork();
  if (child == 0) runAsChild(room, work, pipe[1], *outcome);
  const int reason = errno;
  ::close(pipe[1]);
  std::string printed = drain(pipe[0]);
  ::close(pipe[0]);
  if (child < 0) refuseForSystem(reason);
  while (::waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
  }

  if (!outcome->finished) {
    refuse("its compressed pixels are damaged or of an unsupported kind ({})",
           outcome->cause[0] != '\0' ? outcome->cause.data() : "the decoder stopped");
  }
  std::ranges::copy(room, result.begin());
  return printed;
}

}  // namespace voxql::io
