//! The weight of a corrective that comes on by contact.
//!
//! How deep two places are in each other is a sum over the targets' weights and the bones' motions, which the logic
//! can work out. So the corrective is on just as far as they overlap, whichever controls press them together. The sum
//! takes in the correctives before it, so each adds only what those have left, and many at once do not make lips gape.

use glam::{Affine3A, Vec2, Vec3};

use super::Press;
use crate::anatomy::{Head, Opening};
use crate::build::plan::add_signal;
use crate::eval::{Inputs, Posed, State, blend, skin_matrices};
use crate::numeric::smoothstep;
use crate::rig::{Curve, Logic, Rig, Role, Signal, Term, folded};

/// A target that moves the contact less than this along its normal, or across it, is left out of the sum.
const LEAST_MM: [f32; 2] = [0.04, 0.4];
/// Two lips, or a lip and a tooth, are about as round as one ball of this radius on a plane. So as they slide past
/// each other they come apart.
const RADIUS_MM: f32 = 12.0;
/// A corrective may go past its full size, up to this many times or this depth.
const MOST_WEIGHT: f32 = 3.0;
const MOST_DEPTH_MM: f32 = 6.0;
/// A curve is level beyond its keys, so this lies past any weight.
const END: f32 = 4.0;

/// The sets of controls that an animator takes for one: each group, the left and right of a thing, or a lone control.
pub(crate) fn hands(logic: &Logic) -> Vec<Vec<usize>> {
    let stem = |control: usize| {
        let name = folded(&logic.controls[control].name);
        ["left", "right"].iter().find_map(|side| name.strip_suffix(side)).map(String::from)
    };
    let stems: Vec<Option<String>> = (0..logic.controls.len()).map(stem).collect();
    let mut hands: Vec<Vec<usize>> = Vec::new();
    for control in 0..stems.len() {
        let is_with = |other: &usize| {
            (stems[control].is_some() && stems[control] == stems[*other])
                || logic.groups.values().any(|group| group.contains(&control) && group.contains(other))
        };
        let joined = hands.extract_if(.., |hand| hand.iter().any(is_with)).flatten().chain([control]).collect();
        hands.push(joined);
    }
    hands
}

/// For each control, how much it has to do with the mouth, from 0 to 1.
pub(super) fn bearings(head: &Head, mouth: &Opening, rig: &Rig, mm: f32) -> Vec<f32> {
    /// A control that moves the lips or the teeth by the first has nothing to do with them, and by the second all.
    const TRAVEL_MM: [f32; 2] = [0.1, 1.0];

    let is_near =
        |&point: &usize| head.roles[point] == Role::TeethLower || mouth.distance[point] < 0.5 * mouth.half_width;
    let near: Vec<usize> = (0..head.roles.len()).filter(is_near).collect();
    let mut posed = Posed::default();
    let mut travel = |control: usize, value: f32| {
        let mut inputs = Inputs { unlimited: true, ..Inputs::rest(&rig.logic) };
        inputs.controls[control] = value;
        posed.update_positions(rig, &inputs);
        near.iter()
            .map(|&p| posed.positions[head.weld.vertex_of[p] as usize].distance(head.points()[p]))
            .fold(0.0, f32::max)
    };
    let travels = rig.logic.controls.iter().enumerate().map(|(i, c)| travel(i, c.min).max(travel(i, c.max)));
    travels.map(|travel| smoothstep(TRAVEL_MM[0], TRAVEL_MM[1], travel / mm)).collect()
}

/// The `bearings` for a corrective on a pose. `mouthClose` and the jaw under it count as one hand, so that lips which are
/// sealed over an open jaw are parted by no corrective but their own.
pub(super) fn beside_the_seal(logic: &Logic, pose: &Inputs, bearings: &[f32]) -> Vec<f32> {
    let named = |name: &str| logic.controls.iter().position(|control| folded(&control.name) == name);
    let mut bearings = bearings.to_vec();
    if let Some((lips, jaw)) = named("mouthclose").zip(named("jawopen"))
        && (0..bearings.len()).any(|control| pose.controls[control] != 0.0 && control != lips && control != jaw)
    {
        bearings[lips] = 0.0;
    }
    bearings
}

