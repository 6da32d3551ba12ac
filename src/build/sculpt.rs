//! Matches a sculpt to the head, or says why it does not fit.

use std::collections::HashMap;
use std::path::PathBuf;

use glam::{Affine3A, IVec3, Vec3};

use crate::anatomy::Head;
use crate::diag::{Diagnostic, Result};
use crate::eval::{Inputs, Posed};
use crate::mesh::{Model, Weld};
use crate::rig::{Rig, find_spelt};
use crate::spec::{Name, Placed, Sculpt};

/// A file that a rig names as a sculpt.
pub(crate) enum SculptFile {
    /// An OBJ's vertices, in order.
    Points(Vec<Vec3>),
    Model(Box<Rig>),
}

pub(super) struct Sculpts<'a> {
    pub files: &'a HashMap<PathBuf, SculptFile>,
    /// The rig's mesh as it was read.
    pub source: &'a Rig,
    pub from_file: Affine3A,
    pub head: &'a Head,
}

const SAME_MESH: &str =
    "sculpt on a copy of the rig's mesh, or on what `rigsmith pose` writes, and keep its vertex order";

impl Sculpts<'_> {
    /// Where the sculpt puts each point. `posed` is the head in the pose that it was sculpted on.
    pub fn points(&self, sculpt: &Placed<Sculpt>, posed: &[Vec3]) -> Result<Vec<Vec3>> {
        let label = sculpt.file.as_ref().map_or("the mesh".into(), |file| format!("`{}`", file.display()));
        let found = match (sculpt.file.as_ref().and_then(|file| self.files.get(file)), &sculpt.target) {
            (Some(SculptFile::Points(_)), Some(target)) => {
                Err(Diagnostic::error(format!("{label} is an OBJ, which has no targets"))
                    .at(&target.span)
                    .help("take `target` out"))
            }
            (Some(SculptFile::Points(points)), None) => self.in_order(points, posed, &label),
            (Some(SculptFile::Model(rig)), None) => self.whole(rig, posed, &label),
            (Some(SculptFile::Model(rig)), Some(target)) => self.target(rig, target, &label),
            (None, Some(target)) => self.target(self.source, target, &label),
            (None, None) => Err(Diagnostic::error(format!("{label} was not read"))),
        };
        Ok(found.map_err(|mistake| mistake.or_at(&sculpt.span))?)
    }

    fn whole(&self, rig: &Rig, posed: &[Vec3], label: &str) -> Result<Vec<Vec3>, Diagnostic> {
        let mut points = vec![Vec3::ZERO; rig.model.source_count];
        let positions = Posed::new(rig, &Inputs::rest(&rig.logic)).positions;
        rig.model.source_vertex.iter().zip(&positions).for_each(|(&source, &at)| points[source as usize] = at);
        // A posed GLB has the mesh's vertices as we split them, which for an OBJ is not as the file numbers them.
        if points.len() != self.source.model.source_count && positions.len() == self.source.model.positions.len() {
            return self.fitted(&self.head.weld.gather(&positions), posed, label);
        }
        self.in_order(&points, posed, label)
    }

    /// `points` are numbered as the mesh's file numbers its vertices.
    fn in_order(&self, points: &[Vec3], posed: &[Vec3], label: &str) -> Result<Vec<Vec3>, Diagnostic> {
        let model = &self.source.model;
        if points.len() != model.source_count {
            let cause = format!("{label} has {} vertices, and the mesh has {}", points.len(), model.source_count);
            return Err(Diagnostic::error(cause).help(SAME_MESH));
        }
        let sources = self.head.weld.gather(&model.source_vertex);
        self.fitted(&sources.iter().map(|&source| points[source as usize]).collect::<Vec<_>>(), posed, label)
    }

    /// The points in the head's space, if they are the head's own and in its place.
    fn fitted(&self, points: &[Vec3], posed: &[Vec3], label: &str) -> Result<Vec<Vec3>, Diagnostic> {
        /// Every expression leaves this share of the head within this many eye spacings of where it was.
        const STILL: (f32, f32) = (0.05, 0.01);
        /// No expression changes the length of the usual edge by this share.
        const RESIZED: f32 = 0.005;

        let (is_torn, usual) = is_reordered(points, posed, &self.head.weld.triangles);
        if is_torn {
            let error = Diagnostic::error(format!("{label} has as many vertices as the mesh, but in another order"));
            return Err(error.help(SAME_MESH));
        }
        let in_frame = |frame: Affine3A| points.iter().map(|&at| frame.transform_point3(at)).collect::<Vec<_>>();
        let off = |points: &[Vec3]| quantile(points.iter().zip(posed).map(|(a, b)| a.distance(*b)).collect(), STILL.0);
        let is_in_place = |points: &[Vec3]| off(points) <= STILL.1 * self.head.spacing;
        let nearest = self.frames().map(|frame| (off(&in_frame(frame)), frame)).min_by(|a, b| a.0.total_cmp(&b.0));
        let frame = nearest.map_or(self.from_file, |(_, frame)| frame);
        let found = in_frame(frame);
        if is_in_place(&found) {
            return Ok(found);
        }
        let median = |axis: usize| quantile(found.iter().zip(posed).map(|(a, b)| a[axis] - b[axis]).collect(), 0.5);
        let (scale, shift) = (usual * frame.matrix3.x_axis.length(), Vec3::from_array([0, 1, 2].map(median)));
        let how = if (scale - 1.0).abs() > RESIZED {
            format!("scaled as a whole, by {:.2}", usual * self.from_file.matrix3.x_axis.length())
        } else if is_in_place(&found.iter().map(|&at| at - shift).collect::<Vec<_>>()) {
            format!("moved as a whole, by {:.1} mm", shift.length() * 1000.0)
        } else {
            "turned or mirrored as a whole".into()
        };
        Err(Diagnostic::error(format!("{label} is {how}")).help("export it with the mesh's axes, scale and position"))
    }

    /// The spaces that a sculpt may be in: the mesh file's or the built rig's, in any common unit.
    fn frames(&self) -> impl Iterator<Item = Affine3A> {
        let turn = Affine3A::from_mat3((self.from_file.matrix3 * self.from_file.matrix3.x_axis.length_recip()).into());
        let in_units = [1.0, 0.01, 0.001].map(|unit| Affine3A::from_scale(Vec3::splat(unit)));
        [self.from_file].into_iter().chain(in_units).chain(in_units.map(|unit| unit * turn))
    }

    fn target(&self, rig: &Rig, name: &Name, label: &str) -> Result<Vec<Vec3>, Diagnostic> {
        let names = || rig.targets.iter().map(|target| target.name.as_str());
        let unknown = || Diagnostic::unknown(&format!("target of {label}"), name, names()).at(&name.span);
        let target = find_spelt(names(), name).ok_or_else(unknown)?;
        let [rest, full] = [0.0, 1.0].map(|weight| {
            Posed::new(rig, &Inputs { forced: vec![(rig.logic.weights[target], weight)], ..Inputs::rest(&rig.logic) })
                .positions
        });
        let mut fewest_unmatched = usize::MAX;
        for frame in self.frames() {
            let rest: Vec<Vec3> = rest.iter().map(|&at| frame.transform_point3(at)).collect();
            match self.match_up(&rig.model, &rest) {
                Ok(vertices) => {
                    let moved =
                        |(&vertex, &at): (&usize, &Vec3)| at + (frame.transform_point3(full[vertex]) - rest[vertex]);
                    return Ok(vertices.iter().zip(self.head.points()).map(moved).collect());
                }
                Err(unmatched) => fewest_unmatched = fewest_unmatched.min(unmatched),
            }
        }
        let cause = format!(
            "{label} is another mesh: {fewest_unmatched} of the rig's {} vertices are not in it",
            self.head.points().len()
        );
        Err(Diagnostic::error(cause).help("a target must be made on the rig's own mesh, in the same place"))
    }

    /// For each point, the vertex of another export of the same mesh; or how many points have none.
    fn match_up(&self, model: &Model, positions: &[Vec3]) -> Result<Vec<usize>, usize> {
        /// In eye spacings: more than text or quantized formats round by, and less than any edge.
        const TOLERANCE: f32 = 0.0005;

        let (points, size) = (self.head.points(), TOLERANCE * self.head.spacing);
        let own = self.head.weld.vertex_of.iter().map(|&vertex| vertex as usize);
        if positions.len() == self.source.model.positions.len()
            && own.clone().zip(points).all(|(v, at)| positions[v].distance(*at) <= size)
        {
            return Ok(own.collect());
        }
        // Shut lips, and lashes on their lids, share positions. What lies around a point tells them apart.
        let weld = Weld::new(model);
        let theirs = weld.gather(positions);
        let (around_theirs, around_ours) =
            (surroundings(&theirs, &weld.triangles), surroundings(points, &self.head.weld.triangles));
        let cell = |at: Vec3| (at / size).floor().as_ivec3();
        let mut cells: HashMap<IVec3, Vec<usize>> = HashMap::new();
        theirs.iter().enumerate().for_each(|(point, &at)| cells.entry(cell(at)).or_default().push(point));
        let nearest = |(&at, &around): (&Vec3, &Vec3)| {
            let near =
                (0..27).filter_map(|i| cells.get(&cell(at).saturating_add(IVec3::new(i % 3, i / 3 % 3, i / 9) - 1)));
            let unlike = |point: usize| 10.0 * theirs[point].distance(at) + around_theirs[point].distance(around);
            near.flatten()
                .min_by(|&&a, &&b| unlike(a).total_cmp(&unlike(b)))
                .map(|&point| weld.vertex_of[point] as usize)
        };
        let found: Vec<usize> = points.iter().zip(&around_ours).filter_map(nearest).collect();
        if found.len() == points.len() { Ok(found) } else { Err(points.len() - found.len()) }
    }
}

