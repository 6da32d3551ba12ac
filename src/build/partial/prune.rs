//! Takes what was chosen out of a finished rig, and mends whatever named it.
//!
//! Signals keep their numbers. One that is left out becomes an empty sum, which is always 0.

use indexmap::IndexMap;

use super::choice::ENDS;
use super::{Choice, Lack};
use crate::build::plan::{EYES, JAW, Plan};
use crate::rig::{Caveat, EyeRange, Limit, Logic, Pose, Rig, Signal, Term, Tiles};

/// A pose that keeps less than this share of its settings, by their sizes, no longer reads as itself.
const LEAST_OF_POSE: f32 = 1.0 / 3.0;

type Gone = IndexMap<Lack, Caveat>;

pub(super) fn prune(plan: &Plan<'_>, choice: &Choice, rig: &mut Rig, gone: &mut Gone) {
    let before = rig.logic.clone();
    let numbers = prune_controls(choice, &mut rig.logic, gone);
    let silent = silence(plan, choice, &numbers, &mut rig.logic.signals);
    let logic = &mut rig.logic;
    logic.motions.retain(|motion| silent[motion.signal].is_none());
    let mut weights = logic.weights.iter();
    rig.targets.retain(|_| weights.next().is_some_and(|&signal| silent[signal].is_none()));
    logic.weights.retain(|&signal| silent[signal].is_none());
    logic.shapes.retain(|shape| {
        silent[shape.signal].map(|lack| gone.entry(lack).or_default().shapes.push(shape.name.clone())).is_none()
    });
    for (eye, _) in rig.face.iter_mut().flat_map(|f| &mut f.eyes).zip(choice.eyes).filter(|(_, lack)| lack.is_some()) {
        eye.range = EyeRange { up: 0.0, down: 0.0, left: 0.0, right: 0.0 };
    }
    let mender = Mender { before: &before, choice };
    logic.shapes.iter_mut().for_each(|shape| _ = mender.pose(&mut shape.on));
    logic.poses.retain(|name, pose| {
        mender.pose(pose).map(|lack| gone.entry(lack).or_default().poses.push(name.clone())).is_none()
    });
    let mut sheets = std::mem::take(&mut logic.sheets);
    sheets.retain(|_, sheet| mender.tiles(&mut sheet.tiles, logic));
    logic.sheets = sheets;
}

/// Gives each control's new number.
fn prune_controls(choice: &Choice, logic: &mut Logic, gone: &mut Gone) -> Vec<Option<usize>> {
    let (mut numbers, mut kept) = (Vec::new(), Vec::new());
    for (mut control, [minus, plus]) in std::mem::take(&mut logic.controls).into_iter().zip(choice.ends.iter().copied())
    {
        let (minus, plus) = (minus.filter(|_| control.min < 0.0), plus.filter(|_| control.max > 0.0));
        control.min = if minus.is_some() { 0.0 } else { control.min };
        control.max = if plus.is_some() { 0.0 } else { control.max };
        let is_left = control.min < control.max;
        if let Some(lack) = plus.or(minus) {
            let caveat = gone.entry(lack).or_default();
            match is_left {
                true => caveat.ends.push((control.name.clone(), if plus.is_some() { 1 } else { -1 })),
                false => caveat.controls.push(control.name.clone()),
            }
        }
        numbers.push(is_left.then_some(kept.len()));
        kept.extend(is_left.then_some(control));
    }
    logic.controls = kept;
    let renumber = |control: &mut usize| numbers[*control].map(|number| *control = number).is_some();
    logic.groups.retain(|_, controls| {
        controls.retain_mut(renumber);
        !controls.is_empty()
    });
    logic.boxes.retain_mut(|found| renumber(&mut found.x) && renumber(&mut found.y));
    logic.limits.retain_mut(|(Limit::AtMost { control, by } | Limit::Fade { control, by, .. })| {
        choice.ends[*by][1].is_none() && renumber(control) && renumber(by)
    });
    logic.check.blink = logic.check.blink.map(|blink| numbers[blink.filter(|&c| choice.ends[c][1].is_none())?]);
    numbers
}

