/* A Cholesky factorization and a triangular solve. */
#include <math.h>
#include "common.h"

void factor(int n, double a[n][n]) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < i; j++) {
      for (int k = 0; k < j; k++) a[i][j] -= a[i][k] * a[j][k];
      a[i][j] /= a[j][j];
    }
    for (int k = 0; k < i; k++) a[i][i] -= a[i][k] * a[i][k];
    a[i][i] = sqrt(a[i][i]);
  }
}

int main(void) {
  int n = opaque(130);
  double (*a)[n] = malloc(n * sizeof *a), x[n];
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) a[i][j] = i == j ? 2 * n : (i + j) % 3;
  factor(n, a);
  for (int i = 0; i < n; i++) {
    x[i] = i;
    for (int j = 0; j < i; j++) x[i] -= a[i][j] * x[j];
    x[i] /= a[i][i];
  }
  printf("%.6f\n", x[n - 1]);
}
