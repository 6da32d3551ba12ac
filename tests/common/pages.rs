//! The README and the pages under `docs`, and their fenced blocks.

use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

pub struct Block {
    pub page: PathBuf,
    /// Of its opening fence, from 1.
    pub line: usize,
    pub language: String,
    pub text: String,
}

impl Block {
    pub fn place(&self) -> String {
        format!("{}:{}", self.page.display(), self.line)
    }

    /// Whether its TOML is a take, and not a rig.
    pub fn is_take(&self) -> bool {
        let table: toml::Table = self.text.parse().unwrap_or_else(|error| panic!("{}: {error}", self.place()));
        table.contains_key("keys") || table.contains_key("file")
    }
}

/// Those under a folder that have the extension, in order.
pub fn files(folder: impl AsRef<Path>, extension: &str) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let paths = paths.into_iter().flat_map(|path| if path.is_dir() { files(path, extension) } else { vec![path] });
    paths.filter(|path| path.extension().is_some_and(|own| own == extension)).collect()
}

pub fn pages() -> Vec<PathBuf> {
    [vec!["README.md".into()], files("docs", "md")].concat()
}

pub fn blocks(page: &Path) -> Vec<Block> {
    let text = fs::read_to_string(page).unwrap();
    let (mut events, mut blocks) = (Parser::new(&text).into_offset_iter(), Vec::new());
    while let Some((event, range)) = events.next() {
        let Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))) = event else { continue };
        let lines = events.by_ref().map_while(|(event, _)| if let Event::Text(own) = event { Some(own) } else { None });
        blocks.push(Block {
            page: page.into(),
            line: text[..range.start].matches('\n').count() + 1,
            language: language.into_string(),
            text: lines.map(|own| own.into_string()).collect(),
        });
    }
    blocks
}

/// Every block of that language, on all pages.
pub fn examples(language: &str) -> Vec<Block> {
    pages().iter().flat_map(|page| blocks(page)).filter(|block| block.language == language).collect()
}
