//! One primitive's triangles, vertex attributes, skin weights and morph deltas.

use glam::{Affine3A, Mat3A, Vec2, Vec3, Vec4};

use super::accessor::Decoder;
use super::scene::UNIT_TOLERANCE;
use super::schema::Primitive;
use super::skeleton::heaviest;
use crate::import::Cause;
use crate::import::polygon::strip_triangles;
use crate::import::reader::Reader;
use crate::mesh::{Attribute, Flaw, Model, Piece};
use crate::rig::{Influences, Target};

pub(super) const TRIANGLES: u32 = 4;
const TRIANGLE_STRIP: u32 = 5;
const TRIANGLE_FAN: u32 = 6;

/// The triangles of a primitive with `count` vertices. Points and lines have none.
pub(super) fn triangles(decoder: &Decoder, primitive: &Primitive, count: usize) -> Result<Vec<[u32; 3]>, Cause> {
    let indices = match primitive.indices {
        Some(accessor) => decoder.need_data(accessor).and_then(|()| decoder.integers(accessor, 1))?,
        None => (0..count as u32).collect(),
    };
    if let Some(index) = indices.iter().find(|&&index| index as usize >= count) {
        return Err(format!("a triangle uses vertex {index}, but there are only {count}"));
    }
    Ok(match primitive.mode.unwrap_or(TRIANGLES) {
        TRIANGLES => match indices.as_chunks() {
            (triangles, []) => triangles.to_vec(),
            _ => return Err(format!("its {} corners do not make whole triangles", indices.len())),
        },
        TRIANGLE_STRIP => strip_triangles(&indices).collect(),
        TRIANGLE_FAN => indices.windows(2).skip(1).map(|w| [w[0], w[1], indices[0]]).collect(),
        0..TRIANGLES => Vec::new(),
        mode => return Err(format!("{mode} is not a primitive mode")),
    })
}

/// The vertices that are taken from a primitive, and where they go.
pub(super) struct Vertices<'a> {
    pub decoder: &'a Decoder<'a>,
    pub primitive: &'a Primitive,
    /// How many the primitive has.
    pub count: usize,
    /// Those that are taken, in increasing order.
    pub kept: &'a [u32],
    /// From the primitive's space to bind space.
    pub matrix: Affine3A,
}

