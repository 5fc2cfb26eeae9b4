/* The sieve of Eratosthenes, and the gaps between primes. */
#include "common.h"

int main(void) {
  int n = opaque(300000), count = 0, last = 2, widest = 0;
  char *composite = calloc(n + 1, 1);
  for (int i = 2; i * i <= n; i++)
    if (!composite[i])
      for (int j = i * i; j <= n; j += i) composite[j] = 1;
  for (int i = 2; i <= n; i++)
    if (!composite[i]) {
      if (i - last > widest) widest = i - last;
      last = i, count++;
    }
  printf("%d %d\n", count, widest);
}
