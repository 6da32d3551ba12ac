//! Correctives that are solved on the posed head: the least smooth push that clears one clash.
//!
//! ```text
//! pose -> contacts (lips, lids or a solid) -> flesh (the push), again until none is left -> weight -> targets
//! ```
//!
//! A rig text's `mend` and `fix` both come here, so a repair is the same whether it is written as text or as targets.

mod flesh;
mod lids;
mod lips;
mod sheets;
mod solid;
mod stiff;
mod touch;

use std::cell::OnceCell;

use glam::Vec3;

pub(crate) use touch::hands;

use super::deltas::Stage;
use super::plan::add_signal;
use super::splits::split;
use super::steps::carry_along;
use crate::anatomy::{Features, Head, Root, bind_followers};
use crate::diag::Diagnostic;
use crate::eval::{Inputs, Posed};
use crate::mesh::Anchor;
use crate::rig::{AVERAGE_EYE_SPACING_MM, Curve, Pose, Rig, Role, Shape, Signal, Term};
use crate::spec::{Clash, Combine, Spec};
use flesh::Contact;
use lids::{Closure, Goal};
use lips::Parting;
use sheets::Sheets;
use solid::Solid;
use touch::Touch;

/// A corrective that would move nothing further is not worth a target.
const LEAST_MM: f32 = 0.08;
/// From this share of a control's travel on, a corrective stays on to its end: it would pop if it had to fade there.
const NEAR_END: f32 = 0.85;

/// One corrective, as it is asked for.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Mend {
    pub name: String,
    pub clash: Clash,
    /// Each control that is not at rest, and its value.
    pub pose: Vec<(usize, f32)>,
    pub combine: Combine,
}

/// Why a corrective was not made.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Refusal {
    NothingToMend,
    /// The push would turn skin inside out.
    Crumples,
    /// It would come on by contact in a pose where that cannot be told.
    NoContact,
}

