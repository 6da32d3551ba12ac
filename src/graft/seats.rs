//! Finds the joints of a character that its face goes onto. Weights decide, and names only help.

use std::collections::BTreeMap;

use crate::diag::{Diagnostic, Result};
use crate::mesh::{Kept, index_in, items};
use crate::rig::{Rig, Role};
use crate::spec::{GraftSpec, Name};

/// The share of the chin and lower lip, or of an eyeball, that a joint must move to be taken for its own.
const MOVES_PART: f32 = 0.5;
/// The same for a joint that is named for the part. Some jaws leave the lower lip to bones under the head.
const NAMED_MOVES_PART: f32 = 0.2;
/// A joint that moves more of the skull than this, or of the other eye, is no jaw or eye.
const MOST_SPILL: f32 = 0.1;
/// A new joint takes its weight from another joint than its parent if the parent has less than this share to give.
const LEAST_TO_GIVE: f32 = 0.1;
/// Of a line of joints that move within this share of the same, the last is the one that was made for it.
const NEARLY_ALL: f32 = 0.9;

/// Where a bone of the face goes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Seat {
    /// It is this node of the character's.
    Reused(usize),
    /// It is new, under this node or else a root, and takes its weight from what that moves.
    Under(Option<usize>),
    /// It is new, under another new one.
    Child,
}

pub(super) struct Seats {
    /// For each bone of the face.
    pub seats: Vec<Seat>,
    /// For each node, the joint or the animated node that it moves with.
    pub movers: Vec<Option<usize>>,
    /// A vertex of the skull.
    pub skull: usize,
}

/// A weight for each vertex.
type Field = Vec<f32>;

struct Finder<'a> {
    face: &'a Rig,
    source: &'a Rig,
    kept: &'a Kept,
    movers: Vec<Option<usize>>,
    roles: Vec<Role>,
}

impl Seats {
    pub fn find(face: &Rig, source: &Rig, kept: &Kept, spec: &GraftSpec) -> Result<Self> {
        let all_skin = || vec![Role::Skin; face.influences.len()];
        let roles = face.face.as_ref().map_or_else(all_skin, |face| face.parts.roles());
        let finder = Finder { face, source, kept, movers: movers(kept), roles };
        let skull = finder.skull();
        let head = match &spec.head {
            Some(name) => Some(finder.named(name)?),
            None => finder.head(&skull),
        };
        let mut seats = vec![head.map_or_else(|| Seat::Under(finder.above_loose_meshes()), Seat::Reused)];
        let on_skull = finder.moved(&skull);
        let stated = |name: &str| spec.joints.iter().find(|(key, _)| *key == name).map(|(_, stated)| stated);
        for (index, bone) in face.bones.iter().enumerate().skip(1) {
            let may_reuse = bone.parent == Some(0) && GraftSpec::JOINTS.contains(&bone.name.as_str());
            let is_free = |node: usize| {
                let is_above_head = head.is_some_and(|head| kept.lineage(head).any(|above| above == node));
                !is_above_head && !seats.contains(&Seat::Reused(node))
            };
            let reused = match stated(&bone.name).filter(|_| may_reuse) {
                Some(Some(name)) => Some(finder.named(name)?)
                    .filter(|&node| is_free(node))
                    .ok_or_else(|| {
                        let cause =
                            format!("`{name}` cannot be the `{}`: it moves more of the face than that", bone.name);
                        Diagnostic::error(cause).at(&name.span).help("name a joint of its own, or write `false`")
                    })?
                    .into(),
                None if may_reuse => finder.part(index, head, &on_skull).filter(|&node| is_free(node)),
                _ => None,
            };
            seats.push(reused.map_or(Seat::Child, Seat::Reused));
        }
        for bone in 1..seats.len() {
            let parent = face.bones[bone].parent.unwrap_or(0);
            if seats[bone] == Seat::Child && (parent == 0 || matches!(seats[parent], Seat::Reused(_))) {
                seats[bone] = finder.giver(bone, seats[parent], &seats);
            }
        }
        let skull = skull.iter().position(|&share| share > 0.0).unwrap_or(0);
        Ok(Self { seats, movers: finder.movers, skull })
    }
}

/// A warning if the rig names joints, and the mesh has none.
pub(super) fn unused(spec: &GraftSpec) -> Option<Diagnostic> {
    let name = spec.joints.iter().filter_map(|(_, name)| name.as_ref()).chain(&spec.head).next()?;
    Some(Diagnostic::warning(format!("`{name}` is not used, since the mesh has no joints of its own")).at(&name.span))
}

