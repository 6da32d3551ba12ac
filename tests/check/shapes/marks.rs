//! Sheets mark the tiles whose poses clash.

use super::*;

/// The sheet, with its marks and without.
fn sheets(text: &str) -> [image::RgbImage; 2] {
    let desk = Desk::new(text);
    ["", "--no-marks"].map(|flag| {
        assert_eq!(desk.run(&format!("sheet rig.toml --size 96 -o sheet.png {flag}")).code, 0);
        image::open(desk.path("sheet.png")).unwrap().into_rgb8()
    })
}

#[test]
fn a_clean_sheet_has_no_marks() {
    let [marked, plain] = sheets(&format!("{BLINK}[poses]\nasleep = {{ blink = 1 }}"));
    assert!(marked == plain);
}

#[test]
fn a_warning_is_amber_an_error_red_and_other_tiles_are_left_alone() {
    let [marked, plain] = sheets(&format!("{BITE}{SNARL}[poses]\nbiting = {{ bite = 1 }}\nsnarling = {{ snarl = 1 }}"));
    let third = |color: fn([u8; 3]) -> bool| {
        let changed = marked.enumerate_pixels().filter(|&(x, y, pixel)| *pixel != plain[(x, y)] && color(pixel.0));
        // The margins put the tiles a little inside the thirds of the page.
        changed.map(|(x, _, _)| 3 * (x + 3) / marked.width()).collect::<Vec<u32>>()
    };
    assert!(!third(|_| true).contains(&0), "the rest pose is marked");
    assert!(third(|color| color == [245, 190, 50]).contains(&1));
    let red = third(|color| color == [205, 35, 45]);
    assert!(red.len() > 400 && red.iter().all(|&tile| tile == 2));
}
