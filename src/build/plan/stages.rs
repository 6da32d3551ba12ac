//! The order in which shapes and correctives are made: each after whatever may be on in its pose.

use indexmap::IndexSet;

use super::{Channel, Owner, Plan};
use crate::rig::Pose;

impl Plan<'_> {
    /// The first stage in which something can be made on `pose`. A corrective can be on in it only if it has no more
    /// conditions than the pose drives shapes and motions.
    pub(super) fn stage_in(&self, pose: &Pose) -> usize {
        let driven: IndexSet<&str> = self.channels_on_in(pose).map(|channel| channel.base.as_str()).collect();
        // A gaze may turn the eyes two ways.
        let conditions = driven.len() + 2 * usize::from(pose.gaze.is_some());
        self.shapes_on_in(pose).into_iter().map(|shape| self.stage_of(shape) + 1).fold(conditions, usize::max)
    }

    /// 0 for a shape that is not planned yet.
    pub(super) fn stage_of(&self, shape: usize) -> usize {
        self.shapes.iter().find(|plan| plan.shape == shape).map_or(0, |plan| plan.stage)
    }

    /// Indices into the shapes as written.
    pub(super) fn shapes_on_in(&self, pose: &Pose) -> Vec<usize> {
        let shape = |channel: &Channel| if let Owner::Shape(shape) = channel.owner { Some(shape) } else { None };
        self.channels_on_in(pose).filter_map(shape).collect()
    }

    fn channels_on_in(&self, pose: &Pose) -> impl Iterator<Item = &Channel> {
        let settings = pose.controls.iter().flat_map(|(name, &value)| {
            self.logic.controls_named(name).unwrap_or_default().into_iter().map(move |control| (control, value))
        });
        let settings: Vec<(usize, f32)> = settings.collect();
        self.channels
            .iter()
            .filter(move |c| settings.iter().any(|&(control, value)| c.driven_by(control, value) != 0.0))
    }
}
