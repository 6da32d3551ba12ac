//! Deformation transfer, after Sumner and Popović, "Deformation Transfer for Triangle Meshes", 2004.
//!
//! Each edge of the head is asked to stretch and turn as the donor's skin does at its place, and one sparse system,
//! factored once for all shapes, finds the moves that do so best. The paper leaves a shape free to drift as a whole.
//! Here each point is also drawn faintly to the donor's own move, and what the donor leaves still does not move at all.

use glam::{FloatExt, Mat3, Vec3};

use super::Sitter;
use super::fit::{Fit, Place};
use super::flesh::{Front, fronts, iron, ironed_shares};
use super::lids::polar_scales;
use crate::anatomy::Opening;
use crate::diag::Result;
use crate::mesh::Surface;
use crate::numeric::{Cholesky, bump, fall, smoothstep};

pub(super) struct Transfer<'a> {
    pub own: Sitter<'a>,
    pub donor: Sitter<'a>,
    pub fit: Fit,
    /// The points that are solved for.
    pub rows: Vec<Row>,
    links: Vec<Link>,
    system: Cholesky,
    polar_scales: [Vec3; 2],
    /// For each point.
    ironed: Vec<f32>,
}

pub(super) struct Row {
    pub point: usize,
    pub place: Place,
    /// The head's size here, as a multiple of the donor's.
    pub scale: f32,
    pub front: Option<Front>,
    /// How strongly it is drawn to the donor's own move.
    pull: f32,
    /// How much of the donor's strain it takes. Without any, it takes the donor's moves, smoothed.
    strained: f32,
}

/// An edge between two rows.
struct Link {
    rows: [usize; 2],
    weight: f32,
    kind: LinkKind,
}

enum LinkKind {
    /// An edge of the skin, and how nearly its ends' places lie as it does. Over a fold that the head lacks, they jump.
    Skin { even: f32 },
    /// Joins the lips, so that they part and meet as the donor's do.
    Parting,
}

impl<'a> Transfer<'a> {
    pub fn new(own: Sitter<'a>, donor: Sitter<'a>) -> Result<Self> {
        let fit = Fit::new(own, donor)?;
        let placed = fit.places.iter().enumerate().filter_map(|(point, place)| Some((point, (*place)?)));
        let fronts = fronts(own);
        let rows: Vec<Row> =
            placed.map(|(point, place)| Row::new(own, donor, &fit, (point, place), fronts[point])).collect();
        let links = links(own, donor, &fit.face, &rows);
        let pulls = rows.iter().enumerate().map(|(i, row)| (i, i, f64::from(row.pull)));
        let springs = links.iter().flat_map(|&Link { rows: [a, b], weight, .. }| {
            let weight = f64::from(weight);
            [(a, a, weight), (b, b, weight), (a.max(b), a.min(b), -weight)]
        });
        let system = Cholesky::new(rows.len(), pulls.chain(springs))?;
        Ok(Self {
            own,
            donor,
            fit,
            rows,
            links,
            system,
            polar_scales: polar_scales(own, donor),
            ironed: ironed_shares(own),
        })
    }

    /// The move of each point of the head's skin, for a move of each point of the donor.
    pub fn carry(&self, moves: &[Vec3]) -> Vec<Vec3> {
        let (ours, theirs) = (self.own.head.points(), self.donor.head.points());
        let strains = strains(&self.donor.head.skin, moves);
        let samples: Vec<Sample> = self.rows.iter().map(|row| Sample::at(row.place, theirs, moves, &strains)).collect();
        let direct: Vec<Vec3> = self.rows.iter().zip(&samples).map(|(row, sample)| self.direct(row, sample)).collect();
        let mut sums: Vec<Vec3> = self.rows.iter().zip(&direct).map(|(row, &by)| by * row.pull).collect();
        for &Link { rows: [a, b], weight, ref kind } in &self.links {
            let wanted = match *kind {
                LinkKind::Parting => direct[a] - direct[b],
                LinkKind::Skin { even } => {
                    let (from, to) = (&self.rows[a], &self.rows[b]);
                    let strain = (samples[a].strain + samples[b].strain) * 0.5;
                    // The donor's skin may do more between the two places than the strain at them shows.
                    let detail = samples[a].by - samples[b].by - strain * (samples[a].at - samples[b].at);
                    (strain * (ours[from.point] - ours[to.point]) + detail * (even * from.scale.midpoint(to.scale)))
                        * from.strained.midpoint(to.strained)
                }
            };
            sums[a] += wanted * weight;
            sums[b] -= wanted * weight;
        }
        let region = self.region(&samples);
        let solve = |sums: &[Vec3]| {
            let mut carried = vec![Vec3::ZERO; ours.len()];
            for (i, solved) in self.system.solve(|row| sums[row].as_dvec3().to_array()).into_iter().enumerate() {
                let point = self.rows[i].point;
                carried[point] = direct[i].lerp(Vec3::from_array(solved), region[i]) * self.fit.free[point];
            }
            carried
        };
        // The backs of the lips and cheeks follow their fronts, which a first solve has to find.
        let first = solve(&sums);
        for (i, (row, front)) in self.rows.iter().enumerate().filter_map(|(i, row)| Some((i, (row, row.front?)))) {
            let strain_at = |(point, share): (usize, f32)| Some(samples[row_of(&self.rows, point)?].strain * share);
            let (strain, offset) =
                (front.anchor.parts().filter_map(strain_at).sum::<Mat3>(), ours[row.point] - front.anchor.read(ours));
            let turned = (offset + strain * offset).normalize_or_zero() * offset.length() - offset;
            let turned = if strain == Mat3::ZERO { Vec3::ZERO } else { turned };
            sums[i] += (front.anchor.read(&first) + turned - direct[i]) * (row.pull * front.bond);
        }
        let mut carried = solve(&sums);
        iron(&self.fit.face, &self.ironed, &mut carried);
        carried
    }

