//! A model as its connected pieces.

use glam::{Affine3A, Mat3, Vec3};

use crate::mesh::{Model, Weld};
use crate::numeric::principal_axes;

/// What a rig says that a point is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Stated {
    Nothing,
    Skin,
    Eye,
    Other,
}

/// The points of the welded surface, in the file's own space.
pub(crate) struct Scene<'a> {
    pub(super) model: &'a Model,
    pub(super) weld: &'a Weld,
    pub(super) points: Vec<Vec3>,
    /// Each point's share of the area.
    pub(super) areas: Vec<f32>,
    /// Largest first. A stray point is in none.
    pub(super) islands: Vec<Island>,
}

/// A connected piece, of which the rig says one thing.
pub(super) struct Island {
    pub points: Vec<u32>,
    pub triangles: Vec<[u32; 3]>,
    pub stated: Stated,
    pub area: f32,
    pub centre: Vec3,
    /// From the centre to the furthest point.
    pub reach: f32,
}

impl<'a> Scene<'a> {
    /// `stated` has an entry for each point.
    pub fn new(model: &'a Model, weld: &'a Weld, stated: &[Stated]) -> Self {
        let points = weld.gather(&model.positions);
        // What is joined to stated skin is skin too.
        let kind = |point: u32| Some(stated[point as usize]).filter(|&kind| kind != Stated::Skin);
        let is_whole = |triangle: &&[u32; 3]| {
            let [a, b, c] = triangle.map(|point| kind(point).unwrap_or(Stated::Nothing));
            a == b && b == c
        };
        let members = weld.islands_of(weld.triangles.iter().filter(is_whole));
        let (_, triangles) = weld.sort_into(&members, weld.triangles.iter().filter(is_whole));
        let mut areas = vec![0.0; points.len()];
        for triangle in triangles.iter().flatten() {
            let [a, b, c] = triangle.map(|point| points[point as usize]);
            triangle.iter().for_each(|&point| areas[point as usize] += (b - a).cross(c - a).length() / 6.0);
        }
        let island = |(members, triangles): (Vec<u32>, Vec<[u32; 3]>)| {
            let each = || members.iter().map(|&point| (points[point as usize], areas[point as usize]));
            let (area, first) = (each().map(|(_, area)| area).sum::<f32>(), points[members[0] as usize]);
            let centre =
                first + each().map(|(at, area)| (at - first) * area).sum::<Vec3>() / area.max(f32::MIN_POSITIVE);
            let reach = each().map(|(at, _)| at.distance(centre)).fold(0.0, f32::max);
            let stated = members.iter().map(|&point| stated[point as usize]).find(|&kind| kind != Stated::Nothing);
            Island { stated: stated.unwrap_or(Stated::Nothing), points: members, triangles, area, centre, reach }
        };
        let pieces = members.into_iter().zip(triangles).filter(|(members, _)| !weld.is_stray(members[0] as usize));
        let mut islands: Vec<Island> = pieces.map(island).collect();
        islands.sort_by(|a, b| b.area.total_cmp(&a.area));
        Self { model, weld, points, areas, islands }
    }

    pub(super) fn points_in(&self, space: Affine3A) -> Vec<Vec3> {
        self.points.iter().map(|&point| space.transform_point3(point)).collect()
    }

    /// Each point of an island, with its area.
    pub(super) fn weighted(&self, island: &Island) -> Vec<(Vec3, f32)> {
        island.points.iter().map(|&point| (self.points[point as usize], self.areas[point as usize])).collect()
    }

    /// The directions in which an island spreads, widest first, and its lengths along them.
    pub(super) fn spread(&self, island: &Island) -> (Mat3, Vec3) {
        let axes = principal_axes(&self.weighted(island), island.centre);
        let [low, high] = bounds(island.at(&self.points).map(|at| axes.transpose() * (at - island.centre)));
        (axes, high - low)
    }

    /// The islands that may be the skin, or be eyes: those that the rig names so, or if there are none, all the rest.
    pub(super) fn candidates(&self, kind: Stated) -> impl Iterator<Item = usize> {
        let wanted = if self.islands.iter().any(|island| island.stated == kind) { kind } else { Stated::Nothing };
        (0..self.islands.len()).filter(move |&i| self.islands[i].stated == wanted && self.islands[i].area > 0.0)
    }

    /// The triangles of an island, and of whatever else the rig calls skin.
    pub(super) fn skin_triangles(&self, skin: usize) -> impl Iterator<Item = [u32; 3]> {
        let islands =
            self.islands.iter().enumerate().filter(move |(i, island)| *i == skin || island.stated == Stated::Skin);
        islands.flat_map(|(_, island)| island.triangles.iter().copied())
    }

    /// Whether the file's names for an island, or for its material, hold one of some words in lower case.
    pub(super) fn is_called(&self, island: &Island, words: &[&str]) -> bool {
        let vertex = self.weld.vertex_of[island.points[0] as usize] as usize;
        self.model.pieces.iter().filter(|piece| piece.vertices.contains(&vertex)).any(|piece| {
            let names = piece.names.iter().chain(piece.material.map(|material| &self.model.materials[material].name));
            names.map(|name| name.to_lowercase()).any(|name| words.iter().any(|word| name.contains(word)))
        })
    }
}

impl Island {
    /// Its entries of a value for each point.
    pub fn at<'a>(&'a self, values: &'a [Vec3]) -> impl Iterator<Item = Vec3> + Clone + 'a {
        self.points.iter().map(|&point| values[point as usize])
    }
}

/// The low and the high corner of the box round some points.
pub(super) fn bounds(points: impl IntoIterator<Item = Vec3>) -> [Vec3; 2] {
    points.into_iter().fold([Vec3::INFINITY, Vec3::NEG_INFINITY], |[low, high], at| [low.min(at), high.max(at)])
}

/// At most about `count` of some items, evenly through the list.
pub(super) fn some_of<T: Copy>(items: &[T], count: usize) -> impl Iterator<Item = T> + Clone {
    items.iter().copied().step_by(items.len().div_ceil(count).max(1))
}
