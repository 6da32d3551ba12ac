//! `stray-weight`: an island of a joint's weight lies far from the joint and from all else that it moves.

use std::collections::{BTreeMap, HashSet};

use glam::Vec3;

use super::body::{Body, vertices, worst};
use super::cross_side_weight;
use super::web::Web;
use crate::check::audit::{Audit, Fault};
use crate::check::rules::{Method, Rule};
use crate::mesh::Sets;

pub(super) const RULE: Rule = Rule {
    name: "stray-weight",
    // Clothes, hair and teeth are islands too, but they lie nearer than this to the skin that they go with.
    limit: 50.0,
    unit: "mm",
    help: "take that joint's weight off those vertices, and normalise the rest",
    method: Method::Audit(look),
};

/// Less than this joins nothing up: automatic weights leave such traces all over.
const TRACE: f32 = 0.005;
/// Less weight than this, or than moves a vertex this far when its joint turns by 30 degrees, is not worth a repaint.
const LEAST_WEIGHT: f32 = 0.02;
const LEAST_PULL_MM: f32 = 1.0;
/// A spike this long shows.
pub(super) const SHOWS_PULL_MM: f32 = 5.0;
/// A loose part, or all that a joint moves, may be this many limits from it: a lid turns about the eye, a halo floats.
const LOOSE_LIMITS: f32 = 4.0;
/// On a coarse mesh, one vertex without the weight parts an island from the rest by this many edges.
const COARSE_EDGES: f32 = 2.0;
/// Distances are taken to one vertex in each cube of this size, which bounds the work on a dense mesh.
const CELL_MM: f32 = 8.0;

/// Connected vertices that a joint has weight on.
pub(super) struct Island {
    pub joint: usize,
    pub vertices: Vec<usize>,
    /// To the joint's bones, or to the nearest vertex that is rightly its own.
    gap: f32,
}

fn look(audit: &Audit<'_>) -> Result<Vec<Fault>, String> {
    let body = Body::new(audit)?;
    let web = Web::new(&body);
    let strays = strays(&body, &web, audit.limit, &cross_side_weight::told(&body, &web));
    let faults = strays.chunk_by(|a, b| a.joint == b.joint).filter_map(|islands| {
        let joint = islands[0].joint;
        let all = || islands.iter().flat_map(|island| island.vertices.iter().map(move |&vertex| (vertex, island)));
        let (vertex, island) = worst(all(), |(vertex, _)| pull_mm(&body, vertex, joint))?;
        let (name, value) = (body.name(joint), island.gap / body.mm);
        let message = format!(
            "`{name}` has up to {:.0}% of {}, {value:.0} mm from all else that it moves",
            100.0 * all().map(|(vertex, _)| body.weight(vertex, joint)).fold(0.0, f32::max),
            vertices(web.count(all().map(|(vertex, _)| vertex))),
        );
        let shows = pull_mm(&body, vertex, joint) > SHOWS_PULL_MM;
        let mark = body.mark(vertex, island.vertices.iter().copied());
        Some(Fault { message, value, shows, site: name.into(), mark, ..Fault::default() })
    });
    Ok(faults.collect())
}

/// How far a joint's weight may take a vertex when the joint turns by 30 degrees.
pub(super) fn pull_mm(body: &Body<'_>, vertex: usize, joint: usize) -> f32 {
    const CHORD: f32 = 0.518;

    CHORD * body.weight(vertex, joint) * body.points[vertex].distance(body.place(joint)) / body.mm
}

/// In the order of their joints. Weights that are `told` already, as joint and vertex, are left out.
pub(super) fn strays(body: &Body<'_>, web: &Web<'_>, limit_mm: f32, told: &HashSet<(usize, usize)>) -> Vec<Island> {
    let (bones, limit) = (Bones::new(body), limit_mm * body.mm);
    let mut strays = Vec::new();
    for (joint, islands) in islands(body, web, told) {
        let island = |vertices: Vec<usize>| {
            let gap =
                vertices.iter().map(|&vertex| bones.distance(joint, body.points[vertex])).fold(f32::MAX, f32::min);
            Island { joint, vertices, gap }
        };
        let mut left: Vec<Island> = islands.into_iter().map(island).collect();
        left.sort_by(|a, b| a.gap.total_cmp(&b.gap));
        for (rank, island) in left.iter_mut().enumerate().filter(|(_, island)| island.gap > limit) {
            let first = island.vertices[0];
            let is_loose = rank == 0 || web.sizes[web.shell_of[first] as usize] == island.vertices.len();
            if is_loose && (island.gap < LOOSE_LIMITS * limit || !bones.is_nearer_another(body, island)) {
                island.gap = 0.0;
            }
        }
        spread(body, &mut left, limit);
        let pulls =
            |&vertex: &usize| body.weight(vertex, joint) > LEAST_WEIGHT && pull_mm(body, vertex, joint) > LEAST_PULL_MM;
        left.retain(|island| island.vertices.iter().any(pulls));
        strays.extend(left);
    }
    if !strays.is_empty() {
        let lengths = web.edge_lengths(body);
        strays.retain(|island| island.vertices.iter().any(|&vertex| island.gap > COARSE_EDGES * lengths[vertex]));
    }
    strays
}

