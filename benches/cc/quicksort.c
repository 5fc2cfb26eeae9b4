/* Quicksort, with insertion sort for short runs. */
#include "common.h"

static void insertion_sort(int *a, int n) {
  for (int i = 1; i < n; i++) {
    int key = a[i], j = i - 1;
    while (j >= 0 && a[j] > key) a[j + 1] = a[j], j--;
    a[j + 1] = key;
  }
}

void sort(int *a, int n) {
  while (n > 12) {
    int pivot = a[n / 2], i = 0, j = n - 1;
    while (i <= j) {
      while (a[i] < pivot) i++;
      while (a[j] > pivot) j--;
      if (i <= j) {
        int kept = a[i];
        a[i++] = a[j], a[j--] = kept;
      }
    }
    sort(a, j + 1);
    a += i, n -= i;
  }
  insertion_sort(a, n);
}

int main(void) {
  static int a[20000];
  for (int i = 0; i < 20000; i++) a[i] = next_random();
  sort(a, 20000);
  printf("%d %d\n", a[0], a[12345]);
}
