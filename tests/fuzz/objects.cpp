#include "io/codec/decode.hpp"
#include "io/codec/documents.hpp"
#include "io/codec/kinds.hpp"
#include "io/codec/runs.hpp"
#include "tests/fuzz/target.hpp"

// Every object goes to every decoder, so that the fuzzer need not keep a kind and its fields together.
void stepdown::fuzz(std::string_view input) {
  Objects objects;
  for_each_object_in(std::string{input}, [&](const TypedObject& object) {
    for (const Kind& kind : object_kinds()) kind.codec.add(objects, kind.codec.decode(object.json, nullptr));
    objects = {};
    std::ignore = decode_offer(object.json);
    std::ignore = decode_limit_range(object.json);
    std::ignore = decode_submission(object.json);
  });
}
