#include "io/codec/decode.hpp"
#include "io/kube/event_reader.hpp"
#include "tests/fuzz/target.hpp"

namespace stepdown {
namespace {

// Returns the events that came before the end or the first fault.
std::string events_in(std::string_view stream, std::size_t piece) {
  std::string seen;
  std::string version;
  const kube::WatchCallbacks callbacks{
      .on_update = [&](Json pod) { seen += "+" + decode_pod_leniently(pod).name.str(); },
      .on_delete = [&](Json) { seen += "-"; }};
  kube::EventReader reader{version, callbacks};
  try {
    for (std::size_t at = 0; at < stream.size(); at += piece) reader.feed(stream.substr(at, piece));
  } catch (const Error& error) {
    seen += error.what();
  }
  return seen + version;
}

}  // namespace

void fuzz(std::string_view input) { insist(events_in(input, input.size()) == events_in(input, 1 + input.size() % 61)); }

}  // namespace stepdown
