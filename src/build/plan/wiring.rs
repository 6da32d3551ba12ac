//! Turns what drives each channel into its signal.

use super::Plan;
use crate::rig::{Curve, Signal, Term};

/// A curve is level beyond its keys, so this lies past any sum of weights.
const LEAST_SUM: f32 = -256.0;

impl Plan<'_> {
    /// `blends` holds the controls of each blend.
    pub(super) fn wire_channels(&mut self, blends: &[Vec<usize>]) {
        let shares: Vec<Term> = blends.iter().map(|controls| self.share_of_blend(controls)).collect();
        let share = |control: usize| Some(shares[blends.iter().position(|blend| blend.contains(&control))?].clone());
        (0..self.channels.len()).for_each(|channel| self.wire(channel, share));
    }

    /// 1 while the controls add up to 1 or less, and then 1 over their sum.
    fn share_of_blend(&mut self, controls: &[usize]) -> Term {
        /// Keys this far apart stay within a quarter of a percent of the hyperbola.
        const RATIO: f32 = 1.1;

        let size = |&signal: &usize| Term { signal, curve: Curve::through([[-1.0, 1.0], [0.0, 0.0], [1.0, 1.0]]) };
        let signal = self.signal(Signal::Sum(controls.iter().map(size).collect()));
        let sums = std::iter::successors(Some(1.0), |&sum| (sum < controls.len() as f32).then_some(sum * RATIO));
        Term { signal, curve: Curve::through(sums.map(|sum| [sum, 1.0 / sum])) }
    }

    fn wire(&mut self, channel: usize, share: impl Fn(usize) -> Option<Term>) {
        let drives = &self.channels[channel].drives;
        let is_shared = drives.iter().any(|drive| drive.control != drives[0].control);
        let most = drives.iter().flat_map(|drive| &drive.curve.0).map(|key| key[1]).fold(1.0, f32::max);
        let products = drives.iter().map(|drive| {
            let own = Term { signal: drive.control, curve: drive.curve.clone() };
            let fade = drive.fade.clone().map(|(signal, curve)| Term { signal, curve });
            (own, fade.into_iter().chain(share(drive.control)).collect())
        });
        let products: Vec<(Term, Vec<Term>)> = products.collect();
        let mut terms = Vec::new();
        for (own, factors) in products {
            terms.push(if factors.is_empty() {
                own
            } else {
                let signal = self.signal(Signal::Product([own].into_iter().chain(factors).collect()));
                Term { signal, curve: Curve::default() }
            });
        }
        if self.spec.caps_sums && is_shared {
            let curve = Curve::through([LEAST_SUM, 0.0, most].map(|sum| [sum, sum]));
            terms = vec![Term { signal: self.signal(Signal::Sum(terms)), curve }];
        }
        // Never shared with a channel that is driven alike: a sheet holds one shape's signal at 1 by itself.
        if !terms.is_empty() {
            self.logic.signals.push(Signal::Sum(terms));
            self.channels[channel].signal = Some(self.logic.signals.len() - 1);
        }
    }
}
