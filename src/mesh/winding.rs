//! Which way the triangles of a surface face.

use glam::{DVec3, Vec3};

use super::Weld;
use super::facets::sides;

/// Of [`outwardness`]. A flat sheet has none either way.
const CLEARLY: f64 = 0.05;

/// Turns over the triangles that are wound against most of their connected piece. A piece that is split about evenly,
/// as a half and its mirror image are, is made to face outward.
pub(super) fn agree(points: &[Vec3], triangles: &mut [[u32; 3]]) {
    /// So small a share of a piece is the mistake, even if the rest faces inward, as the lining of a mouth does.
    const FEW: f32 = 0.25;

    // Across each side, the neighbour and whether it is wound the other way. Three faces at one edge say nothing.
    let mut across = vec![None; 3 * triangles.len()];
    for edge in sides(triangles.iter().copied()).chunk_by(|a, b| a.0 == b.0) {
        if let [(_, a), (_, b)] = *edge {
            let [a, b] = [a as usize, b as usize];
            let differs = triangles.as_flattened()[a] == triangles.as_flattened()[b];
            (across[a], across[b]) = (Some((b / 3, differs)), Some((a / 3, differs)));
        }
    }
    let mut is_met = vec![false; triangles.len()];
    for seed in 0..triangles.len() {
        if std::mem::replace(&mut is_met[seed], true) {
            continue;
        }
        // Each triangle of the piece, and whether it is wound against the first.
        let (mut piece, mut next) = (vec![(seed, false)], 0);
        while let Some(&(triangle, is_against)) = piece.get(next) {
            for &(other, differs) in across[3 * triangle..][..3].iter().flatten() {
                if !std::mem::replace(&mut is_met[other], true) {
                    piece.push((other, is_against != differs));
                }
            }
            next += 1;
        }
        let against = piece.iter().filter(|(_, is_against)| *is_against).count() as f32 / piece.len() as f32;
        let as_first =
            piece.iter().map(|&(t, is_against)| if is_against { turned(triangles[t]) } else { triangles[t] });
        let is_first_wrong =
            if against.min(1.0 - against) < FEW { against > 0.5 } else { outwardness(points, as_first) < 0.0 };
        for (triangle, _) in piece.into_iter().filter(|&(_, is_against)| is_against != is_first_wrong) {
            triangles[triangle] = turned(triangles[triangle]);
        }
    }
}

/// Whether some triangles clearly face towards their own middle.
pub(crate) fn is_inside_out(points: &[Vec3], triangles: &[[u32; 3]]) -> bool {
    outwardness(points, triangles.iter().copied()) < -CLEARLY
}

impl Weld {
    /// Whether the connected piece with the most area is inside out.
    pub fn is_inside_out(&self, points: &[Vec3]) -> bool {
        let area = |triangles: &[[u32; 3]]| {
            let corners = triangles.iter().map(|triangle| triangle.map(|point| points[point as usize]));
            corners.map(|[a, b, c]| (b - a).cross(c - a).length()).sum::<f32>()
        };
        let (_, own) = self.sort_into(&self.islands(), &self.triangles);
        let pieces = own.into_iter().map(|triangles| (area(&triangles), triangles));
        pieces.max_by(|a, b| a.0.total_cmp(&b.0)).is_some_and(|(_, triangles)| is_inside_out(points, &triangles))
    }

    /// Turns over each connected piece that is inside out. If most are, all are turned: a flat or hollow piece does not
    /// show which way it should face.
    pub fn turn_outward(&mut self, points: &[Vec3]) {
        let (island_of, own) = self.sort_into(&self.islands(), &self.triangles);
        let ways: Vec<f64> = own.iter().map(|triangles| outwardness(points, triangles.iter().copied())).collect();
        let [inward, outward] = [-1.0, 1.0].map(|sign| ways.iter().filter(|&way| sign * way > CLEARLY).count());
        let is_wrong = |triangle: &[u32; 3]| inward > outward || ways[island_of[triangle[0] as usize]] < -CLEARLY;
        self.triangles.iter_mut().filter(|own| is_wrong(own)).for_each(|triangle| *triangle = turned(*triangle));
    }
}

fn turned([a, b, c]: [u32; 3]) -> [u32; 3] {
    [a, c, b]
}

/// How squarely some triangles face away from their middle: 1 for a ball, and -1 for one that is inside out.
fn outwardness(points: &[Vec3], triangles: impl Iterator<Item = [u32; 3]> + Clone) -> f64 {
    let facets = triangles.map(|triangle| {
        let [a, b, c] = triangle.map(|point| points[point as usize].as_dvec3());
        ((a + b + c) / 3.0, (b - a).cross(c - a))
    });
    let add =
        |(sum, area): (DVec3, f64), (at, normal): (DVec3, DVec3)| (sum + at * normal.length(), area + normal.length());
    let (sum, area) = facets.clone().fold((DVec3::ZERO, f64::MIN_POSITIVE), add);
    let (outward, most) = facets.fold((0.0, f64::MIN_POSITIVE), |(outward, most), (at, normal)| {
        let offset = at - sum / area;
        (outward + normal.dot(offset), most + normal.length() * offset.length())
    });
    outward / most
}

/// -1 if a vertex with the normal `own` is on the back of the welded surface, whose normal is `welded`, and otherwise 1.
pub(crate) fn facing(own: Vec3, welded: Vec3) -> f32 {
    /// At a sharp crease the two may be over a right angle apart.
    const OPPOSED: f32 = -0.7;

    if own.dot(welded) < OPPOSED { -1.0 } else { 1.0 }
}
