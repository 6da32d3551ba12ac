//! A skinned model at rest, as all the skin rules see it.
//!
//! A joint is told by its first bone: a node that two skins bind differently has a bone for each, and is one joint.

use std::collections::HashMap;

use glam::{Affine3A, Vec3};
use indexmap::IndexMap;

use crate::check::audit::Audit;
use crate::check::finding::Mark;
use crate::check::subject::Subject;
use crate::eval::{Inputs, Posed};
use crate::mesh::{Flaw, Kept, index_in};
use crate::rig::Rig;

/// With no face to go by, the longest side of the skinned meshes is taken for an adult's height.
const BODY_MM: f32 = 1750.0;
/// A model with this many joints below its chin is a whole figure. If its head is large for it, as a cartoon's is,
/// its limbs are still measured by its height.
const FIGURE_JOINTS: usize = 10;
/// A close-up takes in at least this much to either side, so that one can tell where on the body it is.
const LEAST_MARK_MM: f32 = 20.0;

/// Places are in the space of the case's rig, where marks are.
pub(super) struct Body<'a> {
    /// As it was loaded, since finding a face binds a rig anew.
    pub rig: &'a Rig,
    pub document: Option<&'a Kept>,
    pub subject: Option<&'a Subject<'a>>,
    /// From the posed rig, and from the file's scene.
    pub from_rig: Affine3A,
    pub from_scene: Affine3A,
    pub points: Vec<Vec3>,
    normals: Vec<Vec3>,
    /// For each vertex that is drawn and skinned, its skin.
    skins: Vec<Option<usize>>,
    is_unweighted: Vec<bool>,
    /// For each bone: from bind space to rest, its own place and axes at rest, and its joint.
    pub matrices: Vec<Affine3A>,
    pub worlds: Vec<Affine3A>,
    pub joint_of: Vec<usize>,
    /// For each joint, whether it has weight, and whether it or one under it has.
    pub holds: Vec<bool>,
    pub moves: Vec<bool>,
    /// A millimetre of an average adult, in this model's lengths.
    pub mm: f32,
}

impl<'a> Body<'a> {
    pub fn new(audit: &Audit<'a>) -> Result<Self, String> {
        let rig = audit.case.source;
        let carried = &rig.model.carried;
        let document = carried.kept.as_deref().or(carried.written.document.as_deref());
        // Flattening a rig takes away bones that the document still has.
        let document = document.filter(|document| document.bones.len() == rig.bones.len());
        let skins = skins(rig, document);
        if skins.iter().all(Option::is_none) {
            return Err("the model is not skinned to a skeleton".into());
        }
        let mut is_unweighted = is_parked(rig);
        for &(vertex, flaw) in &carried.written.flaws {
            is_unweighted[vertex as usize] |= flaw == Flaw::Unweighted;
        }
        let from_rig = audit.case.to_head();
        let from_scene = from_rig * rig.logic.space.unwrap_or_default();
        let rest = Posed::new(rig, &Inputs::rest(&rig.logic));
        let points: Vec<Vec3> = rest.positions.iter().map(|&at| from_rig.transform_point3(at)).collect();
        let normals = rest.normals.iter().map(|&normal| from_rig.transform_vector3(normal)).collect();
        let matrices = rest.matrices.iter().map(|&matrix| from_rig * matrix).collect();
        let (mut worlds, mut joint_of, mut firsts) = (Vec::<Affine3A>::new(), Vec::new(), HashMap::new());
        for (index, bone) in rig.bones.iter().enumerate() {
            worlds.push(bone.parent.map_or(from_scene, |parent| worlds[parent]) * bone.rest.matrix());
            let node = document.and_then(|document| document.bones[index]);
            joint_of.push(node.map_or(index, |node| *firsts.entry(node).or_insert(index)));
        }
        let (subject, holds, moves) = (audit.subject.ok(), Vec::new(), Vec::new());
        let mut body = Self {
            rig,
            document,
            subject,
            from_rig,
            from_scene,
            points,
            normals,
            skins,
            is_unweighted,
            matrices,
            worlds,
            joint_of,
            holds,
            moves,
            mm: 1.0,
        };
        let mut holds = vec![false; rig.bones.len()];
        body.weighted().flat_map(|vertex| body.weights(vertex)).for_each(|(joint, _)| holds[joint] = true);
        (body.moves, body.holds) = (holds.clone(), holds);
        for (bone, parent) in rig.bones.iter().enumerate().rev().filter_map(|(i, bone)| Some((i, bone.parent?))) {
            body.moves[parent] |= body.moves[bone];
        }
        let skinned = (0..body.points.len()).filter(|&vertex| body.skins[vertex].is_some());
        let [low, high] = bounds(skinned.map(|vertex| body.points[vertex]));
        body.mm = (high - low).max_element() / BODY_MM;
        if let Some(subject) = subject {
            let neck = subject.face.landmarks.get("chin").map_or(f32::MIN, |chin| chin.y);
            let limbs = body.joints().filter(|&joint| body.holds[joint] && body.place(joint).y < neck).count();
            body.mm = if limbs >= FIGURE_JOINTS { body.mm.min(subject.mm) } else { subject.mm };
        }
        if body.mm.is_normal() && body.points.iter().all(|at| at.is_finite()) {
            Ok(body)
        } else {
            Err("at rest the skeleton leaves the mesh no size".into())
        }
    }

