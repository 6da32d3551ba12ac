//! The findings of the HTML report, rule by rule, each with its pictures.

use base64::prelude::{BASE64_STANDARD, Engine};
use indexmap::IndexMap;
use maud::{Markup, html};

use super::{Part, code};
use crate::report::{manual, order, words};

/// Of the findings with no picture, as many as this are in plain view under each rule.
const MOST_UNFOLDED: usize = 4;

/// The indices of each rule's findings: errors, warnings and then the known, each in the order to look at them.
pub(super) fn by_rule(part: &Part) -> IndexMap<&'static str, Vec<usize>> {
    let mut rules: IndexMap<&str, Vec<usize>> = IndexMap::new();
    let new = part.report.findings.len();
    for (first, findings) in [(0, &part.findings[..new]), (new, &part.findings[new..])] {
        for index in order::groups(findings).concat() {
            rules.entry(findings[index].rule).or_default().push(first + index);
        }
    }
    rules
}

pub(super) fn sections(part: &Part) -> Markup {
    let (all, pictured) = (part.findings.len(), part.context.pictures.len());
    let placeless = part.findings.iter().filter(|finding| finding.mark.is_none()).count();
    html! {
        @if all > 0 {
            h2 { "Findings" }
            p.faint {
                (pictured) " of " (all) " are pictured. "
                @if placeless > 0 { (placeless) " have no place on the model. " }
                @if all > pictured + placeless { (all - pictured - placeless) " are left undrawn to keep the page small: those that need the most controls or are the mildest, and mirror images. " }
            }
            @if pictured > 0 {
                p.faint {
                    "The ring is round the fault. In a section, " span.upper { "blue" } " is the upper lip or lid, "
                    span.lower { "amber" } " the lower, white a tooth or an eyeball, pink a gum or the tongue, and " span.error { "red" } " where skin has passed through skin. "
                    "Lashes, brows and beards are left out of the pictures of contact."
                }
            }
        }
        @for (rule, indices) in by_rule(part) {
            @let (drawn, plain): (Vec<usize>, Vec<usize>) = indices.iter().partition(|index| part.context.pictures.contains_key(index));
            h3 id=(part.id(rule)) { (rule) }
            p.faint { (code(&manual::gist(rule))) " Cure: " (code(part.findings[indices[0]].help)) "." }
            @for index in drawn { (card(part, index)) }
            @if plain.len() > MOST_UNFOLDED {
                details {
                    summary { (words::count(plain.len(), "finding")) " with no picture" }
                    @for index in plain { (card(part, index)) }
                }
            } @else {
                @for index in plain { (card(part, index)) }
            }
        }
    }
}

fn card(part: &Part, index: usize) -> Markup {
    let finding = part.findings[index];
    let severity = words::severity(finding.is_error);
    let is_known = index >= part.report.findings.len();
    let written: Vec<String> = finding.written.iter().map(ToString::to_string).collect();
    html! {
        article id=(part.id(index)) class={ "of-" (if is_known { "known" } else { severity }) } {
            h4 { span class=(severity) { @if is_known { "known " } (severity) } " " (code(&words::fault(finding))) }
            @if let Some(pictures) = part.context.pictures.get(&index) {
                div.pictures {
                    @for picture in pictures {
                        figure {
                            img alt=(picture.caption) src={ "data:image/jpeg;base64," (BASE64_STANDARD.encode(&picture.jpeg)) };
                            figcaption { (picture.caption) }
                        }
                    }
                }
            }
            dl {
                @for (label, text) in words::details(finding) { dt { (label) } dd { (code(&text)) } }
                @if !written.is_empty() { dt { "written" } dd { (written.join(", ")) } }
                @if let Some(command) = words::command(part.context, finding) { dt { "to see it" } dd { code.command { (command) } } }
            }
        }
    }
}
