//! Four examples, one in each lane of a vector, and the motions of the bones that suit them best.

use glam::{Affine3A, Mat3, Mat4, Quat, Vec3, Vec4};

use super::{Cloud, Contact, Example, GIVEN};
use crate::rig::Influences;

pub(super) const LANES: usize = 4;

/// A normal counts as a point this far off the surface. It also decides the turns that positions leave open.
const LEVER: f32 = 2.5;

/// X, Y and Z.
pub(super) type Lanes = [Vec4; 3];
/// The rows of a bone's matrix, less the identity.
type Shift = [[Vec4; 4]; 3];

pub(super) struct Block {
    /// For each point.
    pub moves: Vec<Lanes>,
    tilts: Vec<Lanes>,
    pub care: Vec<Vec4>,
    aims: Vec<Aim>,
    /// For each bone.
    pub shifts: Vec<Shift>,
}

/// A point that is in contact in one example, and how far its aim has been moved.
struct Aim {
    point: usize,
    lane: usize,
    contact: Contact,
    offset: Vec3,
}

/// The free bones that share a point, each pair numbered.
pub(super) struct Pairs {
    numbers: Vec<usize>,
    /// For each bone, the others and their pairs.
    others: Vec<Vec<(usize, usize)>>,
    count: usize,
}

/// Where the upper triangle of a symmetric 4 x 4 matrix is kept.
const UPPER: [[usize; 4]; 4] = [[0, 1, 2, 3], [1, 4, 5, 6], [2, 5, 7, 8], [3, 6, 8, 9]];

impl Pairs {
    pub fn new(weights: &[Influences], bones: usize) -> Self {
        let mut pairs =
            Self { numbers: vec![usize::MAX; bones * bones], others: vec![Vec::new(); bones], count: bones };
        (0..bones).for_each(|bone| pairs.numbers[bone * bones + bone] = bone);
        for own in weights {
            let free = || own.iter().map(|(bone, _)| bone).filter(|&bone| bone >= GIVEN);
            for (a, b) in free().flat_map(|a| free().map(move |b| (a, b))) {
                if pairs.numbers[a * bones + b] == usize::MAX {
                    (pairs.numbers[a * bones + b], pairs.numbers[b * bones + a]) = (pairs.count, pairs.count);
                    pairs.others[a].push((b, pairs.count));
                    pairs.others[b].push((a, pairs.count));
                    pairs.count += 1;
                }
            }
        }
        pairs
    }
}

impl Block {
    /// Lanes beyond the examples count for nothing.
    pub fn new(examples: &[Example], points: usize) -> Self {
        let lanes = |of: &dyn Fn(&Example) -> f32| Vec4::from(std::array::from_fn(|l| examples.get(l).map_or(0.0, of)));
        let vectors = |of: fn(&Example) -> &[Vec3]| -> Vec<Lanes> {
            (0..points).map(|point| [0, 1, 2].map(|axis| lanes(&|example| of(example)[point][axis]))).collect()
        };
        let jaw = |row: usize, column: usize| lanes(&|e| (Mat4::from(e.jaw) - Mat4::IDENTITY).col(column)[row]);
        let aim = |(lane, point): (usize, usize)| Aim {
            point,
            lane,
            contact: examples[lane].contacts[point],
            offset: Vec3::ZERO,
        };
        let all = (0..examples.len()).flat_map(|lane| (0..points).map(move |point| (lane, point)));
        Self {
            moves: vectors(|example| &example.moves),
            tilts: vectors(|example| &example.tilts),
            care: (0..points).map(|point| lanes(&|example| example.care[point])).collect(),
            aims: all.map(aim).filter(|aim| aim.contact != Contact::None).collect(),
            shifts: vec![Shift::default(), [0, 1, 2].map(|row| [0, 1, 2, 3].map(|column| jaw(row, column)))],
        }
    }

    /// How far a bone alone takes a point past where it should go.
    #[inline]
    pub fn miss_of(&self, bone: usize, point: usize, at: Vec3) -> Lanes {
        let (rows, wanted) = (&self.shifts[bone], &self.moves[point]);
        let of = |axis: usize| {
            rows[axis][0] * at.x + rows[axis][1] * at.y + rows[axis][2] * at.z + rows[axis][3] - wanted[axis]
        };
        [of(0), of(1), of(2)]
    }

