//! Reading the keys of a table: those that it needs, and those that rule each other out.

use indexmap::IndexMap;

use super::Name;
use super::read::Item;
use super::tree::Node;
use crate::diag::Diagnostic;

/// A table whose keys are known to be right.
#[derive(Clone, Copy)]
pub(super) struct Table<'a> {
    pub item: Item<'a>,
    pub entries: &'a IndexMap<String, Node>,
}

impl<'a> Table<'a> {
    /// The value of `key`, unless there is none or a later layer took it away.
    pub fn get(self, key: &str) -> Option<Item<'a>> {
        self.get_or_false(key).filter(|item| !item.node.takes_away)
    }

    /// For a key whose `false` means more than its absence.
    pub fn get_or_false(self, key: &str) -> Option<Item<'a>> {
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

    /// Notes each of `keys` that is written with or over `chosen`, beside which it would do nothing.
    pub fn refuse_beside(self, chosen: Item<'_>, keys: &[&str], hint: &str) {
        for item in keys.iter().filter_map(|key| self.get(key)).filter(|item| item.node.layer >= chosen.node.layer) {
            let mistake = Diagnostic::error(format!("`{}` does nothing beside `{}`", item.key, chosen.key));
            item.note::<()>(mistake.at(&item.node.key_span).help(hint));
        }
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
