#include "io/codec/profile.hpp"

#include "core/profiles/summary.hpp"
#include "tests/fuzz/target.hpp"

namespace stepdown {

void fuzz(std::string_view input) {
  static JsonParser parser;
  const Profile profile = decode_profile(parser.parse(input));
  (void)summarize(profile);
  const std::string stored = encode_profile(profile);
  insist(encode_profile(decode_profile(parser.parse(stored))) == stored);
}

}  // namespace stepdown
