//! Tells apart the pieces in the mouth: teeth, gums and tongue.

use glam::Vec3;

use super::parts::Layout;
use super::scene::{Island, Stated, bounds};
use crate::anatomy::{Doubt, sort_teeth};
use crate::rig::Role;

impl Layout<'_> {
    /// `pieces` are those that lie in the mouth. What they do not give is sought in the `skin` that lines it.
    pub(super) fn sort_mouth(&self, pieces: &[&Island], skin: &Island, roles: &mut [Role], doubts: &mut Vec<Doubt>) {
        let is_left_to_us = pieces.iter().all(|piece| piece.stated == Stated::Nothing);
        let mut doubt = |about: &str, why: &str| {
            doubts.extend(is_left_to_us.then(|| Doubt { about: about.into(), why: why.into() }));
        };
        let (tongues, others): (Vec<&Island>, Vec<&Island>) = pieces.iter().partition(|piece| self.is_tongue(piece));
        let skin = if skin.stated == Stated::Nothing { &skin.triangles[..] } else { &[] };
        if others.is_empty() && self.sort_arches(skin, roles) {
            doubt("teeth", "they are one surface with the skin, and were cut from it at the gums");
        }
        let mut tongue: Vec<u32> = tongues.iter().flat_map(|piece| piece.points.clone()).collect();
        if tongue.is_empty() {
            tongue = self.joined_tongue(others.iter().map(|piece| &piece.triangles[..]).chain([skin]));
            if tongue.iter().any(|&point| roles[point as usize] == Role::Skin)
                && others.iter().all(|piece| !piece.points.contains(&tongue[0]))
            {
                doubt("tongue", "it is one surface with the skin, and was cut from it at its root");
            }
        }
        tongue.iter().for_each(|&point| roles[point as usize] = Role::Tongue);

        let rest = pieces.iter().map(|piece| piece.points.iter().map(|&point| point as usize));
        let rest = rest.map(|points| points.filter(|&point| roles[point] != Role::Tongue).collect::<Vec<_>>());
        let rest: Vec<Vec<usize>> = rest.filter(|points| !points.is_empty()).collect();
        let positions: Vec<Vec<Vec3>> =
            rest.iter().map(|piece| piece.iter().map(|&p| self.points[p]).collect()).collect();
        let mut rows = if rest.len() > 1 { sort_teeth(&positions, 1.0) } else { vec![Role::Lining; rest.len()] };
        let levels: Vec<f32> = positions.iter().map(|piece| self.front_level(piece)).collect();
        if let Some(row) = only_row(&levels).filter(|_| !positions.iter().any(|piece| self.spans_both_rows(piece))) {
            rows.fill(row);
        }
        // Lining goes by the teeth that it holds. With none to go by, it is itself the teeth.
        let is_one_piece = !rest.is_empty() && rows.iter().all(|&row| row == Role::Lining);
        if is_one_piece {
            doubt("teeth", "both rows are one piece, which was cut at the level of the lips");
        }
        for (piece, row) in rest.iter().zip(rows) {
            for &point in piece {
                let by_level = if self.points[point].y > self.lips.y { Role::TeethUpper } else { Role::TeethLower };
                roles[point] = if is_one_piece { by_level } else { row };
            }
        }
    }

    /// Whether a piece reaches further above the lips, and further below them, than a tooth's crown does.
    fn spans_both_rows(&self, piece: &[Vec3]) -> bool {
        const CROWN: f32 = 0.13;

        let front = piece.iter().copied().filter(|at| at.z > self.lips.z - 0.5);
        let [low, high] = bounds(front).map(|corner| (corner.y - self.lips.y) / self.lips.y.abs());
        low < -CROWN && high > CROWN
    }

    /// How far the middle of a piece's front is over the lips, as a share of their distance under the eyes.
    fn front_level(&self, piece: &[Vec3]) -> f32 {
        const FRONT: f32 = 0.2;

        let tip = bounds(piece.iter().copied())[1].z;
        let [low, high] = bounds(piece.iter().copied().filter(|at| at.z > tip - FRONT));
        (low.y.midpoint(high.y) - self.lips.y) / self.lips.y.abs()
    }
}

/// The row that all the pieces belong to, if they are all on one side of the lips.
fn only_row(levels: &[f32]) -> Option<Role> {
    /// Upper incisors hang a little below the lips' parting, so a piece between these may be of either row.
    const EITHER: [f32; 2] = [-0.04, 0.02];

    match [levels.iter().any(|&level| level < EITHER[0]), levels.iter().any(|&level| level > EITHER[1])] {
        [false, true] => Some(Role::TeethUpper),
        [true, false] => Some(Role::TeethLower),
        _ => None,
    }
}
