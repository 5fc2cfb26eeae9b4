//! Surgery that passes share.
