//! `eye-pivot`: an eye's joint is not at the centre of its eyeball, so the eyeball swings in its socket as it turns.

use glam::Vec3;

use super::body::Body;
use super::mirror::words;
use crate::check::audit::{Audit, Fault};
use crate::check::finding::Mark;
use crate::check::rules::{Method, Rule};
use crate::check::subject::Subject;
use crate::eval::{Inputs, Posed, blend};
use crate::numeric::fit_sphere;
use crate::rig::Role;

pub(super) const RULE: Rule = Rule {
    name: "eye-pivot",
    // A glance of 30 degrees shifts the eyeball by half of this, which is about the gap between it and a lid.
    limit: 1.0,
    unit: "mm",
    help: "move the joint to the centre of the eyeball, and bind again",
    method: Method::Audit(look),
};

/// A glance then shifts the eyeball by the thickness of a lid.
const SHOWS_MM: f32 = 3.0;
/// An eye's joint moves more than this share of its eyeball, and less than the rest of the other or of the skin.
const OWN_SHARE: f32 = 0.6;
/// With no face to go by, a ball is what lies within this share of its radius of a sphere, on average.
const ROUNDNESS: f32 = 0.05;

pub(super) struct Eye {
    pub joint: usize,
    centre: Vec3,
    radius: f32,
}

fn look(audit: &Audit<'_>) -> Result<Vec<Fault>, String> {
    let body = Body::new(audit)?;
    let eyes = eyes(&body);
    if eyes.is_empty() {
        return Err("no joint turns an eyeball".into());
    }
    let mm = body.subject.map_or(body.mm, |subject| subject.mm);
    let faults = eyes.into_iter().filter_map(|Eye { joint, centre, radius }| {
        let value = Some(body.pivot(joint).distance(centre) / mm).filter(|&off| off > audit.limit)?;
        let name = body.name(joint);
        let message = format!("`{name}` turns about a point {value:.1} mm from the centre of its eyeball");
        let mark = Some(Mark { at: centre, view: Vec3::Z, radius });
        Some(Fault { message, value, shows: value > SHOWS_MM, site: name.into(), mark, ..Fault::default() })
    });
    Ok(faults.collect())
}

/// Each eyeball that has a joint of its own.
pub(super) fn eyes(body: &Body<'_>) -> Vec<Eye> {
    match body.subject {
        Some(subject) => of_face(body, subject),
        None => body.joints().filter_map(|joint| by_name(body, joint)).collect(),
    }
}

fn of_face(body: &Body<'_>, subject: &Subject<'_>) -> Vec<Eye> {
    let roles = subject.face.parts.roles();
    let part = |role: Role| body.weighted().filter(|&vertex| roles[vertex] == role).collect::<Vec<_>>();
    let (balls, skin) = (Role::EYES.map(part), body.moved(&part(Role::Skin)));
    let moved = [0, 1].map(|side| body.moved(&balls[side]));
    let rest = Posed::new(subject.rig, &Inputs::rest(&subject.rig.logic));
    let eye = |side: usize| {
        let is_own = |&joint: &usize| {
            moved[side][joint] > OWN_SHARE && moved[1 - side][joint].max(skin[joint]) < 1.0 - OWN_SHARE
        };
        let joint = body.joints().rev().find(is_own)?;
        // The face knows the eyeball as it was bound.
        let (eye, influences) = (&subject.face.eyes[side], &subject.rig.influences[balls[side][0]]);
        Some(Eye { joint, centre: blend(&rest.matrices, influences).transform_point3(eye.centre), radius: eye.radius })
    };
    (0..2).filter_map(eye).collect()
}

/// A joint that is called an eye, and alone moves a ball.
fn by_name(body: &Body<'_>, joint: usize) -> Option<Eye> {
    const OTHER_PARTS: [&str; 4] = ["lid", "brow", "lash", "blink"];

    let words = words(body.name(joint));
    let is_eye = words.iter().any(|word| ["eye", "eyeball", "目"].contains(&word.as_str()));
    if !is_eye || words.iter().any(|word| OTHER_PARTS.contains(&word.as_str())) {
        return None;
    }
    let own = body.weighted().filter(|&vertex| body.weight(vertex, joint) > OWN_SHARE);
    let points: Vec<(Vec3, f32)> = own.map(|vertex| (body.points[vertex], 1.0)).collect();
    let (centre, radius) = fit_sphere(&points)?;
    let mean = |of: &dyn Fn(Vec3) -> f32| points.iter().map(|&(at, _)| of(at)).sum::<f32>() / points.len() as f32;
    // A painted eye is a shallow dish, whose joint is put wherever it slides best. Half a ball has its middle at half
    // the radius.
    let middle = points.iter().map(|&(at, _)| at).sum::<Vec3>() / points.len() as f32;
    let is_ball = mean(&|at| (at.distance(centre) - radius).abs()) < ROUNDNESS * radius;
    (is_ball && middle.distance(centre) < 0.8 * radius).then_some(Eye { joint, centre, radius })
}
