#include "core/engines/names.hpp"

namespace stepdown::engines {

std::string qualified(std::string_view whole, std::string_view part) {
  return whole.empty() || part.empty() ? std::string{} : fmt::format("{}/{}", whole, part);
}

std::string_view without_generated_suffix(std::string_view name) {
  const std::size_t dash = name.rfind('-');
  if (dash == std::string_view::npos) return name;
  const std::string_view suffix = name.substr(dash + 1);
  const auto made_of = [&](std::string_view alphabet) {
    return suffix.find_first_not_of(alphabet) == std::string_view::npos;
  };
  const bool random = suffix.size() == 5 && made_of("bcdfghjklmnpqrstvwxz2456789");
  const bool timestamp = suffix.size() >= 8 && made_of("0123456789");
  return random || timestamp ? name.substr(0, dash) : name;
}

std::vector<Symbol> containers_where(const PodMetadata& pod, const std::function<bool(std::string_view)>& wanted) {
  std::vector<Symbol> names;
  for (const std::string& name : pod.containers) {
    if (wanted(name)) names.emplace_back(name);
  }
  return names;
}

}  // namespace stepdown::engines
