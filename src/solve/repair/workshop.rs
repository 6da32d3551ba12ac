//! Chooses the repairs, makes them, and takes back those that do harm.

use std::collections::HashMap;

use super::pool::{Key, Mix, Pool, inputs, key, mix_of};
use super::{Cure, Repair, badness, clash_of, is_at_mouth, limits};
use crate::anatomy::Head;
use crate::build::{Mend, Mender, Refusal};
use crate::check::{self, Case, Finding, Report, Waived};
use crate::eval::{Inputs, State};
use crate::import::unique_name;
use crate::rig::Rig;
use crate::spec::{Clash, Combine};

/// In one round the poses are judged so many times, and each time so many mixes are drawn.
const BATCHES: usize = 12;
const DRAWS: usize = 600;
/// The second corrective for one clash in one pose takes what other repairs have brought back. A third would not help.
const MOST_TRIES: usize = 2;
/// A rig that needs more is better made again, and engines have limits to the number of targets.
const MOST_REPAIRS: usize = 300;

pub(super) struct Workshop<'a> {
    case: &'a Case<'a>,
    head: &'a Head,
    mender: &'a Mender<'a>,
    waived: &'a [Waived],
    pool: Pool<'a>,
    tries: HashMap<(Key, &'static str), usize>,
    /// The rig of the case, with the repairs.
    pub rig: Rig,
    pub repairs: Vec<Repair>,
}

impl<'a> Workshop<'a> {
    pub fn new(case: &'a Case<'a>, head: &'a Head, mender: &'a Mender<'a>, report: &'a Report) -> Self {
        let (pool, tries, rig) = (Pool::new(case), HashMap::new(), case.rig().clone());
        Self { case, head, mender, waived: &report.waived, pool, tries, rig, repairs: Vec::new() }
    }

    /// Gives whether it repaired anything.
    pub fn work(&mut self, findings: &[Finding], take: &[Inputs]) -> bool {
        let before = self.repairs.len();
        self.stiffen(findings);
        self.pool.add_findings(findings, take);
        for _ in 0..BATCHES {
            self.pool.judge(&mut self.rig);
            if !self.batch() {
                break;
            }
        }
        self.review(before);
        self.repairs.len() > before
    }

    /// Mends each control of a finding that bends teeth or an eyeball by itself.
    fn stiffen(&mut self, findings: &[Finding]) {
        for finding in findings {
            let Some(clash) = clash_of(finding).filter(|clash| clash.is_bend()) else { continue };
            let mix = mix_of(&finding.inputs);
            for (control, value) in [self.pool.mirrored(&mix), mix].concat() {
                let (end, travel) = (value.signum(), &self.rig.logic.controls[control]);
                let is_waived = self.waived.iter().any(|own| own.finding.inputs.controls[control] != 0.0);
                if (travel.min..=travel.max).contains(&end) && !is_waived {
                    self.correct(&vec![(control, end)], clash, &[Combine::Product], finding, finding.limit);
                }
            }
        }
    }

