//! The mouth or an eye, and where every point lies in relation to it.

use std::sync::LazyLock;

use glam::Vec3;

use super::Seal;
use super::rim::WRONG_ORDER;
use crate::diag::{Error, Result};
use crate::mesh::{Anchor, Pull, Surface, corner};
use crate::numeric::smoothstep;

/// How many evenly spaced places an edge is read at, from corner to corner.
pub(crate) const STATIONS: usize = 65;

/// Stands for the distance to skin that is not joined to the opening, in half-widths.
const FAR: f32 = 100.0;

pub(crate) struct Opening {
    /// Why it does not open, if it does not. Its chains are then only the points nearest to its landmarks' arcs.
    pub seal: Option<Seal>,
    /// The points of the upper and of the lower edge, from the corner at -X to that at +X.
    pub chains: [Vec<u32>; 2],
    /// Halfway between the corners.
    pub centre: Vec3,
    pub half_width: f32,
    /// From corner to corner, then up and forward at right angles to that.
    pub axes: [Vec3; 3],
    /// For each point, how far it lies along the first axis: -1 and 1 at the corners.
    pub across: Vec<f32>,
    /// For each point, how far across the place on the edge is that it lies out from.
    pub root: Vec<f32>,
    /// For each point, its distance from the edge along the skin.
    pub distance: Vec<f32>,
    /// For each point, from 1 well above the opening to -1 well below. It is smooth over the skin, and so jumps
    /// only across the opening, by less and less towards the corners.
    pub side: Vec<f32>,
    /// For each point, whether it lines the mouth or the socket.
    pub inside: Vec<bool>,
    pub(super) stations: [Vec<Anchor>; 2],
}

/// A value at each station of the upper and of the lower edge.
#[derive(Clone)]
pub(crate) struct Profile(pub [[Vec3; STATIONS]; 2]);

impl Profile {
    pub fn from_fn(value: impl Fn(usize, usize) -> Vec3) -> Self {
        Self([0, 1].map(|half| std::array::from_fn(|station| value(half, station))))
    }

    /// How far across the opening a station is.
    pub fn across(station: usize) -> f32 {
        2.0 * station as f32 / (STATIONS - 1) as f32 - 1.0
    }

    /// The value on the upper (0) or lower (1) edge. Beyond a corner it is the corner's.
    #[inline]
    pub fn at(&self, half: usize, across: f32) -> Vec3 {
        let place = (across.clamp(-1.0, 1.0) + 1.0) * 0.5 * (STATIONS - 1) as f32;
        let before = (place as u8).min(STATIONS as u8 - 2);
        let at = |station: u8| corner(&self.0[half], station.into());
        at(before).lerp(at(before + 1), place - f32::from(before)).into()
    }

    /// Blurred by `blur` in the middle, and less and less towards the corners, which stay as they are.
    pub fn evened(&self, blur: f32) -> Self {
        Self::from_fn(|half, station| {
            let across = Self::across(station);
            self.blurred(half, across, blur * (1.0 - across * across))
        })
    }

    /// The mean of [`Profile::at`] over a bell whose standard deviation is `blur`.
    pub fn blurred(&self, half: usize, across: f32, blur: f32) -> Vec3 {
        const TAPS: i16 = 10;
        const DEVIATIONS: f32 = 2.5;
        static BELL: LazyLock<Vec<[f32; 2]>> = LazyLock::new(|| {
            let places = (-TAPS..=TAPS).map(|tap| f32::from(tap) * DEVIATIONS / f32::from(TAPS));
            places.map(|x| [x, (-0.5 * x * x).exp()]).collect()
        });

        let taps = BELL.iter().map(|&[x, weight]| (self.at(half, across + x * blur), weight));
        let (sum, weight) = taps.fold((Vec3::ZERO, 0.0), |sum, (value, w)| (sum.0 + value * w, sum.1 + w));
        sum / weight
    }
}

