//! The directions that a face is seen from.

use std::sync::LazyLock;

use glam::Vec3;

/// Yaw and pitch, in degrees.
const ANGLES: [(f32, f32); 7] =
    [(0.0, 0.0), (40.0, 0.0), (-40.0, 0.0), (80.0, 0.0), (-80.0, 0.0), (0.0, 30.0), (0.0, -45.0)];

static VIEWS: LazyLock<[Vec3; ANGLES.len()]> =
    LazyLock::new(|| ANGLES.map(|(yaw, pitch)| Vec3::Z.rotate_x(-pitch.to_radians()).rotate_y(yaw.to_radians())));

/// The way to an eye that sees a surface which faces `normal`, as squarely as any does. `least` is the cosine of the
/// flattest angle that counts, and `is_hidden` says whether something is in the way.
pub(super) fn best_view(normal: Vec3, least: f32, is_hidden: impl Fn(Vec3) -> bool) -> Option<Vec3> {
    let mut views = *VIEWS;
    views.sort_by(|a, b| b.dot(normal).total_cmp(&a.dot(normal)));
    views.into_iter().take_while(|view| view.dot(normal) > least).find(|&view| !is_hidden(view))
}
