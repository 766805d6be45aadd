#include "kernels/user/cuda_unit.hpp"
