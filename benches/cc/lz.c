/* Finds repeats in a sliding window, and writes them as bits. */
#include "common.h"

typedef struct { uint8_t *out; size_t size; uint32_t bits; int count; } Writer;

static void put(Writer *w, uint32_t value, int width) {
  w->bits |= value << w->count;
  for (w->count += width; w->count >= 8; w->count -= 8) w->out[w->size++] = w->bits, w->bits >>= 8;
}

void compress(const uint8_t *in, int size, Writer *w) {
  for (int at = 0; at < size;) {
    int best = 0, offset = 0;
    for (int from = at > 127 ? at - 127 : 0; from < at; from++) {
      int length = 0;
      while (length < 15 && at + length < size && in[from + length] == in[at + length]) length++;
      if (length > best) best = length, offset = at - from;
    }
    if (best > 2) put(w, 1 | offset << 1 | best << 8, 12), at += best;
    else put(w, in[at++] << 1, 9);
  }
}

int main(void) {
  static uint8_t in[5000], out[8000];
  Writer w = {out, 0, 0, 0};
  for (int i = 0; i < 5000; i++) in[i] = 'a' + next_random() % 3;
  compress(in, opaque(5000), &w);
  printf("%zu %d\n", w.size, out[777]);
}
