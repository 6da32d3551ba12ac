//! One view of a chart.

use glam::{Vec2, Vec3, Vec3A};
use image::{Rgb, RgbImage};

use super::labels::{self, GUTTER, Label};
use super::pen::{self, GROUND, INK};
use super::{Chart, Findings, LINE, Mark, TYPE, rulers};
use crate::mesh::Model;
use crate::render::raster::Edges;
use crate::render::text::Line;
use crate::rig::Role;

/// Samples along each side of a pixel.
const SAMPLES: usize = 2;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Front,
    Side,
    /// Without what may hide the face.
    Bare,
    /// The right half, seen from the cut.
    Cut,
    /// A model with no face.
    Plain,
}

pub(super) struct Panel {
    title: String,
    kind: Kind,
    /// In pixels.
    pub size: Vec2,
    gutter: f32,
    /// To the right, up, and towards the viewer.
    pub axes: [Vec3; 3],
    pub centre: Vec3,
    /// Pixels to a unit of the model.
    pub scale: f32,
    /// What is nearer to the viewer than this, from the centre, is cut away.
    nearest: f32,
    /// How strongly the grid is drawn.
    pub grid: f32,
}

impl Panel {
    pub fn of_face(face: &Findings) -> Vec<Self> {
        /// In eye spacings: a raised arm or a held prop is further from the face than this.
        const AROUND: f32 = 3.0;

        let (size, around) = (Vec2::new(940.0, 660.0), AROUND * face.spacing);
        let view = |title: &str, kind: Kind, wanted: &dyn Fn(&Mark) -> bool, [below, above]: [[f32; 3]; 2]| {
            let places = || face.marks.iter().filter(|mark| mark.is_basic && wanted(mark)).map(|mark| mark.at);
            let low = places().fold(Vec3::MAX, Vec3::min) - Vec3::from(below) * face.spacing;
            let high = places().fold(Vec3::MIN, Vec3::max) + Vec3::from(above) * face.spacing;
            let towards = if matches!(kind, Kind::Side | Kind::Cut) { Vec3::X } else { Vec3::Z };
            let mut panel = Self::new(title.into(), kind, [towards, Vec3::Y], [low, high], size);
            // A hair off the middle, where a mesh has a loop of edges that would lie in the plane.
            let cut = face.origin.x - panel.centre.x + 0.01 * face.spacing;
            panel.nearest = if kind == Kind::Cut { cut } else { around };
            panel
        };
        let is_mouth = |mark: &Mark| !mark.name.starts_with("eye") && !mark.name.starts_with("lid");
        vec![
            view("Front", Kind::Front, &|_| true, [[0.6, 0.4, 0.0], [0.6, 1.2, 0.0]]),
            view("Left side", Kind::Side, &|_| true, [[0.0, 0.4, 1.1], [0.0, 1.2, 0.6]]),
            view("Without followers and rigid parts", Kind::Bare, &|_| true, [[0.25, 0.25, 0.0], [0.25, 0.5, 0.0]]),
            view("Cut down the middle", Kind::Cut, &is_mouth, [[0.0, 0.25, 0.0], [0.0, 0.2, 0.35]]),
        ]
    }

    /// From all six sides. Of a whole figure, the top is drawn larger too, since that is where its head is.
    pub fn of_model(model: &Model) -> Vec<Self> {
        /// A model this many times as tall as it is thick is taken for a figure, and this much of it for the head.
        const SLIM: f32 = 2.5;
        const TOP: f32 = 0.22;

        let size = Vec2::splat(720.0);
        let corners =
            [Vec3::min, Vec3::max].map(|pick| model.positions.iter().copied().reduce(pick).unwrap_or_default());
        let sides = [("z", Vec3::Z, Vec3::Y), ("x", Vec3::X, Vec3::Y), ("y", Vec3::Y, Vec3::Z)];
        let views = [("+", 1.0), ("-", -1.0)].into_iter().flat_map(|sign| sides.map(|side| (sign, side)));
        let view = |((sign, way), (name, towards, up)): ((&str, f32), (&str, Vec3, Vec3))| {
            Self::new(format!("From {sign}{name}"), Kind::Plain, [towards * way, up], corners, size)
        };
        let mut panels: Vec<Self> = views.map(view).collect();
        let extent = corners[1] - corners[0];
        let (up, front, name) = if extent.y >= extent.z { (Vec3::Y, Vec3::Z, "z") } else { (Vec3::Z, Vec3::Y, "y") };
        if extent.dot(up) > SLIM * extent.min_element() {
            let level = corners[1].dot(up) - TOP * extent.dot(up);
            let top = model.positions.iter().copied().filter(|at| at.dot(up) >= level);
            let middle = top.clone().fold(Vec3::MAX, Vec3::min).midpoint(top.fold(Vec3::MIN, Vec3::max));
            let corners = [-0.5, 0.5].map(|way| middle + way * TOP * extent.dot(up));
            let sides = [(format!("+{name}"), front), ("+x".into(), Vec3::X), (format!("-{name}"), -front)];
            let view =
                |(name, towards)| Self::new(format!("The top, from {name}"), Kind::Plain, [towards, up], corners, size);
            panels.extend(sides.map(view));
        }
        panels
    }

