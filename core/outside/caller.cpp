#include "core/outside/caller.hpp"

#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/support/signals.hpp"

namespace tombola {
namespace {

nlohmann::json ports_json(const std::vector<Port>& ports) {
  nlohmann::json all;
  for (const auto& [name, shape] : ports) {
    std::vector sizes{shape.rows, shape.columns};
    sizes.resize(shape.rank);
    all.push_back({{"name", name}, {"shape", sizes}});
  }
  return all;
}

/// Sends the items if `event` is POLLOUT, and else receives them.
template <class T>
void transfer(int socket, short event, std::span<T> items, const OutsideModel& model) {
  constexpr int milliseconds = 50;
  for (auto rest = std::as_writable_bytes(items); !rest.empty();) {
    pollfd waiting{socket, event, 0};
    if (poll(&waiting, 1, milliseconds) > 0) {
      const ssize_t count =
          event == POLLOUT ? send(socket, rest.data(), rest.size(), MSG_NOSIGNAL | MSG_DONTWAIT)
                           : recv(socket, rest.data(), rest.size(), 0);
      if (count > 0) {
        rest = rest.subspan(count);
        continue;
      }
      if (noted_signal() == 0) fail_machine("the program that computes {} has ended", model.name);
    }
    if (noted_signal() != 0) throw Interrupted{noted_signal()};
  }
}

}  // namespace

void ask_caller(int socket, const Batch& batch) {
  const OutsideModel& model = *batch.model;
  const i64 rows = batch.rows();
  const i64 width = batch.width();
  const i64 given = batch.argument_width();
  std::string request = nlohmann::json{{"name", model.name},
                                       {"rows", rows},
                                       {"arguments", ports_json(model.arguments)},
                                       {"results", ports_json(model.results)}}
                            .dump() +
                        "\n";
  transfer(socket, POLLOUT, std::span(request), model);
  std::vector<double> numbers(rows * given);
  for (i64 k = 0; k < rows; ++k) std::copy_n(&batch.numbers[k * width], given, &numbers[k * given]);
  transfer(socket, POLLOUT, std::span(numbers), model);
  const i64 wanted = width - given;
  numbers.resize(rows * wanted);
  transfer(socket, POLLIN, std::span(numbers), model);
  for (i64 k = 0; k < rows; ++k)
    std::copy_n(&numbers[k * wanted], wanted, &batch.numbers[k * width + given]);
}

}  // namespace tombola
