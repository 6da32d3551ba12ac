//! Parts, landmarks, and the edges of the lids and lips.
//!
//! Everything here is per point of the welded surface, in metres, with X to the character's left, Y up and Z forward.

mod aperture;
mod cover;
mod eyeball;
mod find;
mod followers;
mod frame;
mod guide;
mod lips;
mod opening;
mod rim;
mod sealed;
mod teeth;
mod walls;
mod way_in;

use glam::Vec3;
use indexmap::IndexMap;
use rayon::prelude::*;

pub(crate) use aperture::Aperture;
pub(crate) use cover::Cover;
pub(crate) use eyeball::Eyeball;
pub(crate) use find::{Clues, Found, Scene, Stated, find_face, sort_parts};
pub(crate) use followers::{Root, bind_followers};
pub(crate) use frame::{find_axes, find_unit};
pub(crate) use guide::Guide;
pub(crate) use lips::{LipSection, Lips};
pub(crate) use opening::{Opening, Profile, STATIONS};
pub(crate) use sealed::Seal;
pub(crate) use teeth::sort_teeth;
pub(crate) use walls::{Wall, thin_walls};

use crate::diag::{Error, Result};
use crate::mesh::{Nearest, Surface, Weld, is_inside_out};
use crate::rig::{AVERAGE_EYE_SPACING_MM, Role};

/// The landmarks that every face has one of, and those that it has a left and a right one of.
pub(crate) const SINGLE_LANDMARKS: [&str; 4] = ["lip_upper", "lip_lower", "chin", "jaw_hinge"];
pub(crate) const PAIRED_LANDMARKS: [&str; 5] = ["eye_inner", "eye_outer", "lid_upper", "lid_lower", "mouth_corner"];

/// The pair of landmarks that the eyeballs give, if the rig does not.
pub(crate) const EYE_CENTRE: &str = "eye_centre";

pub(crate) struct Head {
    pub weld: Weld,
    pub roles: Vec<Role>,
    /// All the points, with the skin's triangles.
    pub skin: Surface,
    pub landmarks: IndexMap<String, Vec3>,
    /// The X of the plane between left and right.
    pub midline: f32,
    /// Between the centres of the eyes, or an average adult's if there are none.
    pub spacing: f32,
    pub features: Option<Features>,
    /// The landmarks that the rig places or nudges. One of them that is off its edge is the rig's mistake.
    pub stated: Vec<String>,
    pub doubts: Vec<Doubt>,
    /// Whether the skin faces inward in the model. In `weld` and `skin` it never does.
    pub is_inside_out: bool,
}

/// Something that was found, but not surely.
#[derive(Clone, Debug)]
pub(crate) struct Doubt {
    /// A landmark, or a key of `[parts]` or `[mesh]`.
    pub about: String,
    pub why: String,
}

pub(crate) struct Features {
    /// Left, then right.
    pub eyes: [Eyeball; 2],
    pub lids: [Opening; 2],
    pub mouth: Opening,
}

impl Head {
    /// A head with no landmarks or features yet.
    pub fn new(mut weld: Weld, points: Vec<Vec3>, mut roles: Vec<Role>, midline: f32) -> Self {
        for stray in &weld.strays {
            roles[stray.point as usize] = stray.along.map_or(Role::Rigid, |[from, _]| roles[from as usize]);
        }
        let is_inside_out = is_inside_out(&points, &triangles_of(&weld, &roles, |role| role == Role::Skin));
        if is_inside_out {
            weld.turn_outward(&points);
        }
        let skin = Surface::new(points, triangles_of(&weld, &roles, |role| role == Role::Skin));
        let spacing = AVERAGE_EYE_SPACING_MM / 1000.0;
        let (landmarks, stated, doubts) = Default::default();
        Self { weld, roles, skin, landmarks, midline, spacing, features: None, stated, doubts, is_inside_out }
    }

    pub fn points(&self) -> &[Vec3] {
        &self.skin.points
    }

    /// The triangles whose corners all have a `wanted` role.
    pub fn triangles(&self, wanted: impl Fn(Role) -> bool) -> Vec<[u32; 3]> {
        triangles_of(&self.weld, &self.roles, wanted)
    }

    pub fn mirrored(&self, point: Vec3) -> Vec3 {
        point.with_x(2.0 * self.midline - point.x)
    }

    /// Whether a point is skin that can be seen, and not the lining of the mouth or of an eye's socket.
    pub fn is_outer_skin(&self, point: usize) -> bool {
        let inside = |features: &Features| features.openings().iter().any(|opening| opening.inside[point]);
        self.skin.has(point) && !self.features.as_ref().is_some_and(inside)
    }

    /// The outer skin, to find nearest places on. `None` if it has no area.
    pub fn outer_skin(&self) -> Option<Nearest> {
        let is_outer = |triangle: &[u32; 3]| triangle.iter().all(|&point| self.is_outer_skin(point as usize));
        Nearest::new(self.points(), self.skin.triangles.iter().copied().filter(is_outer))
    }

    /// Fits the eyeballs, which needs the landmarks of the eyes' corners, and takes the head's scale from them.
    pub fn find_eyes(&mut self) -> Result<[Eyeball; 2]> {
        let eyes = [0, 1].map(|side| {
            let landmark = |pair: &str| self.landmarks.get(&sided(pair, side)).copied();
            let surface = Surface::new(self.points().to_vec(), self.triangles(|role| role == Role::EYES[side]));
            let corners = ["eye_inner", "eye_outer"].map(|pair| landmark(pair).unwrap_or_default());
            Eyeball::fit(&surface, corners, landmark(EYE_CENTRE))
        });
        if eyes[0].centre.x <= eyes[1].centre.x {
            let error = crate::diag::Diagnostic::error("the left eyeball is not to the left of the right one");
            return Err(error
                .help("left is the character's own left; check `eye_left` and `eye_right` in [parts]")
                .into());
        }
        self.spacing = eyes[0].centre.distance(eyes[1].centre);
        for (side, eye) in eyes.iter().enumerate() {
            self.landmarks.insert(sided(EYE_CENTRE, side), eye.centre);
        }
        Ok(eyes)
    }

    /// Traces the lids and the lips through their landmarks. Those that do not open are sealed.
    pub fn find_openings(&mut self, eyes: [Eyeball; 2]) -> Result<()> {
        let openings: Vec<Result<Opening>> = [Aperture::Eye(0), Aperture::Eye(1), Aperture::Mouth]
            .into_par_iter()
            .map(|aperture| self.find_opening(aperture, &eyes))
            .collect();
        if let Ok([left, right, mouth]) = <[Opening; 3]>::try_from(Error::gather(openings)?) {
            self.features = Some(Features { eyes, lids: [left, right], mouth });
        }
        Ok(())
    }
}

impl Features {
    pub fn openings(&self) -> [&Opening; 3] {
        [&self.lids[0], &self.lids[1], &self.mouth]
    }
}

pub(crate) fn is_basic_landmark(name: &str) -> bool {
    let is_of = |pair: &&str| name == *pair || (0..2).any(|side| name == sided(pair, side));
    SINGLE_LANDMARKS.contains(&name) || PAIRED_LANDMARKS.iter().any(is_of)
}

/// The name of the left (0) or right (1) one of a pair of landmarks.
fn sided(pair: &str, side: usize) -> String {
    format!("{pair}_{}", ["left", "right"][side])
}

fn triangles_of(weld: &Weld, roles: &[Role], wanted: impl Fn(Role) -> bool) -> Vec<[u32; 3]> {
    weld.triangles.iter().filter(|t| t.iter().all(|&point| wanted(roles[point as usize]))).copied().collect()
}
