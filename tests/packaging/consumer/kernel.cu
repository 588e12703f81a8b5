#include <cstdio>
#include <tombola/device.cuh>

using tombola::u64;

// Counts the points outside and inside a quarter of a disc.
__global__ void darts(tombola::HaltonPoints points, u64 count, u64* counts) {
  __shared__ unsigned shared[tombola::BlockHistogram::shared_bytes(2) / 4];
  tombola::BlockHistogram histogram(shared, 2, counts);
  for (u64 i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
    histogram.add(hypot(points(i, 0), points(i, 1)) < 1 ? 1 : 0);
  histogram.flush();
}

int main() {  // NOLINT(bugprone-exception-escape): ending is the right answer.
  const tombola::Halton halton(2, /*seed=*/1);
  const tombola::device::Buffer table(halton.table());
  u64 counts[2] = {};
  const tombola::device::Buffer on_device(std::as_bytes(std::span(counts)));
  darts<<<64, 256>>>(halton.points(table.data()), 1 << 24,
                     reinterpret_cast<u64*>(on_device.data()));
  if (cudaMemcpy(counts, on_device.data(), sizeof(counts), cudaMemcpyDeviceToHost) != cudaSuccess)
    return 1;
  std::printf("%.4f\n", 4.0 * static_cast<double>(counts[1]) / (1 << 24));
}
