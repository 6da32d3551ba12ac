//! The poses that repairs are tried on.
//!
//! A finding stands for many poses: its mirror image, the parts of its mix, and mixes of the same controls that the
//! search did not come to. Measuring those is cheap beside a search.

use std::collections::HashSet;

use super::{clash_of, is_at_mouth, under_rules};
use crate::build::hands;
use crate::check::{self, Case, Finding};
use crate::eval::Inputs;
use crate::rig::Rig;
use crate::spec::Clash;

/// A mix of more controls has too many parts to try them all, so only its controls alone are.
const MOST_PARTED: usize = 6;
/// Of the frames of a take that have one fault, this many are tried.
const MOST_FRAMES: usize = 24;
/// A rig with fewer faulty mixes at the mouth has only those, and is not searched for more.
const FEWEST_TO_DRAW: usize = 8;
/// Where mixes are drawn, one that comes to this share of a limit is mended too: those round it are likely to fail.
const NEAR_MISS: f32 = 0.7;
/// A drawn mix has so many hands, each at one of these shares of its travel.
const SIZES: [usize; 4] = [3, 3, 4, 4];
const SHARES: [f32; 8] = [0.35, 0.5, 0.7, 1.0, 1.0, 1.0, 1.0, 1.0];

/// Each control that is not at rest, in order, with its value.
pub(super) type Mix = Vec<(usize, f32)>;

/// A mix, to look it up by.
pub(super) type Key = Vec<(usize, u32)>;

pub(super) struct Probe {
    pub mix: Mix,
    pub is_of_mouth: bool,
    /// Drawn mixes are not measured for skin through skin, which is slow, and whose cure holds for one mix only.
    is_drawn: bool,
    /// `None` until it is judged, and again once a repair is on in it.
    pub faults: Option<Vec<Finding>>,
}

pub(super) struct Pool<'a> {
    case: &'a Case<'a>,
    pub probes: Vec<Probe>,
    hands: Vec<Vec<usize>>,
    /// What one hand does in some faulty mix at the mouth, taken to the end of its travel.
    moves: Vec<Mix>,
    mixes_found: usize,
    /// Whether skin has been found through skin, which is slow to measure.
    has_skin: bool,
    dice: fastrand::Rng,
}

pub(super) fn inputs(rig: &Rig, mix: &[(usize, f32)]) -> Inputs {
    let mut inputs = Inputs::rest(&rig.logic);
    mix.iter().for_each(|&(control, value)| inputs.controls[control] = value);
    inputs
}

pub(super) fn key(mix: &[(usize, f32)]) -> Key {
    mix.iter().map(|&(control, value)| (control, value.to_bits())).collect()
}

pub(super) fn mix_of(inputs: &Inputs) -> Mix {
    inputs.controls.iter().copied().enumerate().filter(|(_, value)| *value != 0.0).collect()
}

fn at_ends(mix: &[(usize, f32)]) -> Mix {
    mix.iter().map(|&(control, value)| (control, value.signum())).collect()
}

impl<'a> Pool<'a> {
    pub fn new(case: &'a Case<'a>) -> Self {
        let (probes, moves, mixes_found, has_skin) = Default::default();
        Self {
            case,
            probes,
            hands: hands(&case.rig().logic),
            moves,
            mixes_found,
            has_skin,
            dice: fastrand::Rng::with_seed(1),
        }
    }

    /// How many hands a mix takes.
    pub fn hands_in(&self, mix: &[(usize, f32)]) -> usize {
        self.hands.iter().filter(|hand| mix.iter().any(|(control, _)| hand.contains(control))).count()
    }

    pub fn add_findings(&mut self, findings: &[Finding], take: &[Inputs]) {
        let mut mixes = Vec::new();
        for finding in findings.iter().filter(|finding| clash_of(finding).is_some_and(|clash| !clash.is_bend())) {
            self.has_skin |= clash_of(finding) == Some(Clash::Skin);
            let mix = mix_of(&finding.inputs);
            let mut own = self.parts(&mix);
            own.extend(self.parts(&at_ends(&mix)));
            own.extend(own.iter().map(|part| self.mirrored(part)).collect::<Vec<_>>());
            let frames = finding.frames.iter().step_by(finding.frames.len().div_ceil(MOST_FRAMES).max(1));
            own.extend(frames.chain(&finding.worst_frame).filter_map(|&frame| take.get(frame)).map(mix_of));
            mixes.extend(own.into_iter().map(|mix| (mix, is_at_mouth(finding))));
            if is_at_mouth(finding) {
                self.mixes_found += usize::from(self.hands_in(&mix) > 1);
                self.learn(&mix);
            }
        }
        self.add(mixes, false);
    }

