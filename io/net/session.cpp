#include "io/net/session.hpp"

#include <algorithm>
#include <array>
#include <iterator>

#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/http/status.hpp>

#include "io/log/log.hpp"

namespace stepdown::net {
namespace {

// At shutdown, a caller that has just connected or been answered may already have sent its next request.
constexpr Duration kLastCall = 250ms;
constexpr Duration kBetweenPolls = 4ms;
constexpr std::string_view kTooMuchInFlight = "too many large requests are in flight";

// The rest of 127.0.0.0/8 does not count: Istio's sidecar passes on anyone's call from 127.0.0.6.
bool is_localhost(const asio::ip::address& address) {
  constexpr auto kNames = std::to_array<std::string_view>({"127.0.0.1", "::1", "::ffff:127.0.0.1"});
  return std::ranges::count(kNames, address.to_string()) > 0;
}

}  // namespace

Session::Session(Sessions& all, Socket socket, SSL_CTX* tls) : all_(all), channel_{std::move(socket)} {
  ErrorCode ignored;
  channel_.socket.set_option(Tcp::no_delay{true}, ignored);
  request_.from_localhost = is_localhost(channel_.socket.remote_endpoint(ignored).address());
  if (tls != nullptr) channel_.add_tls(tls);
  all_.open.insert(this);
}

Session::~Session() { close(); }

void Session::close() {
  release();
  shed_ = true;  // a read that has already completed must take no more
  channel_.close();
  all_.open.erase(this);
}

bool Session::overdue(Steady::time_point now) const {
  return now >= deadline_ || (all_.closing && !parser_ && now >= last_heard_ + kLastCall);
}

void Session::start() {
  if (!channel_.tls) return await_request(all_.options.request_limit);
  deadline_ = Steady::now() + all_.options.request_limit;
  channel_.tls->async_handshake(asio::ssl::stream_base::server, [self = shared_from_this()](ErrorCode error) {
    if (error) return log::debug("a caller's TLS handshake failed: {}", error.message());
    self->await_request(self->all_.options.request_limit);
  });
}

void Session::await_request(Duration limit) {
  parser_.reset();
  last_heard_ = Steady::now();
  deadline_ = last_heard_ + limit;
  input_.size() > 0 ? parse() : read();
}

void Session::read() {
  const auto room = input_.prepare(input_.max_size() - input_.size());
  channel_.read_some(room, [self = shared_from_this()](ErrorCode error, std::size_t bytes) {
    if (error) return;
    self->input_.commit(bytes);
    self->last_heard_ = Steady::now();
    self->parse();
  });
}

void Session::parse() {
  if (!parser_) {
    request_.headers.clear();
    parser_.emplace(request_, [this](std::string_view piece) { on_body(piece); });
    parser_->body_limit(all_.options.max_body_bytes);
    deadline_ = last_heard_ + all_.options.request_limit;
  }
  while (!shed_ && !parser_->is_done()) {
    const bool had_head = parser_->is_header_done();
    const ErrorCode error = parser_->take_from(input_);
    if (error == http::error::need_more) return read();
    if (error == http::error::header_limit) return refuse(431, "the request's head is too large");
    if (error == http::error::body_limit) {
      return refuse(413, fmt::format("the body is over the limit of {} bytes", all_.options.max_body_bytes));
    }
    if (error) return refuse(400, "this is not HTTP/1.1: " + error.message());
    if (!had_head && parser_->is_header_done() && !on_head()) return;
  }
  shed_ ? refuse(503, kTooMuchInFlight) : answer();
}

// False if parsing has to wait for a write.
bool Session::on_head() {
  // Room that is only announced is not counted, so little may be set aside for it.
  request_.body.reserve(std::min<std::uint64_t>(parser_->content_length().value_or(0), kMaxHead));
  if (!boost::beast::iequals(find_header(request_.headers, "Expect"), "100-continue")) return true;
  output_ = "HTTP/1.1 100 Continue\r\n\r\n";
  write(Next::SameRequest);
  return false;
}

void Session::on_body(std::string_view piece) {
  request_.body += piece;
  hold(piece.size());
}

void Session::hold(std::size_t bytes) {
  held_ += bytes;
  all_.bytes_in_flight += bytes;
  // Dropping the largest, rather than the latest, lets ordinary calls through while a few callers hoard the room.
  // A reply that has just been made is spared, or one that is larger than all the room could never be sent.
  const auto excess = [this](const Session* session) { return session == this && replying_ ? 0 : session->held_; };
  while (all_.bytes_in_flight > all_.options.max_bytes_in_flight) {
    Session* largest = std::ranges::max(all_.open, {}, excess);
    if (excess(largest) == 0) return;
    largest->replying_ ? largest->close() : largest->release();
    largest->shed_ = true;
  }
}

void Session::release() {
  all_.bytes_in_flight -= std::exchange(held_, 0);
  std::string{}.swap(request_.body);
}

void Session::answer() {
  std::optional<Response> response;
  try {
    response = later_ ? later_(request_) : all_.handler(request_);
  } catch (const std::exception& error) {
    log::error("cannot answer {} {}: {}", request_.method, request_.path(), error.what());
    response = text_response(500, "internal error\n");
  }
  if (response) later_ = std::exchange(response->later, nullptr);
  if (!response || later_) return answer_later();
  reply(*response, parser_->reusable() && !all_.closing ? Next::NewRequest : Next::Close);
}

void Session::answer_later() {
  const auto pause = std::make_shared<asio::steady_timer>(channel_.socket.get_executor(), kBetweenPolls);
  pause->async_wait([self = shared_from_this(), pause](ErrorCode /*never cancelled*/) {
    self->shed_ ? self->refuse(503, kTooMuchInFlight) : self->answer();
  });
}

void Session::refuse(int status, std::string_view why) {
  if (all_.options.on_refusal) all_.options.on_refusal(status);
  reply(text_response(status, fmt::format("{}\n", why)), Next::Discard);
}

// Head and body go out in one write, and so in one TLS record.
void Session::reply(const Response& response, Next next) {
  release();
  const std::string_view reason = http::obsolete_reason(http::int_to_status(response.status));
  output_.clear();
  output_.reserve(response.body.size() + 256);
  fmt::format_to(std::back_inserter(output_), "HTTP/1.1 {} {}\r\nContent-Length: {}\r\n", response.status, reason,
                 response.body.size());
  for (const auto& [name, value] : response.headers) output_.append(name).append(": ").append(value).append("\r\n");
  output_ += next == Next::NewRequest ? "\r\n" : "Connection: close\r\n\r\n";
  if (request_.method != "HEAD") output_ += response.body;
  deadline_ = Steady::now() + all_.options.request_limit;
  replying_ = true;
  hold(output_.size());
  // Requests that have already come are answered first. A batch of replies costs the kernel less than each by itself.
  asio::post(channel_.socket.get_executor(), [self = shared_from_this(), next] { self->write(next); });
}

void Session::write(Next next) {
  channel_.write(output_, [self = shared_from_this(), next](ErrorCode error, std::size_t /*bytes*/) {
    if (error) return;
    if (std::exchange(self->replying_, false)) self->release();
    if (self->output_.capacity() > kMaxHead) std::string{}.swap(self->output_);
    switch (next) {
      case Next::SameRequest: return self->parse();
      case Next::NewRequest: return self->await_request(self->all_.options.idle_limit);
      case Next::Discard:
        self->parser_.reset();
        self->channel_.socket.shutdown(Socket::shutdown_send, error);
        return self->discard();
      case Next::Close: return;
    }
  });
}

// Closing with input unread would reset the connection, and the caller would never see the refusal.
void Session::discard() {
  input_.clear();
  channel_.socket.async_read_some(input_.prepare(input_.max_size()),
                                  [self = shared_from_this()](ErrorCode error, std::size_t /*bytes*/) {
                                    if (!error) self->discard();
                                  });
}

}  // namespace stepdown::net
