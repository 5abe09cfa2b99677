#include "webhook/endpoint.hpp"

#include "core/model/error.hpp"
#include "io/log/log.hpp"
#include "io/os/clock.hpp"

namespace stepdown::webhook {
namespace {

// A parser keeps buffers of several times its largest document, so a larger one gets a parser of its own.
constexpr std::size_t kMaxUsualBody = 256 << 10;

void log_admission(const Admission& admission, bool dry_run) {
  if (!admission.sizing) return;
  const sizing::Sizing& sizing = *admission.sizing;
  if (sizing.outcome == sizing::Outcome::CannotSize) {
    log::warn("{:.320}: {:.320}", admission.pod, sizing.warnings.front());
  } else if (sizing.outcome == sizing::Outcome::Sized && dry_run) {
    log::info("{:.320}: would be sized by {}", admission.pod, sizing.annotation);
  } else {
    log::debug("{:.320}: {} {}", admission.pod, name(sizing.outcome),
               sizing.annotation.empty() ? sizing.note : sizing.annotation);
  }
}

}  // namespace

net::Response Endpoint::answer(const net::Request& request) {
  if (request.path() != "/mutate") return refuse(404, "reviews go to /mutate");
  if (request.method != "POST") return refuse(405, "use POST");
  const auto start = Steady::now();
  std::optional<JsonParser> own;
  JsonParser& parser = request.body.size() > kMaxUsualBody ? own.emplace() : parser_;
  try {
    Admission admission = admit(request.body, parser, look_up_, policy_, dry_run_);
    metrics_.count(admission, Steady::now() - start);
    log_admission(admission, dry_run_);
    return net::json_response(200, std::move(admission.reply));
  } catch (const Error& error) {
    return refuse(400, fmt::format("this is no AdmissionReview: {}", error.what()));
  }
}

net::Response Endpoint::refuse(int status, std::string_view why) const {
  metrics_.count_bad_request(status);
  return net::text_response(status, log::printable(why) + "\n");
}

}  // namespace stepdown::webhook
