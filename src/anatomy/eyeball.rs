//! The sphere of an eye.

use glam::Vec3;

use crate::mesh::Surface;
use crate::numeric::fit_sphere;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Eyeball {
    pub centre: Vec3,
    pub radius: f32,
    /// From the centre to the top of the cornea, which the lids must clear wherever the eye looks.
    pub reach: f32,
}

impl Eyeball {
    /// With no eyeball to fit, it is the sphere that a human eye has behind such `corners`.
    pub fn fit(surface: &Surface, corners: [Vec3; 2], stated_centre: Option<Vec3>) -> Self {
        /// An eyeball of 12 mm radius lies behind an opening 28 mm wide, 8 mm behind its corners.
        const RADIUS_AND_DEPTH: [f32; 2] = [0.43, 0.29];

        let width = corners[0].distance(corners[1]);
        let [radius, depth] = RADIUS_AND_DEPTH.map(|share| share * width);
        let guess = (corners[0].midpoint(corners[1]) - Vec3::Z * depth, radius);
        let points = surface.used().map(|point| (surface.points[point], surface.areas[point]));
        let (centre, radius) = fit_ball(points.collect()).unwrap_or(guess);
        Self::around(stated_centre.unwrap_or(centre), radius, surface.used().map(|point| surface.points[point]))
    }

    /// The eyeball of a known sphere, which has these points.
    pub fn around(centre: Vec3, radius: f32, points: impl Iterator<Item = Vec3>) -> Self {
        let front = points.map(|point| point - centre).filter(|offset| offset.z > 0.0);
        Self { centre, radius, reach: front.map(Vec3::length).fold(0.0, f32::max) }
    }
}

/// The cornea bulges and the iris is sunk, so each round fits only what lay near the sphere of the last.
pub(super) fn fit_ball(mut points: Vec<(Vec3, f32)>) -> Option<(Vec3, f32)> {
    const ROUNDS: usize = 4;

    let mut sphere = fit_sphere(&points)?;
    for _ in 0..ROUNDS {
        let off = |point: Vec3| (point.distance(sphere.0) - sphere.1).abs();
        let area: f32 = points.iter().map(|point| point.1).sum();
        let usual = points.iter().map(|&(point, share)| off(point) * share).sum::<f32>() / area;
        points.retain(|&(point, _)| off(point) <= 2.0 * usual);
        sphere = fit_sphere(&points).unwrap_or(sphere);
    }
    Some(sphere)
}
