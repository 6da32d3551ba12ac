//! PLY, FBX and compressed glTF: each gives the model that was put in it, and a damaged one gives an error.

use std::fs;

use approx::assert_abs_diff_eq;
use meshoptimizer_rs::{Workspace, codec};
use rigsmith::{Evaluator, Rig};
use serde_json::{Value, json};

use crate::Desk;

const FIGURE: &str = include_str!("../models/figure.fbx");
/// A grid of 4 by 4 vertices at (x, y, xy mod 3) with UVs, from Google's Draco encoder at its strongest setting.
const GRID: &[u8] = include_bytes!("../models/grid.drc");

impl Desk {
    fn load(&self, name: &str, bytes: impl AsRef<[u8]>) -> Result<Rig, rigsmith::Error> {
        fs::write(self.path(name), bytes).unwrap();
        Rig::load(self.path(name))
    }

    /// The numbers on each line of a posed OBJ that starts with `keyword`.
    fn posed(&self, arguments: &str, keyword: &str) -> Vec<Vec<f32>> {
        self.succeed(&format!("pose {arguments} -o posed.obj"));
        let text = self.text("posed.obj");
        let lines = text.lines().filter_map(|line| line.strip_prefix(keyword)?.strip_prefix(' '));
        lines.map(|line| line.split(' ').map(|number| number.parse().unwrap()).collect()).collect()
    }
}

/// A concave pentagon with normals, colours and UVs, and a vertex that no face uses.
fn ply(format: &str) -> Vec<u8> {
    let floats = ["x", "y", "z", "nx", "ny", "nz", "s", "t"].map(|name| format!("property float {name}\n")).concat();
    let colors = ["red", "green", "blue"].map(|name| format!("property uchar {name}\n")).concat();
    let faces = "element face 1\nproperty list uchar int vertex_indices\n";
    let mut bytes =
        format!("ply\nformat {format} 1.0\nelement vertex 6\n{floats}{colors}{faces}end_header\n").into_bytes();
    let word = |bits: u32| if format == "binary_big_endian" { bits.to_be_bytes() } else { bits.to_le_bytes() };
    for [x, y] in [[9.0, 9.0], [0.0, 0.0], [2.0, 0.0], [2.0, 2.0], [1.0, 0.5], [0.0, 2.0f32]] {
        let (numbers, red) = ([x, y, 0.0, 0.0, 0.6, 0.8, x / 2.0, y / 2.0], 255 - x as u8);
        match format {
            "ascii" => bytes.extend(format!("{} {red} 0 0\n", numbers.map(|n| n.to_string()).join(" ")).bytes()),
            _ => bytes.extend(numbers.iter().flat_map(|number| word(number.to_bits())).chain([red, 0, 0])),
        }
    }
    match format {
        "ascii" => bytes.extend(b"5 1 2 3 4 5"),
        _ => bytes.extend([5].into_iter().chain((1..=5).flat_map(word))),
    }
    bytes
}

#[test]
fn a_ply_is_the_same_in_each_encoding_and_keeps_its_vertex_numbers() {
    let desk = Desk::new();
    let built = ["ascii", "binary_little_endian", "binary_big_endian"].map(|format| {
        let whole = ply(format);
        assert!((0..whole.len()).all(|length| desk.load("a.ply", &whole[..length]).is_err()), "{format}");
        assert_eq!(desk.load("a.ply", whole).unwrap().triangles().len(), 3);
        desk.succeed("build a.ply -o a.glb");
        desk.read("a.glb")
    });
    assert!(built[0] == built[1] && built[0] == built[2]);
    assert_eq!(desk.posed("a.ply", "v")[4], [1.0, 0.5, 0.0]);
    assert_eq!(desk.posed("a.ply", "vt")[3], [0.5, 0.25]);
    assert_abs_diff_eq!(desk.posed("a.ply", "vn")[0][..], [0.0, 0.6, 0.8], epsilon = 1e-6);
    desk.succeed("pose a.ply --size 32 -o a.png");
    let [red, green, _] = image::open(desk.path("a.png")).unwrap().into_rgb8()[(16, 32)].0;
    assert!(red > 150 && green < 100, "{red} {green}");
}

