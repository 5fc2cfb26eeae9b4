/* Looks for patterns in a text, plainly and after Knuth, Morris and Pratt. */
#include "common.h"

int plainly(const char *text, int n, const char *pattern, int m) {
  int found = 0;
  for (int i = 0; i + m <= n; i++) {
    int j = 0;
    while (j < m && text[i + j] == pattern[j]) j++;
    found += j == m;
  }
  return found;
}

int by_borders(const char *text, int n, const char *pattern, int m) {
  int border[32] = {0}, found = 0;
  for (int i = 1, k = 0; i < m; i++) {
    while (k && pattern[i] != pattern[k]) k = border[k - 1];
    border[i] = k += pattern[i] == pattern[k];
  }
  for (int i = 0, k = 0; i < n; i++) {
    while (k && text[i] != pattern[k]) k = border[k - 1];
    if (text[i] == pattern[k] && ++k == m) found++, k = border[k - 1];
  }
  return found;
}

int main(void) {
  static char text[10000];
  int n = opaque(10000), total = 0;
  for (int i = 0; i < n; i++) text[i] = 'a' + next_random() % 3;
  for (int m = 3; m < 13; m++) total += plainly(text, n, text + 50 * m, m) + by_borders(text, n, text + 70 * m, m);
  printf("%d\n", total);
}
