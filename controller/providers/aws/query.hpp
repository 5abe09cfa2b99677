#pragma once

// The protocol of Auto Scaling, EC2 and STS: a form goes in, and XML comes out.

#include <string>
#include <string_view>

#include <pugixml.hpp>

#include "controller/providers/cloud/endpoint.hpp"

namespace stepdown::aws {

using Xml = pugi::xml_node;

// The text at a path such as "Credentials/Expiration", or "".
[[nodiscard]] std::string text_at(Xml node, const char* path);
// Throws Error if it is absent or no number.
[[nodiscard]] int count_at(Xml node, const char* path);

struct Action {
  std::string name;
  net::Query parameters;
  CallKind kind = CallKind::Read;
};

class QueryReply {
 public:
  // Throws Error unless the text is the reply to this action.
  QueryReply(const std::string& action, std::string_view text);
  // Within the wrappers.
  [[nodiscard]] Xml result() const;

 private:
  std::string action_;
  pugi::xml_document document_;
};

// Throws CloudError, or Error for a reply that makes no sense.
QueryReply perform(Endpoint& api, std::string_view version, Action action, const std::stop_token& stop);

// For the errors of these services, and of EKS.
[[nodiscard]] Complaint read_complaint(const net::Response& response);

}  // namespace stepdown::aws
