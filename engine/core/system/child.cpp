#include "core/system/child.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

#include "core/atomic_file.hpp"
#include "core/system/process.hpp"

namespace voxql {

ChildProcess::ChildProcess(std::vector<std::string> arguments, std::string_view input) {
  std::string program = "/proc/self/exe";
  std::vector<char*> words{program.data()};
  for (std::string& argument : arguments) words.push_back(argument.data());
  words.push_back(nullptr);
  // A pipe would make this process wait until the child has started.
  const int file = ::memfd_create("input", MFD_CLOEXEC);
  if (file < 0) return;
  posix_spawn_file_actions_t streams;
  ::posix_spawn_file_actions_init(&streams);
  ::posix_spawn_file_actions_adddup2(&streams, file, STDIN_FILENO);
  for (const int output : {STDOUT_FILENO, STDERR_FILENO}) {
    ::posix_spawn_file_actions_addopen(&streams, output, "/dev/null", O_WRONLY, 0);
  }
  if (writeAll(file, input) || ::posix_spawn(&id_, words[0], &streams, nullptr, words.data(), environ) != 0) id_ = 0;
  ::posix_spawn_file_actions_destroy(&streams);
  ::close(file);
}

ChildProcess::~ChildProcess() {
  if (id_ > 0) ::kill(id_, SIGKILL);
  wait();
}

void ChildProcess::wait() {
  while (id_ > 0 && ::waitpid(id_, nullptr, 0) < 0 && errno == EINTR) {
  }
  id_ = 0;
}

std::string inputFromParent() {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  return readFile(pathOfDescriptor(STDIN_FILENO)).value_or("");
}

}  // namespace voxql
