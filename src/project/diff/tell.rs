//! A difference as text.

use std::fmt;

use indexmap::IndexMap;

use super::Difference;
use super::names::Change;
use super::shots::Kind;

/// So many of the poses that moved are listed. JSON has them all.
const MOST_LISTED: usize = 40;

/// What to call a pose: a control's by its settings, so that they can be given to `pose`.
pub(super) fn label(kind: Kind, name: &str, pose: &IndexMap<String, f32>) -> String {
    let settings = || pose.iter().map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join(" ");
    match kind {
        Kind::Rest => name.into(),
        Kind::Pose => format!("pose {name}"),
        Kind::Control | Kind::Mix => settings(),
        Kind::Corrective => format!("{} ({name})", settings()),
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { old, new, tolerance, poses_compared, moved, changes, vertices: [before, after], .. } = self;
        let listed = &moved[..moved.len().min(MOST_LISTED)];
        let width = listed.iter().map(|moved| moved.place.chars().count()).max().unwrap_or(0);
        for moved in listed {
            let label = label(moved.kind, &moved.name, &moved.pose);
            writeln!(f, "{:6.2} mm  {:width$}  {label}", moved.value, moved.place)?;
        }
        if let Some(next) = moved.get(MOST_LISTED) {
            writeln!(f, "and {} more, of {:.2} mm or less", moved.len() - MOST_LISTED, next.value)?;
        }
        for run in changes.chunk_by(|a, b| (a.kind, a.change) == (b.kind, b.change)) {
            let told = |Change { name, was, change, .. }: &Change| match was {
                Some(was) if *change == "renamed" => format!("{was} to {name}"),
                Some(was) => format!("{name} (was {was})"),
                None => name.clone(),
            };
            let change = if run[0].change == "travel" { "with another travel" } else { run[0].change };
            writeln!(f, "{}s {change}: {}", run[0].kind, run.iter().map(told).collect::<Vec<_>>().join(", "))?;
        }
        if self.matched_by_place {
            writeln!(
                f,
                "note: the {before} old vertices and the {after} new are numbered apart, and were matched by place"
            )?;
        }
        let poses = format!("{poses_compared} pose{}", if *poses_compared == 1 { "" } else { "s" });
        match (self.same, moved.len()) {
            (true, _) => writeln!(f, "{old} and {new} are the same, to {tolerance} mm in {poses}"),
            (_, 0) => {
                writeln!(f, "{old} to {new}: nothing that both have moved by more than {tolerance} mm in {poses}")
            }
            (_, count) => writeln!(f, "{old} to {new}: {count} moved by more than {tolerance} mm, in {poses} compared"),
        }
    }
}
