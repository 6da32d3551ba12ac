//! What a check found, as data.

use glam::Vec3;
use serde::Serialize;

use super::rules::Rule;
use crate::diag::Place;
use crate::eval::Inputs;
use crate::rig::Waiver;

/// What the check of one rig found.
#[derive(Clone, Debug, Default)]
pub struct Report {
    pub(crate) poses_checked: usize,
    pub(crate) findings: Vec<Finding>,
    pub(crate) waived: Vec<Waived>,
    pub(crate) skipped: Vec<Skipped>,
    /// The rules that ran, in one place at least.
    pub(crate) ran: Vec<&'static str>,
    pub(crate) coverage: Coverage,
    /// Each pair of controls that was searched.
    pub(crate) pairs: Vec<Pair>,
    pub(crate) take: Option<Played>,
    /// The rules that the settings turn off.
    pub(crate) off: Vec<&'static str>,
    pub(crate) stale: Vec<Stale>,
}

/// What the search went through.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Coverage {
    pub controls: usize,
    /// Pairs of controls whose regions meet.
    pub pairs: usize,
    /// Mixes of three or more that were measured.
    pub mixes: usize,
    pub named_poses: usize,
    /// Ways from one named pose to another.
    pub transitions: usize,
}

/// Two controls or groups, and the worst that they do together.
#[derive(Clone, Debug)]
pub(crate) struct Pair {
    pub names: [String; 2],
    /// The greatest reading of any rule, as a share of its limit.
    pub worst: f32,
    /// The rule of that reading.
    pub rule: &'static str,
    pub is_error: bool,
}

/// How a take went.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Played {
    pub frames: usize,
    /// Frames with any finding that is not waived, and those of them with an error.
    pub faulty: usize,
    pub with_errors: usize,
}

/// Where to look for a fault, on the posed rig of its case.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Mark {
    pub at: Vec3,
    /// A unit direction from there to an eye that sees it, or is best placed to.
    pub view: Vec3,
    /// About half of its extent.
    pub radius: f32,
}

/// One fault, in the pose where it is worst.
#[derive(Clone, Debug)]
pub struct Finding {
    pub(crate) rule: &'static str,
    pub(crate) is_error: bool,
    pub(crate) message: String,
    pub(crate) help: &'static str,
    pub(crate) pose: Vec<(String, f32)>,
    /// The same controls, where the fault first passes the limit on the way from rest.
    pub(crate) onset: Vec<(String, f32)>,
    /// The named pose that `pose` is the guilty part of.
    pub(crate) named_pose: Option<String>,
    /// Whether it takes the named pose's gaze too.
    pub(crate) with_gaze: bool,
    pub(crate) value: f32,
    pub(crate) limit: f32,
    pub(crate) unit: &'static str,
    /// What tells it from others of its rule and controls, from one export to the next: a side, a joint or a shape.
    pub(crate) site: String,
    pub(crate) mark: Option<Mark>,
    /// The pose, whole, for the rig of its case.
    pub(crate) inputs: Inputs,
    /// The two named poses that it was found on the way between.
    pub(crate) between: Option<[String; 2]>,
    /// The frames of the take that have it, from 0, and the worst of them.
    pub(crate) frames: Vec<usize>,
    pub(crate) worst_frame: Option<usize>,
    /// When that frame is.
    pub(crate) worst_seconds: Option<f32>,
    /// The entries of the user's own files that have a part in it, the likeliest cause first.
    pub(crate) written: Vec<Place>,
    /// What a baseline has for it, if it has got worse since: the value, and whether it was an error.
    pub(crate) was: Option<(f32, bool)>,
}

/// A finding that the rig says is intended.
#[derive(Clone, Debug)]
pub(crate) struct Waived {
    pub finding: Finding,
    /// Its place in the rig's list.
    pub waiver: usize,
    pub why: String,
}

/// A waiver that covered nothing, although its rule ran.
#[derive(Clone, Debug)]
pub(crate) struct Stale {
    pub waiver: Waiver,
    /// A built GLB does not know it.
    pub place: Option<Place>,
    pub help: String,
}

/// A rule that could not run, or not on both eyes.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Skipped {
    pub rule: &'static str,
    pub why: String,
}

impl Report {
    /// How many different poses were measured. It is 0 if no rule could run.
    pub fn poses_checked(&self) -> usize {
        self.poses_checked
    }

    /// Errors before warnings, and within a rule the worst first. Waived findings are left out, and so are
    /// those that a baseline knows.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// Whether any finding is an error.
    pub fn has_errors(&self) -> bool {
        self.findings.iter().any(Finding::is_error)
    }

    /// Whether any finding is a warning, a waiver is stale, or nothing at all could be checked.
    pub fn has_warnings(&self) -> bool {
        self.poses_checked == 0 || !self.stale.is_empty() || !self.findings.iter().all(Finding::is_error)
    }
}

impl Finding {
    /// A warning at rest, with no message yet.
    pub(super) fn of(rule: &Rule, value: f32, limit: f32) -> Self {
        Self {
            rule: rule.name,
            is_error: false,
            message: String::new(),
            help: rule.help,
            pose: Vec::new(),
            onset: Vec::new(),
            named_pose: None,
            with_gaze: false,
            // A value over the limit never reads as equal to it.
            value: (value * 100.0).round().max((limit * 100.0).round() + 1.0) / 100.0,
            limit,
            unit: rule.unit,
            site: String::new(),
            mark: None,
            inputs: Inputs::default(),
            between: None,
            frames: Vec::new(),
            worst_frame: None,
            worst_seconds: None,
            written: Vec::new(),
            was: None,
        }
    }

    /// The name of the rule, such as `lips-cross`.
    pub fn rule(&self) -> &str {
        self.rule
    }

    /// Whether it is an error, and not a warning: whether the fault shows from outside, unless the rig sets a severity.
    pub fn is_error(&self) -> bool {
        self.is_error
    }

    /// The fault, in one line.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The controls and groups that bring it about, as [`Evaluator::set`](crate::Evaluator::set) takes them.
    pub fn pose(&self) -> impl Iterator<Item = (&str, f32)> {
        self.pose.iter().map(|(name, value)| (name.as_str(), *value))
    }

    /// The size of the fault, in [`Finding::unit`].
    pub fn value(&self) -> f32 {
        self.value
    }

    /// The greatest value that passes.
    pub fn limit(&self) -> f32 {
        self.limit
    }

    /// `mm`, on a head whose eyes are 63 mm apart; `%`; `degrees`; or empty, for a count or a ratio.
    pub fn unit(&self) -> &str {
        self.unit
    }
}
