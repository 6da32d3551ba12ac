//! Builds the skin from its layout, and picks the landmarks on it.

use glam::{Vec2, Vec3, Vec3Swizzles, vec2, vec3};

use crate::curve::ease;
use crate::face::{Face, shaded};
use crate::form::CHIN;
use crate::layout::{Layout, on_centre_plane};
use crate::mesh::{Colour, Mesh, rgb};
use crate::nose::Nose;
use crate::{brows, lids, lips};

pub struct Skin {
    /// One connected surface, open only behind the lids.
    pub mesh: Mesh,
    pub landmarks: Vec<(&'static str, Vec3)>,
}

/// Pairs each vertex of a loop with how far along the loop it is.
fn places(ring: &[usize]) -> impl Iterator<Item = (usize, f32)> {
    let count = ring.len() - usize::from(ring.first() == ring.last());
    (0..count).map(|i| (ring[i], i as f32 / (ring.len() - 1) as f32))
}

/// Continues the surface from `outer` with another loop.
fn extend(mesh: &mut Mesh, outer: &[usize], vertex: impl Fn(f32) -> (Vec3, Colour)) -> Vec<usize> {
    let added: Vec<usize> = places(outer).map(|(_, t)| vertex(t)).map(|(p, c)| mesh.add(p, c)).collect();
    let inner: Vec<usize> = added.into_iter().cycle().take(outer.len()).collect();
    mesh.bridge(&inner, outer);
    inner
}

/// Closes a half loop with a fan round a point on the centre plane.
fn close(mesh: &mut Mesh, ring: &[usize]) {
    let (first, last) = (ring[0], ring[ring.len() - 1]);
    let middle = mesh.add(mesh.positions[first].midpoint(mesh.positions[last]), mesh.colours[first]);
    mesh.bridge(&vec![middle; ring.len()], ring);
}

impl Skin {
    pub fn new(face: &Face) -> Self {
        let layout = Layout::new(face);
        let mut half = outer_surface(face, &layout);
        let margin = roll_lids(face, &layout, &mut half);
        let contact = roll_lips(face, &layout, &mut half);
        close(&mut half, &layout.hem);
        let mesh = half.symmetrised();

        let on_loop = |ring: &[usize], t: f32| mesh.positions[ring[((ring.len() - 1) as f32 * t) as usize]];
        let nearest = |to: Vec3| {
            let closer = |a: &Vec3, b: &Vec3| a.distance(to).total_cmp(&b.distance(to));
            mesh.positions.iter().copied().min_by(closer).unwrap_or(to)
        };
        let in_front = |at: Vec2| nearest(mesh.front_at(at).unwrap_or(at.extend(face.depth(at))));
        let brow = |t: f32| in_front(brows::spine(face, t));
        let landmarks = vec![
            ("eye_inner_left", on_loop(&margin, 0.0)),
            ("eye_outer_left", on_loop(&margin, 0.5)),
            ("lid_upper_left", on_loop(&margin, 0.25)),
            ("lid_lower_left", on_loop(&margin, 0.75)),
            ("mouth_corner_left", on_loop(&contact, 0.5)),
            ("lip_upper", on_loop(&contact, 0.0)),
            ("lip_lower", on_loop(&contact, 1.0)),
            ("chin", nearest(face.sculpt(face.form.point(vec2(0.0, CHIN - 0.4))))),
            ("jaw_hinge", vec3(0.0, face.nose_base * 0.65, 8.0)),
            ("nose_tip", in_front(vec2(0.0, face.nose_base + 9.0 * face.who.nose.size))),
            ("nose_wing_left", in_front(face.nose_wing)),
            ("cheek_left", in_front(face.cheek)),
            ("brow_inner_left", brow(0.05)),
            ("brow_mid_left", brow(0.5)),
            ("brow_outer_left", brow(0.95)),
        ];
        Self { mesh, landmarks }
    }
}

/// The layout on the sculpted face, with its nose.
fn outer_surface(face: &Face, layout: &Layout) -> Mesh {
    let nose = Nose::new(face);
    let place = |&address: &Vec2| {
        let point = face.sculpt(face.form.point(address));
        let point = if on_centre_plane(address) { point.with_x(0.0) } else { point };
        if point.z > face.lids.centre.z { nose.raise(point) } else { point }
    };
    let positions: Vec<Vec3> = layout.addresses.iter().map(place).collect();

    let middle = vec2(0.0, face.nose_base + 12.0 * face.who.nose.size);
    let reach = vec2(26.0, 24.0) * face.who.nose.size;
    let near_nose =
        |p: &Vec3| if p.z > face.lids.centre.z { ease(1.0, 0.6, ((p.xy() - middle) / reach).length()) } else { 0.0 };
    let mut freedom: Vec<f32> = positions.iter().map(near_nose).collect();
    layout.lid_loops.iter().chain(&layout.lip_loops).flatten().for_each(|&v| freedom[v] = 0.0);

    let mut half = Mesh { positions, colours: Vec::new(), quads: layout.quads.clone() };
    nose.relax(&mut half, &freedom);
    for point in &mut half.positions {
        half.colours.push(shaded(face.complexion(*point), nose.shade(*point) * ease(50.0, 60.0, point.z)));
        if point.z > face.lids.centre.z {
            point.z += face.lips.slope(point.xy());
        }
    }
    half
}

/// Returns the loop that bounds the eye's opening.
fn roll_lids(face: &Face, layout: &Layout, half: &mut Mesh) -> Vec<usize> {
    for (ring, vertices) in lids::LOOPS.iter().zip(&layout.lid_loops) {
        for (v, turn) in places(vertices) {
            (half.positions[v], half.colours[v]) = face.lids.finish(ring, turn, half.positions[v], half.colours[v]);
        }
    }
    let mut loops = vec![layout.lid_loops[lids::LOOPS.len() - 1].clone()];
    for index in 0..lids::ROLL.len() {
        loops.push(extend(half, &loops[index], |turn| face.lids.roll(index, turn, rgb(face.who.palette.skin))));
    }
    loops.swap_remove(1 + lids::MARGIN)
}

/// Returns the loop on which the lips touch.
fn roll_lips(face: &Face, layout: &Layout, half: &mut Mesh) -> Vec<usize> {
    let red = rgb(face.who.palette.lips);
    for (ring, vertices) in lips::LOOPS.iter().zip(&layout.lip_loops) {
        for (v, along) in places(vertices) {
            (half.positions[v], half.colours[v]) =
                face.lips.finish(ring, along, half.positions[v], half.colours[v], red);
        }
    }
    let mut loops = vec![layout.lip_loops[lips::LOOPS.len() - 1].clone()];
    for index in 0..lips::INNER_LOOPS {
        loops.push(extend(half, &loops[index], |along| face.lips.inner(face, index, along)));
    }
    close(half, &loops[lips::INNER_LOOPS]);
    loops.swap_remove(1)
}
