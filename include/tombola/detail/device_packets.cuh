// How a device's histograms read their values.
#pragma once

#include "tombola/detail/device_support.cuh"

namespace tombola::bulk {

inline constexpr u32 count_threads = 1024;

/// Sixteen bytes, read at once.
template <class T> struct alignas(16) Packet {
  static constexpr u32 size = 16 / sizeof(T);
  T values[size];
};

/// An array as whole packets, with a few loose values before and after.
template <class T> struct Packets {
  const T* values;
  u64 count;
  u64 head;
  u64 packets;

  Packets(const T* first, u64 size)
      : values(first),
        count(size),
        head(lesser<u64>((0 - reinterpret_cast<u64>(first)) % 16 / sizeof(T), size)),
        packets((size - head) / Packet<T>::size) {}

  __device__ Packet<T> operator[](u64 i) const {
    return reinterpret_cast<const Packet<T>*>(values + head)[i];
  }
  /// Calls `use` on the loose values, in the grid's first block.
  template <class F> __device__ void each_loose(F use) const {
    const u64 i = threadIdx.x < head ? threadIdx.x : threadIdx.x + packets * Packet<T>::size;
    if (blockIdx.x == 0 && i < count) use(values[i]);
  }
  /// Calls `use` on every value, somewhere in the grid.
  template <class F> __device__ __forceinline__ void each(F use) const {
    constexpr u32 together = 4;
    each_loose(use);
    const u64 stride = widen(gridDim.x) * count_threads;
    u64 i = widen(blockIdx.x) * count_threads + threadIdx.x;
    for (; i + (together - 1) * stride < packets; i += together * stride) {
      Packet<T> read[together];
#pragma unroll
      for (u32 k = 0; k < together; ++k) read[k] = (*this)[i + k * stride];
#pragma unroll
      for (u32 k = 0; k < together * Packet<T>::size; ++k)
        use(read[k / Packet<T>::size].values[k % Packet<T>::size]);
    }
    for (; i < packets; i += stride) {
      for (const T value : (*this)[i].values) use(value);
    }
  }
};

__device__ __forceinline__ void add_count(u64* count, u64 x) {
  atomicAdd(reinterpret_cast<unsigned long long*>(count), x);
}

}  // namespace tombola::bulk
