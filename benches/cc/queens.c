/* Counts the ways to place queens, by backtracking. */
#include "common.h"

static int columns[16];

static int is_safe(int row, int column) {
  for (int i = 0; i < row; i++)
    if (columns[i] == column || abs(columns[i] - column) == row - i) return 0;
  return 1;
}

static int place(int row, int n) {
  if (row == n) return 1;
  int ways = 0;
  for (int column = 0; column < n; column++)
    if (is_safe(row, column)) columns[row] = column, ways += place(row + 1, n);
  return ways;
}

int main(void) { printf("%d\n", place(0, opaque(9))); }
