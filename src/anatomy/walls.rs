//! Where the lining of the mouth or of a socket lies just under the outer skin.
//!
//! The two are far apart along the surface, so a field that is smooth over it moves them differently, and one would
//! come through the other.

use super::Head;
use crate::mesh::{Anchor, Nearest};
use crate::numeric::{fall, smoothstep};

/// In eye spacings: a wall up to the first is thin, and one from the second has room to give. They are 2.5 and 6 mm.
const THICKNESS: [f32; 2] = [0.04, 0.095];
/// In half-widths, along the skin from the edge of each eye and of the mouth: a margin turns as one piece.
const MARGINS: [[f32; 2]; 3] = [[0.25, 0.5], [0.25, 0.5], [0.45, 0.8]];
/// In eye spacings: skin this far beyond a lining is looked at, so that a large triangle is not lost.
const BEYOND: f32 = 0.3;

pub(crate) struct Wall {
    /// A point of a lining.
    pub point: usize,
    /// The outer skin over it.
    pub front: Anchor,
    /// How much it must move as that does, up to 1.
    pub bond: f32,
}

pub(crate) fn thin_walls(head: &Head) -> Vec<Wall> {
    let Some(features) = &head.features else { return Vec::new() };
    let mut walls = Vec::new();
    for (opening, [from, to]) in features.openings().into_iter().zip(MARGINS) {
        let lining: Vec<usize> = head.skin.used().filter(|&point| opening.inside[point]).collect();
        let reach = lining.iter().map(|&point| head.points()[point].distance(opening.centre)).fold(0.0, f32::max);
        let is_near = |&point: &u32| {
            let distance = head.points()[point as usize].distance(opening.centre);
            distance < reach + BEYOND * head.spacing && head.is_outer_skin(point as usize)
        };
        let outer = head.skin.triangles.iter().copied().filter(|triangle| triangle.iter().all(is_near));
        let Some(outer) = Nearest::new(head.points(), outer) else { continue };
        for point in lining {
            let (front, thickness) = outer.to(head.points()[point]);
            let bond = fall(THICKNESS[0], THICKNESS[1], thickness / head.spacing)
                * smoothstep(from, to, opening.distance[point] / opening.half_width);
            // The other lip or lid may be the nearer one.
            let is_own = opening.side[point] * opening.side[front.points[0] as usize] > 0.0;
            walls.extend((bond > 0.0 && (is_own || opening.across[point].abs() > 1.0)).then_some(Wall {
                point,
                front,
                bond,
            }));
        }
    }
    walls
}
