//! What has come through the skin in a pose, how far, and whether it is seen.
//!
//! A part has come through if it has swallowed outer skin that faces its own way, or if the edges that go through the
//! skin cut a piece of it off in front. So a lip that is tucked behind the other has not, and nor has one that is
//! pressed into it: there the two surfaces face each other.

use std::collections::{BTreeMap, HashSet};

use glam::Vec3;
use parry3d::query::PointQuery;

use super::head::{Cut, Head, Part, Posed};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// Skin through skin, away from the eyes or near one.
    Lips,
    Lids,
    Teeth,
    Eyeball,
}

#[derive(Clone, Copy, Debug)]
pub struct Clash {
    pub kind: Kind,
    pub mm: f32,
    /// In the file's space, and the way to an eye that sees it.
    pub at: Vec3,
    pub view: Vec3,
}

/// The lids, and the skin out to the rim of the socket, are within this of the centre of the eye.
const LIDS_MM: f32 = 25.0;
/// Surfaces that meet at over 60 degrees make a crease, as shut lips do, a tooth on a lip, and a lid on its eyeball.
const SAME_WAY: f32 = 0.5;
const DEEPER_THAN_MM: f32 = 1.0;

pub struct Reference<'a> {
    head: &'a Head,
    /// For each triangle, whether it is skin that is seen at rest, and so no lining of the mouth or of a socket.
    is_outer: Vec<bool>,
    /// Points that are at or next to the two sides of an intersection at rest. Contacts slide that far.
    touching: HashSet<[u32; 2]>,
    /// For each point, its connected surface, and for each of those how many points it has.
    shell_of: Vec<usize>,
    sizes: Vec<usize>,
}

impl Kind {
    pub const ALL: [Self; 4] = [Self::Lips, Self::Lids, Self::Teeth, Self::Eyeball];

    pub fn rules(self) -> &'static [&'static str] {
        match self {
            Self::Lips => &["lips-cross", "skin-through-skin", "skin-folds"],
            Self::Lids => &["lids-cross", "skin-through-skin", "skin-folds"],
            Self::Teeth => &["teeth-through-skin"],
            Self::Eyeball => &["eyeball-through-skin"],
        }
    }
}

impl<'a> Reference<'a> {
    pub fn new(head: &'a Head) -> Self {
        let mut rest = head.at_rest();
        let corners = |cut: Cut| cut.ends.map(|end| head.triangles[cut.through as usize].map(|corner| [end, corner]));
        let touching = rest.cuts().into_iter().flat_map(corners).flatten().collect();
        let is_seen =
            |triangle: u32| head.is_skin(triangle) && rest.view_of(rest.triangle(triangle).center()).is_some();
        let is_outer = (0..head.triangles.len() as u32).map(is_seen).collect();
        let (shell_of, sizes) = pieces(head, &[]);
        Self { head, is_outer, touching, shell_of, sizes }
    }

    /// The deepest that is seen of each kind, if that is deep enough.
    pub fn clashes(&self, posed: &mut Posed<'_>) -> Vec<Clash> {
        let cuts = posed.cuts();
        let new: Vec<Cut> = cuts.iter().copied().filter(|&cut| self.is_new(cut)).collect();
        let mut depths = self.cut_off(posed, &cuts, &new);
        depths.extend(
            [Self::swallowing, Self::eyeballs, Self::inside_out].iter().flat_map(|find| find(self, posed, &new)),
        );
        depths.retain(|&(_, mm)| mm > DEEPER_THAN_MM);
        depths.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut found = BTreeMap::new();
        for (point, mm) in depths {
            let at = posed.points[point as usize];
            let kind = match self.head.parts[point as usize] {
                Part::Skin if self.head.eyes.iter().any(|eye| eye.distance(at) < LIDS_MM) => Kind::Lids,
                Part::Skin => Kind::Lips,
                Part::Teeth => Kind::Teeth,
                Part::Eyeball(_) => Kind::Eyeball,
            };
            if !found.contains_key(&kind) {
                found.extend(posed.view_of(at).map(|view| (kind, Clash { kind, mm, at: at / self.head.scale, view })));
            }
        }
        found.into_values().collect()
    }