    /// The skin of a vertex that is drawn and has weights.
    pub fn skin_of(&self, vertex: usize) -> Option<usize> {
        self.skins[vertex].filter(|_| !self.is_unweighted[vertex])
    }

    /// The vertices that are drawn and have weights.
    pub fn weighted(&self) -> impl Iterator<Item = usize> {
        (0..self.points.len()).filter(|&vertex| self.skin_of(vertex).is_some())
    }

    /// The vertices that are drawn and skinned, but have no weights.
    pub fn unweighted(&self) -> impl Iterator<Item = usize> {
        (0..self.points.len()).filter(|&vertex| self.skins[vertex].is_some() && self.is_unweighted[vertex])
    }

    /// What import mended, at the vertices that are drawn.
    pub fn flaws(&self) -> impl Iterator<Item = (usize, Flaw)> {
        let flaws = self.rig.model.carried.written.flaws.iter().map(|&(vertex, flaw)| (vertex as usize, flaw));
        flaws.filter(|&(vertex, _)| self.skins[vertex].is_some())
    }

    /// The joints of a vertex, heaviest first.
    pub fn weights(&self, vertex: usize) -> impl Iterator<Item = (usize, f32)> {
        self.rig.influences[vertex].iter().map(|(bone, weight)| (self.joint_of[bone], weight))
    }

    pub fn weight(&self, vertex: usize, joint: usize) -> f32 {
        self.weights(vertex).filter(|&(own, _)| own == joint).map(|(_, weight)| weight).sum()
    }

    /// For each joint, the mean share of some vertices that moves with it.
    pub fn moved(&self, vertices: &[usize]) -> Vec<f32> {
        let mut moved = vec![0.0; self.joint_of.len()];
        for (joint, weight) in vertices.iter().flat_map(|&vertex| self.weights(vertex)) {
            moved[joint] += weight / vertices.len() as f32;
        }
        for joint in self.joints().rev() {
            self.parent(joint).into_iter().for_each(|parent| moved[parent] += moved[joint]);
        }
        moved
    }

