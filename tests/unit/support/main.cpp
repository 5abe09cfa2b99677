#define DOCTEST_CONFIG_IMPLEMENT
#include <cstdlib>

#include <doctest/doctest.h>

int main(int argc, char** argv) {
  // Property tests repeat exactly. Set RC_PARAMS to try other seeds.
  setenv("RC_PARAMS", "seed=1 max_success=500", /*overwrite=*/0);
  return doctest::Context{argc, argv}.run();
}
