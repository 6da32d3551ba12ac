//! Decides whether the mouth and each eye open, and traces those that do.

use glam::Vec3;
use indexmap::IndexMap;

use super::way_in::WayIn;
use super::{Eyeball, Guide, Head, Opening, Seal, rim, sided};
use crate::diag::{Diagnostic, Result};
use crate::mesh::Nearest;
use crate::rig::Role;

/// Skin this far behind the edges, in half-widths, is a bag or a socket. No sculpted crease is 12 mm deep.
const DEEP: f32 = 0.5;

/// The mouth, or the left (0) or right (1) eye.
#[derive(Clone, Copy)]
pub(crate) enum Aperture {
    Mouth,
    Eye(usize),
}

impl Aperture {
    /// The corner at -X, that at +X, and the upper and the lower middle.
    pub fn landmarks(self) -> [String; 4] {
        match self {
            Self::Mouth => ["mouth_corner_right", "mouth_corner_left", "lip_upper", "lip_lower"].map(String::from),
            Self::Eye(side) => {
                let corners = ["eye_inner", "eye_outer"];
                [corners[side], corners[1 - side], "lid_upper", "lid_lower"].map(|pair| sided(pair, side))
            }
        }
    }

    /// `None` if a landmark is missing, or the corners are in the wrong order.
    pub fn guide(self, landmarks: &IndexMap<String, Vec3>) -> Option<Guide> {
        let [from, to, upper, lower] = self.landmarks().map(|name| landmarks.get(&name).copied());
        Guide::new([from?, to?], [upper?, lower?])
    }

    fn wrong_order(self) -> Diagnostic {
        let [from, to, ..] = self.landmarks();
        Diagnostic::error(format!("{}: `{to}` is not to the left of `{from}`", rim::WRONG_ORDER))
            .help("left is the character's own left, which is on your right as you face them")
    }
}

impl Head {
    pub fn has(&self, role: Role) -> bool {
        self.roles.contains(&role)
    }

    /// Whether an eye has an eyeball that the skin does not hide.
    pub fn shows_eyeball(&self, side: usize) -> bool {
        let is_open = self.features.as_ref().is_some_and(|features| !features.lids[side].is_sealed());
        let ball = self.triangles(|role| role == Role::EYES[side]);
        let shows = |guide: Guide| guide.shows(self.points(), &ball, &self.skin.triangles);
        !ball.is_empty() && (is_open || Aperture::Eye(side).guide(&self.landmarks).is_some_and(shows))
    }

    pub(super) fn find_opening(&self, aperture: Aperture, eyes: &[Eyeball; 2]) -> Result<Opening> {
        /// In half-widths: lids nearer together than this, about 1.5 mm, are shut.
        const SHUT: f32 = 0.1;
        /// In eye spacings: however narrow a mouth is, a shallower hollow is only a dent.
        const DENT: f32 = 0.2;

        let guide = aperture.guide(&self.landmarks).ok_or_else(|| aperture.wrong_order())?;
        // Teeth or an eyeball make a shallower hollow count, since they are there to be seen in it.
        let (margin, depth) = match aperture {
            Aperture::Mouth if self.has(Role::TeethUpper) || self.has(Role::TeethLower) => (0.4, 0.3),
            Aperture::Mouth => (0.4, DEEP.max(DENT * self.spacing / guide.half_width)),
            Aperture::Eye(side) => (0.15, if self.has(Role::EYES[side]) { 0.15 } else { DEEP }),
        };
        self.check_near_skin(aperture, &guide)?;
        let sealed = |seal| Opening::sealed(&self.skin, &guide, seal).ok_or_else(|| rim::unparted(aperture).into());
        let way_in = WayIn::new(&self.skin, &guide, margin);
        let has_way_in = way_in.is_deeper_than(depth);
        // A socket that cannot be seen into lies behind shut lids, wherever their landmarks are.
        let looks_shut = guide.gap() < SHUT || (has_way_in && way_in.gap <= depth);
        let traced = match aperture {
            // Lids that were misplaced together on an eye that is plainly open are a mistake, which tracing tells.
            Aperture::Eye(side) if looks_shut && !(has_way_in && self.is_wide_open(side, &guide)) => {
                return sealed(Seal::Shut);
            }
            _ if !has_way_in => return sealed(Seal::Joined),
            Aperture::Eye(side) => rim::trace_lids(self, side, &eyes[side]),
            Aperture::Mouth => rim::trace_lips(self),
        };
        match traced.and_then(|opening| surrounding(opening, &way_in).ok_or_else(|| rim::unparted(aperture).into())) {
            Err(_) if aperture.landmarks().iter().all(|name| !self.stated.contains(name)) => sealed(Seal::Untraced),
            traced => traced,
        }
    }

    /// Whether the eyeball shows along the guide, or a little above or below it.
    fn is_wide_open(&self, side: usize, guide: &Guide) -> bool {
        const OFF: [f32; 3] = [0.0, 0.2, -0.2];

        let ball = self.triangles(|role| role == Role::EYES[side]);
        OFF.iter().any(|&off| {
            let at = |half, across| guide.arcs.at(half, across) + guide.axes[1] * off * guide.half_width;
            let beside = Guide::new([at(0, -1.0), at(0, 1.0)], [at(0, 0.0), at(1, 0.0)]);
            beside.is_some_and(|beside| beside.shows(self.points(), &ball, &self.skin.triangles))
        })
    }

    fn check_near_skin(&self, aperture: Aperture, guide: &Guide) -> Result<()> {
        /// Further than this from the skin, in eye spacings, a landmark is a slip and no rounding.
        const FURTHEST: f32 = 0.15;

        let near = Nearest::new(self.points(), guide.near(self.points(), &self.skin.triangles));
        for name in aperture.landmarks() {
            let at = self.landmarks[&name];
            let to_points = || self.skin.used().map(|p| self.points()[p].distance(at)).fold(f32::INFINITY, f32::min);
            let distance = near.as_ref().map_or(f32::INFINITY, |near| near.to(at).1);
            if distance > FURTHEST * self.spacing && to_points() > FURTHEST * self.spacing {
                let millimetres = distance.min(to_points()) * 1000.0;
                let error = Diagnostic::error(format!("the landmark `{name}` is {millimetres:.0} mm from the skin"));
                let hint = "give it in the mesh file's own units and axes, and check `skin` in [parts]";
                return Err(error.help(hint).into());
            }
        }
        Ok(())
    }
}

/// The opening, if the way in lies within its edges. Otherwise both were traced along one lip or lid.
fn surrounding(opening: Opening, way_in: &WayIn) -> Option<Opening> {
    /// Two paths along one edge of a slit have half of the slit on them.
    const MOST: f32 = 0.6;

    let witnesses = way_in.witnesses(DEEP);
    let is_within = |&&point: &&u32| opening.inside[point as usize] || opening.distance[point as usize] == 0.0;
    (witnesses.iter().filter(is_within).count() as f32 >= MOST * witnesses.len() as f32).then_some(opening)
}
