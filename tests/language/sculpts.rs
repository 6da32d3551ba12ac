//! Shapes from sculpts, and why a sculpt does not fit.

use super::*;

fn jut() -> Vec<Vec3> {
    with_lump(&ADA.points, landmark("chin"), Vec3::new(1.0, -2.0, 5.0) * MM)
}

#[test]
fn an_obj_is_taken_as_it_is_in_any_common_unit() {
    let desk = Desk::new();
    for per_metre in [1.0, 100.0, 1000.0] {
        desk.sculpt("jut.obj", &times(&jut(), per_metre));
        assert_within(&posed(&desk.build("shapes.jut.sculpt = 'jut.obj'"), &[("jut", 1.0)]), &jut(), EXACT);
    }
}

#[test]
fn a_sculpt_may_be_in_the_files_axes_or_the_rigs() {
    let desk = Desk::new();
    let z_up = |points: &[Vec3]| points.iter().map(|at| Vec3::new(at.x, -at.z, at.y) * 100.0).collect::<Vec<_>>();
    desk.write("z_up.obj", &Obj { points: z_up(&ADA.points), faces: ADA.faces.clone() }.to_string());
    desk.sculpt("a.obj", &z_up(&jut()));
    desk.sculpt("b.obj", &jut());
    let text = "preset = []
        mesh = { file = 'z_up.obj', units = 'cm', up = '+z' }
        shapes = { a.sculpt = 'a.obj', b.sculpt = 'b.obj', c.sculpt = 'c.glb' }";
    desk.pose(&text.replace("c.glb", "a.obj"), &[("a", 1.0)], "c.glb");
    for shape in ["a", "b", "c"] {
        assert_within(&desk.posed(text, &[(shape, 1.0)]).points, &jut(), EXACT);
    }
}

#[test]
fn a_glb_gives_its_vertices_or_a_target() {
    let desk = Desk::new();
    let wanted = posed(&desk.build(SMILE), &[("smileLeft", 1.0)]);
    desk.pose(SMILE, &[("smileLeft", 1.0)], "posed.glb");
    rigsmith::build(&[desk.input(SMILE)], desk.path("shapes.glb")).unwrap();
    for text in [
        "shapes.a.sculpt = 'posed.glb'",
        "shapes.a.sculpt = { file = 'shapes.glb', target = 'smileLeft' }",
        "shapes.a.sculpt.target = 'smileLeft'\nmesh.file = 'shapes.glb'",
    ] {
        assert_within(&posed(&desk.build(text), &[("a", 1.0)]), &wanted, EXACT);
    }
    let warnings = desk.warnings("shapes.a.sculpt.target = 'smileLeft'\nmesh.file = 'shapes.glb'");
    assert!(warnings.contains("1 morph target") && warnings.contains("own 4 joints"), "{warnings}");
    desk.refuse("shapes.a.sculpt = { file = 'shapes.glb', target = 'smileLef' }", &["did you mean `smileLeft`"]);
}

#[test]
fn a_target_fits_an_export_with_another_vertex_order() {
    let desk = Desk::new();
    rigsmith::build(&[desk.input(&format!("{SMILE}{BLINK}"))], desk.path("shapes.glb")).unwrap();
    let mut reversed = ADA.clone();
    reversed.points.reverse();
    reversed.faces.reverse();
    reversed
        .faces
        .iter_mut()
        .flat_map(|face| &mut face.points)
        .for_each(|point| *point = ADA.points.len() - 1 - *point);
    desk.write("reversed.obj", &reversed.to_string());
    let text = "mesh.file = 'reversed.obj'\nshapes.a.sculpt = { file = 'shapes.glb', target = 'blinkLeft' }";
    let mut found = desk.posed(text, &[("a", 1.0)]).points;
    found.reverse();
    assert_within(&found, &posed(&build(BLINK), &[("blinkLeft", 1.0)]), EXACT);
}

#[test]
fn each_mismatch_is_told_as_what_it_is() {
    let desk = Desk::new();
    let mut shuffled = jut();
    shuffled.sort_by(|a, b| a.y.total_cmp(&b.y));
    let each = |change: fn(Vec3) -> Vec3| jut().into_iter().map(change).collect::<Vec<_>>();
    for (points, cause) in [
        (jut()[1..].to_vec(), "vertices, and the mesh has"),
        (shuffled, "in another order"),
        (each(|at| at + Vec3::Y * 1.5 * MM), "is moved as a whole, by 1.5 mm"),
        (each(|at| at * 1.02), "is scaled as a whole, by 1.02"),
        (each(|at| at * 3.0), "is scaled as a whole, by 3.00"),
        (each(|at| Vec3::new(at.x, -at.z, at.y)), "is turned or mirrored as a whole"),
    ] {
        desk.sculpt("a.obj", &points);
        desk.refuse("shapes.a.sculpt = 'a.obj'", &["a.obj", cause]);
    }
    desk.refuse("shapes.a.sculpt = { file = 'a.obj', target = 'a' }", &["an OBJ, which has no targets"]);
    rigsmith::build(&["rigs/bruno.toml".into()], desk.path("bruno.glb")).unwrap();
    desk.refuse("shapes.a.sculpt = { file = 'bruno.glb', target = 'blinkLeft' }", &["is another mesh"]);
}
