//! ICT's scanned open jaw, as a corrective on the ICT head.

use super::data::data;
use super::*;

/// The worst distance from `sculpt` when fully open, and the worst bend of the lower teeth on the way, in millimetres.
fn measure(desk: &Desk, text: &str, sculpt: &[Vec3]) -> [f32; 2] {
    let [preset, mesh] = ["rigs/ict.toml".into(), data("heads/ict/generic_neutral_mesh.obj")].map(path_value);
    let text = format!("preset = {preset}\nmesh.file = {mesh}\n{text}");
    let (rig, neutral) = (desk.build(&text), desk.posed(&text, &[]));
    let corners = || neutral.faces.iter().flat_map(|f| f.points.iter().zip(&f.vertices).map(move |pair| (f, pair)));
    let (wanted, vertices): (Vec<Vec3>, Vec<usize>) = corners().map(|(_, (&p, &vertex))| (sculpt[p], vertex)).unzip();

    // The lower teeth are those that the scan moves, so that the rig's own sorting of them is under test too.
    let is_lower =
        |face: &Face, point: usize| face.part == "M_Teeth" && sculpt[point].distance(neutral.points[point]) > 5.0 * MM;
    let mut teeth: Vec<usize> = corners().filter(|(f, (p, _))| is_lower(f, **p)).map(|(_, (_, &v))| v).collect();
    teeth.sort_unstable();
    teeth.dedup();
    assert!(teeth.len() > 2000, "{} vertices of lower teeth", teeth.len());

    let steps: Vec<Vec<Vec3>> = (0..=20).map(|step| posed(&rig, &[("jawOpen", step as f32 / 20.0)])).collect();
    let bends = steps.iter().map(|step| bend(&pick(&steps[0], &teeth), &pick(step, &teeth)));
    [apart(&pick(&steps[20], &vertices), &wanted) / MM, bends.fold(0.0, f32::max) / MM]
}

#[test]
#[ignore = "needs RIGSMITH_TEST_DATA"]
fn the_scanned_open_jaw_is_met_and_the_teeth_stay_rigid() {
    let (desk, file) = (Desk::new(), data("heads/ict/sculpts/jawOpen.obj"));
    let sculpt = times(&Obj::read(&file).points, 0.01);
    let corrective = |angle: &str, file: &Path| {
        format!("correctives.scan = {{ when = {{ jaw_angle = {angle} }}, sculpt = {} }}\n", path_value(file))
    };
    for (label, text) in [
        ("over the preset's whole travel", corrective("\"100%\"", &file)),
        ("from 12 to 25 degrees", corrective("[12, 25]", &file)),
    ] {
        let [off, bent] = measure(&desk, &text, &sculpt);
        println!("jaw corrective {label}: {off:.5} mm from the sculpt, lower teeth bent by {bent:.3} mm");
        assert!(off <= 0.01 && bent <= 0.3);
    }

    // The planted defect: a sculpt that is 2% too wide below the nose.
    let widen = |&at: &Vec3| if at.y < -0.02 { at.with_x(at.x * 1.02) } else { at };
    desk.sculpt("wide.obj", &sculpt.iter().map(widen).collect::<Vec<_>>());
    let [off, bent] = measure(&desk, &corrective("\"100%\"", &desk.path("wide.obj")), &sculpt);
    println!("jaw corrective 2% too wide: {off:.5} mm from the sculpt, lower teeth bent by {bent:.3} mm");
    assert!(off > 0.01 && bent > 0.3);
}
