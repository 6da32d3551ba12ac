//! Libraries: layers whose shapes and correctives stay out of a rig until it uses them.
//!
//! This works on the tree, before anything is read, so that a spare entry can neither cost anything nor get in the way
//! of a rig that has its own use for the name.

use indexmap::{IndexMap, IndexSet};

use super::tree::{Node, Value};

/// The keys that start a recipe. Of these, the latest layer's holds.
const STARTS: [&str; 5] = ["steps", "sculpt", "mix", "mirror", "keys"];

/// What the libraries hold that no layer has taken up so far.
#[derive(Default)]
pub(super) struct Shelf {
    shapes: IndexSet<String>,
    correctives: IndexSet<String>,
    /// The libraries' shapes that no control has named. Some of them are in use as ingredients.
    undriven: IndexSet<String>,
}

impl Shelf {
    /// Lays `top` over `tree`.
    pub fn lay(&mut self, tree: &mut Node, top: Node) {
        let is_library = top.in_library;
        for (section, spare) in [("shapes", &mut self.shapes), ("correctives", &mut self.correctives)] {
            for (name, entry) in entries(&top, section) {
                if is_library {
                    spare.extend(tree.at(&[section, name]).is_none().then(|| name.clone()));
                } else if spare.shift_remove(name) && STARTS.iter().any(|key| entry.at(&[key]).is_some()) {
                    // A recipe of the rig's own owes nothing to a spare one of the same name.
                    entries_mut(tree, section).map(|entries| entries.shift_remove(name));
                    self.undriven.shift_remove(name);
                }
            }
        }
        if is_library {
            self.undriven.extend(self.shapes.iter().cloned());
        }
        let driven: Vec<String> = entries(&top, "controls").flat_map(|(_, control)| driven_by(control)).collect();
        tree.cover_with(top);
        for name in driven {
            if let Some(shape) = self.shape_named(tree, &name) {
                self.shapes.shift_remove(&shape);
                self.undriven.shift_remove(&shape);
            }
        }
        let waits = |name: &String| {
            let conditions = tree.at(&["correctives", name, "when", "all"]).map(names).unwrap_or_default();
            conditions.iter().any(|condition| self.is_undriven(tree, condition))
        };
        self.correctives = self.correctives.iter().filter(|name| waits(name)).cloned().collect();
    }

    /// Takes out of the finished tree whatever is still spare.
    pub fn clear(mut self, tree: &mut Node) {
        remove(tree, "correctives", &self.correctives);
        loop {
            let in_use = entries(tree, "shapes").filter(|(name, _)| !self.shapes.contains(*name));
            let wanted = in_use.chain(entries(tree, "correctives")).flat_map(|(_, entry)| ingredients(entry));
            let wanted: Vec<String> = wanted.filter_map(|name| self.shape_named(tree, &name)).collect();
            if wanted.iter().filter(|shape| self.shapes.shift_remove(*shape)).count() == 0 {
                break;
            }
        }
        self.drop_idle_exceptions(tree);
        remove(tree, "shapes", &self.shapes);
    }

    /// A library's `unless` lists whatever might fade a corrective, and only what this rig drives can.
    fn drop_idle_exceptions(&self, tree: &mut Node) {
        let lists =
            entries(tree, "correctives").filter_map(|(name, entry)| Some((name, entry.at(&["when", "unless"])?)));
        let is_idle = |item: &Node| {
            let mut shapes = names(item).into_iter().filter_map(|name| self.shape_named(tree, &name));
            item.in_library && shapes.any(|shape| self.undriven.contains(&shape))
        };
        let kept = |list: &Node| Value::List(list.items().iter().filter(|item| !is_idle(item)).cloned().collect());
        let kept: Vec<_> =
            lists.filter(|(_, list)| list.in_library).map(|(name, list)| (name.clone(), kept(list))).collect();
        for (name, value) in kept {
            if let Some(list) = tree.at_mut(&["correctives", &name, "when", "unless"]) {
                list.value = value;
            }
        }
    }

    fn is_undriven(&self, tree: &Node, name: &str) -> bool {
        self.shape_named(tree, name).is_some_and(|shape| self.undriven.contains(&shape))
    }

    /// The shape that `name` is, or is a piece of. One that is in use goes before a spare one.
    fn shape_named(&self, tree: &Node, name: &str) -> Option<String> {
        let is_named = |(shape, entry): &(&String, &Node)| {
            *shape == name || entry.at(&["split"]).is_some() && super::past_pieces(name, shape) == Some("")
        };
        let shapes = entries(tree, "shapes").filter(is_named).map(|(shape, _)| shape);
        shapes.min_by_key(|shape| (self.shapes.contains(*shape), *shape != name)).cloned()
    }
}

fn entries<'a>(tree: &'a Node, section: &str) -> impl Iterator<Item = (&'a String, &'a Node)> + use<'a> {
    tree.at(&[section]).into_iter().flat_map(Node::entries)
}

fn entries_mut<'a>(tree: &'a mut Node, section: &str) -> Option<&'a mut IndexMap<String, Node>> {
    tree.at_mut(&[section])?.entries_mut()
}

fn remove(tree: &mut Node, section: &str, names: &IndexSet<String>) {
    if let Some(entries) = entries_mut(tree, section) {
        entries.retain(|name, _| !names.contains(name));
    }
}

/// A name, a list of names, or a table of names and weights.
fn names(node: &Node) -> Vec<String> {
    match &node.value {
        Value::Text(name) => vec![name.clone()],
        Value::List(items) => items.iter().flat_map(names).collect(),
        _ => node.entries().filter(|(_, weight)| !weight.is_false()).map(|(name, _)| name.clone()).collect(),
    }
}

fn driven_by(control: &Node) -> Vec<String> {
    let two_way = ["plus", "minus"].map(|end| control.at(&["two_way", end]));
    let in_box = ["up", "down", "left", "right"].map(|end| control.at(&["box", end]));
    [control.at(&["slider"])].into_iter().chain(two_way).chain(in_box).flatten().flat_map(names).collect()
}

/// What a shape or a corrective is mixed or mirrored from, with its in-betweens and keys.
fn ingredients(entry: &Node) -> Vec<String> {
    let start = STARTS.into_iter().filter_map(|key| Some((key, entry.at(&[key]).filter(|node| !node.is_false())?)));
    let own = match start.max_by_key(|(_, node)| node.layer) {
        Some(("mix" | "mirror", node)) => names(node),
        Some(("keys", keys)) => keys.items().iter().flat_map(ingredients).collect(),
        _ => Vec::new(),
    };
    own.into_iter().chain(entry.at(&["in_betweens"]).into_iter().flat_map(Node::items).flat_map(ingredients)).collect()
}
