//! The lines and numbers of OBJ and MTL text.

use std::borrow::Cow;

use crate::files::{self, Cause, excerpt};

/// Calls `read` with the keyword, in lower case, and the rest of each statement, and puts the line's number before its errors.
pub(super) fn statements(text: &str, mut read: impl FnMut(&str, &str) -> Result<(), Cause>) -> Result<(), Cause> {
    let ending = if text.contains('\n') { '\n' } else { '\r' };
    let mut lines = text.split(ending).map(str::trim).enumerate();
    while let Some((index, line)) = lines.next() {
        if line.starts_with('#') {
            continue;
        }
        let mut line = Cow::Borrowed(line);
        while line.ends_with('\\') {
            let joined = line.to_mut();
            joined.pop();
            joined.push(' ');
            joined.push_str(lines.next().map_or("", |(_, next)| next));
        }
        let (keyword, rest) = line.split_once(char::is_whitespace).unwrap_or((&line, ""));
        let has_capital = keyword.bytes().any(|byte| byte.is_ascii_uppercase());
        let keyword = if has_capital { Cow::Owned(keyword.to_ascii_lowercase()) } else { Cow::Borrowed(keyword) };
        read(&keyword, rest.trim()).map_err(|cause| format!("line {}: {cause}", index + 1))?;
    }
    Ok(())
}

/// The words before any comment. Names are not read this way, since they may hold a `#`.
pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split('#').next().unwrap_or_default().split_whitespace()
}

/// The first `N` numbers, with zeros for any that are missing, and how many there were: at least `least`.
pub(super) fn numbers<const N: usize>(text: &str, least: usize) -> Result<([f32; N], usize), Cause> {
    let mut numbers = [0.0_f32; N];
    let mut count = 0;
    for (number, word) in numbers.iter_mut().zip(words(text)) {
        // Some exporters write the decimal comma of their locale.
        let parsed = word.parse().ok().filter(|n: &f32| n.is_finite()).or_else(|| Some(files::number(word)? as f32));
        *number = parsed.ok_or_else(|| format!("`{}` is not a finite number", excerpt(word)))?;
        count += 1;
    }
    if count < least {
        Err(format!("it has {count} of the {least} numbers that it needs"))
    } else {
        Ok((numbers, count))
    }
}
