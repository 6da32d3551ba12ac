//! Real characters as donors, on real heads.

use rigsmith::CheckOptions;

use super::data::data;
use super::*;

fn given(head: &str, donor: &str) -> Input {
    Input::new(data(&format!("heads/{head}"))).donor(data(&format!("heads/{donor}")))
}

/// For each of ICT's shapes on its first identity, the share of the face's motion that `rig` reproduces, by area
/// as seen from the front.
fn likenesses(rig: &Rig) -> Vec<(String, f32)> {
    let (desk, file) = (Desk::new(), data("heads/ict/identity-1-shapes.glb"));
    let truth = Rig::load(&file).unwrap();
    rigsmith::pose(&file.into(), desk.path("rest.obj"), &PoseOptions::default()).unwrap();
    let (obj, rest) = (Obj::read(&desk.path("rest.obj")), posed(&truth, &[]));
    assert_within(&posed(rig, &[]), &rest, 0.01 * MM);
    let mut areas = vec![0.0; rest.len()];
    for face in obj.faces.iter().filter(|face| face.part == "M_Face") {
        let [a, b, c] = [0, 1, 2].map(|corner| rest[face.vertices[corner]]);
        face.vertices.iter().for_each(|&vertex| areas[vertex] += (b - a).cross(c - a).z.max(0.0));
    }
    let energy = |moves: &[Vec3]| moves.iter().zip(&areas).map(|(by, area)| by.length_squared() * area).sum::<f32>();
    let likeness = |name: &str| {
        let spelt = |own: &&str| own.replace("_L", "Left").replace("_R", "Right");
        let is_part =
            |own: &&str| spelt(own) == name || own.strip_suffix("_L").or(own.strip_suffix("_R")) == Some(name);
        let parts: Vec<(&str, f32)> = controls(&truth).into_iter().filter(is_part).map(|part| (part, 1.0)).collect();
        let under = [("jawOpen", f32::from(name == "mouthClose"))];
        let found = minus(&posed(rig, &[under[0], (name, 1.0)]), &posed(rig, &under));
        let wanted = moves(&truth, &parts);
        (!parts.is_empty()).then(|| (name.to_owned(), 1.0 - energy(&minus(&found, &wanted)) / energy(&wanted)))
    };
    controls(rig).into_iter().filter_map(likeness).collect()
}

#[test]
#[ignore = "needs RIGSMITH_TEST_DATA"]
fn the_scans_on_another_identity_are_like_its_own() {
    let measure = |label: &str, donor: &str| {
        let shares = likenesses(&Rig::load(given("ict/cast/identity-1.glb", donor).preset("arkit")).unwrap());
        let mean = shares.iter().map(|share| share.1).sum::<f32>() / shares.len() as f32;
        let worst = shares.iter().min_by(|a, b| a.1.total_cmp(&b.1)).unwrap();
        println!(
            "{label}: {:.1}% alike over {} shapes, and {:.1}% in {}",
            mean * 100.0,
            shares.len(),
            worst.1 * 100.0,
            worst.0
        );
        assert_eq!(shares.len(), 51);
        mean >= 0.9 && worst.1 >= 0.6
    };
    assert!(measure("ICT as the donor", "ict/scanned-shapes.glb"));
    assert!(!measure("the planted defect, MakeHuman as the donor", "makehuman/arkit-shapes.glb"));
}

#[test]
#[ignore = "needs RIGSMITH_TEST_DATA"]
fn the_scans_keep_their_contact_on_another_topology() {
    for head in ["makehuman/woman.glb", "makehuman/child.glb"] {
        let input = given(head, "ict/scanned-shapes.glb").preset("arkit");
        let verdict = rigsmith::check(&[input], &CheckOptions::default()).unwrap().value;
        // What shows of one scanned shape alone, and anything at all between the lips over the jaw.
        let is_one_of_the_scans = |finding: &&rigsmith::Finding| {
            let pose: Vec<&str> = finding.pose().map(|(name, _)| name).collect();
            (finding.is_error() && matches!(pose[..], [only] if only != "tongueOut"))
                || pose == ["jawOpen", "mouthClose"]
        };
        let faults: Vec<&str> =
            verdict.reports()[0].findings().iter().filter(is_one_of_the_scans).map(|f| f.message()).collect();
        assert_eq!(faults, [""; 0], "{head}");
    }
}

#[test]
#[ignore = "needs RIGSMITH_TEST_DATA"]
fn shapes_with_names_of_their_own_become_sliders_that_work_the_jaw() {
    let rig = Rig::load(given("makehuman/woman.glb", "valid/avatar.glb")).unwrap();
    let sliders = |prefix: &str| controls(&rig).iter().filter(|name| name.starts_with(prefix)).count();
    assert_eq!(sliders("h_expressions."), 65);
    assert!(sliders("h_teeth.") >= 12, "the tongue has twelve shapes");
    assert!(super::donors::jaw_degrees(&rig, "h_expressions.Shout_h") > 10.0);
    assert_eq!(super::donors::jaw_degrees(&rig, "h_expressions.LbrowUp_h"), 0.0);
}
