#include "io/history/rows.hpp"

#include <algorithm>
#include <memory>

#include <csv.h>

#include "core/model/error.hpp"
#include "io/os/file.hpp"

namespace stepdown::history {
namespace {

constexpr std::size_t kMaxRowBytes = 64 << 10;

struct PartialRow {
  Row row;
  bool complete = false;
};

void add_cell(void* text, std::size_t size, void* partial) {
  static_cast<PartialRow*>(partial)->row.cells.emplace_back(trimmed({static_cast<const char*>(text), size}));
}

void end_row(int /*terminator*/, void* partial) { static_cast<PartialRow*>(partial)->complete = true; }

}  // namespace

std::optional<Row> Rows::next() {
  while (!rest_.empty()) {
    if (rest_.front() == '#' || rest_.front() == '\r' || rest_.front() == '\n') {
      take_line();
      continue;
    }
    Row row = read_row();
    if (!std::ranges::all_of(row.cells, [](const std::string& cell) { return cell.empty(); })) return row;
  }
  return std::nullopt;
}

std::string_view Rows::take_line() {
  const std::size_t end = std::min(rest_.find_first_of("\r\n"), rest_.size());
  const std::string_view line = rest_.substr(0, end + (rest_.substr(end).starts_with("\r\n") ? 2 : 1));
  rest_.remove_prefix(line.size());
  ++line_;
  return line;
}

// libcsv counts no lines, so it is fed one at a time.
Row Rows::read_row() {
  csv_parser parser{};
  csv_init(&parser, CSV_REPALL_NL);
  const std::unique_ptr<csv_parser, decltype(&csv_free)> owner{&parser, &csv_free};
  csv_set_delim(&parser, static_cast<unsigned char>(separator_));

  PartialRow partial{.row = {.line = line_}};
  for (std::size_t size = 0; !partial.complete;) {
    if (rest_.empty()) throw Error("line {}: a quote is not closed", partial.row.line);
    const std::string_view line = take_line();
    size += line.size();
    if (size > kMaxRowBytes) {
      throw Error("line {}: the row is over {} KiB; is a quote not closed?", partial.row.line, kMaxRowBytes >> 10);
    }
    for (const std::string_view piece : {line.substr(0, line.find_first_of("\r\n")), std::string_view{"\n"}}) {
      if (csv_parse(&parser, piece.data(), piece.size(), add_cell, end_row, &partial) != piece.size()) {
        throw Error("line {}: {}", partial.row.line, csv_strerror(csv_error(&parser)));
      }
    }
  }
  return std::move(partial.row);
}

}  // namespace stepdown::history
