//! Colours a batch of fragments, a vector of them at a time. Eyes, blended surfaces and heat maps are few or seldom, and
//! are left to [`Scene::surface`], which is also what the rest is tested against.

use glam::{Vec2, Vec3, Vec3A, Vec4};

use super::camera::EYE;
use super::light::Surfaces;
use super::look::{Spot, Treatment};
use super::probes::{Among, Probes};
use super::scene::{MOST_OUTSIDE, Scene};
use crate::numeric::simd::*;

/// What is seen of one surface in one pixel.
#[derive(Clone, Copy)]
pub(super) struct Fragment {
    pub triangle: u32,
    /// In the picture.
    pub place: Vec2,
    pub among: Among,
}

impl Scene<'_> {
    /// The lit colour and the alpha of each fragment.
    pub fn colors(&self, probes: &Probes, fragments: &[Fragment]) -> Vec<Vec4> {
        let mut colors = Vec::with_capacity(fragments.len());
        vectorised!(simd => self.color_all(simd, probes, fragments, &mut colors));
        colors
    }

    #[inline(always)]
    fn color_all<S: Simd>(&self, simd: S, probes: &Probes, fragments: &[Fragment], colors: &mut Vec<Vec4>) {
        let width = Floats::<S>::LEN;
        let mut vectors = Vec::with_capacity(fragments.len().div_ceil(width));
        // Those for which the probes cannot tell how open they are, and where they are.
        let (mut unprobed, mut places) = (Vec::with_capacity(fragments.len()), Vec::with_capacity(fragments.len()));
        for fragments in fragments.chunks(width) {
            let mut lanes = [fragments[0]; WIDEST];
            lanes[..fragments.len()].copy_from_slice(fragments);
            let mut surfaces = self.surfaces(simd, &lanes);
            let is_sound;
            (surfaces.open, is_sound) =
                probes.openness(simd, |lane| lanes[lane].among, surfaces.point, surfaces.normal);
            for lane in set_bits((!is_sound).to_bitmask() & ((1 << fragments.len()) - 1)) {
                unprobed.push((vectors.len(), lane));
                places.push([surfaces.point.lane(lane), surfaces.normal.lane(lane)]);
            }
            vectors.push(surfaces);
        }
        for ((vector, lane), open) in unprobed.into_iter().zip(self.studio.openness(&places)) {
            vectors[vector].open[lane] = open;
        }
        self.studio.shade(simd, &mut vectors);
        for (surfaces, fragments) in vectors.iter().zip(fragments.chunks(width)) {
            colors.extend((0..fragments.len()).map(|lane| surfaces.albedo.lane(lane).extend(surfaces.alpha[lane])));
        }
    }

    /// [`Scene::surface`] for each lane.
    #[inline(always)]
    pub(super) fn surfaces<S: Simd>(&self, simd: S, fragments: &[Fragment; WIDEST]) -> Surfaces<S> {
        let (look, zero, one) = (self.look, splat(simd, 0.0), splat(simd, 1.0));
        // The points, normals and colours of the corners, the substance, and the place.
        let (mut rows, mut are_textured, mut are_apart) = ([[[0.0; 4]; WIDEST]; 11], 0, 0);
        for (lane, fragment) in fragments.iter().enumerate().take(Floats::<S>::LEN) {
            let corners = self.corners(fragment.triangle);
            for (corner, vertex) in corners.into_iter().enumerate() {
                rows[corner][lane] = bytemuck::cast(self.points[vertex]);
                rows[3 + corner][lane] = bytemuck::cast(self.normals[vertex]);
                rows[6 + corner][lane] = look.colors[vertex].to_array();
            }
            let substance = &look.substances[corners[0]];
            rows[9][lane] = [substance.roughness, substance.flesh, substance.flat, substance.back_tone];
            rows[10][lane] = [fragment.place.x, fragment.place.y, 0.0, 0.0];
            are_textured |= u64::from(substance.treatment == Treatment::Textured) << lane;
            are_apart |= u64::from(substance.treatment == Treatment::Apart || self.heat.is_some()) << lane;
        }
        let mut corners = [Triples::grey(zero); 9];
        for (corner, rows) in corners.iter_mut().zip(&rows) {
            *corner = Triples::of(transposed(simd, rows));
        }
        let ([roughness, flesh, flat, back_tone], [x, y, ..]) =
            (transposed(simd, &rows[9]), transposed(simd, &rows[10]));

        let (middle, width) = (self.film.size() / 2.0, self.film.width as f32);
        let ray = Triples { x: (x - middle.x) / width, y: -(y - middle.y) / width, z: splat(simd, -EYE.z) };
        let (ab, ac) = (corners[1] - corners[0], corners[2] - corners[0]);
        let (from_a, across) = (Triples::splat(simd, EYE.into()) - corners[0], ray.cross(ac));
        let facing = ab.dot(across);
        let (second, third) = (from_a.dot(across) / facing, ray.dot(from_a.cross(ab)) / facing);
        let weights = Triples { x: one - second - third, y: second, z: third };
        let least = Triples::grey(splat(simd, -MOST_OUTSIDE));
        let weights = weights.max(least).or((second + third).is_finite(), Triples::splat(simd, Vec3A::X));
        let weights = weights.scaled(one / (weights.x + weights.y + weights.z));
        let mut mixed = [Triples::grey(zero); 3];
        for (mixed, [a, b, c]) in mixed.iter_mut().zip(corners.as_chunks().0) {
            *mixed = a.scaled(weights.x) + b.scaled(weights.y) + c.scaled(weights.z);
        }

        let is_back = ab.cross(ac).dot(from_a).simd_lt(zero);
        let normal = mixed[1].normalized_or(simd, Vec3A::Z).scaled(is_back.select(-one, one));
        let mut albedo = mixed[2].max(Triples::grey(zero)).min(Triples::grey(one));
        for lane in set_bits(are_textured & !are_apart) {
            let (triangle, weights) = (fragments[lane].triangle, Vec3::from(weights.lane(lane)));
            let uv_area = self.uv_area(self.corners(triangle), facing[lane], from_a.z[lane]);
            let spot = Spot { triangle, corners: self.corners(triangle), weights, uv_area };
            albedo.set(lane, Vec3A::from_vec4(look.color_at(&spot)));
        }
        let albedo = albedo.scaled(is_back.select(back_tone, one));
        let (point, [open, gloss, alpha]) = (mixed[0], [one; 3]);
        let mut surfaces =
            Surfaces { point, normal, albedo, roughness, flesh, flat, open, gloss, catchlight: zero, alpha };
        for lane in set_bits(are_apart) {
            surfaces.set(lane, &self.surface(fragments[lane].triangle, fragments[lane].place));
        }
        surfaces
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;
    use image::{Rgba, RgbaImage};

    use super::*;
    use crate::eval::Inputs;
    use crate::render::camera::{Camera, Film};
    use crate::render::fixtures::*;
    use crate::render::look::Look;
    use crate::render::scene::Subject;
    use crate::rig::{Rig, Shading};

    /// With eyes, a textured wave, and a blended card.
    fn rig() -> Rig {
        let mut rig = head(RED);
        let mut roles = rig.face.as_ref().unwrap().parts.roles();
        let wave = |uv: Vec2| ((uv - 0.5).extend(0.2 * (9.0 * uv.x).sin()), Vec3::new(uv.y, uv.x, 1.0).normalize());
        patch(&mut rig, 20, WHITE, wave).color_image = Some(0);
        patch(&mut rig, 20, BLUE, |uv| wave(Vec2::new(uv.y, 1.0 - 0.5 * uv.x)));
        card(&mut rig, [-0.3, 0.1], [-0.4, 0.0], 0.3, GREEN.with_w(0.5)).alpha = crate::mesh::Alpha::Blend;
        roles.resize(rig.model.positions.len(), crate::rig::Role::Skin);
        rig.face.as_mut().unwrap().parts = crate::rig::Parts::new(&roles);
        rig.model.images.push(png(&RgbaImage::from_fn(64, 64, |x, y| Rgba([4 * x as u8, 4 * y as u8, 90, 255]))));
        rig
    }

    #[test]
    fn every_level_finds_the_plain_surface() {
        let rig = rig();
        let look = Look::new(&rig, Shading::Material);
        let subject = Subject { look: &look, posed: &look.pose(&Inputs::rest(&rig.logic)), heat: None };
        let camera = Camera { target: Vec3::ZERO, yaw: 0.1, pitch: 0.1, width: 1.0, zoom: 1.0 };
        let scene = Scene::new(subject, &camera, Film { width: SIZE, height: SIZE });
        let fragment = |triangle: u32| {
            let [a, b, c] = scene.corners(triangle).map(|vertex| scene.projected[vertex].truncate());
            Fragment { triangle, place: 0.5 * a + 0.3 * b + 0.2 * c, among: Among::default() }
        };
        let fragments: Vec<Fragment> = (0..rig.model.triangles.len() as u32).map(fragment).collect();
        let found = |index: usize| {
            let lanes = std::array::from_fn(|lane| fragments[(index + 701 * (lane ^ 1)) % fragments.len()]);
            vectorised!(simd => {
                let Surfaces { point, normal, albedo, roughness, flesh, alpha, .. } = scene.surfaces(simd, &lanes);
                [point.lane(1), normal.lane(1), albedo.lane(1), Vec3A::new(roughness[1], flesh[1], alpha[1])]
            })
        };
        let tuned: Vec<_> = at_each_level(|| (0..fragments.len()).map(found).collect());
        for (fragment, tuned) in fragments.iter().zip(tuned) {
            let plain = scene.surface(fragment.triangle, fragment.place);
            let plain =
                [plain.point, plain.normal, plain.albedo, Vec3A::new(plain.roughness, plain.flesh, plain.alpha)];
            assert_abs_diff_eq!(tuned[..], plain[..], epsilon = 4e-4);
        }
    }

    #[test]
    fn every_level_draws_the_same_bytes() {
        let rig = rig();
        let picture = at_each_level(|| shot(&rig));
        assert!(picture.pixels().collect::<std::collections::HashSet<_>>().len() > 500);
    }
}
