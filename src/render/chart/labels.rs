//! Names in a column at each side of a view, each with a line to its place.

use glam::Vec2;
use image::RgbImage;

use super::{LINE, TYPE, pen};
use crate::render::text::Line;

/// The width of a column, in pixels.
pub(super) const GUTTER: f32 = 175.0;

pub(super) struct Label {
    pub name: String,
    pub at: Vec2,
    pub is_unsure: bool,
    pub on_right: bool,
}

pub(super) fn draw(image: &mut RgbImage, labels: &[Label]) {
    let size = Vec2::new(image.width() as f32, image.height() as f32);
    for on_right in [false, true] {
        let mut column: Vec<&Label> = labels.iter().filter(|label| label.on_right == on_right).collect();
        column.sort_by(|a, b| a.at.y.total_cmp(&b.at.y));
        let (top, bottom) = (1.8 * LINE, size.y - 1.5 * LINE);
        // More names than fit are left to the rig's text.
        column.truncate(((bottom - top) / TYPE) as usize);
        let step = LINE.min((bottom - top) / column.len() as f32);
        let rows = spread(&column.iter().map(|label| label.at.y).collect::<Vec<_>>(), step, [top, bottom]);
        let x = if on_right { size.x - GUTTER } else { GUTTER };
        // Lines to the same rows are shortest in all when none crosses another.
        for (a, b) in (0..column.len()).flat_map(|_| 1..rows.len()).map(|b| (b - 1, b)).collect::<Vec<_>>() {
            let length = |label: usize, row: usize| column[label].at.distance(Vec2::new(x, rows[row]));
            if length(a, b) + length(b, a) < length(a, a) + length(b, b) {
                column.swap(a, b);
            }
        }
        for (label, y) in column.into_iter().zip(rows) {
            let (name, ink) = pen::named(&label.name, label.is_unsure);
            let line = Line::fit(&name, TYPE, GUTTER - 10.0);
            pen::stroke(image, [Vec2::new(x, y), label.at], 1.0, ink, 0.6);
            line.draw(image, Vec2::new(if on_right { x + 5.0 } else { x - 5.0 - line.width }, y), ink);
        }
    }
}

/// The places nearest to some `wanted` ones, in increasing order, that are `step` apart and within `range`.
///
/// With the steps taken out, this is isotonic regression, which pooling adjacent violators solves.
fn spread(wanted: &[f32], step: f32, [least, most]: [f32; 2]) -> Vec<f32> {
    let mut pools: Vec<(f32, usize)> = Vec::new();
    for (index, &place) in wanted.iter().enumerate() {
        let mut pool = (place - index as f32 * step, 1);
        while let Some(last) = pools.pop_if(|last| last.0 / last.1 as f32 > pool.0 / pool.1 as f32) {
            pool = (pool.0 + last.0, pool.1 + last.1);
        }
        pools.push(pool);
    }
    let most = most - wanted.len().saturating_sub(1) as f32 * step;
    let firsts = pools.into_iter().flat_map(|(sum, count)| std::iter::repeat_n(sum / count as f32, count));
    firsts.enumerate().map(|(index, first)| first.min(most).max(least) + index as f32 * step).collect()
}

#[cfg(test)]
mod tests {
    use super::spread;

    #[test]
    fn crowded_names_part_about_their_middle_and_stay_on_the_page() {
        assert_eq!(spread(&[10.0, 50.0, 50.0, 50.0], 10.0, [0.0, 100.0]), [10.0, 40.0, 50.0, 60.0]);
        assert_eq!(spread(&[-5.0, -5.0, 99.0, 200.0], 10.0, [0.0, 100.0]), [0.0, 10.0, 90.0, 100.0]);
    }
}
