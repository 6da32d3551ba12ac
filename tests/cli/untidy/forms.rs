//! One rig, one take or one OBJ gives the same bytes however it was saved.

use std::fs;

use serde_json::json;

use super::triangle;
use crate::Desk;

const RIG: &str = include_str!("../../frozen/mask.toml");
const MESH: &str = include_str!("../../frozen/mask.obj");

/// As editors and shells on Windows save a text.
fn saved(text: &str) -> [Vec<u8>; 5] {
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let wide = |bytes: fn(u16) -> [u8; 2]| windows.encode_utf16().flat_map(bytes).collect();
    let plain = [windows.as_str(), &windows[3..], text.trim_end()].map(|own| own.as_bytes().to_vec());
    let [marked, unmarked, unended] = plain;
    [marked, unmarked, unended, wide(u16::to_le_bytes), wide(u16::to_be_bytes)]
}

/// `text` with each of some replacements, which must all change it.
#[track_caller]
fn edited(text: &str, edits: &[(&str, &str)]) -> Vec<u8> {
    let replace = |text: String, (from, to): &(&str, &str)| {
        assert!(text.contains(from), "{from}");
        text.replace(from, to)
    };
    edits.iter().fold(text.to_owned(), replace).into_bytes()
}

impl Desk {
    fn with_mask() -> Self {
        let desk = Self::new();
        desk.write("mask.obj", MESH);
        desk.write("mask.toml", RIG);
        desk
    }

    /// `line` writes the same `out.glb` whether the file `name` holds `text`, that as Windows saves it, or one of `forms`.
    #[track_caller]
    fn assert_same(&self, line: &str, name: &str, text: &str, forms: &[Vec<u8>]) {
        let result = |form: &[u8]| {
            self.write(name, form);
            let run = self.run(&format!("{line} -o out.glb"));
            assert_eq!(run.code, 0, "{}\n{}", String::from_utf8_lossy(form), run.stderr);
            self.read("out.glb")
        };
        let wanted = result(text.as_bytes());
        for form in saved(text).iter().chain(forms) {
            assert!(result(form) == wanted, "{}", String::from_utf8_lossy(form));
        }
    }
}

#[test]
fn a_rig_is_read_in_any_encoding_and_case_and_with_numbers_in_quotes() {
    let forms = [
        edited(
            RIG,
            &[("reach = 0.5", "reach = \"0.5\""), ("steps = 3", "steps = '3'"), ("format = 1", "format = '1'")],
        ),
        edited(RIG, &[("[0.1, 0.1, 0]", "['0,1', ' 0.1 ', '0']"), ("[6, ", "['6', "), ("= false", "= 'FALSE'")]),
        edited(RIG, &[("\"sides\"", "\"Sides\""), ("\"clay\"", "\"CLAY\""), ("\"ease\"", "\"Ease\"")]),
        edited(RIG, &[("\"mask.obj\"", "'.\\MASK.OBJ'")]),
    ];
    Desk::with_mask().assert_same("build mask.toml", "mask.toml", RIG, &forms);
}

#[test]
fn what_is_ambiguous_in_a_rig_is_refused_with_its_line() {
    let desk = Desk::with_mask();
    let cases: [(&[u8], &[&str]); 4] = [
        (b"shapes.pout.gain = '1,250'", &["rig.toml:2", "decimals or thousands"]),
        (b"shapes.pout.gain = 0,5", &["rig.toml:2", "not valid TOML"]),
        (b"shapes.pout.Gain = 0.5", &["rig.toml:2", "did you mean `gain`"]),
        (b"# caf\xe9", &["line 2 is not UTF-8"]),
    ];
    for (line, causes) in cases {
        desk.write("rig.toml", [b"preset = 'mask.toml'\n", line].concat());
        desk.refuse("inspect rig.toml", causes);
    }
}

#[test]
fn paths_may_have_spaces_accents_and_backslashes_and_start_from_their_own_file() {
    let desk = Desk::with_mask();
    desk.succeed("build mask.toml -o wanted.glb");
    desk.write("Zoë's art/têtes 3D/my mask.obj", MESH);
    desk.write("Zoë's art/base rig.toml", edited(RIG, &[("\"mask.obj\"", "'têtes 3D\\my mask.obj'")]));
    desk.write("rigs/顔 1.toml", "preset = \"..\\\\Zoë's art\\\\base rig.toml\"");
    fs::create_dir(desk.path("elsewhere")).unwrap();
    let mut command = desk.command("build");
    let output =
        command.current_dir(desk.path("elsewhere")).args(["../rigs/顔 1.toml", "-o", "né out"]).output().unwrap();
    assert_eq!(String::from_utf8(output.stdout).unwrap().replace('\\', "/"), "wrote né out/顔 1.glb\n");
    assert!(desk.read("elsewhere/né out/顔 1.glb") == desk.read("wanted.glb"));
}

#[test]
fn an_edited_rig_keeps_its_comments_and_order_in_any_encoding() {
    let desk = Desk::with_mask();
    for form in saved(RIG) {
        desk.write("mask.toml", form);
        desk.succeed("fix mask.toml -o fixed.toml");
        let fixed = desk.text("fixed.toml");
        let mut lines = fixed.lines();
        assert!(RIG.lines().all(|own| lines.any(|line| line == own)) && fixed.contains("mend = "), "{fixed}");
    }
}

