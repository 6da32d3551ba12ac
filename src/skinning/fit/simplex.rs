//! The least of a small quadratic form over weights that are not negative, sum to one, and are few.

/// The most bones that a point chooses among.
pub(super) const MOST: usize = 8;

pub(super) type Vector = [f64; MOST];

/// `wᵀ matrix w - 2 linearᵀ w`, where the matrix is positive definite.
pub(super) struct Form {
    pub matrix: [Vector; MOST],
    pub linear: Vector,
}

impl Form {
    pub fn at(&self, weights: &Vector) -> f64 {
        let used = || (0..MOST).filter(|&i| weights[i] != 0.0);
        used()
            .map(|i| weights[i] * (used().map(|j| self.matrix[i][j] * weights[j]).sum::<f64>() - 2.0 * self.linear[i]))
            .sum()
    }

    /// At `most` so many of the first `count`. It drops the lightest until the rest are in bounds, which is nearly always the best.
    pub fn least(&self, count: usize, most: usize) -> Vector {
        let (mut used, mut count): ([usize; MOST], _) = (std::array::from_fn(|i| i), count);
        loop {
            let solved = self.on_plane(&used[..count]);
            let lightest = (0..count).min_by(|&a, &b| solved[a].total_cmp(&solved[b])).unwrap_or(0);
            if count <= 1 || count <= most && solved[lightest] > 0.0 {
                let mut weights = [0.0; MOST];
                (0..count).for_each(|i| weights[used[i]] = if count == 1 { 1.0 } else { solved[i] });
                return weights;
            }
            count -= 1;
            used.swap(lightest, count);
        }
    }

    /// The least where only the sum is held, by Gaussian elimination on two right-hand sides.
    fn on_plane(&self, used: &[usize]) -> Vector {
        let count = used.len();
        let (mut rows, mut sides) = ([[0.0; MOST]; MOST], [[0.0; 2]; MOST]);
        for (i, &own) in used.iter().enumerate() {
            (i..count).for_each(|j| rows[i][j] = self.matrix[own][used[j]]);
            sides[i] = [self.linear[own], 1.0];
        }
        for pivot in 0..count {
            rows[pivot][pivot] = rows[pivot][pivot].recip();
            for row in pivot + 1..count {
                let factor = rows[pivot][row] * rows[pivot][pivot];
                (row..count).for_each(|column| rows[row][column] -= factor * rows[pivot][column]);
                (0..2).for_each(|side| sides[row][side] -= factor * sides[pivot][side]);
            }
        }
        for row in (0..count).rev() {
            let known =
                |side: usize| (row + 1..count).map(|column| rows[row][column] * sides[column][side]).sum::<f64>();
            sides[row] = [0, 1].map(|side| (sides[row][side] - known(side)) * rows[row][row]);
        }
        let [free, ones] = [0, 1].map(|side| sides[..count].iter().map(|own| own[side]).sum::<f64>());
        sides.map(|[own, one]| own + one * (1.0 - free) / ones)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_the_nearest_point_with_four_weights() {
        let matrix = std::array::from_fn(|i| std::array::from_fn(|j| f64::from(i == j)));
        let least = |linear: Vector| Form { matrix, linear }.least(6, 4).map(|weight| (weight * 100.0).round());
        assert_eq!(least([0.9, -0.5, 0.3, 0.0, 0.0, 0.0, 9.0, 9.0]), [80.0, 0.0, 20.0, 0.0, 0.0, 0.0, 0.0, 0.0]);
        assert_eq!(least([0.3, 0.02, 0.2, 0.06, 0.22, 0.2, 0.0, 0.0]), [32.0, 0.0, 22.0, 0.0, 24.0, 22.0, 0.0, 0.0]);
    }
}
