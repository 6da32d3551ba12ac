//! The way from one pose to another, and a gaze in other terms.

use glam::{Vec2, Vec3};

use super::{Inputs, State, heading_degrees};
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

    /// The controls, with any gaze put on the first of those that turn each eye its way.
    pub fn without_gaze(&self, rig: &Rig) -> Vec<f32> {
        /// A control that turns an eye by fewer degrees is not for gaze.
        const LEAST_DEGREES: f32 = 1.0;

        if self.gaze.is_none() || rig.logic.flat.is_some() {
            return State::new(rig, &Self { unlimited: true, ..self.clone() }).controls;
        }
        let (mut controls, wanted, mut is_aimed) = (self.controls.clone(), self.gaze_angles(rig), [[false; 2]; 2]);
        let travels = rig.logic.controls.iter().enumerate();
        for (control, end) in travels.flat_map(|(control, own)| [(control, own.max), (control, own.min)]) {
            let state = State::new(rig, &Self::rest(&rig.logic).with(control, end));
            let turns = [0, 1].map(|side| heading_degrees(state.eye_turn(rig, side) * Vec3::Z));
            let Some(side) = (0..2).find(|&side| turns[side].length() > LEAST_DEGREES) else { continue };
            let axis = turns[side].abs().max_position();
            let share = (wanted[axis] / turns[side][axis]).min(1.0);
            if share > 0.0 && !is_aimed[side][axis] {
                controls[control] = end * share;
                (0..2).for_each(|side| is_aimed[side][axis] |= turns[side].length() > LEAST_DEGREES);
            } else if controls[control] * end > 0.0 {
                controls[control] = 0.0;
            }
        }
        controls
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
