//! Where the eyes look, whether bones turn them or morph targets do.

use glam::{Mat3A, Quat, Vec2, Vec3};

use super::{Posed, State};
use crate::rig::{Eye, Face, Flat, Gaze, Glance, Rig};

impl State {
    /// How far the left (0) or right (1) eye has turned in its socket.
    pub fn eye_turn(&self, rig: &Rig, side: usize) -> Quat {
        let Some(face) = &rig.face else { return Quat::IDENTITY };
        let bone = face.eyes[side].bone;
        if rig.logic.flat.is_some() {
            return turn(heading_degrees((self.morphed_eye(rig, side) * Vec3::Z).normalize_or(Vec3::Z)));
        }
        let turn = rig.bones[bone].rest.rotation.inverse() * self.bones[bone].rotation;
        rig.logic.joint(bone).map_or(turn, |joint| joint.to_head(turn))
    }

    /// What the gaze targets of a flat rig do to an eyeball. They add as straight lines, so it is not quite a turn.
    pub fn morphed_eye(&self, rig: &Rig, side: usize) -> Mat3A {
        let add = |sum: Mat3A, glance: &Glance| {
            let weight = (self.controls[glance.control] * glance.value).max(0.0);
            sum + (Mat3A::from_quat(turn(glance.turn)) - Mat3A::IDENTITY) * weight
        };
        rig.logic.flat.iter().flat_map(|flat| &flat.gaze[side]).fold(Mat3A::IDENTITY, add)
    }
}

impl Posed {
    /// The turn of an eye from bind space to posed space.
    pub fn eye_axes(&self, rig: &Rig, side: usize, eye: &Eye) -> Mat3A {
        let bone = self.matrices[eye.bone].matrix3;
        if rig.logic.flat.is_some() { bone * Mat3A::from_quat(self.state.eye_turn(rig, side)) } else { bone }
    }
}

/// The turn of an eye towards a gaze, as far as its range allows.
pub(super) fn aim(eye: &Eye, gaze: Gaze) -> Quat {
    turn(angles(eye, gaze))
}

/// Sets the controls that turn the eyes of a flat rig. One that turns both eyes takes the mean of what they ask.
pub(super) fn aim_controls(face: &Face, flat: &Flat, gaze: Gaze, controls: &mut [f32]) {
    let all = || flat.gaze.iter().flatten();
    all().for_each(|glance| controls[glance.control] = 0.0);
    for (eye, glances) in face.eyes.iter().zip(&flat.gaze) {
        for glance in glances {
            let (way, full) = glance.turn.normalize_and_length();
            let wanted = angles(eye, gaze).dot(way).max(0.0).min(full);
            // A target takes the pupil along a chord, so its weight is not in proportion to the angle.
            let [behind, ahead] = [wanted, full - wanted].map(|degrees| degrees.to_radians().sin());
            let eyes = all().filter(|other| (other.control, other.value) == (glance.control, glance.value)).count();
            controls[glance.control] += glance.value * behind / (behind + ahead).max(f32::EPSILON) / eyes as f32;
        }
    }
}

/// The yaw and pitch of a unit direction.
pub(crate) fn heading_degrees(direction: Vec3) -> Vec2 {
    Vec2::new(direction.x.atan2(direction.z), direction.y.clamp(-1.0, 1.0).asin()).map(f32::to_degrees)
}

fn angles(eye: &Eye, gaze: Gaze) -> Vec2 {
    let wanted = match gaze {
        Gaze::Angles { yaw, pitch } => Vec2::new(yaw, pitch),
        Gaze::At(point) => heading_degrees((point - eye.centre).normalize_or(Vec3::Z)),
    };
    wanted.max(-Vec2::new(eye.range.right, eye.range.down)).min(Vec2::new(eye.range.left, eye.range.up))
}

fn turn(degrees: Vec2) -> Quat {
    Quat::from_rotation_y(degrees.x.to_radians()) * Quat::from_rotation_x(-degrees.y.to_radians())
}
