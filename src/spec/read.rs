//! Typed reading of the tree. A reader that meets a mistake notes it and gives `None`, so that one run finds them all.

use std::cell::RefCell;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use glam::Vec3;
use indexmap::IndexMap;

use super::tree::{Node, Value};
use super::{Name, Placed};
use crate::diag::{Diagnostic, Span, suggest};

pub(super) type Mistakes = RefCell<Vec<Diagnostic>>;

/// No length, angle or gain of a face is larger, and products of such numbers stay finite.
const LARGEST: f64 = 1e7;

/// A value, and the key that it stands under.
#[derive(Clone, Copy)]
pub(super) struct Item<'a> {
    pub key: &'a str,
    pub node: &'a Node,
    pub mistakes: &'a Mistakes,
}

/// A table whose keys are known to be right.
#[derive(Clone, Copy)]
pub(super) struct Table<'a> {
    pub item: Item<'a>,
    entries: &'a IndexMap<String, Node>,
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
        self.fail(format!("`{key}` must be {wanted}, not {kind}"), format!("for example: {example}"))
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

    /// A path, relative to the file that it is written in.
    pub fn path(self) -> Option<Placed<PathBuf>> {
        self.text().map(|text| self.placed(self.span().source.folder.join(text.replace('\\', "/"))))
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
        match *self.value() {
            Value::Number(number) if number.abs() <= LARGEST => Some(number),
            Value::Number(number) => self.fail(
                format!("`{}` cannot be {}", self.key, number.to_string().to_lowercase()),
                format!("give a finite number, no larger than {LARGEST}"),
            ),
            _ => self.expected("a number", "0.5"),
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

    /// One of some words.
    pub fn choice<T: Copy>(self, choices: &[(&str, T)]) -> Option<T> {
        let text = self.text()?;
        match choices.iter().find(|(word, _)| *word == text) {
            Some(&(_, choice)) => Some(choice),
            None => self.fail(format!("`{}` cannot be `{text}`", self.key), suggest(text, choices.iter().map(|c| c.0))),
        }
    }

    /// The entries of a table whose keys are the user's own names. `false` takes away one that a preset gave.
    pub fn named(self) -> Vec<Self> {
        let Value::Table(entries) = self.value() else {
            return self.expected("a table", "{ name = ... }").unwrap_or_default();
        };
        let kept = entries.iter().filter(|(_, node)| !matches!(node.value, Value::Flag(false)));
        kept.map(|(key, node)| Self { key, node, ..self }).collect()
    }

    /// A table with no other keys than `keys`.
    pub fn table(self, keys: &[&str]) -> Option<Table<'a>> {
        let Value::Table(entries) = self.value() else {
            return self.expected("a table", &format!("{{ {} = ... }}", keys.first().unwrap_or(&"key")));
        };
        for (key, node) in entries.iter().filter(|(key, _)| !keys.contains(&key.as_str())) {
            let within = if self.key.is_empty() { String::new() } else { format!(" in `{}`", self.key) };
            let mistake = Diagnostic::error(format!("unknown key `{key}`{within}"));
            self.note::<()>(mistake.at(&node.key_span).help(suggest(key, keys)));
        }
        Some(Table { item: self, entries })
    }

    /// Names with a weight each: `"a"`, `["a", "b"]` or `{ a = 1, b = 0.5 }`.
    pub fn weighted_names(self) -> Vec<(Name, f32)> {
        match self.value() {
            Value::Table(_) => self.flattened().into_iter().filter_map(|(n, item)| Some((n, item.number()?))).collect(),
            _ => self.names().into_iter().map(|name| (name, 1.0)).collect(),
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
        flat
    }
}

impl<'a> Table<'a> {
    pub fn get(self, key: &str) -> Option<Item<'a>> {
        self.entries.get_key_value(key).map(|(key, node)| Item { key, node, ..self.item })
    }

    /// What `read` makes of `key`, if it is there.
    pub fn read<T>(self, key: &str, read: impl FnOnce(Item<'a>) -> Option<T>) -> Option<T> {
        self.get(key).and_then(read)
    }

    pub fn need(self, key: &str, example: &str) -> Option<Item<'a>> {
        self.get(key).or_else(|| self.lacks(&format!("`{key}`"), &format!("{key} = {example}")))
    }

    pub fn lacks<T>(self, what: &str, example: &str) -> Option<T> {
        // A misspelt key has been reported already, and is the real mistake.
        let points_here = |d: &Diagnostic| self.entries.values().any(|node| d.is_at(&node.key_span));
        if self.item.mistakes.borrow().iter().any(points_here) {
            return None;
        }
        let mistake = Diagnostic::error(format!("`{}` needs {what}", self.item.key));
        self.item.note(mistake.at(&self.item.node.key_span).help(format!("for example: {example}")))
    }

    /// Of keys that rule each other out, the one from the latest layer, so a sculpt can replace a preset's steps.
    pub fn one_of(self, keys: &[&str]) -> Option<Item<'a>> {
        let present: Vec<Item<'a>> = keys.iter().filter_map(|key| self.get(key)).collect();
        let latest = present.iter().map(|item| item.node.layer).max()?;
        let mut rivals = present.into_iter().filter(|item| item.node.layer == latest);
        let first = rivals.next()?;
        if let Some(second) = rivals.next() {
            let cause = format!("`{}` has both `{}` and `{}`", self.item.key, first.key, second.key);
            second.note::<()>(Diagnostic::error(cause).at(&second.node.key_span).help("keep one of the two"));
        }
        Some(first)
    }

    /// The entries under `key`, whose keys are the user's own names.
    pub fn named(self, key: &str) -> Vec<Item<'a>> {
        self.get(key).map(Item::named).unwrap_or_default()
    }

    pub fn names(self, key: &str) -> Vec<Name> {
        self.get(key).map(Item::names).unwrap_or_default()
    }

    /// The items under `key`, where one may stand for a list of one.
    pub fn many(self, key: &str) -> Vec<Item<'a>> {
        self.get(key).map(Item::one_or_many).unwrap_or_default()
    }
}

/// Every value, or `None` if any is missing. Unlike `collect`, it reads on past the first mistake.
pub(super) fn all<T>(values: impl Iterator<Item = Option<T>>) -> Option<Vec<T>> {
    let values: Vec<Option<T>> = values.collect();
    values.into_iter().collect()
}
