/* A stack machine that dispatches by `switch`. */
#include "common.h"

enum { PUSH, LOAD, STORE, ADD, MUL, REMAINDER, LESS, JUMP_IF, HALT };
typedef struct { int pc, top; long stack[32], variables[4]; } Machine;

long run(Machine *m, const int *code) {
  for (;;) switch (code[m->pc++]) {
      case PUSH: m->stack[m->top++] = code[m->pc++]; break;
      case LOAD: m->stack[m->top++] = m->variables[code[m->pc++]]; break;
      case STORE: m->variables[code[m->pc++]] = m->stack[--m->top]; break;
      case ADD: m->top--, m->stack[m->top - 1] += m->stack[m->top]; break;
      case MUL: m->top--, m->stack[m->top - 1] *= m->stack[m->top]; break;
      case REMAINDER: m->top--, m->stack[m->top - 1] %= m->stack[m->top]; break;
      case LESS: m->top--, m->stack[m->top - 1] = m->stack[m->top - 1] < m->stack[m->top]; break;
      case JUMP_IF: m->pc = m->stack[--m->top] ? code[m->pc] : m->pc + 1; break;
      default: return m->variables[1];
    }
}

int main(void) {
  int code[] = {LOAD, 1, PUSH, 31, MUL, LOAD, 0, ADD, PUSH, 99991, REMAINDER, STORE, 1, LOAD, 0, PUSH, 1, ADD,
                STORE, 0, LOAD, 0, PUSH, opaque(15000), LESS, JUMP_IF, 0, HALT};
  static Machine machine;
  printf("%ld\n", run(&machine, code));
}
