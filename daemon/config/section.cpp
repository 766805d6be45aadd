#include "daemon/config/section.hpp"

#include <algorithm>

#include "backtest/settings.hpp"
#include "base/error.hpp"
#include "base/secret.hpp"
#include "base/text.hpp"

namespace lockstep {

Section::Section(std::string file, std::string name, const toml::table& table,
                 const std::vector<std::string>& known)
    : file_(std::move(file)), name_(std::move(name)), table_(&table) {
  for (const auto& [key, value] : table) {
    if (std::ranges::count(known, key.str()) > 0) continue;
    throw InputError("{}:{}: unknown key {}{}; {}", file_, key.source().begin.line,
                     excerpt(without_keys(key.str())), name_.empty() ? "" : " in [" + name_ + "]",
                     suggest(key.str(), known));
  }
}

Section Section::section(const std::string& key, const std::vector<std::string>& known) const {
  static const toml::table absent;
  const toml::table* table = has(key) ? table_->get_as<toml::table>(key) : &absent;
  check(key, [&] {
    if (table == nullptr) throw InputError("must be a table; write [{}]", path_of(key));
  });
  return {file_, path_of(key), *table, known};
}

void Section::require(std::string_view key, std::string_view example) const {
  check(key, [&] {
    if (has(key)) return;
    throw InputError("is missing; add {} = {} {}", key, example,
                     name_.empty() ? "above the first table" : "under [" + name_ + "]");
  });
}

void Section::refuse(std::string_view key, std::string_view reason) const {
  check(key, [&] {
    if (has(key)) throw InputError("{}", reason);
  });
}

void Section::text(std::string_view key, const Use<std::string>& use) const {
  if (!has(key)) return;
  check(key, [&] {
    const auto* value = table_->get_as<std::string>(key);
    if (value == nullptr) throw InputError("must be text; put it in quotes");
    use(value->get());
  });
}

void Section::texts(std::string_view key, const Use<std::vector<std::string>>& use) const {
  if (!has(key)) return;
  check(key, [&] {
    const auto* list = table_->get_as<toml::array>(key);
    if (list == nullptr || !list->is_homogeneous(toml::node_type::string)) {
      throw InputError(R"(must be a list of one or more texts; write it as ["first", "second"])");
    }
    std::vector<std::string> values;
    for (const toml::node& item : *list) values.push_back(item.as_string()->get());
    use(values);
  });
}

void Section::toggle(std::string_view key, const Use<bool>& use) const {
  if (!has(key)) return;
  check(key, [&] {
    const auto* value = table_->get_as<bool>(key);
    if (value == nullptr) throw InputError("must be true or false, without quotes");
    use(value->get());
  });
}

void Section::number(const Param& range, const Use<double>& use) const {
  if (!has(range.name)) return;
  check(range.name, [&] {
    const toml::node& node = *table_->get(range.name);
    if (!node.is_number()) throw InputError("must be a number; write it without quotes");
    const double value = node.is_integer() ? static_cast<double>(node.as_integer()->get())
                                           : node.as_floating_point()->get();
    check_param(range, value);
    use(value);
  });
}

void Section::value(const Param& param, const Use<double>& use) const {
  if (!has_named_values(param) || !has(param.name)) {
    number(param, use);
    return;
  }
  check(param.name, [&] {
    const toml::node& node = *table_->get(param.name);
    std::string text;
    if (const auto* name = node.as_string()) {
      text = name->get();
    } else if (const auto* is_on = node.as_boolean()) {
      text = is_on->get() ? "true" : "false";
    } else if (const auto number = node.value<double>()) {
      text = fmt::format("{}", *number);
    } else {
      throw InputError("must be {}", describe_range(param));
    }
    use(value_of_text(param, text));
  });
}

void Section::check(std::string_view key, const std::function<void()>& action) const {
  const toml::node* node = has(key) ? table_->get(key) : table_;
  const auto line = std::max<toml::source_index>(1, node->source().begin.line);
  blaming(fmt::format("{}:{}: {}", file_, line, path_of(key)), action);
}

std::string Section::path_of(std::string_view key) const {
  return name_.empty() ? std::string(key) : fmt::format("{}.{}", name_, key);
}

}  // namespace lockstep
