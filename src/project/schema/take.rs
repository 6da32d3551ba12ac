//! A take in TOML: keyed poses, or a recording with what is to be adjusted in it.

use serde_json::{Value, json};

use super::form::*;
use super::review::pose;
use crate::spec::FRAME_RATES;

pub(super) fn take() -> Value {
    let ease = words(["smooth", "linear", "step"]);
    let key = Keys::new()
        .key("at", from_zero(), "Seconds from the start. Keys are in order.")
        .key("pose", pose(), "The name of one of the rig's poses, or the values of controls.")
        .key("ease", ease, "How the face gets here from the key before. Default: smooth.");
    let rates = within((*FRAME_RATES.start()).into(), (*FRAME_RATES.end()).into());
    let neutral = either([text(), number(), exactly(2, number())]);
    let channels = || Keys::new().beside(defined("value"));
    let take = Keys::new()
        .key("format", super::format(), "The version of the language.")
        .key("keys", not_empty(list(key.needing(&["at", "pose"]))), "Keyed poses, in place of a recording.")
        .key("file", text(), "A recording or lip-sync cues, by the path from this file.")
        .key("fps", rates, "Frames to a second: of a recording with no times, or at which cues and keys are sampled.")
        .key("swap", names(), "With `file`: channels whose left and right change places, or \"all\".")
        .key("neutral", neutral, "With `file`: where the face is at rest. A time, two times, a take, or \"auto\".")
        .key("gain", channels(), "With `file`: multiplies a channel, both sides of a pair, or `all`.")
        .key("offset", channels(), "With `file`: adds to a channel, after its gain.");
    merged([take.needing(&[]), json!({ "oneOf": [{ "required": ["keys"] }, { "required": ["file"] }] })])
}
