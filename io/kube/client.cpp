#include "io/kube/client.hpp"

#include <algorithm>
#include <charconv>
#include <mutex>

#include <boost/beast/core/string.hpp>

#include "io/kube/credentials.hpp"
#include "io/kube/page_reader.hpp"
#include "io/os/file.hpp"

namespace stepdown::kube {
namespace {

constexpr int kMaxRetries = 10;

// Pages are sized by bytes: a Tekton pod is ten times as large as a plain one, and the server holds a page whole.
constexpr std::size_t kPageBytes = std::size_t{2} << 20;
// The first page has the fewest, since nothing is known yet and an object can take over a megabyte.
constexpr std::size_t kFewestPageItems = 5;
constexpr std::size_t kMaxPageItems = 1000;

using OnPiece = std::function<void(std::string_view)>;

// A token bucket, kept as the time at which it will be full again.
class Throttle {
 public:
  explicit Throttle(RateLimit limit)
      : interval_(std::chrono::round<Steady::duration>(
            std::chrono::duration<double>(limit.per_second > 0 ? 1 / limit.per_second : 0))),
        depth_(interval_ * std::max(limit.burst, 1)) {}

  // How long to wait for a turn; nothing, and no turn is taken, if that is longer than the caller has.
  std::optional<Duration> reserve(Duration patience) {
    const std::scoped_lock lock{mutex_};
    const auto now = Steady::now();
    const auto full_at = std::max(full_at_, now) + interval_;
    const auto wait = std::max(std::chrono::ceil<Duration>(full_at - depth_ - now), 0ms);
    if (wait > 0ms && wait >= patience) return std::nullopt;
    full_at_ = full_at;
    return wait;
  }

 private:
  Steady::duration interval_;
  Steady::duration depth_;
  std::mutex mutex_;
  Steady::time_point full_at_;
};

Reply not_sent(std::string why) { return {.body = std::move(why), .maybe_sent = false}; }

std::optional<Duration> retry_after(const net::Response& response) {
  const std::string_view text = net::find_header(response.headers, "Retry-After");
  std::uint16_t seconds = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), seconds);
  if (error != std::errc{} || end != text.end()) return std::nullopt;
  return std::chrono::seconds{seconds};
}

Reply send_as(const Credential& credential, net::Request request, const Call& call, const OnPiece& on_piece) {
  request.headers.emplace_back("Accept", "application/json");
  if (!credential.token.empty()) request.headers.emplace_back("Authorization", "Bearer " + credential.token);
  try {
    net::Response response = credential.http->stream(request, call, on_piece);
    Reply reply{.status = response.status, .body = std::move(response.body), .retry_after = retry_after(response)};
    for (auto& [name, value] : response.headers) {
      if (boost::beast::iequals(name, "Warning")) reply.warnings.push_back(std::move(value));
    }
    return reply;
  } catch (const net::Failure& failure) {
    return {.body = failure.what(), .maybe_sent = failure.maybe_sent, .timed_out = failure.timed_out};
  }
}

net::Request with_body(std::string method, std::string path, std::string body, std::string_view format = "json") {
  return {
      std::move(method), std::move(path), {{"Content-Type", fmt::format("application/{}", format)}}, std::move(body)};
}

}  // namespace

std::string Reply::message() const {
  if (status == kNone) return body;
  std::string text;
  try {
    text = JsonParser{}.parse(body)["message"].text();
  } catch (const Error&) {  // a proxy's page, say
    text = trimmed(std::string_view{body}.substr(0, std::min<std::size_t>(body.find('\n'), 200)));
  }
  return text.empty() ? fmt::format("HTTP {}", status) : fmt::format("{} (HTTP {})", text, status);
}

void Reply::expect_ok(std::string_view action) const {
  if (!ok()) throw StatusError(status, fmt::format("cannot {}: {}", action, message()));
}

struct Client::State {
  Credentials credentials;
  Throttle throttle;

  State(Config config, RateLimit limit) : credentials(std::move(config)), throttle(limit) {}

