//! Turns a displacement of a posed head into bind-space deltas of positions and normals.

use glam::{Mat3A, Quat, Vec3};

use crate::anatomy::Head;
use crate::eval::{Inputs, Posed, blend, morph};
use crate::mesh::smooth_normals;
use crate::rig::{Rig, Target};

/// Smaller changes are rounding: a thousandth of a millimetre, and a hundredth of a degree.
const LEAST_MOVE: f32 = 1e-6;
const LEAST_TURN: f32 = 2e-4;

/// Bind-space deltas for every vertex.
#[derive(Clone)]
pub(super) struct Deltas {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
}

/// The rig so far, in the pose that something is being made on.
pub(super) struct Stage<'a> {
    head: &'a Head,
    pub points: Vec<Vec3>,
    /// How far skinning has moved each point from where the morphs left it.
    pub by_bones: Vec<Vec3>,
    /// For each point, the linear part of its skin matrix, and the inverse of that.
    matrices: Vec<[Mat3A; 2]>,
    /// For each vertex, its normal after morphs and before skinning.
    morphed: Vec<Vec3>,
    /// The normals of the surface itself, per point, and those that it is shaded with, per vertex.
    reference: (Vec<Vec3>, Vec<Vec3>),
}

impl<'a> Stage<'a> {
    /// With `reshade`, deltas also make up for what skinning gets wrong: it turns a normal by the blend of its bones'
    /// turns, but the surface also tilts wherever the weights change.
    pub fn new(head: &'a Head, rig: &Rig, inputs: &Inputs, reshade: bool) -> Self {
        let posed = Posed::new(rig, inputs);
        let points = head.weld.gather(&posed.positions);
        let matrix = |&vertex: &u32| {
            let matrix = blend(&posed.matrices, &rig.influences[vertex as usize]).matrix3;
            // Bones turned far against each other flatten the skin between them, and nothing can be undone there.
            [matrix, if matrix.determinant().abs() > 1e-3 { matrix.inverse() } else { Mat3A::IDENTITY }]
        };
        let mut morphed = Vec::new();
        morph(&rig.model.positions, &rig.targets, &posed.state.weights, |target| &target.positions, &mut morphed);
        let by_bones = points.iter().zip(head.weld.gather(&morphed)).map(|(&after, before)| after - before).collect();
        morph(&rig.model.normals, &rig.targets, &posed.state.weights, |target| &target.normals, &mut morphed);
        let (surface, shaded) =
            if reshade { (head.points(), &rig.model.normals) } else { (&points[..], &posed.normals) };
        let reference = (smooth_normals(surface, &head.weld.triangles), shaded.clone());
        Self { head, matrices: head.weld.vertex_of.iter().map(matrix).collect(), morphed, reference, points, by_bones }
    }

    /// Where the points are in this pose after a bind-space displacement.
    pub fn displaced(&self, moves: &[Vec3]) -> Vec<Vec3> {
        self.points.iter().zip(&self.matrices).zip(moves).map(|((&at, [skin, _]), &by)| at + *skin * by).collect()
    }

    /// A displacement of each point in this pose, in bind space.
    pub fn unskinned(&self, moves: &[Vec3]) -> Vec<Vec3> {
        let unskin = |(&by, [_, inverse]): (&Vec3, &[Mat3A; 2])| {
            if by.length() < LEAST_MOVE { Vec3::ZERO } else { *inverse * by }
        };
        moves.iter().zip(&self.matrices).map(unskin).collect()
    }

    /// Bind-space moves of the points, with the normals that go with them.
    ///
    /// The authored normals are turned as the surface turns, not replaced, so custom shading survives.
    pub fn deltas(&self, moves: &[Vec3]) -> Deltas {
        let weld = &self.head.weld;
        let (before, after) = (&self.reference.0, smooth_normals(&self.displaced(moves), &weld.triangles));
        let normal = |(vertex, &point): (usize, &u32)| {
            let (point, morphed) = (point as usize, self.morphed[vertex]);
            if before[point] == after[point] || before[point] == Vec3::ZERO || after[point] == Vec3::ZERO {
                return Vec3::ZERO;
            }
            let wanted = turn(before[point], after[point]) * self.reference.1[vertex];
            let delta = (self.matrices[point][1] * wanted).normalize_or_zero() * morphed.length() - morphed;
            if delta.length() < LEAST_TURN { Vec3::ZERO } else { delta }
        };
        Deltas { positions: weld.scatter(moves), normals: weld.point_of.iter().enumerate().map(normal).collect() }
    }
}

/// The shortest turn between unit vectors. The library's own treats anything under 0.04 degrees as none.
fn turn(from: Vec3, to: Vec3) -> Quat {
    let halfway = from.cross(to).extend(1.0 + from.dot(to));
    halfway.try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4)
}

impl Deltas {
    pub fn add_scaled(&mut self, other: &Self, by: f32) {
        for (own, other) in [(&mut self.positions, &other.positions), (&mut self.normals, &other.normals)] {
            own.iter_mut().zip(other).for_each(|(own, &other)| *own += other * by);
        }
    }

    pub fn into_target(self, name: String) -> Target {
        let mut target = Target { name, ..Target::default() };
        for (vertex, (position, normal)) in (0..).zip(self.positions.into_iter().zip(self.normals)) {
            if position != Vec3::ZERO || normal != Vec3::ZERO {
                target.vertices.push(vertex);
                // Adding zero turns -0.0 into 0.0.
                target.positions.push(position + 0.0);
                target.normals.push(normal + 0.0);
            }
        }
        target
    }
}
