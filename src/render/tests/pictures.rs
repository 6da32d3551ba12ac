//! What one picture shows.

use approx::assert_abs_diff_eq;
use glam::{Vec2, Vec3, Vec4};
use image::{RgbImage, Rgba, RgbaImage};

use crate::eval::Inputs;
use crate::mesh::{Alpha, Image};
use crate::render::color::{from_srgb, luminance};
use crate::render::fixtures::*;
use crate::render::look::Look;
use crate::rig::{Rig, Shading};

/// Which of red, green and blue is by far the strongest, if any is.
fn hue(color: Vec3) -> Option<Vec4> {
    (color.max_element() > 0.7 * color.element_sum()).then(|| [RED, GREEN, BLUE][color.max_position()])
}

/// The largest step in any channel between pixels side by side or one above the other.
fn largest_step(image: &RgbImage) -> u8 {
    let inner = image.enumerate_pixels().filter(|(x, y, _)| *x > 0 && *y > 0);
    let pairs = inner.flat_map(|(x, y, pixel)| [(pixel, image[(x - 1, y)]), (pixel, image[(x, y - 1)])]);
    pairs.flat_map(|(a, b)| (0..3).map(move |channel| a[channel].abs_diff(b[channel]))).max().unwrap()
}

fn textured(texture: Image, alpha: Alpha) -> Rig {
    let mut rig = empty();
    rig.model.images.push(texture);
    let material = card(&mut rig, [-0.5, 0.5], [-0.5, 0.5], 0.0, WHITE);
    (material.color_image, material.alpha) = (Some(0), alpha);
    rig
}

#[test]
fn an_edge_pixel_takes_the_share_that_is_covered() {
    for eighths in 0..=8 {
        let mut rig = empty();
        card(&mut rig, [-2.0, eighths as f32 / 8.0 / SIZE as f32], [-2.0, 2.0], 0.0, RED);
        let image = shot(&rig);
        let [full, edge, none] = [-1.0, 0.0, 1.0].map(|pixel| seen(&image, pixel / SIZE as f32, 0.0).x);
        assert_abs_diff_eq!((edge - none) / (full - none), eighths as f32 / 8.0, epsilon = 0.02);
    }
}

#[test]
fn a_fine_mesh_shows_no_cracks_or_acne() {
    for alpha in [Alpha::Opaque, Alpha::Blend] {
        let mut rig = empty();
        let tilted = |uv: Vec2| {
            let at = (uv - 0.5) * 1.5 + (uv.perp() * 400.0).map(f32::sin) * 0.004;
            (Vec3::new(at.x, -at.y, 0.6 * at.x), Vec3::new(-0.6, 0.0, 1.0).normalize())
        };
        patch(&mut rig, 70, RED.with_w(0.7), tilted).alpha = alpha;
        assert!(largest_step(&shot(&rig)) <= 1);
    }
}

#[test]
fn the_nearer_surface_wins_in_either_order() {
    for layers in [[(0.01, RED), (0.0, GREEN)], [(0.0, GREEN), (0.01, RED)]] {
        let mut rig = empty();
        for (z, color) in layers {
            wall(&mut rig, z, color);
        }
        assert!(shot(&rig).pixels().all(|pixel| hue(from_srgb(pixel.0)) == Some(RED)));
    }
}

#[test]
fn a_floor_that_runs_behind_the_camera_stays_below_the_horizon() {
    let mut rig = empty();
    patch(&mut rig, 1, GREEN, |uv| (Vec3::new(uv.x * 200.0 - 100.0, -0.1, uv.y * 200.0 - 100.0), Vec3::Y));
    wall(&mut rig, 150.0, RED);
    for (_, y, pixel) in shot(&rig).enumerate_pixels().filter(|(_, y, _)| y.abs_diff(SIZE / 2) > 1) {
        assert_eq!(hue(from_srgb(pixel.0)), (y > SIZE / 2).then_some(GREEN), "row {y}");
    }
}

#[test]
fn a_back_face_is_drawn_darker() {
    let mut rig = empty();
    wall(&mut rig, 0.0, RED);
    let front = seen(&shot(&rig), 0.0, 0.0);
    rig.model.triangles.iter_mut().for_each(|triangle| triangle.reverse());
    rig.model.normals.fill(-Vec3::Z);
    let back = seen(&shot(&rig), 0.0, 0.0);
    assert!(hue(back) == Some(RED) && back.x < 0.7 * front.x);
}

#[test]
fn blended_layers_go_by_depth_and_not_by_order() {
    let draw = |layers: [(f32, Vec4); 3]| {
        let mut rig = empty();
        for (z, color) in layers {
            wall(&mut rig, z, color.with_w(0.5)).alpha = if color == BLUE { Alpha::Opaque } else { Alpha::Blend };
        }
        seen(&shot(&rig), 0.0, 0.0)
    };
    let color = draw([(0.2, RED), (0.1, GREEN), (0.0, BLUE)]);
    assert_eq!(color, draw([(0.0, BLUE), (0.1, GREEN), (0.2, RED)]));
    assert_abs_diff_eq!(color / color.element_sum(), Vec3::new(0.5, 0.25, 0.25), epsilon = 0.04);
    assert_eq!(hue(draw([(0.2, BLUE), (0.1, GREEN), (0.0, RED)])), Some(BLUE));
}

