// What the bulk calls on a device share.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <span>

#include "tombola/detail/bulk.hpp"

namespace tombola::bulk {

inline void check_cuda(cudaError_t status) {
  if (status != cudaSuccess)
    throw std::runtime_error(std::string("tombola: CUDA failed: ") + cudaGetErrorString(status));
}

inline u32 device_attribute(cudaDeviceAttr which) {
  int device = 0;
  int value = 0;
  check_cuda(cudaGetDevice(&device));
  check_cuda(cudaDeviceGetAttribute(&value, which, device));
  return value;
}
inline u32 multiprocessors() { return device_attribute(cudaDevAttrMultiProcessorCount); }
inline u32 most_shared_bytes() { return device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin); }

TOMBOLA_INLINE constexpr u64 pieces(u64 count, u64 size) { return (count + size - 1) / size; }

struct Grid {
  dim3 blocks;
  u32 threads;
  u64 shared_bytes;
  cudaStream_t stream;
};

template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), const Grid& grid, Arguments... arguments) {
  if (grid.shared_bytes > (32 << 10)) {
    // Always the device's most, so that calls from several threads cannot lower each other's.
    cudaFuncAttributes attributes{};
    check_cuda(cudaFuncGetAttributes(&attributes, kernel));
    check_cuda(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                    most_shared_bytes() - attributes.sharedSizeBytes));
  }
  kernel<<<grid.blocks, grid.threads, grid.shared_bytes, grid.stream>>>(arguments...);
  check_cuda(cudaGetLastError());
}

template <class T> __device__ __forceinline__ T* dynamic_shared() {
  extern __shared__ uint4 tombola_shared[];
  return reinterpret_cast<T*>(tombola_shared);
}

/// Cuts arrays from the caller's scratch memory or, given none, only adds up their sizes.
class Carver {
 public:
  Carver() = default;
  explicit Carver(std::span<std::byte> scratch)
      : start_(pieces(reinterpret_cast<u64>(scratch.data()), alignment) * alignment) {}

  template <class T> T* take(u64 count) {
    const u64 address = start_ + used_;
    used_ += pieces(count * sizeof(T), alignment) * alignment;
    return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr)
  }
  u64 bytes() const { return used_ == 0 ? 0 : used_ + alignment; }

 private:
  static constexpr u64 alignment = 256;

  u64 start_ = 0;
  u64 used_ = 0;
};

}  // namespace tombola::bulk
