//! More findings than the screen has room for: the first of each rule and severity, and as many others as fit, in brief.

use super::text::{Named, WIDTH, headline, wrapped};
use super::words::{self, count};
use crate::rig::unsided;

/// More lines than this of one rule and severity are a wall that hides the next.
const MOST_BRIEF: usize = 6;
const ALSO: &str = "   = also: ";
/// What the end of a line needs for "; and 1234 more".
const ROOM_FOR_MORE: usize = 15;

/// There are at most `room` lines, unless that is too few to give each group one.
pub(super) fn lines(groups: &[Vec<Named>], room: usize) -> Vec<String> {
    /// A blank line, the two that say what is left out, and another blank.
    const FOOT: usize = 4;

    let mut blocks: Vec<Block> = groups.iter().map(|group| Block::new(group)).collect();
    let mut room = room.saturating_sub(FOOT + blocks.len());
    // Each takes one more line in turn, for as long as any has a use for one.
    loop {
        let before = room;
        for block in
            blocks.iter_mut().filter(|block| block.shown < block.head.len() + block.others.len().min(MOST_BRIEF))
        {
            block.shown += room.min(1);
            room = room.saturating_sub(1);
        }
        if room == before {
            break;
        }
    }
    let (all, told): (usize, usize) = (groups.iter().map(Vec::len).sum(), blocks.iter().map(Block::told).sum());
    let left = match all - told {
        0 => format!("These are all {}", count(all, "finding")),
        left => format!("{left} of {} are left out", count(all, "finding")),
    };
    let foot = [
        String::new(),
        format!("{left}. `--all` lists each in full, and `--report FILE.html` draws them."),
        "`rigsmith explain RULE` says what a rule means and how to cure it.".into(),
        String::new(),
    ];
    blocks.iter().flat_map(Block::lines).chain(foot).collect()
}

/// The findings of one rule and severity.
struct Block {
    /// The first, in full.
    head: Vec<String>,
    /// The others, some to a line.
    others: Vec<Vec<String>>,
    /// How many lines of the two it has been given.
    shown: usize,
}

impl Block {
    fn new(group: &[Named]) -> Self {
        let (first, input) = group[0];
        let details = words::details(first).into_iter().map(|(label, text)| match label {
            "take" => format!("in {} of the take", count(first.frames.len(), "frame")),
            _ => format!("{label}: {text}"),
        });
        let details: Vec<String> = details.chain(input.map(|name| format!("in {name}"))).collect();
        let details = (!details.is_empty()).then(|| format!("   = {}", details.join("; ")));
        let head = [headline(first)].into_iter().chain(details).flat_map(|text| wrapped(&text)).collect();

        let (mut others, room): (Vec<Vec<String>>, _) = (Vec::new(), WIDTH - ALSO.len() - ROOM_FOR_MORE);
        for brief in group[1..].iter().map(|&named| clipped(&brief(named), room)) {
            match others.last_mut() {
                Some(line) if line.join("; ").chars().count() + 2 + brief.chars().count() <= room => line.push(brief),
                _ => others.push(vec![brief]),
            }
        }
        Self { head, others, shown: 1 }
    }

    fn shown_others(&self) -> &[Vec<String>] {
        &self.others[..self.shown.saturating_sub(self.head.len())]
    }

    fn told(&self) -> usize {
        1 + self.shown_others().iter().map(Vec::len).sum::<usize>()
    }

    fn lines(&self) -> Vec<String> {
        let others = self.shown_others().iter().map(|line| format!("{ALSO}{}", line.join("; ")));
        let mut lines: Vec<String> = self.head.iter().take(self.shown).cloned().chain(others).collect();
        let left = 1 + self.others.iter().map(Vec::len).sum::<usize>() - self.told();
        if let Some(last) = lines.last_mut().filter(|_| left > 0) {
            *last = format!("{}; and {left} more", clipped(last, WIDTH - ROOM_FOR_MORE));
        }
        lines
    }
}

/// A finding beside another of its rule: how large it is, and what brings it about.
fn brief((finding, input): Named) -> String {
    let setting = |(name, value): (&str, f32)| if value == 1.0 { name.into() } else { format!("{name}={value}") };
    let mut pose: Vec<(&str, f32)> = finding.pose().collect();
    // Both sides of a control go by the name that they share, unless they pull against each other as `jawLeft` may.
    pose.dedup_by(|right, left| {
        let is_twin = right.1 == left.1 && unsided(right.0) == unsided(left.0) && !left.0.ends_with("Left");
        left.0 = if is_twin { unsided(left.0) } else { left.0 };
        is_twin
    });
    let pose: Vec<String> = pose.into_iter().map(setting).collect();
    let text = match pose.is_empty() || finding.unit.is_empty() {
        true => finding.message.clone(),
        false => {
            let digits = if finding.value < 1.0 { 2 } else { 1 };
            let amount = words::amount(format!("{:.digits$}", finding.value), finding.unit);
            format!("{amount} in {}", pose.join(" + "))
        }
    };
    input.map_or(text.clone(), |name| format!("{text} ({name})"))
}

pub(super) fn clipped(text: &str, room: usize) -> String {
    if text.chars().count() <= room { text.into() } else { text.chars().take(room - 3).chain("...".chars()).collect() }
}
