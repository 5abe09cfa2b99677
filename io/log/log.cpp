#include "io/log/log.hpp"

#include <atomic>
#include <memory>

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include "io/json/json_string.hpp"

namespace stepdown::log {
namespace {

std::atomic<Level> threshold = Level::Info;
std::atomic<Format> line_format = Format::Text;

spdlog::logger make_logger(const std::string& pattern) {
  spdlog::logger logger{"stepdown", std::make_shared<spdlog::sinks::stderr_sink_mt>()};
  logger.set_pattern(pattern, spdlog::pattern_time_type::utc);
  logger.set_level(spdlog::level::trace);
  return logger;
}

spdlog::level::level_enum to_spdlog(Level level) {
  switch (level) {
    case Level::Debug: return spdlog::level::debug;
    case Level::Info: return spdlog::level::info;
    case Level::Warn: return spdlog::level::warn;
    case Level::Error: break;
  }
  return spdlog::level::err;
}

}  // namespace

void set_format(Format chosen) { line_format = chosen; }

Format format() { return line_format; }

void set_level(Level level) { threshold = level; }

bool enabled(Level level) { return level >= threshold.load(std::memory_order_relaxed); }

void write(Level level, std::string_view message) {
  if (!enabled(level)) return;
  static spdlog::logger text = make_logger("%Y-%m-%dT%H:%M:%S.%eZ %l %v");
  static spdlog::logger json = make_logger(R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l","msg":%v})");
  if (line_format == Format::Json) return json.log(to_spdlog(level), spdlog::string_view_t{json_string(message)});
  text.log(to_spdlog(level), spdlog::string_view_t{printable(message)});
}

std::string printable(std::string_view text) {
  if (std::ranges::all_of(text, [](char letter) { return letter >= ' ' && letter <= '~'; })) return std::string{text};
  std::string shown;
  shown.reserve(text.size());
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    if (letter == '\n') {
      shown += "\\n";
    } else if (byte < 0x20 || byte == 0x7f) {
      shown += fmt::format("\\x{:02x}", byte);
    } else if (byte >= 0x80 && byte < 0xa0 && shown.ends_with('\xc2')) {  // U+0080 to U+009F, which terminals obey
      shown.pop_back();
      shown += fmt::format("\\u{:04x}", byte);
    } else {
      shown += letter;
    }
  }
  return shown;
}

}  // namespace stepdown::log
