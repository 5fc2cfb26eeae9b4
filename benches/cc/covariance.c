/* The covariance of the columns of a table. */
#include "common.h"

enum { ROWS = 120, COLUMNS = 80 };
static double data[ROWS][COLUMNS], mean[COLUMNS], covariance[COLUMNS][COLUMNS];

int main(void) {
  int rows = opaque(ROWS), columns = opaque(COLUMNS);
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++) data[i][j] = next_random() % 50;
  for (int j = 0; j < columns; j++)
    for (int i = 0; i < rows; i++) mean[j] += data[i][j] / rows;
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++) data[i][j] -= mean[j];
  for (int i = 0; i < columns; i++)
    for (int j = i; j < columns; j++) {
      for (int k = 0; k < rows; k++) covariance[i][j] += data[k][i] * data[k][j];
      covariance[j][i] = covariance[i][j] /= rows - 1;
    }
  printf("%.6f\n", covariance[7][50]);
}
