//! Fits a rig to a head that lacks something: leaves out what cannot mean anything there, and gives the verdict.
//!
//! ```text
//! lacks (of the head) -> losses (of each shape) -> choice (channels and ends of controls) -> prune (the rig) -> caveats
//! ```
//!
//! All of it goes by what shapes and controls do and never by their names, so it holds for any preset.

mod choice;
mod lack;
mod loss;
mod prune;

use indexmap::IndexMap;

use super::bench::Bench;
use crate::anatomy::Head;
use crate::diag::Diagnostic;
use crate::rig::{Caveat, Rig};
use choice::Choice;
use lack::Lack;

/// What a head lacks, where there is no rig to fit to it.
pub(super) fn lacks(head: &Head) -> Vec<Caveat> {
    let lacks = head.features.iter().flat_map(|features| Lack::all(head, features));
    lack::caveats(lacks.map(|lack| (lack, Caveat::default())).collect(), false)
}

/// Takes out of a finished rig what its head cannot do, and records why.
pub(super) fn fit(bench: &Bench<'_>, rig: &mut Rig, warnings: &mut Vec<Diagnostic>) {
    let Some(features) = bench.features() else { return };
    let (plan, lacks) = (bench.plan, Lack::all(bench.head, features));
    let choice = Choice::new(bench, rig, &lacks);
    let mut gone: IndexMap<Lack, Caveat> = lacks.iter().map(|&lack| (lack, Caveat::default())).collect();
    prune::prune(plan, &choice, rig, &mut gone);

    // That a shape moves nothing needs no warning of its own once the cause is told.
    for shape in plan.shapes.iter().filter(|shape| shape.channels.iter().all(|&c| choice.channels[c].is_some())) {
        warnings.retain(|warning| !warning.is_at(&plan.spec.shapes[shape.shape].name.span));
    }
    let mut caveats = lack::caveats(gone, choice.bends_jaw);
    caveats.extend(lack::unsure(&bench.head.doubts));
    caveats.extend(super::proportions::out_of_range(bench));
    warnings.extend(caveats.iter().map(Caveat::warning));
    for (name, lack) in &choice.refused {
        let warning = Diagnostic::warning(format!("`{name}` cannot work on this head: {}", lack.words(false)));
        warnings.push(warning.at(&name.span).help("it is left out of the rig; take it out here too, or mend the mesh"));
    }
    rig.logic.caveats.extend(caveats);
}
