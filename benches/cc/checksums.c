/* CRC-32 by table, and Adler-32. */
#include "common.h"

static uint32_t table[256];

uint32_t crc32(const uint8_t *data, size_t size) {
  uint32_t value = ~0u;
  while (size--) value = table[(value ^ *data++) & 255] ^ value >> 8;
  return ~value;
}

uint32_t adler32(const uint8_t *data, int size) {
  uint32_t a = 1, b = 0;
  for (int i = 0; i < size; i++) a = (a + data[i]) % 65521, b = (b + a) % 65521;
  return b << 16 | a;
}

int main(void) {
  static uint8_t data[5000];
  uint32_t total = 0;
  for (uint32_t i = 0; i < 256; i++) {
    table[i] = i;
    for (int bit = 0; bit < 8; bit++) table[i] = table[i] & 1 ? 0xEDB88320u ^ table[i] >> 1 : table[i] >> 1;
  }
  for (int i = 0; i < 5000; i++) data[i] = next_random();
  for (int i = 0; i < 30; i++) total += crc32(data + i, 5000 - i) ^ adler32(data, 4000 + i);
  printf("%08x\n", total);
}
