//! TOML as a tree in which every key and value remembers where it was written, and layers of such trees.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use indexmap::IndexMap;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::diag::{Diagnostic, Error, Result, Source, Span};
use crate::files;

/// The parser limits brackets and dotted keys, but not the two together, which could overflow the stack.
const MOST_LEVELS: usize = 32;

#[derive(Clone, Debug)]
pub(super) struct Node {
    pub value: Value,
    pub span: Span,
    /// Where its key was written. For an item of a list, the item itself.
    pub key_span: Span,
    /// Later layers have higher numbers.
    pub layer: usize,
    /// It is a `false` that lies over something, and so takes that away.
    pub takes_away: bool,
    /// Its layer is a library.
    pub in_library: bool,
}

#[derive(Clone, Debug)]
pub(super) enum Value {
    Text(String),
    Number(f64),
    Flag(bool),
    Date,
    List(Vec<Node>),
    Table(IndexMap<String, Node>),
}

impl Node {
    pub fn parse(source: &Arc<Source>) -> Result<Self> {
        let span = |range| Span { source: source.clone(), range };
        let (table, errors) = DeTable::parse_recoverable(&source.text);
        let (mut mistakes, mut lines) = (Vec::new(), HashSet::new());
        for error in errors.iter().take(Error::MOST_TOLD) {
            let mistake = Diagnostic::error(format!("this is not valid TOML: {}", error.message()))
                .at(&span(error.span().unwrap_or(0..0)))
                .help("text goes in quotes, a key is given once, and every `[` and `{` is closed");
            // The parser's second complaint about a line is an echo of its first.
            if lines.insert(mistake.location().map(|(_, line, _)| line)) {
                mistakes.push(mistake);
            }
        }
        let root = Spanned::new(0..0, DeValue::Table(table.into_inner()));
        mistakes.extend(too_deep(&root, MOST_LEVELS).map(|range| {
            let mistake = Diagnostic::error(format!("this is nested more than {MOST_LEVELS} deep"));
            mistake.at(&span(range)).help("no key of a rig needs that many")
        }));
        Error::from_all(mistakes)?;
        Ok(Self::convert(&root, span(0..0), source))
    }

    fn convert(spanned: &Spanned<DeValue<'_>>, key_span: Span, source: &Arc<Source>) -> Self {
        let span = |range| Span { source: source.clone(), range };
        let value = match spanned.get_ref() {
            DeValue::String(text) if text.eq_ignore_ascii_case("false") => Value::Flag(false),
            DeValue::String(text) if text.eq_ignore_ascii_case("true") => Value::Flag(true),
            DeValue::String(text) => Value::Text(text.to_string()),
            DeValue::Integer(n) => {
                Value::Number(i128::from_str_radix(n.as_str(), n.radix()).map_or(f64::INFINITY, |n| n as f64))
            }
            DeValue::Float(n) => Value::Number(n.as_str().parse().unwrap_or(f64::NAN)),
            DeValue::Boolean(flag) => Value::Flag(*flag),
            DeValue::Datetime(_) => Value::Date,
            DeValue::Array(items) => {
                Value::List(items.iter().map(|item| Self::convert(item, span(item.span()), source)).collect())
            }
            DeValue::Table(table) => {
                let mut entries: Vec<_> = table.iter().collect();
                entries.sort_by_key(|(key, _)| key.span().start);
                let entries = entries.into_iter();
                Value::Table(
                    entries.map(|(k, v)| (k.get_ref().to_string(), Self::convert(v, span(k.span()), source))).collect(),
                )
            }
        };
        Self { value, span: span(spanned.span()), key_span, layer: 0, takes_away: false, in_library: false }
    }

    pub fn set_layer(&mut self, layer: usize, in_library: bool) {
        (self.layer, self.in_library) = (layer, in_library);
        match &mut self.value {
            Value::List(items) => items.iter_mut().for_each(|item| item.set_layer(layer, in_library)),
            Value::Table(entries) => entries.values_mut().for_each(|entry| entry.set_layer(layer, in_library)),
            _ => {}
        }
    }

    /// Lays `top` over this: tables merge key by key, lists of `then` steps add up, and anything else is replaced.
    pub fn cover_with(&mut self, top: Self) {
        self.takes_away = top.is_false();
        match (&mut self.value, top.value) {
            (Value::Table(below), Value::Table(above)) => {
                for (key, mut node) in above {
                    if let ("then", Some(Value::List(earlier)), Value::List(later)) =
                        (key.as_str(), below.get(&key).map(|old| &old.value), &mut node.value)
                    {
                        later.splice(0..0, earlier.iter().cloned());
                    }
                    match below.get_mut(&key) {
                        Some(old) => old.cover_with(node),
                        None => drop(below.insert(key, node)),
                    }
                }
            }
            (below, above) => *below = above,
        }
        (self.span, self.key_span, self.layer, self.in_library) = (top.span, top.key_span, top.layer, top.in_library);
    }

    pub fn is_false(&self) -> bool {
        matches!(self.value, Value::Flag(false))
    }

    /// None, unless it is a table.
    pub fn entries(&self) -> impl Iterator<Item = (&String, &Self)> {
        let table = if let Value::Table(entries) = &self.value { Some(entries) } else { None };
        table.into_iter().flatten()
    }

    /// The items of a list, where one value may stand for a list of one.
    pub fn items(&self) -> &[Self] {
        if let Value::List(items) = &self.value { items } else { std::slice::from_ref(self) }
    }

    /// The value that some keys lead to, from table to table.
    pub fn at(&self, keys: &[&str]) -> Option<&Self> {
        keys.iter()
            .try_fold(self, |node, key| if let Value::Table(table) = &node.value { table.get(*key) } else { None })
    }

    pub fn at_mut(&mut self, keys: &[&str]) -> Option<&mut Self> {
        keys.iter().try_fold(self, |node, key| node.entries_mut()?.get_mut(*key))
    }

    pub fn entries_mut(&mut self) -> Option<&mut IndexMap<String, Self>> {
        match &mut self.value {
            Value::Table(entries) => Some(entries),
            _ => None,
        }
    }
}

/// The place of a value that is more than `levels` down.
fn too_deep(value: &Spanned<DeValue<'_>>, levels: usize) -> Option<Range<usize>> {
    let Some(levels) = levels.checked_sub(1) else { return Some(value.span()) };
    match value.get_ref() {
        DeValue::Array(items) => items.iter().find_map(|item| too_deep(item, levels)),
        DeValue::Table(table) => table.values().find_map(|entry| too_deep(entry, levels)),
        _ => None,
    }
}

impl Value {
    /// A script or a spreadsheet may have put it in quotes.
    pub fn number(&self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Text(text) => files::number(text),
            _ => None,
        }
    }

    pub fn is_number(&self) -> bool {
        self.number().is_some()
    }

    pub fn kind(&self) -> &'static str {
        match self {
            Self::Text(_) => "text",
            Self::Number(_) => "a number",
            Self::Flag(_) => "true or false",
            Self::Date => "a date",
            Self::List(_) => "a list",
            Self::Table(_) => "a table",
        }
    }
}