#[test]
fn a_table_is_read_as_any_spreadsheet_saves_it() {
    const TAKE: &str = "seconds,jawOpen,blinkLeft\n0,0,0.25\n0.5,0.75,1\n1.25,0.125,0\n";

    let forms = [
        edited(TAKE, &[(",", ";"), (".", ",")]),
        edited(TAKE, &[(",", "\t"), (".", ",")]),
        edited(TAKE, &[(",", "\",\""), ("\n", "\"\n\""), (".", ","), ("seconds", "\"seconds"), ("0\"\n\"", "0\"\n")]),
        edited(TAKE, &[(",", ";"), ("seconds", "sep=;\nseconds")]),
        edited(TAKE, &[("seconds", "Scene 4, take 2,\n\nseconds"), ("1\n", "1\n,,\n\n")]),
        edited(TAKE, &[(",", " , "), ("\n", ",,\r")]),
        edited(TAKE, &[("seconds", "SECONDS"), ("jawOpen", "JAW_OPEN"), ("blinkLeft", "blendShape1.Blink_L")]),
        edited(TAKE, &[("0.125", "1.25E-01"), ("0.75", "+.75")]),
    ];
    Desk::with_mask().assert_same("bake mask.toml talk.csv", "talk.csv", TAKE, &forms);
}

#[test]
fn json_and_toml_takes_are_read_in_any_encoding_and_case_and_with_numbers_in_quotes() {
    const JSON: &str = "{\n\"exportFps\": 25,\n\"facsNames\": [\"jawOpen\"],\n\"weightMat\": [[0], [0.5], [0.25]]\n}\n";
    const KEYS: &str =
        "keys = [\n{ at = 0, pose = 'rest' },\n{ at = 0.5, pose = { pout = 0.25 }, ease = 'linear' },\n]\n";

    let desk = Desk::with_mask();
    let forms = [
        edited(JSON, &[("25,", "\"25\","), ("0.5", "\"0,5\"")]),
        edited(JSON, &[("exportFps", "export_fps"), ("weightMat", "WeightMat"), ("jawOpen", "JawOpen")]),
    ];
    desk.assert_same("bake mask.toml talk.json", "talk.json", JSON, &forms);
    let forms = [edited(KEYS, &[("0.5", "'0,5'"), ("0.25", "'0.25'"), ("linear", "Linear")])];
    desk.assert_same("bake mask.toml talk.toml", "talk.toml", KEYS, &forms);
}

#[test]
fn an_obj_is_read_in_every_dialect() {
    const OBJ: &str = "v 0 0 0\nv 1 0 0\nv 1.5 1 0\nv 0.5 2 0\nv 0 1 0.25\ng a\nf 1 2 3 4 5\n";

    let forms = [
        edited(OBJ, &[("1 2 3 4 5", "-5 -4 -3 -2 -1")]),
        edited(OBJ, &[("1 2 3 4 5", "1 2 \\\n 3 4 \\\r\n5"), ("1.5 1", "1.5 \\\n1")]),
        edited(OBJ, &[("1 2 3 4 5", "1// 2// 3// 4// 5// # a pentagon"), ("g a", "\n# faces\ns off\ng a")]),
        edited(OBJ, &[(" ", " \t"), ("\n", " \r")]),
        edited(OBJ, &[("v ", "V "), ("f ", "F "), (".", ",")]),
        edited(OBJ, &[("1.5", "+15E-1"), ("0.25", ".25 1")]),
        edited(OBJ, &[("v 0 0 0", "mtllib C:\\art\\lost.mtl\nv 0 0 0")]),
    ];
    Desk::new().assert_same("build a.obj", "a.obj", OBJ, &forms);
}

#[test]
fn a_gltf_and_a_baseline_are_read_in_any_encoding() {
    let desk = Desk::with_mask();
    desk.assert_same("build a.gltf", "a.gltf", crate::TRIANGLE_GLTF, &[]);
    assert_eq!(desk.run("check mask.toml --strict").code, 1);
    desk.succeed("check mask.toml --baseline known.json --update-baseline");
    for form in saved(&desk.text("known.json")) {
        desk.write("known.json", form);
        desk.succeed("check mask.toml --baseline known.json");
    }
}

#[test]
fn a_shape_answers_to_every_spelling_of_its_name() {
    const SPELLINGS: [&str; 4] = ["eyeBlinkLeft", "eyeBlink_L", "EyeBlinkLeft", "blendShape1.eyeBlinkLeft"];

    let desk = Desk::new();
    for own in SPELLINGS {
        desk.write("a.gltf", triangle(|model| model["meshes"][0]["extras"]["targetNames"] = json!([own])));
        for asked in SPELLINGS {
            desk.write("a.toml", format!("mesh.file = 'a.gltf'\nshapes.shut.sculpt.target = '{asked}'"));
            for input in [format!("a.gltf --set {asked}=0.5"), "a.toml --set shut=0.5".into()] {
                desk.succeed(&format!("pose {input} -o posed.obj"));
                assert!(desk.text("posed.obj").contains("v 1.5 0 0\n"), "`{asked}` for `{own}`: {input}");
            }
        }
        desk.refuse("pose a.gltf --set eyeBlink_R=1 -o posed.obj", &["no control is named `eyeBlink_R`"]);
    }
}
