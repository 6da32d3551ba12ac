//! Where the camera stands for each view. It is chosen from the rest pose, so it is the same in every tile.

use glam::{Affine3A, Quat, Vec3};

use super::camera::{Camera, EYE, Film};
use super::skeleton;
use crate::diag::{Diagnostic, Result};
use crate::eval::{Inputs, Posed, blend};
use crate::rig::{Face, Rig, Role, Target, View};

/// Far enough round to show the depth of the lips, with the far eye still whole.
const THREE_QUARTER_DEGREES: f32 = 35.0;
/// How far the chin of an open jaw drops, in eye spacings.
const JAW_DROP: f32 = 0.6;
/// The space left on each side of the subject, as a share of the frame.
const MARGIN: f32 = 0.035;
/// The most of the head that is kept above the eyes, over the height from chin to eyes. A cartoon's cranium fits.
const MOST_CROWN: f32 = 2.0;
/// The room for hair above the scalp, in eye spacings. A bun or a hat is cropped, so that the face stays large.
const HAIR: f32 = 0.4;
/// How much a frame may grow beyond what the face needs, to take in ears or the back of the head.
const MOST_WIDENING: f32 = 1.15;

/// As shares of a target's longest move. Scanned shapes move the whole head by less than the first, and only the
/// feature that they are named for by more than the second.
const ANY_MOVE: f32 = 0.2;
const CORE_MOVE: f32 = 0.8;

/// A picture of `view` that is `width` pixels wide.
pub(super) fn film(view: View, width: u32) -> Film {
    Film { width, height: ((width as f32 * aspect(view)).round() as u32).max(1) }
}

/// Height over width.
fn aspect(view: View) -> f32 {
    match view {
        View::Front | View::ThreeQuarter | View::Side => 1.25,
        View::Eyes => 0.5625,
        View::Eye | View::Mouth => 0.875,
    }
}

fn yaw(view: View) -> f32 {
    match view {
        View::ThreeQuarter => THREE_QUARTER_DEGREES.to_radians(),
        View::Side => 90f32.to_radians(),
        _ => 0.0,
    }
}

/// One camera for each of `views`.
pub(super) fn cameras(rig: &Rig, views: &[View]) -> Result<Vec<Camera>> {
    let mut rest = Posed::default();
    rest.update_positions(rig, &Inputs::rest(&rig.logic));
    let face = rig.face.as_ref().filter(|face| face.eye_spacing() > 0.0);
    let facing = if face.is_some() { 0.0 } else { skeleton::facing(rig, &rest) };
    // From here on the model faces +Z.
    let turn = Affine3A::from_rotation_y(-facing);
    rest.positions.iter_mut().for_each(|point| *point = turn.transform_point3(*point));
    rest.matrices.iter_mut().for_each(|matrix| *matrix = turn * *matrix);
    let head = face.map_or_else(|| guessed_head(rig, &rest), |face| known_head(face, &rest.positions));
    let whole = head.camera(View::Front).width;
    let camera = |view: View| {
        let region = match (view, face) {
            (View::Front | View::ThreeQuarter | View::Side, _) => return Ok(head.camera(view)),
            (_, Some(face)) => known_feature(face, view),
            (_, None) => guessed_feature(rig, &rest, view)?,
        };
        let width = usable(region.size().x.max(region.size().y / aspect(view)));
        Ok(Camera { target: region.centre(), yaw: 0.0, pitch: 0.0, width, zoom: whole / width })
    };
    let turned_back = |camera: Camera| Camera {
        target: Quat::from_rotation_y(facing) * camera.target,
        yaw: camera.yaw + facing,
        ..camera
    };
    views.iter().map(|&view| camera(view).map(turned_back)).collect()
}

#[derive(Clone, Copy)]
struct Bounds {
    low: Vec3,
    high: Vec3,
}

impl Bounds {
    fn of(points: impl IntoIterator<Item = Vec3>) -> Option<Self> {
        points.into_iter().map(Self::at).reduce(|a, b| Self { low: a.low.min(b.low), high: a.high.max(b.high) })
    }

    fn at(point: Vec3) -> Self {
        Self { low: point, high: point }
    }

    /// With `sides` more on the left and right, and so on.
    fn grown(self, sides: f32, above: f32, below: f32) -> Self {
        Self { low: self.low - Vec3::new(sides, below, 0.0), high: self.high + Vec3::new(sides, above, 0.0) }
    }

    fn nearest(self, point: Vec3) -> Vec3 {
        point.max(self.low).min(self.high)
    }

    fn size(self) -> Vec3 {
        self.high - self.low
    }

