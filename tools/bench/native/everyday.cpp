// The loop that a competent programmer writes in ten minutes for each model in ../everyday/.
// `everyday JOB SAMPLES` prints the mean, its standard error and the seconds that sampling took.
//
// To add a job, write its model, a struct whose `sample` gives one value, and a line in `run`.
// The struct's members are its data. They are copied to a GPU, so they must hold no pointers.
#include <cstdio>
#include <map>
#include <numbers>
#include <string>

#include "everyday_loops.hpp"
#include "everyday_statistics.hpp"
#include "plain.hpp"

namespace plain {

struct Barrier {
  DEVICE double sample(Random& random) const {
    const int days = 252;
    double growth = 0;
    for (int day = 0; day < days; ++day) {
      growth += 0.01 / days + 0.2 / sqrt(1.0 * days) * random.normal();
      if (growth <= log(0.95)) return 0;
    }
    return fmax(100 * exp(growth) - 100, 0.0);
  }
};

struct Credit {
  static constexpr int loans = 1000;
  double thresholds[loans];

  Credit() {
    // These are the normal quantiles of 0.5%, 1%, 1.5% and 2%.
    const double grades[] = {-2.5758293035489, -2.3263478740408, -2.1700903775846,
                             -2.0537489106318};
    for (int i = 0; i < loans; ++i) thresholds[i] = grades[i % 4];
  }

  DEVICE double sample(Random& random) const {
    const double economy = sqrt(0.2) * random.normal();
    double loss = 0;
    for (int i = 0; i < loans; ++i) {
      if (economy + sqrt(0.8) * random.normal() < thresholds[i]) loss += 1 + i % 5;
    }
    return loss;
  }
};

struct Dice {
  DEVICE double sample(Random& random) const {
    u32 total = 0;
    for (int die = 0; die < 3; ++die) total += 1 + random.below(6);
    return total >= 14;
  }
};

struct Flood {
  static constexpr int days = 365;
  double chances[days];

  Flood() {
    for (int day = 0; day < days; ++day) {
      chances[day] = 0.3 + 0.15 * cos(2 * std::numbers::pi * (day + 1) / days);
    }
  }

  DEVICE double sample(Random& random) const {
    double water = 0;
    double peak = 0;
    for (const double chance : chances) {
      water *= 0.9;
      if (random.uniform() >= chance) continue;
      water += 12 * random.small_gamma(0.7);
      peak = fmax(peak, water);
    }
    return 0.1 * peak;
  }
};

struct Heston {
  DEVICE double sample(Random& random) const {
    const int steps = 100;
    const double dt = 1.0 / steps;
    double variance = 0.04;
    double growth = 0;
    for (int step = 0; step < steps; ++step) {
      const double a = random.normal();
      const double b = random.normal();
      const double positive = fmax(variance, 0.0);
      const double spread = sqrt(positive * dt);
      growth += (0.03 - positive / 2) * dt + spread * (-0.7 * a + sqrt(0.51) * b);
      variance += 2 * (0.04 - positive) * dt + 0.3 * spread * a;
    }
    return fmax(100 * exp(growth) - 100, 0.0);
  }
};

struct Hierarchy {
  DEVICE double sample(Random& random) const {
    const double shape = 1 + 4 * random.uniform();
    const int visits = random.poisson(4 * random.gamma(shape));
    return random.binomial(visits, random.beta(shape, 5));
  }
};

struct Insurance {
  DEVICE double sample(Random& random) const {
    const int claims = random.poisson(3);
    double paid = 0;
    for (int claim = 0; claim < claims; ++claim) {
      const double policy = random.uniform();
      const double limit = policy < 0.5 ? 10000 : policy < 0.8 ? 25000 : 100000;
      paid += fmin(exp(9 + 1.2 * random.normal()), limit);
    }
    return fmax(paid - 50000, 0.0);
  }
};

struct Inventory {
  static constexpr int weeks = 52;
  double forecasts[weeks];

  Inventory() {
    for (int week = 0; week < weeks; ++week) {
      forecasts[week] = 200 + 50 * sin(2 * std::numbers::pi * (week + 1) / weeks);
    }
  }

  DEVICE double sample(Random& random) const {
    const double popularity = 0.01 * random.gamma(100);
    int left = 100;
    int sold = 0;
    int wanted = 0;
    for (const double forecast : forecasts) {
      const int demand = random.large_poisson(popularity * forecast);
      const int stock = left + 210 < 500 ? left + 210 : 500;
      left = stock > demand ? stock - demand : 0;
      sold += stock - left;
      wanted += demand;
    }
    return static_cast<double>(sold) / wanted;
  }
};

struct Pi {
  DEVICE double sample(Random& random) const {
    const double a = random.uniform();
    const double b = random.uniform();
    return 4 * (a * a + b * b < 1);
  }
};

struct Pumps {
  static constexpr int count = 6;
  double shape[count] = {1.5, 1.5, 1.8, 1.8, 2.2, 2.2};
  double scale[count] = {9, 9, 11, 11, 14, 14};

