//! `teeth-through-skin`: teeth, gums or tongue come out through the lips, cheeks or chin.
//!
//! A shape that draws the skin back does not know that the teeth are there, least of all once the jaw has moved them.

use glam::{Vec3, Vec3A};

use crate::check::bounds::Bounds;
use crate::check::gauge::{Driven, Gauge, Meter, Reading};
use crate::check::poke::Poke;
use crate::check::rules::{Gauges, Method, Rule};
use crate::check::subject::Subject;
use crate::check::zone::Zone;
use crate::rig::Role;

pub(super) const RULE: Rule = Rule {
    name: "teeth-through-skin",
    // A tooth that stands out by this much is a white fleck some 3 mm wide.
    limit: 0.5,
    unit: "mm",
    help: "end the shape, or a corrective for the mix, with `{ clear_teeth = {} }`; waive fangs under [check]",
    method: Method::Search(gauges),
};

const PARTS: [(Role, &str); 4] = [
    (Role::TeethUpper, "the upper teeth come"),
    (Role::TeethLower, "the lower teeth come"),
    (Role::Lining, "the gums or the lining of the mouth come"),
    (Role::Tongue, "the tongue comes"),
];

/// How far the skin that is tested reaches beyond the teeth, towards -X, -Y and -Z and towards +X, +Y and +Z.
/// It goes furthest down, where an open jaw takes them.
const AROUND_MM: [Vec3A; 2] = [Vec3A::new(30.0, 45.0, 0.0), Vec3A::new(30.0, 8.0, 30.0)];

/// Up to 75 degrees from the way out. That takes in the slopes of shut lips, between which teeth first come through,
/// and leaves out the top of a lip that is bitten.
const FACING: f32 = 0.25;

struct TeethThroughSkin(Poke);

fn gauges<'a>(subject: &'a Subject<'a>, _: f32) -> Gauges<'a> {
    let teeth = subject.opaque(|point| PARTS.iter().any(|(role, _)| *role == subject.head.roles[point]));
    if teeth.is_empty() {
        return vec![Err("the mesh has no teeth, gums or tongue".into())];
    }
    let bounds = Bounds::of(subject.points(), &teeth);
    let (low, high) = (bounds.low - AROUND_MM[0] * subject.mm, bounds.high + AROUND_MM[1] * subject.mm);
    let skin = subject.skin(|at: Vec3| (low.cmple(at.into()) & high.cmpge(at.into())).all());
    vec![Ok(Box::new(TeethThroughSkin(Poke::new(subject, [teeth, skin], None, FACING))))]
}

impl Gauge for TeethThroughSkin {
    fn zones(&self) -> Vec<&Zone> {
        self.0.zones()
    }

    fn meter(&self) -> Meter<'_> {
        self.0.meter()
    }

    fn strains(&self, driven: &Driven) -> Vec<f32> {
        self.0.strains(driven)
    }

    fn at_rest(&self) -> Reading {
        self.0.at_rest
    }

    fn describe(&self, reading: &Reading, amount: &str) -> String {
        let part = PARTS.iter().find(|(role, _)| role.name() == reading.part).map_or("the teeth come", |part| part.1);
        format!("{part} {amount} out through the skin")
    }
}