    fn centre(self) -> Vec3 {
        self.low.midpoint(self.high)
    }
}

/// What the views of the whole head show.
struct Head {
    /// Points that must be in the frame.
    needed: Vec<Vec3>,
    /// Points that are in it if there is room.
    wanted: Vec<Vec3>,
}

impl Head {
    fn camera(&self, view: View) -> Camera {
        let turn = Quat::from_rotation_y(-yaw(view));
        let needed = Bounds::of(self.needed.iter().map(|&p| turn * p)).unwrap_or(Bounds::at(Vec3::ZERO));
        let all = Bounds::of(self.needed.iter().chain(&self.wanted).map(|&p| turn * p)).unwrap_or(needed);

        // The width is found from the front and kept for the other views, so that they are all to one scale.
        let front = Bounds::of(self.needed.iter().chain(&self.wanted).copied()).unwrap_or(needed).size();
        let least = front.y / aspect(view);
        let inner = front.x.max(least).min(least * MOST_WIDENING).max(needed.size().x);

        let (leftmost, rightmost) = (needed.high.x - inner / 2.0, needed.low.x + inner / 2.0);
        let depth = needed.centre().z.midpoint(all.centre().z);
        let target = Vec3::new(all.centre().x.min(rightmost).max(leftmost), all.centre().y, depth);
        // What is nearer than the target looks larger, and may need more room than the margin gives it.
        let room_for = |point: Vec3| {
            let offset = turn * point - target;
            2.0 * offset.x.abs().max(offset.y.abs() / aspect(view)) / (1.0 - MARGIN) + offset.z / EYE.z
        };
        let width = usable(self.needed.iter().map(|&p| room_for(p)).fold(inner / (1.0 - 2.0 * MARGIN), f32::max));
        Camera { target: turn.inverse() * target, yaw: yaw(view), pitch: 0.0, width, zoom: 1.0 }
    }
}

/// A model may be a single point.
fn usable(width: f32) -> f32 {
    if width.is_normal() { width } else { 1.0 }
}

/// A landmark, or else where it is on an average head, in eye spacings from between the eyes.
fn landmark(face: &Face, name: &str, usual: [f32; 3]) -> Vec3 {
    face.landmarks.get(name).copied().unwrap_or(face.origin() + Vec3::from(usual) * face.eye_spacing())
}

fn known_head(face: &Face, points: &[Vec3]) -> Head {
    let (origin, spacing) = (face.origin(), face.eye_spacing());
    let chin = landmark(face, "chin", [0.0, -1.8, 0.3]);
    let height = (origin.y - chin.y).max(spacing);
    let in_head = |p: &Vec3| {
        (chin.y + 0.3 * height..origin.y + MOST_CROWN * height).contains(&p.y)
            && (*p - origin).with_y(0.0).length() < 2.5 * height
    };
    let skin = points.iter().zip(face.parts.roles()).filter(|&(p, role)| role == Role::Skin && in_head(p));
    let scalp = Bounds::of(skin.map(|(&p, _)| p)).unwrap_or(Bounds::at(origin));
    let room = scalp.grown(HAIR * spacing, HAIR * spacing, height);
    let wanted: Vec<Vec3> = points.iter().copied().filter(in_head).map(|p| room.nearest(p).with_z(p.z)).collect();
    let in_face = |p: &Vec3| p.z > origin.z && p.y < origin.y + spacing && (p.x - origin.x).abs() < 1.2 * spacing;
    let mut needed: Vec<Vec3> = wanted.iter().copied().filter(in_face).collect();
    needed.extend([chin - Vec3::Y * JAW_DROP * spacing, origin + Vec3::Y * spacing]);
    // Lips push forward as far as the nose does, and further on a flat face.
    needed.push(landmark(face, "lip_upper", [0.0, -1.1, 0.45]) + Vec3::Z * 0.3 * spacing);
    Head { needed, wanted }
}

fn known_feature(face: &Face, view: View) -> Bounds {
    let spacing = face.eye_spacing();
    // The front of the eyeball, with room for its lids however large it is.
    let eye = |side: usize| {
        let (centre, radius) = (face.eyes[side].centre, face.eyes[side].radius);
        let half = (1.3 * radius).max(0.3 * spacing);
        Bounds::at(centre + Vec3::Z * radius).grown(half + 0.15 * spacing, half + 0.25 * spacing, half - 0.03 * spacing)
    };
    match view {
        View::Eye => eye(0),
        View::Eyes => Bounds { low: eye(0).low.min(eye(1).low), high: eye(0).high.max(eye(1).high) }.grown(
            0.1 * spacing,
            0.1 * spacing,
            0.0,
        ),
        _ => {
            let lip = landmark(face, "lip_upper", [0.0, -1.1, 0.45]);
            let left = landmark(face, "mouth_corner_left", [0.4, -1.15, 0.3]);
            let right = landmark(face, "mouth_corner_right", [-0.4, -1.15, 0.3]);
            let chin = landmark(face, "chin", [0.0, -1.8, 0.3]);
            let mouth = Bounds::of([lip, left, right, chin.with_z(lip.z)]).unwrap_or(Bounds::at(lip));
            mouth.grown(0.4 * spacing, 0.4 * spacing, 0.7 * JAW_DROP * spacing)
        }
    }
}

