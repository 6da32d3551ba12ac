//! Makes the shapes and correctives that a rig takes from its donor.

use glam::Vec3;

use super::Sitter;
use super::contact::Contact;
use super::read::{Donor, DonorShape};
use super::transfer::Transfer;
use crate::build::bench::Bench;
use crate::build::deltas::Stage;
use crate::build::plan::JAW;
use crate::diag::{Diagnostic, Error, Result};
use crate::eval::{Inputs, State, skin_matrices};
use crate::rig::Rig;
use crate::spec::{Donated, Finish, Gift, Recipe};

/// The donor, fitted to one head.
pub(in crate::build) struct Gifts<'a> {
    bench: &'a Bench<'a>,
    donor: &'a Donor,
    transfer: Transfer<'a>,
    /// For each point, how much of it the jaw carries.
    jaw_weights: Vec<f32>,
}

/// A shape or a corrective, at one of its keys.
pub(in crate::build) struct Order<'a> {
    pub recipe: &'a Recipe,
    pub finish: &'a Finish,
    /// The rig so far, and the pose that it is made on.
    pub rig: &'a Rig,
    pub inputs: &'a Inputs,
    pub stage: &'a Stage<'a>,
    /// How far along its travel the key is.
    pub amount: f32,
}

impl<'a> Gifts<'a> {
    /// `None` if the rig takes nothing from a donor. `rig` has its bones and weights.
    pub fn new(bench: &'a Bench<'a>, donor: Option<&'a Donor>, rig: &Rig) -> Result<Option<Self>> {
        let gifts = bench.plan.spec.donated().flat_map(|donated| &donated.gifts);
        let names: Vec<_> = gifts.flat_map(|gift| &gift.shapes).map(|(name, _)| name).collect();
        let Some(first) = names.first() else { return Ok(None) };
        let Some(donor) = donor else {
            let error = Diagnostic::error(format!("`{first}` is to come from a donor, and the rig has none"));
            return Err(error
                .at(&first.span)
                .help("write `donor = \"MODEL\"` at the top, or pass `--donor MODEL`")
                .into());
        };
        let known = || donor.shapes.iter().map(|shape| &shape.name);
        let unknown = names.iter().filter(|name| donor.shape(name).is_none());
        Error::from_all(
            unknown.map(|name| Diagnostic::unknown("shape of the donor", name, known()).at(&name.span)).collect(),
        )?;
        let Some((own, theirs)) = Sitter::of(bench.head).zip(Sitter::of(&donor.head)) else {
            let error = Diagnostic::error("a donor is fitted by the lids and lips, and this head lacks some of them");
            return Err(error.help("build it without the donor to see what was left out, and why").into());
        };
        let is_on_jaw = |bone: usize| std::iter::successors(Some(bone), |&b| rig.bones[b].parent).any(|b| b == JAW);
        let weight =
            |&vertex: &u32| rig.influences[vertex as usize].iter().filter(|i| is_on_jaw(i.0)).map(|i| i.1).sum();
        let jaw_weights = bench.head.weld.vertex_of.iter().map(weight).collect();
        Ok(Some(Self { bench, donor, transfer: Transfer::new(own, theirs)?, jaw_weights }))
    }

    /// The bind-space move of every point in each of a shape's pieces, given as their channels and shares.
    /// A piece that the donor has nothing for is cut from the shape as it is `written`.
    pub fn pieces(
        &self,
        order: &Order<'_>,
        channels: &[usize],
        shares: &[Vec<f32>],
        written: impl Fn() -> Result<Vec<Vec3>>,
    ) -> Result<Vec<Vec<Vec3>>> {
        let mut pieces: Vec<Option<Vec<Vec3>>> = vec![None; channels.len()];
        for (donated, gift) in order.finish.donated.iter().flat_map(|d| d.gifts.iter().map(move |gift| (d, gift))) {
            let named = gift.pieces.as_ref().map(|name| self.bench.plan.channels_of(name));
            let covered =
                (0..channels.len()).filter(|&piece| named.as_ref().is_none_or(|n| n.contains(&channels[piece])));
            let covered: Vec<usize> = covered.collect();
            if let Some(name) = gift.pieces.as_ref().filter(|_| covered.is_empty()) {
                let known = channels.iter().map(|&channel| &self.bench.plan.channels[channel].name);
                return Err(Diagnostic::unknown("piece of this shape", name, known).at(&name.span).into());
            }
            let share = |point: usize| covered.iter().map(|&piece| shares[piece][point]).sum::<f32>();
            let moves = self.make(order, (donated, gift), &share, true)?;
            for &piece in &covered {
                // A sculpted left side may reach over to the right, and keeps what it does there.
                let own = |point: usize| {
                    (shares[piece][point] + f32::EPSILON) / (share(point) + covered.len() as f32 * f32::EPSILON)
                };
                pieces[piece] = Some(moves.iter().enumerate().map(|(point, &by)| by * own(point)).collect());
            }
        }
        let written = if pieces.contains(&None) { written()? } else { Vec::new() };
        let cut = |shares: &Vec<f32>| written.iter().zip(shares).map(|(&by, &share)| by * share).collect();
        Ok(pieces.into_iter().zip(shares).map(|(piece, shares)| piece.unwrap_or_else(|| cut(shares))).collect())
    }