    /// Mends the faults that the pool has, the simplest first. Gives whether it mended any.
    fn batch(&mut self) -> bool {
        let probes = self.pool.probes.iter();
        let faults =
            probes.flat_map(|probe| probe.faults.iter().flatten().map(move |f| (probe.mix.clone(), f.clone())));
        let mut faults: Vec<(Mix, Finding)> = faults.collect();
        let rank = |mix: &Mix| (self.pool.hands_in(mix).min(3), mix.iter().any(|one| one.1.abs() < 1.0));
        // Skin is often out only because lips or lids are, so it comes after them.
        let rank = |(mix, fault): &(Mix, Finding)| (mix.len().min(2), fault.rule == Clash::Skin.rule(), rank(mix));
        faults.sort_by(|a, b| rank(a).cmp(&rank(b)).then(b.1.value.total_cmp(&a.1.value)));

        let (repairs, first_target, limits) = (self.repairs.len(), self.rig.targets.len(), self.rig.logic.limits.len());
        let is_changed = |rig: &Rig, mix: &Mix| {
            let is_limited = |limit: &crate::rig::Limit| mix.iter().any(|one| one.0 == limit.controls().0);
            rig.logic.limits[limits..].iter().any(is_limited)
                || State::new(rig, &inputs(rig, mix)).weights[first_target..].iter().any(|&weight| weight != 0.0)
        };
        let mut has_mixes = false;
        for (mix, fault) in &faults {
            // Every mix holds its controls, so those are right first.
            if (mix.len() > 1 && !has_mixes && self.repairs.len() > repairs) || self.repairs.len() >= MOST_REPAIRS {
                break;
            }
            has_mixes = mix.len() > 1;
            let is_part = |(part, other): &(Mix, Finding)| {
                matches!(part[..], [one] if mix.iter().any(|own| own.0 == one.0 && own.1 * one.1 >= one.1 * one.1))
                    && other.rule == fault.rule
            };
            let Some(clash) = clash_of(fault).filter(|_| mix.len() == 1 || !faults.iter().any(is_part)) else {
                continue;
            };
            // What a repair has changed waits to be judged again, unless the mender can tell that it still fails.
            match is_changed(&self.rig, mix) {
                false => self.cure(mix, clash, fault, 0.0),
                true if is_at_mouth(fault) && clash != Clash::Skin && has_mixes => {
                    self.cure(mix, clash, fault, 1.5 * fault.limit)
                }
                true => {}
            }
        }
        for probe in self.pool.probes.iter_mut().filter(|probe| is_changed(&self.rig, &probe.mix)) {
            probe.faults = None;
        }
        let is_done = self.repairs.len() == repairs;
        if has_mixes && !is_done {
            self.pool.draw(DRAWS);
        }
        !is_done
    }

    fn cure(&mut self, mix: &Mix, clash: Clash, fault: &Finding, least_mm: f32) {
        let logic = &self.rig.logic;
        // With no logic, all that can change is the target at the end of one control.
        if logic.flat.is_some() && !matches!(mix[..], [(_, value)] if value.abs() == 1.0) {
            return;
        }
        let is_solved_on = |control: usize| {
            let holds =
                |repair: &Repair| matches!(&repair.cure, Cure::Corrective(m) if m.pose.iter().any(|s| s.0 == control));
            self.repairs.iter().any(holds) || self.waived.iter().any(|w| w.finding.inputs.controls[control] != 0.0)
        };
        let limit = logic.flat.is_none().then(|| limits::find(self.head, &self.rig, clash, mix)).flatten();
        if let Some(limit) = limit.filter(|limit| !is_solved_on(limit.controls().0)) {
            self.rig.logic.limits.push(limit.clone());
            return self.note(Cure::Limit(limit), fault, 0.0);
        }
        let is_blink = |one: &(usize, f32)| one.1 == 1.0 && logic.check.blink.contains(&Some(one.0));
        let blink = mix.iter().copied().find(is_blink).filter(|_| matches!(clash, Clash::Lids | Clash::Blink));
        if let Some(blink) = blink.filter(|_| mix.len() > 2) {
            // What each control does to a shut eye is undone for good, in every mix.
            let before = self.repairs.len();
            for &(control, value) in mix.iter().filter(|one| **one != blink) {
                let mut pair = vec![blink, (control, value.signum())];
                pair.sort_by_key(|one| one.0);
                self.correct(&pair, clash, &[Combine::Product], fault, 0.0);
            }
            if self.repairs.len() > before {
                return;
            }
        }
        let forms: &[Combine] = match self.pool.hands_in(mix) {
            _ if mix.len() == 1 || blink.is_some() => &[Combine::Product],
            2.. if is_at_mouth(fault) => &[Combine::Contact, Combine::Min],
            _ => &[Combine::Min],
        };
        self.correct(mix, clash, forms, fault, least_mm);
    }