    /// Teeth and eyeballs count only where they cut the outer skin: the lining moves over them freely.
    fn is_new(&self, Cut { ends, through, .. }: Cut) -> bool {
        let corners = self.head.triangles[through as usize];
        (self.is_outer[through as usize] || self.head.parts[ends[0] as usize] == Part::Skin)
            && !ends.iter().any(|&end| corners.iter().any(|&corner| self.touching.contains(&[end, corner])))
    }

    /// The points of skin, teeth, gums and tongue that have come through, each with its height over the skin under it.
    fn cut_off(&self, posed: &Posed<'_>, cuts: &[Cut], new: &[Cut]) -> Vec<(u32, f32)> {
        let head = self.head;
        if new.is_empty() {
            return Vec::new();
        }
        let (piece_of, sizes) = pieces(head, cuts);
        let (mut borders, mut rims) = (vec![0; sizes.len()], BTreeMap::<usize, Vec<u32>>::new());
        cuts.iter().flat_map(|cut| cut.ends).for_each(|end| borders[piece_of[end as usize]] += 1);
        for cut in new.iter().filter(|cut| !matches!(head.parts[cut.ends[0] as usize], Part::Eyeball(_))) {
            let [front, back] = cut.ends.map(|end| piece_of[end as usize]);
            let is_most = 2 * sizes[front] > self.sizes[self.shell_of[cut.ends[0] as usize]];
            if front != back && !is_most {
                rims.entry(front).or_default().push(cut.through);
            }
        }
        rims.retain(|&piece, rim| 2 * rim.len() > borders[piece]);
        let mut depths = Vec::new();
        for (piece, rim) in rims {
            let out = rim.iter().map(|&triangle| posed.normal(triangle)).sum::<Vec3>().normalize_or_zero();
            // What lies between the lining of one lip and the face of the other is only seen between the lips.
            let lining = cuts.iter().filter(|&&cut| piece_of[cut.ends[0] as usize] == piece && !self.is_new(cut));
            if lining.map(|cut| posed.normal(cut.through).dot(out)).sum::<f32>() < 0.0 {
                continue;
            }
            let is_under = |triangle: u32| {
                head.is_skin(triangle)
                    && head.triangles[triangle as usize].iter().all(|&corner| piece_of[corner as usize] != piece)
                    && posed.normal(triangle).dot(out) > 0.0
            };
            for point in (0..head.parts.len()).filter(|&point| piece_of[point] == piece) {
                let at = posed.points[point];
                let under = posed.cast(at, -out, is_under).map(|(triangle, _)| triangle);
                let distances =
                    rim.iter().chain(&under).map(|&own| posed.triangle(own).distance_to_local_point(at, true));
                depths.push((point as u32, distances.fold(f32::MAX, f32::min)));
            }
        }
        depths
    }

    /// The points of skin, teeth, gums and tongue that have outer skin inside them, each with how far in that is.
    fn swallowing(&self, posed: &Posed<'_>, new: &[Cut]) -> Vec<(u32, f32)> {
        let head = self.head;
        let mut open: Vec<u32> = new.iter().map(|cut| cut.ends[0]).collect();
        open.retain(|&point| !matches!(head.parts[point as usize], Part::Eyeball(_)));
        let (mut tried, mut depths) = (HashSet::new(), Vec::new());
        while let Some(point) = open.pop() {
            if !tried.insert(point) {
                continue;
            }
            let (at, fan) = (posed.points[point as usize], &head.fans[point as usize]);
            let out = fan.iter().map(|&own| posed.triangle(own).scaled_normal()).sum::<Vec3>().normalize_or(Vec3::Z);
            // The ray ends at outer skin, or where it leaves the point's own surface again.
            let ends = |triangle: u32| match posed.normal(triangle).dot(out) > 0.0 {
                _ if fan.contains(&triangle) => false,
                true => self.is_outer[triangle as usize],
                false => self.shell_of[head.triangles[triangle as usize][0] as usize] == self.shell_of[point as usize],
            };
            if let Some((under, mm)) = posed.cast(at, -out, ends).filter(|hit| posed.normal(hit.0).dot(out) > SAME_WAY)
            {
                depths.push((point, mm * posed.normal(under).dot(out)));
                open.extend(&head.neighbours[point as usize]);
            }
        }
        depths
    }

