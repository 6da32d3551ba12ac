//! Makes shapes, with their in-betweens and pieces, and adds them to the rig.

use glam::Vec3;
use rayon::prelude::*;

use super::deltas::{Deltas, Stage};
use super::donor::Order;
use super::plan::{ShapePlan, add_signal};
use super::recipe::{Made, Maker, hat};
use super::splits::split;
use super::steps::Amount;
use crate::diag::{Diagnostic, Error, Result};
use crate::eval::Inputs;
use crate::rig::{Gaze, Pose, Rig, Shape, Signal, Target, Term};
use crate::spec::{Recipe, ShapeSpec};

/// For each piece, the target for its whole travel, then that for each in-between.
type Targets = Vec<Vec<Target>>;

impl Maker<'_> {
    /// Makes the shapes of one stage: together where they can be, and each after those that it is made from.
    pub fn add_shapes(&mut self, rig: &mut Rig, stage: usize, warnings: &mut Vec<Diagnostic>) -> Result<()> {
        let plan = self.bench.plan;
        let rest = Stage::new(self.bench.head, rig, &Inputs::rest(&rig.logic), false);
        let mut waiting: Vec<&ShapePlan> = plan.shapes.iter().filter(|shape| shape.stage == stage).collect();
        while !waiting.is_empty() {
            let is_ready = |shape: &&ShapePlan| {
                let mut ingredients = plan.spec.shapes[shape.shape].recipes().flat_map(Recipe::ingredients);
                ingredients.all(|name| self.ingredient(name).is_none_or(|made| !made.keys.is_empty()))
            };
            // The first is always ready, since the plan has them in order.
            let batch: Vec<&ShapePlan> =
                waiting.drain(..waiting.iter().take_while(|s| is_ready(s)).count().max(1)).collect();
            let results: Vec<_> = batch.par_iter().map(|shape| self.make_shape(shape, rig, &rest)).collect();
            for (shape, (made, targets)) in batch.into_iter().zip(Error::gather(results)?) {
                let spec = &plan.spec.shapes[shape.shape];
                if made.keys.iter().all(|(_, moves)| moves.iter().all(|&by| by == Vec3::ZERO)) {
                    let warning =
                        Diagnostic::warning(format!("the shape `{}` moves nothing", spec.name)).at(&spec.name.span);
                    warnings.push(warning.help("check its reach, part, mask and gain"));
                }
                self.wire(rig, shape, &made, targets);
                self.made[shape.shape] = made;
            }
        }
        Ok(())
    }

    fn make_shape(&self, plan: &ShapePlan, rig: &Rig, rest: &Stage<'_>) -> Result<(Made, Targets)> {
        let (bench, spec) = (self.bench, &self.bench.plan.spec.shapes[plan.shape]);
        let shares = bench.shares(&spec.splits, spec.finish.feather * bench.length(spec.finish.measure));
        let is_posed = plan.on != Pose::default();
        let mut keys: Vec<(f32, Vec<Vec3>)> = Vec::new();
        let mut deltas: Vec<Vec<Deltas>> = Vec::new();
        for (at, own) in self.keys(spec) {
            let inputs = Inputs::of(&rig.logic, &part_of(&super::in_metres(&plan.on, bench.head), at))?;
            let posed = is_posed.then(|| Stage::new(bench.head, rig, &inputs, false));
            let stage = posed.as_ref().unwrap_or(rest);
            let moves = if own.is_some() { 1.0 } else { at };
            let amount = Amount { moves, contact: if is_posed { 1.0 } else { moves } };
            let written = || self.make(own.unwrap_or(&spec.recipe), &spec.finish, stage, amount);
            let is_donated = spec.finish.donated.as_ref().is_some_and(|d| own.is_none() || !d.keeps_in_betweens);
            if let Some(gifts) = self.gifts.as_ref().filter(|_| is_donated) {
                let order =
                    Order { recipe: &spec.recipe, finish: &spec.finish, rig, inputs: &inputs, stage, amount: at };
                let pieces = gifts.pieces(&order, &plan.channels, &shares, written)?;
                deltas.push(pieces.iter().map(|moves| stage.deltas(moves)).collect());
                keys.push((at, (0..stage.points.len()).map(|p| pieces.iter().map(|moves| moves[p]).sum()).collect()));
                continue;
            }
            let moves = written()?;
            deltas.push(split(stage, &bench.head.weld.point_of, &moves, &shares));
            keys.push((at, moves));
        }
        let full = deltas.pop().unwrap_or_default();
        let mut targets: Targets = vec![Vec::new(); full.len()];
        let names: Vec<&String> = plan.channels.iter().map(|&channel| &bench.plan.channels[channel].name).collect();
        // An in-between's target is only what a straight line to the full shape lacks there.
        for (&(at, _), pieces) in keys.iter().zip(deltas) {
            for (piece, mut between) in pieces.into_iter().enumerate() {
                between.add_scaled(&full[piece], -at);
                targets[piece].push(between.into_target(format!("{}_{:02.0}", names[piece], at * 100.0)));
            }
        }
        for (piece, full) in full.into_iter().enumerate() {
            targets[piece].insert(0, full.into_target(names[piece].clone()));
        }
        Ok((Made { keys, pieces: plan.channels.iter().copied().zip(shares).collect() }, targets))
    }

    /// Each in-between and then 1, with the recipe that it has of its own. A shape takes on those of its ingredients.
    fn keys<'s>(&self, spec: &'s ShapeSpec) -> Vec<(f32, Option<&'s Recipe>)> {
        let mut keys: Vec<_> = spec.in_betweens.iter().map(|between| (between.at, between.recipe.as_ref())).collect();
        let inherited = spec.recipe.ingredients().into_iter().filter_map(|name| self.ingredient(name));
        let arcs = self.gifts.iter().filter(|_| spec.in_betweens.is_empty()).flat_map(|g| g.in_betweens(&spec.finish));
        for at in inherited.flat_map(|made| &made.keys).map(|key| key.0).chain(arcs.copied()).chain([1.0]) {
            if keys.iter().all(|key| (key.0 - at).abs() > 0.009) {
                keys.push((at, None));
            }
        }
        keys.sort_by(|a, b| a.0.total_cmp(&b.0));
        keys
    }

    fn wire(&self, rig: &mut Rig, plan: &ShapePlan, made: &Made, targets: Targets) {
        let places: Vec<f32> = made.keys.iter().map(|key| key.0).collect();
        for (&channel, targets) in plan.channels.iter().zip(targets) {
            let channel = &self.bench.plan.channels[channel];
            let Some(signal) = channel.signal else { continue };
            let on = super::in_metres(&plan.on, self.bench.head);
            rig.logic.shapes.push(Shape { name: channel.name.clone(), signal, on, corrective: false });
            for (index, target) in targets.into_iter().enumerate() {
                let between = |key| Signal::Sum(vec![Term { signal, curve: hat(&places, key) }]);
                let weight = index.checked_sub(1).map_or(signal, |key| add_signal(&mut rig.logic, between(key)));
                super::add_target(rig, target, weight);
            }
        }
    }
}

/// A pose taken `share` of the way from rest.
fn part_of(pose: &Pose, share: f32) -> Pose {
    let gaze = pose.gaze.map(|gaze| match gaze {
        Gaze::Angles { yaw, pitch } => Gaze::Angles { yaw: yaw * share, pitch: pitch * share },
        at @ Gaze::At(_) => at,
    });
    Pose { controls: pose.controls.iter().map(|(name, value)| (name.clone(), value * share)).collect(), gaze }
}
