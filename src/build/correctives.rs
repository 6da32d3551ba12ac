//! Makes correctives on the posed head, and adds them to the rig.

use glam::Vec3;
use rayon::prelude::*;

use super::deltas::{Deltas, Stage};
use super::donor::Order;
use super::plan::KeyPlan;
use super::recipe::Maker;
use super::splits::split;
use super::steps::Amount;
use crate::anatomy::Head;
use crate::diag::{Diagnostic, Error, Result};
use crate::eval::{Inputs, Posed, State};
use crate::numeric::invert;
use crate::rig::{Rig, Shape, Target};
use crate::spec::{CorrectiveSpec, Name, Recipe, Split};

/// A corrective that is on less than this in its own pose would have to be magnified out of all proportion.
const LEAST_WEIGHT: f32 = 0.05;

/// One key of one corrective.
struct Job<'a> {
    spec: &'a CorrectiveSpec,
    key: &'a KeyPlan,
    recipe: &'a Recipe,
    /// A recipe that all keys share is taken part of the way at the earlier ones.
    amount: f32,
    inputs: Inputs,
    state: State,
}

impl Job<'_> {
    /// How far on another key is in this one's pose.
    fn weight_of(&self, other: &Self) -> f32 {
        other.key.pieces.iter().map(|piece| self.state.signals[piece.2]).sum::<f32>() / other.key.pieces.len() as f32
    }

    fn fail(&self, cause: String, hint: &str) -> Error {
        Diagnostic::error(cause).at(&self.spec.name.span).help(hint).into()
    }
}

/// Where a sculpted corrective is meant to put every point in its pose.
pub(super) struct Promise {
    name: Name,
    inputs: Inputs,
    points: Vec<Vec3>,
    /// Each piece's name and signal, and its share of every point.
    pieces: Vec<(String, usize, Vec<f32>)>,
}

impl Promise {
    /// Takes back from its pose what has been added there since it was made. The sculptor saw that, and had the last word.
    pub fn restore(&self, rig: &mut Rig, head: &Head) {
        // The head may have had no use for one of its controls, and those that are left have other numbers.
        let on = rig.logic.shapes.iter().find(|shape| shape.signal == self.pieces[0].1).map(|shape| &shape.on);
        let Some(inputs) = on.and_then(|on| Inputs::of(&rig.logic, on).ok()) else { return };
        let (stage, state) = (Stage::new(head, rig, &inputs, false), State::new(rig, &inputs));
        let lack: Vec<Vec3> = self.points.iter().zip(&stage.points).map(|(to, from)| to - from).collect();
        let shares: Vec<Vec<f32>> = self.pieces.iter().map(|piece| piece.2.clone()).collect();
        for ((name, signal, _), mut deltas) in
            self.pieces.iter().zip(split(&stage, &head.weld.point_of, &stage.unskinned(&lack), &shares))
        {
            let weight = state.signals[*signal].max(LEAST_WEIGHT);
            deltas.positions.iter_mut().chain(&mut deltas.normals).for_each(|delta| *delta /= weight);
            let more = deltas.into_target(format!("{name}_fix"));
            match rig.logic.weights.iter().position(|own| own == signal) {
                Some(target) => rig.targets[target].add(&more),
                None if !more.vertices.is_empty() => super::add_target(rig, more, *signal),
                None => {}
            }
        }
    }

    /// A warning, if the finished rig does not keep it.
    pub fn broken_in(&self, rig: &Rig, head: &Head) -> Option<Diagnostic> {
        /// In eye spacings: 0.01 mm on an average adult.
        const TOLERANCE: f32 = 1.6e-4;

        let posed = head.weld.gather(&Posed::new(rig, &self.inputs).positions);
        let off = posed.iter().zip(&self.points).map(|(a, b)| a.distance(*b)).fold(0.0, f32::max);
        (off > TOLERANCE * head.spacing).then(|| {
            Diagnostic::warning(format!("the pose of `{}` is up to {:.2} mm from its sculpt", self.name, off * 1000.0))
                .at(&self.name.span)
                .help("another sculpt, or something made on a pose, is on there too; key the two apart")
        })
    }
}

