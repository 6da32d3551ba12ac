//! Each kind of take gives the right weights at the right times, and a broken one is refused with its cause.

use serde_json::json;

use crate::Desk;

#[test]
fn live_link_face_is_read_by_column_name_and_timecode() {
    let text = "Timecode,BlendShapeCount,MouthRight,MouthLeft,JawOpen,EyeBlinkLeft,TongueOut,CheekPuff,HeadYaw,LeftEyeYaw\n\
                16:55:51:58.500,61,0.1,0,0,0,0.5,0,0,0.3\n\
                16:55:52:00.500,61,0.2,0,1.05,0,0.6,0,0.2,0.1\n\
                16:55:52:28.500,61,0.3,0,0.5,1,0.7,0,0,0.2\n";
    let (clip, warnings) = Desk::with_face().bake("talk.csv", text, "");
    let expected =
        [("jawOpen", 1.0 / 30.0, 1.0), ("mouthRight", 0.5, 0.3), ("mouthLeft", 0.5, 0.0), ("eyeBlink_L", 0.5, 1.0)];
    clip.assert(0.5, &expected);
    let told = [
        "no control for 1 of",
        "note: TongueOut\n",
        "2 of the channels of `talk.csv` never move",
        "MouthLeft, CheekPuff",
        "turns of the head",
    ];
    assert!(told.iter().all(|own| warnings.contains(own)), "{warnings}");
}

#[test]
fn audio2face_is_read_as_json_and_as_csv() {
    let desk = Desk::with_face();
    let take = json!({ "exportFps": 25, "facsNames": ["eyeBlinkLeft", "jawOpen"], "weightMat": [[0, 0], [1, "0.25"], [0, 0.75]] });
    let csv = ",timeCode,blendShapes.EyeBlinkLeft,blendShapes.JawOpen\n0,0.0,0,0\n1,0.04,1,0.25\n2,0.08,0,0.75\n";
    for (name, text) in [("a.json", take.to_string().as_str()), ("a.csv", csv)] {
        let (clip, warnings) = desk.bake(name, text, "");
        clip.assert(0.08, &[("eyeBlink_L", 0.04, 1.0), ("eyeBlink_R", 0.04, 0.0), ("jawOpen", 0.08, 0.75)]);
        assert_eq!(warnings, "");
    }
}

#[test]
fn mediapipe_is_read_from_the_web_and_from_python_and_a_lost_face_is_bridged() {
    let desk = Desk::with_face();
    let scores =
        |key: &str, open: f64| json!([{ key: "_neutral", "score": 1 }, { "index": 25, key: "jawOpen", "score": open }]);
    let web =
        |open: f64| json!({ "faceLandmarks": [], "faceBlendshapes": [{ "categories": scores("categoryName", open) }] });
    let (clip, warnings) =
        desk.bake("web.json", &json!([web(0.2), { "faceBlendshapes": [] }, web(0.6)]).to_string(), "");
    clip.assert(2.0 / 30.0, &[("jawOpen", 1.0 / 30.0, 0.4)]);
    assert!(
        warnings.contains("1 of 3 frames have no face") && warnings.contains("30 to a second is assumed"),
        "{warnings}"
    );

    let (clip, _) = desk.bake("rated.json", &json!({ "fps": 10, "frames": [web(0.2), web(0.6)] }).to_string(), "");
    clip.assert(0.1, &[("jawOpen", 0.1, 0.6)]);
    let python =
        |ms: u32, open: f64| json!({ "timestamp_ms": ms, "face_blendshapes": [scores("category_name", open)] });
    let (clip, warnings) = desk.bake("py.jsonl", &format!("{}\n{}\n", python(5000, 0.0), python(5050, 0.8)), "");
    clip.assert(0.05, &[("jawOpen", 0.05, 0.8)]);
    assert_eq!(warnings, "");
}

#[test]
fn plain_csv_may_count_frames_leave_cells_empty_and_come_from_a_spreadsheet() {
    let desk = Desk::with_face();
    let (clip, _) = desk.bake("a.csv", "frame,jawOpen,eyeBlink\n10,0,0\n22,,1\n34,1,0\n", "--fps 24");
    clip.assert(1.0, &[("jawOpen", 0.5, 0.5), ("eyeBlink_L", 0.5, 1.0), ("eyeBlink_R", 0.25, 0.5)]);
    let (clip, _) = desk.bake("b.csv", "\u{feff}Take 3;;\r\n\r\nSeconds;Line;JAW OPEN\r\n0;;0\r\n1,5;Ah!;0,5\r\n", "");
    clip.assert(1.5, &[("jawOpen", 1.5, 0.5)]);
}

#[test]
fn gaps_are_bridged_and_other_units_are_told() {
    let desk = Desk::with_face();
    let text = "# seconds,jawOpen,mouthLeft\ns,weight,weight\n0,0,0\n1,nan,0.1\n# a note\n2,0.1\n4,1,0.4\n";
    let (clip, warnings) = desk.bake("a.csv", text, "");
    clip.assert(4.0, &[("jawOpen", 1.0, 0.25), ("jawOpen", 2.0, 0.5), ("mouthLeft", 2.0, 0.2)]);
    assert!(warnings.contains("1 of 4 rows are cut short"), "{warnings}");
    let (_, warnings) = desk.bake("b.csv", "time,jawOpen\n0,2\n33,35\n66,60\n", "--fps 30");
    assert!(
        ["33 seconds apart", "go far past 1", "`fps` does nothing"].iter().all(|own| warnings.contains(own)),
        "{warnings}"
    );
    desk.write("c.csv", "Timecode,JawOpen\n00:00:00:56,\n00:00:00:58,0.5\n00:00:01:00,1\n");
    desk.refuse("bake face.gltf c.csv --fps 30 -o out.glb", &["counts to frame 58, so its rate is not 30"]);
}

