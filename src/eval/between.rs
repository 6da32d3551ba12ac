//! The way from one pose to another.

use glam::{Vec2, Vec3};

use super::{Inputs, State};
use crate::rig::{Gaze, Rig};

impl Inputs {
    /// The controls and the gaze, a `share` of the way to `end`.
    pub fn towards(&self, rig: &Rig, end: &Self, share: f32) -> Self {
        let controls = self.controls.iter().zip(&end.controls).map(|(a, b)| a * (1.0 - share) + b * share).collect();
        let gaze = match (self.gaze, end.gaze) {
            (None, None) => None,
            (gaze, _) if share == 0.0 => gaze,
            (_, gaze) if share == 1.0 => gaze,
            (Some(Gaze::At(a)), Some(Gaze::At(b))) => Some(Gaze::At(a.lerp(b, share))),
            _ => {
                let Vec2 { x: yaw, y: pitch } = self.gaze_angles(rig).lerp(end.gaze_angles(rig), share);
                Some(Gaze::Angles { yaw, pitch })
            }
        };
        Self { controls, gaze, ..Self::default() }
    }

    /// The yaw and pitch of the eyes in degrees, whether angles, a point or controls aim them.
    pub fn gaze_angles(&self, rig: &Rig) -> Vec2 {
        if let Some(Gaze::Angles { yaw, pitch }) = self.gaze {
            return Vec2::new(yaw, pitch);
        }
        let state = State::new(rig, self);
        let both: Vec3 = (0..2).map(|side| state.eye_turn(rig, side) * Vec3::Z).sum();
        Vec2::new(both.x.atan2(both.z), both.y.atan2(both.x.hypot(both.z))).map(f32::to_degrees)
    }
}
