#include "controller/providers/aws/query.hpp"

namespace stepdown::aws {

QueryReply perform(Endpoint& api, std::string_view version, Action action, const std::stop_token& stop) {
  action.parameters.insert(action.parameters.begin(), {{"Action", action.name}, {"Version", std::string{version}}});
  const net::Request request{"POST",
                             "/",
                             {{"Content-Type", "application/x-www-form-urlencoded; charset=utf-8"}},
                             net::encode_query(action.parameters)};
  return {action.name, api.call(action.name, action.kind, request, stop, action.send_by)};
}

}  // namespace stepdown::aws
