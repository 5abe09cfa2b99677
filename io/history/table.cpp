#include "io/history/table.hpp"

#include <algorithm>
#include <set>

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include "core/model/error.hpp"
#include "io/history/dates.hpp"
#include "io/history/exports/export.hpp"
#include "io/history/rows.hpp"

namespace stepdown::history {
namespace {

constexpr int kMaxRowsAboveHeader = 20;

// "Memory MiB" is memory_mib.
std::string column_name(const std::string& heading) {
  return absl::StrReplaceAll(absl::AsciiStrToLower(heading), {{" ", "_"}, {"-", "_"}});
}

struct Table {
  char separator;
  Row header;
  Rows body;

  [[nodiscard]] std::optional<std::size_t> place_of(std::string_view name) const {
    if (std::ranges::count(header.cells, name, column_name) > 1) {
      throw Error("line {}: two columns are \"{}\"", header.line, name);
    }
    const auto found = std::ranges::find(header.cells, name, column_name);
    return found == header.cells.end() ? std::nullopt : std::optional<std::size_t>{found - header.cells.begin()};
  }
};

// The header is the first row to have an `arrival` cell, and so shows the separator too.
Table find_table(std::string_view text) {
  std::string fault;
  for (const char separator : {',', ';', '\t', '|'}) {
    try {
      Rows rows{text, separator};
      for (int above = 0; above <= kMaxRowsAboveHeader; ++above) {
        const std::optional<Row> row = rows.next();
        if (!row) break;
        if (std::ranges::count(row->cells, "arrival", column_name) > 0) return {separator, *row, rows};
      }
    } catch (const Error& error) {
      fault = fmt::format(" ({})", error.what());
    }
  }
  throw Error("there is no header with a column \"arrival\"{}; a history is CSV, or an engine's JSON or YAML", fault);
}

// A spreadsheet keeps a date as days since 1900 or 1904 and a time as a part of a day, and saves those numbers if the
// cells have no format. They would pass for seconds.
class DayNumbers {
 public:
  void note(Duration arrival, std::optional<Duration> duration) {
    longest_ = std::max(longest_, duration.value_or(0s));
    // A spreadsheet's formula gives 0 for an empty cell.
    if (arrival == 0s) return;
    earliest_ = std::min(earliest_, arrival);
    latest_ = std::max(latest_, arrival);
  }

  void refuse() const {
    constexpr Duration kYear2000 = 36526s;
    constexpr Duration kYear2100 = 73051s;
    if (latest_ <= earliest_) return;
    // As seconds, all would have come within minutes, or before the longest had ended.
    if (earliest_ >= kYear2000 && latest_ < kYear2100 && latest_ - earliest_ <= std::max<Duration>(400s, longest_)) {
      throw Error(
          "the arrivals, from {} to {}, look like a spreadsheet's day numbers; format the column as dates with times, "
          "or count seconds from 0",
          to_seconds(earliest_), to_seconds(latest_));
    }
    if (longest_ > 0s && longest_ < 1s && latest_ - earliest_ > 1min) {
      throw Error("every duration is below 1, as a spreadsheet's parts of a day are; format the column as 0:05:30");
    }
  }

 private:
  Duration earliest_ = Duration::max();
  Duration latest_ = Duration::min();
  Duration longest_{};
};

class TableReader {
 public:
  TableReader(const Table& table, std::span<const Heading> headings, const TableVisitor& visit)
      : table_(table),
        visit_(visit),
        arrival_at_(table.place_of("arrival").value()),
        duration_at_(table.place_of("duration")) {
    for (std::size_t column = 0; column < headings.size(); ++column) {
      if (const auto at = table.place_of(headings[column].name)) {
        known_.push_back({*at, column, headings[column].numeric});
      }
    }
    cells_ = Cells{survey()};
  }

  void read() {
    for_each_row([&](Row& row) { read_row(row); });
    day_numbers_.refuse();
  }

 private:
  struct Known {
    std::size_t at;      // in a row
    std::size_t column;  // among the headings
    bool numeric;
  };

  void for_each_row(const std::function<void(Row&)>& visit) const {
    const std::size_t width = table_.header.cells.size();
    Rows rows = table_.body;
    while (std::optional<Row> row = rows.next()) {
      if (row->cells == table_.header.cells) continue;  // files that were joined repeat it
      while (row->cells.size() > width && row->cells.back().empty()) row->cells.pop_back();
      if (row->cells.size() > width) {
        throw Error("line {}, column {}: the header has only {} columns; quote a cell that holds the separator",
                    row->line, width + 1, width);
      }
      row->cells.resize(width);
      visit(*row);
    }
  }

  // Gives the mark of the numbers that leave no doubt, if they agree. Also refuses too many rows, before any is kept.
  std::optional<char> survey() {
    std::set<char> marks;
    std::size_t count = 0;
    for_each_row([&](const Row& row) {
      const auto note_mark = [&](std::size_t at) {
        if (const std::optional<char> mark = decimal_mark_in(row.cells[at])) marks.insert(*mark);
      };
      if (++count > kMaxHistoryRows) throw Error("it has more than {} rows", kMaxHistoryRows);
      dates_.survey(row.cells[arrival_at_]);
      note_mark(arrival_at_);
      if (duration_at_) note_mark(*duration_at_);
      for (const Known& known : known_) {
        if (known.numeric) note_mark(known.at);
      }
    });
    if (marks.size() == 1) return *marks.begin();
    // Where a comma separates the cells, it is not the decimal mark.
    return marks.empty() && table_.separator == ',' ? std::optional{'.'} : std::nullopt;
  }

  void read_row(const Row& row) {
    std::size_t at = 0;
    const auto cell_at = [&](std::size_t place) -> std::string_view { return row.cells[at = place]; };
    try {
      const Duration arrival = read_arrival(cell_at(arrival_at_));
      std::optional<Duration> duration;
      if (duration_at_ && !is_missing(cell_at(*duration_at_))) duration = cells_.duration(row.cells[at]);
      day_numbers_.note(arrival, duration);
      visit_.on_row(arrival, duration);
      for (const Known& known : known_) {
        const std::string_view cell = cell_at(known.at);
        if (known.numeric ? !is_missing(cell) : !cell.empty()) visit_.on_cell(known.column, cells_, cell);
      }
    } catch (const Error& error) {
      throw Error("line {}, column {} ({}): \"{:.40}\": {}", row.line, at + 1, column_name(table_.header.cells[at]),
                  row.cells[at], error.what());
    }
  }

  Duration read_arrival(std::string_view cell) {
    const std::optional<Time> date = dates_.read(cell);
    const Duration arrival = date ? date->time_since_epoch() : cells_.offset(cell);
    if (date.has_value() != dated_.value_or(date.has_value())) throw Error("the column has both dates and seconds");
    dated_ = date.has_value();
    return arrival;
  }

  const Table& table_;
  const TableVisitor& visit_;
  std::size_t arrival_at_;
  std::optional<std::size_t> duration_at_;
  std::vector<Known> known_;
  Cells cells_{std::nullopt};
  Dates dates_;
  std::optional<bool> dated_;
  DayNumbers day_numbers_;
};

}  // namespace

void visit_table(std::string_view text, std::span<const Heading> headings, std::span<const std::string_view> required,
                 const TableVisitor& visit) {
  if (text.empty()) throw Error("it is empty");
  const Table table = find_table(text);
  for (const std::string_view name : required) {
    if (!table.place_of(name)) throw Error("line {}: the header has no column \"{}\"", table.header.line, name);
  }
  TableReader{table, headings, visit}.read();
}

}  // namespace stepdown::history
