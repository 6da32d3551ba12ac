//! Pieces of a scene that may be eyes, and the pairs that they make.

use std::collections::HashSet;

use glam::Vec3;
use rayon::prelude::*;

use super::scene::{Island, Scene, Stated};
use super::search::MOST_PIECES;
use crate::anatomy::eyeball::fit_ball;

/// A round piece: an eyeball, a shell or the front of one, or a flat or oval eye.
#[derive(Clone, Copy, Debug)]
pub(super) struct Round {
    pub island: usize,
    pub centre: Vec3,
    pub radius: f32,
    /// Whether it is enough of a sphere to turn in a socket.
    pub is_ball: bool,
}

impl Round {
    pub fn of(scene: &Scene<'_>, index: usize) -> Option<Self> {
        /// Its second length is at least this share of its first, and more nearly the same if it is a ball.
        const ROUND: [f32; 2] = [0.4, 0.75];
        /// A ball's mean distance from its sphere, and the least width of a cap, in radii.
        const ROUGH: f32 = 0.1;
        const NARROWEST: f32 = 0.9;
        /// How squarely its surface faces out from the centre. The rim of a pair of glasses lies on a sphere, but does not.
        const FACING: f32 = 0.78;

        let island: &Island = &scene.islands[index];
        let lengths = scene.spread(island).1;
        let (width, roundness) = (lengths.x.max(lengths.y), lengths.x.min(lengths.y) / lengths.x.max(lengths.y));
        if island.points.len() < 7 || !(ROUND[0]..=1.0).contains(&roundness) {
            return None;
        }
        let points = scene.weighted(island);
        let is_ball = |&(centre, radius): &(Vec3, f32)| {
            let off: f32 = points.iter().map(|&(at, area)| (at.distance(centre) - radius).abs() * area).sum();
            let outward = |triangle: &[u32; 3]| {
                let [a, b, c] = triangle.map(|point| scene.points[point as usize] - centre);
                0.5 * (b - a).cross(c - a).dot((a + b + c).normalize_or_zero()).abs()
            };
            let faces_out = island.triangles.iter().map(outward).sum::<f32>() > FACING * island.area;
            faces_out && roundness > ROUND[1] && off < ROUGH * radius * island.area && width > NARROWEST * radius
        };
        let ball = fit_ball(points.clone()).filter(is_ball);
        let (centre, radius) = ball.unwrap_or((island.centre, 0.5 * width));
        Some(Self { island: index, centre, radius, is_ball: ball.is_some() })
    }
}

/// Two like pieces, and a piece that lies against both.
pub(super) struct Pair {
    pub eyes: [Round; 2],
    pub skin: usize,
}

/// The likeliest pairs of eyes, balls first.
pub(super) fn pairs(scene: &Scene<'_>) -> Vec<Pair> {
    /// Eyes are this many of their radii apart: from touching, as a cartoon's do, to small beads. Ours are 5.
    const SPACING: std::ops::Range<f32> = 1.9..16.0;
    const USUAL: f32 = 4.5;
    /// Enough for a necklace, and a bound on the work for chain mail.
    const MOST_ROUNDS: usize = 600;
    const MOST_TRIED: usize = 200;
    const MOST_PAIRS: usize = 12;

    let islands: Vec<usize> = scene.candidates(Stated::Eye).collect();
    let mut rounds: Vec<Round> = islands.par_iter().filter_map(|&island| Round::of(scene, island)).collect();
    rounds.sort_by_key(|round| !round.is_ball);
    rounds.truncate(MOST_ROUNDS);
    let spacing = |[a, b]: &[Round; 2]| a.centre.distance(b.centre) / a.radius.midpoint(b.radius);
    let are_alike = |[a, b]: &[Round; 2]| {
        let ratios = [a.radius / b.radius, (scene.islands[a.island].area / scene.islands[b.island].area).sqrt()];
        a.is_ball == b.is_ball && ratios.iter().all(|ratio| ratio.ln().abs() < 0.12)
    };
    let all = rounds.iter().enumerate().flat_map(|(i, &a)| rounds[..i].iter().map(move |&b| [a, b]));
    let mut all: Vec<[Round; 2]> = all.filter(|eyes| are_alike(eyes) && SPACING.contains(&spacing(eyes))).collect();
    // Of a row of beads or teeth, many are alike. Of eyes, there are two.
    let mut partners = vec![0.0_f32; scene.islands.len()];
    all.iter().flatten().for_each(|round| partners[round.island] += 1.0);
    let oddness = |eyes: &[Round; 2]| {
        let crowd = partners[eyes[0].island].max(partners[eyes[1].island]).ln();
        0.3 * (spacing(eyes) / USUAL).ln().abs() + crowd + if eyes[0].is_ball { 0.0 } else { 100.0 }
    };
    all.sort_by(|a, b| oddness(a).total_cmp(&oddness(b)));

    let mut pairs: Vec<Pair> = Vec::new();
    for eyes in all.into_iter().take(MOST_TRIED) {
        let is_within = |pair: &Pair| {
            eyes.iter().all(|eye| pair.eyes.iter().any(|known| known.centre.distance(eye.centre) < 1.2 * known.radius))
        };
        if pairs.len() < MOST_PAIRS && !pairs.iter().any(is_within) {
            pairs.extend(skin_at(scene, eyes.map(|eye| eye.centre), eyes[0].radius).map(|skin| Pair { eyes, skin }));
        }
    }
    pairs
}

