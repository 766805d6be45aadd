#include "daemon/api/control.hpp"

#include <algorithm>
#include <limits>
#include <set>

#include "base/json.hpp"
#include "data/pair.hpp"

namespace lockstep {
namespace {

std::vector<std::string> field_names(const Control& control) {
  if (control.takes_amounts()) return {"pair", "proceeds", "quantity", "force"};
  if (control.takes_pair) return {"pair"};
  if (control.takes_round()) return {"round"};
  return {};
}

Json read_fields(const Control& control, std::string_view body) {
  if (trim(body).empty()) return Json::object();
  const std::vector<std::string> known = field_names(control);
  std::set<std::string> seen;
  const auto inspect = [&](int depth, Json::parse_event_t event, const Json& parsed) {
    if (depth > 1) throw InputError("a field holds text or a number, not a list or an object");
    if (event != Json::parse_event_t::key) return true;
    const auto& name = parsed.get_ref<const std::string&>();
    if (std::ranges::count(known, name) == 0) {
      throw InputError("{} has no field {}; {}", name_of(control.kind), excerpt(name),
                       known.empty() ? "it acts on all pairs" : suggest(name, known));
    }
    if (!seen.insert(name).second) throw InputError("{} is given twice; keep one", name);
    return true;
  };
  Json fields = parse_json(body, inspect, false);
  if (!fields.is_object()) throw InputError("the body must be a JSON object");
  return fields;
}

std::string text_of_number(double value) {
  if (parse_number(fmt::format("{:.{}g}", value, std::numeric_limits<double>::digits10)) != value) {
    throw InputError("has more digits than a JSON number keeps; put it in quotes");
  }
  return Decimal::from(value).text();
}

Decimal read_amount(const Json& field) {
  constexpr std::size_t longest = 40;
  std::string text = field.is_string() ? field.get<std::string>() : to_text(field);
  if (field.is_number_float()) text = text_of_number(field.get<double>());
  const auto amount = text.size() <= longest ? Decimal::parse(text) : std::nullopt;
  if (!amount) throw InputError("{} is not an amount; write it like 1234.56", excerpt(text));
  if (*amount < Decimal()) throw InputError("cannot be negative");
  return *amount;
}

}  // namespace

Instruction read_instruction(const Control& control, std::string_view body,
                             std::span<const std::string> pairs) {
  const Json fields = read_fields(control, body);
  Instruction instruction{.kind = control.kind};
  if (fields.contains("round")) {
    const Json& round = fields.at("round");
    instruction.round =
        parse_integer(round.is_string() ? round.get<std::string>() : to_text(round));
    if (!instruction.round) throw InputError("round: must be the id of a round");
  }
  if (!control.takes_pair) return instruction;

  if (!fields.contains("pair") || !fields.at("pair").is_string()) {
    throw InputError(R"(name the pair, as in {{"pair": "BTC/USDT"}})");
  }
  const auto& pair = fields.at("pair").get_ref<const std::string&>();
  instruction.pair = std::ranges::count(pairs, pair) > 0 ? pair : pair_of_text(pair);
  if (!control.takes_amounts()) return instruction;

  if (!fields.contains("proceeds")) {
    throw InputError("proceeds is missing; give what the sale brought in, after fees");
  }
  instruction.proceeds = blaming("proceeds", [&] { return read_amount(fields.at("proceeds")); });
  if (fields.contains("quantity")) {
    instruction.quantity = blaming("quantity", [&] { return read_amount(fields.at("quantity")); });
    if (instruction.quantity == Decimal()) throw InputError("quantity: must be more than 0");
  }
  const Json force = fields.value("force", Json(false));
  if (!force.is_boolean()) throw InputError("force: must be true or false");
  instruction.force = force;
  return instruction;
}

Json describe_control(const Control& control) {
  Json operation = parse_json(R"({
    "security": [{"bearer": []}],
    "responses": {
      "200": {"description": "Journalled", "content": {"application/json": {"schema":
        {"type": "object", "properties": {"message": {"type": "string"}}}}}},
      "400": {"description": "The body is wrong"},
      "409": {"description": "Refused; nothing has changed"},
      "503": {"description": "The daemon cannot take it now"}}})");
  operation["summary"] = control.summary;
  if (control.takes_round()) {
    operation["requestBody"]["content"]["application/json"]["schema"] = parse_json(R"({
      "type": "object", "additionalProperties": false,
      "properties": {"round": {"type": "integer", "description": "By default the latest"}}})");
  }
  if (!control.takes_pair) return operation;

  Json schema = parse_json(R"({
    "type": "object", "additionalProperties": false, "required": ["pair"],
    "properties": {"pair": {"type": "string", "example": "BTC/USDT"}}})");
  if (control.takes_amounts()) {
    Json amount = parse_json(R"({"oneOf": [
      {"type": "string", "pattern": "^[0-9]+([.][0-9]+)?$"}, {"type": "number", "minimum": 0}]})");
    amount["description"] = "In the quote currency, after fees";
    schema["properties"]["proceeds"] = amount;
    amount["description"] = "More than 0. By default what the venue lacks, or else the position";
    schema["properties"]["quantity"] = amount;
    schema["properties"]["force"] = {
        {"type", "boolean"}, {"description", "Takes proceeds that are far from the market"}};
    schema["required"].push_back("proceeds");
  }
  operation["requestBody"]["required"] = true;
  operation["requestBody"]["content"]["application/json"]["schema"] = schema;
  return operation;
}

}  // namespace lockstep
