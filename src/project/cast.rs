//! Many inputs at once: in parallel, with progress, and with each one's failure its own.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use super::places::Places;
use super::{Input, Outcome};
use crate::diag::{Diagnostic, Error, Result};
use crate::rig::Rig;

/// Inputs to build, draw or check together, where one that fails does not stop the rest.
///
/// The free functions [`build`](fn@crate::build), [`sheet`](fn@crate::sheet) and [`check`](fn@crate::check) do the
/// same work, but write nothing if any input fails. Either way each thread holds one rig at a time.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let out = folder.path();
/// let inputs = ["rigs/ada.glb".into(), "lost.glb".into()];
/// let report = |step: rigsmith::Progress| eprintln!("{} of {}", step.done, step.total);
/// let built = rigsmith::Cast::new(&inputs).on_progress(&report).build(out)?;
/// assert_eq!(built.outcome.written, [out.join("ada.glb")]);
/// assert!(built.errors[0].inputs()[0].ends_with("lost.glb"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy)]
pub struct Cast<'a> {
    /// Those to work on: all of the `whole`, or a shard of it from the `first`.
    pub(super) inputs: &'a [Input],
    pub(super) whole: &'a [Input],
    pub(super) first: usize,
    progress: Option<&'a (dyn Fn(Progress) + Sync)>,
    /// Whether the failure of any input is that of the whole call.
    pub(super) is_all_or_nothing: bool,
}

/// News that the work on one input has ended.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress<'a> {
    /// Its path.
    pub input: &'a Path,
    /// Whether it failed.
    pub failed: bool,
    /// How many inputs have ended, with this one.
    pub done: usize,
    /// How many there are.
    pub total: usize,
}

/// What became of a [`Cast`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CastOutcome<T = ()> {
    /// What the inputs that did not fail gave.
    pub outcome: Outcome<T>,
    /// Why the others failed. Each names its [`inputs`](Diagnostic::inputs), and is told once if several share it.
    pub errors: Vec<Diagnostic>,
}

/// The work on a cast, before anything is written.
pub(super) struct Takes<T> {
    /// One for each input.
    pub results: Vec<Result<T>>,
    /// A list for each input.
    pub warnings: Vec<Vec<Diagnostic>>,
    /// Every file that was read or would have been, which no output may replace.
    pub read: Vec<PathBuf>,
}

impl<'a> Cast<'a> {
    /// A cast of `inputs`. If there is only one, its failure is that of the call.
    pub fn new(inputs: &'a [Input]) -> Self {
        Self { inputs, whole: inputs, first: 0, progress: None, is_all_or_nothing: inputs.len() == 1 }
    }

    /// Calls `progress` once for each input, in their order, from one worker thread at a time.
    #[must_use]
    pub fn on_progress(self, progress: &'a (dyn Fn(Progress) + Sync)) -> Self {
        Self { progress: Some(progress), ..self }
    }

    /// Cuts the inputs into `count` runs, as even as can be, and keeps the one at `index`, from 1. It may be empty.
    ///
    /// Each GLB is the one that the whole cast would give. A waiver that other inputs share is never called stale.
    ///
    /// # Errors
    /// If `index` is not from 1 to `count`.
    pub fn shard(self, index: usize, count: usize) -> Result<Self> {
        if !(1..=count).contains(&index) {
            let error = Diagnostic::error(format!("there is no shard {index} of {count}"));
            return Err(error.help("shards are numbered from 1 to their count").into());
        }
        let [first, end] =
            [index - 1, index].map(|runs| (self.inputs.len() as u128 * runs as u128 / count as u128) as usize);
        Ok(Self { inputs: &self.inputs[first..end], first: self.first + first, ..self })
    }

