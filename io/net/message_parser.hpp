#pragma once

// Private to io/net: it includes Beast.

#include <cstdint>
#include <functional>
#include <string_view>
#include <type_traits>

#include <boost/beast/core/flat_static_buffer.hpp>
#include <boost/beast/http/basic_parser.hpp>

#include "io/net/http.hpp"

namespace stepdown::net {

namespace http = boost::beast::http;

inline constexpr std::uint32_t kMaxHead = 32 << 10;
using InputBuffer = boost::beast::flat_static_buffer<kMaxHead>;

// Has Beast parse straight into a Request or a Response. The body goes to a function, piece by piece.
template <class Message>
class MessageParser final : public http::basic_parser<std::is_same_v<Message, Request>> {
  using Code = boost::system::error_code;
  using Text = boost::beast::string_view;

 public:
  MessageParser(Message& message, std::function<void(std::string_view)> on_body)
      : message_(message), on_body_(std::move(on_body)) {
    this->header_limit(kMaxHead);
  }

  // Takes the head, or else the next piece of the body. The error is need_more if there is too little for either.
  Code take_from(InputBuffer& input) {
    Code error = http::error::need_more;
    if (input.size() > 0) input.consume(this->put(input.data(), error));
    if (error == http::error::need_more && input.size() == input.max_size()) return http::error::header_limit;
    return error;
  }

  [[nodiscard]] bool reusable() const { return version_ >= 11 && this->keep_alive(); }

 private:
  void on_request_impl(http::verb /*verb*/, Text method, Text target, int version, Code& /*error*/) override {
    version_ = version;
    if constexpr (std::is_same_v<Message, Request>) {
      message_.method = method;
      message_.target = target;
    }
  }
  void on_response_impl(int status, Text /*reason*/, int version, Code& /*error*/) override {
    version_ = version;
    if constexpr (std::is_same_v<Message, Response>) message_.status = status;
  }
  void on_field_impl(http::field /*field*/, Text name, Text value, Code& error) override {
    // Beast's own limit is on one call, so a head that trickles in would pass it.
    head_bytes_ += name.size() + value.size() + sizeof(Headers::value_type);
    if (head_bytes_ > kMaxHead) error = http::error::header_limit;
    message_.headers.emplace_back(name, value);
  }
  std::size_t on_body_impl(Text piece, Code& /*error*/) override {
    if (!piece.empty()) on_body_(piece);
    return piece.size();
  }
  std::size_t on_chunk_body_impl(std::uint64_t /*remain*/, Text piece, Code& error) override {
    return on_body_impl(piece, error);
  }
  void on_header_impl(Code& /*error*/) override {}
  void on_body_init_impl(const boost::optional<std::uint64_t>& /*length*/, Code& /*error*/) override {}
  void on_chunk_header_impl(std::uint64_t /*size*/, Text /*extensions*/, Code& /*error*/) override {}
  void on_finish_impl(Code& /*error*/) override {}

  Message& message_;
  std::function<void(std::string_view)> on_body_;
  std::size_t head_bytes_ = 0;
  int version_ = 11;
};

}  // namespace stepdown::net
