/* The corners of C that make clang write unusual IR. It needs no header, so any target will do. */
typedef int four __attribute__((vector_size(16)));
struct big { long cells[9]; unsigned flag : 3; };
_Thread_local int own;
_Atomic int shared;
const char text[] = "größe \"; }\n";
extern int maybe(void) __attribute__((weak));
void release(int *);

int vary(int count, ...) {
  __builtin_va_list list;
  __builtin_va_start(list, count);
  int cells[count];
  for (int i = 0; i < count; i++) cells[i] = __builtin_va_arg(list, int);
  __builtin_va_end(list);
  return cells[count / 2];
}

int dispatch(const unsigned char *code) {
  static const void *const labels[] = {&&more, &&done};
  int total = 0;
more:
  total += *code;
  goto *labels[*code++ & 1];
done:
  return total;
}

int assembly(int x) {
  __asm__ volatile("" : "+r"(x) : : "memory");
  __asm__ goto("" : : "r"(x) : : out);
  return x;
out:
  return -x;
}

four lanes(four a, four b) { return __builtin_shufflevector(a + 1, a & b, 0, 5, 2, -1); }

struct big copy(struct big in) {
  __attribute__((cleanup(release))) int guard = in.flag++;
  return in;
}

long double numbers(_Complex double z, float f, _BitInt(77) wide) { return __real__(z * z) + f * 0.1f + wide / 3 + 1e-30L; }

int atomics(int x) {
  shared += own;
  __atomic_thread_fence(__ATOMIC_ACQUIRE);
  return __c11_atomic_compare_exchange_weak(&shared, &x, 2, 5, 0) + __builtin_mul_overflow(x, x, &own) + (maybe ? maybe() : 0);
}

void scale(float *restrict out, const float *in, int count) {
  for (int i = 0; i < count; i++) out[i] = in[i] > 0 ? in[i] * 3 : 0;
}
