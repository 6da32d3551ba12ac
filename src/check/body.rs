//! Some triangles of the head that rays can be cast at, in any pose.

use super::gauge::Driven;
use super::subject::Subject;
use super::tree::{Fit, Fitted, Tree};
use super::zone::{Patch, Zone};

pub(super) struct Body {
    pub tree: Tree,
    pub zone: Zone,
}

/// One thread's copy of a body, in the pose that it was last brought to.
#[derive(Default)]
pub(super) struct Stance {
    pub patch: Patch,
    pub fit: Fit,
}

impl Body {
    pub fn new(subject: &Subject<'_>, triangles: Vec<[u32; 3]>) -> Self {
        Self { zone: Zone::of(subject, &triangles), tree: Tree::new(subject.points(), triangles) }
    }

    /// Brings `stance` to a pose. Gives whether that changed it.
    pub fn pose(&self, driven: &Driven, stance: &mut Stance) -> bool {
        let moved = self.zone.pose(driven, &mut stance.patch);
        if moved {
            self.tree.fit(&stance.patch.points, &mut stance.fit);
        }
        moved
    }

    pub fn posed<'a>(&'a self, driven: &Driven, stance: &'a mut Stance) -> Fitted<'a> {
        self.pose(driven, stance);
        Fitted { tree: &self.tree, points: &stance.patch.points, fit: &stance.fit }
    }
}
