//! `follower-drifts`: lashes, brows or a beard leave the skin that they grow from.
//!
//! They are meshes of their own, and a shape that was made on the skin does not know of them.

use std::sync::OnceLock;

use glam::Vec3;

use super::cause::{FEW, merge};
use super::part::jaw_joint;
use super::sets::LEAST_MM;
use super::stage::{Stage, peak};
use super::trial;
use crate::check::audit::{Audit, Fault};
use crate::check::rules::{Method, Rule};
use crate::mesh::{Anchor, Nearest};
use crate::rig::{Role, side_sign};

pub(super) const RULE: Rule = Rule {
    name: "follower-drifts",
    // A lid's margin is about this thick, so a lash that slips further has left it.
    limit: 1.5,
    unit: "mm",
    help: "bake each shape into them, as a build does for a part with the role `follower`",
    method: Method::Audit(audit),
};

/// A piece grows from the skin if it comes this near, and does so where it is within `ROOT_MM` of its nearest.
const GROWS_MM: f32 = 3.0;
const ROOT_MM: f32 = 0.7;
/// Lids and lips touch, so a root may belong to any skin this much further off than the nearest.
const DOUBT_MM: f32 = 1.5;
/// A root stands for a patch of skin, which stretches. So it may fall short by this share of the way.
const SLIP: f32 = 0.1;
/// From between the eyes. A piece is hair of the scalp, which hangs beside the face, if it goes above the first, or is
/// above the eyes and beside or behind the second and does not come down to the front of the chin at the third.
const SCALP_MM: f32 = 50.0;
const TEMPLE_MM: Vec3 = Vec3::new(66.0, 0.0, -38.0);
const CHIN_MM: Vec3 = Vec3::new(20.0, -60.0, -25.0);
/// A piece that is all within this many half-widths of an eye's inner corner is its tear duct, which the lids close over.
const DUCT: f32 = 0.6;
/// A material with less alpha is a film, which nobody sees slip.
const LEAST_ALPHA: f32 = 0.2;
const KINDS: [&str; 3] = ["lashes", "brows", "beard"];

/// One connected piece of a follower.
struct Tuft {
    kind: &'static str,
    points: Vec<u32>,
    roots: Vec<Root>,
}

struct Root {
    point: usize,
    on: Anchor,
    /// How far it is from there.
    offset: f32,
    /// The other points of the skin that it may belong to.
    doubts: OnceLock<Vec<usize>>,
}

fn audit(audit: &Audit<'_>) -> Result<Vec<Fault>, String> {
    let stage = Stage::new(audit)?;
    let tufts = tufts(&stage);
    if tufts.is_empty() {
        return Err("the mesh has no lashes, brows or beard of their own".into());
    }
    let mut trials = [stage.ends.clone(), trial::corrective_poses(stage.rig)].concat();
    trials.extend(jaw_joint(&stage));
    if trials.is_empty() {
        return Err("the model has no shapes and no jaw joint".into());
    }
    let hits = stage.each(&trials, |trial| {
        let moves = stage.moves(trial);
        // A shape that leaves the skin alone is the follower's own, as that of a cartoon's brows is.
        let moves_skin = stage.subject.head.skin.used().any(|point| moves[point].length() > LEAST_MM * stage.mm);
        let of_kind = |kind: &str| {
            let mut spots = Vec::new();
            for tuft in tufts.iter().filter(|tuft| moves_skin && tuft.kind == kind) {
                let (drifts, known) =
                    (tuft.roots.iter().map(|root| (root.point, root.drift(&stage, &moves))), spots.len());
                spots.extend(drifts.filter(|spot| spot.1 > stage.limit));
                // A lid may cover the roots that it has left behind, and their tips still show.
                let tips = tuft.points.iter().map(|&point| (point as usize, 0.0));
                spots.extend((spots.len() > known).then_some(tips).into_iter().flatten());
            }
            let mm = peak(&spots);
            let message = format!("{} parts the {kind} from the skin by {mm:.1} mm", trial.label);
            (!spots.is_empty()).then(|| stage.hit(trial, kind, spots, mm, message))
        };
        KINDS.map(of_kind).into_iter().flatten()
    });
    Ok(merge(stage.rig, RULE.name, hits, FEW))
}

