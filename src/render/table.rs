//! Arranges the tiles of one rig, or of several, in rows and columns.

use indexmap::IndexMap;

use super::page::{Cell, Row, Style, Table};
use super::plan::{Tile, heading};
use crate::rig::{Sweep, Tiles};

/// Several rigs with more tiles than this are wrapped into blocks, each with a row for every rig.
const MOST_COLUMNS: usize = 20;

/// `tiles` has a list for each of the rigs with these `names`.
pub(super) fn arrange(sheet: &str, kind: &Tiles, names: &[&str], tiles: &[Vec<Tile>], style: &Style) -> Table {
    let (title, subtitle) = if let [name] = names { (*name, sheet) } else { (sheet, "") };
    let mut table = Table { title: title.into(), subtitle: subtitle.into(), headings: Vec::new(), rows: Vec::new() };
    match (tiles, kind) {
        ([_], Tiles::Grid { rows, columns, .. }) => grid(&mut table, rows, columns),
        ([tiles], Tiles::Between { .. }) if tiles.len() <= MOST_COLUMNS => list(&mut table, tiles, tiles.len()),
        ([tiles], _) => list(&mut table, tiles, style.best_columns(tiles.len())),
        _ => comparison(&mut table, names, tiles),
    }
    table
}

fn list(table: &mut Table, tiles: &[Tile], columns: usize) {
    for (index, tile) in tiles.iter().enumerate() {
        table.rows.resize_with(index / columns + 1, Row::default);
        table.rows[index / columns].cells.push(Cell { caption: Some(tile.label.clone()), tile: Some((0, index)) });
    }
}

fn grid(table: &mut Table, rows: &Sweep, columns: &Sweep) {
    let count = columns.values.len();
    table.headings = columns.values.iter().map(|&value| heading(columns, value)).collect();
    for (row, &value) in rows.values.iter().enumerate() {
        let cells = (0..count).map(|column| Cell { caption: None, tile: Some((0, row * count + column)) });
        table.rows.push(Row { heading: Some(heading(rows, value)), cells: cells.collect() });
    }
}

/// A row for each rig, and a column for each label that any of them has.
fn comparison(table: &mut Table, names: &[&str], tiles: &[Vec<Tile>]) {
    // A label that one rig has twice gets two columns, so the key counts its repeats.
    let mut columns: IndexMap<(&str, usize), Vec<Option<usize>>> = IndexMap::new();
    for (rig, tiles) in tiles.iter().enumerate() {
        for (index, tile) in tiles.iter().enumerate() {
            let repeats = tiles[..index].iter().filter(|earlier| earlier.label == tile.label).count();
            columns.entry((&tile.label, repeats)).or_insert_with(|| vec![None; names.len()])[rig] = Some(index);
        }
    }
    let columns: Vec<_> = columns.into_iter().collect();
    let blocks = columns.len().div_ceil(MOST_COLUMNS);
    if blocks == 1 {
        table.headings = columns.iter().map(|((label, _), _)| label.to_string()).collect();
    }
    for block in columns.chunks(columns.len().div_ceil(blocks)) {
        for (rig, name) in names.iter().enumerate() {
            let cells = block.iter().map(|((label, _), tiles)| Cell {
                caption: (blocks > 1).then(|| label.to_string()),
                tile: tiles[rig].map(|tile| (rig, tile)),
            });
            table.rows.push(Row { heading: Some(name.to_string()), cells: cells.collect() });
        }
    }
}