/// A signal that is the sum of how far each hand is on the mouth, less the furthest. It is 0 for any one by itself.
pub(super) fn company(logic: &mut Logic, bearings: &[f32]) -> usize {
    // There is no signal for the greatest of some terms, so each is taken from 1.
    let mut idles = Vec::new();
    for hand in hands(logic) {
        let idle = |&control: &usize| Term {
            signal: add_signal(logic, Signal::Control(control)),
            curve: Curve::through([-1.0_f32, 0.0, 1.0].map(|x| [x, 1.0 - bearings[control] * x.abs()])),
        };
        let terms: Vec<Term> = hand.iter().filter(|&&control| bearings[control] > 0.0).map(idle).collect();
        idles.extend((!terms.is_empty()).then(|| add_signal(logic, Signal::Min(terms))));
    }
    let each = |curve: Curve| idles.iter().map(move |&signal| Term { signal, curve: curve.clone() });
    let least = add_signal(logic, Signal::Min(each(Curve::default()).collect()));
    let furthest = Term { signal: least, curve: Curve::through([[0.0, -1.0], [1.0, 0.0]]) };
    add_signal(logic, Signal::Sum(each(Curve::ramp(1.0, 0.0)).chain([furthest]).collect()))
}

/// Some presses, as one.
pub(super) struct Touch {
    /// Each vertex, with what a move of it adds to the parting and to the slide, in millimetres.
    parts: Vec<(usize, [Vec3; 2])>,
    /// How far the corrective parts them.
    gain: f32,
}

impl Touch {
    /// `share` is how much a point is in this piece of the corrective, and `moves` are the whole's.
    pub fn new(head: &Head, presses: &[Press], share: &[f32], moves: &[Vec3], mm: f32) -> Option<Self> {
        /// A piece that parts them less cannot be measured by it.
        const LEAST_GAIN_MM: f32 = 0.1;

        // The deepest lead, since it is they that must be cleared.
        let weight = |press: &Press| (press.depth / mm * share[press.pushed.points[0] as usize]).powi(4);
        let total: f32 = presses.iter().map(weight).sum();
        let (mut parts, mut gain) = (Vec::new(), 0.0);
        for press in presses.iter().filter(|press| weight(press) > 1e-3 * total) {
            for (point, part) in press.pushed.parts().chain(press.against.parts().map(|(point, part)| (point, -part))) {
                let ways = [press.way, press.slide].map(|way| way * part * weight(press) / (total * mm));
                gain += ways[0].dot(moves[point]);
                parts.extend((part != 0.0).then_some((head.weld.vertex_of[point] as usize, ways)));
            }
        }
        (gain > LEAST_GAIN_MM).then_some(Self { parts, gain })
    }

