//! A model's triangles as the weld sees them: which have an area, which are copies, and which share an edge.

use std::collections::HashMap;

use glam::Vec3;

use super::{Model, Sets};

/// A triangle whose widest angle has a smaller sine than this, a tenth of a degree from straight, is a line. Its normal
/// would be only rounding.
const STRAIGHT: f32 = 2e-3;

#[derive(Clone, Copy)]
pub(super) struct Facet {
    /// Its place among the model's triangles.
    pub number: u32,
    pub piece: u32,
    pub corners: [u32; 3],
}

/// One side of a facet: its ends in increasing order, then three times the facet's index plus the corner it starts at.
pub(super) type Side = ([u32; 2], u32);

impl Facet {
    pub fn all(model: &Model) -> Vec<Self> {
        let numbers = (0..).zip(&model.pieces).flat_map(|(piece, own)| own.triangles.clone().map(move |n| (piece, n)));
        numbers.map(|(piece, number)| Self { number: number as u32, piece, corners: model.triangles[number] }).collect()
    }

    pub fn material(&self, model: &Model) -> Option<usize> {
        model.pieces[self.piece as usize].material
    }

    pub fn at(&self, model: &Model) -> [Vec3; 3] {
        self.corners.map(|vertex| model.positions[vertex as usize])
    }

    /// Whether two of its corners are in one place.
    pub fn is_collapsed(&self, places: &[u32]) -> bool {
        let [a, b, c] = self.corners.map(|vertex| places[vertex as usize]);
        a == b || b == c || c == a
    }

    pub fn has_area(&self, model: &Model) -> bool {
        let [a, b, c] = self.at(model).map(Vec3::as_dvec3);
        let squares = [a.distance_squared(b), b.distance_squared(c), c.distance_squared(a)];
        let longest = squares[0].max(squares[1]).max(squares[2]);
        let least = f64::from(STRAIGHT).powi(2) * squares.iter().product::<f64>();
        (b - a).cross(c - a).length_squared() * longest > least
    }

    /// Joins each corner to the one of `twin` that is in its place.
    pub fn join(&self, twin: &Self, places: &[u32], sets: &mut Sets) {
        let pairs = self.corners.into_iter().flat_map(|own| twin.corners.map(|other| (own, other)));
        pairs.filter(|&(a, b)| places[a as usize] == places[b as usize]).for_each(|(a, b)| sets.join(a, b));
    }
}

/// The same for points in the same place. Adding zero turns -0.0 into 0.0.
pub(crate) fn place_key(at: Vec3) -> [u32; 3] {
    (at + 0.0).to_array().map(f32::to_bits)
}

/// For each vertex, the first that has its position.
pub(super) fn places(model: &Model) -> Vec<u32> {
    let mut first = HashMap::with_capacity(model.positions.len());
    (0..).zip(&model.positions).map(|(vertex, &at)| *first.entry(place_key(at)).or_insert(vertex)).collect()
}

/// Every side of every triangle, with those of one edge together.
pub(super) fn sides(triangles: impl Iterator<Item = [u32; 3]>) -> Vec<Side> {
    let ends = triangles.flat_map(|[a, b, c]| [[a, b], [b, c], [c, a]]).map(|[a, b]| [a.min(b), a.max(b)]);
    let mut sides: Vec<Side> = ends.zip(0..).collect();
    sides.sort_unstable_by_key(|&([low, high], _)| u64::from(low) << 32 | u64::from(high));
    sides
}

/// Takes out each facet that is a copy of an earlier one in the same material, and joins it to that one.
///
/// Two that lie back to back on vertices of their own may be shut lips. Both stay, and they are returned.
pub(super) fn drop_copies(model: &Model, places: &[u32], facets: &mut Vec<Facet>, sets: &mut Sets) -> Vec<[Facet; 2]> {
    let sorted = |mut corners: [u32; 3]| {
        corners.sort_unstable();
        corners
    };
    let placed = |facet: &Facet| facet.corners.map(|vertex| places[vertex as usize]);
    let is_rising = |[a, b, c]: [u32; 3]| (a < b) ^ (b < c) ^ (c < a);
    let mut order: Vec<([u32; 3], u32)> = facets.iter().map(|facet| sorted(placed(facet))).zip(0..).collect();
    order.sort_unstable();
    let (mut is_copy, mut backs) = (vec![false; model.triangles.len()], Vec::new());
    for stack in order.chunk_by(|a, b| a.0 == b.0).filter(|stack| stack.len() > 1) {
        let mut stack: Vec<Facet> = stack.iter().map(|&(_, index)| facets[index as usize]).collect();
        stack.sort_by_key(|facet| facet.material(model));
        for alike in stack.chunk_by(|a, b| a.material(model) == b.material(model)) {
            let (fronts, turned): (Vec<Facet>, Vec<Facet>) =
                alike.iter().partition(|facet| is_rising(placed(facet)) == is_rising(placed(&alike[0])));
            for (copy, first) in [&fronts, &turned].into_iter().flat_map(|all| all.iter().skip(1).map(|c| (c, all[0])))
            {
                copy.join(&first, places, sets);
                is_copy[copy.number as usize] = true;
            }
            backs.extend(turned.first().map(|&back| [fronts[0], back]));
        }
    }
    backs.retain(|pair| {
        let [front, back] = pair.map(|facet| sorted(facet.corners.map(|vertex| sets.find(vertex))));
        is_copy[pair[1].number as usize] = front == back;
        front != back
    });
    facets.retain(|facet| !is_copy[facet.number as usize]);
    backs
}

/// Takes out each connected sheet that is nothing but the back of others, as a modeller adds to show both sides, and
/// joins it to them. Of two that are each other's back, the later goes.
pub(super) fn drop_backs(backs: &[[Facet; 2]], places: &[u32], facets: &mut Vec<Facet>, sets: &mut Sets) {
    if backs.is_empty() {
        return;
    }
    let mut sheets = sets.clone();
    for &Facet { corners: [a, b, c], .. } in facets.iter() {
        sheets.join(a, b);
        sheets.join(a, c);
    }
    let sheet_of: Vec<u32> = (0..places.len() as u32).map(|vertex| sheets.find(vertex)).collect();
    let sheet = |facet: &Facet| sheet_of[facet.corners[0] as usize] as usize;
    let mut sizes = vec![0_u32; places.len()];
    facets.iter().for_each(|facet| sizes[sheet(facet)] += 1);
    let rank = |facet: &Facet| (std::cmp::Reverse(sizes[sheet(facet)]), sheet(facet));
    let pairs = backs.iter().filter(|[a, b]| sheet(a) != sheet(b));
    let pairs: Vec<[&Facet; 2]> = pairs.map(|[a, b]| if rank(a) < rank(b) { [a, b] } else { [b, a] }).collect();
    pairs.iter().for_each(|[_, back]| sizes[sheet(back)] -= 1);
    pairs.iter().filter(|[_, back]| sizes[sheet(back)] == 0).for_each(|[front, back]| back.join(front, places, sets));
    facets.retain(|facet| sizes[sheet(facet)] > 0);
}
