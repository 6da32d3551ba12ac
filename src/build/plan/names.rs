//! Looks names up, and says why one is missing.

use indexmap::IndexSet;

use super::{Channel, Plan};
use crate::diag::Diagnostic;
use crate::spec::{Name, Side, Spec, past_pieces};

/// What to tell of a `name` that is not there: usually `unknown`, and nothing if it only echoes another mistake.
pub(super) fn absence(spec: &Spec, name: &Name, unknown: Diagnostic) -> Option<Diagnostic> {
    if spec.doubtful.iter().any(|entry| comes_from(name, entry)) {
        return None;
    }
    let Some(taken) = spec.taken_away.iter().find(|entry| comes_from(name, entry)) else {
        return Some(unknown.at(&name.span));
    };
    let mistake = Diagnostic::error(format!("`{name}` is still used here, but `{taken}` is taken away"));
    Some(mistake.at(&name.span).help("take this away too, with `= false`, or change it"))
}

/// Whether `name` is that of an entry, or of one of its pieces, sides, axes or motions.
fn comes_from(name: &str, entry: &str) -> bool {
    past_pieces(name, entry).is_some_and(|end| ["", "_left", "_right"].contains(&end) || end.starts_with('.'))
}

impl Plan<'_> {
    /// Every landmark that the rig places or nudges, with both of a pair.
    pub(in crate::build) fn landmarks_named(&self) -> Vec<String> {
        let stems = self
            .spec
            .landmarks
            .iter()
            .filter(|e| e.place.is_some() || e.nudge != glam::Vec3::ZERO)
            .map(|entry| Side::split(&entry.name).map_or(&**entry.name, |s| s.0));
        stems.flat_map(|stem| Side::BOTH.map(|side| self.landmarks.on_side(stem, side))).collect()
    }

    pub(super) fn miss(&mut self, name: &Name, unknown: Diagnostic) {
        self.mistakes.extend(absence(self.spec, name, unknown));
    }

    pub(super) fn is_doubtful(&self, name: &str) -> bool {
        self.spec.doubtful.iter().any(|entry| comes_from(name, entry))
    }

    /// The name, after noting the mistake if it is none of the `known` ones.
    pub(super) fn known(&mut self, kind: &str, name: &Name, known: &[String]) -> String {
        if !known.contains(name) {
            self.miss(name, Diagnostic::unknown(kind, name, known));
        }
        name.value.clone()
    }

    /// None, after noting the mistake, if the name is unknown.
    pub(super) fn channels_named(&mut self, name: &Name) -> Vec<usize> {
        let channels = self.channels_of(name);
        if channels.is_empty() {
            let known: IndexSet<String> = self.channels.iter().flat_map(Channel::aliases).collect();
            self.miss(name, Diagnostic::unknown(if name.contains('.') { "bone motion" } else { "shape" }, name, known));
        }
        channels
    }

    /// None, after noting the mistake, if the name is unknown.
    pub(super) fn controls_named(&mut self, name: &Name) -> Vec<usize> {
        let unknown = match self.logic.controls_named(name) {
            Ok(controls) => return controls,
            Err(unknown) => unknown,
        };
        let is_box = self.logic.boxes.iter().any(|found| found.name == **name);
        let mistake = self.channels_of(name).first().filter(|_| !is_box).map_or(unknown, |&channel| {
            let hint = match self.channels[channel].first_control() {
                Some(control) => format!("the control `{}` drives it", self.logic.controls[control].name),
                None => format!("give it one under [controls]: {name} = {{ slider = \"{name}\" }}"),
            };
            Diagnostic::error(format!("`{name}` is a shape or a motion, and no control has its name")).help(hint)
        });
        self.miss(name, mistake);
        Vec::new()
    }
}