/// The centres of two like holes in a large piece, and that piece: the empty sockets of a head with no eyeballs.
pub(super) fn holes(scene: &Scene<'_>) -> Vec<([Vec3; 2], usize)> {
    /// An eye's opening is this many of its half-widths from the other.
    const SPACING: std::ops::Range<f32> = 2.5..8.0;
    const MOST_HOLES: usize = 24;

    let mut pairs = Vec::new();
    for skin in scene.candidates(Stated::Skin).take(MOST_PIECES) {
        let sides = scene.islands[skin].triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
        let all: HashSet<[u32; 2]> = sides.clone().collect();
        let open: Vec<[u32; 3]> = sides.filter(|&[a, b]| !all.contains(&[b, a])).map(|[a, b]| [a, b, b]).collect();
        let rims = scene.weld.islands_of(&open).into_iter().filter(|rim| rim.len() > 5).map(|rim| {
            let points = rim.iter().map(|&point| scene.points[point as usize]);
            let centre = points.clone().sum::<Vec3>() / rim.len() as f32;
            (centre, points.map(|at| at.distance(centre)).fold(0.0, f32::max))
        });
        let mut rims: Vec<(Vec3, f32)> = rims.collect();
        rims.sort_by(|a, b| b.1.total_cmp(&a.1));
        rims.truncate(MOST_HOLES);
        // In order of size, the two of a pair lie close together.
        let neighbours = (1..3).flat_map(|step| rims.iter().zip(rims.iter().skip(step)));
        let alike = neighbours.filter(|(a, b)| a.1 < 1.1 * b.1 && SPACING.contains(&(a.0.distance(b.0) / a.1)));
        pairs.extend(alike.map(|(a, b)| ([a.0, b.0], skin)));
    }
    pairs
}

/// The piece, larger than a face, that has the most area round the less covered of two eyes.
pub(super) fn skin_at(scene: &Scene<'_>, eyes: [Vec3; 2], radius: f32) -> Option<usize> {
    let spacing = eyes[0].distance(eyes[1]);
    let reach = (1.6 * radius).max(0.35 * spacing);
    let area_near = |&island: &usize| {
        let near = |eye: Vec3| {
            let points = scene.islands[island].points.iter().map(|&point| point as usize);
            points.filter(|&p| scene.points[p].distance(eye) < reach).map(|p| scene.areas[p]).sum::<f32>()
        };
        near(eyes[0]).min(near(eyes[1]))
    };
    let is_large = |&island: &usize| {
        let island = &scene.islands[island];
        island.area > 2.0 * spacing * spacing && island.centre.distance(eyes[0]) < island.reach + reach
    };
    let best = super::relief::highest(scene.candidates(Stated::Skin).filter(is_large), area_near);
    best.filter(|&(_, area)| area > 0.0).map(|(island, _)| island)
}
