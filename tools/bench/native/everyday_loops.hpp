// The plain loops for the everyday models that step until something happens.
#pragma once

#include "plain.hpp"

namespace plain {

struct Autocallable {
  DEVICE double sample(Random& random) const {
    const double dt = 1.0 / 252;
    double x = 0;
    double lowest = 0;
    for (int day = 1; day <= 1260; ++day) {
      x += 0.01 * dt + 0.25 * sqrt(dt) * random.normal();
      lowest = fmin(lowest, x);
      if (day % 21 == 0 && x > 0) return 1 + 0.08 * day * dt;
    }
    return lowest < log(0.6) ? exp(x) : 1;
  }
};

struct Claims {
  DEVICE double sample(Random& random) const {
    double paid = 0;
    for (int left = random.poisson(20); left > 0; --left)
      paid += fmin(fmax(exp(1.5 * random.normal()) - 5, 0.0), 20.0);
    return paid;
  }
};

struct Crack {
  DEVICE double sample(Random& random) const {
    double size = exp(0.3 * random.normal());
    const double rate = exp(-5.5 + 0.4 * random.normal());
    int flights = 0;
    for (; size < 20; ++flights) {
      const double intensity = (1 + 0.15 * random.normal()) * sqrt(size);
      size += rate * intensity * intensity * intensity;
    }
    return flights;
  }
};

struct Gillespie {
  DEVICE double sample(Random& random) const {
    int well = 995;
    int ill = 5;
    double time = 0;
    while (ill > 0) {
      const double catching = 0.0015 * well * ill;
      const double all = catching + ill;
      time += random.exponential() / all;
      const int caught = random.uniform() * all < catching ? 1 : 0;
      well -= caught;
      ill += 2 * caught - 1;
    }
    return time + well / 100.0;
  }
};

struct Metropolis {
  DEVICE static double energy(double x) { return (x * x - 1) * (x * x - 1); }

  DEVICE double sample(Random& random) const {
    double x = 0;
    double squares = 0;
    for (int step = 0; step < 200; ++step) {
      const double proposal = x + random.normal();
      if (random.uniform() < exp(energy(x) - energy(proposal))) x = proposal;
      squares += x * x;
    }
    return squares / 200;
  }
};

struct Ruin {
  DEVICE double sample(Random& random) const {
    double capital = 3;
    double time = 0;
    while (capital >= 0 && time <= 500) {
      const double wait = random.exponential();
      time += wait;
      capital += 1.1 * wait - random.exponential();
    }
    return time <= 500 ? 1 : 0;
  }
};

struct Servers {
  DEVICE double sample(Random& random) const {
    double free_at[3] = {};
    double now = 0;
    double waited = 0;
    for (int customer = 0; customer < 500; ++customer) {
      now += random.exponential() / 2.5;
      int first = free_at[1] < free_at[0] ? 1 : 0;
      if (free_at[2] < free_at[first]) first = 2;
      const double begins = fmax(free_at[first], now);
      waited += begins - now;
      free_at[first] = begins + exp(-0.125 + 0.5 * random.normal());
    }
    return waited / 500;
  }
};

/// The classical Runge-Kutta method. It takes 400 equal steps to bring `well` within a relative 1e-8.
struct Sir {
  struct State {
    double well;
    double ill;

    DEVICE State moved(State rate, double h) const {
      return {well + h * rate.well, ill + h * rate.ill};
    }
  };

  DEVICE double sample(Random& random) const {
    const double contact = (0.3 + 0.1 * random.uniform()) / 1000;
    const auto rates = [&](State y) {
      return State{-contact * y.well * y.ill, contact * y.well * y.ill - y.ill / 7};
    };
    const double h = 0.25;
    State y{990, 10};
    for (int step = 0; step < 400; ++step) {
      const State k1 = rates(y);
      const State k2 = rates(y.moved(k1, h / 2));
      const State k3 = rates(y.moved(k2, h / 2));
      const State k4 = rates(y.moved(k3, h));
      y = y.moved(k1, h / 6).moved(k2, h / 3).moved(k3, h / 3).moved(k4, h / 6);
    }
    return y.well;
  }
};

struct Slab {
  DEVICE double sample(Random& random) const {
    double depth = 0;
    for (double cosine = 1;; cosine = 2 * random.uniform() - 1) {
      depth += cosine * random.exponential();
      if (depth < 0 || depth > 5 || random.uniform() < 0.05) return depth > 5 ? 1 : 0;
    }
  }
};

}  // namespace plain
