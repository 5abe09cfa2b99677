#include "controller/providers/cloud/endpoint.hpp"

#include <algorithm>
#include <charconv>

#include "io/log/log.hpp"

namespace stepdown {
namespace {

constexpr Duration kLongestRespite = 1min;

Setback setback_of(int status) {
  if (status == 401) return Setback::Expired;
  if (status == 429) return Setback::Throttled;
  return status >= 500 ? Setback::Unclear : Setback::Refused;
}

}  // namespace

EndpointOptions link_local_options() {
  return {.client = {.proxy = "", .connect_limit = 2s, .max_body_bytes = 1 << 20}, .attempts = 3, .limit = 10s};
}

Endpoint::Endpoint(std::string_view url, EndpointOptions options)
    : client_(url, options.client), options_(std::move(options)) {}

std::string Endpoint::call(std::string_view what, CallKind kind, const net::Request& request,
                           const std::stop_token& stop) {
  bool in_doubt = false;
  bool renewed = false;
  for (int attempts = 1;; ++attempts) {
    try {
      return attempt(kind, request, stop);
    } catch (const CloudError& error) {
      const Setback setback =
          error.setback == Setback::Unclear && kind == CallKind::Read ? Setback::Unavailable : error.setback;
      in_doubt = in_doubt || setback == Setback::Unclear;
      const bool hopeless = setback == Setback::Refused || (in_doubt && kind == CallKind::Write) ||
                            (setback == Setback::Expired && (renewed || !options_.forget_credentials));
      if (hopeless || attempts >= options_.attempts ||
          !sleep_for(stop, jittered(options_.pause * (1 << (attempts - 1))))) {
        throw CloudError(in_doubt ? Setback::Unclear : setback, error.code, fmt::format("{}: {}", what, error.what()),
                         error.status);
      }
      log::debug("{}: {}; trying again", what, error.what());
      if (setback == Setback::Expired) {
        options_.forget_credentials();
        renewed = true;
      }
    }
  }
}

std::string Endpoint::attempt(CallKind kind, net::Request request, const std::stop_token& stop) {
  if (!sleep_for(stop, respite_left())) throw CloudError(Setback::Refused, "cancelled", "cancelled");
  request.headers.emplace_back("Host", client_.url().authority());
  try {
    if (options_.authorize) options_.authorize(request, client_.url().target + std::string{request.path()}, stop);
  } catch (const Error& error) {
    throw CloudError(Setback::Refused, "credentials", fmt::format("no credentials: {}", error.what()));
  }
  if (kind != CallKind::Read && options_.may_write && !options_.may_write()) {
    throw CloudError(Setback::Refused, "notLeader", "this controller no longer leads");
  }

  net::Response response;
  try {
    response = client_.send(request, {stop, options_.limit});
  } catch (const net::Failure& failure) {
    throw CloudError(failure.maybe_sent ? Setback::Unclear : Setback::Unavailable, "network", failure.what());
  }
  if (!response.ok()) {
    const CloudError error = refusal(response);
    if (error.setback == Setback::Throttled) slow_down(response);
    throw CloudError{error};
  }
  const std::scoped_lock lock{mutex_};
  throttled_in_a_row_ = 0;
  return std::move(response.body);
}

CloudError Endpoint::refusal(const net::Response& response) const {
  Complaint complaint;
  try {
    if (options_.read_complaint) complaint = options_.read_complaint(response);
  } catch (const Error&) {
    complaint.message = "the reply is not the API's";  // a proxy's page, say
  }
  if (complaint.code.empty()) complaint.code = fmt::format("http{}", response.status);
  // Only the first line: further down, AWS repeats a request whose signature it rejects, session token and all.
  const std::string gist = complaint.message.substr(0, complaint.message.find('\n'));
  return {complaint.setback.value_or(setback_of(response.status)), complaint.code,
          fmt::format("{}{}{:.500}", complaint.code, gist.empty() ? "" : ": ", gist), response.status};
}

void Endpoint::slow_down(const net::Response& response) {
  const std::string_view asked = net::find_header(response.headers, "Retry-After");
  int seconds = 0;
  std::from_chars(asked.begin(), asked.end(), seconds);
  const std::scoped_lock lock{mutex_};
  const Duration ours = jittered(options_.respite * (1 << std::min(throttled_in_a_row_++, 10)));
  resting_until_ = Steady::now() + std::min(std::max<Duration>(ours, seconds * 1s), kLongestRespite);
}

Duration Endpoint::respite_left() {
  const std::scoped_lock lock{mutex_};
  return std::max(-since(resting_until_), 0ms);
}

}  // namespace stepdown
