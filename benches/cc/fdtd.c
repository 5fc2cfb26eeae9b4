/* Electromagnetic fields on a staggered grid. */
#include "common.h"

enum { X = 60, Y = 80 };
static float ex[X][Y], ey[X][Y], hz[X][Y];

int main(void) {
  for (int t = 0, steps = opaque(80); t < steps; t++) {
    for (int j = 0; j < Y; j++) ey[0][j] = t + j % 3;
    for (int i = 1; i < X; i++)
      for (int j = 0; j < Y; j++) ey[i][j] -= 0.5f * (hz[i][j] - hz[i - 1][j]);
    for (int i = 0; i < X; i++)
      for (int j = 1; j < Y; j++) ex[i][j] -= 0.5f * (hz[i][j] - hz[i][j - 1]);
    for (int i = 0; i < X - 1; i++)
      for (int j = 0; j < Y - 1; j++) hz[i][j] -= 0.7f * (ex[i][j + 1] - ex[i][j] + ey[i + 1][j] - ey[i][j]);
  }
  printf("%.4f\n", hz[10][20]);
}
