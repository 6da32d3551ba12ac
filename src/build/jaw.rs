//! How much of each point the jaw carries.
//!
//! The weight is the smoothest field over the skin that is 1 on the chin and the lower lip, and 0 on the skull, the
//! upper lip and the neck. It travels along the surface, so lips that touch do not stick together.
//! The proportions here are fitted to the scanned open jaw of the ICT FaceKit.

use glam::{FloatExt, Vec3};

use super::bench::Bench;
use crate::anatomy::{Features, Head};
use crate::diag::Result;
use crate::mesh::{Nearest, Pull, Surface};
use crate::numeric::{bump, smoothstep};
use crate::rig::Role;

/// The share of the weight's range, at each end, that is rounded off.
const SHOULDER: f32 = 0.15;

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
    /// The height of the eyes.
    eyes: f32,
    /// Downward, at right angles to the line from the hinge to the chin.
    under: Vec3,
    spacing: f32,
}

impl Layout {
    /// Behind the ears, or above a line that runs from the hinge over the cheekbones and dips under the nose.
    fn is_skull(&self, at: Vec3) -> bool {
        let under_nose = self.lips.y + 0.55 * self.depth;
        let cheekbone = (self.eyes - 0.45 * self.spacing).max(under_nose);
        let level = under_nose.lerp(cheekbone, smoothstep(0.25, 0.6, (at.x - self.chin.x).abs() / self.spacing));
        // Under the ears the line swings back, to give the side of the neck room to take up the jaw's travel.
        let behind = 0.1 + 0.6 * smoothstep(0.2, 0.9, (self.hinge.y - at.y) / self.spacing);
        at.y > level || at.z < self.hinge.z - behind * self.spacing
    }

    /// Well below the line from the hinge to the chin, or lower than an open chin.
    fn is_neck(&self, at: Vec3) -> bool {
        (at - self.hinge).dot(self.under) > 1.4 * self.spacing || at.y < self.chin.y - 0.85 * self.spacing
    }

    /// How firmly the skin lies on the jawbone: wholly at the chin, and less and less round it.
    fn on_bone(&self, at: Vec3) -> f32 {
        let from_chin = (at - self.chin.lerp(self.lips, 0.3)) / self.spacing;
        let [chin, jawline] =
            [Vec3::new(0.75, 0.6, 0.8), Vec3::new(2.3, 0.7, 1.8)].map(|reach| bump((from_chin / reach).length()));
        (chin + 0.35 * jawline) * smoothstep(0.1, 0.75, (self.lips.y - at.y) / self.depth)
    }
}

fn skin(bench: &Bench<'_>, features: &Features, hinge: Vec3, teeth: &[Option<Nearest>; 2]) -> Result<Vec<f32>> {
    /// In eye spacings: over how long a stretch the skin gives way to the bone under it, and the mouth's lining to
    /// the gums that it meets.
    const GRIP: f32 = 0.07;
    const NEAR_TEETH: f32 = 0.08;
    const LIP_GRIP: f32 = 0.015;
    /// In half-widths of the mouth: how far into the mouth the back of a lip goes.
    const LIP: f32 = 0.9;
    /// In lengths of the jaw: how far along the skin from the lips the body has begun.
    const BODY: f32 = 1.8;

    let (head, mouth) = (bench.head, &features.mouth);
    let (chin, lips) = (head.landmarks["chin"], head.landmarks["lip_lower"]);
    let along = (chin - hinge).with_x(0.0).normalize_or(Vec3::Z);
    let depth = (lips.y - chin.y).max(0.1 * head.spacing);
    let eyes = features.eyes[0].centre.y.min(features.eyes[1].centre.y);
    let layout = Layout { hinge, chin, lips, depth, eyes, under: Vec3::X.cross(along), spacing: head.spacing };
    let corners = SHOULDER / 2.0 + bench.plan.spec.bones.jaw.corners * (1.0 - SHOULDER);
    let on_lip = |point: usize| corners.lerp(f32::from(mouth.side[point] <= 0.0), oval(mouth.across[point]));
    // A shoulder or an arm may be as high as the chin, but it is far from the lips along the skin.
    let is_body = |point: usize| mouth.distance[point] > BODY * hinge.distance(chin);
    let field = head.skin.smooth(|point| {
        let at = head.points()[point];
        if !head.skin.has(point) {
            (Pull::Pinned, [0.0])
        } else if mouth.distance[point] == 0.0 {
            (Pull::Pinned, [on_lip(point)])
        } else if mouth.inside[point]
            && mouth.distance[point] < LIP * mouth.half_width
            && mouth.across[point].abs() < 1.0
        {
            // The back of a lip goes with its edge, or the lip would open as a wedge.
            let hold = bump(mouth.distance[point] / (LIP * mouth.half_width)) * (1.0 - mouth.across[point].powi(2));
            (Pull::Within(LIP_GRIP * head.spacing / hold.max(0.01)), [on_lip(point)])
        } else if mouth.inside[point] {
            // The cheeks' lining lies beside the teeth too, but must be free to stretch between the rows.
            let is_deep = mouth.side[point].abs() > 0.7 && mouth.distance[point] > 0.5 * mouth.half_width;
            let own_row = if mouth.side[point] > 0.0 { 0.0 } else { 1.0 };
            let held = is_deep && row_near(teeth, at, NEAR_TEETH * head.spacing) == Some(own_row);
            (if held { Pull::Within(GRIP * head.spacing) } else { Pull::Free }, [own_row])
        } else if layout.is_skull(at) || layout.is_neck(at) || is_body(point) {
            (Pull::Pinned, [0.0])
        } else {
            let grip = layout.on_bone(at);
            if grip > 0.01 { (Pull::Within(GRIP * head.spacing / grip), [1.0]) } else { (Pull::Free, [0.0]) }
        }
    })?;
    Ok(field.into_iter().map(|[weight]| ease(weight)).collect())
}

/// How far the lips part at a place across the mouth, so that they open into an oval.
fn oval(across: f32) -> f32 {
    (1.0 - across * across).max(0.0).powf(0.62)
}

/// A straight line with rounded ends. It levels the weight off where it meets 0 and 1, so that no crease marks the place.
fn ease(weight: f32) -> f32 {
    let from_end = weight.min(1.0 - weight).max(0.0);
    let eased = if from_end < SHOULDER { from_end * from_end / (2.0 * SHOULDER) } else { from_end - SHOULDER / 2.0 }
        / (1.0 - SHOULDER);
    if weight < 0.5 { eased } else { 1.0 - eased }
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
