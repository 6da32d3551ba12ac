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
mod weight;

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
use crate::rig::{AVERAGE_EYE_SPACING_MM, Pose, Rig, Role, Shape, Signal};
use crate::spec::{Clash, Combine, Spec};
use flesh::Contact;
use lids::{Closure, Goal};
use lips::Parting;
use sheets::Sheets;
use solid::Solid;

/// A corrective that would move nothing further is not worth a target.
const LEAST_MM: f32 = 0.08;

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
}

/// The corners of some triangles, each once.
fn corners(triangles: &[[u32; 3]]) -> Vec<u32> {
    let corners: std::collections::BTreeSet<u32> = triangles.as_flattened().iter().copied().collect();
    corners.into_iter().collect()
}
