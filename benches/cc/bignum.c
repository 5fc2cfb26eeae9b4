/* A factorial and a product of long numbers. */
#include "common.h"

typedef struct { int size; uint32_t limbs[1200]; } Big;

void scale(Big *x, uint32_t factor) {
  uint64_t carry = 0;
  for (int i = 0; i < x->size; i++) carry += (uint64_t)x->limbs[i] * factor, x->limbs[i] = carry, carry >>= 32;
  if (carry) x->limbs[x->size++] = carry;
}

void multiply(Big *out, const Big *a, const Big *b) {
  out->size = a->size + b->size;
  for (int i = 0; i < a->size; i++) {
    uint64_t carry = 0;
    for (int j = 0; j < b->size; j++) {
      carry += out->limbs[i + j] + (uint64_t)a->limbs[i] * b->limbs[j];
      out->limbs[i + j] = carry, carry >>= 32;
    }
    out->limbs[i + b->size] = carry;
  }
}

int main(void) {
  static Big x = {1, {1}}, square;
  for (int i = 2, n = opaque(1300); i <= n; i++) scale(&x, i);
  multiply(&square, &x, &x);
  printf("%d %u\n", square.size, square.limbs[400]);
}
