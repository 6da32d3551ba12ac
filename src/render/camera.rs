//! A long-lens camera.
//!
//! Everything is drawn in *stage space*: X to the right of the picture, Y up and Z towards the camera, with the
//! origin in the middle of the frame and the frame one unit wide. So the units of the model matter to nothing else.

use glam::{Affine3A, Quat, Vec2, Vec3, Vec3A};

/// The camera in stage space. This is a 200 mm lens on a 36 mm frame: enough depth to read, and no distortion.
pub(super) const EYE: Vec3 = Vec3::new(0.0, 0.0, 5.5);
/// Whatever has a greater Z than this is cut away.
pub(super) const NEAR_Z: f32 = 5.0;

#[derive(Clone, Copy, Debug)]
pub(super) struct Camera {
    /// The middle of the frame, in the model's space.
    pub target: Vec3,
    /// Radians round to the character's left.
    pub yaw: f32,
    /// Radians up from level.
    pub pitch: f32,
    /// The width of the frame at the target, in the model's units.
    pub width: f32,
    /// The width of a frame that holds the whole head, over `width`. Shadows are as soft in a close-up as without.
    pub zoom: f32,
}

impl Camera {
    pub fn rotation(&self) -> Quat {
        Quat::from_rotation_x(self.pitch) * Quat::from_rotation_y(-self.yaw)
    }

    /// From the model's space to stage space.
    pub fn staging(&self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(Vec3::splat(1.0 / self.width), self.rotation(), Vec3::ZERO)
            * Affine3A::from_translation(-self.target)
    }
}

/// The size of a picture in pixels.
#[derive(Clone, Copy, Debug)]
pub(super) struct Film {
    pub width: u32,
    pub height: u32,
}

impl Film {
    pub fn size(self) -> Vec2 {
        Vec2::new(self.width as f32, self.height as f32)
    }

    /// A point's place in pixels from the top left, and as Z its *nearness*: 1 at the target, 0 infinitely far away,
    /// and linear across a triangle in the picture.
    #[inline]
    pub fn project(self, point: Vec3A) -> Vec3A {
        let nearness = EYE.z / (EYE.z - point.z);
        (self.size() / 2.0 + Vec2::new(point.x, -point.y) * (nearness * self.width as f32)).extend(nearness).into()
    }

    /// The way from the camera through a place in the picture. It is not of unit length.
    pub fn ray(self, pixel: Vec2) -> Vec3 {
        let across = (pixel - self.size() / 2.0) / self.width as f32;
        Vec3::new(across.x, -across.y, -EYE.z)
    }
}
