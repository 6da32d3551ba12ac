//! The plain reference: one triangle and one receiver at a time.

use glam::{Mat4, Vec2, Vec3A, Vec4};

use super::*;
use crate::render::raster::{Edges, ceiling};

impl ShadowMap {
    fn turned(&self, vector: Vec3A) -> Vec3A {
        self.axes.map(|axis| axis.dot(vector)).into()
    }

    /// The finest level's heights.
    pub(super) fn plain_heights(&self, points: &[Vec3A], triangles: &[[u32; 3]]) -> Vec<f32> {
        let mut level = Level::empty(self.levels[0].0.columns, self.levels[0].0.rows);
        for triangle in triangles {
            let [a, b, c] = triangle.map(|v| self.turned(points[v as usize]) * self.texels_per_unit - self.corner);
            let Some(edges) = Edges::new([a, b, c]).filter(|_| (b - a).cross(c - a).z > 0.0) else { continue };
            edges.fill(level.columns, level.rows, |column, row, height| {
                let index = level.index(column, row);
                level.heights[index] = level.heights[index].max(height);
            });
        }
        level.heights
    }

    /// The share of the light that reaches a point.
    pub fn plain_visibility(&self, point: Vec3A, normal: Vec3A) -> f32 {
        let normal = self.turned(normal);
        let lift = LIFT + GLANCING_LIFT * (1.0 - normal.z).powi(3);
        let at = self.turned(point) * self.texels_per_unit - self.corner + normal * lift;
        let facing = normal.z.max(LEAST_FACING);
        let slope = normal.truncate() / -facing;
        let blocked: f32 = self.levels.iter().map(|(level, band)| level.plain_blocked(at, slope, facing, band)).sum();
        (1.0 - blocked).max(0.0)
    }
}

impl Level {
    /// The share of the filter round a receiver that is covered by occluders in `band`.
    fn plain_blocked(&self, at: Vec3A, slope: Vec2, facing: f32, band: &Band) -> f32 {
        const TAPS: Vec4 = Vec4::new(-1.0, 0.0, 1.0, 2.0);

        let (height, at, slope) = (at.z, at.truncate() / band.scale, slope * band.scale);
        let (column, row) = (ceiling(at.x - 0.5, self.columns), ceiling(at.y - 0.5, self.rows));
        let within = (at + 0.5 - Vec2::new(column as i32 as f32, row as i32 as f32)).clamp(Vec2::ZERO, Vec2::ONE);
        let stride = self.columns + 2 * BORDER;
        let first = self.index(column, row) - 2 * stride - 2;

        let window = |texels: &[f32]| {
            let texels = &texels[first..][..3 * stride + 4];
            [0, 1, 2, 3].map(|row| Vec4::from_slice(&texels[row * stride..]))
        };

        // To occlude, a texel must be above both the receiver and its tangent plane. Mostly, none is.
        let along_row = (TAPS - within.x) * slope.x;
        let floors = ((TAPS - within.y) * slope.y).to_array().map(|row| (along_row + row).max(Vec4::ZERO) + height);
        let above = |heights: [Vec4; 4]| [0, 1, 2, 3].map(|row| heights[row] - floors[row]);
        let upper = above(window(&self.heights));
        if upper[0].max(upper[1]).max(upper[2].max(upper[3])).cmple(Vec4::splat(band.from)).all() {
            return 0.0;
        }

        let rise = band.rise.min(facing / (CLEARANCE * band.scale));
        let blocking =
            |above: Vec4| ((above - band.from) * rise).min((band.to - above) * band.fall).clamp(Vec4::ZERO, Vec4::ONE);
        let mut blocked = upper.map(blocking);
        if let Some([lower, shares]) = &self.lower {
            let (lower, shares) = (above(window(lower)), window(shares));
            blocked = [0, 1, 2, 3].map(|row| blocked[row] + (blocking(lower[row]) - blocked[row]) * shares[row]);
        }
        (Mat4::from_cols(blocked[0], blocked[1], blocked[2], blocked[3]) * spline(within.y)).dot(spline(within.x))
    }
}

/// The weights of a uniform cubic B-spline, `t` of the way from its second knot to its third.
fn spline(t: f32) -> Vec4 {
    const POWERS: [Vec4; 4] = [
        Vec4::new(1.0 / 6.0, 4.0 / 6.0, 1.0 / 6.0, 0.0),
        Vec4::new(-0.5, 0.0, 0.5, 0.0),
        Vec4::new(0.5, -1.0, 0.5, 0.0),
        Vec4::new(-1.0 / 6.0, 0.5, -0.5, 1.0 / 6.0),
    ];
    ((POWERS[3] * t + POWERS[2]) * t + POWERS[1]) * t + POWERS[0]
}
