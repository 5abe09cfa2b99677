#include <csignal>

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/model/error.hpp"
#include "io/os/clock.hpp"
#include "io/os/file.hpp"
#include "io/os/process.hpp"
#include "io/os/signals.hpp"
#include "tests/unit/support/print.hpp"

namespace stepdown {

TEST_CASE("SIGTERM ends a sleep") {
  const Termination termination;
  CHECK(sleep_for(termination.token(), 1ms));
  kill(getpid(), SIGTERM);
  CHECK_FALSE(sleep_for(termination.token(), 1min));
}

TEST_CASE("a file that cannot be read is named, with the cause") {
  CHECK_THROWS_WITH(std::ignore = read_file("/no/such"), "cannot read /no/such: No such file or directory");
  CHECK_THROWS_WITH(std::ignore = read_file("/"), "cannot read /: Is a directory");
  CHECK_THROWS_WITH(std::ignore = read_file("/dev/zero"), "cannot read /dev/zero: it is over 64 MiB");
}

TEST_CASE("a program gets its arguments and environment, and its failures are named") {
  const auto run = [](const Program& program, Duration limit = 30s) { return output_of(program, limit, {}); };
  CHECK(run({"sh", {"-c", "echo $HOME \"$0\"", "a b"}, {{"HOME", "/here"}}}) == "/here a b\n");
  CHECK_THROWS_WITH(run({"sh", {"-c", "exit 3"}}), "sh exited with status 3");
  CHECK_THROWS_WITH(run({"no-such-program"}), "cannot run no-such-program: No such file or directory");
  CHECK_THROWS_WITH(run({"yes"}), "yes printed over 1 MiB");
  CHECK_THROWS_WITH(run({"sleep", {"60"}}, 50ms), doctest::Contains("sleep did not finish"));
  CHECK_THROWS_WITH(run({"sh", {"-c", "kill -9 $$"}}), "sh was ended by signal 9");
  CHECK_THROWS_WITH(run({"/etc/passwd"}), "cannot run /etc/passwd: Permission denied");
  CHECK(waitpid(-1, nullptr, WNOHANG) == -1);  // no child is left
}

TEST_CASE("a program gets arguments and values as they are written") {
  CHECK(output_of({"printf", {"[%s]", "", "\"a\" 'b'", "$HOME"}}, 30s, {}) == "[][\"a\" 'b'][$HOME]");
  const std::map<std::string, std::string> env{{"INFO", R"({"a":"b=c;d"})"}, {"NONE", ""}};
  CHECK(output_of({"printenv", {"INFO", "NONE", "PATH"}, env}, 30s, {}) ==
        env.at("INFO") + "\n\n" + environment("PATH") + "\n");
}

TEST_CASE("a program inherits no input, descriptor or blocked signal") {
  const Termination blocks_signals;
  const int held = fcntl(STDERR_FILENO, F_DUPFD, 50);
  CHECK(output_of({"cat"}, 30s, {}).empty());
  CHECK(output_of({"ls", {"/proc/self/fd"}}, 30s, {}) == "0\n1\n2\n3\n");  // the last is its own, for the folder
  CHECK(output_of({"grep", {"SigBlk", "/proc/self/status"}}, 30s, {}) == "SigBlk:\t0000000000000000\n");
  close(held);
}

TEST_CASE("a program is given up when we stop") {
  std::stop_source stop;
  stop.request_stop();
  CHECK_THROWS_WITH(std::ignore = output_of({"sleep", {"600"}}, 10min, stop.get_token()),
                    doctest::Contains("sleep did not finish"));
}

}  // namespace stepdown
