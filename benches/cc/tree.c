/* An AVL tree. */
#include "common.h"

typedef struct Node { struct Node *child[2]; int key, height; } Node;
static Node pool[12000];
static int used;

static int height(Node *node) { return node ? node->height : 0; }
static void update(Node *node) {
  node->height = 1 + (height(node->child[0]) > height(node->child[1]) ? height(node->child[0]) : height(node->child[1]));
}
static Node *lift(Node *node, int side) {
  Node *top = node->child[side];
  node->child[side] = top->child[!side], top->child[!side] = node;
  update(node), update(top);
  return top;
}

Node *insert(Node *node, int key) {
  if (!node) return pool[used] = (Node){{0}, key, 1}, &pool[used++];
  int side = key > node->key;
  node->child[side] = insert(node->child[side], key);
  update(node);
  if (height(node->child[side]) - height(node->child[!side]) < 2) return node;
  if (height(node->child[side]->child[!side]) > height(node->child[side]->child[side]))
    node->child[side] = lift(node->child[side], !side);
  return lift(node, side);
}

int main(void) {
  Node *root = 0;
  for (int i = 0; i < 10000; i++) root = insert(root, next_random());
  printf("%d %d\n", root->key, root->height);
}