impl Vertices<'_> {
    /// Appends the vertices to `model`, and returns a piece with all but its ranges, names and material.
    /// Where the file has no normals they are left at zero.
    pub fn append_to(&self, model: &mut Model) -> Result<Piece, Cause> {
        let end = model.positions.len() + self.kept.len();
        let mut piece = Piece::default();
        for (name, &accessor) in &self.primitive.attributes {
            match name.as_str() {
                "POSITION" => {
                    let positions = self.vectors::<3, Vec3>(accessor)?;
                    model.positions.extend(positions.into_iter().map(|p| self.matrix.transform_point3(p)));
                }
                "NORMAL" => {
                    let turn = self.normal_matrix();
                    model.normals.extend(self.vectors::<3, Vec3>(accessor)?.into_iter().map(|n| unit(turn * n)));
                }
                "TANGENT" => piece.tangents = self.tangents(accessor)?,
                "TEXCOORD_0" => {
                    piece.has_uvs = true;
                    model.uvs.extend(self.vectors::<2, Vec2>(accessor)?);
                }
                "COLOR_0" => {
                    piece.has_colors = true;
                    let (values, width) = self.floats(accessor, 3..=4)?;
                    let color = |c: &[f32]| Vec4::new(c[0], c[1], c[2], c.get(3).copied().unwrap_or(1.0));
                    model.colors.extend(values.chunks(width).map(|c| color(c).clamp(Vec4::ZERO, Vec4::ONE)));
                }
                _ if name.starts_with("JOINTS_") || name.starts_with("WEIGHTS_") => {}
                _ => {
                    let (values, width) = self.floats(accessor, 1..=4)?;
                    piece.attributes.push(Attribute { name: name.clone(), width, values });
                }
            }
        }
        model.normals.resize(end, Vec3::ZERO);
        model.uvs.resize(end, Vec2::ZERO);
        model.colors.resize(end, Vec4::ONE);
        Ok(piece)
    }

    /// Each vertex's influences, given the bone of each of the skin's joints. What had to be mended is recorded in
    /// `model`, whose last vertices these are.
    pub fn influences(
        &self,
        bones: &[usize],
        model: &mut Model,
        reader: &mut Reader,
    ) -> Result<Vec<Influences>, Cause> {
        let first = model.positions.len() - self.kept.len();
        let mut sets = Vec::new();
        let accessor = |name: &str, set: usize| self.primitive.attributes.get(&format!("{name}_{set}")).copied();
        while let (Some(joints), Some(weights)) = (accessor("JOINTS", sets.len()), accessor("WEIGHTS", sets.len())) {
            self.check_count(joints)?;
            sets.push((self.pick(self.decoder.integers(joints, 4)?, 4), self.floats(weights, 4..=4)?.0));
        }
        let mut influences = Vec::with_capacity(self.kept.len());
        let mut found: Vec<(usize, f32)> = Vec::new();
        let (mut crowded, mut unweighted) = (false, false);
        for vertex in 0..self.kept.len() {
            found.clear();
            let slots = 4 * vertex..4 * vertex + 4;
            let pairs = sets.iter().flat_map(|(joints, weights)| slots.clone().map(|s| (joints[s], weights[s])));
            let negative: f32 = pairs.clone().map(|(_, weight)| weight.min(0.0)).sum();
            for (joint, weight) in pairs.filter(|&(_, weight)| weight > 0.0) {
                let bone = bones.get(joint as usize);
                let &bone =
                    bone.ok_or_else(|| format!("a vertex uses joint {joint} of a skin with {}", bones.len()))?;
                match found.iter_mut().find(|(other, _)| *other == bone) {
                    Some((_, sum)) => *sum += weight,
                    None => found.push((bone, weight)),
                }
            }
            crowded |= found.len() > 4;
            unweighted |= found.is_empty();
            influences.push(heaviest(&mut found).unwrap_or(Influences::rigid(bones[0])));
            model.carried.written.flaws.extend(flaws(&found, negative).map(|flaw| ((first + vertex) as u32, flaw)));
        }
        if crowded {
            reader.warn("some vertices have more than four joints, of which the heaviest four are kept");
        }
        if unweighted {
            reader.warn("some skinned vertices have no weights, and follow the first joint of their skin");
        }
        Ok(influences)
    }

    /// Adds the deltas of the primitive's targets to `targets[slots[i]]`. The first vertex is `first` in the model.
    pub fn append_deltas(&self, first: usize, slots: &[usize], targets: &mut [Target]) -> Result<(), Cause> {
        if self.primitive.targets.is_empty() {
            return Ok(());
        }
        let read = |accessor: Option<&usize>| match accessor {
            Some(&accessor) => self.vectors::<3, Vec3>(accessor),
            None => Ok(vec![Vec3::ZERO; self.kept.len()]),
        };
        // A normal's delta is scaled as the normal was, to make it unit length.
        let turn = self.normal_matrix();
        let scale = |normal: Vec3| match (turn * normal).length() {
            length if (length - 1.0).abs() <= UNIT_TOLERANCE => 1.0,
            length if length.is_normal() => length.recip(),
            _ => 0.0,
        };
        let scales: Vec<f32> = read(self.primitive.attributes.get("NORMAL"))?.into_iter().map(scale).collect();
        for (attributes, &slot) in self.primitive.targets.iter().zip(slots) {
            let target = &mut targets[slot];
            let deltas = read(attributes.get("POSITION"))?.into_iter().zip(read(attributes.get("NORMAL"))?);
            for (vertex, (position, normal)) in deltas.enumerate() {
                if position != Vec3::ZERO || normal != Vec3::ZERO {
                    target.vertices.push((first + vertex) as u32);
                    target.positions.push(self.matrix.transform_vector3(position));
                    target.normals.push(turn * normal * scales[vertex]);
                }
            }
        }
        Ok(())
    }

    fn tangents(&self, accessor: usize) -> Result<Vec<Vec4>, Cause> {
        let mirror = self.matrix.matrix3.determinant().signum();
        let place = |tangent: Vec4| {
            let direction = Some(unit(self.matrix.transform_vector3(tangent.truncate()))).filter(|&d| d != Vec3::ZERO);
            direction.unwrap_or(Vec3::X).extend(tangent.w.signum() * mirror)
        };
        Ok(self.vectors::<4, Vec4>(accessor)?.into_iter().map(place).collect())
    }

    fn normal_matrix(&self) -> Mat3A {
        Some(self.matrix.matrix3.inverse().transpose()).filter(Mat3A::is_finite).unwrap_or(Mat3A::IDENTITY)
    }

    fn vectors<const N: usize, T: From<[f32; N]> + Copy>(&self, accessor: usize) -> Result<Vec<T>, Cause> {
        self.check_count(accessor)?;
        Ok(self.pick(self.decoder.vectors(accessor)?, 1))
    }

    fn floats(&self, accessor: usize, widths: std::ops::RangeInclusive<usize>) -> Result<(Vec<f32>, usize), Cause> {
        self.check_count(accessor)?;
        let (values, width) = self.decoder.floats(accessor, widths)?;
        Ok((self.pick(values, width), width))
    }

    fn check_count(&self, accessor: usize) -> Result<(), Cause> {
        match self.decoder.count(accessor)? {
            count if count == self.count => Ok(()),
            count => Err(format!("accessor {accessor} has {count} elements, for {} vertices", self.count)),
        }
    }

    /// Those of `values`, `width` to a vertex, that belong to the kept vertices.
    fn pick<T: Copy>(&self, values: Vec<T>, width: usize) -> Vec<T> {
        if self.kept.len() == self.count {
            return values;
        }
        self.kept.iter().flat_map(|&vertex| &values[vertex as usize * width..][..width]).copied().collect()
    }
}

/// What is wrong with a vertex that has these positive `weights`, heaviest first, and others that sum to `negative`.
fn flaws(weights: &[(usize, f32)], negative: f32) -> impl Iterator<Item = Flaw> + use<> {
    let sum_from = |first: usize| weights[first..].iter().map(|pair| pair.1).sum::<f32>();
    let crowded =
        (weights.len() > 4).then(|| Flaw::Crowded { joints: weights.len(), dropped: sum_from(4) / sum_from(0) });
    let sums = match weights {
        [] => [Some(Flaw::Unweighted), None],
        _ => [Flaw::of_sum(sum_from(0) + negative), (negative < 0.0).then_some(Flaw::Negative(negative))],
    };
    sums.into_iter().flatten().chain(crowded)
}

/// `direction` at unit length, or zero if it has none.
fn unit(direction: Vec3) -> Vec3 {
    if (direction.length() - 1.0).abs() <= UNIT_TOLERANCE { direction } else { direction.normalize_or_zero() }
}
