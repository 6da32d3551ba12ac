//! How like ICT's scanned shapes `arkit` is on their head, as the judge finds it.

use rigsmith::Input;
use tempfile::TempDir;

use super::data::data;
use super::judge::measures;

/// The mean and the worst over the shapes, in percent.
fn likeness(overrides: &str) -> Vec<f32> {
    let folder = TempDir::new().unwrap();
    let [rig, glb] = ["rig.toml", "built.glb"].map(|name| folder.path().join(name));
    std::fs::write(&rig, format!("preset = 'arkit'\n{overrides}")).unwrap();
    rigsmith::build(&[Input::new(rig).mesh(data("heads/ict/neutral.glb"))], &glb).unwrap();
    let all = measures(&glb, Some(&data("heads/ict/scanned-shapes.glb")));
    all.iter().filter(|measure| measure.name.starts_with("likeness")).filter_map(|measure| measure.value).collect()
}

#[test]
#[ignore = "needs RIGSMITH_TEST_DATA and the judge"]
fn arkit_is_like_the_scans() {
    let (found, planted) = (likeness(""), likeness("shapes.smile.gain = 0.3"));
    println!("likeness to the scans, mean and worst: {found:?}; with a weak smile: {planted:?}");
    assert!(found[0] >= 85.0 && found[1] >= 60.0);
    assert!(planted[1] < 60.0);
}
