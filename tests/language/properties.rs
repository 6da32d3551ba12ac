//! What holds for every rig, tried on seeded ones.

use fastrand::Rng;
use glam::{Affine3A, Mat3};

use super::*;

const SEEDS: u64 = 8;
const SPLITS: [&str; 6] = ["'sides'", "'lips'", "'lids'", "'thirds'", "['sides', 'lips']", "['sides', 'thirds']"];

fn within(random: &mut Rng, least: f32, most: f32) -> f32 {
    least + (most - least) * random.f32()
}

/// A rig with `whole`, the same shape in pieces as `split`, a corrective on it, and a jaw and two bones of its own.
fn rig_text(seed: u64) -> String {
    const PLACES: [&str; 6] = ["chin", "mouth_corner", "lip_upper", "nose_tip", "cheek", "brow_mid"];

    let random = &mut Rng::with_seed(seed);
    let region =
        |random: &mut Rng| format!("at = '{}', reach = {}", random.choice(PLACES).unwrap(), within(random, 0.3, 1.5));
    let step = |random: &mut Rng| match random.u8(..5) {
        0 => format!("{{ puff = {{ {}, by = {} }} }}", region(random), within(random, -0.05, 0.1)),
        1 => format!("{{ lids.upper = {} }}", within(random, -0.3, 0.9)),
        2 => format!("{{ roll.degrees = {} }}", within(random, -40.0, 40.0)),
        _ => format!("{{ move = {{ {}, by = {:?} }} }}", region(random), [(); 3].map(|()| within(random, -0.1, 0.1))),
    };
    let [a, b, c, d] = [(); 4].map(|()| step(random));
    let [one, two] = [(); 2].map(|()| region(random));
    let [degrees, corners, share] = [(10.0, 35.0), (0.2, 0.8), (0.0, 1.0)].map(|(low, high)| within(random, low, high));
    let reach = within(random, 0.3, 1.5);
    let split = SPLITS[seed as usize % SPLITS.len()];
    format!(
        "shapes.whole.steps = [{a}, {b}, {c}]
        shapes.split = {{ steps = [{a}, {b}, {c}], split = {split} }}
        correctives.wide = {{ when.jaw_angle = [5, '100%'], steps = [{d}] }}
        bones.jaw = {{ open.degrees = {degrees}, corners = {corners}, weights = {{ region = {{ {one} }}, set = {share} }} }}
        bones.flap = {{ pivot = 'cheek', region = {{ {two} }}, motions.out.turn = [0, 10, 0] }}
        bones.pin = {{ pivot = 'chin', parent = 'jaw', region = {{ at = 'chin', reach = {reach} }}, motions.out.shift = [0, 0, 0.1] }}
        controls = {{ jawOpen.slider = 'jaw.open', flap.slider = 'flap.out', pin.slider = 'pin.out' }}\n"
    )
}

static RIGS: LazyLock<Vec<Rig>> = LazyLock::new(|| (0..SEEDS).map(|seed| build(&rig_text(seed))).collect());

fn seeded_pose(rig: &Rig, seed: u64) -> Vec<(&str, f32)> {
    let random = &mut Rng::with_seed(seed);
    rig.controls().map(|(name, travel)| (name, within(random, *travel.start(), *travel.end()))).collect()
}

#[test]
fn splits_add_up_in_any_pose() {
    for (seed, rig) in (0..).zip(&*RIGS) {
        let (pose, value) = (seeded_pose(rig, seed), within(&mut Rng::with_seed(seed), 0.5, 1.0));
        let with = |on, off| posed(rig, &[&pose[..], &[(on, value), (off, 0.0)]].concat());
        assert!(longest(&moves(rig, &[("whole", value)])) > 0.2 * MM, "seed {seed}");
        assert_within(&with("split", "whole"), &with("whole", "split"), EXACT);
    }
}

#[test]
fn rest_stays_rest_even_after_a_pose() {
    let source = posed(&Rig::load("rigs/ada.glb").unwrap(), &[]);
    for (seed, rig) in (0..).zip(&*RIGS) {
        let mut face = evaluator(rig, &seeded_pose(rig, seed));
        assert!(apart(&points(&mut face), &source) > MM);
        face.reset();
        assert_within(&points(&mut face), &source, EXACT);
        assert!(face.evaluate().target_weights().iter().all(|&weight| weight == 0.0));
    }
}

#[test]
fn a_built_file_has_weights_that_sum_to_one_and_gives_its_rig_back() {
    let desk = Desk::new();
    for (seed, rig) in (0..).zip(&*RIGS) {
        let [first, second] = ["first.glb", "second.glb"].map(|name| desk.path(name));
        rigsmith::build(&[desk.input(&rig_text(seed))], &first).unwrap();
        rigsmith::build(&[first.clone().into()], &second).unwrap();
        let (bytes, pose) = (fs::read(&first).unwrap(), seeded_pose(rig, seed));
        assert!(bytes == fs::read(second).unwrap() && posed(&Rig::load(first).unwrap(), &pose) == posed(rig, &pose));

        let file = gltf::Gltf::from_slice(&bytes).unwrap();
        let primitives = file.meshes().flat_map(|mesh| mesh.primitives());
        let weights = primitives.flat_map(|primitive| {
            Vec::from_iter(primitive.reader(|_| file.blob.as_deref()).read_weights(0).unwrap().into_f32())
        });
        let is_whole =
            |own: &[f32; 4]| (own.iter().sum::<f32>() - 1.0).abs() < 1e-6 && own.iter().all(|&one| one >= 0.0);
        assert_eq!(weights.filter(is_whole).count(), ADA.points.len(), "seed {seed}");
    }
}

#[test]
fn units_axes_place_and_vertex_order_change_nothing() {
    let desk = Desk::new();
    for (seed, rig) in (0..).zip(&*RIGS) {
        let random = &mut Rng::with_seed(seed);
        let mut axes = Vec3::AXES.map(|axis| if random.bool() { axis } else { -axis });
        random.shuffle(&mut axes);
        let unit = random.choice([1.0, 100.0, 1000.0, 1.0 / 0.0254]).unwrap();
        let to_file = Affine3A::from_mat3(Mat3::from_cols(axes[0], axes[1], axes[0].cross(axes[1])) * unit)
            * Affine3A::from_translation([(); 3].map(|()| within(random, -2.0, 2.0)).into());
        let (obj, origins) = ADA.shuffled(random);
        let (text, pose) = (mesh::rig_text(&desk, &obj, to_file, &rig_text(seed)), seeded_pose(rig, seed));
        let found = minus(&desk.posed(&text, &pose).points, &desk.posed(&text, &[]).points);
        assert_within(&found, &pick(&moves(rig, &pose), &origins), mesh::SAME_RIG);
    }
}
