//! Properties of the generator and of the judges.
