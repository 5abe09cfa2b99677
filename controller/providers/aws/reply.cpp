#include "controller/providers/aws/reply.hpp"

#include "controller/providers/cloud/json_reply.hpp"
#include "controller/providers/common/syntax.hpp"

namespace stepdown::aws {
namespace {

std::optional<ErrorClass> error_class_of(std::string_view code) {
  if (code.find("Throttl") != std::string_view::npos || code == "RequestLimitExceeded") return ErrorClass::Throttled;
  // EC2 has its own words for a session that has ended.
  if (code.starts_with("ExpiredToken") || code == "RequestExpired" || code == "InvalidClientTokenId") {
    return ErrorClass::Expired;
  }
  if (code == "ScalingActivityInProgress" || code == "ResourceContention" || code == "IDPCommunicationError") {
    return ErrorClass::Unavailable;
  }
  return std::nullopt;
}

}  // namespace

std::string text_at(Xml node, const char* path) { return node.first_element_by_path(path).child_value(); }

int count_at(Xml node, const char* path) { return parse_count(text_at(node, path), path); }

QueryReply::QueryReply(const std::string& action, std::string_view text) : action_(action) {
  if (!document_.load_buffer(text.data(), text.size()) || !document_.child((action + "Response").c_str())) {
    throw Error("{}: the reply is not the API's", action);
  }
}

Xml QueryReply::result() const {
  const Xml response = document_.document_element();
  const Xml wrapped = response.child((action_ + "Result").c_str());
  return wrapped.empty() ? response : wrapped;
}

ApiError read_api_error(const net::Response& response) {
  ApiError api_error;
  if (response.body.starts_with('{')) {
    const std::string_view type = net::find_header(response.headers, "x-amzn-ErrorType");
    api_error = {std::string{type.substr(0, type.find(':'))}, JsonReply{response.body}["message"].text()};
  } else {
    pugi::xml_document document;
    document.load_buffer(response.body.data(), response.body.size());
    const Xml error = document.find_node([](Xml node) { return std::string_view{node.name()} == "Error"; });
    api_error = {text_at(error, "Code"), text_at(error, "Message")};
  }
  api_error.error_class = error_class_of(api_error.code);
  return api_error;
}

}  // namespace stepdown::aws
