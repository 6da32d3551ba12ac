//! Colours by what each vertex is part of: for clay, and for a model that has no colours of its own.

use glam::{Vec3, Vec4};

use super::color::luminance;
use crate::mesh::{Anchor, Model, Piece, Weld};
use crate::numeric::smoothstep;
use crate::rig::{Face, Rig, Role, Shading};

pub(super) const CLAY: Vec3 = Vec3::new(0.43, 0.38, 0.335);

struct Palette {
    skin: Vec3,
    lips: Vec3,
    /// The mouth bag.
    cavity: Vec3,
    /// Gums and tongue.
    flesh: Vec3,
    teeth: Vec3,
    sclera: Vec3,
    iris: Vec3,
    hair: Vec3,
}

const NATURAL: Palette = Palette {
    skin: Vec3::new(0.58, 0.365, 0.275),
    lips: Vec3::new(0.50, 0.215, 0.18),
    cavity: Vec3::new(0.26, 0.05, 0.05),
    flesh: Vec3::new(0.48, 0.13, 0.13),
    teeth: Vec3::new(0.90, 0.87, 0.78),
    sclera: Vec3::new(0.82, 0.79, 0.76),
    iris: Vec3::new(0.075, 0.145, 0.19),
    hair: Vec3::new(0.06, 0.038, 0.028),
};

const MONOCHROME: Palette = Palette {
    skin: CLAY,
    lips: CLAY,
    cavity: Vec3::new(0.17, 0.14, 0.125),
    flesh: Vec3::new(0.33, 0.27, 0.245),
    teeth: Vec3::new(0.88, 0.86, 0.82),
    sclera: Vec3::new(0.80, 0.79, 0.76),
    iris: Vec3::new(0.09, 0.085, 0.08),
    hair: Vec3::new(0.06, 0.053, 0.047),
};

fn palette(shading: Shading) -> &'static Palette {
    if shading == Shading::Clay { &MONOCHROME } else { &NATURAL }
}

pub(super) fn iris(shading: Shading) -> Vec3 {
    palette(shading).iris
}

pub(super) fn hair(shading: Shading) -> Vec3 {
    palette(shading).hair
}

/// Whether a model's colours say nothing: it has no textures or vertex colours, and its materials are all grey, or the
/// same on all `roles`. The mouth does not count, since modellers make gums red long before they paint anything.
pub(super) fn is_colorless(model: &Model, roles: &[Role]) -> bool {
    /// Channels that differ by less than this share look grey.
    const MOST_CHROMA: f32 = 0.15;

    let material = |piece: &Piece| piece.material.map(|m| &model.materials[m]);
    let color = |piece: &Piece| material(piece).map_or(Vec3::ONE, |material| material.color.truncate());
    let is_textured = |piece: &Piece| piece.has_uvs && material(piece).is_some_and(|m| m.color_image.is_some());
    let is_grey = |piece: &Piece| color(piece).min_element() >= (1.0 - MOST_CHROMA) * color(piece).max_element();
    let in_mouth =
        |piece: &Piece| roles.get(piece.vertices.clone()).is_some_and(|roles| roles.iter().copied().all(is_oral));
    model.colors.windows(2).all(|pair| pair[0] == pair[1])
        && !model.pieces.iter().any(is_textured)
        && (model.pieces.iter().all(|piece| is_grey(piece) || in_mouth(piece))
            || !roles.is_empty() && model.pieces.windows(2).all(|pair| color(&pair[0]) == color(&pair[1])))
}

pub(super) fn is_oral(role: Role) -> bool {
    matches!(role, Role::TeethUpper | Role::TeethLower | Role::Lining | Role::Tongue)
}

/// Replaces the model's own `colors`, and keeps their alpha.
pub(super) fn apply(rig: &Rig, roles: &[Role], shading: Shading, colors: &mut [Vec4]) {
    let (model, palette) = (&rig.model, palette(shading));
    let Some(face) = &rig.face else { return by_tone(model, colors) };
    let (bag, from_lips) = (mouth_bag(model, face), lip_distances(model, face));
    for piece in &model.pieces {
        let is_gums = is_gums(model, piece, roles);
        for vertex in piece.vertices.clone() {
            let tint = match roles[vertex] {
                Role::Skin if bag[vertex] => {
                    palette.lips.lerp(palette.cavity, smoothstep(0.03, 0.2, from_lips[vertex]))
                }
                Role::Skin => palette.lips.lerp(palette.skin, smoothstep(0.05, 0.17, from_lips[vertex])),
                Role::EyeLeft | Role::EyeRight => palette.sclera,
                Role::TeethUpper | Role::TeethLower if !is_gums => palette.teeth,
                Role::TeethUpper | Role::TeethLower | Role::Lining | Role::Tongue => palette.flesh,
                Role::Follower => palette.hair,
                Role::Rigid => CLAY * 0.5,
            };
            colors[vertex] = tint.extend(colors[vertex].w);
        }
    }
}

