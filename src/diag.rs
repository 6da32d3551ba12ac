//! Diagnostics as data: a message, the place in a text that it is about, and hints.

use std::collections::HashSet;
use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use indexmap::{IndexMap, IndexSet};

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// A text that diagnostics can point into.
#[derive(Debug)]
pub(crate) struct Source {
    /// What messages call it.
    pub name: String,
    /// The folder that paths in the text are relative to.
    pub folder: PathBuf,
    pub text: String,
}

impl Source {
    /// Whether it comes with the program, and so is no file of the user's.
    pub fn is_built_in(&self) -> bool {
        self.name.starts_with('<')
    }
}

/// A range of bytes in a [`Source`].
#[derive(Clone)]
pub(crate) struct Span {
    pub source: Arc<Source>,
    pub range: Range<usize>,
}

/// Where something is written in a file. Lines and columns count from 1, and columns in characters.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Place {
    pub file: String,
    pub line: usize,
    /// Within that line.
    pub columns: Range<usize>,
}

impl Span {
    pub fn place(&self) -> Option<Place> {
        let Self { source, range } = self;
        let before = source.text.get(..range.start)?;
        let column = before.rsplit('\n').next().unwrap_or_default().chars().count() + 1;
        let length = source.text.get(range.clone()).and_then(|text| text.lines().next()).unwrap_or_default().chars();
        let columns = column..column + length.count();
        Some(Place { file: source.name.clone(), line: before.matches('\n').count() + 1, columns })
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.columns.start)
    }
}

impl fmt::Debug for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{:?}", self.source.name, self.range)
    }
}

/// One error, warning or note. `Display` gives it as a compiler would, with the line that it is about.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    level: &'static Level<'static>,
    message: String,
    span: Option<Span>,
    notes: Vec<String>,
    hints: Vec<String>,
    inputs: Box<[PathBuf]>,
}

impl Diagnostic {
    pub(crate) fn error(message: impl Into<String>) -> Self {
        let (notes, hints, inputs) = Default::default();
        Self { level: &Level::ERROR, message: message.into(), span: None, notes, hints, inputs }
    }

    pub(crate) fn warning(message: impl Into<String>) -> Self {
        Self { level: &Level::WARNING, ..Self::error(message) }
    }

    /// Tells what was done, where nothing is wrong.
    pub(crate) fn info(message: impl Into<String>) -> Self {
        Self { level: &Level::INFO, ..Self::error(message) }
    }

    pub(crate) fn at(mut self, span: &Span) -> Self {
        self.span = Some(span.clone());
        self
    }

    /// Points at `span`, unless the diagnostic has a more exact place already.
    pub(crate) fn or_at(self, span: &Span) -> Self {
        if self.span.is_some() { self } else { self.at(span) }
    }

    pub(crate) fn is_at(&self, span: &Span) -> bool {
        self.span.as_ref().is_some_and(|own| Arc::ptr_eq(&own.source, &span.source) && own.range == span.range)
    }

    pub(crate) fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    pub(crate) fn help(mut self, hint: impl Into<String>) -> Self {
        self.hints.push(hint.into());
        self
    }

    /// "No `kind` is named `name`", with the nearest of the `known` names as the hint.
    pub(crate) fn unknown<S: AsRef<str>>(kind: &str, name: &str, known: impl IntoIterator<Item = S>) -> Self {
        Self::error(format!("no {kind} is named `{name}`")).help(suggest(name, known))
    }

    /// Each input's diagnostics, marked as its own. One that several inputs have, as from a preset, is kept once.
    pub(crate) fn attribute<'a, 'b>(lists: impl Iterator<Item = (&'a Path, &'b [Self])>) -> Vec<Self> {
        let mut merged: IndexMap<_, (&Self, IndexSet<PathBuf>)> = IndexMap::new();
        for (input, one) in lists.flat_map(|(input, list)| list.iter().map(move |one| (input, one))) {
            let key = (&one.message, one.location(), &one.notes, &one.hints);
            merged.entry(key).or_insert((one, IndexSet::new())).1.insert(input.to_owned());
        }
        merged.into_values().map(|(one, inputs)| Self { inputs: inputs.into_iter().collect(), ..one.clone() }).collect()
    }

    /// In a call with several inputs, the paths of those that this is about. Otherwise empty.
    pub fn inputs(&self) -> &[PathBuf] {
        &self.inputs
    }

