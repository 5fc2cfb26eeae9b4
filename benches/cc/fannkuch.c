/* The most flips of a prefix that any permutation needs. */
#include "common.h"

int main(void) {
  int n = opaque(8), order[16], work[16], count[16], most = 0;
  for (int i = 0; i < n; i++) order[i] = i;
  for (int r = n; ; ) {
    for (; r > 1; r--) count[r - 1] = r;
    int flips = 0;
    for (int i = 0; i < n; i++) work[i] = order[i];
    for (int k; (k = work[0]); flips++)
      for (int i = 0, j = k; i < j; i++, j--) {
        int kept = work[i];
        work[i] = work[j], work[j] = kept;
      }
    if (flips > most) most = flips;
    for (; r < n; r++) {
      int first = order[0];
      for (int i = 0; i < r; i++) order[i] = order[i + 1];
      order[r] = first;
      if (--count[r] > 0) break;
    }
    if (r == n) break;
  }
  printf("%d\n", most);
}