    /// The donor's own move at a row's place, in the head's proportions.
    fn direct(&self, row: &Row, sample: &Sample) -> Vec3 {
        let (side, lid) = self.own.lid_at(row.point);
        if lid == 0.0 || sample.by == Vec3::ZERO {
            return sample.by * row.scale;
        }
        let polar = self.donor.socket(side).polar(sample.at, sample.by) * self.polar_scales[side];
        (sample.by * row.scale).lerp(self.own.socket(side).straight(self.own.head.points()[row.point], polar), lid)
    }

    /// For each row, 1 within the shape's region, falling to 0 where the donor is still.
    fn region(&self, samples: &[Sample]) -> Vec<f32> {
        /// The share of the shape's greatest move under which its region fades out.
        const FRINGE: f32 = 0.2;
        /// In eye spacings. Strain over this length counts too, so a place that others move round is no hole.
        const AROUND: f32 = 0.1;

        let most = samples.iter().map(|sample| sample.by.length()).fold(f32::MIN_POSITIVE, f32::max);
        let within = |sample: &Sample| {
            let strain = sample.strain.to_cols_array().iter().map(|x| x * x).sum::<f32>().sqrt();
            smoothstep(0.0, FRINGE * most, sample.by.length() + strain * AROUND * self.donor.head.spacing)
        };
        let mut region: Vec<f32> = samples.iter().map(within).collect();
        // A lining's places are rough, so it is in the region as a whole or not at all.
        for opening in self.own.openings() {
            let lining = || self.rows.iter().enumerate().filter(|(_, row)| opening.inside[row.point]).map(|(i, _)| i);
            let whole = lining().map(|i| region[i]).fold(0.0, f32::max);
            lining().for_each(|i| region[i] = whole);
        }
        region
    }
}

impl Row {
    fn new(
        own: Sitter<'_>,
        donor: Sitter<'_>,
        fit: &Fit,
        (point, place): (usize, Place),
        front: Option<Front>,
    ) -> Self {
        /// In eye spacings: over how long a stretch the face, the lids, the backs of the cheeks and the other
        /// linings keep to the moves that they are given.
        const FACE: f32 = 0.25;
        const LID: f32 = 0.02;
        const CHEEK: f32 = 0.03;
        const LINING: f32 = 0.08;
        /// In half-widths: how far in from an edge the lining is still the back of a lip, and shaped like the donor's.
        const LIP: [f32; 2] = [0.15, 0.7];
        /// Towards a corner the lip ends sooner, by this share, and the thin of the cheek begins.
        const CORNER: f32 = 0.4;
        /// Against an edge's weight of about 1, this holds a point where it is put.
        const FIRM: f32 = 1e3;

        let depth = |o: &Opening| {
            let lip = 1.0 - CORNER * smoothstep(0.6, 1.0, o.across[point].abs());
            if o.inside[point] { 1.0 - fall(LIP[0], LIP[1], o.distance[point] / (o.half_width * lip)) } else { 0.0 }
        };
        let (deep, (side, lid)) = (own.openings().map(depth).into_iter().fold(0.0, f32::max), own.lid_at(point));
        let strained = (1.0 - lid) * (1.0 - deep) * place.trust;
        let front = front.map(|front| Front { bond: front.bond * deep, ..front });
        let bond = front.map_or(0.0, |front| front.bond);
        let length = FACE.lerp(LINING, 1.0 - strained).lerp(CHEEK, bond).lerp(LID, lid) * own.head.spacing;
        let is_held = own.lids[side].distance[point] == 0.0;
        // A triangle with no area still leaves its points a pull, or the system would be singular.
        let pull = (fit.face.areas[point] / length.powi(2) * place.trust.max(bond).max(0.2)).max(1e-6);
        let near_mouth = fall(0.5, 2.5, own.mouth.distance[point] / own.mouth.half_width);
        let scale = fit.scale.lerp((own.mouth.half_width / donor.mouth.half_width).midpoint(fit.scale), near_mouth);
        Self { point, place, scale, front, pull: if is_held { FIRM } else { pull }, strained }
    }
}

