#include "io/os/process.hpp"

#include <array>
#include <csignal>
#include <system_error>

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/model/error.hpp"
#include "io/os/clock.hpp"

namespace stepdown {
namespace {

constexpr std::size_t kMaxOutput = 1 << 20;
constexpr Duration kPollInterval = 20ms;

std::vector<std::string> environment_of(const Program& program) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    if (!program.env.contains(text.substr(0, text.find('=')))) entries.push_back(text);
  }
  for (const auto& [name, value] : program.env) entries.push_back(name + "=" + value);
  return entries;
}

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

// Returns an errno, as posix_spawn does.
int spawn(const Program& program, int output, pid_t& pid) {
  std::vector<std::string> arguments = program.args;
  arguments.insert(arguments.begin(), program.command);
  std::vector<std::string> variables = environment_of(program);

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);  // Asio's sockets are not close-on-exec
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);

  const int error = posix_spawnp(&pid, program.command.c_str(), &files, &attributes, pointers_to(arguments).data(),
                                 pointers_to(variables).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  return error;
}

// Is killed and reaped with this object, if it is still running.
class Child {
 public:
  explicit Child(const Program& program) {
    std::array<int, 2> ends{-1, -1};
    const int error = pipe2(ends.data(), O_CLOEXEC) == 0 ? spawn(program, ends[1], pid_) : errno;
    output_ = ends[0];
    close(ends[1]);
    if (error == 0) return;
    close(output_);
    throw Error("cannot run {}: {}", program.command, std::generic_category().message(error));
  }
  Child(const Child&) = delete;
  ~Child() {
    close(output_);
    if (status_) return;
    kill(pid_, SIGKILL);
    waitpid(pid_, nullptr, 0);
  }

  // Waits briefly. False if nothing came.
  bool read_into(std::string& text) const {
    pollfd readable{output_, POLLIN, 0};
    if (poll(&readable, 1, kPollInterval.count()) <= 0) return false;
    std::array<char, 4096> block{};
    const ssize_t count = read(output_, block.data(), block.size());
    if (count > 0) text.append(block.data(), count);
    return count > 0;
  }

  std::optional<int> status() {
    if (int raw = 0; !status_ && waitpid(pid_, &raw, WNOHANG) == pid_) {
      status_ = WIFEXITED(raw) ? WEXITSTATUS(raw) : 128 + WTERMSIG(raw);
    }
    return status_;
  }

 private:
  pid_t pid_ = 0;
  int output_ = -1;
  std::optional<int> status_;
};

}  // namespace

std::string output_of(const Program& program, Duration limit, const std::stop_token& stop) {
  const auto start = Steady::now();
  Child child{program};
  std::string output;
  while (since(start) < limit && !stop.stop_requested()) {
    const std::optional<int> status = child.status();
    if (child.read_into(output)) {
      if (output.size() > kMaxOutput) throw Error("{} printed over 1 MiB", program.command);
    } else if (!status) {
      sleep_for(stop, 2ms);
    } else if (*status != 0) {
      throw Error("{} exited with status {}", program.command, *status);
    } else {
      return output;
    }
  }
  throw Error("{} did not finish in {}", program.command, format_age(since(start)));
}

}  // namespace stepdown
