#include "io/net/base64.hpp"

#include <memory>

#include <openssl/evp.h>

#include "core/model/error.hpp"

namespace stepdown::net {
namespace {

const unsigned char* bytes_of(std::string_view text) { return reinterpret_cast<const unsigned char*>(text.data()); }
unsigned char* room_in(std::string& text) { return reinterpret_cast<unsigned char*>(text.data()); }

}  // namespace

std::string encode_base64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4 + 1, '\0');
  text.resize(EVP_EncodeBlock(room_in(text), bytes_of(bytes), static_cast<int>(bytes.size())));
  return text;
}

std::string decode_base64(std::string_view text) {
  const std::unique_ptr<EVP_ENCODE_CTX, decltype(&EVP_ENCODE_CTX_free)> decoder{EVP_ENCODE_CTX_new(),
                                                                                EVP_ENCODE_CTX_free};
  std::string bytes(text.size(), '\0');
  int body = 0;
  int tail = 0;
  EVP_DecodeInit(decoder.get());
  // OpenSSL takes a dash for the end of a PEM block, and would drop the rest.
  if (text.find('-') != std::string_view::npos ||
      EVP_DecodeUpdate(decoder.get(), room_in(bytes), &body, bytes_of(text), static_cast<int>(text.size())) < 0 ||
      EVP_DecodeFinal(decoder.get(), room_in(bytes) + body, &tail) < 0) {
    throw Error("not valid base64");
  }
  bytes.resize(body + tail);
  return bytes;
}

}  // namespace stepdown::net
