#include "io/log/log.hpp"

#include <array>
#include <atomic>
#include <memory>

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

namespace stepdown::log {
namespace {

std::atomic<Level> threshold = Level::Info;

spdlog::logger make_logger() {
  spdlog::logger logger{"stepdown", std::make_shared<spdlog::sinks::stderr_sink_mt>()};
  logger.set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %l %v", spdlog::pattern_time_type::utc);
  logger.set_level(spdlog::level::trace);
  return logger;
}

}  // namespace

void set_level(Level level) { threshold = level; }

bool enabled(Level level) { return level >= threshold.load(std::memory_order_relaxed); }

void write(Level level, std::string_view message) {
  if (!enabled(level)) return;
  constexpr std::array kLevels{spdlog::level::debug, spdlog::level::info, spdlog::level::warn, spdlog::level::err};
  static spdlog::logger logger = make_logger();
  logger.log(kLevels.at(static_cast<std::size_t>(level)), spdlog::string_view_t{printable(message)});
}

std::string printable(std::string_view text) {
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
