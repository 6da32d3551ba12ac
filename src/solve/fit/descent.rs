//! Damped Gauss-Newton steps through the whole rig, each a bounded least-squares problem.
//!
//! Slopes are differences of poses, so bones, in-betweens, correctives and limits are all in them.

use glam::{Vec3, Vec3A};
use nalgebra::{DMatrix, DVector};

use super::Answer;
use super::knobs::Knobs;
use super::probe::Probe;
use crate::eval::{Inputs, Posed};
use crate::numeric::Quadratic;

/// A cost under this is rounding: a thousandth of a millimetre.
const EXACT: f64 = 1e-6;
/// What a unit of any control costs. It is too little to move an answer, and decides between those that fit alike.
const THRIFT: f64 = 1e-5;

/// Draws each knob to where it started, which also keeps the matrix definite.
const HOME: f64 = 1e-6;

/// Where one vertex of a probe should be.
#[derive(Clone, Copy)]
pub(super) struct Aim {
    pub at: Vec3,
    /// A miss at right angles to this counts only by `sliding`.
    pub normal: Vec3,
    pub sliding: f32,
    pub weight: f32,
}

impl Aim {
    pub fn at(at: Vec3, weight: f32) -> Self {
        Self { at, normal: Vec3::ZERO, sliding: 1.0, weight }
    }
}

/// The cost near some values of the knobs, as a quadratic in those that matter there.
#[derive(Clone)]
pub(super) struct Local {
    pub knobs: Vec<usize>,
    /// A two-way control bends at rest, so each keeps to one side of that.
    pub bounds: Vec<[f64; 2]>,
    pub quadratic: Quadratic,
    /// What the values themselves cost, and how many aims that is the mean of.
    pub cost: f64,
    pub aims: usize,
}

/// A knob, its bounds, and the slope of each miss.
type Column = (usize, [f64; 2], Vec<Vec3A>);

pub(super) struct Descent<'a> {
    knobs: &'a Knobs<'a>,
    probe: &'a Probe,
    /// With weights that give a cost when they multiply distances.
    aims: Vec<Aim>,
    /// What a control must take from the cost to be used.
    worth: f64,
    thrift: f64,
    /// For each knob, what the square of its way from the start costs.
    prices: Vec<f64>,
}

impl<'a> Descent<'a> {
    /// There is an aim for each vertex of the probe.
    pub fn new(knobs: &'a Knobs<'a>, probe: &'a Probe, mut aims: Vec<Aim>) -> Self {
        let total = aims.iter().map(|aim| aim.weight).sum::<f32>().max(f32::MIN_POSITIVE);
        aims.iter_mut().for_each(|aim| aim.weight = (aim.weight / total).sqrt() / probe.rig.millimetre());
        Self { knobs, probe, aims, worth: EXACT, thrift: THRIFT, prices: vec![HOME; knobs.start.len()] }
    }

    /// It uses only controls that bring the aims this many millimetres nearer.
    pub fn sparing(self, millimetres: f64) -> Self {
        Self { worth: millimetres.powi(2), thrift: millimetres.powi(2), ..self }
    }

    /// With a price for each knob while the controls are chosen, each of which must gain some `millimetres`.
    pub fn priced(self, prices: Vec<f64>, millimetres: f64) -> Self {
        Self { worth: millimetres.powi(2), prices, ..self }
    }

    fn price(&self, knobs: &[f32]) -> f64 {
        let ways = knobs.iter().zip(&self.knobs.start).zip(&self.prices);
        ways.map(|((now, start), price)| self.thrift * f64::from(now.abs()) + price * f64::from(now - start).powi(2))
            .sum()
    }

    /// The best of several descents, with the controls that it can do without put back.
    pub fn search(&self, near: Option<&Answer>) -> Answer {
        const MOST_STARTS: usize = 8;
        /// Two descents whose costs are within this share have found the same, which is then taken for the best.
        const ALIKE: f64 = 0.01;

        let mut random = fastrand::Rng::with_seed(1);
        let mut best = (f64::MAX, self.knobs.start.clone());
        for attempt in 0..MOST_STARTS {
            let mut knobs = near.filter(|_| attempt == 0).map_or(&self.knobs.start, |near| &near.knobs).clone();
            // With every control a little on, those that only act beside another have a slope too.
            if attempt > usize::from(near.is_some()) {
                let [kept, share] = if attempt % 2 == 0 { [1.0, 0.5] } else { [0.0, 0.25] };
                for (knob, value) in knobs.iter_mut().enumerate() {
                    let [low, high] = self.knobs.bounds(knob);
                    *value = (kept * best.1[knob] + share * (low + (high - low) * random.f32())).clamp(low, high);
                }
            }
            let cost = self.descend(&mut knobs, |_| true, usize::MAX);
            let is_known =
                (cost - best.0).abs() < ALIKE * cost || near.is_some_and(|near| cost < 1.2 * near.local.cost);
            if cost + self.price(&knobs) < (best.0 + self.price(&best.1)) * (1.0 - ALIKE / 10.0) {
                best = (cost, knobs);
            }
            if is_known || cost < self.worth {
                break;
            }
        }
        self.finish(best.1)
    }

