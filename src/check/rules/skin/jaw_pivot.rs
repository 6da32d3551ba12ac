//! `jaw-pivot`: the jaw turns about a point that is not where a jaw hinges, just before the ears.
//!
//! The place is worked out from the eyes and lips, and not from the `jaw_hinge` landmark, which may be what is wrong.

use std::ops::RangeInclusive;

use glam::Vec3;

use super::body::{Body, worst};
use crate::check::audit::{Audit, Fault};
use crate::check::finding::Mark;
use crate::check::rules::{Method, Rule};
use crate::check::subject::Subject;
use crate::rig::Role;

pub(super) const RULE: Rule = Rule {
    name: "jaw-pivot",
    // Beyond a zone that is wide already.
    limit: 5.0,
    unit: "mm",
    help: "move the jaw's joint, or `jaw_hinge`, to the middle of the head just before the ears, and bind again",
    method: Method::Audit(look),
};

/// How far down from the eyes to the lips a hinge may be. The scanned jaw of the ICT FaceKit turns at 0.6.
const DOWN: RangeInclusive<f32> = 0.2..=0.8;
/// How far behind the centres of the eyes. That jaw turns at about 65 mm.
const BEHIND_MM: RangeInclusive<f32> = 40.0..=85.0;
/// The chin then leaves its arc by some 10 mm in a full opening.
const SHOWS_MM: f32 = 20.0;
/// A jaw moves more than this share of the chin, and less than `MOST_OF_SKULL` of the skin above the eyes.
const LEAST_OF_CHIN: f32 = 0.4;
const MOST_OF_SKULL: f32 = 0.1;
/// How far each of those reaches, in eye spacings: not down the neck, and not to a hand held over the head.
const CHIN_SPACINGS: f32 = 0.3;
const SKULL_SPACINGS: f32 = 2.0;

fn look(audit: &Audit<'_>) -> Result<Vec<Fault>, String> {
    let body = Body::new(audit)?;
    let found = body.subject.and_then(|subject| Some((subject, jaw(&body, subject)?)));
    let (subject, joint) = found.ok_or("no joint turns the jaw of a face")?;
    let (face, at) = (subject.face, body.pivot(joint));
    let lips = subject.mouth.centre;
    let (eyes, drop) = (face.origin(), (face.origin().y - lips.y).max(0.0));
    let middles = [eyes.x, lips.x];
    let low = Vec3::new(middles[0].min(middles[1]), eyes.y - DOWN.end() * drop, eyes.z - BEHIND_MM.end() * subject.mm);
    let high =
        Vec3::new(middles[0].max(middles[1]), eyes.y - DOWN.start() * drop, eyes.z - BEHIND_MM.start() * subject.mm);
    let by = (at - at.max(low).min(high)) / subject.mm;
    let value = by.length();
    let ways = [(by.x, ["far right", "far left"]), (by.y, ["low", "high"]), (by.z, ["far back", "far forward"])];
    let way = worst(ways, |(mm, _)| mm.abs()).map_or("", |(mm, words)| words[usize::from(mm > 0.0)]);
    let name = body.name(joint);
    let fault = Fault {
        message: format!("`{name}` turns about a point {value:.1} mm from where a jaw can hinge: it is too {way}"),
        value,
        shows: value > SHOWS_MM,
        site: name.into(),
        mark: Some(Mark { at, view: Vec3::X, radius: 0.5 * face.eye_spacing() }),
        ..Fault::default()
    };
    Ok(Vec::from_iter((value > audit.limit).then_some(fault)))
}

/// Of the joints under the head that move the chin and leave the skull, the first that has weight of its own.
fn jaw(body: &Body<'_>, subject: &Subject<'_>) -> Option<usize> {
    let (face, roles) = (subject.face, subject.face.parts.roles());
    let moved = |is_wanted: &dyn Fn(Vec3) -> bool| {
        let skin = body.weighted().filter(|&vertex| roles[vertex] == Role::Skin && is_wanted(body.points[vertex]));
        body.moved(&skin.collect::<Vec<_>>())
    };
    let (tip, eyes, spacing) = (*face.landmarks.get("chin")?, face.origin(), face.eye_spacing());
    let chin = moved(&|at| at.distance(tip) < CHIN_SPACINGS * spacing);
    let skull = moved(&|at| at.y > eyes.y && at.distance(eyes) < SKULL_SPACINGS * spacing);
    body.joints().find(|&joint| body.holds[joint] && chin[joint] > LEAST_OF_CHIN && skull[joint] < MOST_OF_SKULL)
}
