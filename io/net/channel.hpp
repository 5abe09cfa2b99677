#pragma once

// Private to io/net: it includes Asio.

#include <memory>
#include <optional>
#include <string>
#include <utility>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl/context.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/asio/write.hpp>

namespace stepdown::net {

namespace asio = boost::asio;
using ErrorCode = boost::system::error_code;
using Tcp = asio::ip::tcp;
// Naming the executor spares every operation the cost of type erasure.
using Socket = asio::basic_stream_socket<Tcp, asio::io_context::executor_type>;

// A socket, with or without TLS.
struct Channel {
  Socket socket;
  std::optional<asio::ssl::stream<Socket&>> tls;

  void add_tls(SSL_CTX* context) {
    SSL_CTX_up_ref(context);
    asio::ssl::context borrowed{context};
    tls.emplace(socket, borrowed);
  }

  template <class Done>
  void read_some(asio::mutable_buffer room, Done done) {
    tls ? tls->async_read_some(room, std::move(done)) : socket.async_read_some(room, std::move(done));
  }

  template <class Done>
  void write(const std::string& bytes, Done done) {
    tls ? asio::async_write(*tls, asio::buffer(bytes), std::move(done))
        : asio::async_write(socket, asio::buffer(bytes), std::move(done));
  }

  void close() {
    ErrorCode ignored;
    socket.close(ignored);
  }
};

}  // namespace stepdown::net
