#include "daemon/workers/packing.hpp"

#include <stdexcept>

namespace lockstep {

std::size_t Unpacker::within_rest(std::size_t size) const {
  if (size > bytes_.size() - taken_) throw std::runtime_error("a worker's message is damaged");
  return size;
}

void Unpacker::copy_to(void* place, std::size_t size) {
  taken_ += bytes_.copy(static_cast<char*>(place), within_rest(size), taken_);
}

}  // namespace lockstep
