#include "cli/output/chart.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

namespace stepdown {
namespace {

constexpr Point kCanvas{880, 340};
constexpr Point kOrigin{52, 296};
constexpr Point kPlot{800, 266};

// 1, 2 or 5 times a power of ten, for about six ticks.
double tick_step(double highest) {
  const double rough = std::max(highest, 0.06) / 6;
  const double power = std::pow(10, std::floor(std::log10(rough)));
  const double times = rough / power;
  return power * (times > 5 ? 10 : times > 2 ? 5 : times > 1 ? 2 : 1);
}

double next_tick(double value, double step) { return std::max(std::ceil(value / step), 1.0) * step; }

void set_number(pugi::xml_node element, const char* name, double value) {
  element.append_attribute(name) = fmt::format("{:.1f}", value).c_str();
}

}  // namespace

Chart::Chart(pugi::xml_node parent, const Axis& across, const Axis& up)
    : svg_(parent.append_child("svg")),
      step_{tick_step(across.highest), tick_step(up.highest)},
      highest_{next_tick(across.highest, step_.x), next_tick(up.highest, step_.y)} {
  svg_.append_attribute("viewBox") = fmt::format("0 0 {} {}", kCanvas.x, kCanvas.y).c_str();
  svg_.append_attribute("role") = "img";
  svg_.append_attribute("aria-label") = fmt::format("{}, by {}", up.title, across.title).c_str();
  for (int tick = 0; tick <= std::lround(highest_.y / step_.y); ++tick) {
    const double y = tick * step_.y;
    add_line({{0, y}, {highest_.x, y}}, "grid");
    add_text({kOrigin.x - 8, on_canvas({0, y}).y + 4}, fmt::format("{:g}", y), "end");
  }
  for (int tick = 0; tick <= std::lround(highest_.x / step_.x); ++tick) {
    const double x = tick * step_.x;
    add_text({on_canvas({x, 0}).x, kOrigin.y + 18}, fmt::format("{:g}", x), "middle");
  }
  add_text({0, 14}, up.title, "start");
  add_text({kOrigin.x + kPlot.x / 2, kCanvas.y - 4}, across.title, "middle");
}

void Chart::add_line(const std::vector<Point>& points, const std::string& style) {
  std::string places;
  for (const Point& point : points) places += fmt::format("{:.1f},{:.1f} ", on_canvas(point).x, on_canvas(point).y);
  pugi::xml_node line = svg_.append_child("polyline");
  line.append_attribute("class") = style.c_str();
  line.append_attribute("points") = places.c_str();
}

void Chart::add_dot(Point point, const std::string& style, const std::string& title) {
  pugi::xml_node dot = svg_.append_child("circle");
  dot.append_attribute("class") = style.c_str();
  set_number(dot, "cx", on_canvas(point).x);
  set_number(dot, "cy", on_canvas(point).y);
  set_number(dot, "r", 5);
  dot.append_child("title").text() = title.c_str();
}

void Chart::add_label(Point point, const std::string& text) {
  const Point place = on_canvas(point);
  add_text({place.x, place.y - 11}, text, point.x > highest_.x * 0.9 ? "end" : "middle");
}

Point Chart::on_canvas(Point point) const {
  return {kOrigin.x + kPlot.x * point.x / highest_.x, kOrigin.y - kPlot.y * point.y / highest_.y};
}

void Chart::add_text(Point place, const std::string& text, const char* anchor) {
  pugi::xml_node element = svg_.append_child("text");
  set_number(element, "x", place.x);
  set_number(element, "y", place.y);
  element.append_attribute("text-anchor") = anchor;
  element.text() = text.c_str();
}

}  // namespace stepdown
