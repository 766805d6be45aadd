#include "data/formats/candle_json.hpp"

#include <algorithm>
#include <cctype>
#include <istream>

#include <nlohmann/json.hpp>

#include "base/option_name.hpp"
#include "data/files/file_name.hpp"
#include "data/formats/rows/row_parser.hpp"
#include "data/formats/text/line_reader.hpp"

namespace lockstep {
namespace {

/// Feeds the JSON parser, and limits how much text it may take between two rows.
class TextFeed final : public std::streambuf {
 public:
  explicit TextFeed(TextSource text) : text_(std::move(text)) {}

  void end_row() { since_row_ = 0; }
  double share_read() const { return text_.share_read(); }
  /// Passes over blanks, and returns whether anything follows.
  bool has_more() {
    while (std::isspace(sgetc()) != 0) sbumpc();
    return sgetc() != traits_type::eof();
  }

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

/// A list or an object that holds plain values only.
struct JsonRow {
  std::vector<std::string> keys;  ///< Empty for a list.
  std::vector<std::string> values;
};

/// Finds the rows, and hands each to `take`, which returns whether to go on.
class RowFinder final : public nlohmann::json::json_sax_t {
 public:
  using Take = std::function<bool(std::size_t, const JsonRow&)>;

  RowFinder(TextSource text, const Reading& reading, Take take)
      : row_depth_(trim(text.ahead()).starts_with('[') ? 2 : 0),
        feed_(std::move(text)),
        reading_(&reading),
        take_(std::move(take)) {}

  void run() {
    std::istream stream(&feed_);
    try {
      while (nlohmann::json::sax_parse(stream, this, nlohmann::json::input_format_t::json, false) &&
             feed_.has_more()) {
      }
    } catch (const InputError& error) {
      if (row_depth_ > 0) throw;
      throw NotCandles("{}", error.what());
    }
    if (row_depth_ > 0) return;
    throw NotCandles(
        "{}: the JSON has no rows of candles; each needs a time, open, high, low and close, in "
        "that order or by name, or else {}",
        reading_->name, "layout"_option);
  }

  double share_read() const { return feed_.share_read(); }

  bool null() override { return cell(""); }
  bool boolean(bool value) override { return cell(value ? "true" : "false"); }
  bool number_integer(std::int64_t value) override { return cell(std::to_string(value)); }
  bool number_unsigned(std::uint64_t value) override { return cell(std::to_string(value)); }
  bool number_float(double /*value*/, const std::string& text) override { return cell(text); }
  bool string(std::string& text) override { return cell(text); }
  bool binary(binary_t& /*bytes*/) override { return false; }
  bool key(std::string& text) override {
    row_.keys.push_back(text);
    return true;
  }
  bool start_object(std::size_t /*size*/) override { return open(); }
  bool start_array(std::size_t /*size*/) override { return open(); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool parse_error(std::size_t position, const std::string& /*token*/,
                   const nlohmann::json::exception& /*error*/) override {
    throw InputError(
        "{}: the JSON is cut short or damaged at byte {}; remove any NaN, Infinity, comment or "
        "trailing comma there, or else copy or download the file again",
        place(), position);
  }

 private:
  std::string place() const { return fmt::format("{}: row {}", reading_->name, rows_ + 1); }

  bool open() {
    constexpr int deepest = 16;
    if (++depth_ > (is_among_rows() ? row_depth_ : deepest))
      throw InputError("{}: a row holds a list or an object; give plain values", place());
    own_key_ = row_.keys.empty() ? "" : row_.keys.back();
    row_.keys.clear();
    row_.values.clear();
    is_plain_ = true;
    return true;
  }

  bool cell(const std::string& text) {
    if (is_among_rows() && depth_ != row_depth_ && row_.keys.empty())
      throw InputError("{}: is neither a list nor an object", place());
    row_.values.push_back(text);
    return true;
  }

  bool close() {
    const int depth = depth_--;
    if (depth < row_depth_) are_rows_over_ = true;
    const bool goes_on = !std::exchange(is_plain_, false) || offer(depth);
    feed_.end_row();
    row_.keys.clear();
    row_.values.clear();
    return goes_on;
  }

  bool is_among_rows() const { return row_depth_ > 0 && !are_rows_over_; }

  bool offer(int depth) {
    if (is_among_rows() && depth != row_depth_) return true;
    if (row_.keys.empty() && !is_among_rows() && !own_key_.empty()) {
      // The names may stand apart from the rows, as in {"columns": ["open", ...], "data": [[...]]}.
      if (are_names(row_.values)) header_ = row_.values;
      return true;
    }
    if (row_.keys.empty() && rows_ == 0 && are_names(row_.values)) {
      header_ = row_.values;
      return true;
    }
    if (row_.keys.empty() && row_.values.size() == header_.size()) row_.keys = header_;
    if (!row_.keys.empty() && scan_time(own_key_)) {
      // A row's time may be the key under which it stands.
      row_.keys.emplace_back("__index_level_0__");
      row_.values.push_back(own_key_);
    }
    if (!is_among_rows()) {
      if (!is_candle()) return true;
      if (are_rows_over_)
        throw InputError("{}: a second list of candles begins; give each its own file", place());
      row_depth_ = depth;
    }
    return take_(++rows_, row_);
  }

  bool are_names(const std::vector<std::string>& words) const {
    return CandleColumns::are_meant(ColumnNames(Cells(words.begin(), words.end())),
                                    reading_->rules.layout);
  }

  bool is_candle() const {
    const FileLayout& layout = reading_->rules.layout;
    if (row_.keys.empty())
      return columns_by_place(Cells(row_.values.begin(), row_.values.end()), layout).has_value();
    try {
      CandleColumns::in(ColumnNames(Cells(row_.keys.begin(), row_.keys.end())), "", layout);
      return true;
    } catch (const InputError&) {
      return false;
    }
  }

  int row_depth_;  ///< How deeply the rows are nested, or 0 until that is known.
  TextFeed feed_;
  const Reading* reading_;
  Take take_;
  int depth_ = 0;
  bool is_plain_ = false;
  bool are_rows_over_ = false;
  std::size_t rows_ = 0;
  JsonRow row_;
  std::string own_key_;  ///< The key under which the latest list or object stands.
  std::vector<std::string> header_;
};

class JsonReader {
 public:
  explicit JsonReader(Reading& reading) : reading_(&reading), rows_(reading, ": row ") {}

