//! Once an evaluator has posed a face, posing it again allocates nothing.

use rigsmith::{Evaluator, Rig, Skinning};

#[test]
fn a_pose_allocates_nothing() {
    let rig = Rig::load("rigs/ada.toml").unwrap();
    for skinning in [Skinning::Linear, Skinning::DualQuaternion] {
        let mut face = Evaluator::new(&rig);
        face.set_skinning(skinning);
        let first = allocation_counter::measure(|| _ = face.evaluate());
        let later = allocation_counter::measure(|| {
            for (control, travel) in rig.controls() {
                face.reset();
                face.set(control, *travel.end()).unwrap();
                face.look(10.0, -5.0).unwrap();
                face.positions();
                face.evaluate();
            }
            for pose in rig.poses().chain(["rest"]) {
                face.set_pose(pose).unwrap();
                face.evaluate();
            }
        });
        assert!(first.count_total > 0 && later.count_total == 0, "{first:?}, then {later:?}");
        let positions = face.positions().to_vec();
        assert!(positions == face.evaluate().positions());
    }
}
