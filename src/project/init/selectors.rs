//! The plainest value of `[parts]` that picks just the vertices of a part.

use std::collections::HashMap;

use glam::Vec3;
use indexmap::IndexSet;

use super::text::quoted;
use crate::build::Survey;
use crate::mesh::Piece;

/// More tables than this make a line that nobody would edit.
const MOST_TABLES: usize = 4;

pub(super) struct Selector {
    pub value: String,
    /// Whether it goes by names alone, and so outlasts a change to the mesh.
    pub is_by_name: bool,
}

/// What a piece answers to.
type Names<'a> = &'a dyn Fn(&Piece) -> Vec<String>;

/// `needed` has an entry for each vertex. `position` writes a point of the head's space in that of the file.
pub(super) fn select(survey: &Survey, needed: &[bool], position: impl Fn(Vec3) -> String) -> Option<Selector> {
    let (model, weld) = (&survey.model, &survey.head.weld);
    // A stray vertex takes no role from a rig, so it may be picked or not.
    let wanted = &Vec::from_iter(needed.iter().zip(&weld.point_of).map(|(&own, &p)| own || weld.is_stray(p as usize)));
    let material = |piece: &Piece| piece.material.iter().map(|&m| model.materials[m].name.clone()).collect();
    let by = |order: [(&str, Names); 2]| {
        let mut left = needed.to_vec();
        let tables =
            order.into_iter().filter_map(|(key, names)| by_names(&model.pieces, key, names, wanted, &mut left));
        (tables.collect::<Vec<_>>(), left)
    };
    let (name, material): (Names, _) = (&|piece| piece.names.clone(), &material);
    let tries = [by([("name", name), ("material", material)]), by([("material", material), ("name", name)])];
    let (mut tables, left) = tries.into_iter().min_by_key(|(tables, _)| tables.concat().len())?;
    let is_by_name = !left.contains(&true);
    if !is_by_name {
        tables.extend(by_place(survey, wanted, &left, position).or_else(|| by_numbers(survey, wanted, &left))?);
    }
    let value = if let [only] = &tables[..] { only.clone() } else { format!("[{}]", tables.join(", ")) };
    Some(Selector { value, is_by_name })
}

/// A table of the names all of whose pieces are wanted. What they pick is taken from what is `left`.
fn by_names(
    pieces: &[Piece],
    key: &str,
    names_of: &dyn Fn(&Piece) -> Vec<String>,
    wanted: &[bool],
    left: &mut [bool],
) -> Option<String> {
    let mut named: HashMap<String, Vec<&Piece>> = HashMap::new();
    pieces
        .iter()
        .for_each(|piece| names_of(piece).into_iter().for_each(|name| named.entry(name).or_default().push(piece)));
    let mut chosen = Vec::new();
    // A `*` in a name would be read as a pattern.
    for name in
        pieces.iter().flat_map(names_of).collect::<IndexSet<_>>().iter().filter(|n| !n.is_empty() && !n.contains('*'))
    {
        let vertices = || named[name].iter().flat_map(|piece| piece.vertices.clone());
        if vertices().all(|vertex| wanted[vertex]) && vertices().any(|vertex| left[vertex]) {
            vertices().for_each(|vertex| left[vertex] = false);
            chosen.push(quoted(name));
        }
    }
    match &chosen[..] {
        [] => None,
        [only] => Some(format!("{{ {key} = {only} }}")),
        all => Some(format!("{{ {key} = [{}] }}", all.join(", "))),
    }
}

/// A `near` for each connected piece, if they are few and whole.
fn by_place(survey: &Survey, wanted: &[bool], left: &[bool], position: impl Fn(Vec3) -> String) -> Option<Vec<String>> {
    /// So many points of a piece are tried, for the one that is furthest from all other pieces.
    const TRIED: usize = 16;

    let (head, weld) = (&survey.head, &survey.head.weld);
    let (wanted, left, islands) = (weld.gather(wanted), weld.gather(left), weld.islands());
    let chosen: Vec<&Vec<u32>> = islands.iter().filter(|island| island.iter().any(|&p| left[p as usize])).collect();
    if chosen.len() > MOST_TABLES || chosen.iter().copied().flatten().any(|&point| !wanted[point as usize]) {
        return None;
    }
    let table = |island: &Vec<u32>| {
        let others = || islands.iter().filter(|other| other[0] != island[0]).flatten();
        let room = |at: Vec3| others().map(|&p| head.points()[p as usize].distance(at)).fold(f32::MAX, f32::min);
        let places = island.iter().step_by(island.len().div_ceil(TRIED)).map(|&point| head.points()[point as usize]);
        let (room, at) = places.map(|at| (room(at), at)).max_by(|a, b| a.0.total_cmp(&b.0))?;
        // Written positions are rounded to well within this.
        (room > 0.004 * head.spacing).then(|| format!("{{ near = {} }}", position(at)))
    };
    chosen.into_iter().map(table).collect()
}

/// A `vertices` for each run of the file's numbers, if they are few.
fn by_numbers(survey: &Survey, wanted: &[bool], left: &[bool]) -> Option<Vec<String>> {
    let numbers = survey.model.source_vertex.iter().zip(wanted.iter().zip(left));
    let mut numbers: Vec<(u32, bool, bool)> =
        numbers.map(|(&number, (&wanted, &left))| (number, wanted, left)).collect();
    numbers.sort_unstable();
    let runs = numbers.chunk_by(|a, b| a.1 == b.1).filter(|run| run.iter().any(|entry| entry.2));
    let tables: Vec<String> =
        runs.map(|run| format!("{{ vertices = [{}, {}] }}", run[0].0, run[run.len() - 1].0)).collect();
    (tables.len() <= MOST_TABLES).then_some(tables)
}
