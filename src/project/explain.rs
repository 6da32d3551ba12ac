//! `rigsmith explain`.
