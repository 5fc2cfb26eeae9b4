// A correct program: one thread writes the global, and the other never gets to read it.
// flags: -O1 -fsanitize=thread
#include <pthread.h>
#include <stdio.h>
int shared;
char wanted[64];
static void *writer(void *unused) { shared = 1; return unused; }
__attribute__((noinline)) int sum(int n) {
  int s = 0;
  for (int i = 0; i < n; i++) if (wanted[i]) s += shared;
  return s;
}
int main(int count, char **words) {
  pthread_t thread;
  pthread_create(&thread, 0, writer, 0);
  printf("%d\n", sum(63 + count));
  pthread_join(thread, 0);
}
