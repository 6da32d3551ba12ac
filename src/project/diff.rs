//! `rigsmith diff`.
