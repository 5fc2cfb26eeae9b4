/* Power iteration with a sparse matrix. */
#include "common.h"

typedef struct { int rows, *start, *column; double *value; } Sparse;

void product(const Sparse *m, const double *x, double *y) {
  for (int i = 0; i < m->rows; i++) {
    y[i] = 0;
    for (int k = m->start[i]; k < m->start[i + 1]; k++) y[i] += m->value[k] * x[m->column[k]];
  }
}

int main(void) {
  int n = opaque(1000);
  Sparse m = {n, calloc(n + 1, 4), malloc(n * 12 * 4), malloc(n * 12 * 8)};
  double *x = malloc(n * 8), *y = malloc(n * 8), largest = 0;
  for (int i = 0; i < n; i++) x[i] = 1, m.start[i + 1] = m.start[i] + 1 + next_random() % 12;
  for (int k = 0; k < m.start[n]; k++) m.column[k] = next_random() % n, m.value[k] = next_random() % 9;
  for (int round = 0; round < 50; round++) {
    product(&m, x, y);
    largest = 0;
    for (int i = 0; i < n; i++) if (y[i] > largest) largest = y[i];
    for (int i = 0; i < n; i++) x[i] = y[i] / largest;
  }
  printf("%.6f\n", largest);
}
