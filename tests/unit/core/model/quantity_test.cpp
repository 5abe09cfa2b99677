#include "core/model/quantity.hpp"

#include <rapidcheck.h>

#include "core/model/resources.hpp"
#include "tests/unit/support/print.hpp"

namespace stepdown {

TEST_CASE("a quantity reads every spelling that the API accepts") {
  CHECK("1.5"_q == Quantity::millis(1500));
  CHECK(".5"_q == Quantity::millis(500));
  CHECK("+1."_q == Quantity::units(1));
  CHECK("-2k"_q == Quantity::units(-2000));
  CHECK("1.5Gi"_q == Quantity::units(1536 << 20));
  CHECK("1E"_q == Quantity::units(1'000'000'000'000'000'000));
  CHECK("1E3"_q == Quantity::units(1000));
  CHECK("12e-3"_q == Quantity::millis(12));
  CHECK("1e+2"_q == Quantity::units(100));
  CHECK("0.0009765625Ki"_q == Quantity::units(1));
}

TEST_CASE("a quantity refuses what the API refuses") {
  for (const char* text : {"", "1K", "1ki", "1 Gi", "1.2.3", "--1", "1e", "1e1.5", "1e+-1", "1GiB", "0x10", "1,5"}) {
    CAPTURE(text);
    CHECK_FALSE(Quantity::parse(text).has_value());
  }
}

TEST_CASE("a quantity rounds away from zero and never overflows") {
  const Quantity largest = Quantity::units(INT64_MAX);
  CHECK("0.1n"_q == Quantity::nanos(1));
  CHECK("-1e-2000000000"_q == Quantity::nanos(-1));
  CHECK("0e2000000000"_q == Quantity{});
  CHECK("1e2000000000"_q == largest);
  CHECK("9Ei"_q == largest);
  CHECK(largest * INT64_MAX == largest);
  CHECK((largest + largest).to_units() == INT64_MAX);
  CHECK("1001u"_q.to_millis() == 2);
  CHECK("-1001m"_q.to_units() == -2);
}

TEST_CASE("a quantity prints in canonical form") {
  CHECK("1.5"_q.decimal() == "1500m");
  CHECK("2000"_q.decimal() == "2k");
  CHECK("1.5Gi"_q.binary() == "1536Mi");
  CHECK("0.5Ki"_q.binary() == "512");
  CHECK(format_amount(kMemory, "1G"_q) == "1G");
  CHECK(format_amount(kMemory, "1000Mi"_q) == "1000Mi");
  CHECK(format_amount(kCpu, "1024"_q) == "1024");
}

TEST_CASE("a printed quantity reads back the same") {
  CHECK(rc::check([](std::int32_t digits, std::uint8_t twos, std::uint8_t tens) {
    Quantity quantity = Quantity::nanos(digits) * (std::int64_t{1} << (twos % 62));
    for (int i = 0; i < tens % 19; ++i) quantity = quantity * 10;
    RC_ASSERT(Quantity::parse(quantity.decimal()).value() == quantity);
    RC_ASSERT(Quantity::parse(quantity.binary()).value() == quantity);
  }));
}

}  // namespace stepdown
