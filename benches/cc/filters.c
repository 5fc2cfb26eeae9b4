/* Audio filters in fixed and floating point. */
#include "common.h"

typedef struct { float a1, a2, b0, b1, b2, z1, z2; } Biquad;

void finite(const int16_t *in, int16_t *out, int n, const int16_t *taps, int count) {
  for (int i = count; i < n; i++) {
    int32_t sum = 0;
    for (int k = 0; k < count; k++) sum += taps[k] * in[i - k];
    out[i] = sum >> 12;
  }
}

void infinite(Biquad *f, float *samples, int n) {
  for (int i = 0; i < n; i++) {
    float x = samples[i], y = f->b0 * x + f->z1;
    f->z1 = f->b1 * x - f->a1 * y + f->z2, f->z2 = f->b2 * x - f->a2 * y;
    samples[i] = y;
  }
}

int main(void) {
  static int16_t in[8000], out[8000], taps[21];
  static float samples[8000];
  Biquad low = {-0.5f, 0.2f, 0.2f, 0.3f, 0.2f, 0, 0};
  for (int i = 0; i < 8000; i++) in[i] = next_random() % 2000, taps[i % 21] = i % 300;
  for (int round = 0; round < 3; round++) finite(in, out, opaque(8000), taps, opaque(21 - round));
  for (int i = 0; i < 8000; i++) samples[i] = out[i];
  for (int round = 0; round < 10; round++) infinite(&low, samples, opaque(8000));
  printf("%.2f\n", samples[4321]);
}
