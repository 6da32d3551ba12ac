//! Gives every point its role, from `[parts]`.

use glam::{Affine3A, Vec3};

use crate::anatomy::sort_teeth;
use crate::diag::{Diagnostic, Error, Result, suggest};
use crate::mesh::{Model, Piece, Weld};
use crate::rig::Role;
use crate::spec::{Name, Part, PartSpec};

/// A model in the head's space, with what is needed to read a rig's positions and sort its points by side.
pub(super) struct Sorter<'a> {
    pub model: &'a Model,
    pub weld: &'a Weld,
    pub points: &'a [Vec3],
    pub from_file: Affine3A,
    pub midline: f32,
    /// The rough distance between the eyes, and a point on the skin, if the rig has a face.
    pub face: Option<(f32, Vec3)>,
}

impl Sorter<'_> {
    /// What no key picks is skin if it is joined to the skin, and otherwise follows it.
    pub fn roles(&self, parts: &[PartSpec], warnings: &mut Vec<Diagnostic>) -> Result<Vec<Role>> {
        let islands = self.weld.islands();
        let picks = Error::gather(parts.iter().map(|part| self.pick(part, &islands)))?;
        let mut roles = vec![None; self.points.len()];
        for (part, picked) in parts.iter().zip(&picks) {
            self.assign(part, picked, &islands, &mut roles)?;
        }
        let Some((_, on_skin)) = self.face else {
            return Ok(roles.into_iter().map(|role| role.unwrap_or(Role::Skin)).collect());
        };
        if !roles.contains(&Some(Role::Skin)) {
            let free = |island: &&Vec<u32>| island.iter().any(|&point| roles[point as usize].is_none());
            let skin = self
                .nearest(islands.iter().filter(free), on_skin)
                .and_then(|i| i.iter().find(|&&p| roles[p as usize].is_none()));
            let no_skin = Diagnostic::error("[parts] leaves nothing to be the skin").help("name it with `skin`");
            let no_skin = parts.last().into_iter().fold(no_skin, |error, part| error.at(&part.span));
            roles[*skin.ok_or(no_skin)? as usize] = Some(Role::Skin);
        }
        let (mut sorted, mut strays) = (vec![Role::Skin; roles.len()], 0);
        for island in &islands {
            let is_skin = island.iter().any(|&point| roles[point as usize] == Some(Role::Skin));
            strays += usize::from(!is_skin && island.iter().any(|&point| roles[point as usize].is_none()));
            for &point in island {
                sorted[point as usize] =
                    roles[point as usize].unwrap_or(if is_skin { Role::Skin } else { Role::Follower });
            }
        }
        if strays > 0 {
            let pieces = if strays == 1 { "1 separate piece".into() } else { format!("{strays} separate pieces") };
            let warning = Diagnostic::warning(format!("{pieces} of the mesh with no role will follow the skin"));
            warnings.push(warning.help("name them in [parts]: `eyes`, `teeth`, `tongue`, `follower` or `rigid`"));
        }
        Ok(sorted)
    }

    fn assign(&self, spec: &PartSpec, picked: &[bool], islands: &[Vec<u32>], roles: &mut [Option<Role>]) -> Result<()> {
        let pieces = islands.iter().map(|island| island.iter().map(|&p| p as usize).filter(|&p| picked[p]).collect());
        let pieces: Vec<Vec<usize>> = pieces.filter(|piece: &Vec<usize>| !piece.is_empty()).collect();
        let positions = |piece: &Vec<usize>| piece.iter().map(|&point| self.points[point]).collect();
        let rows = match spec.part {
            Part::Teeth if pieces.len() < 2 => {
                let error = Diagnostic::error("these teeth are all one piece, so upper cannot be told from lower");
                return Err(error.at(&spec.span).help("name `teeth_upper` and `teeth_lower` instead").into());
            }
            Part::Teeth => {
                sort_teeth(&pieces.iter().map(positions).collect::<Vec<_>>(), self.face.map_or(0.0, |face| face.0))
            }
            _ => Vec::new(),
        };
        for (index, piece) in pieces.iter().enumerate() {
            for &point in piece {
                roles[point] = Some(match spec.part {
                    Part::One(role) => role,
                    Part::Eyes => Role::EYES[usize::from(self.points[point].x < self.midline)],
                    Part::Teeth => rows[index],
                });
            }
        }
        Ok(())
    }

    /// For each point, whether it meets all the conditions.
    fn pick(&self, spec: &PartSpec, islands: &[Vec<u32>]) -> Result<Vec<bool>> {
        let model = self.model;
        let material = |piece: &Piece| piece.material.iter().map(|&m| model.materials[m].name.clone()).collect();
        let by_material = pieces_matching(model, &spec.materials, "material", material);
        let by_name = pieces_matching(model, &spec.names, "object", |piece| piece.names.clone());
        let matching = Error::gather([by_material, by_name])?;
        if let Some(last) = spec.vertices.as_ref().map(|range| *range.end()).filter(|&last| last >= model.source_count)
        {
            let error = Diagnostic::error(format!("the mesh has no vertex {last}"));
            return Err(error.at(&spec.span).help(format!("it has {}, counted from 0", model.source_count)).into());
        }
        let mut picked = vec![false; self.points.len()];
        let pieces =
            model.pieces.iter().enumerate().filter(|&(index, _)| matching.iter().all(|matches| matches[index]));
        for vertex in pieces.flat_map(|(_, piece)| piece.vertices.clone()) {
            let in_range =
                spec.vertices.as_ref().is_none_or(|range| range.contains(&(model.source_vertex[vertex] as usize)));
            picked[self.weld.point_of[vertex] as usize] |= in_range;
        }
        if let Some(near) = spec.near {
            let candidates = islands.iter().filter(|island| island.iter().any(|&point| picked[point as usize]));
            let island = self.nearest(candidates, self.from_file.transform_point3(near));
            let before = std::mem::replace(&mut picked, vec![false; self.points.len()]);
            island.into_iter().flatten().for_each(|&point| picked[point as usize] = before[point as usize]);
        }
        if !picked.contains(&true) {
            let error = Diagnostic::error("no vertex meets all of these conditions").at(&spec.span);
            return Err(error.help("for either one thing or another, give a list of tables").into());
        }
        Ok(picked)
    }

    fn nearest<'i>(&self, islands: impl Iterator<Item = &'i Vec<u32>>, to: Vec3) -> Option<&'i Vec<u32>> {
        let distance =
            |island: &Vec<u32>| island.iter().map(|&p| self.points[p as usize].distance(to)).fold(f32::MAX, f32::min);
        islands.map(|island| (distance(island), island)).min_by(|a, b| a.0.total_cmp(&b.0)).map(|nearest| nearest.1)
    }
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
