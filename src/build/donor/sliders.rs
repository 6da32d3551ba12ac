//! The parts of the donor's layer that add to a rig: sliders, shapes under sliders, and correctives for blinks.

use toml::{Table, Value};

use super::contact::last_steps;
use super::jaw::JawMove;
use super::layer::{Layer, names};
use super::matching::Match;
use super::read::DonorShape;
use crate::build::plan::{FACE_CONTROLS, Owner};
use crate::import::unique_name;
use crate::rig::folded;
use crate::spec::{ShapeSpec, Spec, Step};

impl<'a> Layer<'a> {
    pub fn shape_of(&self, channel: usize) -> Option<&'a ShapeSpec> {
        match self.channel(channel).owner {
            Owner::Shape(shape) => Some(&self.plan.spec.shapes[shape]),
            Owner::Bone(_) => None,
        }
    }

    /// A slider that mixes shapes and bones keeps them, and gets one more shape for what they lack of the donor's.
    /// One that has a shape of its own already, made on its jaw as a viseme's is, has that replaced.
    pub fn give_to_control(&mut self, found: &Match<'_>, spec: &Spec) -> bool {
        let Some(&first) = found.controls.first() else { return false };
        let logic = &self.plan.logic;
        let has_it = |name: &str| logic.controls_named(name).ok().filter(|controls| controls.contains(&first));
        let Some((control, all)) = self.plan.spec.controls.iter().find_map(|c| Some((c, has_it(&c.name)?))) else {
            return false;
        };
        let parts = self.matches.iter().filter(|part| part.controls.iter().any(|control| all.contains(control)));
        let parts: Vec<&Match<'_>> = parts.collect();
        let is_slider = matches!(&control.axes[..], [axis] if axis.minus.is_empty());
        let is_whole = parts.iter().map(|part| part.controls.len()).sum::<usize>() == all.len();
        if !is_slider || !is_whole || spec.says(&["controls", &control.name, "slider"]) {
            return false;
        }
        let (name, shape) = (control.name.as_str(), format!("{}_fix", control.name));
        for (driven, gain) in &control.axes[0].plus {
            self.set(&["controls", name, "slider", driven], if driven.starts_with("jaw.") { 0.0 } else { *gain });
        }
        let driven = found.channels.iter().filter_map(|&(channel, gain)| Some((self.shape_of(channel)?, gain)));
        let driven: Vec<(&ShapeSpec, f32)> = driven.collect();
        let is_on_it =
            |shape: &ShapeSpec| shape.on.iter().flat_map(|on| &on.controls).map(|(on, _)| on.as_str()).eq([name]);
        let is_sealed =
            |shape: &ShapeSpec| last_steps(&shape.recipe.steps).iter().any(|s| matches!(s.value, Step::Seal { .. }));
        let shape = match driven[..] {
            [(own, 1.0)] if is_on_it(own) => own.name.to_string(),
            _ => {
                if driven.iter().any(|(shape, _)| is_sealed(shape)) {
                    self.set(&["shapes", &shape, "then"], one_step("seal"));
                }
                shape
            }
        };
        if control.split {
            self.set(&["shapes", &shape, "split"], "sides");
        }
        self.set(&["shapes", &shape, "donor"], names(parts.iter().flat_map(|part| &part.shapes)));
        self.drive(name, &shape, found.shapes[0].jaw.filter(|_| !control.split));
        true
    }

    /// Has a slider drive a shape that is made on it, and the jaw as the donor's moves.
    fn drive(&mut self, slider: &str, shape: &str, jaw: Option<JawMove>) {
        self.set(&["shapes", shape, "on", slider], 1.0);
        self.set(&["controls", slider, "slider", shape], 1.0);
        for (motion, amount) in jaw.map(|jaw| jaw.as_motions(self.donor, self.jaw)).unwrap_or_default() {
            self.set(&["controls", slider, "slider", motion], amount);
        }
    }

    /// Gives each shape that matches nothing a slider, and returns their names.
    pub fn add_sliders(&mut self, others: &[&DonorShape], spec: &Spec) -> Vec<String> {
        let (plan, mut added) = (self.plan, Vec::<String>::new());
        for shape in others {
            let is_taken = |name: &str| {
                !plan.is_free(name) || !plan.channels_of(name).is_empty() || added.iter().any(|other| other == name)
            };
            let name = unique_name(&shape.name, is_taken);
            let jaw = shape.jaw.filter(|jaw| !jaw.as_motions(self.donor, self.jaw).is_empty());
            // What is left beside a bone's work never has the name that a tracker looks for.
            let own = if jaw.is_some() { format!("{name}_fix") } else { name.clone() };
            self.set(&["shapes", &own, "steps"], Vec::<Value>::new());
            self.set(&["shapes", &own, "donor"], names([shape]));
            if jaw.is_some() {
                self.drive(&name, &own, jaw);
            } else if let Some(open) = self.match_of("jaw.open").filter(|_| folded(&name) == "mouthclose") {
                self.set(&["shapes", &own, "donor"], names(open.shapes.iter().chain([shape])));
                self.set(&["shapes", &own, "on", &open.name], 1.0);
                self.set(&["limits", &name, "at_most"], open.name.as_str());
            }
            added.push(name);
        }
        self.keep_jaw_controls(spec);
        added
    }

    /// Writes out the controls that a face gets only while nothing else moves its jaw that way, as a slider now may.
    fn keep_jaw_controls(&mut self, spec: &Spec) {
        let plan = self.plan;
        let axes = || plan.spec.controls.iter().flat_map(|control| &control.axes);
        for (name, plus, minus) in FACE_CONTROLS.into_iter().filter(|control| control.1.starts_with("jaw.")) {
            let is_written = plan.spec.controls.iter().any(|control| *control.name == name)
                || axes().filter_map(|axis| axis.name.as_ref()).any(|axis| **axis == name);
            if plan.is_free(name) || is_written || spec.says(&["controls", name]) {
                continue;
            }
            if minus.is_empty() {
                self.set(&["controls", name, "slider"], plus);
            } else {
                self.set(&["controls", name, "two_way", "plus"], plus);
                self.set(&["controls", name, "two_way", "minus"], minus);
            }
        }
    }

    /// A preset's cheeks and brows leave the lids' edges alone, and a donor's need not. Each that moves them gets a
    /// corrective that shuts the eye again under a blink, unless a limit or a corrective sees to the two already.
    pub fn mend_blinks(&mut self, spec: &Spec) {
        /// The share of an eye's opening that is too little to show on shut lids, about 0.3 mm.
        const LEAST: f32 = 0.035;

        let (plan, donor) = (self.plan, self.donor);
        let closes =
            |shape: &&ShapeSpec| shape.recipe.steps.iter().any(|step| matches!(step.value, Step::CloseLids { .. }));
        let is_driven =
            |shape: &ShapeSpec| plan.channels_of(&shape.name).iter().all(|&c| plan.channels[c].signal.is_some());
        let Some(blink) = plan.spec.shapes.iter().filter(closes).find(|s| s.on.is_none() && is_driven(s)) else {
            return;
        };
        let drives = |control: usize, shape: &ShapeSpec| {
            let mut channels = plan.channels_of(&shape.name).into_iter().map(|channel| &plan.channels[channel]);
            channels.any(|channel| [1.0, -1.0].iter().any(|&end| channel.driven_by(control, end) != 0.0))
        };
        let moves_lids = |shape: &&DonorShape| {
            let opening = |side: usize, points: &[glam::Vec3]| donor.socket(side).opening(points);
            let moved = donor.moved(&shape.moves);
            (0..2).any(|side| (opening(side, &moved) / opening(side, donor.head.points()) - 1.0).abs() > LEAST)
        };
        for found in self.matches.iter().filter(|found| found.shapes.iter().any(moves_lids)) {
            let channel = found.channels[0].0;
            let Some(shape) = self.shape_of(channel).filter(|_| self.channels.contains(&channel)) else { continue };
            let is_tied = |(a, b): (usize, usize)| {
                (drives(a, shape) && drives(b, blink)) || (drives(a, blink) && drives(b, shape))
            };
            let pair = [&blink.name, &shape.name].map(|name| name.to_string());
            let is_mended = plan
                .spec
                .correctives
                .iter()
                .any(|c| pair.iter().all(|name| c.when.all.iter().any(|own| **own == *name)));
            let name = pair.join("_");
            let is_seen_to = is_mended
                || plan.logic.limits.iter().any(|limit| is_tied(limit.controls()))
                || (0..plan.logic.controls.len()).any(|control| is_tied((control, control)))
                || plan.spec.taken_away.iter().any(|taken| **taken == name);
            if !is_seen_to && shape.on.is_none() && is_driven(shape) && !spec.says(&["correctives", &name, "when"]) {
                self.set(&["correctives", &name, "when", "all"], pair.to_vec());
                self.set(&["correctives", &name, "feather"], blink.finish.feather);
                self.set(&["correctives", &name, "steps"], one_step("close_lids"));
            }
        }
    }
}

fn one_step(kind: &str) -> Vec<Table> {
    vec![Table::from_iter([(kind.into(), Table::new().into())])]
}
