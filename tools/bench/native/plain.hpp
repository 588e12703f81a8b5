// What the plain loops share: a generator, common algorithms and a timed fold over samples.
// Nothing here uses SIMD or is tuned. It builds with g++ for a CPU, and with nvcc -x cu for a GPU.
#pragma once

#include <chrono>
#include <cmath>
#include <cstdint>
#include <memory>
#include <stdexcept>

#ifdef __CUDACC__
#include <curand_kernel.h>
#define DEVICE __device__
#else
#include <bit>
#define DEVICE
#endif

namespace plain {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;

#ifdef __CUDACC__

// A GPU thread has its own subsequence of cuRAND's Philox.
class Generator {
 public:
  DEVICE explicit Generator(u64 subsequence) { curand_init(1, subsequence, 0, &state_); }
  DEVICE u32 word() { return curand(&state_); }
  DEVICE double uniform() { return curand_uniform_double(&state_); }
  DEVICE double normal() { return curand_normal_double(&state_); }

 private:
  curandStatePhilox4_32_10_t state_;
};

#else

inline double bell(double x) { return exp(-x * x / 2); }

// These are the right edges of 256 layers of equal area under the normal density.
struct Ziggurat {
  double edge[257] = {};

  Ziggurat() noexcept {
    const double area = 0.00492867323399;
    edge[1] = 3.6541528853610088;
    edge[0] = area / bell(edge[1]);
    for (int i = 2; i < 256; ++i) edge[i] = sqrt(-2 * log(area / edge[i - 1] + bell(edge[i - 1])));
  }
};

inline const Ziggurat ziggurat;

// A CPU uses xoshiro256++, and Marsaglia and Tsang's ziggurat for normals.
class Generator {
 public:
  u32 word() { return bits() >> 32; }
  double uniform() { return ((bits() >> 11) + 0.5) * 0x1p-53; }

  double normal() {
    const double* edge = ziggurat.edge;
    while (true) {
      const u64 drawn = bits();
      const int layer = drawn & 255;
      const double x = (static_cast<std::int64_t>(drawn) >> 11) * 0x1p-52 * edge[layer];
      if (fabs(x) < edge[layer + 1]) return x;
      if (layer == 0) return copysign(normal_beyond(edge[1]), x);
      const double bottom = bell(edge[layer]);
      const double top = bell(edge[layer + 1]);
      if (bottom + uniform() * (top - bottom) < bell(x)) return x;
    }
  }

 private:
  u64 bits() {
    const u64 result = std::rotl(state_[0] + state_[3], 23) + state_[0];
    const u64 shifted = state_[1] << 17;
    state_[2] ^= state_[0];
    state_[3] ^= state_[1];
    state_[1] ^= state_[2];
    state_[0] ^= state_[3];
    state_[2] ^= shifted;
    state_[3] = std::rotl(state_[3], 45);
    return result;
  }

  double normal_beyond(double start) {
    while (true) {
      const double excess = -log(uniform()) / start;
      if (-2 * log(uniform()) >= excess * excess) return start + excess;
    }
  }

  u64 state_[4] = {0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB, 12345};
};

#endif

template <class T> DEVICE void exchange(T& a, T& b) {
  const T first = a;
  a = b;
  b = first;
}

DEVICE inline double log_factorial(double k) {
  return lgamma(k + 1);  // NOLINT(concurrency-mt-unsafe): A CPU runs one thread.
}

// The distributions use the textbook's algorithms, on either device.
class Random : public Generator {
 public:
  using Generator::Generator;

  // Lemire's method gives each of 0..count-1 exactly the same chance.
  DEVICE u32 below(u32 count) {
    u64 product = u64{word()} * count;
    if (static_cast<u32>(product) < count) {
      const u32 threshold = -count % count;
      while (static_cast<u32>(product) < threshold) product = u64{word()} * count;
    }
    return product >> 32;
  }

  DEVICE double exponential() { return -log(uniform()); }

  DEVICE double triangular(double low, double mode, double high) {
    const double width = high - low;
    const double place = uniform() * width;
    if (place < mode - low) return low + sqrt(place * (mode - low));
    return high - sqrt((width - place) * (high - mode));
  }

  // Marsaglia and Tsang's method needs a shape of at least 1.
  DEVICE double gamma(double shape) {
    const double d = shape - 1.0 / 3;
    const double c = 1 / sqrt(9 * d);
    while (true) {
      const double x = normal();
      const double root = 1 + c * x;
      if (root <= 0) continue;
      const double v = root * root * root;
      const double u = uniform();
      if (u < 1 - 0.0331 * x * x * x * x) return d * v;
      if (log(u) < x * x / 2 + d * (1 - v + log(v))) return d * v;
    }
  }

  // This is for a shape below 1.
  DEVICE double small_gamma(double shape) {
    const double boosted = gamma(shape + 1);
    return boosted * pow(uniform(), 1 / shape);
  }

  DEVICE double beta(double a, double b) {
    const double first = gamma(a);
    return first / (first + gamma(b));
  }

  DEVICE double student_t(double freedom) {
    const double x = normal();
    return x * sqrt(freedom / 2 / gamma(freedom / 2));
  }

  // A search from 0 suits a small mean.
  DEVICE int poisson(double mean) {
    double mass = exp(-mean);
    double u = uniform();
    int count = 0;
    while (u > mass && count < 1000) {
      u -= mass;
      ++count;
      mass *= mean / count;
    }
    return count;
  }