    /// The answer with the fewest controls that is about as good as `knobs`.
    pub fn finish(&self, mut knobs: Vec<f32>) -> Answer {
        /// A control must take this share from what is left of the cost, which chance alone does not with so many aims.
        const SHARE: f64 = 0.004;
        /// The cosine between what two controls do, from which one may stand in for the other.
        const ALIKE: f64 = 0.8;

        let local = self.local(&knobs, |_| true);
        let (mut bounds, quadratic) = (local.bounds.clone(), &local.quadratic);
        let mut x = quadratic.least(&bounds, local.of(&knobs));
        let home = |place: usize| {
            f64::from(self.knobs.start[local.knobs[place]]).clamp(local.bounds[place][0], local.bounds[place][1])
        };
        let least = self.worth.max(SHARE * local.cost);
        // Those that do least are tried first.
        let mut order: Vec<usize> = (0..x.len()).collect();
        let size = |place: usize| (x[place] - home(place)).powi(2) * quadratic.matrix[(place, place)];
        order.sort_by(|&a, &b| size(a).total_cmp(&size(b)));
        for place in order {
            let open = std::mem::replace(&mut bounds[place], [home(place); 2]);
            let without = if x[place] == home(place) { x.clone() } else { quadratic.least(&bounds, x.clone()) };
            if quadratic.at(&without) - quadratic.at(&x) < least {
                x = without;
            } else {
                bounds[place] = open;
            }
        }
        let (all, cost) = (knobs.clone(), local.cost);
        knobs.clone_from(&self.knobs.start);
        local.knobs.iter().zip(&x).for_each(|(&knob, &value)| knobs[knob] = value as f32);
        // A long step can leave the ground on which the quadratic holds.
        let mut now = self.polish(&mut knobs);
        if now > cost + least * x.len() as f64 {
            (knobs, now) = (all, cost);
        }
        // Two controls that cancel at a bend, as looking up and down do, hold each other up in the quadratic.
        let cosine = |a: usize, b: usize| {
            quadratic.matrix[(a, b)] / (quadratic.matrix[(a, a)] * quadratic.matrix[(b, b)]).sqrt()
        };
        for (a, b) in (0..x.len()).flat_map(|a| (0..x.len()).map(move |b| (a, b))) {
            let is_used = |place: usize| knobs[local.knobs[place]] != self.knobs.start[local.knobs[place]];
            if a != b && is_used(a) && is_used(b) && cosine(a, b).abs() > ALIKE {
                let mut without = knobs.clone();
                without[local.knobs[a]] = self.knobs.start[local.knobs[a]];
                let after = self.polish(&mut without);
                if after < now + least {
                    (knobs, now) = (without, after);
                }
            }
        }
        Answer { local: self.local(&knobs, |_| true), knobs }
    }

    /// Refines the controls that are in use, and no others.
    pub fn polish(&self, knobs: &mut Vec<f32>) -> f64 {
        let used: Vec<bool> = knobs.iter().zip(&self.knobs.start).map(|(now, start)| now != start).collect();
        Self { aims: self.aims.clone(), thrift: 0.0, prices: vec![HOME; used.len()], ..*self }.descend(
            knobs,
            |knob| used[knob],
            usize::MAX,
        )
    }

    /// Goes downhill in the `wanted` knobs for at most some `steps`, and gives the cost there.
    pub fn descend(&self, knobs: &mut Vec<f32>, wanted: impl Fn(usize) -> bool, steps: usize) -> f64 {
        const MOST_STEPS: usize = 40;
        /// It ends when a step takes less than this share from the cost.
        const SETTLED: f64 = 1e-3;
        /// Tries of ever shorter steps.
        const TRIES: usize = 6;

        let price = |knobs: &[f32]| self.price(knobs);
        let (mut cost, mut damping) = (self.cost(knobs), 1e-4);
        for _ in 0..steps.min(MOST_STEPS) {
            let local = self.local(knobs, &wanted);
            let (here, before) = (local.of(knobs), cost + price(knobs));
            for _ in 0..TRIES {
                let mut damped = local.quadratic.clone();
                for place in 0..here.len() {
                    let hold = damping * damped.matrix[(place, place)];
                    damped.matrix[(place, place)] += hold;
                    damped.linear[place] += hold * here[place] - 0.5 * self.thrift * local.side(place);
                }
                let mut next = knobs.clone();
                local
                    .knobs
                    .iter()
                    .zip(&damped.least(&local.bounds, here.clone()))
                    .for_each(|(&knob, &to)| next[knob] = to as f32);
                let after = self.cost(&next);
                if after + price(&next) < before {
                    (*knobs, cost, damping) = (next, after, damping / 10.0);
                    break;
                }
                damping = (damping * 10.0).max(1e-3);
            }
            if before - cost - price(knobs) < SETTLED * cost + EXACT / 100.0 {
                break;
            }
        }
        cost
    }

