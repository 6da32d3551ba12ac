//! What turns control values into bone transforms and target weights.
//!
//! These types are stored in built GLBs as they serialise, so their keys are part of the file format.

use glam::{Affine3A, Vec3};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{Caveat, Curve, Flat, Joint, Sheet, are_alike, folded};
use crate::diag::Diagnostic;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Logic {
    pub controls: Vec<Control>,
    /// Names that set several controls at once, as `blink` sets `blinkLeft` and `blinkRight`.
    pub groups: IndexMap<String, Vec<usize>>,
    pub boxes: Vec<ControlBox>,
    /// Applied to the control values in this order.
    pub limits: Vec<Limit>,
    /// Each reads only signals before it.
    pub signals: Vec<Signal>,
    /// For each target, the signal that is its weight.
    pub weights: Vec<usize>,
    /// A bone's motions apply in this order.
    pub motions: Vec<Motion>,
    pub shapes: Vec<Shape>,
    pub poses: IndexMap<String, Pose>,
    pub sheets: IndexMap<String, Sheet>,
    pub check: CheckSettings,
    /// For the channels of takes, by their names.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub inputs: IndexMap<String, Feed>,
    /// What was left out for this head, or is in doubt.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub caveats: Vec<Caveat>,
    /// Present in the `morphs` profile, and only there.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub flat: Option<Flat>,
    /// Whether it is in the `bones` profile.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub on_bones: bool,
    /// For a rig on a character: from its file's scene to the head's space. It stands above every root bone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub space: Option<Affine3A>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub joints: Vec<Joint>,
    /// How many of the last controls, and of the last shapes, are the character's own shapes.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub inherited: usize,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

/// One number that an animator sets. It rests at 0; `min` is 0 or -1, and `max` is 0 or 1.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Control {
    pub name: String,
    pub min: f32,
    pub max: f32,
}

/// Two controls that a board shows as one handle in a square.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ControlBox {
    pub name: String,
    pub x: usize,
    pub y: usize,
}

/// Both kinds act on how far `control` is from rest, and read only the positive travel of `by`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Limit {
    /// `control` goes no further than `by` has.
    AtMost { control: usize, by: usize },
    /// `control` is multiplied by `1 - amount * by`.
    Fade { control: usize, by: usize, amount: f32 },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Signal {
    /// A control's value, after limits.
    Control(usize),
    Sum(Vec<Term>),
    Product(Vec<Term>),
    Min(Vec<Term>),
    /// Degrees that a bone has turned from rest about a unit axis, whatever else it has done.
    /// Like the next two, it comes after every signal that turns the bone.
    Twist {
        bone: usize,
        axis: Vec3,
    },
    /// Degrees that a bone's +Z has turned from rest to the character's left.
    Yaw {
        bone: usize,
    },
    /// Degrees that a bone's +Z has turned up from rest.
    Pitch {
        bone: usize,
    },
}

/// A signal, read through a curve.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Term {
    pub signal: usize,
    #[serde(default, skip_serializing_if = "Curve::is_identity")]
    pub curve: Curve,
}

/// What a bone does for each unit of a signal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Motion {
    pub bone: usize,
    pub signal: usize,
    /// The axis times the degrees. It multiplies the bone's rotation on the right, as an additive clip does.
    pub turn: Vec3,
    /// Metres, in the parent's space.
    pub shift: Vec3,
}

/// A shape or a corrective, as a person knows it. With its in-betweens it may be several targets.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Shape {
    pub name: String,
    /// At 1, this signal gives the shape in full.
    pub signal: usize,
    /// The pose that it was made on, and so the one to look at it in.
    pub on: Pose,
    pub corrective: bool,
}

/// Control values by name. Those left out are at rest.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Pose {
    pub controls: IndexMap<String, f32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub gaze: Option<Gaze>,
}

/// What a channel of a take sets. A name that the rig has lost is passed over.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Feed {
    /// The value of each control or group when the channel is at 1.
    pub controls: IndexMap<String, f32>,
    /// Whether it stands for a left and a right channel.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub sides: bool,
}

/// Aims the eyes, in place of whatever the controls do to them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Gaze {
    /// Degrees to the character's left, and up.
    Angles { yaw: f32, pitch: f32 },
    /// A point in the model's space.
    At(Vec3),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct CheckSettings {
    /// The controls that must shut the left and the right eye at 1.
    pub blink: [Option<usize>; 2],
    pub allow: Vec<Waiver>,
    /// By the rule's name.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub rules: IndexMap<String, RuleSettings>,
}

/// What a rig says of one rule, in place of the rule's own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct RuleSettings {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limit: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub severity: Option<Severity>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Severity {
    Off,
    Warning,
    Error,
}

/// Findings of `rule` in poses that use all of `with` are intended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Waiver {
    pub rule: String,
    /// Names of controls, groups, shapes or poses.
    pub with: Vec<String>,
    /// The finding's site, if it is for only one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub site: Option<String>,
    pub why: String,
    /// Whether some heads have no need of it, so that it is never stale.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub optional: bool,
}

impl Signal {
    pub fn terms(&self) -> &[Term] {
        match self {
            Self::Sum(terms) | Self::Product(terms) | Self::Min(terms) => terms,
            _ => &[],
        }
    }

