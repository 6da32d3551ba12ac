//! A smooth warp of space through pairs of points: the biharmonic spline of Duchon, "Splines Minimizing
//! Rotation-Invariant Semi-Norms in Sobolev Spaces", 1977, whose kernel in three dimensions is the distance itself.

use glam::Vec3;
use nalgebra::DMatrix;

/// It has no linear term, since landmarks on a face lie too near one plane to fix it. Scale the points first.
pub(crate) struct Warp {
    /// Each place, and its kernel's coefficient.
    terms: Vec<(Vec3, Vec3)>,
    shift: Vec3,
}

impl Warp {
    /// Each pair is a place, where it goes, and its slack: the length over which it gives way to its neighbours.
    /// `None` if there are no pairs, or two with no slack share a place.
    pub fn through(pairs: &[(Vec3, Vec3, f32)]) -> Option<Self> {
        let count = pairs.len();
        let system = DMatrix::from_fn(count + 1, count + 1, |i, j| match (pairs.get(i), pairs.get(j)) {
            (Some(a), Some(_)) if i == j => -f64::from(a.2),
            (Some(a), Some(b)) => f64::from(a.0.distance(b.0)),
            (None, None) => 0.0,
            _ => 1.0,
        });
        let moves =
            DMatrix::from_fn(count + 1, 3, |i, axis| pairs.get(i).map_or(0.0, |p| f64::from((p.1 - p.0)[axis])));
        let solved = (system.try_inverse()? * moves).map(|x| x as f32);
        let row = |i: usize| Vec3::new(solved[(i, 0)], solved[(i, 1)], solved[(i, 2)]);
        Some(Self { terms: pairs.iter().enumerate().map(|(i, pair)| (pair.0, row(i))).collect(), shift: row(count) })
    }

    pub fn at(&self, point: Vec3) -> Vec3 {
        point + self.shift + self.terms.iter().map(|&(place, by)| by * place.distance(point)).sum::<Vec3>()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn meets_the_pairs_that_have_no_slack() {
        let pairs = [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::ONE].map(|at| (at, at * at.x + Vec3::Z, 0.0));
        let warp = Warp::through(&pairs).unwrap();
        pairs.iter().for_each(|pair| approx::assert_abs_diff_eq!(warp.at(pair.0), pair.1, epsilon = 1e-5));
        assert!(Warp::through(&[pairs[0], pairs[0]]).is_none());
    }
}
