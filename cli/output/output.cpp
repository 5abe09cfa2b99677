#include "cli/output/output.hpp"

#include <unistd.h>

#include "io/os/file.hpp"

namespace stepdown {
namespace {

constexpr std::size_t kGap = 3;

bool terminal_takes_colour() {
  return isatty(STDOUT_FILENO) == 1 && environment("NO_COLOR").empty() && environment("TERM") != "dumb";
}

std::string paint(const Cell& cell, bool coloured) {
  if (!coloured || cell.colour == Colour::Plain) return cell.text;
  return fmt::format("\x1b[{}m{}\x1b[0m", static_cast<int>(cell.colour), cell.text);
}

std::size_t characters(std::string_view utf8) {
  return std::ranges::count_if(utf8, [](char byte) { return (byte & 0xc0) != 0x80; });
}

}  // namespace

void print_line(std::string_view text, Colour colour) {
  fmt::print("{}\n", paint({text, colour}, terminal_takes_colour()));
}

Table::Table(const std::vector<std::string>& headings, std::size_t indent) : indent_(indent) {
  if (!headings.empty()) rows_.emplace_back();
  for (const std::string& heading : headings) rows_.back().emplace_back(heading, Colour::Bold);
}

std::string Table::render(bool coloured) const {
  std::vector<std::size_t> widths;
  for (const auto& row : rows_) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], characters(row[i].text));
  }
  std::string text;
  for (const auto& row : rows_) {
    std::size_t padding = indent_;  // written only before more text, so that no line ends in spaces
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (!row[i].text.empty()) text += std::string(std::exchange(padding, 0), ' ') + paint(row[i], coloured);
      padding += widths[i] - characters(row[i].text) + kGap;
    }
    text += '\n';
  }
  return text;
}

void Table::print() const { fmt::print("{}", render(terminal_takes_colour())); }

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace stepdown
