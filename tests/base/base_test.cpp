#include <csignal>
#include <limits>

#include "base/decimal.hpp"
#include "base/digest.hpp"
#include "base/system/child_process.hpp"
#include "base/text.hpp"
#include "base/time/time.hpp"
#include "support/catch.hpp"

namespace lockstep::test {

TEST_CASE("decimals are exact") {
  const Decimal tenth = Decimal::from(0.1);
  CHECK((tenth + Decimal::from(0.2)).text() == "0.3");
  CHECK((tenth - Decimal::from(0.35)).text() == "-0.25");
  CHECK((tenth - tenth).text() == "0");
  CHECK(Decimal::from(0.3).truncated(tenth).text() == "0.3");
  CHECK(Decimal::from(0.99).truncated(Decimal::from(0.25)).text() == "0.75");
  CHECK((Decimal::from(123456789.12345678) * Decimal::from(1e-20)).text() ==
        "0.0000000000012345678912345678");
  CHECK((Decimal::from(1e15) * Decimal::from(1e15) + tenth).text() ==
        "1000000000000000000000000000000.1");
  CHECK(Decimal::parse("2.500") == Decimal::from(2.5));
  CHECK(Decimal::from(-3) < Decimal::from(-2.99));
  for (const double value : {16210.934599999998, 6.38e-6, 1.0 / 3, 5e22}) {
    CHECK(Decimal::from(value).to_double() == value);
  }
  for (const char* text : {"", "-", "1e3", "1.", ".5", "1.2.3", "1,5"}) {
    CHECK_FALSE(Decimal::parse(text).has_value());
  }
  CHECK_THROWS(Decimal::from(std::numeric_limits<double>::infinity()));
}

TEST_CASE("times are read in their usual spellings") {
  // date -u -d '2024-02-29 13:30' +%s
  constexpr Millis expected = 1'709'213'400'000;
  for (const char* text : {"2024-02-29T13:30:00Z",
                           "2024-02-29 13:30:00",
                           "2024-02-29 13:30",
                           "2024.02.29 13:30",
                           "2024/02/29 13:30:00 UTC",
                           "2024-02-29T15:30:00+02:00",
                           "2024-02-29 08:30:00-0500",
                           "2024-02-29T13:30:00.000Z",
                           "1709213400",
                           "1709213400000",
                           "1709213400000.0",
                           "1709213400000000",
                           "1709213400000000000",
                           "20240229 133000",
                           "20240229133000",
                           "20240229T133000Z",
                           "2/29/2024 1:30 PM",
                           "29.02.2024 13:30:00.000",
                           "29/02/24 13:30",
                           "Feb 29, 2024 1:30pm",
                           "29-Feb-2024 13:30",
                           "Thu, 29 February 2024 13:30:00 GMT",
                           "29.02.2024 15:30:00.000 GMT+0200",
                           "2024-02-29 14:30:00+01"}) {
    CAPTURE(text);
    CHECK(parse_time(text) == expected);
  }
  CHECK(parse_time("20240229") == 1'709'164'800'000);
  CHECK(parse_time("2024-02-29 12-AM") == 1'709'164'800'000);
  CHECK(parse_time("2024-02-29 12-PM") == 1'709'208'000'000);
  CHECK(format_time(expected) == "2024-02-29T13:30:00Z");
  CHECK(format_time(expected + 7) == "2024-02-29T13:30:00.007Z");
}

TEST_CASE("times that are wrong or ambiguous are refused") {
  for (const char* text : {"", "12", "2023-02-29", "2024-01-01 25:00", "01/02/2024", "1.70921E+12",
                           "2024-01-01 13:00 PM", "24-01-02", "2024-01-01-05", "2024-01-01 1:5",
                           "2024-01-01x", "-1709213400", "1969-12-31"}) {
    CAPTURE(text);
    CHECK_FALSE(parse_time(text).has_value());
  }
}

TEST_CASE("lengths of time are written as timeframes") {
  CHECK(parse_duration("90m") == 5'400'000);
  CHECK(format_duration(5'400'000) == "90m");
  CHECK(format_duration(604'800'000) == "1w");
  for (const char* text : {"", "5", "m", "0m", "-5m", "1.5h", "1M", "99999999999999w"}) {
    CHECK_FALSE(parse_duration(text).has_value());
  }
}

TEST_CASE("numbers must be whole texts and finite") {
  CHECK(parse_number("+1.5e2") == 150);
  for (const char* text : {"", "nan", "inf", "1e999", "1.5x", "0x10", "+-1"}) {
    CHECK_FALSE(parse_number(text).has_value());
  }
}

TEST_CASE("foreign text cannot forge a log line, and a typo gets a suggestion") {
  CHECK(excerpt("a\nb\033") == "'a\\x0ab\\x1b'");
  CHECK(excerpt(std::string(5000, 'x')).size() < 200);
  CHECK(suggest("Fasst", {"slow", "fast"}) == "did you mean 'fast'?");
  CHECK(suggest("period", {"slow", "fast"}) == "choose from slow, fast");
}

TEST_CASE("a digest is the SHA-256 of little-endian doubles") {
  // printf '\0\0\0\0\0\0\xf0\x3f' | sha256sum
  Digest digest;
  digest.add(1.0);
  CHECK(digest.finish() == "6c3c396ed6b5c36dcae172271f462051");
}

TEST_CASE("a child process gives its status and output, or is killed on request") {
  const std::string shell = find_program("sh").value();
  // NOLINTNEXTLINE(misc-const-correctness): request_stop() is const in libstdc++ alone.
  std::stop_source stop;
  const ChildResult ended = run_child({shell, "-c", "echo done; exit 3"}, ".", stop.get_token());
  CHECK(ended.status == 3);
  CHECK(ended.output == "done\n");
  stop.request_stop();
  CHECK(run_child({shell, "-c", "exec sleep 3600"}, ".", stop.get_token()).status == 128 + SIGKILL);
}

}  // namespace lockstep::test
