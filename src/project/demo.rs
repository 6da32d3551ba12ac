//! `rigsmith demo`.

use std::fs;
use std::path::{Path, PathBuf};

use super::input::Job;
use super::{Input, Outcome, SheetOptions, Verdict, build, output, review, sheet};
use crate::check::Case;
use crate::diag::{Diagnostic, Result};

struct Sample {
    name: &'static str,
    rig: &'static [u8],
    mesh: &'static [u8],
}

const SAMPLES: [Sample; 3] = [
    Sample { name: "ada", rig: include_bytes!("../../rigs/ada.toml"), mesh: include_bytes!("../../rigs/ada.glb") },
    Sample {
        name: "bruno",
        rig: include_bytes!("../../rigs/bruno.toml"),
        mesh: include_bytes!("../../rigs/bruno.glb"),
    },
    Sample { name: "cleo", rig: include_bytes!("../../rigs/cleo.toml"), mesh: include_bytes!("../../rigs/cleo.glb") },
];

/// Writes the sample project to `folder`, builds and draws it into `folder/out`, and checks it.
///
/// The project is three heads, `ada`, `bruno` and `cleo`, each a `.glb` and a `.toml`. Any of these that is there
/// already is used as it is, so that a second run shows the user's edits.
///
/// ```no_run
/// let demo = rigsmith::demo("demo")?;
/// assert!(demo.written.iter().any(|file| file.ends_with("out/ada.png")));
/// # Ok::<(), rigsmith::Error>(())
/// ```
///
/// # Errors
/// If a file cannot be written, or one that the user has edited has a mistake in it.
pub fn demo(folder: impl AsRef<Path>) -> Result<Outcome<Verdict>> {
    let folder = folder.as_ref();
    let unpacked = unpack(folder)?;
    let inputs = SAMPLES.map(|sample| Input::new(folder.join(format!("{}.toml", sample.name))));
    let out = folder.join("out");

    let mut job = Job::load(&inputs)?;
    let mut files = Vec::new();
    for (rig, place) in job.rigs.iter().zip(super::Cast::new(&inputs).places(&out)?.1) {
        let glb = build::glb(rig, &place, &mut job.warnings)?;
        files.push((place, glb));
    }
    let options = SheetOptions::default();
    files.push((out.join(format!("{}.png", SAMPLES[0].name)), sheet::draw(&inputs[..1], &job.rigs[..1], &options)?));
    files.push((out.join("cast.png"), sheet::draw(&inputs, &job.rigs, &options)?));

    let verdict = Verdict::of(&inputs, job.rigs.iter().map(|rig| Ok(review::run(&Case::new(rig), None))));
    let mut outcome = job.finish(verdict, files)?;
    outcome.written.splice(..0, unpacked.written);
    outcome.warnings.splice(..0, unpacked.warnings);
    Ok(outcome)
}

/// Writes those of the sample files that are not there yet.
fn unpack(folder: &Path) -> Result<Outcome> {
    let mut files: Vec<(PathBuf, Vec<u8>)> = Vec::new();
    let mut warnings = Vec::new();
    for Sample { name, rig, mesh } in SAMPLES {
        for (extension, bytes) in [("toml", rig), ("glb", mesh)] {
            let path = folder.join(format!("{name}.{extension}"));
            if path.symlink_metadata().is_err() {
                files.push((path, bytes.to_vec()));
            } else if !(path.is_file() && fs::read(&path).is_ok_and(|found| found == bytes)) {
                let warning = Diagnostic::warning(format!("`{}` differs from the sample, and is kept", path.display()));
                warnings.push(warning.help("delete it to get the sample back"));
            }
        }
    }
    output::write(&files, &[])?;
    Ok(Outcome { value: (), written: files.into_iter().map(|(path, _)| path).collect(), warnings })
}
