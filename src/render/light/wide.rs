//! Lights a vector of surfaces at a time. The tests hold it to `plain`, which says the same of one surface.

use glam::Vec3A;

use super::*;
use crate::numeric::simd::*;
use crate::render::shadow::Query;

/// A [`Surface`] for each lane.
pub(in crate::render) struct Surfaces<S: Simd> {
    pub point: Triples<S>,
    pub normal: Triples<S>,
    pub albedo: Triples<S>,
    pub roughness: Floats<S>,
    pub flesh: Floats<S>,
    pub flat: Floats<S>,
    pub alpha: Floats<S>,
    /// Its [`Studio::openness`].
    pub open: Floats<S>,
    /// 1 where it has a highlight, and 0 where it has a `catchlight`.
    pub gloss: Floats<S>,
    pub catchlight: Floats<S>,
}

impl<S: Simd> Surfaces<S> {
    pub fn set(&mut self, lane: usize, surface: &Surface) {
        self.point.set(lane, surface.point);
        self.normal.set(lane, surface.normal);
        self.albedo.set(lane, surface.albedo);
        (self.roughness[lane], self.flesh[lane], self.flat[lane]) = (surface.roughness, surface.flesh, surface.flat);
        (self.gloss[lane], self.catchlight[lane]) = surface.catchlight.map_or((1.0, 0.0), |bright| (0.0, bright));
        self.alpha[lane] = surface.alpha;
    }
}

impl Studio {
    /// For each point and normal, the share of the dome's light on it that nothing blocks.
    pub fn openness(&self, places: &[[Vec3A; 2]]) -> Vec<f32> {
        let mut open = Vec::with_capacity(places.len());
        vectorised!(simd => self.all_openness(simd, places, &mut open));
        open
    }

    #[inline(always)]
    fn all_openness<S: Simd>(&self, simd: S, places: &[[Vec3A; 2]], open: &mut Vec<f32>) {
        let (zero, width) = (splat(simd, 0.0), Floats::<S>::LEN);
        let mut queries = Vec::with_capacity(places.len().div_ceil(width));
        for places in places.chunks(width) {
            let point = Triples::gathered(simd, |lane| places[lane.min(places.len() - 1)][0]);
            let normal = Triples::gathered(simd, |lane| places[lane.min(places.len() - 1)][1]);
            queries.push(Query { point, normal, seen: zero });
        }
        let mut sums = vec![[zero, splat(simd, f32::MIN_POSITIVE)]; queries.len()];
        for light in &self.lights[2..] {
            light.answer(simd, &mut queries, 0.0);
            for (query, [seen, whole]) in queries.iter().zip(&mut sums) {
                // Squared, so that lights at a glancing angle, whose shadows are the coarsest, count for little.
                let facing = query.normal.along(light.direction()).max(zero);
                *seen += facing * facing * query.seen;
                *whole += facing * facing;
            }
        }
        for (&[seen, whole], places) in sums.iter().zip(places.chunks(width)) {
            open.extend_from_slice(&(seen / whole).as_slice()[..places.len()]);
        }
    }

    /// Leaves in each one's `albedo` the colour that the camera records of it, from 0 to 1.
    #[inline(always)]
    pub fn shade<S: Simd>(&self, simd: S, all: &mut [Surfaces<S>]) {
        let mut key =
            Vec::from_iter(all.iter().map(|own| Query { point: own.point, normal: own.normal, seen: own.open }));
        let mut rim = key.clone();
        // Further round than the wrap, both the key and its highlight come to zero.
        self.lights[0].answer(simd, &mut key, -(SCATTER.x + KEY_WRAP));
        self.lights[1].answer(simd, &mut rim, 0.0);
        for ((surfaces, key), rim) in all.iter_mut().zip(&key).zip(&rim) {
            surfaces.albedo = self.lit(simd, surfaces, [key.seen, rim.seen]);
        }
    }

