//! `[check]`: the blink, the waivers, and what the rig says of each rule.

use std::sync::Arc;

use super::read::Item;
use super::tree::{Node, Value};
use super::{Name, Placed, Spec};
use crate::diag::{Diagnostic, Source};
use crate::rig::{RuleSettings, Severity, Waiver};

const SEVERITIES: [(&str, Severity); 3] =
    [("off", Severity::Off), ("warning", Severity::Warning), ("error", Severity::Error)];

#[derive(Debug, Default)]
pub(crate) struct CheckSpec {
    /// The control that must shut the eyes. `Some(None)` says that there is none.
    pub blink: Option<Option<Name>>,
    pub allow: Vec<WaiverSpec>,
    pub rules: Vec<RuleSpec>,
    /// Whether any layer has the table.
    pub is_stated: bool,
}

#[derive(Debug)]
pub(crate) struct WaiverSpec {
    pub rule: Name,
    pub with: Vec<Name>,
    site: Option<String>,
    why: String,
    pub optional: bool,
}

#[derive(Debug)]
pub(crate) struct RuleSpec {
    pub name: Name,
    pub limit: Option<Placed<f32>>,
    severity: Option<Severity>,
}

impl CheckSpec {
    pub(super) fn read(item: Item<'_>) -> Option<Self> {
        let table = item.table(&["allow", "blink", "rules"])?;
        Some(Self {
            blink: table.get_or_false("blink").map(|item| if item.node.is_false() { None } else { item.name() }),
            allow: table.many("allow").into_iter().filter_map(WaiverSpec::read).collect(),
            rules: table.read("rules", RuleSpec::read_all).unwrap_or_default(),
            is_stated: true,
        })
    }
}

impl WaiverSpec {
    fn read(item: Item<'_>) -> Option<Self> {
        let table = item.table(&["rule", "with", "site", "why", "optional"])?;
        let rule = table.need("rule", "\"lips-cross\"").and_then(Item::name);
        let why = table.need("why", "\"fangs\"").and_then(Item::text);
        let (with, site) = (table.names("with"), table.read("site", Item::text).map(String::from));
        let optional = table.read("optional", Item::flag).unwrap_or(false);
        Some(Self { rule: rule?, with, site, why: why?.into(), optional })
    }

    pub fn waiver(&self) -> Waiver {
        let (rule, with) = (self.rule.to_string(), self.with.iter().map(Name::to_string).collect());
        Waiver { rule, with, site: self.site.clone(), why: self.why.clone(), optional: self.optional }
    }
}

impl RuleSpec {
    fn read_all(rules: Item<'_>) -> Option<Vec<Self>> {
        let Value::Table(entries) = rules.value() else { return rules.expected("a table", "{ lips-cross = \"off\" }") };
        let stated = entries.iter().filter(|(_, node)| !node.takes_away);
        Some(stated.filter_map(|(key, node)| Self::read(Item { key, node, ..rules })).collect())
    }

    fn read(item: Item<'_>) -> Option<Self> {
        if !matches!(item.value(), Value::Table(_)) {
            let mistake = Diagnostic::error(format!("`{}` must be a severity, a limit or a table of both", item.key));
            return item.note(mistake.help("for example: \"off\", or 0.5, or { limit = 0.5, severity = \"error\" }"));
        }
        let table = item.table(&["limit", "severity"])?;
        let limit = table.read("limit", |limit| match limit.number()? {
            number if number < 0.0 => limit.fail(format!("`limit` cannot be {number}"), "give a number from 0 up"),
            number => Some(limit.placed(number)),
        });
        Some(Self { name: item.key_name(), limit, severity: table.read("severity", |item| item.choice(&SEVERITIES)) })
    }

    /// These settings, over those `below`.
    pub fn over(&self, below: RuleSettings) -> RuleSettings {
        let limit = self.limit.as_deref().copied();
        RuleSettings { limit: limit.or(below.limit), severity: self.severity.or(below.severity) }
    }
}

/// Rewrites `pop = "error"` and `pop = 0.5` as tables, so that one layer can give a rule's severity and another its limit.
pub(super) fn spell_out_rules(root: &mut Node) {
    let rules = root.at_mut(&["check", "rules"]).and_then(Node::entries_mut);
    for node in rules.into_iter().flat_map(|entries| entries.values_mut()) {
        let key = match node.value {
            _ if node.value.is_number() => "limit",
            Value::Text(_) => "severity",
            _ => continue,
        };
        node.value = Value::Table([(key.to_owned(), node.clone())].into());
    }
}

impl Spec {
    /// The text of the rig's own file, if it has one.
    pub fn own_source(&self) -> Option<&Arc<Source>> {
        self.stack.nodes.iter().map(|node| &node.span).find(|span| self.is_own(span)).map(|span| &span.source)
    }
}
