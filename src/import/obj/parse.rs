//! The statements of an OBJ file, with every index resolved and every polygon cut into triangles.

use glam::{Vec2, Vec3};
use indexmap::{IndexMap, IndexSet};

use super::text::{numbers, statements, words};
use crate::files::excerpt;
use crate::import::polygon::{MOST_CORNERS, triangulate};
use crate::import::reader::check_length;
use crate::import::{Cause, MOST_PIECES, MOST_TRIANGLES, MOST_VERTICES};

/// Indices from 0 into the `v`, `vt` and `vn` lines. They sort by the first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::import) struct Corner {
    pub point: u32,
    pub uv: Option<u32>,
    pub normal: Option<u32>,
}

/// What a run of faces is under.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(in crate::import) struct Heading {
    pub object: String,
    pub group: String,
    /// An index into [`Obj::materials`].
    pub material: Option<usize>,
}

#[derive(Default)]
pub(in crate::import) struct Obj {
    pub points: Vec<Vec3>,
    /// One for each point, as written.
    pub colors: Vec<Option<Vec3>>,
    pub uvs: Vec<Vec2>,
    pub normals: Vec<Vec3>,
    pub triangles: IndexMap<Heading, Vec<[Corner; 3]>>,
    /// Under the same headings, how many triangles each polygon was cut into.
    pub polygons: IndexMap<Heading, Vec<u32>>,
    pub libraries: IndexSet<String>,
    pub materials: IndexSet<String>,
    pub has_lines: bool,
}

/// The polygons under one heading. A face may come before the vertices that it uses, so they are cut at the end.
#[derive(Default)]
struct Polygons {
    corners: Vec<Corner>,
    sizes: Vec<usize>,
}

impl Obj {
    pub fn parse(text: &str) -> Result<Self, Cause> {
        let mut obj = Self::default();
        let totals = count_lists(text)?;
        let mut heading = Heading::default();
        let mut polygons: IndexMap<Heading, Polygons> = IndexMap::new();
        statements(text, |keyword, rest| {
            match keyword {
                "v" => obj.add_point(rest)?,
                "vt" => obj.uvs.push(numbers(rest, 1).map(|([u, v], _)| Vec2::new(u, 1.0 - v))?),
                "vn" => obj.normals.push(Vec3::from(numbers(rest, 3)?.0).normalize_or_zero()),
                "f" => {
                    let corners = obj.corners(rest, totals)?;
                    let index = polygons.get_index_of(&heading);
                    let index = index.unwrap_or_else(|| polygons.insert_full(heading.clone(), Polygons::default()).0);
                    if index == MOST_PIECES {
                        return Err(format!("the model has more than {MOST_PIECES} objects, groups and materials"));
                    }
                    polygons[index].sizes.push(corners.len());
                    polygons[index].corners.extend(corners);
                }
                "usemtl" | "mtllib" if obj.materials.len() + obj.libraries.len() == MOST_PIECES => {
                    return Err(format!("the model has more than {MOST_PIECES} materials and libraries"));
                }
                "o" => (heading.object, heading.group) = (rest.into(), String::new()),
                "g" => heading.group = rest.into(),
                "usemtl" => heading.material = (!rest.is_empty()).then(|| obj.materials.insert_full(rest.into()).0),
                "mtllib" => _ = obj.libraries.insert(rest.trim_matches('"').into()),
                "l" | "p" | "curv" | "surf" => obj.has_lines = true,
                _ => {}
            }
            Ok(())
        })?;
        let cuts = |own: &Polygons| own.sizes.iter().map(|&size| size as u32 - 2).collect();
        obj.polygons = polygons.iter().map(|(heading, own)| (heading.clone(), cuts(own))).collect();
        obj.triangles = polygons.into_iter().map(|(heading, polygons)| (heading, polygons.cut(&obj.points))).collect();
        Ok(obj)
    }

    pub fn add_point(&mut self, rest: &str) -> Result<(), Cause> {
        if self.points.len() == MOST_VERTICES {
            return Err(format!("the model has more than {MOST_VERTICES} vertices"));
        }
        let (values, count) = numbers::<6>(rest, 3)?;
        self.points.push(Vec3::from_slice(&values));
        self.colors.push((count == 6).then(|| Vec3::from_slice(&values[3..])));
        Ok(())
    }

    fn corners(&self, rest: &str, [points, uvs, normals]: [usize; 3]) -> Result<Vec<Corner>, Cause> {
        let corner = |word: &str| {
            let mut fields = word.split('/');
            let point = resolve(fields.next().unwrap_or_default(), "vertex", self.points.len(), points)?;
            // Some exporters write indices for a list that they then leave out.
            let mut optional = |kind, so_far, total| {
                let field = fields.next().filter(|field| !field.is_empty() && total > 0);
                field.map(|field| resolve(field, kind, so_far, total)).transpose()
            };
            let uv = optional("UV", self.uvs.len(), uvs)?;
            Ok(Corner { point, uv, normal: optional("normal", self.normals.len(), normals)? })
        };
        let corners: Vec<Corner> = words(rest).take(MOST_CORNERS + 1).map(corner).collect::<Result<_, Cause>>()?;
        match corners.len() {
            3..=MOST_CORNERS => Ok(corners),
            _ => Err(format!("a face has {} corners, where 3 to {MOST_CORNERS} can be read", words(rest).count())),
        }
    }
}

/// How many `v`, `vt` and `vn` lines there are. A model that is past a limit is refused here, with nothing allocated.
fn count_lists(text: &str) -> Result<[usize; 3], Cause> {
    let (mut totals, mut triangles) = ([0; 3], 0);
    statements(text, |keyword, rest| {
        let (count, more, what, most) = match keyword {
            "v" => (&mut totals[0], 1, "vertices", MOST_VERTICES),
            "vt" => (&mut totals[1], 1, "UVs", MOST_TRIANGLES),
            "vn" => (&mut totals[2], 1, "normals", MOST_TRIANGLES),
            "f" => (&mut triangles, words(rest).count().saturating_sub(2), "triangles", MOST_TRIANGLES),
            "o" | "g" | "usemtl" | "mtllib" => return check_length(rest),
            _ => return Ok(()),
        };
        *count += more;
        if *count > most { Err(format!("the model has more than {most} {what}")) } else { Ok(()) }
    })?;
    Ok(totals)
}

/// An index from 0. OBJ counts from 1, or with negative numbers back from the `so_far` that have been listed.
fn resolve(field: &str, kind: &str, so_far: usize, total: usize) -> Result<u32, Cause> {
    let number: i64 = field.parse().map_err(|_| format!("`{}` is not the number of a {kind}", excerpt(field)))?;
    let index = if number < 0 { so_far as i64 + number } else { number - 1 };
    let index = u32::try_from(index).ok().filter(|&index| (index as usize) < total);
    index.ok_or_else(|| format!("a face uses {kind} {number}, but they run from 1 to {total}"))
}

impl Polygons {
    fn cut(&self, points: &[Vec3]) -> Vec<[Corner; 3]> {
        let mut triangles = Vec::new();
        let mut rest = self.corners.as_slice();
        for &size in &self.sizes {
            let corners;
            (corners, rest) = rest.split_at(size);
            let positions: Vec<Vec3> = corners.iter().map(|corner| points[corner.point as usize]).collect();
            triangles.extend(triangulate(&positions).into_iter().map(|triangle| triangle.map(|i| corners[i])));
        }
        triangles
    }
}
