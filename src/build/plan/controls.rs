//! Turns `[controls]` into control values and the signals of the channels that they drive.

use indexmap::IndexMap;

use super::channels::Drive;
use super::{Owner, Plan};
use crate::diag::Diagnostic;
use crate::rig::{Control, ControlBox, Curve, Signal};
use crate::spec::{ControlSpec, Name, Recipe, Side};

/// The controls that a face gets where no control of the rig drives these motions: name, plus end, minus end.
pub(in crate::build) const FACE_CONTROLS: [(&str, &str, &str); 5] = [
    ("jawOpen", "jaw.open", ""),
    ("jawSide", "jaw.left", "jaw.right"),
    ("jawForward", "jaw.forward", ""),
    ("gaze.x", "eyes.left", "eyes.right"),
    ("gaze.y", "eyes.up", "eyes.down"),
];

/// Keys of a pose that are not controls.
const RESERVED: [&str; 3] = ["like", "look", "look_at"];

impl Plan<'_> {
    pub(super) fn plan_controls(&mut self) {
        let spec = self.spec;
        let axes = || spec.controls.iter().flat_map(|control| &control.axes).filter_map(|axis| axis.name.as_ref());
        let gives_way = |control: &ControlSpec| control.optional && axes().any(|axis| **axis == *control.name);
        let mut blends: IndexMap<&str, Vec<usize>> = IndexMap::new();
        for control in spec.controls.iter().filter(|control| !gives_way(control)) {
            let sides = if control.split { Side::BOTH.map(Some).into() } else { vec![None] };
            let added: Vec<Vec<usize>> = sides.into_iter().map(|side| self.plan_control(control, side)).collect();
            if let Some(blend) = &control.blend {
                blends.entry(blend).or_default().extend(added.concat());
            }
            if let [left, right] = &added[..] {
                for (axis, (&left, &right)) in left.iter().zip(right).enumerate() {
                    let name = axis_name(control, axis, "");
                    self.check_free(&name, &control.name);
                    self.logic.groups.insert(name, vec![left, right]);
                }
            }
        }
        self.add_face_controls();
        self.add_sliders();
        self.logic.signals.extend((0..self.logic.controls.len()).map(Signal::Control));
        self.wire_channels(&blends.into_values().collect::<Vec<_>>());
    }

    /// Adds the control's axes for one side, and gives their indices.
    fn plan_control(&mut self, spec: &ControlSpec, side: Option<Side>) -> Vec<usize> {
        let (first, suffix) = (self.logic.controls.len(), side.map_or("", Side::suffix));
        for (index, axis) in spec.axes.iter().enumerate() {
            let name = axis_name(spec, index, suffix);
            self.check_free(&name, axis.name.as_ref().unwrap_or(&spec.name));
            let fades = spec.across && index == 0;
            // An axis whose mistake left it with nothing to drive keeps both ends, so no more is said of it.
            let is_broken = axis.plus.is_empty() && axis.minus.is_empty();
            let [has_plus, has_minus] = [&axis.plus, &axis.minus].map(|end| fades || is_broken || !end.is_empty());
            let control = self.add_control(name, [has_minus, has_plus], side);
            for (sign, (name, gain)) in axis.plus.iter().map(|d| (1.0, d)).chain(axis.minus.iter().map(|d| (-1.0, d))) {
                let curve = Curve::through(spec.curve.0.iter().map(|&[x, y]| [x * sign + 0.0, y * gain]));
                let fader = (spec.across && index == 1).then_some(first);
                for channel in self.driven_by(name, side, fader.is_some()) {
                    let away = if self.channels[channel].side() == Some(Side::Left) { -1.0 } else { 1.0 };
                    let fade = fader.map(|control| (control, Curve::ramp(away, 0.0)));
                    let is_own = self.spec.is_own(&name.span);
                    self.channels[channel].drives.push(Drive { control, curve: curve.clone(), fade, is_own });
                }
            }
        }
        if spec.axes.len() == 2 {
            let name = format!("{}{suffix}", spec.name);
            self.check_free(&name, &spec.name);
            self.logic.boxes.push(ControlBox { name, x: first, y: first + 1 });
        }
        (first..self.logic.controls.len()).collect()
    }

    /// The channels of `name` that a control for `side` drives.
    fn driven_by(&mut self, name: &Name, side: Option<Side>, across: bool) -> Vec<usize> {
        let mut channels = self.channels_named(name);
        let lacks_sides = channels.iter().any(|&channel| self.channels[channel].side().is_none());
        if (side.is_some() || across) && lacks_sides && !self.is_doubtful(name) {
            let mistake = Diagnostic::error(format!("this control works by sides, and `{name}` has none"));
            let hint = match self.channels[channels[0]].owner {
                Owner::Shape(_) => "give the shape `split = \"sides\"`",
                Owner::Bone(_) => "drive it from a control that has no sides",
            };
            self.mistakes.push(mistake.at(&name.span).help(hint));
        }
        channels.retain(|&channel| side.is_none() || self.channels[channel].side().is_none_or(|own| Some(own) == side));
        channels
    }

    fn add_control(&mut self, name: String, [has_minus, has_plus]: [bool; 2], side: Option<Side>) -> usize {
        let (min, max) = (if has_minus { -1.0 } else { 0.0 }, if has_plus { 1.0 } else { 0.0 });
        self.logic.controls.push(Control { name, min, max });
        self.control_sides.push(side);
        self.logic.controls.len() - 1
    }

    pub(in crate::build) fn is_free(&self, name: &str) -> bool {
        let is_box = self.logic.boxes.iter().any(|found| found.name == name);
        let is_control = self.logic.groups.contains_key(name) || self.logic.controls.iter().any(|c| c.name == name);
        !is_box && !RESERVED.contains(&name) && !is_control
    }

    fn check_free(&mut self, name: &str, written: &Name) {
        if RESERVED.contains(&name) {
            let mistake = Diagnostic::error(format!("a control cannot be named `{name}`, which is a key of poses"));
            self.mistakes.push(mistake.at(&written.span).help("rename it"));
        } else if !self.is_free(name) {
            let mistake = Diagnostic::error(format!("the name `{name}` is taken, so this cannot have a control of it"));
            let hint = "rename it, drive it from another control, or take the other control away with `= false`";
            self.mistakes.push(mistake.at(&written.span).help(hint));
        }
    }

    fn add_face_controls(&mut self) {
        for (name, plus, minus) in FACE_CONTROLS {
            let ends = [plus, minus].map(|end| self.channels_of(end));
            let idle = |ends: &[usize]| ends.iter().all(|&channel| self.channels[channel].drives.is_empty());
            if self.has_face && self.is_free(name) && idle(&ends.concat()) {
                let control = self.add_control(name.into(), [!minus.is_empty(), true], None);
                for (end, sign) in ends.iter().zip([1.0, -1.0]) {
                    end.iter().for_each(|&channel| self.drive_plainly(channel, control, sign));
                }
            }
        }
        let axis = |name: &str| self.logic.controls.iter().position(|control| control.name == name);
        if let (Some(x), Some(y), true) = (axis("gaze.x"), axis("gaze.y"), self.is_free("gaze")) {
            self.logic.boxes.push(ControlBox { name: "gaze".into(), x, y });
        }
    }

    /// The channels of the shapes that only go into mixes: whole, and without being a corrective's condition.
    fn ingredients_only(&self) -> Vec<usize> {
        let spec = self.spec;
        let correctives = spec.correctives.iter().flat_map(|corrective| &corrective.recipes);
        let recipes = spec.shapes.iter().flat_map(|shape| shape.recipes()).chain(correctives);
        let channels =
            |names: Vec<&Name>| names.into_iter().flat_map(|name| self.channels_of(name)).collect::<Vec<_>>();
        let mixed = channels(recipes.filter(|recipe| recipe.is_mix()).flat_map(Recipe::ingredients).collect());
        let read = channels(spec.correctives.iter().flat_map(|c| c.when.all.iter().chain(&c.when.unless)).collect());
        let shapes = spec.shapes.iter().map(|shape| self.channels_of(&shape.name));
        shapes.filter(|pieces| pieces.iter().all(|c| mixed.contains(c) && !read.contains(c))).flatten().collect()
    }

    /// Gives a slider to each shape and each motion of the rig's own bones that nothing drives or is mixed from.
    fn add_sliders(&mut self) {
        let (spec, used) = (self.spec, self.ingredients_only());
        let first = self.logic.controls.len();
        let mut added = Vec::new();
        for channel in (0..self.channels.len()).filter(|channel| !used.contains(channel)) {
            let written = match &self.channels[channel].owner {
                Owner::Shape(shape) => Some(&spec.shapes[*shape].name),
                Owner::Bone(mover) => spec
                    .bones
                    .custom
                    .iter()
                    .find(|bone| self.instances(bone).contains(&mover.bone))
                    .map(|bone| &bone.name),
            };
            if let Some(written) = written.filter(|_| self.channels[channel].drives.is_empty()) {
                let name = self.channels[channel].name.clone();
                // After another mistake, a clash here is most likely its echo.
                if self.mistakes.is_empty() {
                    self.check_free(&name, written);
                }
                let control = self.add_control(name, [false, true], self.channels[channel].side());
                self.drive_plainly(channel, control, 1.0);
                added.push(channel);
            }
        }
        for alias in added.iter().flat_map(|&channel| self.channels[channel].aliases()).collect::<Vec<_>>() {
            let slider = |channel: usize| Some(first + added.iter().position(|&other| other == channel)?);
            let controls: Option<Vec<usize>> = self.channels_of(&alias).into_iter().map(slider).collect();
            if let Some(controls) = controls.filter(|_| self.is_free(&alias)) {
                self.logic.groups.insert(alias, controls);
            }
        }
    }

    fn drive_plainly(&mut self, channel: usize, control: usize, sign: f32) {
        self.channels[channel].drives.push(Drive { control, curve: Curve::ramp(0.0, sign), fade: None, is_own: false });
    }
}

fn axis_name(control: &ControlSpec, axis: usize, suffix: &str) -> String {
    match &control.axes[axis].name {
        Some(name) => format!("{name}{suffix}"),
        None if control.axes.len() == 1 => format!("{}{suffix}", control.name),
        None => format!("{}{suffix}.{}", control.name, ["x", "y"][axis]),
    }
}