impl Opening {
    /// `chains` share their ends, and have at least one point between them.
    pub fn new(skin: &Surface, chains: [Vec<u32>; 2]) -> Result<Self> {
        let points = &skin.points;
        let corner = |point: Option<&u32>| point.map_or(Vec3::ZERO, |&point| points[point as usize]);
        let (from, to) = (corner(chains[0].first()), corner(chains[0].last()));
        let along = (to - from).try_normalize().filter(|along| along.x > 0.0 && chains.iter().all(|c| c.len() > 2));
        let along = along.ok_or_else(|| Error::new(WRONG_ORDER))?;
        let up = Vec3::Y.reject_from_normalized(along).normalize_or(Vec3::Y);
        let (centre, half_width) = (from.midpoint(to), 0.5 * from.distance(to));
        let across: Vec<f32> = points.iter().map(|point| (point - centre).dot(along) / half_width).collect();
        let mut opening = Self {
            seal: None,
            stations: chains.each_ref().map(|chain| stations(chain, &across)),
            inside: lining(skin, &chains),
            chains,
            centre,
            half_width,
            axes: [along, up, along.cross(up)],
            across,
            root: Vec::new(),
            distance: Vec::new(),
            side: Vec::new(),
        };
        (opening.side, opening.distance, opening.root) =
            opening.fields(skin)?.into_iter().map(<(_, _, _)>::from).collect();
        Ok(opening)
    }

    /// Side, distance and root.
    ///
    /// The side is the sine of the angle in elliptic coordinates whose foci are the corners: the one smooth field
    /// that opens a slit into an oval.
    fn fields(&self, skin: &Surface) -> Result<Vec<[f32; 3]>> {
        /// In half-widths, at the edge and from a half-width away. It takes out the steps that distances along edges
        /// have, and the streaks that run out from where a chain moves from one loop of the mesh to the next.
        const SMOOTHING: [f32; 2] = [0.05, 0.25];
        /// Within this many half-widths, lips may overhang each other, so height does not tell them apart.
        const NEAR: f32 = 0.8;

        let from = self.chains.each_ref().map(|chain| skin.distances(&chain[1..chain.len() - 1], |_| 1.0));
        let distances = skin.distances(&self.chains.concat(), |_| 1.0);
        let edges = self.edges(&skin.points);
        skin.smooth(|point| {
            let (across, distance) = (self.across[point], distances[point].min(FAR * self.half_width));
            let parting = edges.at(0, across).midpoint(edges.at(1, across));
            let height = (skin.points[point] - parting).dot(self.axes[1]);
            let near = across.abs() < 1.0 && distance < NEAR * self.half_width;
            let is_upper = if near { from[0][point] < from[1][point] } else { height > 0.0 };
            let height = height.abs().min(distance) / self.half_width;
            let cosine = 0.5 * ((across + 1.0).hypot(height) - (across - 1.0).hypot(height));
            let side = (1.0 - cosine * cosine).max(0.0).sqrt() * if is_upper { 1.0 } else { -1.0 };
            let smoothing =
                SMOOTHING[0] * self.half_width + (SMOOTHING[1] - SMOOTHING[0]) * distance.min(self.half_width);
            let pull = if distance == 0.0 { Pull::Pinned } else { Pull::Within(smoothing) };
            let root = Anchor::on_chain(&self.chains[usize::from(!is_upper)], &skin.points, skin.points[point]).0;
            (pull, [side, distance, root.parts().map(|(point, share)| self.across[point] * share).sum()])
        })
    }

    /// Where the two edges are, in a pose.
    pub fn edges(&self, points: &[Vec3]) -> Profile {
        Profile::from_fn(|half, station| self.stations[half][station].read(points))
    }

    /// The angle of an offset above the forward axis, about the axis from corner to corner.
    pub fn elevation(&self, offset: Vec3) -> f32 {
        offset.dot(self.axes[1]).atan2(offset.dot(self.axes[2]))
    }

