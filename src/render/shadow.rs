//! Soft shadows from one distant, wide light.
//!
//! A depth map (Williams, "Casting Curved Shadows on Curved Surfaces", 1978) is filtered after the depth test (Reeves,
//! Salesin and Cook, "Rendering Antialiased Shadows with Depth Maps", 1987) with a cubic B-spline, so that the result
//! is smooth and has no noise. The map is kept at several sizes, and each answers only for occluders at the distance
//! whose penumbra is as wide as its filter. So contact is sharp, and the chin's shadow on the neck is broad.

use glam::{Mat3A, Vec2, Vec3, Vec3A, Vec4};

use super::raster::{Grid, ceiling};

/// How much wider a level's texels are than those of the one before. Odd, so that their centres coincide.
const LEVEL_STEP: usize = 3;
/// Empty texels round each level, so that the filter has no edge to mind.
const BORDER: usize = 3;
/// The height of a texel that nothing covers.
const EMPTY: f32 = -1e9;
/// A surface seen more edge-on than this is taken as this steep. It gets next to no light anyway.
const LEAST_FACING: f32 = 0.2;
/// How far, in texels, the receiver is lifted along its normal, so that facets do not shadow their neighbours.
const LIFT: f32 = 0.35;
/// An occluder this many texels above the receiver, or more, blocks all light.
const CONTACT: f32 = 1.2;

/// How finely a light's shadows are drawn.
#[derive(Clone, Copy)]
pub(super) struct Softness {
    /// The width of the finest texels.
    pub texel: f32,
    pub levels: usize,
    /// The distance of the occluders that a level answers for, in its own texels. The less, the wider the light.
    pub reach: f32,
}

pub(super) struct ShadowMap {
    /// Turns stage space so that Z points at the light.
    turn: Mat3A,
    /// The corner of the map in turned space, in texels.
    corner: Vec3A,
    softness: Softness,
    levels: Vec<Level>,
}

/// The height of the topmost surface towards the light, in the finest level's texels.
struct Level {
    columns: usize,
    rows: usize,
    heights: Vec<f32>,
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
        let turned = |point: Vec3| turn * Vec3A::from(point) / softness.texel;

        // The map is made of whole coarsest texels, so that they stay put from one pose to the next.
        let coarsest = LEVEL_STEP.pow(softness.levels as u32 - 1) as f32;
        let corners = receivers.map(|corner| turned(corner) / coarsest);
        let corner = (corners.into_iter().fold(Vec3A::MAX, Vec3A::min).floor() - 1.0) * coarsest;
        let size = (corners.into_iter().fold(Vec3A::MIN, Vec3A::max).ceil() + 1.0) * coarsest - corner;

        let points: Vec<Vec3A> = points.iter().map(|&point| turned(point) - corner).collect();
        let mut levels = vec![Level::drawn(size.x as usize, size.y as usize, &points, triangles)];
        for finer in 0..softness.levels - 1 {
            levels.push(levels[finer].coarser());
        }
        Self { turn, corner, softness, levels }
    }

    /// The share of the light that reaches a point.
    pub fn visibility(&self, point: Vec3A, normal: Vec3A) -> f32 {
        let normal = self.turn * normal;
        let at = self.turn * point / self.softness.texel - self.corner + normal * LIFT;
        let slope = Vec2::new(normal.x, normal.y) / -normal.z.max(LEAST_FACING);

        // Each level fades in over the distances at which the one before fades out.
        let (mut blocked, mut scale, mut fade_in) = (0.0, 1.0, (0.0, CONTACT));
        for (index, level) in self.levels.iter().enumerate() {
            let own = self.softness.reach * scale;
            let is_last = index + 1 == self.levels.len();
            let fade_out = if is_last { (-EMPTY, -2.0 * EMPTY) } else { (own, own * LEVEL_STEP as f32) };
            blocked += level.blocked(Vec2::new(at.x, at.y) / scale, at.z, slope * scale, [fade_in, fade_out]);
            (scale, fade_in) = (scale * LEVEL_STEP as f32, fade_out);
        }
        (1.0 - blocked).max(0.0)
    }
}

impl Level {
    fn empty(columns: usize, rows: usize) -> Self {
        Self { columns, rows, heights: vec![EMPTY; (columns + 2 * BORDER) * (rows + 2 * BORDER)] }
    }

    fn index(&self, column: usize, row: usize) -> usize {
        (row + BORDER) * (self.columns + 2 * BORDER) + column + BORDER
    }

    fn drawn(columns: usize, rows: usize, points: &[Vec3A], triangles: &[[u32; 3]]) -> Self {
        // Most triangles of a dense head fall between texel centres, and those are found from their corners' cells.
        let cells: Vec<[u16; 2]> =
            points.iter().map(|p| [ceiling(p.x - 0.5, columns) as u16, ceiling(p.y - 0.5, rows) as u16]).collect();
        let (mut kept, mut count) = (vec![[0; 3]; triangles.len()], 0);
        for &triangle in triangles {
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

        let mut level = Self::empty(columns, rows);
        let grid = Grid { columns, rows: 0..rows, offsets: &[0.5] };
        for triangle in &kept[..facing] {
            grid.fill(triangle.map(|v| points[v as usize].into()), |column, row, height| {
                let index = level.index(column, row);
                level.heights[index] = level.heights[index].max(height);
            });
        }
        level
    }

    fn coarser(&self) -> Self {
        let mut level = Self::empty(self.columns / LEVEL_STEP, self.rows / LEVEL_STEP);
        let centre = |coarse: usize| coarse * LEVEL_STEP + LEVEL_STEP / 2;
        for row in 0..level.rows {
            for column in 0..level.columns {
                let index = level.index(column, row);
                level.heights[index] = self.heights[self.index(centre(column), centre(row))];
            }
        }
        level
    }

    /// The share of the filter round `at` that is covered by occluders whose height above the receiver is in `band`:
    /// a range over which they fade in, and one over which they fade out.
    #[inline]
    fn blocked(&self, at: Vec2, height: f32, slope: Vec2, band: [(f32, f32); 2]) -> f32 {
        const TAPS: Vec4 = Vec4::new(-1.0, 0.0, 1.0, 2.0);

        let (column, row) = (ceiling(at.x - 0.5, self.columns), ceiling(at.y - 0.5, self.rows));
        let within = (at + 0.5 - Vec2::new(column as i32 as f32, row as i32 as f32)).clamp(Vec2::ZERO, Vec2::ONE);
        let stride = self.columns + 2 * BORDER;
        let window = &self.heights[self.index(column, row) - 2 * stride - 2..][..3 * stride + 4];
        let [(in_from, in_to), (out_from, out_to)] = band;
        let (rise, fall) = (1.0 / (in_to - in_from), 1.0 / (out_to - out_from));

        let along_row = (TAPS - within.x) * slope.x;
        let mut sum = Vec4::ZERO;
        for (tap, weight) in spline(within.y).to_array().into_iter().enumerate() {
            // To occlude, a texel must be above both the receiver and its tangent plane.
            let floor = (along_row + (TAPS[tap] - within.y) * slope.y).max(Vec4::ZERO) + height;
            let above = Vec4::from_slice(&window[tap * stride..]) - floor;
            sum += ((above - in_from) * rise).min((out_to - above) * fall).clamp(Vec4::ZERO, Vec4::ONE) * weight;
        }
        sum.dot(spline(within.x))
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

    const SOFTNESS: Softness = Softness { texel: 0.01, levels: 3, reach: 4.0 };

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
