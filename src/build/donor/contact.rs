//! Solves the contact of lids, lips and teeth again, on the head that a donor's shape was carried to.

use glam::Vec3;

use super::Sitter;
use super::make::Order;
use crate::anatomy::{Opening, Profile};
use crate::build::bench::Bench;
use crate::build::steps::{self, Amount};
use crate::diag::Result;
use crate::numeric::fall;
use crate::spec::{Donated, Placed, Step};

const FULL: Amount = Amount { moves: 1.0, contact: 1.0 };

/// In eye spacings, about 0.3 mm: lips or lids that have gone less far have run into nothing.
const STIRRED: f32 = 0.005;

/// In half-widths of the mouth, about 2.5 mm. A sculptor may draw a lip tight over the teeth, so it keeps less
/// clearance than a preset's. Over a jaw it needs the whole, since a morph cuts the arc.
const THIN: f32 = 0.1;

pub(super) struct Contact<'a> {
    pub bench: &'a Bench<'a>,
    pub own: Sitter<'a>,
    pub donor: Sitter<'a>,
    /// The donor's points in the shape.
    pub theirs: Vec<Vec3>,
    /// The head's points in the pose that the shape is made on.
    pub posed: &'a [Vec3],
    pub is_jaw_posed: bool,
}

/// The steps at the end of a recipe that only see to contact.
pub(super) fn last_steps(steps: &[Placed<Step>]) -> &[Placed<Step>] {
    let is_contact = |step: &&Placed<Step>| {
        matches!(
            step.value,
            Step::CloseLids { .. }
                | Step::Seal { .. }
                | Step::Bite
                | Step::Tongue { .. }
                | Step::PartLips { .. }
                | Step::ClearTeeth
                | Step::ClearEyes
        )
    };
    &steps[steps.len() - steps.iter().rev().take_while(is_contact).count()..]
}

impl Sitter<'_> {
    /// Whether an eye is meant to be shut in a pose. A sculpted blink often stops a little short.
    pub fn shuts_eye(self, side: usize, points: &[Vec3]) -> bool {
        const SLIT: f32 = 0.18;
        self.socket(side).opening(points) < SLIT * self.socket(side).opening(self.head.points())
    }

    /// Whether the middles of the lips are no further apart in a pose than at rest, give or take a millimetre or so.
    fn shuts_mouth(self, points: &[Vec3]) -> bool {
        const SLIT: f32 = 0.06;
        let gap = |points: &[Vec3]| {
            let edges = self.mouth.edges(points);
            edges.blurred(0, 0.0, 0.2).y - edges.blurred(1, 0.0, 0.2).y
        };
        gap(points) < gap(self.head.points()) + SLIT * self.mouth.half_width
    }
}

