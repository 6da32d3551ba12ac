//! `rigsmith fix`.
