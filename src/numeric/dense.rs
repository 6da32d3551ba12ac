//! Small dense problems.

use glam::{Mat3, Vec3};
use nalgebra::{DMatrix, Matrix3, Matrix4, Vector3, Vector4};

/// The centre and radius of the sphere nearest to weighted points, or `None` if they lie in a plane.
///
/// `|p|² = 2 c·p + r² - |c|²` is linear in its unknowns, so one solve gives it.
pub(crate) fn fit_sphere(points: &[(Vec3, f32)]) -> Option<(Vec3, f32)> {
    // Far from the origin the normal equations lose their digits.
    let origin = points.first()?.0;
    let (mut normal, mut right) = (Matrix4::<f64>::zeros(), Vector4::<f64>::zeros());
    for &(point, weight) in points {
        let p = (point - origin).as_dvec3();
        let row = Vector4::new(2.0 * p.x, 2.0 * p.y, 2.0 * p.z, 1.0);
        normal += row * row.transpose() * f64::from(weight);
        right += row * p.length_squared() * f64::from(weight);
    }
    let x = normal.cholesky()?.solve(&right);
    let centre = Vec3::new(x.x as f32, x.y as f32, x.z as f32);
    let radius = (x.w as f32 + centre.length_squared()).sqrt();
    radius.is_finite().then_some((origin + centre, radius))
}

/// The directions in which weighted points spread from a centre, widest first.
pub(crate) fn principal_axes(points: &[(Vec3, f32)], centre: Vec3) -> Mat3 {
    const MOST_ROUNDS: usize = 100;

    let mut moments = Matrix3::<f64>::zeros();
    for &(point, weight) in points {
        let offset = Vector3::from((point - centre).as_dvec3().to_array());
        moments += offset * offset.transpose() * f64::from(weight);
    }
    let Some(eigen) = moments.try_symmetric_eigen(f64::EPSILON, MOST_ROUNDS) else { return Mat3::IDENTITY };
    let mut order = [0, 1, 2];
    order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
    Mat3::from_cols_array_2d(&order.map(|axis| [0, 1, 2].map(|row| eigen.eigenvectors[(row, axis)] as f32)))
}

/// The inverse of a square matrix whose entries are about 1, or `None` if it is so nearly singular that the inverse
/// would magnify by more than `most`.
pub(crate) fn invert(rows: &[Vec<f32>], most: f32) -> Option<Vec<Vec<f32>>> {
    let inverse = DMatrix::from_fn(rows.len(), rows.len(), |i, j| f64::from(rows[i][j])).try_inverse()?;
    let rows = inverse.row_iter().map(|row| row.iter().map(|&x| x as f32).collect());
    inverse.iter().all(|x| x.abs() <= f64::from(most)).then(|| rows.collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cap_gives_its_whole_sphere() {
        let centre = Vec3::new(0.03, 1.7, 0.08);
        let on_cap = |i: i32| Vec3::new((i % 5 - 2) as f32, (i / 5 - 2) as f32, 2.0).normalize();
        let points: Vec<_> = (0..25).map(|i| (centre + on_cap(i) * 0.012, 1.0)).collect();
        let (found, radius) = fit_sphere(&points).unwrap();
        approx::assert_abs_diff_eq!(found, centre, epsilon = 1e-5);
        approx::assert_abs_diff_eq!(radius, 0.012, epsilon = 1e-5);
    }

    #[test]
    fn a_nearly_singular_matrix_has_no_inverse() {
        assert_eq!(invert(&[vec![1.0, 0.5], vec![0.0, 1.0]], 10.0), Some(vec![vec![1.0, -0.5], vec![0.0, 1.0]]));
        assert_eq!(invert(&[vec![1.0, 0.999], vec![1.0, 1.0]], 10.0), None);
    }
}
