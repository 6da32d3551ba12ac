//! The reports of a check: text and HTML for a person, and JSON, JUnit and SARIF for a program.

mod baseline;
mod html;
mod ideal;
mod json;
mod junit;
pub(crate) mod manual;
mod order;
mod pictures;
mod sarif;
mod summary;
mod text;
mod words;

use std::collections::BTreeMap;
pub(crate) use words::{details, fault};

use glam::Affine3A;

pub(crate) use baseline::{Baseline, Entry, sift};
pub(crate) use html::html;
pub(crate) use json::json;
pub(crate) use junit::junit;
pub(crate) use pictures::{MOST_PICTURED, draw};
pub(crate) use sarif::sarif;
pub(crate) use text::text;

use crate::check::{Coverage, Finding, Played, Report};
use crate::diag::Error;

/// What a report needs to know of an input, besides what was found in it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Context {
    pub name: String,
    /// The words that stand for it on a command line.
    pub arguments: Vec<String>,
    /// From the space of a finding's mark to that of the input.
    pub to_source: Affine3A,
    /// The findings that the baseline knows.
    pub known: Vec<Finding>,
    /// The baseline's entries that are no longer found. `None` if there is no baseline.
    pub fixed: Option<Vec<Entry>>,
    /// By a finding's place among the new ones and then the known.
    pub pictures: BTreeMap<usize, Vec<pictures::Picture>>,
}

/// Every input with what was found in it, and those that failed with why.
pub(crate) struct Told<'a> {
    pub inputs: Vec<(&'a Context, &'a Report)>,
    pub failed: &'a [(String, Error)],
}

impl Told<'_> {
    fn is_cast(&self) -> bool {
        self.inputs.len() + self.failed.len() > 1
    }

    /// An input's name, if there are others to tell it from.
    fn name<'c>(&self, context: &'c Context) -> Option<&'c str> {
        self.is_cast().then_some(context.name.as_str())
    }

    fn coverage(&self) -> Coverage {
        let mut sum = Coverage::default();
        for Coverage { controls, pairs, mixes, named_poses, transitions } in self.inputs.iter().map(|i| &i.1.coverage) {
            sum.controls += controls;
            sum.pairs += pairs;
            sum.mixes += mixes;
            sum.named_poses += named_poses;
            sum.transitions += transitions;
        }
        sum
    }

    fn take(&self) -> Option<Played> {
        self.inputs.iter().filter_map(|(_, report)| report.take.clone()).reduce(|a, b| Played {
            frames: a.frames + b.frames,
            faulty: a.faulty + b.faulty,
            with_errors: a.with_errors + b.with_errors,
        })
    }

    /// The rules that ran on any input, in the order of the manual.
    fn ran(&self) -> Vec<&'static str> {
        let names = crate::check::rules().map(|rule| rule.name);
        names.filter(|name| self.inputs.iter().any(|(_, report)| report.ran.contains(name))).collect()
    }
}
