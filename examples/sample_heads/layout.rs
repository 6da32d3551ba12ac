//! The edge flow of the left half of the skin, drawn on the form.
//!
//! It starts as a grid. A block is cut out for the eye and one for the mouth, and each is filled with concentric loops.
//! A third block is ringed with loops to give the nose the skin it needs.

use std::f32::consts::PI;
use std::ops::Range;

use glam::{Vec2, vec2};

use crate::curve::{ease, lerp};
use crate::face::Face;
use crate::form::{CHIN, COLLAR, CROWN, FOREHEAD, THROAT};
use crate::{lids, lips};

/// Grid cells, counted from the centre line and from the collar.
struct Block {
    columns: Range<usize>,
    rows: Range<usize>,
}

const COLUMNS: usize = 40;
const ROWS: usize = 71;
const MOUTH: Block = Block { columns: 0..16, rows: 21..29 };
const NOSE: Block = Block { columns: 0..10, rows: 30..42 };
const EYE: Block = Block { columns: 6..24, rows: 44..54 };
/// Loops that ease the corners of a block into the shape of its opening.
const EASING_LOOPS: usize = 3;
const NOSE_LOOPS: usize = 5;
/// About how many millimetres one unit of angle and one of level span on the face.
const ADDRESS_SCALE: Vec2 = vec2(78.0, 20.0);
const SMOOTHING_PASSES: usize = 14;

#[derive(Default)]
pub struct Layout {
    /// Each vertex's place on the form.
    pub addresses: Vec<Vec2>,
    pub quads: Vec<[usize; 4]>,
    /// One for each of [`lids::LOOPS`], from the inner corner over the top and back to the same vertex.
    pub lid_loops: Vec<Vec<usize>>,
    /// One for each of [`lips::LOOPS`], from the middle of the upper lip to the middle of the lower.
    pub lip_loops: Vec<Vec<usize>>,
    /// The open end of the neck, from front to back.
    pub hem: Vec<usize>,
}

impl Block {
    fn holds(&self, column: usize, row: usize) -> bool {
        self.columns.contains(&column) && self.rows.contains(&row)
    }

    /// Clockwise from the top left corner to the bottom left, leaving out the side nearer the centre line.
    fn open_border(&self) -> Vec<usize> {
        let Self { columns, rows } = self;
        let top = columns.clone().map(|column| grid(column, rows.end));
        let side = rows.clone().rev().map(|row| grid(columns.end, row + 1));
        let bottom = (columns.start..=columns.end).rev().map(|column| grid(column, rows.start));
        top.chain(side).chain(bottom).collect()
    }

    /// Clockwise from the middle of the side nearer the centre line, back to the same vertex.
    fn closed_border(&self) -> Vec<usize> {
        let middle = self.rows.start.midpoint(self.rows.end);
        let side = |rows: Range<usize>| rows.map(|row| grid(self.columns.start, row));
        side(middle..self.rows.end).chain(self.open_border()).chain(side(self.rows.start + 1..middle + 1)).collect()
    }
}

fn grid(column: usize, row: usize) -> usize {
    row * (COLUMNS + 1) + column
}

/// Interpolates between (index, value) knots.
fn graded(knots: &[(usize, f32)], index: usize) -> f32 {
    let span = knots.iter().rposition(|knot| knot.0 <= index).unwrap_or(0).min(knots.len() - 2);
    let [(start, from), (end, to)] = [knots[span], knots[span + 1]];
    lerp(from, to, (index - start) as f32 / (end - start) as f32)
}

impl Layout {
    pub fn new(face: &Face) -> Self {
        let mut layout = Self::default();
        layout.lay_grid(face);
        layout.ring_nose();
        let on_form = |at: Vec2| face.form.address(at);
        layout.lid_loops = layout.fill(EYE.closed_border(), &lids::LOOPS, |ring, t| on_form(face.lids.flat(ring, t)));
        layout.lip_loops = layout.fill(MOUTH.open_border(), &lips::LOOPS, |ring, t| on_form(face.lips.flat(ring, t)));
        layout.hem = (0..=COLUMNS).map(|column| grid(column, 0)).collect();
        layout.drop_unused();
        layout.smooth();
        layout
    }

    fn lay_grid(&mut self, face: &Face) {
        let (form, eye, mouth) = (&face.form, &face.lids, &face.who.mouth);
        let angle_at = |x: f32| form.address(vec2(x, 0.0)).x;
        let temple = angle_at(eye.centre.x + eye.radius + 8.0);
        let angles = [
            (0, 0.0),
            (EYE.columns.start, angle_at(eye.centre.x - eye.radius - 4.0)),
            (MOUTH.columns.end, form.address(face.lips.corner() + vec2(9.0, 0.0)).x),
            (EYE.columns.end, temple),
            (EYE.columns.end + 3, temple + 0.2),
            (EYE.columns.end + 9, temple + 0.85),
            (COLUMNS, PI),
        ];
        let levels = [
            (0, COLLAR - 0.6),
            (6, THROAT - 0.5),
            (16, CHIN),
            (MOUTH.rows.start, form.level_at(face.lips.height - mouth.lower_lip - 8.0)),
            (MOUTH.rows.end, form.level_at(face.nose_base - 4.5)),
            (EYE.rows.start, form.level_at(-eye.radius + 1.0)),
            (EYE.rows.end, form.level_at(eye.radius + 1.0)),
            (EYE.rows.end + 9, FOREHEAD - 0.1),
            (ROWS - 1, CROWN - 1.8),
            (ROWS, CROWN),
        ];
        for row in 0..=ROWS {
            let level = graded(&levels, row);
            // Columns crowd on the face and spread out evenly round the neck and the crown.
            let even = ease(CHIN - 1.0, COLLAR, level) + ease(FOREHEAD - 0.5, CROWN - 1.0, level);
            let angle = |column| lerp(graded(&angles, column), PI * column as f32 / COLUMNS as f32, even);
            self.addresses.extend((0..=COLUMNS).map(|column| vec2(angle(column), level)));
        }
        let vertex = |column, row| grid(if row == ROWS { 0 } else { column }, row);
        for (column, row) in (0..ROWS).flat_map(|row| (0..COLUMNS).map(move |column| (column, row))) {
            if !EYE.holds(column, row) && !MOUTH.holds(column, row) {
                self.quads.push([(0, 0), (1, 0), (1, 1), (0, 1)].map(|(right, up)| vertex(column + right, row + up)));
            }
        }
    }

