//! Where a part that must be rigid should be. Beside that, a few millimetres of distortion can be seen.

use glam::Vec3;

use crate::check::{Finding, Rigid};
use crate::eval::{Inputs, Posed};
use crate::rig::{Rig, Role};

const PARTS: [Role; 4] = [Role::TeethUpper, Role::TeethLower, Role::EyeLeft, Role::EyeRight];

/// The part that a finding is about, and every vertex as that part's proper motion would move it.
pub(super) fn part(rig: &Rig, finding: &Finding, [rest, posed]: [&[Vec3]; 2]) -> Option<(Role, Vec<Vec3>)> {
    if !["cuts-arc", "teeth-deform", "eyeball-deforms"].contains(&finding.rule) {
        return None;
    }
    let (roles, at) = (rig.face.as_ref()?.parts.roles(), finding.mark?.at);
    let solid = (0..roles.len()).filter(|&vertex| PARTS.contains(&roles[vertex]));
    let role = roles[solid.clone().min_by(|&a, &b| posed[a].distance(at).total_cmp(&posed[b].distance(at)))?];
    let vertices: Vec<usize> = solid.filter(|&vertex| roles[vertex] == role).collect();
    let mut motion = Rigid::fit(&vertices, rest, posed);
    if finding.rule == "cuts-arc" {
        let controls = finding.inputs.controls.iter().map(|&value| if value == 0.0 { 0.0 } else { value.signum() });
        let end = Posed::new(rig, &Inputs { controls: controls.collect(), ..finding.inputs.clone() });
        let whole = Some(Rigid::fit(&vertices, rest, &end.positions)).filter(|whole| whole.degrees() > 0.0)?;
        motion = whole.part_way(motion.degrees() / whole.degrees());
    }
    Some((role, rest.iter().map(|&at| motion.apply(at)).collect()))
}
