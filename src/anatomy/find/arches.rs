//! Finds teeth that are modelled as ridges in the lining of the mouth, as those of game characters often are.
//!
//! Lips and cheeks are lined with skin that faces into the mouth, and covered with skin that faces the open air. Only
//! a row of teeth faces outward and has more skin before it.

use glam::{Vec3, Vec3Swizzles};

use super::parts::Layout;
use super::relief::highest;
use super::scene::bounds;
use crate::mesh::Surface;
use crate::rig::Role;

impl Layout<'_> {
    /// Gives the role of a row to the points of `skin` that are its teeth, or the palate or floor within them, and that
    /// of lining to the throat behind. Says whether there are any.
    pub(super) fn sort_arches(&self, skin: &[[u32; 3]], roles: &mut [Role]) -> bool {
        /// The palate and the floor of the mouth lie within this of the gums' levels.
        const VAULT: f32 = 0.2;

        let Some(arches) = self.arches(skin) else { return false };
        let surface = Surface::new(self.points.clone(), skin.to_vec());
        let outline: Vec<Vec3> = arches.concat().into_iter().map(|point| self.points[point as usize]).collect();
        let [low, high] = bounds(outline.iter().copied());
        let from = arches.each_ref().map(|arch| surface.distances(arch, |_| 1.0));
        let is_within = |at: Vec3| {
            let is_inside_of = |arch: &Vec<u32>| {
                let around = arch.iter().map(|&point| self.points[point as usize]);
                around.clone().any(|edge| edge.z >= at.z && edge.x.abs() >= at.x.abs())
                    && around.clone().any(|edge| edge.z <= at.z)
            };
            (low.y - VAULT..high.y + VAULT).contains(&at.y) && arches.iter().any(is_inside_of)
        };
        for point in surface.used().filter(|&point| is_within(self.points[point])) {
            roles[point] = if from[0][point] < from[1][point] { Role::TeethUpper } else { Role::TeethLower };
        }
        // What the teeth cut off from the face is the throat.
        let Some(nose) = surface.best(|point| self.points[point].distance(Vec3::new(0.0, -0.4, 0.8))) else {
            return true;
        };
        let joined =
            surface.distances(&[nose as u32], |point| if roles[point] == Role::Skin { 1.0 } else { f32::INFINITY });
        for point in surface.used().filter(|&point| from[0][point].is_finite() && joined[point].is_infinite()) {
            if roles[point] == Role::Skin {
                roles[point] = Role::Lining;
            }
        }
        true
    }

    /// The points on the outer faces of the upper row and of the lower.
    fn arches(&self, skin: &[[u32; 3]]) -> Option<[Vec<u32>; 2]> {
        /// From the lips: how far teeth reach sideways, up or down, and back.
        const ROOM: Vec3 = Vec3::new(0.6, 0.4, 1.2);
        /// The middle of the arch is this far behind the lips.
        const MIDDLE: f32 = 0.7;
        const NARROWEST: f32 = 0.35;

        let is_outer_face = |triangle: &&[u32; 3]| {
            let [a, b, c] = triangle.map(|point| self.points[point as usize]);
            let (centre, normal) = ((a + b + c) / 3.0, (b - a).cross(c - a).normalize_or_zero());
            let outward = Vec3::new(centre.x, 0.0, (centre.z - self.lips.z + MIDDLE).max(0.0)).normalize_or_zero();
            ((centre - self.lips).abs() / ROOM).max_element() < 1.0
                && normal.dot(outward) > 0.5
                && self.skin.cast(centre + 1e-3 * outward, outward, 1.0).is_some()
        };
        let faces: Vec<[u32; 3]> = skin.iter().filter(is_outer_face).copied().collect();
        let mut bands = self.scene.weld.islands_of(&faces);
        let reach = |band: &Vec<u32>| bounds(band.iter().map(|&point| self.points[point as usize]));
        bands.retain(|band| {
            let [low, high] = reach(band);
            (high - low).xz().min_element() > NARROWEST && low.x < 0.0 && high.x > 0.0
        });
        // The tongue's edge is such a band too, but lies behind both rows.
        bands.sort_by(|a, b| reach(b)[1].z.total_cmp(&reach(a)[1].z));
        bands.truncate(2);
        let (upper, _) = highest(0..bands.len(), |&band| reach(&bands[band])[1].y)?;
        Some([bands.swap_remove(upper), bands.pop()?])
    }
}
