//! Turns the name of a sheet into its tiles: what each is called, and the pose and heat that it shows.

use crate::diag::{Diagnostic, Result};
use crate::eval::{Inputs, Posed, REST};
use crate::rig::{AVERAGE_EYE_SPACING_MM, Limit, Logic, Pose, Rig, Shading, Sheet, Sweep, Tiles, View};

pub(super) const BUILT_IN: [&str; 5] = ["poses", "shapes", "controls", "weights", "travel"];
/// More than anyone can look at. It is checked before the tiles of a grid or a blend are made.
const MOST_TILES: usize = 4096;

pub(super) struct Tile {
    pub label: String,
    pub inputs: Inputs,
    pub heat: Option<Heat>,
}

pub(super) enum Heat {
    Weights {
        bone: usize,
    },
    /// From the tile's pose with its forced signal at 0, to the same with it at 1.
    Travel,
}

impl Heat {
    /// A value from 0 to 1 for each vertex, and what 1 stands for.
    pub fn measure(&self, rig: &Rig, inputs: &Inputs, posed: &Posed) -> (Vec<f32>, String) {
        /// Less travel than this is rounding error, which must not be stretched over the whole colour map.
        const LEAST_MM: f32 = 0.01;

        if let Self::Weights { bone } = *self {
            return (rig.influences.iter().map(|influences| influences.weight_of(bone)).collect(), "1".into());
        }
        let mut without = Posed::default();
        let forced = inputs.forced.iter().map(|&(signal, _)| (signal, 0.0)).collect();
        without.update_positions(rig, &Inputs { forced, ..inputs.clone() });
        let spacing = rig.face.as_ref().map(|face| face.eye_spacing()).filter(|&spacing| spacing > 0.0);
        let to_mm = spacing.map_or(1000.0, |spacing| AVERAGE_EYE_SPACING_MM / spacing);
        let travel: Vec<f32> =
            posed.positions.iter().zip(&without.positions).map(|(a, b)| a.distance(*b) * to_mm).collect();
        // Clear pieces are not drawn, so they must not set the scale.
        let drawn = rig.model.pieces.iter().filter(|piece| !rig.model.is_clear(piece));
        let most = drawn.flat_map(|piece| &travel[piece.vertices.clone()]).copied().fold(LEAST_MM, f32::max);
        let decimals = if most < 1.0 { 2 } else { 1 };
        (travel.iter().map(|mm| mm / most).collect(), format!("{most:.decimals$} mm"))
    }
}

pub(super) fn built_in(name: &str) -> Option<Sheet> {
    let tiles = match name {
        "poses" => Tiles::Poses(Vec::new()),
        "shapes" => Tiles::Shapes(Vec::new()),
        "controls" => Tiles::Controls(Vec::new()),
        "weights" => Tiles::Weights(Vec::new()),
        "travel" => Tiles::Travel(Vec::new()),
        _ => return None,
    };
    Some(Sheet { tiles, views: vec![View::Front], shading: Shading::Material })
}

/// Each tile, or why this rig cannot show it. A grid's tiles come row by row.
pub(super) fn tiles(rig: &Rig, tiles: &Tiles) -> Result<Vec<Result<Tile, Diagnostic>>> {
    let logic = &rig.logic;
    let shape_names = || logic.shapes.iter().map(|shape| shape.name.clone());
    Ok(match tiles {
        Tiles::Poses(names) => {
            let all = [REST].into_iter().chain(logic.poses.keys().map(String::as_str).filter(|&name| name != REST));
            or_all(names, all.map(String::from))
                .into_iter()
                .map(|name| Ok(plain(Inputs::named(logic, &name)?, name)))
                .collect()
        }
        Tiles::Shapes(names) => or_all(names, shape_names()).iter().map(|name| shape(logic, name, None)).collect(),
        Tiles::Travel(names) => {
            or_all(names, shape_names()).iter().map(|name| shape(logic, name, Some(Heat::Travel))).collect()
        }
        Tiles::Controls(names) => {
            let all = logic.controls.iter().map(|control| control.name.clone());
            or_all(names, all).iter().flat_map(|name| control_ends(logic, name)).collect()
        }
        Tiles::Weights(names) => {
            let mut is_used = vec![false; rig.bones.len()];
            rig.influences.iter().flat_map(|i| i.iter()).for_each(|(bone, _)| is_used[bone] = true);
            let used = (0..rig.bones.len()).filter(|&bone| is_used[bone]).map(Ok);
            let named = names.iter().map(|name| {
                let known = || rig.bones.iter().map(|bone| &bone.name);
                known().position(|known| known == name).ok_or_else(|| Diagnostic::unknown("bone", name, known()))
            });
            let bones: Vec<_> = if names.is_empty() { used.collect() } else { named.collect() };
            let tile = |bone: usize| Tile {
                heat: Some(Heat::Weights { bone }),
                ..plain(Inputs::rest(logic), rig.bones[bone].name.clone())
            };
            bones.into_iter().map(|bone| bone.map(tile)).collect()
        }
        Tiles::Grid { rows, columns, on } => {
            check_count(rows.values.len().saturating_mul(columns.values.len()))?;
            let pairs = rows.values.iter().flat_map(|&row| columns.values.iter().map(move |&column| (row, column)));
            pairs.map(|(row, column)| crossing(logic, on, [(rows, row), (columns, column)])).collect()
        }
        Tiles::Between { from, to, steps } => {
            check_count(*steps)?;
            let last = (*steps).max(2) - 1;
            (0..=last).map(|step| between(rig, from, to, step as f32 / last as f32)).collect()
        }
    })
}