    /// How much a point belongs to the upper lip or lid: all or nothing on the edges, and a blend round the corners.
    pub fn upper_share(&self, point: usize) -> f32 {
        let on_edge = (1.0 - self.across[point].powi(2)).max(0.0).sqrt();
        let whole = on_edge.max((2.0 * self.distance[point] / self.half_width).min(0.7)).max(f32::EPSILON);
        smoothstep(-whole, whole, self.side[point])
    }

    /// Carries values on the edges out to a point: the upper edge's upward and the lower's downward, each times its
    /// `falloff` at the point's distance. They blur as they go, so the corners cast no creases.
    pub fn spread(&self, profile: &Profile, point: usize, falloff: impl Fn(usize, f32) -> f32) -> Vec3 {
        const BLUR_PER_DISTANCE: f32 = 0.45;

        let (distance, upper) = (self.distance[point] / self.half_width, self.upper_share(point));
        // The blur sets in gently, so that the whole thickness of a margin moves as its edge does.
        let blur = BLUR_PER_DISTANCE * distance * distance / (distance + 0.3);
        let weights = [upper * falloff(0, distance), (1.0 - upper) * falloff(1, distance)];
        let halves = weights.into_iter().enumerate().filter(|&(_, weight)| weight > 0.0);
        halves.map(|(half, weight)| profile.blurred(half, self.root[point], blur) * weight).sum()
    }
}

fn stations(chain: &[u32], across: &[f32]) -> Vec<Anchor> {
    let station = |station: usize| {
        let wanted = Profile::across(station);
        let spans = chain.windows(2).map(|pair| (pair, across[pair[0] as usize], across[pair[1] as usize]));
        let mut spans = spans.filter(|&(_, from, to)| from < wanted && wanted <= to && wanted.abs() < 1.0);
        // A chain may run past a corner and come back; the span nearest the middle is the true one.
        let span = if wanted < 0.0 { spans.next_back() } else { spans.next() };
        let corner = chain[if wanted < 0.0 { 0 } else { chain.len() - 1 }];
        span.map_or(Anchor::between(corner, corner, 0.0), |(pair, from, to)| {
            Anchor::between(pair[0], pair[1], (wanted - from) / (to - from))
        })
    };
    (0..STATIONS).map(station).collect()
}

/// The points that are nearer to the back of the edge than to its front. This holds even where the mouth has a
/// second way out, through the nose or the neck.
fn lining(skin: &Surface, chains: &[Vec<u32>; 2]) -> Vec<bool> {
    let ring: Vec<u32> = chains[0].iter().chain(chains[1].iter().rev().skip(1)).copied().collect();
    let mut next = vec![None; skin.points.len()];
    ring.windows(2).for_each(|pair| next[pair[0] as usize] = Some(pair[1]));
    let mut seeds = [Vec::new(), Vec::new()];
    for &[a, b, c] in &skin.triangles {
        for (from, to, apex) in [(a, b, c), (b, c, a), (c, a, b)].into_iter().filter(|t| next[t.2 as usize].is_none()) {
            seeds[0].extend((next[from as usize] == Some(to)).then_some(apex));
            seeds[1].extend((next[to as usize] == Some(from)).then_some(apex));
        }
    }
    let toll = |point: usize| if next[point].is_some() { f32::INFINITY } else { 1.0 };
    let [left, right] = seeds.map(|seeds| skin.distances(&seeds, toll));
    let nearer = |a: &[f32], b: &[f32]| -> Vec<bool> { a.iter().zip(b).map(|(a, b)| a < b).collect() };
    let area =
        |side: &Vec<bool>| side.iter().zip(&skin.areas).filter(|(is, _)| **is).map(|(_, area)| area).sum::<f32>();
    // The lining is the smaller side, whichever way the triangles wind.
    std::cmp::min_by(nearer(&left, &right), nearer(&right, &left), |a, b| area(a).total_cmp(&area(b)))
}
