stepdown_library(PRIVATELY spdlog::spdlog)
