//! Rule files to checked, typed rules.
