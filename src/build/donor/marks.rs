//! Lays a head's landmarks, lids and lips on the donor's, and warps the skin between them smoothly.

use glam::Vec3;

use super::Sitter;
use crate::anatomy::PAIRED_LANDMARKS;
use crate::diag::{Error, Result};
use crate::mesh::Surface;
use crate::numeric::Warp;

/// In eye spacings. Edges are traced and hollows measured, while a chin or a cheek is a matter of opinion.
const EDGE_SLACK: f32 = 0.01;
const RELIEF_SLACK: f32 = 0.08;
const LANDMARK_SLACK: f32 = 0.15;

/// The points of `face` in the donor's space, and the head's size as a multiple of the donor's.
pub(super) fn warp(own: Sitter<'_>, donor: Sitter<'_>, face: &Surface) -> Result<(Vec<Vec3>, f32)> {
    let mut pairs = pairs(own, donor);
    let spread = |points: Vec<Vec3>| {
        let mean = points.iter().sum::<Vec3>() / points.len() as f32;
        (mean, points.iter().map(|at| at.distance_squared(mean)).sum::<f32>().sqrt())
    };
    let (from, to) = (spread(pairs.iter().map(|p| p.0).collect()), spread(pairs.iter().map(|p| p.1).collect()));
    let scale = from.1 / to.1;
    let aligned = |at: Vec3| to.0 + (at - from.0) / scale;
    pairs.iter_mut().for_each(|pair| *pair = (aligned(pair.0), pair.1, pair.2 * donor.head.spacing));
    let warp = Warp::through(&pairs).ok_or_else(|| Error::new("the donor's landmarks cannot be laid on the head's"))?;
    let warped = face.points.iter().enumerate().map(|(p, &at)| if face.has(p) { warp.at(aligned(at)) } else { at });
    Ok((warped.collect(), scale))
}

/// A place on the head, the same place on the donor, and its slack.
fn pairs(own: Sitter<'_>, donor: Sitter<'_>) -> Vec<(Vec3, Vec3, f32)> {
    let mut pairs = Vec::new();
    let [ours, theirs] = [own, donor].map(|sitter| sitter.openings().map(|o| o.edges(sitter.head.points())));
    for (opening, (ours, theirs)) in ours.iter().zip(&theirs).enumerate() {
        // One head's may be shut and the other's parted, and no warp of space can take the one to the other.
        let may_be_shut = opening == 2 || [own, donor].iter().any(|sitter| sitter.lids[opening].is_sealed());
        for across in [-1.0, -0.6, -0.2, 0.2, 0.6, 1.0_f32] {
            let [upper, lower] = [0, 1].map(|half| (ours.at(half, across), theirs.at(half, across), EDGE_SLACK));
            if may_be_shut || across.abs() == 1.0 {
                pairs.push((upper.0.midpoint(lower.0), upper.1.midpoint(lower.1), EDGE_SLACK));
            } else {
                pairs.extend([upper, lower]);
            }
        }
    }
    let reliefs = relief(own).into_iter().zip(relief(donor));
    pairs.extend(reliefs.filter_map(|(ours, theirs)| Some((ours?, theirs?, RELIEF_SLACK))));
    // The lips, lids and nose are in already, and the rest of these are not on the skin.
    let is_left_out = |name: &str| {
        let others = ["lip_", "nose_", "eye_centre", "jaw_hinge"];
        PAIRED_LANDMARKS.iter().chain(&others).any(|start| name.starts_with(start))
    };
    let shared = own.head.landmarks.iter().filter(|(name, _)| !is_left_out(name));
    pairs.extend(shared.filter_map(|(name, &at)| Some((at, *donor.head.landmarks.get(name)?, LANDMARK_SLACK))));
    pairs
}

/// The tip of the nose; the hollows beside its wings, under it and over it; and the hollow under the lower lip.
/// Closest points cannot slide a small nose onto a large one, nor a full lip onto a thin one, and these do.
fn relief(sitter: Sitter<'_>) -> Vec<Option<Vec3>> {
    const SAMPLES: u8 = 32;
    /// In eye spacings: a shallower hollow has no one place, and a nose ends nearer to the middle than this.
    const LEAST_DEPTH: f32 = 0.015;
    const BESIDE: f32 = 0.55;

    let (head, Some(skin)) = (sitter.head, sitter.head.outer_skin()) else { return Vec::new() };
    let (lips, eyes) = (sitter.mouth.edges(head.points()), sitter.eyes[0].centre.with_x(head.midline));
    let [upper, lower] = [0, 1].map(|half| lips.at(half, 0.0).with_x(head.midline));
    // The skin as it is seen from the front, along a line.
    let outline = |from: Vec3, to: Vec3| -> Vec<Vec3> {
        let starts =
            (0..=SAMPLES).map(|i| from.lerp(to, f32::from(i) / f32::from(SAMPLES)).with_z(upper.z + head.spacing));
        starts.filter_map(|at| Some(at - Vec3::Z * skin.cast(at, Vec3::NEG_Z, 2.0 * head.spacing)?)).collect()
    };
    let hollow = |from: Vec3, to: Vec3| {
        let outline = outline(from, to);
        let (first, along) = (*outline.first()?, (*outline.last()? - *outline.first()?).try_normalize()?);
        let back = Vec3::NEG_Z.reject_from_normalized(along).try_normalize()?;
        let depth = |at: &Vec3| (*at - first).dot(back);
        outline
            .into_iter()
            .max_by(|a, b| depth(a).total_cmp(&depth(b)))
            .filter(|at| depth(at) > LEAST_DEPTH * head.spacing)
    };
    let nose = outline(upper.lerp(eyes, 0.25), upper.lerp(eyes, 0.85));
    let Some(tip) = nose.into_iter().max_by(|a, b| a.z.total_cmp(&b.z)) else { return Vec::new() };
    let (wings, aside) = (tip.lerp(upper, 0.12), Vec3::X * BESIDE * head.spacing);
    vec![
        Some(tip),
        hollow(wings, wings + aside),
        hollow(wings, wings - aside),
        hollow(tip, tip.lerp(upper, 0.85)),
        hollow(tip, eyes + Vec3::Y * 0.45 * head.spacing),
        hollow(lower.lerp(sitter.chin(), 0.12), lower.lerp(sitter.chin(), 0.8)),
    ]
}
