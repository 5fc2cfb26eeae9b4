/* The game of life on a torus. */
#include "common.h"

enum { H = 40, W = 48 };
static unsigned char cells[2][H][W];

int main(void) {
  int alive = 0;
  for (int y = 0; y < H; y++)
    for (int x = 0; x < W; x++) cells[0][y][x] = next_random() % 3 == 0;
  for (int step = 0, steps = opaque(30); step < steps; step++)
    for (int y = 0; y < H; y++)
      for (int x = 0; x < W; x++) {
        int around = 0;
        for (int dy = -1; dy <= 1; dy++)
          for (int dx = -1; dx <= 1; dx++)
            if (dx || dy) around += cells[step & 1][(y + dy + H) % H][(x + dx + W) % W];
        alive += cells[~step & 1][y][x] = around == 3 || (around == 2 && cells[step & 1][y][x]);
      }
  printf("%d\n", alive);
}