#[test]
fn a_ply_may_have_strips_and_says_what_is_wrong_with_it() {
    let (desk, text) = (Desk::new(), String::from_utf8(ply("ascii")).unwrap());
    let strips = text.replace("element face", "element tristrips").replace("5 1 2 3 4 5", "8 1 2 4 3 -1 1 4 5");
    assert_eq!(desk.load("a.ply", strips).unwrap().triangles(), [[0, 1, 3], [1, 2, 3], [0, 3, 4]]);
    let mistakes = [
        ("face 1", "face 0", "a point cloud, with 6 points"),
        ("3 4 5", "3 4 6", "face 0 uses vertex 6"),
        ("vertex 6", "vertex 4000000000", "the limit is 8000000"),
        ("float z", "float w", "`x`, `y` and `z`"),
        ("9 9 0", "1e99 9 0", "vertex 0 is not at a finite position"),
    ];
    for (right, wrong, cause) in mistakes {
        let error = desk.load("a.ply", text.replace(right, wrong)).err().unwrap().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn an_fbx_is_in_metres_with_y_up_and_keeps_its_control_points() {
    let desk = Desk::new();
    let rig = desk.load("figure.fbx", FIGURE).unwrap();
    assert_eq!((rig.bones().collect(), rig.targets().collect()), (vec!["hips", "chest"], vec!["bulge"]));
    assert_eq!(Evaluator::new(&rig).evaluate().positions().len(), 8);
    let expected = [[0., 0., 0.], [1., 0., 0.], [1., 1., 0.1], [0., 1., 0.], [1., 2., 0.], [0., 2., 0.]];
    assert_abs_diff_eq!(desk.posed("figure.fbx --set bulge=1", "v").concat()[..], expected.concat(), epsilon = 1e-6);
}

#[test]
fn an_fbx_finds_a_tga_near_it_and_draws_a_veil_without_it() {
    let desk = Desk::new();
    // Without its blend shape, all of it is in the picture.
    fs::write(desk.path("figure.fbx"), FIGURE.replace("C: \"OO\",50,20", "")).unwrap();
    let hair = || {
        let run = desk.succeed("pose figure.fbx --size 32 -o figure.png");
        let picture = image::open(desk.path("figure.png")).unwrap().into_rgb8();
        (run.stderr, picture[(16, 10)].0, picture[(0, 10)].0)
    };
    let (warnings, veil, backdrop) = hair();
    assert!(warnings.contains("the texture `strands.tga` is left out"), "{warnings}");
    assert!(veil != backdrop && veil[2].abs_diff(backdrop[2]) < 16, "the blue of the backdrop shows through: {veil:?}");

    fs::create_dir(desk.path("textures")).unwrap();
    image::RgbaImage::from_pixel(2, 2, image::Rgba([0, 255, 0, 255])).save(desk.path("textures/strands.tga")).unwrap();
    let (warnings, [red, green, _], _) = hair();
    assert!(warnings.is_empty() && green > 150 && red < 100, "{warnings} {red} {green}");
}

#[test]
fn a_damaged_fbx_is_an_error_or_a_model() {
    let desk = Desk::new();
    for (at, _) in FIGURE.match_indices('\n') {
        let cut = desk.load("a.fbx", &FIGURE[..at]);
        assert!(cut.is_err() || at + 1 == FIGURE.len(), "it was read although it is cut short at byte {at}");
    }
    for (at, _) in FIGURE.match_indices(|letter: char| letter.is_ascii_digit()) {
        for wrong in ["-9", "99999999", "1e300"] {
            let error = desk.load("a.fbx", format!("{}{wrong}{}", &FIGURE[..at], &FIGURE[at + 1..])).err();
            assert!(!error.is_some_and(|error| error.to_string().contains("its data is damaged")), "a panic at {at}");
        }
    }
}

/// A document of one primitive with the `extension`, whose first buffer is `data.bin`.
fn document(extension: &str, primitive: Value, accessors: Value, views: Value, buffers: Value) -> Value {
    json!({
        "asset": { "version": "2.0" }, "extensionsUsed": [extension], "extensionsRequired": [extension],
        "nodes": [{ "mesh": 0 }], "meshes": [{ "primitives": [primitive] }],
        "accessors": accessors, "bufferViews": views, "buffers": buffers,
    })
}

/// Loads `data`, then each shorter length of it, which must fail, and then it with each byte changed.
fn load_and_damage(desk: &Desk, data: &[u8], method: &str, document: impl Fn(usize) -> Value) -> Vec<[f32; 3]> {
    let load = |data: &[u8]| {
        fs::write(desk.path("data.bin"), data).unwrap();
        desk.load("a.gltf", document(data.len()).to_string())
    };
    for at in 0..data.len() {
        let error = load(&data[..at]).err().unwrap().to_string();
        assert!(error.contains(method), "{error}");
        for flip in [0x01, 0x80, 0xff] {
            let error = load(&[&data[..at], &[data[at] ^ flip], &data[at + 1..]].concat()).err();
            assert!(!error.is_some_and(|error| error.to_string().contains("its data is damaged")), "a panic at {at}");
        }
    }
    let rig = load(data).unwrap();
    desk.succeed("build a.gltf -o a.glb");
    assert!(!String::from_utf8_lossy(&desk.read("a.glb")).contains("_compression"));
    Evaluator::new(&rig).evaluate().positions().to_vec()
}

#[test]
fn draco_is_decoded() {
    const NAME: &str = "KHR_draco_mesh_compression";
    let attributes = json!({ "POSITION": 0, "TEXCOORD_0": 1 });
    let stream = json!({ "bufferView": 0, "attributes": attributes });
    let primitive = json!({ "attributes": attributes, "extensions": { NAME: stream } });
    let accessors = json!(["VEC3", "VEC2"].map(|kind| json!({ "componentType": 5126, "count": 16, "type": kind })));
    let positions = load_and_damage(&Desk::new(), GRID, "Draco", |length| {
        let (view, buffer) =
            (json!({ "buffer": 0, "byteLength": length }), json!({ "uri": "data.bin", "byteLength": length }));
        document(NAME, primitive.clone(), accessors.clone(), json!([view]), json!([buffer]))
    });
    assert_eq!(positions.len(), 16);
    for [x, y, z] in positions {
        assert_abs_diff_eq!([x, y, z][..], [x.round(), y.round(), x.round() * y.round() % 3.0], epsilon = 1e-3);
    }
}

#[test]
fn meshopt_is_decoded_with_its_filter_and_without_its_fallback() {
    // With the exponential filter, a number is 24 bits times two to the power of its top byte.
    let words: [u32; 9] = [0, 0, 0, 0xff00_0003, 0, 0, 0, 0x0100_0001, 0];
    let plain: Vec<u8> = words.into_iter().flat_map(u32::to_le_bytes).collect();
    let data = codec::encode_vertex_buffer(&plain, 3, 12, Default::default(), &mut Workspace::default()).unwrap();
    for name in ["EXT_meshopt_compression", "KHR_meshopt_compression"] {
        let with = |length: usize, count: usize| {
            let stream = json!({
                "buffer": 0, "byteLength": length,
                "byteStride": 12, "count": count, "mode": "ATTRIBUTES", "filter": "EXPONENTIAL",
            });
            let views = json!([{ "buffer": 1, "byteLength": 36, "extensions": { name: stream } }]);
            let fallback = json!({ "uri": "lost.bin", "byteLength": 36, "extensions": { name: { "fallback": true } } });
            let accessors = json!([{ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3" }]);
            let buffers = json!([{ "uri": "data.bin", "byteLength": length }, fallback]);
            document(name, json!({ "attributes": { "POSITION": 0 } }), accessors, views, buffers)
        };
        let desk = Desk::new();
        let positions = load_and_damage(&desk, &data, "meshopt", |length| with(length, 3));
        assert_eq!(positions, [[0.0; 3], [1.5, 0.0, 0.0], [0.0, 2.0, 0.0]]);
        let error = desk.load("a.gltf", with(data.len(), 1 << 40).to_string()).err().unwrap();
        assert!(error.to_string().contains("past 2 GB"), "{error}");
    }
}
