//! The known caps of engines. `docs/engines/README.md` says where each comes from.

use super::budget::Budget;
use crate::diag::{Diagnostic, Result};
use crate::rig::Profile;

struct Engine {
    name: &'static str,
    title: &'static str,
    /// On one mesh.
    targets: Option<usize>,
    /// In one skin.
    joints: Option<usize>,
    influences: Option<usize>,
    /// The extensions that it refuses a file for.
    refuses: &'static [&'static str],
    /// Whether it drops every target's name if two meshes share one.
    wants_unique_names: bool,
    /// Whether we have a program that runs the logic in it.
    runs_logic: bool,
}

const ANY: Engine = Engine {
    name: "",
    title: "",
    targets: None,
    joints: None,
    influences: Some(4),
    refuses: &[],
    wants_unique_names: false,
    runs_logic: false,
};
/// The layers that WebGL 2 promises a texture array, in which each target is one.
const WEBGL_LAYERS: usize = 256;
const BEVY: Engine = Engine { joints: Some(256), refuses: &["KHR_mesh_quantization"], ..ANY };

const ENGINES: [Engine; 9] = [
    Engine { name: "three", title: "three.js", targets: Some(WEBGL_LAYERS), runs_logic: true, ..ANY },
    Engine { name: "babylon", title: "Babylon.js", targets: Some(WEBGL_LAYERS), influences: Some(8), ..ANY },
    Engine { name: "blender", title: "Blender", influences: None, runs_logic: true, ..ANY },
    Engine { name: "godot", title: "Godot 4", influences: Some(8), ..ANY },
    Engine { name: "unity", title: "Unity's glTFast", ..ANY },
    Engine { name: "unreal", title: "Unreal", influences: None, wants_unique_names: true, ..ANY },
    Engine { name: "bevy", title: "Bevy", targets: Some(256), ..BEVY },
    Engine { name: "bevy-0.17", title: "Bevy up to 0.17", targets: Some(64), ..BEVY },
    Engine { name: "filament", title: "Filament", targets: Some(256), joints: Some(256), influences: None, ..ANY },
];

/// What the engine of that name cannot take of a rig.
pub(super) fn warnings(name: &str, budget: &Budget, profile: Profile) -> Result<Vec<Diagnostic>> {
    let wanted = name.to_lowercase();
    let engine = ENGINES.iter().find(|engine| engine.name == wanted.trim_end_matches("js").trim_end_matches('.'));
    let engine = engine.ok_or_else(|| Diagnostic::unknown("engine", name, ENGINES.iter().map(|engine| engine.name)))?;
    let title = engine.title;
    let over = |cap: Option<usize>, count: usize, what: &str| {
        let cap = cap.filter(|&cap| count > cap)?;
        Some((cap, Diagnostic::warning(format!("{title} takes at most {cap} {what}, and this has {count}"))))
    };
    let mut all = Vec::new();
    all.extend(over(engine.targets, budget.targets, "morph targets on a mesh").map(|(cap, warning)| {
        warning.help(format!("`--morphs {cap}` moves the shapes that bones give best onto bones"))
    }));
    all.extend(over(engine.joints, budget.joints, "joints in a skin").map(|(_, warning)| {
        warning.help("`--profile morphs` adds no joint, and `--bones N` bounds those of the `bones` profile")
    }));
    all.extend(
        over(engine.influences, budget.influences, "joints to a vertex")
            .map(|(_, warning)| warning.help("it drops the lightest; export the character with four")),
    );
    for extension in budget.required_extensions.iter().filter(|own| engine.refuses.contains(&own.as_str())) {
        let warning = Diagnostic::warning(format!("{title} does not load a file that requires {extension}"));
        all.push(warning.help("export the character without it, or write `graft = false` to build the face alone"));
    }
    if let Some(first) = budget.shared_names.first().filter(|_| engine.wants_unique_names) {
        let (count, first) = (budget.shared_names.len(), super::printable(first));
        let message =
            format!("{title} is said to drop all names if meshes share one, and {count} are shared, such as `{first}`");
        all.push(Diagnostic::warning(message).help("join the meshes that morph, or write `graft = false`"));
    }
    if all.is_empty() {
        all.push(Diagnostic::info(format!("this is within the known caps of {title}")));
    }
    if !engine.runs_logic && profile != Profile::Morphs {
        let note = Diagnostic::info(format!("{title} runs no rig logic, so correctives fire only in clips"));
        all.push(note.help("blend the controls' clips, `bake` a take, or build `--profile morphs` to set weights"));
    }
    Ok(all)
}
