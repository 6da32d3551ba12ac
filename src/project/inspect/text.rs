//! A rig's facts as text: one small table for each kind of thing that it has.

use std::fmt::{self, Formatter};

use glam::Vec3;

use super::budget::{self, Budget};
use super::facts::{Facts, Limit};
use crate::rig::{Gaze, Pose};

/// Lists of bare names are wrapped to fit a terminal of this width.
const COLUMNS: usize = 100;

pub(super) fn write(f: &mut Formatter<'_>, facts: &Facts) -> fmt::Result {
    let mesh = &facts.mesh;
    let size = mesh.max - mesh.min;
    writeln!(f, "{}", facts.input)?;
    writeln!(
        f,
        "  {} vertices ({} in the source file), {} triangles",
        mesh.vertices, mesh.source_vertices, mesh.triangles
    )?;
    writeln!(f, "  {:.4} wide, {:.4} high, {:.4} deep", size.x, size.y, size.z)?;
    facts.budget.iter().try_for_each(|budget| write_budget(f, budget, facts.profile))?;

    let vertices = |count: usize| format!("{count} vertices");
    let pieces = mesh.pieces.iter().map(|piece| {
        let material = piece.material.as_ref().map_or("no material".into(), |name| format!("material `{name}`"));
        [material, vertices(piece.vertices), piece.names.join(", ")]
    });
    table(f, "pieces", pieces)?;
    table(f, "parts", facts.parts.iter().map(|(role, &count)| [role.to_string(), vertices(count as usize)]))?;
    table(f, "landmarks", facts.landmarks.iter().map(|(name, &at)| [name.clone(), point(at)]))?;
    let bones = facts.bones.iter().map(|bone| {
        let parent = bone.parent.as_ref().map(|parent| format!("under {parent}")).unwrap_or_default();
        [bone.name.clone(), point(bone.position), vertices(bone.vertices), parent]
    });
    table(f, "bones", bones)?;
    let targets =
        facts.targets.iter().map(|t| [t.name.clone(), vertices(t.vertices), format!("up to {:.4}", t.travel)]);
    table(f, "targets", targets)?;
    table(f, "controls", facts.controls.iter().map(|c| [c.name.clone(), format!("{:>2} to {}", c.min, c.max)]))?;
    table(f, "groups", facts.groups.iter().map(|(name, controls)| [name.clone(), controls.join(", ")]))?;
    table(f, "boxes", facts.boxes.iter().map(|b| [b.name.clone(), format!("{}, {}", b.x, b.y)]))?;
    let limits = facts.limits.iter().map(|limit| match limit {
        Limit::AtMost { control, at_most } => [control.clone(), format!("at most {at_most}")],
        Limit::Fade { control, faded_by, amount } => [control.clone(), format!("faded {amount} by {faded_by}")],
    });
    table(f, "limits", limits)?;
    names(f, "inputs", &Vec::from_iter(facts.inputs.keys().cloned()))?;
    names(f, "shapes", &facts.shapes)?;
    table(f, "correctives", facts.correctives.iter().map(|(name, on)| [name.clone(), format!("on {}", pose(on))]))?;
    table(f, "poses", facts.poses.iter().map(|(name, values)| [name.clone(), pose(values)]))?;
    names(f, "sheets", &facts.sheets)?;
    let blending = facts.blending.iter().map(|own| {
        [
            format!("{}={}", own.control, own.value),
            format!("{:.2} mm", own.mm),
            format!("{:.2} cm³ lost", own.volume_lost_cm3),
        ]
    });
    table(f, "linear blending, against dual quaternions", blending)?;
    heading(f, "verdict", facts.verdict.len())?;
    for caveat in &facts.verdict {
        writeln!(f, "  {}", printable(&caveat.message))?;
        caveat.notes().iter().chain(&caveat.help).try_for_each(|line| writeln!(f, "    {}", printable(line)))?;
    }
    Ok(())
}

fn write_budget(f: &mut Formatter<'_>, costs: &Budget, profile: &str) -> fmt::Result {
    let Budget { targets, joints, file_bytes, gpu_bytes, gpu, .. } = costs;
    writeln!(f, "\nbudget, in the `{profile}` profile")?;
    writeln!(
        f,
        "  {targets} targets on a mesh, {joints} joints in a skin, {} as a GLB",
        budget::size(*file_bytes as u64)
    )?;
    let [all, mesh_bytes, morphs, textures] = [*gpu_bytes, gpu.mesh, gpu.morphs, gpu.textures].map(budget::size);
    writeln!(f, "  {all} on a GPU: {mesh_bytes} of mesh, {morphs} of morphs, {textures} of textures")
}

fn table<const N: usize>(f: &mut Formatter<'_>, title: &str, rows: impl Iterator<Item = [String; N]>) -> fmt::Result {
    let rows: Vec<[String; N]> = rows.map(|row| row.map(|cell| printable(&cell))).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0).min(COLUMNS);
    let widths: [usize; N] = std::array::from_fn(width);
    heading(f, title, rows.len())?;
    for row in &rows {
        let line: String = row.iter().zip(widths).map(|(cell, width)| format!("  {cell:width$}")).collect();
        writeln!(f, "{}", line.trim_end())?;
    }
    Ok(())
}

fn names(f: &mut Formatter<'_>, title: &str, names: &[String]) -> fmt::Result {
    heading(f, title, names.len())?;
    let mut lines: Vec<String> = Vec::new();
    for name in names.iter().map(|name| format!("  {}", printable(name))) {
        match lines.last_mut().filter(|line| line.len() + name.len() <= COLUMNS) {
            Some(line) => line.push_str(&name),
            None => lines.push(name),
        }
    }
    lines.iter().try_for_each(|line| writeln!(f, "{line}"))
}

fn heading(f: &mut Formatter<'_>, title: &str, count: usize) -> fmt::Result {
    if count > 0 { writeln!(f, "\n{title} ({count})") } else { Ok(()) }
}

/// A name from a file, with nothing in it that a terminal would act on.
pub(in crate::project) fn printable(name: &str) -> String {
    name.replace(char::is_control, "\u{fffd}")
}

fn point(at: Vec3) -> String {
    format!("{:7.4} {:7.4} {:7.4}", at.x, at.y, at.z)
}

fn pose(pose: &Pose) -> String {
    let gaze = pose.gaze.map(|gaze| match gaze {
        Gaze::Angles { yaw, pitch } => format!("look {yaw},{pitch}"),
        Gaze::At(at) => format!("look at {},{},{}", at.x, at.y, at.z),
    });
    let words: Vec<String> = pose.controls.iter().map(|(name, value)| format!("{name}={value}")).chain(gaze).collect();
    if words.is_empty() { "rest".into() } else { words.join(" ") }
}
