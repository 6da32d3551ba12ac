//! Which tiles a sheet has, where they go, and what is refused.

use approx::assert_abs_diff_eq;
use glam::{Affine3A, Vec3};

use crate::eval::{Inputs, Posed};
use crate::render::fixtures::*;
use crate::render::page::{Style, Table};
use crate::render::plan::{self, Tile};
use crate::render::{Choice, Menu, Options, framing, portrait, sheet_names, table};
use crate::rig::*;

fn options(sheet: &str) -> Options {
    Options { sheet: Some(sheet.into()), size: 32, views: Vec::new(), shading: None, skinning: Default::default() }
}

fn sheet(rigs: &[(&str, &Rig)], options: &Options) -> crate::diag::Result<image::RgbImage> {
    Ok(image::load_from_memory(&crate::render::sheet(rigs, options)?).unwrap().into_rgb8())
}

fn tiles(rig: &Rig, kind: &Tiles) -> Vec<Tile> {
    plan::tiles(rig, kind).unwrap().into_iter().map(Result::unwrap).collect()
}

fn labels(rig: &Rig, kind: Tiles) -> Vec<String> {
    tiles(rig, &kind).into_iter().map(|tile| tile.label).collect()
}

fn arranged(rigs: &[&Rig], kind: Tiles) -> Table {
    let tiles: Vec<_> = rigs.iter().map(|rig| tiles(rig, &kind)).collect();
    let style = Style::new(vec![framing::film(View::Front, 256)], false);
    table::arrange("sheet", &kind, &["ada", "bruno"][..rigs.len()], &tiles, &style)
}

fn grid() -> Tiles {
    let rows = Sweep { control: "lift".into(), values: vec![0.0, 0.5] };
    Tiles::Grid { rows, columns: Sweep { control: "look".into(), values: vec![-1.0, 0.0, 1.0] }, on: Pose::default() }
}

fn default_name(rig: &Rig) -> String {
    Choice::new(&[&Menu::of(rig)], &Options { sheet: None, ..options("") }).unwrap().name
}

fn with_sheet(name: &str, tiles: Tiles) -> Rig {
    let mut rig = head(RED);
    rig.logic.sheets.insert(name.into(), Sheet { tiles, views: vec![View::Front], shading: Shading::Material });
    rig
}

fn refusal(rig: &Rig, options: Options) -> String {
    sheet(&[("ada", rig)], &options).map(|image| image.dimensions()).unwrap_err().to_string()
}

#[test]
fn built_in_sheets_list_all_that_a_rig_has() {
    let rig = head(RED);
    assert_eq!(labels(&rig, Tiles::Poses(vec![])), ["rest", "glance"]);
    assert_eq!(labels(&rig, Tiles::Shapes(vec![])), ["lift"]);
    assert_eq!(labels(&rig, Tiles::Controls(vec![])), ["lift", "look = −1", "look = 1"]);
    assert_eq!(labels(&rig, Tiles::Weights(vec![])), ["head", "eye_left", "eye_right"]);
}

#[test]
fn a_control_that_is_held_back_is_shown_with_what_frees_it() {
    let mut rig = head(RED);
    rig.logic.limits.push(Limit::AtMost { control: 0, by: 1 });
    let tile = &tiles(&rig, &Tiles::Controls(vec!["lift".into()]))[0];
    assert_eq!((tile.label.as_str(), &tile.inputs.controls[..]), ("lift, with look", &[1.0, 1.0][..]));
}

#[test]
fn the_default_is_poses_then_shapes_then_rest() {
    let mut rig = head(RED);
    assert_eq!(default_name(&rig), "poses");
    rig.logic.poses.clear();
    assert_eq!(default_name(&rig), "shapes");
    rig.logic.shapes.clear();
    assert!(sheet(&[("", &rig)], &Options { sheet: None, ..options("") }).is_ok());
}

#[test]
fn a_rigs_own_sheet_replaces_a_built_in_one() {
    let rig = with_sheet("shapes", grid());
    assert_eq!(sheet_names(&rig), ["shapes", "poses", "controls", "weights", "travel"]);
    assert!(sheet(&[("ada", &rig)], &options("shapes")).unwrap().width() > 3 * 32);
}

