#include "io/os/uuid.hpp"

#include <boost/uuid/random_generator.hpp>
#include <boost/uuid/uuid_io.hpp>

namespace stepdown {

std::string random_uuid() { return boost::uuids::to_string(boost::uuids::random_generator{}()); }

}  // namespace stepdown
