//! How much of each point the jaw carries.
//!
//! The weight is the smoothest field over the skin that is 1 on the chin and the lower lip, and 0 on the skull, the
//! upper lip and the neck. It travels along the surface, so lips that touch do not stick together.

use glam::{FloatExt, Vec3};

use super::bench::Bench;
use crate::anatomy::{Features, Head};
use crate::diag::Result;
use crate::mesh::{Nearest, Pull, Surface};
use crate::numeric::smoothstep;
use crate::rig::Role;

pub(super) fn jaw_weights(bench: &Bench<'_>, features: &Features, hinge: Vec3) -> Result<Vec<f32>> {
    let head = bench.head;
    let teeth =
        [Role::TeethUpper, Role::TeethLower].map(|row| Nearest::new(head.points(), head.triangles(|role| role == row)));
    let (skin, lining) = rayon::join(|| skin(bench, features, hinge, &teeth), || lining(head, &teeth));
    let (skin, lining) = (skin?, lining?);
    let weight = |(point, role): (usize, &Role)| match role {
        Role::Skin => skin[point],
        Role::Lining => lining[point],
        Role::TeethLower | Role::Tongue => 1.0,
        _ => 0.0,
    };
    Ok(head.roles.iter().enumerate().map(weight).collect())
}

/// The nearer row of teeth (0 for the upper, 1 for the lower), if it is within `reach`.
fn row_near(teeth: &[Option<Nearest>; 2], at: Vec3, reach: f32) -> Option<f32> {
    let [upper, lower] = teeth.each_ref().map(|row| row.as_ref().map_or(f32::INFINITY, |row| row.to(at).1));
    (upper.min(lower) < reach).then_some(if lower < upper { 1.0 } else { 0.0 })
}

/// The parts of the head that fix the weight, laid out from the hinge, the mouth and the chin.
struct Layout {
    hinge: Vec3,
    chin: Vec3,
    lips: Vec3,
    /// From the lips to the chin.
    depth: f32,
    /// From the hinge to the chin, and at right angles to that, downward.
    along: Vec3,
    under: Vec3,
    spacing: f32,
}

impl Layout {
    /// Above the line from the hinge to just over the upper lip, or behind the ears.
    fn is_skull(&self, at: Vec3) -> bool {
        let forward = (at.z - self.hinge.z) / (self.lips.z - self.hinge.z).max(f32::EPSILON);
        let level = (self.hinge.y + 0.15 * self.spacing).lerp(self.lips.y + 0.55 * self.depth, forward.clamp(0.0, 1.0));
        at.y > level || at.z < self.hinge.z - 0.15 * self.spacing
    }

    /// Well below the line from the hinge to the chin, or lower than an open chin.
    fn is_neck(&self, at: Vec3) -> bool {
        (at - self.hinge).dot(self.under) > 1.05 * self.spacing || at.y < self.chin.y - 0.75 * self.spacing
    }

    /// How firmly the skin lies on the jawbone: wholly at the chin, and less and less back along its edge.
    fn on_bone(&self, at: Vec3) -> f32 {
        let back = (self.chin - at).dot(self.along) / self.chin.distance(self.hinge);
        let under = (at - self.hinge).dot(self.under) / self.spacing;
        let below_mouth = smoothstep(0.2, 0.55, (self.lips.y - at.y) / self.depth);
        below_mouth * smoothstep(0.5, 0.1, back) * smoothstep(0.25 + 0.5 * back.max(0.0), 0.1, under)
    }
}

fn skin(bench: &Bench<'_>, features: &Features, hinge: Vec3, teeth: &[Option<Nearest>; 2]) -> Result<Vec<f32>> {
    /// In eye spacings: over how long a stretch the skin gives way to the bone under it, and the mouth's lining to
    /// the gums that it meets.
    const GRIP: f32 = 0.05;
    const NEAR_TEETH: f32 = 0.08;

    let (head, mouth) = (bench.head, &features.mouth);
    let (chin, lips) = (head.landmarks["chin"], head.landmarks["lip_lower"]);
    let along = (chin - hinge).with_x(0.0).normalize_or(Vec3::Z);
    let depth = (lips.y - chin.y).max(0.1 * head.spacing);
    let layout = Layout { hinge, chin, lips, depth, along, under: Vec3::X.cross(along), spacing: head.spacing };
    let corners = unease(bench.plan.spec.bones.jaw.corners);
    let field = head.skin.smooth(|point| {
        let at = head.points()[point];
        if !head.skin.has(point) {
            (Pull::Pinned, [0.0])
        } else if mouth.distance[point] == 0.0 {
            let lip = if mouth.side[point] > 0.0 { 0.0 } else { 1.0 };
            (Pull::Pinned, [corners.lerp(lip, oval(mouth.across[point]))])
        } else if mouth.inside[point] {
            // The cheeks' lining lies beside the teeth too, but must be free to stretch between the rows.
            let is_deep = mouth.side[point].abs() > 0.7 && mouth.distance[point] > 0.5 * mouth.half_width;
            let own_row = if mouth.side[point] > 0.0 { 0.0 } else { 1.0 };
            let held = is_deep && row_near(teeth, at, NEAR_TEETH * head.spacing) == Some(own_row);
            (if held { Pull::Within(GRIP * head.spacing) } else { Pull::Free }, [own_row])
        } else if layout.is_skull(at) || layout.is_neck(at) {
            (Pull::Pinned, [0.0])
        } else {
            let grip = layout.on_bone(at);
            (if grip > 0.01 { Pull::Within(GRIP * head.spacing / grip) } else { Pull::Free }, [1.0])
        }
    })?;
    // Easing levels the weight off where it meets 0 and 1, which would otherwise crease there.
    Ok(field.into_iter().map(|[weight]| smoothstep(0.0, 1.0, weight)).collect())
}

/// How far the lips part at a place across the mouth, before easing, which rounds it into an oval.
fn oval(across: f32) -> f32 {
    (1.0 - across * across).max(0.0).powf(0.8)
}

/// The inverse of `smoothstep(0, 1, _)`.
fn unease(value: f32) -> f32 {
    0.5 - ((1.0 - 2.0 * value).asin() / 3.0).sin()
}

/// Gums that are one surface with the palate and the tongue: each part goes with the teeth that it holds.
fn lining(head: &Head, teeth: &[Option<Nearest>; 2]) -> Result<Vec<f32>> {
    /// In eye spacings. The grip is loose enough that a tongue that brushes the upper teeth stays with the jaw.
    const TOUCHING: f32 = 0.015;
    const GRIP: f32 = 0.08;

    let surface = Surface::new(head.points().to_vec(), head.triangles(|role| role == Role::Lining));
    let field = surface.smooth(|point| {
        let row = surface.has(point).then(|| row_near(teeth, head.points()[point], TOUCHING * head.spacing)).flatten();
        let is_low = head.features.as_ref().is_some_and(|features| features.mouth.side[point] < 0.0);
        match row {
            Some(row) => (Pull::Within(GRIP * head.spacing), [row]),
            None => (Pull::Free, [if is_low { 1.0 } else { 0.0 }]),
        }
    })?;
    Ok(field.into_iter().map(|[weight]| smoothstep(0.25, 0.6, weight)).collect())
}
