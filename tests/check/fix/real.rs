//! The faults that the test data is known to have, measured after `fix` by rays and landmarks, and not by the rules.

use glam::Vec3;
use rigsmith::{Finding, Repairs};

use super::*;
use crate::data::data;

/// A posed model in millimetres, with the name of each triangle's material.
struct Model {
    points: Vec<Vec3>,
    triangles: Vec<([u32; 3], String)>,
}

impl Model {
    fn new(path: &std::path::Path, pose: &[(&str, f32)]) -> Self {
        let (rig, file) = (Rig::load(path).unwrap(), gltf::Gltf::open(path).unwrap());
        let materials = file.meshes().flat_map(|mesh| mesh.primitives()).flat_map(|primitive| {
            let name = primitive.material().name().unwrap().to_lowercase();
            std::iter::repeat_n(name, primitive.indices().unwrap().count() / 3)
        });
        let points = posed(&rig, pose).into_iter().map(|at| Vec3::from(at) * 1000.0).collect();
        Self { points, triangles: rig.triangles().iter().copied().zip(materials).collect() }
    }

    /// Keeps the triangles of some materials that are near a place, across an axis.
    fn around(mut self, middle: Vec3, axis: usize, is_wanted: impl Fn(&str) -> bool) -> Self {
        let is_near =
            |&corner: &u32| (self.points[corner as usize] - middle).reject_from(Vec3::AXES[axis]).length() < 45.0;
        self.triangles.retain(|(corners, material)| is_wanted(material) && corners.iter().any(is_near));
        self
    }

    /// What a line along an axis meets, from its positive end: where, whether it goes in there, and the material.
    fn crossings(&self, through: Vec3, axis: usize) -> Vec<(f32, bool, &str)> {
        let cross = |corners: [u32; 3]| {
            let [a, b, c] = corners.map(|corner| self.points[corner as usize] - through);
            let shares = Vec3::new(b.cross(c)[axis], c.cross(a)[axis], a.cross(b)[axis]);
            let at = through[axis] + shares.dot(Vec3::new(a[axis], b[axis], c[axis])) / shares.element_sum();
            (shares.min_element() > 0.0 || shares.max_element() < 0.0).then_some((at, shares.x > 0.0))
        };
        let met = self.triangles.iter().filter_map(|own| cross(own.0).map(|(at, enters)| (at, enters, own.1.as_str())));
        let mut met: Vec<_> = met.collect();
        met.sort_by(|a, b| b.0.total_cmp(&a.0));
        met
    }

    /// The square millimetres in which a material is seen from the front, in a box round a place.
    fn seen(&self, middle: Vec3, [wide, high]: [i16; 2], is_wanted: impl Fn(&str) -> bool) -> f32 {
        let places =
            (-wide..=wide).flat_map(|x| (-10 * high..=10 * high).map(move |y| [f32::from(x), 0.1 * f32::from(y)]));
        let shows = |[x, y]: &[f32; 2]| {
            self.crossings(middle + Vec3::new(*x, *y, 0.0), 2).first().is_some_and(|met| is_wanted(met.2))
        };
        0.1 * places.filter(shows).count() as f32
    }

    /// The greatest height over which an upright line near a place is inside the skin twice.
    fn overlap(&self, middle: Vec3) -> f32 {
        let line = |at: Vec3| {
            let (met, mut inside, mut twice) = (self.crossings(at, 1), 0, 0.0);
            for pair in met.windows(2) {
                inside += if pair[0].1 { 1 } else { -1 };
                twice += if inside > 1 && (pair[0].0 - middle.y).abs() < 15.0 { pair[0].0 - pair[1].0 } else { 0.0 };
            }
            twice
        };
        let places = (-3..=3).flat_map(|x| (-15..=10).map(move |z| Vec3::new(5.0 * x as f32 + 0.1, 0.0, z as f32)));
        places.map(|offset| line(middle + offset)).fold(0.0, f32::max)
    }
}

fn is_teeth(material: &str) -> bool {
    material.contains("teeth") || material.contains("gums")
}

fn is_eyeball(material: &str) -> bool {
    material.contains("sclera") || material.contains("iris")
}

fn is_skin(material: &str) -> bool {
    ["skin", "face", "head"].iter().any(|word| material.contains(word))
}

fn is_solid(material: &str) -> bool {
    is_skin(material) || is_teeth(material) || is_eyeball(material)
}

/// A copy of a model with only the shapes whose names start so, since the mixes of all of them take minutes.
fn with_only(desk: &Desk, model: &str, starts: &[&str]) -> std::path::PathBuf {
    fs::copy(data(model), desk.path("all.glb")).unwrap();
    desk.edit_glb("all.glb", "some.glb", |json| {
        for mesh in json["meshes"].as_array_mut().unwrap() {
            let is_kept = |name: &Value| starts.iter().any(|start| name.as_str().unwrap().starts_with(start));
            let kept: Vec<bool> = list(&mesh["extras"]["targetNames"]).iter().map(is_kept).collect();
            let keep = |all: &mut Value| {
                *all = list(all).iter().zip(&kept).filter(|one| *one.1).map(|one| one.0.clone()).collect()
            };
            keep(&mut mesh["extras"]["targetNames"]);
            mesh.as_object_mut().unwrap().remove("weights");
            mesh["primitives"].as_array_mut().unwrap().iter_mut().for_each(|primitive| keep(&mut primitive["targets"]));
        }
    });
    desk.path("some.glb")
}

