/* Gravity among a few bodies in an array of structs. */
#include <math.h>
#include "common.h"

typedef struct { double position[3], velocity[3], mass; } Body;

void advance(Body *bodies, int n, double dt) {
  for (int i = 0; i < n; i++)
    for (int j = i + 1; j < n; j++) {
      double d[3], square = 0.01;
      for (int k = 0; k < 3; k++) d[k] = bodies[i].position[k] - bodies[j].position[k], square += d[k] * d[k];
      double scale = dt / (square * sqrt(square));
      for (int k = 0; k < 3; k++) {
        bodies[i].velocity[k] -= d[k] * bodies[j].mass * scale;
        bodies[j].velocity[k] += d[k] * bodies[i].mass * scale;
      }
    }
  for (int i = 0; i < n; i++)
    for (int k = 0; k < 3; k++) bodies[i].position[k] += dt * bodies[i].velocity[k];
}

int main(void) {
  static Body bodies[12];
  for (int i = 0; i < 12; i++) bodies[i] = (Body){{i, i * i % 5, i % 3}, {0}, 1 + i % 4};
  for (int step = 0; step < 800; step++) advance(bodies, opaque(12), 0.001);
  printf("%.6f\n", bodies[3].position[1]);
}
