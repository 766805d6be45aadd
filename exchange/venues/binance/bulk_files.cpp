#include "exchange/venues/binance/bulk_files.hpp"

#include "base/digest.hpp"
#include "base/time/time.hpp"
#include "data/formats/candle_file.hpp"
#include "exchange/transport/http_client.hpp"
#include "exchange/venues/binance/protocol.hpp"

namespace lockstep::binance {
namespace {

std::vector<Candle> read_zip(std::string_view bytes, const std::string& name) {
  const Zip zip = blaming(name, [&] {
    Zip opened = Zip::in_memory(bytes);
    if (!opened.next()) throw InputError("the zip is empty");
    return opened;
  });
  Reading reading{.name = name};
  return read_candle_text(TextSource(zip.open(), name), reading);
}

class BulkFiles final : public Archive {
 public:
  explicit BulkFiles(const VenueConfig& config)
      : timeframe_(config.timeframe),
        client_(*config.archive, config.archive->tls ? client_tls(config.ca_file) : nullptr,
                std::chrono::minutes(2)) {}

  Task<std::optional<std::vector<Candle>>> candles(std::string pair, Period period,
                                                   Millis start) override {
    const bool is_month = period == Period::month;
    // A longer candle is cut where a file ends, and a month of seconds is more than a reply may
    // hold.
    if (timeframe_ > millis_per_day || (is_month && timeframe_ < millis_per_minute))
      co_return std::nullopt;
    const std::string symbol = percent_encode(symbol_of(pair));
    const std::string interval = format_duration(timeframe_);
    const std::string name = fmt::format("{}-{}-{}.zip", symbol, interval,
                                         format_time(start).substr(0, is_month ? 7 : 10));
    const std::string target = fmt::format("/data/spot/{}/klines/{}/{}/{}",
                                           is_month ? "monthly" : "daily", symbol, interval, name);
    const std::optional<std::string> checksum = co_await get(target + ".CHECKSUM");
    if (!checksum) co_return std::nullopt;
    const std::optional<std::string> bytes = co_await get(target);
    if (!bytes) co_return std::nullopt;
    if (!lower_case(trim(*checksum)).starts_with(sha256_of(*bytes)))
      throw WrongChecksum(name + " does not match its checksum");
    co_return read_zip(*bytes, name);
  }

 private:
  Task<std::optional<std::string>> get(std::string target) {
    HttpResponse reply = co_await client_.get(target);
    if (reply.status == 404) co_return std::nullopt;
    if (reply.status != 200) {
      throw TransportError(fmt::format("{} answered {} with status {}",
                                       client_.base().address.text(), target, reply.status),
                           wait_asked(reply));
    }
    co_return std::move(reply.body);
  }

  Millis timeframe_;
  HttpClient client_;
};

}  // namespace

std::shared_ptr<Archive> make_bulk_files(const VenueConfig& config) {
  return std::make_shared<BulkFiles>(config);
}

}  // namespace lockstep::binance