    /// The bone whose rotation this signal reads.
    pub fn sensed_bone(&self) -> Option<usize> {
        match *self {
            Self::Twist { bone, .. } | Self::Yaw { bone } | Self::Pitch { bone } => Some(bone),
            _ => None,
        }
    }
}

impl Limit {
    /// The control that is limited, and the one that limits it.
    pub fn controls(&self) -> (usize, usize) {
        let (Self::AtMost { control, by } | Self::Fade { control, by, .. }) = *self;
        (control, by)
    }
}

impl Logic {
    /// Adds a signal, and gives its index.
    pub fn push(&mut self, signal: Signal) -> usize {
        self.signals.push(signal);
        self.signals.len() - 1
    }

    /// Takes the values of the controls through the limits.
    pub fn limit(&self, controls: &mut [f32]) {
        for limit in &self.limits {
            let (control, by) = limit.controls();
            let (value, by) = (controls[control], controls[by].max(0.0));
            controls[control] = match limit {
                Limit::AtMost { .. } => value.clamp(-by, by),
                Limit::Fade { amount, .. } => value * (1.0 - amount * by),
            };
        }
    }

    /// Whether the X of a box drives nothing itself, and only fades one side of what its Y drives.
    pub fn only_fades(&self, found: &ControlBox) -> bool {
        let sums = self.signals.iter().filter(|signal| matches!(signal, Signal::Sum(_)));
        !sums.flat_map(Signal::terms).any(|term| self.signals[term.signal] == Signal::Control(found.x))
    }

    /// Each control that by ARKit's convention means something only as far as another has gone, and that other.
    pub fn held_by_name(&self) -> Vec<[usize; 2]> {
        let named = |name: String| self.controls.iter().position(|control| folded(&control.name) == name);
        let pair = |side: &str| Some([named(format!("mouthclose{side}"))?, named(format!("jawopen{side}"))?]);
        ["", "left", "right"].into_iter().filter_map(pair).collect()
    }

    /// The controls that `name` sets: one, or all of a group.
    pub fn controls_named(&self, name: &str) -> Result<Vec<usize>, Diagnostic> {
        Ok(self.members(name)?.iter().copied().collect())
    }

    /// The controls that `name` is another spelling of, as a person or a tracker may give it. One of the rig's own has none.
    ///
    /// Several may answer, since an exporter names one shape after each mesh that it moves. The shapes that a character
    /// came with answer only if its rig has no such control, or the face would move twice.
    pub fn spelt_otherwise(&self, name: &str) -> Vec<usize> {
        if self.controls.iter().any(|control| control.name == name) || self.groups.contains_key(name) {
            return Vec::new();
        }
        let first_inherited = self.controls.len().saturating_sub(self.inherited);
        let alike = (0..self.controls.len()).filter(|&control| are_alike(&self.controls[control].name, name));
        let (own, inherited) = alike.partition(|&control| control < first_inherited);
        let group = self.groups.iter().find(|(group, _)| are_alike(group, name)).map(|(_, group)| group.clone());
        [own, group.unwrap_or_default(), inherited].into_iter().find(|found| !found.is_empty()).unwrap_or_default()
    }

    fn members(&self, name: &str) -> Result<Members<'_>, Diagnostic> {
        if let Some(control) = self.controls.iter().position(|c| c.name == name) {
            return Ok(Members(Some(control), &[]));
        }
        if let Some(found) = self.boxes.iter().find(|b| b.name == name) {
            let [x, y] = [found.x, found.y].map(|c| &self.controls[c].name);
            let error = Diagnostic::error(format!("`{name}` is a box, which has two values"));
            return Err(error.help(format!("name one of its axes, `{x}` or `{y}`")));
        }
        if let Some(caveat) = self.caveats.iter().find(|c| c.took(name) && !self.groups.contains_key(name)) {
            let error = Diagnostic::error(format!("`{name}` was left out of this rig: {}", caveat.message));
            return Err(caveat.help.iter().fold(error, Diagnostic::help));
        }
        let known = self.controls.iter().map(|c| &c.name).chain(self.groups.keys());
        let group = self.groups.get(name).ok_or_else(|| Diagnostic::unknown("control", name, known))?;
        Ok(Members(None, group))
    }

    /// The controls that `name` sets, if `value` is within their travel.
    pub fn controls_taking(&self, name: &str, value: f32) -> Result<Members<'_>, Diagnostic> {
        let controls = self.members(name)?;
        self.check_travel(controls.iter(), name, value).map(|()| controls)
    }

    /// The error says that `value` is beyond the travel of one of the controls that `name` sets.
    pub fn check_travel<'c>(
        &self,
        controls: impl Iterator<Item = &'c usize>,
        name: &str,
        value: f32,
    ) -> Result<(), Diagnostic> {
        match controls.map(|&c| &self.controls[c]).find(|c| !(c.min..=c.max).contains(&value)) {
            Some(Control { min, max, .. }) => {
                Err(Diagnostic::error(format!("`{name}` cannot be {value}"))
                    .help(format!("it runs from {min} to {max}")))
            }
            None => Ok(()),
        }
    }
}

/// One control or a group's, without an allocation.
pub(crate) struct Members<'a>(Option<usize>, &'a [usize]);

impl Members<'_> {
    pub fn iter(&self) -> impl Iterator<Item = &usize> {
        self.0.iter().chain(self.1)
    }
}
