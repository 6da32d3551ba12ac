//! What a check found, as data.

/// What the check of one rig found.
#[derive(Clone, Debug, Default)]
pub struct Report {
    pub(crate) poses_checked: usize,
    pub(crate) findings: Vec<Finding>,
    pub(crate) waived: Vec<Waived>,
    pub(crate) skipped: Vec<Skipped>,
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
}

/// A finding that the rig says is intended.
#[derive(Clone, Debug)]
pub(crate) struct Waived {
    pub finding: Finding,
    pub why: String,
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

    /// Errors before warnings, and within a rule the worst first. Waived findings are left out.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// Whether any finding is an error.
    pub fn has_errors(&self) -> bool {
        self.findings.iter().any(Finding::is_error)
    }

    /// Whether any finding is a warning, or nothing at all could be checked.
    pub fn has_warnings(&self) -> bool {
        self.poses_checked == 0 || !self.findings.iter().all(Finding::is_error)
    }
}

impl Finding {
    /// The name of the rule, such as `lips-cross`.
    pub fn rule(&self) -> &str {
        self.rule
    }

    /// Whether the fault shows from outside. One that stays hidden is a warning.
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

    /// `mm`, on a head whose eyes are 63 mm apart, or `%`.
    pub fn unit(&self) -> &str {
        self.unit
    }
}