#[test]
fn a_texture_starts_at_the_top_left() {
    let quarters = [[[255, 0, 0, 255], [0, 255, 0, 255]], [[0, 0, 255, 255], [255; 4]]];
    let texture = RgbaImage::from_fn(8, 8, |x, y| Rgba(quarters[y as usize / 4][x as usize / 4]));
    let image = shot(&textured(png(&texture), Alpha::Opaque));
    let hues = [(-0.25, 0.25), (0.25, 0.25), (-0.25, -0.25), (0.25, -0.25)].map(|(x, y)| hue(seen(&image, x, y)));
    assert_eq!(hues, [Some(RED), Some(GREEN), Some(BLUE), None]);
}

#[test]
fn a_fine_texture_does_not_alias() {
    let stripes = RgbaImage::from_fn(500, 500, |x, _| Rgba([255 * (x % 2) as u8, 0, 0, 255]));
    assert!(largest_step(&shot(&textured(png(&stripes), Alpha::Opaque))) <= 2);
}

#[test]
fn a_mask_cuts_holes_in_clay_too() {
    let texture = png(&RgbaImage::from_fn(8, 8, |x, _| Rgba([255, 0, 0, if x < 4 { 100 } else { 150 }])));
    let (rig, backdrop) = (textured(texture.clone(), Alpha::Mask(0.5)), seen(&shot(&empty()), 0.0, 0.0));
    for shading in [Shading::Material, Shading::Clay] {
        let image = shot_of(&rig, &Inputs::default(), shading);
        assert_eq!(seen(&image, -0.25, 0.0), backdrop);
        assert!(seen(&image, 0.25, 0.0).x > 0.3);
    }
    assert_eq!(hue(seen(&shot(&textured(texture, Alpha::Opaque)), -0.25, 0.0)), Some(RED));
}

#[test]
fn a_damaged_image_leaves_the_flat_colour() {
    let mut rig = textured(Image { mime_type: "image/png".into(), bytes: [1, 2, 3].into() }, Alpha::Opaque);
    rig.model.materials[0].color = GREEN;
    assert_eq!(hue(seen(&shot(&rig), 0.0, 0.0)), Some(GREEN));
}

#[test]
fn vertex_colours_multiply_the_material() {
    let mut rig = empty();
    wall(&mut rig, 0.0, RED.max(GREEN));
    rig.model.colors.fill(GREEN.max(BLUE));
    assert_eq!(hue(seen(&shot(&rig), 0.0, 0.0)), Some(GREEN));
}

#[test]
fn clay_hides_clear_pieces_and_colour() {
    let mut rig = empty();
    wall(&mut rig, 0.0, GREEN);
    let bare = shot_of(&rig, &Inputs::default(), Shading::Clay);
    assert_eq!(hue(seen(&bare, 0.0, 0.0)), None);
    card(&mut rig, [-0.2, 0.2], [-0.2, 0.2], 0.1, RED.with_w(0.4)).alpha = Alpha::Blend;
    assert!(shot_of(&rig, &Inputs::default(), Shading::Clay) == bare);
}

#[test]
fn a_cavity_is_dark_and_what_stands_in_its_opening_is_not() {
    let mut rig = empty();
    for (across, up) in [([-2.0, -0.15], [-2.0, 2.0]), ([0.15, 2.0], [-2.0, 2.0])] {
        card(&mut rig, across, up, 0.0, WHITE);
        card(&mut rig, up, across.map(|at| at * 0.6), 0.0, WHITE);
    }
    wall(&mut rig, -0.3, WHITE);
    card(&mut rig, [-0.15, 0.15], [-0.1, -0.03], -0.015, WHITE);
    let image = shot(&rig);
    let [face, throat, tooth] = [0.35, 0.03, -0.055].map(|y| luminance(seen(&image, 0.0, y)));
    assert!(throat < 0.1 * face && tooth > 0.7 * face, "{face} {throat} {tooth}");
}

#[test]
fn the_drawn_iris_follows_the_eye_bone() {
    for (skin, shading) in [(RED, Shading::Material), (WHITE, Shading::Material), (RED, Shading::Clay)] {
        let rig = head(skin);
        for look in [-1.0, 0.0, 1.0] {
            let image = shot_of(&rig, &Inputs { controls: vec![0.0, look], ..Inputs::default() }, shading);
            for place in [-1.0, 0.0, 1.0] {
                let tone = luminance(seen(&image, EYE_CENTRE.x + 0.11 * place, EYE_CENTRE.y));
                assert_eq!(tone < 0.15, place == look, "{shading:?}, look {look}: {tone} at {place}");
            }
        }
    }
}

#[test]
fn an_iris_of_the_models_own_is_kept() {
    let mut rig = head(RED);
    for (position, color) in rig.model.positions.iter().zip(&mut rig.model.colors) {
        if position.distance(EYE_CENTRE.with_z(0.2)) < 0.08 {
            *color = BLUE;
        }
    }
    assert_eq!(Look::new(&rig, Shading::Material).drawn_iris, [false, true]);
    assert_eq!(Look::new(&rig, Shading::Clay).drawn_iris, [true, true]);
}

#[test]
fn a_grey_head_is_tinted_by_role() {
    let image = shot(&head(WHITE));
    let (skin, sclera) = (seen(&image, 0.0, -0.3), seen(&image, EYE_CENTRE.x - 0.12, EYE_CENTRE.y));
    assert!(skin.x > 1.4 * skin.z && sclera.x < 1.2 * sclera.z, "{skin} {sclera}");
}

#[test]
fn a_copy_of_a_surface_does_not_speckle_it() {
    let wave = |uv: glam::Vec2| (Vec3::new(uv.x - 0.5, 0.5 - uv.y, 0.1 * (9.0 * uv.x).sin()), Vec3::Z);
    let mut rig = empty();
    patch(&mut rig, 21, RED, wave);
    let alone = shot(&rig);
    patch(&mut rig, 21, BLUE, wave);
    assert!(shot(&rig) == alone);
}
