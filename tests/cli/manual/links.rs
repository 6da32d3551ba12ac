//! Every link leads to a file, and to a heading in it if it names one.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::Desk;
use crate::pages::pages;

/// As GitHub makes them of the headings.
fn anchors(page: &Path) -> HashSet<String> {
    let (mut anchors, mut words) = (HashSet::new(), String::new());
    for event in Parser::new(&fs::read_to_string(page).unwrap()) {
        match event {
            Event::Start(Tag::Heading { .. }) => words.clear(),
            Event::Text(text) | Event::Code(text) => words += &text,
            Event::End(TagEnd::Heading(_)) => {
                let mut stem = words.to_lowercase().replace(' ', "-");
                stem.retain(|c| c.is_alphanumeric() || "-_".contains(c));
                let mut names = [stem.clone()].into_iter().chain((1..).map(|count| format!("{stem}-{count}")));
                anchors.insert(names.find(|name| !anchors.contains(name)).unwrap());
            }
            _ => {}
        }
    }
    anchors
}

/// Those that stay in the repository.
fn links(page: &Path) -> Vec<String> {
    let text = fs::read_to_string(page).unwrap();
    let links = Parser::new_ext(&text, Options::ENABLE_TABLES).filter_map(|event| match event {
        Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => Some(dest_url.into_string()),
        _ => None,
    });
    links.filter(|link| !link.contains("://")).collect()
}

fn broken(page: &Path) -> Vec<String> {
    let is_broken = |link: &String| {
        let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
        let file = if file.is_empty() { page.into() } else { page.with_file_name(file) };
        !file.exists() || !anchor.is_empty() && !anchors(&file).contains(anchor)
    };
    links(page).into_iter().filter(is_broken).collect()
}

#[test]
fn links_and_anchors_resolve() {
    let all = pages().into_iter().map(|page| (broken(&page), page)).filter(|(links, _)| !links.is_empty());
    assert_eq!(Vec::from_iter(all), []);
}

#[test]
fn a_lost_file_or_heading_is_found() {
    let desk = Desk::new();
    let text =
        "# `A` b, c\n\n[1](#a-b-c) [2](page.md#a-b) ![3](lost.png)\n\n| x |\n|---|\n| [4](lost.md) [5](square.obj) |\n";
    fs::write(desk.path("page.md"), text).unwrap();
    assert_eq!(broken(&desk.path("page.md")), ["page.md#a-b", "lost.png", "lost.md"]);
}

#[test]
fn every_page_can_be_reached_from_the_readme() {
    let (mut reached, mut open) = (HashSet::new(), vec![Path::new("README.md").to_owned()]);
    while let Some(page) = open.pop() {
        if page.canonicalize().is_ok_and(|whole| reached.insert(whole)) {
            let files = links(&page).into_iter().map(|link| link.split('#').next().unwrap().to_owned());
            open.extend(files.filter(|file| file.ends_with(".md")).map(|file| page.with_file_name(file)));
        }
    }
    for page in pages() {
        assert!(reached.contains(&page.canonicalize().unwrap()), "{}", page.display());
    }
}