    /// With the shares of the key and of the rim that reach them.
    #[inline(always)]
    fn lit<S: Simd>(&self, simd: S, surfaces: &Surfaces<S>, [lit, from_rim]: [Floats<S>; 2]) -> Triples<S> {
        let &Surfaces { point, normal, albedo, roughness, flesh, flat, open, gloss, catchlight, .. } = surfaces;
        let (zero, one) = (splat(simd, 0.0), Triples::splat(simd, Vec3A::ONE));
        let (key, rim) = (&self.lights[0], &self.lights[1]);

        // Light that gets into a hollow through a small opening shows more of it than a viewer expects to see.
        let depth = Triples::splat(simd, HOLLOW_TONE).lerp(one, smoothstep(simd, 0.0, 0.5, open));
        let dome = Triples::splat(simd, FLOOR_COLOR).lerp(Triples::splat(simd, SKY_COLOR), normal.y * 0.5 + 0.5);
        let fill = dome.scaled(normal.z * 0.4 + 0.6) + Triples::splat(simd, GLOW).scaled(flesh);
        let mut diffuse = fill * bounced(simd, open.max(splat(simd, LEAST_OPENNESS)), albedo);

        let scatter = Triples::splat(simd, SCATTER).scaled(flesh);
        let (wrap, facing) = (scatter + Triples::splat(simd, Vec3A::splat(KEY_WRAP)), normal.along(key.direction()));
        let spread = Triples::grey(lit) + scatter.scaled(lit * (-lit + 1.0));
        diffuse = diffuse + Triples::splat(simd, KEY_COLOR) * wrapped(simd, facing, wrap) * spread;
        let view = (Triples::splat(simd, EYE.into()) - point).normalized_or(simd, Vec3A::Z);
        let highlight = highlight(simd, normal, key.direction(), view, roughness);
        let specular = Triples::splat(simd, KEY_COLOR).scaled(lit * highlight * gloss);
        let from_rim = from_rim * smoothstep(simd, 0.0, 0.8, normal.along(rim.direction()));
        diffuse = diffuse + Triples::splat(simd, RIM_COLOR).scaled(from_rim * open);

        let color = ((albedo * diffuse + specular) * depth).lerp(albedo * depth * bounced(simd, open, albedo), flat);
        let color = color + Triples::grey(catchlight * smoothstep(simd, 0.1, 0.4, open));
        let over = (color - Triples::grey(splat(simd, SHOULDER))).max(Triples::grey(zero));
        color - over + over / (over.scaled(splat(simd, (1.0 - SHOULDER).recip())) + one)
    }
}

#[inline(always)]
fn smoothstep<S: Simd>(simd: S, from: f32, to: f32, x: Floats<S>) -> Floats<S> {
    let t = within(simd, (x - from) * (to - from).recip(), 0.0, 1.0);
    t * t * (t * -2.0 + 3.0)
}

/// A cosine that eases into zero between `wrap` and `-wrap`, as that of a wide light does.
#[inline(always)]
fn wrapped<S: Simd>(simd: S, cosine: Floats<S>, wrap: Triples<S>) -> Triples<S> {
    let (cosine, zero) = (Triples::grey(cosine), Triples::splat(simd, Vec3A::ZERO));
    let eased = (wrap + cosine).max(zero).min(wrap + wrap);
    eased * eased / wrap.scaled(splat(simd, 4.0)) + (cosine - wrap).max(zero)
}

/// The light in a hollow, with what bounces between its walls. This is why creases in skin are red and not grey.
#[inline(always)]
fn bounced<S: Simd>(simd: S, open: Floats<S>, albedo: Triples<S>) -> Triples<S> {
    let lost = albedo.min(Triples::splat(simd, PALEST_WALL)).scaled(-open + 1.0);
    Triples::grey(open) / (Triples::splat(simd, Vec3A::ONE) - lost)
}

#[inline(always)]
fn highlight<S: Simd>(simd: S, normal: Triples<S>, light: Vec3A, view: Triples<S>, roughness: Floats<S>) -> Floats<S> {
    let (half, zero) = ((Triples::splat(simd, light) + view).normalized_or(simd, Vec3A::ZERO), splat(simd, 0.0));
    let roughness = within(simd, roughness, LEAST_ROUGHNESS, 1.0);
    let (alpha_squared, square) = (roughness * roughness * roughness * roughness, normal.dot(half).max(zero));
    let spread = square * square * (alpha_squared - 1.0) + 1.0;
    let incidence = half.along(light).max(splat(simd, LEAST_INCIDENCE));
    let glancing = -incidence + 1.0;
    let fresnel = glancing * glancing * glancing * glancing * glancing * (1.0 - REFLECTANCE) + REFLECTANCE;
    alpha_squared * fresnel * normal.along(light).max(zero) / (spread * spread * incidence * incidence * 4.0)
}