impl Root {
    /// In millimetres, beyond what its turning with the skin could give.
    fn drift(&self, stage: &Stage<'_>, moves: &[Vec3]) -> f32 {
        let from = |skin: Vec3| (moves[self.point].distance(skin) - self.offset - SLIP * skin.length()) / stage.mm;
        let drift = from(self.on.read(moves));
        if drift <= stage.limit {
            return drift;
        }
        let doubts = self.doubts.get_or_init(|| {
            let (rest, reach) = (stage.rest(), self.offset + DOUBT_MM * stage.mm);
            stage.subject.head.skin.used().filter(|&point| rest[point].distance(rest[self.point]) < reach).collect()
        });
        doubts.iter().map(|&point| from(moves[point])).fold(drift, f32::min)
    }
}

fn tufts(stage: &Stage<'_>) -> Vec<Tuft> {
    let (subject, model, rest) = (stage.subject, &stage.rig.model, stage.rest());
    let (head, origin) = (&subject.head, subject.face.origin());
    let is_follower = |&point: &u32| head.roles[point as usize] == Role::Follower;
    let is_drawn = |piece: u32| {
        let piece = &model.pieces[piece as usize];
        !model.is_clear(piece) || piece.material.is_some_and(|material| model.materials[material].color.w > LEAST_ALPHA)
    };
    let triangles = head.weld.triangles.iter().zip(&head.weld.piece_of).filter(|(_, p)| is_drawn(**p)).map(|(t, _)| t);
    let mut pieces = head.weld.islands_of(triangles.filter(|triangle| triangle.iter().all(is_follower)));
    let places = |piece: &[u32]| piece.iter().map(|&point| rest[point as usize]).collect::<Vec<Vec3>>();
    let is_of_scalp = |places: &[Vec3]| {
        let any = |is: fn(Vec3) -> bool| places.iter().any(|&at| is((at - origin) / stage.mm));
        let is_beard = any(|at| at.x.abs() < CHIN_MM.x && at.y < CHIN_MM.y && at.z > CHIN_MM.z);
        any(|at| at.y > SCALP_MM)
            || !is_beard && any(|at| at.y > TEMPLE_MM.y && (at.x.abs() > TEMPLE_MM.x || at.z < TEMPLE_MM.z))
    };
    let is_duct = |places: &[Vec3]| {
        subject.lids.iter().enumerate().any(|(side, lids)| {
            let corner = lids.centre - lids.axes[0] * lids.half_width * side_sign(side);
            places.iter().all(|at| at.distance(corner) < DUCT * lids.half_width)
        })
    };
    pieces.retain(|piece| piece.len() > 1 && !is_of_scalp(&places(piece)) && !is_duct(&places(piece)));
    let skin = (!pieces.is_empty()).then(|| Nearest::new(rest, head.skin.triangles.iter().copied())).flatten();
    let Some(skin) = skin else { return Vec::new() };
    let tuft = |points: Vec<u32>| {
        let near: Vec<(Anchor, f32)> = points.iter().map(|&point| skin.to(rest[point as usize])).collect();
        let is_mostly = |is: &dyn Fn(usize) -> bool, near: &[(Anchor, f32)]| {
            2 * near.iter().filter(|(on, _)| is(on.points[0] as usize)).count() > near.len()
        };
        let least = near.iter().map(|near| near.1).fold(f32::MAX, f32::min);
        let most = (least + ROOT_MM * stage.mm).min(GROWS_MM * stage.mm);
        let (at, near): (Vec<u32>, Vec<_>) = points.iter().copied().zip(near).filter(|(_, near)| near.1 < most).unzip();
        let is_margin = |point: usize| subject.lids.iter().any(|lids| lids.distance[point] < 0.4 * lids.half_width);
        let is_high = |point: usize| rest[point].y > origin.y;
        let kind = if is_mostly(&is_margin, &near) { 0 } else { 2 - usize::from(is_mostly(&is_high, &near)) };
        let root = |(point, (on, offset))| Root { point: point as usize, on, offset, doubts: OnceLock::new() };
        let roots: Vec<Root> = at.into_iter().zip(near).map(root).collect();
        (!roots.is_empty()).then_some(Tuft { kind: KINDS[kind], points, roots })
    };
    pieces.into_iter().filter_map(tuft).collect()
}
