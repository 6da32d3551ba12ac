//! The `bones` profile: rigid joints do what morph targets did. The controls and their logic stay as they are.
//!
//! ```text
//! drivers (a pose for each signal) -> study (points and examples) -> fit (bones and weights) -> motions -> kept targets
//! ```

mod drivers;
mod fit;
mod importance;
mod motions;
mod names;
mod study;

use rayon::prelude::*;

use crate::anatomy::Head;
use crate::decompose::{Goal, meet};
use crate::eval::{Inputs, Posed, State};
use crate::rig::{Budget, Rig};
use drivers::Drivers;
use study::Study;

/// `rig` is a face that stands alone, with any bones. It has a `head` if it has a face. `slots` says how many
/// influences each vertex may have.
pub(crate) fn onto_bones(rig: &Rig, head: Option<&Head>, slots: &[usize], budget: Budget) -> Rig {
    let (bones, morphs) = (budget.bones.unwrap_or(Budget::USUAL_BONES), budget.morphs.unwrap_or(0));
    let mut drivers = Drivers::new(rig);
    if morphs >= rig.targets.len() {
        drivers.keep(rig, morphs, |_| 0.0);
    } else if morphs > 0 {
        let trial = fitted(rig, head, slots, &drivers, bones);
        let misses: Vec<f32> =
            (0..drivers.all.len()).into_par_iter().map(|own| miss(rig, &trial, &drivers, own)).collect();
        drivers.keep(rig, morphs, |driver| misses[driver]);
    }
    let mut made = fitted(rig, head, slots, &drivers, bones);

    // A target that is kept must make up for what the bones do in its pose.
    let kept = (0..rig.targets.len()).filter_map(|target| Some((target, drivers.kept(rig.logic.weights[target])?)));
    let mut goals = Vec::new();
    for (target, driver) in kept {
        let inputs = drivers.all[driver].pose.clone();
        made.targets.push(rig.targets[target].clone());
        made.logic.weights.push(rig.logic.weights[target]);
        let is_posed = State::new(&made, &inputs).bones.iter().zip(&made.bones).any(|(now, bone)| *now != bone.rest);
        goals.extend(is_posed.then(|| (driver, Goal { target: made.targets.len() - 1, inputs, exempt: Vec::new() })));
    }
    goals.sort_by_key(|goal| goal.0);
    meet(&mut made, rig, &Vec::from_iter(goals.into_iter().map(|goal| goal.1)));
    made
}

/// The rig with no targets, and bones for the drivers that are not kept.
fn fitted(rig: &Rig, head: Option<&Head>, slots: &[usize], drivers: &Drivers, bones: usize) -> Rig {
    let examples = drivers.examples();
    let study = Study::new(rig, head, slots, drivers, &examples);
    let example =
        |index: usize| study.example(&drivers.inputs(rig, examples[index]), drivers.all[examples[index]].care);
    let fit = fit::fit(&study.cloud, examples.len(), example, bones.saturating_sub(study.fixed_bones()) + fit::GIVEN);
    motions::rig_of(&study, drivers, &examples, &fit)
}

/// How badly bones give what one driver adds to its pose: the sum of squared distances over the vertices.
fn miss(rig: &Rig, made: &Rig, drivers: &Drivers, driver: usize) -> f32 {
    let on = drivers.inputs(rig, driver);
    let signal = drivers.all[driver].signal;
    let off = Inputs {
        forced: on.forced.iter().map(|&(own, to)| (own, if own == signal { 0.0 } else { to })).collect(),
        ..on.clone()
    };
    let [a, b, c, d] = [(rig, &on), (rig, &off), (made, &on), (made, &off)].map(|(rig, inputs)| {
        let mut posed = Posed::default();
        posed.update_positions(rig, inputs);
        posed.positions
    });
    (0..a.len()).map(|vertex| (a[vertex] - b[vertex]).distance_squared(c[vertex] - d[vertex])).sum()
}
