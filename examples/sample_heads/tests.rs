//! What a rig relies on in these heads.

use std::collections::HashSet;

use glam::{Vec3, Vec3Swizzles};

use crate::cast::CAST;
use crate::face::Face;
use crate::mesh::Mesh;
use crate::skin::Skin;
use crate::teeth;

fn heads() -> impl Iterator<Item = (Face, Mesh)> {
    CAST.iter().map(Face::new).map(|face| {
        let skin = Skin::new(&face).mesh;
        (face, skin)
    })
}

#[test]
fn skin_is_one_consistently_wound_surface_open_only_behind_the_lids() {
    for (face, skin) in heads() {
        let mut edges = HashSet::new();
        for edge in skin.triangles().flat_map(|[a, b, c]| [(a, b), (b, c), (c, a)]) {
            assert!(edges.insert(edge), "{}: two triangles run the same way along {edge:?}", face.who.name);
        }
        let border: Vec<_> = edges.iter().filter(|&&(a, b)| !edges.contains(&(b, a))).collect();
        for &&(v, _) in &border {
            let on_left = skin.positions[v].with_x(skin.positions[v].x.abs());
            assert!(
                on_left.distance(face.lids.centre) < face.lids.radius + 0.5,
                "{}: open at {on_left}",
                face.who.name
            );
        }
        // The Euler characteristic of a sphere with two holes is zero.
        assert_eq!(skin.positions.len() + skin.triangles().count(), (edges.len() + border.len()) / 2);
    }
}

#[test]
fn skin_stays_outside_the_eyeballs() {
    for (face, skin) in heads() {
        let nearest = skin.positions.iter().map(|p| p.distance(face.lids.centre)).fold(f32::INFINITY, f32::min);
        assert!(nearest > face.lids.radius, "{}: skin is {nearest} mm from the eye's centre", face.who.name);
    }
}

#[test]
fn teeth_and_tongue_lie_inside_the_mouth_bag() {
    for (face, skin) in heads() {
        for part in [teeth::UPPER.mesh(&face), teeth::LOWER.mesh(&face), teeth::tongue(&face)] {
            for &point in &part.positions {
                assert!(!in_flesh(&skin, point), "{}: {point} is in the flesh", face.who.name);
            }
        }
    }
}

/// Counts the skin's crossings straight ahead of `point`, which is first nudged off the seam of the two halves.
fn in_flesh(skin: &Mesh, point: Vec3) -> bool {
    let at = point.xy() + 1e-3;
    skin.depths_at(at).filter(|&(depth, _)| depth > point.z).map(|(_, facing)| facing).sum::<f32>() > 0.5
}
