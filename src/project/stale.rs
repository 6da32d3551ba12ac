//! Finds the waivers that cover nothing. One that several inputs share is stale only if none of them needs it.

use std::path::{Path, PathBuf};

use indexmap::IndexSet;

use super::places::Places;
use super::review::Reviewed;
use crate::check::{Report, Stale, is_piece_of, is_side_of};
use crate::diag::suggest;
use crate::rig::{Rig, Waiver};

/// What one input made of one waiver.
pub(super) struct Use {
    origin: Origin,
    is_needed: bool,
    /// Whether its rule ran everywhere, so that it had the chance.
    is_tried: bool,
    /// Whether it is written in the input's own file.
    is_own: bool,
    /// What to say if it is stale.
    stale: Stale,
}

/// What makes a waiver the same one from input to input.
#[derive(Clone, PartialEq)]
enum Origin {
    Written(PathBuf, usize),
    /// A GLB knows only its words.
    Built(Waiver),
}

pub(super) fn uses(input: &Path, rig: &Rig, places: &Places, report: &Report) -> Vec<Use> {
    let logic = &rig.logic;
    let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.into());
    let judged = logic.check.allow.iter().enumerate().filter(|(_, waiver)| !waiver.optional);
    let use_of = |(index, built): (usize, &Waiver)| {
        let written = places.of_waiver(built);
        let origin = match written {
            Some((_, span)) => Origin::Written(real(Path::new(&span.source.name)), span.range.start),
            None if logic.flat.is_some() => Origin::Built(Waiver { with: Vec::new(), ..built.clone() }),
            None => Origin::Built(built.clone()),
        };
        let is_own = matches!(&origin, Origin::Written(file, _) if *file == real(input));
        let cure = match (written, is_own) {
            (_, true) => "take it out",
            (Some(_), false) => {
                "take it out; if another head needs it, check them together or give it `optional = true`"
            }
            (None, _) => "take it out of the rig text or give it `optional = true`, and build again",
        };
        let help = unknown_name(rig, built, report).unwrap_or(cure.into());
        let waiver = written.map_or(built, |(waiver, _)| waiver).clone();
        Use {
            is_needed: report.waived.iter().any(|waived| waived.waiver == index),
            is_tried: report.ran.contains(&&*built.rule) && !report.skipped.iter().any(|skip| skip.rule == built.rule),
            stale: Stale { waiver, place: written.and_then(|(_, span)| span.place()), help },
            origin,
            is_own,
        }
    };
    judged.map(use_of).collect()
}

/// A name in the waiver that the rig does not have, and the nearest that it has.
fn unknown_name(Rig { logic, bones, model, .. }: &Rig, waiver: &Waiver, report: &Report) -> Option<String> {
    let sites: Vec<&String> =
        report.findings.iter().filter(|f| f.rule == waiver.rule && !f.site.is_empty()).map(|f| &f.site).collect();
    if let Some(site) = waiver.site.as_ref().filter(|site| !sites.is_empty() && !sites.contains(site)) {
        return Some(format!("no finding has the site `{site}`: {}", suggest(site, sites)));
    }
    let entries = logic.controls.iter().map(|control| &control.name).chain(logic.shapes.iter().map(|s| &s.name));
    let entries = entries.chain(bones.iter().map(|bone| &bone.name)).chain(model.pieces.iter().flat_map(|p| &p.names));
    let known: IndexSet<&String> = entries.chain(logic.groups.keys()).chain(logic.poses.keys()).collect();
    let is_known = |name: &str| known.iter().any(|own| is_side_of(own, name) || is_piece_of(own, name));
    let name = waiver.with.iter().find(|name| !is_known(name))?;
    Some(format!("no control, shape, pose or joint is named `{name}`: {}", suggest(name, &known)))
}

/// Tells each stale waiver once. Unless the cast `is_whole`, an input that failed may be the one to need a shared one.
pub(super) fn mark(inputs: &mut [&mut Reviewed], is_whole: bool) {
    let all = inputs.iter().flat_map(|input| &input.uses);
    let mut settled: Vec<Origin> = all.filter(|one| one.is_needed).map(|one| one.origin.clone()).collect();
    for Reviewed { uses, report, .. } in inputs.iter_mut().map(|input| &mut **input) {
        for one in uses.iter().filter(|one| one.is_tried && (is_whole || one.is_own)) {
            if !settled.contains(&one.origin) {
                settled.push(one.origin.clone());
                report.stale.push(one.stale.clone());
            }
        }
    }
}
