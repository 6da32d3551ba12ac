//! Where the features sit, and the soft relief between them.

use glam::{Vec2, Vec3, Vec3Swizzles, vec2, vec3};

use crate::cast::Character;
use crate::curve::{bell, distance_to_polyline, ease, spot, steps, through};
use crate::form::Form;
use crate::lids::Lids;
use crate::lips::Lips;
use crate::mesh::{Colour, rgb};

/// Heights on a face of average length.
const NOSE_BASE: f32 = -42.0;
const LIP_LINE: f32 = -62.0;
const CHEEK: f32 = -32.0;
const CHIN: f32 = -92.0;

const STUBBLE: u32 = 0x8a8180;

/// The left half of a face, as seen from straight ahead.
pub struct Face {
    pub who: &'static Character,
    pub form: Form,
    pub lids: Lids,
    pub lips: Lips,
    pub nose_base: f32,
    pub cheek: Vec2,
    pub nose_wing: Vec2,
    smile_line: Vec<Vec2>,
}

impl Face {
    pub fn new(who: &'static Character) -> Self {
        let length = who.build.face_length;
        let form = Form::new(&who.build);
        let lids = Lids::new(&who.eyes, &form);
        let lips = Lips::new(&who.mouth, LIP_LINE * length);
        let nose_base = NOSE_BASE * length;
        let nose_wing = vec2(16.2 * who.nose.size, nose_base + 6.0 * who.nose.size);
        let corner = lips.corner();
        let fold = [nose_wing + vec2(-3.0, 2.0), corner + vec2(2.5, 11.0), corner + vec2(7.0, -5.0)];
        let smile_line = steps(24).map(|t| through(&fold, t)).collect();
        let cheek = vec2(lids.centre.x + 6.0, CHEEK * length);
        Self { who, form, lids, lips, nose_base, cheek, nose_wing, smile_line }
    }

    /// Moves a point of the form forwards or back to give it cheeks, a chin and an eye socket.
    pub fn sculpt(&self, point: Vec3) -> Vec3 {
        let at = point.xy();
        let frontness = ease(0.0, 45.0, point.z);
        if frontness == 0.0 {
            return point;
        }
        point.with_z(self.lids.drape(at, point.z + self.relief(at) * frontness))
    }

    /// How far forward the sculpted face is, leaving out the nose and the lips.
    pub fn depth(&self, at: Vec2) -> f32 {
        let at = at.with_x(at.x.abs());
        self.sculpt(at.extend(self.form.depth(at))).z
    }

    fn relief(&self, at: Vec2) -> f32 {
        let build = &self.who.build;
        // Summing both sides keeps the centre line free of a crease.
        let pair = |centre: Vec2, radii: Vec2| spot(at, centre, radii) + spot(at, centre.with_x(-centre.x), radii);
        let (eye, corner) = (self.lids.centre.xy(), self.lips.corner());
        let cheeks = build.cheeks * pair(self.cheek - vec2(0.0, 3.0), vec2(19.0, 19.0));
        let socket = -3.6 * pair(eye + vec2(-8.0, 1.0), vec2(13.0, 14.0));
        let brow_ridge = (1.5 + 0.7 * build.lines) * pair(eye + vec2(4.0, self.who.brows.height), vec2(20.0, 9.0));
        let chin = (2.2 + 0.25 * build.double_chin)
            * spot(at, vec2(0.0, CHIN * build.face_length), vec2(15.0 + 5.0 * build.chin_breadth, 10.0));
        let under_lip = -1.5 * spot(at, vec2(0.0, self.lips.height - self.who.mouth.lower_lip - 5.0), vec2(16.0, 5.0));
        let eye_bag = 0.8
            * build.lines
            * (pair(eye + vec2(1.0, -12.0), vec2(11.0, 3.5)) - 0.7 * pair(eye + vec2(-2.0, -17.5), vec2(12.0, 3.5)));
        let dimple = -1.8 * pair(corner + vec2(0.5, 0.3), vec2(4.5, 4.5));
        let philtrum_span = ease(self.nose_base + 2.0, self.nose_base - 6.0, at.y) * ease(-1.0, 5.0, at.y - corner.y);
        let philtrum = philtrum_span * (0.35 * bell(at.x, 7.0) - 0.9 * bell(at.x, 3.0));
        cheeks + socket + brow_ridge + chin + under_lip + eye_bag + dimple + philtrum
            - build.lines * self.smile_fold(at)
    }

    fn smile_fold(&self, at: Vec2) -> f32 {
        let fade = ease(-8.0, 12.0, at.y - self.lips.corner().y);
        bell(distance_to_polyline(at, &self.smile_line), 4.5) * fade
    }

    /// The colour of bare skin at `point`.
    pub fn complexion(&self, point: Vec3) -> Colour {
        let (at, palette) = (point.xy(), &self.who.palette);
        let cheeks = 0.55 * spot(at, self.cheek + vec2(3.0, 0.0), vec2(17.0, 13.0));
        let nose = 0.4 * spot(at, vec2(0.0, self.nose_base + 9.0), Vec2::splat(12.0 * self.who.nose.size));
        let chin = 0.15 * spot(at, vec2(0.0, CHIN * self.who.build.face_length), vec2(14.0, 9.0));
        let frontness = ease(10.0, 50.0, point.z);
        let socket = spot(at, self.lids.centre.xy() + vec2(0.0, 5.0), vec2(19.0, 12.0));
        let shade = 0.4 * socket + 0.13 * self.who.build.lines * self.smile_fold(at);
        let skin = rgb(palette.skin).lerp(rgb(palette.blush), (cheeks + nose + chin) * frontness);
        shaded(skin.lerp(rgb(STUBBLE), self.who.build.stubble * self.beard(point)), shade * frontness)
    }

    /// 1 where a beard would grow: from the sideburns round the mouth and under the jaw.
    fn beard(&self, point: Vec3) -> f32 {
        let top = self.nose_base - 2.0 - 9.0 * bell(point.x - 42.0, 17.0) + 22.0 * ease(55.0, 10.0, point.z);
        let jawline = CHIN * self.who.build.face_length - 30.0 + 55.0 * ease(50.0, -10.0, point.z);
        ease(top + 4.0, top - 7.0, point.y) * ease(jawline - 8.0, jawline + 8.0, point.y) * ease(-5.0, 15.0, point.z)
    }
}

/// Darkens skin the way a fold does: towards red, not grey.
pub fn shaded(colour: Colour, amount: f32) -> Colour {
    colour * vec3(0.66, 0.5, 0.48).powf(amount)
}
