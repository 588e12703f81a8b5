// Copies vectors to a device, makes one of the library's calls on a stream, and copies them back.
#include "tests/library/pieces.hpp"
#include "tombola/device.cuh"

namespace tombola::test {
namespace {

using bulk::check_cuda;

cudaStream_t stream() {
  static const cudaStream_t made = [] {
    cudaStream_t one = nullptr;
    check_cuda(cudaStreamCreateWithFlags(&one, cudaStreamNonBlocking));
    return one;
  }();
  return made;
}

template <class T, class F> std::vector<T> changed(std::vector<T> items, F change) {
  const device::Buffer buffer(std::as_bytes(std::span(items)));
  change(reinterpret_cast<T*>(buffer.data()));
  check_cuda(cudaStreamSynchronize(stream()));
  check_cuda(cudaMemcpy(items.data(), buffer.data(), buffer.size(), cudaMemcpyDeviceToHost));
  return items;
}

template <class T, class Points> std::vector<T> filled(const Points& view, u64 first, u64 count) {
  return changed(std::vector<T>(count * view.dimensions, -1),
                 [&](T* out) { device::fill_points(view, first, count, out, stream()); });
}

__global__ void pieces_kernel(HaltonPoints halton, SobolPoints sobol, u64* out) {
  use_each_piece(halton, sobol, blockIdx.x, out + blockIdx.x * piece_words);
}

}  // namespace

template <class T, class Table>
std::vector<T> DeviceCalls::points(const Table& table, u64 first, u64 count) {
  const device::Buffer copy(table.table());
  return filled<T>(table.points(copy.data()), first, count);
}
template std::vector<double> DeviceCalls::points(const Halton&, u64, u64);
template std::vector<float> DeviceCalls::points(const Halton&, u64, u64);
template std::vector<double> DeviceCalls::points(const Sobol&, u64, u64);

std::vector<double> DeviceCalls::random_points(PhiloxPoints view, u64 first, u64 count) {
  return filled<double>(view, first, count);
}

template <class T> void DeviceCalls::shuffle(std::vector<T>& items, u64 seed) {
  const u64 count = items.size();
  const device::Buffer scratch(device::shuffle_scratch<T>(count));
  items = changed(std::move(items),
                  [&](T* all) { device::shuffle(all, count, seed, scratch, stream()); });
}
template void DeviceCalls::shuffle(std::vector<unsigned char>&, u64);
template void DeviceCalls::shuffle(std::vector<u32>&, u64);
template void DeviceCalls::shuffle(std::vector<double>&, u64);
template void DeviceCalls::shuffle(std::vector<Parcel>&, u64);

template <class T>
void DeviceCalls::shuffle_rows(std::vector<T>& items, u64 n, const bulk::ShuffleSizes& sizes) {
  const u64 rows = items.size() / n;
  const device::Buffer scratch(bulk::device_shuffle_bytes<T>(n, sizes));
  items = changed(std::move(items), [&](T* all) {
    for (u64 row = 0; row < rows; ++row)
      bulk::shuffle_on_device(all + row * n, n, row, scratch, stream(), sizes);
  });
}
template void DeviceCalls::shuffle_rows(std::vector<u32>&, u64, const bulk::ShuffleSizes&);

std::vector<u32> DeviceCalls::permutations(u32 n, u64 seed, u64 first, u64 count) {
  return changed(std::vector<u32>(count * n, ~0U), [&](u32* out) {
    device::fill_permutations(n, seed, first, count, out, stream());
  });
}

std::vector<u32> DeviceCalls::compositions(u32 total, u32 parts, u64 first, u64 count) {
  return changed(std::vector<u32>(count * parts, ~0U), [&](u32* out) {
    device::fill_compositions(total, parts, first, count, out, stream());
  });
}

template <class T, class Bins> std::vector<u64> DeviceCalls::histogram(const std::vector<T>& values,
                                                                       u64 skipped,
                                                                       const Bins& bins) {
  const u64 count = values.size() - skipped;
  const device::Buffer copy(std::as_bytes(std::span(values)));
  const device::Buffer scratch(device::histogram_scratch(count, bins));
  return changed(std::vector<u64>(bins.size(), 99), [&](u64* counts) {
    device::histogram(reinterpret_cast<const T*>(copy.data()) + skipped, count, bins, counts,
                      scratch, stream());
  });
}
template std::vector<u64> DeviceCalls::histogram(const std::vector<float>&, u64, const EvenBins&);
template std::vector<u64> DeviceCalls::histogram(const std::vector<double>&, u64, const EvenBins&);
template std::vector<u64> DeviceCalls::histogram(const std::vector<int>&, u64, const WholeBins&);

std::vector<u64> DeviceCalls::pieces(const Halton& halton, const Sobol& sobol, u64 count) {
  const device::Buffer first(halton.table());
  const device::Buffer second(sobol.table());
  return changed(std::vector<u64>(count * piece_words), [&](u64* out) {
    pieces_kernel<<<count, 1, 0, stream()>>>(halton.points(first.data()),
                                             sobol.points(second.data()), out);
  });
}

}  // namespace tombola::test
