//! Puts the motions that were found into a rig's logic, and leaves in its targets only what the bones do not give.

use glam::Vec3;

use super::{Findings, Goal, Move, meet};
use crate::eval::{Inputs, State, first_end, pose_for};
use crate::import::unique_name;
use crate::rig::{Curve, EYES, Flat, JAW, Limit, Pose, Rig, Shape, Signal, Target, Term};

/// End the names of targets. A tracker must not take a residual for the shape, or it would move the skin alone.
const KEYED: &str = "_fix";
const RESIDUAL: &str = "_residual";

/// `rig` has its jaw and eyes, and its shapes still hold their motion.
pub(crate) fn wire(rig: &mut Rig, findings: &Findings) {
    // A shape may have been left out, for a head that has no use for it.
    let has_shape = |found: &&Move| rig.logic.shapes.iter().any(|shape| shape.signal == found.motion.signal);
    let moves: Vec<&Move> = findings.moves.iter().filter(has_shape).collect();
    let mut poses: Vec<Inputs> = rig.logic.weights.iter().map(|&signal| pose_for(rig, signal)).collect();
    let before = rig.clone();
    rig.logic.motions.extend(moves.iter().map(|found| found.motion.clone()));
    // Clips add in the order of their controls.
    let mut motions = rig.logic.motions.clone();
    motions.sort_by_cached_key(|motion| first_end(rig, motion.signal).map(|(control, _)| control));
    rig.logic.motions = motions;

    let is_turned_for_others = |bone: usize| poses.iter().any(|pose| is_posed(&before, pose, bone));
    let leads: Vec<(&Move, Signal)> =
        leads(findings, &moves).filter(|(m, _)| !is_turned_for_others(m.motion.bone)).collect();
    let mut ranks = vec![1; rig.targets.len()];
    for target in 0..rig.targets.len() {
        let signal = rig.logic.weights[target];
        let Some(found) = moves.iter().find(|found| found.motion.signal == signal) else {
            ranks[target] = 2 + poses[target].controls.iter().filter(|&&value| value != 0.0).count();
            continue;
        };
        let sensor = leads.iter().find(|(lead, _)| lead.motion.signal == signal);
        let keyed = sensor.and_then(|(_, sensor)| key_to_angle(rig, found, sensor.clone()));
        if let Some(keyed) = keyed {
            (rig.logic.weights[target], ranks[target]) = (keyed, 0);
        }
        let name = format!("{}{}", rig.targets[target].name, if keyed.is_some() { KEYED } else { RESIDUAL });
        rig.targets[target].name = unique_name(&name, |name| rig.targets().any(|other| other == name));
    }
    poses.extend(hold_pairs(rig, &before));
    ranks.resize(poses.len(), usize::MAX);

    let goal = |(target, inputs): (usize, Inputs)| {
        let [now, then] = [&*rig, &before].map(|rig| State::new(rig, &inputs));
        let gained = moves.iter().filter(|found| found.is_gained && now.signals[found.motion.signal] != 0.0);
        let exempt = gained.map(|found| found.motion.bone).collect();
        (now.bones != then.bones).then_some(Goal { target, inputs, exempt })
    };
    let mut goals: Vec<Goal> = poses.into_iter().enumerate().filter_map(goal).collect();
    goals.sort_by_key(|goal| ranks[goal.target]);
    meet(rig, &before, &goals);
    let is_spent: Vec<bool> = (0..rig.targets.len())
        .map(|target| rig.targets[target].vertices.is_empty() && goals.iter().any(|goal| goal.target == target))
        .collect();
    rig.retain_targets(|target| !is_spent[target]);
}

fn is_posed(rig: &Rig, inputs: &Inputs, bone: usize) -> bool {
    State::new(rig, inputs).bones[bone].rotation != rig.bones[bone].rest.rotation
}

