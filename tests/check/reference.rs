//! The search against brute force: whole heads in random poses, with none of the check's anatomy or gauges.

mod clashes;
mod head;
mod poses;

use std::collections::BTreeSet;

use rayon::prelude::*;
use rigsmith::{Evaluator, Rig};

use super::data::data;
use super::*;
use clashes::{Clash, Kind, Reference};
use head::Head;
use poses::{Pose, unsided};

const POSES: usize = 2000;
const SEED: u64 = 1;

/// Every visible clash in the random poses of a GLB of the ICT head, and what `check` says of that file.
fn trial(desk: &Desk, file: &str) -> (Vec<(Pose, Clash)>, Value) {
    let rig = Rig::load(desk.path(file)).unwrap();
    let head = Head::new(&rig, &fs::read(desk.path(file)).unwrap());
    let reference = Reference::new(&head);
    let poses = poses::random(&rig, POSES, SEED);
    let of_chunk = |poses: &[Pose]| {
        let (mut face, mut posed, mut found) = (Evaluator::new(&rig), head.at_rest(), Vec::new());
        for pose in poses {
            face.reset();
            pose.iter().for_each(|(name, value)| face.set(name, *value).unwrap());
            posed.update(face.evaluate().positions());
            found.extend(reference.clashes(&mut posed).into_iter().map(|clash| (pose.clone(), clash)));
        }
        found
    };
    (poses.par_chunks(POSES / 20).flat_map_iter(of_chunk).collect(), desk.json(file))
}

/// The clashes for which no finding of a fitting rule has only controls of their pose. One at rest accounts for none.
fn unaccounted<'a>(clashes: &'a [(Pose, Clash)], findings: &[&Value]) -> Vec<&'a (Pose, Clash)> {
    let is_told = |(pose, clash): &(Pose, Clash)| {
        let controls: BTreeSet<&str> = pose.iter().map(|(name, _)| unsided(name)).collect();
        findings.iter().filter(|finding| clash.kind.rules().iter().any(|&rule| finding["rule"] == rule)).any(|found| {
            let own = found["pose"].as_object().unwrap();
            !own.is_empty() && own.keys().all(|name| controls.contains(unsided(name)))
        })
    };
    clashes.iter().filter(|clash| !is_told(clash)).collect()
}

fn findings(report: &Value) -> Vec<&Value> {
    list(&report["findings"]).iter().chain(list(&report["waived"])).collect()
}

#[track_caller]
fn assert_accounted(name: &str, clashes: &[(Pose, Clash)], report: &Value) {
    let missed = unaccounted(clashes, &findings(report));
    let count = |kind: Kind| clashes.iter().filter(|(_, clash)| clash.kind == kind).count();
    let kinds = Kind::ALL.map(|kind| format!("{} {kind:?}", count(kind))).join(", ");
    println!(
        "reference: {name}: {} clashes in {POSES} poses ({kinds}), {} unaccounted for",
        clashes.len(),
        missed.len()
    );
    for (pose, Clash { kind, mm, at, view }) in &missed {
        let settings: Vec<String> = pose.iter().map(|(name, value)| format!("{name}={value}")).collect();
        println!("reference:   {kind:?} {mm:.1} mm at {at:.4} from {view:.2}: {}", settings.join(" "));
    }
    assert!(missed.is_empty());
}

#[test]
#[ignore = "needs RIGSMITH_TEST_DATA"]
fn the_search_accounts_for_every_visible_clash_of_the_scanned_shapes() {
    let desk = Desk(TempDir::new().unwrap());
    fs::copy(data("heads/ict/scanned-shapes.glb"), desk.path("scans.glb")).unwrap();
    let (clashes, report) = trial(&desk, "scans.glb");

    // The trial can fail: there are clashes to miss, and only findings of their own rules account for them.
    assert!(clashes.len() >= 20, "only {} clashes", clashes.len());
    for kind in Kind::ALL {
        let mut others = findings(&report);
        others.retain(|finding| kind.rules().iter().all(|&rule| finding["rule"] != rule));
        let of_kind = |(_, clash): &&(Pose, Clash)| clash.kind == kind;
        let missed = unaccounted(&clashes, &others).into_iter().filter(of_kind).count();
        println!("reference: scanned shapes: without the findings of {:?}, {missed} are missed", kind.rules());
        assert_eq!(missed, clashes.iter().filter(of_kind).count());
    }
    assert_accounted("scanned shapes", &clashes, &report);
}

#[test]
#[ignore = "needs RIGSMITH_TEST_DATA"]
fn the_search_accounts_for_every_visible_clash_of_the_arkit_preset() {
    let desk = Desk(TempDir::new().unwrap());
    fs::copy(data("heads/ict/neutral.glb"), desk.path("neutral.glb")).unwrap();
    assert_eq!(desk.run("build neutral.glb --preset arkit --profile hybrid -o arkit.glb").code, 0);
    let (clashes, report) = trial(&desk, "arkit.glb");
    assert_accounted("arkit", &clashes, &report);
}

#[test]
#[ignore = "needs RIGSMITH_TEST_DATA"]
fn the_reference_finds_planted_clashes_and_no_hidden_contact() {
    let desk = Desk(TempDir::new().unwrap());
    let shapes = r#"
        [mesh]
        file = "neutral.glb"
        [shapes.sunken]
        steps = [{ move = { at = "lid_upper", by = [0, 0, -0.1], reach = 0.2 } }]
        [shapes.pierce]
        steps = [{ move = { at = "lip_lower", lip = "lower", by = [0, 0.14, 0.05], reach = 0.3 } }]
    "#;
    fs::copy(data("heads/ict/neutral.glb"), desk.path("neutral.glb")).unwrap();
    fs::write(desk.path("rig.toml"), format!("{shapes}{BITE}{SNARL}")).unwrap();
    let run = desk.run("build rig.toml -o planted.glb");
    assert_eq!(run.code, 0, "{}", run.stderr);
    let rig = Rig::load(desk.path("planted.glb")).unwrap();
    let head = Head::new(&rig, &fs::read(desk.path("planted.glb")).unwrap());
    let reference = Reference::new(&head);
    let planted =
        [("snarl", Some(Kind::Teeth)), ("sunken", Some(Kind::Eyeball)), ("pierce", Some(Kind::Lips)), ("bite", None)];
    let found = planted.map(|(control, _)| {
        let (mut face, mut posed) = (Evaluator::new(&rig), head.at_rest());
        face.set(control, 1.0).unwrap();
        posed.update(face.evaluate().positions());
        let clashes = reference.clashes(&mut posed);
        println!("reference: {control}: {clashes:?}");
        let deepest = clashes.into_iter().max_by(|a, b| a.mm.total_cmp(&b.mm));
        (control, deepest.map(|clash| clash.kind))
    });
    assert_eq!(found, planted);
}
