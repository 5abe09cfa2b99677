#include "core/profiles/profile.hpp"

namespace stepdown {
namespace {

// FNV-1a. std::hash may differ from one build to the next.
std::uint64_t stable_hash(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char letter : text) hash = (hash ^ static_cast<unsigned char>(letter)) * 0x100000001b3;
  return hash;
}

}  // namespace

std::string_view name_of(Subject subject) { return subject == Subject::Job ? "Job" : "Run"; }

std::optional<ProfileKey> ProfileKey::of(const Symbol& ns, const Work& work) {
  const bool anchor = work.role == Role::Anchor;
  const Symbol& name = anchor ? work.run_kind : work.job;
  if (name.empty()) return std::nullopt;
  return ProfileKey{ns, anchor ? Subject::Run : Subject::Job, name};
}

std::string ProfileKey::object_name() const {
  constexpr std::size_t kMaxReadable = 45;  // the whole then fits the 63 characters of a DNS label
  std::string readable = subject == Subject::Job ? "job-" : "run-";
  for (const char letter : name.str()) {
    if (readable.size() == kMaxReadable) break;
    if ((letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9')) {
      readable += letter;
    } else if (letter >= 'A' && letter <= 'Z') {
      readable += static_cast<char>(letter - 'A' + 'a');
    } else if (readable.back() != '-') {
      readable += '-';
    }
  }
  return fmt::format("{}{}{:016x}", readable, readable.back() == '-' ? "" : "-", stable_hash(name.str()));
}

}  // namespace stepdown
