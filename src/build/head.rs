//! Brings a model into the head's space, and places its landmarks.

use glam::{Affine3A, Mat3, Vec3};
use indexmap::IndexMap;

use super::fill_in::fill_in;
use super::parts::Picks;
use super::plan::Plan;
use crate::anatomy::{Doubt, Found, Head, Scene, Stated, find_axes, find_unit, sort_parts};
use crate::diag::{Diagnostic, Error, Result};
use crate::mesh::{Model, Weld};
use crate::rig::Role;
use crate::spec::{LandmarkSpec, Part, Place, Side};

pub(super) type Landmarks = IndexMap<String, Vec3>;

/// Turns and scales `model` into metres, Y up and Z forward. Gives its anatomy, and the transform that did it.
pub(super) fn find_head(plan: &Plan<'_>, model: &mut Model) -> Result<(Head, Affine3A)> {
    let mut landmarks = stated_landmarks(plan, model)?;
    let mut weld = Weld::new(model);
    let in_file = weld.gather(&model.positions);
    // The face is found by which way the skin faces, before it is known what the skin is.
    let was_turned = plan.has_face && weld.is_inside_out(&in_file);
    if was_turned {
        weld.turn_outward(&in_file);
    }
    let picks = Picks::new(&plan.spec.parts, model, &weld)?;
    let stated: Vec<Stated> = (0..weld.vertex_of.len()).map(|point| picks.stated(point)).collect();
    let scene = plan.has_face.then(|| Scene::new(model, &weld, &stated));
    let found = scene.as_ref().map(|scene| fill_in(plan, scene, &mut landmarks)).transpose()?.flatten();
    let from_file = frame(plan, &landmarks, found.as_ref())?;
    landmarks.values_mut().for_each(|at| *at = from_file.transform_point3(*at));
    let points: Vec<Vec3> = in_file.into_iter().map(|at| from_file.transform_point3(at)).collect();
    let midline = found.as_ref().map(|found| from_file.transform_point3(found.middle).x);
    let midline = midline.or_else(|| stated_midline(&landmarks)).unwrap_or_else(|| {
        let drawn = weld.triangles.iter().flatten().map(|&point| points[point as usize]);
        let (low, high) = drawn.fold((f32::MAX, f32::MIN), |(low, high), p| (low.min(p.x), high.max(p.x)));
        low.midpoint(high)
    });
    check_sides(plan, &landmarks, midline)?;
    let landmarks = with_both_sides(&landmarks, midline);

    let is_found = found.is_some();
    let mut doubts = found.map(|found| found.doubts).unwrap_or_default();
    let (mut roles, mut spacing) = (vec![Role::Skin; points.len()], 0.0);
    if let Some(scene) = scene {
        roles = sort_parts(&scene, from_file, &landmarks, &mut doubts).ok_or_else(|| no_skin(plan))?;
        spacing = rough_spacing(&landmarks, |at| at.x - midline);
        doubts.extend(odd_unit(plan, from_file, spacing).filter(|_| is_found));
    }
    picks.assign(&points, midline, spacing, &mut roles)?;
    if from_file != Affine3A::IDENTITY {
        model.transform(from_file);
    }
    let mut head =
        Head { landmarks, doubts, stated: plan.landmarks_named(), ..Head::new(weld, points, roles, midline) };
    head.is_inside_out |= was_turned;
    // Nudges are in eye spacings, and may move the eyes' centres, so the eyes are fitted before them and after.
    if plan.has_face {
        head.landmarks["jaw_hinge"].x = midline;
        head.find_eyes().map_err(|error| point_at_eyes(plan, error))?;
    }
    for name in head.landmarks.keys().cloned().collect::<Vec<_>>() {
        head.landmarks[&name] += nudge(plan, &name) * head.spacing;
    }
    if plan.has_face {
        let eyes = head.find_eyes().map_err(|error| point_at_eyes(plan, error))?;
        head.find_openings(eyes).map_err(|error| point_at_landmarks(plan, error))?;
    }
    derive_landmarks(plan, &mut head);
    Ok((head, from_file))
}

/// A doubt about a unit that was found, if it does not give the head a human size.
fn odd_unit(plan: &Plan<'_>, from_file: Affine3A, spacing: f32) -> Option<Doubt> {
    /// Metres between the eyes, from a small child's to a large adult's.
    const HUMAN: std::ops::Range<f32> = 0.042..0.08;

    let is_metres = (from_file.matrix3.x_axis.length() - 1.0).abs() < 1e-3;
    let why = format!("no common unit gives a human size, and this one puts the eyes {:.0} mm apart", spacing * 1000.0);
    let is_odd = plan.spec.mesh.metres_per_unit.is_none() && !is_metres && !HUMAN.contains(&spacing);
    is_odd.then(|| Doubt { about: "units".into(), why })
}