/// Gives the paths of the model and of the result.
fn fixed(desk: &Desk, model: std::path::PathBuf) -> ([std::path::PathBuf; 2], Repairs) {
    let paths = [model, desk.path("fixed.glb")];
    let repairs = rigsmith::fix(&(&paths[0]).into(), &paths[1], &Default::default()).unwrap().value;
    let rigs = paths.each_ref().map(|path| Rig::load(path).unwrap());
    let changed = changed_alone(rigs.each_ref());
    let [before, after] = rigs.map(|rig| rig.targets().count());
    println!("fix: {} repairs, {before} targets to {after}; changed alone: {changed:?}", repairs.count());
    let is_blamed = |name: &String| repairs.before().findings().iter().any(|f| f.pose().any(|(own, _)| own == name));
    assert!(changed.iter().all(is_blamed));
    (paths, repairs)
}

fn crossing_and_through_skin(repairs: &Repairs) -> [usize; 2] {
    let counts = |finding: &&Finding| finding.rule().ends_with("-cross") || finding.rule().ends_with("-through-skin");
    let counted = [repairs.before(), repairs.after()].map(|report| report.findings().iter().filter(counts).count());
    println!("fix: crossing and through-skin findings, before and after: {counted:?}");
    counted
}

#[test]
#[ignore = "needs RIGSMITH_TEST_DATA"]
fn the_scanned_shapes_lose_their_clashes_and_stay_shut() {
    let desk = Desk(TempDir::new().unwrap());
    let scans = "heads/ict/scanned-shapes.glb";
    let some = ["jawOpen", "mouthClose", "mouthShrugLower", "mouthRoll", "eyeBlink", "eyeLookDown", "eyeSquint"];
    let (paths, repairs) = fixed(&desk, if is_thorough() { data(scans) } else { with_only(&desk, scans, &some) });
    let [before, after] = crossing_and_through_skin(&repairs);
    assert_shut_and_apart(&paths);
    assert!(20 * after <= before);
}

fn assert_shut_and_apart(paths: &[std::path::PathBuf; 2]) {
    let numbers: Vec<usize> = serde_json::from_slice(&fs::read(data("heads/ict/landmarks-68.json")).unwrap()).unwrap();
    let obj = fs::read_to_string(data("heads/ict/generic_neutral_mesh.obj")).unwrap();
    let lines: Vec<&str> = obj.lines().filter_map(|line| line.strip_prefix("v ")).collect();
    let rest = Model::new(&paths[0], &[]).points;
    let [upper_lid, lower_lid, upper_lip, lower_lip] = [43, 47, 62, 66].map(|landmark| {
        let at: Vec<f32> =
            lines[numbers[landmark]].split_whitespace().map(|cm| 10.0 * cm.parse::<f32>().unwrap()).collect();
        let away = |&vertex: &usize| rest[vertex].distance(Vec3::from_slice(&at));
        (0..rest.len()).min_by(|a, b| away(a).total_cmp(&away(b))).unwrap()
    });
    let [old, new] = paths.each_ref().map(|path| {
        let lids = |pose: &[(&str, f32)]| {
            let model = Model::new(path, pose);
            let (upper, lower) = (model.points[upper_lid], model.points[lower_lid]);
            (lower.y - upper.y, model.around(lower, 2, is_solid).seen(lower + Vec3::X * 4.0, [16, 6], is_eyeball))
        };
        let (overshoot, eye) = lids(&[("eyeBlink_L", 1.0), ("eyeLookDown_L", 1.0)]);
        let blink = lids(&[("eyeBlink_L", 1.0)]).1;
        let lips = || Model::new(path, &[("jawOpen", 1.0), ("mouthClose", 1.0)]);
        let middle = lips().points[upper_lip].midpoint(lips().points[lower_lip]);
        let sunk = lips().around(middle, 1, is_skin).overlap(middle);
        let teeth = lips().around(middle, 2, is_solid).seen(middle, [20, 4], is_teeth);
        println!(
            "fix: lips {sunk:.2} mm in each other with {teeth:.1} mm² of teeth in view; lids {overshoot:.2} mm past \
             each other with {eye:.1} mm² of eye in view; the blink leaves {blink:.1} mm²"
        );
        [sunk, overshoot, blink, teeth, eye]
    });
    assert!(old[..3].iter().all(|&fault| fault > 3.0), "the faults were there");
    assert!(new[0] <= 1.0 && new[1] <= 1.0 && new[2..] == [0.0; 3]);
}

#[test]
#[ignore = "needs RIGSMITH_TEST_DATA"]
fn gums_that_come_through_the_chin_go_back_in() {
    let desk = Desk(TempDir::new().unwrap());
    let (paths, repairs) = fixed(&desk, with_only(&desk, "heads/makehuman/arkit-shapes.glb", &["jawOpen"]));
    let [before, after] = crossing_and_through_skin(&repairs);
    let [old, new] = paths.each_ref().map(|path| {
        let model = Model::new(path, &[("jawOpen", 1.0)]);
        let gums =
            model.triangles.iter().filter(|(_, material)| is_teeth(material)).map(|(t, _)| model.points[t[0] as usize]);
        // The lowest of the gums in front, which is well below the lip.
        let foot = gums.max_by(|a, b| (a.z - a.y).total_cmp(&(b.z - b.y))).unwrap();
        model.around(foot, 2, is_solid).seen(foot + Vec3::Y * 3.0, [15, 4], is_teeth)
    });
    println!("fix: gums seen on the chin: {old:.0} mm², then {new:.0}");
    assert!(old > 50.0 && new == 0.0 && 4 * after <= before);
}
