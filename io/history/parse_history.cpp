#include <algorithm>
#include <array>
#include <cctype>
#include <set>

#include "core/model/error.hpp"
#include "io/history/cells.hpp"
#include "io/history/history.hpp"
#include "io/history/rows.hpp"
#include "io/os/text.hpp"

namespace stepdown::history {
namespace {

constexpr int kMaxRowsAboveHeader = 20;

struct Column {
  std::string_view name;
  bool numeric;  // else any text is a value
  void (*read)(const Cells& cells, std::string_view cell, PastBuild& build);
};

constexpr std::array<Column, 10> kColumns{{
    {"arrival", true,
     [](const Cells& cells, std::string_view cell, PastBuild& build) {
       const std::optional<Time> date = date_in(cell);
       build.arrival = date ? date->time_since_epoch() : cells.offset(cell);
     }},
    {"duration", true,
     [](const Cells& cells, std::string_view cell, PastBuild& build) { build.duration = cells.duration(cell); }},
    {"cpu", true, [](const Cells& cells, std::string_view cell, PastBuild& build) { build.cpu = cells.cpu(cell); }},
    {"memory_mib", true,
     [](const Cells& cells, std::string_view cell, PastBuild& build) { build.memory = cells.memory(cell); }},
    {"cpu_used", true,
     [](const Cells& cells, std::string_view cell, PastBuild& build) { build.cpu_used = cells.cpu(cell); }},
    {"memory_peak_mib", true,
     [](const Cells& cells, std::string_view cell, PastBuild& build) { build.memory_peak = cells.memory(cell); }},
    {"oom_killed", true,
     [](const Cells&, std::string_view cell, PastBuild& build) { build.oom_killed = truth_in(cell); }},
    {"namespace", false,
     [](const Cells&, std::string_view cell, PastBuild& build) { build.ns = without_formula_guards(cell); }},
    {"job", false,
     [](const Cells&, std::string_view cell, PastBuild& build) { build.job = without_formula_guards(cell); }},
    {"run", false,
     [](const Cells&, std::string_view cell, PastBuild& build) { build.run = without_formula_guards(cell); }},
}};

// "Memory MiB" is memory_mib.
std::string column_name(std::string heading) {
  for (char& letter : heading) {
    letter = letter == ' ' || letter == '-' ? '_' : static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  return heading;
}

struct Table {
  char separator;
  Row header;
  Rows body;
  std::vector<const Column*> columns;  // null for one that we do not know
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
        if (std::ranges::count(row->cells, "arrival", column_name) > 0) return {separator, *row, rows, {}};
      }
    } catch (const Error& error) {
      fault = fmt::format(" ({})", error.what());
    }
  }
  throw Error("there is no header with a column \"arrival\"{}; a build history is CSV", fault);
}

void name_columns(Table& table, const std::vector<std::string_view>& required) {
  std::set<std::string_view> found;
  for (const std::string& heading : table.header.cells) {
    const auto* column = std::ranges::find(kColumns, column_name(heading), &Column::name);
    table.columns.push_back(column == kColumns.end() ? nullptr : column);
    if (column == kColumns.end()) continue;
    if (found.contains(column->name)) throw Error("line {}: two columns are \"{}\"", table.header.line, column->name);
    found.insert(column->name);
  }
  for (const std::string_view name : required) {
    if (!found.contains(name)) throw Error("line {}: the header has no column \"{}\"", table.header.line, name);
  }
}

// The mark of the numbers that leave no doubt, if they agree. Also refuses too many rows, before any is kept.
std::optional<char> survey_numbers(const Table& table) {
  std::set<char> marks;
  std::size_t count = 0;
  Rows rows = table.body;
  while (const std::optional<Row> row = rows.next()) {
    ++count;
    if (count > kMaxHistoryRows) throw Error("it has more than {} rows", kMaxHistoryRows);
    for (std::size_t i = 0; i < std::min(row->cells.size(), table.columns.size()); ++i) {
      if (table.columns[i] == nullptr || !table.columns[i]->numeric) continue;
      if (const std::optional<char> mark = decimal_mark_in(row->cells[i])) marks.insert(*mark);
    }
  }
  if (marks.size() == 1) return *marks.begin();
  // Where a comma separates the cells, it is not the decimal mark.
  return marks.empty() && table.separator == ',' ? std::optional{'.'} : std::nullopt;
}

class BuildReader {
 public:
  explicit BuildReader(const Table& table) : table_(table), cells_(survey_numbers(table)) {}

  PastBuild read(Row row) {
    while (row.cells.size() > table_.columns.size() && row.cells.back().empty()) row.cells.pop_back();
    if (row.cells.size() > table_.columns.size()) {
      throw Error("line {}, column {}: the header has only {} columns; quote a cell that holds the separator", row.line,
                  table_.columns.size() + 1, table_.columns.size());
    }
    row.cells.resize(table_.columns.size());
    PastBuild build;
    for (std::size_t i = 0; i < row.cells.size(); ++i) {
      if (table_.columns[i] == nullptr) continue;
      try {
        read_cell(*table_.columns[i], row.cells[i], build);
      } catch (const Error& error) {
        throw Error("line {}, column {} ({}): \"{:.40}\": {}", row.line, i + 1, table_.columns[i]->name, row.cells[i],
                    error.what());
      }
    }
    return build;
  }

 private:
  void read_cell(const Column& column, std::string_view cell, PastBuild& build) {
    if (column.name != "arrival") {
      if (!column.numeric || !is_missing(cell)) column.read(cells_, cell, build);
      return;
    }
    column.read(cells_, cell, build);
    const bool dated = date_in(cell).has_value();
    if (dated != dated_.value_or(dated)) throw Error("the column has both dates and seconds");
    dated_ = dated;
  }

  const Table& table_;
  Cells cells_;
  std::optional<bool> dated_;
};

}  // namespace
}  // namespace stepdown::history

namespace stepdown {

std::vector<PastBuild> parse_history(std::string text, const std::vector<std::string_view>& required) {
  text = decode_text(std::move(text));
  if (text.empty()) throw Error("it is empty");
  history::Table table = history::find_table(text);
  history::name_columns(table, required);
  history::BuildReader reader{table};
  std::vector<PastBuild> builds;
  while (std::optional<history::Row> row = table.body.next()) {
    // Files that were joined repeat the header.
    if (row->cells != table.header.cells) builds.push_back(reader.read(std::move(*row)));
  }
  if (builds.empty()) throw Error("it has a header but no builds");
  return builds;
}

}  // namespace stepdown
