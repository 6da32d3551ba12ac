//! A rig cut down to some of its vertices, which poses in a fraction of the time.

use std::collections::BTreeSet;

use glam::Vec3;
use rayon::prelude::*;

use crate::eval::{Inputs, Posed, holders, pose_for};
use crate::mesh::Model;
use crate::rig::{Rig, Target};

pub(super) struct Probe {
    pub rig: Rig,
    /// For each of its vertices, the whole rig's.
    pub vertices: Vec<usize>,
}

impl Probe {
    pub fn new(rig: &Rig, vertices: Vec<usize>) -> Self {
        let pick = |values: &[Vec3]| vertices.iter().map(|&vertex| values[vertex]).collect();
        let model =
            Model { positions: pick(&rig.model.positions), normals: pick(&rig.model.normals), ..Model::default() };
        let cut = |target: &Target| {
            let mut own = Target::default();
            for (number, &vertex) in (0..).zip(&vertices) {
                if let Ok(entry) = target.vertices.binary_search(&(vertex as u32)) {
                    own.vertices.push(number);
                    own.positions.push(target.positions[entry]);
                    own.normals.push(target.normals[entry]);
                }
            }
            own
        };
        let (targets, influences) =
            (rig.targets.iter().map(cut).collect(), vertices.iter().map(|&v| rig.influences[v]).collect());
        let (bones, logic, face) = (rig.bones.clone(), rig.logic.clone(), rig.face.clone());
        Self { rig: Rig { model, bones, influences, targets, logic, face, blocks: Default::default() }, vertices }
    }
}

/// A control, and at one of its ends the sum of its squared travel and the vertices that it moves most.
type End = (usize, f32, Vec<usize>);

/// Which vertices the controls move.
pub(super) struct Reach {
    pub rest: Vec<Vec3>,
    /// For each vertex, the furthest that anything takes it.
    pub travel: Vec<f32>,
    /// For each control, the mean of its squared travel over all the vertices that move.
    pub sizes: Vec<f32>,
    /// For each end of each control, the vertices that it moves most.
    favourites: Vec<Vec<usize>>,
}

impl Reach {
    pub fn new(rig: &Rig) -> Self {
        /// A control's favourites go at least this share as far as any.
        const FAR: f32 = 0.3;

        let logic = &rig.logic;
        let positions = |inputs: &Inputs| {
            let mut posed = Posed::default();
            posed.update_positions(rig, inputs);
            posed.positions
        };
        let rest = positions(&Inputs::rest(logic));
        let ends =
            logic.controls.iter().enumerate().flat_map(|(control, own)| [(control, own.max), (control, own.min)]);
        let of_end = |(control, value): (usize, f32)| {
            let mut inputs = Inputs::rest(logic);
            holders(logic, control).into_iter().for_each(|by| inputs.controls[by] = 1.0);
            let from = if inputs.controls.contains(&1.0) { positions(&inputs) } else { rest.clone() };
            inputs.controls[control] = value;
            let travel: Vec<f32> = positions(&inputs).iter().zip(from).map(|(to, from)| to.distance(from)).collect();
            let least = FAR * travel.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
            let favourites = (0..travel.len()).filter(|&vertex| travel[vertex] >= least).collect();
            (vec![(control, travel.iter().map(|own| own * own).sum(), favourites)], travel)
        };
        let join = |(mut all, a): (Vec<End>, Vec<f32>), (more, b): (Vec<End>, Vec<f32>)| {
            all.extend(more);
            (all, a.into_iter().zip(b).map(|(a, b)| a.max(b)).collect())
        };
        let ends: Vec<(usize, f32)> = ends.filter(|end| end.1 != 0.0).collect();
        let (ends, mut travel) = ends.into_par_iter().map(of_end).reduce(|| (Vec::new(), vec![0.0; rest.len()]), join);
        // A corrective may move what no control does alone.
        for (target, &signal) in rig.targets.iter().zip(&logic.weights) {
            if !pose_for(rig, signal).forced.iter().any(|forced| forced.0 == signal) {
                target
                    .vertices
                    .iter()
                    .zip(&target.positions)
                    .for_each(|(&v, by)| travel[v as usize] = travel[v as usize].max(by.length()));
            }
        }
        let (mut sizes, moved) = (vec![0.0_f32; logic.controls.len()], travel.iter().filter(|&&own| own > 0.0).count());
        ends.iter().for_each(|&(control, sum, _)| sizes[control] = sizes[control].max(sum / moved.max(1) as f32));
        Self { rest, travel, sizes, favourites: ends.into_iter().map(|end| end.2).collect() }
    }

    pub fn moved(&self) -> Vec<usize> {
        (0..self.travel.len()).filter(|&vertex| self.travel[vertex] > 0.0).collect()
    }

    /// A spread of the `wanted` vertices that move, with some for each control however little of the face it has.
    pub fn telling(&self, wanted: impl Fn(usize) -> bool) -> Vec<usize> {
        const SPREAD: usize = 700;
        const EACH: usize = 12;

        let some = |all: &[usize], count: usize| {
            let all: Vec<usize> = all.iter().copied().filter(|&vertex| wanted(vertex)).collect();
            fastrand::Rng::with_seed(all.len() as u64).choose_multiple(all, count)
        };
        let all: BTreeSet<usize> =
            self.favourites.iter().flat_map(|own| some(own, EACH)).chain(some(&self.moved(), SPREAD)).collect();
        all.into_iter().collect()
    }

    /// A spread of the `wanted` vertices, of those that move least: they show where the head is, whatever its face does.
    pub fn stillest(&self, wanted: impl Fn(usize) -> bool) -> Vec<usize> {
        const SHARE: usize = 4;
        const MOST: usize = 2000;

        let mut all: Vec<usize> = (0..self.travel.len()).filter(|&vertex| wanted(vertex)).collect();
        all.sort_by(|&a, &b| self.travel[a].total_cmp(&self.travel[b]));
        all.truncate(all.partition_point(|&vertex| self.travel[vertex] == 0.0).max(all.len().div_ceil(SHARE)));
        fastrand::Rng::with_seed(1).choose_multiple(all, MOST)
    }
}