/// Where nothing is known of the parts, clay that is lighter or darker as each is than the commonest.
fn by_tone(model: &Model, colors: &mut [Vec4]) {
    let mut tones: Vec<f32> = colors.iter().map(|color| luminance(color.truncate())).collect();
    let largest = model.pieces.iter().filter(|piece| !model.is_clear(piece)).max_by_key(|piece| piece.vertices.len());
    let Some(usual) = largest.map(|piece| &mut tones[piece.vertices.clone()]).filter(|tones| !tones.is_empty()) else {
        return;
    };
    let usual = usual.select_nth_unstable_by(usual.len() / 2, f32::total_cmp).1.max(0.01);
    for color in colors {
        *color = (CLAY * (luminance(color.truncate()) / usual).clamp(0.1, 1.7)).extend(color.w);
    }
}

/// Gums share their role with the teeth that they hold, so they are told by their name or by the company they keep.
fn is_gums(model: &Model, piece: &Piece, roles: &[Role]) -> bool {
    let material = piece.material.map(|m| &model.materials[m].name);
    let named = |word: &str| piece.names.iter().chain(material).any(|name| name.to_lowercase().contains(word));
    let roles = &roles[piece.vertices.clone()];
    let has_soft_tissue = roles.contains(&Role::Lining) || roles.contains(&Role::Tongue);
    let has_teeth_apart =
        model.materials.iter().any(|m| Some(&m.name) != material && m.name.to_lowercase().contains("teeth"));
    (named("gum") && !named("teeth")) || (has_soft_tissue && has_teeth_apart)
}

/// How far each vertex is from where the lips meet, in eye spacings, counting further towards the corners, where the
/// red of the lips narrows to nothing.
fn lip_distances(model: &Model, face: &Face) -> Vec<f32> {
    /// No tint reaches further than this.
    const FAR: f32 = 0.25;

    let spacing = face.eye_spacing();
    let mut distances = vec![FAR; model.positions.len()];
    for chain in face.lips.iter().flat_map(|rim| [&rim.upper, &rim.lower]) {
        let (Some(&first), Some(&last)) = (chain.first(), chain.last()) else { continue };
        let [first, last] = [first, last].map(|corner| model.positions[corner as usize]);
        let (middle, half_width) = (first.midpoint(last), first.distance(last) / 2.0);
        let near =
            model.positions.iter().zip(&mut distances).filter(|(p, _)| p.distance(middle) < half_width + spacing);
        for (&point, distance) in near {
            let taper = 1.0 + 1.5 * ((point.x - middle.x) / half_width).powi(4);
            *distance = distance.min(Anchor::on_chain(chain, &model.positions, point).1 / spacing * taper);
        }
    }
    distances
}

/// Whether each vertex is on the part of the skin that the rim of the lips cuts off from the face.
fn mouth_bag(model: &Model, face: &Face) -> Vec<bool> {
    let Some(rim) = &face.lips else { return vec![false; model.positions.len()] };
    let mut weld = Weld::new(model);
    let mut on_rim = vec![false; weld.vertex_of.len()];
    rim.upper.iter().chain(&rim.lower).for_each(|&v| on_rim[weld.point_of[v as usize] as usize] = true);

    // Shrink each triangle at the rim to its other corners, and see what the surface falls into.
    let mut by_rim = vec![false; on_rim.len()];
    for triangle in &mut weld.triangles {
        let off_rim = triangle.iter().copied().find(|&p| !on_rim[p as usize]).unwrap_or(triangle[0]);
        if triangle.iter().any(|&p| on_rim[p as usize]) {
            by_rim[off_rim as usize] = !on_rim[off_rim as usize];
            *triangle = triangle.map(|p| if on_rim[p as usize] { off_rim } else { p });
        }
    }
    let mut in_bag = vec![false; on_rim.len()];
    for island in weld.islands().iter().filter(|island| island.iter().any(|&p| by_rim[p as usize])) {
        // The face reaches up past the eyes, and no mouth does.
        if island.iter().all(|&p| model.positions[weld.vertex_of[p as usize] as usize].y < face.origin().y) {
            island.iter().for_each(|&p| in_bag[p as usize] = true);
        }
    }
    weld.scatter(&in_bag)
}

#[cfg(test)]
mod tests {
    use glam::Vec2;

    use super::*;
    use crate::render::fixtures::{RED, WHITE, head, patch};
    use crate::rig::Rim;

    #[test]
    fn the_mouth_bag_is_what_the_lips_cut_off() {
        let mut rig = head(WHITE);
        let first = rig.model.positions.len();
        patch(&mut rig, 8, WHITE, |uv| ((Vec2::new(uv.x, -uv.y) * 2.0 + Vec2::new(-1.0, 0.75)).extend(0.0), Vec3::Z));
        let at = |(column, row): (usize, usize)| first + 9 * row + column;
        let chain = |row| [(2, 5), (2, row), (3, row), (4, row), (5, row), (5, 5)].map(|place| at(place) as u32).into();
        let face = Face { lips: Some(Rim { upper: chain(4), lower: chain(6) }), ..rig.face.unwrap() };
        let bag = mouth_bag(&rig.model, &face);
        assert_eq!((0..bag.len()).filter(|&vertex| bag[vertex]).collect::<Vec<_>>(), [at((3, 5)), at((4, 5))]);
    }

    #[test]
    fn a_red_tongue_does_not_make_a_head_coloured() {
        let rig = head(RED);
        let mut roles = rig.face.unwrap().parts.roles();
        assert!(!is_colorless(&rig.model, &roles));
        roles[rig.model.pieces[0].vertices.clone()].fill(Role::Tongue);
        assert!(is_colorless(&rig.model, &roles));
    }
}