  DEVICE double sample(Random& random) const {
    double lives[count];
    for (int i = 0; i < count; ++i) lives[i] = scale[i] * pow(random.exponential(), 1 / shape[i]);
    return fmin(quickselect(lives, count, 2), 40 * random.exponential());
  }
};

struct Queue {
  DEVICE double sample(Random& random) const {
    const int customers = 1000;
    double wait = 0;
    double total = 0;
    for (int customer = 1; customer < customers; ++customer) {
      const double service = random.exponential();
      const double gap = random.exponential() / 0.8;
      wait = fmax(wait + service - gap, 0.0);
      total += wait;
    }
    return total / customers;
  }
};

struct Schedule {
  static constexpr int tasks = 10;
  double best[tasks] = {10, 5, 8, 15, 6, 7, 5, 10, 4, 2};
  double likely[tasks] = {15, 7, 10, 20, 9, 10, 8, 14, 8, 3};
  double worst[tasks] = {40, 14, 18, 35, 20, 16, 17, 25, 20, 8};

  DEVICE double sample(Random& random) const {
    double days[tasks];
    for (int i = 0; i < tasks; ++i) {
      const double range = worst[i] - best[i];
      const double shape = 1 + 4 * (likely[i] - best[i]) / range;
      days[i] = best[i] + range * random.beta(shape, 6 - shape);
    }
    const double foundation = fmax(days[0], days[1]) + days[2];
    const double frame = foundation + days[3];
    const double services = frame + fmax(days[4], fmax(days[5], days[6]));
    return fmax(services + days[7], frame + days[8]) + days[9];
  }
};

struct Tolerance {
  double spacers[4] = {10, 12, 12, 15};
  double washers[3] = {1, 1.5, 2};
  double cholesky[4][4] = {};

  Tolerance() {
    const double covariance[4][4] = {{4, 2, 1, 1}, {2, 4, 2, 1}, {1, 2, 4, 2}, {1, 1, 2, 4}};
    for (int i = 0; i < 4; ++i) {
      for (int j = 0; j <= i; ++j) {
        double rest = 1e-4 * covariance[i][j];
        for (int k = 0; k < j; ++k) rest -= cholesky[i][k] * cholesky[j][k];
        cholesky[i][j] = i == j ? sqrt(rest) : rest / cholesky[j][j];
      }
    }
  }

  DEVICE double sample(Random& random) const {
    double gap = 53.6 + 0.2 * random.uniform();
    double normals[4];
    for (int i = 0; i < 4; ++i) {
      normals[i] = random.normal();
      double spacer = spacers[i];
      for (int j = 0; j <= i; ++j) spacer += cholesky[i][j] * normals[j];
      gap -= spacer;
    }
    for (const double nominal : washers) {
      gap -= random.triangular(nominal - 0.03, nominal, nominal + 0.05);
    }
    return gap < 0.05;
  }
};

inline void run(const std::string& name, u64 samples) {
  const std::map<std::string, Result (*)(u64)> jobs = {
      {"ab-test", fold<AbTest>},
      {"autocallable", fold<Autocallable>},
      {"barrier", fold<Barrier>},
      {"bootstrap-mean", fold<BootstrapMean>},
      {"bootstrap-median", fold<BootstrapMedian>},
      {"bridge", fold<Bridge>},
      {"claims", fold<Claims>},
      {"crack", fold<Crack>},
      {"credit", fold<Credit>},
      {"dice", fold<Dice>},
      {"flood", fold<Flood>},
      {"genotypes", fold<Genotypes>},
      {"gillespie", fold<Gillespie>},
      {"heston", fold<Heston>},
      {"hierarchy", fold<Hierarchy>},
      {"insurance", fold<Insurance>},
      {"inventory", fold<Inventory>},
      {"kruskal", fold<Kruskal>},
      {"mantel", fold<Mantel>},
      {"metropolis", fold<Metropolis>},
      {"pi", fold<Pi>},
      {"poker", fold<Poker>},
      {"pumps", fold<Pumps>},
      {"queue", fold<Queue>},
      {"ruin", fold<Ruin>},
      {"schedule", fold<Schedule>},
      {"servers", fold<Servers>},
      {"sir", fold<Sir>},
      {"slab", fold<Slab>},
      {"spearman", fold<Spearman>},
      {"t-power", fold<TPower>},
      {"tolerance", fold<Tolerance>},
      {"trial", fold<Trial>},
  };
  if (!jobs.contains(name)) throw std::runtime_error("there is no plain loop for " + name);
  const auto [sums, seconds] = jobs.at(name)(samples);
  const double mean = sums.values / samples;
  const double variance = fmax(sums.squares / samples - mean * mean, 0.0);
  std::printf("%.12g %.6g %.6g\n", mean, sqrt(variance / samples), seconds);
}

}  // namespace plain

int main(int count, char** arguments) {
  try {
    if (count != 3) throw std::runtime_error("give a job and a number of samples");
    plain::run(arguments[1], std::stoull(arguments[2]));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "everyday: %s\n", error.what());
    return 1;
  }
}
