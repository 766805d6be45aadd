#include "exchange/data/candle_json.hpp"

#include <istream>

#include <nlohmann/json.hpp>

#include "exchange/data/file_name.hpp"
#include "exchange/data/line_reader.hpp"
#include "exchange/data/row_parser.hpp"

namespace lockstep {
namespace {

/// Feeds the parser, and bounds what it can gather between two rows.
class TextFeed final : public std::streambuf {
 public:
  explicit TextFeed(TextSource text) : text_(std::move(text)) {}

  void end_row() { since_row_ = 0; }
  double share_read() const { return text_.share_read(); }

 private:
  int_type underflow() override {
    while (text_.ahead().empty()) {
      if (!text_.read_more()) return traits_type::eof();
    }
    if (since_row_ > longest_line) {
      throw InputError("{}: a row is longer than {} bytes; is this the right file?", text_.name(),
                       longest_line);
    }
    const std::size_t count = text_.ahead().copy(piece_.data(), piece_.size());
    text_.consume(count);
    since_row_ += count;
    setg(piece_.data(), piece_.data(), piece_.data() + count);
    return traits_type::to_int_type(piece_.front());
  }

  TextSource text_;
  std::array<char, 4096> piece_{};
  std::size_t since_row_ = 0;
};

class RowHandler final : public nlohmann::json::json_sax_t {
 public:
  RowHandler(TextFeed& feed, Reading& reading)
      : feed_(&feed), reading_(&reading), rows_(reading, ": row ") {}

  std::vector<Candle> finish() { return rows_.finish(); }

  bool null() override { return cell(""); }
  bool boolean(bool value) override { return cell(value ? "true" : "false"); }
  bool number_integer(std::int64_t value) override { return cell(std::to_string(value)); }
  bool number_unsigned(std::uint64_t value) override { return cell(std::to_string(value)); }
  bool number_float(double /*value*/, const std::string& text) override { return cell(text); }
  bool string(std::string& text) override { return cell(text); }
  bool binary(binary_t& /*bytes*/) override { return false; }
  bool key(std::string& text) override {
    keys_.push_back(text);
    return true;
  }
  bool start_object(std::size_t /*size*/) override { return open(); }
  bool start_array(std::size_t /*size*/) override { return open(); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool parse_error(std::size_t position, const std::string& /*token*/,
                   const nlohmann::json::exception& /*error*/) override {
    throw InputError(
        "{}: the JSON is cut short or damaged at byte {}; copy or download the file again",
        rows_.place(row_ + 1), position);
  }

 private:
  bool open() {
    if (++depth_ > 2)
      throw InputError("{}: a row holds a list or an object; give plain values",
                       rows_.place(row_ + 1));
    return true;
  }

  bool cell(const std::string& text) {
    if (depth_ != 2) throw InputError("{}: is neither a list nor an object", rows_.place(row_ + 1));
    values_.push_back(text);
    return true;
  }

  bool close() {
    constexpr std::size_t rows_between_reports = 1U << 15U;
    if (--depth_ == 0) return true;
    if (++row_ % rows_between_reports == 0) rows_.reached(feed_->share_read());
    feed_->end_row();
    cells_.assign(values_.begin(), values_.end());
    if (!parser_ || keys_ != first_keys_) choose_columns();
    if (!parser_->parse(row_, cells_, rows_)) rows_.pass_over(row_, "of words");
    values_.clear();
    keys_.clear();
    return true;
  }

  /// Anew whenever the keys change, since objects promise no order.
  void choose_columns() {
    const CandleColumns columns = blaming(rows_.place(row_), [&] {
      if (!keys_.empty())
        return CandleColumns::in(ColumnNames(Cells(keys_.begin(), keys_.end())),
                                 pair_of_file(reading_->name));
      if (cells_.size() < 5) throw InputError("a candle needs a time, open, high, low and close");
      return CandleColumns{
          .prices = {1, 2, 3, 4},
          .volume = cells_.size() > 5 ? std::optional<std::size_t>(5) : std::nullopt};
    });
    Reading again{.rules = reading_->rules};
    parser_.emplace(columns, cells_.size(), std::span(&cells_, 1), parser_ ? again : *reading_);
    first_keys_ = keys_;
  }

  TextFeed* feed_;
  Reading* reading_;
  CandleRows rows_;
  std::optional<RowParser> parser_;
  int depth_ = 0;
  std::size_t row_ = 0;
  std::vector<std::string> first_keys_;
  std::vector<std::string> keys_;
  std::vector<std::string> values_;
  Cells cells_;
};

}  // namespace

bool begins_as_json_rows(std::string_view text) {
  text = trim(text);
  return text.starts_with('[') && trim(text.substr(1)).find_first_of("[{]") == 0;
}

std::vector<Candle> read_candle_json(TextSource text, Reading& reading) {
  TextFeed feed(std::move(text));
  std::istream stream(&feed);
  RowHandler handler(feed, reading);
  nlohmann::json::sax_parse(stream, &handler);
  return handler.finish();
}

}  // namespace lockstep
