/* An iterative fast Fourier transform. */
#include <math.h>
#include "common.h"

enum { N = 1024 };
static double re[N], im[N], cosines[N / 2], sines[N / 2];

void transform(int n) {
  for (int i = 1, j = 0; i < n; i++) {
    int bit = n >> 1;
    for (; j & bit; bit >>= 1) j ^= bit;
    j ^= bit;
    if (i < j) {
      double r = re[i], m = im[i];
      re[i] = re[j], im[i] = im[j], re[j] = r, im[j] = m;
    }
  }
  for (int half = 1; half < n; half *= 2)
    for (int start = 0; start < n; start += 2 * half)
      for (int k = 0; k < half; k++) {
        int a = start + k, b = start + k + half, angle = k * (n / 2 / half);
        double r = re[b] * cosines[angle] + im[b] * sines[angle], m = im[b] * cosines[angle] - re[b] * sines[angle];
        re[b] = re[a] - r, im[b] = im[a] - m, re[a] += r, im[a] += m;
      }
}

int main(void) {
  for (int i = 0; i < N / 2; i++) cosines[i] = cos(2 * M_PI * i / N), sines[i] = sin(2 * M_PI * i / N);
  for (int round = 0; round < 16; round++) {
    for (int i = 0; i < N; i++) re[i] = (i + round) % 17, im[i] = 0;
    transform(opaque(N));
  }
  printf("%.4f\n", re[60]);
}
