//! The anatomy of a built rig, traced again from what the rig remembers.

use glam::Vec3;
use rayon::prelude::*;

use crate::anatomy::{Aperture, Eyeball, Features, Head, Opening, Seal};
use crate::eval::{Inputs, Posed};
use crate::mesh::Weld;
use crate::rig::{AVERAGE_EYE_SPACING_MM, Face, Rig, Rim, Role};

/// Left, then right.
pub(super) const SIDES: [&str; 2] = ["left", "right"];

pub(crate) struct Subject<'a> {
    pub rig: &'a Rig,
    pub face: &'a Face,
    /// In the rest pose.
    pub head: Head,
    pub lids: [Opening; 2],
    pub mouth: Opening,
    /// A millimetre of an average head, in this head's lengths.
    pub mm: f32,
    /// For each triangle of the weld, whether it is see-through.
    clear: Vec<bool>,
}

impl<'a> Subject<'a> {
    /// The error says why no rule can run.
    pub fn new(rig: &'a Rig) -> Result<Self, String> {
        let face = rig.face.as_ref().ok_or("the model has no eyes, lids or lips that rigsmith knows of")?;
        let weld = Weld::new(&rig.model);
        let points = weld.gather(&Posed::new(rig, &Inputs::rest(&rig.logic)).positions);
        let roles = weld.gather(&face.parts.roles());
        let head = Head::new(weld, points, roles, face.origin().x);
        let trace = |(rim, aperture): (&Option<Rim>, Aperture)| {
            let Some(rim) = rim else {
                return Opening::sealed(&head.skin, &aperture.guide(&face.landmarks)?, Seal::Joined);
            };
            let chains: [Vec<u32>; 2] =
                [&rim.upper, &rim.lower].map(|chain| chain.iter().map(|&v| head.weld.point_of[v as usize]).collect());
            let on_skin = chains.iter().flatten().all(|&point| head.skin.has(point as usize));
            on_skin.then(|| Opening::new(&head.skin, chains).ok())?
        };
        let openings: Vec<_> = [
            (&face.eyes[0].lids, Aperture::Eye(0)),
            (&face.eyes[1].lids, Aperture::Eye(1)),
            (&face.lips, Aperture::Mouth),
        ]
        .into_par_iter()
        .map(trace)
        .collect();
        let Ok([Some(left), Some(right), Some(mouth)]) = <[_; 3]>::try_from(openings) else {
            return Err("the edges of the lids and lips are missing from the rig, or do not fit its mesh".into());
        };
        let clear = head.weld.piece_of.iter().map(|&p| rig.model.is_clear(&rig.model.pieces[p as usize])).collect();
        let mm = face.eye_spacing() / AVERAGE_EYE_SPACING_MM;
        Ok(Self { rig, face, head, lids: [left, right], mouth, mm, clear })
    }

    /// The error says why the mouth or an eye does not open, in the words of the rig's verdict.
    pub fn opens(&self, aperture: Aperture) -> Result<(), String> {
        let opening = if let Aperture::Eye(side) = aperture { &self.lids[side] } else { &self.mouth };
        let [.., edge] = aperture.landmarks();
        let caveat = self.rig.logic.caveats.iter().find(|caveat| caveat.about.contains(&edge));
        let why = || caveat.map_or(format!("there is no edge at `{edge}`"), |caveat| caveat.message.clone());
        if opening.is_sealed() { Err(why()) } else { Ok(()) }
    }

    /// The head as the build knew it.
    pub fn into_head(self) -> Head {
        let Self { mut head, face, lids, mouth, .. } = self;
        let eyes = [0, 1].map(|side| {
            let (eye, roles) = (&face.eyes[side], head.roles.iter());
            let ball = head.points().iter().zip(roles).filter(|(_, role)| **role == Role::EYES[side]);
            Eyeball::around(eye.centre, eye.radius, ball.map(|(&at, _)| at))
        });
        (head.landmarks, head.spacing) = (face.landmarks.clone(), face.eye_spacing());
        head.features = Some(Features { eyes, lids, mouth });
        head
    }

    pub fn points(&self) -> &[Vec3] {
        self.head.points()
    }

    /// The triangles that are not see-through, and whose corners are all `wanted`.
    pub fn opaque(&self, wanted: impl Fn(usize) -> bool) -> Vec<[u32; 3]> {
        let triangles = self.head.weld.triangles.iter().zip(&self.clear);
        triangles.filter(|(t, clear)| !**clear && t.iter().all(|&p| wanted(p as usize))).map(|(t, _)| *t).collect()
    }

    /// The skin, outer or not, that has a corner in a `wanted` place.
    pub fn skin(&self, wanted: impl Fn(Vec3) -> bool) -> Vec<[u32; 3]> {
        let mut triangles = self.opaque(|point| self.head.roles[point] == Role::Skin);
        triangles.retain(|triangle| triangle.iter().any(|&point| wanted(self.points()[point as usize])));
        triangles
    }

    /// Whether a triangle of skin is on the outside, and not the lining of the mouth or of a socket.
    pub fn is_outer(&self, triangle: &[u32; 3]) -> bool {
        let lines = |opening: &Opening| triangle.iter().any(|&point| opening.inside[point as usize]);
        !(lines(&self.mouth) || self.lids.iter().any(lines))
    }

    /// What can be seen of an eyeball, and the skin up to `around_mm` beyond it as seen from the front. The error
    /// says that there is no eyeball.
    pub fn eye(&self, side: usize, around_mm: f32) -> Result<[Vec<[u32; 3]>; 2], String> {
        /// The brow and the cheek hide the eye from above and below, so the further forward the more is taken.
        const SLOPE: f32 = 0.3;

        let eye = &self.face.eyes[side];
        let ball = self.opaque(|point| self.head.roles[point] == Role::EYES[side]);
        if ball.is_empty() {
            return Err(format!("the mesh has no {} eyeball", SIDES[side]));
        }
        let reach = eye.radius + around_mm * self.mm;
        let is_near = |by: Vec3| by.z > -eye.radius && by.x.abs() < reach && by.y.abs() < reach + SLOPE * by.z.max(0.0);
        Ok([ball, self.skin(|at| is_near(at - eye.centre))])
    }
}
