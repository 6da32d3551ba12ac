//! The logic of a flat rig: the same controls, limits and poses, each control wired straight to its targets.

use glam::{Vec2, Vec3};

use super::ends::End;
use crate::check::is_piece_of;
use crate::eval::{State, heading_degrees};
use crate::rig::{Curve, Flat, Glance, Logic, Rig, Shape, Signal, Term, Tiles, Waiver};

/// `ends` has one entry for each target.
pub(super) fn flat(rig: &Rig, ends: &[End]) -> Logic {
    let old = &rig.logic;
    let states: Vec<State> = ends.iter().map(|end| State::new(rig, &end.inputs(old, 1.0))).collect();
    let mut logic = Logic {
        signals: (0..old.controls.len()).map(Signal::Control).collect(),
        weights: Vec::new(),
        motions: Vec::new(),
        shapes: Vec::new(),
        on_bones: false,
        flat: Some(Flat { gaze: [0, 1].map(|side| glances(rig, side, ends, &states)) }),
        ..old.clone()
    };
    for end in ends {
        let mut signal = end.control;
        if old.controls[end.control].min < 0.0 {
            logic.signals.push(Signal::Sum(vec![Term { signal, curve: Curve::ramp(0.0, end.value) }]));
            signal = logic.signals.len() - 1;
        }
        logic.weights.push(signal);
        logic.shapes.push(Shape { name: end.name.clone(), signal, on: end.on(old), corrective: false });
    }
    logic.check.allow = old.check.allow.iter().flat_map(|waiver| reworded(old, waiver, ends, &states)).collect();
    // A sheet keeps what is left of the shapes and bones that it lists.
    logic.sheets.retain(|_, sheet| match &mut sheet.tiles {
        Tiles::Shapes(names) | Tiles::Travel(names) if !names.is_empty() => {
            names.retain(|name| ends.iter().any(|end| end.name == *name));
            !names.is_empty()
        }
        Tiles::Weights(names) => names.is_empty() || (rig.face.is_none() && old.motions.is_empty()),
        _ => true,
    });
    logic
}

/// For each way that an eye can look, the control that takes it furthest that way and least any other.
fn glances(rig: &Rig, side: usize, ends: &[End], states: &[State]) -> Vec<Glance> {
    /// A control that turns an eye by fewer degrees is not for gaze.
    const LEAST_DEGREES: f32 = 1.0;

    let best = |way: Vec2| {
        let free = ends.iter().zip(states).filter(|(end, _)| end.under.is_empty());
        let turns = free.map(|(end, state)| (end, heading_degrees(state.eye_turn(rig, side) * Vec3::Z)));
        let worth = |turn: Vec2| turn.dot(way) - turn.perp_dot(way).abs();
        let (end, turn) = turns.rev().max_by(|a, b| worth(a.1).total_cmp(&worth(b.1)))?;
        let glance = Glance { control: end.control, value: end.value, turn: way * turn.dot(way) + 0.0 };
        (worth(turn) >= LEAST_DEGREES).then_some(glance)
    };
    Flat::WAYS.into_iter().filter_map(best).collect()
}

/// A waiver that names a shape becomes one for each target that the shape is baked into.
fn reworded(old: &Logic, waiver: &Waiver, ends: &[End], states: &[State]) -> Vec<Waiver> {
    let mut waivers = vec![Waiver { with: Vec::new(), ..waiver.clone() }];
    for name in &waiver.with {
        let is_on = |state: &State| {
            old.shapes.iter().any(|shape| is_piece_of(&shape.name, name) && state.signals[shape.signal] != 0.0)
        };
        let names: Vec<&String> = match old.controls_named(name).is_ok() || old.poses.contains_key(name) {
            true => vec![name],
            false => ends.iter().zip(states).filter(|(_, state)| is_on(state)).map(|(end, _)| &end.name).collect(),
        };
        let with = |known: &Waiver, name: &String| Waiver {
            with: known.with.iter().chain([name]).cloned().collect(),
            ..known.clone()
        };
        waivers = waivers.iter().flat_map(|known| names.iter().map(|name| with(known, name))).collect();
    }
    waivers
}
