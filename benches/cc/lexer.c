/* Splits text into tokens. */
#include "common.h"

typedef struct { const char *at, *end; int line; long value; } Lexer;
enum { END, NUMBER, NAME, SYMBOL };
static int is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }
static int is_digit(char c) { return c >= '0' && c <= '9'; }

int next_token(Lexer *lexer) {
  for (; lexer->at < lexer->end && (*lexer->at == ' ' || *lexer->at == '\n'); lexer->at++)
    if (*lexer->at == '\n') lexer->line++;
  if (lexer->at == lexer->end) return END;
  lexer->value = 0;
  if (is_digit(*lexer->at)) {
    while (lexer->at < lexer->end && is_digit(*lexer->at)) lexer->value = lexer->value * 10 + *lexer->at++ - '0';
    return NUMBER;
  }
  if (!is_letter(*lexer->at)) return lexer->value = *lexer->at++, SYMBOL;
  while (lexer->at < lexer->end && (is_letter(*lexer->at) || is_digit(*lexer->at))) lexer->at++, lexer->value++;
  return NAME;
}

int main(void) {
  static char text[20000];
  long sum = 0;
  for (int i = 0; i < 20000; i++) text[i] = "abcXY_ 0123  \n+(;"[next_random() % 17];
  for (int round = 0; round < 8; round++) {
    Lexer lexer = {text + round, text + 20000, 1, 0};
    for (int kind; (kind = next_token(&lexer));) sum += kind * lexer.value + lexer.line;
  }
  printf("%ld\n", sum);
}