    #[inline]
    pub fn miss(&self, weights: &Influences, point: usize, at: Vec3) -> Lanes {
        let mut sum = [Vec4::ZERO; 3];
        for (bone, weight) in weights.iter() {
            let own = self.miss_of(bone, point, at);
            (0..3).for_each(|axis| sum[axis] += own[axis] * weight);
        }
        sum
    }

    /// The weight of a squared miss, as in iteratively reweighted least squares. The loss grows as the distance up to a
    /// few millimetres, which keeps the mean low, and faster beyond, which keeps the worst low.
    #[inline]
    pub fn stress(&self, point: usize, miss: &Lanes) -> Vec4 {
        /// Under this miss the loss is a square, so that the weight stays finite.
        const SOFT: f32 = 0.2;
        /// The shares of the loss that grow as the second and as the fourth power.
        const STEEP: [f32; 2] = [0.1, 0.02];

        let squared = dot(miss, miss);
        self.care[point] * ((squared + SOFT * SOFT).sqrt().recip() + STEEP[0] + squared * STEEP[1])
    }

    /// Solves each free bone's rigid motion in turn, with the others held, on the moments of the weighted points.
    pub fn pose_bones(&mut self, cloud: &Cloud, weights: &[Influences], pairs: &Pairs) {
        const SWEEPS: usize = 16;

        let bones = self.shifts.len();
        let (moments, pulls) = self.moments(cloud, weights, pairs);
        for lane in 0..LANES {
            let moments: Vec<Mat4> = moments
                .iter()
                .map(|own| Mat4::from_cols_array_2d(&UPPER.map(|row| row.map(|i| own[i][lane]))))
                .collect();
            let pulls: Vec<Mat4> = pulls.iter().map(|pull| matrix(pull, lane)).collect();
            let mut shifts: Vec<Mat4> = self.shifts.iter().map(|shift| matrix(shift, lane)).collect();
            for bone in (0..SWEEPS).flat_map(|_| GIVEN..bones) {
                let by_others = pairs.others[bone].iter().map(|&(other, pair)| shifts[other] * moments[pair]);
                shifts[bone] = rigid(&moments[bone], &by_others.fold(pulls[bone], |left, by| left - by), &shifts[bone]);
            }
            for (own, solved) in self.shifts.iter_mut().zip(&shifts).skip(GIVEN) {
                (0..12).for_each(|entry| own[entry / 4][entry % 4][lane] = solved.col(entry % 4)[entry / 4]);
            }
        }
    }

    /// For each pair of bones, the sum of `p pᵀ`; for each bone, that of `d pᵀ`, where `d` is left to the free bones.
    fn moments(&self, cloud: &Cloud, weights: &[Influences], pairs: &Pairs) -> (Vec<[Vec4; 10]>, Vec<Shift>) {
        let (bones, lever) = (self.shifts.len(), LEVER * LEVER);
        let (mut moments, mut pulls) = (vec![[Vec4::ZERO; 10]; pairs.count], vec![Shift::default(); bones]);
        for (point, own) in weights.iter().enumerate().filter(|(_, own)| own.iter().any(|(bone, _)| bone >= GIVEN)) {
            let (at, normal) = (cloud.points[point], cloud.normals[point]);
            let stress = self.stress(point, &self.miss(own, point, at));
            let (p, n, on_jaw) = (at.extend(1.0), normal.extend(0.0), own.weight_of(GIVEN - 1));
            let mut pull = Shift::default();
            for (axis, jaw) in self.shifts[GIVEN - 1].iter().enumerate() {
                let by_jaw = |of: Vec4| (jaw[0] * of.x + jaw[1] * of.y + jaw[2] * of.z + jaw[3] * of.w) * on_jaw;
                let (by, tilt) = (
                    (self.moves[point][axis] - by_jaw(p)) * stress,
                    (self.tilts[point][axis] - by_jaw(n)) * stress * lever,
                );
                (0..4).for_each(|column| pull[axis][column] = by * p[column] + tilt * n[column]);
            }
            let mut outer = [Vec4::ZERO; 10];
            for (row, column) in (0..4).flat_map(|row| (row..4).map(move |column| (row, column))) {
                outer[UPPER[row][column]] = stress * (p[row] * p[column] + lever * n[row] * n[column]);
            }
            for (a, first) in own.iter().filter(|pair| pair.0 >= GIVEN) {
                let sums = pulls[a].as_flattened_mut().iter_mut();
                sums.zip(pull.as_flattened()).for_each(|(sum, &more)| *sum += more * first);
                for (b, second) in own.iter().filter(|pair| pair.0 >= a) {
                    let sums = moments[pairs.numbers[a * bones + b]].iter_mut();
                    sums.zip(&outer).for_each(|(sum, &more)| *sum += more * (first * second));
                }
            }
        }
        (moments, pulls)
    }

