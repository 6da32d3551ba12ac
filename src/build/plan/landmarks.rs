//! Which landmarks a rig has, and which of them come in pairs.

use indexmap::IndexSet;

use super::order::dependency_order;
use super::{Plan, needs_face};
use crate::anatomy::{EYE_CENTRE, PAIRED_LANDMARKS, SINGLE_LANDMARKS};
use crate::diag::Diagnostic;
use crate::spec::{LandmarkSpec, Name, Place, Region, Side, Spec};

#[derive(Default)]
pub(in crate::build) struct LandmarkNames {
    singles: IndexSet<String>,
    pairs: IndexSet<String>,
    /// The entries of `[landmarks]`, each after those that it is placed from.
    pub order: Vec<usize>,
}

impl LandmarkNames {
    /// The names, and whether the rig is to have a face.
    pub(super) fn new(spec: &Spec, mistakes: &mut Vec<Diagnostic>) -> (Self, bool) {
        let entries = &spec.landmarks;
        let stem = |name: &'_ str| Side::split(name).map_or(name, |(pair, _)| pair).to_owned();
        let is_basic = |name: &str| SINGLE_LANDMARKS.contains(&name) || PAIRED_LANDMARKS.contains(&stem(name).as_str());
        let has_face = spec.bones.mention.is_some() || entries.iter().any(|entry| is_basic(&entry.name));
        let mut names = Self::default();
        if has_face {
            names.singles.extend(SINGLE_LANDMARKS.map(String::from));
            names.pairs.extend(PAIRED_LANDMARKS.into_iter().chain([EYE_CENTRE]).map(String::from));
            mistakes.extend(missing(spec));
        }
        let placed = entries.iter().filter(|entry| entry.place.is_some());
        names.pairs.extend(placed.filter_map(|entry| Some(Side::split(&entry.name)?.0.to_owned())));

        let placing = |name: &Name| {
            let places = |entry: &LandmarkSpec| entry.place.is_some() && stem(&entry.name) == stem(name);
            (0..entries.len()).filter(|&i| places(&entries[i])).collect::<Vec<_>>()
        };
        let needs =
            entries.iter().map(|entry| sources(entry).flat_map(|n| placing(n).into_iter().map(move |i| (i, n))));
        let keys: Vec<&str> = entries.iter().map(|entry| entry.name.as_str()).collect();
        names.order = dependency_order("landmarks", &keys, &needs.map(Vec::from_iter).collect::<Vec<_>>(), mistakes);

        for entry in names.order.clone().into_iter().map(|i| &entries[i]) {
            let name = &entry.name;
            let from_pair = sources(entry).any(|source| names.is_pair(source));
            match entry.place {
                None => {}
                Some(Place::Between { .. }) if has_face && (is_basic(name) || stem(name) == EYE_CENTRE) => {
                    let mistake = Diagnostic::error(format!("`{name}` cannot be placed from other landmarks"));
                    mistakes.push(mistake.at(&name.span).help("the head's scale comes from it; give its position"));
                }
                Some(_) if Side::split(name).is_some() => {}
                Some(_) if from_pair => drop(names.pairs.insert(name.value.clone())),
                Some(_) if names.is_pair(name) => {
                    let hint = format!("place `{name}_left`; the right one mirrors it unless you place that too");
                    mistakes.push(Diagnostic::error(format!("there are two of `{name}`")).at(&name.span).help(hint));
                }
                Some(_) => drop(names.singles.insert(name.value.clone())),
            }
        }
        for entry in entries {
            let mentions = sources(entry).chain(entry.place.is_none().then_some(&entry.name));
            mistakes.extend(mentions.filter_map(|name| names.check(name).err()));
        }
        (names, has_face)
    }

    pub fn is_pair(&self, name: &str) -> bool {
        self.pairs.contains(name)
    }

    /// The one landmark that `name` means on a side.
    pub fn on_side(&self, name: &str, side: Side) -> String {
        if self.is_pair(name) { side.of(name) } else { name.into() }
    }

    pub(super) fn check(&self, name: &Name) -> Result<(), Diagnostic> {
        let is_one_of_pair = Side::split(name).is_some_and(|(pair, _)| self.is_pair(pair));
        if self.singles.contains(name.as_str()) || self.is_pair(name) || is_one_of_pair {
            return Ok(());
        }
        let known = self.singles.iter().chain(&self.pairs).cloned();
        let known: Vec<String> = match Side::split(name) {
            Some((_, side)) => self.pairs.iter().map(|pair| side.of(pair)).collect(),
            None => known.collect(),
        };
        Err(Diagnostic::unknown("landmark", name, known).at(&name.span))
    }
}

fn sources(entry: &LandmarkSpec) -> impl Iterator<Item = &Name> {
    let ends = if let Some(Place::Between { from, to, .. }) = &entry.place { Some([from, to]) } else { None };
    ends.into_iter().flatten()
}

fn missing(spec: &Spec) -> Option<Diagnostic> {
    let has = |name: &str| spec.landmarks.iter().any(|entry| *entry.name == name && entry.place.is_some());
    let pairs = PAIRED_LANDMARKS.iter().filter(|pair| !Side::BOTH.iter().any(|side| has(&side.of(pair))));
    let singles = SINGLE_LANDMARKS.iter().filter(|name| !has(name)).map(|name| (*name).to_owned());
    let missing: Vec<String> = pairs.map(|pair| Side::Left.of(pair)).chain(singles).collect();
    let first = missing.first()?;
    let mistake = Diagnostic::error(format!("a face needs these landmarks: `{}`", missing.join("`, `")))
        .help(format!("in a rig file, under [landmarks], write for example `{first} = [x, y, z]` in the mesh's units"))
        .help("`rigsmith demo` writes rigs to copy from");
    let slip =
        spec.landmarks.iter().find(|entry| missing.iter().any(|m| strsim::damerau_levenshtein(m, &entry.name) <= 2));
    Some(match slip {
        Some(entry) => mistake.at(&entry.name.span).help(crate::diag::suggest(&entry.name, &missing)),
        None => mistake,
    })
}

impl Plan<'_> {
    pub(super) fn check_landmark(&mut self, name: &Name) {
        self.mistakes.extend(self.landmarks.check(name).err());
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