    /// The weight of the piece, which is 1 in `posed`, and more by `margin_mm`. `gate` holds it off for a hand by itself.
    pub fn signal(
        &self,
        rig: &Rig,
        inputs: &Inputs,
        posed: &Posed,
        gate: Term,
        margin_mm: f32,
    ) -> impl FnOnce(&mut Logic) -> usize + use<> {
        let mut sums: [Vec<Term>; 2] = Default::default();
        let mut add = |signal: usize, keys: &[(f32, Vec2)], span: f32| {
            for (axis, sum) in sums.iter_mut().enumerate() {
                let curve = Curve::through(keys.iter().map(|(x, y)| [*x, (y[axis] * 1e3).round() / 1e3 + 0.0]));
                let matters = curve.0.iter().any(|key| key[1].abs() > LEAST_MM[axis] * span);
                sum.extend(matters.then_some(Term { signal, curve }));
            }
        };
        let skin = |matrices: &[Affine3A], vertex: usize| blend(matrices, &rig.influences[vertex]);
        for (target, &signal) in rig.targets.iter().zip(&rig.logic.weights) {
            let per_unit = self.read(|vertex| {
                let entry = target.vertices.binary_search(&(vertex as u32));
                entry.map_or(Vec3::ZERO, |entry| {
                    skin(&posed.matrices, vertex).transform_vector3(target.positions[entry])
                })
            });
            add(signal, &[-END, END].map(|weight| (weight, per_unit * weight)), END);
        }
        let turners: std::collections::BTreeSet<usize> = rig.logic.motions.iter().map(|motion| motion.signal).collect();
        let mut matrices = Vec::new();
        for signal in turners {
            let key = |value: f32| {
                skin_matrices(
                    rig,
                    &State::new(rig, &Inputs { forced: vec![(signal, value)], ..inputs.clone() }),
                    &mut matrices,
                );
                let moved = |vertex: usize| {
                    let at = posed.positions[vertex];
                    let to = (skin(&matrices, vertex) * skin(&posed.matrices, vertex).inverse()).transform_point3(at);
                    if to.is_finite() { to - at } else { Vec3::ZERO }
                };
                (value, self.read(moved))
            };
            add(signal, &[-1.0, 0.0, 0.5, 1.0, 2.0].map(key), 1.0);
        }

        let here =
            sums.each_ref().map(|sum| sum.iter().map(|t| t.curve.at(posed.state.signals[t.signal])).sum::<f32>());
        let (gain, most) = (self.gain, (MOST_DEPTH_MM / self.gain).clamp(1.25, MOST_WEIGHT));
        let parted = Curve::through([-100.0, 100.0].map(|mm: f32| [here[0] + mm, 1.0 - (mm - margin_mm) / gain]));
        let slid = [-40.0, -12.0, -6.0, -3.0, 0.0, 3.0, 6.0, 12.0, 40.0];
        let slid = Curve::through(slid.map(|mm: f32| [here[1] + mm, -0.5 * mm * mm / (RADIUS_MM * gain)]));
        move |logic: &mut Logic| {
            let terms = sums.into_iter().zip([parted, slid]);
            let terms = terms.map(|(sum, curve)| Term { signal: add_signal(logic, Signal::Sum(sum)), curve }).collect();
            let depth =
                Term { signal: add_signal(logic, Signal::Sum(terms)), curve: Curve::through([[0.0; 2], [most; 2]]) };
            add_signal(logic, Signal::Min(vec![depth, gate]))
        }
    }

    fn read(&self, moved: impl Fn(usize) -> Vec3) -> Vec2 {
        let of_part = |(vertex, ways): &(usize, [Vec3; 2])| {
            let by = moved(*vertex);
            Vec2::from(ways.map(|way| way.dot(by)))
        };
        self.parts.iter().map(of_part).sum()
    }
}

/// The pieces that a corrective is cut into, so that each part of the mouth follows its own contact: for each, the
/// ending of its name and its share of every point. A part with little contact goes with its neighbour.
pub(super) fn pieces(mouth: &Opening, presses: &[Press]) -> Vec<(&'static str, Vec<f32>)> {
    /// In half-widths of the mouth, where the middle gives way to a side.
    const BLEND: [f32; 2] = [0.0, 0.8];
    /// Of the deepest contact.
    const LEAST_SHARE: f32 = 0.45;

    let side = |sign: f32| mouth.across.iter().map(|across| smoothstep(BLEND[0], BLEND[1], across * sign)).collect();
    let [left, right]: [Vec<f32>; 2] = [1.0, -1.0].map(side);
    let middle = left.iter().zip(&right).map(|(left, right)| 1.0 - left - right).collect();
    let mut pieces = vec![("Left", left), ("Mid", middle), ("Right", right)];
    let depth =
        |share: &[f32]| presses.iter().map(|p| p.depth * share[p.pushed.points[0] as usize]).fold(0.0, f32::max);
    let depths: Vec<f32> = pieces.iter().map(|(_, share)| depth(share)).collect();
    let least = LEAST_SHARE * depths.iter().copied().fold(0.0, f32::max);
    let kept: Vec<usize> = (0..pieces.len()).filter(|&piece| depths[piece] >= least).collect();
    for piece in (0..pieces.len()).filter(|piece| !kept.contains(piece)) {
        let share = std::mem::take(&mut pieces[piece].1);
        let nearest = kept.iter().map(|other| other.abs_diff(piece)).min();
        let heirs: Vec<usize> = kept.iter().copied().filter(|other| Some(other.abs_diff(piece)) == nearest).collect();
        for &heir in &heirs {
            pieces[heir].1.iter_mut().zip(&share).for_each(|(own, more)| *own += more / heirs.len() as f32);
        }
    }
    pieces.retain(|(_, share)| !share.is_empty());
    if let [(ending, _)] = &mut pieces[..] {
        *ending = "";
    }
    pieces
}