fn no_skin(plan: &Plan<'_>) -> Diagnostic {
    let error = Diagnostic::error("[parts] leaves nothing to be the skin").help("name it with `skin`");
    plan.spec.parts.last().into_iter().fold(error, |error, part| error.at(&part.span))
}

/// One of a pair mirrors the other, unless it has a place of its own.
fn with_both_sides(landmarks: &Landmarks, midline: f32) -> Landmarks {
    let mut both = Landmarks::new();
    for (name, &at) in landmarks {
        both.insert(name.clone(), at);
        if let Some((pair, side)) = Side::split(name) {
            let (other, mirrored) = (side.other().of(pair), at.with_x(2.0 * midline - at.x));
            both.insert(other.clone(), landmarks.get(&other).copied().unwrap_or(mirrored));
        }
    }
    both
}

/// In the file's space.
fn stated_landmarks(plan: &Plan<'_>, model: &Model) -> Result<Landmarks> {
    let place = |entry: &LandmarkSpec| match entry.place.as_ref()? {
        Place::At(at) => Some(Ok(*at)),
        Place::Vertex(number) => {
            let vertex = model.source_vertex.iter().position(|&source| source as usize == number.value);
            Some(vertex.map(|vertex| model.positions[vertex]).ok_or_else(|| {
                let error =
                    Diagnostic::error(format!("no face of the mesh uses a vertex {}", number.value)).at(&number.span);
                error.help(format!("it has {} vertices, counted from 0", model.source_count)).into()
            }))
        }
        Place::Between { .. } | Place::Wrong => None,
    };
    let placed =
        plan.spec.landmarks.iter().filter_map(|entry| Some(place(entry)?.map(|at| (entry.name.to_string(), at))));
    Ok(Error::gather(placed)?.into_iter().collect())
}

fn either_side(landmarks: &Landmarks, pair: &str) -> Vec3 {
    Side::BOTH.iter().find_map(|side| landmarks.get(&side.of(pair)).copied()).unwrap_or_default()
}

/// Twice the distance from the midline to halfway between an eye's corners.
fn rough_spacing(landmarks: &Landmarks, sideways: impl Fn(Vec3) -> f32) -> f32 {
    ["eye_inner", "eye_outer"].map(|pair| sideways(either_side(landmarks, pair)).abs()).iter().sum()
}

fn frame(plan: &Plan<'_>, landmarks: &Landmarks, found: Option<&Found>) -> Result<Affine3A> {
    let mesh = &plan.spec.mesh;
    let stated = [&mesh.up, &mesh.forward].map(|axis| axis.as_ref().map(|axis| axis.value));
    let [up, forward] = if let Some(found) = found {
        [stated[0].unwrap_or(found.up), stated[1].unwrap_or(found.forward)]
    } else if plan.has_face {
        let chin_to_eye = either_side(landmarks, "eye_inner") - landmarks["chin"];
        // The hinge may be given anywhere along its axis, even out by the ear.
        let sideways = either_side(landmarks, "eye_outer") - either_side(landmarks, "eye_inner");
        let sideways = Vec3::AXES[sideways.abs().max_position()];
        find_axes(
            stated,
            chin_to_eye,
            (landmarks["lip_upper"] - landmarks["jaw_hinge"]).reject_from_normalized(sideways),
        )
    } else {
        // A Z-up file's head faces -Y, as Blender's do.
        find_axes(stated, Vec3::new(0.0, 1.0, 0.5), Vec3::new(0.0, -0.5, 1.0))
    };
    let Some(left) = up.cross(forward).try_normalize().filter(|_| up.dot(forward).abs() < 0.99) else {
        let error = Diagnostic::error("`up` and `forward` lie along one line").help("give two different axes");
        return Err(mesh.forward.iter().fold(error, |error, forward| error.at(&forward.span)).into());
    };
    let found_unit = || {
        let middle = landmarks["lip_upper"];
        find_unit(rough_spacing(landmarks, |at| (at - middle).dot(left)))
    };
    let unit = mesh.metres_per_unit.or_else(|| plan.has_face.then(found_unit)).unwrap_or(1.0);
    Ok(Affine3A::from_mat3(Mat3::from_cols(left, up, left.cross(up)).transpose() * unit))
}

