//! How much of what a shape is written to do is lost on this head, and to which lack.
//!
//! It is read from the steps, since a step that has no lids or parting to work on leaves nothing to measure. Each
//! step counts by how far it takes the skin, in eye spacings. Steps lie in different places and directions, so their
//! total is the root of the sum of squares, and many small ones round a large one do not outvote it.

use glam::Vec3;
use indexmap::IndexMap;

use super::Lack;
use crate::anatomy::{Features, Profile, STATIONS};
use crate::build::bench::Bench;
use crate::build::plan::Channel;
use crate::build::regions::distance_to_line;
use crate::numeric::fall;
use crate::rig::Role;
use crate::spec::{Base, Half, Reach, Region, ShapeSpec, Side, Step};

/// The height of an open eye, and the radius that a lip rolls on, of an average adult.
const EYE_OPENING: f32 = 0.16;
const LIP_RADIUS: f32 = 0.12;
/// For what is the whole point of a shape that has it: a sculpt, lids that close, lips that meet over an open jaw.
const WHOLE_POINT: f32 = 1.0;

#[derive(Clone, Default)]
pub(super) struct Loss {
    total: f32,
    lost: IndexMap<Lack, f32>,
}

impl Loss {
    /// One for each channel. A bone's motion loses nothing here.
    pub fn of_channels(bench: &Bench<'_>, features: &Features) -> Vec<Self> {
        let plan = bench.plan;
        let mut losses = vec![Self::default(); plan.channels.len()];
        for shape in &plan.shapes {
            for &channel in &shape.channels {
                let (spec, piece) = (&plan.spec.shapes[shape.shape], &plan.channels[channel]);
                let mut loss = Self::of_base(bench, spec, piece, &losses);
                loss.add_steps(bench, features, spec, piece.side());
                losses[channel] = loss;
            }
        }
        losses
    }

    /// The lack that takes most, if any takes something.
    pub fn cause(&self) -> Option<Lack> {
        self.lost.iter().filter(|lost| *lost.1 > 0.0).max_by(|a, b| a.1.total_cmp(b.1)).map(|lost| *lost.0)
    }

    /// Whether what is left is no longer the shape that was meant.
    pub fn is_most(&self) -> bool {
        /// Over a half, so that a shape of both eyes outlasts the loss of one.
        const MOST: f32 = 0.55;

        self.lost.values().sum::<f32>() > MOST * self.total
    }

    fn add(&mut self, size: f32, lack: Option<Lack>) {
        self.total = self.total.hypot(size);
        lack.into_iter().for_each(|lack| *self.lost.entry(lack).or_default() += size);
    }

    fn of_base(bench: &Bench<'_>, spec: &ShapeSpec, piece: &Channel, known: &[Self]) -> Self {
        let mut loss = Self::default();
        let (parts, side) = match &spec.recipe.base {
            None => return loss,
            Some(Base::Mix(parts)) => (parts.clone(), piece.side()),
            Some(Base::Mirror(name)) => (vec![(name.clone(), 1.0)], piece.side().map(Side::other)),
            Some(_) => return Self { total: WHOLE_POINT, ..loss },
        };
        for (name, weight) in parts {
            let mut channels = bench.plan.channels_of(&name);
            channels.retain(|&c| side.zip(bench.plan.channels[c].side()).is_none_or(|(a, b)| a == b));
            let share = weight.abs() / channels.len() as f32;
            for part in channels.iter().map(|&channel| &known[channel]) {
                loss.total += part.total * share;
                part.lost.iter().for_each(|(&lack, size)| *loss.lost.entry(lack).or_default() += size * share);
            }
        }
        loss
    }

