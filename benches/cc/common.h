/* What every small program uses. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Keeps a size from the compiler, as reading it from a file would. */
static int opaque(int value) {
  volatile int hidden = value;
  return hidden;
}

static uint32_t random_state = 12345;
static uint32_t next_random(void) {
  random_state = random_state * 1664525u + 1013904223u;
  return random_state >> 8;
}