    /// Adds a loop inside `outer`, which runs clockwise.
    fn add_loop(&mut self, outer: &[usize], address: impl Fn(usize) -> Vec2) -> Vec<usize> {
        let closed = outer.first() == outer.last();
        let (start, count) = (self.addresses.len(), outer.len() - usize::from(closed));
        self.addresses.extend((0..count).map(address));
        let inner: Vec<usize> = (0..outer.len()).map(|i| start + i % count).collect();
        self.quads.extend((1..outer.len()).map(|i| [inner[i - 1], inner[i], outer[i], outer[i - 1]]));
        inner
    }

    /// Fills `border` with easing loops and then `rings`, and returns the latter.
    fn fill<T>(&mut self, border: Vec<usize>, rings: &[T], place: impl Fn(&T, f32) -> Vec2) -> Vec<Vec<usize>> {
        let along = |i: usize| i as f32 / (border.len() - 1) as f32;
        let block: Vec<Vec2> = border.iter().map(|&v| self.addresses[v]).collect();
        let mut last = border.clone();
        for step in 1..=EASING_LOOPS {
            let share = step as f32 / (EASING_LOOPS + 1) as f32;
            last = self.add_loop(&last, |i| block[i].lerp(place(&rings[0], along(i)), share));
        }
        let add = |ring| {
            last = self.add_loop(&last, |i| place(ring, along(i)));
            last.clone()
        };
        rings.iter().map(add).collect()
    }

    /// Shrinks the nose's block and fills the gap round it with loops.
    fn ring_nose(&mut self) {
        const SHRINK: f32 = 0.45;
        let border = NOSE.open_border();
        let block: Vec<Vec2> = border.iter().map(|&v| self.addresses[v]).collect();
        let middle = block[0].lerp(block[block.len() - 1], 0.55);
        let cells = NOSE.rows.flat_map(|row| NOSE.columns.map(move |column| grid(column, row)));
        let cells: Vec<usize> = cells.collect();
        let inside: Vec<usize> = (0..self.quads.len()).filter(|&q| cells.contains(&self.quads[q][0])).collect();
        for &v in cells.iter().filter(|v| !border.contains(v)) {
            self.addresses[v] = self.addresses[v].lerp(middle, SHRINK);
        }
        let mut last = border.clone();
        for step in 1..=NOSE_LOOPS {
            last = self.add_loop(&last, |i| block[i].lerp(middle, SHRINK * step as f32 / NOSE_LOOPS as f32));
        }
        for q in inside {
            self.quads[q] = self.quads[q].map(|v| border.iter().position(|&b| b == v).map_or(v, |i| last[i]));
        }
    }

    fn drop_unused(&mut self) {
        let mut kept = Vec::new();
        let mut renumbered = vec![None; self.addresses.len()];
        let loops = self.lid_loops.iter_mut().chain(&mut self.lip_loops).flatten();
        for v in self.quads.iter_mut().flatten().chain(loops).chain(&mut self.hem) {
            *v = *renumbered[*v].get_or_insert_with(|| {
                kept.push(self.addresses[*v]);
                kept.len() - 1
            });
        }
        self.addresses = kept;
    }

    /// Rounds off the blocks' corners. Weighting edges by inverse length straightens lines but keeps their spacing.
    fn smooth(&mut self) {
        let mut pinned: Vec<bool> = self.addresses.iter().map(|a| a.y < CHIN - 0.5 || a.y > FOREHEAD).collect();
        self.lid_loops.iter().chain(&self.lip_loops).flatten().for_each(|&v| pinned[v] = true);
        let length = |a: usize, b: usize| ((self.addresses[a] - self.addresses[b]) * ADDRESS_SCALE).length();
        let sides = self.quads.iter().flat_map(|quad| (0..4).map(|i| (quad[i], quad[(i + 1) % 4])));
        let edges: Vec<_> = sides.filter(|(a, b)| a != b).map(|(a, b)| (a, b, length(a, b).powf(-0.8))).collect();
        for _ in 0..SMOOTHING_PASSES {
            let mut pulls = vec![(Vec2::ZERO, 0.0); self.addresses.len()];
            for (v, other, weight) in edges.iter().flat_map(|&(a, b, weight)| [(a, b, weight), (b, a, weight)]) {
                pulls[v] = (pulls[v].0 + self.addresses[other] * weight, pulls[v].1 + weight);
            }
            for ((address, (sum, weight)), _) in self.addresses.iter_mut().zip(pulls).zip(&pinned).filter(|v| !v.1) {
                let moved = address.lerp(sum / weight, 0.7);
                *address = if on_centre_plane(*address) { moved.with_x(address.x) } else { moved };
            }
        }
    }
}

pub fn on_centre_plane(address: Vec2) -> bool {
    address.x.sin().abs() < 1e-4
}