    /// Adds a corrective, in the first of some forms that suits.
    fn correct(&mut self, mix: &Mix, clash: Clash, forms: &[Combine], fault: &Finding, least_mm: f32) {
        let tries = (key(mix), clash.rule());
        if self.tries.get(&tries).is_some_and(|&tries| tries >= MOST_TRIES) {
            return;
        }
        for &combine in forms {
            let mend = Mend { name: self.name(mix, clash), clash, pose: mix.clone(), combine };
            let (targets, logic) = (self.rig.targets.len(), self.rig.logic.clone());
            let made = self.mender.add(&mut self.rig, &mend, least_mm);
            let is_on = |waived: &Waived| {
                State::new(&self.rig, &waived.finding.inputs).weights[targets..].iter().any(|&weight| weight != 0.0)
            };
            match made {
                Ok(_) if combine == Combine::Contact && self.waived.iter().any(is_on) => {
                    self.rig.targets.truncate(targets);
                    self.rig.logic = logic;
                }
                Ok(travel) => {
                    *self.tries.entry(tries).or_default() += 1;
                    return self.note(Cure::Corrective(mend), fault, travel);
                }
                Err(Refusal::NoContact) => {}
                Err(Refusal::NothingToMend) if least_mm > 0.0 => return,
                Err(_) => break,
            }
        }
        self.tries.insert(tries, MOST_TRIES);
    }

    fn note(&mut self, cure: Cure, fault: &Finding, travel: f32) {
        self.repairs.push(Repair { cure, rule: fault.rule, message: fault.message.clone(), travel });
    }

    /// The part that is mended, and then the controls if they are few.
    fn name(&self, mix: &Mix, clash: Clash) -> String {
        /// A name of more controls is too long to read.
        const MOST_NAMED: usize = 3;

        let part = ["lips", "lids", "shut", "teeth", "eyeball", "skin", "stiff_teeth", "stiff_eyeball"][clash as usize];
        let logic = &self.rig.logic;
        let word = |&(control, value): &(usize, f32)| {
            let name = logic.controls[control].name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
            if value < 0.0 { name + "_neg" } else { name }
        };
        let words: Vec<String> =
            if mix.len() > MOST_NAMED { vec!["mix".into()] } else { mix.iter().map(word).collect() };
        let is_taken = |name: &str| {
            let pieces = ["", "Left", "Mid", "Right"].map(|ending| format!("{name}{ending}"));
            logic.shapes.iter().any(|shape| pieces.contains(&shape.name)) || logic.controls_named(name).is_ok()
        };
        unique_name(&format!("{part}_{}", words.join("_")), is_taken)
    }

    /// Takes back each corrective from `first` on whose own pose is worse than it was, under any rule.
    fn review(&mut self, first: usize) {
        let pose = |repair: &Repair| match &repair.cure {
            Cure::Corrective(mend) => mend.inputs(&self.rig),
            Cure::Limit(_) => Inputs::rest(&self.rig.logic),
        };
        let poses: Vec<Inputs> = self.repairs[first..].iter().map(pose).collect();
        let judge = |rig: &Rig| if poses.is_empty() { Vec::new() } else { check::judge(&Case::new(rig), &poses) };
        let (before, after) = (judge(self.case.rig()), judge(&self.rig));
        let is_worse: Vec<bool> =
            before.iter().zip(&after).map(|(before, after)| badness(after) > badness(before)).collect();
        if !is_worse.contains(&true) {
            return;
        }
        // Each is solved on those before it, so the rest are made again.
        let mut repairs = std::mem::take(&mut self.repairs).into_iter().enumerate().collect::<Vec<_>>();
        repairs.sort_by_key(|(_, repair)| matches!(repair.cure, Cure::Corrective(_)));
        self.rig = self.case.rig().clone();
        for (index, mut repair) in repairs {
            match &repair.cure {
                Cure::Limit(limit) => self.rig.logic.limits.push(limit.clone()),
                Cure::Corrective(mend) if index >= first && is_worse[index - first] => {
                    self.tries.insert((key(&mend.pose), mend.clash.rule()), MOST_TRIES);
                    continue;
                }
                Cure::Corrective(mend) => match self.mender.add(&mut self.rig, mend, 0.0) {
                    Ok(travel) => repair.travel = travel,
                    Err(_) => continue,
                },
            }
            self.repairs.push(repair);
        }
        self.pool.probes.iter_mut().for_each(|probe| probe.faults = None);
    }
}
