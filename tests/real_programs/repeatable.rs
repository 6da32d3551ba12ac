//! One input always builds the same bytes, and those bytes load as the rig that they were built from.

use std::fs;
use std::path::Path;
use std::process::Command;

use rigsmith::{Input, Rig};
use tempfile::TempDir;

use crate::support::{Head, Parts, build, heads, load, on_disk, seeded_pose};

const POSES: u64 = 100;

/// The GLB from a process of its own, since each process seeds its hash tables differently.
fn build_apart(head: &Head, mesh: Option<&Path>, threads: usize) -> Vec<u8> {
    let folder = TempDir::new().unwrap();
    let out = folder.path().join("built.glb");
    let mut command = Command::new(env!("CARGO_BIN_EXE_rigsmith"));
    command.env("RAYON_NUM_THREADS", threads.to_string()).arg("build").arg(head.input.path()).arg("-o").arg(&out);
    let output = command.args(mesh.iter().flat_map(|&mesh| [Path::new("--mesh"), mesh])).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    fs::read(out).unwrap()
}

fn differing_bytes(a: &[u8], b: &[u8]) -> usize {
    a.iter().zip(b).filter(|(a, b)| a != b).count() + a.len().abs_diff(b.len())
}

/// In how many seeded poses any position, normal, weight or bone transform differs at all.
fn differing_poses(a: &Rig, b: &Rig) -> usize {
    assert!(a.controls().eq(b.controls()) && a.poses().eq(b.poses()) && a.triangles() == b.triangles());
    assert!(a.bones().eq(b.bones()) && a.targets().eq(b.targets()));
    let same = |seed: u64| {
        let (mut a, mut b) = (seeded_pose(a, seed), seeded_pose(b, seed));
        let (a, b) = (a.evaluate(), b.evaluate());
        (a.positions(), a.normals(), a.target_weights()) == (b.positions(), b.normals(), b.target_weights())
            && a.bone_transforms().eq(b.bone_transforms())
    };
    (0..POSES).filter(|&seed| !same(seed)).count()
}

#[test]
#[ignore = "needs RIGSMITH_TEST_DATA"]
fn builds_are_byte_identical_on_any_number_of_threads() {
    for head in heads() {
        let counts =
            [1, 5].map(|threads| differing_bytes(&head.glb, &build_apart(head, head.mesh.as_deref(), threads)));
        println!("builds: {}, on 1 and on 5 threads: {counts:?} of {} bytes differ", head.name, head.glb.len());
        assert_eq!(counts, [0, 0]);
    }
}

#[test]
#[ignore = "needs RIGSMITH_TEST_DATA"]
fn a_planted_change_to_the_mesh_changes_the_build() {
    let head = &heads()[0];
    let mut parts = Parts::of(&fs::read(head.input.path().with_extension("glb")).unwrap());
    let same = on_disk(&parts.glb(), |mesh| differing_bytes(&head.glb, &build_apart(head, Some(mesh), 1)));
    parts.change_floats("/meshes/0/primitives/0/attributes/NORMAL", |at, n| if at == 0 { n + 1e-6 } else { n });
    let changed = on_disk(&parts.glb(), |mesh| differing_bytes(&head.glb, &build_apart(head, Some(mesh), 1)));
    println!("builds: one normal changed by a millionth: {changed} bytes differ");
    assert!(same == 0 && changed > 0);
}

#[test]
#[ignore = "needs RIGSMITH_TEST_DATA"]
fn a_built_glb_loads_as_the_same_rig() {
    for head in heads() {
        let poses = differing_poses(&head.rig, &load(&head.glb));
        let bytes = differing_bytes(&head.glb, &on_disk(&head.glb, |path| build(&Input::new(path))));
        println!("reload: {}: {poses} of {POSES} poses differ; built again, {bytes} bytes differ", head.name);
        assert_eq!((poses, bytes), (0, 0));
    }
}

#[test]
#[ignore = "needs RIGSMITH_TEST_DATA"]
fn a_planted_change_to_the_logic_is_found() {
    let head = &heads()[0];
    let mut parts = Parts::of(&head.glb);
    let degrees = &mut parts.json["extras"]["rigsmith"]["logic"]["motions"][0]["turn"][0];
    *degrees = (degrees.as_f64().unwrap() + 0.001).into();
    let poses = differing_poses(&head.rig, &load(&parts.glb()));
    println!("reload: one turn changed by 0.001 degrees: {poses} of {POSES} poses differ");
    assert!(poses > 0);
}
