//! Tiny rigs for the renderer's tests.

use std::f32::consts::{PI, TAU};
use std::io::Cursor;

use glam::{Affine3A, Vec2, Vec3, Vec4};
use image::{ImageFormat, RgbImage, RgbaImage};

use super::camera::{Camera, Film};
use super::look::Look;
use super::scene::Subject;
use crate::eval::Inputs;
use crate::mesh::{Image, Material, Model, Piece};
use crate::rig::*;

/// The width and height of a [`shot`].
pub const SIZE: u32 = 64;
pub const RED: Vec4 = Vec4::new(0.8, 0.0, 0.0, 1.0);
pub const GREEN: Vec4 = Vec4::new(0.0, 0.8, 0.0, 1.0);
pub const BLUE: Vec4 = Vec4::new(0.0, 0.0, 0.8, 1.0);
pub const WHITE: Vec4 = Vec4::new(0.8, 0.8, 0.8, 1.0);
/// Of the left eye of [`head`]. The right one mirrors it.
pub const EYE_CENTRE: Vec3 = Vec3::new(0.25, 0.25, 0.0);

pub fn png(image: &RgbaImage) -> Image {
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, ImageFormat::Png).unwrap();
    Image { mime_type: "image/png".into(), bytes: bytes.into_inner().into() }
}

fn bone(name: &str, at: Vec3) -> Bone {
    Bone { name: name.into(), parent: None, rest: Transform::at(at), inverse_bind: Affine3A::from_translation(-at) }
}

/// One bone and nothing else.
pub fn empty() -> Rig {
    let (model, logic) = (Model::default(), Logic::default());
    Rig {
        model,
        bones: vec![bone("head", Vec3::ZERO)],
        influences: vec![],
        targets: vec![],
        logic,
        face: None,
        blocks: Default::default(),
    }
}

/// Adds a piece of `cells` by `cells` quads, whose position and normal `surface` gives for each UV.
pub fn patch(rig: &mut Rig, cells: u32, color: Vec4, surface: impl Fn(Vec2) -> (Vec3, Vec3)) -> &mut Material {
    let model = &mut rig.model;
    let (first_vertex, first_triangle) = (model.positions.len(), model.triangles.len());
    for (row, column) in (0..=cells).flat_map(|row| (0..=cells).map(move |column| (row, column))) {
        let (uv, vertex) = (Vec2::new(column as f32, row as f32) / cells as f32, model.positions.len() as u32);
        let (position, normal) = surface(uv);
        model.positions.push(position);
        model.normals.push(normal);
        model.uvs.push(uv);
        model.colors.push(Vec4::ONE);
        model.source_vertex.push(vertex);
        rig.influences.push(Influences::rigid(0));
        if row < cells && column < cells {
            let below = vertex + cells + 1;
            model.triangles.extend([[vertex, below, below + 1], [vertex, below + 1, vertex + 1]]);
        }
    }
    model.source_count = model.positions.len();
    model.pieces.push(Piece {
        vertices: first_vertex..model.positions.len(),
        triangles: first_triangle..model.triangles.len(),
        material: Some(model.materials.len()),
        has_uvs: true,
        ..Piece::default()
    });
    model.materials.push(Material { color, ..Material::default() });
    model.materials.last_mut().unwrap()
}

/// Adds a rectangle that faces the camera.
pub fn card(rig: &mut Rig, [left, right]: [f32; 2], [bottom, top]: [f32; 2], z: f32, color: Vec4) -> &mut Material {
    patch(rig, 1, color, |uv| (Vec3::new(left + uv.x * (right - left), top + uv.y * (bottom - top), z), Vec3::Z))
}

/// Adds a card that more than fills a [`shot`].
pub fn wall(rig: &mut Rig, z: f32, color: Vec4) -> &mut Material {
    card(rig, [-2.0, 2.0], [-2.0, 2.0], z, color)
}

/// A flat face with two blank eyeballs, a control `lift` that raises the face 0.1, and a two-way `look` that turns
/// the eyes 30 degrees.
pub fn head(skin: Vec4) -> Rig {
    const RADIUS: f32 = 0.2;

    let mut rig = empty();
    card(&mut rig, [-0.5, 0.5], [-0.5, 0.5], 0.0, skin);
    let mut roles = vec![Role::Skin; 4];
    let eyes = [0, 1].map(|side| {
        let (centre, index) = (EYE_CENTRE * Vec3::new([1.0, -1.0][side], 1.0, 1.0), side + 1);
        rig.bones.push(bone(Role::EYES[side].name(), centre));
        patch(&mut rig, 24, WHITE, |uv| {
            let (around, down) = ((uv.x - 0.5) * TAU, uv.y * PI);
            let outward = Vec3::new(around.sin() * down.sin(), down.cos(), around.cos() * down.sin());
            (centre + outward * RADIUS, outward)
        });
        rig.influences[roles.len()..].fill(Influences::rigid(index));
        roles.resize(rig.influences.len(), Role::EYES[side]);
        rig.logic.motions.push(Motion { bone: index, signal: 1, turn: Vec3::Y * 30.0, shift: Vec3::ZERO });
        let range = EyeRange { up: 40.0, down: 40.0, left: 40.0, right: 40.0 };
        Eye { bone: index, centre, radius: RADIUS, range, lids: None }
    });
    rig.face = Some(Face { parts: Parts::new(&roles), landmarks: Default::default(), eyes, lips: None });

    let (positions, normals) = (vec![Vec3::Y * 0.1; 2], vec![Vec3::ZERO; 2]);
    rig.targets.push(Target { name: "lift".into(), vertices: vec![0, 1], positions, normals });
    let logic = &mut rig.logic;
    logic.controls =
        [("lift", 0.0), ("look", -1.0)].map(|(name, min)| Control { name: name.into(), min, max: 1.0 }).into();
    logic.signals = vec![Signal::Control(0), Signal::Control(1)];
    logic.weights = vec![0];
    logic.shapes.push(Shape { name: "lift".into(), signal: 0, on: Pose::default(), corrective: false });
    logic.poses.insert("glance".into(), Pose { controls: [("look".into(), 1.0)].into(), gaze: None });
    rig
}

/// The unit square about the origin, from the front.
pub fn shot_of(rig: &Rig, inputs: &Inputs, shading: Shading) -> RgbImage {
    let look = Look::new(rig, shading);
    let subject = Subject { look: &look, posed: &look.pose(inputs), heat: None };
    let camera = Camera { target: Vec3::ZERO, yaw: 0.0, pitch: 0.0, width: 1.0, zoom: 1.0 };
    super::tile::draw(subject, &camera, Film { width: SIZE, height: SIZE })
}

pub fn shot(rig: &Rig) -> RgbImage {
    shot_of(rig, &Inputs::rest(&rig.logic), Shading::Material)
}

/// The linear colour of a [`shot`] at a point on the plane Z = 0.
pub fn seen(shot: &RgbImage, x: f32, y: f32) -> Vec3 {
    super::color::from_srgb(shot[(((0.5 + x) * SIZE as f32) as u32, ((0.5 - y) * SIZE as f32) as u32)].0)
}
