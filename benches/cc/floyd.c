/* Shortest paths between all pairs. */
#include "common.h"

enum { N = 70 };
static int path[N][N];

int main(void) {
  int n = opaque(N);
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) path[i][j] = next_random() % 500 + 1;
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        if (path[i][k] + path[k][j] < path[i][j]) path[i][j] = path[i][k] + path[k][j];
  printf("%d %d\n", path[1][60], path[33][2]);
}
