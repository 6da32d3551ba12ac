//! Finds each point's mirror image, on heads whose two halves need not have the same vertices.

use std::collections::HashMap;

use rayon::prelude::*;

use crate::anatomy::Head;
use crate::mesh::{Anchor, Nearest};
use crate::rig::Role;

/// A role, and for skin whether it is above or below the lips' parting: shut lips share their positions.
type Kind = (Role, bool);

pub(super) fn counterparts(head: &Head) -> Vec<Anchor> {
    let is_upper = |point: usize| head.features.as_ref().is_none_or(|features| features.mouth.side[point] >= 0.0);
    let kind = |point: usize| -> Kind { (head.roles[point], head.roles[point] == Role::Skin && is_upper(point)) };
    let mut triangles: HashMap<Kind, Vec<[u32; 3]>> = HashMap::new();
    for &triangle in &head.weld.triangles {
        let kinds = triangle.map(|point| kind(point as usize));
        for corner in (0..3).filter(|&corner| !kinds[..corner].contains(&kinds[corner])) {
            triangles.entry(kinds[corner]).or_default().push(triangle);
        }
    }
    let surfaces: HashMap<Kind, Option<Nearest>> =
        triangles.into_par_iter().map(|(kind, triangles)| (kind, Nearest::new(head.points(), triangles))).collect();
    let counterpart = |point: usize| {
        let wanted = match kind(point) {
            (Role::EyeLeft, upper) => (Role::EyeRight, upper),
            (Role::EyeRight, upper) => (Role::EyeLeft, upper),
            same => same,
        };
        let surface = surfaces.get(&wanted).and_then(Option::as_ref);
        surface
            .map_or(Anchor::between(point as u32, point as u32, 0.0), |s| s.to(head.mirrored(head.points()[point])).0)
    };
    (0..head.points().len()).into_par_iter().map(counterpart).collect()
}
