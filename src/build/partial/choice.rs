//! Chooses the channels, and the ends of controls, that are left out.
//!
//! What a preset brings goes if most of it is lost. What the rig's own file asks for goes only if it does nothing.

use indexmap::IndexMap;

use super::Lack;
use super::loss::Loss;
use crate::build::bench::Bench;
use crate::build::plan::{Channel, Drive, EYES, Owner, Plan};
use crate::rig::{Limit, Rig};
use crate::spec::{Name, PoseSpec, Side, TilesSpec};

/// In eye spacings, about 0.1 mm. A target that moves nothing further is dead.
const LEAST_TRAVEL: f32 = 0.0016;

/// The signs of a control's two ends, in the order that lists of them have.
pub(super) const ENDS: [f32; 2] = [-1.0, 1.0];

pub(super) struct Choice {
    /// For each channel, why it is left out.
    pub channels: Vec<Option<Lack>>,
    /// For each end of each control, why it is left out.
    pub ends: Vec<[Option<Lack>; 2]>,
    /// For each eye, why it does not turn.
    pub eyes: [Option<Lack>; 2],
    /// Why the jaw does not open.
    pub jaw: Option<Lack>,
    /// The jaw opens although the mouth does not.
    pub bends_jaw: bool,
    /// What the rig's own file asks for in vain.
    pub refused: Vec<(Name, Lack)>,
}

/// A place in the rig's own file that needs one end of a control.
struct Wish {
    name: Name,
    control: usize,
    end: usize,
}

impl Choice {
    pub fn new(bench: &Bench<'_>, rig: &Rig, lacks: &[Lack]) -> Self {
        let plan = bench.plan;
        let eyes = [0, 1].map(|side| {
            let lack = lacks.iter().find(|lack| [Lack::Eyeball(side), Lack::Sight(side)].contains(lack));
            lack.copied().filter(|&lack| lack == Lack::Sight(side) || !moves_skin(rig, EYES[side]))
        });
        let parting = lacks.iter().copied().find(|lack| matches!(lack, Lack::Parting(_)));
        let (losses, wishes) =
            (bench.features().map(|f| Loss::of_channels(bench, f)).unwrap_or_default(), wishes(plan));
        let is_wished = |drive: &Drive| {
            drive.is_own || wishes.iter().any(|wish| wish.control == drive.control && gain(drive, wish.end) > 0.0)
        };
        let left_out = |(channel, loss): (&Channel, &Loss)| {
            let is_asked = is_own(plan, channel) || channel.drives.iter().any(is_wished);
            match &channel.owner {
                Owner::Bone(_) if channel.base == "jaw.open" => parting.filter(|_| !is_asked),
                Owner::Bone(mover) => Side::BOTH.iter().position(|s| s.of("eye") == mover.bone).and_then(|s| eyes[s]),
                Owner::Shape(_) if is_dead(rig, channel, bench.head.spacing) => {
                    loss.cause().or((!is_asked).then_some(Lack::Vertices))
                }
                Owner::Shape(_) => loss.cause().filter(|_| loss.is_most() && !is_asked),
            }
        };
        let channels: Vec<Option<Lack>> = plan.channels.iter().zip(&losses).map(left_out).collect();
        let ends = (0..plan.logic.controls.len()).map(|control| {
            let is_asked = |end| wishes.iter().any(|wish| (wish.control, wish.end) == (control, end));
            [0, 1].map(|end| end_left_out(plan, &channels, control, end, is_asked(end)))
        });
        let ends = ends.collect();
        let mut choice = Self { channels, ends, eyes, jaw: None, bends_jaw: false, refused: Vec::new() };
        choice.follow_through(plan);
        choice.jaw = plan.channels_of("jaw.open").first().and_then(|&channel| choice.channels[channel]);
        choice.bends_jaw = parting.is_some() && choice.jaw.is_none();
        choice.refuse(plan, wishes);
        choice
    }

    /// A control goes with the one that it is held under, and a channel with the last control that drives it.
    fn follow_through(&mut self, plan: &Plan<'_>) {
        for limit in &plan.logic.limits {
            if let Limit::AtMost { control, by } = *limit {
                self.ends[control] = self.ends[control].map(|own| own.or(self.ends[by][1]));
            }
        }
        for (channel, left_out) in plan.channels.iter().zip(&mut self.channels) {
            let ends = channel.drives.iter().flat_map(|drive| (0..2).map(move |end| (drive, end)));
            let lacks = ends.filter(|&(drive, end)| gain(drive, end) > 0.0).map(|(d, end)| self.ends[d.control][end]);
            *left_out = left_out.or(lacks.collect::<Option<Vec<Lack>>>().and_then(|lacks| lacks.first().copied()));
        }
    }

    /// A name that still works on one side is not refused.
    fn refuse(&mut self, plan: &Plan<'_>, wishes: Vec<Wish>) {
        let all = |lacks: Vec<Option<Lack>>| lacks.into_iter().collect::<Option<Vec<Lack>>>()?.first().copied();
        let spec = plan.spec;
        let drives = spec.controls.iter().flat_map(|c| &c.axes).flat_map(|axis| axis.plus.iter().chain(&axis.minus));
        for name in spec.shapes.iter().map(|shape| &shape.name).chain(drives.map(|drive| &drive.0)) {
            let lack = all(plan.channels_of(name).into_iter().map(|channel| self.channels[channel]).collect());
            self.refused.extend(lack.filter(|_| spec.is_own(&name.span)).map(|lack| (name.clone(), lack)));
        }
        for wishes in wishes.chunk_by(|a, b| (a.name.span.range == b.name.span.range) && *a.name == *b.name) {
            let lacks = || wishes.iter().map(|wish| self.ends[wish.control][wish.end]).collect();
            self.refused.extend(all(lacks()).map(|lack| (wishes[0].name.clone(), lack)));
        }
    }
}