    /// The inputs that it works on.
    pub fn inputs(&self) -> &'a [Input] {
        self.inputs
    }

    pub(super) fn all_or_nothing(inputs: &'a [Input]) -> Self {
        Self { is_all_or_nothing: true, ..Self::new(inputs) }
    }

    /// The same cast, with other settings for its inputs.
    pub(super) fn with_inputs<'b>(&self, inputs: &'b [Input]) -> Cast<'b>
    where
        'a: 'b,
    {
        Cast { inputs, ..*self }
    }

    /// Loads each input, and hands its index, its rig and its warnings to `work`.
    pub(super) fn each<T: Send>(
        &self,
        work: impl Fn(usize, Rig, &mut Vec<Diagnostic>) -> Result<T> + Sync,
    ) -> Result<Takes<T>> {
        self.each_placed(|index, rig, _, warnings| work(index, rig, warnings))
    }

    /// As [`Cast::each`], with where the rig's entries are written.
    pub(super) fn each_placed<T: Send>(
        &self,
        work: impl Fn(usize, Rig, Places, &mut Vec<Diagnostic>) -> Result<T> + Sync,
    ) -> Result<Takes<T>> {
        let total = self.inputs.len();
        if self.whole.is_empty() {
            return Err(Error::new("there is no input"));
        }
        let next = AtomicUsize::new(0);
        // How many have been told of, and each take that has ended.
        let ended = Mutex::new((0, Vec::from_iter((0..total).map(|_| None))));
        let worker = || {
            for index in std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)).take_while(|&i| i < total) {
                let take = self.take(index, &work);
                let (told, takes) = &mut *ended.lock().unwrap_or_else(PoisonError::into_inner);
                takes[index] = Some(take);
                while let Some(Some((result, _, _))) = takes.get(*told) {
                    let (input, failed) = (self.inputs[*told].path(), Result::is_err(result));
                    *told += 1;
                    self.progress.inspect(|progress| progress(Progress { input, failed, done: *told, total }));
                }
            }
        };
        // Not a parallel iterator: its threads would start on more inputs whenever they waited within one.
        rayon::in_place_scope(|scope| match total {
            1 => worker(),
            _ => (0..total.min(rayon::current_num_threads())).for_each(|_| scope.spawn(|_| worker())),
        });

        let mut takes = Takes { results: Vec::new(), warnings: Vec::new(), read: Vec::new() };
        // Nor may an output replace what another shard is to read.
        let others = self.whole[..self.first].iter().chain(&self.whole[self.first + total..]);
        takes.read.extend(others.flat_map(|input| input.named_files().chain([input.path().to_owned()])));
        let (_, ended) = ended.into_inner().unwrap_or_else(PoisonError::into_inner);
        for (result, warnings, read) in ended.into_iter().flatten() {
            takes.results.push(result);
            takes.warnings.push(warnings);
            takes.read.extend(read);
        }
        Ok(takes)
    }

    fn take<T>(
        &self,
        index: usize,
        work: impl Fn(usize, Rig, Places, &mut Vec<Diagnostic>) -> Result<T>,
    ) -> (Result<T>, Vec<Diagnostic>, Vec<PathBuf>) {
        let input = &self.inputs[index];
        let (mut warnings, mut read) = (Vec::new(), vec![input.path().to_owned()]);
        let attempt = AssertUnwindSafe(|| {
            let loaded = input.read().inspect_err(|_| read.extend(input.named_files()))?;
            read.extend(loaded.files);
            warnings = loaded.warnings;
            work(index, loaded.rig, loaded.places, &mut warnings)
        });
        // A fault of ours on one character must not cost the work on all the others.
        let result = catch_unwind(attempt).unwrap_or_else(|_| Err(Error::new("rigsmith met a fault of its own")));
        (result, warnings, read)
    }

    /// The diagnostics of some inputs, from a list for each.
    pub(super) fn attribute<'d>(&self, lists: impl Iterator<Item = (&'d Input, &'d [Diagnostic])>) -> Vec<Diagnostic> {
        match self.whole {
            [_] => lists.flat_map(|(_, list)| list).cloned().collect(),
            _ => Diagnostic::attribute(lists.map(|(input, list)| (input.path(), list))),
        }
    }

    /// The errors so far, or those as the call's own if it is all or nothing.
    pub(super) fn errors<T>(&self, takes: &Takes<T>) -> Result<Vec<Diagnostic>> {
        let lists = takes.results.iter().map(|result| result.as_ref().err().map_or(&[][..], Error::diagnostics));
        let errors = self.attribute(self.inputs.iter().zip(lists));
        if self.is_all_or_nothing { Error::in_order(errors).map(|()| Vec::new()) } else { Ok(errors) }
    }

    pub(super) fn finish<T, V>(&self, takes: &Takes<T>, value: V, written: Vec<PathBuf>) -> Result<CastOutcome<V>> {
        let warnings = self.attribute(self.inputs.iter().zip(takes.warnings.iter().map(Vec::as_slice)));
        Ok(CastOutcome { errors: self.errors(takes)?, outcome: Outcome { value, written, warnings } })
    }
}
