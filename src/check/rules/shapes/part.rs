//! The parts of a face that move as one: a row of teeth, an eyeball, the tongue and the chin.

use glam::{Vec2, Vec3};

use super::cause::Hit;
use super::stage::{Spot, Stage};
use super::trial::{self, Trial};
use crate::eval::{bends, blend, heading_degrees};
use crate::numeric::Rigid;
use crate::numeric::bump;
use crate::rig::{Meaning, Role};

/// Fewer points than these have no turn of their own.
const LEAST_POINTS: usize = 4;
/// A part none of whose points moves this far is at rest.
const STILL_MM: f32 = 0.01;

pub(super) struct Part {
    /// Such as `lower teeth`.
    pub name: &'static str,
    /// Never empty.
    pub points: Vec<usize>,
}

impl Part {
    /// What is drawn of a role, if the mesh has any.
    pub fn of(stage: &Stage<'_>, role: Role) -> Option<Self> {
        let name = match role {
            Role::TeethUpper => "upper teeth",
            Role::TeethLower => "lower teeth",
            Role::EyeLeft => "left eyeball",
            Role::EyeRight => "right eyeball",
            other => other.name(),
        };
        let mut is_in = vec![false; stage.rest().len()];
        let triangles = stage.subject.opaque(|point| stage.subject.head.roles[point] == role);
        triangles.as_flattened().iter().for_each(|&point| is_in[point as usize] = true);
        let points: Vec<usize> = (0..is_in.len()).filter(|&point| is_in[point]).collect();
        (points.len() >= LEAST_POINTS).then_some(Self { name, points })
    }

    /// Left, then right. The error says that there is none.
    pub fn eyeballs(stage: &Stage<'_>) -> Result<[Option<Self>; 2], String> {
        let eyeballs = Role::EYES.map(|role| Self::of(stage, role));
        if eyeballs.iter().all(Option::is_none) { Err("the mesh has no eyeballs".into()) } else { Ok(eyeballs) }
    }

    /// The skin under the chin, which the jawbone moves and the lips hardly do.
    pub fn chin(stage: &Stage<'_>) -> Result<Self, String> {
        /// From the chin's landmark, and how far the region reaches from there.
        const CENTRE_MM: Vec3 = Vec3::new(0.0, -6.0, -20.0);
        const REACH_MM: Vec3 = Vec3::new(25.0, 14.0, 14.0);

        let chin = *stage.subject.face.landmarks.get("chin").ok_or("the face has no landmark for its chin")?;
        let nearness = |point: usize| bump((((stage.rest()[point] - chin) / stage.mm - CENTRE_MM) / REACH_MM).length());
        let skin = stage.outer_skin().into_iter().map(|(point, _)| point);
        let mut points: Vec<usize> = skin.clone().filter(|&point| nearness(point) > 0.0).collect();
        if points.is_empty() {
            let distance = |&point: &usize| stage.rest()[point].distance(chin);
            points.push(skin.min_by(|a, b| distance(a).total_cmp(&distance(b))).ok_or("the face has no skin")?);
        }
        Ok(Self { name: "chin", points })
    }

    /// Its front third, which goes furthest with the jaw, and is what is seen of it.
    pub fn front(mut self, stage: &Stage<'_>) -> Self {
        let depths = || self.points.iter().map(|&point| stage.rest()[point].z);
        let (back, front) = (depths().fold(f32::MAX, f32::min), depths().fold(f32::MIN, f32::max));
        self.points.retain(|&point| stage.rest()[point].z >= front - (front - back) / 3.0);
        self
    }

    /// All of a row of teeth, unless it is one surface with something soft. It is then not known where the gums end,
    /// and only the crowns in front must be rigid.
    pub fn firm(self, stage: &Stage<'_>) -> Option<Self> {
        let (head, mut is_join) = (&stage.subject.head, vec![false; stage.rest().len()]);
        for corners in head.weld.triangles.iter().map(|triangle| triangle.map(|point| point as usize)) {
            if corners.iter().any(|&point| head.roles[point] != head.roles[corners[0]]) {
                corners.iter().for_each(|&point| is_join[point] = true);
            }
        }
        if !self.points.iter().any(|&point| is_join[point]) {
            return Some(self);
        }
        let mut firm = self.front(stage);
        let from_bite = if head.roles[firm.points[0]] == Role::TeethUpper { 1.0 } else { -1.0 };
        firm.points.sort_by(|&a, &b| (from_bite * stage.rest()[a].y).total_cmp(&(from_bite * stage.rest()[b].y)));
        firm.points.truncate(firm.points.len() / 2);
        firm.points.retain(|&point| !is_join[point]);
        (firm.points.len() >= LEAST_POINTS).then_some(firm)
    }

    pub fn mean(&self, value: impl Fn(usize) -> Vec3) -> Vec3 {
        self.points.iter().map(|&point| value(point)).sum::<Vec3>() / self.points.len() as f32
    }

    /// Its points, the foremost as the worst.
    pub fn spots(&self, stage: &Stage<'_>) -> Vec<Spot> {
        self.points.iter().map(|&point| (point, stage.rest()[point].z)).collect()
    }

    /// From rest to a pose. `None` if it has not moved.
    pub fn motion(&self, stage: &Stage<'_>, posed: &[Vec3]) -> Option<Rigid> {
        let has_moved = |&point: &usize| posed[point].distance(stage.rest()[point]) > STILL_MM * stage.mm;
        self.points.iter().any(has_moved).then(|| Rigid::fit(&self.points, stage.rest(), posed))
    }

