//! `[mesh]`, `[graft]`, `[parts]`, `[landmarks]`, `[proportions]` and `[bones]`.

use serde_json::Value;

use super::form::*;
use super::shapes::mask;
use crate::spec::{AXES, Collisions, UNITS};

pub(super) fn mesh() -> Value {
    let units = either([names_of(&UNITS), within(1e-6, 1e3)]);
    let direction = || either([names_of(&AXES), exactly(3, number())]);
    Keys::new()
        .key("file", text(), "A glTF, GLB, VRM, FBX, OBJ or PLY model, by its path from this file.")
        .key("units", units, "The file's unit, or the metres in one. It is found unless stated.")
        .key("up", direction(), "The head's up in the file: an axis, or a direction. It is found unless stated.")
        .key("forward", direction(), "The way that the head faces in the file. It is found unless stated.")
        .layered()
}

pub(super) fn graft() -> Value {
    let collisions = names_of(&Collisions::NAMED);
    Keys::new()
        .key("head", text(), "The character's joint that the face goes on.")
        .key("jaw", text(), "The character's joint to use for the jaw, or `false` for a new one.")
        .key("eye_left", text(), "The character's joint to use for the left eye, or `false` for a new one.")
        .key("eye_right", text(), "The character's joint to use for the right eye, or `false` for a new one.")
        .key(
            "collisions",
            collisions,
            "What becomes of the character's shape, clip or joint of a name that the rig has.",
        )
        .layered()
}

pub(super) fn parts() -> Value {
    let conditions = Keys::new()
        .key("material", not_empty(names()), "Picks by material. `*` stands for any text.")
        .key("name", not_empty(names()), "Picks by node, mesh, object or group. `*` stands for any text.")
        .key("near", exactly(3, number()), "Picks the connected piece nearest to a position in the mesh's file.")
        .key("vertices", exactly(2, count()), "Picks from the first to the last of the file's vertices, from 0.");
    let part = || either([conditions.clone().layered(), list(conditions.clone().needing(&[]))]);
    Keys::new()
        .key("skin", part(), "Moves with the jaw's weights and the shapes. It includes the mouth's lining.")
        .key("eyes", part(), "Both eyeballs, which are told apart by side.")
        .key("eye_left", part(), "The eyeball on the character's left. It turns with its bone.")
        .key("eye_right", part(), "The eyeball on the character's right. It turns with its bone.")
        .key("teeth", part(), "Both rows of teeth, which must be separate pieces.")
        .key("teeth_upper", part(), "Moves rigidly with the head. Put gums with their teeth.")
        .key("teeth_lower", part(), "Moves rigidly with the jaw. Put gums with their teeth.")
        .key("tongue", part(), "Moves with the jaw.")
        .key("lining", part(), "Gums and tongue that are one surface. Each part goes with the teeth that it holds.")
        .key("follower", part(), "Lashes, brows and beards, which move with the skin that they grow from.")
        .key("rigid", part(), "Moves with the head alone.")
        .layered()
}

pub(super) fn landmark() -> Value {
    let table = Keys::new()
        .key("at", exactly(3, number()), "A position, in the mesh file's own units and axes.")
        .key("vertex", count(), "A vertex of the mesh's file, from 0.")
        .key("from", text(), "Another landmark to start from.")
        .key("between", exactly(2, text()), "Two landmarks to start between.")
        .key("along", within(-10.0, 10.0), "With `between`: the share of the way to the second. Default: 0.5.")
        .key("offset", exactly(3, length()), "With `from` or `between`: [outward, up, forward], in eye spacings.")
        .key("snap", flag(), "With `from` or `between`: whether it then moves to the nearest skin. Default: true.")
        .key("nudge", exactly(3, length()), "Added to wherever it is: [outward, up, forward], in eye spacings.");
    let forms = either([exactly(3, number()), table.layered()]);
    described(forms, "A landmark: a position in the mesh's file, or a table that places or nudges it.")
}

pub(super) fn proportion() -> Value {
    let table = Keys::new()
        .key("between", exactly(2, text()), "Two landmarks. A pair is measured on each side.")
        .key("axis", words(["x", "y", "z"]), "The axis to measure along. Without it, the straight distance.")
        .key("range", exactly(2, number()), "The least and the most, in eye spacings.")
        .key("help", text(), "A hint to add to the warning.");
    described(table.layered(), "A length between two landmarks, and the range that the preset was made for.")
}

pub(super) fn bones() -> Value {
    let open = Keys::new().key("degrees", within(1.0, 90.0), "The turn when fully open. Default: 25.").key(
        "slide",
        share(),
        "How far the hinge has then slid forward and down, in eye spacings. Default: 0.05.",
    );
    let jaw = Keys::new()
        .key("pivot", text(), "The landmark that it turns about. Default: jaw_hinge.")
        .key("open", open.layered(), "How the jaw opens.")
        .key("sideways", share(), "How far it shifts to either side, in eye spacings. Default: 0.12.")
        .key("forward", share(), "How far it shifts forward, in eye spacings. Default: 0.1.")
        .key("corners", share(), "The jaw's weight at the corners of the mouth. Default: 0.45.");
    let head = Keys::new().key("pivot", text(), "The landmark that it turns about. Default: behind the jaw's hinge.");
    let eyes = Keys::new()
        .key("up", within(1.0, 80.0), "Degrees that the eyes turn up. Default: 25.")
        .key("down", within(1.0, 80.0), "Degrees that the eyes turn down. Default: 30.")
        .key("left", within(1.0, 80.0), "Degrees that the eyes turn to the character's left. Default: 35.")
        .key("right", within(1.0, 80.0), "Degrees that the eyes turn to the character's right. Default: 35.");
    Keys::new()
        .key("head", head.and(weights()).layered(), "The bone that the others hang from.")
        .key("jaw", jaw.and(weights()).layered(), "The jaw's hinge and travel.")
        .key("eyes", eyes.layered(), "How far both eyes turn.")
        .key("eye_left", weights().layered(), "The left eye's bone.")
        .key("eye_right", weights().layered(), "The right eye's bone.")
        .or_false()
        .beside(or_false(own_bone()))
}

fn own_bone() -> Value {
    let motion = Keys::new().key("turn", exactly(3, within(-180.0, 180.0)), "An axis times degrees.").key(
        "shift",
        exactly(3, length()),
        "A translation, in eye spacings.",
    );
    let motion = described(motion.layered(), "A motion, which a control drives as BONE.MOTION.");
    let bone = Keys::new()
        .key("pivot", text(), "A landmark. A pair makes two bones, with mirrored motions.")
        .key("parent", text(), "The bone that it hangs from. Default: head.")
        .key("region", mask(), "The share of the parent's weight that it takes.")
        .key("ride", flag(), "`true` makes a tweak bone, which has no parent and travels with the skin under it.")
        .key("motions", named(motion), "What controls can make it do.");
    described(bone.and(weights()).layered(), "A bone of your own.")
}

fn weights() -> Keys {
    let weight = Keys::new().key("region", mask(), "Where the weight is set.").key(
        "set",
        share(),
        "The bone's weight there. The other bones keep their proportions.",
    );
    let weights = either([weight.clone().layered(), list(weight.needing(&["region", "set"]))]);
    Keys::new().key("weights", weights, "Sets this bone's weight within regions.")
}