#[test]
fn a_grid_has_headings_and_goes_row_by_row() {
    let rig = head(RED);
    let table = arranged(&[&rig], grid());
    assert_eq!(table.headings, ["look = −1", "look = 0", "look = 1"]);
    assert_eq!(table.rows[1].heading.as_deref(), Some("lift = 0.5"));
    let (_, tile) = table.rows[1].cells[0].tile.unwrap();
    assert_eq!(tiles(&rig, &grid())[tile].inputs.controls, [0.5, -1.0]);
}

#[test]
fn a_blend_interpolates_controls_and_gaze() {
    let mut rig = head(RED);
    rig.logic.poses["glance"].gaze = Some(Gaze::Angles { yaw: 20.0, pitch: -8.0 });
    let kind = Tiles::Between { from: "rest".into(), to: "glance".into(), steps: 5 };
    let quarter = &tiles(&rig, &kind)[1].inputs;
    assert_eq!((quarter.controls[1], quarter.gaze), (0.25, Some(Gaze::Angles { yaw: 5.0, pitch: -2.0 })));
    assert_eq!(labels(&rig, kind), ["0% · rest", "25%", "50%", "75%", "100% · glance"]);
}

#[test]
fn a_blend_starts_from_where_controls_aim_the_eyes() {
    let mut rig = head(RED);
    let gaze = Some(Gaze::Angles { yaw: -10.0, pitch: 0.0 });
    rig.logic.poses.insert("away".into(), Pose { gaze, ..Pose::default() });
    let half = &tiles(&rig, &Tiles::Between { from: "glance".into(), to: "away".into(), steps: 3 })[1];
    assert!(matches!(half.inputs.gaze, Some(Gaze::Angles { yaw, .. }) if (yaw - 10.0).abs() < 1e-3));
}

#[test]
fn rigs_are_matched_by_label_with_blanks() {
    let (ada, mut bruno) = (head(RED), head(GREEN));
    bruno.logic.poses = [("stare".into(), Pose::default())].into();
    let table = arranged(&[&ada, &bruno], Tiles::Poses(vec![]));
    assert_eq!(table.headings, ["rest", "glance", "stare"]);
    assert_eq!(table.rows[1].heading.as_deref(), Some("bruno"));
    let cells: Vec<_> = table.rows[1].cells.iter().map(|cell| cell.tile).collect();
    assert_eq!(cells, [Some((1, 0)), None, Some((1, 1))]);
}

#[test]
fn one_rig_may_lack_the_controls_of_anothers_sheet() {
    assert!(sheet(&[("ada", &with_sheet("both", grid())), ("bare", &empty())], &options("both")).is_ok());
}

#[test]
fn travel_is_in_millimetres_on_an_average_head() {
    let mut rig = head(RED);
    let measure = |rig: &Rig| {
        let tile = &tiles(rig, &Tiles::Travel(vec![]))[0];
        tile.heat.as_ref().unwrap().measure(rig, &tile.inputs, &Posed::new(rig, &tile.inputs))
    };
    let (values, legend) = measure(&rig);
    assert_abs_diff_eq!(values[..4], [1.0, 1.0, 0.0, 0.0], epsilon = 1e-5);
    assert_eq!(legend, "12.6 mm");
    rig.face = None;
    assert_eq!(measure(&rig).1, "100.0 mm");
}

#[test]
fn every_sheet_draws_in_every_view_at_the_least_size() {
    let rig = head(WHITE);
    for name in sheet_names(&rig) {
        let options = Options { size: 16, views: View::NAMED.map(|(_, view)| view).into(), ..options(&name) };
        assert!(sheet(&[("アダ\n🙂", &rig)], &options).is_ok());
    }
}

#[test]
fn a_portrait_puts_its_views_side_by_side() {
    let rig = head(RED);
    let size = |views| portrait(&rig, &Inputs::rest(&rig.logic), views, Shading::Clay, 40).unwrap().dimensions();
    assert_eq!([size(&[]), size(&[View::Eyes, View::Side])], [(40, 50), (80, 50)]);
}