    /// The mix, and what is left of it without some of its controls.
    fn parts(&self, mix: &Mix) -> Vec<Mix> {
        /// A control alone is read at so many even steps.
        const STEPS: u8 = 8;

        let part =
            |bits: usize| mix.iter().enumerate().filter(|(i, _)| bits >> i & 1 == 1).map(|(_, &one)| one).collect();
        let mut parts: Vec<Mix> =
            if mix.len() <= MOST_PARTED { (1..1 << mix.len()).map(part).collect() } else { vec![mix.clone()] };
        for &(control, value) in mix {
            parts.extend((1..=STEPS).map(|step| vec![(control, value.signum() * f32::from(step) / f32::from(STEPS))]));
        }
        parts
    }

    pub fn mirrored(&self, mix: &Mix) -> Mix {
        let twin = |control: usize| {
            let pair = self.hands.iter().find(|hand| hand.len() == 2 && hand.contains(&control));
            pair.map_or(control, |pair| pair[0] + pair[1] - control)
        };
        let mut mirrored: Mix = mix.iter().map(|&(control, value)| (twin(control), value)).collect();
        mirrored.sort_by_key(|one| one.0);
        mirrored
    }

    fn learn(&mut self, mix: &Mix) {
        let mut moves = Vec::new();
        for hand in &self.hands {
            let own: Mix = at_ends(mix).into_iter().filter(|(control, _)| hand.contains(control)).collect();
            let Some(&(_, end)) = own.first() else { continue };
            let mut whole: Mix = hand.iter().map(|&control| (control, end)).collect();
            whole.sort_by_key(|one| one.0);
            moves.extend([self.mirrored(&own), own, whole]);
        }
        for new in moves {
            if !self.moves.contains(&new) {
                self.moves.push(new);
            }
        }
    }

    /// Adds some mixes of what the findings at the mouth are made of, if there are many of those.
    pub fn draw(&mut self, count: usize) {
        if self.mixes_found < FEWEST_TO_DRAW {
            return;
        }
        let mut draw = |_| {
            let mut mix = Mix::new();
            for _ in 0..*self.dice.choice(&SIZES)? {
                let (own, share) = (self.dice.choice(&self.moves)?, self.dice.choice(&SHARES)?);
                mix.extend(own.iter().map(|&(control, end)| (control, end * share)));
            }
            mix.sort_by_key(|one| one.0);
            mix.dedup_by_key(|one| one.0);
            Some((mix, true))
        };
        let mixes = (0..count).filter_map(&mut draw).collect();
        self.add(mixes, true);
    }

    fn add(&mut self, mut mixes: Vec<(Mix, bool)>, is_drawn: bool) {
        let rig = self.case.rig();
        let mut known: HashSet<_> = self.probes.iter().map(|probe| (key(&probe.mix), probe.is_of_mouth)).collect();
        let in_travel = |&(control, value): &(usize, f32)| {
            (rig.logic.controls[control].min..=rig.logic.controls[control].max).contains(&value)
        };
        mixes.retain(|(mix, mouth)| !mix.is_empty() && mix.iter().all(in_travel) && known.insert((key(mix), *mouth)));
        let admitted = check::admitted(self.case, &mixes.iter().map(|(mix, _)| inputs(rig, mix)).collect::<Vec<_>>());
        let poses = mixes.into_iter().zip(admitted).filter(|(_, is_pose)| *is_pose);
        self.probes.extend(poses.map(|((mix, is_of_mouth), _)| Probe { mix, is_of_mouth, is_drawn, faults: None }));
    }

    /// Measures the poses that have changed, and forgets those that pass.
    pub fn judge(&mut self, rig: &mut Rig) {
        for (is_of_mouth, is_drawn) in [(true, false), (true, true), (false, false)] {
            let is_due = |probe: &&mut Probe| {
                probe.faults.is_none() && (probe.is_of_mouth, probe.is_drawn) == (is_of_mouth, is_drawn)
            };
            let due: Vec<&mut Probe> = self.probes.iter_mut().filter(is_due).collect();
            if due.is_empty() {
                continue;
            }
            let poses: Vec<Inputs> = due.iter().map(|probe| inputs(rig, &probe.mix)).collect();
            let share = if is_of_mouth && self.mixes_found >= FEWEST_TO_DRAW { NEAR_MISS } else { 1.0 };
            let wanted = |clash: Clash| match clash {
                Clash::Skin => (self.has_skin && !is_drawn).then_some(1.0),
                _ => (clash.is_of_mouth() == is_of_mouth).then_some(share),
            };
            let judged = under_rules(rig, wanted, |rig| check::judge(&Case::new(rig), &poses));
            let limit = |fault: &Finding| fault.limit / clash_of(fault).and_then(wanted).unwrap_or(1.0);
            for (probe, mut faults) in due.into_iter().zip(judged) {
                // A hand by itself is changed only if it is at fault.
                let is_alone =
                    self.hands.iter().any(|hand| probe.mix.iter().all(|(control, _)| hand.contains(control)));
                faults.retain(|fault| is_at_mouth(fault) == is_of_mouth && (!is_alone || fault.value > limit(fault)));
                probe.faults = Some(faults);
            }
        }
        self.probes.retain(|probe| probe.faults.as_ref().is_none_or(|faults| !faults.is_empty()));
    }
}