    fn new(title: String, kind: Kind, [towards, up]: [Vec3; 2], [low, high]: [Vec3; 2], size: Vec2) -> Self {
        let (gutter, grid) = if kind == Kind::Plain { (14.0, 0.25) } else { (GUTTER, 0.07) };
        let (axes, centre) = ([up.cross(towards), up, towards], low.midpoint(high));
        let mut panel = Self { title, kind, size, gutter, axes, centre, scale: 1.0, nearest: f32::INFINITY, grid };
        let (extent, window) = (Vec2::new((high - low).dot(axes[0]), (high - low).dot(up)).abs(), panel.window());
        panel.scale = 0.94 * ((window[1] - window[0]) / extent.max(Vec2::splat(1e-9))).min_element();
        panel
    }

    /// The corners of the part that shows the model.
    pub fn window(&self) -> [Vec2; 2] {
        [Vec2::new(self.gutter, 1.5 * LINE).round(), (self.size - Vec2::new(self.gutter, LINE)).round()]
    }

    /// The pixel, and how much nearer to the viewer than the centre.
    fn project(&self, at: Vec3) -> Vec3 {
        let ([x, y, z], [low, high]) = (self.axes.map(|axis| (at - self.centre).dot(axis)), self.window());
        (low.midpoint(high) + Vec2::new(x, -y) * self.scale).extend(z)
    }

    pub fn draw(&self, chart: &Chart<'_>) -> RgbImage {
        let mut image = RgbImage::from_pixel(self.size.x as u32, self.size.y as u32, Rgb(GROUND));
        let role_of = |triangle: &[u32; 3]| chart.face.as_ref().map_or(Role::Skin, |f| f.roles[triangle[0] as usize]);
        let model = chart.model;
        let pieces = model.pieces.iter().filter(|piece| chart.face.is_none() || !model.is_clear(piece));
        let triangles = pieces.flat_map(|piece| &model.triangles[piece.triangles.clone()]).map(|t| (*t, role_of(t)));
        let is_shown = |role: Role| self.kind != Kind::Bare || !matches!(role, Role::Follower | Role::Rigid);
        let triangles: Vec<([u32; 3], Role)> = triangles.filter(|triangle| is_shown(triangle.1)).collect();
        let places: Vec<Vec3> = model.positions.iter().map(|&at| self.project(at)).collect();
        self.paint(&mut image, model, &places, &triangles);
        rulers::draw(&mut image, self, chart.to_file);
        match &chart.face {
            Some(face) if self.kind == Kind::Cut => self.outline(&mut image, face, &places, &triangles),
            Some(face) => self.mark(&mut image, face),
            None => {}
        }
        let title = Line::fit(&self.title, 1.1 * TYPE, self.size.x);
        title.draw(&mut image, Vec2::new(0.5 * (self.size.x - title.width), 0.7 * LINE), INK);
        image
    }

    fn paint(&self, image: &mut RgbImage, model: &Model, places: &[Vec3], triangles: &[([u32; 3], Role)]) {
        let [low, high] = self.window();
        let [columns, rows] = (high - low).to_array().map(|pixels| pixels as usize * SAMPLES);
        let corners = |index: usize| {
            triangles[index]
                .0
                .map(|v| places[v as usize])
                .map(|at| ((at.truncate() - low) * SAMPLES as f32).extend(at.z))
        };
        let mut seen = vec![(f32::MIN, None); columns * rows];
        for index in 0..triangles.len() {
            let Some(edges) = Edges::new(corners(index).map(Vec3A::from)) else { continue };
            edges.fill(columns, rows, |column, row, z| {
                if z > seen[row * columns + column].0 && z < self.nearest {
                    seen[row * columns + column] = (z, Some(index));
                }
            });
        }
        let light = (self.axes[2] + 0.55 * self.axes[1] - 0.3 * self.axes[0]).normalize();
        let shade = |column: usize, row: usize| {
            let Some(index) = seen[row * columns + column].1 else { return Vec3::from(GROUND.map(f32::from)) };
            let [a, b, c] = corners(index).map(|at| at.truncate() - Vec2::new(column as f32, row as f32) - 0.5);
            let (shares, (triangle, role)) = ([b.perp_dot(c), c.perp_dot(a), a.perp_dot(b)], triangles[index]);
            let normal: Vec3 = triangle.iter().zip(shares).map(|(&v, s)| model.normals[v as usize] * s.abs()).sum();
            let lit = (normal.normalize_or_zero().dot(light) * normal.dot(self.axes[2]).signum()).max(0.0);
            // The cut shows the back of the skin and of all that hangs on it, which only stands behind the parts.
            let is_backdrop = self.kind == Kind::Cut && matches!(role, Role::Skin | Role::Follower | Role::Rigid);
            Vec3::from(pen::colour_of(role).map(f32::from)) * (0.28 + 0.72 * lit) * if is_backdrop { 0.4 } else { 1.0 }
        };
        for (x, y) in (0..rows / SAMPLES).flat_map(|y| (0..columns / SAMPLES).map(move |x| (x, y))) {
            let samples = (0..SAMPLES * SAMPLES).map(|i| shade(x * SAMPLES + i % SAMPLES, y * SAMPLES + i / SAMPLES));
            let mean = samples.sum::<Vec3>() / (SAMPLES * SAMPLES) as f32;
            image.put_pixel(low.x as u32 + x as u32, low.y as u32 + y as u32, Rgb(mean.to_array().map(|v| v as u8)));
        }
    }

