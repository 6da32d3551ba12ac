//! Steps that work along the lips: `roll`, `pucker`, `seal` and `part_lips`.
//!
//! Lengths here are in half-widths of the mouth.

use glam::{FloatExt, Quat, Vec3};

use super::Clay;
use crate::anatomy::{Lips, Opening, Profile, STATIONS};
use crate::build::regions::distance_to_line;
use crate::numeric::{bump, fall, smoothstep};
use crate::spec::Half;

/// For the upper and the lower lip, along the skin: how much of it moves whole, and where its pull on the skin ends.
const BODY: [f32; 2] = [0.35, 0.55];
const REACH: [f32; 2] = [1.35, 2.25];

impl Clay<'_> {
    /// Turns a lip about the line through its middle, as a cylinder rolls, and keeps it level with the other.
    pub(super) fn roll(&mut self, mouth: &Opening, lip: Half, degrees: f32) {
        /// From the parting to the middle of a lip.
        const RADIUS: f32 = 0.24;
        const WHOLE: f32 = 0.35;
        const END: f32 = 1.05;

        let lips = Lips::new(&self.bench.head.skin, mouth);
        let (edges, before) = (mouth.edges(&self.now), lips.sections(&self.now));
        let mut turns = std::mem::take(&mut self.turns);
        for point in self.bench.head.skin.used().filter(|&point| mouth.distance[point] < END * mouth.half_width) {
            let (across, upper) = (mouth.across[point], mouth.upper_share(point));
            let weight = fall(WHOLE, END, mouth.distance[point] / mouth.half_width) * fall(0.25, 1.25, across.abs());
            let halves = [(0, upper, 1.0, Half::Lower), (1, 1.0 - upper, -1.0, Half::Upper)];
            for (half, share, up, _) in halves.into_iter().filter(|half| half.3 != lip && half.1 * weight > 0.0) {
                let on_edge = |across: f32| edges.blurred(half, across, 0.15);
                let axis = (on_edge(across.min(0.8) + 0.2) - on_edge(across.max(-0.8) - 0.2)).normalize_or(Vec3::X);
                let offset = self.now[point] - (on_edge(across) + Vec3::Y * up * RADIUS * mouth.half_width);
                let turn = axis * degrees.to_radians() * up * share * weight;
                self.now[point] += Quat::from_scaled_axis(turn) * offset - offset;
                turns[point] += turn;
            }
        }
        self.turns = turns;
        // A lip is no cylinder, so it has also drawn away from the other, or run into it.
        let after = lips.sections(&self.now);
        let edges = mouth.edges(&self.now);
        let level = |half: usize, station: usize| {
            let across = lips.across(&self.now, edges.0[half][station]);
            let drops = before.iter().zip(&after).filter_map(|(before, after)| {
                Some((before.tip(half)? - after.tip(half)?, bump((after.across - across) / 0.5)))
            });
            let (sum, weight) = drops.fold((0.0, f32::EPSILON), |sum, (drop, w)| (sum.0 + drop * w, sum.1 + w));
            Vec3::Y * sum / weight * (1.0 - Profile::across(station).powi(6))
        };
        self.move_lips(mouth, &Profile::from_fn(level), 0.1);
    }

    /// Draws the corners in along the arch of the teeth, pushes the lips out, and parts their middles.
    pub(super) fn pucker(&mut self, mouth: &Opening, narrow: f32, forward: f32, open: f32) {
        /// How far from the parting the skin is drawn in, and how far it is pushed forward.
        const DRAWN: Vec3 = Vec3::new(2.1, 1.6, 2.4);
        const PUSHED: Vec3 = Vec3::new(1.3, 1.15, 2.0);

        let (rest, size) = (self.bench.head.points(), mouth.half_width);
        let edges = mouth.edges(rest);
        let parting = |across: f32| edges.blurred(0, across, 0.1).midpoint(edges.blurred(1, across, 0.1));
        let line = |reach: Vec3| -> Vec<Vec3> { (-8..=8).map(|i| parting(i as f32 / 8.0) / (reach * size)).collect() };
        let (drawn, pushed) = (line(DRAWN), line(PUSHED));
        // The arch is a parabola, which the skin follows so as to slide over the teeth and not into them.
        let arch = (parting(0.0) - mouth.centre).z;
        let [forward, open] = [forward, open].map(|length| length * self.unit);
        self.displace(|point, _| {
            let (at, across) = (rest[point], mouth.across[point]);
            if at.distance(mouth.centre) > (1.0 + DRAWN.max_element()) * size {
                return Vec3::ZERO;
            }
            let held = across / (1.0 + (across / 1.25).powi(4)).powf(0.25);
            let inward = narrow * held * 1.09 * bump(distance_to_line(&drawn, at / (DRAWN * size)));
            let along_arch = arch * (held * held - (held - inward).powi(2));
            let near = fall(0.12, 1.0, distance_to_line(&pushed, at / (PUSHED * size)));
            let side = mouth.side[point];
            let parted =
                0.5 * open * side * fall(0.35, 1.4, across.abs()) * fall(0.3, 1.5, mouth.distance[point] / size);
            Vec3::new(-inward * size, parted, along_arch + forward * near)
        });
    }

    /// The lips meet as they lie at rest, one behind the other if they do so there, and with no gap.
    pub(super) fn seal(&mut self, mouth: &Opening, upper: f32, amount: f32) {
        if !self.by_bones.is_empty() {
            self.undo_jaw(mouth, upper, amount);
        }
        let head = self.bench.head;
        let (rest, now) = (mouth.edges(head.points()), mouth.edges(&self.now));
        // Lips may touch behind their edges, so only what can be seen between them is a gap.
        let lips = Lips::new(&head.skin, mouth);
        let sections = lips.sections(head.points());
        let seen = |across: f32| {
            let gaps = sections.iter().filter_map(|section| {
                Some(((section.tip(0)? - section.tip(1)?).max(0.0), bump((section.across - across) / 0.3)))
            });
            let (sum, weight) = gaps.fold((0.0, 0.0), |sum, (gap, w)| (sum.0 + gap * w, sum.1 + w));
            if weight > 0.0 { sum / weight } else { f32::MAX }
        };
        let travel = Profile::from_fn(|half, station| {
            let gap = |edges: &Profile| edges.0[0][station] - edges.0[1][station];
            let wanted = gap(&rest) - Vec3::Y * gap(&rest).y.max(0.0).min(seen(Profile::across(station)));
            (gap(&now) - wanted) * [-upper, 1.0 - upper][half] * amount
        });
        self.move_lips(mouth, &travel, 0.06);
    }

    /// Takes back, as far as it still parts the lips, what the jaw has done to them. Each point of a lip gets back
    /// its own share, so the two come together in the shape that they have at rest, on one smooth line.
    fn undo_jaw(&mut self, mouth: &Opening, upper: f32, amount: f32) {
        /// Above the mouth, below it and beside it: how much gets its shape back whole, and where the pull ends.
        const WHOLE: [f32; 3] = [0.35, 0.3, 0.2];
        const END: [f32; 3] = [1.35, 2.15, 2.45];
        /// Pursed lips draw the corners back up. This share of their drop is left.
        const SAG: f32 = 0.1;
        /// A jaw that parts the lips by less has done nothing but round.
        const LEAST: f32 = 0.004;

        let by_bones = self.by_bones;
        let [jaw, rest, now] = [by_bones, self.bench.head.points(), &self.now].map(|points| mouth.edges(points));
        let gap = |edges: &Profile| edges.at(0, 0.0) - edges.at(1, 0.0);
        if gap(&jaw).length() < LEAST * mouth.half_width {
            return;
        }
        let share = amount * ((gap(&now) - gap(&rest)).dot(gap(&jaw)) / gap(&jaw).length_squared()).clamp(0.0, 1.0);
        let middle = jaw.at(0, 0.0).lerp(jaw.at(1, 0.0), upper);
        let joined = |across: f32| middle.lerp(jaw.at(0, across.signum()), SAG * (across * across).min(1.0));
        let parting: Vec<Vec3> = (-8..=8).map(|i| rest.blurred(1, i as f32 / 8.0, 0.15)).collect();
        let points = self.bench.head.points();
        self.displace(|point, _| {
            // The way along the skin keeps the nose out of it. Below, it would print each fold of the lip on the chin.
            let (along, straight) = (mouth.distance[point], distance_to_line(&parting, points[point]));
            let distances = [along, straight.max(0.6 * along), straight.max(0.6 * along)];
            let [above, below, beside] = [0, 1, 2].map(|i| fall(WHOLE[i], END[i], distances[i] / mouth.half_width));
            let across = mouth.across[point];
            let own = below.lerp(above, mouth.upper_share(point)).lerp(beside, smoothstep(0.4, 1.6, across.abs()));
            (joined(across) - by_bones[point]) * own * share
        });
    }

    /// Parts the lips until they are no deeper in each other than at rest.
    pub(super) fn part_lips(&mut self, mouth: &Opening, upper: f32) {
        const ROUNDS: usize = 12;
        /// About 0.05 mm.
        const TOLERANCE: f32 = 0.002;

        let head = self.bench.head;
        let lips = Lips::new(&head.skin, mouth);
        let at_rest: Vec<f32> = lips.sections(head.points()).iter().map(|section| section.depth()).collect();
        for _ in 0..ROUNDS {
            let sections = lips.sections(&self.now);
            let sunk: Vec<f32> = sections.iter().zip(&at_rest).map(|(section, rest)| section.depth() - rest).collect();
            if sunk.iter().all(|&depth| depth < TOLERANCE * mouth.half_width) {
                break;
            }
            let edges = mouth.edges(&self.now);
            // Each section lifts its neighbours too, so the lip stays a smooth line.
            let needs: [f32; STATIONS] = std::array::from_fn(|station| {
                let across = lips.across(&self.now, edges.0[0][station]);
                let lifts =
                    sections.iter().zip(&sunk).map(|(section, depth)| depth * bump((section.across - across) / 0.5));
                lifts.fold(0.0, f32::max) * (1.0 - Profile::across(station).powi(6))
            });
            self.move_lips(mouth, &Profile::from_fn(|half, i| Vec3::Y * needs[i] * [upper, upper - 1.0][half]), 0.1);
        }
    }

    /// Moves the lips' edges, and the face with them. `blur` evens out the travel along the edge.
    fn move_lips(&mut self, mouth: &Opening, travel: &Profile, blur: f32) {
        let travel = travel.evened(blur);
        self.displace(|point, _| mouth.spread(&travel, point, |half, at| fall(BODY[half], REACH[half], at)));
    }
}
