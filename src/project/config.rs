//! `check --config`: a `[check]` table for any input.

use std::path::{Path, PathBuf};

use super::places::Places;
use crate::check::{self, controls_meant};
use crate::diag::{Diagnostic, Error, Result};
use crate::rig::{Logic, Rig, Severity, folded};
use crate::spec::{CheckSpec, Name, Spec};

pub(super) struct Config(Spec);

impl Config {
    /// The file is read as a rig is, so it may lie over presets, or be a whole rig.
    pub fn read(path: &Path) -> Result<Self> {
        let spec = Spec::from_file(path, &[])?;
        let unknown = check_rules(&spec.check).err();
        Error::from_all(spec.mistakes.iter().chain(unknown.iter().flat_map(Error::diagnostics)).cloned().collect())?;
        if !spec.check.is_stated {
            let error = Diagnostic::error(format!("`{}` has no [check] table", path.display()));
            return Err(error.help("for example, under [check.rules]: lips-cross = { limit = 0.5 }").into());
        }
        Ok(Self(spec))
    }

    pub fn files(&self) -> &[PathBuf] {
        &self.0.files
    }

    /// Lays the settings over the rig's own, and adds the waivers. A waiver may name what only other inputs have.
    pub fn apply(&self, rig: &mut Rig, places: &mut Places) -> Result<()> {
        let (spec, logic) = (&self.0.check, &mut rig.logic);
        match &spec.blink {
            Some(Some(name)) => logic.check.blink = blink(logic, name)?,
            Some(None) => {
                logic.check.blink = [None; 2];
                // The check would go by the names of a foreign model's shapes.
                logic.check.rules.entry("blink-open".into()).or_default().severity = Some(Severity::Off);
            }
            None => {}
        }
        for rule in &spec.rules {
            let own = logic.check.rules.entry(rule.name.to_string()).or_default();
            *own = rule.over(*own);
        }
        logic.check.allow.extend(spec.allow.iter().map(|waiver| waiver.waiver()));
        places.add_waivers(spec);
        Ok(())
    }
}

/// For each eye, its own side of `name`, or else the one control of that name.
fn blink(logic: &Logic, name: &Name) -> Result<[Option<usize>; 2]> {
    let name_of = |control: usize| &logic.controls[control].name;
    let mut controls = controls_meant(logic, name);
    if controls.is_empty() {
        controls = logic.controls_named(name).map_err(|unknown| unknown.at(&name.span))?;
    }
    let of_side = |side: &str| controls.iter().copied().find(|&control| folded(name_of(control)).ends_with(side));
    Ok(match ["left", "right"].map(of_side) {
        [None, None] => [controls.first().copied(); 2],
        sides => sides,
    })
}

/// A misspelt rule would be neither waived nor set, and nothing would be said of it.
pub(super) fn check_rules(spec: &CheckSpec) -> Result<()> {
    let known: Vec<&str> = check::rules().map(|rule| rule.name).collect();
    let named = spec.allow.iter().map(|waiver| &waiver.rule).chain(spec.rules.iter().map(|rule| &rule.name));
    let unknown = named.filter(|rule| !known.contains(&rule.as_str()));
    let mut mistakes: Vec<_> = unknown.map(|rule| Diagnostic::unknown("rule", rule, &known).at(&rule.span)).collect();
    for own in &spec.rules {
        let measured = check::rules().find(|rule| rule.name == *own.name && rule.needs_room());
        if let (Some(rule), Some(zero)) = (measured, own.limit.as_ref().filter(|limit| limit.value < f32::EPSILON)) {
            let error =
                Diagnostic::error(format!("the limit of `{}` cannot be 0, which rounding alone passes", rule.name));
            mistakes.push(error.at(&zero.span).help(format!("give a number above 0; its own is {}", rule.limit)));
        }
    }
    Error::from_all(mistakes)
}
