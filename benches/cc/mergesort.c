/* A merge sort from the bottom up, then binary searches. */
#include "common.h"

static void merge(const int *in, int *out, int low, int middle, int high) {
  for (int i = low, j = middle, k = low; k < high; k++)
    out[k] = i < middle && (j >= high || in[i] <= in[j]) ? in[i++] : in[j++];
}

static int position(const int *sorted, int n, int key) {
  int low = 0, high = n;
  while (low < high) {
    int middle = low + (high - low) / 2;
    if (sorted[middle] < key) low = middle + 1;
    else high = middle;
  }
  return low;
}

int main(void) {
  int n = opaque(12000), *a = malloc(n * 4), *b = malloc(n * 4);
  long sum = 0;
  for (int i = 0; i < n; i++) a[i] = next_random();
  for (int width = 1; width < n; width *= 2) {
    for (int i = 0; i < n; i += 2 * width) merge(a, b, i, i + width < n ? i + width : n, i + 2 * width < n ? i + 2 * width : n);
    int *full = b;
    b = a, a = full;
  }
  for (int i = 0; i < n; i++) sum += position(a, n, next_random());
  printf("%ld\n", sum);
}
