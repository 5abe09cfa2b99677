#pragma once

#include <memory>

#include <openssl/types.h>

#include "io/net/tls.hpp"

namespace stepdown::net {

using TlsContext = std::shared_ptr<SSL_CTX>;

// TLS 1.2 or later. Both throw an Error that says which PEM is at fault.
[[nodiscard]] TlsContext server_context(const KeyPair& pair);
[[nodiscard]] TlsContext client_context(const ClientTls& tls);

// Makes a client ask for this host name or IP address, and accept a certificate for no other.
void expect_peer(SSL* connection, const std::string& name);

}  // namespace stepdown::net