/// What is found once for all the correctives of a head.
pub(crate) struct Mender<'a> {
    head: &'a Head,
    features: &'a Features,
    followers: Vec<(usize, Root)>,
    parting: OnceCell<Parting<'a>>,
    closures: [OnceCell<Closure<'a>>; 2],
    /// The eyeballs, then the teeth.
    solids: [OnceCell<Solid<'a>>; 3],
    sheets: OnceCell<Sheets<'a>>,
    bearings: Vec<f32>,
    mm: f32,
}

/// A posed head that is being mended.
struct Clay {
    now: Vec<Vec3>,
    turns: Vec<Vec3>,
    /// The worst miss so far.
    depth: f32,
    /// Nothing moves unless the depth is over this.
    least: f32,
    /// The contacts of the mouth, as they were first found.
    presses: Vec<Press>,
}

/// Two places that are in each other.
struct Press {
    pushed: Anchor,
    against: Anchor,
    /// The directions in which they part, and in which they slide off each other.
    way: Vec3,
    slide: Vec3,
    depth: f32,
}

impl Clay {
    fn goes_on(&mut self, miss: f32, tolerance: f32) -> bool {
        self.depth = self.depth.max(miss);
        miss > tolerance && self.depth > self.least
    }
}

impl Press {
    fn of(contact: &Contact, way: Vec3, slide: Vec3) -> Option<Self> {
        let (pushed, depth) = (contact.pushed, contact.least);
        (depth > 0.0).then(|| Self { pushed, against: contact.against.unwrap_or(pushed), way, slide, depth })
    }
}

impl Mend {
    pub fn inputs(&self, rig: &Rig) -> Inputs {
        let mut inputs = Inputs::rest(&rig.logic);
        self.pose.iter().for_each(|&(control, value)| inputs.controls[control] = value);
        inputs
    }

    /// The pose, by the controls' names.
    pub fn named(&self, rig: &Rig) -> Pose {
        let controls = self.pose.iter().map(|&(control, value)| (rig.logic.controls[control].name.clone(), value));
        Pose { controls: controls.collect(), gaze: None }
    }
}

/// Makes the correctives of a rig text that have `mend`, in the order written, on the rig that is otherwise finished.
pub(super) fn add_written(spec: &Spec, head: &Head, rig: &mut Rig, warnings: &mut Vec<Diagnostic>) {
    let mut written = spec.correctives.iter().filter_map(|c| Some((&c.name, c.mend.as_ref()?))).peekable();
    let Some(mender) = written.peek().and_then(|_| Mender::new(head, rig)) else { return };
    for (name, spec) in written {
        let pose = Pose { controls: spec.pose.iter().map(|(name, to)| (name.to_string(), *to)).collect(), gaze: None };
        // The head may have no use for one of its controls, which the verdict has said.
        let Ok(inputs) = Inputs::of(&rig.logic, &pose) else { continue };
        let pose = inputs.controls.into_iter().enumerate().filter(|(_, value)| *value != 0.0).collect();
        let mut mend = Mend { name: name.to_string(), clash: spec.clash, pose, combine: spec.combine };
        let mut made = mender.add(rig, &mend, 0.0);
        if made == Err(Refusal::NoContact) {
            mend.combine = Combine::Min;
            made = mender.add(rig, &mend, 0.0);
        }
        if made == Err(Refusal::Crumples) {
            let warning =
                Diagnostic::warning(format!("`{name}` is left out, since it would crumple the skin of this head"));
            warnings.push(warning.at(&name.span).help("take it out, and run `rigsmith fix` on this head"));
        }
        if made.is_err() {
            let signal = add_signal(&mut rig.logic, Signal::Sum(Vec::new()));
            rig.logic.shapes.push(Shape { on: mend.named(rig), name: mend.name, signal, corrective: true });
        }
    }
}

impl<'a> Mender<'a> {
    /// `None` if the head has no face.
    pub fn new(head: &'a Head, rig: &Rig) -> Option<Self> {
        let (features, mm) = (head.features.as_ref()?, head.spacing / AVERAGE_EYE_SPACING_MM);
        let (parting, closures, solids, sheets) = Default::default();
        let bearings = touch::bearings(head, &features.mouth, rig, mm);
        Some(Self { head, features, followers: bind_followers(head), parting, closures, solids, sheets, bearings, mm })
    }

    /// Adds a corrective to the rig if its clash is deeper than `least_mm`, and gives how many millimetres it moves
    /// anything. The rig is as it was if that is refused.
    pub fn add(&self, rig: &mut Rig, mend: &Mend, least_mm: f32) -> Result<f32, Refusal> {
        let (head, inputs) = (self.head, mend.inputs(rig));
        let mut posed = Posed::default();
        posed.update_positions(rig, &inputs);
        let start = head.weld.gather(&posed.positions);
        let mut clay = self.solve(rig, mend, start.clone(), least_mm);
        let travel = clay.now.iter().zip(&start).map(|(a, b)| a.distance(*b)).fold(0.0, f32::max) / self.mm;
        if travel < LEAST_MM || mend.pose.iter().all(|&(control, _)| posed.state.controls[control] == 0.0) {
            return Err(Refusal::NothingToMend);
        }
        // To take out a fold is to turn some of it over, so a tuck is judged by whether it runs away.
        let crumples =
            if mend.clash == Clash::Skin { travel > sheets::FURTHEST_MM } else { self.crumples(&start, &clay.now) };
        if !travel.is_finite() || crumples {
            return Err(Refusal::Crumples);
        }
        carry_along(&self.followers, &head.roles, &start, &mut clay.now, &clay.turns);
        let moves: Vec<Vec3> = clay.now.iter().zip(&start).map(|(to, from)| to - from).collect();

        let pieces = match mend.combine {
            Combine::Contact => {
                self.by_contact(rig, &inputs, &posed, &clay.presses, &moves).ok_or(Refusal::NoContact)?
            }
            _ => vec![("", vec![1.0; moves.len()], self.by_controls(rig, mend, &posed))],
        };
        let stage = Stage::new(head, rig, &inputs, false);
        let shares: Vec<Vec<f32>> = pieces.iter().map(|piece| piece.1.clone()).collect();
        let deltas = split(&stage, &head.weld.point_of, &stage.unskinned(&moves), &shares);
        for ((ending, _, signal), deltas) in pieces.into_iter().zip(deltas) {
            let name = format!("{}{ending}", mend.name);
            super::add_target(rig, deltas.into_target(format!("{name}_fix")), signal);
            rig.logic.shapes.push(Shape { name, signal, on: mend.named(rig), corrective: true });
        }
        Ok(travel)
    }

    fn solve(&self, rig: &Rig, mend: &Mend, now: Vec<Vec3>, least_mm: f32) -> Clay {
        let (head, features, mm) = (self.head, self.features, self.mm);
        let turns = vec![Vec3::ZERO; now.len()];
        let mut clay = Clay { now, turns, depth: 0.0, least: least_mm * mm, presses: Vec::new() };
        let open_eyes = (0..2).filter(|&side| !features.lids[side].is_sealed());
        match mend.clash {
            Clash::Lips if features.mouth.is_sealed() => {}
            Clash::Lips => self.parting.get_or_init(|| Parting::new(head, &features.mouth, mm)).mend(&mut clay),
            Clash::Teeth => self.solids[2]
                .get_or_init(|| Solid::teeth(head, &features.mouth, mm))
                .mend(&mut clay, mend.pose.len() == 1),
            Clash::Skin => self.sheets.get_or_init(|| Sheets::new(head, features, mm)).mend(&mut clay),
            Clash::BentTeeth => stiff::mend(head, [Role::TeethUpper, Role::TeethLower], mm, &mut clay),
            Clash::BentEyeballs => stiff::mend(head, Role::EYES, mm, &mut clay),
            Clash::Eyeballs => open_eyes.for_each(|side| {
                let make = || Solid::eyeball(head, Role::EYES[side], &features.eyes[side], &features.lids[side], mm);
                self.solids[side].get_or_init(make).mend(&mut clay, false);
            }),
            Clash::Lids | Clash::Blink => open_eyes.for_each(|side| {
                let blink = rig.logic.check.blink[side].filter(|&blink| mend.pose.contains(&(blink, 1.0)));
                let alone =
                    blink.filter(|_| mend.pose.len() > 1).map(|blink| self.points(rig, mend, vec![(blink, 1.0)]));
                let goal =
                    alone.as_deref().map_or(if blink.is_some() { Goal::Shut } else { Goal::Uncrossed }, Goal::Like);
                let make = || Closure::new(head, &features.lids[side], &features.eyes[side], mm);
                self.closures[side].get_or_init(make).mend(&mut clay, goal);
            }),
        }
        clay
    }

    fn points(&self, rig: &Rig, mend: &Mend, pose: Vec<(usize, f32)>) -> Vec<Vec3> {
        let mut posed = Posed::default();
        posed.update_positions(rig, &Mend { pose, ..mend.clone() }.inputs(rig));
        self.head.weld.gather(&posed.positions)
    }

    /// Whether a push turns over enough outer skin to be seen.
    fn crumples(&self, before: &[Vec3], after: &[Vec3]) -> bool {
        /// Slivers in the corners of the mouth and eyes turn over at a touch, and add up to less.
        const MOST_MM2: f32 = 4.0;

        let turned = |triangle: &[u32; 3]| {
            let [from, to] = [before, after].map(|points| {
                let [a, b, c] = triangle.map(|point| points[point as usize]);
                0.5 * (b - a).cross(c - a)
            });
            let is_outer = || triangle.iter().all(|&point| self.head.is_outer_skin(point as usize));
            if from.dot(to) < 0.0 && is_outer() { to.length().min(from.length()) } else { 0.0 }
        };
        self.head.skin.triangles.iter().map(turned).sum::<f32>() > MOST_MM2 * self.mm * self.mm
    }

    /// A weight that is 1 in the pose, and 0 if any of its controls is at rest.
    fn by_controls(&self, rig: &mut Rig, mend: &Mend, posed: &Posed) -> usize {
        let mut terms = Vec::new();
        for &(control, _) in &mend.pose {
            // It is the value after limits that the logic reads.
            let value = posed.state.controls[control];
            let mut keys = vec![[0.0, 0.0], [value, 1.0]];
            if value.abs() < NEAR_END && value == mend.inputs(rig).controls[control] {
                keys =
                    vec![[self.foot(rig, mend, 0.0), 0.0], [value, 1.0], [self.foot(rig, mend, value.signum()), 0.0]];
            }
            let signal = add_signal(&mut rig.logic, Signal::Control(control));
            terms.extend((value != 0.0).then(|| Term { signal, curve: Curve::through(keys) }));
        }
        rig.logic.signals.push(if mend.combine == Combine::Min { Signal::Min(terms) } else { Signal::Product(terms) });
        rig.logic.signals.len() - 1
    }

    /// Where a corrective in mid-travel has faded out, on the way to an `end`. For one control that is a little past
    /// where its clash ends, so that the rest of its travel is as it was.
    fn foot(&self, rig: &Rig, mend: &Mend, end: f32) -> f32 {
        const STEP: f32 = 0.1;

        let [(control, value)] = mend.pose[..] else { return end };
        let stride = STEP * (end - value).signum();
        let is_clear =
            |&at: &f32| self.solve(rig, mend, self.points(rig, mend, vec![(control, at)]), f32::MAX).depth <= 0.0;
        let mut on_way = (1..).map(|step| value + stride * step as f32).take_while(|at| (end - at) / stride > 1.0);
        on_way.find(is_clear).map_or(end, |at| at + stride)
    }

    /// For each piece, the ending of its name, its share of every point and its weight.
    fn by_contact(
        &self,
        rig: &mut Rig,
        inputs: &Inputs,
        posed: &Posed,
        presses: &[Press],
        moves: &[Vec3],
    ) -> Option<Vec<(&'static str, Vec<f32>, usize)>> {
        /// Under the first, company is rounding. In a pose with less than the second, the corrective would pop on.
        const COMPANY: [f32; 2] = [0.002, 0.1];
        /// The gate lets the corrective fully on with this share of the company that its own pose has, or of one hand.
        const OPEN_AT: f32 = 0.5;
        /// From this company on, a corrective is off for any two hands. It then stands for many mixes, in which the sum is
        /// less exact, so it parts the contact by a margin.
        const CROWD: f32 = 1.5;
        const CROWD_MARGIN_MM: f32 = 0.4;

        let mut with_gate = bare(rig);
        let signal = touch::company(&mut with_gate.logic, &touch::beside_the_seal(&rig.logic, inputs, &self.bearings));
        let company = crate::eval::State::new(&with_gate, inputs).signals[signal];
        let (mouth, [left, right]) = (&self.features.mouth, &self.features.lids);
        let is_at_an_eye = |press: &Press| {
            let at = press.pushed.read(self.head.points());
            at.distance(left.centre).min(at.distance(right.centre)) < at.distance(mouth.centre)
        };
        if company < COMPANY[1] || presses.iter().any(is_at_an_eye) {
            return None;
        }
        let (from, margin) = if company >= CROWD { (1.0, CROWD_MARGIN_MM) } else { (0.0, 0.0) };
        let open = from + 4.0 * OPEN_AT * (company - from).min(1.0);
        let gate = Term { signal, curve: Curve::through([[from + COMPANY[0], 0.0], [open, 4.0]]) };
        let piece = |(ending, share): (&'static str, Vec<f32>)| {
            let wire = Touch::new(self.head, presses, &share, moves, self.mm)?.signal(
                rig,
                inputs,
                posed,
                gate.clone(),
                margin,
            );
            Some((ending, share, wire(&mut with_gate.logic)))
        };
        let pieces = touch::pieces(mouth, presses).into_iter().map(piece).collect::<Option<_>>()?;
        rig.logic = with_gate.logic;
        Some(pieces)
    }
}

/// What of a rig its logic needs to run.
fn bare(rig: &Rig) -> Rig {
    let (model, influences, targets) = Default::default();
    Rig { model, bones: rig.bones.clone(), influences, targets, logic: rig.logic.clone(), face: None }
}

/// The corners of some triangles, each once.
fn corners(triangles: &[[u32; 3]]) -> Vec<u32> {
    let corners: std::collections::BTreeSet<u32> = triangles.as_flattened().iter().copied().collect();
    corners.into_iter().collect()
}
