/* Base64, there and back. */
#include "common.h"

static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

size_t encode(const uint8_t *in, size_t size, char *out) {
  size_t length = 0;
  for (size_t i = 0; i + 2 < size; i += 3) {
    uint32_t group = in[i] << 16 | in[i + 1] << 8 | in[i + 2];
    for (int shift = 18; shift >= 0; shift -= 6) out[length++] = digits[group >> shift & 63];
  }
  return length;
}

size_t decode(const char *in, size_t length, uint8_t *out) {
  size_t size = 0;
  uint32_t bits = 0, count = 0;
  for (size_t i = 0; i < length; i++) {
    char c = in[i];
    bits = bits << 6 | (c >= 'a' ? c - 'a' + 26 : c >= 'A' ? c - 'A' : c >= '0' ? c - '0' + 52 : c == '+' ? 62 : 63);
    if ((count += 6) >= 8) out[size++] = bits >> (count -= 8);
  }
  return size;
}

int main(void) {
  static uint8_t data[6000];
  static char text[8000];
  size_t sum = 0;
  for (int i = 0; i < 6000; i++) data[i] = next_random();
  for (int round = 0; round < 16; round++) sum += decode(text, encode(data, 6000 - 3 * round, text), data) + data[round];
  printf("%zu\n", sum);
}
