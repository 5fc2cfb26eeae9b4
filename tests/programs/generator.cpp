// The caller changes what a `restrict` pointer points to while the generator is suspended.
// flags: -std=c++20 -O0
// flags: -std=c++20 -O2
#include <coroutine>
extern "C" int printf(const char *, ...);

struct Numbers {
  struct promise_type {
    long current;
    Numbers get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() noexcept { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(long value) noexcept { current = value; return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
  std::coroutine_handle<promise_type> handle;
};

Numbers sums(const long *__restrict step, int count) {
  long sum = 0;
  for (int i = 0; i < count; i++) co_yield sum += *step;
}

int main() {
  long step = 1;
  Numbers numbers = sums(&step, 5);
  for (numbers.handle.resume(); !numbers.handle.done(); numbers.handle.resume()) {
    printf("%ld\n", numbers.handle.promise().current);
    step *= 3;
  }
  numbers.handle.destroy();
}