    /// Moves the aim of each point that is in contact by some of its miss, the other way. Round by round that makes up for
    /// the pull of its neighbours, as the multiplier of an augmented Lagrangian does.
    pub fn insist(&mut self, cloud: &Cloud, weights: &[Influences]) {
        /// In millimetres. An aim that cannot be met must not run away.
        const FURTHEST: f32 = 1.5;
        const RATE: f32 = 0.4;

        let mut aims = std::mem::take(&mut self.aims);
        for Aim { point, lane, contact, offset } in &mut aims {
            let miss = Vec3::from(self.miss(&weights[*point], *point, cloud.points[*point]).map(|axis| axis[*lane]));
            let moved = (*offset - (miss + *offset) * RATE).clamp_length_max(FURTHEST);
            let next = if let Contact::Over(out) = *contact { out * out.dot(moved).max(0.0) } else { moved };
            (0..3).for_each(|axis| self.moves[*point][axis][*lane] += next[axis] - offset[axis]);
            *offset = next;
        }
        self.aims = aims;
    }

    /// For each lane, each bone's motion.
    pub fn poses(&self) -> impl Iterator<Item = Vec<Affine3A>> {
        let pose =
            |lane| self.shifts.iter().map(|shift| Affine3A::from_mat4(matrix(shift, lane) + Mat4::IDENTITY)).collect();
        (0..LANES).map(pose)
    }
}

#[inline]
pub(super) fn dot(a: &Lanes, b: &Lanes) -> Vec4 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn matrix(rows: &Shift, lane: usize) -> Mat4 {
    Mat4::from_cols_array_2d(&[0, 1, 2, 3].map(|c| [rows[0][c][lane], rows[1][c][lane], rows[2][c][lane], 0.0]))
}

/// One Newton step from `shift` towards the rigid motion that best gives `pull` to points with these `moments`.
fn rigid(moments: &Mat4, pull: &Mat4, shift: &Mat4) -> Mat4 {
    /// In square millimetres. It holds a turn back that gains little, since turns do not add as shifts do.
    const RIDGE: f32 = 0.5;
    /// In radians.
    const LONGEST_STEP: f32 = 0.3;

    let mass = moments.w_axis.w;
    if mass < 1e-6 {
        return Mat4::ZERO;
    }
    let (centre, by) = (moments.w_axis.truncate() / mass, pull.w_axis.truncate() / mass);
    let outer = |a: Vec3| Mat3::from_cols(a * centre.x, a * centre.y, a * centre.z);
    let spread = Mat3::from_mat4(*moments) / mass - outer(centre) + Mat3::IDENTITY * RIDGE;
    let wanted = spread + (Mat3::from_mat4(*pull) / mass - outer(by));
    let turn = Quat::from_mat3(&(Mat3::from_mat4(*shift) + Mat3::IDENTITY)).normalize();
    let own = Mat3::from_quat(turn.inverse()) * wanted;
    let torque = Vec3::new(own.y_axis.z - own.z_axis.y, own.z_axis.x - own.x_axis.z, own.x_axis.y - own.y_axis.x);
    let trace = |matrix: &Mat3| matrix.x_axis.x + matrix.y_axis.y + matrix.z_axis.z;
    let newton = (Mat3::IDENTITY * trace(&own) - (own + own.transpose()) * 0.5).inverse() * torque;
    let step = if newton.is_finite() && newton.dot(torque) >= 0.0 { newton } else { torque / trace(&spread) };
    let linear = Mat3::from_quat(turn * Quat::from_scaled_axis(step.clamp_length_max(LONGEST_STEP))) - Mat3::IDENTITY;
    Mat4::from_cols(
        linear.x_axis.extend(0.0),
        linear.y_axis.extend(0.0),
        linear.z_axis.extend(0.0),
        (by - linear * centre).extend(0.0),
    )
}
