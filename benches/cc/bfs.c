/* Breadth-first search in a graph of adjacency arrays. */
#include "common.h"

enum { NODES = 4000, DEGREE = 5 };
static int first[NODES + 1], edges[NODES * DEGREE], distance[NODES], queue[NODES];

int farthest(int source) {
  int head = 0, tail = 0;
  for (int i = 0; i < NODES; i++) distance[i] = -1;
  distance[source] = 0, queue[tail++] = source;
  while (head < tail) {
    int node = queue[head++];
    for (int e = first[node]; e < first[node + 1]; e++)
      if (distance[edges[e]] < 0) distance[edges[e]] = distance[node] + 1, queue[tail++] = edges[e];
  }
  return distance[queue[tail - 1]];
}

int main(void) {
  int sum = 0;
  for (int i = 0; i < NODES; i++) first[i + 1] = first[i] + 1 + next_random() % DEGREE;
  for (int e = 0; e < first[NODES]; e++) edges[e] = next_random() % NODES;
  for (int source = 0; source < 20; source++) sum += farthest(source);
  printf("%d\n", sum);
}
