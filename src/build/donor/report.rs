//! Tells which of a rig's controls have the donor's shapes, and which keep others.

use super::layer::Layer;
use super::matching::Match;
use super::read::Donor;
use crate::build::plan::Owner;
use crate::diag::Diagnostic;
use crate::rig::Logic;
use crate::spec::Spec;

/// Whether the rig's own text says what a shape or corrective is, which then wins over the donor.
pub(super) fn is_own(spec: &Spec, section: &str, name: &str) -> bool {
    ["steps", "sculpt", "mix", "mirror", "keys", "donor"].iter().any(|key| spec.says(&[section, name, key]))
}

pub(super) fn note(
    donor: &Donor,
    layer: &Layer<'_>,
    spec: &Spec,
    added: &[String],
    refused: &[&Match<'_>],
) -> Diagnostic {
    let (plan, logic) = (layer.plan, &layer.plan.logic);
    let (mut given, mut own, mut preset) = (Vec::new(), Vec::new(), Vec::new());
    for control in 0..logic.controls.len() {
        let driven = || (0..plan.channels.len()).filter(move |&c| plan.channels[c].driven_by(control, 1.0) != 0.0);
        let shapes = || {
            driven().filter_map(|c| {
                if let Owner::Shape(s) = plan.channels[c].owner { Some(&plan.spec.shapes[s]) } else { None }
            })
        };
        if layer.controls.contains(&control)
            || shapes().any(|shape| shape.finish.donated.is_some())
            || (driven().count() > 0 && driven().all(|channel| layer.channels.contains(&channel)))
        {
            given.push(control);
        } else if shapes().any(|shape| is_own(spec, "shapes", &shape.name)) {
            own.push(control);
        } else if driven().count() > 0 && !plan.spec.controls.is_empty() {
            preset.push(control);
        }
    }
    let count = given.len() + added.len();
    let unused = refused.iter().flat_map(|found| &found.shapes).map(|shape| shape.name.clone()).collect();
    let lists = [
        ("from the donor", grouped(logic, &given)),
        ("from the donor, as new sliders", added.to_vec()),
        ("from the preset", grouped(logic, &preset)),
        ("from the rig's own text", grouped(logic, &own)),
        ("the donor's that are not used", unused),
        ("the donor's that move neither skin nor tongue", donor.idle.clone()),
    ];
    let note = Diagnostic::info(format!("{count} controls take their shapes from the donor `{}`", donor.label));
    let lists = lists.into_iter().filter(|(_, names)| !names.is_empty());
    lists.fold(note, |note, (kind, names)| note.note(format!("{kind}: {}", names.join(", "))))
}

/// The names of some controls, with one name for both sides where there is one.
fn grouped(logic: &Logic, controls: &[usize]) -> Vec<String> {
    let name = |control: &usize| {
        let is_whole = |(_, members): &(&String, &Vec<usize>)| {
            members.len() > 1 && members.contains(control) && members.iter().all(|member| controls.contains(member))
        };
        logic.groups.iter().find(is_whole).map_or(&logic.controls[*control].name, |(name, _)| name).clone()
    };
    controls.iter().map(name).collect::<indexmap::IndexSet<_>>().into_iter().collect()
}