/// Whether `points` cannot be those of `like` in their order, and the usual ratio of their edges to its.
pub(crate) fn is_reordered(points: &[Vec3], like: &[Vec3], triangles: &[[u32; 3]]) -> (bool, f32) {
    /// No expression stretches or shrinks this share of the edges by this factor.
    const TORN: (f32, f32) = (0.2, 3.0);

    let edges = triangles.iter().map(|&[a, b, _]| (a as usize, b as usize));
    let ratios = edges.map(|(a, b)| points[a].distance(points[b]) / like[a].distance(like[b]));
    let ratios: Vec<f32> = ratios.filter(|ratio| ratio.is_finite()).collect();
    let usual = quantile(ratios.clone(), 0.5);
    let torn = ratios.iter().filter(|&&ratio| ratio > usual * TORN.1 || ratio < usual / TORN.1).count();
    (torn as f32 > TORN.0 * ratios.len() as f32, usual)
}

/// For each point, the mean centre of its triangles.
fn surroundings(points: &[Vec3], triangles: &[[u32; 3]]) -> Vec<Vec3> {
    let mut sums = vec![glam::Vec4::ZERO; points.len()];
    for triangle in triangles {
        let centre = triangle.iter().map(|&point| points[point as usize]).sum::<Vec3>() / 3.0;
        triangle.iter().for_each(|&point| sums[point as usize] += centre.extend(1.0));
    }
    sums.into_iter().map(|sum| sum.truncate() / sum.w.max(1.0)).collect()
}

fn quantile(mut values: Vec<f32>, share: f32) -> f32 {
    let rank = (values.len() as f32 * share) as usize;
    if rank < values.len() { *values.select_nth_unstable_by(rank, f32::total_cmp).1 } else { 0.0 }
}