  Reply throttled(const net::Request& request, const Call& call, const OnPiece& on_piece = nullptr) {
    const auto wait = throttle.reserve(call.limit);
    if (!wait) return not_sent("our own rate limit leaves no time for the request");
    if (!sleep_for(call.stop, *wait)) return not_sent("cancelled");
    return send(request, {call.stop, call.limit - *wait}, on_piece);
  }

  Reply send(const net::Request& request, const Call& call, const OnPiece& on_piece = nullptr) {
    auto start = Steady::now();
    const auto rest = [&] { return Call{call.stop, call.limit - since(start)}; };
    std::optional<Credential> rejected;
    Reply reply;
    for (int retries = 0; retries <= kMaxRetries; ++retries) {
      Credential credential;
      try {
        credential = credentials.get(rest(), reply.status == 401 ? &*rejected : nullptr);
      } catch (const Error& error) {
        return not_sent(error.what());
      }
      if (credential == rejected) break;
      if (rest().limit <= 0s) {
        // A late read does no harm, whereas a write rests on a decision that is old by now.
        if (request.method != "GET" || retries > 0) return not_sent("no time is left for the request");
        start = Steady::now();
      }
      reply = send_as(credential, request, rest(), on_piece);
      if (reply.status == Reply::kNone) credentials.note_failed_connection();
      if (reply.status == 401 && !rejected) {
        rejected = credential;
        continue;
      }
      const bool safe = reply.status == 429 || (reply.status >= 500 && request.method == "GET");
      if (!safe || !reply.retry_after || *reply.retry_after >= rest().limit) break;
      if (!sleep_for(call.stop, *reply.retry_after)) break;
    }
    return reply;
  }
};

Client::Client(Config config, RateLimit limit) : state_(std::make_unique<State>(std::move(config), limit)) {}

Client::~Client() = default;

const Config& Client::config() const { return state_->credentials.config(); }

Reply Client::get(std::string path, const Call& call) const {
  return state_->throttled({"GET", std::move(path)}, call);
}

Reply Client::post(std::string path, std::string body, const Call& call) const {
  return state_->throttled(with_body("POST", std::move(path), std::move(body)), call);
}

Reply Client::put(std::string path, std::string body, const Call& call) const {
  return state_->throttled(with_body("PUT", std::move(path), std::move(body)), call);
}

Reply Client::patch(std::string path, Patch type, std::string body, const Call& call) const {
  constexpr std::array kFormats{"json-patch+json", "merge-patch+json", "strategic-merge-patch+json",
                                "apply-patch+yaml"};
  const char* format = kFormats.at(static_cast<std::size_t>(type));
  return state_->throttled(with_body("PATCH", std::move(path), std::move(body), format), call);
}

Reply Client::remove(std::string path, std::string options, const Call& call) const {
  return state_->throttled(with_body("DELETE", std::move(path), std::move(options)), call);
}

Reply Client::stream(std::string path, const Call& call, const OnPiece& on_piece) const {
  return state_->send({"GET", std::move(path)}, call, on_piece);
}

std::string Client::list(const Resource& resource, const std::function<void(Json)>& on_item, const Call& call,
                         Freshness freshness) const {
  std::string next_page;
  for (std::size_t page_items = kFewestPageItems;;) {
    const bool is_first = next_page.empty();
    const std::string path =
        resource.path() + "?" +
        net::encode_query({{"limit", std::to_string(page_items)},
                           {"continue", next_page},
                           {"fieldSelector", resource.field_selector},
                           {"labelSelector", resource.label_selector},
                           {"resourceVersion", is_first && freshness == Freshness::Cached ? "0" : ""}});
    PageReader reader{on_item};
    const OnPiece feed = [&](std::string_view piece) { reader.feed(piece); };
    const Reply reply = is_first ? state_->throttled({"GET", path}, call, feed) : stream(path, call, feed);
    reply.expect_ok("list " + resource.plural);
    const auto page = reader.finish();
    if (!page) throw Error("cannot list {}: the reply is no list", resource.plural);
    if (page->next.empty()) return page->version;
    next_page = page->next;
    page_items = std::clamp(page->items * kPageBytes / page->bytes, kFewestPageItems, kMaxPageItems);
  }
}

}  // namespace stepdown::kube
