use std::fs;
use std::path::Path;

use approx::assert_abs_diff_eq;
use glam::{Vec2, Vec3, Vec4, vec3};

use crate::import::polygon::triangulate;
use crate::import::{Imported, images, parse, read, read_points};
use crate::mesh::{Alpha, Model};

const SQUARE: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n";

fn model(text: &str) -> Model {
    parse(Path::new("tiny.obj"), text.as_bytes()).unwrap().rig.model
}

/// Reads `tiny.obj` from a folder of `files`.
fn read_among(files: &[(&str, &[u8])]) -> Imported {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes).unwrap());
    read(&folder.path().join("tiny.obj"), &[]).unwrap()
}

#[test]
fn vertices_split_at_seams_and_remember_their_lines() {
    let model = model(&format!("v 9 9 9\n{SQUARE}vt 0 0\nvt 1 0.25\nf 4/1 2/1 3/1\nf 2/2 4/1 5/1\n"));
    assert_eq!((model.source_vertex.as_slice(), model.source_count), ([1, 1, 2, 3, 4].as_slice(), 5));
    assert_eq!(model.triangles, [[3, 0, 2], [1, 3, 4]]);
    assert_eq!(model.uvs[..2], [Vec2::new(0.0, 1.0), Vec2::new(1.0, 0.75)]);
}

#[test]
fn smooth_normals_cross_seams_and_authored_ones_are_kept() {
    let roof = "v 0 0 0\nv 0 1 0\nv 1 0 -1\nv -1 0 -1\nvn 0 2 0\nusemtl a\nf 1 3 2\nusemtl b\nf 1 2 4//1\n";
    let normals = model(roof).normals;
    assert_abs_diff_eq!(normals[0], Vec3::Z, epsilon = 1e-6);
    assert_eq!([normals[3], normals[5]], [normals[0], Vec3::Y]);
}

#[test]
fn other_spellings_give_the_same_model() {
    let plain = format!("{SQUARE}f 1 2 3 4\n");
    let utf16: Vec<u8> = format!("\u{feff}{plain}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let spellings = [
        format!("{SQUARE}f -4 -3 -2 -1\nv 5 5 5\n").into_bytes(),
        format!("f 1 2 3 4\n{SQUARE}").into_bytes(),
        format!("\u{feff}{SQUARE}\tf\t1 2 \\\n 3 4 # a quad").replace('\n', "\r\n").into_bytes(),
        format!("# in C:\\\n{SQUARE}f 1/1/1 2/2/2 3/3/3 4/4/4").replace('\n', "\r").into_bytes(),
        utf16,
    ];
    let wanted = model(&plain);
    for bytes in spellings {
        let found = parse(Path::new("tiny.obj"), &bytes).unwrap().rig.model;
        assert_eq!((&found.positions, &found.triangles), (&wanted.positions, &wanted.triangles));
    }
}

#[test]
fn concave_polygons_are_covered_exactly_from_any_first_corner() {
    let dart = vec![[0, 0], [4, 1], [0, 2], [3, 1]];
    let comb = vec![[0, 0], [2, 0], [5, 0], [5, 3], [4, 3], [4, 1], [3, 1], [3, 3], [2, 3], [2, 1], [1, 1], [0, 3]];
    for (mut outline, area) in [(dart, 1.0), (comb, 10.0)] {
        for _ in 0..outline.len() {
            outline.rotate_left(1);
            let corners: Vec<Vec3> = outline.iter().map(|&[y, z]| vec3(7.0, y as f32, z as f32)).collect();
            let triangles = triangulate(&corners).into_iter().map(|triangle| triangle.map(|i| corners[i]));
            let areas: Vec<f32> = triangles.map(|[a, b, c]| (b - a).cross(c - a).x / 2.0).collect();
            assert!(areas.len() == corners.len() - 2 && areas.iter().all(|&area| area >= 0.0), "{areas:?}");
            assert_eq!(areas.iter().sum::<f32>(), area);
        }
    }
}

#[test]
fn a_quad_is_cut_along_its_shorter_diagonal_and_a_line_anyhow() {
    let mut kite = [vec3(0.0, 0.0, 0.0), vec3(2.0, -1.0, 0.0), vec3(4.0, 0.0, 0.0), vec3(2.0, 1.0, 0.0)];
    assert_eq!(triangulate(&kite), [[3, 0, 1], [1, 2, 3]]);
    kite.rotate_left(1);
    assert_eq!(triangulate(&kite), [[0, 1, 2], [0, 2, 3]]);
    assert_eq!(triangulate(&[0.0, 1.0, 2.0, 3.0, 4.0].map(Vec3::splat)).len(), 3);
}

#[test]
fn objects_and_groups_name_pieces() {
    let model = model(&format!("{SQUARE}o head\ng eye left\nf 1 2 3\ng skin\nf 1 3 4\ng eye left\nf 2 3 4\n"));
    let pieces: Vec<_> = model.pieces.iter().map(|piece| (piece.names.join("|"), piece.triangles.len())).collect();
    assert_eq!(pieces, [("head|eye left|eye|left".into(), 2), ("head|skin".into(), 1)]);
}

#[test]
fn vertex_colours_become_linear_on_either_scale() {
    for (full, grey) in [(1.0, 0.5), (255.0, 127.5)] {
        let model = model(&format!("v 0 0 0 {full} {grey} 0\nv 1 0 0\nv 0 1 0 1\nf 1 2 3\n"));
        assert!(model.pieces[0].has_colors);
        assert_abs_diff_eq!(model.colors[0], Vec4::new(1.0, 0.214, 0.0, 1.0), epsilon = 1e-3);
        assert_eq!(model.colors[1..], [Vec4::ONE; 2]);
    }
}

