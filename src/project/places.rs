//! Where a rig's entries are written, so that a finding can point at its cause.

use std::sync::Arc;

use toml::de::DeTable;

use crate::check::Finding;
use crate::diag::{Place, Source, Span};
use crate::eval::{Inputs, Posed};
use crate::rig::{Rig, Target, Waiver};
use crate::spec::{CheckSpec, Name, Spec, past_pieces};

/// A mix has up to four controls. What else is on in it says little.
const MOST_PLACES: usize = 4;

/// A model, and a built GLB, have none.
#[derive(Default)]
pub(crate) struct Places {
    /// With the correctives.
    shapes: Vec<Name>,
    controls: Vec<Name>,
    poses: Vec<Name>,
    bones: Vec<Name>,
    mesh: Option<Span>,
    /// The rig's own `preset`, which stands for all that is built in.
    preset: Option<Span>,
    waivers: Vec<(Waiver, Span)>,
}

impl Places {
    pub(super) fn of(spec: &Spec) -> Self {
        let shapes = spec.shapes.iter().map(|shape| &shape.name).chain(spec.correctives.iter().map(|c| &c.name));
        let mut places = Self {
            shapes: shapes.cloned().collect(),
            controls: spec.controls.iter().map(|control| control.name.clone()).collect(),
            poses: spec.poses.iter().map(|(name, _)| name.clone()).collect(),
            bones: spec.bones.custom.iter().map(|bone| &bone.name).chain(&spec.bones.jaw.name).cloned().collect(),
            mesh: spec.mesh.file.as_ref().map(|file| file.span.clone()),
            preset: spec.own_source().and_then(preset_key),
            waivers: Vec::new(),
        };
        places.add_waivers(&spec.check);
        places
    }

    pub(super) fn add_waivers(&mut self, spec: &CheckSpec) {
        self.waivers.extend(spec.allow.iter().map(|waiver| (waiver.waiver(), waiver.rule.span.clone())));
    }

    /// A waiver as it was written, and where. The `morphs` profile rewords what it is `with`.
    pub(super) fn of_waiver(&self, waiver: &Waiver) -> Option<&(Waiver, Span)> {
        let mut alike = self.waivers.iter().filter(|(own, _)| own.rule == waiver.rule && own.why == waiver.why);
        alike.clone().find(|(own, _)| own == waiver).or_else(|| alike.next())
    }

    /// The entries of the user's files that have a part in a finding: its site, the shapes that move most where it is,
    /// and then its controls, its named pose and the bones that move. If there is none, it is the preset or the mesh.
    pub(super) fn blame(&self, rig: &Rig, finding: &Finding) -> Vec<Place> {
        if self.mesh.is_none() && self.shapes.is_empty() && self.controls.is_empty() {
            return Vec::new();
        }
        let mut posed = Posed::default();
        let inputs = if finding.inputs.controls.is_empty() { &Inputs::rest(&rig.logic) } else { &finding.inputs };
        posed.update_positions(rig, inputs);
        let is_near = |vertex: u32| {
            finding.mark.is_none_or(|mark| posed.positions[vertex as usize].distance(mark.at) <= 2.0 * mark.radius)
        };
        let travel = |target: &Target| {
            let moves = target.vertices.iter().zip(&target.positions).filter(|(vertex, _)| is_near(**vertex));
            moves.map(|(_, by)| by.length()).fold(0.0, f32::max)
        };
        let on = rig.targets.iter().zip(&posed.state.weights).filter(|(_, weight)| **weight != 0.0);
        let mut on: Vec<(f32, &str)> =
            on.map(|(target, weight)| (weight.abs() * travel(target), &*target.name)).collect();
        on.sort_by(|a, b| b.0.total_cmp(&a.0));

        let site = [&self.shapes, &self.bones, &self.controls].map(|entries| owner(entries, &finding.site));
        let shapes = on.iter().filter(|(travel, _)| *travel > 0.0).map(|(_, name)| owner(&self.shapes, name));
        let controls =
            finding.pose().map(|(name, _)| owner(&self.controls, name).or_else(|| owner(&self.shapes, name)));
        let poses = finding.named_pose.iter().chain(finding.between.iter().flatten());
        let poses = poses.map(|name| self.poses.iter().find(|pose| pose.value == *name));
        let motions = rig.logic.motions.iter().filter(|motion| posed.state.signals[motion.signal] != 0.0);
        let bones = motions.map(|motion| owner(&self.bones, &rig.bones[motion.bone].name));
        let entries: Vec<&Name> =
            site.into_iter().chain(shapes).chain(controls).chain(poses).chain(bones).flatten().collect();

        let mut places: Vec<Place> = Vec::new();
        for place in entries.iter().filter(|name| !name.span.source.is_built_in()).filter_map(|name| name.span.place())
        {
            places.extend((!places.contains(&place) && places.len() < MOST_PLACES).then_some(place));
        }
        if places.is_empty() {
            let is_of_mesh = entries.is_empty() && finding.pose.is_empty();
            let lines = if is_of_mesh { [&self.mesh, &self.preset] } else { [&self.preset, &self.mesh] };
            places.extend(lines.into_iter().flatten().find_map(Span::place));
        }
        places
    }
}

/// The entry that `name` is, or is a piece, an in-between, a key or an axis of.
fn owner<'a>(entries: &'a [Name], name: &str) -> Option<&'a Name> {
    let is_tail = |tail: &str| {
        let key = tail.strip_prefix('_').is_some_and(|key| key.starts_with(|c: char| c.is_ascii_digit()));
        key || ["", "_left", "_right"].contains(&tail) || tail.starts_with('.')
    };
    entries.iter().filter(|entry| past_pieces(name, entry).is_some_and(is_tail)).max_by_key(|entry| entry.len())
}

fn preset_key(source: &Arc<Source>) -> Option<Span> {
    let table = DeTable::parse(&source.text).ok()?;
    let (key, _) = table.get_ref().iter().find(|(key, _)| key.get_ref() == "preset")?;
    Some(Span { source: source.clone(), range: key.span() })
}
