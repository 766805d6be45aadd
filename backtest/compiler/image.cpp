#include "backtest/compiler/image.hpp"

#include <cstdint>
#include <cstring>

#include <dlfcn.h>

#include "backtest/compiler/elf.hpp"
#include "backtest/compiler/memory_file.hpp"
#include "base/error.hpp"
#include "base/json.hpp"

namespace lockstep {
namespace {

constexpr const char* stamp_name = ".lockstep.stamp";

Stamp parse_stamp(std::string_view text) {
  try {
    const Json json = parse_json(text);
    Stamp stamp{json.at("abi"), json.at("recipe"), json.at("code")};
    stamp.source.main = json.at("source").get<std::string>();
    stamp.source.selection = json.value("selection", "");
    stamp.source.translation = json.value("translation", "");
    for (const Json& file : json.at("files")) {
      stamp.source.files.push_back({file.at("name").get<std::string>(), file.at("hash")});
    }
    return stamp;
  } catch (const Json::exception&) {
    throw InputError("has a damaged stamp; copy it or build it again");
  }
}

}  // namespace

Sections::value_type stamp_section(const Source& source) {
  Json files = Json::array();
  for (const Source::File& file : source.files) {
    files.push_back({{"name", file.name.string()}, {"hash", file.hash}});
  }
  return {stamp_name, to_text({{"abi", module_abi},
                               {"recipe", build_id()},
                               {"code", source.code_id()},
                               {"source", source.main.string()},
                               {"selection", source.selection},
                               {"translation", source.translation},
                               {"files", files}})};
}

std::string section_name(const Variant& variant) {
  return fmt::format(".lockstep.{}", variant.name);
}

bool is_whole_fatbin(std::string_view bytes) {
  struct {
    std::uint32_t magic;
    std::uint16_t version;
    std::uint16_t own_bytes;
    std::uint64_t other_bytes;
  } header{};
  if (bytes.size() < sizeof header) return false;
  std::memcpy(&header, bytes.data(), sizeof header);
  return header.magic == 0xBA55ED50 && header.own_bytes + header.other_bytes == bytes.size();
}

Image::Image(std::string bytes) : bytes_(std::move(bytes)) {
  const auto sections = elf_sections(bytes_);
  const auto stamp = sections.find(stamp_name);
  if (stamp == sections.end()) {
    throw InputError(
        "is a library or program, but not a strategy module; make one with lockstep strategy build "
        "FILE.py");
  }
  stamp_ = parse_stamp(stamp->second);
}

std::string Image::carried(const Variant& variant) const {
  const auto sections = elf_sections(bytes_);
  const auto found = sections.find(section_name(variant));
  return found == sections.end() ? "" : std::string(found->second);
}

Image::Opened Image::open() const {
  // Copies of it take these permissions.
  const std::filesystem::path file = MemoryFile(bytes_, 0644).release();
  void* const library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* const symbol = library == nullptr ? nullptr : dlsym(library, module_entry_name);
  if (symbol == nullptr) {
    const char* const cause = dlerror();  // NOLINT(concurrency-mt-unsafe): each thread has its own
    throw InputError("cannot be loaded ({}); build it on a system no newer than this one", cause);
  }
  return {reinterpret_cast<decltype(&lockstep_module_v1)>(symbol)(), file};
}

}  // namespace lockstep
