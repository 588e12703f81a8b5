// The plain loops of everyday.cpp that test, resample or shuffle.
#pragma once

#include "plain.hpp"

namespace plain {

struct AbTest {
  DEVICE double sample(Random& random) const {
    const int visitors = 20000;
    const double baseline = random.beta(40, 960);
    const int a = random.large_binomial(visitors, baseline);
    const int b = random.large_binomial(visitors, 1.1 * baseline);
    const double pooled = (a + b) / (2.0 * visitors);
    return b - a > 1.96 * sqrt(2 * visitors * pooled * (1 - pooled));
  }
};

struct BootstrapMean {
  static constexpr int count = 100000;
  double values[count];

  BootstrapMean() {
    for (int i = 0; i < count; ++i) values[i] = sin((i + 1.0) * (i + 1.0));
  }

  DEVICE double sample(Random& random) const {
    double sum = 0;
    for (int i = 0; i < count; ++i) sum += values[random.below(count)];
    const double mean = sum / count;
    return mean * mean;
  }
};

struct BootstrapMedian {
  static constexpr int count = 201;
  double incomes[count];

  BootstrapMedian() {
    for (int i = 0; i < count; ++i) incomes[i] = 30 * exp(sin((i + 1.0) * (i + 1.0)));
  }

  DEVICE double sample(Random& random) const {
    double drawn[count];
    for (double& income : drawn) income = incomes[random.below(count)];
    return quickselect(drawn, count, count / 2);
  }
};

struct Bridge {
  DEVICE double sample(Random& random) const {
    u8 deck[52];
    for (int i = 0; i < 52; ++i) deck[i] = i;
    random.shuffle(deck, 52, 13);
    int points = 0;
    int lengths[4] = {};
    for (int i = 0; i < 13; ++i) {
      const int honour = deck[i] % 13 - 8;
      points += honour > 0 ? honour : 0;
      ++lengths[deck[i] / 13];
    }
    if (points < 15 || points > 17) return 0;
    int doubletons = 0;
    for (const int length : lengths) {
      if (length < 2) return 0;
      doubletons += length == 2;
    }
    return doubletons <= 1;
  }
};

struct Genotypes {
  DEVICE double sample(Random& random) const {
    const int people = 500;
    const int common = random.large_binomial(people, 0.49);
    const int rare = random.large_binomial(people - common, 0.09 / 0.51);
    const int counts[] = {common, people - common - rare, rare};
    const double p = (2 * counts[0] + counts[1]) / (2.0 * people);
    const double shares[] = {p * p, 2 * p * (1 - p), (1 - p) * (1 - p)};
    double statistic = 0;
    for (int i = 0; i < 3; ++i) {
      const double expected = people * shares[i];
      statistic += (counts[i] - expected) * (counts[i] - expected) / expected;
    }
    return statistic > 3.841;
  }
};

struct Kruskal {
  DEVICE double sample(Random& random) const {
    const int count = 200;
    u8 groups[count];
    for (int i = 0; i < count; ++i) groups[i] = i % 8;
    random.shuffle(groups, count, count - 1);
    double totals[8] = {};
    for (int i = 0; i < count; ++i) totals[groups[i]] += i + 1;
    double squares = 0;
    for (const double total : totals) squares += total * total;
    return 12.0 / (count * (count + 1)) * squares / 25 - 3 * (count + 1);
  }
};

// Both matrices are symmetric, so the half below the diagonal is enough.
struct Mantel {
  static constexpr int sites = 30;
  double distance[sites][sites];
  double difference[sites][sites];
  double observed = 0;

  Mantel() {
    for (int i = 0; i < sites; ++i) {
      for (int j = 0; j < sites; ++j) {
        const double a = i + 1;
        const double b = j + 1;
        distance[i][j] = hypot(sin(a) - sin(b), cos(a * a) - cos(b * b));
        difference[i][j] = fabs(sin(a * a * a) - sin(b * b * b));
        if (j < i) observed += distance[i][j] * difference[i][j];
      }
    }
  }

  DEVICE double sample(Random& random) const {
    u8 order[sites];
    for (int i = 0; i < sites; ++i) order[i] = i;
    random.shuffle(order, sites, sites - 1);
    double statistic = 0;
    for (int i = 1; i < sites; ++i) {
      for (int j = 0; j < i; ++j) statistic += distance[i][j] * difference[order[i]][order[j]];
    }
    return statistic >= observed;
  }
};

struct Poker {
  DEVICE double sample(Random& random) const {
    u8 deck[52];
    for (int i = 0; i < 52; ++i) deck[i] = i;
    random.shuffle(deck, 52, 5);
    int matches = 0;
    for (int i = 0; i < 5; ++i) {
      for (int j = 0; j < 5; ++j) matches += deck[i] % 13 == deck[j] % 13;
    }
    // Each card matches itself, and the cards of one pair match each other.
    return matches == 7;
  }
};

struct Spearman {
  static constexpr int count = 5000;
  double first[count];
  double second[count];

  Spearman() {
    for (int i = 0; i < count; ++i) {
      first[i] = sin(i + 1.0);
      second[i] = cos((i + 1.0) * (i + 1.0));
    }
  }

  DEVICE double sample(Random& random) const {
    u16 order[count];
    for (int i = 0; i < count; ++i) order[i] = i;
    random.shuffle(order, count, count - 1);
    double product = 0;
    for (int i = 0; i < count; ++i) product += first[i] * second[order[i]];
    return product * product;
  }
};

struct TPower {
  DEVICE double sample(Random& random) const {
    const int size = 30;
    double means[2];
    double variances = 0;
    for (int group = 0; group < 2; ++group) {
      Sums sums;
      for (int i = 0; i < size; ++i) sums.add(0.5 * group + random.normal());
      means[group] = sums.values / size;
      variances += (sums.squares - sums.values * means[group]) / (size - 1);
    }
    return fabs(means[0] - means[1]) / sqrt(variances / size) > 2.0017;
  }
};

// The rank-sum statistic counts the pairs that the treated patient wins, so nothing is sorted.
struct Trial {
  DEVICE double sample(Random& random) const {
    const int size = 40;
    double controls[size];
    for (double& control : controls) control = random.student_t(5);
    int wins = 0;
    for (int i = 0; i < size; ++i) {
      const double treated = 0.6 + random.student_t(5);
      for (const double control : controls) wins += treated > control;
    }
    const double pairs = size * size;
    return fabs(wins - pairs / 2) > 1.96 * sqrt(pairs * (2 * size + 1) / 12);
  }
};

}  // namespace plain
