//! Tells the upper teeth from the lower.

use glam::Vec3;

use crate::rig::Role;

/// The role of each separate piece of a set of teeth: upper, lower, or lining for gums that hold both rows.
///
/// The bite slopes up to the back, so it is a line fitted through the pieces' centres in profile, and not a level.
pub(crate) fn sort_teeth(pieces: &[Vec<Vec3>], eye_spacing: f32) -> Vec<Role> {
    /// Pieces that spread less than this from front to back, in eye spacings, show no slope: they are two whole rows.
    const LEAST_DEPTH: f32 = 0.1;
    /// A piece holds both rows if this much of it lies beyond the middle of each.
    const BEYOND: f32 = 0.15;

    let mean_of = |points: &[Vec3]| points.iter().sum::<Vec3>() / points.len() as f32;
    let centres: Vec<Vec3> = pieces.iter().map(|piece| mean_of(piece)).collect();
    let mean = mean_of(&centres);
    let moments = mean_of(&centres.iter().map(|&centre| (centre - mean) * (centre.z - mean.z)).collect::<Vec<_>>());
    let slope = if moments.z > (LEAST_DEPTH * eye_spacing).powi(2) { moments.y / moments.z } else { 0.0 };
    let height = |at: Vec3| at.y - mean.y - slope * (at.z - mean.z);
    let row_height = centres.iter().map(|&centre| height(centre).abs()).sum::<f32>() / centres.len() as f32;
    let role = |(piece, &centre): (&Vec<Vec3>, &Vec3)| {
        let beyond =
            |up: f32| piece.iter().filter(|&&at| height(at) * up > row_height).count() as f32 / piece.len() as f32;
        let is_wide = piece.iter().any(|at| (at.x - centre.x).abs() > 2.0 * LEAST_DEPTH * eye_spacing);
        match height(centre) > 0.0 {
            _ if is_wide && beyond(1.0).min(beyond(-1.0)) > BEYOND => Role::Lining,
            true => Role::TeethUpper,
            false => Role::TeethLower,
        }
    };
    pieces.iter().zip(&centres).map(role).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn teeth() -> Vec<Vec<Vec3>> {
        [[0.0, 0.0, 4.0], [0.0, -1.0, 4.0], [2.0, 1.5, 0.0], [2.0, 0.5, 0.0]]
            .map(|at| vec![Vec3::from_array(at)])
            .into()
    }

    #[test]
    fn a_lower_molar_may_be_higher_than_an_upper_incisor() {
        assert_eq!(sort_teeth(&teeth(), 6.3), [Role::TeethUpper, Role::TeethLower].repeat(2));
    }

    #[test]
    fn gums_that_hold_both_rows_are_lining() {
        let gums = vec![Vec3::new(-2.0, 2.0, 2.0), Vec3::new(2.0, -1.5, 2.0)];
        assert_eq!(sort_teeth(&[teeth(), vec![gums]].concat(), 6.3)[3..], [Role::TeethLower, Role::Lining]);
    }
}
