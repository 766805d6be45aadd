#if __has_include(<catch2/catch_session.hpp>)
#include <catch2/catch_session.hpp>
#else
#define CATCH_CONFIG_RUNNER
#include <catch2/catch.hpp>
#endif

#include <cstdlib>

#include <spdlog/spdlog.h>

int main(int argc, char** argv) {
  // Made before any thread: ThreadSanitizer cannot see the guard on its first use in libspdlog.
  spdlog::default_logger();
  setenv("LOCKSTEP_CACHE", LOCKSTEP_TEST_CACHE, 1);  // NOLINT(concurrency-mt-unsafe): as above
  // The tester's own candles must not warm a daemon up.
  setenv("LOCKSTEP_STORE", LOCKSTEP_TEST_CACHE "/no-store", 1);  // NOLINT(concurrency-mt-unsafe)
  // No test may count the searches of the tester, or of another test.
  setenv("LOCKSTEP_SEARCHES", "off", 1);  // NOLINT(concurrency-mt-unsafe)
  return Catch::Session().run(argc, argv);
}
