//! Seeded fuzzing of our own parsers: a few hundred cases each, or for `RIGSMITH_FUZZ_SECONDS`.
//!
//! A case must end in an error, or in a rig that poses to finite points and builds to a file that opens again. One that
//! gives a message not seen before joins the seeds, which leads the search past the first checks.

mod found;
mod mutate;

use std::collections::HashSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::time::{Duration, Instant};
use std::{env, fs};

use fastrand::Rng;
use rigsmith::{Error, Evaluator, Input, Rig};

use crate::Desk;

const MASK: &[u8] = include_bytes!("../../frozen/mask.glb");
const MOST_BYTES: u64 = 1_000_000_000;

fn setting(name: &str) -> Option<u64> {
    env::var(name).ok().map(|value| value.parse().unwrap())
}

/// `attempt` is given the path of the file `name`, which holds each case in turn.
fn fuzz(
    desk: &Desk,
    name: &str,
    mut seeds: Vec<Vec<u8>>,
    mutate: impl Fn(&mut Rng, &[u8]) -> Vec<u8>,
    attempt: impl Fn(&Path) -> Result<(), Error>,
) {
    const QUICK_CASES: usize = 300;

    let path = desk.path(name);
    for seed in &seeds {
        desk.write(name, seed);
        attempt(&path).unwrap_or_else(|error| panic!("a seed is refused: {error}"));
    }
    let (mut random, start) = (Rng::with_seed(setting("RIGSMITH_FUZZ_SEED").unwrap_or(0)), Instant::now());
    let goes_on =
        |case| setting("RIGSMITH_FUZZ_SECONDS").map_or(case < QUICK_CASES, |most| start.elapsed().as_secs() < most);
    let (given, mut seen, mut faults) = (seeds.len(), HashSet::new(), Vec::new());
    let (mut cases, mut taken, mut slowest) = (0, 0, Duration::ZERO);
    while goes_on(cases) {
        let among = if random.bool() { given } else { seeds.len() };
        let first = seeds[random.usize(..among)].clone();
        let case = (0..random.usize(1..=3)).fold(first, |case, _| mutate(&mut random, &case));
        desk.write(name, &case);
        let (begun, mut result) = (Instant::now(), Ok(Ok(())));
        let memory = allocation_counter::measure(|| result = catch_unwind(AssertUnwindSafe(|| attempt(&path))));
        let (is_fault, told) = match result {
            Ok(Ok(())) => (false, String::new()),
            Ok(Err(error)) => {
                slowest = slowest.max(begun.elapsed());
                let told = error.diagnostics()[0].message();
                (told.contains("fault of its own") || told.contains("its data is damaged"), told.into())
            }
            Err(panic) => (true, {
                let fixed = panic.downcast_ref::<&str>().copied();
                fixed.or(panic.downcast_ref::<String>().map(String::as_str)).unwrap_or("a panic").into()
            }),
        };
        (cases, taken) = (cases + 1, taken + usize::from(told.is_empty()));
        // Without its names and numbers.
        let gist: String = told.split('`').step_by(2).flat_map(str::chars).filter(char::is_ascii_lowercase).collect();
        let is_new = seen.insert(gist);
        if is_fault && is_new || memory.bytes_max > MOST_BYTES {
            let kept = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("fuzz-{}-{name}", faults.len()));
            fs::write(&kept, case).unwrap();
            faults.push(format!("{}: {} bytes allocated: {told}", kept.display(), memory.bytes_max));
        } else if is_new {
            seeds.push(case);
        }
    }
    println!("fuzz: {name}: {cases} cases, {taken} taken, {} messages, slowest refusal {slowest:.2?}", seen.len());
    assert!(faults.is_empty() && 0 < taken && taken < cases, "{}", faults.join("\n"));
}

fn pose_and_build(path: &Path) -> Result<(), Error> {
    let rig = Rig::load(path)?;
    let mut face = Evaluator::new(&rig);
    let assert_finite = |face: &mut Evaluator| {
        let frame = face.evaluate();
        let numbers = [frame.positions().as_flattened(), frame.normals().as_flattened(), frame.target_weights()];
        assert!(numbers.concat().iter().all(|number| number.is_finite()), "a pose is not finite");
    };
    assert_finite(&mut face);
    for (control, travel) in rig.controls() {
        face.set(control, travel.start() + travel.end())?;
        assert_finite(&mut face);
    }
    for pose in rig.poses() {
        face.set_pose(pose)?;
        assert_finite(&mut face);
    }
    let built = rigsmith::build(&[path.into()], path.with_file_name("built.glb"))?;
    assert_opens(&built.written[0]);
    Ok(())
}

fn assert_opens(path: &Path) {
    Rig::load(path).unwrap_or_else(|error| panic!("what was written does not open: {error}"));
}

