//! All that the program prints. Names come from other people's files, so nothing in them may act on a terminal or a log.

use std::fmt::{Display, Write as _};
use std::io::{self, Write};

use anstream::{AutoStream, ColorChoice};
use clap::builder::styling::{AnsiColor, Style};

/// What starts a line, and the colour that it has on a terminal.
const HEADS: [(&str, AnsiColor); 2] = [("error", AnsiColor::Red), ("warning", AnsiColor::Yellow)];

/// Prints to stdout.
pub fn print(text: &str) -> io::Result<()> {
    write(io::stdout().lock(), text)
}

/// Prints a line to stderr. If that fails there is nowhere left to say so.
pub fn tell(message: impl Display) {
    _ = write(io::stderr().lock(), &format!("{message}\n"));
}

fn write<S: anstream::stream::RawStream + anstream::stream::AsLockedWrite>(stream: S, text: &str) -> io::Result<()> {
    let (text, choice) = (inert(text), AutoStream::choice(&stream));
    let text = if choice == ColorChoice::Never { text } else { text.split_inclusive('\n').map(coloured).collect() };
    let mut stream = AutoStream::new(stream, choice);
    stream.write_all(text.as_bytes()).and_then(|()| stream.flush())
}

fn coloured(line: &str) -> String {
    let head = line.split_once(": ").map_or("", |(head, _)| head);
    match HEADS.iter().find(|(word, _)| head.split('[').next() == Some(word)) {
        Some(&(_, colour)) => {
            let style = Style::new().bold().fg_color(Some(colour.into()));
            format!("{style}{head}{style:#}{}", &line[head.len()..])
        }
        None => line.into(),
    }
}

/// `text` with each character that would act, and not show, written as JSON would: `\u001b`. JSON keeps its meaning.
///
/// Those are the controls, the marks that reverse text, and what GitHub Actions and Azure Pipelines take for a command.
pub fn inert(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    let mut starts_line = true;
    for (at, letter) in text.char_indices() {
        let acts = match letter {
            '\n' | '\t' => false,
            ':' => starts_line && text[at..].starts_with("::"),
            '#' => ["##[", "##vso["].iter().any(|mark| text[at..].starts_with(mark)),
            _ => letter.is_control() || matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}'),
        };
        if acts {
            _ = write!(shown, "\\u{:04x}", u32::from(letter))
        } else {
            shown.push(letter)
        }
        starts_line = letter == '\n' || starts_line && letter.is_whitespace();
    }
    shown
}