  std::vector<Candle> read(TextSource text) {
    constexpr std::size_t rows_between_reports = 1U << 15U;
    RowFinder finder(std::move(text), *reading_, [&](std::size_t number, const JsonRow& row) {
      if (number % rows_between_reports == 0) rows_.reached(finder.share_read());
      cells_.assign(row.values.begin(), row.values.end());
      // Each object may have its keys in another order.
      if (!parser_ || row.keys != keys_) choose_columns(number, row.keys);
      if (!parser_->parse(number, cells_, rows_)) rows_.pass_over(number, "of words");
      return true;
    });
    finder.run();
    return rows_.finish();
  }

 private:
  void choose_columns(std::size_t number, const std::vector<std::string>& keys) {
    const FileLayout& layout = reading_->rules.layout;
    const CandleColumns columns = blaming(rows_.place(number), [&] {
      if (!keys.empty()) {
        return CandleColumns::in(ColumnNames(Cells(keys.begin(), keys.end())),
                                 pair_of_file(reading_->name), layout);
      }
      const CandleColumns by_place = CandleColumns::by_place(cells_.size(), false, layout);
      if (std::ranges::max(by_place.prices) >= cells_.size() || layout.width() > cells_.size()) {
        throw InputError("a candle needs a time, open, high, low and close, and the row has {}",
                         counted(cells_.size(), "value"));
      }
      return by_place;
    });
    Reading again{.name = reading_->name, .rules = reading_->rules};
    Reading& reading = parser_ ? again : *reading_;
    if (keys.empty()) note_reading_by_place(columns, cells_.size(), reading);
    parser_.emplace(columns, cells_.size(), std::span(&cells_, 1), reading);
    keys_ = keys;
  }

  Reading* reading_;
  CandleRows rows_;
  std::optional<RowParser> parser_;
  std::vector<std::string> keys_;
  Cells cells_;
};

}  // namespace

bool begins_as_json(std::string_view text) {
  text = trim(text);
  if (text.starts_with('{')) return trim(text.substr(1)).find_first_of("\"}") == 0;
  return text.starts_with('[') && trim(text.substr(1)).find_first_of("[{]") == 0;
}

std::vector<Candle> read_candle_json(TextSource text, Reading& reading) {
  return JsonReader(reading).read(std::move(text));
}

bool holds_candle_json(TextSource text) {
  if (trim(text.ahead()).starts_with('[')) return true;
  const Reading reading{text.name()};
  try {
    RowFinder(std::move(text), reading, [](std::size_t, const JsonRow&) { return false; }).run();
    return true;
  } catch (const NotCandles&) {
    return false;
  }
}

}  // namespace lockstep
