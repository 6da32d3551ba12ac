//! Looks for a face that has no eyeballs to give it away: down each plane of symmetry, from all round, at every size.

use std::collections::HashSet;

use glam::{Mat3, Vec2, Vec3};
use rayon::prelude::*;

use super::average::{LENGTHS, Likeness, likeness};
use super::place::{Clues, Place, custom, merit, turns, upright_and_not};
use super::relief::{Relief, highest, steps};
use super::scene::{Scene, Stated, some_of};
use super::symmetry::{Plane, axis_near};
use crate::mesh::Nearest;

/// The skin is among this many of the largest pieces.
pub(super) const MOST_PIECES: usize = 6;

pub(super) fn search(scene: &Scene<'_>, clues: &Clues) -> Option<Place> {
    // A face takes some hundreds of triangles to model.
    let skins = scene.candidates(Stated::Skin).filter(|&skin| scene.islands[skin].triangles.len() > 200);
    let views = skins.take(MOST_PIECES).flat_map(|skin| {
        let planes = planes(scene, skin).into_iter();
        planes.flat_map(move |plane| turns(plane.normal).map(move |axes| (skin, plane.point, axes)))
    });
    let views: Vec<_> = views.collect();
    let places: Vec<Place> =
        views.par_iter().filter_map(|&(skin, point, axes)| best_in_view(scene, clues, skin, point, axes)).collect();
    highest(places, |place| place.merit).map(|best| best.0)
}

/// The planes in which a piece is nearly its own mirror image, starting from the file's axes and from its own.
pub(super) fn planes(scene: &Scene<'_>, island: usize) -> Vec<Plane> {
    /// As a share of the piece's reach.
    const LOPSIDED: f32 = 0.015;

    let island = &scene.islands[island];
    let Some(surface) = Nearest::new(&scene.points, island.triangles.iter().copied()) else { return Vec::new() };
    let samples: Vec<Vec3> = some_of(&island.points, 300).map(|point| scene.points[point as usize]).collect();
    let own = scene.spread(island).0;
    let settled = Vec3::AXES.into_iter().chain([own.x_axis, own.y_axis, own.z_axis]).map(|normal| {
        let mut plane = Plane { point: island.centre, normal };
        (plane.settle(&surface, &scene.points, &samples, island.reach), plane)
    });
    let mut settled: Vec<(f32, Plane)> = settled.filter(|(left, _)| *left < LOPSIDED).collect();
    settled.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut planes: Vec<Plane> = Vec::new();
    for (_, plane) in settled {
        if planes.len() < 2 && planes.iter().all(|known| known.normal.dot(plane.normal).abs() < 0.98) {
            planes.push(Plane { normal: axis_near(plane.normal, 1.0).unwrap_or(plane.normal), ..plane });
        }
    }
    planes
}

/// A place in a view, in units of the piece's reach.
#[derive(Clone, Copy)]
struct Trial {
    at: Vec2,
    spacing: f32,
    length: f32,
}

fn best_in_view(scene: &Scene<'_>, clues: &Clues, skin: usize, point: Vec3, axes: Mat3) -> Option<Place> {
    /// The eyes' spacing as a share of the piece's reach: from a tall figure's to a mask's.
    const SPACINGS: [f32; 2] = [0.04, 0.7];
    /// A few large facets can fall into the shape of a face by chance. A rough likeness needs more of them.
    const FEWEST_FACETS: [usize; 2] = [60, 120];
    /// Radians. The next view round would have less.
    const MOST_LEAN: f32 = 0.22;
    const LEAST_COVERED: f32 = 0.9;

    let (island, ways) = (&scene.islands[skin], upright_and_not(axes, clues));
    ways.first()?;
    let view = |corner: u32| axes.transpose() * (scene.points[corner as usize] - point) / island.reach;
    let relief = Relief::new(&island.triangles, view, [Vec2::new(-0.6, -1.0), Vec2::new(0.6, 1.0)], 0.004);
    let best = |(axes, flip): (Mat3, f32)| {
        let judge = |trial: &Trial| {
            likeness(|at| relief.depth((trial.at + at * trial.spacing) * flip) / trial.spacing, trial.length)
        };
        let worth = |likeness: Likeness| merit(&likeness, axes) - 0.2 * likeness.strength.max(0.01).ln().abs();
        let has_nose = |trial: &Trial| {
            let depth = |x: f32| relief.depth((trial.at + Vec2::new(x, -0.5) * trial.spacing) * flip);
            depth(0.0) - depth(0.45).max(depth(-0.45)) > 0.12 * trial.spacing
        };
        let rough = steps(SPACINGS[0].ln(), SPACINGS[1].ln(), 0.13).map(f32::exp).flat_map(|spacing| {
            steps(-1.0, 1.0, 0.1 * spacing).map(move |y| Trial { at: Vec2::Y * y, spacing, length: LENGTHS[1] })
        });
        let (mut trial, mut most) = highest(rough.filter(has_nose), |trial| worth(judge(trial)))?;
        for step in [0.04, 0.04, 0.02, 0.02, 0.01].into_iter().filter(|_| most > 0.2).collect::<Vec<f32>>() {
            let nearby = (0..81).map(|i: i32| {
                let [x, y, size, length] = [1, 3, 9, 27].map(|digit| (i / digit % 3 - 1) as f32 * step);
                Trial {
                    at: trial.at + Vec2::new(x, y) * trial.spacing,
                    spacing: trial.spacing * (1.0 + size),
                    length: (trial.length + length).clamp(LENGTHS[0], LENGTHS[2]),
                }
            });
            (trial, most) = highest(nearby, |trial| worth(judge(trial)))?;
        }
        let likeness = judge(&trial);
        let origin = point + axes * trial.at.extend(likeness.depth * trial.spacing) * island.reach;
        let spacing = trial.spacing * island.reach;
        let place = Place { axes, origin, spacing, skin, eyes: None, likeness, merit: most };
        let spots = steps(-0.7, 0.7, 0.1).flat_map(|x| steps(-1.4, 0.4, 0.1).map(move |y| Vec2::new(x, y)));
        let facets: HashSet<usize> =
            spots.filter_map(|at| Some(relief.hit((trial.at + at * trial.spacing) * flip)?.1)).collect();
        let is_face = likeness.is_human()
            && likeness.lean.abs() < MOST_LEAN
            && likeness.covered > LEAST_COVERED
            && (facets.len() >= FEWEST_FACETS[0] && likeness.is_sure()
                || facets.len() >= FEWEST_FACETS[1] && custom(axes) > 0.0);
        is_face.then_some(place)
    };
    highest(ways.into_iter().filter_map(best), |place| place.merit).map(|best| best.0)
}