    /// The bind-space move of every point in a corrective, which has no pieces of its own.
    pub fn whole(&self, order: &Order<'_>) -> Result<Option<Vec<Vec3>>> {
        let Some(donated) = &order.finish.donated else { return Ok(None) };
        if let Some(name) = donated.gifts.iter().find_map(|gift| gift.pieces.as_ref()) {
            let error = Diagnostic::error("a corrective takes the donor's shapes as a whole").at(&name.span);
            return Err(error.help("list them: donor = [\"left\", \"right\"]").into());
        }
        donated.gifts.first().map(|gift| self.make(order, (donated, gift), &|_| 1.0, false)).transpose()
    }

    /// `share` is how much of a point the gift's pieces have. In a corrective the tongue only rides on the jaw.
    fn make(
        &self,
        order: &Order<'_>,
        (donated, gift): (&Donated, &Gift),
        share: &dyn Fn(usize) -> f32,
        has_tongue: bool,
    ) -> Result<Vec<Vec3>> {
        let (bench, posed, rest) = (self.bench, &order.stage.points, self.bench.head.points());
        let mut matrices = Vec::new();
        skin_matrices(order.rig, &State::new(order.rig, order.inputs), &mut matrices);
        let by_jaw =
            |point: usize| (matrices[JAW].transform_point3(rest[point]) - rest[point]) * self.jaw_weights[point];
        let is_jaw_posed = !matrices[JAW].abs_diff_eq(glam::Affine3A::IDENTITY, 1e-5);
        // On a pose that is itself part of the way, contact is solved there. Otherwise a key lies on the way to the end.
        let is_posed = order.inputs.controls.iter().any(|&value| value != 0.0);
        let (amount, way) = if is_posed { (order.amount, 1.0) } else { (1.0, order.amount) };

        // Contact is solved at the size that was sculpted, which a control with a gain takes the shape back to.
        let size = match &gift.shapes[..] {
            [(_, first), others @ ..] if !is_posed && *first > 0.0 && others.iter().all(|other| other.1 == *first) => {
                *first
            }
            _ => 1.0,
        };
        let parts =
            gift.shapes.iter().filter_map(|(name, weight)| Some((self.donor.shape(name)?, weight * amount / size)));
        let parts: Vec<(&DonorShape, f32)> = parts.collect();
        let mut wanted = posed.clone();
        bench.head.skin.used().for_each(|point| wanted[point] = rest[point] + by_jaw(point));
        let mut theirs = vec![Vec3::ZERO; self.donor.head.points().len()];
        for &(shape, weight) in &parts {
            let mut carried = self.transfer.carry(&shape.moves);
            if let Some(jaw) = shape.jaw.filter(|_| is_jaw_posed) {
                self.transfer.take_out_jaw(&mut carried, &shape.moves, jaw, &self.jaw_weights);
            }
            wanted.iter_mut().zip(carried).for_each(|(at, by)| *at += by * weight);
            theirs.iter_mut().zip(&shape.moves).for_each(|(sum, &by)| *sum += by * weight);
        }
        // A tongue must find its way between this head's teeth and lips. The steps that the donor replaces measure
        // those, and so are kept for it; only a shape that has none takes the donor's tongue.
        let is_new = order.recipe.base.is_none() && order.recipe.steps.len() == donated.then.len();
        for (shape, weight) in parts.iter().filter(|_| is_new && has_tongue) {
            self.transfer.carry_tongue(shape).into_iter().for_each(|(point, by)| wanted[point] += by * *weight * way);
        }
        let (own, donor) = (self.transfer.own, self.transfer.donor);
        let contact = Contact { bench, own, donor, theirs: donor.moved(&theirs), posed, is_jaw_posed };
        let end = contact.solve(wanted, order, donated, share, way)?;
        let mask = bench.mask(&donated.mask, None, bench.length(order.finish.measure), None);
        let moves = (0..end.len()).map(|point| (end[point] - posed[point]) * (mask[point] * donated.gain * size));
        Ok(order.stage.unskinned(&moves.collect::<Vec<_>>()))
    }

    /// The in-betweens that a shape needs besides its own: one that shuts an eye would cut through the eyeball.
    pub fn in_betweens(&self, finish: &Finish) -> &'static [f32] {
        let donor = self.transfer.donor;
        let shuts = |shape: &DonorShape| (0..2).any(|side| donor.shuts_eye(side, &donor.moved(&shape.moves)));
        let mut names = finish.donated.iter().flat_map(|donated| &donated.gifts).flat_map(|gift| &gift.shapes);
        if names.any(|(name, _)| self.donor.shape(name).is_some_and(shuts)) { &[0.33, 0.67] } else { &[] }
    }
}
