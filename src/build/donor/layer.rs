//! Writes the layer of rig text that puts a donor's shapes in the place of a preset's. As one more layer, it gives way
//! to the rig's own file key by key.

use std::collections::BTreeSet;

use toml::{Table, Value};

use super::matching::{Match, matches};
use super::read::{Donor, DonorShape};
use super::{FACE, Sitter, report};
use crate::build::plan::{Channel, Owner, Plan, SLIDE};
use crate::diag::{Diagnostic, Error, Result};
use crate::spec::{CorrectiveSpec, Sense, Spec};

/// Each motion that a corrective can read as an angle, and its key.
const ANGLES: [(&str, Sense, &str); 5] = [
    ("jaw.open", Sense::Jaw, "jaw_angle"),
    ("eyes.up", Sense::LookUp, "look_up"),
    ("eyes.down", Sense::LookDown, "look_down"),
    ("eyes.left", Sense::LookLeft, "look_left"),
    ("eyes.right", Sense::LookRight, "look_right"),
];

pub(super) struct Layer<'a> {
    pub plan: &'a Plan<'a>,
    pub donor: Sitter<'a>,
    pub matches: &'a [Match<'a>],
    pub text: Table,
    /// The jaw's degrees, and its travel aside and forward, as the rig will have them.
    pub jaw: [f32; 3],
    /// The channels and the controls that now have a shape of the donor's.
    pub channels: BTreeSet<usize>,
    pub controls: BTreeSet<usize>,
}

impl Donor {
    /// The rig with the donor's shapes in it, and a note of what came from where.
    pub fn adopt(&self, spec: &Spec) -> Result<(Spec, Diagnostic)> {
        let draft = spec.with_donor_layer(FACE.into())?;
        let plan = Plan::draft(&draft, true);
        let donor = Sitter::of(&self.head).ok_or_else(|| Error::new("the donor has no face"))?;
        let (found, others) = matches(self, &plan)?;
        let jaw = &draft.bones.jaw;
        let (channels, controls) = Default::default();
        let jaw = [jaw.degrees, jaw.sideways, jaw.forward];
        let mut layer = Layer { plan: &plan, donor, matches: &found, text: Table::new(), jaw, channels, controls };
        layer.match_jaw(spec);
        let refused: Vec<&Match<'_>> = found.iter().filter(|found| !layer.give(found, spec)).collect();
        let sliders = layer.add_sliders(&others, spec);
        layer.mend_blinks(spec);
        let note = report::note(self, &layer, spec, &sliders, &refused);
        Ok((spec.with_donor_layer(layer.text.to_string())?, note))
    }
}

impl<'a> Layer<'a> {
    pub fn set(&mut self, keys: &[&str], value: impl Into<Value>) {
        let Some((last, tables)) = keys.split_last() else { return };
        let inner = tables.iter().try_fold(&mut self.text, |table, &key| {
            table.entry(key).or_insert_with(|| Table::new().into()).as_table_mut()
        });
        inner.map(|table| table.insert((*last).into(), value.into()));
    }

