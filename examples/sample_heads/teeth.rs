//! The teeth, each arch one scalloped band with its gum, and the tongue.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3, vec2, vec3};

use crate::curve::{bell, ease, lerp, steps};
use crate::face::Face;
use crate::lips::LINING_DEPTH;
use crate::mesh::{Mesh, rgb};

const ENAMEL: u32 = 0xf8f3e6;
const GUM: u32 = 0xcf6f72;
const TONGUE: u32 = 0xc95d63;
/// From the inside of the lips to the upper teeth.
const LIP_CLEARANCE: f32 = 1.3;
/// How far the upper teeth reach below the lip line, and the lower teeth above that.
const UPPER_EDGE: f32 = 2.2;
const OVERBITE: f32 = 1.3;
/// The width of the upper arch, as a share of the mouth's.
const ARCH_WIDTH: f32 = 1.1;
/// How far the lower arch lies inside the upper.
const OVERJET: f32 = 2.4;
/// Where the loops of one tooth lie across it, and how near each is to the gap between teeth.
const ACROSS_TOOTH: [(f32, f32); 4] = [(0.0, 1.0), (0.12, 0.3), (0.5, 0.0), (0.88, 0.3)];

pub struct Arch {
    /// The angle round the arch at which each tooth ends.
    teeth: &'static [f32],
    /// 1 if the roots point up, -1 if down.
    rootward: f32,
    edge: f32,
    inset: f32,
    /// The height of a crown, as a share of the mouth's half width.
    crown: f32,
    /// How far the band leans in for each millimetre towards the roots.
    lean: f32,
}

pub const UPPER: Arch = Arch {
    teeth: &[0.33, 0.6, 0.84, 1.08, 1.32, 1.6],
    rootward: 1.0,
    edge: -UPPER_EDGE,
    inset: 0.0,
    crown: 0.45,
    lean: 0.1,
};
pub const LOWER: Arch = Arch {
    teeth: &[0.26, 0.52, 0.78, 1.04, 1.31, 1.6],
    rootward: -1.0,
    edge: OVERBITE - UPPER_EDGE,
    inset: OVERJET,
    crown: 0.28,
    lean: 0.25,
};

/// A point `inset` inside the face of the upper teeth, `angle` round from the front, at the height of the lip line.
fn horseshoe(face: &Face, angle: f32, inset: f32) -> Vec3 {
    let lips = &face.lips;
    let radii = vec2(ARCH_WIDTH, 1.18) * lips.half_width;
    let front = face.depth(vec2(0.0, lips.height)) - LINING_DEPTH - LIP_CLEARANCE;
    let at = Vec2::from(angle.sin_cos()) * (radii - inset);
    vec3(at.x, lips.height, front - radii.y + at.y)
}

impl Arch {
    pub fn mesh(&self, face: &Face) -> Mesh {
        let mut left = Vec::new();
        let mut start = 0.0;
        for &end in self.teeth {
            left.extend(ACROSS_TOOTH.map(|(t, gap)| (lerp(start, end, t), gap)));
            start = end;
        }
        left.push((start, 1.0));
        let right = left.iter().skip(1).rev().map(|&(angle, gap)| (-angle, gap));
        Mesh::tube(right.chain(left.iter().copied()).map(|(angle, gap)| self.section(face, angle, gap)))
    }

    fn section(&self, face: &Face, angle: f32, gap: f32) -> Vec<(Vec3, Vec3)> {
        let back = ease(0.5, 1.5, angle.abs());
        let crown = self.crown * face.lips.half_width * lerp(1.0, 0.85, back);
        let (edge, neck, root) = (0.45 * gap, crown * (1.0 - 0.22 * gap), crown + 2.4);
        let (groove, thickness) = (0.3 * gap, lerp(1.7, 5.0, back));
        let dim = lerp(1.0, 0.7, back);
        let (enamel, gum) = (rgb(ENAMEL) * dim * (1.0 - 0.36 * gap * gap), rgb(GUM) * dim);
        // (height towards the root, depth into the arch, colour), up the front and down the back.
        let section = [
            (edge, groove + 0.45, enamel),
            (edge + 0.6, groove, enamel),
            (edge + 1.0, groove, enamel),
            (neck - 0.3, groove, enamel),
            (neck, groove - 0.1, gum),
            (root, 0.4, gum),
            (root, thickness + 2.5, gum * 0.8),
            (neck - 0.5, thickness + 0.8, enamel),
            (edge + 0.1, thickness, enamel),
        ];
        // The biting edge rises towards the back, following the curve of a smile.
        let bite = self.edge + 2.6 * ease(0.0, 1.3, angle.abs());
        let vertex = |(height, depth, colour): (f32, f32, Vec3)| {
            let point = horseshoe(face, angle, self.inset + depth + self.lean * height);
            (point + Vec3::Y * (bite + self.rootward * height), colour)
        };
        section.map(vertex).to_vec()
    }
}

pub fn tongue(face: &Face) -> Mesh {
    const SIDES: usize = 16;
    let tip = horseshoe(face, 0.0, OVERJET + 6.0) - Vec3::Y * 5.0;
    let (half_width, length) = (ARCH_WIDTH * face.lips.half_width - OVERJET - 7.5, 1.45 * face.lips.half_width);
    Mesh::tube(steps(12).map(|t| {
        let polar = lerp(0.12, PI - 0.2, t);
        let back = (1.0 - polar.cos()) / 2.0;
        let girth = polar.sin().powf(0.85);
        let vertex = |side: usize| {
            let (across, up) = (side as f32 / SIDES as f32 * TAU).sin_cos();
            let furrow = bell(across, 0.25) * up.max(0.0);
            let height = (4.2 * up - 0.9 * furrow) * girth + 1.5 * (back * PI).sin();
            let colour = rgb(TONGUE) * (1.0 - 0.2 * furrow) * lerp(1.0, 0.25, ease(0.2, 1.0, back));
            (tip + vec3(across * half_width * girth, height, -back * length), colour)
        };
        (0..SIDES).map(vertex).collect()
    }))
}
