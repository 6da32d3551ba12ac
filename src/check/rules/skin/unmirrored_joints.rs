//! `unmirrored-joints`: a left joint is not the mirror image of the right one, though the mesh round them is.

use std::collections::BTreeMap;

use glam::{Affine3A, Vec3};

use super::body::{Body, and_below};
use super::eye_pivot;
use super::mirror::Mirror;
use crate::check::audit::{Audit, Fault};
use crate::check::rules::{Method, Rule};

pub(super) const RULE: Rule = Rule {
    name: "unmirrored-joints",
    // Joints that were mirrored agree to a rounding, and those fitted to each side by a program to a few millimetres.
    limit: 5.0,
    unit: "mm",
    help: "mirror the joint from the sound side, and bind again",
    method: Method::Audit(look),
};

fn look(audit: &Audit<'_>) -> Result<Vec<Fault>, String> {
    let body = Body::new(audit)?;
    let mirror = Mirror::new(&body)?;
    let (unposed, middles) = unposed(&body);
    let miss = |places: [Vec3; 2]| (mirror.image(places[0]) - places[1]) / body.mm;
    // An eye belongs at the centre of its own eyeball, which another rule sees to.
    let eyes: Vec<usize> = eye_pivot::eyes(&body).iter().map(|eye| eye.joint).collect();
    let mut firsts: BTreeMap<usize, ([usize; 2], f32, usize)> = BTreeMap::new();
    for &pair in mirror.pairs.iter().filter(|pair| !pair.iter().all(|joint| eyes.contains(joint))) {
        // A pose at rest is no fault of the joints, and nor is following a mesh that is uneven itself.
        let bound = miss(pair.map(|joint| unposed[joint]));
        let mesh = middles[pair[0]].zip(middles[pair[1]]).map_or(Vec3::ZERO, |(left, right)| miss([left, right]));
        let misses = [miss(pair.map(|joint| body.place(joint))), bound, bound - mesh];
        let value = misses.map(Vec3::length).into_iter().fold(f32::MAX, f32::min);
        if value > audit.limit {
            let first = body.lineage(pair[0]).find(|above| firsts.contains_key(above)).unwrap_or(pair[0]);
            firsts.entry(first).and_modify(|(_, _, below)| *below += 1).or_insert((pair, value, 0));
        }
    }
    let faults = firsts.into_values().map(|(pair, value, below)| {
        let ([left, right], below) = (pair.map(|joint| body.name(joint)), and_below(below));
        let message = format!("`{left}` is {value:.1} mm from the mirror image of `{right}`{below}");
        Fault { message, value, site: left.into(), mark: body.mark_joint(pair[0]), ..Fault::default() }
    });
    Ok(faults.collect())
}

/// Where each joint would be if those above it were turned as they were bound, and the middle of what it moves there.
fn unposed(body: &Body<'_>) -> (Vec<Vec3>, Vec<Option<Vec3>>) {
    let mut places: Vec<Vec3> = (0..body.joint_of.len()).map(|joint| body.place(joint)).collect();
    // For each joint, from rest to how the nearest joint with weight was bound, with the first such left as it is.
    let mut backs = vec![Affine3A::IDENTITY; places.len()];
    let mut firsts: Vec<Option<usize>> = vec![None; places.len()];
    for joint in body.joints() {
        if let Some(parent) = body.parent(joint) {
            places[joint] = places[parent] + backs[parent].transform_vector3(body.place(joint) - body.place(parent));
            (backs[joint], firsts[joint]) = (backs[parent], firsts[parent]);
        }
        if body.holds[joint] {
            let first = *firsts[joint].get_or_insert(joint);
            let back = body.matrices[first] * body.matrices[joint].inverse();
            backs[joint] = if back.is_finite() { back } else { backs[joint] };
        }
    }
    let mut sums = vec![(Vec3::ZERO, 0.0); places.len()];
    for vertex in body.weighted() {
        for (bone, weight) in body.rig.influences[vertex].iter() {
            let joint = body.joint_of[bone];
            let at = (backs[joint] * body.matrices[bone]).transform_point3(body.rig.model.positions[vertex]);
            sums[joint] = (sums[joint].0 + at * weight, sums[joint].1 + weight);
        }
    }
    (places, sums.into_iter().map(|(sum, weight)| (weight > 0.0).then(|| sum / weight)).collect())
}
