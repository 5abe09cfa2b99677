#pragma once

#include <functional>
#include <future>
#include <map>
#include <string>

#include "core/cluster/group.hpp"
#include "io/os/clock.hpp"

namespace stepdown {

// What takes several calls to learn about a group, and seldom changes.
struct GroupTemplate {
  NodePtr template_node;
  GroupOptions options;
  Symbol cluster;
  bool describes_taints = false;
  int version = 0;       // of what it was made from, where the cloud numbers those
  bool partial = false;  // an API did not answer: this replaces no whole template, and is soon made again
};

// Keeps each group's template for some minutes. Templates are made in the background, as they may need an API that is
// out of reach while the one with the groups' sizes is not. For one thread.
class GroupTemplates {
 public:
  // `patience` is how long to wait for the first template of a source.
  explicit GroupTemplates(Duration patience = 15s) : patience_(patience) {}

  // `source` stands for whatever `make` reads; when it changes, the template is made again. While `make` runs, or if it
  // throws an Error, the last template of this source stands, or none: a group with nodes can still grow.
  GroupTemplate get(const Symbol& group, const std::string& source, std::function<GroupTemplate()> make);

 private:
  struct Entry {
    std::string source;
    GroupTemplate made;
    Steady::time_point good_until;
    std::future<GroupTemplate> making;
  };

  static void collect(const Symbol& group, Entry& entry);

  Duration patience_;
  Steady::time_point impatient_until_;
  std::map<Symbol, Entry> entries_;
};

}  // namespace stepdown
