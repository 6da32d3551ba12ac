//! A sparse symmetric positive-definite system, factored once and solved often.

use std::sync::OnceLock;

use faer::linalg::solvers::Solve;
use faer::sparse::linalg::solvers::{Llt, SymbolicLlt};
use faer::sparse::{SparseColMat, Triplet};
use faer::{Mat, Side};

use crate::diag::{Error, Result};

/// The ordering and the fill of all systems that have their entries in the same places.
pub(crate) struct Pattern(SymbolicLlt<usize>);

pub(crate) struct Cholesky {
    factors: Llt<usize, f64>,
    size: usize,
}

impl Cholesky {
    /// `entries` are row, column and value, on or below the diagonal. Those at one place add up.
    pub fn new(size: usize, entries: impl Iterator<Item = (usize, usize, f64)>) -> Result<Self> {
        Self::of_pattern(size, entries, &OnceLock::new())
    }

    /// The same, with the `pattern` of an earlier system, or else leaving its own there.
    pub fn of_pattern(
        size: usize,
        entries: impl Iterator<Item = (usize, usize, f64)>,
        pattern: &OnceLock<Pattern>,
    ) -> Result<Self> {
        Self::factor(
            size,
            &Vec::from_iter(entries.map(|(row, column, value)| Triplet::new(row, column, value))),
            pattern,
        )
        .map_err(|cause| Error::new(format!("the mesh is too degenerate to solve on ({cause})")))
    }

    fn factor(
        size: usize,
        entries: &[Triplet<usize, usize, f64>],
        pattern: &OnceLock<Pattern>,
    ) -> std::result::Result<Self, Box<dyn std::error::Error>> {
        let matrix = SparseColMat::try_new_from_triplets(size, size, entries)?;
        let symbolic = match pattern.get() {
            Some(Pattern(known)) => known.clone(),
            None => SymbolicLlt::try_new(matrix.symbolic(), Side::Lower)?,
        };
        pattern.get_or_init(|| Pattern(symbolic.clone()));
        Ok(Self { factors: Llt::try_new_with_symbolic(symbolic, matrix.as_ref(), Side::Lower)?, size })
    }

    /// Solves for `N` right-hand sides, given row by row.
    pub fn solve<const N: usize>(&self, row: impl Fn(usize) -> [f64; N]) -> Vec<[f32; N]> {
        let rows: Vec<[f64; N]> = (0..self.size).map(row).collect();
        let mut values = Mat::from_fn(self.size, N, |i, j| rows[i][j]);
        self.factors.solve_in_place(&mut values);
        (0..self.size).map(|i| std::array::from_fn(|j| values[(i, j)] as f32)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn leaves_no_residual() {
        let entries = [(0, 0, 3.0), (0, 0, 1.0), (1, 0, 1.0), (1, 1, 3.0)];
        let x = Cholesky::new(2, entries.into_iter()).unwrap().solve(|row| [[1.0], [2.0]][row]);
        approx::assert_abs_diff_eq!(4.0 * x[0][0] + x[1][0], 1.0, epsilon = 1e-6);
        approx::assert_abs_diff_eq!(x[0][0] + 3.0 * x[1][0], 2.0, epsilon = 1e-6);
    }

    #[test]
    fn refuses_an_indefinite_system() {
        assert!(Cholesky::new(2, [(0, 0, 1.0), (1, 0, 2.0), (1, 1, 1.0)].into_iter()).is_err());
    }
}
