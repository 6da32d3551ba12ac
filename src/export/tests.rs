use std::fs;
use std::path::Path;

use glam::{Quat, Vec3};
use gltf::animation::util::ReadOutputs;
use gltf::{Glb, Gltf};
use serde_json::{Value, json};

use super::fixture::{self, at_each_number, hostile_numbers};
use super::{hybrid_glb, obj_files, static_glb};
use crate::diag::Result;
use crate::eval::{Inputs, Posed, State, blend, morph, skin_matrices};
use crate::import::{self, Imported};
use crate::rig::Rig;

fn reload(glb: &[u8]) -> Result<Imported> {
    import::parse(Path::new("built.glb"), glb)
}

fn json_of(glb: &[u8]) -> Value {
    serde_json::from_slice(&Glb::from_slice(glb).unwrap().json).unwrap()
}

fn with_json(glb: &[u8], json: &Value) -> Vec<u8> {
    Glb { json: json.to_string().into_bytes().into(), ..Glb::from_slice(glb).unwrap() }.to_vec().unwrap()
}

fn glad(rig: &Rig) -> Posed {
    Posed::new(rig, &Inputs::of(&rig.logic, &rig.logic.poses["glad"]).unwrap())
}

/// The positions that a plain player shows at `seconds` into a clip.
fn play(rig: &Rig, file: &Gltf, clip: &gltf::Animation, seconds: f32) -> Vec<Vec3> {
    let mut state = State::new(rig, &Inputs::rest(&rig.logic));
    for channel in clip.channels() {
        let reader = channel.reader(|_| file.blob.as_deref());
        let times: Vec<f32> = reader.read_inputs().unwrap().collect();
        let key = times.partition_point(|&time| time <= seconds).min(times.len() - 1) - 1;
        let share = (seconds - times[key]) / (times[key + 1] - times[key]);
        let node = channel.target().node().index();
        match reader.read_outputs().unwrap() {
            ReadOutputs::Translations(values) => {
                let values: Vec<Vec3> = values.map(Vec3::from).collect();
                state.bones[node].translation = values[key].lerp(values[key + 1], share);
            }
            ReadOutputs::Rotations(values) => {
                let values: Vec<Quat> = values.into_f32().map(Quat::from_array).collect();
                state.bones[node].rotation = values[key].slerp(values[key + 1], share);
            }
            ReadOutputs::MorphTargetWeights(values) => {
                let values: Vec<f32> = values.into_f32().collect();
                let rows: Vec<&[f32]> = values.chunks(rig.targets.len()).collect();
                state.weights = rows[key].iter().zip(rows[key + 1]).map(|(a, b)| a + (b - a) * share).collect();
            }
            ReadOutputs::Scales(_) => panic!("no control scales a bone"),
        }
    }
    let (mut matrices, mut positions) = (Vec::new(), Vec::new());
    skin_matrices(rig, &state, &mut matrices);
    morph(&rig.model.positions, &rig.targets, &state.weights, |target| &target.positions, &mut positions);
    positions.iter().zip(&rig.influences).map(|(&p, weights)| blend(&matrices, weights).transform_point3(p)).collect()
}

#[test]
fn a_built_glb_loads_again_as_the_same_rig_and_builds_the_same_bytes() {
    let rig = fixture::rig();
    let glb = hybrid_glb(&rig).unwrap();
    let Imported { rig: again, built, warnings, .. } = reload(&glb).unwrap();
    assert!(built && warnings.is_empty() && again.model.carried.left_out.is_empty());
    assert_eq!((&again.logic, &again.face, &again.bones), (&rig.logic, &rig.face, &rig.bones));
    assert_eq!((&again.targets, &again.influences), (&rig.targets, &rig.influences));
    assert_eq!((&again.model.source_vertex, again.model.source_count), (&rig.model.source_vertex, 5));
    assert_eq!(again.model.pieces[1].names, ["lower"]);
    assert_eq!((glad(&again).positions, glad(&again).normals), (glad(&rig).positions, glad(&rig).normals));
    assert_eq!(hybrid_glb(&again).unwrap(), glb);
}

#[test]
fn every_primitive_has_every_target_sparse_and_with_normals() {
    let rig = fixture::rig();
    let glb = hybrid_glb(&rig).unwrap();
    let file = Gltf::from_slice(&glb).unwrap();
    assert_eq!((file.meshes().len(), file.skins().len()), (1, 1));
    assert_eq!(json_of(&glb)["meshes"][0]["extras"]["targetNames"], json!(rig.targets().collect::<Vec<_>>()));
    for primitive in file.meshes().flat_map(|mesh| mesh.primitives()) {
        assert_eq!(primitive.morph_targets().len(), rig.targets.len());
        for accessor in primitive.morph_targets().flat_map(|t| [t.positions().unwrap(), t.normals().unwrap()]) {
            assert!(accessor.view().is_none() && accessor.sparse().unwrap().count() > 0);
        }
    }
    // The bounds count the zeros that a sparse accessor leaves out, and only if it leaves any out.
    let upper = file.meshes().next().unwrap().primitives().next().unwrap();
    let least = |target: usize| upper.morph_targets().nth(target).unwrap().positions().unwrap().min().unwrap();
    assert_eq!([least(0), least(1)], [json!([0.01_f32, 0.02_f32, 0.003_f32]), json!([0.0, 0.0, 0.0])]);
}