/// Empties the signals that can no longer leave 0, and gives the cause for each.
fn silence(plan: &Plan<'_>, choice: &Choice, numbers: &[Option<usize>], signals: &mut [Signal]) -> Vec<Option<Lack>> {
    let mut silent = vec![None; signals.len()];
    for (channel, &lack) in plan.channels.iter().zip(&choice.channels) {
        channel.signal.into_iter().for_each(|signal| silent[signal] = lack);
    }
    for (index, signal) in signals.iter_mut().enumerate() {
        let of_term = |term: &Term| silent[term.signal].filter(|_| term.curve.at(0.0) == 0.0);
        let of_bone = |bone: usize| EYES.iter().position(|&eye| eye == bone).and_then(|side| choice.eyes[side]);
        let lack = match signal {
            Signal::Control(control) => match numbers[*control] {
                Some(number) => {
                    *control = number;
                    None
                }
                None => choice.ends[*control].into_iter().flatten().next(),
            },
            Signal::Sum(terms) => terms.iter().map(of_term).reduce(|all, one| one.and(all)).flatten(),
            Signal::Product(terms) | Signal::Min(terms) => terms.iter().find_map(of_term),
            Signal::Twist { bone, .. } => choice.jaw.filter(|_| *bone == JAW),
            Signal::Yaw { bone } | Signal::Pitch { bone } => of_bone(*bone),
        };
        silent[index] = silent[index].or(lack);
        if silent[index].is_some() {
            *signal = Signal::Sum(Vec::new());
        }
    }
    silent
}

/// Mends what names controls, which it looks up in the logic as it was.
struct Mender<'a> {
    before: &'a Logic,
    choice: &'a Choice,
}

impl Mender<'_> {
    /// The controls of a name, each with why it cannot take `value`.
    fn taking(&self, name: &str, value: f32) -> Vec<(usize, Option<Lack>)> {
        let lack = |control: usize| {
            let (ends, range) = (self.choice.ends[control], &self.before.controls[control]);
            let open = (0..2).filter(|&end| [range.min, range.max][end] != 0.0 && ENDS[end] * value >= 0.0);
            open.map(|end| ends[end]).reduce(|all, one| one.and(all)).flatten()
        };
        self.before.controls_named(name).unwrap_or_default().into_iter().map(|c| (c, lack(c))).collect()
    }

    /// Takes out the settings that are gone. Gives the cause, if too little of the pose is left.
    fn pose(&self, pose: &mut Pose) -> Option<Lack> {
        let (mut kept, mut lost) = (0.0, IndexMap::<Lack, f32>::new());
        for (name, value) in std::mem::take(&mut pose.controls) {
            let controls = self.taking(&name, value);
            let (share, is_whole) = (value.abs() / controls.len() as f32, controls.iter().all(|c| c.1.is_none()));
            for (control, lack) in controls {
                if let Some(lack) = lack {
                    *lost.entry(lack).or_default() += share;
                    continue;
                }
                kept += share;
                let name = if is_whole { &name } else { &self.before.controls[control].name };
                pose.controls.shift_remove(name);
                pose.controls.insert(name.clone(), value);
            }
        }
        match (pose.gaze, self.choice.eyes) {
            (Some(_), [Some(lack), Some(_)]) => {
                pose.gaze = None;
                *lost.entry(lack).or_default() += 1.0;
            }
            (gaze, _) => kept += f32::from(gaze.is_some()),
        }
        let is_little = kept < LEAST_OF_POSE * (kept + lost.values().sum::<f32>());
        lost.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).map(|most| most.0).filter(|_| is_little)
    }

    /// Whether the sheet still has something to show.
    fn tiles(&self, tiles: &mut Tiles, now: &Logic) -> bool {
        let has_pose = |name: &String| now.poses.contains_key(name) || !self.before.poses.contains_key(name);
        // An empty list stands for all, so one that has become empty goes.
        let keep = |names: &mut Vec<String>, is_left: &dyn Fn(&String) -> bool| {
            let was_all = names.is_empty();
            names.retain(is_left);
            was_all || !names.is_empty()
        };
        match tiles {
            Tiles::Poses(names) => keep(names, &has_pose),
            Tiles::Shapes(names) | Tiles::Travel(names) => keep(names, &|n| now.shapes.iter().any(|s| s.name == *n)),
            Tiles::Controls(names) => keep(names, &|name| now.controls_named(name).is_ok()),
            Tiles::Between { from, to, .. } => has_pose(from) && has_pose(to),
            Tiles::Grid { rows, columns, on } => {
                self.pose(on);
                [rows, columns].into_iter().all(|sweep| {
                    sweep.values.retain(|&value| now.controls_taking(&sweep.control, value).is_ok());
                    !sweep.values.is_empty()
                })
            }
            Tiles::Weights(_) => true,
        }
    }
}
