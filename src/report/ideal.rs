//! Where a part that must be rigid should be. Beside that, a few millimetres of distortion can be seen.

use glam::Vec3;

use crate::check::Finding;
use crate::eval::{Inputs, Posed};
use crate::numeric::Rigid;
use crate::render::Shot;
use crate::rig::{AVERAGE_EYE_SPACING_MM, Rig, Role};

const PARTS: [Role; 4] = [Role::TeethUpper, Role::TeethLower, Role::EyeLeft, Role::EyeRight];

/// Wide enough for a tooth and its neighbours.
const RADIUS_MM: f32 = 9.0;
/// A plane through an outermost vertex would only graze the part, and one through the middle would pass between the
/// incisors. It keeps this far from both.
const INWARD_MM: f32 = 2.0;

pub(super) struct Ideal {
    /// The part that a finding is about, and every vertex as that part's proper motion would move it.
    pub part: (Role, Vec<Vec3>),
    /// Where the part is furthest from that, in the plane that the jaw turns in.
    pub shot: Shot,
}

pub(super) fn part(rig: &Rig, finding: &Finding, [rest, posed]: [&[Vec3]; 2]) -> Option<Ideal> {
    if !["cuts-arc", "teeth-deform", "eyeball-deforms"].contains(&finding.rule) || rest == posed {
        return None;
    }
    let face = rig.face.as_ref()?;
    let (roles, at) = (face.parts.roles(), finding.mark?.at);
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
    let wanted: Vec<Vec3> = rest.iter().map(|&at| motion.apply(at)).collect();
    let off = |vertex: usize| posed[vertex].distance(wanted[vertex]);
    let worst = vertices.iter().copied().max_by(|&a, &b| off(a).total_cmp(&off(b)))?;
    let mm = face.eye_spacing() / AVERAGE_EYE_SPACING_MM;
    let middle = vertices.iter().map(|&vertex| posed[vertex].x).sum::<f32>() / vertices.len() as f32;
    let (aside, inward) = (posed[worst].x - middle, INWARD_MM * mm);
    let at = posed[worst].with_x(middle + (aside.abs() - inward).max(inward).copysign(aside));
    Some(Ideal { part: (role, wanted), shot: Shot { at, view: Vec3::Z, radius: RADIUS_MM * mm } })
}