/// Halfway between the pairs that are stated on both sides, or else through the lips and chin.
fn stated_midline(landmarks: &Landmarks) -> Option<f32> {
    let of_pair =
        |pair: &&str| Some(landmarks.get(&Side::Left.of(pair))?.x.midpoint(landmarks.get(&Side::Right.of(pair))?.x));
    let mut places: Vec<f32> = crate::anatomy::PAIRED_LANDMARKS.iter().filter_map(of_pair).collect();
    if places.is_empty() {
        places.extend(["lip_upper", "lip_lower", "chin"].iter().filter_map(|&name| Some(landmarks.get(name)?.x)));
    }
    (!places.is_empty()).then(|| places.iter().sum::<f32>() / places.len() as f32)
}

fn check_sides(plan: &Plan<'_>, landmarks: &Landmarks, midline: f32) -> Result<()> {
    let misplaced = |entry: &LandmarkSpec| {
        let (side, at) = (Side::split(&entry.name)?.1, landmarks.get(entry.name.as_str())?);
        let mistake =
            Diagnostic::error(format!("`{}` is not on that side of the face", entry.name)).at(&entry.name.span);
        let hint = "left is the character's own left, which is on your right as you face them";
        (side.outward(*at - Vec3::X * midline).x <= 0.0).then(|| mistake.help(hint))
    };
    Error::from_all(plan.spec.landmarks.iter().filter_map(misplaced).collect())
}

fn point_at_eyes(plan: &Plan<'_>, error: Error) -> Error {
    let eye =
        plan.spec.parts.iter().find(|part| matches!(part.part, Part::Eyes | Part::One(Role::EyeLeft | Role::EyeRight)));
    eye.into_iter().fold(error, |error, eye| error.or_at(&eye.span))
}

/// Anatomy names the landmark that is wrong; only the rig knows where that was written.
fn point_at_landmarks(plan: &Plan<'_>, error: Error) -> Error {
    let place = |mistake: &Diagnostic| {
        let is_named = |name: &str| mistake.message().contains(&format!("`{name}`"));
        let is_mirrored =
            |name: &str| Side::split(name).is_some_and(|(pair, _)| Side::BOTH.iter().any(|s| is_named(&s.of(pair))));
        let entries = || plan.spec.landmarks.iter().map(|entry| &entry.name);
        let entry = entries().find(|name| is_named(name)).or_else(|| entries().find(|name| is_mirrored(name)));
        entry.into_iter().fold(mistake.clone(), |mistake, name| mistake.at(&name.span))
    };
    Error::from_all(error.diagnostics().iter().map(place).collect()).err().unwrap_or(error)
}

/// In eye spacings: that of the landmark itself, and that of its pair.
fn nudge(plan: &Plan<'_>, name: &str) -> Vec3 {
    let of = |name: &str| {
        plan.spec.landmarks.iter().find(|entry| *entry.name == name).map_or(Vec3::ZERO, |entry| entry.nudge)
    };
    Side::split(name).map_or(of(name), |(pair, side)| side.outward(of(name) + of(pair)))
}

fn derive_landmarks(plan: &Plan<'_>, head: &mut Head) {
    let skin = head.outer_skin();
    let is_placed = |name: &str| plan.spec.landmarks.iter().any(|entry| *entry.name == name && entry.place.is_some());
    for entry in plan.landmarks.order.iter().map(|&index| &plan.spec.landmarks[index]) {
        let Some(Place::Between { from, to, along, offset, snap }) = &entry.place else { continue };
        let own_side = Side::split(&entry.name);
        let pair = own_side.map(|(pair, _)| pair).or(plan.landmarks.is_pair(&entry.name).then_some(&entry.name));
        for side in Side::BOTH.into_iter().take(if pair.is_some() { 2 } else { 1 }) {
            let name = pair.map_or(entry.name.to_string(), |pair| side.of(pair));
            // A side's own entry comes first, then the mirror image of the other side's, then the pair's.
            let mut entries = pair.into_iter().flat_map(|pair| [side.of(pair), side.other().of(pair)]);
            if entries.find(|name| is_placed(name)).is_some_and(|first| first != *entry.name) {
                continue;
            }
            let is_mirrored = own_side.is_some_and(|(_, own)| own != side);
            let at = |source: &str| {
                let source = match Side::split(source) {
                    Some((pair, own)) if is_mirrored => own.other().of(pair),
                    _ => plan.landmarks.on_side(source, side),
                };
                head.landmarks.get(&source).copied().unwrap_or_default()
            };
            let mut at = at(from).lerp(at(to), *along) + side.outward(*offset) * head.spacing;
            if let Some(skin) = skin.as_ref().filter(|_| *snap) {
                at = skin.to(at).0.read(head.points());
            }
            head.landmarks.insert(name.clone(), at + nudge(plan, &name) * head.spacing);
        }
    }
}
