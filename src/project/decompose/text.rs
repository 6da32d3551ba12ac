//! The account of a decomposition as text.

use std::fmt::{self, Formatter};

use glam::Vec3;

use super::account::{Account, Shape};
use crate::project::inspect::printable;

pub(super) fn write(f: &mut Formatter<'_>, account: &Account) -> fmt::Result {
    let point = |at: Vec3| format!("x = {:.1}, y = {:.1}, z = {:.1} mm", at.x, at.y, at.z).replace("-0.0", "0.0");
    if let Some(jaw) = &account.jaw {
        writeln!(f, "jaw: hinge at {}", point(jaw.hinge_mm))?;
        for motion in &jaw.motions {
            let (name, slide) = (printable(&motion.shape), motion.slide_mm.length());
            writeln!(f, "  {name} turns it {:.1} degrees, and slides it {slide:.1} mm", motion.degrees)?;
        }
    }
    if let Some([left, right]) = account.eye_pivots_mm {
        writeln!(f, "eyes: pivots at {}, and at {}", point(left), point(right))?;
    }
    shapes(f, &account.shapes)?;
    let (ends, mixes) = (&account.error_mm, &account.combined);
    writeln!(f, "error at the shapes' ends: {:.3} mm mean, {:.3} mm at worst", ends.mean(), ends.max())?;
    if mixes.poses > 0 {
        let (mean, max) = (mixes.error_mm.mean(), mixes.error_mm.max());
        let what = if account.profile == "bones" {
            "error"
        } else {
            "change, from arcs and from shapes that turn with the jaw,"
        };
        writeln!(f, "{what} in {} combined poses: {mean:.3} mm mean, {max:.3} mm at worst", mixes.poses)?;
        let pose = mixes.worst_pose.iter().map(|(name, value)| format!(" {}={value}", printable(name)));
        writeln!(f, "  the worst:{}", pose.collect::<String>())?;
    }
    let megabytes = |bytes: u64| format!("{:.2} MB", bytes as f64 / 1e6);
    let (targets, bytes) = (&account.targets, &account.bytes);
    let was = bytes.before.map(|before| format!(", from {}", megabytes(before))).unwrap_or_default();
    writeln!(
        f,
        "{} bones; {} targets, from {}; {}{was}",
        account.bones,
        targets.after,
        targets.before.unwrap_or(0),
        megabytes(bytes.after)
    )
}

fn shapes(f: &mut Formatter<'_>, shapes: &[Shape]) -> fmt::Result {
    let is_changed = |shape: &&Shape| shape.bone_share > 0.0005 || shape.bytes_saved != 0 || shape.gains_eye_bones;
    let name = |shape: &Shape| printable(&shape.name) + if shape.value < 0.0 { "=-1" } else { "" };
    let width = shapes.iter().filter(is_changed).map(|shape| name(shape).chars().count()).fold(5, usize::max);
    writeln!(f, "\n{:width$}   bones  residual mm  mean error  worst error  bytes saved", "shape")?;
    for shape in shapes.iter().filter(is_changed) {
        let Shape { bone_share, residual_mm, error_mm, bytes_saved, .. } = shape;
        let (share, mean, max) = (100.0 * bone_share, error_mm.mean(), error_mm.max());
        let eyes = if shape.gains_eye_bones { "  gains an eye bone" } else { "" };
        writeln!(
            f,
            "{:width$}  {share:5.1}%  {residual_mm:11.2}  {mean:10.3}  {max:11.3}  {bytes_saved:11}{eyes}",
            name(shape)
        )?;
    }
    match shapes.len() - shapes.iter().filter(is_changed).count() {
        0 => writeln!(f),
        count => writeln!(f, "{count} more stay as they are\n"),
    }
}
