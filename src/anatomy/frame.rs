//! Which way a mesh file's head faces, and what its unit is.

use glam::Vec3;

use crate::rig::AVERAGE_EYE_SPACING_MM;

/// Up and forward, each the file's axis nearest to what the landmarks show, unless it is stated.
pub(crate) fn find_axes(stated: [Option<Vec3>; 2], chin_to_eye: Vec3, hinge_to_lips: Vec3) -> [Vec3; 2] {
    let nearest_axis = |to: Vec3, taken: Option<Vec3>| {
        let axes = [Vec3::Y, Vec3::Z, Vec3::X, Vec3::NEG_Y, Vec3::NEG_Z, Vec3::NEG_X].into_iter();
        let free = axes.filter(|axis| taken.is_none_or(|taken| axis.dot(taken).abs() < 0.75));
        free.max_by(|a, b| a.dot(to).total_cmp(&b.dot(to))).unwrap_or(Vec3::Y)
    };
    let up = stated[0].unwrap_or_else(|| nearest_axis(chin_to_eye, stated[1]));
    [up, stated[1].unwrap_or_else(|| nearest_axis(hinge_to_lips, Some(up)))]
}

/// The metres in a unit of a file in which the eyes are `spacing` apart.
pub(crate) fn find_unit(spacing: f32) -> f32 {
    /// From a doll to a giant. Such a head is taken to be in metres, which is what glTF promises.
    const LIKELY_IN_METRES: std::ops::Range<f32> = 0.005..0.45;
    /// Decimetres, inches, centimetres and millimetres.
    const UNITS: [f32; 5] = [1.0, 0.1, 0.0254, 0.01, 0.001];

    let oddness = |unit: &f32| (spacing * unit * 1000.0 / AVERAGE_EYE_SPACING_MM).ln().abs();
    let likeliest = UNITS.into_iter().min_by(|a, b| oddness(a).total_cmp(&oddness(b)));
    likeliest.filter(|_| !LIKELY_IN_METRES.contains(&spacing)).unwrap_or(1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_each_common_unit() {
        assert_eq!([0.06, 0.2, 0.61, 2.4, 6.2, 58.0].map(find_unit), [1.0, 1.0, 0.1, 0.0254, 0.01, 0.001]);
    }

    #[test]
    fn finds_a_z_up_head() {
        let found = find_axes([None; 2], Vec3::new(0.2, 0.1, 1.0), Vec3::new(0.0, -0.9, -0.4));
        assert_eq!(found, [Vec3::Z, Vec3::NEG_Y]);
    }
}
