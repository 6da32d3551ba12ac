//! The frames of a take that each rule fails, as a strip.

use maud::{Markup, html};

use super::{Part, findings};
use crate::report::words;

/// About a pixel each. A longer take has several frames in one.
const MOST_COLUMNS: usize = 1000;
const TICKS: usize = 4;

pub(super) fn section(part: &Part) -> Markup {
    let Some(take) = &part.report.take else { return html! {} };
    let columns = take.frames.clamp(1, MOST_COLUMNS);
    let strip = |indices: &[usize]| {
        let mut strip: Vec<Option<usize>> = vec![None; columns];
        // The first finding is the one to look at first, so it is laid last.
        for &index in indices.iter().rev() {
            for frame in &part.findings[index].frames {
                strip[(frame * columns / take.frames.max(1)).min(columns - 1)] = Some(index);
            }
        }
        let mut start = 0;
        let runs = strip.chunk_by(|a, b| a == b).filter_map(|run| {
            start += run.len();
            Some((start - run.len(), run.len(), run[0]?))
        });
        runs.collect::<Vec<_>>()
    };
    html! {
        h2 id=(part.id("take")) { "Take" }
        p { (words::take(take)) "." }
        @if part.findings.iter().any(|finding| !finding.frames.is_empty()) {
            table.timeline {
                @for (rule, indices) in findings::by_rule(part) {
                    @let runs = strip(&indices);
                    @if !runs.is_empty() {
                        tr { th { (rule) } td { svg viewBox={ "0 0 " (columns) " 1" } preserveAspectRatio="none" {
                            @for (start, length, index) in runs {
                                a href=(part.link(index)) {
                                    rect class=(words::severity(part.findings[index].is_error)) x=(start) width=(length) height="1" {
                                        title { "from frame " ((start * take.frames).div_ceil(columns)) }
                                    }
                                }
                            }
                        } } }
                    }
                }
                tr.faint { th { "frame" } td { div.ticks { @for tick in 0..=TICKS { span { (tick * take.frames / TICKS) } } } } }
            }
        }
    }
}
