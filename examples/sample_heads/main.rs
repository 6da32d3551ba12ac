//! Models the three sample heads and writes each as a GLB with its rig.
//!
//! ```text
//! cargo run --release --example sample_heads [DIR]
//! ```
//!
//! A character is a few proportions ([`cast`]). They shape a smooth bust ([`form`]), on which the edge loops are drawn
//! ([`layout`]) and the features sculpted ([`face`], [`lids`], [`lips`], [`nose`]). Modelling is in millimetres, with
//! +Y up, +Z forward and +X to the character's left. The left half is built and then mirrored.

mod brows;
mod cast;
mod clothes;
mod comb;
mod curve;
mod ear;
mod eyeball;
mod face;
mod form;
mod glb;
mod hair;
mod layout;
mod lids;
mod lips;
mod mesh;
mod nose;
mod rig_text;
mod skin;
mod teeth;
#[cfg(test)]
mod tests;

use std::path::PathBuf;
use std::{env, fs, io};

use face::Face;
use mesh::Mesh;
use skin::Skin;

const METRES_PER_MM: f32 = 0.001;

/// One named mesh of a head.
struct Part {
    name: &'static str,
    mesh: Mesh,
    roughness: f64,
}

fn parts(face: &Face, skin: &Mesh) -> Vec<Part> {
    let part = |name, mesh, roughness| Part { name, mesh, roughness };
    let mut skin_with_ears = skin.clone();
    skin_with_ears.append(&ear::ear(face).symmetrised());
    let eye = eyeball::eyeball(face);
    let other_eye = eye.reflected();
    vec![
        part("skin", skin_with_ears, 0.6),
        part("eye_left", eye, 0.12),
        part("eye_right", other_eye, 0.12),
        part("teeth_upper", teeth::UPPER.mesh(face), 0.3),
        part("teeth_lower", teeth::LOWER.mesh(face), 0.3),
        part("tongue", teeth::tongue(face), 0.4),
        part("brows", brows::brow(face, skin).symmetrised(), 0.85),
        part("lashes", face.lids.lashes().symmetrised(), 0.85),
        part("hair", hair::hair(face), 0.68),
        part("clothes", clothes::top(face), 0.9),
    ]
}

fn main() -> io::Result<()> {
    let folder = env::args_os().nth(1).map_or_else(|| PathBuf::from("rigs"), PathBuf::from);
    fs::create_dir_all(&folder)?;
    for who in &cast::CAST {
        let face = Face::new(who);
        let skin = Skin::new(&face);
        let parts = parts(&face, &skin.mesh);
        let (path, bytes) = (folder.join(who.name).with_extension("glb"), glb::encode(who.name, &parts));
        fs::write(&path, &bytes)?;
        fs::write(path.with_extension("toml"), rig_text::rig_text(who.name, &skin.landmarks))?;
        let vertices: usize = parts.iter().map(|part| part.mesh.positions.len()).sum();
        println!("{}: {vertices} vertices, {} kB", path.display(), bytes.len() / 1000);
    }
    Ok(())
}
