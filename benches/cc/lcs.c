/* The longest common subsequence, by a full table. */
#include "common.h"

enum { N = 500 };
static short table[N + 1][N + 1];

int longest(const char *a, int n, const char *b, int m) {
  for (int i = 1; i <= n; i++)
    for (int j = 1; j <= m; j++)
      if (a[i - 1] == b[j - 1]) table[i][j] = table[i - 1][j - 1] + 1;
      else table[i][j] = table[i - 1][j] > table[i][j - 1] ? table[i - 1][j] : table[i][j - 1];
  return table[n][m];
}

int main(void) {
  static char a[N], b[N];
  for (int i = 0; i < N; i++) a[i] = next_random() % 4, b[i] = next_random() % 4;
  printf("%d\n", longest(a, opaque(N), b, opaque(N)));
}