    /// Parents come before their children.
    pub fn joints(&self) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.joint_of.len()).filter(|&bone| self.joint_of[bone] == bone)
    }

    pub fn parent(&self, joint: usize) -> Option<usize> {
        self.rig.bones[joint].parent
    }

    /// A joint, then those above it.
    pub fn lineage(&self, joint: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(joint), |&joint| self.parent(joint))
    }

    pub fn name(&self, joint: usize) -> &'a str {
        &self.rig.bones[joint].name
    }

    pub fn place(&self, joint: usize) -> Vec3 {
        self.worlds[joint].translation.into()
    }

    /// The point that stays put as the rig turns a joint. A face on a character's own joints may shift them to turn.
    pub fn pivot(&self, joint: usize) -> Vec3 {
        let own = self.rig.logic.joint(joint).map_or(Vec3::ZERO, |own| own.pivot / self.rig.bones[joint].rest.scale);
        self.worlds[joint].transform_point3(own)
    }

    /// Values at vertices, by the name of their mesh.
    pub fn by_mesh<T>(&self, values: impl Iterator<Item = (usize, T)>) -> IndexMap<&'a str, Vec<(usize, T)>> {
        let (pieces, mut meshes) = (&self.rig.model.pieces, IndexMap::<_, Vec<_>>::new());
        for (vertex, value) in values {
            let piece = &pieces[pieces.partition_point(|piece| piece.vertices.end <= vertex)];
            meshes.entry(piece.names.first().map_or("mesh", String::as_str)).or_default().push((vertex, value));
        }
        meshes
    }

    /// A close-up of some vertices, or if they are far apart of the `worst`.
    pub fn mark(&self, worst: usize, vertices: impl IntoIterator<Item = usize>) -> Option<Mark> {
        /// A hand or a face.
        const NEAR_MM: f32 = 150.0;

        let at = self.points[worst];
        let others = vertices.into_iter().map(|vertex| self.points[vertex].distance(at) / self.mm);
        let radius = others.filter(|&mm| mm < NEAR_MM).fold(LEAST_MARK_MM, f32::max) * self.mm;
        Some(Mark { at, view: self.normals[worst].normalize_or(Vec3::Z), radius })
    }

    /// A close-up of a joint from the front, with the skin round it.
    pub fn mark_joint(&self, joint: usize) -> Option<Mark> {
        let at = self.place(joint);
        let nearest = self.weighted().map(|vertex| self.points[vertex].distance(at)).reduce(f32::min)?;
        Some(Mark { at, view: Vec3::Z, radius: nearest.max(LEAST_MARK_MM * self.mm) })
    }
}

fn skins(rig: &Rig, document: Option<&Kept>) -> Vec<Option<usize>> {
    // A model with no skeleton is written on one joint.
    let is_skinned = document.is_none() && (rig.bones.len() > 1 || !rig.model.carried.written.flaws.is_empty());
    let mut skins = vec![is_skinned.then_some(0); rig.influences.len()];
    for (document, instance) in document.iter().flat_map(|kept| kept.instances.iter().map(move |own| (kept, own))) {
        let skin = index_in(&document.json["nodes"][instance.node]["skin"]);
        instance.primitives.iter().flat_map(|placed| placed.pairs()).for_each(|(_, vertex)| skins[vertex] = skin);
    }
    let mut drawn = vec![None; skins.len()];
    rig.model.triangles.as_flattened().iter().for_each(|&vertex| drawn[vertex as usize] = skins[vertex as usize]);
    drawn
}

/// For each vertex, whether it is on the joint that Blender's exporter makes up for those that have no weight.
fn is_parked(rig: &Rig) -> Vec<bool> {
    let is_made_up: Vec<bool> = rig.bones.iter().map(|bone| bone.name.starts_with("neutral_bone")).collect();
    rig.influences.iter().map(|own| own.iter().all(|(bone, _)| is_made_up[bone])).collect()
}

fn bounds(points: impl Iterator<Item = Vec3>) -> [Vec3; 2] {
    points.fold([Vec3::INFINITY, Vec3::NEG_INFINITY], |[low, high], at| [low.min(at), high.max(at)])
}

/// The first of the items with the greatest `value`.
pub(super) fn worst<T: Copy>(items: impl IntoIterator<Item = T>, value: impl Fn(T) -> f32) -> Option<T> {
    items.into_iter().reduce(|best, next| if value(next) > value(best) { next } else { best })
}

/// "1 vertex", or "2 vertices".
pub(super) fn vertices(count: usize) -> String {
    format!("{count} {}", if count == 1 { "vertex" } else { "vertices" })
}

/// The end of a message about a fault that `count` joints further down share.
pub(super) fn and_below(count: usize) -> String {
    match count {
        0 => String::new(),
        1 => ", and 1 joint under it is off too".into(),
        _ => format!(", and {count} joints under it are off too"),
    }
}