/// The most that one end of a control gives through a drive. One with no gain still ties the two together.
fn gain(drive: &Drive, end: usize) -> f32 {
    drive
        .curve
        .0
        .iter()
        .filter(|key| key[0] * ENDS[end] > 0.0)
        .map(|key| key[1].abs().max(f32::MIN_POSITIVE))
        .fold(0.0, f32::max)
}

fn is_own(plan: &Plan<'_>, channel: &Channel) -> bool {
    let name = match channel.owner {
        Owner::Shape(shape) => Some(&plan.spec.shapes[shape].name),
        Owner::Bone(_) => plan.spec.bones.jaw.name.as_ref().filter(|_| channel.base == "jaw.open"),
    };
    name.is_some_and(|name| plan.spec.is_own(&name.span))
}

fn is_dead(rig: &Rig, channel: &Channel, spacing: f32) -> bool {
    let mut targets = rig.targets.iter().zip(&rig.logic.weights).filter(|(_, signal)| Some(**signal) == channel.signal);
    targets.next().is_some_and(|(target, _)| target.positions.iter().all(|by| by.length() < LEAST_TRAVEL * spacing))
}

/// Whether a bone, or one under it, has any weight. A rig may paint an eye that is no separate ball.
fn moves_skin(rig: &Rig, bone: usize) -> bool {
    let is_under = |own: usize| std::iter::successors(Some(own), |&b| rig.bones[b].parent).any(|b| b == bone);
    rig.influences.iter().flat_map(|influences| influences.iter()).any(|(own, _)| is_under(own))
}

/// An end goes if a bone that it turns is gone, since its shapes only go along with that, or if most of its gain is.
fn end_left_out(
    plan: &Plan<'_>,
    gone: &[Option<Lack>],
    control: usize,
    end: usize,
    mut is_asked: bool,
) -> Option<Lack> {
    // For each whole shape or motion: the gain, whether it is a motion, and the lack if all its pieces are gone.
    let mut wholes: IndexMap<&str, (f32, bool, Option<Lack>)> = IndexMap::new();
    for (channel, &lack) in plan.channels.iter().zip(gone) {
        for drive in &channel.drives {
            let fades = drive.fade.as_ref().is_some_and(|fade| fade.0 == control);
            let gain = if drive.control == control { gain(drive, end) } else { f32::from(fades) };
            if gain > 0.0 {
                is_asked |= drive.is_own || (matches!(channel.owner, Owner::Shape(_)) && is_own(plan, channel));
                let whole =
                    wholes.entry(&channel.base).or_insert((gain, matches!(channel.owner, Owner::Bone(_)), lack));
                whole.2 = whole.2.filter(|_| lack.is_some());
            }
        }
    }
    let gain_of = |is_gone: bool| wholes.values().filter(|w| w.2.is_some() == is_gone).map(|w| w.0).sum::<f32>();
    let worst =
        wholes.values().filter(|whole| whole.2.is_some()).max_by(|a, b| a.1.cmp(&b.1).then(a.0.total_cmp(&b.0)))?;
    worst.2.filter(|_| gain_of(false) == 0.0 || (!is_asked && (worst.1 || gain_of(true) > gain_of(false))))
}

/// The ends of controls that the own file's poses, sheets, shapes and correctives need.
fn wishes(plan: &Plan<'_>) -> Vec<Wish> {
    let spec = plan.spec;
    let mut settings: Vec<(&Name, &str, f32)> = Vec::new();
    let mut poses: Vec<&PoseSpec> = spec.poses.iter().map(|(_, pose)| pose).collect();
    poses.extend(spec.shapes.iter().filter_map(|shape| shape.on.as_ref()));
    for sheet in &spec.sheets {
        if let TilesSpec::Grid { rows, columns, on } = &sheet.tiles {
            poses.push(on);
            for sweep in [rows, columns] {
                settings.extend(sweep.values.iter().map(|value| (&sweep.control, sweep.control.as_str(), value.value)));
            }
        }
    }
    settings
        .extend(poses.iter().flat_map(|pose| &pose.controls).map(|(name, value)| (name, name.as_str(), value.value)));
    for corrective in &plan.correctives {
        let controls = corrective.keys.iter().flat_map(|key| &key.pose.controls);
        settings.extend(controls.map(|(c, &value)| (&spec.correctives[corrective.corrective].name, c.as_str(), value)));
    }
    settings.retain(|&(name, _, value)| value != 0.0 && spec.is_own(&name.span));
    let wishes = settings.into_iter().flat_map(|(name, controls, value)| {
        let controls = plan.logic.controls_named(controls).unwrap_or_default().into_iter();
        controls.map(move |control| Wish { name: name.clone(), control, end: usize::from(value > 0.0) })
    });
    wishes.collect()
}