    /// The degrees by which an eyeball has turned to the character's left, and up.
    pub fn heading(&self, stage: &Stage<'_>, posed: &[Vec3]) -> Vec2 {
        self.motion(stage, posed).map_or(Vec2::ZERO, |motion| heading_degrees(motion.turn * Vec3::Z))
    }

    /// How far the bones alone take its middle in a trial, and how much further the morphs do, in millimetres.
    pub fn shares(&self, stage: &Stage<'_>, trial: &Trial) -> [Vec3; 2] {
        let (rig, posed) = (stage.rig, stage.posed(trial));
        let vertex = |point: usize| stage.subject.head.weld.vertex_of[point] as usize;
        let by_bones =
            self.mean(|p| blend(&posed.matrices, &rig.influences[vertex(p)]).transform_point3(stage.rest()[p]));
        let (rest, by_both) = (self.mean(|point| stage.rest()[point]), self.mean(|p| posed.positions[vertex(p)]));
        [by_bones - rest, by_both - by_bones].map(|by| by / stage.mm)
    }

    pub fn is_moved_by_bones(&self, stage: &Stage<'_>, trial: &Trial) -> bool {
        let (matrices, vertex_of) = (stage.posed(trial).matrices, &stage.subject.head.weld.vertex_of);
        self.points.iter().any(|&point| {
            let (at, influences) = (stage.rest()[point], &stage.rig.influences[vertex_of[point] as usize]);
            blend(&matrices, influences).transform_point3(at).distance(at) > STILL_MM * stage.mm
        })
    }

    /// Its share of the weight of a joint and of those under it.
    pub fn weight_of(&self, stage: &Stage<'_>, joint: usize) -> f32 {
        let (rig, weld) = (stage.rig, &stage.subject.head.weld);
        let is_under = |bone: usize| std::iter::successors(Some(bone), |&b| rig.bones[b].parent).any(|b| b == joint);
        let influences = self.points.iter().flat_map(|&point| rig.influences[weld.vertex_of[point] as usize].iter());
        influences.filter(|&(bone, _)| is_under(bone)).map(|(_, weight)| weight).sum::<f32>() / self.points.len() as f32
    }
}

/// The joint that carries this eyeball and not the other, in a model that was rigged elsewhere.
pub(super) fn eye_joint(stage: &Stage<'_>, side: usize, ball: &Part) -> Option<usize> {
    let [own, other] = [side, 1 - side].map(|side| stage.subject.face.eyes[side].bone);
    (stage.is_foreign && own != other && ball.weight_of(stage, own) > 0.5).then_some(own)
}

/// The jaw joint of a model that was rigged elsewhere, opened.
pub(super) fn jaw_joint(stage: &Stage<'_>) -> Option<Trial> {
    /// A joint of that name which carries less of the chin is a marker or a handle.
    const LEAST_WEIGHT: f32 = 0.3;

    let chin = Part::chin(stage).ok().filter(|_| stage.is_foreign)?;
    let is_jaw = |&bone: &usize| {
        Meaning::new(&stage.rig.bones[bone].name).stem.contains("jaw") && chin.weight_of(stage, bone) > LEAST_WEIGHT
    };
    (0..stage.rig.bones.len()).find(is_jaw).map(|bone| Trial::of_joint(stage.rig, bone, Vec3::X))
}

/// Where parts that must be rigid leave the motion that fits them best: at each end and in-between of a control, in the
/// pose of each corrective, and with the jaw joint open. Controls that are `meant` to do that are left out.
pub(super) fn deformations(
    stage: &Stage<'_>,
    parts: &[(&str, Part)],
    meant: &[&str],
    tell: impl Fn(&Trial, &Part, f32) -> String + Sync,
) -> Result<Vec<Hit>, String> {
    let mut trials = [stage.ends.clone(), trial::corrective_poses(stage.rig)].concat();
    trials.extend(jaw_joint(stage));
    if trials.is_empty() {
        return Err("the model has no shapes and no jaw joint".into());
    }
    trials.retain(|trial| !trial.name.says(meant));
    let in_pose = |trial: Trial| {
        let posed = stage.points(&trial);
        let of_part = |(site, part): &(&str, Part)| {
            let motion = part.motion(stage, &posed)?;
            let miss = |&point: &usize| (point, motion.apply(stage.rest()[point]).distance(posed[point]) / stage.mm);
            stage.over_limit(&trial, site, part.points.iter().map(miss), |mm| tell(&trial, part, mm))
        };
        parts.iter().filter_map(of_part).collect::<Vec<Hit>>()
    };
    Ok(stage.each(&trials, |trial| {
        let bends = bends(stage.rig, &trial.start().inputs(stage.rig), &trial.inputs(stage.rig));
        [1.0].into_iter().chain(bends).flat_map(|share| in_pose(trial.at(share))).collect::<Vec<Hit>>()
    }))
}

/// Where a bone and a morph both take a part the same way, the millimetres of the lesser, and those of both.
pub(super) fn doubling(stage: &Stage<'_>, part: &Part, trial: &Trial) -> Option<(f32, f32)> {
    /// A morph that adds less than this share of what the bone does is a corrective. One that was baked from the bone
    /// adds all of it.
    const LEAST_SHARE: f32 = 0.6;

    let [by_bones, by_morphs] = part.shares(stage, trial);
    let (way, length) = by_bones.normalize_and_length();
    let again = by_morphs.dot(way);
    (again > LEAST_SHARE * length && again.min(length) > stage.limit).then_some((again.min(length), again + length))
}
