//! `bind-not-rest`: a joint does not rest where the mesh was bound to it, so the skin is deformed before any clip plays.
//!
//! Joints are held against each other and not against the identity, since exporters and quantizers put one transform
//! into all of a skin's inverse bind matrices.

use std::collections::BTreeMap;

use glam::Affine3A;

use super::body::{Body, and_below, worst};
use super::scaled_joint;
use crate::check::audit::{Audit, Fault};
use crate::check::rules::{Method, Rule};
use crate::rig::Severity;

pub(super) const RULE: Rule = Rule {
    name: "bind-not-rest",
    // Rounding along a chain of joints comes to a hundredth of this.
    limit: 1.0,
    unit: "mm",
    help: "export with the skeleton in its bind pose, or apply the pose as the rest pose and bind again",
    method: Method::Audit(look),
};

/// A joint that is only turned is posed, which engines play rightly. One that is this far out of its socket dents
/// the skin in every pose.
const SHOWS_SHIFT_MM: f32 = 3.0;
/// How many joints may each stand for the whole skin. Each is tried on all, and a face may have hundreds side by side.
const MOST_CANDIDATES: usize = 8;

/// A joint as one skin binds it.
struct Bound {
    /// From bind space to rest.
    matrix: Affine3A,
    vertices: Vec<usize>,
}

/// The joints of one skin that have weight.
type Skin = BTreeMap<usize, Bound>;

fn look(audit: &Audit<'_>) -> Result<Vec<Fault>, String> {
    let body = Body::new(audit)?;
    let mut skins: BTreeMap<Option<usize>, Skin> = BTreeMap::new();
    for vertex in body.weighted() {
        let skin = skins.entry(body.skin_of(vertex)).or_default();
        for (bone, _) in body.rig.influences[vertex].iter() {
            let bound = || Bound { matrix: body.matrices[bone], vertices: Vec::new() };
            skin.entry(body.joint_of[bone]).or_insert_with(bound).vertices.push(vertex);
        }
    }
    let mut faults: BTreeMap<usize, Fault> = BTreeMap::new();
    for (joint, fault) in skins.values().flat_map(|skin| faults_of(&body, skin, audit.limit)) {
        if faults.get(&joint).is_none_or(|other| other.value < fault.value) {
            faults.insert(joint, fault);
        }
    }
    // Meshes each use some of the joints, so one may first meet a fault further down than another does.
    let (logic, rule) = (&body.rig.logic, &scaled_joint::RULE);
    let causes: Vec<usize> = faults.keys().copied().collect();
    if rule.severity_in(logic) != Some(Severity::Off) {
        for (joint, _) in scaled_joint::scaled(&body, rule.limit_in(logic)) {
            faults.remove(&joint);
        }
    }
    faults.retain(|&joint, _| !body.lineage(joint).skip(1).any(|above| causes.binary_search(&above).is_ok()));
    Ok(faults.into_values().collect())
}

/// A fault for the first joint of each branch that is off.
fn faults_of(body: &Body<'_>, skin: &Skin, limit_mm: f32) -> Vec<(usize, Fault)> {
    // The vertex that a joint puts furthest from where another matrix would, and how far.
    let off = |bound: &Bound, other: Affine3A| {
        let apart = |&vertex: &usize| {
            let at = body.rig.model.positions[vertex];
            (vertex, bound.matrix.transform_point3(at).distance(other.transform_point3(at)) / body.mm)
        };
        worst(bound.vertices.iter().map(apart), |(_, mm)| mm).unwrap_or_default()
    };
    let above = |joint: usize| body.lineage(joint).skip(1).find(|above| skin.contains_key(above));
    // The skin's own transform is what most of its first joints, and of the joints just under those, agree on.
    let firsts: Vec<&Bound> =
        skin.iter().filter(|(joint, _)| above(**joint).and_then(above).is_none()).map(|(_, bound)| bound).collect();
    let votes = |bound: &Bound| firsts.iter().filter(|other| off(other, bound.matrix).1 <= limit_mm).count();
    let candidates = firsts.iter().take(MOST_CANDIDATES).map(|bound| (bound.matrix, votes(bound)));
    let Some((agreed, _)) = worst(candidates, |(_, votes)| votes as f32) else { return Vec::new() };

    let mut branches: BTreeMap<usize, Vec<(usize, f32)>> = BTreeMap::new();
    let mut first_of = BTreeMap::new();
    for (&joint, bound) in skin {
        let (vertex, mm) = off(bound, agreed);
        if mm > limit_mm {
            let first = above(joint).and_then(|above| first_of.get(&above).copied()).unwrap_or(joint);
            first_of.insert(joint, first);
            branches.entry(first).or_default().push((vertex, mm));
        }
    }
    let fault = |(joint, found): (usize, Vec<(usize, f32)>)| {
        let (vertex, value) = worst(found.iter().copied(), |(_, mm)| mm)?;
        // With joints of no weight in between, it may be one of those that is turned.
        let between = body.lineage(joint).take_while(|&own| Some(own) != above(joint));
        let shift = |own: usize| {
            let at = body.place(own);
            (skin[&joint].matrix * agreed.inverse()).transform_point3(at).distance(at) / body.mm
        };
        let shift = between.map(shift).fold(f32::MAX, f32::min);
        let (name, below) = (body.name(joint), and_below(found.len() - 1));
        let how = if shift > limit_mm { "is not where it was bound" } else { "is turned from how it was bound" };
        let message = format!("at rest `{name}` {how}, which moves the skin by {value:.1} mm{below}");
        let (shows, mark) = (shift > SHOWS_SHIFT_MM, body.mark(vertex, skin[&joint].vertices.iter().copied()));
        Some((joint, Fault { message, value, shows, site: name.into(), mark, ..Fault::default() }))
    };
    branches.into_iter().filter_map(fault).collect()
}
