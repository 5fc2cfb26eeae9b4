/* A seven-point stencil on arrays whose size is known only at run time. */
#include "common.h"

void diffuse(int n, double in[n][n][n], double out[n][n][n]) {
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++)
      for (int k = 1; k < n - 1; k++)
        out[i][j][k] = in[i][j][k] + 0.125 * (in[i + 1][j][k] - 2 * in[i][j][k] + in[i - 1][j][k]) +
                       0.125 * (in[i][j + 1][k] - 2 * in[i][j][k] + in[i][j - 1][k]) +
                       0.125 * (in[i][j][k + 1] - 2 * in[i][j][k] + in[i][j][k - 1]);
}

int main(void) {
  int n = opaque(24);
  double (*a)[n][n] = calloc(n, sizeof *a), (*b)[n][n] = calloc(n, sizeof *b);
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) a[i][j][k] = (i + j * k) % 11;
  for (int step = 0; step < 10; step++) diffuse(n, a, b), diffuse(n, b, a);
  printf("%.6f\n", a[9][10][11]);
}