impl Maker<'_> {
    /// Makes the correctives of one stage. Those written as text go in order, each on what the earlier ones left.
    /// Sculpts come last and are solved together, so that every one of their poses gives its sculpt exactly.
    pub fn add_correctives(&self, rig: &mut Rig, stage: usize) -> Result<Vec<Promise>> {
        let (sculpted, written): (Vec<_>, Vec<_>) = self
            .jobs(rig, stage)?
            .into_iter()
            .partition(|job| job.recipe.is_sculpt() && job.spec.finish.donated.is_none());
        let mut written = &written[..];
        while !written.is_empty() {
            let is_independent =
                |index: &usize| written[..*index].iter().all(|earlier| written[*index].weight_of(earlier) == 0.0);
            let (batch, later) = written.split_at((0..written.len()).take_while(is_independent).count());
            let made: Vec<_> = batch.par_iter().map(|job| self.make_written(rig, job)).collect();
            batch.iter().zip(Error::gather(made)?).for_each(|(job, targets)| add(rig, job, targets));
            written = later;
        }
        self.add_sculpted(rig, &sculpted)
    }

    fn jobs(&self, rig: &Rig, stage: usize) -> Result<Vec<Job<'_>>> {
        let plan = self.bench.plan;
        let keys = plan
            .correctives
            .iter()
            .filter(|c| c.stage == stage)
            .flat_map(|c| (0..c.keys.len()).map(move |key| (c, key)));
        Error::gather(keys.map(|(corrective, index)| {
            let (spec, key) = (&plan.spec.correctives[corrective.corrective], &corrective.keys[index]);
            let (recipe, amount) = match &spec.recipes[..] {
                [shared] => (shared, key.amount),
                own => (&own[index], 1.0),
            };
            let inputs = Inputs::of(&rig.logic, &key.pose)?;
            let job = Job { spec, key, recipe, amount, state: State::new(rig, &inputs), inputs };
            if job.weight_of(&job) < LEAST_WEIGHT {
                let hint = "a limit, or `unless`, holds one of its conditions off when the others are met";
                return Err(job.fail(format!("`{}` can never come on", spec.name), hint));
            }
            Ok(job)
        }))
    }

    fn stage(&self, rig: &Rig, job: &Job<'_>) -> Stage<'_> {
        Stage::new(self.bench.head, rig, &job.inputs, job.spec.when.all.is_empty() && job.spec.when.pose.is_empty())
    }

    /// What the job's pose lacks, in bind space.
    fn lack(&self, job: &Job<'_>, stage: &Stage<'_>) -> Result<Vec<Vec3>> {
        self.make(job.recipe, &job.spec.finish, stage, Amount { moves: job.amount, contact: 1.0 })
    }

    fn make_written(&self, rig: &Rig, job: &Job<'_>) -> Result<Vec<Target>> {
        let stage = self.stage(rig, job);
        let (recipe, finish) = (job.recipe, &job.spec.finish);
        let order = Order { recipe, finish, rig, inputs: &job.inputs, stage: &stage, amount: job.amount };
        let donated = self.gifts.as_ref().and_then(|gifts| gifts.whole(&order).transpose());
        Ok(self.targets(job, &stage, &donated.unwrap_or_else(|| self.lack(job, &stage))?))
    }

    fn add_sculpted(&self, rig: &mut Rig, jobs: &[Job<'_>]) -> Result<Vec<Promise>> {
        let weights: Vec<Vec<f32>> =
            jobs.iter().map(|job| jobs.iter().map(|other| job.weight_of(other)).collect()).collect();
        let solve = |count: usize| {
            let rows: Vec<Vec<f32>> = weights[..count].iter().map(|row| row[..count].to_vec()).collect();
            invert(&rows, 1.0 / LEAST_WEIGHT)
        };
        if let Some(last) = (0..jobs.len()).find(|&last| solve(last + 1).is_none()) {
            let cause = format!("`{}` is sculpted on the same pose as an earlier corrective", jobs[last].spec.name);
            return Err(jobs[last].fail(cause, "one pose can give only one sculpt; merge the two, or key them apart"));
        }
        let measure = |job: &Job<'_>| {
            let stage = self.stage(rig, job);
            let lack = self.lack(job, &stage)?;
            let points = stage.displaced(&lack);
            let pieces =
                job.key.pieces.iter().zip(self.shares(job)).map(|(own, shares)| (own.0.clone(), own.2, shares));
            Ok((
                lack,
                Promise { name: job.spec.name.clone(), inputs: job.inputs.clone(), points, pieces: pieces.collect() },
            ))
        };
        let (lacks, promises): (Vec<_>, Vec<_>) = Error::gather(jobs.iter().map(measure))?.into_iter().unzip();
        let inverse = (!jobs.is_empty()).then(|| solve(jobs.len())).flatten().unwrap_or_default();
        for (job, row) in jobs.iter().zip(inverse) {
            let in_pose = |point: usize| {
                lacks.iter().zip(&row).map(|(lack, &by)| lack[point] * by).sum::<Vec3>() * job.weight_of(job)
            };
            let moves: Vec<Vec3> = (0..self.bench.head.roles.len()).map(in_pose).collect();
            let targets = self.targets(job, &self.stage(rig, job), &moves);
            add(rig, job, targets);
        }
        Ok(promises)
    }

    /// Each piece's share of every point.
    fn shares(&self, job: &Job<'_>) -> Vec<Vec<f32>> {
        let splits = if job.key.pieces.len() == 2 { &[Split::Sides][..] } else { &[] };
        self.bench.shares(splits, job.spec.finish.feather * self.bench.length(job.spec.finish.measure))
    }

    /// The targets that give `moves` in the job's pose.
    fn targets(&self, job: &Job<'_>, stage: &Stage<'_>, moves: &[Vec3]) -> Vec<Target> {
        let pieces =
            split(stage, &self.bench.head.weld.point_of, moves, &self.shares(job)).into_iter().zip(&job.key.pieces);
        let target = |(mut deltas, (name, ..)): (Deltas, &(String, _, _))| {
            deltas.positions.iter_mut().chain(&mut deltas.normals).for_each(|delta| *delta /= job.weight_of(job));
            // The suffix keeps a tracker from taking a residual for the shape that it corrects.
            deltas.into_target(format!("{name}_fix"))
        };
        pieces.map(target).collect()
    }
}

/// A corrective that finds nothing to mend on this head is listed, and costs no target.
fn add(rig: &mut Rig, job: &Job<'_>, targets: Vec<Target>) {
    for (target, (name, _, signal)) in targets.into_iter().zip(&job.key.pieces) {
        rig.logic.shapes.push(Shape {
            name: name.clone(),
            signal: *signal,
            on: job.key.pose.clone(),
            corrective: true,
        });
        if !target.vertices.is_empty() {
            super::add_target(rig, target, *signal);
        }
    }
}
