#include "io/codec/profile.hpp"

#include <algorithm>
#include <chrono>

#include <nlohmann/json.hpp>

#include "core/model/error.hpp"
#include "io/codec/build_usage.hpp"
#include "io/codec/fields.hpp"

namespace stepdown {
namespace {

Subject decode_subject(Json subject) {
  for (const Subject each : {Subject::Job, Subject::Run}) {
    if (subject.string() == name_of(each)) return each;
  }
  throw Error("a profile's subject is \"{:.40}\", not Job or Run", subject.string());
}

// A later release may know more.
Engine decode_engine(Json name) {
  for (auto number = static_cast<int>(Engine::Annotated); number > 0; --number) {
    if (name.string() == name_of(static_cast<Engine>(number))) return static_cast<Engine>(number);
  }
  return Engine::None;
}

BuildRecord decode_build_record(Json build) {
  constexpr Duration kLongest = std::chrono::days{3650};  // so that no sum of them overflows
  const std::string text = build["duration"].text();
  const auto duration = parse_duration(text);
  if (!duration || *duration < 0s) throw Error("a build's duration is \"{:.40}\", not a duration such as 4m30s", text);
  return {.duration = std::min(*duration, kLongest), .usage = decode_build_usage(build)};
}

RunRecord decode_run_record(Json run) {
  const auto compute = [](Json amounts) {
    return Compute::of(Resources::from(decode_resource_list(amounts))).at_least({});
  };
  return {{compute(run["largest"]), compute(run["peak"])}, run["ended"].boolean()};
}

template <class Record>
std::vector<Record> decode_latest(Json list, std::size_t most, Record (*decode)(Json)) {
  const std::vector<Json> items = list.items();
  std::vector<Record> records;
  records.reserve(std::min(items.size(), most));
  for (std::size_t at = items.size() - std::min(items.size(), most); at < items.size(); ++at) {
    records.push_back(decode(items[at]));
  }
  return records;
}

nlohmann::json encode_compute(const Compute& compute) {
  return {{"cpu", format_amount(kCpu, compute.cpu)}, {"memory", format_amount(kMemory, compute.memory)}};
}

}  // namespace

Profile decode_profile(Json object) {
  const Json spec = object["spec"];
  Profile profile{.key = {decode_namespace_of(object), decode_subject(spec["subject"]), spec["name"].text()},
                  .updated = decode_time(spec["updated"]).value_or(Time{}),
                  .builds = decode_latest(spec["builds"], kMaxBuildRecords, decode_build_record),
                  .runs = decode_latest(spec["runs"], kMaxRunRecords, decode_run_record),
                  .engine = decode_engine(spec["engine"])};
  if (const std::string name = profile.key.object_name(); object["metadata"]["name"].text() != name) {
    throw Error("a profile of \"{:.80}\" must be named {}", profile.key.name, name);
  }
  return profile;
}

std::string encode_profile(const Profile& profile) {
  nlohmann::json spec{{"subject", name_of(profile.key.subject)},
                      {"name", profile.key.name.str()},
                      {"updated", format_time(profile.updated)},
                      {"builds", nlohmann::json::array()},
                      {"runs", nlohmann::json::array()}};
  for (const BuildRecord& build : profile.builds) {
    spec["builds"].push_back(nlohmann::json::object({{"duration", format_duration(build.duration)}}));
    encode_build_usage(build.usage, spec["builds"].back());
  }
  if (profile.engine != Engine::None) spec["engine"] = name_of(profile.engine);
  for (const RunRecord& run : profile.runs) {
    spec["runs"].push_back({{"largest", encode_compute(run.demand.largest)},
                            {"peak", encode_compute(run.demand.peak)},
                            {"ended", run.ended}});
  }
  const nlohmann::json object{{"apiVersion", "stepdown.dev/v1alpha1"},
                              {"kind", "Profile"},
                              {"metadata", {{"namespace", profile.key.ns.str()}, {"name", profile.key.object_name()}}},
                              {"spec", std::move(spec)}};
  return object.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace stepdown
