#include <csignal>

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
}

}  // namespace stepdown