/// Takes out the islands within `limit`, then those within that of them, and so on.
fn spread(body: &Body<'_>, left: &mut Vec<Island>, limit: f32) {
    let mut cells = HashSet::new();
    loop {
        let near: Vec<Island> = left.extract_if(.., |island| island.gap <= limit).collect();
        if near.is_empty() || left.is_empty() {
            return;
        }
        let mut places: Vec<Vec3> = near.iter().flat_map(|island| &island.vertices).map(|&v| body.points[v]).collect();
        places.retain(|&at| cells.insert((at / (CELL_MM * body.mm)).floor().as_ivec3()));
        for island in left.iter_mut() {
            for &vertex in &island.vertices {
                let squared = places.iter().map(|at| at.distance_squared(body.points[vertex])).fold(f32::MAX, f32::min);
                island.gap = island.gap.min(squared.sqrt());
                if island.gap <= limit {
                    break;
                }
            }
        }
    }
}

/// For each joint, the vertices of each of its islands.
fn islands(body: &Body<'_>, web: &Web<'_>, told: &HashSet<(usize, usize)>) -> BTreeMap<usize, Vec<Vec<usize>>> {
    // Each of a vertex's four slots is a member.
    let slots = |vertex: usize| {
        let heavy = body.weights(vertex).zip(4 * vertex as u32..).filter(|((_, weight), _)| *weight > TRACE);
        heavy.map(|((joint, _), member)| (joint, member))
    };
    let mut sets = Sets::new(4 * body.points.len());
    for &[a, b] in &web.edges {
        for (joint, member) in slots(a) {
            slots(b).filter(|other| other.0 == joint).for_each(|(_, other)| sets.join(member, other));
        }
    }
    let mut found: BTreeMap<(usize, u32), Vec<usize>> = BTreeMap::new();
    for vertex in body.weighted() {
        for (joint, member) in slots(vertex).filter(|&(joint, _)| !told.contains(&(joint, vertex))) {
            found.entry((joint, sets.find(member))).or_default().push(vertex);
        }
    }
    let mut islands: BTreeMap<usize, Vec<Vec<usize>>> = BTreeMap::new();
    found.into_iter().for_each(|((joint, _), vertices)| islands.entry(joint).or_default().push(vertices));
    islands
}

/// For each joint, its own place and then those of its children.
pub(super) struct Bones(Vec<Vec<Vec3>>);

impl Bones {
    pub fn new(body: &Body<'_>) -> Self {
        let mut ends: Vec<Vec<Vec3>> = (0..body.joint_of.len()).map(|joint| vec![body.place(joint)]).collect();
        for joint in body.joints() {
            body.parent(joint).into_iter().for_each(|parent| ends[parent].push(body.place(joint)));
        }
        Self(ends)
    }

    /// From a point to the nearest line from a joint to one of its children.
    pub fn distance(&self, joint: usize, to: Vec3) -> f32 {
        let from = self.0[joint][0];
        let to_line = |&end: &Vec3| {
            let along = (to - from).dot(end - from) / from.distance_squared(end).max(f32::MIN_POSITIVE);
            to.distance(from.lerp(end, along.clamp(0.0, 1.0)))
        };
        self.0[joint].iter().map(to_line).fold(f32::MAX, f32::min)
    }

    /// Whether some other joint is less than half as far from an island as its own is.
    fn is_nearer_another(&self, body: &Body<'_>, island: &Island) -> bool {
        let points = island.vertices.iter().map(|&vertex| body.points[vertex]);
        worst(points, |at| -self.distance(island.joint, at)).is_some_and(|at| {
            body.joints().any(|joint| body.holds[joint] && self.distance(joint, at) < 0.5 * island.gap)
        })
    }
}
