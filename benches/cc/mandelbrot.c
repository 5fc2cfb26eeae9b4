/* Escape times in the Mandelbrot set. */
#include "common.h"

static int escape(double cr, double ci, int limit) {
  double r = 0, i = 0;
  int steps = 0;
  for (; steps < limit && r * r + i * i <= 4; steps++) {
    double next = r * r - i * i + cr;
    i = 2 * r * i + ci, r = next;
  }
  return steps;
}

int main(void) {
  int size = opaque(100), limit = opaque(80), total = 0;
  for (int y = 0; y < size; y++)
    for (int x = 0; x < size; x++) total += escape(3.0 * x / size - 2, 2.0 * y / size - 1, limit);
  printf("%d\n", total);
}
