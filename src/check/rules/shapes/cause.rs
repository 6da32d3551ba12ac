//! Merges what a rule finds in one trial after another into one fault for each cause.

use indexmap::{IndexMap, IndexSet};

use crate::check::audit::Fault;
use crate::check::waivers;
use crate::eval::{Inputs, State};
use crate::rig::Rig;

/// Where more shapes than this have one fault in one part, it comes of how they were all made.
pub(super) const FEW: usize = 3;
/// For a fault that has one cure however many shapes have it.
pub(super) const ONE_CAUSE: usize = 0;
/// So many of the others are named in a message.
const MOST_NAMED: usize = 4;
/// The first is told unless another is worse by more than rounding, so that a symmetrical rig keeps its findings.
const AS_BAD: f32 = 0.98;
/// A mix is told if it is this many times as bad as a part of it is alone.
const NEWS: f32 = 2.0;

/// A fault in one trial.
pub(super) struct Hit {
    /// What the sides and the ends of one control share.
    pub family: String,
    /// What to call it in a list of others.
    pub label: String,
    /// The site of a fault that many families have.
    pub part: String,
    pub fault: Fault,
}

impl Hit {
    /// The same, but an error only if it `is_grave` too.
    pub fn error_if(mut self, is_grave: bool) -> Self {
        self.fault.shows &= is_grave;
        self
    }

    /// Whether `mix` is this fault again, with more controls set.
    fn explains(&self, mix: &Self) -> bool {
        let (own, mix) = (&self.fault, &mix.fault);
        let is_part = own.pose.iter().all(|(name, _)| mix.pose.iter().any(|(theirs, _)| theirs == name));
        (1..mix.pose.len()).contains(&own.pose.len())
            && is_part
            && own.shows >= mix.shows
            && NEWS * own.value > mix.value
    }
}

/// In each part, a fault for each family, or one for all if there are more than `most_apart`. What is waived is kept
/// apart from what is not, so that a waiver of one shape hides no other.
pub(super) fn merge(rig: &Rig, rule: &str, hits: Vec<Hit>, most_apart: usize) -> Vec<Fault> {
    let mut parts: IndexMap<_, Vec<Hit>> = IndexMap::new();
    for hit in hits {
        let mut inputs = Inputs::rest(&rig.logic);
        hit.fault.pose.iter().for_each(|(name, value)| drop(inputs.set(&rig.logic, name, *value)));
        let waiver = waivers::find(&rig.logic, rule, &[&hit.fault.site], &State::new(rig, &inputs));
        parts.entry((hit.part.clone(), waiver)).or_default().push(hit);
    }
    let mut faults = Vec::new();
    for ((part, waiver), hits) in parts {
        let is_news: Vec<bool> = hits.iter().map(|hit| !hits.iter().any(|other| other.explains(hit))).collect();
        let mut families: IndexMap<String, Vec<Hit>> = IndexMap::new();
        for (hit, _) in hits.into_iter().zip(is_news).filter(|(_, is_news)| *is_news) {
            families.entry(hit.family.clone()).or_default().push(hit);
        }
        if families.len() <= most_apart {
            faults.extend(families.into_values().filter_map(worst));
        } else if let Some(fault) = worst(families.into_values().flatten().collect()) {
            faults.push(if waiver.is_some() { fault } else { Fault { site: part, ..fault } });
        }
    }
    faults
}

/// The worst of those that show, or else of all, with the others named in its message.
fn worst(mut hits: Vec<Hit>) -> Option<Fault> {
    hits.sort_by_key(|hit| !hit.fault.shows);
    let shows = hits.first()?.fault.shows;
    let most = hits.iter().filter(|hit| hit.fault.shows == shows).map(|hit| hit.fault.value).fold(0.0, f32::max);
    let Hit { label, mut fault, .. } = hits.remove(hits.iter().position(|hit| hit.fault.value >= AS_BAD * most)?);
    let others: IndexSet<&str> = hits.iter().map(|hit| hit.label.as_str()).filter(|other| *other != label).collect();
    let mut named: Vec<String> = others.iter().take(MOST_NAMED).map(|label| label.to_string()).collect();
    named.extend((others.len() > MOST_NAMED).then(|| format!("{} more", others.len() - MOST_NAMED)));
    match &named[..] {
        [] => {}
        [only] => fault.message += &format!("; likewise {only}"),
        [first @ .., last] => fault.message += &format!("; likewise {} and {last}", first.join(", ")),
    }
    Some(fault)
}
