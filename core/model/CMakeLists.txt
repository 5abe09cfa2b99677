stepdown_library(USES Boost::headers PRIVATELY re2)
