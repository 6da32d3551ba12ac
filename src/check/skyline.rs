//! What is in front, row by row, in an upright cross-section of the face.

use std::ops::Range;

use glam::Vec2;

use crate::mesh::Segment;

/// A depth buffer that is one pixel wide. It looks at sections whose X is forward and whose Y is up.
pub(super) struct Skyline {
    /// For each row from the bottom up, how far forward its front is and which outline that belongs to.
    rows: Vec<(f32, Option<usize>)>,
}

impl Skyline {
    pub fn new(rows: usize) -> Self {
        Self { rows: vec![(f32::MIN, None); rows] }
    }

    /// Looks at the `heights` of some outlines, from `pitch` radians above the front.
    pub fn draw(&mut self, outlines: [&[Segment]; 2], heights: Range<f32>, pitch: f32) {
        self.rows.fill((f32::MIN, None));
        let (turn, rows_per_unit) = (Vec2::from_angle(-pitch), self.rows.len() as f32 / (heights.end - heights.start));
        for (index, outline) in outlines.into_iter().enumerate() {
            for segment in outline {
                let [a, b] =
                    segment.map(|end| turn.rotate(end)).map(|e| e.with_y((e.y - heights.start) * rows_per_unit));
                // The rows whose middles it spans. The casts saturate.
                let [first, end] = [a.y.min(b.y), a.y.max(b.y)].map(|y| ((y + 0.5) as usize).min(self.rows.len()));
                let slope = (b.x - a.x) / (b.y - a.y);
                for (row, front) in (first..).zip(&mut self.rows[first..end]) {
                    let forward = a.x + (row as f32 + 0.5 - a.y) * slope;
                    if forward > front.0 {
                        *front = (forward, Some(index));
                    }
                }
            }
        }
    }

    /// In how many rows an outline is in front.
    pub fn rows_of(&self, outline: usize) -> usize {
        self.rows.iter().filter(|row| row.1 == Some(outline)).count()
    }

    /// The height over which an upper and a lower lip or lid are seen in the wrong order, from the front.
    ///
    /// One that covers the other leaves one line between them. One that has come out through the other leaves three.
    pub fn misordered(&mut self, [upper, lower]: [&[Segment]; 2]) -> f32 {
        let bottom = upper.iter().flatten().map(|end| end.y).fold(f32::MAX, f32::min);
        let top = lower.iter().flatten().map(|end| end.y).fold(f32::MIN, f32::max);
        if bottom >= top {
            return 0.0;
        }
        // Half as much again each way takes in some of each that is where it belongs.
        let margin = 0.5 * (top - bottom);
        self.draw([upper, lower], bottom - margin..top + margin, 0.0);
        // The fewest rows that are on the wrong side of any one line.
        let mut wrong = self.rows_of(1);
        let mut fewest = wrong;
        for (_, outline) in &self.rows {
            wrong = wrong + usize::from(*outline == Some(0)) - usize::from(*outline == Some(1));
            fewest = fewest.min(wrong);
        }
        fewest as f32 * (top - bottom + 2.0 * margin) / self.rows.len() as f32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outline(points: &[[f32; 2]]) -> Vec<Segment> {
        points.windows(2).map(|pair| [pair[0].into(), pair[1].into()]).collect()
    }

    #[test]
    fn only_a_lip_that_comes_out_through_the_other_is_misordered() {
        let upper = outline(&[[0.0, 20.0], [0.0, 0.0]]);
        let covering = outline(&[[1.0, -20.0], [1.0, 6.0]]);
        let emerging = outline(&[[-1.0, -20.0], [-1.0, 3.0], [1.0, 5.0], [1.0, 6.0]]);
        let mut skyline = Skyline::new(240);
        assert_eq!(skyline.misordered([&upper, &covering]), 0.0);
        approx::assert_abs_diff_eq!(skyline.misordered([&upper, &emerging]), 2.0, epsilon = 0.1);
    }
}
