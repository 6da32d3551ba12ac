//! The least smooth push that meets some contacts.
//!
//! Each contact gets a force, which moves the flesh round it by a bell. The forces that meet all the bounds with the
//! least work are found by coordinate ascent on the dual, after Hildreth, "A Quadratic Programming Procedure", 1957.
//! The bell is that of Wendland, "Piecewise Polynomial, Positive Definite and Compactly Supported Radial Functions of
//! Minimal Degree", 1995. It is laid out in space, so both faces of a lip move together.

use glam::Vec3;

use crate::mesh::Anchor;

/// A contact yields by this share of what its force moves it. Without that, bounds that conflict would ripple the skin.
const COMPLIANCE: f32 = 0.02;
/// The ascent ends when no contact is further than this share of the reach from its bounds, or after so many steps.
const TOLERANCE: f32 = 2e-4;
const MOST_STEPS: usize = 600;
/// A contact that its own force moves less than this is in a corner, which cannot part.
const LEAST_RESPONSE: f32 = 0.2;

/// Bounds on how far one place is to go, beyond another if there is one.
pub(super) struct Contact {
    pub pushed: Anchor,
    pub against: Option<Anchor>,
    pub least: f32,
    pub most: f32,
}

pub(super) struct Flesh<'a> {
    /// The points that may move.
    pub points: &'a [usize],
    pub reach: f32,
    /// For contacts of two places: how much each point is of the body that is pushed, and that body's share of the way.
    pub bodies: Option<(&'a [f32], f32)>,
}

impl Contact {
    /// How far it is from its bounds before anything moves.
    pub fn miss(&self) -> f32 {
        self.least.max(-self.most).max(0.0)
    }

    fn read(&self, field: impl Fn(usize) -> f32) -> f32 {
        let at = |place: &Anchor| place.parts().map(|(point, share)| field(point) * share).sum::<f32>();
        at(&self.pushed) - self.against.as_ref().map_or(0.0, at)
    }
}

impl Flesh<'_> {
    /// How far each point that moves goes from where it is `now`.
    pub fn solve(&self, now: &[Vec3], contacts: &[Contact]) -> Vec<(usize, f32)> {
        let places = |contact: &Contact| {
            [&contact.pushed, contact.against.as_ref().unwrap_or(&contact.pushed)].map(|p| p.read(now))
        };
        let places: Vec<[Vec3; 2]> = contacts.iter().map(places).collect();
        let response = |contact: usize, point: usize| {
            let [own, other] = places[contact].map(|place| bell(place.distance(now[point]) / self.reach));
            self.bodies
                .map_or(own, |(body, give)| give * body[point] * own - (1.0 - give) * (1.0 - body[point]) * other)
        };
        let own: Vec<f32> = contacts.iter().enumerate().map(|(i, contact)| contact.read(|p| response(i, p))).collect();
        let mut bells: Vec<Option<Vec<(usize, f32)>>> = vec![None; contacts.len()];
        let (mut forces, mut field) = (vec![0.0; contacts.len()], vec![0.0; now.len()]);
        for _ in 0..MOST_STEPS {
            let change = |i: usize| {
                let by_others = contacts[i].read(|point| field[point]) - own[i] * forces[i];
                let lack = by_others.min(contacts[i].most).max(contacts[i].least) - by_others;
                (i, lack / (own[i] + COMPLIANCE) - forces[i])
            };
            let changes = (0..contacts.len()).filter(|&i| own[i] > LEAST_RESPONSE).map(change);
            let greatest = changes.max_by(|a, b| a.1.abs().total_cmp(&b.1.abs()));
            let Some((i, change)) = greatest.filter(|(_, change)| change.abs() > TOLERANCE * self.reach) else { break };
            forces[i] += change;
            let make = || self.points.iter().map(|&p| (p, response(i, p))).filter(|(_, by)| *by != 0.0).collect();
            bells[i].get_or_insert_with(make).iter().for_each(|&(point, by)| field[point] += by * change);
        }
        self.points.iter().map(|&point| (point, field[point])).filter(|(_, by)| *by != 0.0).collect()
    }
}

fn bell(x: f32) -> f32 {
    (1.0 - x).max(0.0).powi(4) * (4.0 * x + 1.0)
}

/// The worst miss of some contacts.
pub(super) fn worst(contacts: &[Contact]) -> f32 {
    contacts.iter().map(Contact::miss).fold(0.0, f32::max)
}