  // Hormann's transformed rejection, PTRS, needs a mean of at least 10.
  DEVICE int large_poisson(double mean) {
    const double b = 0.931 + 2.53 * sqrt(mean);
    const double a = -0.059 + 0.02483 * b;
    const double squeeze = 0.9277 - 3.6224 / (b - 2);
    while (true) {
      const double u = uniform() - 0.5;
      const double v = uniform();
      const double margin = 0.5 - fabs(u);
      const double k = floor((2 * a / margin + b) * u + mean + 0.43);
      if (margin >= 0.07 && v <= squeeze) return k;
      if (k < 0 || (margin < 0.013 && v > margin)) continue;
      const double height = v * (1.1239 + 1.1328 / (b - 3.4)) / (a / (margin * margin) + b);
      if (log(height) <= k * log(mean) - mean - log_factorial(k)) return k;
    }
  }

  // A search from the nearer end suits a small mean.
  DEVICE int binomial(int trials, double chance) {
    const bool flipped = chance > 0.5;
    const double p = flipped ? 1 - chance : chance;
    const double odds = p / (1 - p);
    double mass = pow(1 - p, trials);
    double u = uniform();
    int count = 0;
    while (u > mass && count < trials) {
      u -= mass;
      mass *= odds * (trials - count) / (count + 1);
      ++count;
    }
    return flipped ? trials - count : count;
  }

  // Hormann's transformed rejection, BTRS, needs p of at most 0.5 and a mean of at least 10.
  DEVICE int large_binomial(int trials, double p) {
    const double spread = sqrt(trials * p * (1 - p));
    const double b = 1.15 + 2.53 * spread;
    const double a = -0.0873 + 0.0248 * b + 0.01 * p;
    const double squeeze = 0.92 - 4.2 / b;
    while (true) {
      const double u = uniform() - 0.5;
      const double v = uniform();
      const double margin = 0.5 - fabs(u);
      const double k = floor((2 * a / margin + b) * u + trials * p + 0.5);
      if (margin >= 0.07 && v <= squeeze) return k;
      if (k < 0 || k > trials) continue;
      const double mode = floor((trials + 1) * p);
      const double height = v * (2.83 + 5.1 / b) * spread / (a / (margin * margin) + b);
      const double at_mode = log_factorial(mode) + log_factorial(trials - mode);
      const double at_k = log_factorial(k) + log_factorial(trials - k);
      if (log(height) <= at_mode - at_k + (k - mode) * log(p / (1 - p))) return k;
    }
  }

  // Fisher and Yates's shuffle stops once the first `dealt` items are settled.
  template <class T> DEVICE void shuffle(T* items, int count, int dealt) {
    for (int i = 0; i < dealt; ++i) exchange(items[i], items[i + below(count - i)]);
  }
};

// Quickselect finds the item that sorting would put at `place`. It reorders the items.
DEVICE inline double quickselect(double* items, int count, int place) {
  int low = 0;
  int high = count - 1;
  while (low < high) {
    const double pivot = items[place];
    int left = low;
    int right = high;
    while (left <= right) {
      while (items[left] < pivot) ++left;
      while (pivot < items[right]) --right;
      if (left <= right) exchange(items[left++], items[right--]);
    }
    if (right < place) low = left;
    if (place < left) high = right;
  }
  return items[place];
}

struct Sums {
  double values = 0;
  double squares = 0;

  DEVICE void add(double value) {
    values += value;
    squares += value * value;
  }
};

struct Result {
  Sums sums;
  double seconds = 0;
};

using Clock = std::chrono::steady_clock;

inline double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

#ifdef __CUDACC__

inline void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

template <class T> std::unique_ptr<T, decltype(&cudaFree)> copy_to_gpu(const T& value) {
  T* address = nullptr;
  check(cudaMalloc(&address, sizeof(T)));
  std::unique_ptr<T, decltype(&cudaFree)> copy(address, cudaFree);
  check(cudaMemcpy(address, &value, sizeof(T), cudaMemcpyHostToDevice));
  return copy;
}

template <class Job> __global__ void add_samples(const Job* job, u64 samples, Sums* total) {
  const u64 thread = u64{blockIdx.x} * blockDim.x + threadIdx.x;
  const u64 threads = u64{gridDim.x} * blockDim.x;
  Random random(thread);
  Sums sums;
  for (u64 i = thread; i < samples; i += threads) sums.add(job->sample(random));
  atomicAdd(&total->values, sums.values);
  atomicAdd(&total->squares, sums.squares);
}

// The clock starts after the job's data are on the GPU, and a first launch has loaded the kernel.
template <class Job> Result fold(u64 samples) {
  int processors = 0;
  check(cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0));
  const auto job = copy_to_gpu(*std::make_unique<Job>());
  const auto total = copy_to_gpu(Sums{});
  const auto launch = [&](u64 count) {
    add_samples<<<8 * processors, 256>>>(job.get(), count, total.get());
    check(cudaGetLastError());
    Sums sums;
    check(cudaMemcpy(&sums, total.get(), sizeof(Sums), cudaMemcpyDeviceToHost));
    return sums;
  };
  launch(0);
  const auto start = Clock::now();
  const Sums sums = launch(samples);
  return {sums, seconds_since(start)};
}

#else

// The clock starts after the job has computed its data.
template <class Job> Result fold(u64 samples) {
  const auto job = std::make_unique<const Job>();
  const auto start = Clock::now();
  Random random;
  Sums sums;
  for (u64 i = 0; i < samples; ++i) sums.add(job->sample(random));
  return {sums, seconds_since(start)};
}

#endif

}  // namespace plain
