#include "cli/output/admit_report.hpp"

#include <set>

#include <nlohmann/json.hpp>

namespace stepdown {
namespace {

using Document = nlohmann::ordered_json;
using sizing::Change;

Requirements totals(const PodContainers& pod) {
  return {pod_total(pod, &Requirements::requests), pod_total(pod, &Requirements::limits)};
}

const Container& container_of(const PodContainers& pod, bool init, std::size_t index) {
  return (init ? pod.init_containers : pod.containers)[index];
}

Cell transition(const Symbol& resource, const ResourceList& before, const ResourceList& after) {
  const auto show = [&](const ResourceList& list) {
    return list.contains(resource) ? format_amount(resource, list.get(resource)) : "-";
  };
  if (show(before) == show(after)) return show(before);
  return {show(before) + " -> " + show(after),
          after.get(resource) < before.get(resource) ? Colour::Green : Colour::Yellow};
}

void add_rows(Table& table, Cell title, const Requirements& before, const Requirements& after,
              const std::vector<Change>& changes) {
  for (const Symbol& resource : sizing::kSizedResources) {
    if (!after.requests.contains(resource) && !after.limits.contains(resource)) continue;
    std::set<std::string_view> rules;
    for (const Change& change : changes) {
      if (change.resource == resource) rules.insert(name(change.rule));
    }
    table.add({std::exchange(title, {}), resource.str(), transition(resource, before.requests, after.requests),
               transition(resource, before.limits, after.limits), fmt::format("{}", fmt::join(rules, ", "))});
  }
  if (!title.text.empty()) table.add({title, "-", "-", "-"});
}

void print_containers(const AdmissionPreview& preview) {
  Table table{{"CONTAINER", "RESOURCE", "REQUEST", "LIMIT", "RULE"}, 2};
  for (const bool init : {true, false}) {
    for (std::size_t i = 0; i < (init ? preview.pod.spec.init_containers : preview.pod.spec.containers).size(); ++i) {
      std::vector<Change> changes;
      std::ranges::copy_if(preview.sizing.changes, std::back_inserter(changes),
                           [&](const Change& change) { return change.init == init && change.index == i; });
      const Container& before = container_of(preview.pod.spec, init, i);
      add_rows(table, before.name + (init ? " (init)" : ""), before.resources,
               container_of(preview.after(), init, i).resources, changes);
    }
  }
  add_rows(table, {"pod total", Colour::Bold}, totals(preview.pod.spec), totals(preview.after()), {});
  table.print();
}

void print_preview(const AdmissionPreview& preview) {
  std::string outcome{name(preview.sizing.outcome)};
  std::ranges::replace(outcome, '_', ' ');
  print_line(fmt::format("{}/{}: {}", preview.pod.ns, preview.pod.name, outcome), Colour::Bold);
  if (preview.sizing.outcome == sizing::Outcome::NoSteps && !preview.refused_after) return;
  print_containers(preview);
  const sizing::Qos before = sizing::qos_class(preview.pod.spec);
  if (const sizing::Qos after = sizing::qos_class(preview.after()); after != before) {
    print_line(fmt::format("  QoS class: {} -> {}", name(before), name(after)), Colour::Yellow);
  }
  if (preview.refused_before && preview.refused_before != preview.refused_after) {
    print_line("  Refused without the webhook: " + *preview.refused_before);
  }
  if (preview.refused_after) print_line("  The API server would refuse it: " + *preview.refused_after, Colour::Red);
  for (const std::string& warning : preview.sizing.warnings) print_line("  Warning: " + warning, Colour::Yellow);
  for (const std::string& note : preview.notes) print_line("  Note: " + note, Colour::Dim);
}

Document amounts(const ResourceList& list) {
  Document all = Document::object();
  for (const auto& [resource, amount] : list) all[resource.str()] = format_amount(resource, amount);
  return all;
}

Document describe(const PodContainers& pod, const std::optional<std::string>& refused) {
  const Requirements total = totals(pod);
  Document described{{"requests", amounts(total.requests)},
                     {"limits", amounts(total.limits)},
                     {"qosClass", name(sizing::qos_class(pod))}};
  if (refused) described["refused"] = *refused;
  return described;
}

Document describe(const AdmissionPreview& preview) {
  Document changes = Document::array();
  for (const Change& change : preview.sizing.changes) {
    changes.push_back({{"container", container_of(preview.pod.spec, change.init, change.index).name},
                       {"resource", change.resource.str()},
                       {"field", change.of_limit ? "limits" : "requests"},
                       {"before", change.before ? Document(format_amount(change.resource, *change.before)) : nullptr},
                       {"after", format_amount(change.resource, change.after)},
                       {"rule", name(change.rule)}});
  }
  return {{"pod", fmt::format("{}/{}", preview.pod.ns, preview.pod.name)},
          {"outcome", name(preview.sizing.outcome)},
          {"changes", changes},
          {"before", describe(preview.pod.spec, preview.refused_before)},
          {"after", describe(preview.after(), preview.refused_after)},
          {"warnings", preview.sizing.warnings},
          {"notes", preview.notes}};
}

Document describe(const sizing::Savings& savings) {
  const auto sized = [](const Resources& all) {
    ResourceList list;
    for (const Symbol& resource : sizing::kSizedResources) list[resource] = all.get(resource);
    return amounts(list);
  };
  return {{"pods", savings.pods},
          {"alreadySized", savings.already_sized},
          {"requests", sized(savings.requested)},
          {"givenBack", {{"share", sized(savings.share)}, {"peak", sized(savings.peak)}}}};
}

std::vector<Cell> savings_row(Cell title, const sizing::Savings& savings) {
  std::vector<Cell> row{std::move(title), fmt::to_string(savings.pods)};
  for (const auto& [resource, unit, suffix] : {std::tuple{kCpu, 1.0, ""}, std::tuple{kMemory, 0x1p30, "Gi"}}) {
    const Quantity requested = savings.requested.get(resource);
    row.emplace_back(fmt::format("{:.2f}{}", requested.to_double() / unit, suffix));
    for (const Quantity back : {savings.share.get(resource), savings.peak.get(resource)}) {
      row.emplace_back(fmt::format("{:.2f}{} ({:.0f}%)", back.to_double() / unit, suffix, 100 * ratio(back, requested)),
                       back > Quantity{} ? Colour::Green : Colour::Plain);
    }
  }
  return row;
}

}  // namespace

void print_previews(const std::vector<AdmissionPreview>& previews, Format format) {
  if (format == Format::Json) {
    Document pods = Document::array();
    for (const AdmissionPreview& preview : previews) pods.push_back(describe(preview));
    return print_json(Document{{"pods", pods}});
  }
  for (const AdmissionPreview& preview : previews) {
    if (&preview != &previews.front()) print_line();
    print_preview(preview);
  }
}

void print_savings(const SavingsByNamespace& by_namespace, Format format) {
  sizing::Savings total;
  Document namespaces = Document::array();
  Table table{{"NAMESPACE", "PODS", "CPU", "SHARE FREES", "PEAK FREES", "MEMORY", "SHARE FREES", "PEAK FREES"}};
  for (const auto& [ns, savings] : by_namespace) {
    if (savings.pods == 0) continue;
    total += savings;
    namespaces.emplace_back(Document{{"namespace", ns}}).update(describe(savings));
    table.add(savings_row(ns, savings));
  }
  if (format == Format::Json) return print_json(Document{{"namespaces", namespaces}, {"total", describe(total)}});
  if (total.pods == 0) return print_line("No unfinished pod has a step (see --step-prefix).");
  table.add(savings_row({"(total)", Colour::Bold}, total));
  table.print();
  if (total.already_sized > 0)
    print_line(fmt::format("The webhook has already sized {}; nothing more is counted there.",
                           counted(total.already_sized, "pod")),
               Colour::Dim);
}

}  // namespace stepdown
