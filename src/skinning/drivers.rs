//! The signals that deform a face. Each gets a motion for every bone, unless its targets are kept.

use crate::eval::{Inputs, State, first_end, pose_for};
use crate::rig::{EYES, JAW, Rig, Signal};

pub(super) struct Driver {
    pub signal: usize,
    /// The pose that it was made for, and the value of every signal there.
    pub pose: Inputs,
    signals: Vec<f32>,
    /// How much its pose counts.
    pub care: f32,
    /// The first control that brings it on.
    pub control: Option<usize>,
    is_kept: bool,
}

pub(super) struct Drivers {
    /// Each is fitted on what the earlier ones give in its pose.
    pub all: Vec<Driver>,
    /// The driver that opens the jaw.
    pub opening: Option<usize>,
    /// One that follows the jaw's angle in step with it. The bones are then given to that, so that they also move when
    /// something else turns the jaw.
    pub follower: Option<usize>,
}

impl Drivers {
    pub fn new(rig: &Rig) -> Self {
        /// In-betweens and correctives only refine what shapes give.
        const LESSER: f32 = 0.4;

        let logic = &rig.logic;
        let motions = || logic.motions.iter().filter(|motion| rig.face.is_none() || !EYES.contains(&motion.bone));
        let opens = motions().filter(|motion| rig.face.is_some() && motion.bone == JAW && motion.turn.x > 0.0);
        let is_sensed = |signal: usize| {
            let state = State::new(rig, &pose_for(rig, signal));
            logic.weights.iter().any(|&own| own != signal && (state.signals[own] - 1.0).abs() < 1e-3)
        };
        let opening =
            opens.max_by_key(|motion| (is_sensed(motion.signal), motion.turn.x.to_bits())).map(|motion| motion.signal);
        let opened = |share: f32| {
            State::new(rig, &Inputs { forced: Vec::from_iter(opening.map(|own| (own, share))), ..Inputs::rest(logic) })
        };
        let (full, half) = (opened(1.0).signals, opened(0.5).signals);
        let by_angle = logic.weights.iter().copied().filter(|&signal| opening.is_some() && full[signal] != 0.0);
        let signals = opening.into_iter().chain(by_angle).chain(motions().map(|motion| motion.signal));

        let mut all: Vec<Driver> = Vec::new();
        for signal in signals.chain(logic.weights.iter().copied()) {
            if all.iter().all(|known| known.signal != signal) {
                let (pose, control) = (pose_for(rig, signal), first_end(rig, signal).map(|end| end.0));
                let is_shape = logic.shapes.iter().any(|shape| shape.signal == signal && !shape.corrective);
                let is_alone = pose.controls.iter().filter(|&&value| value != 0.0).count() <= 1;
                let is_whole = pose.forced.iter().all(|forced| forced.1 == 1.0);
                let care = if is_shape || is_alone && is_whole { 1.0 } else { LESSER };
                all.push(Driver {
                    signal,
                    signals: State::new(rig, &pose).signals,
                    pose,
                    care,
                    control,
                    is_kept: false,
                });
            }
        }
        let is_in_step = |driver: &Driver| (full[driver.signal] - 1.0).abs() + (half[driver.signal] - 0.5).abs() < 1e-3;
        let follower = (1..all.len()).find(|&own| opening.is_some() && is_in_step(&all[own]));
        Self { all, opening: opening.map(|_| 0), follower }
    }

    /// Keeps at most `most` targets: the shapes, each with its in-betweens, that have the greatest `miss` for each target.
    pub fn keep(&mut self, rig: &Rig, most: usize, miss: impl Fn(usize) -> f32) {
        let logic = &rig.logic;
        let shape_of = |signal: usize| match &logic.signals[signal] {
            Signal::Sum(terms) if logic.shapes.iter().all(|shape| shape.signal != signal) && terms.len() == 1 => {
                terms[0].signal
            }
            _ => signal,
        };
        // Each shape's drivers, how many targets they have, and their miss.
        let mut groups = indexmap::IndexMap::<usize, (Vec<usize>, usize, f32)>::new();
        for (index, driver) in self.all.iter().enumerate() {
            let targets = logic.weights.iter().filter(|&&own| own == driver.signal).count();
            if targets > 0 {
                let group = groups.entry(shape_of(driver.signal)).or_default();
                group.0.push(index);
                (group.1, group.2) = (group.1 + targets, group.2 + miss(index));
            }
        }
        groups.sort_by(|_, a, _, b| (b.2 / b.1 as f32).total_cmp(&(a.2 / a.1 as f32)));
        let mut left = most;
        for (drivers, targets, _) in groups.into_values() {
            if let Some(after) = left.checked_sub(targets) {
                left = after;
                drivers.into_iter().for_each(|driver| self.all[driver].is_kept = true);
            }
        }
        self.follower.take_if(|follower| self.all[*follower].is_kept);
    }

    /// The driver of a signal, if its targets are kept.
    pub fn kept(&self, signal: usize) -> Option<usize> {
        self.all.iter().position(|driver| driver.signal == signal && driver.is_kept)
    }

    /// The drivers that the new bones get motions for.
    pub fn examples(&self) -> Vec<usize> {
        let is_followed = |driver: usize| self.follower.is_some() && self.opening == Some(driver);
        let is_on = |driver: &Driver| driver.signals[driver.signal].abs() > 0.05;
        (0..self.all.len())
            .filter(|&own| !self.all[own].is_kept && !is_followed(own) && is_on(&self.all[own]))
            .collect()
    }

    /// The value of one driver in the example of another, where those that come after it are held at 0.
    pub fn value(&self, driver: usize, example: usize) -> f32 {
        if driver <= example { self.all[example].signals[self.all[driver].signal] } else { 0.0 }
    }

    /// The pose of a driver's example.
    pub fn inputs(&self, rig: &Rig, example: usize) -> Inputs {
        let forced = self.all.iter().enumerate().map(|(index, driver)| (driver.signal, self.value(index, example)));
        Inputs { forced: forced.collect(), ..Inputs::rest(&rig.logic) }
    }
}
