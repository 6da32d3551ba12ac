//! `rigsmith explain`.

use crate::check;
use crate::diag::{Diagnostic, Result};
use crate::report::manual;

/// The manual's section on a rule of [`check`](fn@crate::check), as Markdown. With no rule, it is a table of them all.
///
/// ```
/// assert!(rigsmith::explain(Some("lips-cross"))?.starts_with("## `lips-cross`"));
/// # Ok::<(), rigsmith::Error>(())
/// ```
///
/// # Errors
/// If no rule has that name.
pub fn explain(rule: Option<&str>) -> Result<String> {
    let Some(name) = rule else { return Ok(manual::table()) };
    let section = manual::section(name).ok_or_else(|| {
        Diagnostic::unknown("rule", name, check::rules().map(|rule| rule.name))
            .help("`rigsmith explain` lists them all")
    })?;
    Ok(format!("{section}\n"))
}
