#pragma once

#include <atomic>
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

  // Rereads the token's and the CA's files every minute, and reruns a plugin when its answer expires. If the server has
  // `rejected` the present credential, it renews that at once. Throws Error if a plugin fails.
  // A plugin's first run may outlast the call's limit, because a person may have to log in.
  [[nodiscard]] Credential get(const net::Call& call, const Credential* rejected = nullptr);

  // The server may have a new CA, so the next `get` rereads its file.
  void note_failed_connection() { connection_failed_ = true; }

  [[nodiscard]] const Config& config() const { return config_; }

 private:
  void connect(const std::string& authorities, const std::optional<net::KeyPair>& identity);
  void reread_authorities();
  void reread(const TokenFile& file);
  void run(const ExecPlugin& plugin, const net::Call& call);

  Config config_;
  std::timed_mutex mutex_;
  Credential current_;
  Time expires_;
  std::string authorities_;
  Steady::time_point authorities_read_at_ = Steady::now();
  std::atomic<bool> connection_failed_ = false;
};

}  // namespace stepdown::kube