#[test]
fn opacity_is_read_in_each_dialect() {
    let dialects = [
        ("d 0.25", 0.25),
        ("Tr 0.25", 0.75),
        ("illum 4\nTf 0 0.25 0.5", 0.25),
        ("illum 4\nTf 0 0 0\nd 1", 1.0),
        ("illum 2\nTf 0 0 0", 1.0),
    ];
    for (statements, opacity) in dialects {
        let obj = format!("mtllib my look.mtl\n{SQUARE}usemtl a\nf 1 2 3\n");
        let mtl = format!("newmtl a\nKd 0.1 0.2 0.3\nNs 250\n{statements}\n");
        let imported = read_among(&[("tiny.obj", obj.as_bytes()), ("my look.mtl", mtl.as_bytes())]);
        let material = &imported.rig.model.materials[0];
        assert_eq!((material.color, material.roughness), (Vec4::new(0.1, 0.2, 0.3, opacity), 0.5), "{statements}");
        assert_eq!(material.alpha == Alpha::Blend, opacity < 1.0);
    }
}

#[test]
fn a_texture_is_found_past_options_and_another_machine_s_path() {
    let obj = format!("mtllib a.mtl\n{SQUARE}usemtl a\nf 1 2 3\nusemtl b\nf 1 3 4\n");
    let mtl = b"newmtl a\nKd 0 0 0\nmap_Kd -s 1 1 1 -clamp on C:\\art\\my skin.png\nnewmtl b\nmap_Kd lost.png\n";
    let png = images::png(&image::DynamicImage::new_rgb8(2, 2)).unwrap();
    let imported = read_among(&[("tiny.obj", obj.as_bytes()), ("a.mtl", mtl), ("my skin.png", &png)]);
    let model = &imported.rig.model;
    assert_eq!((model.materials[0].color_image, model.materials[0].color), (Some(0), Vec4::ONE));
    assert_eq!((imported.files.len(), model.materials[1].color_image), (3, None));
    assert!(matches!(&imported.warnings[..], [only] if only.message().contains("lost.png")));
}

#[test]
fn a_missing_library_is_one_warning_and_the_names_stay() {
    let imported = read_among(&[("tiny.obj", format!("mtllib lost.mtl\n{SQUARE}usemtl teeth\nf 1 2 3\n").as_bytes())]);
    assert!(matches!(&imported.warnings[..], [only] if only.message().contains("lost.mtl")));
    assert_eq!(imported.rig.model.materials[0].name, "teeth");
}

#[test]
fn points_are_read_whatever_the_faces_are() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("sculpt.obj");
    fs::write(&path, "v 1 2 3\nvn 0 0 1\nf 7 8\nv 4 5 6\n").unwrap();
    assert_eq!(read_points(&path).unwrap(), [vec3(1.0, 2.0, 3.0), vec3(4.0, 5.0, 6.0)]);
    fs::write(&path, "# nothing\n").unwrap();
    assert!(read_points(&path).unwrap_err().to_string().contains("no `v` lines"));
}

#[test]
fn each_fault_is_named_with_its_line() {
    let faults = [
        ("v 0 nan 0", "line 5: `nan` is not a finite number"),
        ("v 0 1e99 0", "line 5: `1e99` is not a finite number"),
        ("v 0 1", "line 5: it has 2 of the 3 numbers"),
        ("f 1 2 5", "line 5: a face uses vertex 5"),
        ("f 0 1 2", "line 5: a face uses vertex 0"),
        ("f 1 2 -5", "line 5: a face uses vertex -5"),
        ("f 1 2 -9223372036854775808", "line 5: a face uses vertex"),
        ("vt 0 0\nf 1/1 2/2 3/1", "line 6: a face uses UV 2"),
        ("f 1 2", "line 5: a face has 2 corners"),
        ("", "it has no faces"),
    ];
    for (line, cause) in faults {
        let message = parse(Path::new("tiny.obj"), format!("{SQUARE}{line}").as_bytes()).err().unwrap().to_string();
        assert!(message.contains("`tiny.obj`") && message.contains(cause), "{message}");
    }
}

/// OBJ states no length, so a cut between statements cannot be told from a smaller model.
#[test]
fn a_file_cut_short_at_any_byte_is_refused_or_a_smaller_model() {
    let faces = "usemtl a\nf 1/1/1 2/1/1 \\\n3/1/1\nf -4 -2 -1\n";
    let obj = format!("mtllib a.mtl\no é\n{SQUARE}vt 0.5 1\nvn 0 0 1\n{faces}");
    let mtl = b"newmtl a\nKd 0.5 0.25 1\nd -halo 0.5\nmap_Kd -s 1 1 1 a.png\n";
    let triangles = |length| parse(Path::new("tiny.obj"), &obj.as_bytes()[..length]).map(|i| i.rig.triangles().len());
    let counts: Vec<usize> = (0..=obj.len()).filter_map(|length| triangles(length).ok()).collect();
    assert!(counts.is_sorted() && counts.first() == Some(&1) && counts.last() == Some(&2), "{counts:?}");
    for length in 0..mtl.len() {
        assert_eq!(read_among(&[("tiny.obj", obj.as_bytes()), ("a.mtl", &mtl[..length])]).rig.triangles().len(), 2);
    }
}
