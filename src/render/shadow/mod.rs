//! Soft shadows from one distant, wide light.
//!
//! A depth map (Williams, "Casting Curved Shadows on Curved Surfaces", 1978) is filtered after the depth test (Reeves,
//! Salesin and Cook, "Rendering Antialiased Shadows with Depth Maps", 1987) with a cubic B-spline, so that the result
//! is smooth and has no noise. The map is kept at several sizes, and each answers only for occluders at the distance
//! whose penumbra is as wide as its filter. So contact is sharp, and the chin's shadow on the neck is broad.

mod cast;
mod filter;
#[cfg(test)]
mod plain;

use glam::{Vec3, Vec3A};

pub(super) use filter::Query;

use crate::numeric::simd::{Simd, Triples};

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
    /// The directions of its columns and its rows, and the way to the light.
    axes: [Vec3A; 3],
    /// The corner of the map along them, in texels.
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
    /// For each light, the shadows that `triangles` cast on whatever lies in the box with the corners `receivers`.
    pub fn all(
        lights: &[(Vec3, Softness)],
        receivers: &[Vec3; 8],
        points: &[Vec3A],
        triangles: &[[u32; 3]],
    ) -> Vec<Self> {
        let mut maps: Vec<Self> = lights.iter().map(|&(way, softness)| Self::empty(way, softness, receivers)).collect();
        cast::cast(&mut maps, points, triangles);
        for (map, (_, softness)) in maps.iter_mut().zip(lights) {
            for level in 1..softness.levels {
                let (finest, step) = (&map.levels[0].0, LEVEL_STEP.pow(level as u32));
                let made = if softness.smooth_edges { finest.split(step) } else { finest.thinned(step) };
                map.levels.push((made, softness.band(level)));
            }
        }
        maps
    }

    /// With only its finest level, and nothing on that.
    fn empty(towards_light: Vec3, softness: Softness, receivers: &[Vec3; 8]) -> Self {
        let right = Vec3::Y.cross(towards_light).normalize_or(Vec3::X);
        let axes = [right, towards_light.cross(right), towards_light].map(Vec3A::from);
        let texels_per_unit = 1.0 / softness.texel;

        // The map is made of whole coarsest texels, so that they stay put from one pose to the next.
        let coarsest = LEVEL_STEP.pow(softness.levels as u32 - 1) as f32;
        let corners =
            receivers.map(|at| Vec3A::from(axes.map(|axis| axis.dot(at.into()))) * texels_per_unit / coarsest);
        let corner = (corners.into_iter().fold(Vec3A::MAX, Vec3A::min).floor() - 1.0) * coarsest;
        let size = (corners.into_iter().fold(Vec3A::MIN, Vec3A::max).ceil() + 1.0) * coarsest - corner;
        let levels = vec![(Level::empty(size.x as usize, size.y as usize), softness.band(0))];
        Self { axes, corner, texels_per_unit, levels }
    }

    /// The way to the light.
    pub fn direction(&self) -> Vec3A {
        self.axes[2]
    }

    /// Where points are on the map, in texels.
    #[inline(always)]
    fn place<S: Simd>(&self, point: Triples<S>) -> Triples<S> {
        Triples {
            x: point.along(self.axes[0] * self.texels_per_unit) - self.corner.x,
            y: point.along(self.axes[1] * self.texels_per_unit) - self.corner.y,
            z: point.along(self.axes[2] * self.texels_per_unit) - self.corner.z,
        }
    }
}

impl Level {
    fn empty(columns: usize, rows: usize) -> Self {
        Self { columns, rows, heights: vec![EMPTY; (columns + 2 * BORDER) * (rows + 2 * BORDER)], lower: None }
    }

    #[inline]
    fn stride(&self) -> usize {
        self.columns + 2 * BORDER
    }

