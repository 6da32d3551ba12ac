//! How large a model is, and what to call the place that a vertex is in.

use glam::Vec3;

use crate::check::Case;
use crate::rig::{AVERAGE_EYE_SPACING_MM, Face, Rig, Role};

pub(super) struct Places {
    /// A millimetre of an average head, in the lengths of the model's file. Without a face they are taken as metres.
    pub mm: f32,
    /// With each vertex's role, and its place in the head's space.
    face: Option<(Face, Vec<Role>, Vec<Vec3>)>,
}

impl Places {
    pub fn new(source: &Rig) -> Self {
        let case = Case::new(source);
        let rig = case.rig();
        let Some(face) = rig.face.clone().filter(|face| face.eye_spacing() > 0.0) else {
            return Self { mm: 1e-3, face: None };
        };
        let across = face.eyes[0].centre - face.eyes[1].centre;
        let spacing = rig.logic.to_scene().map_or(across, |to_scene| to_scene.transform_vector3(across)).length();
        let roles = face.parts.roles();
        Self { mm: spacing / AVERAGE_EYE_SPACING_MM, face: Some((face, roles, rig.model.positions.clone())) }
    }

    /// Such as `left cheek`. Without a face, it is the name of the vertex's mesh.
    pub fn name(&self, rig: &Rig, vertex: usize) -> String {
        let Some((face, roles, positions)) = &self.face else {
            let piece = rig.model.pieces.iter().find(|piece| piece.vertices.contains(&vertex));
            return piece.and_then(|piece| piece.names.first()).map_or("mesh".into(), |name| format!("mesh `{name}`"));
        };
        let at = positions[vertex];
        let side = if at.x > face.origin().x { "left" } else { "right" };
        match (roles[vertex], region(face, at)) {
            (Role::EyeLeft | Role::EyeRight, _) => format!("{side} eyeball"),
            (Role::TeethUpper, _) => "upper teeth".into(),
            (Role::TeethLower, _) => "lower teeth".into(),
            (Role::Lining, _) => "gums".into(),
            (Role::Tongue, _) => "tongue".into(),
            (_, (region, true)) => format!("{side} {region}"),
            (_, (region, false)) => region.into(),
        }
    }
}

/// The nearest feature, and whether there is one on each side.
fn region(face: &Face, at: Vec3) -> (&'static str, bool) {
    /// In eye spacings: what is further from every feature is not on the head.
    const FAR: f32 = 1.8;

    // In eye spacings from between the eyes, with both sides on the left.
    let local = |at: Vec3| {
        let at = (at - face.origin()) / face.eye_spacing();
        at.with_x(at.x.abs())
    };
    let landmark = |name: &str, usual: Vec3| face.landmarks.get(name).map_or(usual, |&at| local(at));
    let lid = landmark("lid_upper_left", Vec3::new(0.5, 0.05, 0.2));
    let lips = landmark("lip_upper", Vec3::new(0.0, -1.1, 0.45));
    let chin = landmark("chin", Vec3::new(0.0, -1.8, 0.3));
    let corner = landmark("mouth_corner_left", Vec3::new(0.4, -1.15, 0.3));
    let features = [
        ("lids", true, lid - Vec3::Y * 0.05),
        ("brow", true, lid + Vec3::new(-0.05, 0.33, 0.08)),
        ("forehead", false, Vec3::new(0.0, 0.9, lid.z)),
        ("nose", false, Vec3::new(0.0, 0.55 * lips.y, lips.z + 0.1)),
        ("nose", false, Vec3::new(0.0, 0.2 * lips.y, lips.z - 0.1)),
        ("nose", false, landmark("nose_wing_left", Vec3::new(0.25, 0.65 * lips.y, lips.z - 0.1))),
        ("cheek", true, Vec3::new(0.7, 0.6 * lips.y, lid.z - 0.05)),
        ("corner of the mouth", true, corner),
        ("lips", false, lips),
        ("chin", false, chin),
        ("side of the jaw", true, Vec3::new(0.8, lips.y - 0.2, -0.3)),
        ("side of the head", true, Vec3::new(1.2, -0.2, -1.1)),
        ("neck", false, chin + Vec3::new(0.3, -0.4, -1.0)),
        ("scalp", false, Vec3::new(0.0, 1.2, -1.4)),
    ];
    let distances = features.into_iter().map(|(name, is_paired, place)| (place.distance(local(at)), (name, is_paired)));
    distances.filter(|near| near.0 < FAR).min_by(|a, b| a.0.total_cmp(&b.0)).map_or(("body", false), |near| near.1)
}
