//! Follows a recipe: a sculpt, a mix or a mirror image, then steps, then the mask and the gain.

use glam::Vec3;

use super::bench::Bench;
use super::deltas::Stage;
use super::donor::Gifts;
use super::plan::Owner;
use super::sculpt::Sculpts;
use super::steps::{self, Amount};
use crate::diag::Result;
use crate::rig::Curve;
use crate::spec::{Base, Finish, Recipe, Side};

/// A finished shape, kept for others to be made from.
#[derive(Default)]
pub(super) struct Made {
    /// The bind-space move of every point at each in-between and at 1.
    pub keys: Vec<(f32, Vec<Vec3>)>,
    /// For each piece, its channel and its share of every point.
    pub pieces: Vec<(usize, Vec<f32>)>,
}

pub(super) struct Maker<'a> {
    pub bench: &'a Bench<'a>,
    pub sculpts: Sculpts<'a>,
    pub gifts: Option<Gifts<'a>>,
    /// One for each shape as written; empty until it is made.
    pub made: Vec<Made>,
}

impl Maker<'_> {
    /// The bind-space move of every point.
    pub fn make(&self, recipe: &Recipe, finish: &Finish, stage: &Stage<'_>, amount: Amount) -> Result<Vec<Vec3>> {
        let (bench, posed) = (self.bench, &stage.points);
        let start: Vec<Vec3> = match &recipe.base {
            None => posed.clone(),
            Some(Base::Sculpt(sculpt)) => {
                let sculpted = self.sculpts.points(sculpt, posed)?;
                posed.iter().zip(sculpted).map(|(&from, to)| from + (to - from) * amount.moves).collect()
            }
            Some(Base::Mix(parts)) => {
                let mut sum = vec![Vec3::ZERO; posed.len()];
                parts.iter().for_each(|(name, weight)| self.add(name, weight * amount.moves, &mut sum));
                stage.displaced(&sum)
            }
            Some(Base::Mirror(name)) => {
                let mut moves = vec![Vec3::ZERO; posed.len()];
                self.add(name, amount.moves, &mut moves);
                let images = bench.mirror().iter().map(|image| Side::Right.outward(image.read(&moves)));
                stage.displaced(&images.collect::<Vec<_>>())
            }
        };
        let unit = bench.length(finish.measure);
        let end = steps::apply_posed(bench, &recipe.steps, &start, &stage.by_bones, unit, amount)?;
        let mask = bench.mask(&finish.mask, None, unit, None);
        Ok(stage.unskinned(&(0..end.len()).map(|p| (end[p] - posed[p]) * (mask[p] * finish.gain)).collect::<Vec<_>>()))
    }

    /// The shape that `name` is, or is some pieces of.
    pub fn ingredient(&self, name: &str) -> Option<&Made> {
        let plan = self.bench.plan;
        match plan.channels[*plan.channels_of(name).first()?].owner {
            Owner::Shape(shape) => Some(&self.made[shape]),
            Owner::Bone(_) => None,
        }
    }

    /// Adds what a shape gives at `weight`, through its in-betweens.
    fn add(&self, name: &str, weight: f32, sum: &mut [Vec3]) {
        let Some(made) = self.ingredient(name) else { return };
        let channels = self.bench.plan.channels_of(name);
        let pieces: Vec<_> = made.pieces.iter().filter(|(channel, _)| channels.contains(channel)).collect();
        let places: Vec<f32> = made.keys.iter().map(|key| key.0).collect();
        for (key, (_, moves)) in made.keys.iter().enumerate() {
            // Past its ends a shape goes on in a straight line, and a negative weight takes away what a positive adds.
            let share = if weight.abs() <= 1.0 {
                hat(&places, key).at(weight.abs()) * weight.signum()
            } else {
                hat(&places, key).at(1.0) * weight
            };
            for (point, sum) in sum.iter_mut().enumerate().filter(|_| share != 0.0) {
                *sum += moves[point] * share * pieces.iter().map(|(_, shares)| shares[point]).sum::<f32>();
            }
        }
    }
}

/// 1 at one of some increasing places, and 0 at its neighbours and at 0.
pub(super) fn hat(places: &[f32], key: usize) -> Curve {
    let before = key.checked_sub(1).map_or(0.0, |before| places[before]);
    Curve::through(
        [[before, 0.0], [places[key], 1.0]].into_iter().chain(places.get(key + 1).map(|&after| [after, 0.0])),
    )
}