    fn add_steps(&mut self, bench: &Bench<'_>, features: &Features, spec: &ShapeSpec, side: Option<Side>) {
        let (head, metres) = (bench.head, bench.length(spec.finish.measure));
        let (unit, parting) = (metres / head.spacing, features.mouth.seal.map(Lack::Parting));
        let eyes = side.map_or(vec![0, 1], |side| vec![side as usize]);
        let on_lids = |loss: &mut Self, size: f32| {
            loss.add(size, None);
            for lack in eyes.iter().filter_map(|&eye| Some(Lack::Lids(eye, features.lids[eye].seal?))) {
                *loss.lost.entry(lack).or_default() += size / eyes.len() as f32;
            }
        };
        let in_region = |loss: &mut Self, region: &Region, size: f32| {
            let is_on_lid = region.patch.iter().flat_map(|patch| &patch.at).any(|name| name.starts_with("lid_"));
            match region.part {
                Some(Role::Tongue | Role::Lining | Role::TeethUpper | Role::TeethLower) if parting.is_some() => {
                    loss.add(size, parting);
                }
                Some(Role::Tongue) if !head.has(Role::Tongue) => loss.add(size, Some(Lack::Tongue)),
                _ if is_on_lid => on_lids(loss, size),
                _ => loss.add(size, None),
            }
        };
        let mut gaps = [Vec3::ZERO; STATIONS];
        for step in &spec.recipe.steps {
            match &step.value {
                Step::Move { region, by, .. } => {
                    in_region(self, region, by.length() * unit);
                    let parts = parted_by(bench, features, region, metres);
                    gaps.iter_mut().zip(parts).for_each(|(gap, share)| *gap += *by * unit * share);
                }
                Step::Puff { region, by } => in_region(self, region, by.abs() * unit),
                Step::Lids { upper, lower, sideways } => {
                    on_lids(self, (upper.abs() + lower.abs() + sideways.abs().to_radians()) * EYE_OPENING);
                }
                Step::CloseLids { .. } => on_lids(self, WHOLE_POINT),
                Step::Roll { degrees, .. } => self.add(degrees.abs().to_radians() * LIP_RADIUS, parting),
                Step::Pucker { narrow, forward, open } => {
                    self.add(narrow.abs() * features.mouth.half_width / head.spacing + forward.abs() * unit, None);
                    self.add(open.abs() * unit, parting);
                }
                Step::Seal { .. } if spec.on.is_some() || spec.recipe.steps.len() == 1 => {
                    self.add(WHOLE_POINT, parting)
                }
                Step::Bite => self.add(WHOLE_POINT, parting),
                // Behind the lips it only adds to a shape.
                Step::Tongue { to: Reach::Lips, .. } => {
                    self.add(WHOLE_POINT, parting.or((!head.has(Role::Tongue)).then_some(Lack::Tongue)));
                }
                // The others only mend what these have done.
                _ => {}
            }
        }
        if let Some(lack) = parting {
            *self.lost.entry(lack).or_default() += gaps.iter().map(|gap| gap.length()).fold(0.0, f32::max);
        }
    }
}

/// At each station of the parting, how much more a region would take of the upper lip than of the lower.
fn parted_by(bench: &Bench<'_>, features: &Features, region: &Region, unit: f32) -> [f32; STATIONS] {
    let (head, mouth) = (bench.head, &features.mouth);
    let Some(patch) = region.patch.as_ref().filter(|_| region.part.is_none_or(|part| part == Role::Skin)) else {
        return [0.0; STATIONS];
    };
    let edges = mouth.edges(head.points());
    let names: Vec<String> = patch.at.iter().map(|name| bench.plan.landmarks.on_side(name, Side::Left)).collect();
    let place = |name: &String| head.landmarks.get(name).copied().unwrap_or_default();
    let lean_of = |name: &String| {
        let across = (place(name) - mouth.centre).dot(mouth.axes[0]) / mouth.half_width;
        let is_upper = name == "lip_upper" || (name != "lip_lower" && place(name).y > edges.at(0, across).y);
        (1.0 - across * across).max(0.0).sqrt() * if is_upper { 1.0 } else { -1.0 }
    };
    let lean = match region.lip {
        Some(Half::Upper) => 1.0,
        Some(Half::Lower) => -1.0,
        Some(Half::Both) => 0.0,
        None => names.iter().map(lean_of).sum::<f32>() / names.len() as f32,
    };
    let reach = patch.reach * unit;
    let line: Vec<Vec3> = names.iter().map(|name| (place(name) + patch.offset * unit) / reach).collect();
    std::array::from_fn(|station| {
        let oval = (1.0 - Profile::across(station).powi(2)).sqrt();
        lean * oval * fall(patch.core, 1.0, distance_to_line(&line, edges.0[0][station] / reach))
    })
}
