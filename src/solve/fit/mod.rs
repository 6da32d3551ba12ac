//! Finds the control values that best give a target.
//!
//! ```text
//! target -> place (in the rig's space) -> aims on a probe (some of the vertices) -> descents -> fewest controls -> polish
//! ```
//!
//! A cost is a weighted mean of squared distances, in square millimetres of an average head.

mod descent;
mod knobs;
mod pins;
mod place;
mod probe;
mod smooth;
mod surface;

use std::sync::OnceLock;

use glam::Vec3;

pub(crate) use knobs::Start;
pub(crate) use place::Placing;
pub(crate) use surface::Guide;

use crate::eval::{Inputs, Posed};
use crate::mesh::Nearest;
use crate::numeric::once;
use crate::rig::Rig;
use descent::{Aim, Descent, Local};
use knobs::Knobs;
use probe::{Probe, Reach};

/// Of the values in an answer. The last is a few thousandths of a millimetre of a jaw.
const DECIMALS: i32 = 4;

/// What the rig should look like. It is in the space that the rig is posed in.
pub(crate) enum Target {
    /// Where each vertex should be.
    Vertices(Vec<Vec3>),
    /// Where some should be, by their numbers.
    Some(Vec<(usize, Vec3)>),
    /// A surface that the skin should lie on.
    Surface(Box<Nearest>, Vec<Vec3>),
    Pins(Vec<Pin>),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Pin {
    pub vertex: usize,
    pub at: Vec3,
}

pub(crate) struct Answer {
    knobs: Vec<f32>,
    /// The cost round it, for a take to be smoothed by.
    local: Local,
}

pub(crate) struct Fitter<'a> {
    rig: &'a Rig,
    knobs: Knobs<'a>,
    reach: Reach,
    /// Vertices that show all that the controls do; all that any control moves; those of the first kind that are seen.
    sparse: OnceLock<Probe>,
    whole: OnceLock<Probe>,
    outer: OnceLock<Probe>,
    seen: OnceLock<Vec<bool>>,
}

impl<'a> Fitter<'a> {
    pub fn new(rig: &'a Rig, start: &Start) -> Self {
        let (sparse, whole, outer, seen) = Default::default();
        Self { rig, knobs: Knobs::new(&rig.logic, start), reach: Reach::new(rig), sparse, whole, outer, seen }
    }

    /// `near` is the answer for a target like this one, such as the frame before.
    pub fn solve(&self, target: &Target, near: Option<&Answer>) -> Answer {
        match target {
            Target::Vertices(wanted) => {
                let [sparse, whole] = [self.sparse(), once(&self.whole, || Probe::new(self.rig, self.reach.moved()))];
                let aims = |probe: &Probe| probe.vertices.iter().map(|&v| Aim::at(wanted[v], 1.0)).collect();
                let mut answer = Descent::new(&self.knobs, sparse, aims(sparse)).search(near);
                Descent::new(&self.knobs, whole, aims(whole)).polish(&mut answer.knobs);
                answer
            }
            Target::Some(wanted) => {
                let probe = Probe::new(self.rig, wanted.iter().map(|own| own.0).collect());
                Descent::new(&self.knobs, &probe, wanted.iter().map(|own| Aim::at(own.1, 1.0)).collect()).search(near)
            }
            Target::Surface(surface, points) => surface::fit(self, surface, points, near),
            Target::Pins(pins) => pins::fit(self, pins),
        }
    }

    /// The control values of an answer. They are within their travel and their limits.
    pub fn values(&self, answer: &Answer) -> Vec<f32> {
        self.knobs.rounded(&answer.knobs, DECIMALS)
    }

    /// The values for each frame of a take, with as much of their jitter taken out as the targets' noise accounts for.
    pub fn smoothed(&self, answers: &[Answer], amount: f32) -> Vec<Vec<f32>> {
        smooth::smoothed(&self.knobs, answers, amount).iter().map(|knobs| self.knobs.rounded(knobs, DECIMALS)).collect()
    }

    /// How far a pose is from a target, at each place where that is known.
    pub fn distances(&self, target: &Target, values: &[f32]) -> Vec<f32> {
        let posed = self.posed(values);
        match target {
            Target::Vertices(wanted) => posed.iter().zip(wanted).map(|(a, b)| a.distance(*b)).collect(),
            Target::Some(wanted) => wanted.iter().map(|&(vertex, at)| posed[vertex].distance(at)).collect(),
            Target::Surface(surface, _) => self.outer().vertices.iter().map(|&v| surface.to(posed[v]).1).collect(),
            Target::Pins(pins) => pins.iter().map(|pin| posed[pin.vertex].distance(pin.at)).collect(),
        }
    }

    /// Each vertex at rest.
    pub fn at_rest(&self) -> &[Vec3] {
        &self.reach.rest
    }

    /// Each vertex in the pose that solves start from.
    pub fn at_start(&self) -> Vec<Vec3> {
        self.posed(&self.knobs.values(&self.knobs.start))
    }

    /// The values of the pose that a sculpt was made on, to two decimals. What the sculptor moved must not sway them, so
    /// the further a vertex is from the pose so far, the less it counts.
    pub fn under_sculpt(&self, sculpt: &[Vec3]) -> Vec<f32> {
        /// In millimetres: the miss at which a vertex counts half, round by round.
        const TRUST: [f32; 7] = [2.0, 1.0, 0.4, 0.15, 0.05, 0.02, 0.02];

        let (probe, mm) = (self.sparse(), self.rig.millimetre());
        let mut knobs = self.solve(&Target::Vertices(sculpt.to_vec()), None).knobs;
        for (round, trust) in TRUST.into_iter().enumerate() {
            let posed = self.posed(&self.knobs.values(&knobs));
            let aim =
                |&v: &usize| Aim::at(sculpt[v], 1.0 / (1.0 + (posed[v].distance(sculpt[v]) / (trust * mm)).powi(2)));
            let descent = Descent::new(&self.knobs, probe, probe.vertices.iter().map(aim).collect());
            descent.descend(&mut knobs, |_| true, usize::MAX);
            if round + 1 == TRUST.len() {
                knobs = descent.finish(knobs).knobs;
            }
        }
        self.knobs.rounded(&knobs, 2)
    }

    fn posed(&self, values: &[f32]) -> Vec<Vec3> {
        let mut posed = Posed::default();
        posed.update_positions(self.rig, &Inputs { controls: values.to_vec(), ..Inputs::default() });
        posed.positions
    }

    fn sparse(&self) -> &Probe {
        once(&self.sparse, || Probe::new(self.rig, self.reach.telling(|_| true)))
    }

    fn outer(&self) -> &Probe {
        once(&self.outer, || Probe::new(self.rig, self.reach.telling(|vertex| self.seen()[vertex])))
    }

    fn seen(&self) -> &[bool] {
        once(&self.seen, || surface::seen(self.rig, &self.reach)).as_slice()
    }
}
