//! Adds the basic landmarks that a rig does not state, from the face that is found in its mesh.

use super::head::Landmarks;
use super::plan::Plan;
use crate::anatomy::{Clues, EYE_CENTRE, Found, PAIRED_LANDMARKS, SINGLE_LANDMARKS, Scene, find_face};
use crate::diag::{Diagnostic, Result};
use crate::spec::Side;

/// `None` if the rig states them all, so that there is nothing to find.
pub(super) fn fill_in(plan: &Plan<'_>, scene: &Scene<'_>, landmarks: &mut Landmarks) -> Result<Option<Found>> {
    let stem = |name: &str| Side::split(name).map_or(name, |(pair, _)| pair).to_owned();
    let stated: Vec<String> = landmarks.keys().map(|name| stem(name)).collect();
    let is_missing = |name: &str| !stated.contains(&stem(name));
    if !PAIRED_LANDMARKS.into_iter().chain(SINGLE_LANDMARKS).any(is_missing) {
        return Ok(None);
    }
    let eye = |side: Side| {
        let at = |pair: &str| landmarks.get(&side.of(pair)).copied();
        at(EYE_CENTRE).or_else(|| Some(at("eye_inner")?.midpoint(at("eye_outer")?)))
    };
    let [up, forward] = [&plan.spec.mesh.up, &plan.spec.mesh.forward].map(|axis| axis.as_ref().map(|axis| axis.value));
    // Axes that rule each other out are told as such, later.
    let forward = forward.filter(|forward| up.is_none_or(|up| up.dot(*forward).abs() < 0.3));
    let clues = Clues { up, forward, eyes: Side::BOTH.map(eye) };
    let mut found = find_face(scene, &clues).ok_or_else(|| no_face(plan, &clues))?;
    found.doubts.retain(|doubt| is_missing(&doubt.about));
    landmarks.extend(found.landmarks.drain(..).filter(|(name, _)| is_missing(name)));
    Ok(Some(found))
}

fn no_face(plan: &Plan<'_>, clues: &Clues) -> Diagnostic {
    let error = Diagnostic::error("no face was found in the mesh");
    let error = if clues.eyes == [None; 2] {
        let line = "under [landmarks], write `eye_centre_left = [x, y, z]` and `eye_centre_right`, in the mesh's units";
        error.help("it has no pair of eyeballs, and no surface shaped like a nose between two eyes").help(line)
    } else {
        error.help("there is no skin round the eyes that the rig states; check them, or state all nine landmarks")
    };
    let error = error.help("`rigsmith init MODEL` writes the lines to fill in, and a picture with rulers");
    let axes = [&plan.spec.mesh.up, &plan.spec.mesh.forward].into_iter().flatten().next();
    axes.into_iter().fold(error, |error, axis| error.at(&axis.span).help("or this axis may be wrong"))
}
