//! A partition in the user's names.
