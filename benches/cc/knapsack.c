/* The knapsack problem, and the ways to make change. */
#include "common.h"

int main(void) {
  static int best[3001];
  static unsigned ways[3001] = {1};
  int capacity = opaque(3000);
  for (int item = 0; item < 100; item++) {
    int weight = 1 + next_random() % 200, value = next_random() % 500;
    for (int room = capacity; room >= weight; room--)
      if (best[room - weight] + value > best[room]) best[room] = best[room - weight] + value;
    for (int sum = weight; sum <= capacity; sum++) ways[sum] = (ways[sum] + ways[sum - weight]) % 1000003;
  }
  printf("%d %u\n", best[capacity], ways[capacity]);
}
