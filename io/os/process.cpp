#include "io/os/process.hpp"

#include <array>
#include <csignal>
#include <system_error>

#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#if __has_include(<boost/process/v1.hpp>)  // since Boost 1.86
#include <boost/process/v1.hpp>
#include <boost/process/v1/extend.hpp>
namespace process = boost::process::v1;
#else
#include <boost/process.hpp>
#include <boost/process/extend.hpp>
namespace process = boost::process;
#endif

#include "core/model/error.hpp"
#include "io/os/clock.hpp"

namespace stepdown {
namespace {

constexpr std::size_t kMaxOutput = 1 << 20;
constexpr Duration kPollInterval = 20ms;

// A child would otherwise inherit the signals that we block, and Asio's sockets, which are not close-on-exec.
void disinherit() {
  sigset_t none;
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, nullptr);
  // Closing them at once, as before Linux 5.11, also closes the pipe that would report a failure of exec.
  if (close_range(STDERR_FILENO + 1, ~0U, CLOSE_RANGE_CLOEXEC) != 0) closefrom(STDERR_FILENO + 1);
}

// The child is killed and reaped with the result, if it is still running. Throws std::system_error.
process::child spawn(const Program& program, process::pipe& output) {
  const bool is_path = program.command.find('/') != std::string::npos;
  const std::string file = is_path ? program.command : process::search_path(program.command).string();
  if (file.empty()) throw std::system_error{ENOENT, std::generic_category()};
  process::environment variables = boost::this_process::environment();
  for (const auto& [name, value] : program.env) variables[name] = value;
  // Boost's own list takes the front() of each argument, which aborts a hardened build if one is empty.
  std::vector<char*> words{const_cast<char*>(program.command.c_str())};
  for (const std::string& argument : program.args) words.push_back(const_cast<char*>(argument.c_str()));
  words.push_back(nullptr);
  // Boost does not wait for a child whose exec has failed.
  const auto reap = [](auto& launch, const std::error_code&) {
    if (launch.pid > 0) waitpid(launch.pid, nullptr, 0);
  };
  std::error_code error;
  process::child child{process::exe = file,
                       process::extend::on_setup([&](auto& launch) { launch.cmd_line = words.data(); }),
                       variables,
                       (process::std_in < process::null),
                       (process::std_out > output),
                       process::extend::on_exec_setup([](auto&) { disinherit(); }),
                       process::extend::on_error(reap),
                       error};
  if (error) throw std::system_error{error};
  return child;
}

// Waits briefly, and returns whether anything came.
bool read_into(std::string& text, process::pipe& output) {
  pollfd readable{output.native_source(), POLLIN, 0};
  if (poll(&readable, 1, kPollInterval.count()) <= 0) return false;
  std::array<char, 4096> block{};
  const int count = output.read(block.data(), block.size());
  text.append(block.data(), count);
  return count > 0;
}

}  // namespace

// It waits for the program's end and not for the pipe's, which a daemon that the program starts may hold open.
std::string output_of(const Program& program, Duration limit, const std::stop_token& stop) try {
  const auto start = Steady::now();
  process::pipe pipe;
  process::child child = spawn(program, pipe);
  std::string output;
  while (since(start) < limit && !stop.stop_requested()) {
    const bool is_running = child.running();
    if (read_into(output, pipe)) {
      if (output.size() > kMaxOutput) throw Error("{} printed over 1 MiB", program.command);
    } else if (is_running) {
      sleep_for(stop, 2ms);
    } else if (const int status = child.native_exit_code(); status != 0) {
      throw Error("{} {} {}", program.command, WIFSIGNALED(status) ? "was ended by signal" : "exited with status",
                  child.exit_code());
    } else {
      return output;
    }
  }
  throw Error("{} did not finish in {}", program.command, format_age(since(start)));
} catch (const std::system_error& error) {
  throw Error("cannot run {}: {}", program.command, error.code().message());
}

}  // namespace stepdown
