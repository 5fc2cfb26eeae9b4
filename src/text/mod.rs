//! LLVM text to `ir` and back, losing nothing.
