//! Many inputs at once: one that fails costs only itself, and nothing depends on the number of threads.

use std::fs;

use serde_json::{Value, json};

use crate::Desk;

#[test]
fn build_writes_the_good_inputs_and_names_the_others() {
    let desk = Desk::new();
    fs::write(desk.path("typo.toml"), "format = 1\n[mesh]\nfiel = \"square.obj\"\n").unwrap();
    fs::create_dir_all(desk.path("out/blocked.glb")).unwrap();
    fs::copy(desk.path("square.obj"), desk.path("blocked.obj")).unwrap();
    let run = desk.run("build lost.glb square.obj typo.toml blocked.obj triangle.gltf -o out");
    assert_eq!((run.code, run.stdout.as_str()), (2, "wrote out/square.glb\nwrote out/triangle.glb\n"));
    assert!(run.stderr.starts_with("[1/5] lost.glb: failed\n[2/5] square.obj\n[3/5] typo.toml: failed\n"));
    for line in ["error: in `typo.toml`, ", "error: in `blocked.obj`, cannot write", "error: cannot read `lost.glb`"] {
        assert!(run.stderr.contains(line), "{}", run.stderr);
    }
    assert!(run.stderr.ends_with("error: 3 of 5 inputs failed: `lost.glb`, `typo.toml`, `blocked.obj`\n"));
    assert_eq!(desk.names("out"), ["blocked.glb", "square.glb", "triangle.glb"]);

    assert_eq!(desk.succeed("build square.obj -o alone.glb").stderr, "", "one input shows no progress");
    assert_eq!(desk.read("out/square.glb"), desk.read("alone.glb"));
}

#[test]
fn the_library_functions_write_all_or_nothing() {
    let desk = Desk::new();
    let (before, inputs) = (desk.names("."), ["square.obj", "lost.glb"].map(|name| desk.path(name).into()));
    let mut options = rigsmith::CheckOptions::default();
    options.output = Some(desk.path("out/check.txt"));
    let errors = [
        rigsmith::build(&inputs, desk.path("out")).unwrap_err(),
        rigsmith::sheet(&inputs, desk.path("out/sheet.png"), &Default::default()).unwrap_err(),
        rigsmith::check(&inputs, &options).unwrap_err(),
    ];
    assert!(errors.iter().all(|error| error.diagnostics()[0].inputs() == [desk.path("lost.glb")]));
    assert_eq!(desk.names("."), before);
}

#[test]
fn a_mistake_that_inputs_share_is_told_once() {
    let run = Desk::new().run("build square.obj triangle.gltf --preset arkti -o out");
    assert_eq!((run.code, run.stderr.matches("`arkti`").count()), (2, 1), "{}", run.stderr);
    assert!(run.stderr.contains("note: in `square.obj`, `triangle.gltf`"), "{}", run.stderr);
}

#[test]
fn no_output_replaces_the_mesh_of_an_input_that_failed() {
    let desk = Desk::new();
    fs::write(desk.path("square.glb"), "a damaged model").unwrap();
    fs::write(desk.path("rig.toml"), "format = 1\n[mesh]\nfile = \"square.glb\"\n").unwrap();
    desk.refuse("build square.obj rig.toml -o .", &["one of the inputs", "2 of 2 inputs failed"]);
    assert_eq!(desk.text("square.glb"), "a damaged model");
}

#[test]
fn a_sheet_has_a_row_for_each_good_input() {
    let desk = Desk::new();
    desk.succeed("sheet square.obj triangle.gltf --size 32 -o good.png");
    let run = desk.run("sheet square.obj lost.glb triangle.gltf --size 32 -o some.png");
    assert_eq!((run.code, run.stdout.as_str()), (2, "wrote some.png\n"));
    assert_eq!(desk.read("some.png"), desk.read("good.png"));
    // Alone, the square would show its rest pose. Beside the triangle it is drawn again, on the sheet of shapes.
    desk.succeed("sheet square.obj triangle.gltf --size 32 --sheet shapes -o shapes.png");
    assert_eq!(desk.read("shapes.png"), desk.read("good.png"));

    fs::write(desk.path("smile.gltf"), desk.text("triangle.gltf").replace("grow", "smile")).unwrap();
    let run = desk.run("sheet triangle.gltf smile.gltf --view mouth --size 32 -o mouths.png");
    assert_eq!((run.code, run.stdout.as_str()), (2, "wrote mouths.png\n"));
    assert!(run.stderr.contains("in `triangle.gltf`, cannot find the mouth"), "{}", run.stderr);

    desk.refuse("sheet lost.glb gone.glb -o none.png", &["2 of 2 inputs failed"]);
    desk.refuse(&format!("sheet {} --size 4096 -o none.png", "triangle.gltf ".repeat(5)), &["too large"]);
    assert!(!desk.path("none.png").exists());
}

