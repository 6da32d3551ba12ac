//! Sparse and dense linear solves.
