//! What fuzzing has found, each as small as it can be.

use serde_json::json;

use super::MASK;
use crate::Desk;
use crate::graft::file::File;

#[test]
fn a_number_that_a_pose_would_overflow_is_refused() {
    let (desk, mut file) = (Desk::new(), File::of(MASK));
    file.json["extras"]["rigsmith"]["logic"]["motions"][12]["turn"][0] = json!(-3e38);
    desk.write("mask.glb", file.bytes());
    desk.refuse("pose mask.glb -o a.obj", &["a motion reaches -3e38", "the limit for any number is 1e9"]);
    desk.write("far.obj", "v 3e38 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3\n");
    desk.refuse("pose far.obj -o a.obj", &["a vertex reaches 3e38"]);
}
