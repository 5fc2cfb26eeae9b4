/* A priority queue in a struct. */
#include "common.h"

typedef struct { int size; struct { unsigned key; int value; } items[4096]; } Heap;

void push(Heap *heap, unsigned key, int value) {
  int at = heap->size++;
  for (; at > 0 && heap->items[(at - 1) / 2].key > key; at = (at - 1) / 2) heap->items[at] = heap->items[(at - 1) / 2];
  heap->items[at].key = key, heap->items[at].value = value;
}

int pop(Heap *heap) {
  int top = heap->items[0].value, at = 0;
  heap->size--;
  while (2 * at + 1 < heap->size) {
    int child = 2 * at + 1;
    if (child + 1 < heap->size && heap->items[child + 1].key < heap->items[child].key) child++;
    if (heap->items[child].key >= heap->items[heap->size].key) break;
    heap->items[at] = heap->items[child];
    at = child;
  }
  heap->items[at] = heap->items[heap->size];
  return top;
}

int main(void) {
  static Heap heap;
  unsigned sum = 0;
  for (int round = 0; round < 4; round++) {
    for (int i = 0; i < 4000; i++) push(&heap, next_random(), i);
    while (heap.size) sum = sum * 31 + pop(&heap);
  }
  printf("%u\n", sum);
}