#[test]
fn obj_and_mtl() {
    const OBJ: &str = "mtllib square.mtl\no head\nv 0 0 0 1 0 0\nv 1 0 0 0 1 0\nv 1 1 0.5 0 0 1\nv 0 1 0 1 1 1\n\
        v 0.5 0.2 1 0 0 0\nvt 0 0\nvt 1 0 0\nvn 0 0 1\nvn 0 1 0\ng a b\nusemtl a\ns 1\nf 1/1/1 2/2/1 3/1/2\n\
        f -1//1 -2//2 \\\n-3//1 1//1\nusemtl b\nf 1/1 2/2 3/1 5/2 4/1\nl 1 2\n\
        newmtl a\nKd 1 0.5 0\nNs 100\nd 0.5\nnewmtl b\nillum 4\nTf 0.2 0.2 0.2\nTr 0.1\nmap_Kd -s 1 1 1 -clamp on a.png\n";

    let desk = Desk::new();
    image::RgbImage::new(2, 2).save(desk.path("a.png")).unwrap();
    // Each reader passes over the other's statements, so one text is both files.
    fuzz(&desk, "a.obj", vec![OBJ.into(), crate::SQUARE_OBJ.into()], mutate::text, |path| {
        fs::copy(path, desk.path("square.mtl")).unwrap();
        pose_and_build(path)
    });
}

#[test]
fn accessors_and_scenes() {
    let desk = Desk::new();
    desk.write("figure.fbx", include_str!("../../models/figure.fbx"));
    let built = |line: &str| {
        desk.succeed(&format!("build {line} -o seed.glb"));
        let mut file = crate::graft::file::File::of(&desk.read("seed.glb"));
        file.json["extras"].take();
        [file.bytes(), desk.read("seed.glb")]
    };
    desk.write("mask.glb", MASK);
    let [packed, _] = built("mask.glb --meshopt");
    let seeds = [&built("figure.fbx")[..], &built("triangle.gltf"), &[packed]].concat();
    fuzz(
        &desk,
        "a.glb",
        seeds,
        |random, seed| mutate::glb(random, seed, ""),
        |path| {
            pose_and_build(path)?;
            // The audits read the weights and the clips as the file has them.
            if fs::metadata(path).unwrap().len() < 20_000 {
                rigsmith::check(&[path.into()], &Default::default())?;
            }
            Ok(())
        },
    );
}

#[test]
fn takes() {
    let seeds = [
        "Timecode,BlendShapeCount,JawOpen,HeadYaw\n16:55:51:58.500,61,0.1,0\n16:55:52:00.5,61,0.2,1\n16:55:52:02,61,1,0\n",
        "Take 1;;\nframe;jawOpen;eyeBlink\n10;0,5;0\n# note\n22;;1\n34;nan;0\n",
        "timestamp,jawOpen\n1000,0\n1033,1\n1066,0.5\n",
        "0.00\tX\n0.10\tA\n0.12\tG\n0.20\tD\n0.5\tX\n",
        r#"{"metadata":{"duration":1},"mouthCues":[{"start":0,"end":0.3,"value":"D"},{"start":0.3,"end":1,"value":"A"}]}"#,
        r#"{"exportFps":25,"facsNames":["eyeBlinkLeft","jawOpen"],"weightMat":[[0,0],[1,"0.25"],[0,0.75]]}"#,
        r#"{"fps":10,"frames":[{"time":1,"faceBlendshapes":[[{"label":"jawOpen","score":1}]]},{"time":2,"faceBlendshapes":[]}]}"#,
        "fps = 24\nkeys = [{ at = 0, pose = 'rest' }, { at = 1, pose = { jawOpen = 0.5 }, ease = 'step' }, { at = 2, pose = {} }]\n",
        "file = 'b.csv'\nswap = ['mouth']\nneutral = [0, 1.5]\ngain = { jawOpen = 1.2, all = 1 }\noffset.jawOpen = 0.1\n",
    ];
    let desk = Desk::with_face();
    desk.write("b.csv", "time,jawOpen,mouthLeft,mouthRight\n0,0.1,0,1\n1,0.2,1,0\n2,1,0,0\n");
    let face = Input::new(desk.path("face.gltf"));
    fuzz(&desk, "a.take", seeds.map(Vec::from).into(), mutate::text, |path| {
        let take = if fs::read(path).unwrap().contains(&b'=') { desk.path("a.toml") } else { desk.path("a.csv") };
        fs::copy(path, &take).unwrap();
        assert_opens(&rigsmith::bake(&face, take, desk.path("baked.glb"), &Default::default())?.written[0]);
        Ok(())
    });
}

#[test]
fn stored_logic() {
    let mutate = |random: &mut Rng, seed: &[u8]| mutate::glb(random, seed, "/extras/rigsmith");
    fuzz(&Desk::new(), "logic.glb", vec![MASK.into()], mutate, pose_and_build);
}

#[test]
fn rig_text() {
    let desk = Desk::new();
    desk.write("mask.obj", include_str!("../../frozen/mask.obj"));
    fuzz(&desk, "rig.toml", vec![include_bytes!("../../frozen/mask.toml").into()], mutate::text, pose_and_build);
}
