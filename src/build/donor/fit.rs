//! Finds the place on the donor that each point of the head's skin stands for.
//!
//! A smooth warp lays the head's landmarks, lids and lips on the donor's. Rounds of closest points with less and less
//! stiffness then settle the skin between them, after Amberg, Romdhani and Vetter, "Optimal Step Nonrigid ICP
//! Algorithms for Surface Registration", 2007.

use glam::Vec3;
use rayon::prelude::*;

use super::Sitter;
use super::marks::warp;
use crate::anatomy::{Head, Opening, Profile};
use crate::diag::Result;
use crate::mesh::{Anchor, Nearest, Pull, Surface, smooth_normals};
use crate::numeric::{bump, smoothstep};

/// Within this many half-widths of an opening, along the skin, a point keeps to its own lip or lid.
const SIDED: f32 = 1.0;

pub(super) struct Fit {
    /// The head's skin, as far as a shape may move it.
    pub face: Surface,
    /// For each point, 1 on the face, falling to 0 at the skull and the neck.
    pub free: Vec<f32>,
    /// For each point of `face`.
    pub places: Vec<Option<Place>>,
    /// The size of the head's face, as a multiple of the donor's.
    pub scale: f32,
}

#[derive(Clone, Copy)]
pub(super) struct Place {
    pub anchor: Anchor,
    /// Where the fitted head has the point, in the donor's space.
    pub fitted: Vec3,
    /// 1 where the two skins lie together and face the same way, and 0 where the donor has nothing like it.
    pub trust: f32,
}

impl Fit {
    pub fn new(own: Sitter<'_>, donor: Sitter<'_>) -> Result<Self> {
        /// In eye spacings: the size of detail that each round leaves unfitted.
        const ROUNDS: [f32; 4] = [0.35, 0.15, 0.07, 0.03];
        /// And how loosely a point that has no place keeps to where it is.
        const LOOSE: f32 = 0.5;

        let free = freedom(own);
        let is_near = |triangle: &&[u32; 3]| triangle.iter().any(|&point| free[point as usize] > 0.0);
        let triangles = own.head.skin.triangles.iter().filter(is_near).copied().collect();
        let face = Surface::new(own.head.points().to_vec(), triangles);
        let (warped, scale) = warp(own, donor, &face)?;
        let (sheets, on_lids) = (Sheets::new(donor), lid_places(own, donor));
        let mut pins = lip_moves(own, donor, &warped);
        for (point, place) in on_lids.iter().enumerate() {
            pins[point] = place.map(|place| place.fitted - warped[point]).or(pins[point]);
        }
        let (mut fitted, mut places) = (warped.clone(), on_lids.clone());
        for stiffness in [LOOSE].into_iter().chain(ROUNDS) {
            let moves = face.smooth(|point| match (pins[point], places[point]) {
                (Some(by), _) => (Pull::Pinned, by.to_array()),
                (None, Some(Place { anchor, trust, .. })) if trust > 0.01 => {
                    let by = anchor.read(donor.head.points()) - warped[point];
                    (Pull::Within(stiffness * own.head.spacing / trust.sqrt()), by.to_array())
                }
                _ => (Pull::Within(LOOSE * own.head.spacing), (fitted[point] - warped[point]).to_array()),
            })?;
            fitted = warped.iter().zip(moves).map(|(&at, by)| at + Vec3::from_array(by)).collect();
            let normals = smooth_normals(&fitted, &face.triangles);
            let place = |point: usize| {
                let nearest = || sheets.place(own, point, fitted[point], normals[point]);
                on_lids[point].or_else(|| face.has(point).then(nearest).flatten())
            };
            places = (0..fitted.len()).into_par_iter().map(place).collect();
        }
        even_trust(&face, &mut places);
        Ok(Self { face, free, places, scale })
    }
}

/// Round a lip's edge the normals turn fast, and trust that went up and down with them would leave the edge ragged.
fn even_trust(face: &Surface, places: &mut [Option<Place>]) {
    const ROUNDS: usize = 3;

    for _ in 0..ROUNDS {
        let mean = |point: usize| {
            let around = || face.neighbours(point).chain([point]).filter_map(|other| places[other]);
            around().map(|place| place.trust).sum::<f32>() / around().count().max(1) as f32
        };
        let means: Vec<f32> = (0..places.len()).map(mean).collect();
        places
            .iter_mut()
            .zip(means)
            .filter_map(|(place, mean)| Some((place.as_mut()?, mean)))
            .for_each(|(p, mean)| p.trust = mean);
    }
}

/// For each point, how free it is to move.
fn freedom(own: Sitter<'_>) -> Vec<f32> {
    /// In eye spacings, where the skin starts to be held and where it is still: behind and above the eyes' centres,
    /// under the chin, and from the lips along the skin, which keeps out a hand that is held near the face.
    const BEHIND: [f32; 2] = [1.3, 2.0];
    const ABOVE: [f32; 2] = [1.2, 1.8];
    const UNDER: [f32; 2] = [0.7, 1.35];
    const ALONG: [f32; 2] = [4.0, 5.0];

    let (head, eyes) = (own.head, own.eyes[0].centre.midpoint(own.eyes[1].centre));
    let free = |(point, at): (usize, &Vec3)| {
        let nearest = own.openings().map(|opening| opening.distance[point]).into_iter().fold(f32::MAX, f32::min);
        let lengths = [(BEHIND, eyes.z - at.z), (ABOVE, at.y - eyes.y), (UNDER, own.chin().y - at.y), (ALONG, nearest)];
        let free = lengths.map(|([from, to], length)| smoothstep(to, from, length / head.spacing));
        if head.skin.has(point) { free.iter().product() } else { 0.0 }
    };
    head.points().iter().enumerate().map(free).collect()
}

