//! `rigsmith build --watch`.
//!
//! Files are polled. A rig reads a handful, and unlike a system's notices, that also works when an editor saves by
//! renaming, on a network drive, and on a folder that is mounted into a container.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::{Cast, CastOutcome, Input, Outcome, SheetOptions, build, output, sheet};
use crate::diag::{Diagnostic, Error, Result};
use crate::render;

/// A save is taken once the file has been still for this long.
const PAUSE: Duration = Duration::from_millis(120);

/// When a file was last written and its length, if it is there.
type Stamp = Option<(SystemTime, u64)>;

impl Cast<'_> {
    /// Builds as [`Cast::build`] does, and draws a sheet of each input beside its GLB as `NAME.sheet.png`. It then
    /// does both again for each input whenever a file that it reads is saved.
    ///
    /// `round` is told what came of each time, and ends the watch by breaking. An input that fails keeps its last files.
    ///
    /// # Errors
    /// If `out` or an option is wrong.
    pub fn watch(
        &self,
        out: impl AsRef<Path>,
        options: &SheetOptions,
        mut round: impl FnMut(CastOutcome) -> ControlFlow<()>,
    ) -> Result<()> {
        render::check_tile_size(options.size.unwrap_or(sheet::TILE_PIXELS))?;
        let (inputs, places) = self.places(out.as_ref())?;
        let named = |input: &Input| input.named_files().chain([input.path().to_owned()]).collect::<Vec<_>>();
        let mut watched: Vec<HashMap<PathBuf, Stamp>> = inputs.iter().map(|input| stamps(named(input))).collect();
        let mut due: Vec<usize> = (0..inputs.len()).collect();
        loop {
            let started = SystemTime::now();
            let outcome = Outcome { value: (), written: Vec::new(), warnings: Vec::new() };
            let mut all = CastOutcome { outcome, errors: Vec::new() };
            for &index in &due {
                let others: Vec<PathBuf> = watched.iter().flat_map(HashMap::keys).cloned().collect();
                let (read, result) = make(&inputs[index], &places[index], options, &others);
                // One that was saved while it was first being read is due again.
                let new = stamps(read).into_iter().map(|(path, own)| (path, own.filter(|own| own.0 < started)));
                new.for_each(|(path, stamp)| _ = watched[index].entry(path).or_insert(stamp));
                let own = |list: &[Diagnostic]| self.attribute([(&inputs[index], list)].into_iter());
                match result {
                    Ok(made) => {
                        all.outcome.warnings.extend(own(&made.warnings));
                        all.outcome.written.extend(made.written);
                    }
                    Err(error) => all.errors.extend(own(error.diagnostics())),
                }
            }
            if round(all).is_break() {
                return Ok(());
            }
            due = wait(&mut watched);
        }
    }
}

/// The files that it read or tried to, and what came of it.
fn make(input: &Input, place: &Path, options: &SheetOptions, others: &[PathBuf]) -> (Vec<PathBuf>, Result<Outcome>) {
    let inputs = std::slice::from_ref(input);
    let takes = Cast::new(inputs).each(|_, rig, warnings| {
        let (glb, picture) = (build::built(input, &rig, place, warnings)?, sheet::draw_marked(input, &rig, options)?);
        Ok([(place.to_owned(), glb), (place.with_extension("sheet.png"), picture)])
    });
    let mut takes = match takes {
        Ok(takes) => takes,
        Err(error) => return (Vec::new(), Err(error)),
    };
    let result = takes.results.remove(0).and_then(|files| {
        output::write(&files, &[&takes.read, others].concat())?;
        Ok(Outcome { value: (), written: files.map(|(path, _)| path).into(), warnings: takes.warnings.concat() })
    });
    // A preset that does not parse is known only by its mistake.
    let faulty = result.as_ref().err().into_iter().flat_map(Error::diagnostics).filter_map(Diagnostic::location);
    takes.read.extend(faulty.map(|(file, _, _)| PathBuf::from(file)));
    (takes.read, result)
}

/// The inputs that have a file that has changed, once all are still.
fn wait(watched: &mut [HashMap<PathBuf, Stamp>]) -> Vec<usize> {
    let mut due = vec![false; watched.len()];
    loop {
        std::thread::sleep(PAUSE);
        let mut is_still = true;
        for (files, is_due) in watched.iter_mut().zip(&mut due) {
            let now = stamps(files.keys().cloned());
            if now != *files {
                (*files, *is_due, is_still) = (now, true, false);
            }
        }
        if is_still && due.contains(&true) {
            return (0..due.len()).filter(|&input| due[input]).collect();
        }
    }
}

fn stamps(files: impl IntoIterator<Item = PathBuf>) -> HashMap<PathBuf, Stamp> {
    let stamp = |path: &Path| path.metadata().ok().and_then(|found| Some((found.modified().ok()?, found.len())));
    files.into_iter().map(|path| (path.clone(), stamp(&path))).collect()
}
