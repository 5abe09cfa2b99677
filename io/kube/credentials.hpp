#pragma once

#include <memory>
#include <mutex>

#include "io/kube/config.hpp"
#include "io/net/client.hpp"
#include "io/os/clock.hpp"

namespace stepdown::kube {

// What a request needs in order to be ours. A client certificate belongs to the connections, hence the client.
struct Credential {
  std::string token;
  std::optional<net::KeyPair> identity;
  std::shared_ptr<const net::Client> http;
  bool operator==(const Credential&) const = default;
};

// Keeps the credential fresh. Safe to use from any thread.
class Credentials {
 public:
  // Runs no plugin yet. Throws Error.
  explicit Credentials(Config config);

  // Rereads a token file every minute, and reruns a plugin when its answer expires; either at once if the server
  // has `rejected` the present credential. Throws Error if a plugin fails.
  [[nodiscard]] Credential get(const net::Call& call, const Credential* rejected = nullptr);

  [[nodiscard]] const Config& config() const { return config_; }

 private:
  void connect_as(const std::optional<net::KeyPair>& identity);
  void reread(const TokenFile& file);
  void run(const ExecPlugin& plugin, const net::Call& call);

  Config config_;
  std::timed_mutex mutex_;
  Credential current_;
  Time expires_;
};

}  // namespace stepdown::kube