/// The heading of one row or column of a grid.
pub(super) fn heading(sweep: &Sweep, value: f32) -> String {
    format!("{} = {}", sweep.control, number(value))
}

fn number(value: f32) -> String {
    // Adding zero turns -0.0 into 0.0.
    ((value * 1000.0).round() / 1000.0 + 0.0).to_string().replace('-', "\u{2212}")
}

fn check_count(count: usize) -> Result<()> {
    if count > MOST_TILES {
        return Err(Diagnostic::error(format!("a sheet cannot have {count} tiles"))
            .help(format!("the most is {MOST_TILES}"))
            .into());
    }
    Ok(())
}

fn or_all(names: &[String], all: impl Iterator<Item = String>) -> Vec<String> {
    if names.is_empty() { all.collect() } else { names.to_vec() }
}

pub(super) fn plain(inputs: Inputs, label: String) -> Tile {
    Tile { label, inputs, heat: None }
}

fn shape(logic: &Logic, name: &str, heat: Option<Heat>) -> Result<Tile, Diagnostic> {
    let shape = logic.shapes.iter().find(|shape| shape.name == name);
    let shape = shape.ok_or_else(|| Diagnostic::unknown("shape", name, logic.shapes.iter().map(|s| &s.name)))?;
    let inputs = Inputs { forced: vec![(shape.signal, 1.0)], ..Inputs::of(logic, &shape.on)? };
    Ok(Tile { label: name.into(), inputs, heat })
}

/// A tile for each end of the travel of a control, a group or both axes of a box.
fn control_ends(logic: &Logic, name: &str) -> Vec<Result<Tile, Diagnostic>> {
    if let Some(found) = logic.boxes.iter().find(|b| b.name == name && logic.controls_named(name).is_err()) {
        let axes = [found.x, found.y].map(|axis| &logic.controls[axis].name);
        return axes.into_iter().flat_map(|axis| control_ends(logic, axis)).collect();
    }
    if let Err(unknown) = logic.controls_named(name) {
        return vec![Err(unknown)];
    }
    let ends: Vec<f32> = [-1.0, 1.0].into_iter().filter(|&end| logic.controls_taking(name, end).is_ok()).collect();
    let tile = |&end: &f32| {
        let mut inputs = Inputs::rest(logic);
        inputs.set(logic, name, end)?;
        let mut label = if ends == [1.0] { name.into() } else { format!("{name} = {}", number(end)) };
        // A control that another holds back would show nothing by itself.
        for limit in &logic.limits {
            if let Limit::AtMost { control, by } = *limit
                && inputs.controls[control] != 0.0
                && inputs.controls[by] == 0.0
            {
                inputs.controls[by] = logic.controls[by].max;
                label = format!("{label}, with {}", logic.controls[by].name);
            }
        }
        // Nor would the X of a box that only fades one side of its Y.
        for found in logic.boxes.iter().filter(|found| logic.controls[found.x].name == name) {
            if logic.only_fades(found) {
                inputs.controls[found.y] = logic.controls[found.y].max;
                label = format!("{label}, with {}", logic.controls[found.y].name);
            }
        }
        Ok(plain(inputs, label))
    };
    ends.iter().map(tile).collect()
}

fn crossing(logic: &Logic, on: &Pose, settings: [(&Sweep, f32); 2]) -> Result<Tile, Diagnostic> {
    let mut inputs = Inputs::of(logic, on)?;
    for (sweep, value) in settings {
        inputs.set(logic, &sweep.control, value)?;
    }
    Ok(plain(inputs, settings.map(|(sweep, value)| heading(sweep, value)).join(", ")))
}

fn between(rig: &Rig, from: &str, to: &str, share: f32) -> Result<Tile, Diagnostic> {
    let (start, end) = (Inputs::named(&rig.logic, from)?, Inputs::named(&rig.logic, to)?);
    let percent = format!("{:.0}%", share * 100.0);
    let label = match share {
        0.0 => format!("{percent} \u{b7} {from}"),
        1.0 => format!("{percent} \u{b7} {to}"),
        _ => percent,
    };
    Ok(plain(start.towards(rig, &end, share), label))
}
