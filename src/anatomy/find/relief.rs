//! The depths of a surface, seen straight along -Z.

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles, Vec4, Vec4Swizzles};

pub(super) struct Relief {
    low: Vec2,
    pub step: f32,
    size: IVec2,
    /// Row by row from the bottom: the greatest Z, and the triangle that has it.
    cells: Vec<(f32, u32)>,
}

impl Relief {
    /// Samples a window, from its low corner to its high one, at every `step`. `place` gives a corner's position.
    pub fn new(triangles: &[[u32; 3]], place: impl Fn(u32) -> Vec3, window: [Vec2; 2], step: f32) -> Self {
        /// Lets a sample on an edge fall into both of its triangles, and not into neither.
        const SLACK: f32 = -1e-4;

        let low = window[0];
        let size = ((window[1] - low) / step).ceil().as_ivec2().max(IVec2::ZERO) + 1;
        let mut cells = vec![(f32::NEG_INFINITY, 0); size.element_product() as usize];
        for (index, triangle) in (0..).zip(triangles) {
            let corners = [place(triangle[0]), place(triangle[1]), place(triangle[2])];
            let (a, b, c) =
                ((corners[0].xy() - low) / step, (corners[1].xy() - low) / step, (corners[2].xy() - low) / step);
            // Rounded in a vector register, since `f32::ceil` is a library call on baseline x86-64.
            let bounds = Vec4::from((a.min(b).min(c), -a.max(b).max(c))).ceil();
            let (first, last) = (bounds.xy().as_ivec2().max(IVec2::ZERO), (-bounds.zw()).as_ivec2().min(size - 1));
            let area = (b - a).perp_dot(c - a);
            if first.cmpgt(last).any() | (area == 0.0) {
                continue;
            }
            for y in first.y..last.y + 1 {
                for x in first.x..last.x + 1 {
                    let at = IVec2::new(x, y).as_vec2();
                    let [a, b, c] = [a - at, b - at, c - at];
                    let shares = Vec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b)) / area;
                    let z = shares.dot(Vec3::new(corners[0].z, corners[1].z, corners[2].z));
                    let cell = &mut cells[(y * size.x + x) as usize];
                    if shares.min_element() >= SLACK && z > cell.0 {
                        *cell = (z, index);
                    }
                }
            }
        }
        Self { low, step, size, cells }
    }

    /// The sample nearest to a place, and the number of its triangle. `None` where nothing is seen.
    pub fn hit(&self, at: Vec2) -> Option<(Vec3, usize)> {
        let cell = ((at - self.low) / self.step + 0.5).floor().as_ivec2();
        if cell.min_element() < 0 || cell.cmpge(self.size).any() {
            return None;
        }
        let (z, triangle) = self.cells[(cell.y * self.size.x + cell.x) as usize];
        z.is_finite().then(|| ((self.low + cell.as_vec2() * self.step).extend(z), triangle as usize))
    }

    pub fn at(&self, at: Vec2) -> Option<Vec3> {
        self.hit(at).map(|hit| hit.0)
    }

    /// Minus infinity where nothing is seen.
    pub fn depth(&self, at: Vec2) -> f32 {
        self.at(at).map_or(f32::NEG_INFINITY, |seen| seen.z)
    }

    /// How far a place lies behind the line between those `reach` above and below it: the depth of a level groove.
    pub fn groove(&self, at: Vec2, reach: f32) -> f32 {
        let [below, here, above] = [-reach, 0.0, reach].map(|up| self.depth(at + Vec2::Y * up));
        Some(below.midpoint(above) - here).filter(|depth| depth.is_finite()).unwrap_or(0.0)
    }
}

/// From one number towards another, at every `step`.
pub(super) fn steps(from: f32, to: f32, step: f32) -> impl DoubleEndedIterator<Item = f32> + Clone {
    let count = ((to - from).abs() / step) as usize;
    (0..=count).map(move |i| from + i as f32 * step.copysign(to - from))
}

/// The item with the highest score, and that score.
pub(super) fn highest<T>(items: impl IntoIterator<Item = T>, score: impl Fn(&T) -> f32) -> Option<(T, f32)> {
    let scored = items.into_iter().map(|item| (score(&item), item)).filter(|(score, _)| !score.is_nan());
    scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(score, item)| (item, score))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_nearer_triangle_is_seen_whichever_way_it_winds() {
        let corners = [Vec2::ZERO, Vec2::X, Vec2::Y];
        let place = |point: u32| corners[point as usize % 3].extend(if point < 3 { 0.0 } else { point as f32 });
        let relief = Relief::new(&[[0, 1, 2], [5, 4, 3]], place, [Vec2::ZERO, Vec2::ONE], 0.25);
        assert_eq!(relief.hit(Vec2::new(0.5, 0.25)), Some((Vec3::new(0.5, 0.25, 4.0), 1)));
        assert_eq!(relief.at(Vec2::ONE), None);
    }
}
