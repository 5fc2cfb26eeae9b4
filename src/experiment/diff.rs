//! What one strategy proves and another misses.
