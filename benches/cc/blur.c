/* A 3 by 3 filter with clamped edges, on an image in a struct. */
#include "common.h"

typedef struct { int width, height; uint8_t *pixels; } Image;
static int clamp(int x, int low, int high) { return x < low ? low : x > high ? high : x; }

void filter(const Image *in, Image *out, const int weights[3][3]) {
  for (int y = 0; y < in->height; y++)
    for (int x = 0; x < in->width; x++) {
      int sum = 0;
      for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
          sum += weights[dy + 1][dx + 1] *
                 in->pixels[clamp(y + dy, 0, in->height - 1) * in->width + clamp(x + dx, 0, in->width - 1)];
      out->pixels[y * out->width + x] = clamp(sum / 16, 0, 255);
    }
}

int main(void) {
  int n = opaque(100), weights[3][3] = {{1, 2, 1}, {2, opaque(4), 2}, {1, 2, 1}};
  Image a = {n, n, malloc(n * n)}, b = {n, n, malloc(n * n)};
  for (int i = 0; i < n * n; i++) a.pixels[i] = next_random();
  for (int round = 0; round < 2; round++) filter(&a, &b, weights), filter(&b, &a, weights);
  printf("%d %d\n", a.pixels[0], a.pixels[n * n / 2]);
}
