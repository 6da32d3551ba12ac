//! The manual is true: its commands run, its TOML is read and its links lead somewhere.

#[cfg(unix)]
mod commands;
mod links;

use rigsmith::{BakeOptions, Input};

use crate::Desk;
use crate::pages::examples;

/// An example may name what its page does not define. `tests/language/docs.rs` builds those of the reference.
#[test]
fn every_toml_example_has_only_keys_and_values_that_are_read() {
    let (desk, blocks) = (Desk::new(), examples("toml"));
    let mistakes = |text: &str, is_take: bool| {
        desk.write("example.toml", text);
        let (path, model) = (desk.path("example.toml"), desk.path("triangle.gltf").into());
        let error = match is_take {
            true => rigsmith::bake(&model, path, desk.path("out.glb"), &BakeOptions::default()).err(),
            false => Input::new(path).mesh(desk.path("lost.glb")).load().err(),
        };
        let told = error.iter().flat_map(|error| error.diagnostics()).map(|mistake| mistake.message().to_owned());
        let told = told.filter(|own| !own.starts_with("no preset has"));
        Vec::from_iter(told.filter(|own| ["unknown key", "cannot be", "must be"].iter().any(|kind| own.contains(kind))))
    };
    for wrong in ["shapes.a.gian = 1", "shapes.a = { mix = 'b', gain = 1e9 }", "shapes.a = { mix = 'b', gain = [] }"] {
        assert_eq!(mistakes(wrong, false).len(), 1, "{wrong}");
    }
    assert!(blocks.len() > 30);
    for block in blocks {
        assert_eq!(mistakes(&block.text, block.is_take()), [""; 0], "{}", block.place());
    }
}
