//! `teeth-deform`: a row of teeth bends, swells or shrinks.
//!
//! A transfer or a binding to the skin treats teeth as more flesh, and so do weights that are smoothed across them.

use super::cause::{FEW, merge};
use super::part::{Part, deformations};
use super::stage::Stage;
use crate::check::audit::{Audit, Fault};
use crate::check::rules::{Method, Rule};
use crate::rig::Role;

pub(super) const RULE: Rule = Rule {
    name: "teeth-deform",
    // A tenth of an incisor's height. Scanned shapes bend their teeth by a quarter of this.
    limit: 1.0,
    unit: "mm",
    help: "move each row as one piece: weight it wholly to the head or the jaw, and keep it out of transfers and sculpts",
    method: Method::Audit(audit),
};

/// A tongue is often one piece with the gums, and fangs that grow are meant to.
const MEANT: [&str; 5] = ["tongue", "tg", "fang", "teeth", "tooth"];

fn audit(audit: &Audit<'_>) -> Result<Vec<Fault>, String> {
    let stage = Stage::new(audit)?;
    let rows = [Role::TeethUpper, Role::TeethLower].into_iter().filter_map(|role| Part::of(&stage, role)?.firm(&stage));
    let rows: Vec<(&str, Part)> = rows.map(|row| (row.name, row)).collect();
    if rows.is_empty() {
        return Err("the mesh has no teeth".into());
    }
    let hits = deformations(&stage, &rows, &MEANT, |trial, row, mm| {
        format!("{} distorts the {} by {mm:.1} mm", trial.label, row.name)
    })?;
    Ok(merge(stage.rig, RULE.name, hits, FEW))
}
