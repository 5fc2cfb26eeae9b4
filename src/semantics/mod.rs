//! The result of one operation on known values.
