//! Lips that seal, a lip that touches the teeth, and a tongue that shows, measured in upright cuts through the mouth.
//!
//! The parts are told apart by how they move, so nothing here rests on the anatomy that the build found.

use glam::{Vec2, Vec3Swizzles};

use super::data::data;
use super::*;

const VISEMES: &str = "PP FF TH DD kk CH SS nn RR aa E I O U";

/// From the midline. The first runs through a middle incisor.
const CUTS: [f32; 4] = [3.1 * MM, -3.3 * MM, 8.1 * MM, -7.9 * MM];

#[derive(Clone, Copy, PartialEq)]
enum Part {
    UpperLip,
    LowerLip,
    UpperTeeth,
    LowerTeeth,
    Tongue,
}

struct Mouth {
    rig: Rig,
    /// The middle of the lips at rest.
    centre: Vec3,
    triangles: Vec<([usize; 3], Part)>,
}

impl Mouth {
    fn new(input: Input) -> Self {
        let rig = Rig::load(input.preset("arkit").preset("visemes")).unwrap();
        let [shift, jaw, tongue] = ["mouthLeft", "jawOpen", "tongueOut"].map(|name| moves(&rig, &[(name, 1.0)]));
        let (rest, pucker) = (posed(&rig, &[]), moves(&rig, &[("mouthPucker", 1.0)]));
        let weights: Vec<f32> = pucker.iter().map(|by| (by.z.max(0.0) / MM).powi(8)).collect();
        let centre =
            rest.iter().zip(&weights).map(|(at, weight)| at * weight).sum::<Vec3>() / weights.iter().sum::<f32>();
        let part = |vertex: usize| match (shift[vertex] != Vec3::ZERO, jaw[vertex].length() > 8.0 * MM) {
            (true, false) => Part::UpperLip,
            (true, true) => Part::LowerLip,
            (false, _) if tongue[vertex] != Vec3::ZERO => Part::Tongue,
            (false, false) => Part::UpperTeeth,
            (false, true) => Part::LowerTeeth,
        };
        let triangles = rig.triangles().iter().map(|triangle| triangle.map(|vertex| vertex as usize));
        let near = triangles.filter(|triangle| rest[triangle[0]].distance(centre) < 45.0 * MM);
        Self { triangles: near.map(|triangle| (triangle, part(triangle[0]))).collect(), centre, rig }
    }

    fn sample(text: &str) -> Self {
        let desk = Desk::new();
        Self::new(desk.input(text))
    }

    /// Segments with X forward and Y up, from the middle of the lips.
    fn cut(&self, points: &[Vec3], x: f32) -> Vec<([Vec2; 2], Part)> {
        let segment = |&(triangle, part): &([usize; 3], Part)| {
            let [a, b, c] = triangle.map(|vertex| points[vertex] - self.centre);
            let crossing = [(a, b), (b, c), (c, a)].into_iter().filter(|(from, to)| (from.x < x) != (to.x < x));
            let mut ends = crossing.map(|(from, to)| from.lerp(to, (x - from.x) / (to.x - from.x)).zy());
            Some(([ends.next()?, ends.next()?], part))
        };
        self.triangles.iter().filter_map(segment).collect()
    }

    /// The mean height, in millimetres, over which one of some parts is what is seen from the front.
    fn seen(&self, pose: &[(&str, f32)], parts: &[Part]) -> f32 {
        const STEP: f32 = 0.05;
        let points = posed(&self.rig, pose);
        let count = |x: f32| {
            let cut = self.cut(&points, x);
            let first = |y: f32| {
                let met = cut.iter().filter(|([a, b], _)| (a.y < y) != (b.y < y));
                let depths = met.map(|([a, b], part)| (a.x + (b.x - a.x) * (y - a.y) / (b.y - a.y), *part));
                depths.max_by(|a, b| a.0.total_cmp(&b.0))
            };
            (-400..240).filter_map(|i| first(i as f32 * STEP * MM)).filter(|hit| parts.contains(&hit.1)).count()
        };
        CUTS.map(count).iter().sum::<usize>() as f32 * STEP / CUTS.len() as f32
    }

    fn gap(&self, pose: &[(&str, f32)]) -> f32 {
        self.seen(pose, &[Part::UpperTeeth, Part::LowerTeeth, Part::Tongue])
    }

    /// From the edge of an upper incisor to the lower lip, in millimetres.
    fn bite(&self, pose: &[(&str, f32)]) -> f32 {
        let cut = self.cut(&posed(&self.rig, pose), CUTS[0]);
        let of = |part: Part| cut.iter().filter(move |segment| segment.1 == part).map(|segment| segment.0);
        let front = of(Part::UpperTeeth).flatten().map(|at| at.x).fold(f32::MIN, f32::max);
        let crown = of(Part::UpperTeeth).flatten().filter(|at| at.x > front - 8.0 * MM);
        let edge = crown.min_by(|a, b| a.y.total_cmp(&b.y)).unwrap();
        let distance = |[a, b]: [Vec2; 2]| {
            edge.distance(a.lerp(b, ((edge - a).dot(b - a) / a.distance_squared(b).max(1e-12)).clamp(0.0, 1.0)))
        };
        of(Part::LowerLip).map(distance).fold(f32::MAX, f32::min) / MM
    }