#[test]
fn check_names_the_inputs_that_failed() {
    let desk = Desk::new();
    let run = desk.run("check lost.glb square.obj --format json");
    let report: Value = serde_json::from_str(&run.stdout).unwrap();
    let failed = json!([{ "input": "lost.glb", "errors": ["cannot read `lost.glb`: there is no such file"] }]);
    assert_eq!((run.code, &report["failed"], &report["skipped"][0]["input"]), (2, &failed, &json!("square.obj")));
    assert!(desk.run("check lost.glb square.obj").stdout.ends_with("lost.glb: FAILED, so it was not checked\n"));
}

#[test]
fn nothing_depends_on_the_number_of_threads() {
    let desk = Desk::new();
    // The slowest comes first, so that the others end before it.
    fs::copy("rigs/ada.glb", desk.path("ada.glb")).unwrap();
    let inputs = "ada.glb lost.glb square.obj triangle.gltf";
    let run = |threads: &str| {
        let lines = ["build -o out", "sheet --sheet poses --size 32 -o out/cast.png", "check --format json"];
        let said = lines.map(|line| {
            let output = desk.command(&format!("{line} {inputs} --jobs {threads}")).output().unwrap();
            (output.status.code(), output.stdout, output.stderr)
        });
        let files: Vec<Vec<u8>> = desk.names("out").iter().map(|name| desk.read(&format!("out/{name}"))).collect();
        fs::remove_dir_all(desk.path("out")).unwrap();
        assert_eq!(files.len(), 4);
        (said, files)
    };
    assert!(run("1") == run("5"));
    desk.refuse("--jobs 0 check square.obj", &["--jobs", "1..=1024"]);
}

#[test]
fn the_shards_of_a_cast_add_up_to_it() {
    let desk = Desk::new();
    for name in ["a.gltf", "b.gltf", "c.gltf"] {
        fs::write(desk.path(name), desk.text("triangle.gltf")).unwrap();
    }
    let inputs = "a.gltf square.obj b.gltf triangle.gltf c.gltf";
    let whole = desk.succeed(&format!("build {inputs} -o whole")).stdout.replace("whole", "OUT");
    for count in [1, 2, 5, 7] {
        let shard = |index| desk.succeed(&format!("build {inputs} -o in{count} --shard {index}/{count}")).stdout;
        let written: Vec<String> = (1..=count).map(shard).collect();
        assert_eq!(written.concat().replace(&format!("in{count}"), "OUT"), whole);
        assert!(written.iter().all(|own| own.lines().count() <= 5_usize.div_ceil(count)));
    }
    assert_eq!(desk.read("in7/square.glb"), desk.read("whole/square.glb"));

    desk.succeed(&format!("sheet {inputs} --size 32 --shard 1/2 -o shard.png"));
    desk.succeed("sheet a.gltf square.obj --size 32 -o two.png");
    assert_eq!(desk.read("shard.png"), desk.read("two.png"));
    let verdict = |line: String| desk.run(&format!("check --format json {line}")).stdout;
    assert_eq!(verdict(format!("{inputs} --shard 1/2")), verdict("a.gltf square.obj".into()));
}

#[test]
fn a_shard_answers_for_its_own_inputs_and_respects_the_others() {
    let desk = Desk::new();
    desk.succeed("build square.obj lost.glb -o out --shard 1/2");
    desk.refuse("build square.obj lost.glb -o out --shard 2/2", &["lost.glb", "no such file"]);
    fs::copy(desk.path("out/square.glb"), desk.path("square.glb")).unwrap();
    desk.refuse("build square.obj square.glb -o out --shard 1/2", &["both", "would go there"]);
    fs::write(desk.path("rig.toml"), "format = 1\n[mesh]\nfile = \"square.glb\"\n").unwrap();
    desk.refuse("build square.obj rig.toml -o . --shard 1/2", &["one of the inputs"]);

    // A matrix that is wider than the cast still gets its reports.
    let run =
        desk.succeed("check square.obj --shard 1/3 --report a.json --report a.xml --report a.sarif --report a.html");
    assert!(run.stderr.contains("this one has none"), "{}", run.stderr);
    assert_eq!(serde_json::from_str::<Value>(&desk.text("a.json")).unwrap()["findings"], json!([]));
    for shard in ["0/2", "3/2", "1/0"] {
        desk.refuse(&format!("check square.obj --shard {shard}"), &["there is no shard"]);
    }
    desk.refuse("check square.obj --shard 1/2 --baseline known.json --update-baseline", &["cannot be used with"]);
    desk.refuse("check square.obj --shard 2", &["such as 2/4"]);
}
