//! Gains, offsets, swaps and the neutral, as flags and in a take's TOML.

use crate::Desk;

const TAKE: &str = "seconds,JawOpen,MouthLeft,MouthRight,EyeBlinkLeft,EyeBlinkRight\n\
                    0,0.2,0,0.1,0,0\n1,0.2,0,0.1,0,0\n2,0.6,0.8,0.1,0.4,0.2\n3,1,0,0.05,0,0\n";

#[test]
fn gains_offsets_and_swaps_act_on_the_channels_that_they_name() {
    let flags = "--swap mouth --gain all=0.5 --gain eyeBlink=2 --offset jawOpen=-0.15";
    let (clip, _) = Desk::with_face().bake("a.csv", TAKE, flags);
    let sides =
        [("mouthRight", 2.0, 0.4), ("mouthLeft", 2.0, 0.05), ("eyeBlink_L", 2.0, 0.8), ("eyeBlink_R", 2.0, 0.4)];
    clip.assert(3.0, &[&sides[..], &[("jawOpen", 0.0, 0.0), ("jawOpen", 2.0, 0.15)]].concat());
}

#[test]
fn a_neutral_goes_to_rest_and_a_full_value_stays_full() {
    let desk = Desk::with_face();
    desk.write("still.csv", "seconds,jawOpen,mouthRight\n0,0.2,0.1\n1,0.9,0.1\n2,0.2,0.1\n");
    for neutral in ["0", "0,1", "auto", "still.csv"] {
        let (clip, _) = desk.bake("a.csv", TAKE, &format!("--neutral {neutral}"));
        clip.assert(
            3.0,
            &[("jawOpen", 1.0, 0.0), ("jawOpen", 2.0, 0.5), ("jawOpen", 3.0, 1.0), ("mouthRight", 2.0, 0.0)],
        );
    }
    desk.refuse("bake face.gltf a.csv --neutral still.csv -o still.csv", &["must end in `.glb`"]);
}

#[test]
fn a_toml_holds_the_same_and_flags_win_over_it() {
    let desk = Desk::with_face();
    desk.write("a.csv", TAKE);
    let text = "file = \"a.csv\"\nswap = \"mouthLeft\"\nneutral = [0, 1]\ngain = { jawOpen = 0.5, eyeBlink_L = 2 }\n";
    let (clip, _) = desk.bake("mended.toml", text, "--gain jawOpen=0.8");
    clip.assert(
        3.0,
        &[("jawOpen", 2.0, 0.4), ("mouthRight", 2.0, 0.8), ("eyeBlink_L", 2.0, 0.8), ("eyeBlink_R", 2.0, 0.2)],
    );
}

#[test]
fn an_adjustment_that_can_do_nothing_is_an_error() {
    let desk = Desk::with_face();
    desk.write("a.csv", TAKE);
    desk.write("typo.toml", "file = \"a.csv\"\n[gain]\njawOpne = 2\n");
    desk.write("keys.toml", "keys = [{ at = 0, pose = \"rest\" }]");
    desk.refuse("bake face.gltf typo.toml -o out.glb", &["typo.toml:3:1", "did you mean `JawOpen`?"]);
    desk.refuse("bake face.gltf a.csv --swap jawOpen -o out.glb", &["`jawOpen` has no other side"]);
    desk.refuse("bake face.gltf a.csv --neutral 7,8 -o out.glb", &["it runs from 0 to 3.00"]);
    desk.refuse("bake face.gltf a.csv --fps 0 -o out.glb", &["cannot have 0 frames"]);
    desk.refuse("bake face.gltf a.csv --tolerance -1 -o out.glb", &["cannot be -1 mm"]);
    desk.refuse("bake face.gltf keys.toml --gain all=2 -o out.glb", &["has no channels to adjust"]);
}
