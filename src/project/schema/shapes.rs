//! `[regions]`, `[shapes]`, and the steps and recipes that shapes share with correctives.

use serde_json::{Value, json};

use super::form::*;
use super::logic::weighted_names;
use super::review::pose;
use crate::rig::Role;

fn lip() -> Value {
    words(["upper", "lower", "both"])
}

pub(super) fn region() -> Keys {
    let reach = either([positive(), exactly(3, positive())]);
    Keys::new()
        .key("at", not_empty(names()), "A landmark, or a list of them for the line through them.")
        .key("reach", reach, "The distance at which the weight has fallen to 0, or one for each axis.")
        .key("offset", exactly(3, length()), "From the landmark: [outward, up, forward].")
        .key("core", within(0.0, 0.99), "The share of the reach within which the weight is 1. Default: 0.")
        .key("lip", lip(), "Which side of the lips' parting.")
        .key("side", words(["left", "right"]), "One of a pair of landmarks, or else that half of the face.")
        .key("part", words(Role::ALL.map(Role::name)), "One part. Default: the skin, or all parts in a mask.")
        .key("invert", flag(), "`true` for everything else.")
}

/// Regions, by name or written out, to multiply.
pub(super) fn mask() -> Value {
    either([text(), region().layered(), list(either([text(), region().needing(&[])]))])
}

pub(super) fn shape() -> Value {
    let split = one_or_many(words(["sides", "lips", "lids", "thirds"]));
    let at = || within(0.01, 0.99);
    let key = Keys::new().key("at", at(), "The share of the shape's travel that this key is at.").and(recipe());
    let in_betweens = either([at(), key.clone().layered(), list(either([at(), key.needing(&["at"])]))]);
    let shape = recipe()
        .and(finish())
        .key("split", split, "Cuts it into pieces that add up to the whole, such as smileLeft and smileRight.")
        .key(
            "in_betweens",
            in_betweens,
            "Keys that bend its path: shares of the way, or tables with their own recipes.",
        )
        .key("on", pose(), "The pose that it is made on, if not rest.");
    described(shape.layered(), "A shape. It starts from `steps`, `sculpt`, `mix`, `mirror` or `donor`.")
}

pub(super) fn recipe() -> Keys {
    let sculpt = Keys::new()
        .key("file", text(), "A model, by its path from this file. Default: the rig's own mesh.")
        .key("target", text(), "A morph target of that model. Default: its vertices as they are.");
    Keys::new()
        .key("steps", list(defined("step")), "Steps, done in order. They replace a preset's.")
        .key("sculpt", either([text(), sculpt.layered()]), "A model with the mesh's vertex order, or a morph target.")
        .key("mix", weighted_names(), "Other shapes, or pieces of them, with weights.")
        .key("mirror", text(), "Another shape, left for right.")
        .key("then", list(defined("step")), "Steps to do afterwards. They add up from layer to layer.")
}

pub(super) fn finish() -> Keys {
    let measure = words(["eye_spacing", "mouth_width", "eye_width"]);
    let pieces = described(either([factor(), weighted_names()]), "A shape's weight, or the shapes for this piece.");
    let donor = either([not_empty(names()), named(pieces)]);
    Keys::new()
        .key("donor", donor, "The donor's shapes to take: names, a table of weights, or a table of pieces.")
        .key("mask", mask(), "Regions to keep the result within, by name or written out.")
        .key("gain", factor(), "Multiplies the result. Default: 1.")
        .key("measure", measure, "The unit of its lengths. Default: eye_spacing.")
        .key("feather", positive(), "The width of the band in which left gives way to right. Default: 0.5.")
}

pub(super) fn step() -> Value {
    let bare = || Keys::new().needing(&[]);
    let upper = |description| Keys::new().key("upper", share(), description).needing(&[]);
    let moved = region()
        .key("by", exactly(3, length()), "The move: [outward, up, forward], in the shape's measure.")
        .key("glide", flag(), "`true` slides over the head, and neither sinks in nor lifts off.");
    let puff = region().key("by", length(), "How far it swells, or sinks if negative, in the shape's measure.");
    let relax = region().key("over", within(0.001, 10.0), "The length that it evens out over. Default: 0.05.");
    let lids = Keys::new()
        .key("upper", within(-2.0, 2.0), "The share of the opening that the upper lid closes. Negative opens it.")
        .key("lower", within(-2.0, 2.0), "The share of the opening that the lower lid closes. Negative opens it.")
        .key("sideways", within(-20.0, 20.0), "Degrees that the lids' middles are dragged to the left.");
    let close_lids = Keys::new().key("lower", share(), "The lower lid's share of the way. Default: 0.15.");
    let roll = Keys::new().key("degrees", within(-120.0, 120.0), "How far it rolls in, or out if negative.").key(
        "lip",
        lip(),
        "Which lip. Default: both.",
    );
    let pucker = Keys::new()
        .key("narrow", within(-0.5, 0.7), "The share of the mouth's width that is lost. Default: 0.3.")
        .key("forward", within(-1.0, 1.0), "How far the lips are pushed forward.")
        .key("open", within(-1.0, 1.0), "How far the lips are parted.");
    let tongue = Keys::new()
        .key("to", words(["lips", "teeth"]), "The middle of the lips' gap, or the edge of the upper incisors.")
        .key("offset", exactly(3, length()), "From there to the tip: [left, up, forward].");
    let seal = upper("The upper lip's share of the way. Default: 0.3.");
    let part_lips = upper("The upper lip's share of the way. Default: 0.5.");
    let kinds = Keys::new()
        .key("move", moved.needing(&["by"]), "Moves a region.")
        .key("puff", puff.needing(&["by"]), "Swells a region outward, or sinks it.")
        .key("relax", relax.needing(&[]), "Evens out, in a region, what the steps before have done.")
        .key("lids", lids.needing(&[]), "Turns each lid about the eyeball.")
        .key("close_lids", close_lids.needing(&[]), "Turns the lids until they meet on this head.")
        .key("roll", roll.needing(&["degrees"]), "Rolls a lip in or out.")
        .key("pucker", pucker.needing(&[]), "Narrows the mouth along the arch of the teeth.")
        .key("seal", seal, "Brings the lips together from wherever they are.")
        .key("part_lips", part_lips, "Moves the lips apart until they are no deeper in each other than at rest.")
        .key("bite", bare(), "Draws the lower lip back and up until the upper incisors rest on it.")
        .key("tongue", tongue.needing(&["to"]), "Takes the tongue's tip to the lips or the teeth.")
        .key("clear_teeth", bare(), "Lifts lips and cheeks that have come too near the teeth.")
        .key("clear_eyes", bare(), "Lifts lids that have come too near the eyeball.");
    let one_kind = merged([kinds.needing(&[]), json!({ "minProperties": 1, "maxProperties": 1 })]);
    described(one_kind, "A step: a table with one key, its kind.")
}
