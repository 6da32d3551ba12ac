//! A document's skins as one skeleton, and its vertex weights as influences.

use std::collections::{BTreeMap, BTreeSet};

use glam::{Affine3A, DAffine3, Vec3};

use super::accessor::Decoder;
use super::scene::{Tree, affine};
use super::schema::item;
use crate::import::Cause;
use crate::import::plain::{Names, root_bone};
use crate::rig::{Binding, Bone, Influences, Transform};

/// Engines skin with 256 joints, or a few thousand at most.
const MOST_BONES: usize = 8192;
/// glTF lets a vertex's weights miss a sum of one by this much for each that is not zero.
const WEIGHT_SUM_TOLERANCE: f64 = 2e-7;

/// Two skins that put a joint's vertices within this of each other, in metres and per metre, bind it alike.
const SAME_BIND: f32 = 2e-6;

#[derive(Default)]
pub(super) struct Skeleton {
    pub bones: Vec<Bone>,
    /// For each skin in use, the bone of each of its joints.
    pub joints: BTreeMap<usize, Vec<usize>>,
    /// For each bone, its node, if it has one.
    pub nodes: Vec<Option<usize>>,
    /// For each skin whose own bind space is not the rig's, from the one to the other.
    pub to_bind: BTreeMap<usize, Affine3A>,
    /// For each node, its own bone or that of its nearest ancestor that has one.
    carriers: Vec<Option<usize>>,
    /// For each bone, bind space to the scene at rest.
    rest_matrices: Vec<Affine3A>,
}

impl Skeleton {
    /// The joints of the shown skins with their ancestors, under a root of our own if some mesh hangs from none.
    pub fn new(decoder: &Decoder, tree: &Tree) -> Result<Self, Cause> {
        Self::bound(decoder, tree, &Binding::default(), None)
    }

    /// The same, with the bones of `binding` too. With a `space`, each skin's bind space is moved so that the head
    /// rests there, as a face's anatomy needs. That changes no pose.
    pub fn bound(decoder: &Decoder, tree: &Tree, binding: &Binding, space: Option<Affine3A>) -> Result<Self, Cause> {
        let document = decoder.document;
        let mesh_nodes = || tree.shown.iter().copied().filter(|&node| document.nodes[node].mesh.is_some());
        let used: BTreeSet<usize> = mesh_nodes().filter_map(|node| document.nodes[node].skin).collect();
        let skins = used.into_iter().map(|skin| Ok((skin, joints_of(decoder, skin)?)));
        let skins = skins.collect::<Result<BTreeMap<_, _>, Cause>>()?;
        let mut is_bone = vec![false; document.nodes.len()];
        for joint in skins.values().flatten().map(|&(joint, _)| joint).chain(binding.bones.iter().copied()) {
            let mut next = Some(joint);
            while let Some(node) = next.filter(|&node| !is_bone[node]) {
                is_bone[node] = true;
                next = tree.parents[node];
            }
        }

        let carriers = vec![None; document.nodes.len()];
        let mut skeleton = Self { carriers, ..Self::default() };
        let from_space = |matrix: Affine3A| space.map_or(matrix, |space| matrix * space.inverse());
        let mut names = Names::default();
        let mut worlds = Vec::new();
        for &node in &tree.order {
            let parent = tree.parents[node].and_then(|parent| skeleton.carriers[parent]);
            skeleton.carriers[node] = if is_bone[node] {
                let name = document.nodes[node].name.clone().filter(|name| !name.is_empty());
                let name = name.unwrap_or_else(|| format!("node_{node}"));
                let inverse_bind = Some(tree.worlds[node].inverse()).filter(Affine3A::is_finite).unwrap_or_default();
                worlds.push(tree.worlds[node]);
                let bone = Bone { name, parent, rest: tree.locals[node], inverse_bind: from_space(inverse_bind) };
                Some(skeleton.add(bone, Some(node), &mut names)?)
            } else {
                parent
            };
        }

        // A bone has one inverse bind matrix, so a joint that two skins bind differently gets a child for the second.
        let mut bound: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for (skin, mut joints) in skins {
            skeleton.to_bind.extend(space.map(|space| (skin, rebind(&mut joints, tree, binding.head, space))));
            let mut bones = Vec::new();
            for (node, inverse_bind) in joints {
                let own = skeleton.carriers[node].unwrap_or_default();
                let versions = bound.entry(own).or_default();
                if versions.is_empty() {
                    skeleton.bones[own].inverse_bind = inverse_bind;
                    versions.push(own);
                }
                let is_same = |other: Affine3A| match space.map(|space| space * tree.worlds[node]) {
                    Some(world) => (world * other).abs_diff_eq(world * inverse_bind, SAME_BIND),
                    None => other == inverse_bind,
                };
                bones.push(match versions.iter().find(|&&bone| is_same(skeleton.bones[bone].inverse_bind)) {
                    Some(&bone) => bone,
                    None => {
                        let (name, rest) = (skeleton.bones[own].name.clone(), Transform::at(Vec3::ZERO));
                        let bone = skeleton.add(
                            Bone { name, parent: Some(own), rest, inverse_bind },
                            Some(node),
                            &mut names,
                        )?;
                        worlds.push(worlds[own]);
                        versions.push(bone);
                        bone
                    }
                });
            }
            skeleton.joints.insert(skin, bones);
        }

        if mesh_nodes().any(|node| document.nodes[node].skin.is_none() && skeleton.carriers[node].is_none()) {
            let root =
                skeleton.add(Bone { inverse_bind: from_space(Affine3A::IDENTITY), ..root_bone() }, None, &mut names)?;
            worlds.push(Affine3A::IDENTITY);
            skeleton.carriers.iter_mut().for_each(|carrier| *carrier = carrier.or(Some(root)));
        }
        skeleton.rest_matrices = worlds.iter().zip(&skeleton.bones).map(|(&w, bone)| w * bone.inverse_bind).collect();
        Ok(skeleton)
    }

