#include "controller/providers/gce/operation.hpp"

#include "controller/providers/cloud/cloud_error.hpp"
#include "core/model/backoff.hpp"
#include "io/os/clock.hpp"

namespace stepdown::gce {

void await(const std::string& what, Duration limit, const std::stop_token& stop, const std::function<bool()>& done) {
  constexpr ExponentialBackoff kPauses{100ms, 2s};
  const auto began = Steady::now();
  try {
    for (Duration pause = kPauses.first; !done(); pause = kPauses.after(pause)) {
      if (since(began) > limit || !sleep_for(stop, pause)) {
        throw Error("it is not done after {}", format_age(since(began)));
      }
    }
  } catch (const Error& error) {
    throw CloudError(ErrorClass::Unclear, "operationUnfinished", fmt::format("{}: {}", what, error.what()));
  }
}

JsonReply await_operation(JsonReply operation, Duration limit, const std::stop_token& stop,
                          const std::function<std::string(const std::string& name)>& ask) {
  const std::string name = operation["name"].text();
  const auto done = [&] { return operation["status"].string() == "DONE"; };
  await("operation " + name, limit, stop, [&] {
    if (!done()) operation = JsonReply{ask(name)};
    return done();
  });
  return operation;
}

}  // namespace stepdown::gce
