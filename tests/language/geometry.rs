//! Meshes as text, and measurements of posed points.

use std::fmt;
use std::path::Path;

use glam::Vec3;
use nalgebra::{Matrix3, Vector3};

/// What these tests need of an OBJ.
#[derive(Clone)]
pub struct Obj {
    pub points: Vec<Vec3>,
    pub faces: Vec<Face>,
}

#[derive(Clone)]
pub struct Face {
    /// Its material, which the sample head names as it does its objects.
    pub part: String,
    pub points: Vec<usize>,
    /// In what `rigsmith pose` writes, the normals are numbered as a frame's vertices are.
    pub vertices: Vec<usize>,
}

impl Obj {
    pub fn read(path: &Path) -> Self {
        let (mut obj, mut part) = (Self { points: Vec::new(), faces: Vec::new() }, "");
        let text = std::fs::read_to_string(path).unwrap();
        for (kind, rest) in text.lines().filter_map(|line| line.split_once(' ')) {
            let words = rest.split_whitespace();
            let index = |word: Option<&str>| word.unwrap().parse::<usize>().unwrap() - 1;
            match kind {
                "v" => obj.points.push(Vec3::from_slice(&words.map(|n| n.parse().unwrap()).collect::<Vec<_>>())),
                "usemtl" => part = rest,
                "f" => obj.faces.push(Face {
                    part: part.into(),
                    points: words.clone().map(|corner| index(corner.split('/').next())).collect(),
                    vertices: words.map(|corner| index(corner.rsplit('/').next())).collect(),
                }),
                _ => {}
            }
        }
        obj
    }

    /// With its points and each part's faces in another order, and for each point the number that it had.
    pub fn shuffled(&self, random: &mut fastrand::Rng) -> (Self, Vec<usize>) {
        let mut origins = Vec::from_iter(0..self.points.len());
        random.shuffle(&mut origins);
        let (mut places, mut faces) = (origins.clone(), self.faces.clone());
        origins.iter().enumerate().for_each(|(place, &origin)| places[origin] = place);
        faces.reverse();
        faces.chunk_by_mut(|a, b| a.part == b.part).for_each(|run| random.shuffle(run));
        faces.iter_mut().flat_map(|face| &mut face.points).for_each(|point| *point = places[*point]);
        (Self { points: pick(&self.points, &origins), faces }, origins)
    }

    /// The points of a part, in order.
    pub fn part(&self, name: &str) -> Vec<usize> {
        let faces = self.faces.iter().filter(|face| face.part == name);
        let points: std::collections::BTreeSet<usize> = faces.flat_map(|face| face.points.iter().copied()).collect();
        assert!(!points.is_empty(), "there is no part {name}");
        points.into_iter().collect()
    }

    /// The point of a part that is nearest to `at`.
    pub fn nearest(&self, part: &str, at: Vec3) -> usize {
        let distance = |&point: &usize| self.points[point].distance(at);
        self.part(part).into_iter().min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap()
    }
}

impl fmt::Display for Obj {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.points.iter().try_for_each(|at| writeln!(f, "v {} {} {}", at.x, at.y, at.z))?;
        for run in self.faces.chunk_by(|a, b| a.part == b.part) {
            writeln!(f, "g {0}\nusemtl {0}", run[0].part)?;
            for face in run {
                writeln!(f, "f {} {} {}", face.points[0] + 1, face.points[1] + 1, face.points[2] + 1)?;
            }
        }
        Ok(())
    }
}

pub fn minus(a: &[Vec3], b: &[Vec3]) -> Vec<Vec3> {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| a - b).collect()
}

pub fn plus(a: &[Vec3], b: &[Vec3]) -> Vec<Vec3> {
    minus(a, &times(b, -1.0))
}

pub fn times(moves: &[Vec3], by: f32) -> Vec<Vec3> {
    moves.iter().map(|&moved| moved * by).collect()
}

pub fn pick(points: &[Vec3], indices: &[usize]) -> Vec<Vec3> {
    indices.iter().map(|&index| points[index]).collect()
}

pub fn longest(moves: &[Vec3]) -> f32 {
    assert!(!moves.is_empty() && moves.iter().all(|moved| moved.is_finite()));
    moves.iter().map(|moved| moved.length()).fold(0.0, f32::max)
}

/// The greatest distance between a point of `a` and the same one of `b`.
pub fn apart(a: &[Vec3], b: &[Vec3]) -> f32 {
    longest(&minus(a, b))
}

#[track_caller]
pub fn assert_within(a: &[Vec3], b: &[Vec3], limit: f32) {
    assert!(apart(a, b) <= limit, "{} mm apart, and the limit is {}", apart(a, b) * 1000.0, limit * 1000.0);
}

#[track_caller]
pub fn assert_near(found: Vec3, wanted: Vec3, limit: f32) {
    assert!(found.distance(wanted) <= limit, "{found} is not within {limit} of {wanted}");
}

/// What a sculptor does: `points`, with a smooth lump `by` high at `at`.
pub fn with_lump(points: &[Vec3], at: Vec3, by: Vec3) -> Vec<Vec3> {
    const REACH: f32 = 0.025;
    points.iter().map(|&point| point + by * (1.0 - (point.distance(at) / REACH).powi(2)).max(0.0).powi(2)).collect()
}

/// The worst residual of the rigid motion that best takes `from` to `to` (Kabsch 1976).
pub fn bend(from: &[Vec3], to: &[Vec3]) -> f32 {
    let centred = |points: &[Vec3]| -> Vec<Vector3<f64>> {
        let points: Vec<_> = points.iter().map(|at| Vector3::from(at.as_dvec3().to_array())).collect();
        let centre = points.iter().sum::<Vector3<f64>>() / points.len() as f64;
        points.iter().map(|at| at - centre).collect()
    };
    let (from, to) = (centred(from), centred(to));
    let svd = from.iter().zip(&to).map(|(a, b)| b * a.transpose()).sum::<Matrix3<f64>>().svd(true, true);
    let (u, v_t) = (svd.u.unwrap(), svd.v_t.unwrap());
    let turn = u * Matrix3::from_diagonal(&Vector3::new(1.0, 1.0, (u * v_t).determinant())) * v_t;
    from.iter().zip(&to).map(|(a, b)| (turn * a - b).norm() as f32).fold(0.0, f32::max)
}
