//! Smooth fields over a surface. Shapes that pull alike share one factorisation, and all fields over the whole
//! surface share one ordering.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::Surface;
use crate::diag::Result;
use crate::numeric::{Cholesky, Pattern};

/// So many factorisations of parts of a surface are kept.
const MOST_KEPT: usize = 6;

/// How strongly a field is drawn to its target at a point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Pull {
    Free,
    /// The field follows its target but for details smaller than this length.
    Within(f32),
    Pinned,
}

/// What a surface keeps from one solve for the next. No result depends on what it holds.
#[derive(Default)]
pub(super) struct Systems {
    whole: OnceLock<Pattern>,
    /// The latest first.
    parts: Mutex<Vec<(Vec<Pull>, Arc<Cholesky>)>>,
}

impl Clone for Systems {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Surface {
    /// The smoothest `N` fields that follow their targets as strongly as each point asks.
    /// A point that is not on the surface keeps its target.
    pub fn smooth<const N: usize>(&self, target: impl Fn(usize) -> (Pull, [f32; N])) -> Result<Vec<[f32; N]>> {
        let (mut pulls, mut values): (Vec<Pull>, Vec<[f32; N]>) = (0..self.points.len()).map(target).unzip();
        (0..pulls.len()).filter(|&point| !self.has(point)).for_each(|point| pulls[point] = Pull::Pinned);
        let (points, system) = self.system(&pulls)?;
        let solved = system.solve(|row| {
            let (point, value) = (points[row], |point: usize| values[point].map(f64::from));
            let mut sum = value(point).map(|own| own * self.stiffness(point, pulls[point]));
            for (other, weight) in self.links(point).filter(|&(other, _)| pulls[other] == Pull::Pinned) {
                sum.iter_mut().zip(value(other)).for_each(|(sum, other)| *sum += f64::from(weight) * other);
            }
            sum
        });
        for (point, value) in points.into_iter().zip(solved).filter(|&(point, _)| pulls[point] != Pull::Pinned) {
            values[point] = value;
        }
        Ok(values)
    }

    fn stiffness(&self, point: usize, pull: Pull) -> f64 {
        /// Keeps the system definite on a piece where nothing pulls.
        const FAINT: f64 = 1e-10;

        match pull {
            Pull::Within(length) => FAINT + f64::from(self.areas[point]) / f64::from(length).powi(2),
            _ => FAINT,
        }
    }

    /// The points that are solved for, and their factors.
    fn system(&self, pulls: &[Pull]) -> Result<(Vec<usize>, Arc<Cholesky>)> {
        let is_free = |point: usize| pulls[point] != Pull::Pinned;
        // Where few are pinned they keep their rows, cut loose from the rest, so that the pattern is always the same.
        let is_whole = 4 * self.used().filter(|&point| is_free(point)).count() > 3 * self.used().count();
        let points: Vec<usize> = self.used().filter(|&point| is_whole || is_free(point)).collect();
        let mut row_of = vec![usize::MAX; pulls.len()];
        points.iter().enumerate().for_each(|(row, &point)| row_of[point] = row);
        let row_of = &row_of;
        let entries = points.iter().enumerate().flat_map(|(row, &point)| {
            let diagonal =
                self.stiffness(point, pulls[point]) + self.links(point).map(|link| f64::from(link.1)).sum::<f64>();
            let below = self.links(point).filter(move |&(other, _)| row_of[other] < row);
            let entry = move |(other, weight): (usize, f32)| {
                (row, row_of[other], if is_free(point) && is_free(other) { -f64::from(weight) } else { 0.0 })
            };
            below.map(entry).chain([(row, row, diagonal)])
        });
        if is_whole {
            let system = Cholesky::of_pattern(points.len(), entries, &self.systems.whole)?;
            return Ok((points, Arc::new(system)));
        }
        let parts = || self.systems.parts.lock().unwrap_or_else(PoisonError::into_inner);
        let known = parts().iter().find(|(own, _)| own == pulls).map(|(_, system)| Arc::clone(system));
        let system = known.map_or_else(|| Cholesky::new(points.len(), entries).map(Arc::new), Ok)?;
        let mut parts = parts();
        parts.retain(|(own, _)| own != pulls);
        parts.insert(0, (pulls.to_vec(), Arc::clone(&system)));
        parts.truncate(MOST_KEPT);
        Ok((points, system))
    }
}
