//! A character keeps all that it has when a face rig goes onto it.

mod character;
pub mod file;
mod keeping;
mod posing;

use std::fs;

use crate::Desk;
use character::{Kind, character, rig_text};
use file::File;

const ALL: [Kind; 6] = [Kind::Body, Kind::FaceJoints, Kind::Mirrored, Kind::Loose, Kind::Still, Kind::Stuck];

impl Desk {
    /// With `character.glb`, and `rig.toml` for it, which ends in `more`.
    fn with(source: &File, more: &str) -> Self {
        let desk = Self::new();
        fs::write(desk.path("character.glb"), source.bytes()).unwrap();
        fs::write(desk.path("rig.toml"), rig_text() + more).unwrap();
        desk
    }

    /// What `build` writes to `out.glb`, and its warnings.
    #[track_caller]
    fn graft(&self, arguments: &str) -> (File, String) {
        let warnings = self.succeed(&format!("build {arguments} -o out.glb")).stderr;
        (File::of(&self.read("out.glb")), warnings)
    }
}

fn grafted(kind: Kind, flags: &str) -> (Desk, File, File) {
    let source = character(kind);
    let desk = Desk::with(&source, "");
    let (built, _) = desk.graft(&format!("rig.toml {flags}"));
    (desk, source, built)
}
