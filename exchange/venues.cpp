#include "exchange/venues.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "exchange/binance/bulk_files.hpp"
#include "exchange/binance/signer.hpp"
#include "exchange/binance/spot.hpp"

namespace lockstep {

VenueConfig VenueConfig::named(std::string_view name) {
  if (name != "binance") {
    throw InputError("there is no venue {}; {}", excerpt(name), suggest(name, {"binance"}));
  }
  return {.name = std::string(name),
          .rest = Url::parse("https://data-api.binance.vision", "http"),
          .stream = Url::parse("wss://data-stream.binance.vision", "ws"),
          .archive = Url::parse("https://data.binance.vision", "http")};
}

void VenueConfig::use_host(std::string_view host_name) { binance::use_host(*this, host_name); }

std::string VenueConfig::source() const {
  VenueConfig usual = named(name);
  if (rest.authority() == usual.rest.authority()) return name;
  usual.use_host("live");
  if (rest.authority() == usual.rest.authority()) return name;
  std::string place = rest.authority();
  std::ranges::replace_if(
      place, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '.'; }, '-');
  return name + '@' + place;
}

void check_account(const AccountConfig& account) {
  const binance::Signer signer(account.api_secret);
}

void check_venue(const VenueConfig& config) { binance::check_settings(config); }

std::shared_ptr<Venue> make_venue(const VenueConfig& config) { return binance::make_spot(config); }

std::shared_ptr<Archive> make_archive(const VenueConfig& config) {
  return config.archive ? binance::make_bulk_files(config) : nullptr;
}

}  // namespace lockstep
