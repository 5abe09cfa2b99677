#pragma once

// The Keyring as a Secret's data. Releases read each other's, so docs/certificates.md is a promise.

#include <map>
#include <string>

#include "webhook/certificates/certificate.hpp"

namespace stepdown::webhook {

using SecretData = std::map<std::string, std::string>;  // not in base64

// Has every key of ours; those that should be absent are empty.
[[nodiscard]] SecretData encode_keyring(const Keyring& ring);

// Throws Error if the data is someone else's or a later release's, and so must not be overwritten.
[[nodiscard]] Keyring decode_keyring(SecretData data);

}  // namespace stepdown::webhook