/// The shape that opens the jaw, and those that take each eye furthest each way, with the angle that stands for each.
fn leads<'a>(findings: &Findings, moves: &[&'a Move]) -> impl Iterator<Item = (&'a Move, Signal)> {
    /// Degrees by which a glance must go one way more than any other.
    const LEAST_DEGREES: f32 = 5.0;

    let opening = findings.jaw.as_ref().and_then(|jaw| jaw.opening);
    let jaw = moves.iter().find(|found| found.motion.bone == JAW && Some(found.motion.signal) == opening);
    let jaw = jaw.map(|&found| (found, Signal::Twist { bone: JAW, axis: found.motion.turn.normalize_or(Vec3::X) }));
    let eyes = EYES.into_iter().flat_map(|bone| Flat::WAYS.map(|way| (bone, way))).filter_map(|(bone, way)| {
        let axis = Vec3::new(-way.y, way.x, 0.0);
        let worth = |found: &Move| found.motion.turn.dot(axis) - found.motion.turn.cross(axis).length();
        // One that moves both eyes would be brought on by one, and move the other's lids too.
        let count = |signal: usize| moves.iter().filter(|other| other.motion.signal == signal).count();
        let own = moves.iter().rev().filter(|found| found.motion.bone == bone && worth(found) >= LEAST_DEGREES);
        let rank = |found: &Move| worth(found) / count(found.motion.signal) as f32;
        let best = own.max_by(|a, b| rank(a).total_cmp(&rank(b)))?;
        Some((*best, if way.x == 0.0 { Signal::Pitch { bone } } else { Signal::Yaw { bone } }))
    });
    jaw.into_iter().chain(eyes)
}

/// A corrective that is fully on at the angle that a shape gives. So it also fires when something else turns the bone.
fn key_to_angle(rig: &mut Rig, found: &Move, sensor: Signal) -> Option<usize> {
    let signal = found.motion.signal;
    let (control, value) = first_end(rig, signal)?;
    let on = Pose { controls: [(rig.logic.controls[control].name.clone(), value)].into(), gaze: None };
    let inputs = Inputs::of(&rig.logic, &on).ok()?;
    ((State::new(rig, &inputs).signals[signal] - 1.0).abs() < 1e-4).then_some(())?;
    let sensor = rig.logic.push(sensor);
    let degrees = State::new(rig, &inputs).signals[sensor];
    // It goes on past that angle, since shapes that add take the bone further, and each has counted on its share.
    let keyed = rig
        .logic
        .push(Signal::Sum(vec![Term { signal: sensor, curve: Curve::through([[0.0, 0.0], [4.0 * degrees, 4.0]]) }]));
    add_corrective(rig, &format!("{}_angle", found.shape), keyed, on);
    Some(keyed)
}

/// A shape such as `mouthClose` is made to be added to an open jaw, which now turns it. Adds a corrective that is to turn
/// it back, and gives its pose. One that a limit holds under the other has no pose but that, and needs none.
fn hold_pairs(rig: &mut Rig, before: &Rig) -> Vec<Inputs> {
    let mut poses = Vec::new();
    for [control, by] in rig.logic.held_by_name() {
        let mut inputs = Inputs::rest(&rig.logic);
        (inputs.controls[control], inputs.controls[by]) = (1.0, 1.0);
        let is_limited = rig.logic.limits.contains(&Limit::AtMost { control, by });
        if is_limited || !is_posed(rig, &inputs, JAW) || is_posed(before, &inputs, JAW) {
            continue;
        }
        let (own, angle) =
            (rig.logic.push(Signal::Control(control)), rig.logic.push(Signal::Twist { bone: JAW, axis: Vec3::X }));
        let curve = Curve::ramp(0.0, State::new(rig, &inputs).signals[angle]);
        let terms = vec![Term { signal: own, curve: Curve::default() }, Term { signal: angle, curve }];
        let (signal, names) =
            (rig.logic.push(Signal::Product(terms)), [by, control].map(|c| rig.logic.controls[c].name.clone()));
        let name = format!("{}_jaw", names[1]);
        add_corrective(rig, &name, signal, Pose { controls: names.map(|name| (name, 1.0)).into(), gaze: None });
        let name = unique_name(&format!("{name}{KEYED}"), |name| rig.targets().any(|other| other == name));
        rig.targets.push(Target { name, ..Target::default() });
        rig.logic.weights.push(signal);
        poses.push(inputs);
    }
    poses
}

fn add_corrective(rig: &mut Rig, name: &str, signal: usize, on: Pose) {
    let name = unique_name(name, |name| rig.logic.shapes.iter().any(|shape| shape.name == name));
    rig.logic.shapes.push(Shape { name, signal, on, corrective: true });
}
