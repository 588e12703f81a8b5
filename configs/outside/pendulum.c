/* A small simulator: the period of a pendulum, from stepping its equation of motion. It reads
   "length,angle" rows after a header line, and writes a "period,speed" row for each. */
#include <math.h>
#include <stdio.h>

static const double gravity = 9.81;

/* Takes leapfrog steps from rest to the lowest point, which is a quarter of a swing. */
double period_of(double length, double angle) {
  const double dt = 1e-3 * sqrt(length / gravity);
  double rate = -0.5 * dt * gravity / length * sin(angle);
  for (double time = 0; angle > 0; time += dt) {
    if (angle + rate * dt <= 0) return 4 * (time - angle / rate);
    angle += rate * dt;
    rate -= dt * gravity / length * sin(angle);
  }
  return NAN;
}

int main(void) {
  double length, angle;
  if (scanf("%*[^\n]") == EOF) return 1;
  puts("period,speed");
  while (scanf("%lf,%lf", &length, &angle) == 2) {
    if (length <= 0 || angle > 3) {
      fprintf(stderr, "the length must be positive, and the angle at most 3 radians\n");
      return 1;
    }
    printf("%.17g,%.17g\n", period_of(length, angle), sqrt(2 * gravity * length * (1 - cos(angle))));
  }
  return 0;
}
