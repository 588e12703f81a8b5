// The borehole as a CUDA programmer would write it with NVIDIA's libraries: cuRAND's scrambled Sobol
// points or its Philox numbers, a kernel, and CUB. Prints the better rate, and the mean.
#include <curand.h>
#include <thrust/iterator/transform_iterator.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cub/cub.cuh>

constexpr int count = 1 << 26;

__global__ void flows(const double* u, double* flow) {
  const long i = blockIdx.x * blockDim.x + threadIdx.x;
  const auto input = [&](long d, double low, double high) {
    return low + (high - low) * u[d * count + i];
  };
  const double rw = input(0, 0.05, 0.15), r = input(1, 100, 50000), tu = input(2, 63070, 115600);
  const double hu = input(3, 990, 1110), tl = input(4, 63.1, 116), hl = input(5, 700, 820);
  const double length = input(6, 1120, 1680), kw = input(7, 9855, 12045), g = log(r / rw);
  flow[i] = 2 * M_PI * tu * (hu - hl) / (g * (1 + 2 * length * tu / (g * rw * rw * kw) + tu / tl));
}

struct Powers {
  __host__ __device__ double2 operator()(double x) const { return {x, x * x}; }
};
struct Add {
  __device__ double2 operator()(double2 a, double2 b) const { return {a.x + b.x, a.y + b.y}; }
};

int main() {  // NOLINT(bugprone-exception-escape): ending is the right answer.
  double *u, *flow;
  double2* sums;
  int* counts;
  void* scratch;
  constexpr std::size_t scratch_bytes = 1 << 26;
  cudaMalloc(&u, 8L * count * sizeof(double));
  cudaMalloc(&flow, count * sizeof(double));
  cudaMalloc(&sums, sizeof(double2));
  cudaMalloc(&counts, 256 * sizeof(int));
  cudaMalloc(&scratch, scratch_bytes);

  double fastest = 1e9;
  double2 found{};
  for (const auto kind : {CURAND_RNG_QUASI_SCRAMBLED_SOBOL32, CURAND_RNG_PSEUDO_PHILOX4_32_10}) {
    curandGenerator_t generator;
    curandCreateGenerator(&generator, kind);
    if (kind != CURAND_RNG_PSEUDO_PHILOX4_32_10)
      curandSetQuasiRandomGeneratorDimensions(generator, 8);
    for (int repeat = 0; repeat < 10; ++repeat) {
      const auto start = std::chrono::steady_clock::now();
      curandGenerateUniformDouble(generator, u, 8L * count);
      flows<<<count / 256, 256>>>(u, flow);
      std::size_t bytes = scratch_bytes;
      cub::DeviceReduce::Reduce(scratch, bytes, thrust::make_transform_iterator(flow, Powers()),
                                sums, count, Add(), double2{});
      bytes = scratch_bytes;
      cub::DeviceHistogram::HistogramEven(scratch, bytes, flow, counts, 257, 0.0, 320.0, count);
      if (cudaMemcpy(&found, sums, sizeof(found), cudaMemcpyDeviceToHost) != cudaSuccess) return 1;
      fastest = std::min(
          fastest, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
  }
  std::printf("%.17g %.17g\n", count / fastest, found.x / count);
}
