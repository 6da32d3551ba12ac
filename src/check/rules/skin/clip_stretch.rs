//! `clip-stretch`: one of the model's own clips pulls the skin far out of shape.

use std::collections::BTreeMap;

use glam::Vec3;
use rayon::prelude::*;

use super::body::{Body, worst};
use super::hard_weight_edge::parts;
use super::web::{Web, across};
use crate::check::audit::{Audit, Fault};
use crate::check::rules::{Method, Rule};
use crate::eval::{Inputs, State, blend, skin_matrices};
use crate::import::Clip;

pub(super) const RULE: Rule = Rule {
    name: "clip-stretch",
    // The outside of a knee or a wrist that is bent right over grows by 100 to 170%.
    limit: 200.0,
    unit: "%",
    help: "look for a wrong key on that joint at that time, or spread its weights over more loops",
    method: Method::Audit(look),
};

/// A shorter edge counts as this long, since a sliver can grow many times over unseen.
const LEAST_EDGE_MM: f32 = 20.0;
/// A joint that only bends stretches the skin where the eye expects it to, and this much passes for a limb's web.
const SHOWS_BENT_PERCENT: f32 = 1000.0;
/// A joint is no longer only bent once it has this many times its size at rest, or has left its place by an edge.
const GROWN: f32 = 1.1;
/// A key that flings a joint to infinity reads as this.
const MOST_PERCENT: f32 = 1e9;
/// A clip with more keys is read at this many, evenly, and where each of its tracks is furthest from rest.
const MOST_KEYS: usize = 120;
/// A clip with fewer keys is read at this many even steps too, since a turn may be worst between two keys.
const LEAST_KEYS: usize = 16;

struct Edge {
    ends: [usize; 2],
    /// The joint that bends it, and the first one above that which has weight.
    joint: usize,
    root: usize,
    length: f32,
}

/// The worst that one clip does at one joint.
#[derive(Clone, Copy)]
struct Stretch {
    percent: f32,
    seconds: f32,
    vertex: usize,
    shows: bool,
}

fn look(audit: &Audit<'_>) -> Result<Vec<Fault>, String> {
    let body = Body::new(audit)?;
    let clips = body.document.map(Clip::all).transpose()?.filter(|clips| !clips.is_empty());
    let clips = clips.ok_or("the model has no clips of its own that move a joint")?;
    let roots: Vec<usize> = (0..body.joint_of.len())
        .map(|joint| body.lineage(joint).filter(|&above| body.holds[above]).last().unwrap_or(joint))
        .collect();
    let edge = |ends: [usize; 2]| {
        let joint = across(&body, ends)[1];
        Edge { ends, joint, root: roots[joint], length: body.points[ends[0]].distance(body.points[ends[1]]) }
    };
    let edges = Web::new(&body).sound_edges(&body);
    let edges: Vec<Edge> = edges.into_iter().filter(|&ends| !parts(&body, ends)).map(edge).collect();
    let played: Vec<_> = clips.par_iter().map(|clip| play(&body, &edges, clip, audit.limit)).collect();

    let mut by_joint: BTreeMap<usize, Vec<(&Clip, Stretch)>> = BTreeMap::new();
    for (clip, stretches) in clips.iter().zip(&played) {
        for (&joint, &stretch) in stretches {
            // A joint that is flung or blown up stretches the skin of those under it too.
            let first = body.lineage(joint).take_while(|above| stretches.contains_key(above)).last();
            by_joint.entry(first.unwrap_or(joint)).or_default().push((clip, stretch));
        }
    }
    let faults = by_joint.into_iter().filter_map(|(joint, found)| {
        let (clip, Stretch { percent, seconds, vertex, .. }) = worst(found.iter().copied(), |(_, own)| own.percent)?;
        let clips = found.chunk_by(|a, b| std::ptr::eq(a.0, b.0)).count();
        let others = if clips > 1 { format!(", the worst of {clips} clips") } else { String::new() };
        let (name, clip) = (body.name(joint), &clip.name);
        let message = format!("the skin at `{name}` stretches by {percent:.0}% at {seconds:.2} s of `{clip}`{others}");
        let (shows, mark) = (found.iter().any(|(_, own)| own.shows), body.mark(vertex, []));
        Some(Fault { message, value: percent, shows, site: name.into(), mark, ..Fault::default() })
    });
    Ok(faults.collect())
}

/// For each joint at which a clip passes the limit, the worst that it does.
fn play(body: &Body<'_>, edges: &[Edge], clip: &Clip, limit_percent: f32) -> BTreeMap<usize, Stretch> {
    let rig = body.rig;
    let mut state = State::new(rig, &Inputs::rest(&rig.logic));
    let (mut matrices, mut points, mut found) = (Vec::new(), Vec::<Vec3>::new(), BTreeMap::<usize, Stretch>::new());
    for seconds in times(clip, &state) {
        clip.play(seconds, &mut state.bones);
        skin_matrices(rig, &state, &mut matrices);
        matrices.iter_mut().for_each(|matrix| *matrix = body.from_rig * *matrix);
        let vertices = rig.model.positions.iter().zip(&rig.influences);
        points.clear();
        points.extend(vertices.map(|(&at, influences)| blend(&matrices, influences).transform_point3(at)));
        // A character that grows as a whole is not stretched.
        let sizes: Vec<f32> = (matrices.iter().zip(&body.matrices))
            .map(|(now, rest)| (now.matrix3.determinant() / rest.matrix3.determinant()).abs().cbrt().max(1.0))
            .collect();
        for &Edge { ends: [a, b], joint, root, length } in edges {
            let grown = points[a].distance(points[b]) / sizes[root] - length;
            let percent = (100.0 * grown / length.max(LEAST_EDGE_MM * body.mm)).clamp(0.0, MOST_PERCENT);
            if percent > limit_percent && found.get(&joint).is_none_or(|other| percent > other.percent) {
                let (now, rest) = (&state.bones[joint], &rig.bones[joint].rest);
                let above = rig.bones[joint].parent.map_or(body.from_scene, |parent| body.worlds[parent]);
                let shift = above.transform_vector3(now.translation - rest.translation).length();
                let is_bent = shift < LEAST_EDGE_MM * body.mm && (now.scale / rest.scale).max_element() < GROWN;
                let shows = !is_bent || percent > SHOWS_BENT_PERCENT;
                found.insert(joint, Stretch { percent, seconds, vertex: a, shows });
            }
        }
    }
    found
}

fn times(clip: &Clip, rest: &State) -> Vec<f32> {
    let keys = clip.keys();
    let mut times: Vec<f32> = keys.iter().copied().step_by(keys.len().div_ceil(MOST_KEYS)).collect();
    times.extend(clip.extremes(&rest.bones));
    if let [first, .., last] = keys[..]
        && keys.len() < LEAST_KEYS
    {
        times.extend((1..LEAST_KEYS).map(|step| first + (last - first) * step as f32 / LEAST_KEYS as f32));
    }
    times.sort_by(f32::total_cmp);
    times.dedup();
    times
}
