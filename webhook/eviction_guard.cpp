#include "webhook/eviction_guard.hpp"

#include <nlohmann/json.hpp>

#include "core/model/error.hpp"
#include "io/log/log.hpp"

namespace stepdown::webhook {
namespace {

// An Eviction is a few hundred bytes, and the rest of a review is mostly its user's groups.
constexpr std::size_t kMaxEvictionReview = 256 << 10;

}  // namespace

EvictionGuard::EvictionGuard(GuardPolicy policy, FindWork find_work, bool dry_run, Metrics& metrics)
    : policy_(std::move(policy)),
      find_work_(std::move(find_work)),
      dry_run_(dry_run),
      reviews_(metrics.counters("stepdown_eviction_reviews_total", "Evictions that the guard was asked about.",
                                {"outcome"})) {
  for (const char* outcome : {"allowed", "refused"}) reviews_({outcome});
}

std::optional<std::string> EvictionGuard::refusal(Json request, Time now) const {
  if (policy_.protect_for <= 0s || request["subResource"].string() != "eviction") return std::nullopt;
  if (policy_.exempt_users.contains(request["userInfo"]["username"].string())) return std::nullopt;

  const std::string_view ns = request["namespace"].string();
  const std::string_view name = request["name"].string();
  const std::optional<RunningWork> work = find_work_(ns, name);
  if (!work) return std::nullopt;
  const std::string_view meant = request["object"]["deleteOptions"]["preconditions"]["uid"].string();
  if (!meant.empty() && meant != work->pod_uid) return std::nullopt;

  const Time until = work->started + policy_.protect_for;
  if (now >= until) return std::nullopt;
  return fmt::format("stepdown protects the running build {}/{} until it ends, or until {} ({} from now)", ns, name,
                     format_time(until), format_age(until - now));
}

net::Response EvictionGuard::answer(const net::Request& request, Time now) {
  if (request.method != "POST") return net::text_response(405, "use POST\n");
  if (request.body.size() > kMaxEvictionReview) return net::text_response(413, "this is too large for an eviction\n");
  try {
    const Json review = parser_.parse(request.body);
    const std::string_view uid = review["request"]["uid"].string();
    if (review["kind"].string() != "AdmissionReview") throw Error("its kind is not AdmissionReview");
    if (uid.empty()) throw Error("it has no request.uid");

    const std::optional<std::string> why = refusal(review["request"], now);
    reviews_({why ? "refused" : "allowed"}).add();
    if (why) log::debug("{}{}", dry_run_ ? "dry run: " : "", *why);
    const bool refuses = why && !dry_run_;
    nlohmann::json response{{"uid", uid}, {"allowed", !refuses}};
    // With no retryAfterSeconds, which client-go would obey ten times before its caller heard of the refusal.
    if (refuses) response["status"] = {{"code", 429}, {"reason", "TooManyRequests"}, {"message", *why}};
    const nlohmann::json reply{
        {"apiVersion", review["apiVersion"].string()}, {"kind", "AdmissionReview"}, {"response", response}};
    return net::json_response(200, reply.dump());
  } catch (const Error& error) {
    return net::text_response(400, log::printable(fmt::format("this is no AdmissionReview: {}", error.what())) + "\n");
  }
}

}  // namespace stepdown::webhook
