//! Lashes, beards and hair go with the skin that they grow from, and not with the skin that they lie beside.

use std::ops::Range;

use super::*;

const LIDS: &str = r#"
shapes.lowerLid.steps = [{ lids = { lower = -0.3 } }]
shapes.blink.steps = [{ close_lids = {} }]
"#;

/// The sample head, with strips added to it.
struct Groom(Obj);

/// Its rig, and the vertex of each of its points.
struct Groomed(Rig, HashMap<usize, usize>);

impl Groom {
    fn new() -> Self {
        Self(ADA.clone())
    }

    /// Adds a sheet of one of the sample's parts through rows of points, and gives the points.
    fn sheet(&mut self, part: &str, rows: &[Vec<Vec3>]) -> Range<usize> {
        let (first, width) = (self.0.points.len(), rows[0].len());
        self.0.points.extend(rows.concat());
        for corner in (0..(rows.len() - 1) * width).filter(|corner| (corner + 1) % width != 0).map(|c| first + c) {
            for points in [[corner, corner + 1, corner + width], [corner + 1, corner + width + 1, corner + width]] {
                self.0.faces.push(Face { part: part.into(), points: points.into(), vertices: Vec::new() });
            }
        }
        first..self.0.points.len()
    }

    /// A follower 1 mm wide along a path. Its last point is at its tip.
    fn strand(&mut self, path: &[Vec3]) -> Range<usize> {
        self.sheet("brows", &path.iter().map(|&at| vec![at, at + Vec3::X * MM]).collect::<Vec<_>>())
    }

    fn rig(&self, shapes: &str) -> Groomed {
        let desk = Desk::new();
        desk.write("groom.obj", &self.0.to_string());
        let text = format!("mesh.file = 'groom.obj'\n{shapes}");
        let faces = desk.posed(&text, &[]).faces;
        Groomed(desk.build(&text), faces.into_iter().flat_map(|f| f.points.into_iter().zip(f.vertices)).collect())
    }
}

impl Groomed {
    fn moves(&self, control: &str, points: impl IntoIterator<Item = usize>) -> Vec<Vec3> {
        pick(&moves(&self.0, &[(control, 1.0)]), &points.into_iter().map(|point| self.1[&point]).collect::<Vec<_>>())
    }

    /// How far the skin nearest to a place goes.
    fn skin_travel(&self, control: &str, near: Vec3) -> f32 {
        longest(&self.moves(control, [ADA.nearest("skin", near)]))
    }
}

/// The place 1 mm outside the skin that is furthest out one way, near a line along that way.
fn outside(through: Vec3, way: Vec3) -> Vec3 {
    let skin = pick(&ADA.points, &ADA.part("skin"));
    let near = skin.into_iter().filter(|&at| (at - through).reject_from(way).length() < 4.0 * MM);
    through + way * (near.map(|at| (at - through).dot(way)).fold(f32::MIN, f32::max) + MM)
}

fn down_the_front(from: Vec3, steps: u8) -> Vec<Vec3> {
    (0..=steps).map(|step| outside(from - Vec3::Y * 3.0 * MM * f32::from(step), Vec3::Z)).collect()
}

#[test]
fn a_moustache_that_hangs_over_the_lower_lip_stays_with_the_upper() {
    let (mut groom, path) = (Groom::new(), down_the_front(landmark("lip_upper") + Vec3::Y * 10.0 * MM, 6));
    let moustache = groom.strand(&path);
    let rig = groom.rig("");
    assert!(rig.skin_travel("jawOpen", path[6]) > 20.0 * MM);
    assert!(longest(&rig.moves("jawOpen", moustache)) < MM);
}

#[test]
fn a_long_beard_swings_with_the_chin_and_not_with_the_neck_behind_it() {
    let (mut groom, mut path) = (Groom::new(), down_the_front(landmark("chin") + Vec3::Y * 12.0 * MM, 3));
    let (root, tip) = (path[3], landmark("chin") + Vec3::new(0.0, -70.0, -35.0) * MM);
    path.extend((1..=7).map(|step| root.lerp(tip, step as f32 / 7.0)));
    let beard = groom.strand(&path);
    let rig = groom.rig("");
    let rest = &groom.0.points[beard.clone()];
    let moved = rig.moves("jawOpen", beard);
    assert!(rig.skin_travel("jawOpen", tip) < 5.0 * MM && moved[moved.len() - 1].length() > 20.0 * MM);
    assert!(bend(rest, &plus(rest, &moved)) < 2.0 * MM, "{}", bend(rest, &plus(rest, &moved)));
}

