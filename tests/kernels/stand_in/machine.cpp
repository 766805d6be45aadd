#include "kernels/stand_in/machine.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <iostream>
#include <span>

namespace lockstep::stand_in {
namespace {

constexpr std::byte rubbish{0x5A};
constexpr std::size_t fence = 512;

bool is_rubbish(std::span<const std::byte> bytes) {
  return std::ranges::all_of(bytes, [](std::byte byte) { return byte == rubbish; });
}

bool lies_on_device(const Memory& memory, const HostKernel& kernel, const Launch& launch) {
  const Job& job = launch.job;
  const std::size_t cells = job.rows * job.pairs;
  const auto holds = [&](const auto* values, std::size_t count) {
    return values == nullptr || count == 0 || memory.holds(values, count * sizeof(*values));
  };
  return holds(job.candles, cells) && holds(job.instruments, job.pairs) &&
         holds(job.others, job.rows) && holds(job.columns, cells) &&
         holds(job.eligibility, cells) && holds(job.detail_starts, cells + 1) &&
         holds(job.sides, 2 * cells) && holds(job.rates, cells) &&
         (job.details == nullptr || holds(job.details, job.detail_starts[cells])) &&
         (job.paths.motion == nullptr || holds(job.paths.motion, job.pairs)) &&
         holds(launch.params, launch.sets * kernel.params) &&
         holds(launch.summaries, launch.sets) && holds(launch.ticks, job.pairs) &&
         holds(launch.strategies.start,
               launch.strategies.bytes_for(launch.sets) / sizeof(double)) &&
         holds(launch.books.start, launch.books.bytes_for(launch.sets) / sizeof(double)) &&
         holds(launch.shared.cells,
               (launch.end_row - launch.first_row) * job.pairs * launch.shared.cell_bytes);
}

/// Checks that no two threads write the same word. Threads run one after another here, so a result
/// would not show that. Each runs alone on the memory as the launch found it.
void audit(std::span<std::byte> memory, const HostKernel& kernel, const Launch& launch) {
  constexpr std::size_t word_bytes = sizeof(double);
  const std::vector<std::byte> before(memory.begin(), memory.end());
  std::vector<int> owners(memory.size() / word_bytes, -1);
  for (unsigned thread = 0; thread < launch.threads_of(kernel.kind); ++thread) {
    kernel.body(launch, thread / block_threads, thread % block_threads);
    for (std::size_t word = 0; word < owners.size(); ++word) {
      const std::size_t at = word * word_bytes;
      if (std::memcmp(&memory[at], &before[at], word_bytes) == 0) continue;
      expect(owners[word] < 0, "two threads write one word");
      owners[word] = static_cast<int>(thread);
      std::memcpy(&memory[at], &before[at], word_bytes);
    }
  }
  for (std::size_t word = 0; word + 1 < owners.size(); ++word) {
    if (owners[word] >= 0 && owners[word + 1] == owners[word] + 1) ++controls().words_in_turns;
  }
}

void note_work(const HostKernel& kernel, const Launch& launch) {
  Controls& all = controls();
  if (kernel.kind != GpuKernel::series) {
    all.tiles += launch.first_row != launch.end_row ? 1 : 0;
    return;
  }
  all.sources.clear();
  const SeriesShare* share = launch.shared.series;
  for (std::size_t end = 0; end + warp_threads <= launch.shared.threads; ++share) {
    all.sources.push_back(share->sources);
    end = share->first_thread + share->sources * launch.job.pairs;
  }
}

int number_in(const char* variable) {
  const char* const text = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe): none is set
  return text == nullptr ? 0 : std::stoi(text);
}

}  // namespace

Controls& controls() {
  static auto* const one = new Controls{.failing_launch = number_in("STAND_IN_FAILING_LAUNCH"),
                                        .faulty_launch = number_in("STAND_IN_FAULTY_LAUNCH")};
  return *one;
}

void expect(bool holds, const std::string& otherwise) {
  if (holds) return;
  std::cerr << "MISUSE: " << otherwise << '\n';
  controls().misuse.push_back(otherwise);
}

std::byte* Memory::allocate(std::size_t bytes) {
  std::vector<std::byte> block(bytes + fence, rubbish);
  std::byte* const start = block.data();
  blocks_.emplace(start, std::move(block));
  return start;
}

void Memory::free(const void* start) {
  expect(blocks_.erase(static_cast<const std::byte*>(start)) == 1, "freeing what is not its own");
}

bool Memory::holds(const void* start, std::size_t bytes) const {
  const auto* const first = static_cast<const std::byte*>(start);
  auto block = blocks_.upper_bound(first);
  if (block == blocks_.begin()) return false;
  --block;
  return first + bytes <= block->first + block->second.size() - fence;
}

bool Memory::fences_stand() const {
  return std::ranges::all_of(
      blocks_, [](const auto& block) { return is_rubbish(std::span(block.second).last(fence)); });
}

std::size_t Memory::used() const {
  std::size_t bytes = 0;
  for (const auto& [start, block] : blocks_) bytes += block.size() - fence;
  return bytes;
}

void Context::finish(std::size_t count) {
  for (; finished < count; ++finished) {
    waiting.front()();
    waiting.pop_front();
  }
}

void run_grid(const Context& context, const HostKernel& kernel, const Launch& launch,
              unsigned blocks, unsigned threads) {
  if (!lies_on_device(context.device, kernel, launch)) {
    expect(false, "a kernel is given memory that is not the device's");
    return;
  }
  note_work(kernel, launch);
  if (controls().audit) {
    // A batch's memory begins with its summaries, and ends with the values of its tile.
    const std::size_t values =
        (launch.end_row - launch.first_row) * launch.job.pairs * launch.shared.cell_bytes;
    audit({reinterpret_cast<std::byte*>(launch.summaries), launch.shared.cells + values}, kernel,
          launch);
  }
  // The threads run backwards, since a GPU promises no order.
  for (unsigned block = blocks; block-- > 0;) {
    for (unsigned thread = threads; thread-- > 0;) kernel.body(launch, block, thread);
  }
  expect(context.device.fences_stand(), "a kernel writes past its memory");
}

}  // namespace lockstep::stand_in
