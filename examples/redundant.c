/* Each function does some work twice. redundant.ll beside this file is made by

     clang -O2 -Xclang -disable-llvm-passes -fno-discard-value-names -S -emit-llvm -o - redundant.c |
       opt -S -passes=sroa -o redundant.ll
*/
#include <stdio.h>

/* One value in two spellings. */
int spellings(int a, int b) { return (a + b) * 4 - ((b + a) << 2); }

/* Two counters that run in step, at different speeds. */
unsigned counters(unsigned n) {
  unsigned sum = 0;
  for (unsigned i = 0, j = 0; i < n; i++, j += 2) sum += (j - 2 * i) + i;
  return sum;
}

/* The same cell is addressed and loaded again and again. */
int clamp(int *grid, int width, int x, int y, int limit) {
  if (grid[y * width + x] > limit) grid[x + width * y] = limit;
  return grid[y * width + x];
}

int main(void) {
  int grid[6] = {1, 2, 3, 40, 5, 6};
  printf("%d %u %d\n", spellings(3, 4), counters(10), clamp(grid, 3, 0, 1, 9));
  return 0;
}
