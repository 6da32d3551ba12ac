//! Typed reading of the tree. A reader that meets a mistake notes it and gives `None`, so that one run finds them all.

use std::cell::RefCell;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use glam::Vec3;
use indexmap::IndexMap;

use super::table::Table;
use super::tree::{Node, Value};
use super::{Name, Placed};
use crate::diag::{Diagnostic, Error, Span, suggest};
use crate::files;

pub(super) type Mistakes = RefCell<Vec<Diagnostic>>;

/// No length, angle or gain of a face is larger, and products of such numbers stay finite.
const LARGEST: f64 = 1e7;

/// In eye spacings, this is further than across any head. A greater length was meant in another unit.
const LONGEST: f32 = 10.0;

/// As many as a model may have morph targets.
const MOST_NAMES: usize = 2048;

/// A value, and the key that it stands under.
#[derive(Clone, Copy)]
pub(super) struct Item<'a> {
    pub key: &'a str,
    pub node: &'a Node,
    pub mistakes: &'a Mistakes,
}

impl<'a> Item<'a> {
    pub fn span(self) -> &'a Span {
        &self.node.span
    }

    pub fn value(self) -> &'a Value {
        &self.node.value
    }

    pub fn key_name(self) -> Name {
        Placed { value: self.key.into(), span: self.node.key_span.clone() }
    }

    pub fn placed<T>(self, value: T) -> Placed<T> {
        Placed { value, span: self.span().clone() }
    }

    pub fn note<T>(self, mistake: Diagnostic) -> Option<T> {
        self.mistakes.borrow_mut().push(mistake.or_at(self.span()));
        None
    }

    pub fn fail<T>(self, cause: impl Into<String>, hint: impl Into<String>) -> Option<T> {
        self.note(Diagnostic::error(cause).help(hint))
    }

    /// "`key` must be `wanted`", with an `example` of the value.
    pub fn expected<T>(self, wanted: &str, example: &str) -> Option<T> {
        let (key, kind) = (self.key, self.value().kind());
        let each = if self.node.span.range == self.node.key_span.range { "each entry of " } else { "" };
        self.fail(format!("{each}`{key}` must be {wanted}, not {kind}"), format!("for example: {example}"))
    }

    pub fn text(self) -> Option<&'a str> {
        match self.value() {
            Value::Text(text) => Some(text),
            _ => self.expected("text", "\"in quotes\""),
        }
    }

    pub fn name(self) -> Option<Name> {
        self.text().map(|text| self.placed(text.into()))
    }

    /// One name, or a list of them.
    pub fn names(self) -> Vec<Name> {
        self.one_or_many().into_iter().filter_map(Self::name).collect()
    }

    /// Notes a list or a table with nothing in it, where that could only do nothing.
    pub fn not_empty(self) -> Option<Self> {
        let is_empty = match self.value() {
            Value::List(items) => items.is_empty(),
            Value::Table(entries) => entries.values().all(|node| node.takes_away),
            _ => false,
        };
        if is_empty { self.fail(format!("`{}` is empty", self.key), "name at least one") } else { Some(self) }
    }

    /// A path, relative to the file that it is written in.
    pub fn path(self) -> Option<Placed<PathBuf>> {
        self.text().map(|text| self.placed(files::resolve(&self.span().source.folder, text)))
    }

    pub fn flag(self) -> Option<bool> {
        match self.value() {
            Value::Flag(flag) => Some(*flag),
            _ => self.expected("true or false", "true"),
        }
    }

    pub fn number(self) -> Option<f32> {
        self.precise().map(|number| number as f32)
    }

    fn precise(self) -> Option<f64> {
        if let Value::Text(text) = self.value()
            && let Some((whole, rest)) = text.trim().trim_start_matches('-').split_once(',')
            && (self.value().is_number() && whole != "0" && rest.len() == 3)
        {
            let cause = format!("the comma in `{text}` could mark decimals or thousands");
            return self.fail(cause, "write the number without quotes, and with a point for decimals");
        }
        match self.value().number() {
            Some(number) if number.abs() <= LARGEST => Some(number),
            Some(_) => self.fail(
                format!("`{}` cannot be {}", self.key, &self.span().source.text[self.span().range.clone()]),
                format!("give a finite number, no larger than {LARGEST}"),
            ),
            None => self.expected("a number", "0.5"),
        }
    }

    pub fn within(self, range: RangeInclusive<f32>) -> Option<f32> {
        let number = self.number()?;
        if range.contains(&number) {
            return Some(number);
        }
        let hint = format!("give a number from {} to {}", range.start(), range.end());
        self.fail(format!("`{}` cannot be {number}", self.key), hint)
    }

    pub fn positive(self) -> Option<f32> {
        match self.number()? {
            number if number >= f32::EPSILON => Some(number),
            number => self.fail(format!("`{}` cannot be {number}", self.key), "give a number greater than 0"),
        }
    }

    pub fn count(self) -> Option<usize> {
        match self.precise()? {
            number if number >= 0.0 && number.fract() == 0.0 => Some(number as usize),
            number => self.fail(format!("`{}` cannot be {number}", self.key), "give a whole number, from 0 up"),
        }
    }

    pub fn list(self) -> Option<Vec<Self>> {
        match self.value() {
            Value::List(_) => Some(self.one_or_many()),
            _ => self.expected("a list", "[ ... ]"),
        }
    }

    pub fn one_or_many(self) -> Vec<Self> {
        match self.value() {
            Value::List(items) => items.iter().map(|node| Self { node, ..self }).collect(),
            _ => vec![self],
        }
    }

    /// A list of exactly `N` items, each read by `read`.
    pub fn array<T, const N: usize>(self, example: &str, read: impl Fn(Self) -> Option<T>) -> Option<[T; N]> {
        let Value::List(items) = self.value() else { return self.expected(&format!("a list of {N}"), example) };
        if items.len() != N {
            let cause = format!("`{}` must be a list of {N}, not of {}", self.key, items.len());
            return self.fail(cause, format!("for example: {example}"));
        }
        all(self.one_or_many().into_iter().map(read))?.try_into().ok()
    }

    pub fn vector(self) -> Option<Vec3> {
        self.array("[0, 0.1, -0.05]", Self::number).map(Vec3::from_array)
    }

    /// In eye spacings, or in a shape's measure.
    pub fn length(self) -> Option<f32> {
        match self.number()? {
            length if length.abs() <= LONGEST => Some(length),
            length => self.fail(
                format!("`{}` cannot be {length}, which is further than across the head", self.key),
                "lengths are in eye spacings: 0.1 is about 6 mm",
            ),
        }
    }

    pub fn lengths(self) -> Option<Vec3> {
        self.array("[0, 0.1, -0.05]", Self::length).map(Vec3::from_array)
    }

    /// One of some words.
    pub fn choice<T: Copy>(self, choices: &[(&str, T)]) -> Option<T> {
        let text = self.text()?;
        match choices.iter().find(|(word, _)| word.eq_ignore_ascii_case(text)) {
            Some(&(_, choice)) => Some(choice),
            None => self.fail(format!("`{}` cannot be `{text}`", self.key), suggest(text, choices.iter().map(|c| c.0))),
        }
    }

    /// The entries of a table whose keys are the user's own names. `false` takes away one that a preset gave.
    pub fn named(self) -> Vec<Self> {
        let Value::Table(entries) = self.value() else {
            return self.expected("a table", "{ name = ... }").unwrap_or_default();
        };
        if entries.len() > MOST_NAMES {
            let cause = format!("`{}` has {} entries, and the limit is {MOST_NAMES}", self.key, entries.len());
            return self.fail(cause, "no face needs that many").unwrap_or_default();
        }
        let (taken, kept): (Vec<Self>, Vec<Self>) =
            entries.iter().map(|(key, node)| Self { key, node, ..self }).partition(|item| item.node.is_false());
        for item in taken.iter().filter(|item| !item.node.takes_away).take(Error::MOST_TOLD) {
            let cause = format!("no preset has `{}` in `{}`, so it cannot be taken away", item.key, self.key);
            let hint = suggest(item.key, kept.iter().map(|item| item.key));
            item.note::<()>(Diagnostic::error(cause).at(&item.node.key_span).help(hint));
        }
        let is_named = |item: &Self| {
            let mistake = || Diagnostic::error("a name cannot be empty").at(&item.node.key_span).help("give it one");
            !item.key.is_empty() || item.note::<()>(mistake()).is_some()
        };
        kept.into_iter().filter(is_named).collect()
    }

    /// A table with no other keys than `keys`.
    pub fn table(self, keys: &[&str]) -> Option<Table<'a>> {
        let Value::Table(entries) = self.value() else {
            return self.expected("a table", &format!("{{ {} = ... }}", keys.first().unwrap_or(&"key")));
        };
        for (key, node) in entries.iter().filter(|(key, _)| !keys.contains(&key.as_str())).take(Error::MOST_TOLD) {
            let within = if self.key.is_empty() { String::new() } else { format!(" in `{}`", self.key) };
            let mistake = Diagnostic::error(format!("unknown key `{key}`{within}"));
            self.note::<()>(mistake.at(&node.key_span).help(suggest(key, keys)));
        }
        Some(Table { item: self, entries })
    }

    /// Names with a weight each: `"a"`, `["a", "b"]` or `{ a = 1, b = 0.5 }`.
    pub fn weighted_names(self) -> Vec<(Name, f32)> {
        let weighted = |(name, item): (Name, Self)| Some((name, item.within(-100.0..=100.0)?));
        match self.not_empty().map(Self::value) {
            None => Vec::new(),
            Some(Value::Table(_)) => self.flattened().into_iter().filter_map(weighted).collect(),
            Some(_) => self.names().into_iter().map(|name| (name, 1.0)).collect(),
        }
    }

    /// As [`Item::named`], but a dotted name that was written without quotes, and so became a table, is put together.
    pub fn flattened(self) -> Vec<(Name, Self)> {
        let mut flat = Vec::new();
        for item in self.named() {
            if matches!(item.value(), Value::Table(_)) {
                let inner = item.flattened().into_iter();
                flat.extend(inner.map(|(name, leaf)| (Placed { value: format!("{}.{name}", item.key), ..name }, leaf)));
            } else {
                flat.push((item.key_name(), item));
            }
        }
        // One layer may write a name in quotes and the next without.
        flat.sort_by_key(|(_, item)| item.node.layer);
        let latest: IndexMap<String, _> = flat.into_iter().map(|entry| (entry.0.value.clone(), entry)).collect();
        latest.into_values().collect()
    }
}

/// Every value, or `None` if any is missing. Unlike `collect`, it reads on past the first mistake.
pub(super) fn all<T>(values: impl Iterator<Item = Option<T>>) -> Option<Vec<T>> {
    let values: Vec<Option<T>> = values.collect();
    values.into_iter().collect()
}