    /// How far the tongue is in front of the lips, in millimetres.
    fn tongue_out(&self, pose: &[(&str, f32)]) -> f32 {
        let cut = self.cut(&posed(&self.rig, pose), CUTS[0]);
        let [tongue, lip] = [Part::Tongue, Part::LowerLip]
            .map(|part| cut.iter().filter(|s| s.1 == part).flat_map(|s| s.0).map(|at| at.x).fold(f32::MIN, f32::max));
        (tongue - lip) / MM
    }

    #[track_caller]
    fn assert_speaks(&self, name: &str) {
        let viseme = |name: &str| format!("viseme_{name}");
        let (seal, touch) = (self.gap(&[("viseme_PP", 1.0)]), self.bite(&[("viseme_FF", 1.0)]));
        let shut = [0.25, 0.5, 0.75, 1.0].map(|by| self.gap(&[("jawOpen", by), ("mouthClose", by)]) - self.gap(&[]));
        let shut = shut.into_iter().fold(0.0, f32::max);
        let tongue = ["TH", "DD", "nn"].map(|name| self.seen(&[(&viseme(name), 1.0)], &[Part::Tongue]));
        let out = [0.0, 0.6].map(|jaw| self.tongue_out(&[("tongueOut", 1.0), ("jawOpen", jaw)]));
        println!(
            "speech: {name}: PP gap {seal:.2}, FF gap {touch:.2}, mouthClose gap {shut:.2}, tongue seen {tongue:.1?}, \
             out {out:.1?} mm"
        );
        assert!(seal <= 0.2 && touch <= 0.5 && shut <= 1.0, "{name}");
        assert!(tongue.iter().all(|&seen| seen >= 1.5) && out.iter().all(|&out| out >= 5.0), "{name}");
    }
}

#[test]
fn the_samples_seal_bite_and_show_the_tongue() {
    for name in ["ada", "bruno", "cleo"] {
        Mouth::new(format!("rigs/{name}.toml").into()).assert_speaks(name);
    }
}

#[test]
fn without_the_contact_steps_they_do_not() {
    let slack = ["PP", "FF", "TH"].map(|name| format!("shapes.say{name}.steps = [{{ roll = {{ degrees = 5 }} }}]\n"));
    let mouth = Mouth::sample(&slack.concat());
    assert!(mouth.gap(&[("viseme_PP", 1.0)]) > 0.5 && mouth.bite(&[("viseme_FF", 1.0)]) > 1.5);
    assert!(mouth.tongue_out(&[("viseme_TH", 1.0)]) < -10.0);
}

#[test]
fn the_lower_teeth_and_the_tongue_go_with_the_jaw_in_every_viseme() {
    let rig = build("preset = ['visemes', 'head.toml']\nprofile = 'morphs'");
    assert_eq!(targets(&rig).iter().filter(|name| name.starts_with("viseme_")).count(), 15);
    assert_eq!(longest(&moves(&rig, &[("viseme_sil", 1.0)])), 0.0);
    let (teeth, tongue) = (ADA.part("teeth_lower"), ADA.part("tongue"));
    for name in VISEMES.split(' ') {
        let points = posed(&rig, &[(&format!("viseme_{name}"), 1.0)]);
        assert!(apart(&pick(&points, &teeth), &pick(&ADA.points, &teeth)) > MM, "{name}");
        let rigid = if ["TH", "DD", "nn"].contains(&name) { teeth.clone() } else { [&teeth[..], &tongue].concat() };
        assert!(bend(&pick(&ADA.points, &rigid), &pick(&points, &rigid)) < 0.01 * MM, "{name}");
    }
    assert_eq!(rig.poses().collect::<Vec<_>>().join(" "), "A B C D E F G H X aa ih ou ee oh");
}

#[test]
#[ignore = "needs RIGSMITH_TEST_DATA"]
fn real_heads_seal_bite_and_show_the_tongue() {
    let cast = (1..=4).map(|identity| format!("ict/cast/identity-{identity}.glb"));
    let figures = ["woman", "old-man", "child"].map(|figure| format!("makehuman/{figure}.glb"));
    let others = ["ict/neutral.glb", "valid/avatar.glb", "rocketbox/Female_Adult_05.fbx"].map(String::from);
    for head in others.into_iter().chain(cast).chain(figures) {
        Mouth::new(data(&format!("heads/{head}")).into()).assert_speaks(&head);
    }
}
