/* A spanning forest by union and find, after a radix sort of the edges. */
#include "common.h"

enum { NODES = 8000, EDGES = 30000 };
typedef struct { uint16_t weight, from, to; } Edge;
static Edge edges[EDGES], spare[EDGES];
static int parent[NODES];

static void sort_by_byte(const Edge *in, Edge *out, int shift) {
  int start[257] = {0};
  for (int i = 0; i < EDGES; i++) start[(in[i].weight >> shift & 255) + 1]++;
  for (int i = 0; i < 256; i++) start[i + 1] += start[i];
  for (int i = 0; i < EDGES; i++) out[start[in[i].weight >> shift & 255]++] = in[i];
}

static int find(int node) {
  while (parent[node] != node) node = parent[node] = parent[parent[node]];
  return node;
}

int main(void) {
  long total = 0;
  for (int i = 0; i < NODES; i++) parent[i] = i;
  for (int i = 0; i < EDGES; i++) {
    edges[i].weight = next_random();
    edges[i].from = next_random() % NODES;
    edges[i].to = next_random() % NODES;
  }
  sort_by_byte(edges, spare, 0), sort_by_byte(spare, edges, 8);
  for (int i = 0; i < EDGES; i++)
    if (find(edges[i].from) != find(edges[i].to)) {
      int root = find(edges[i].to);
      parent[find(edges[i].from)] = root, total += edges[i].weight;
    }
  printf("%ld\n", total);
}
