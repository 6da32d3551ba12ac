//! Orders things that depend on each other, and reports cycles.

use crate::diag::Diagnostic;
use crate::spec::Name;

/// `0..names.len()` in an order where each comes after those that it `needs`, and otherwise as it was.
///
/// A need is an index and the place where it was named. One that closes a cycle is a mistake, and is ignored.
pub(super) fn dependency_order(
    kind: &str,
    names: &[&str],
    needs: &[Vec<(usize, &Name)>],
    mistakes: &mut Vec<Diagnostic>,
) -> Vec<usize> {
    let (mut order, mut seen) = (Vec::new(), vec![false; names.len()]);
    for start in 0..names.len() {
        // Each entry is an item, and how many of its needs have been followed.
        let mut path = if seen[start] { Vec::new() } else { vec![(start, 0)] };
        while let Some((item, followed)) = path.pop() {
            seen[item] = true;
            let Some(&(needed, mention)) = needs[item].get(followed) else {
                order.push(item);
                continue;
            };
            path.push((item, followed + 1));
            if let Some(from) = path.iter().position(|&(earlier, _)| earlier == needed) {
                let cycle: Vec<&str> = path[from..].iter().map(|&(item, _)| names[item]).collect();
                let mistake = Diagnostic::error(format!("{kind} form a cycle: {} -> {}", cycle.join(" -> "), cycle[0]));
                mistakes.push(mistake.at(&mention.span).help("none of them can come first; take one link out"));
            } else if !seen[needed] {
                path.push((needed, 0));
            }
        }
    }
    order
}
