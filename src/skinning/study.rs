//! A face as the fit sees it: which points move, what they are joined to, and how much each matters in each pose.

use glam::{Affine3A, Vec3};
use rayon::prelude::*;

use super::drivers::Drivers;
use super::fit::{Cloud, Example};
use super::importance::{Demand, care, demands};
use crate::anatomy::{Head, Wall, bind_followers, thin_walls};
use crate::eval::{Inputs, Posed};
use crate::mesh::{Surface, Weld, smooth_normals};
use crate::rig::{EYES, HEAD, Influences, JAW, Rig, Role};

pub(super) struct Study<'a> {
    /// Without the targets that are kept.
    pub rig: Rig,
    pub head: Option<&'a Head>,
    pub weld: Weld,
    /// For each point of the weld: where it rests, and what it has of the head, the jaw and the eyes.
    pub rest: Vec<Vec3>,
    pub given: Vec<Influences>,
    pub cloud: Cloud,
    /// For each point of the cloud, the weld's.
    pub members: Vec<usize>,
    /// From the head's space to the cloud's.
    pub to_cloud: Affine3A,
    care: Vec<f32>,
    walls: Vec<Wall>,
    mm: f32,
}

impl<'a> Study<'a> {
    pub fn new(source: &Rig, head: Option<&'a Head>, slots: &[usize], drivers: &Drivers, examples: &[usize]) -> Self {
        const STILL_MM: f32 = 0.02;
        /// With no face, what moves is taken to be as large as one.
        const FACE_MM: f32 = 250.0;

        let mut rig = source.clone();
        rig.retain_targets(|target| drivers.kept(source.logic.weights[target]).is_none());
        let weld = head.map_or_else(|| Weld::new(&rig.model), |head| head.weld.clone());
        let rest = weld.gather(&rig.model.positions);
        let travel = |&example: &usize| {
            let posed = points(&rig, &weld, &drivers.inputs(&rig, example)).0;
            posed.iter().zip(&rest).map(|(to, from)| to.distance(*from)).collect::<Vec<f32>>()
        };
        let further = |a: Vec<f32>, b: Vec<f32>| a.into_iter().zip(b).map(|(a, b)| a.max(b)).collect();
        let travel = examples.par_iter().map(travel).reduce(|| vec![0.0; rest.len()], further);
        let moved = || rest.iter().zip(&travel).filter(|own| *own.1 > 0.0).map(|own| *own.0);
        let [low, high] = [Vec3::min, Vec3::max].map(|pick| moved().reduce(pick).unwrap_or_default());
        let (mm, centre) = match head {
            Some(head) => (rig.millimetre(), head.landmarks["lip_upper"].with_x(head.midline)),
            None => ((low.distance(high) / FACE_MM).max(1e-9), low.midpoint(high)),
        };
        let to_cloud = Affine3A::from_scale(Vec3::splat(mm.recip())) * Affine3A::from_translation(-centre);

        let given: Vec<Influences> = weld.gather(&rig.influences).iter().map(|own| on_face_bones(&rig, own)).collect();
        // Eyeballs and teeth are rigid, whatever a shape did to them.
        let is_rigid = |point: usize| match head.map(|head| head.roles[point]) {
            Some(Role::EyeLeft | Role::EyeRight) => EYES.contains(&given[point].bones[0].into()),
            Some(Role::TeethLower) => given[point] == Influences::rigid(JAW),
            _ => given[point].iter().any(|(bone, _)| EYES.contains(&bone)),
        };
        let is_free: Vec<bool> =
            (0..rest.len()).map(|point| travel[point] > STILL_MM * mm && !is_rigid(point)).collect();
        let links = links(&weld, &rest, head);
        let is_eye = |point: usize| given[point].iter().any(|(bone, _)| EYES.contains(&bone));
        let is_member =
            |&point: &usize| !is_eye(point) && (is_free[point] || links[point].iter().any(|&other| is_free[other]));
        let members: Vec<usize> = (0..rest.len()).filter(is_member).collect();
        let number = |point: &usize| members.binary_search(point).ok().map(|number| number as u32);
        let normals = smooth_normals(&rest, &weld.triangles);
        let cloud = Cloud {
            points: members.iter().map(|&point| to_cloud.transform_point3(rest[point])).collect(),
            normals: members.iter().map(|&point| normals[point]).collect(),
            near: members.iter().map(|&point| links[point].iter().filter_map(number).collect()).collect(),
            weights: members.iter().map(|&point| given[point]).collect(),
            is_free: members.iter().map(|&point| is_free[point]).collect(),
            slots: members.iter().map(|&point| slots[weld.vertex_of[point] as usize]).collect(),
            has_sides: head.is_some(),
        };
        let care = (0..rest.len()).map(|point| head.map_or(1.0, |head| care(head, point, mm))).collect();
        Self {
            rig,
            head,
            weld,
            rest,
            given,
            cloud,
            members,
            to_cloud,
            care,
            walls: head.map(thin_walls).unwrap_or_default(),
            mm,
        }
    }

