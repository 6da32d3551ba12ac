//! How the weight of a solved corrective follows the controls.

use glam::Vec3;

use super::touch::{self, Touch};
use super::{Mend, Mender, Press};
use crate::build::plan::add_signal;
use crate::eval::{Inputs, Posed};
use crate::rig::{Curve, Rig, Signal, Term};
use crate::spec::Combine;

impl Mender<'_> {
    /// A weight that is 1 in the pose, and 0 if any of its controls is at rest.
    pub(super) fn by_controls(&self, rig: &mut Rig, mend: &Mend, posed: &Posed) -> usize {
        let mut terms = Vec::new();
        for &(control, _) in &mend.pose {
            // It is the value after limits that the logic reads.
            let value = posed.state.controls[control];
            let mut curve = Curve::ramp(0.0, value);
            if value.abs() < Curve::NEAR_END && value == mend.inputs(rig).controls[control] {
                curve = Curve::peak(value, [0.0, value.signum()].map(|end| self.foot(rig, mend, end)));
            }
            let signal = add_signal(&mut rig.logic, Signal::Control(control));
            terms.extend((value != 0.0).then_some(Term { signal, curve }));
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
    pub(super) fn by_contact(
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
    Rig {
        model,
        bones: rig.bones.clone(),
        influences,
        targets,
        logic: rig.logic.clone(),
        face: None,
        blocks: Default::default(),
    }
}
