/* Counts words in a table with open addressing. */
#include "common.h"

typedef struct { char word[12]; int count; } Slot;
static Slot table[8192];

static unsigned hash(const char *word) {
  unsigned value = 2166136261u;
  while (*word) value = (value ^ (unsigned char)*word++) * 16777619u;
  return value;
}

static int same(const char *a, const char *b) {
  while (*a && *a == *b) a++, b++;
  return *a == *b;
}

int main(void) {
  int distinct = 0;
  for (int i = 0; i < 30000; i++) {
    char word[12] = "";
    for (int at = 0, length = 2 + next_random() % 5; at < length; at++) word[at] = 'a' + next_random() % 4;
    unsigned at = hash(word) % 8192;
    while (table[at].count && !same(table[at].word, word)) at = (at + 1) % 8192;
    if (!table[at].count++) memcpy(table[at].word, word, 12), distinct++;
  }
  printf("%d\n", distinct);
}
