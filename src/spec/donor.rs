//! `donor`: the model that a rig takes shapes from, and which of its shapes a shape or corrective is.

use std::path::PathBuf;
use std::sync::Arc;

use super::layers::Layers;
use super::read::Item;
use super::table::Table;
use super::tree::{Node, Value};
use super::{Name, Placed, RECIPE_KEYS, Region, Regions, Spec, Step};
use crate::diag::{Diagnostic, Result, Source};

/// What a shape takes from the donor, and what the donor's layer and those above it say of that.
/// Pieces that it does not cover keep the recipe, gain and mask of the layers below.
#[derive(Debug)]
pub(crate) struct Donated {
    pub gifts: Vec<Gift>,
    pub then: Vec<Placed<Step>>,
    pub gain: f32,
    pub mask: Vec<Region>,
    /// Whether the recipes of the in-betweens are meant for the donor's shape, and not for the one that it replaces.
    pub keeps_in_betweens: bool,
}

#[derive(Debug)]
pub(crate) struct Gift {
    /// The pieces that it is for, if not the whole.
    pub pieces: Option<Name>,
    /// The donor's shapes, which together are the whole pose, as a sculpt is.
    pub shapes: Vec<(Name, f32)>,
}

impl Donated {
    /// `None` also where a later layer gives another recipe.
    pub(super) fn read(table: Table<'_>, regions: &Regions) -> Option<Self> {
        let item = table.get("donor")?;
        let since = |key: &str, layer: usize| table.get(key).filter(|other| other.node.layer >= layer);
        if RECIPE_KEYS[..4].iter().chain(&["keys"]).any(|key| since(key, item.node.layer + 1).is_some()) {
            return None;
        }
        let current = |key: &str| since(key, item.node.layer);
        let by_pieces =
            item.node.entries().any(|(_, node)| !(node.value.is_number() || matches!(node.value, Value::Flag(_))));
        let gift = |pieces: Option<Name>, item: Item<'_>| Gift { pieces, shapes: item.weighted_names() };
        let then = current("then").and_then(Item::list).unwrap_or_default().into_iter();
        Some(Self {
            gifts: match by_pieces {
                true => item.named().into_iter().map(|piece| gift(Some(piece.key_name()), piece)).collect(),
                false => vec![gift(None, item)],
            },
            then: then.filter(|step| step.node.layer >= item.node.layer).filter_map(Step::read).collect(),
            gain: current("gain").and_then(|gain| gain.within(-100.0..=100.0)).unwrap_or(1.0),
            mask: current("mask").map(|_| regions.mask(table, "mask")).unwrap_or_default(),
            keeps_in_betweens: current("in_betweens").is_some(),
        })
    }
}

/// The layers that a rig was read from, kept so that one can be slid in for the donor.
#[derive(Debug, Default)]
pub(super) struct Stack {
    pub nodes: Vec<Node>,
    /// Those that were found in reading the layers.
    mistakes: Vec<Diagnostic>,
}

impl Stack {
    pub(super) fn of(layers: &Layers) -> Self {
        Self { nodes: layers.nodes.clone(), mistakes: layers.mistakes.borrow().clone() }
    }
}

impl Spec {
    /// The donor lies over the presets, and under the file that names it and the rig's own.
    fn donor_level(&self) -> usize {
        let nodes = &self.stack.nodes;
        let over_built_in =
            nodes.iter().rposition(|node| node.span.source.name.starts_with('<')).map_or(0, |last| last + 1);
        let named = nodes.iter().rposition(|node| node.at(&["donor"]).is_some());
        named.unwrap_or(nodes.len() - usize::from(self.own.is_some())).max(over_built_in)
    }

    /// The same rig with `text` as the donor's layer.
    pub fn with_donor_layer(&self, text: String) -> Result<Self> {
        let layer = Node::parse(&Arc::new(Source { name: "<donor>".into(), folder: PathBuf::new(), text }))?;
        let mut layers = Layers::default();
        (layers.nodes, layers.files) = (self.stack.nodes.clone(), self.files.clone());
        layers.mistakes.replace(self.stack.mistakes.clone());
        layers.nodes.insert(self.donor_level(), layer);
        for (index, node) in layers.nodes.iter_mut().enumerate() {
            node.set_layer(index, node.in_library);
        }
        Ok(Self { own: self.own.clone(), ..Self::from_layers(layers) })
    }

    /// Whether a layer over the donor's has a value at `keys`.
    pub fn says(&self, keys: &[&str]) -> bool {
        self.stack.nodes[self.donor_level()..].iter().any(|node| node.at(keys).is_some())
    }

    /// What each shape and corrective takes from the donor.
    pub fn donated(&self) -> impl Iterator<Item = &Donated> {
        let finishes = self.shapes.iter().map(|s| &s.finish).chain(self.correctives.iter().map(|c| &c.finish));
        finishes.filter_map(|finish| finish.donated.as_ref())
    }
}
