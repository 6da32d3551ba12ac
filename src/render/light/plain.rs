//! The plain reference for `wide`: one surface at a time.

use super::*;
use crate::numeric::simd::*;

impl Studio {
    fn plain_openness(&self, point: Vec3A, normal: Vec3A) -> f32 {
        let (mut seen, mut whole) = (0.0, f32::MIN_POSITIVE);
        for light in &self.lights[2..] {
            let facing = normal.dot(light.direction());
            if facing > 0.0 {
                seen += facing * facing * light.plain_visibility(point, normal);
                whole += facing * facing;
            }
        }
        seen / whole
    }

    fn plain_shade(&self, surface: &Surface, open: f32) -> Vec3A {
        let &Surface { point, normal, albedo, .. } = surface;
        let (key, rim) = (&self.lights[0], &self.lights[1]);
        let view = (Vec3A::from(EYE) - point).normalize();

        let depth = HOLLOW_TONE.lerp(Vec3A::ONE, smoothstep(0.0, 0.5, open));
        let fill = FLOOR_COLOR.lerp(SKY_COLOR, 0.5 + 0.5 * normal.y) * (0.6 + 0.4 * normal.z);
        let glow = GLOW * surface.flesh;
        let mut diffuse = (fill + glow) * bounced(open.max(LEAST_OPENNESS), albedo);

        let wrap = SCATTER * surface.flesh + KEY_WRAP;
        let facing = normal.dot(key.direction());
        let mut specular = Vec3A::ZERO;
        if facing > -wrap.x {
            let lit = key.plain_visibility(point, normal);
            let spread = Vec3A::splat(lit) + SCATTER * (surface.flesh * lit * (1.0 - lit));
            diffuse += KEY_COLOR * wrapped(facing, wrap) * spread;
            if surface.catchlight.is_none() {
                specular = KEY_COLOR * (lit * highlight(normal, key.direction(), view, surface.roughness));
            }
        }
        let facing = normal.dot(rim.direction());
        if facing > 0.0 {
            diffuse += RIM_COLOR * (rim.plain_visibility(point, normal) * smoothstep(0.0, 0.8, facing) * open);
        }

        let mut color = (albedo * diffuse + specular) * depth;
        color = color.lerp(albedo * depth * bounced(open, albedo), surface.flat);
        if let Some(catchlight) = surface.catchlight {
            color += catchlight * smoothstep(0.1, 0.4, open);
        }
        let over = (color - SHOULDER).max(Vec3A::ZERO);
        color - over + over / (over / (1.0 - SHOULDER) + 1.0)
    }
}

fn wrapped(cosine: f32, wrap: Vec3A) -> Vec3A {
    let eased = (wrap + cosine).clamp(Vec3A::ZERO, wrap * 2.0);
    eased * eased / (wrap * 4.0) + (cosine - wrap).max(Vec3A::ZERO)
}

fn bounced(open: f32, albedo: Vec3A) -> Vec3A {
    open / (1.0 - albedo.min(PALEST_WALL) * (1.0 - open))
}

fn highlight(normal: Vec3A, light: Vec3A, view: Vec3A, roughness: f32) -> f32 {
    let half = (light + view).normalize_or_zero();
    let alpha_squared = roughness.clamp(LEAST_ROUGHNESS, 1.0).powi(4);
    let spread = normal.dot(half).max(0.0).powi(2) * (alpha_squared - 1.0) + 1.0;
    let incidence = light.dot(half).max(LEAST_INCIDENCE);
    let fresnel = REFLECTANCE + (1.0 - REFLECTANCE) * (1.0 - incidence).powi(5);
    alpha_squared / (spread * spread) * fresnel / (4.0 * incidence * incidence) * normal.dot(light).max(0.0)
}

fn in_one_lane<S: Simd>(simd: S, studio: &Studio, surface: &Surface, open: f32) -> Vec3A {
    let ([point, normal, albedo], open) = ([Triples::splat(simd, Vec3A::Z); 3], splat(simd, open));
    let [roughness, flesh, flat, alpha, gloss, catchlight] = [splat(simd, 0.5); 6];
    let mut surfaces = Surfaces { point, normal, albedo, roughness, flesh, flat, alpha, open, gloss, catchlight };
    surfaces.set(2, surface);
    studio.shade(simd, std::slice::from_mut(&mut surfaces));
    surfaces.albedo.lane(2)
}

#[test]
fn every_level_lights_as_the_plain_path_does() {
    let mut dice = fastrand::Rng::with_seed(1);
    let mut vector = || Vec3A::new(dice.f32(), dice.f32(), dice.f32());
    let points: Vec<Vec3A> = (0..200).flat_map(|_| [vector() - 0.5; 3].map(|at| at + 0.2 * vector())).collect();
    let casters: Vec<[u32; 3]> = (0..200).map(|t| [3 * t, 3 * t + 1, 3 * t + 2]).collect();
    let corner = |i: usize| Vec3::from([1, 2, 4].map(|bit| if i & bit == 0 { -0.5 } else { 0.5 }));
    let studio = Studio::new(3.0, &std::array::from_fn(corner), &points, &casters);
    let mut surface = |index: usize| {
        let [[roughness, flesh, flat], [alpha, catchlight, _]] = [vector(), vector()].map(|three| three.to_array());
        let (point, normal, albedo) = (1.2 * (vector() - 0.5), (vector() - 0.5).normalize(), vector());
        let catchlight = index.is_multiple_of(7).then_some(catchlight);
        Surface { point, normal, albedo, roughness, flesh, flat, alpha, catchlight }
    };
    let surfaces: Vec<Surface> = (0..2003).map(&mut surface).collect();
    let places: Vec<_> = surfaces.iter().map(|surface| [surface.point, surface.normal]).collect();
    let open = at_each_level(|| studio.openness(&places));
    let lit = |(surface, &open)| vectorised!(simd => in_one_lane(simd, &studio, surface, open));
    let colors: Vec<Vec3A> = at_each_level(|| surfaces.iter().zip(&open).map(lit).collect());
    assert!(colors.len() == surfaces.len() && open.iter().filter(|open| (0.1..0.9).contains(*open)).count() > 300);
    for ((surface, open), color) in surfaces.iter().zip(open).zip(colors) {
        // A tenth of an 8-bit step.
        approx::assert_abs_diff_eq!(open, studio.plain_openness(surface.point, surface.normal), epsilon = 4e-4);
        approx::assert_abs_diff_eq!(color, studio.plain_shade(surface, open), epsilon = 4e-4);
    }
}
