//! The lines and numbers of OBJ and MTL text.

use std::borrow::Cow;

use crate::import::Cause;

/// The text of a file in UTF-8, or in UTF-16 with a byte order mark. Bytes that are neither become U+FFFD.
pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let wide = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<u16> = rest.as_chunks().0.iter().map(|&pair| unit(pair)).collect();
        Cow::Owned(String::from_utf16_lossy(&units))
    };
    match bytes {
        [0xff, 0xfe, rest @ ..] => wide(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => wide(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => String::from_utf8_lossy(rest),
    }
}

/// Calls `read` with the keyword and the rest of each statement, and puts the line's number before its errors.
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
        read(keyword, rest.trim()).map_err(|cause| format!("line {}: {cause}", index + 1))?;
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
        let parsed = word.parse().ok().filter(|number: &f32| number.is_finite());
        *number = parsed.ok_or_else(|| format!("`{}` is not a finite number", excerpt(word)))?;
        count += 1;
    }
    if count < least {
        Err(format!("it has {count} of the {least} numbers that it needs"))
    } else {
        Ok((numbers, count))
    }
}

/// The start of a word, fit to print however long or strange the word is.
pub(crate) fn excerpt(word: &str) -> String {
    word.chars().take(32).flat_map(char::escape_debug).collect()
}