#[test]
fn clips_follow_their_controls_all_the_way_with_few_keys() {
    const MOST_ERROR_M: f32 = 2e-6;
    let rig = fixture::rig();
    let file = Gltf::from_slice(&hybrid_glb(&rig).unwrap()).unwrap();
    let ends = [("open", 0, 1.0), ("mood", 1, 1.0), ("mood_neg", 1, -1.0), ("close", 2, 1.0), ("idle", 3, 1.0)];
    assert_eq!(file.animations().len(), ends.len());
    for (clip, (name, control, end)) in file.animations().zip(ends) {
        assert_eq!(clip.name(), Some(name));
        for seconds in (0..=997).map(|step| step as f32 / 997.0) {
            let mut inputs = Inputs { unlimited: true, ..Inputs::rest(&rig.logic) };
            inputs.controls[control] = end * seconds;
            let pairs = play(&rig, &file, &clip, seconds).into_iter().zip(Posed::new(&rig, &inputs).positions);
            let error = pairs.map(|(played, wanted)| played.distance(wanted)).fold(0.0, f32::max);
            assert!(error < MOST_ERROR_M, "`{name}` is {error} m off at {seconds} s");
        }
    }
    let keys: Vec<usize> = file.animations().map(|clip| clip.samplers().next().unwrap().input().count()).collect();
    assert!(keys[0] < 100 && keys[1] <= 5 && keys[2..] == [2, 2, 2], "{keys:?}");
    assert_eq!(file.animations().map(|clip| clip.channels().count()).collect::<Vec<_>>(), [3, 1, 1, 1, 1]);
}

#[test]
fn logic_from_a_newer_version_is_refused_by_name() {
    let glb = hybrid_glb(&fixture::rig()).unwrap();
    let mut json = json_of(&glb);
    json["extras"]["rigsmith"] = json!({ "version": 3, "all": "new" });
    let message = reload(&with_json(&glb, &json)).err().unwrap().to_string();
    assert!(message.contains("version 3") && message.contains("upgrade"), "{message}");
}

#[test]
fn logic_is_ignored_with_a_warning_once_another_program_has_renumbered_the_file() {
    let glb = hybrid_glb(&fixture::rig()).unwrap();
    let mut json = json_of(&glb);
    json["meshes"][0]["extras"]["targetNames"].as_array_mut().unwrap().swap(0, 1);
    let imported = reload(&with_json(&glb, &json)).unwrap();
    assert!(!imported.built && imported.warnings[0].message().contains("another program"));
    assert_eq!(imported.rig.controls().next().unwrap().0, "smile_half");
}

#[test]
fn any_number_in_the_logic_may_be_wrong() {
    let glb = hybrid_glb(&fixture::rig()).unwrap();
    let mut json = json_of(&glb);
    let (mut read, mut refused) = (0, 0);
    at_each_number(&json["extras"].clone(), &hostile_numbers(), |extras| {
        json["extras"] = extras;
        match reload(&with_json(&glb, &json)) {
            Ok(Imported { rig, .. }) => {
                assert_eq!(obj_files(&glad(&rig).to_model(&rig), Path::new("posed.obj")).len(), 2);
                assert!(rig.face.iter().all(|face| face.parts.roles().len() == rig.model.positions.len()));
                assert!(reload(&hybrid_glb(&rig).unwrap()).is_ok());
                read += 1;
            }
            Err(error) => {
                assert!(error.to_string().contains("rig logic"), "{error}");
                refused += 1;
            }
        }
    });
    assert!(read > 200 && refused > 500, "{read} read, {refused} refused");
}

#[test]
fn a_static_glb_is_the_pose_and_nothing_more() {
    let rig = fixture::rig();
    let glb = static_glb(&glad(&rig).to_model(&rig)).unwrap();
    let file = Gltf::from_slice(&glb).unwrap();
    assert_eq!((file.skins().len(), file.animations().len()), (0, 0));
    let again = reload(&glb).unwrap();
    assert!(!again.built && again.rig.targets.is_empty());
    assert_eq!(again.rig.model.positions, glad(&rig).positions);
}

#[test]
fn a_posed_obj_has_the_source_s_vertex_order_uvs_and_materials() {
    let rig = fixture::rig();
    let model = Posed::new(&rig, &Inputs::rest(&rig.logic)).to_model(&rig);
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("my pose.obj");
    obj_files(&model, &path).into_iter().for_each(|(path, bytes)| fs::write(path, bytes).unwrap());

    let points = import::read_points(&path).unwrap();
    assert_eq!((points.len(), points[3], points[4]), (5, model.positions[2], model.positions[5]));
    let again = import::read(&path, &[]).unwrap();
    assert!(again.warnings.is_empty());
    let again = again.rig.model;
    assert_eq!((again.source_vertex, again.triangles, again.uvs), (model.source_vertex, model.triangles, model.uvs));
    assert_eq!((again.materials[1].name.as_str(), again.materials[1].color), ("lip", model.materials[1].color));
}
