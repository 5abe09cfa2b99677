#include "core/runs/booking.hpp"

#include "core/runs/offer.hpp"
#include "tests/unit/support/print.hpp"
#include "tests/unit/support/runs.hpp"

namespace stepdown {
namespace {

constexpr Compute kSixteenCores{Quantity::units(16), Quantity::units(std::int64_t{64} << 30)};

Demand cores_of(int largest, int peak) { return {{Quantity::units(largest)}, {Quantity::units(peak)}}; }

struct Anchors {
  static std::string booked(const PodPtr& anchor, const DemandSources& sources) {
    const Booking booking = booking_within(kSixteenCores, *anchor, sources);
    return fmt::format("{}m by {}", booking.amount.cpu.to_millis(), name_of(booking.basis));
  }

  PodPtr assistant = an_assistant("run").cpu("100m");
  PodPtr runner = a_build("runner").cpu("100m").with([](Work& work) { work.role = Role::Anchor; });
};

TEST_CASE_FIXTURE(Anchors, "the surest source of demand wins") {
  DemandSources sources;
  CHECK(booked(assistant, sources) == "4000m by default");
  sources.learned = RunRecord{cores_of(6, 6), true};
  CHECK(booked(assistant, sources) == "6100m by profile");
  sources.declared = DeclaredDemand{cores_of(2, 2)};
  CHECK(booked(assistant, sources) == "2100m by spec");
  sources.stated.cpu = Quantity::units(1);
  CHECK(booked(assistant, sources) == "1100m by annotation");
}

TEST_CASE_FIXTURE(Anchors, "followers that can wait book less than their peak, and those that are refused all of it") {
  const DemandSources sources{.learned = RunRecord{cores_of(4, 8), true}};
  CHECK(booked(assistant, sources) == "6100m by profile");
  CHECK(booked(runner, sources) == "8100m by profile");
  CHECK(booked(runner, {}) == "8000m by default");
}

TEST_CASE_FIXTURE(Anchors, "a pipeline's first run does not vouch for the tasks that it has not reached") {
  CHECK(booked(assistant, {.learned = RunRecord{cores_of(1, 1), false}}) == "4000m by default");
}

TEST_CASE_FIXTURE(Anchors, "an anchor books no more than a node that it may use can give") {
  const auto shape = [](const NodePtr& node) { return *node; };
  const std::vector<Node> shapes{shape(a_node("small").cpu("2")), shape(a_node("large").cpu("8")),
                                 shape(a_node("gpu").cpu("64").taint("gpu:NoSchedule"))};
  const DemandSources sources{.declared = DeclaredDemand{cores_of(12, 12)}};
  const Booking booking = booking_among(shapes, *assistant, sources).value();
  CHECK(booking.amount.cpu == Quantity::units(8));
  CHECK(booking.too_large);
  CHECK_FALSE(booking_among(shapes, *PodPtr{an_assistant("run").selects("pool", "other")}, sources));
}

TEST_CASE_FIXTURE(Anchors, "only an anchor that the default scheduler will place books, and only once") {
  CHECK(may_book(*assistant));
  const auto scheduled_by = [](const char* name) -> PodPtr {
    return an_assistant("run").with([&](PodSpec& spec) { spec.scheduler = name; });
  };
  CHECK(may_book(*scheduled_by("gke.io/optimize-utilization-scheduler")));
  CHECK_FALSE(may_book(*scheduled_by("volcano")));
  CHECK_FALSE(may_book(*with_booking(*assistant, kSixteenCores)));
  CHECK_FALSE(may_book(*PodPtr{a_task("run", "test")}));
  CHECK_FALSE(may_book(*PodPtr{an_assistant("run").on("a")}));
  CHECK_FALSE(may_book(*PodPtr{an_assistant("run").label("kueue.x-k8s.io/queue-name", "ci")}));
}

TEST_CASE("an offer from a clock that is ahead lasts no longer") {
  const BookingOffer offer = BookingOffer{kNow + 1h, 2min}.received_at(kNow);
  CHECK(offer.open_at(kNow + 119s));
  CHECK_FALSE(offer.open_at(kNow + 2min));
}

}  // namespace
}  // namespace stepdown