fn movers(kept: &Kept) -> Vec<Option<usize>> {
    let joints = kept.list("skins").iter().flat_map(|skin| items(&skin["joints"]));
    let targets = kept.list("animations").iter().flat_map(|clip| items(&clip["channels"])).map(|c| &c["target"]);
    let animated = targets.filter(|target| target["path"] != "weights").map(|target| &target["node"]);
    let mut moves = vec![false; kept.parents.len()];
    for node in joints.chain(animated).filter_map(index_in).filter(|&node| node < kept.parents.len()) {
        moves[node] = true;
    }
    let mut movers = vec![None; moves.len()];
    for node in kept.instances.iter().map(|instance| instance.node) {
        movers[node] = kept.lineage(node).find(|&above| moves[above]);
    }
    movers
}

impl Finder<'_> {
    fn named(&self, name: &Name) -> Result<usize> {
        let names = || (0..self.kept.parents.len()).map(|node| self.kept.name(node));
        let unknown = || Diagnostic::unknown("joint", name, names()).at(&name.span);
        // A mesh often has the name of its joint.
        let is_named = |&node: &usize| self.kept.name(node) == **name;
        let mut nodes = self.kept.bones.iter().flatten().copied().chain(0..self.kept.parents.len());
        Ok(nodes.find(is_named).ok_or_else(unknown)?)
    }

    /// Whether VRM or its own name calls a node the `bone`. A name need not say which eye it is.
    fn is_called(&self, node: usize, bone: &str) -> bool {
        let (word, role) = match bone {
            "eye_left" => ("eye", "leftEye"),
            "eye_right" => ("eye", "rightEye"),
            other => (other, other),
        };
        let extensions = &self.kept.json["extensions"];
        let mut older = items(&extensions["VRM"]["humanoid"]["humanBones"]).iter();
        extensions["VRMC_vrm"]["humanoid"]["humanBones"][role]["node"] == node
            || older.any(|entry| entry["bone"] == role && entry["node"] == node)
            || self.kept.name(node).to_lowercase().trim_end_matches(|c: char| !c.is_alphabetic()).ends_with(word)
    }

    /// The skin above the eyes. With no face, whatever the rig moves, or else the top of the model.
    fn skull(&self) -> Field {
        /// In eye spacings from between the eyes: all of a skull, and not a hand held over it.
        const REACH: f32 = 2.5;
        /// The share of a figure's height that is surely its head.
        const TOP: f32 = 0.05;

        let Rig { model, influences, targets, face, .. } = self.face;
        let mut field = vec![0.0; influences.len()];
        if let Some(face) = face {
            for ((share, at), role) in field.iter_mut().zip(&model.positions).zip(&self.roles) {
                let by = (at - face.origin()) / face.eye_spacing();
                *share = f32::from(*role == Role::Skin && by.y > 0.0 && by.length() < REACH);
            }
        }
        if !field.contains(&1.0) {
            targets.iter().flat_map(|target| &target.vertices).for_each(|&vertex| field[vertex as usize] = 1.0);
        }
        if !field.contains(&1.0) {
            field = influences.iter().map(|influences| f32::from(influences.bones[0] != 0)).collect();
        }
        if !field.contains(&1.0) {
            let heights = || model.positions.iter().map(|at| at.y);
            let (low, high) = (heights().fold(f32::MAX, f32::min), heights().fold(f32::MIN, f32::max));
            field = heights().map(|y| f32::from(y >= high - TOP * (high - low))).collect();
        }
        field
    }

    /// The weight that the face gives a bone with all under it.
    fn weight_under(&self, bone: usize) -> Field {
        let bones = &self.face.bones;
        let is_under = |own: usize| std::iter::successors(Some(own), |&b| bones[b].parent).any(|above| above == bone);
        let under: Vec<bool> = (0..bones.len()).map(is_under).collect();
        self.face.influences.iter().map(|i| i.iter().filter(|&(b, _)| under[b]).map(|(_, w)| w).sum()).collect()
    }

    /// The share of a field that each node holds itself. What no node moves is under `None`.
    fn held(&self, field: &[f32]) -> BTreeMap<Option<usize>, f32> {
        let total: f32 = field.iter().sum();
        let mut held = BTreeMap::new();
        for instance in &self.kept.instances {
            let is_skinned = !self.kept.json["nodes"][instance.node]["skin"].is_null();
            let vertices = instance.primitives.iter().flat_map(|primitive| primitive.pairs()).map(|(_, vertex)| vertex);
            for vertex in vertices.filter(|&vertex| field[vertex] > 0.0) {
                for (bone, weight) in self.source.influences[vertex].iter() {
                    let node = if is_skinned { self.kept.bones[bone] } else { self.movers[instance.node] };
                    *held.entry(node).or_default() += weight * field[vertex] / total;
                }
            }
        }
        held
    }

    /// The share of a field that moves with each node.
    fn moved(&self, field: &[f32]) -> Vec<f32> {
        let mut moved = vec![0.0; self.kept.parents.len()];
        for (node, share) in self.held(field) {
            node.into_iter().flat_map(|node| self.kept.lineage(node)).for_each(|above| moved[above] += share);
        }
        moved
    }

    /// The last joint that moves most of the skull, or one above it that is called the head.
    fn head(&self, skull: &[f32]) -> Option<usize> {
        let moved = self.moved(skull);
        let most = (0..moved.len()).filter(|&node| moved[node] > MOVES_PART);
        let last = most.max_by_key(|&node| self.kept.lineage(node).count())?;
        let holds_skull = self.held(skull).get(&Some(last)).is_some_and(|&share| share > MOVES_PART);
        let called = self.kept.lineage(last).take(if holds_skull { 2 } else { usize::MAX });
        called.into_iter().find(|&node| self.is_called(node, "head")).or(Some(last))
    }

    /// The last node that is above every mesh that nothing moves.
    fn above_loose_meshes(&self) -> Option<usize> {
        let kept = self.kept;
        let is_loose = |&node: &usize| self.movers[node].is_none() && kept.json["nodes"][node]["skin"].is_null();
        let loose: Vec<usize> = kept.instances.iter().map(|instance| instance.node).filter(is_loose).collect();
        let is_above = |above: usize, node: usize| kept.lineage(node).skip(1).any(|other| other == above);
        kept.lineage(*loose.first()?).find(|&above| loose.iter().all(|&node| is_above(above, node)))
    }

    /// The joint that moves what a bone of the face does, and little else.
    fn part(&self, bone: usize, head: Option<usize>, on_skull: &[f32]) -> Option<usize> {
        let name = self.face.bones[bone].name.as_str();
        let eyes = self.face.face.iter().flat_map(|face| &face.eyes);
        let eye = eyes.clone().find(|eye| eye.bone == bone);
        let mut field = self.weight_under(bone);
        // Teeth have so many vertices that a joint of their own would pass for the jaw.
        for (weight, &role) in field.iter_mut().zip(&self.roles) {
            *weight = f32::from(*weight > NEARLY_ALL && (eye.is_some() || role == Role::Skin));
        }
        let moved = self.moved(&field);
        let others = eyes.filter(|other| other.bone != bone).map(|other| self.moved(&self.weight_under(other.bone)));
        let spills: Vec<Vec<f32>> = others.chain([on_skull.to_vec()]).collect();
        // A neck that reaches up over the chin takes from the head and from the jaw alike.
        let whole = head.map_or(1.0, |head| moved[head]).max(MOVES_PART);
        let fits = |&node: &usize| {
            let is_called = self.is_called(node, name);
            let at = self.face.model.carried.from_file.transform_point3(self.kept.worlds[node].translation.into());
            moved[node] / whole > if is_called { NAMED_MOVES_PART } else { MOVES_PART }
                && spills.iter().all(|spill| spill[node] < MOST_SPILL)
                && (is_called || head.is_none_or(|head| self.kept.lineage(node).any(|above| above == head)))
                // The clips of two glances would not add up for a joint that had to swing so far round the eye.
                && eye.is_none_or(|eye| at.distance(eye.centre) < eye.radius)
        };
        let found: Vec<usize> = (0..moved.len()).filter(fits).collect();
        let most = found.iter().map(|&node| moved[node]).fold(0.0, f32::max);
        let best = found.into_iter().filter(|&node| moved[node] >= NEARLY_ALL * most);
        best.max_by_key(|&node| (self.is_called(node, name), self.kept.lineage(node).count()))
    }

    /// The seat of a new bone whose parent is the head or is reused.
    fn giver(&self, bone: usize, parent: Seat, seats: &[Seat]) -> Seat {
        let (own, seat) = match parent {
            Seat::Reused(node) => (Some(node), Seat::Under(Some(node))),
            _ => (None, Seat::Child),
        };
        let held = self.held(&self.weight_under(bone));
        if held.get(&own).is_some_and(|&share| share >= LEAST_TO_GIVE) {
            return seat;
        }
        // The giver must do what the parent does, whatever the face does.
        let follows = |node: usize| self.kept.lineage(node).find(|&above| seats.contains(&Seat::Reused(above))) == own;
        let givers = held.into_iter().filter_map(|(node, share)| Some((node.filter(|&node| follows(node))?, share)));
        givers.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(seat, |(node, _)| Seat::Under(Some(node)))
    }
}
