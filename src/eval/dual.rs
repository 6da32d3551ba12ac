//! Dual-quaternion skinning, after Kavan, Collins, Žára and O'Sullivan, "Geometric Skinning with Approximate Dual
//! Quaternion Blending", 2008. A scale has no such form, so it is blended linearly and applied first.

use glam::{Affine3A, Mat3A, Quat, Vec4};

use crate::rig::Influences;

/// How the bones that share a vertex are blended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Skinning {
    /// Their matrices are averaged, as glTF defines. Skin between bones that turn far apart loses volume.
    #[default]
    Linear,
    /// Their rigid motions are averaged, which keeps the volume. It is for comparison: no export can carry it.
    DualQuaternion,
}

impl Skinning {
    pub(crate) const NAMED: [(&str, Self); 2] = [("linear", Self::Linear), ("dual-quaternion", Self::DualQuaternion)];
}

/// A bone's matrix: a stretch, and then a rigid motion.
#[derive(Clone, Copy, Debug)]
pub(super) struct Dual {
    stretch: Mat3A,
    real: Vec4,
    dual: Vec4,
}

impl Dual {
    pub fn of(matrix: &Affine3A) -> Self {
        let linear = matrix.matrix3 * matrix.matrix3.determinant().signum();
        let x = linear.x_axis.normalize_or(glam::Vec3A::X);
        let y = linear.y_axis.reject_from_normalized(x).normalize_or(x.any_orthonormal_vector());
        let turn = Mat3A::from_cols(x, y, x.cross(y));
        let real = Quat::from_mat3a(&turn).normalize();
        let dual = Quat::from_vec4(matrix.translation.extend(0.0) * 0.5) * real;
        Self { stretch: turn.transpose() * matrix.matrix3, real: real.into(), dual: dual.into() }
    }

    pub fn blend(bones: &[Self], influences: &Influences) -> Affine3A {
        let lead = bones[usize::from(influences.bones[0])].real;
        let mut sum = Self { stretch: Mat3A::ZERO, real: Vec4::ZERO, dual: Vec4::ZERO };
        for (bone, weight) in influences.iter() {
            let Self { stretch, real, dual } = bones[bone];
            // A quaternion and its negative are one turn, and the nearer of the two takes the short way round.
            let signed = weight.copysign(real.dot(lead));
            sum = Self {
                stretch: sum.stretch + stretch * weight,
                real: sum.real + real * signed,
                dual: sum.dual + dual * signed,
            };
        }
        let [real, dual] = [sum.real, sum.dual].map(|part| Quat::from_vec4(part / sum.real.length()));
        let translation = (dual * real.conjugate()).xyz() * 2.0;
        Affine3A { matrix3: Mat3A::from_quat(real) * sum.stretch, translation: translation.into() }
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;
    use glam::Vec3;

    use super::*;

    #[test]
    fn halfway_between_two_bones_is_half_the_turn_about_their_hinge() {
        let (hinge, at) = (Vec3::new(0.0, 1.0, 2.0), Vec3::new(0.5, 1.0, 5.0));
        let about = |degrees: f32| {
            let turn = Affine3A::from_rotation_x(degrees.to_radians());
            Affine3A::from_translation(hinge) * turn * Affine3A::from_translation(-hinge)
        };
        let half = Influences::of([(0, 0.5), (1, 0.5)]);
        // The second pair is nearer by way of 180 degrees.
        for (from, to, middle) in [(0.0, 120.0, 60.0), (150.0, -170.0, 170.0)] {
            let skin = Dual::blend(&[about(from), about(to)].map(|matrix| Dual::of(&matrix)), &half);
            assert_abs_diff_eq!(skin.transform_point3(at), about(middle).transform_point3(at), epsilon = 1e-5);
        }
    }

    #[test]
    fn a_scaled_or_mirrored_bone_keeps_its_matrix() {
        let matrix =
            Affine3A::from_scale_rotation_translation(Vec3::new(-2.0, 1.0, 3.0), Quat::from_rotation_y(1.0), Vec3::ONE);
        let skin = Dual::blend(&[Dual::of(&matrix); 2], &Influences::of([(0, 0.3), (1, 0.7)]));
        assert_abs_diff_eq!(skin, matrix, epsilon = 1e-5);
    }
}
