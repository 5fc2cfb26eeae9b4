// Exceptions, virtual bases, local statics and a coroutine. It needs no header, so any target will do.
namespace std {
template <class Result, class...> struct coroutine_traits { using promise_type = typename Result::promise_type; };
template <class = void> struct coroutine_handle {
  void *frame;
  static coroutine_handle from_address(void *frame) noexcept { return {frame}; }
  template <class Other> operator coroutine_handle<Other>() const noexcept { return {frame}; }
};
} // namespace std

struct Pause {
  bool await_ready() noexcept { return false; }
  void await_suspend(std::coroutine_handle<>) noexcept {}
  void await_resume() noexcept {}
};

struct Counter {
  struct promise_type {
    int last;
    Counter get_return_object() { return {}; }
    Pause initial_suspend() { return {}; }
    Pause final_suspend() noexcept { return {}; }
    Pause yield_value(int value) { return last = value, Pause{}; }
    void return_void() {}
    void unhandled_exception() {}
  };
};

struct Base { virtual ~Base(); virtual int size(int, ...) const; };
struct Left : virtual Base { int size(int, ...) const override; };
struct Guard { Guard(); Guard(const Guard &); ~Guard(); };
int risky(Guard);

Counter count(int limit) {
  Guard guard;
  for (int i = 0; i < limit; i++) co_yield i * limit;
}

template <class T> int attempt(T &object, int (T::*member)(int, ...) const) {
  static Guard once;
  try {
    return risky(once) + (object.*member)(1, 2.0);
  } catch (const Left &left) {
    throw left.size(0);
  } catch (...) {
    return dynamic_cast<Left *>(&object) != nullptr;
  }
}

int entry(Base &base) { return attempt(base, &Base::size); }
