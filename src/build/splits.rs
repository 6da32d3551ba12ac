//! Cuts a shape into pieces that add up to it.

use glam::Vec3;

use super::bench::Bench;
use super::deltas::{Deltas, Stage};
use super::regions::above;
use crate::numeric::smoothstep;
use crate::spec::{Side, Split};

impl Bench<'_> {
    /// For each piece, in the order of their suffixes, its share of every point. `feather` is in metres.
    pub fn shares(&self, splits: &[Split], feather: f32) -> Vec<Vec<f32>> {
        let count = self.head.roles.len();
        splits.iter().fold(vec![vec![1.0; count]], |pieces, &split| {
            let cut = |piece: usize| {
                let mut shares: Vec<f32> = (0..count).map(|point| self.share(split, piece, point, feather)).collect();
                self.back_walls(&mut shares);
                self.carry(&mut shares);
                shares
            };
            let cuts: Vec<Vec<f32>> = (0..split.suffixes().len()).map(cut).collect();
            let product = |piece: &Vec<f32>, cut: &Vec<f32>| piece.iter().zip(cut).map(|(a, b)| a * b).collect();
            pieces.iter().flat_map(|piece| cuts.iter().map(move |cut| product(piece, cut))).collect()
        })
    }

    fn share(&self, split: Split, piece: usize, point: usize, feather: f32) -> f32 {
        let x = self.head.points()[point].x - self.head.midline;
        let side = Side::BOTH[usize::from(x < 0.0)];
        let upper = match (split, self.features()) {
            (Split::Sides, _) | (_, None) => return self.share_of(Side::BOTH[piece % 2], point, feather),
            (Split::Thirds, _) => {
                let [inner, mid, outer] = self.thirds(side);
                let (past_inner, past_mid) = (smoothstep(inner, mid, x.abs()), smoothstep(mid, outer, x.abs()));
                return [1.0 - past_inner, past_inner * (1.0 - past_mid), past_inner * past_mid][piece];
            }
            (Split::Lips, Some(features)) => self.above_mouth(&features.mouth, point),
            (Split::Lids, Some(features)) => {
                let of_eye = |side: Side| {
                    self.share_of(side, point, 0.3 * self.head.spacing) * above(&features.lids[side as usize], point)
                };
                of_eye(Side::Left) + of_eye(Side::Right)
            }
        };
        [upper, 1.0 - upper][piece]
    }

    /// How far from the midline each third of a brow is whole: at its landmarks, or else over those of the eye.
    fn thirds(&self, side: Side) -> [f32; 3] {
        let mut least = 0.0;
        [["brow_inner", "eye_inner"], ["brow_mid", "eye_centre"], ["brow_outer", "eye_outer"]].map(|pairs| {
            let at = pairs.iter().find_map(|pair| self.head.landmarks.get(&side.of(pair)));
            least = at.map_or(0.0, |at| (at.x - self.head.midline).abs()).max(least + 0.01 * self.head.spacing);
            least
        })
    }
}

/// The deltas of each piece of a bind-space displacement. Their positions and their normals add up to the whole's.
pub(super) fn split(stage: &Stage<'_>, point_of: &[u32], moves: &[Vec3], shares: &[Vec<f32>]) -> Vec<Deltas> {
    let mut left_over = stage.deltas(moves);
    if shares.len() == 1 {
        return vec![left_over];
    }
    let piece =
        |shares: &Vec<f32>| stage.deltas(&moves.iter().zip(shares).map(|(&by, &share)| by * share).collect::<Vec<_>>());
    let mut pieces: Vec<Deltas> = shares.iter().map(piece).collect();
    // Each piece has the normals that suit it alone. Normals do not add, so the difference is shared out.
    pieces.iter().for_each(|piece| left_over.add_scaled(piece, -1.0));
    for (piece, shares) in pieces.iter_mut().zip(shares) {
        for ((normal, &extra), &point) in piece.normals.iter_mut().zip(&left_over.normals).zip(point_of) {
            *normal += extra * shares[point as usize];
        }
    }
    pieces
}