#[test]
fn long_hair_does_not_ride_the_cheek_that_it_lies_against() {
    let beside = |step: u8| outside(Vec3::new(0.0, 60.0 - 10.0 * f32::from(step), 45.0) * MM, Vec3::X);
    let (mut groom, path) = (Groom::new(), Vec::from_iter((0..=13).map(beside)));
    let hair = groom.strand(&path);
    let rig = groom.rig("shapes.puff.steps = [{ puff = { at = 'cheek', lip = 'both', by = 0.1, reach = 1.5 } }]");
    for (control, touched) in [("jawOpen", path[13]), ("puff", path[9])] {
        assert!(rig.skin_travel(control, touched) > 2.0 * MM, "{control}");
        assert!(longest(&rig.moves(control, hair.clone().skip(8))) < EXACT, "{control}");
    }
}

/// A lash from the middle of a lid. The upper one droops until its tip is nearer to the lower lid.
fn lash(lid: &str, aside: f32) -> Vec<Vec3> {
    let root = ADA.points[ADA.nearest("skin", landmark(lid) + Vec3::X * aside)];
    let way = if lid == "lid_upper_left" { Vec3::new(0.0, -11.0, 9.0) } else { Vec3::new(0.0, -2.0, 5.0) };
    [0.0, 0.5, 1.0].map(|share| root + way * MM * share).into()
}

#[test]
fn upper_lashes_turn_with_the_upper_lid_alone_as_cards_or_in_one_piece_with_the_lower() {
    let mut groom = Groom::new();
    let card = groom.strand(&lash("lid_upper_left", -2.0 * MM));
    let corner = [0.0, 2.0, 4.0].map(|out| landmark("eye_outer_left") + Vec3::Z * out * MM).to_vec();
    let [upper, lower] = ["lid_upper_left", "lid_lower_left"].map(|lid| [lash(lid, 0.0), lash(lid, 4.0 * MM)]);
    let ring = groom.sheet("lashes", &[&upper[..], &[corner], &[lower[1].clone(), lower[0].clone()]].concat());
    let rig = groom.rig(LIDS);
    assert!(longest(&rig.moves("lowerLid", [ring.end - 1])) > 2.0 * MM);
    for lash in [card, ring.start..ring.start + 3] {
        assert!(longest(&rig.moves("lowerLid", lash.clone())) < 0.05 * MM);
        let (rest, moved) = (&groom.0.points[lash.clone()], rig.moves("blink", lash));
        assert!(moved[0].y < -8.0 * MM && moved[moved.len() - 1].z < moved[0].z - 3.0 * MM, "{moved:?}");
        assert!(bend(rest, &plus(rest, &moved)) < 0.3 * MM);
    }
}

#[test]
fn a_film_over_the_eye_folds_away_in_a_blink() {
    let (centre, mut groom) = (pivot(&build(""), "eye_left"), Groom::new());
    let [top, bottom] = ["lid_upper_left", "lid_lower_left"].map(|lid| ADA.points[vertex(lid)] - centre);
    let row = |step: u8| {
        let at = centre + top.lerp(bottom, f32::from(step) / 4.0).normalize() * top.length().min(bottom.length());
        (-2..=2).map(|aside| centre + (at - centre).rotate_y(0.2 * aside as f32)).collect()
    };
    let film = groom.sheet("lashes", &Vec::from_iter((0..=4).map(row)));
    let middle: Vec<usize> = film.skip(2).step_by(5).collect();
    let shut = plus(&pick(&groom.0.points, &middle), &groom.rig(LIDS).moves("blink", middle));
    assert!(top.distance(bottom) > 15.0 * MM);
    assert_within(&shut, &[shut[0]; 5], 2.5 * MM);
}

#[test]
fn what_shares_a_place_with_the_skin_leaves_no_gap_and_a_rigid_part_stays() {
    let mut groom = Groom::new();
    let places = ["cheek_left", "nose_wing_left"].map(vertex);
    let [hat, tuft] = [("hair", places[0]), ("brows", places[1])].map(|(part, place)| {
        let at = ADA.points[place];
        groom.sheet(part, &[0.0, 90.0].map(|up| [0.0, 9.0].map(|z| at + Vec3::new(0.0, up, z) * MM).to_vec()))
    });
    let rig = groom.rig("shapes.a.steps = [{ move = { at = 'cheek', by = [0, 0.1, 0], reach = 1.5 } }]");
    assert_eq!(longest(&rig.moves("a", hat.chain([places[0]]))), 0.0);
    let both = rig.moves("a", [tuft.start, places[1]]);
    assert!(both[0].length() > MM);
    assert_near(both[0], both[1], EXACT);
}
