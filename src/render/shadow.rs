//! Soft shadows from one distant, wide light.
//!
//! A depth map (Williams, "Casting Curved Shadows on Curved Surfaces", 1978) is filtered after the depth test (Reeves,
//! Salesin and Cook, "Rendering Antialiased Shadows with Depth Maps", 1987) with a cubic B-spline, so that the result
//! is smooth and has no noise. The map is kept at several sizes, and each answers only for occluders at the distance
//! whose penumbra is as wide as its filter. So contact is sharp, and the chin's shadow on the neck is broad.

use glam::{Mat3A, Mat4, Vec2, Vec3, Vec3A, Vec4};

use super::raster::{Edges, ceiling};

/// How much wider a level's texels are than those of the one before. Odd, so that their centres coincide.
const LEVEL_STEP: usize = 3;
/// Empty texels round each level, so that the filter has no edge to mind.
const BORDER: usize = 3;
/// The height of a texel that nothing covers.
const EMPTY: f32 = -1e9;
/// A surface seen more edge-on than this is taken as this steep. It gets next to no light anyway.
const LEAST_FACING: f32 = 0.2;
/// How far, in texels, the receiver is lifted along its normal, so that facets do not shadow their neighbours.
const LIFT: f32 = 0.45;
/// How much further it is lifted when edge-on to the light, where one texel spans a long stretch of it.
const GLANCING_LIFT: f32 = 1.6;
/// To block all light, an occluder must stand this many of its level's texels clear of the receiver's tangent plane.
/// This matters only at glancing angles, where a hard test would draw ripples.
const CLEARANCE: f32 = 1.0;
/// An occluder this many texels above the receiver, or more, blocks all light.
const CONTACT: f32 = 2.0;

/// How finely a light's shadows are drawn.
#[derive(Clone, Copy)]
pub(super) struct Softness {
    /// The width of the finest texels.
    pub texel: f32,
    pub levels: usize,
    /// The distance of the occluders that a level answers for, in its own texels. The less, the wider the light.
    pub reach: f32,
    /// Whether coarse texels know how much of them an edge covers. Without this a shadow's outline is lumpy, which
    /// shows under a strong light.
    pub smooth_edges: bool,
}

pub(super) struct ShadowMap {
    /// Turns stage space so that Z points at the light.
    turn: Mat3A,
    /// The corner of the map in turned space, in texels.
    corner: Vec3A,
    texels_per_unit: f32,
    levels: Vec<(Level, Band)>,
}

/// The occluders that a level answers for, by their height above the receiver. Each level fades in over the heights
/// at which the one before fades out.
#[derive(Clone, Copy)]
struct Band {
    /// The width of the level's texels, in those of the finest.
    scale: f32,
    from: f32,
    rise: f32,
    to: f32,
    fall: f32,
}

impl Softness {
    fn band(&self, level: usize) -> Band {
        let step = LEVEL_STEP as f32;
        let scale = step.powi(level as i32);
        let own = self.reach * scale;
        let (from, full) = if level == 0 { (0.0, CONTACT) } else { (own / step, own) };
        let to = if level + 1 == self.levels { -EMPTY } else { own * step };
        Band { scale, from, rise: 1.0 / (full - from), to, fall: 1.0 / (own * step - own) }
    }
}

/// The height of the topmost surface towards the light, in the finest level's texels.
struct Level {
    columns: usize,
    rows: usize,
    heights: Vec<f32>,
    /// For smooth edges: the height of a second, lower surface in each texel, and the share of the texel that it has.
    lower: Option<[Vec<f32>; 2]>,
}

