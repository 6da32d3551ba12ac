//! `[controls]`, `[correctives]`, `[limits]` and `[inputs]`.

use serde_json::{Value, json};

use super::form::*;
use super::shapes::{finish, recipe};
use crate::spec::Clash;

/// A dotted name that is written without quotes, as `jaw.open` may be, is a table within the table.
pub(super) fn gain() -> Value {
    let dotted = Keys::new().beside(defined("gain"));
    described(or_false(either([factor(), dotted])), "How much of it: 1 is all.")
}

/// `"a"`, `["a", "b"]` or `{ a = 1, b = 0.5 }`.
pub(super) fn weighted_names() -> Value {
    either([not_empty(names()), Keys::new().beside(defined("gain"))])
}

fn sides() -> Value {
    words(["sides"])
}

pub(super) fn control() -> Value {
    let two_way = Keys::new().key("plus", weighted_names(), "The shapes and motions that it drives towards 1.").key(
        "minus",
        weighted_names(),
        "The shapes and motions that it drives towards -1.",
    );
    let in_box = Keys::new()
        .key("left", weighted_names(), "The shapes and motions that X drives towards 1.")
        .key("right", weighted_names(), "The shapes and motions that X drives towards -1.")
        .key("up", weighted_names(), "The shapes and motions that Y drives towards 1.")
        .key("down", weighted_names(), "The shapes and motions that Y drives towards -1.")
        .key("across", sides(), "Makes X fade one side of what Y drives. At 1, only the left side is on.")
        .key("x", text(), "Another name for the value NAME.x.")
        .key("y", text(), "Another name for the value NAME.y.");
    let curve = either([words(["linear", "ease", "ease-in", "ease-out"]), list(exactly(2, factor()))]);
    let control = Keys::new()
        .key("slider", weighted_names(), "Runs from 0 to 1, and drives these shapes and motions of bones.")
        .key("two_way", two_way.layered(), "Runs from -1 to 1, and drives something else at each end.")
        .key("box", in_box.layered(), "An Osipa box: two values, NAME.x and NAME.y.")
        .key("split", sides(), "Makes one control for each side. Its own name then sets both.")
        .key("curve", curve, "The response from rest to either end: a name, or keys from [0, 0] to an input of 1.")
        .key("blend", text(), "A name. Controls of one blend are scaled down where they add up to more than 1.")
        .key("optional", flag(), "`true` leaves it out where an axis of a box has its name.");
    described(control.layered(), "A control: a `slider`, a `two_way` or a `box`.")
}

pub(super) fn corrective() -> Value {
    let corrective = Keys::new()
        .key("when", when(), "What brings it on.")
        .and(recipe())
        .and(finish())
        .key("keys", list(recipe().needing(&[])), "A recipe for each angle of `when` after the first.")
        .key("split", sides(), "Whether each side reads its own conditions. Default: if one of them has sides.")
        .key("mend", names_of(&Clash::NAMED), "The clash to solve in `when.pose`, in place of a recipe.");
    described(corrective.layered(), "A shape that comes on by itself, and is made in the pose that brings it on.")
}

fn when() -> Value {
    let percent = json!({ "type": "string", "pattern": r"^\s*[0-9.]+\s*%$" });
    let angles = || not_empty(one_or_many(either([within(0.0, 180.0), percent.clone()])));
    let combine = words(["product", "min", "contact"]);
    Keys::new()
        .key(
            "jaw_angle",
            angles(),
            "The jaw's turn: [12, 25] fades in between those degrees. \"50%\" is of its travel.",
        )
        .key("look_up", angles(), "Each eye's turn up, in degrees or as a share of its travel.")
        .key("look_down", angles(), "Each eye's turn down, in degrees or as a share of its travel.")
        .key("look_left", angles(), "Each eye's turn to the left, in degrees or as a share of its travel.")
        .key("look_right", angles(), "Each eye's turn to the right, in degrees or as a share of its travel.")
        .key("all", names(), "Shapes or motions that must all be on.")
        .key("pose", weighted_names(), "Values of controls, in place of an angle and `all`.")
        .key("unless", names(), "Shapes or motions that fade it out.")
        .key("combine", combine, "How the conditions give its weight. `contact` needs `mend`. Default: product.")
        .layered()
}

pub(super) fn limit() -> Value {
    let amount = described(either([share(), Keys::new().beside(share())]), "The share that is gone when it is at 1.");
    let faded_by = either([not_empty(names()), named(amount)]);
    let limit = Keys::new()
        .key("at_most", not_empty(names()), "The control goes no further from rest than these have gone.")
        .key("faded_by", faded_by, "The control is multiplied by 1 minus each of these, or minus a share of it.")
        .key("optional", flag(), "`true` leaves the limit out of a rig that lacks either control.");
    described(limit.layered(), "What holds back the control of this name.")
}

pub(super) fn input() -> Value {
    let table = Keys::new()
        .key("split", sides(), "The entry is for a left and a right channel, which each set their own side.")
        .or_false()
        .beside(defined("gain"));
    described(either([not_empty(names()), table]), "The controls that this channel sets, and their values at 1.")
}
