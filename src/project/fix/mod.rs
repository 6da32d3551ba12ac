//! `rigsmith fix`.

mod account;

use std::path::{Path, PathBuf};

use toml_edit::InlineTable;

pub use account::Repairs;

use super::load::{Loaded, compile};
use super::rig_text::{Text, inline};
use super::{Input, Outcome, Verdict, output};
use crate::check::{self, Case};
use crate::diag::{Diagnostic, Result};
use crate::graft;
use crate::rig::Rig;
use crate::solve::{self, Cure, Repair, Repaired};
use crate::spec::{Combine, Spec};
use crate::take::Take;

/// What [`fix`](fn@fix) looks at, besides the search.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct FixOptions {
    /// A take, in any form that [`bake`](fn@crate::bake) reads, whose frames are checked and repaired too.
    pub take: Option<PathBuf>,
}

/// A rig as it is to be written.
struct Written {
    bytes: Vec<u8>,
    /// Each corrective that went into one of the model's own targets, and that target.
    folded: Vec<(String, String)>,
    warnings: Vec<Diagnostic>,
}

/// Repairs what [`check`](fn@super::check) finds, and writes the result to `out`.
///
/// A `.toml` gets each repair as text, which is solved again at every build. A `.glb` gets targets and their logic.
///
/// ```no_run
/// let repairs = rigsmith::fix(&"scans.glb".into(), "fixed.glb", &Default::default())?.value;
/// println!("{} repairs, {} findings left", repairs.count(), repairs.after().findings().len());
/// # Ok::<(), rigsmith::Error>(())
/// ```
///
/// # Errors
/// If the input is wrong, or `out` cannot be written or would replace an input. A fault that remains is no error here:
/// it is in the result.
pub fn fix(input: &Input, out: impl AsRef<Path>, options: &FixOptions) -> Result<Outcome<Repairs>> {
    let out = out.as_ref();
    let is_text = output::extension(out, &["glb", "toml"])? == "toml";
    let take = options.take.as_deref().map(Take::read).transpose()?;
    let mut loaded = input.read()?;
    let files = [loaded.files.clone(), take.iter().flat_map(|take| take.files.clone()).collect()].concat();
    // An output that cannot be written is told before the search, and not after it.
    drop(output::Writer::new(&files).stage(out, &[])?);
    let text = is_text.then(|| Text::new(input, &loaded.rig, out)).transpose()?;
    if let Some(text) = text.as_ref().filter(|text| text.is_of_sculpts) {
        loaded = load_text(input, out, &text.clone().finish())?;
    }

    let (source, mut warnings) = (loaded.rig, loaded.warnings);
    let frames = take.as_ref().map(|take| take.frames(&source, &mut warnings)).transpose()?.map(|own| own.inputs);
    let case = Case::new(&source);
    let before = check::run(&case, frames.as_deref());
    let write = |repairs: &[Repair], repaired: &Rig| match &text {
        Some(text) => {
            let text = with_repairs(text, repairs, &source);
            let Loaded { rig, warnings, .. } = load_text(input, out, &text)?;
            Ok((Written { bytes: text.into_bytes(), folded: Vec::new(), warnings }, rig))
        }
        None => as_glb(&case, repaired, out),
    };
    let Repaired { repairs, made: written, report: after } =
        match solve::repair(&case, &before, frames.as_deref(), write)? {
            Some(repaired) => repaired,
            None => Repaired { repairs: Vec::new(), made: write(&[], case.rig())?.0, report: before.clone() },
        };
    let is_new = |new: &&Diagnostic| warnings.iter().all(|told| told.message() != new.message());
    warnings.extend(written.warnings.iter().filter(is_new).cloned().collect::<Vec<_>>());
    output::write(&[(out.to_owned(), written.bytes)], &files)?;
    let verdict = Verdict::of(&[Input::new(out)], [Ok(after)].into_iter());
    let value = Repairs::new(&repairs, &written.folded, &source, before, verdict);
    Ok(Outcome { value, written: vec![out.to_owned()], warnings })
}

/// `input` gives only the folders that it allows: its other settings are in the text.
fn load_text(input: &Input, path: &Path, text: &str) -> Result<Loaded> {
    compile(&Spec::as_file(path, text)?, None, &input.allowed.iter().fold(Input::new(path), Input::allow_folder))
}

fn as_glb(case: &Case<'_>, repaired: &Rig, out: &Path) -> Result<(Written, Rig)> {
    let (rig, folded) = solve::settle(case, repaired);
    let (rig, mut warnings) = (graft::amended(rig, case.source)?, Vec::new());
    Ok((Written { bytes: super::build::glb(&rig, out, &mut warnings)?, folded, warnings }, rig))
}

fn with_repairs(text: &Text, repairs: &[Repair], rig: &Rig) -> String {
    let with = |text: Text, Repair { cure, message, .. }: &Repair| {
        let comment = format!("Without this, {message}.");
        match cure {
            Cure::Corrective(mend) => {
                let mut when = InlineTable::from_iter([("pose", inline(&mend.named(rig).controls))]);
                if mend.combine != Combine::Product {
                    when.insert("combine", mend.combine.name().into());
                }
                text.with_corrective(&mend.name, when, ("mend", mend.clash.rule()), &comment)
            }
            Cure::Limit(limit) => {
                let (control, key, by) = account::spelt(limit, rig);
                text.with_limit(control, key, by, &comment)
            }
        }
    };
    repairs.iter().fold(text.clone(), with).finish()
}