impl ShadowMap {
    /// The shadows that `triangles` cast on whatever lies in the box with the corners `receivers`.
    pub fn new(
        towards_light: Vec3,
        softness: Softness,
        receivers: &[Vec3; 8],
        points: &[Vec3],
        triangles: &[[u32; 3]],
    ) -> Self {
        let right = Vec3::Y.cross(towards_light).normalize_or(Vec3::X);
        let turn = Mat3A::from_cols(right.into(), towards_light.cross(right).into(), towards_light.into()).transpose();
        let texels_per_unit = 1.0 / softness.texel;
        let turned = |point: Vec3| turn * Vec3A::from(point) * texels_per_unit;

        // The map is made of whole coarsest texels, so that they stay put from one pose to the next.
        let coarsest = LEVEL_STEP.pow(softness.levels as u32 - 1) as f32;
        let corners = receivers.map(|corner| turned(corner) / coarsest);
        let corner = (corners.into_iter().fold(Vec3A::MAX, Vec3A::min).floor() - 1.0) * coarsest;
        let size = (corners.into_iter().fold(Vec3A::MIN, Vec3A::max).ceil() + 1.0) * coarsest - corner;

        let points: Vec<Vec3A> = points.iter().map(|&point| turned(point) - corner).collect();
        let mut levels = vec![Level::drawn(size.x as usize, size.y as usize, &points, triangles)];
        for step in (1..softness.levels as u32).map(|level| LEVEL_STEP.pow(level)) {
            levels.push(if softness.smooth_edges { levels[0].split(step) } else { levels[0].thinned(step) });
        }
        let levels = levels.into_iter().zip((0..).map(|level| softness.band(level))).collect();
        Self { turn, corner, texels_per_unit, levels }
    }

    /// The share of the light that reaches a point.
    pub fn visibility(&self, point: Vec3A, normal: Vec3A) -> f32 {
        let normal = self.turn * normal;
        let lift = LIFT + GLANCING_LIFT * (1.0 - normal.z).powi(3);
        let at = self.turn * point * self.texels_per_unit - self.corner + normal * lift;
        let facing = normal.z.max(LEAST_FACING);
        let slope = normal.truncate() / -facing;
        let blocked: f32 = self.levels.iter().map(|(level, band)| level.blocked(at, slope, facing, band)).sum();
        (1.0 - blocked).max(0.0)
    }
}

impl Level {
    fn empty(columns: usize, rows: usize) -> Self {
        Self { columns, rows, heights: vec![EMPTY; (columns + 2 * BORDER) * (rows + 2 * BORDER)], lower: None }
    }

    fn index(&self, column: usize, row: usize) -> usize {
        (row + BORDER) * (self.columns + 2 * BORDER) + column + BORDER
    }

    fn drawn(columns: usize, rows: usize, points: &[Vec3A], triangles: &[[u32; 3]]) -> Self {
        /// Few enough to sift within the fastest cache.
        const BATCH: usize = 512;

        let cells: Vec<[u16; 2]> =
            points.iter().map(|p| [ceiling(p.x - 0.5, columns) as u16, ceiling(p.y - 0.5, rows) as u16]).collect();
        let mut level = Self::empty(columns, rows);
        let mut kept = [[0; 3]; BATCH];
        // The sifting has no branches, since none of them could be predicted.
        for batch in triangles.chunks(BATCH) {
            // Most triangles of a dense head fall between texel centres.
            let mut count = 0;
            for &triangle in batch {
                let [a, b, c] = triangle.map(|v| cells[v as usize]);
                kept[count] = triangle;
                count += usize::from(((a[0] != b[0]) | (a[0] != c[0])) & ((a[1] != b[1]) | (a[1] != c[1])));
            }
            // What faces away from the light is behind something that faces it.
            let mut facing = 0;
            for index in 0..count {
                let [a, b, c] = kept[index].map(|v| points[v as usize]);
                kept[facing] = kept[index];
                facing += usize::from((b - a).cross(c - a).z > 0.0);
            }
            for triangle in &kept[..facing] {
                let Some(edges) = Edges::new(triangle.map(|v| points[v as usize])) else { continue };
                edges.fill(columns, rows, |column, row, height| {
                    let index = level.index(column, row);
                    level.heights[index] = level.heights[index].max(height);
                });
            }
        }
        level
    }

    /// The middle texel of each square `step` wide.
    fn thinned(&self, step: usize) -> Self {
        let mut level = Self::empty(self.columns / step, self.rows / step);
        for row in 0..level.rows {
            for column in 0..level.columns {
                let index = level.index(column, row);
                level.heights[index] = self.heights[self.index(column * step + step / 2, row * step + step / 2)];
            }
        }
        level
    }

