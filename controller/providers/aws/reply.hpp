#pragma once

// Reading the XML that Auto Scaling, EC2 and STS answer in.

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

// For the errors of these services, and of EKS.
[[nodiscard]] ApiError read_api_error(const net::Response& response);

}  // namespace stepdown::aws