/// For each point of the lips' edges, the way from where it is `warped` to the donor's edge. It is evened out along
/// the lip, since an edge hops between the loops of a mesh where they lie close, and no two meshes hop alike.
fn lip_moves(own: Sitter<'_>, donor: Sitter<'_>, warped: &[Vec3]) -> Vec<Option<Vec3>> {
    /// In half-widths of the mouth.
    const BLUR: f32 = 0.25;

    let (ours, theirs) = (own.mouth.edges(warped), donor.mouth.edges(donor.head.points()));
    let ways = Profile::from_fn(|half, station| theirs.0[half][station] - ours.0[half][station]).evened(BLUR);
    let mut moves = vec![None; warped.len()];
    for (half, chain) in own.mouth.chains.iter().enumerate() {
        chain.iter().for_each(|&point| moves[point as usize] = Some(ways.at(half, own.mouth.across[point as usize])));
    }
    moves
}

/// For each point of an edge of the lids, the place as far across the donor's.
fn lid_places(own: Sitter<'_>, donor: Sitter<'_>) -> Vec<Option<Place>> {
    let (mut places, points) = (vec![None; own.head.points().len()], donor.head.points());
    for (ours, theirs) in own.lids.into_iter().zip(donor.lids) {
        let edges = theirs.edges(points);
        for (half, chain) in ours.chains.iter().enumerate() {
            for &point in chain {
                let fitted = edges.at(half, ours.across[point as usize]);
                let anchor = Anchor::on_chain(&theirs.chains[half], points, fitted).0;
                places[point as usize] = Some(Place { anchor, fitted, trust: 1.0 });
            }
        }
    }
    places
}

/// The `wanted` triangles of the skin that are above (1) or below (-1) an opening, and near it or inside it.
pub(super) fn sheet(head: &Head, opening: &Opening, up: f32, wanted: impl Fn([usize; 3]) -> bool) -> Option<Nearest> {
    let belongs = |triangle: &[u32; 3]| {
        let points = triangle.map(|point| point as usize);
        points.iter().any(|&p| opening.inside[p] || opening.distance[p] < 2.5 * SIDED * opening.half_width)
            && points.iter().any(|&p| opening.side[p] * up > 0.0)
            && wanted(points)
    };
    Nearest::new(head.points(), head.skin.triangles.iter().copied().filter(belongs))
}

/// The donor's skin, in the parts that must not be taken for each other however near they lie.
struct Sheets {
    outer: Option<Nearest>,
    /// For each opening: outside and inside, each of the upper and of the lower lip or lid.
    near: [[[Option<Nearest>; 2]; 2]; 3],
    normals: Vec<Vec3>,
    spacing: f32,
}

impl Sheets {
    fn new(donor: Sitter<'_>) -> Self {
        /// In half-widths: this near an edge, where inside ends and outside begins is a matter of how it was traced.
        const EDGE: f32 = 0.1;

        let head = donor.head;
        let sheet = |opening: &Opening, inside: bool, up: f32| {
            sheet(head, opening, up, |triangle| {
                let is_on_edge = triangle.iter().any(|&point| opening.distance[point] < EDGE * opening.half_width);
                is_on_edge || triangle.iter().any(|&point| opening.inside[point]) == inside
            })
        };
        Self {
            outer: head.outer_skin(),
            near: donor.openings().map(|o| [false, true].map(|inside| [1.0, -1.0].map(|up| sheet(o, inside, up)))),
            normals: smooth_normals(head.points(), &head.skin.triangles),
            spacing: head.spacing,
        }
    }

    /// The nearest place of its own kind, for a point of the head that is `fitted` there with that `normal`.
    fn place(&self, own: Sitter<'_>, point: usize, fitted: Vec3, normal: Vec3) -> Option<Place> {
        /// In eye spacings: skin this far from the donor's is something that the donor lacks, such as a horn.
        const APART: f32 = 0.5;
        /// Beside a corner the two sides are one skin.
        const BESIDE: f32 = 0.15;

        let is_near = |(opening, _): &(&Opening, _)| {
            let is_sided = opening.side[point].abs() > BESIDE || opening.across[point].abs() < 1.0;
            opening.inside[point] || (is_sided && opening.distance[point] < SIDED * opening.half_width)
        };
        let near = own.openings().into_iter().zip(&self.near).find(is_near).and_then(|(opening, [outside, inside])| {
            let half = usize::from(opening.side[point] < 0.0);
            // A donor with no lining there lends the skin in front of it.
            inside[half].as_ref().filter(|_| opening.inside[point]).or(outside[half].as_ref())
        });
        let (anchor, distance) = near.or(self.outer.as_ref())?.to(fitted);
        let facing = smoothstep(-0.2, 0.5, anchor.read(&self.normals).normalize_or_zero().dot(normal));
        Some(Place { anchor, fitted, trust: facing * bump(distance / (APART * self.spacing)) })
    }
}
