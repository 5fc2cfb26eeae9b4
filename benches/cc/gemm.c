/* Matrix products in two loop orders, on pointers that may alias. */
#include "common.h"

void by_dots(int n, const float *a, const float *b, float *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      float sum = 0;
      for (int k = 0; k < n; k++) sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}

void by_rows(int n, const float *a, const float *b, float *c) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++) c[i * n + j] += a[i * n + k] * b[k * n + j];
}

int main(void) {
  int n = opaque(70);
  float *a = malloc(n * n * 4), *b = malloc(n * n * 4), *c = malloc(n * n * 4);
  for (int i = 0; i < n * n; i++) a[i] = i % 7, b[i] = i % 5;
  by_dots(n, a, b, c);
  by_rows(n, b, a, c);
  printf("%.1f\n", c[n * 3 + 4]);
}