    /// The skeleton of a file that we wrote, whose logic numbers the bones as its one skin lists them.
    pub fn as_listed(decoder: &Decoder, tree: &Tree) -> Result<Self, Cause> {
        let nodes = &decoder.document.nodes;
        let mut carriers = vec![None; nodes.len()];
        let mut bones = Vec::new();
        let listed = joints_of(decoder, 0)?;
        for &(node, inverse_bind) in &listed {
            let parent = tree.parents[node].and_then(|parent| carriers[parent]);
            carriers[node] = Some(bones.len());
            let name = nodes[node].name.clone().unwrap_or_default();
            bones.push(Bone { name, parent, rest: tree.locals[node], inverse_bind });
        }
        let joints = BTreeMap::from([(0, (0..bones.len()).collect())]);
        let (nodes, rest_matrices) = listed.iter().map(|&(node, _)| (Some(node), Affine3A::IDENTITY)).unzip();
        Ok(Self { bones, joints, nodes, to_bind: BTreeMap::new(), carriers, rest_matrices })
    }

    fn add(&mut self, mut bone: Bone, node: Option<usize>, names: &mut Names) -> Result<usize, Cause> {
        if self.bones.len() == MOST_BONES {
            return Err(format!("it has more than {MOST_BONES} bones"));
        }
        bone.name = names.unique(&bone.name);
        self.bones.push(bone);
        self.nodes.push(node);
        Ok(self.bones.len() - 1)
    }

    /// The bone that carries an unskinned node, and the matrix from the node's space to bind space.
    pub fn attach(&self, tree: &Tree, node: usize) -> (usize, Affine3A) {
        let bone = self.carriers[node].unwrap_or_default();
        let to_bind = Some(self.rest_matrices[bone].inverse()).filter(Affine3A::is_finite).unwrap_or_default();
        (bone, to_bind * tree.worlds[node])
    }
}

/// Moves a skin's bind space to where the head, or else what is under it, rests in `space`. Returns the move.
fn rebind(joints: &mut [(usize, Affine3A)], tree: &Tree, head: Option<usize>, space: Affine3A) -> Affine3A {
    let steps = |node: usize| std::iter::successors(Some(node), |&n| tree.parents[n]).position(|n| Some(n) == head);
    let nearest = joints.iter().min_by_key(|&&(node, _)| steps(node).unwrap_or(usize::MAX));
    let moved = nearest.map(|&(node, inverse_bind)| space * tree.worlds[node] * inverse_bind);
    let to_bind = moved.filter(|moved| moved.inverse().is_finite()).unwrap_or_default();
    let back: DAffine3 = to_bind.as_daffine3().inverse();
    joints.iter_mut().for_each(|(_, matrix)| *matrix = (matrix.as_daffine3() * back).as_affine3a());
    to_bind
}

/// A skin's joints, as node and inverse bind matrix.
fn joints_of(decoder: &Decoder, index: usize) -> Result<Vec<(usize, Affine3A)>, Cause> {
    let skin = item(&decoder.document.skins, index, "skin")?;
    let count = skin.joints.len();
    if !(1..=MOST_BONES).contains(&count) {
        return Err(format!("skin {index} has {count} joints, where 1 to {MOST_BONES} can be read"));
    }
    skin.joints.iter().try_for_each(|&joint| item(&decoder.document.nodes, joint, "node").map(drop))?;
    let matrices = match skin.inverse_bind_matrices {
        Some(accessor) if decoder.count(accessor)? > MOST_BONES => {
            return Err(format!("skin {index} has more than {MOST_BONES} inverse bind matrices"));
        }
        Some(accessor) => decoder.vectors::<16, [f32; 16]>(accessor)?.into_iter().map(affine).collect(),
        None => vec![Affine3A::IDENTITY; count],
    };
    if matrices.len() < count {
        return Err(format!("skin {index} has {count} joints but {} inverse bind matrices", matrices.len()));
    }
    Ok(skin.joints.iter().copied().zip(matrices).collect())
}

/// The four heaviest of `weights`, which are positive and name each bone once, scaled to sum to one.
pub(super) fn heaviest(weights: &mut [(usize, f32)]) -> Option<Influences> {
    weights.sort_by(|a, b| b.1.total_cmp(&a.1));
    let kept = &weights[..weights.len().min(4)];
    if let [(bone, _)] = kept {
        return Some(Influences::rigid(*bone));
    }
    let sum: f64 = kept.iter().map(|&(_, weight)| f64::from(weight)).sum();
    let sum = if (sum - 1.0).abs() <= WEIGHT_SUM_TOLERANCE * kept.len() as f64 { 1.0 } else { sum };
    let mut influences = Influences { bones: [0; 4], weights: [0.0; 4] };
    for (slot, &(bone, weight)) in kept.iter().enumerate() {
        influences.bones[slot] = bone as u16;
        influences.weights[slot] = (f64::from(weight) / sum) as f32;
    }
    (!kept.is_empty()).then_some(influences)
}
