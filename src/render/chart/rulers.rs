//! A grid over a view, numbered in the model file's own coordinates.

use glam::{Affine3A, Vec2};
use image::RgbImage;

use super::panel::Panel;
use super::pen::{self, FAINT_INK, INK};
use super::{LINE, TYPE};
use crate::render::text::Line;

/// Grid lines are at least this many pixels apart.
const LEAST_STEP: f32 = 44.0;

/// A way across the view that is not along one of the file's axes gets no ruler.
pub(super) fn draw(image: &mut RgbImage, panel: &Panel, to_file: Affine3A) {
    let [low, high] = panel.window();
    for (across, way) in [(0, panel.axes[0]), (1, -panel.axes[1])] {
        let per_pixel = to_file.transform_vector3(way) / panel.scale;
        let axis = per_pixel.abs().max_position();
        if !per_pixel[axis].is_normal() || per_pixel[axis].abs() < 0.9999 * per_pixel.length() {
            continue;
        }
        let (per_pixel, middle) = (f64::from(per_pixel[axis]), f64::from(to_file.transform_point3(panel.centre)[axis]));
        let (step, decimals) = round_step(per_pixel.abs() * f64::from(LEAST_STEP));
        let most = ((high - low)[across] / LEAST_STEP) as i32;
        for value in (-most..=most).map(|count| ((middle / step).round() + f64::from(count)) * step + 0.0) {
            let place = 0.5 * (low + high)[across] + ((value - middle) / per_pixel) as f32;
            if !(low[across] + 12.0..high[across] - 24.0).contains(&place) {
                continue;
            }
            let mut ends = [low, high];
            ends.iter_mut().for_each(|end| end[across] = place);
            pen::stroke(image, ends, 1.0, INK, panel.grid);
            let number = Line::fit(&format!("{value:.decimals$}"), 0.78 * TYPE, 1.3 * LEAST_STEP);
            let starts = [Vec2::new(place - number.width / 2.0, high.y + 12.0), Vec2::new(low.x + 3.0, place - 7.0)];
            number.draw(image, starts[across], FAINT_INK);
        }
        let ends = [Vec2::new(high.x - 2.0, high.y + 12.0), Vec2::new(low.x + 3.0, low.y - 0.25 * LINE)];
        Line::fit(["x", "y", "z"][axis], TYPE, LINE).draw(image, ends[across], INK);
    }
}

/// The next 1, 2 or 5 times a power of ten, and how many decimals it takes.
fn round_step(least: f64) -> (f64, usize) {
    let power = least.log10().floor();
    let steps = [1.0, 2.0, 5.0].map(|times| (times * 10f64.powf(power), -power as usize));
    steps.into_iter().find(|step| step.0 >= least).unwrap_or((10f64.powf(power + 1.0), (-power - 1.0) as usize))
}
