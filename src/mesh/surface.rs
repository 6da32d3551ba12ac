//! A welded surface as a graph: its edges, and distances and paths along them.
//!
//! Edge weights are the cotangent ones of Pinkall and Polthier, "Computing Discrete Minimal Surfaces and Their
//! Conjugates", 1993.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::Vec3;

use super::field::Systems;

/// Obtuse triangles give negative weights, which let a field overshoot; slivers give huge ones.
const WEIGHT_RANGE: (f32, f32) = (1e-3, 1e3);

/// A point that no triangle uses has no neighbours.
#[derive(Clone)]
pub(crate) struct Surface {
    pub points: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    /// Each point's share of the area.
    pub areas: Vec<f32>,
    /// For each point, its neighbours in increasing order and the weights of the edges to them.
    links: Vec<Vec<(u32, f32)>>,
    pub(super) systems: Systems,
}

impl Surface {
    pub fn new(points: Vec<Vec3>, mut triangles: Vec<[u32; 3]>) -> Self {
        triangles.retain(|&[a, b, c]| a != b && b != c && c != a);
        let (mut links, mut areas) = (vec![Vec::<(u32, f32)>::new(); points.len()], vec![0.0; points.len()]);
        for triangle in &triangles {
            for corner in 0..3 {
                let [apex, a, b] = [0, 1, 2].map(|i| triangle[(corner + i) % 3] as usize);
                let (to_a, to_b) = (points[a] - points[apex], points[b] - points[apex]);
                let twice_area = to_a.cross(to_b).length();
                let half_cotangent = if twice_area > 0.0 { 0.5 * to_a.dot(to_b) / twice_area } else { 0.0 };
                areas[apex] += twice_area / 6.0;
                for (from, to) in [(a, b as u32), (b, a as u32)] {
                    match links[from].binary_search_by_key(&to, |link| link.0) {
                        Ok(at) => links[from][at].1 += half_cotangent,
                        Err(at) => links[from].insert(at, (to, half_cotangent)),
                    }
                }
            }
        }
        links.iter_mut().flatten().for_each(|link| link.1 = link.1.max(WEIGHT_RANGE.0).min(WEIGHT_RANGE.1));
        Self { points, triangles, areas, links, systems: Systems::default() }
    }

    /// Whether any triangle uses the point.
    pub fn has(&self, point: usize) -> bool {
        !self.links[point].is_empty()
    }

