//! Adds up what a scene would decode to, so that one past a limit is refused before any of it is allocated.
//!
//! An accessor needs no bytes behind it, and nodes, primitives and targets may all share one, so a small file can ask
//! for endless work. Wrong indices count for nothing here: the reading itself names them.

use std::collections::HashSet;

use super::accessor::{Decoder, MOST_DECODED_NUMBERS};
use super::primitive::TRIANGLES;
use super::scene::Tree;
use super::schema::{Accessor, Document, Mesh};
use crate::import::{Cause, MOST_PIECES, MOST_TRIANGLES, MOST_VERTICES};

/// A forest of instances, or a mesh of 60 materials with one vertex list, takes each number that often.
const MOST_NUMBERS_PER_BYTE: f64 = 16.0;
/// Any file may take this many, however few it holds.
const FREE_NUMBERS: f64 = (1 << 25) as f64;
/// A thousand targets on each of 256 meshes.
const MOST_SLOTS: usize = 1 << 18;

/// In floats, which no claim can overflow.
#[derive(Clone, Copy, Default)]
struct Size {
    vertices: f64,
    triangles: f64,
    pieces: f64,
    /// Morph targets, mesh by mesh.
    slots: f64,
    /// All that are gone through, and of those the ones that the file has data for.
    numbers: f64,
    stored: f64,
}

pub(super) fn check(decoder: &Decoder, tree: &Tree) -> Result<(), Cause> {
    let document = decoder.document;
    let sizes: Vec<Size> = document.meshes.iter().map(|mesh| Size::of(mesh, document)).collect();
    let shown = || tree.shown.iter().filter_map(|&node| sizes.get(document.nodes[node].mesh?));
    let within = |what: &str, part: fn(&Size) -> f64, most: f64| match shown().map(part).sum::<f64>() {
        total if total > most => Err(format!("its scene has {total} {what}, and the limit is {most}")),
        _ => Ok(()),
    };
    within("vertices", |size| size.vertices, MOST_VERTICES as f64)?;
    within("triangles", |size| size.triangles, MOST_TRIANGLES as f64)?;
    within("primitives", |size| size.pieces, MOST_PIECES as f64)?;
    within("morph targets, counted mesh by mesh", |size| size.slots, MOST_SLOTS as f64)?;
    within("numbers", |size| size.numbers, MOST_DECODED_NUMBERS as f64)?;
    let most = FREE_NUMBERS + MOST_NUMBERS_PER_BYTE * decoder.stored_bytes() as f64;
    within("numbers, by using the same data over and over", |size| size.stored, most)
}

impl Size {
    fn of(mesh: &Mesh, document: &Document) -> Self {
        let accessor = |index: Option<&usize>| document.accessors.get(*index?);
        let (mut size, mut lists) = (Self { pieces: mesh.primitives.len() as f64, ..Self::default() }, HashSet::new());
        for primitive in &mesh.primitives {
            size.slots = size.slots.max(primitive.targets.len() as f64);
            let positions = primitive.attributes.get("POSITION");
            let Some(count) = accessor(positions).map(|own| own.count as f64) else { continue };
            size.vertices += if lists.insert(positions) { count } else { 0.0 };
            let corners = accessor(primitive.indices.as_ref()).map_or(count, |own| own.count as f64);
            size.triangles +=
                if primitive.mode.unwrap_or(TRIANGLES) > TRIANGLES { corners } else { (corners / 3.0).floor() };
            // Most elements have three numbers.
            for attributes in primitive.targets.iter().chain([&primitive.attributes]) {
                size.numbers += 3.0 * count * attributes.len().max(1) as f64;
                let elements = attributes.values().filter_map(|index| accessor(Some(index))).map(Accessor::stored);
                size.stored += 3.0 * elements.map(|stored| (stored as f64).min(count)).sum::<f64>();
            }
        }
        size
    }
}