fn row_of(rows: &[Row], point: usize) -> Option<usize> {
    rows.binary_search_by_key(&point, |row| row.point).ok()
}

fn links(own: Sitter<'_>, donor: Sitter<'_>, face: &Surface, rows: &[Row]) -> Vec<Link> {
    /// The weight of all the links between the lips: that of a strip of skin this many times as long as it is wide.
    const PARTING: f32 = 100.0;

    let row_of = |point: usize| row_of(rows, point);
    let mut links = Vec::new();
    for (a, row) in rows.iter().enumerate() {
        for (other, weight) in face.links(row.point).filter(|&(other, _)| other < row.point) {
            let Some(b) = row_of(other) else { continue };
            let [from, to] = [row.place, rows[b].place];
            let (laid, found) = (from.fitted - to.fitted, [from, to].map(|p| p.anchor.read(donor.head.points())));
            let even = bump((found[0] - found[1]).distance(laid) / laid.length().max(f32::MIN_POSITIVE));
            links.push(Link { rows: [a, b], weight, kind: LinkKind::Skin { even } });
        }
    }
    let [upper, lower] = own.mouth.chains.each_ref().map(|chain| &chain[1..chain.len() - 1]);
    for (from, to) in [(upper, lower), (lower, upper)] {
        for &point in from {
            let apart = |other: &&u32| (own.mouth.across[**other as usize] - own.mouth.across[point as usize]).abs();
            let other = to.iter().min_by(|a, b| apart(a).total_cmp(&apart(b))).and_then(|&p| row_of(p as usize));
            let weight = PARTING / (upper.len() + lower.len()) as f32;
            let ends = row_of(point as usize).zip(other);
            links.extend(ends.map(|ends| Link { rows: ends.into(), weight, kind: LinkKind::Parting }));
        }
    }
    links
}

/// What a shape does at one place on the donor.
struct Sample {
    at: Vec3,
    by: Vec3,
    strain: Mat3,
}

impl Sample {
    /// Half of each corner's strain bends the move across a triangle, so a coarse donor leaves no facets on a fine
    /// head (James, "Phong Deformation", 2020).
    fn at(place: Place, points: &[Vec3], moves: &[Vec3], strains: &[Mat3]) -> Self {
        let (anchor, at) = (place.anchor, place.anchor.read(points));
        let (straight, strain) = (anchor.read(moves), anchor.parts().map(|(p, share)| strains[p] * share).sum());
        let bend: Vec3 = anchor.parts().map(|(point, share)| strains[point] * (at - points[point]) * share).sum();
        Self { at, by: straight + (bend * 0.5).clamp_length_max(straight.length()), strain }
    }
}

/// For each point, its triangles' mean deformation gradient, less the identity.
fn strains(skin: &Surface, moves: &[Vec3]) -> Vec<Mat3> {
    let mut strains = vec![Mat3::ZERO; moves.len()];
    for corners in skin.triangles.iter().map(|triangle| triangle.map(|point| point as usize)) {
        let ([a, b, c], by) = (corners.map(|point| skin.points[point]), corners.map(|point| moves[point]));
        let (normal, twice_area) = (b - a).cross(c - a).normalize_and_length();
        if by == [Vec3::ZERO; 3] || twice_area == 0.0 {
            continue;
        }
        let (first, second) = (by[1] - by[0], by[2] - by[0]);
        let turned = (b - a + first).cross(c - a + second).normalize_or(normal);
        // The inverse of the frame of two edges and the normal, times twice the area, so a sliver divides by nothing.
        let inverse = Mat3::from_cols((c - a).cross(normal), normal.cross(b - a), normal * twice_area).transpose();
        let strain = Mat3::from_cols(first, second, turned - normal) * inverse;
        corners.into_iter().for_each(|point| strains[point] += strain / (6.0 * skin.areas[point]));
    }
    strains
}
