#include "io/net/server.hpp"

#include <algorithm>
#include <mutex>
#include <thread>

#include <boost/asio/ip/v6_only.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <sys/resource.h>

#include "core/model/error.hpp"
#include "io/log/log.hpp"
#include "io/net/session.hpp"
#include "io/net/tls_context.hpp"

namespace stepdown::net {
namespace {

// Callers get at most half of the descriptors, which leaves the rest for our own connections and files.
std::size_t afford_connections(std::size_t wanted) {
  rlimit descriptors{};
  getrlimit(RLIMIT_NOFILE, &descriptors);
  // The soft limit is often 1,024, for the sake of programs that use select().
  descriptors.rlim_cur = std::clamp<rlim_t>(2 * wanted, descriptors.rlim_cur, descriptors.rlim_max);
  setrlimit(RLIMIT_NOFILE, &descriptors);
  return std::min<std::size_t>(wanted, descriptors.rlim_cur / 2);
}

}  // namespace

struct Server::State {
  Sessions sessions;  // outlives the operations that `io` holds
  asio::io_context io{1};
  asio::basic_socket_acceptor<Tcp, asio::io_context::executor_type> acceptor{io};
  asio::steady_timer sweeper{io};
  bool accepting = false;
  std::uint16_t port = 0;
  std::mutex mutex;
  TlsContext tls;  // under the mutex
  std::jthread thread;

  void listen(const Address& address) {
    Tcp::endpoint endpoint{Tcp::v6(), address.port};
    if (!address.host.empty()) {
      const auto found = Tcp::resolver{io}.resolve(address.host, std::to_string(address.port), Tcp::resolver::passive);
      const auto v4 =
          std::find_if(found.begin(), found.end(), [](auto& one) { return one.endpoint().address().is_v4(); });
      endpoint = *(v4 != found.end() ? v4 : found.begin());
    }
    ErrorCode unavailable;
    acceptor.open(endpoint.protocol(), unavailable);
    if (unavailable && address.host.empty()) endpoint = {Tcp::v4(), address.port};  // a kernel without IPv6
    if (unavailable) acceptor.open(endpoint.protocol());
    if (endpoint.address().is_v6()) acceptor.set_option(asio::ip::v6_only{false});
    acceptor.set_option(Socket::reuse_address{true});
    acceptor.non_blocking(true);
    acceptor.bind(endpoint);
    acceptor.listen();
    port = acceptor.local_endpoint().port();
  }

  // Waits before it accepts, because accept() reports a lack of descriptors even when nobody is calling.
  void await_caller() {
    accepting = true;
    acceptor.async_wait(Socket::wait_read, [this](ErrorCode error) {
      accepting = false;
      if (!error && !sessions.closing && accept()) await_caller();
    });
  }

  // False if trying again at once would only spin; the next sweep then does.
  bool accept() {
    ErrorCode error;
    Socket socket = acceptor.accept(error);
    if (error == asio::error::would_block || error == asio::error::connection_aborted) return true;
    if (error) {
      log::debug("cannot accept a connection: {}", error.message());
      return close_quietest();
    }
    if (sessions.open.size() >= sessions.options.max_connections) close_quietest();
    const std::scoped_lock lock{mutex};
    std::make_shared<Session>(sessions, std::move(socket), tls.get())->start();
    return true;
  }

  bool close_quietest() {
    if (sessions.open.empty()) return false;
    std::ranges::min(sessions.open, {}, &Session::last_heard)->close();
    return true;
  }

  // One timer for all connections: setting one for each call would cost more than parsing it.
  void sweep() {
    const auto now = Steady::now();
    for (Session* session : std::vector(sessions.open.begin(), sessions.open.end())) {
      if (session->overdue(now)) session->close();
    }
    if (sessions.closing && sessions.open.empty()) return;
    if (!sessions.closing && !accepting) await_caller();
    sweeper.expires_after(sessions.closing ? 20ms : std::min<Duration>(sessions.options.request_limit / 4, 500ms));
    sweeper.async_wait([this](ErrorCode cancelled) {
      if (!cancelled) sweep();
    });
  }

  void begin_closing() {
    sessions.closing = true;
    acceptor.close();
    sweeper.cancel();
    sweep();
  }

  void run() {
    while (!io.stopped()) {
      try {
        io.run();
      } catch (const std::exception& error) {  // out of memory, say: that connection is lost, and the others go on
        log::error("dropped a connection: {}", error.what());
      }
    }
  }
};

Server::Server(ServerOptions options, Handler handler) : state_(std::make_unique<State>()) {
  if (options.key_pair) use_key_pair(*options.key_pair);
  try {
    state_->listen(options.address);
  } catch (const boost::system::system_error& error) {
    throw Error("cannot listen on {}: {}", options.address.str(), error.code().message());
  }
  options.max_connections = afford_connections(options.max_connections);
  state_->sessions = {std::move(options), std::move(handler)};
  state_->sweep();
  state_->thread = std::jthread{[this] { state_->run(); }};
}

Server::~Server() { shut_down(); }

std::uint16_t Server::port() const { return state_->port; }

void Server::use_key_pair(const KeyPair& pair) {
  TlsContext context = server_context(pair);
  const std::scoped_lock lock{state_->mutex};
  state_->tls = std::move(context);
}

void Server::shut_down() {
  if (!state_->thread.joinable()) return;
  asio::post(state_->io, [this] { state_->begin_closing(); });
  state_->thread.join();
}

}  // namespace stepdown::net
