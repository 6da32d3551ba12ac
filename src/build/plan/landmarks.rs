//! Which landmarks a rig has, and which of them come in pairs.

use indexmap::IndexSet;

use super::names::absence;
use super::order::dependency_order;
use super::{Plan, needs_face};
use crate::anatomy::{EYE_CENTRE, PAIRED_LANDMARKS, SINGLE_LANDMARKS, is_basic_landmark};
use crate::diag::Diagnostic;
use crate::spec::{LandmarkSpec, Name, Place, Region, Side, Spec};

#[derive(Default)]
pub(in crate::build) struct LandmarkNames {
    singles: IndexSet<String>,
    pairs: IndexSet<String>,
    /// Those that a mistake keeps from being known as one or the other.
    doubtful: IndexSet<String>,
    /// The entries of `[landmarks]`, each after those that it is placed from.
    pub order: Vec<usize>,
}

impl LandmarkNames {
    /// The names, and whether the rig is to have a face.
    pub(super) fn new(spec: &Spec, needs_face: bool, mistakes: &mut Vec<Diagnostic>) -> (Self, bool) {
        let entries = &spec.landmarks;
        let has_face =
            needs_face || spec.bones.mention.is_some() || entries.iter().any(|entry| is_basic_landmark(&entry.name));
        let mut names = Self { order: placing_order(entries, mistakes), ..Self::default() };
        if has_face {
            names.singles.extend(SINGLE_LANDMARKS.map(String::from));
            names.pairs.extend(PAIRED_LANDMARKS.into_iter().chain([EYE_CENTRE]).map(String::from));
        }
        mistakes.extend(slips(spec).filter(|_| has_face));
        let placed = entries.iter().filter(|entry| entry.place.is_some());
        let pairs = placed.filter_map(|entry| Some(Side::split(&entry.name)?.0));
        names.pairs.extend(pairs.filter(|pair| !names.singles.contains(*pair)).map(String::from).collect::<Vec<_>>());
        for index in names.order.clone() {
            mistakes.extend(names.add(&entries[index], has_face).map(|mistake| mistake.at(&entries[index].name.span)));
        }
        for entry in entries {
            let mentions = sources(entry).chain(entry.place.is_none().then_some(&entry.name));
            mistakes.extend(mentions.filter_map(|name| absence(spec, name, names.unknown(name)?)));
        }
        (names, has_face)
    }

    /// Takes an entry as one landmark or a pair, or gives its mistake.
    fn add(&mut self, entry: &LandmarkSpec, has_face: bool) -> Option<Diagnostic> {
        let (name, place) = (entry.name.as_str(), entry.place.as_ref()?);
        let is_unsure = |source: &Name| self.doubtful.contains(stem(source)) || !self.has(source);
        if stem(name) != name && self.singles.contains(stem(name)) {
            self.doubtful.insert(stem(name).into());
            let mistake = Diagnostic::error(format!("there is one `{}`, so it has no left and right", stem(name)));
            return Some(mistake.help(format!("give this another name, such as `{}_side_left`", stem(name))));
        } else if matches!(place, Place::Wrong) || sources(entry).any(is_unsure) {
            self.doubtful.insert(stem(name).into());
        } else if has_face
            && matches!(place, Place::Between { .. })
            && (is_basic_landmark(name) || stem(name) == EYE_CENTRE)
        {
            let mistake = Diagnostic::error(format!("`{name}` cannot be placed from other landmarks"));
            return Some(mistake.help("the head's scale comes from it; give its position"));
        } else if stem(name) != name || sources(entry).any(|source| self.is_pair(source)) {
            self.pairs.insert(stem(name).into());
        } else if self.is_pair(name) {
            let hint = format!("place `{name}_left`; the right one mirrors it unless you place that too");
            return Some(Diagnostic::error(format!("there are two of `{name}`")).help(hint));
        } else {
            self.singles.insert(name.into());
        }
        None
    }

    pub fn is_pair(&self, name: &str) -> bool {
        self.pairs.contains(name)
    }

    /// The one landmark that `name` means on a side.
    pub fn on_side(&self, name: &str, side: Side) -> String {
        if self.is_pair(name) { side.of(name) } else { name.into() }
    }

    fn has(&self, name: &str) -> bool {
        self.singles.contains(name) || self.is_pair(stem(name))
    }

    /// The mistake, if there is no such landmark.
    fn unknown(&self, name: &str) -> Option<Diagnostic> {
        if self.has(name) || self.doubtful.contains(stem(name)) {
            return None;
        }
        let pairs = self.pairs.iter().map(|pair| Side::split(name).map_or(pair.clone(), |(_, side)| side.of(pair)));
        Some(Diagnostic::unknown("landmark", name, self.singles.iter().cloned().chain(pairs)))
    }
}

/// A name without its side.
fn stem(name: &str) -> &str {
    Side::split(name).map_or(name, |(pair, _)| pair)
}

fn placing_order(entries: &[LandmarkSpec], mistakes: &mut Vec<Diagnostic>) -> Vec<usize> {
    let placed = || (0..entries.len()).filter(|&index| entries[index].place.is_some());
    // One side of a pair may be placed from the other, if that has a place of its own.
    let placing = |name: &str, user: &str| match placed().find(|&index| *entries[index].name == name) {
        Some(own) if stem(name) == stem(user) => vec![own],
        _ => placed().filter(|&index| stem(&entries[index].name) == stem(name)).collect(),
    };
    let needs = entries.iter().map(|entry| {
        sources(entry).flat_map(|name| placing(name, &entry.name).into_iter().map(move |index| (index, name))).collect()
    });
    let names: Vec<&str> = entries.iter().map(|entry| entry.name.as_str()).collect();
    dependency_order("landmarks", &names, &needs.collect::<Vec<_>>(), mistakes)
}

fn sources(entry: &LandmarkSpec) -> impl Iterator<Item = &Name> {
    let ends = if let Some(Place::Between { from, to, .. }) = &entry.place { Some([from, to]) } else { None };
    ends.into_iter().flatten()
}

/// A misspelt basic landmark would pass for one of the rig's own, and the real one be found in its place.
fn slips(spec: &Spec) -> impl Iterator<Item = Diagnostic> {
    let names = || spec.landmarks.iter().filter(|entry| entry.place.is_some()).map(|entry| &entry.name);
    names().filter(|name| !is_basic_landmark(name)).filter_map(move |name| {
        let pairs = PAIRED_LANDMARKS.into_iter().flat_map(|pair| Side::BOTH.map(|side| side.of(pair)));
        let mut basic = pairs.chain(SINGLE_LANDMARKS.map(String::from));
        let is_unstated = |basic: &str| names().all(|name| stem(name) != stem(basic));
        let meant = basic.find(|basic| is_unstated(basic) && strsim::damerau_levenshtein(basic, name) <= 2)?;
        let mistake = Diagnostic::error(format!("`{name}` is nearly the name of a basic landmark")).at(&name.span);
        Some(mistake.help(format!("did you mean `{meant}`? If not, give it a name less like that")))
    })
}

impl Plan<'_> {
    pub(super) fn check_landmark(&mut self, name: &Name) {
        if let Some(unknown) = self.landmarks.unknown(name) {
            self.miss(name, unknown);
        }
    }

    pub(super) fn check_regions<'r>(&mut self, regions: impl IntoIterator<Item = &'r Region>) {
        for region in regions {
            region.patch.iter().flat_map(|patch| &patch.at).for_each(|name| self.check_landmark(name));
            if region.lip.is_some() && !self.has_face {
                self.mistakes.push(needs_face("`lip`").at(&region.span));
            }
        }
    }
}
