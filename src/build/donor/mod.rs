//! Carries the shapes of another character, the donor, to a head of any topology.
//!
//! ```text
//! read (its anatomy and shapes) -> matching (by name) -> layer (rig text that says what goes where)
//! fit (place for place) -> transfer (stretch for stretch) -> make (over this jaw, with this head's contact)
//! ```

mod contact;
mod fit;
mod flesh;
mod jaw;
mod layer;
mod lids;
mod make;
mod marks;
mod matching;
mod read;
mod report;
mod sliders;
mod tongue;
mod transfer;

use glam::Vec3;

pub(super) use make::{Gifts, Order};
pub(crate) use read::Donor;

use crate::anatomy::{Eyeball, Head, Opening};

/// Makes a rig a face, which a donor and the head that takes its shapes must both be.
pub(crate) const FACE: &str = "[bones.jaw]\n";

/// A head with all the features that a fit goes by. Pairs are left, then right.
#[derive(Clone, Copy)]
struct Sitter<'a> {
    head: &'a Head,
    eyes: [&'a Eyeball; 2],
    lids: [&'a Opening; 2],
    mouth: &'a Opening,
}

impl<'a> Sitter<'a> {
    fn of(head: &'a Head) -> Option<Self> {
        let features = head.features.as_ref()?;
        Some(Self { head, eyes: features.eyes.each_ref(), lids: features.lids.each_ref(), mouth: &features.mouth })
    }

    fn openings(self) -> [&'a Opening; 3] {
        [self.lids[0], self.lids[1], self.mouth]
    }

    fn chin(self) -> Vec3 {
        self.head.landmarks["chin"]
    }

    fn hinge(self) -> Vec3 {
        self.head.landmarks["jaw_hinge"]
    }

    /// The points after some moves.
    fn moved(self, moves: &[Vec3]) -> Vec<Vec3> {
        self.head.points().iter().zip(moves).map(|(at, by)| at + by).collect()
    }
}