    /// The points of an eyeball that have outer skin between them and its centre, each with how far down that is.
    fn eyeballs(&self, posed: &Posed<'_>, new: &[Cut]) -> Vec<(u32, f32)> {
        let head = self.head;
        let is_cut = [0, 1].map(|side| new.iter().any(|cut| head.parts[cut.ends[0] as usize] == Part::Eyeball(side)));
        let depth = |(point, &part): (u32, &Part)| {
            let Part::Eyeball(side) = part else { return None };
            let at = posed.points[point as usize];
            let (down, radius) = (head.eyes[side] - at).normalize_and_length();
            let is_under = |triangle: u32| self.is_outer[triangle as usize] && posed.normal(triangle).dot(down) < 0.0;
            let (triangle, mm) = is_cut[side].then(|| posed.cast(at, down, is_under))??;
            (mm < radius && posed.normal(triangle).dot(down) < -SAME_WAY)
                .then(|| (point, posed.triangle(triangle).distance_to_local_point(at, true)))
        };
        (0..).zip(&head.parts).filter_map(depth).collect()
    }

    /// The points of skin at a new intersection whose back is seen, as in a fold that has turned itself over.
    fn inside_out(&self, posed: &Posed<'_>, new: &[Cut]) -> Vec<(u32, f32)> {
        let (head, mut tried) = (self.head, HashSet::new());
        let depth = |(point, through): (u32, u32)| {
            let at = posed.points[point as usize];
            let mm = (at - posed.triangle(through).a).dot(posed.normal(through)).abs();
            let view = (mm > DEEPER_THAN_MM && tried.insert(point)).then(|| posed.view_of(at))??;
            // The middle of a triangle, since on an outline a corner or an edge is on both a front and a back.
            let shows_back = |&own: &u32| {
                posed.normal(own).dot(view) < 0.0
                    && posed.cast(posed.triangle(own).center(), view, |other| other != own).is_none()
            };
            head.fans[point as usize].iter().any(shows_back).then_some((point, mm))
        };
        let of_skin = new.iter().filter(|cut| head.parts[cut.ends[0] as usize] == Part::Skin);
        of_skin.flat_map(|cut| cut.ends.map(|end| (end, cut.through))).filter_map(depth).collect()
    }
}

/// For each point its piece, when the `cuts` part their ends, and for each piece how many points it has.
fn pieces(head: &Head, cuts: &[Cut]) -> (Vec<usize>, Vec<usize>) {
    let parted: HashSet<[u32; 2]> = cuts.iter().flat_map(|&Cut { ends: [a, b], .. }| [[a, b], [b, a]]).collect();
    let mut is_end = vec![false; head.parts.len()];
    parted.iter().for_each(|&[end, _]| is_end[end as usize] = true);
    let (mut piece_of, mut sizes, mut open) = (vec![usize::MAX; head.parts.len()], Vec::new(), Vec::new());
    for first in 0..piece_of.len() {
        if piece_of[first] != usize::MAX {
            continue;
        }
        piece_of[first] = sizes.len();
        open.push(first as u32);
        let mut size = 0;
        while let Some(point) = open.pop() {
            size += 1;
            for &next in &head.neighbours[point as usize] {
                if piece_of[next as usize] == usize::MAX && !(is_end[point as usize] && parted.contains(&[point, next]))
                {
                    piece_of[next as usize] = sizes.len();
                    open.push(next);
                }
            }
        }
        sizes.push(size);
    }
    (piece_of, sizes)
}
