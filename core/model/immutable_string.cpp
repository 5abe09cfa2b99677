#include "core/model/immutable_string.hpp"

#include <new>

#include <boost/numeric/conversion/cast.hpp>

namespace stepdown {

ImmutableString::ImmutableString(std::string_view text) {
  if (text.empty()) return;
  const auto size = boost::numeric_cast<std::uint32_t>(text.size());
  header_ = new (::operator new(sizeof(Header) + size)) Header{{1}, size};
  text.copy(reinterpret_cast<char*>(header_ + 1), size);
}

void ImmutableString::release() noexcept {
  if (header_->holders.fetch_sub(1, std::memory_order_acq_rel) == 1) ::operator delete(header_);
}

}  // namespace stepdown