    /// The points that triangles use.
    pub fn used(&self) -> impl Iterator<Item = usize> + '_ {
        (0..self.points.len()).filter(|&point| self.has(point))
    }

    pub fn neighbours(&self, point: usize) -> impl Iterator<Item = usize> + '_ {
        self.links[point].iter().map(|link| link.0 as usize)
    }

    /// Each neighbour, and the weight of the edge to it.
    pub fn links(&self, point: usize) -> impl Iterator<Item = (usize, f32)> + '_ {
        self.links[point].iter().map(|&(other, weight)| (other as usize, weight))
    }

    /// The used point with the lowest `cost`.
    pub fn best(&self, cost: impl Fn(usize) -> f32) -> Option<usize> {
        self.used().map(|point| (cost(point), point)).min_by(|a, b| a.0.total_cmp(&b.0)).map(|best| best.1)
    }

    /// For each point, the cheapest way along edges from any of `sources`, or infinity. Each unit of length costs
    /// the mean `toll` of the edge's ends, and an infinite toll bars a point.
    pub fn distances(&self, sources: &[u32], toll: impl Fn(usize) -> f32) -> Vec<f32> {
        self.dijkstra(sources, None, toll).0
    }

    /// For each point, which of `sources` is nearest along edges, if any is joined to it.
    pub fn nearest_sources(&self, sources: &[u32]) -> Vec<Option<usize>> {
        let (costs, before) = self.dijkstra(sources, None, |_| 1.0);
        let mut is_source = vec![false; self.points.len()];
        sources.iter().for_each(|&source| is_source[source as usize] = true);
        let back = |&point: &usize| (!is_source[point]).then(|| before[point] as usize);
        let source =
            |point: usize| costs[point].is_finite().then(|| std::iter::successors(Some(point), back).last())?;
        (0..self.points.len()).map(source).collect()
    }

    /// The cheapest chain of points from one to another, with both.
    pub fn path(&self, from: u32, to: u32, toll: impl Fn(usize) -> f32) -> Option<Vec<u32>> {
        let (costs, before) = self.dijkstra(&[to], Some(from), toll);
        let chain = std::iter::successors(Some(from), |&point| (point != to).then(|| before[point as usize]));
        costs[from as usize].is_finite().then(|| chain.collect())
    }

    fn dijkstra(&self, sources: &[u32], goal: Option<u32>, toll: impl Fn(usize) -> f32) -> (Vec<f32>, Vec<u32>) {
        let (mut costs, mut before) = (vec![f32::INFINITY; self.points.len()], vec![0; self.points.len()]);
        sources.iter().for_each(|&source| costs[source as usize] = 0.0);
        // The bits of a float that is not negative sort as the float does.
        let mut queue: BinaryHeap<_> = sources.iter().map(|&source| Reverse((0, source))).collect();
        while let Some(Reverse((bits, point))) = queue.pop().filter(|next| Some(next.0.1) != goal) {
            let here = point as usize;
            if bits != costs[here].to_bits() {
                continue;
            }
            for next in self.neighbours(here) {
                let cost =
                    costs[here] + self.points[here].distance(self.points[next]) * 0.5 * (toll(here) + toll(next));
                if cost < costs[next] {
                    (costs[next], before[next]) = (cost, point);
                    queue.push(Reverse((cost.to_bits(), next as u32)));
                }
            }
        }
        (costs, before)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mesh::Pull;

    /// A unit grid of 5 by 5 points.
    fn grid() -> Surface {
        let points = (0..25).map(|i| Vec3::new((i % 5) as f32, (i / 5) as f32, 0.0)).collect();
        let corners = (0..20).filter(|i| i % 5 < 4);
        Surface::new(points, corners.flat_map(|i| [[i, i + 1, i + 6], [i, i + 6, i + 5]]).collect())
    }

    #[test]
    fn a_field_pinned_at_two_edges_is_a_ramp() {
        let pull = |point: usize| if point.is_multiple_of(5) || point % 5 == 4 { Pull::Pinned } else { Pull::Free };
        let field = grid().smooth(|point| (pull(point), [if point % 5 == 4 { 1.0 } else { 0.0 }])).unwrap();
        for (point, [value]) in field.into_iter().enumerate() {
            approx::assert_abs_diff_eq!(value, (point % 5) as f32 / 4.0, epsilon = 1e-3);
        }
    }

    #[test]
    fn a_system_that_is_used_again_gives_what_a_fresh_one_does() {
        let field = |surface: &Surface, pins: usize, length: f32, scale: f32| {
            let pull = |point: usize| if point.is_multiple_of(pins) { Pull::Pinned } else { Pull::Within(length) };
            surface.smooth(|point| (pull(point), [scale * (point * point % 7) as f32])).unwrap()
        };
        let (used, mut last) = (grid(), Vec::new());
        for (pins, length, scale) in
            [(2, 1.0, 1.0), (2, 1.0, 2.0), (2, 3.0, 2.0), (9, 3.0, 2.0), (11, 3.0, 2.0), (2, 1.0, 1.0)]
        {
            let now = field(&used, pins, length, scale);
            assert!(now == field(&grid(), pins, length, scale) && now != last);
            last = now;
        }
    }

    #[test]
    fn a_path_goes_round_what_is_barred() {
        let wall = |point: usize| if point % 5 == 2 && point < 20 { f32::INFINITY } else { 1.0 };
        assert_eq!(grid().path(0, 4, |_| 1.0), Some(vec![0, 1, 2, 3, 4]));
        assert!(grid().path(0, 4, wall).unwrap().contains(&22));
        assert_eq!(grid().path(0, 4, |point| if point % 5 == 2 { f32::INFINITY } else { 1.0 }), None);
    }
}