    pub fn channel(&self, index: usize) -> &'a Channel {
        &self.plan.channels[index]
    }

    /// The match that is one motion of a bone, in full, and nothing else.
    pub fn match_of(&self, motion: &str) -> Option<&'a Match<'a>> {
        let is_it = |found: &&Match<'_>| matches!(found.channels[..], [(c, 1.0)] if self.channel(c).name == motion);
        self.matches.iter().find(is_it)
    }

    /// Lets the rig's jaw go as far as the donor's.
    fn match_jaw(&mut self, spec: &Spec) {
        /// Outside these, the donor's shape is not what its name says, and the rig keeps its own figure.
        const DEGREES: std::ops::Range<f32> = 8.0..45.0;
        const TRAVEL: std::ops::Range<f32> = 0.03..0.4;
        const MOST_SLIDE: f32 = 0.2;

        self.set(&["bones", "jaw"], Table::new());
        let jaw = |motion: &str| self.match_of(motion)?.shapes[0].jaw;
        let open = jaw("jaw.open").filter(|jaw| DEGREES.contains(&jaw.angle.to_degrees()));
        let travel = |motion: &str, axis: usize| Some(jaw(motion)?.chin[axis].abs() / self.donor.head.spacing);
        let aside = travel("jaw.left", 0).or(travel("jaw.right", 0)).filter(|travel| TRAVEL.contains(travel));
        let forward = travel("jaw.forward", 2).filter(|travel| TRAVEL.contains(travel));
        let slide = open.map(|jaw| jaw.shift(self.donor).dot(SLIDE).clamp(0.0, MOST_SLIDE));
        let degrees = open.map(|jaw| jaw.angle.to_degrees());
        let keys: [&[&str]; 4] = [&["open", "degrees"], &["sideways"], &["forward"], &["open", "slide"]];
        for (index, (key, value)) in keys.into_iter().zip([degrees, aside, forward, slide]).enumerate() {
            let key = [&["bones", "jaw"], key].concat();
            if let Some(value) = value.filter(|_| !spec.says(&key)) {
                self.set(&key, value);
                self.jaw.get_mut(index).into_iter().for_each(|figure| *figure = value);
            }
        }
    }

    /// Puts a match in its place, and says whether it has one.
    fn give(&mut self, found: &Match<'_>, spec: &Spec) -> bool {
        let owner = |&(channel, _): &(usize, f32)| match self.channel(channel).owner {
            Owner::Shape(shape) => Some(shape),
            Owner::Bone(_) => None,
        };
        let shapes: BTreeSet<usize> = found.channels.iter().filter_map(owner).collect();
        let is_own = |&shape: &usize| report::is_own(spec, "shapes", &self.plan.spec.shapes[shape].name);
        // The preset's tongue is kept in any case, and without it nothing would be left of such a shape.
        if shapes.iter().any(is_own) || found.shapes.iter().any(|shape| shape.is_tongue(self.donor.head)) {
            return false;
        }
        let is_plain = found.channels.iter().all(|drive| owner(drive).is_some() && drive.1 == found.channels[0].1);
        let is_free = found.channels.iter().all(|(channel, _)| !self.channels.contains(channel));
        let given = match (shapes.first(), shapes.len()) {
            (None, _) => self.give_to_bone(found, spec),
            (Some(&shape), 1) if is_plain && is_free => self.give_to_shape(found, shape),
            _ => self.give_to_control(found, spec),
        };
        self.controls.extend(found.controls.iter().filter(|_| given));
        given
    }

    /// The donor's shape takes the place of the shape, or of some of its pieces.
    fn give_to_shape(&mut self, found: &Match<'_>, shape: usize) -> bool {
        let shape = &self.plan.spec.shapes[shape];
        let mut parts: Vec<(&DonorShape, f32)> = found.shapes.iter().map(|&s| (s, 1.0 / found.channels[0].1)).collect();
        for (control, value) in shape.on.iter().flat_map(|on| &on.controls) {
            match self.matches.iter().find(|under| under.name == **control) {
                Some(under) => parts.extend(under.shapes.iter().map(|&shape| (shape, value.value))),
                // The donor's was made for a pose that it does not have.
                None => return false,
            }
        }
        let channels: Vec<usize> = found.channels.iter().map(|drive| drive.0).collect();
        let mut aliases = self.channel(channels[0]).aliases().into_iter();
        let Some(pieces) = aliases.find(|alias| self.plan.channels_of(alias) == channels) else { return false };
        for (part, weight) in parts {
            self.set(&["shapes", &shape.name, "donor", &pieces, &part.name], weight);
        }
        self.channels.extend(channels);
        true
    }

    /// The donor's shape becomes the corrective that comes on with a motion of the jaw, or with that of both eyes.
    fn give_to_bone(&mut self, found: &Match<'_>, spec: &Spec) -> bool {
        let motion = self.channel(found.channels[0].0).base.as_str();
        let channels = self.plan.channels_of(motion);
        let is_part =
            |part: &&Match<'_>| part.channels.iter().all(|drive| channels.contains(&drive.0) && drive.1 == 1.0);
        let parts: Vec<&Match<'_>> = self.matches.iter().filter(is_part).collect();
        if !is_part(&found) || parts.iter().map(|part| part.channels.len()).sum::<usize>() != channels.len() {
            return false;
        }
        let angle = ANGLES.iter().find(|angle| angle.0 == motion);
        let is_keyed = |corrective: &&CorrectiveSpec| match (&corrective.when.angle, &corrective.when.all[..], angle) {
            (Some((sense, angles)), [], Some(angle)) => {
                *sense == angle.1
                    && matches!(angles[..], [from, to] if from.degrees(1.0) == 0.0 && to.degrees(1.0) == 1.0)
            }
            (None, [only], _) => **only == motion,
            _ => false,
        };
        let known = self.plan.spec.correctives.iter().rfind(is_keyed).map(|corrective| corrective.name.to_string());
        if known.as_ref().is_some_and(|name| report::is_own(spec, "correctives", name)) {
            return false;
        }
        let name = known.clone().unwrap_or_else(|| format!("donor_{}", motion.replace('.', "_")));
        if known.is_none() {
            let (key, value) = angle.map_or(("all", motion), |angle| (angle.2, "100%"));
            self.set(&["correctives", &name, "when", key], value);
        }
        self.set(&["correctives", &name, "donor"], names(parts.iter().flat_map(|part| &part.shapes)));
        self.channels.extend(channels);
        true
    }
}

pub(super) fn names<'s>(shapes: impl IntoIterator<Item = &'s &'s DonorShape>) -> Vec<String> {
    shapes.into_iter().map(|shape| shape.name.clone()).collect()
}
