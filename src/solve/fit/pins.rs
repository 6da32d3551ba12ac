//! Many poses meet a few pins. A price on each control picks the one that changes least.

use glam::Vec3;

use super::descent::{Aim, Descent};
use super::probe::Probe;
use super::{Answer, Fitter, Pin};
use crate::rig::Meaning;

/// A control at its end costs this many square millimetres, and one more for each millimetre that it moves the face.
const PRICE: f64 = 4.0;
/// A control must bring the pins this much nearer, in millimetres, to be worth having.
const WORTH_MM: f64 = 1.5;
/// Controls whose motions have a lower cosine undo each other, and are never both used for what is left of them.
const OPPOSED: f32 = -0.6;

pub(super) fn fit(fitter: &Fitter<'_>, pins: &[Pin]) -> Answer {
    let probe = Probe::new(fitter.rig, pins.iter().map(|pin| pin.vertex).collect());
    let price = |size: &f32| PRICE + f64::from(size.sqrt() / fitter.rig.millimetre());
    let mut knobs = fitter.knobs.clone();
    loop {
        let descent = Descent::new(&knobs, &probe, pins.iter().map(|pin| Aim::at(pin.at, 1.0)).collect());
        let answer = descent.priced(fitter.reach.sizes.iter().map(price).collect(), WORTH_MM).search(None);
        match undone(fitter, &answer.knobs).filter(|&knob| !knobs.is_locked[knob]) {
            Some(knob) => knobs.is_locked[knob] = true,
            None => return answer,
        }
    }
}

/// The lesser of two controls in use that undo each other.
fn undone(fitter: &Fitter<'_>, knobs: &[f32]) -> Option<usize> {
    let (start, from) = (&fitter.knobs.start, fitter.at_start());
    let alone = |knob: usize| {
        let own = Vec::from_iter((0..knobs.len()).map(|other| if other == knob { knobs[knob] } else { start[other] }));
        (knob, Vec::from_iter(fitter.posed(&fitter.knobs.values(&own)).iter().zip(&from).map(|(to, from)| to - from)))
    };
    let used: Vec<(usize, Vec<Vec3>)> =
        (0..knobs.len()).filter(|&knob| knobs[knob] != start[knob]).map(alone).collect();
    let dot = |a: &[Vec3], b: &[Vec3]| a.iter().zip(b).map(|(a, b)| a.dot(*b)).sum::<f32>();
    let meaning = |knob: usize| Meaning::new(&fitter.rig.logic.controls[knob].name);
    let is_undone = |(knob, own): &(usize, Vec<Vec3>), (other, by): &(usize, Vec<Vec3>)| {
        // A jaw that goes left and one that goes right may both open a little, so their names count too.
        let [a, b] = [*knob, *other].map(meaning);
        let is_opposite = a.is_shift() && a.stem == b.stem && a.side != b.side;
        dot(own, own) <= dot(by, by) && (is_opposite || dot(own, by) < OPPOSED * (dot(own, own) * dot(by, by)).sqrt())
    };
    used.iter().find(|own| used.iter().any(|by| is_undone(own, by))).map(|own| own.0)
}