    fn index(&self, column: usize, row: usize) -> usize {
        (row + BORDER) * self.stride() + column + BORDER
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
        // Down the columns first, since whole rows are vectorised.
        let mut columns = vec![0.0; 6 * self.columns];
        for row in 0..level.rows {
            let rows = (0..step).map(|down| &self.heights[self.index(0, row * step + down)..][..self.columns]);
            columns.fill(0.0);
            let mut parts = columns.chunks_exact_mut(self.columns);
            let [low, high, upper, count, under, middle] = [(); 6].map(|()| parts.next().unwrap_or_default());
            low.fill(f32::MAX);
            high.fill(EMPTY);
            for heights in rows.clone() {
                for ((low, high), &height) in low.iter_mut().zip(&mut *high).zip(heights) {
                    (*low, *high) =
                        (if height < *low { height } else { *low }, if height > *high { height } else { *high });
                }
            }
            for ((middle, low), high) in middle.chunks_mut(step).zip(low.chunks(step)).zip(high.chunks(step)) {
                let (low, high) = (
                    low.iter().fold(f32::MAX, |a, &b| if b < a { b } else { a }),
                    high.iter().fold(EMPTY, |a, &b| if b > a { b } else { a }),
                );
                middle.fill(0.5 * (low + high));
            }
            for heights in rows {
                for (column, &height) in heights.iter().enumerate() {
                    let is_above = f32::from(height >= middle[column]);
                    upper[column] += height * is_above;
                    under[column] += height * (1.0 - is_above);
                    count[column] += is_above;
                }
            }
            for (column, ((upper, count), under)) in
                upper.chunks(step).zip(count.chunks(step)).zip(under.chunks(step)).enumerate()
            {
                let (count, index) = (count.iter().sum::<f32>(), level.index(column, row));
                let others = (step * step) as f32 - count;
                (level.heights[index], lower[index]) =
                    (upper.iter().sum::<f32>() / count, under.iter().sum::<f32>() / others.max(1.0));
                shares[index] = others / (step * step) as f32;
            }
        }
        Self { lower: Some([lower, shares]), ..level }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SOFTNESS: Softness = Softness { texel: 0.01, levels: 3, reach: 4.0, smooth_edges: true };

    /// The shadows of a roof over all negative X.
    fn roof(height: f32, towards_light: Vec3) -> ShadowMap {
        let points = [Vec3::new(0.0, -9.0, height), Vec3::new(0.0, 9.0, height), Vec3::new(-9.0, 0.0, height)];
        let receivers = std::array::from_fn(|corner| Vec3::splat(if corner == 0 { -1.0 } else { 1.0 }).with_z(0.0));
        ShadowMap::all(&[(towards_light, SOFTNESS)], &receivers, &points.map(Vec3A::from), &[[0, 1, 2]]).remove(0)
    }

    #[test]
    fn every_level_casts_the_plain_heights() {
        let mut dice = fastrand::Rng::with_seed(1);
        let mut vector = || Vec3A::new(dice.f32(), dice.f32(), dice.f32()) - 0.5;
        let mut points = Vec::new();
        for size in [0.004, 0.02, 0.05, 0.02, 0.3].repeat(301) {
            let at = 2.4 * vector();
            points.extend([(); 3].map(|()| at + size * vector()));
        }
        let triangles: Vec<[u32; 3]> = (0..points.len() as u32 / 3).map(|t| [3 * t, 3 * t + 1, 3 * t + 2]).collect();
        let lights = [Vec3::Z, Vec3::new(0.6, 0.0, -0.8)].map(|way| (way, SOFTNESS));
        let receivers = std::array::from_fn(|corner| Vec3::splat(if corner == 0 { -1.0 } else { 1.0 }).with_z(0.0));
        let maps = || ShadowMap::all(&lights, &receivers, &points, &triangles);
        let tuned = crate::numeric::simd::at_each_level(|| {
            maps().into_iter().map(|mut map| map.levels.remove(0).0.heights).collect::<Vec<_>>()
        });
        for (tuned, map) in tuned.iter().zip(maps()) {
            let plain = map.plain_heights(&points, &triangles);
            assert!(plain.iter().filter(|&&height| height > EMPTY).count() > 3000);
            // The two may round differently a texel that is right on an edge.
            let unlike = tuned.iter().zip(&plain).filter(|(tuned, plain)| (*tuned - *plain).abs() > 0.01).count();
            assert!(unlike <= 2, "{unlike} texels differ");
        }
    }

    #[test]
    fn a_plane_does_not_shadow_itself() {
        for lean in [0.0, 0.5, 2.0, 4.0] {
            let map = roof(0.0, Vec3::new(lean, 0.3, 1.0).normalize());
            for step in 0..100 {
                assert_eq!(map.plain_visibility(Vec3A::new(-0.2 - step as f32 * 0.003, 0.0, 0.0), Vec3A::Z), 1.0);
            }
        }
    }

    #[test]
    fn the_penumbra_widens_with_distance() {
        let widths = [0.03, 0.12, 0.5].map(|height| {
            let map = roof(height, Vec3::Z);
            let seen: Vec<f32> =
                (-500..500).map(|x| map.plain_visibility(Vec3A::X * x as f32 / 1000.0, Vec3A::Z)).collect();
            assert!(seen[0] < 1e-3 && seen[999] == 1.0);
            assert!(seen.windows(2).all(|pair| pair[1] > pair[0] - 1e-5));
            seen.iter().filter(|share| (0.1..0.9).contains(*share)).count()
        });
        assert!(widths[1] > 2 * widths[0] && widths[2] > 2 * widths[1], "{widths:?}");
    }
}
