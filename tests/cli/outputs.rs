//! Outputs are replaced whole or not at all, and never replace what was read.

use std::fs;

use crate::{Desk, SQUARE_MTL, SQUARE_OBJ};

#[test]
fn no_file_that_was_read_is_replaced() {
    let desk = Desk::new();
    desk.succeed("build square.obj -o built.glb");
    desk.refuse("build built.glb -o .", &["one of the inputs"]);
    desk.refuse("pose square.obj -o new/../square.obj", &["one of the inputs"]);
    // The OBJ itself would be new, but its MTL would be the one that was read.
    fs::rename(desk.path("square.obj"), desk.path("other.obj")).unwrap();
    desk.refuse("pose other.obj -o square.obj", &["`square.mtl`", "one of the inputs"]);
    assert_eq!((desk.text("other.obj"), desk.text("square.mtl")), (SQUARE_OBJ.into(), SQUARE_MTL.into()));
    assert!(!desk.path("square.obj").exists());
}

#[test]
fn a_failure_leaves_the_old_outputs_and_no_litter() {
    let desk = Desk::new();
    fs::create_dir_all(desk.path("out/triangle.glb")).unwrap();
    fs::write(desk.path("out/square.glb"), "old").unwrap();
    let inputs = ["square.obj", "triangle.gltf"].map(|name| desk.path(name).into());
    let error = rigsmith::build(&inputs, desk.path("out")).unwrap_err().to_string();
    assert!(error.contains("triangle.glb") && error.contains("it is a folder"), "{error}");
    assert_eq!(desk.text("out/square.glb"), "old");
    assert_eq!(desk.names("out"), ["square.glb", "triangle.glb"]);
}

#[cfg(unix)]
#[test]
fn a_link_is_followed_to_see_what_would_be_replaced() {
    let desk = Desk::new();
    std::os::unix::fs::symlink("square.obj", desk.path("input.obj")).unwrap();
    desk.refuse("pose square.obj -o input.obj", &["one of the inputs"]);
    fs::write(desk.path("real.glb"), "old").unwrap();
    std::os::unix::fs::symlink("real.glb", desk.path("link.glb")).unwrap();
    desk.succeed("build square.obj -o link.glb");
    assert!(desk.path("link.glb").is_symlink() && desk.read("real.glb").starts_with(b"glTF"));
}

#[cfg(unix)]
#[test]
fn a_new_output_has_ordinary_permissions_and_a_replaced_one_keeps_its_own() {
    use std::os::unix::fs::PermissionsExt;

    let desk = Desk::new();
    let mode = |name: &str| fs::metadata(desk.path(name)).unwrap().permissions().mode() & 0o777;
    desk.succeed("build square.obj -o built.glb");
    assert_eq!(mode("built.glb"), mode("square.obj"));
    fs::set_permissions(desk.path("built.glb"), fs::Permissions::from_mode(0o640)).unwrap();
    desk.succeed("build square.obj -o built.glb");
    assert_eq!(mode("built.glb"), 0o640);
}

/// A limit on the size of files fails a write part of the way, as a full disk does, or kills the program there.
#[cfg(unix)]
#[test]
fn a_full_disk_or_a_kill_leaves_the_old_output_whole() {
    let desk = Desk::new();
    desk.write("mask.glb", include_bytes!("../frozen/mask.glb"));
    let calls = [
        ("build mask.glb", "a.glb"),
        ("sheet mask.glb --size 64", "a.png"),
        ("pose mask.glb", "a.obj"),
        ("check mask.glb --format html", "a.html"),
        ("fix mask.glb", "b.glb"),
    ];
    for (line, out) in calls {
        desk.write(out, "old");
        let names = desk.names(".");
        let run = |first: &str| {
            let script = format!("{first}; ulimit -c 0 -f 2; exec rigsmith {line} -o {out}");
            crate::shell::bash(desk.0.path(), &script).output().unwrap()
        };
        let full = run("trap '' XFSZ");
        let told = String::from_utf8(full.stderr).unwrap();
        assert!(full.status.code() == Some(2) && told.contains(&format!("cannot write `{out}`")), "{told}");
        assert_eq!((desk.text(out), desk.names(".")), ("old".into(), names));
        assert_eq!((run(":").status.code(), desk.text(out)), (None, "old".into()));
    }
}
