/* A nine-point stencil in place, which cannot be vectorized. */
#include "common.h"

void relax(int n, double *grid) {
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++)
      grid[i * n + j] = (grid[(i - 1) * n + j - 1] + grid[(i - 1) * n + j] + grid[(i - 1) * n + j + 1] +
                         grid[i * n + j - 1] + grid[i * n + j] + grid[i * n + j + 1] +
                         grid[(i + 1) * n + j - 1] + grid[(i + 1) * n + j] + grid[(i + 1) * n + j + 1]) / 9;
}

int main(void) {
  int n = opaque(80);
  double *grid = malloc(n * n * sizeof *grid);
  for (int i = 0; i < n * n; i++) grid[i] = next_random() % 100;
  for (int step = 0; step < 25; step++) relax(n, grid);
  printf("%.6f\n", grid[n * n / 2 + 7]);
}