    /// Each square `step` wide as two surfaces: the means of its texels above and below the middle of their range.
    fn split(&self, step: usize) -> Self {
        let mut level = Self::empty(self.columns / step, self.rows / step);
        let (mut lower, mut shares) = (level.heights.clone(), vec![0.0; level.heights.len()]);
        for (column, row) in (0..level.rows).flat_map(|row| (0..level.columns).map(move |column| (column, row))) {
            let rows = (0..step).map(|down| &self.heights[self.index(column * step, row * step + down)..][..step]);
            let (mut low, mut high) = (f32::MAX, EMPTY);
            for &height in rows.clone().flatten() {
                (low, high) = (if height < low { height } else { low }, if height > high { height } else { high });
            }
            if high == EMPTY {
                continue;
            }
            // The sum and the count of those above, then of those below.
            let mut sums = Vec4::ZERO;
            for &height in rows.flatten() {
                let is_above = f32::from(2.0 * height >= low + high);
                sums +=
                    Vec4::new(height, 1.0, height, 1.0) * Vec4::new(is_above, is_above, 1.0 - is_above, 1.0 - is_above);
            }
            let index = level.index(column, row);
            (level.heights[index], lower[index]) = (sums.x / sums.y, sums.z / sums.w.max(1.0));
            shares[index] = sums.w / (step * step) as f32;
        }
        Self { lower: Some([lower, shares]), ..level }
    }

    /// The share of the filter round a receiver that is covered by occluders in `band`.
    #[inline]
    fn blocked(&self, at: Vec3A, slope: Vec2, facing: f32, band: &Band) -> f32 {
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
#[inline]
fn spline(t: f32) -> Vec4 {
    const POWERS: [Vec4; 4] = [
        Vec4::new(1.0 / 6.0, 4.0 / 6.0, 1.0 / 6.0, 0.0),
        Vec4::new(-0.5, 0.0, 0.5, 0.0),
        Vec4::new(0.5, -1.0, 0.5, 0.0),
        Vec4::new(-1.0 / 6.0, 0.5, -0.5, 1.0 / 6.0),
    ];
    ((POWERS[3] * t + POWERS[2]) * t + POWERS[1]) * t + POWERS[0]
}

#[cfg(test)]
mod tests {
    use super::*;

    const SOFTNESS: Softness = Softness { texel: 0.01, levels: 3, reach: 4.0, smooth_edges: true };

    /// The shadows of a roof over all negative X.
    fn roof(height: f32, towards_light: Vec3) -> ShadowMap {
        let points = [Vec3::new(0.0, -9.0, height), Vec3::new(0.0, 9.0, height), Vec3::new(-9.0, 0.0, height)];
        let receivers = std::array::from_fn(|corner| Vec3::splat(if corner == 0 { -1.0 } else { 1.0 }).with_z(0.0));
        ShadowMap::new(towards_light, SOFTNESS, &receivers, &points, &[[0, 1, 2]])
    }

    #[test]
    fn a_plane_does_not_shadow_itself() {
        for lean in [0.0, 0.5, 2.0, 4.0] {
            let map = roof(0.0, Vec3::new(lean, 0.3, 1.0).normalize());
            for step in 0..100 {
                assert_eq!(map.visibility(Vec3A::new(-0.2 - step as f32 * 0.003, 0.0, 0.0), Vec3A::Z), 1.0);
            }
        }
    }

    #[test]
    fn the_penumbra_widens_with_distance() {
        let widths = [0.03, 0.12, 0.5].map(|height| {
            let map = roof(height, Vec3::Z);
            let seen: Vec<f32> = (-500..500).map(|x| map.visibility(Vec3A::X * x as f32 / 1000.0, Vec3A::Z)).collect();
            assert!(seen[0] < 1e-3 && seen[999] == 1.0);
            assert!(seen.windows(2).all(|pair| pair[1] > pair[0] - 1e-5));
            seen.iter().filter(|share| (0.1..0.9).contains(*share)).count()
        });
        assert!(widths[1] > 2 * widths[0] && widths[2] > 2 * widths[1], "{widths:?}");
    }
}