impl Contact<'_> {
    /// Where every point ends up, `way` along the travel to where the skin is `wanted`.
    pub fn solve(
        &self,
        mut wanted: Vec<Vec3>,
        order: &Order<'_>,
        donated: &Donated,
        share: &dyn Fn(usize) -> f32,
        way: f32,
    ) -> Result<Vec<Vec3>> {
        let Some((name, _)) = donated.gifts.iter().flat_map(|gift| &gift.shapes).next() else { return Ok(wanted) };
        let placed = |value: Step| Placed { value, span: name.span.clone() };
        let (unit, preset) = (
            self.bench.length(order.finish.measure),
            last_steps(&order.recipe.steps[..order.recipe.steps.len().saturating_sub(donated.then.len())]),
        );
        let find = |is: fn(&Step) -> bool| preset.iter().find(|step| is(&step.value));
        let apply = |steps: &[Placed<Step>], points: &mut Vec<Vec3>, share: &dyn Fn(usize) -> f32| -> Result<()> {
            let after = steps::apply(self.bench, steps, points, unit, FULL)?;
            self.own.head.skin.used().for_each(|point| points[point] = points[point].lerp(after[point], share(point)));
            Ok(())
        };

        let shut = [0, 1].map(|side| self.donor.shuts_eye(side, &self.theirs));
        let close = find(|step| matches!(step, Step::CloseLids { .. }));
        if close.is_some() || shut.contains(&true) {
            (0..2).filter(|&side| shut[side]).for_each(|side| self.hold_lower_lid(side, &mut wanted));
            let default = placed(Step::CloseLids { lower: 0.15 });
            let is_shut = |point: usize| f32::from(shut[self.own.lid_at(point).0]);
            let share: &dyn Fn(usize) -> f32 = if close.is_some() { share } else { &is_shut };
            apply(std::slice::from_ref(close.unwrap_or(&default)), &mut wanted, share)?;
        }
        // A recipe that takes only part of its seal uses it to drag the lips, which the donor's own moves do now.
        let seal = find(|step| matches!(step, Step::Seal { .. })).filter(|_| order.finish.gain >= 1.0);
        if seal.is_some() || (self.opens_jaw() && self.donor.shuts_mouth(&self.theirs)) {
            apply(std::slice::from_ref(seal.unwrap_or(&placed(Step::Seal { upper: 0.3 }))), &mut wanted, share)?;
        }
        if let Some(bite) = find(|step| matches!(step, Step::Bite)) {
            apply(std::slice::from_ref(bite), &mut wanted, share)?;
        }
        let is_moved = |opening: &Opening, points: &[Vec3]| {
            let mut edges = opening.chains.iter().flatten().map(|&point| point as usize);
            edges.any(|point| points[point].distance(self.own.head.points()[point]) > STIRRED * self.own.head.spacing)
        };
        if is_moved(self.own.mouth, &wanted) {
            let lifted = match self.is_jaw_posed {
                true => steps::apply(self.bench, &[placed(Step::ClearTeeth)], &wanted, unit, FULL)?,
                false => steps::cover_teeth(self.bench, &wanted, THIN),
            };
            self.take_lift(&mut wanted, &lifted);
        }
        if way < 1.0 {
            self.go_part_way(&mut wanted, way);
        }
        let mut end = steps::carry(self.bench, self.posed, &wanted, self.turns(&wanted));
        let tongue = find(|step| matches!(step, Step::Tongue { .. })).map(std::slice::from_ref);
        for steps in tongue.into_iter().chain([&donated.then[..]]).filter(|steps| !steps.is_empty()) {
            end = steps::apply(self.bench, steps, &end, unit, Amount { moves: order.amount, contact: way })?;
        }

        let mut guards = Vec::new();
        if self.own.lids.iter().any(|lids| is_moved(lids, &end)) {
            guards.push(placed(Step::ClearEyes));
        }
        if is_moved(self.own.mouth, &end) {
            let upper = preset
                .iter()
                .find_map(|step| if let Step::PartLips { upper } = step.value { Some(upper) } else { None });
            guards.push(placed(Step::PartLips { upper: upper.unwrap_or(0.5) }));
        }
        steps::apply(self.bench, &guards, &end, unit, FULL)
    }

    /// Lifts the skin off the teeth. A lift is wide, but while the teeth stay put, skin that the donor leaves still has
    /// no need of it: a lip that rolls in does not push the other out.
    fn take_lift(&self, points: &mut [Vec3], lifted: &[Vec3]) {
        for point in self.own.head.skin.used() {
            let (lift, moved) = (lifted[point] - points[point], points[point].distance(self.posed[point]));
            let share = moved / moved.hypot(0.5 * lift.length()).max(f32::MIN_POSITIVE);
            points[point] += lift * if self.is_jaw_posed { 1.0 } else { share };
        }
    }

    /// A sculpted blink may push the lower lid down and the corners apart, which on the way there bares more of the
    /// eye. This takes the seam back within the opening.
    fn hold_lower_lid(&self, side: usize, points: &mut [Vec3]) {
        /// In half-widths of the eye, along the skin: what goes with the edge, and where its pull ends.
        const REACH: [f32; 2] = [0.2, 1.1];
        /// An edge is level in its middle, and has all its slope by halfway to a corner.
        const SLOPING: f32 = 2.0;

        let socket = self.own.socket(side);
        let (lids, skin) = (socket.lids, &self.own.head.skin);
        let (before, after) = (lids.edges(self.posed), lids.edges(points));
        let back = Profile::from_fn(|_, station| {
            let gone = socket.polar(before.0[1][station], after.0[1][station] - before.0[1][station]);
            // An edge slopes up to its corner, so one that slides that way bares the eye as one that drops does.
            let slope = (SLOPING * Profile::across(station)).clamp(-1.0, 1.0);
            Vec3::new(-(gone.x * slope.signum()).max(0.0) * slope, (-gone.y).max(0.0), 0.0)
        });
        for point in skin.used().filter(|&point| lids.distance[point] < REACH[1] * lids.half_width) {
            let by = lids.spread(&back, point, |_, at| fall(REACH[0], REACH[1], at));
            if by != Vec3::ZERO {
                points[point] += socket.straight(points[point], by);
            }
        }
    }

    fn opens_jaw(&self) -> bool {
        self.is_jaw_posed && !self.own.shuts_mouth(self.posed)
    }

    /// Takes the skin back to a share of its travel, the lids along their arcs.
    fn go_part_way(&self, points: &mut [Vec3], way: f32) {
        for point in self.own.head.skin.used() {
            let (from, (side, lid)) = (self.posed[point], self.own.lid_at(point));
            let (by, socket) = (points[point] - from, self.own.socket(side));
            if by != Vec3::ZERO {
                points[point] = from + (by * way).lerp(socket.straight(from, socket.polar(from, by) * way), lid);
            }
        }
    }

    /// For each point, the axis times the angle by which it has turned as a lid, and its lashes must.
    fn turns(&self, points: &[Vec3]) -> Vec<Vec3> {
        let turn = |point: usize| match self.own.lid_at(point) {
            (_, 0.0) => Vec3::ZERO,
            (side, lid) => {
                let polar = self.own.socket(side).polar(self.posed[point], points[point] - self.posed[point]);
                self.own.lids[side].axes[0] * (-polar.y * lid)
            }
        };
        (0..points.len()).map(turn).collect()
    }
}