/// Where vertices begin and end up, of those that a target moves by more than `share` of its longest move.
fn moved<'a>(targets: impl Iterator<Item = &'a Target>, share: f32, rig: &Rig, rest: &Posed) -> Vec<Vec3> {
    let mut moved = Vec::new();
    for target in targets {
        // A quantized mesh's bind space has a scale of its own.
        let moves = target.vertices.iter().zip(&target.positions).map(|(&vertex, &delta)| {
            let vertex = vertex as usize;
            (rest.positions[vertex], blend(&rest.matrices, &rig.influences[vertex]).transform_vector3(delta))
        });
        let least = share * moves.clone().map(|(_, delta)| delta.length()).fold(0.0, f32::max);
        moved.extend(
            moves.filter(|(_, delta)| delta.length() > least).flat_map(|(point, delta)| [point, point + delta]),
        );
    }
    moved
}

/// What the head bone carries. Or else the region that the targets move, with as much again of what is round and above
/// it. Or else the whole model.
fn guessed_head(rig: &Rig, rest: &Posed) -> Head {
    /// A head is about this share of a body. Shapes that move less, as visemes do, are shown with the rest of the face.
    const LEAST_SHARE: f32 = 0.1;
    /// The room under a head for its jaw to open, as a share of its height.
    const NECK: f32 = 0.15;
    /// Width over height. Even with large ears, a head is narrower.
    const WIDEST: f32 = 2.0;

    let points = &rest.positions;
    let needed = moved(rig.targets.iter(), ANY_MOVE, rig, rest);
    let carried: Vec<Vec3> = skeleton::head_vertices(rig, rest).into_iter().map(|vertex| points[vertex]).collect();
    if let Some(head) = Bounds::of(carried.iter().copied()) {
        let room = head.grown(0.0, 0.0, NECK * head.size().y);
        // A toy may have its face on its chest, or be a box with a small face near its top.
        let on_head = needed.iter().filter(|point| point.y >= room.low.y).count();
        if needed.is_empty() || 2 * on_head >= needed.len() && head.size().x < WIDEST * head.size().y {
            let below = head.centre().with_y(room.low.y);
            return Head { needed: [carried, vec![below]].concat(), wanted: Vec::new() };
        }
    }
    let Some(region) = Bounds::of(needed.iter().copied()) else {
        return Head { needed: points.to_vec(), wanted: Vec::new() };
    };
    let whole = Bounds::of(points.iter().copied()).unwrap_or(region);
    let size = region.size().max_element().max(LEAST_SHARE * whole.size().y);
    let is_near = |p: &Vec3| p.y > region.low.y + 0.25 * region.size().y && p.distance(region.centre()) < size;
    Head { wanted: points.iter().copied().filter(is_near).collect(), needed }
}

/// The region moved by the targets whose names suggest the feature.
fn guessed_feature(rig: &Rig, rest: &Posed, view: View) -> Result<Bounds> {
    let (feature, words) = match view {
        View::Mouth => ("mouth", ["mouth", "lip", "smile", "viseme", "vrc_v_", "vrc.v_", "_mth_"].as_slice()),
        _ => ("eyes", ["blink", "eye", "lid"].as_slice()),
    };
    let named = rig.targets.iter().filter(|target| words.iter().any(|word| target.name.to_lowercase().contains(word)));
    let mut moved = moved(named, CORE_MOVE, rig, rest);
    if let (View::Eye, Some(both)) = (view, Bounds::of(moved.iter().copied())) {
        moved.retain(|point| point.x >= both.centre().x);
    }
    let region = Bounds::of(moved).ok_or_else(|| {
        Diagnostic::error(format!("cannot find the {feature} of this model for a close-up"))
            .help("it has no landmarks, and no shape is named for that part")
            .help("use the `front`, `three-quarter` or `side` view, or rig the model with a preset")
    })?;
    let room = 0.15 * region.size().x;
    Ok(Bounds { low: region.low.with_z(region.high.z), ..region }.grown(room, room, room / 2.0))
}
