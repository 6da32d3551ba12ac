//! The roles that `[parts]` gives to points.

use glam::Vec3;

use crate::anatomy::{Stated, sort_teeth};
use crate::diag::{Diagnostic, Error, Result, suggest};
use crate::mesh::{Model, Piece, Weld};
use crate::rig::Role;
use crate::spec::{Name, Part, PartSpec};

/// The points that each key of `[parts]` picks.
pub(super) struct Picks<'a> {
    parts: &'a [PartSpec],
    islands: Vec<Vec<u32>>,
    picked: Vec<Vec<bool>>,
}

impl<'a> Picks<'a> {
    /// `model` is in the file's own space.
    pub fn new(parts: &'a [PartSpec], model: &Model, weld: &Weld) -> Result<Self> {
        let mut islands = weld.islands();
        islands.retain(|island| !weld.is_stray(island[0] as usize));
        let picked = Error::gather(parts.iter().map(|part| pick(part, model, weld, &islands)))?;
        Ok(Self { parts, islands, picked })
    }

    /// What the last key to pick a point says of it.
    pub fn stated(&self, point: usize) -> Stated {
        match self.parts.iter().zip(&self.picked).rfind(|(_, picked)| picked[point]).map(|(spec, _)| spec.part) {
            None => Stated::Nothing,
            Some(Part::One(Role::Skin)) => Stated::Skin,
            Some(Part::Eyes | Part::One(Role::EyeLeft | Role::EyeRight)) => Stated::Eye,
            Some(_) => Stated::Other,
        }
    }

    /// Lays the stated roles over those that were found. `points` are in the head's space.
    pub fn assign(&self, points: &[Vec3], midline: f32, eye_spacing: f32, roles: &mut [Role]) -> Result<()> {
        for (spec, picked) in self.parts.iter().zip(&self.picked) {
            let pieces =
                self.islands.iter().map(|island| island.iter().map(|&p| p as usize).filter(|&p| picked[p]).collect());
            let pieces: Vec<Vec<usize>> = pieces.filter(|piece: &Vec<usize>| !piece.is_empty()).collect();
            let positions = |piece: &Vec<usize>| piece.iter().map(|&point| points[point]).collect();
            let rows = match spec.part {
                Part::Teeth if pieces.len() < 2 => {
                    let error = Diagnostic::error("these teeth are all one piece, so upper cannot be told from lower");
                    return Err(error.at(&spec.span).help("name `teeth_upper` and `teeth_lower` instead").into());
                }
                Part::Teeth => sort_teeth(&pieces.iter().map(positions).collect::<Vec<_>>(), eye_spacing),
                _ => Vec::new(),
            };
            for (index, piece) in pieces.iter().enumerate() {
                for &point in piece {
                    roles[point] = match spec.part {
                        Part::One(role) => role,
                        Part::Eyes => Role::EYES[usize::from(points[point].x < midline)],
                        Part::Teeth => rows[index],
                    };
                }
            }
        }
        Ok(())
    }
}

/// For each point, whether it meets all the conditions.
fn pick(spec: &PartSpec, model: &Model, weld: &Weld, islands: &[Vec<u32>]) -> Result<Vec<bool>> {
    let material = |piece: &Piece| piece.material.iter().map(|&m| model.materials[m].name.clone()).collect();
    let by_material = pieces_matching(model, &spec.materials, "material", material);
    let by_name = pieces_matching(model, &spec.names, "object", |piece| piece.names.clone());
    let matching = Error::gather([by_material, by_name])?;
    if let Some(last) = spec.vertices.as_ref().map(|range| *range.end()).filter(|&last| last >= model.source_count) {
        let error = Diagnostic::error(format!("the mesh has no vertex {last}"));
        return Err(error.at(&spec.span).help(format!("it has {}, counted from 0", model.source_count)).into());
    }
    let mut picked = vec![false; weld.vertex_of.len()];
    let pieces = model.pieces.iter().enumerate().filter(|&(index, _)| matching.iter().all(|matches| matches[index]));
    for vertex in pieces.flat_map(|(_, piece)| piece.vertices.clone()) {
        let in_range =
            spec.vertices.as_ref().is_none_or(|range| range.contains(&(model.source_vertex[vertex] as usize)));
        picked[weld.point_of[vertex] as usize] |= in_range;
    }
    if let Some(near) = spec.near {
        let candidates = islands.iter().filter(|island| island.iter().any(|&point| picked[point as usize]));
        let away = |&point: &u32| model.positions[weld.vertex_of[point as usize] as usize].distance(near);
        let candidates = candidates.map(|island| (island.iter().map(away).fold(f32::MAX, f32::min), island));
        let island = candidates.min_by(|a, b| a.0.total_cmp(&b.0)).map(|nearest| nearest.1);
        let before = std::mem::replace(&mut picked, vec![false; weld.vertex_of.len()]);
        island.into_iter().flatten().for_each(|&point| picked[point as usize] = before[point as usize]);
    }
    if !picked.contains(&true) {
        let error = Diagnostic::error("no vertex meets all of these conditions").at(&spec.span);
        return Err(error.help("for either one thing or another, give a list of tables").into());
    }
    Ok(picked)
}

/// For each piece, whether one of its names matches one of the patterns. With no patterns, all do.
fn pieces_matching(
    model: &Model,
    patterns: &[Name],
    kind: &str,
    names: impl Fn(&Piece) -> Vec<String>,
) -> Result<Vec<bool>> {
    let names: Vec<Vec<String>> = model.pieces.iter().map(names).collect();
    let known: indexmap::IndexSet<&String> = names.iter().flatten().collect();
    let unmatched = patterns.iter().filter(|pattern| !known.iter().any(|name| matches(pattern, name)));
    let mistake = |pattern: &Name| {
        Diagnostic::error(format!("the mesh has no {kind} named `{pattern}`"))
            .at(&pattern.span)
            .help(suggest(pattern, &known))
    };
    Error::from_all(unmatched.map(mistake).collect())?;
    let any_matches =
        |names: &Vec<String>| patterns.iter().any(|pattern| names.iter().any(|name| matches(pattern, name)));
    Ok(names.iter().map(|names| patterns.is_empty() || any_matches(names)).collect())
}

/// `*` in the pattern stands for any text.
fn matches(pattern: &str, name: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == name };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = name.strip_prefix(start).and_then(|name| name.strip_suffix(end));
    between.and_then(|text| middle.split('*').try_fold(text, |text, word| Some(text.split_once(word)?.1))).is_some()
}

#[cfg(test)]
mod tests {
    use super::matches;

    #[test]
    fn a_star_stands_for_any_text() {
        assert!(
            matches("M_*", "M_Teeth") && matches("*", "") && matches("*Iris*", "M_IrisLeft") && matches("a*b*c", "abc")
        );
        assert!(!matches("Teeth", "M_Teeth") && !matches("a*a", "a") && !matches("*x*y*", "yx"));
    }
}