    /// The edges of the openings, and the landmarks.
    fn mark(&self, image: &mut RgbImage, face: &Findings) {
        let is_near = |at: Vec3| self.kind != Kind::Side || at.x > face.origin.x - 0.1 * face.spacing;
        for (edges, is_sealed) in &face.edges {
            for (half, edge) in edges.iter().enumerate() {
                let points = edge.iter().filter(|&&at| is_near(at)).map(|&at| self.project(at).truncate());
                pen::edge(image, &points.collect::<Vec<_>>(), half, *is_sealed);
            }
        }
        let is_shown = |mark: &&Mark| match self.kind {
            Kind::Front => mark.is_basic && mark.name != "jaw_hinge",
            Kind::Side => mark.is_basic && is_near(mark.at),
            _ => !mark.is_basic,
        };
        let marks: Vec<&Mark> = face.marks.iter().filter(is_shown).collect();
        let label = |mark: &&Mark| {
            let at = self.project(mark.at).truncate();
            // Those of the middle go to either side, so that the lips' two lines do not lie together.
            let on_right = match self.kind {
                Kind::Side => {
                    at.x > 0.5 * self.size.x || ["eye_outer", "eye_centre"].iter().any(|n| mark.name.starts_with(n))
                }
                _ => mark.name.ends_with("_left") || mark.name == "lip_upper",
            };
            Label { name: mark.name.clone(), at, is_unsure: mark.is_unsure, on_right }
        };
        labels::draw(image, &marks.iter().map(label).collect::<Vec<_>>());
        marks.iter().for_each(|mark| pen::dot(image, self.project(mark.at).truncate(), mark.is_basic, mark.is_unsure));
    }

    /// The lines along which the cut goes, and the names of the parts of the mouth.
    fn outline(&self, image: &mut RgbImage, face: &Findings, places: &[Vec3], triangles: &[([u32; 3], Role)]) {
        let [low, high] = self.window();
        let is_within = |at: &Vec2| at.cmpgt(low).all() && at.cmplt(high).all();
        let mut cuts: Vec<(Role, Vec2)> = Vec::new();
        for &([a, b, c], role) in triangles {
            let sides = [[a, b], [b, c], [c, a]].map(|side| side.map(|vertex| places[vertex as usize]));
            let crossing = sides.into_iter().filter(|[a, b]| (a.z < self.nearest) != (b.z < self.nearest));
            let ends = crossing.map(|[a, b]| a.lerp(b, (self.nearest - a.z) / (b.z - a.z)).truncate());
            if let [from, to] = ends.filter(is_within).collect::<Vec<_>>()[..] {
                pen::stroke(image, [from, to], 2.0, pen::colour_of(role), 1.0);
                cuts.push((role, from.midpoint(to)));
            }
        }
        let label = |role: Role| {
            let cut: Vec<Vec2> = cuts.iter().filter(|cut| cut.0 == role).map(|cut| cut.1).collect();
            let behind = triangles.iter().filter(|t| t.1 == role).map(|t| places[t.0[0] as usize].truncate());
            let places: Vec<Vec2> = if cut.is_empty() { behind.filter(is_within).collect() } else { cut };
            let mean = places.iter().sum::<Vec2>() / places.len() as f32;
            let at = places.into_iter().min_by(|a, b| a.distance(mean).total_cmp(&b.distance(mean)))?;
            let (is_unsure, on_right) =
                (face.unsure_roles.contains(&role), matches!(role, Role::Tongue | Role::Lining));
            Some(Label { name: role.name().into(), at, is_unsure, on_right })
        };
        let parts = [Role::TeethUpper, Role::TeethLower, Role::Tongue, Role::Lining].into_iter().filter_map(label);
        labels::draw(image, &parts.collect::<Vec<_>>());
    }
}