#[test]
fn rhubarb_gives_one_clip_as_json_and_as_tsv_and_plays_on_arkit_shapes() {
    let desk = Desk::with_face();
    let cues = [(0.0, 0.3, "X"), (0.3, 0.7, "D"), (0.7, 0.72, "A"), (0.72, 1.1, "D"), (1.1, 1.4, "X")];
    let listed = cues.map(|(start, end, value)| json!({ "start": format!("{start:.2}"), "end": end, "value": value }));
    let (from_json, warnings) =
        desk.bake("a.json", &json!({ "metadata": { "duration": "1.40" }, "mouthCues": listed }).to_string(), "");
    let expected = [("jawOpen", 0.1, 0.0), ("jawOpen", 0.5, 0.52), ("jawOpen", 0.71, 0.0), ("mouthPress_L", 0.71, 0.6)];
    from_json.assert(1.4, &expected);
    assert_eq!(warnings, "");
    assert!((0.1..0.4).contains(&from_json.at("jawOpen", 0.3)), "the cues are blended");

    let tsv: String = cues.iter().map(|(start, _, value)| format!("{start:.2}\t{value}\n")).collect();
    let (from_tsv, _) = desk.bake("a.tsv", &(tsv + "1.40\tX\n"), "");
    assert_eq!((from_tsv.seconds, from_tsv.values), (from_json.seconds, from_json.values));
}

#[test]
fn keyed_poses_ease_go_straight_or_step() {
    let text = "keys = [\n{ at = 0.5, pose = \"rest\" },\n{ at = 1.5, pose = { jawOpen = 1 } },\n\
                { at = 2.5, pose = { mouthLeft = 1 }, ease = \"linear\" },\n{ at = 3, pose = \"rest\", ease = \"step\" },\n]";
    let (clip, _) = Desk::with_face().bake("keys.toml", text, "");
    let eased = [("jawOpen", 0.25, 0.0), ("jawOpen", 0.75, 0.156), ("jawOpen", 1.5, 1.0), ("jawOpen", 1.75, 0.75)];
    clip.assert(3.0, &[&eased[..], &[("mouthLeft", 2.99, 1.0), ("mouthLeft", 3.0, 0.0)]].concat());
}

#[test]
fn a_broken_take_is_refused_with_its_cause() {
    let desk = Desk::with_face();
    let cases = [
        ("a.csv", "", "the file is empty"),
        ("a.csv", "seconds,jawOpen\n", "it has no frames"),
        ("a.csv", "seconds,jawOpen\n0,0\n1,#REF!\n", "line 3: `#REF!` under `jawOpen` is no number"),
        ("a.csv", "seconds,jawOpen\n0,5,0,8\n", "line 2 has more cells than there are names"),
        ("a.csv", "seconds,jawOpen\n1,0\n0,1\n", "line 3: its time is before"),
        ("a.csv", "seconds,jawOpen\n0,0\n1e9,1\n", "more than 100000 seconds"),
        ("a.csv", "seconds,wings\n0,0\n", "no channel of `a.csv` is named like a control"),
        ("a.csv", "version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        ("a.tsv", "0.0\tX\n0.1\tQ\n", "line 2: `Q` is none of Rhubarb's shapes"),
        ("a.tsv", "0.5\tX\n0.1\tA\n", "the cue at 0.1 seconds comes after"),
        ("a.json", "{\"mouthCues\": [{\"start\": 0, \"end\": 1e9, \"value\": \"A\"}]}", "more than 1048576 frames"),
        (
            "a.json",
            "{\"facsNames\": [\"jawOpen\"], \"weightMat\": [[0], [0, 1]]}",
            "frame 1 is not a list of 1 numbers",
        ),
        ("a.json", "{\"mouthCues\": [", "it is not valid JSON"),
        ("a.json", "{\"asset\": {}}", "no `mouthCues`, no `weightMat`"),
        ("a.toml", "keys = [{ at = 1, pose = \"glum\" }]", "no pose is named `glum`"),
        ("a.toml", "keys = [{ at = 1, pose = {} }, { at = 1, pose = {} }]", "this key is not after the one at 1"),
        ("a.toml", "keys = [{ at = 1, pose = { jawOpen = 2 } }]", "`jawOpen` cannot be 2"),
        ("a.toml", "fps = 30", "needs `keys` or `file`"),
        ("a.toml", "file = \"lost.csv\"", "there is no such file"),
    ];
    for (name, text, cause) in cases {
        desk.write(name, text);
        desk.refuse(&format!("bake face.gltf {name} -o out.glb"), &[cause]);
    }
    assert!(!desk.path("out.glb").exists());
}

#[test]
fn a_take_cut_short_anywhere_is_baked_or_refused() {
    let desk = Desk::with_face();
    let takes = [
        ("a.csv", "Timecode,JawOpen\n00:00:01:59.5,0.5\n00:00:02:01,1\n"),
        ("a.tsv", "0.00\tX\n0.10\tA\n0.10\tG\n0.20\tX\n"),
        ("a.json", "[{\"time\":1,\"faceBlendshapes\":[[{\"label\":\"jawOpen\",\"score\":1}]]}]"),
        ("a.toml", "keys = [{ at = 0, pose = \"rest\", ease = \"step\" }]\nfps = 24\n"),
    ];
    for (name, text) in takes {
        let bakes = |end: usize| {
            desk.write(name, &text[..end]);
            rigsmith::bake(&desk.path("face.gltf").into(), desk.path(name), desk.path("out.glb"), &Default::default())
                .is_ok()
        };
        let results: Vec<bool> = (0..=text.len()).map(bakes).collect();
        assert!(!results[0] && results[text.len()], "{name}");
    }
}
