//! `lip-seal`: the lips stay apart in a pose that is meant to shut them.
//!
//! ARKit's `mouthClose` must undo as much of `jawOpen` as it has itself, all the way, and P, B and M are said shut.

use glam::Vec3;

use crate::anatomy::{Aperture, LipSection, Lips};
use crate::check::Mark;
use crate::check::audit::{Audit, Fault};
use crate::check::rules::{Method, Rule};
use crate::eval::{Inputs, Posed};
use crate::rig::{Logic, folded};

pub(super) const RULE: Rule = Rule {
    name: "lip-seal",
    // A dark line this high reads as an open mouth.
    limit: 1.0,
    unit: "mm",
    help: "end the shape with `{ seal = {} }`, made `on` the pose that it is for",
    method: Method::Audit(audit),
};

/// Folded names of the controls and poses for P, B and M.
const SHUT: [&str; 5] = ["visemepp", "vrcvpp", "pp", "mbp", "bmp"];
const JAW_STEPS: u8 = 10;

/// The poses of one cause, in the order in which they come on the way from rest.
type Way = Vec<Vec<(String, f32)>>;

fn ways(logic: &Logic) -> Vec<Way> {
    let controls = || logic.controls.iter().map(|control| &control.name);
    let named = |wanted: &str| controls().find(|name| folded(name) == wanted);
    let is_shut = |name: &String| SHUT.contains(&folded(name).as_str());
    let diagonal = named("jawopen").zip(named("mouthclose")).map(|(jaw, lips)| {
        let shares = (1..=JAW_STEPS).map(|step| f32::from(step) / f32::from(JAW_STEPS));
        shares.map(|share| vec![(jaw.clone(), share), (lips.clone(), share)]).collect()
    });
    let visemes = controls().filter(|name| is_shut(name)).map(|name| vec![vec![(name.clone(), 1.0)]]);
    let poses = logic.poses.iter().filter(|(name, _)| is_shut(name));
    let poses = poses.map(|(_, pose)| vec![pose.controls.clone().into_iter().collect()]);
    diagonal.into_iter().chain(visemes).chain(poses).collect()
}

/// The height of the gap that is seen from the front.
fn gap(section: &LipSection) -> f32 {
    section.tip(0).zip(section.tip(1)).map_or(0.0, |(upper, lower)| (upper - lower).max(0.0))
}

fn audit(audit: &Audit<'_>) -> Result<Vec<Fault>, String> {
    let subject = audit.subject?;
    subject.opens(Aperture::Mouth)?;
    let (rig, mouth, ways) = (subject.rig, &subject.mouth, ways(&subject.rig.logic));
    if ways.is_empty() {
        return Err("the rig has no `mouthClose` beside a `jawOpen`, and no viseme or pose for P, B and M".into());
    }
    let lips = Lips::new(&subject.head.skin, mouth);
    let at_rest = lips.sections(subject.points());
    let measure = |pose: &Vec<(String, f32)>| {
        let mut inputs = Inputs::rest(&rig.logic);
        pose.iter().try_for_each(|(name, value)| inputs.set(&rig.logic, name, *value)).ok()?;
        let points = subject.head.weld.gather(&Posed::new(rig, &inputs).positions);
        let sections = lips.sections(&points);
        let gaps = sections.iter().zip(&at_rest).map(|(now, rest)| ((gap(now) - gap(rest)) / subject.mm, now.across));
        let (value, across) = gaps.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|(value, _)| *value > audit.limit)?;
        let edges = mouth.edges(&points);
        let at = edges.at(0, across).midpoint(edges.at(1, across));
        Some(Fault {
            message: format!("the lips stay {value:.1} mm apart where they should be shut"),
            value,
            shows: true,
            pose: pose.clone(),
            mark: Some(Mark { at, view: Vec3::Z, radius: 0.6 * mouth.half_width }),
            ..Fault::default()
        })
    };
    let worst = |way: &Way| {
        let faults: Vec<Fault> = way.iter().filter_map(measure).collect();
        let onset = faults.first()?.pose.clone();
        Some(Fault { onset, ..faults.into_iter().max_by(|a, b| a.value.total_cmp(&b.value))? })
    };
    Ok(ways.iter().filter_map(worst).collect())
}