    /// How many bones are not the fit's to place.
    pub fn fixed_bones(&self) -> usize {
        if self.head.is_some() { EYES[1] + 1 } else { 1 }
    }

    pub fn example(&self, inputs: &Inputs, worth: f32) -> Example {
        let (posed, jaw) = points(&self.rig, &self.weld, inputs);
        let normals = smooth_normals(&posed, &self.weld.triangles);
        let demands = self.head.map(|head| demands(head, &self.walls, &posed, &jaw, self.mm));
        let demand = |point: usize| demands.as_ref().map_or(Demand::default(), |all| all[point]);
        let members = || self.members.iter().copied();
        Example {
            moves: members().map(|point| (posed[point] - self.rest[point]) / self.mm).collect(),
            tilts: members().zip(&self.cloud.normals).map(|(point, rest)| normals[point] - rest).collect(),
            care: members().map(|point| self.care[point] * demand(point).boost.unwrap_or(worth)).collect(),
            contacts: members().map(|point| demand(point).contact).collect(),
            jaw: self.to_cloud * jaw * self.to_cloud.inverse(),
        }
    }
}

/// Each point in a pose, and the jaw's motion.
fn points(rig: &Rig, weld: &Weld, inputs: &Inputs) -> (Vec<Vec3>, Affine3A) {
    let mut posed = Posed::default();
    posed.update_positions(rig, inputs);
    (weld.gather(&posed.positions), if rig.face.is_some() { posed.matrices[JAW] } else { Affine3A::IDENTITY })
}

/// With the weight of each of the rig's own bones given to the jaw, the eye or the head that it is under.
fn on_face_bones(rig: &Rig, influences: &Influences) -> Influences {
    let lineage = |bone: usize| std::iter::successors(Some(bone), |&bone| rig.bones[bone].parent);
    let heir = |bone: usize| lineage(bone).find(|&above| rig.face.is_some() && above <= EYES[1]).unwrap_or(HEAD);
    Influences::of(influences.iter().map(|(bone, weight)| (heir(bone), weight)))
}

/// For each point, its neighbours. A follower is also joined to the skin that carries it.
fn links(weld: &Weld, rest: &[Vec3], head: Option<&Head>) -> Vec<Vec<usize>> {
    let surface = Surface::new(rest.to_vec(), weld.triangles.clone());
    let mut links: Vec<Vec<usize>> = (0..rest.len()).map(|point| surface.neighbours(point).collect()).collect();
    for (follower, root) in head.into_iter().flat_map(bind_followers).filter(|(_, root)| root.hold > 0.0) {
        links[follower].extend(root.parts().max_by(|a, b| a.1.total_cmp(&b.1)).map(|part| part.0));
    }
    links
}
