stepdown_library(USES Boost::headers PRIVATELY PkgConfig::re2)
