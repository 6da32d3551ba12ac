//! How much a relief looks like a face.

use std::sync::LazyLock;

use glam::Vec2;

const COLUMNS: usize = 11;
const ROWS: usize = 14;
const SAMPLES: usize = COLUMNS * ROWS;
const TOP: f32 = 0.45;
const PITCH: Vec2 = Vec2::new(0.14, 0.15);

/// One half of a face from the brow to the chin, in hundredths of an eye spacing before the eyes' centres. It is the
/// mean of five heads of the ICT FaceKit (MIT) and three of MakeHuman (CC0).
const DEPTHS: [[i8; COLUMNS / 2 + 1]; ROWS] = [
    [44, 44, 43, 40, 34, 25],
    [45, 44, 42, 39, 35, 29],
    [43, 40, 33, 30, 29, 25],
    [44, 35, 25, 24, 24, 17],
    [52, 40, 26, 25, 24, 18],
    [62, 51, 33, 27, 24, 20],
    [73, 64, 39, 32, 28, 24],
    [78, 70, 43, 34, 31, 25],
    [65, 51, 39, 35, 31, 24],
    [56, 54, 45, 36, 30, 20],
    [58, 55, 47, 37, 28, 17],
    [53, 51, 42, 32, 25, 11],
    [47, 45, 39, 30, 19, 2],
    [43, 41, 34, 24, 11, -14],
];

/// A child's face is this much shorter for the spacing of its eyes, and a long face this much longer.
pub(super) const LENGTHS: [f32; 3] = [0.82, 0.95, 1.08];

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Likeness {
    /// The correlation of the features, from -1 to 1.
    pub score: f32,
    /// How strong they are, where 1 is average.
    pub strength: f32,
    /// Radians that the brow leans forward, beyond what is usual.
    pub lean: f32,
    /// How far the eyes' centres would be along the view.
    pub depth: f32,
    /// The share of the face on which anything is seen.
    pub covered: f32,
}

impl Likeness {
    /// Whether it is near enough to the average for that to say where it is and how it leans.
    pub fn is_human(&self) -> bool {
        const LEAST: f32 = 0.72;
        const STRENGTH: std::ops::Range<f32> = 0.55..1.7;

        self.score > LEAST && STRENGTH.contains(&self.strength)
    }

    /// Whether it can be nothing but a face. Scans reach 0.94, and armour and the brow of an ape 0.85.
    pub fn is_sure(&self) -> bool {
        self.is_human() && self.score > 0.88
    }
}

type Samples = [f32; SAMPLES];

struct Average {
    depths: Samples,
    /// Unit vectors at right angles, for the shapes that any rounded thing has. The first two are depth and lean.
    plain: Vec<Samples>,
    /// What the average has besides those.
    features: Samples,
}

static AVERAGE: LazyLock<Average> = LazyLock::new(|| {
    let depths = std::array::from_fn(|i| f32::from(DEPTHS[i / COLUMNS][(i % COLUMNS).abs_diff(COLUMNS / 2)]) / 100.0);
    let mut plain = Vec::new();
    for [of_x, of_y] in [[0, 0], [0, 1], [1, 0], [0, 2], [2, 0], [2, 1]] {
        let shape = without(std::array::from_fn(|i| place(i).x.powi(of_x) * place(i).y.powi(of_y)), &plain);
        plain.push(shape.map(|value| value / dot(&shape, &shape).sqrt()));
    }
    Average { depths, features: without(depths, &plain), plain }
});

/// `depth` gives the Z that is seen at a place, all in eye spacings from between the eyes, or minus infinity.
pub(super) fn likeness(depth: impl Fn(Vec2) -> f32, length: f32) -> Likeness {
    /// An empty socket or a narrow jaw shows what is far behind. That counts as only this much.
    const FURTHEST: f32 = 0.3;

    let average = &*AVERAGE;
    let mut off: Samples = std::array::from_fn(|i| depth(place(i) * Vec2::new(1.0, length)) - average.depths[i]);
    let covered = off.iter().filter(|off| off.is_finite()).count() as f32 / SAMPLES as f32;
    if covered <= 0.5 {
        return Likeness::default();
    }
    let depth = *off.clone().select_nth_unstable_by(SAMPLES / 2, f32::total_cmp).1;
    off = off.map(|off| (off - depth).clamp(-FURTHEST, FURTHEST));
    let heights: Samples = std::array::from_fn(|i| place(i).y * length);
    let lean = (dot(&off, &average.plain[1]) / dot(&heights, &average.plain[1])).atan();
    let features = without(std::array::from_fn(|i| off[i] + average.depths[i]), &average.plain);
    let (shared, usual) = (dot(&features, &average.features), dot(&average.features, &average.features));
    let score = shared / (usual * dot(&features, &features)).sqrt().max(f32::MIN_POSITIVE);
    Likeness { score, strength: shared / usual, lean, depth, covered }
}

fn place(sample: usize) -> Vec2 {
    let (column, row) = ((sample % COLUMNS) as f32 - (COLUMNS / 2) as f32, (sample / COLUMNS) as f32);
    Vec2::new(column * PITCH.x, TOP - row * PITCH.y)
}

fn dot(a: &Samples, b: &Samples) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// Less its part along each of some unit vectors.
fn without(mut samples: Samples, units: &[Samples]) -> Samples {
    for unit in units {
        let along = dot(&samples, unit);
        samples.iter_mut().zip(unit).for_each(|(sample, unit)| *sample -= along * unit);
    }
    samples
}

#[cfg(test)]
mod tests {
    use super::*;

    fn average_at(at: Vec2) -> f32 {
        let cell = (Vec2::new(at.x.abs(), TOP - at.y) / PITCH).round();
        f32::from(DEPTHS[cell.y as usize][cell.x as usize]) / 100.0
    }

    #[test]
    fn a_leaning_face_is_a_face_and_an_egg_is_not() {
        let leaning = likeness(|at| average_at(at) + 2.0 + 0.2 * at.y, 1.0);
        approx::assert_abs_diff_eq!(leaning.score, 1.0, epsilon = 1e-3);
        approx::assert_abs_diff_eq!(leaning.lean.tan(), 0.2, epsilon = 1e-3);
        assert!(likeness(|at| (4.0 - 2.0 * at.x * at.x - (at.y + 0.5).powi(2)).sqrt(), 1.0).score < 0.3);
    }
}
