//! Files as people have them: saved in other forms, past a limit, or from a stranger.

mod forms;
#[cfg(target_os = "linux")]
mod limits;
mod strangers;

use serde_json::Value;

use crate::TRIANGLE_GLTF;

/// The text of `triangle.gltf` after an edit.
fn triangle(edit: impl FnOnce(&mut Value)) -> String {
    let mut model = TRIANGLE_GLTF.parse().unwrap();
    edit(&mut model);
    model.to_string()
}
