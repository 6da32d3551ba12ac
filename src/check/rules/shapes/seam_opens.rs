//! `seam-opens`: the copies of one vertex come apart.
//!
//! Exporters split vertices where UVs, normals or materials change. A tool that works after that moves each copy alone.

use std::collections::BTreeSet;

use glam::Vec3;

use super::cause::{FEW, merge};
use super::stage::Stage;
use super::trial::{self, Trial};
use crate::anatomy::Opening;
use crate::check::audit::{Audit, Fault};
use crate::check::rules::{Method, Rule};

pub(super) const RULE: Rule = Rule {
    name: "seam-opens",
    // A crack this wide is a line of pixels in a close-up. Quantized deltas differ by less.
    limit: 0.1,
    unit: "mm",
    help: "weld the mesh before shapes and weights are made, or give each copy of a vertex the same ones",
    method: Method::Audit(audit),
};

/// In half-widths: how near to the line of a mouth or an eye that is welded shut a slit is that mouth or eye.
const SLIT: f32 = 0.25;

fn audit(audit: &Audit<'_>) -> Result<Vec<Fault>, String> {
    let stage = Stage::new(audit)?;
    let (rig, subject, weld) = (stage.rig, stage.subject, &stage.subject.head.weld);
    let openings = [&subject.mouth, &subject.lids[0], &subject.lids[1]];
    let is_slit = |opening: &&Opening, point: usize| {
        opening.is_sealed()
            && opening.across[point].abs() < 1.0 + SLIT
            && opening.distance[point] < SLIT * opening.half_width
    };
    // Nobody sees the edge of a film or of a card of lashes.
    let pieces = rig.model.pieces.iter();
    let is_clear: Vec<bool> =
        pieces.flat_map(|piece| piece.vertices.clone().map(|_| rig.model.is_clear(piece))).collect();
    // Each later copy, with its point and the first copy. The weld keeps lips and lids that touch apart.
    let copies = weld.point_of.iter().enumerate().map(|(v, &p)| (v, p as usize, weld.vertex_of[p as usize] as usize));
    let copies: Vec<_> = copies
        .filter(|&(v, p, first)| {
            v != first && !is_clear[v] && !is_clear[first] && !openings.iter().any(|o| is_slit(o, p))
        })
        .collect();

    let mut joints = BTreeSet::new();
    for [own, first] in copies.iter().map(|&(vertex, _, first)| [vertex, first].map(|v| &rig.influences[v])) {
        let bones = own.iter().chain(first.iter()).map(|(bone, _)| bone);
        joints.extend(bones.filter(|&bone| own.weight_of(bone) != first.weight_of(bone)));
    }
    // The controls of a joint know how it moves.
    joints.retain(|&bone| rig.logic.motions.iter().all(|motion| motion.bone != bone));
    let turns = joints.into_iter().flat_map(|bone| Vec3::AXES.map(|axis| Trial::of_joint(rig, bone, axis)));
    let trials: Vec<Trial> = stage.ends.iter().cloned().chain(trial::corrective_poses(rig)).chain(turns).collect();
    let hits = stage.each(&trials, |trial| {
        let at = stage.posed(trial).positions;
        let gaps = copies.iter().map(|&(vertex, point, first)| (point, at[vertex].distance(at[first]) / stage.mm));
        let site = if trial.joints.is_empty() { "shapes" } else { "weights" };
        let mut hit =
            stage.over_limit(trial, site, gaps, |mm| format!("{} opens a seam by {mm:.2} mm", trial.label))?;
        // The joints on the two sides of a seam have one fault between them.
        if let [(bone, _)] = trial.joints[..] {
            (hit.family, hit.label) = (site.into(), format!("`{}`", rig.bones[bone].name));
        }
        Some(hit)
    });
    Ok(merge(rig, RULE.name, hits, FEW))
}
