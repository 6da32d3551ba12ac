//! `cross-side-weight`: a left joint moves vertices of the right side, or a right joint those of the left.

use std::collections::{BTreeMap, HashSet};

use super::body::{Body, vertices, worst};
use super::mirror::Mirror;
use super::stray_weight::{Bones, SHOWS_PULL_MM, pull_mm};
use super::web::Web;
use crate::check::audit::{Audit, Fault};
use crate::check::rules::{Method, Rule};
use crate::mesh::Surface;
use crate::rig::Severity;

pub(super) const RULE: Rule = Rule {
    name: "cross-side-weight",
    // With the legs a stride apart, this much of the other one's motion is some 5 mm at the thigh.
    limit: 2.0,
    unit: "%",
    help: "give that weight to the joint of the vertices' own side, or mirror the weights from the sound side",
    method: Method::Audit(look),
};

/// A vertex nearer than this to the middle is on neither side.
const MIDDLE_MM: f32 = 5.0;
/// Weight fades out over the middle of a chest, a crotch or a skirt. It may come this far along the surface, and
/// twice as far again as it is from the middle. Any further, and it has gone round a gap, as down the other thigh.
const FADE_MM: f32 = 60.0;
/// Weight is on the wrong side only if its mirror image would be this near its joint, or half as far as it is.
/// Otherwise it is stray.
const AT_HOME_MM: f32 = 200.0;

/// A joint, its twin, and the vertices that it should leave to that.
struct Crossing {
    joint: usize,
    twin: usize,
    vertices: Vec<usize>,
}

fn look(audit: &Audit<'_>) -> Result<Vec<Fault>, String> {
    let body = Body::new(audit)?;
    let (mirror, web) = (Mirror::new(&body)?, Web::new(&body));
    let faults = crossings(&body, &web, &mirror, audit.limit).into_iter().filter_map(|crossing| {
        let Crossing { joint, twin, vertices: found } = crossing;
        let vertex = worst(found.iter().copied(), |vertex| pull_mm(&body, vertex, joint))?;
        let value = 100.0 * found.iter().map(|&vertex| body.weight(vertex, joint)).fold(0.0, f32::max);
        let (name, twin, count) = (body.name(joint), body.name(twin), vertices(web.count(found.iter().copied())));
        let message = format!("`{name}` has up to {value:.0}% of {count} on the side of `{twin}`");
        let shows = pull_mm(&body, vertex, joint) > SHOWS_PULL_MM;
        Some(Fault { message, value, shows, site: name.into(), mark: body.mark(vertex, found), ..Fault::default() })
    });
    Ok(faults.collect())
}

/// The weights that this rule tells of, as joint and vertex.
pub(super) fn told(body: &Body<'_>, web: &Web<'_>) -> HashSet<(usize, usize)> {
    let logic = &body.rig.logic;
    let mirror = Mirror::new(body).ok().filter(|_| RULE.severity_in(logic) != Some(Severity::Off));
    let found = mirror.map_or(Vec::new(), |mirror| crossings(body, web, &mirror, RULE.limit_in(logic)));
    found.iter().flat_map(|crossing| crossing.vertices.iter().map(|&vertex| (crossing.joint, vertex))).collect()
}

fn crossings(body: &Body<'_>, web: &Web<'_>, mirror: &Mirror, limit_percent: f32) -> Vec<Crossing> {
    // For each joint of a pair that stands astride the middle, its twin and the sign of its own side.
    let mut twins = vec![None; body.joint_of.len()];
    for &[left, right] in &mirror.pairs {
        let [a, b] = [left, right].map(|joint| mirror.side(body.place(joint)) / body.mm);
        if a * b < 0.0 && (a - b).abs() > MIDDLE_MM {
            (twins[left], twins[right]) = (Some((right, a.signum())), Some((left, b.signum())));
        }
    }
    let beyond = |vertex: usize, sign: f32| -sign * mirror.side(body.points[vertex]) / body.mm;
    let bones = Bones::new(body);
    let mut suspects: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for vertex in body.weighted() {
        for (joint, _) in body.weights(vertex).filter(|(_, weight)| 100.0 * weight > limit_percent) {
            let at = body.points[vertex];
            if twins[joint].is_some_and(|(_, sign)| beyond(vertex, sign) > MIDDLE_MM)
                && bones.distance(joint, mirror.image(at)) < (0.5 * bones.distance(joint, at)).max(AT_HOME_MM * body.mm)
            {
                suspects.entry(joint).or_default().push(vertex);
            }
        }
    }
    if suspects.is_empty() {
        return Vec::new();
    }

    let weld = &web.weld;
    let surface = Surface::new(weld.gather(&body.points), weld.triangles.clone());
    let crossing = |(joint, mut vertices): (usize, Vec<usize>)| {
        let (twin, sign) = twins[joint]?;
        let own: Vec<usize> = body.weighted().filter(|&vertex| body.weight(vertex, joint) > 0.0).collect();
        let home: Vec<usize> = own.iter().copied().filter(|&vertex| beyond(vertex, sign) <= MIDDLE_MM).collect();
        let mut tolls = vec![f32::INFINITY; weld.vertex_of.len()];
        own.iter().for_each(|&vertex| tolls[weld.point_of[vertex] as usize] = 1.0 / body.mm);
        let sources: Vec<u32> = home.iter().map(|&vertex| weld.point_of[vertex]).collect();
        let ways = surface.distances(&sources, |point| tolls[point]);
        vertices.retain(|&vertex| {
            let (way, beyond) = (ways[weld.point_of[vertex] as usize], beyond(vertex, sign));
            // A strap or a sword that reaches over from the joint's own side is meant to.
            if web.is_rigid(vertex) {
                return way.is_infinite();
            }
            let outweighs = beyond > FADE_MM && body.weight(vertex, joint) > 0.5;
            outweighs || way > FADE_MM + 2.0 * beyond
        });
        (!vertices.is_empty()).then_some(Crossing { joint, twin, vertices })
    };
    suspects.into_iter().filter_map(crossing).collect()
}
