//! The `bones` profile.

use super::*;

fn bone_of<'a>(facts: &'a Value, start: &str) -> &'a Value {
    list(&facts["bones"]).iter().find(|bone| bone["name"].as_str().unwrap().starts_with(start)).unwrap()
}

#[test]
fn a_preset_goes_onto_bones_alone_with_a_clip_for_each_control() {
    let desk = Desk::new();
    let account = desk.json("decompose hybrid.glb --bones 30 -o out.glb");
    let (hybrid, made, document) = (desk.rig("hybrid.glb"), desk.rig("out.glb"), desk.document("out.glb"));
    assert!(
        made.bones().len() == 30 && made.targets().len() == 0 && document["extras"]["rigsmith"]["profile"] == "bones"
    );
    assert!(made.bones().take(4).eq(["head", "jaw", "eye_left", "eye_right"]));
    assert!(list(&document["animations"]).iter().map(|clip| clip["name"].as_str().unwrap()).eq(names(&hybrid)));
    assert!(
        document["extensionsUsed"].is_null()
            && document["meshes"][0]["primitives"][0]["attributes"]["JOINTS_1"].is_null()
    );
    assert_within(&posed(&made, &[]), &posed(&hybrid, &[]), 0.001 * MM);
    let [mean, worst] = end_errors(&hybrid, &made, |_| true);
    assert!(
        mean < 0.55 && worst < 10.0 && (mean - number(&account["error_mm"]["mean"])).abs() < 0.05,
        "{mean} {worst}"
    );
    assert!(
        account["combined"]["poses"] == 100 && (0.01..0.55).contains(&number(&account["combined"]["error_mm"]["mean"]))
    );

    let (facts, teeth) = (desk.json("inspect out.glb"), desk.obj("hybrid.glb", "").part("teeth_lower"));
    assert!(bone_of(&facts, "lip_lower")["parent"] == "jaw" && bone_of(&facts, "lid_upper_left")["parent"] == "head");
    let [a, b] = [&hybrid, &made].map(|rig| pick(&posed(rig, &[("jawOpen", 0.5), ("jawLeft", 1.0)]), &teeth));
    assert_within(&a, &b, 0.001 * MM);

    let one =
        desk.command("build hybrid.glb --bones 30 -o one.glb").env("RAYON_NUM_THREADS", "1").output().unwrap().status;
    assert!(one.success() && fs::read(desk.path("one.glb")).unwrap() == fs::read(desk.path("out.glb")).unwrap());
    desk.refuse("build out.glb --bones 20 -o again.glb", "on bones already");
    desk.refuse("build out.glb --profile hybrid -o again.glb", "is in the `bones` profile");
}

#[test]
fn blinks_still_shut_and_lips_still_part_and_seal() {
    let desk = Desk::new();
    desk.succeed("decompose bare.glb --profile bones -o out.glb");
    let (flat, made) = (desk.rig("bare.glb"), desk.rig("out.glb"));
    let face = &desk.document("hybrid.glb")["extras"]["rigsmith"]["face"];
    let gaps = |rig: &Rig, rim: &Value, pose: &[(&str, f32)]| {
        let at = posed(rig, pose);
        let [upper, lower] = ["upper", "lower"]
            .map(|half| Vec::from_iter(list(&rim[half]).iter().map(|own| at[number(own) as usize].y)));
        (upper[upper.len() / 2] - lower[lower.len() / 2]) / MM
    };
    for (rim, pose, limit) in [
        (&face["eyes"][0]["lids"], &[("eyeBlinkLeft", 1.0)][..], 0.3),
        (&face["eyes"][1]["lids"], &[("eyeBlinkRight", 1.0)], 0.3),
        (&face["lips"], &[("jawOpen", 1.0)], 1.0),
        (&face["lips"], &[("jawOpen", 1.0), ("mouthClose", 1.0)], 1.0),
    ] {
        let [wanted, got] = [&flat, &made].map(|rig| gaps(rig, rim, pose));
        assert!((wanted - got).abs() < limit, "{pose:?}: {got} mm, for {wanted}");
    }
    // Its `mouthClose` adds to the open jaw in the head's space, so the lips' joints must not turn with the jaw.
    let facts = desk.json("inspect out.glb");
    assert_eq!(bone_of(&facts, "lip_lower")["parent"], "head");
    desk.succeed("decompose bare.glb -o arcs.glb");
    let [a, b] = [&desk.rig("arcs.glb"), &made].map(|rig| posed(rig, &[("jawOpen", 0.5)]));
    let chin = desk.obj("hybrid.glb", "").nearest("skin", vector(&facts["landmarks"]["chin"]));
    assert_near(b[chin], a[chin], 0.6 * MM);
}

#[test]
fn a_morph_budget_keeps_the_shapes_that_bones_give_worst() {
    let desk = Desk::new();
    let errors =
        [0, 20].map(|morphs| desk.json(&format!("decompose bare.glb --bones 12 --morphs {morphs} -o out.glb")));
    let made = desk.rig("out.glb");
    assert!(made.targets().len() == 20 && made.bones().len() == 12);
    let worsts = errors
        .each_ref()
        .map(|own| Vec::from_iter(list(&own["shapes"]).iter().map(|own| number(&own["error_mm"]["max"]))));
    let (kept, moved): (Vec<usize>, Vec<usize>) = (0..worsts[1].len()).partition(|&shape| worsts[1][shape] < 0.05);
    let usual = |shapes: &[usize], budget: usize| {
        shapes.iter().map(|&own| worsts[budget][own]).sum::<f32>() / shapes.len() as f32
    };
    // Those that are kept were the worst on bones, and the others gain from the bones that this frees.
    assert!(
        kept.len() >= 18 && usual(&kept, 0) > 1.5 * usual(&moved, 0) && usual(&moved, 1) < usual(&moved, 0),
        "{worsts:?}"
    );

    let all = desk.json("decompose hybrid.glb --morphs 256 -o all.glb");
    assert!(all["bones"] == 4 && number(&all["combined"]["error_mm"]["max"]) < 0.1, "{}", all["combined"]);
}

#[test]
fn a_rig_text_has_its_own_budget_and_a_wrong_one_is_refused() {
    let desk = Desk(TempDir::new().unwrap());
    let shapes =
        "[shapes.pout]\nsteps = [{ move = { at = 'lip_upper', lip = 'both', by = [0, 0, 0.1], reach = 0.7 } }]\n";
    desk.write("rig.toml", head("profile = 'bones'\nbudget = { bones = 6 }") + shapes);
    let bones = |input: Input| Rig::load(input).unwrap().bones().len();
    let input = Input::new(desk.path("rig.toml"));
    assert_eq!([input.clone(), input.clone().bones(5), input.profile(Profile::Hybrid)].map(bones), [6, 5, 4]);
    desk.refuse("inspect rig.toml --bones 3", "cannot have 3 joints");
    desk.refuse("inspect rig.toml --profile morphs --morphs 8", "takes no budget");
    desk.refuse("decompose rig.toml --profile morphs -o out.glb", "no bones to decompose into");
    desk.write("rig.toml", head("budget.bones = 300"));
    desk.refuse("inspect rig.toml", "256");
}
