//! A face whose shapes have gone to bones is valid glTF, and its clips play it with none of our logic.

use rigsmith::{Evaluator, Input, Profile};
use serde_json::json;
use tempfile::TempDir;

use crate::support::{data, load, on_disk};
use crate::three::{Trial, errors_mm, worst};
use crate::validator::faults;

#[test]
#[ignore = "needs Node and RIGSMITH_TEST_DATA"]
fn decomposed_files_have_no_new_fault_and_their_clips_play_in_three_js() {
    /// Keys are placed to within a share of the model's diagonal, which on a body is 0.012 mm.
    const MOST_STRAY_MM: f64 = 0.025;

    let scans = [&[("jawOpen", 0.5)][..], &[("eyeLookUp_L", 0.7)], &[("eyeBlink_R", 0.8), ("mouthSmile_L", 1.0)]];
    let avatar =
        [&[("h_expressions.MouthOpen_h", 0.5)][..], &[("h_expressions.Shout_h", 0.8)], &[("h_expressions.FV_h", 1.0)]];
    for (path, profile, poses) in [
        ("ict/scanned-shapes.glb", Profile::Hybrid, scans),
        ("ict/scanned-shapes.glb", Profile::Bones, scans),
        ("valid/avatar.glb", Profile::Bones, avatar),
    ] {
        let (folder, source) = (TempDir::new().unwrap(), data(&format!("heads/{path}")));
        let written =
            rigsmith::decompose(&Input::new(&source).profile(profile), folder.path().join("out.glb")).unwrap().written;
        let [before, after] = [&source, &written[0]].map(|path| std::fs::read(path).unwrap());
        let kind = |fault: &String| fault.split_whitespace().take(2).collect::<String>();
        let (known, mut new): (Vec<String>, _) = (faults(&before).iter().map(kind).collect(), faults(&after));
        new.retain(|fault| !known.contains(&kind(fault)));
        let rig = load(&after);
        let trial = |pose: &[(&str, f32)]| {
            let mut face = Evaluator::new(&rig);
            pose.iter().for_each(|&(name, value)| face.set(name, value).unwrap());
            let clips = Vec::from_iter(pose.iter().map(|(name, seconds)| json!({ "name": name, "seconds": seconds })));
            Trial { pose: json!({ "clips": clips }), expected: face.evaluate().positions().to_vec() }
        };
        let error = worst(on_disk(&after, |file| errors_mm(file, &poses.map(trial))));
        println!(
            "decomposed: {path}, {profile:?}, {} bytes: clips {error:.4} mm off, {} new faults",
            after.len(),
            new.len()
        );
        assert!(new.is_empty() && error <= MOST_STRAY_MM && after.len() < 10_000_000, "{new:#?}");
    }
}