    /// The cause, in one line, without the place or the hints.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The file, line and column (both from 1), if the diagnostic is about a place in a text.
    pub fn location(&self) -> Option<(&str, usize, usize)> {
        let span = self.span.as_ref()?;
        span.place().map(|place| (span.source.name.as_str(), place.line, place.columns.start))
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let inputs: Vec<String> = self.inputs.iter().map(|input| format!("`{}`", input.display())).collect();
        let title = match inputs.as_slice() {
            [input] if !self.message.contains(input) => format!("in {input}, {}", self.message),
            _ => self.message.clone(),
        };
        let mut group = Group::with_title(self.level.clone().primary_title(title));
        if let Some(Span { source, range }) = &self.span {
            // Only the lines that are marked, since the renderer takes time for each that it is given.
            let bytes = source.text.as_bytes();
            let [before, after] = [&bytes[..range.start.min(bytes.len())], &bytes[range.end.min(bytes.len())..]];
            let is_break = |&byte: &u8| byte == b'\n';
            let last_break = before.iter().take(bytes.len().saturating_sub(1)).rposition(is_break);
            let start = last_break.map_or(0, |at| at + 1);
            let end = after.iter().position(is_break).map_or(bytes.len(), |at| bytes.len() - after.len() + at + 1);
            let line = bytes[..start].iter().filter(|byte| is_break(byte)).count() + 1;
            let marked = AnnotationKind::Primary.span(range.start - start..range.end - start);
            let snippet = Snippet::source(&source.text[start..end]).line_start(line);
            group = group.element(snippet.path(&source.name).annotation(marked));
        }
        if inputs.len() > 1 {
            group = group.element(Level::NOTE.message(format!("in {}", inputs.join(", "))));
        }
        let group = group.elements(self.notes.iter().map(|note| Level::NOTE.message(note)));
        let group = group.elements(self.hints.iter().map(|hint| Level::HELP.message(hint)));
        f.write_str(&Renderer::plain().render(&[group]))
    }
}

/// Why a call failed: one or more [`Diagnostic`]s.
#[derive(Clone)]
pub struct Error {
    diagnostics: Vec<Diagnostic>,
}

impl Error {
    /// Nobody reads more, and a wrong file can have a mistake on each of a million lines.
    pub(crate) const MOST_TOLD: usize = 200;

    pub(crate) fn new(message: impl Into<String>) -> Self {
        Diagnostic::error(message).into()
    }

    /// `Ok` if there are no `mistakes`. One that was met twice, as on both sides of a face, is told once.
    pub(crate) fn from_all(mistakes: Vec<Diagnostic>) -> Result<()> {
        let place = |d: &Diagnostic| d.span.as_ref().map(|span| (span.source.name.clone(), span.range.start));
        let (mut diagnostics, mut told) = (mistakes, HashSet::new());
        diagnostics.retain(|d| told.insert((d.message.clone(), place(d))));
        diagnostics.sort_by_cached_key(place);
        Self::in_order(diagnostics)
    }

    /// `Ok` if there are no `diagnostics`, and otherwise an error with them as they are.
    pub(crate) fn in_order(diagnostics: Vec<Diagnostic>) -> Result<()> {
        if diagnostics.is_empty() { Ok(()) } else { Err(Self { diagnostics }) }
    }

    /// Every value, or every mistake.
    pub(crate) fn gather<T>(results: impl IntoIterator<Item = Result<T>>) -> Result<Vec<T>> {
        let (mut values, mut mistakes) = (Vec::new(), Vec::new());
        for result in results {
            match result {
                Ok(value) => values.push(value),
                Err(error) => mistakes.extend(error.diagnostics),
            }
        }
        Self::from_all(mistakes).map(|()| values)
    }

    /// Points every diagnostic that has no place yet at `span`.
    pub(crate) fn or_at(self, span: &Span) -> Self {
        Self { diagnostics: self.diagnostics.into_iter().map(|d| d.or_at(span)).collect() }
    }

    /// The mistakes that were found, of which `Display` gives the first 200. Never empty.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self { diagnostics: vec![diagnostic] }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut texts: Vec<String> = self.diagnostics.iter().take(Self::MOST_TOLD).map(ToString::to_string).collect();
        let more = self.diagnostics.len() - texts.len();
        texts.extend((more > 0).then(|| format!("error: and {more} more")));
        f.write_str(&texts.join("\n\n"))
    }
}

// `main` prints a returned error with `Debug`, so make that the readable form too.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

/// "Did you mean" the nearest of the `known` names, or a list of them if none is near.
pub(crate) fn suggest<S: AsRef<str>>(name: &str, known: impl IntoIterator<Item = S>) -> String {
    /// Less alike than this, a guess misleads more often than it helps.
    const LEAST_LIKENESS: f64 = 0.55;
    const MOST_LISTED: usize = 24;
    /// The comparison is quadratic, and names differ long before this.
    const MOST_COMPARED: usize = 64;

    let known: Vec<S> = known.into_iter().collect();
    let fold = |text: &str| -> Vec<char> {
        let letters = text.chars().filter(|letter| !['_', '-', ' '].contains(letter));
        letters.flat_map(char::to_lowercase).take(MOST_COMPARED).collect()
    };
    let wanted = fold(name);
    let likeness = |other: Vec<char>| {
        1.0 - strsim::generic_damerau_levenshtein(&wanted, &other) as f64 / wanted.len().max(other.len()).max(1) as f64
    };
    let best = known.iter().rev().map(|own| (own, likeness(fold(own.as_ref())))).max_by(|a, b| a.1.total_cmp(&b.1));
    match best {
        None => "there are none".into(),
        Some((best, LEAST_LIKENESS..)) => format!("did you mean `{}`?", best.as_ref()),
        Some(_) => {
            let listed: Vec<_> = known.iter().take(MOST_LISTED).map(|k| format!("`{}`", k.as_ref())).collect();
            let more = if known.len() > MOST_LISTED { " and more" } else { "" };
            format!("choose from {}{more}", listed.join(", "))
        }
    }
}
