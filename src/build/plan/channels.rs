//! Channels: what a control can drive. Each is one piece of a shape, or one motion of a bone.

use super::{Mover, Plan};
use crate::diag::Diagnostic;
use crate::rig::Curve;
use crate::spec::Side;

pub(in crate::build) struct Channel {
    pub name: String,
    /// The name of the whole shape or motion.
    pub base: String,
    /// Which piece of each split this is, with the side last.
    pub suffixes: Vec<&'static str>,
    pub owner: Owner,
    pub drives: Vec<Drive>,
    /// Absent if nothing drives it.
    pub signal: Option<usize>,
}

pub(in crate::build) enum Owner {
    /// An index into the shapes as written.
    Shape(usize),
    Bone(Mover),
}

/// What one end of one control adds to a channel.
pub(in crate::build) struct Drive {
    pub control: usize,
    pub curve: Curve,
    /// A control that fades this drive out, and how.
    pub fade: Option<(usize, Curve)>,
    /// Whether the rig's own file writes it, and not a preset.
    pub is_own: bool,
}

impl Channel {
    pub(super) fn new(base: &str, suffixes: Vec<&'static str>, owner: Owner) -> Self {
        let name = format!("{base}{}", suffixes.concat());
        Self { name, base: base.into(), suffixes, owner, drives: Vec::new(), signal: None }
    }

    pub fn side(&self) -> Option<Side> {
        Side::BOTH.into_iter().find(|side| self.suffixes.last() == Some(&side.suffix()))
    }

    /// The first control that drives it. A bone's motions apply in this order, as its clips do.
    pub fn first_control(&self) -> Option<usize> {
        self.drives.iter().map(|drive| drive.control).min()
    }

    /// How much of it a control gives at `value`.
    pub fn driven_by(&self, control: usize, value: f32) -> f32 {
        self.drives.iter().filter(|drive| drive.control == control).map(|drive| drive.curve.at(value)).sum()
    }

    /// The name that an eye's sideways turn has by the nose, so that a control with sides can drive it.
    fn mirrored_base(&self) -> Option<&'static str> {
        let to = Side::BOTH[["eyes.left", "eyes.right"].iter().position(|base| *base == self.base)?];
        Some(if self.side()? == to { "eyes.out" } else { "eyes.in" })
    }

    /// Every name that takes in this channel: `roll`, `rollUpper`, `rollLeft` and `rollUpperLeft`.
    pub fn aliases(&self) -> Vec<String> {
        let bases = [self.base.as_str()].into_iter().chain(self.mirrored_base()).map(String::from).collect();
        self.suffixes.iter().fold(bases, |names: Vec<String>, suffix| {
            names.into_iter().flat_map(|name| [name.clone(), name + suffix]).collect()
        })
    }
}

impl Plan<'_> {
    pub(super) fn add_shape_channels(&mut self) {
        for (index, shape) in self.spec.shapes.iter().enumerate() {
            let pieces = shape.splits.iter().fold(vec![Vec::new()], |pieces: Vec<Vec<&str>>, split| {
                pieces.iter().flat_map(|piece| split.suffixes().iter().map(|&s| [&piece[..], &[s]].concat())).collect()
            });
            let pieces = pieces.into_iter().map(|suffixes| Channel::new(&shape.name, suffixes, Owner::Shape(index)));
            let pieces: Vec<Channel> = pieces.collect();
            if let Some(taken) =
                pieces.iter().flat_map(Channel::aliases).find(|name| !self.channels_of(name).is_empty())
            {
                let mistake = Diagnostic::error(format!("the name `{taken}` would mean two things"));
                let hint = "a split shape takes the names of its pieces too; rename this one, or change the other";
                self.mistakes.push(mistake.at(&shape.name.span).help(hint));
            }
            self.channels.extend(pieces);
        }
    }

    pub(in crate::build) fn channels_of(&self, name: &str) -> Vec<usize> {
        let is_named = |channel: &Channel| {
            (name.starts_with(&channel.base) || channel.mirrored_base().is_some())
                && channel.aliases().iter().any(|alias| alias == name)
        };
        (0..self.channels.len()).filter(|&index| is_named(&self.channels[index])).collect()
    }
}
