//! The weight of each bone at every point, and the four that a vertex keeps.

use super::bench::Bench;
use super::plan::HEAD;
use crate::rig::{Influences, Role};
use crate::spec::{Region, Side};

/// Less than this moves nothing that can be seen, and only takes up one of the four influences.
const LEAST_WEIGHT: f32 = 1e-4;

/// For each bone, its weight at every point, or nothing where it has none at all. They always sum to one.
pub(super) struct Weights(Vec<Vec<f32>>);

/// The bone that takes over a weight for which a vertex has no room.
#[derive(Clone, Copy)]
pub(super) enum Heir {
    /// One that moves the same until a tweak bone is moved. Such weights go first, since that costs no pose anything.
    Same(usize),
    Near(usize),
    None,
}

/// The share of each point that a bone's regions cover. Followers go with the skin, unless they are what is meant.
pub(super) fn painted(bench: &Bench<'_>, regions: &[Region], side: Option<Side>) -> Vec<f32> {
    /// In eye spacings: the band in which one bone of a pair gives way to the other.
    const FEATHER: f32 = 0.5;

    let spacing = bench.head.spacing;
    let mut shares = bench.mask(regions, side, spacing, Some(Role::Skin));
    // A region that is not itself a pair is cut down the middle.
    let mut landmarks =
        regions.iter().filter(|region| !region.invert).flat_map(|region| &region.patch).flat_map(|patch| &patch.at);
    if let Some(side) = side.filter(|_| !landmarks.any(|name| bench.plan.landmarks.is_pair(name))) {
        shares
            .iter_mut()
            .enumerate()
            .for_each(|(point, share)| *share *= bench.share_of(side, point, FEATHER * spacing));
    }
    if regions.iter().all(|region| region.invert || region.part != Some(Role::Follower)) {
        bench.carry_weight(&mut shares);
    }
    shares
}

impl Weights {
    /// The head has them all.
    pub fn new(points: usize) -> Self {
        Self(vec![vec![1.0; points]])
    }

    pub fn at(&self, bone: usize, point: usize) -> f32 {
        self.0.get(bone).and_then(|weights| weights.get(point)).copied().unwrap_or(0.0)
    }

    /// Whether a bone moves anything within a region.
    pub fn moves(&self, bone: usize, region: impl Fn(usize) -> f32) -> bool {
        self.0.get(bone).into_iter().flatten().enumerate().any(|(point, weight)| weight * region(point) > LEAST_WEIGHT)
    }

    fn make_room(&mut self, bones: [usize; 2]) {
        let points = self.0[HEAD].len();
        for bone in bones {
            self.0.resize(self.0.len().max(bone + 1), Vec::new());
            self.0[bone].resize(points, 0.0);
        }
    }

    /// Gives `to` a share of what `from` has at each point.
    pub fn hand_over(&mut self, from: usize, to: usize, shares: &[f32]) {
        self.make_room([from, to]);
        for (point, share) in shares.iter().enumerate() {
            let taken = self.0[from][point] * share;
            self.0[from][point] -= taken;
            self.0[to][point] += taken;
        }
    }

    /// Blends a bone's weight to `set` within a mask. The other bones keep their proportions, and where there are
    /// none, `heir` takes what is given up.
    pub fn repaint(&mut self, bone: usize, heir: usize, set: f32, mask: &[f32]) {
        self.make_room([bone, heir]);
        for (point, &share) in mask.iter().enumerate().filter(|(_, share)| **share > 0.0) {
            let old = self.0[bone][point];
            let new = old + (set - old) * share;
            if 1.0 - old > LEAST_WEIGHT {
                self.0.iter_mut().filter_map(|w| w.get_mut(point)).for_each(|w| *w *= (1.0 - new) / (1.0 - old));
            } else {
                self.0[heir][point] += old - new;
            }
            self.0[bone][point] = new;
        }
    }

    /// `heirs` has one entry for each bone.
    pub fn influences(&self, heirs: &[Heir]) -> Vec<Influences> {
        (0..self.0[HEAD].len()).map(|point| normalised(self.heaviest_four(point, heirs))).collect()
    }

    fn heaviest_four(&self, point: usize, heirs: &[Heir]) -> Vec<(usize, f32)> {
        /// On the midline a pair of bones weigh the same, and rounding must not choose between them.
        const TIE: f32 = 1e-4;

        let all = (0..self.0.len()).map(|bone| (bone, self.at(bone, point)));
        let mut kept: Vec<(usize, f32)> = all.filter(|&(_, weight)| weight > LEAST_WEIGHT).collect();
        while kept.len() > 4 {
            let cost = |&(bone, weight): &(usize, f32)| match heirs[bone] {
                Heir::Same(_) => weight,
                Heir::Near(_) => 1.0 + weight,
                Heir::None => f32::INFINITY,
            };
            kept.sort_by(|a, b| cost(a).total_cmp(&cost(b)));
            let tied = kept.partition_point(|own| cost(own) <= cost(&kept[0]) + TIE);
            let (bone, weight) = kept.remove((0..tied).min_by_key(|&index| kept[index].0).unwrap_or(0));
            let (Heir::Same(heir) | Heir::Near(heir)) = heirs[bone] else { continue };
            match kept.iter_mut().find(|(bone, _)| *bone == heir) {
                Some(entry) => entry.1 += weight,
                None => kept.push((heir, weight)),
            }
        }
        kept
    }
}

/// At most four bones with their weights, heaviest first and summing to one exactly.
fn normalised(mut kept: Vec<(usize, f32)>) -> Influences {
    kept.sort_by(|a, b| b.1.total_cmp(&a.1));
    let total: f32 = kept.iter().map(|(_, weight)| weight).sum();
    let mut influences = Influences::rigid(kept.first().map_or(HEAD, |heaviest| heaviest.0));
    for (slot, &(bone, weight)) in kept.iter().enumerate().skip(1) {
        (influences.bones[slot], influences.weights[slot]) = (bone as u16, weight / total);
    }
    influences.weights[0] = 1.0 - influences.weights[1..].iter().sum::<f32>();
    // Rounding can leave the first a hair under an equal second.
    if influences.weights[0] < influences.weights[1] {
        influences.bones.swap(0, 1);
        influences.weights.swap(0, 1);
    }
    influences
}
