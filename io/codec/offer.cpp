#include <algorithm>

#include <nlohmann/json.hpp>

#include "core/model/error.hpp"
#include "io/codec/fields.hpp"
#include "io/codec/runs.hpp"

namespace stepdown {
namespace {

constexpr std::string_view kShapesAnnotation = "stepdown.dev/node-shapes";
constexpr std::string_view kFillOrderAnnotation = "stepdown.dev/fill-order";
// An object's annotations may hold 256 KiB in all.
constexpr std::size_t kMaxShapesText = 200 << 10;

std::string encode_shapes(const std::vector<Node>& shapes) {
  std::string list;
  for (const Node& node : shapes) {
    nlohmann::json shape = nlohmann::json::object();
    for (const auto& [key, value] : node.labels) shape["labels"][key.str()] = value.str();
    for (const Taint& taint : node.taints) shape["taints"].push_back(taint.str());
    for (const auto& [resource, amount] : node.allocatable.list()) {
      shape["room"][resource.str()] = format_amount(resource, amount);
    }
    const std::string text = shape.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
    if (list.size() + text.size() < kMaxShapesText) list.append(list.empty() ? "" : ",").append(text);
  }
  return "[" + list + "]";
}

std::string encode_fill_order(const FillOrder& order) {
  nlohmann::json tiers = nlohmann::json::array();
  for (const std::vector<Symbol>& tier : order) {
    nlohmann::json& hostnames = tiers.emplace_back();
    for (const Symbol& hostname : tier) hostnames.push_back(hostname.str());
  }
  return tiers.dump();
}

// The API server would refuse a pod whose preference has no value, or one that no label can have.
FillOrder decode_fill_order(Json tiers) {
  FillOrder order;
  for (const Json& tier : tiers.items()) {
    Requirement hosts{kHostnameLabel, Operator::In};
    for (const Json& hostname : tier.items()) hosts.values.emplace_back(hostname.string());
    if (!hosts.fault()) order.emplace_back(hosts.values.begin(), hosts.values.end());
  }
  return order;
}

}  // namespace

BookingOffer decode_offer(Json lease) {
  const Json spec = lease["spec"];
  BookingOffer offer{decode_time(spec["renewTime"]).value_or(Time{}),
                     std::chrono::seconds{spec["leaseDurationSeconds"].int32()}};
  const Json annotations = lease["metadata"]["annotations"];
  JsonParser parser;
  if (const Json order = annotations[kFillOrderAnnotation])
    offer.fill_order = decode_fill_order(parser.parse(order.string()));
  const Json shapes = annotations[kShapesAnnotation];
  if (!shapes) return offer;
  for (const Json& shape : parser.parse(shapes.string()).items()) {
    Node& node = offer.shapes.emplace_back();
    node.labels = decode_labels(shape["labels"]);
    for (const Json& taint : shape["taints"].items()) node.taints.push_back(Taint::parse(taint.string()));
    node.allocatable = Resources::from(decode_resource_list(shape["room"]));
  }
  return offer;
}

std::string encode_offer(const BookingOffer& offer) {
  // The API server insists on microseconds here.
  const Time second = std::chrono::floor<std::chrono::seconds>(offer.renewed);
  const std::string renewed = fmt::format("{:.19}.{:03}000Z", format_time(second), (offer.renewed - second).count());
  nlohmann::json lease{{"apiVersion", "coordination.k8s.io/v1"}, {"kind", "Lease"}};
  lease["metadata"]["name"] = kOfferLease;
  lease["metadata"]["annotations"][std::string{kShapesAnnotation}] = encode_shapes(offer.shapes);
  lease["metadata"]["annotations"][std::string{kFillOrderAnnotation}] = encode_fill_order(offer.fill_order);
  lease["spec"] = {{"renewTime", renewed}, {"leaseDurationSeconds", offer.lasts / 1s}};
  return lease.dump();
}

StatedDemand decode_stated_demand(Json metadata) {
  const auto stated = [&](std::string_view key, std::string_view example) -> std::optional<Quantity> {
    const Json value = metadata["annotations"][key];
    if (!value) return std::nullopt;
    const auto amount = Quantity::parse(value.text());
    if (!amount || *amount < Quantity{}) {
      throw Error("the annotation {} is \"{:.40}\", not a quantity such as {}", key, value.text(), example);
    }
    return amount;
  };
  return {stated("stepdown.dev/run-cpu", "4"), stated("stepdown.dev/run-memory", "8Gi")};
}

}  // namespace stepdown