#[test]
fn a_model_without_a_face_is_framed_in_any_units() {
    let draw = |scale: f32| {
        let mut rig = empty();
        card(&mut rig, [3.0, 4.0], [7.0, 8.0], 0.0, RED);
        rig.model.transform(Affine3A::from_scale(Vec3::splat(scale)));
        portrait(&rig, &Inputs::default(), &[], Shading::Material, 40).unwrap()
    };
    let image = draw(1.0);
    assert!(image[(3, 25)][0] > 150 && image[(36, 25)][0] > 150 && image[(0, 25)][0] < 100);
    assert!(draw(1024.0) == image && draw(1.0 / 1024.0) == image);
    for degenerate in [0.0, 1e-30, 1e30] {
        draw(degenerate);
    }
}

#[test]
fn a_whole_body_is_framed_on_its_head() {
    let mut rig = head(RED);
    let width = |rig: &Rig| framing::cameras(rig, &[View::Front]).unwrap()[0].width;
    let bust = width(&rig);
    card(&mut rig, [-3.0, 3.0], [-12.0, -1.0], 0.0, GREEN);
    assert_eq!(width(&rig), bust);
}

#[test]
fn a_close_up_without_a_face_goes_by_shape_names() {
    let mut rig = Rig { face: None, ..head(RED) };
    let close_up = Options { views: vec![View::Mouth], ..options("poses") };
    assert!(refusal(&rig, close_up.clone()).contains("cannot find the mouth"));
    rig.targets[0].name = "upperLipRaise".into();
    assert!(sheet(&[("ada", &rig)], &close_up).is_ok());
}

#[test]
fn mistakes_are_explained() {
    let rig = head(RED);
    assert!(refusal(&rig, options("shaps")).contains("did you mean `shapes`?"));
    assert!(refusal(&empty(), options("shapes")).contains("nothing to show"));
    assert!(refusal(&with_sheet("a", Tiles::Poses(vec!["glanse".into()])), options("a")).contains("`glance`"));
    assert!(sheet(&[], &options("poses")).is_err());
}

#[test]
fn absurd_sizes_are_refused() {
    let rig = head(RED);
    for size in [0, u32::MAX] {
        assert!(refusal(&rig, Options { size, ..options("poses") }).contains("pixels wide"));
        assert!(portrait(&rig, &Inputs::rest(&rig.logic), &[], Shading::Clay, size).is_err());
    }
    assert!(
        refusal(&rig, Options { size: 4096, views: vec![View::Front; 9], ..options("poses") }).contains("too large")
    );
    let endless = Tiles::Between { from: "rest".into(), to: "glance".into(), steps: usize::MAX };
    assert!(refusal(&with_sheet("a", endless), options("a")).contains("tiles"));
}

#[test]
fn the_bytes_do_not_depend_on_the_threads() {
    let rig = head(RED);
    let options = Options { size: 48, views: vec![View::ThreeQuarter, View::Eye], ..options("controls") };
    let [one, two] = [1, 2].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| sheet(&[("ada", &rig)], &options).unwrap())
    });
    assert!(one == two);
}

#[test]
fn a_page_in_bands_of_packed_tiles_is_the_whole_page() {
    use crate::render::held::{Held, png};
    use crate::render::page::{Layout, Pictures};

    let rig = head(RED);
    let (kind, film) = (Tiles::Controls(Vec::new()), crate::render::camera::Film { width: SIZE, height: SIZE });
    let (all, style) =
        ([(); 3].map(|()| vec![plan::plain(Inputs::rest(&rig.logic), "rest".into())]), Style::new(vec![film], true));
    let table = table::arrange("three", &kind, &["ada", "bruno", "cleo"], &all, &style);
    let layout = Layout::new(&table, style).unwrap();
    let drawn = |rows, hold: fn(Pictures) -> Held| {
        let (mut page, slots) = layout.page(rows);
        for slot in &slots {
            let pictures =
                Pictures { views: vec![shot(&head([RED, GREEN, BLUE][slot.rig]))], legend: Some("9 mm".into()) };
            page.fill(slot, &hold(pictures).unpacked().unwrap());
        }
        page.image
    };
    let bands = (0..3).map(|row| Ok(drawn(row..row + 1, |pictures| Held::packed(pictures).unwrap())));
    assert!(
        image::load_from_memory(&png(layout.size, bands).unwrap()).unwrap().into_rgb8() == drawn(0..3, Held::Plain)
    );
}
