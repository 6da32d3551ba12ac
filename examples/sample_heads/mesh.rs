//! A quad mesh with vertex colours, in millimetres.

use glam::{Vec2, Vec3, Vec3Swizzles};

/// Linear RGB.
pub type Colour = Vec3;

/// The colour of an sRGB `0xRRGGBB`.
pub fn rgb(hex: u32) -> Colour {
    let [_, channels @ ..] = hex.to_be_bytes().map(|byte| f32::from(byte) / 255.0);
    Vec3::from(channels).map(|c| if c < 0.04045 { c / 12.92 } else { ((c + 0.055) / 1.055).powf(2.4) })
}

/// The same point on the other side of the face.
pub fn reflect(point: Vec3) -> Vec3 {
    point.with_x(-point.x)
}

#[derive(Clone, Default)]
pub struct Mesh {
    pub positions: Vec<Vec3>,
    pub colours: Vec<Colour>,
    /// Anticlockwise from outside. One that repeats a corner is a triangle.
    pub quads: Vec<[usize; 4]>,
}

impl Mesh {
    pub fn add(&mut self, position: Vec3, colour: Colour) -> usize {
        self.positions.push(position);
        self.colours.push(colour);
        self.positions.len() - 1
    }

    /// Joins two rows of equal length. Seen from outside with the rows running right, `to` is the upper.
    pub fn bridge(&mut self, from: &[usize], to: &[usize]) {
        self.quads.extend((1..from.len()).map(|i| [from[i - 1], from[i], to[i], to[i - 1]]));
    }

    /// A surface through closed loops of equal length, facing outwards. A loop of one point is a pole.
    pub fn loft(loops: impl IntoIterator<Item = Vec<(Vec3, Colour)>>) -> Self {
        let mut mesh = Self::default();
        let loops: Vec<Vec<usize>> =
            loops.into_iter().map(|points| points.into_iter().map(|(p, c)| mesh.add(p, c)).collect()).collect();
        for pair in loops.windows(2) {
            let sides = pair[0].len().max(pair[1].len());
            let closed = |ring: &[usize]| ring.iter().copied().cycle().take(sides + 1).collect::<Vec<_>>();
            mesh.bridge(&closed(&pair[0]), &closed(&pair[1]));
        }
        if mesh.volume() < 0.0 {
            mesh.turn_inside_out();
        }
        mesh
    }

    /// A loft closed at both ends.
    pub fn tube(loops: impl IntoIterator<Item = Vec<(Vec3, Colour)>>) -> Self {
        let mut loops: Vec<_> = loops.into_iter().collect();
        let pole = |ring: &[(Vec3, Colour)]| {
            vec![(ring.iter().map(|point| point.0).sum::<Vec3>() / ring.len() as f32, ring[0].1)]
        };
        loops.insert(0, pole(&loops[0]));
        loops.push(pole(&loops[loops.len() - 1]));
        Self::loft(loops)
    }

    fn volume(&self) -> f32 {
        let centre = self.positions.iter().sum::<Vec3>() / self.positions.len() as f32;
        let corners = self.triangles().map(|triangle| triangle.map(|v| self.positions[v] - centre));
        corners.map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum()
    }

    /// Keeps each quad's diagonal, so mirrored halves are triangulated alike.
    fn turn_inside_out(&mut self) {
        self.quads.iter_mut().for_each(|quad| quad.swap(1, 3));
    }

    pub fn append(&mut self, other: &Self) {
        let offset = self.positions.len();
        self.positions.extend(&other.positions);
        self.colours.extend(&other.colours);
        self.quads.extend(other.quads.iter().map(|quad| quad.map(|v| v + offset)));
    }

    pub fn reflected(&self) -> Self {
        let mut other = self.clone();
        other.positions.iter_mut().for_each(|p| *p = reflect(*p));
        other.turn_inside_out();
        other
    }

    /// Adds the right half, sharing the vertices that lie exactly on the centre plane. Indices stay valid.
    pub fn symmetrised(mut self) -> Self {
        let other = self.reflected();
        let twin = |(v, &p): (usize, &Vec3)| if p.x == 0.0 { v } else { self.add(p, other.colours[v]) };
        let twins: Vec<usize> = other.positions.iter().enumerate().map(twin).collect();
        self.quads.extend(other.quads.iter().map(|quad| quad.map(|v| twins[v])));
        self
    }

    pub fn triangles(&self) -> impl Iterator<Item = [usize; 3]> {
        let halves = self.quads.iter().flat_map(|&[a, b, c, d]| [[a, b, c], [a, c, d]]);
        halves.filter(|[a, b, c]| a != b && b != c && c != a)
    }

    /// Averaged over quads rather than triangles, so the diagonals leave no grain in the shading.
    pub fn normals(&self) -> Vec<Vec3> {
        let mut sums = vec![Vec3::ZERO; self.positions.len()];
        for quad in &self.quads {
            for corner in 0..4 {
                let here = self.positions[quad[corner]];
                let edge = |turns: [usize; 2]| {
                    let ends = turns.map(|turn| self.positions[quad[(corner + turn) % 4]] - here);
                    if ends[0] == Vec3::ZERO { ends[1] } else { ends[0] }
                };
                let (next, previous) = (edge([1, 2]), edge([3, 2]));
                // Nelson Max's weights, which are exact on a sphere however uneven the edges.
                sums[quad[corner]] += next.cross(previous) / (next.length_squared() * previous.length_squared());
            }
        }
        sums.into_iter().map(|sum| sum.normalize_or(Vec3::Z)).collect()
    }

    /// The depth of every triangle on the line of sight through `at`, with 1 if it faces forward and -1 if back.
    pub fn depths_at(&self, at: Vec2) -> impl Iterator<Item = (f32, f32)> {
        self.triangles().filter_map(move |triangle| {
            let [a, b, c] = triangle.map(|v| self.positions[v]);
            let area = |p: Vec3, q: Vec3| (p.xy() - at).perp_dot(q.xy() - at);
            let areas = Vec3::new(area(b, c), area(c, a), area(a, b));
            let shares = areas / areas.element_sum();
            let depth = shares.dot(Vec3::new(a.z, b.z, c.z));
            shares.cmpge(Vec3::ZERO).all().then_some((depth, areas.element_sum().signum()))
        })
    }

    /// The nearest point of the surface seen from straight ahead at `at`.
    pub fn front_at(&self, at: Vec2) -> Option<Vec3> {
        self.depths_at(at).map(|(depth, _)| depth).reduce(f32::max).map(|depth| at.extend(depth))
    }
}