    fn misses(&self, knobs: &[f32], posed: &mut Posed) -> Vec<Vec3A> {
        posed.update_positions(&self.probe.rig, &Inputs { controls: self.knobs.values(knobs), ..Inputs::default() });
        let miss = |(aim, &at): (&Aim, &Vec3)| {
            let (by, normal) = (Vec3A::from(at - aim.at), Vec3A::from(aim.normal));
            (normal * normal.dot(by)).lerp(by, aim.sliding) * aim.weight
        };
        self.aims.iter().zip(&posed.positions).map(miss).collect()
    }

    fn cost(&self, knobs: &[f32]) -> f64 {
        let misses = self.misses(knobs, &mut Posed::default());
        dot(&misses, &misses)
    }

    fn local(&self, knobs: &[f32], wanted: impl Fn(usize) -> bool) -> Local {
        /// The step of a difference. From rest it is longer, since an eased control starts level.
        const STEP: [f32; 2] = [0.004, 0.03];

        let (mut posed, mut tried) = (Posed::default(), knobs.to_vec());
        let here = self.misses(knobs, &mut posed);
        let mut columns: Vec<Column> = Vec::new();
        for knob in (0..knobs.len()).filter(|&knob| wanted(knob) && !self.knobs.is_locked[knob]) {
            let value = knobs[knob];
            let [low, high] = self.knobs.bounds(knob);
            let ends = [low.min(0.0), high].into_iter().filter(|&end| end != 0.0 && end * value >= 0.0);
            let slope = |end: f32| {
                let step = STEP[usize::from(value == 0.0)] * if (end - value).abs() < STEP[0] { -end } else { end };
                tried[knob] = value + step;
                let column: Vec<Vec3A> =
                    self.misses(&tried, &mut posed).iter().zip(&here).map(|(to, from)| (to - from) / step).collect();
                let size = dot(&column, &column);
                (size > 0.0).then(|| (-f64::from(end) * dot(&column, &here) / size.sqrt(), end, column))
            };
            if let Some((_, end, column)) = ends.filter_map(slope).max_by(|a, b| a.0.total_cmp(&b.0)) {
                columns.push((knob, [end.min(0.0).max(low), end.max(0.0)].map(f64::from), column));
            }
            tried[knob] = value;
        }
        let mut matrix = DMatrix::zeros(columns.len(), columns.len());
        for (i, j) in (0..columns.len()).flat_map(|i| (0..=i).map(move |j| (i, j))) {
            // Sums of 32-bit numbers are not quite definite.
            matrix[(i, j)] = dot(&columns[i].2, &columns[j].2) * if i == j { 1.0 + 1e-6 } else { 1.0 };
            matrix[(j, i)] = matrix[(i, j)];
        }
        let each = |of: &dyn Fn(&Column) -> f64| DVector::from_iterator(columns.len(), columns.iter().map(of));
        let linear = &matrix * each(&|own| knobs[own.0].into())
            + each(&|own| self.prices[own.0] * f64::from(self.knobs.start[own.0]) - dot(&own.2, &here));
        (0..columns.len()).for_each(|i| matrix[(i, i)] += self.prices[columns[i].0]);
        let (knobs, bounds) = columns.iter().map(|own| (own.0, own.1)).unzip();
        Local { knobs, bounds, quadratic: Quadratic { matrix, linear }, cost: dot(&here, &here), aims: self.aims.len() }
    }
}

impl Local {
    /// Its own of all the knobs.
    pub fn of(&self, knobs: &[f32]) -> DVector<f64> {
        DVector::from_iterator(self.knobs.len(), self.knobs.iter().map(|&knob| knobs[knob].into()))
    }

    /// 1 or -1.
    fn side(&self, place: usize) -> f64 {
        self.bounds[place][0] + self.bounds[place][1]
    }
}

/// In short runs of 32-bit sums, which is fast and loses little.
fn dot(a: &[Vec3A], b: &[Vec3A]) -> f64 {
    const RUN: usize = 64;

    let run =
        |(a, b): (&[Vec3A], &[Vec3A])| f64::from(a.iter().zip(b).map(|(a, b)| a * b).sum::<Vec3A>().element_sum());
    a.chunks(RUN).zip(b.chunks(RUN)).map(run).sum()
}
