//! Tells the upper teeth from the lower.

use glam::Vec3;

/// For the centre of each separate piece, whether it lies above the bite.
///
/// The bite slopes up to the back, so it is a line fitted through the centres in profile, and not a level.
pub(crate) fn upper_teeth(centres: &[Vec3], eye_spacing: f32) -> Vec<bool> {
    /// Pieces that spread less than this from front to back, in eye spacings, show no slope: they are two whole rows.
    const LEAST_DEPTH: f32 = 0.1;

    let count = centres.len() as f32;
    let mean = centres.iter().sum::<Vec3>() / count;
    let moments = centres.iter().map(|&centre| (centre - mean) * (centre.z - mean.z)).sum::<Vec3>() / count;
    let slope = if moments.z > (LEAST_DEPTH * eye_spacing).powi(2) { moments.y / moments.z } else { 0.0 };
    centres.iter().map(|centre| centre.y - mean.y > slope * (centre.z - mean.z)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lower_molar_may_be_higher_than_an_upper_incisor() {
        let centres = [[0.0, 0.0, 4.0], [0.0, -1.0, 4.0], [2.0, 1.5, 0.0], [2.0, 0.5, 0.0]].map(Vec3::from_array);
        assert_eq!(upper_teeth(&centres, 6.3), [true, false, true, false]);
    }
}
