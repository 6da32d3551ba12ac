//! Writes the rig that goes with a head.

use glam::Vec3;

use crate::METRES_PER_MM;

pub fn rig_text(name: &str, landmarks: &[(&str, Vec3)]) -> String {
    let line = |(landmark, point): &(&str, Vec3)| {
        // Adding zero turns a negative zero into a plain one.
        let [x, y, z] = ((*point * METRES_PER_MM * 1e4).round() / 1e4 + 0.0).to_array();
        format!("{landmark} = [{x:.4}, {y:.4}, {z:.4}]\n")
    };
    let landmarks: String = landmarks.iter().map(line).collect();
    format!(
        r#"# A sample head, written by `cargo run --release --example sample_heads`.
# The preset holds every bone, shape and control. This file only says where things are on this mesh.
format = 1
preset = "osipa@1"

[mesh]
file = "{name}.glb"

# Followers ride on the skin beneath them. Rigid parts move only with the head.
[parts]
skin = {{ name = "skin" }}
eye_left = {{ name = "eye_left" }}
eye_right = {{ name = "eye_right" }}
teeth_upper = {{ name = "teeth_upper" }}
teeth_lower = {{ name = "teeth_lower" }}
tongue = {{ name = "tongue" }}
follower = {{ name = ["brows", "lashes"] }}
rigid = {{ name = ["hair", "clothes"] }}

# In the mesh's own units and axes. Left is the character's left; the right side is mirrored from it.
[landmarks]
{landmarks}"#
    )
}
