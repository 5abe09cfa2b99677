#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace stepdown::history {

struct Row {
  std::size_t line = 0;  // on which it starts, from 1
  std::vector<std::string> cells;
};

// The rows of a CSV text, less those that are blank or start with "#". Cells lose the white space around them.
class Rows {
 public:
  // The text must outlive it.
  Rows(std::string_view text, char separator) : rest_(text), separator_(separator) {}

  // Throws an Error that names the line, for a quote that is not closed or a row that is too wide.
  [[nodiscard]] std::optional<Row> next();

 private:
  std::string_view take_line();
  Row read_row();

  std::string_view rest_;
  char separator_;
  std::size_t line_ = 1;
};

}  // namespace stepdown::history
