//! `rigsmith decompose`.

mod account;
mod text;

use std::fmt;
use std::path::Path;

use super::{Input, Outcome, output};
use crate::diag::{Diagnostic, Result};
use crate::export::tidy_json;
use crate::rig::Profile;
use account::Account;

/// What went to bones, and what that costs and saves. `Display` gives it as text for a person.
#[derive(Clone, Debug)]
pub struct Decomposition {
    account: Account,
}

/// Finds the jaw and the eyes in the shapes of a face, gives them to bones, and writes the rig to the `.glb` file `out`.
/// With [`Profile::Bones`], bones do all the work.
///
/// ```no_run
/// let input = rigsmith::Input::new("scans.glb").profile(rigsmith::Profile::Bones).bones(40);
/// println!("{}", rigsmith::decompose(&input, "crowd.glb")?.value);
/// # Ok::<(), rigsmith::Error>(())
/// ```
///
/// # Errors
/// If the input is wrong or has nothing to decompose, or `out` cannot be written or would replace an input.
pub fn decompose(input: &Input, out: impl AsRef<Path>) -> Result<Outcome<Decomposition>> {
    let out = out.as_ref();
    output::extension(out, &["glb"])?;
    if input.profile == Some(Profile::Morphs) {
        let error = Diagnostic::error("the `morphs` profile has no bones to decompose into");
        return Err(error.help("choose `hybrid` or `bones`, or use `rigsmith build`").into());
    }
    let mut decomposing = input.clone();
    decomposing.decomposes = true;
    let mut loaded = decomposing.read()?;
    let Some(reworked) = &loaded.reworked else {
        let error = Diagnostic::error("this rig builds its own jaw and eyes, so there is nothing to decompose");
        return Err(error
            .help("write `decompose = true` at the top of a rig whose sculpts move them, or pass `--profile bones`")
            .into());
    };
    let bytes = super::build::glb(&loaded.rig, out, &mut loaded.warnings)?;
    let is_model =
        input.presets.is_empty() && input.donor.is_none() && !super::load::has_extension(input.path(), "toml");
    let size = std::fs::metadata(input.path()).ok().filter(|_| is_model).map(|file| file.len());
    let account = Account::of(reworked, &loaded.rig, size, bytes.len() as u64);
    loaded.warnings.extend(account.shortfall());
    output::write(&[(out.to_owned(), bytes)], &loaded.files)?;
    Ok(Outcome { value: Decomposition { account }, written: vec![out.to_owned()], warnings: loaded.warnings })
}

impl Decomposition {
    /// The same as one JSON object. Later versions may add keys.
    pub fn to_json(&self) -> String {
        format!("{:#}\n", tidy_json(&self.account))
    }
}

impl fmt::Display for Decomposition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        text::write(f, &self.account)
    }
}
