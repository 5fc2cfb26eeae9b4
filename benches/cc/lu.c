/* Gaussian elimination with pivoting, on rows that are allocated one by one. */
#include "common.h"

void decompose(int n, double **m) {
  for (int k = 0; k < n; k++) {
    int pivot = k;
    for (int i = k + 1; i < n; i++)
      if (m[i][k] * m[i][k] > m[pivot][k] * m[pivot][k]) pivot = i;
    double *row = m[k];
    m[k] = m[pivot], m[pivot] = row;
    for (int i = k + 1; i < n; i++) {
      m[i][k] /= m[k][k];
      for (int j = k + 1; j < n; j++) m[i][j] -= m[i][k] * m[k][j];
    }
  }
}

int main(void) {
  int n = opaque(110);
  double **m = malloc(n * sizeof *m);
  for (int i = 0; i < n; i++) {
    m[i] = malloc(n * sizeof **m);
    for (int j = 0; j < n; j++) m[i][j] = next_random() % 1000;
  }
  decompose(n, m);
  printf("%.4f\n", m[n - 1][n - 1]);
}
