//! Chooses the findings to draw, and what to draw of each.

use std::collections::BTreeMap;

use glam::Vec3;
use image::RgbImage;
use image::codecs::jpeg::JpegEncoder;
use rayon::prelude::*;

use super::words::CONTACTS;
use super::{ideal, order};
use crate::check::{Case, Finding, Subject};
use crate::diag::{Error, Result};
use crate::eval::Posed;
use crate::render::{CloseUps, Guides, Overlay, Shot};
use crate::rig::{Rig, Role};

/// On one page, of all its inputs. With up to three pictures each, that is about 3 MB.
pub(crate) const MOST_PICTURED: usize = 60;
/// A fault under this many times its limit is some pixels across. Unless it is the first of its rule, it waits for room.
const PLAIN: f32 = 2.0;
/// Lower, and the edge of a sliver of tooth is lost in the ringing.
const JPEG_QUALITY: u8 = 88;

#[derive(Clone)]
pub(crate) struct Picture {
    pub(super) caption: String,
    pub(super) jpeg: Vec<u8>,
}

impl std::fmt::Debug for Picture {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.caption)
    }
}

/// The pictures of at `most` so many findings, by their place among the `new` and then the `known`.
pub(crate) fn draw(
    case: &Case,
    new: &[Finding],
    known: &[Finding],
    most: usize,
) -> Result<BTreeMap<usize, Vec<Picture>>> {
    let all: Vec<&Finding> = new.iter().chain(known).collect();
    let groups = [order::groups(&all[..new.len()]), order::groups(&all[new.len()..])];
    let mut by_need: Vec<usize> = Vec::new();
    for (first, groups) in [0, new.len()].into_iter().zip(&groups) {
        let is_plain = |&index: &usize| {
            all[first + index].value > PLAIN * all[first + index].limit || groups.iter().any(|group| group[0] == index)
        };
        let (plain, slight): (Vec<usize>, Vec<usize>) = order::in_turn(groups).partition(is_plain);
        by_need.extend(plain.into_iter().chain(slight).map(|index| first + index));
    }
    let by_need = by_need.into_iter();
    let chosen: Vec<(usize, Shot)> = by_need.filter_map(|index| Some((index, shot(all[index])?))).take(most).collect();
    if chosen.is_empty() {
        return Ok(BTreeMap::new());
    }
    let rig = case.rig();
    let artist = Artist { rig, camera: CloseUps::new(rig), subject: Subject::new(rig).ok() };
    let mut pictures = BTreeMap::new();
    // In batches, since a thread that waits for its picture's bands would start on ever more pictures.
    for batch in chosen.chunks(2 * rayon::current_num_threads()) {
        let drawn = batch.par_iter().map(|&(index, shot)| Ok((index, artist.pictures(all[index], shot)?)));
        pictures.extend(drawn.collect::<Result<Vec<_>>>()?);
    }
    Ok(pictures)
}

fn shot(finding: &Finding) -> Option<Shot> {
    let mark = finding.mark.filter(|mark| mark.at.is_finite() && mark.radius.is_finite())?;
    Some(Shot { at: mark.at, view: mark.view.normalize_or(Vec3::Z), radius: mark.radius.abs() })
}

struct Artist<'a> {
    rig: &'a Rig,
    camera: CloseUps<'a>,
    subject: Option<Subject<'a>>,
}

impl Artist<'_> {
    fn pictures(&self, finding: &Finding, shot: Shot) -> Result<Vec<Picture>> {
        let Self { rig, camera, .. } = self;
        let inputs = &finding.inputs;
        let posed = (!inputs.controls.is_empty() || !inputs.bones.is_empty()).then(|| camera.pose(inputs));
        let posed = posed.as_ref().unwrap_or(&camera.rest);
        let is_contact = CONTACTS.contains(&finding.rule);
        let shot = if is_contact { shot } else { camera.unblocked(posed, shot) };
        let plain = Overlay { is_bare: is_contact, ..Overlay::default() };
        let (ringed, at_rest) = (Overlay { has_ring: true, ..plain }, self.at_rest(posed, shot.at));

        let joint = rig.bones.iter().position(|bone| bone.name == finding.site).filter(|_| !is_contact);
        let mut pictures: Vec<(String, RgbImage)> = Vec::new();
        if posed.positions == camera.rest.positions {
            // By their roots, so that a stray few percent can be seen.
            let weights = joint
                .map(|joint| Vec::from_iter(rig.influences.iter().map(|own| own.weight_of(joint).max(0.0).sqrt())));
            let overlay = Overlay { heat: weights.as_deref(), joint, ..ringed };
            let caption = joint.map_or(
                if finding.pose.is_empty() { "At rest" } else { "In the pose, which moves nothing" }.into(),
                |_| format!("The joint {}, and its weights", finding.site),
            );
            pictures.push((caption, camera.near(posed, shot, overlay)));
            pictures.push(("Where it is".into(), camera.far(posed, shot, overlay)));
        } else {
            pictures.push(("In the pose".into(), camera.near(posed, shot, ringed)));
            pictures.push(("At rest".into(), camera.near(&camera.rest, Shot { at: at_rest, ..shot }, plain)));
            if finding.rule.ends_with("stretch") {
                let overlay = Overlay { heat: Some(&self.stretch(posed)), ..ringed };
                pictures.insert(1, ("The darker, the more stretched".into(), camera.near(posed, shot, overlay)));
            }
        }
        let ideal = ideal::part(rig, finding, [&camera.rest.positions, &posed.positions]);
        let is_hidden = || joint.is_none() && camera.is_hidden(posed, shot);
        let is_cut = pictures.len() < 3 && (is_contact || ideal.is_some() || is_hidden());
        if let Some(subject) = self.subject.as_ref().filter(|_| is_cut) {
            let (caption, shot) = match &ideal {
                Some(ideal) => ("Cut open where it is worst. Green is where it should be", ideal.shot),
                None => ("Cut open at the ring, seen from the side", shot),
            };
            let guides = Guides { lips: &lips(subject, at_rest), ideal: ideal.as_ref().map(|ideal| &ideal.part) };
            pictures.splice(1..1, camera.section(posed, shot, guides).map(|image| (caption.into(), image)));
        }
        pictures.into_iter().map(|(caption, image)| Ok(Picture { caption, jpeg: jpeg(&image)? })).collect()
    }

    /// For each vertex, how much its edges have grown, where 1 is to three times their length.
    fn stretch(&self, posed: &Posed) -> Vec<f32> {
        let mut growth = vec![0.0_f32; posed.positions.len()];
        for [a, b, c] in self.rig.model.triangles.iter().map(|corners| corners.map(|vertex| vertex as usize)) {
            for (from, to) in [(a, b), (b, c), (c, a)] {
                let [now, then] =
                    [posed, &self.camera.rest].map(|pose| pose.positions[from].distance(pose.positions[to]));
                let share = ((now / then.max(f32::MIN_POSITIVE) - 1.0) / 2.0).min(1.0);
                (growth[from], growth[to]) = (growth[from].max(share), growth[to].max(share));
            }
        }
        growth
    }

    /// Where the vertex nearest to a point came from.
    fn at_rest(&self, posed: &Posed, at: Vec3) -> Vec3 {
        let moves = posed.positions.iter().zip(&self.camera.rest.positions);
        let nearest = moves.min_by(|a, b| a.0.distance_squared(at).total_cmp(&b.0.distance_squared(at)));
        nearest.map_or(at, |(now, then)| at + *then - *now)
    }
}

/// For each vertex, above 0 on the upper lip or lid of the opening nearest to `at`, and below 0 on the lower.
fn lips(subject: &Subject, at: Vec3) -> Vec<f32> {
    /// In half-widths of the opening, along the skin.
    const REACH: f32 = 0.9;

    let openings = subject.lids.iter().chain([&subject.mouth]);
    let nearest = openings.min_by(|a, b| a.centre.distance(at).total_cmp(&b.centre.distance(at)));
    let Some(opening) = nearest.filter(|opening| !opening.is_sealed()) else { return Vec::new() };
    let side = |point: usize| {
        let is_lip = subject.head.roles[point] == Role::Skin && opening.distance[point] < REACH * opening.half_width;
        if is_lip { opening.side[point] } else { 0.0 }
    };
    subject.head.weld.point_of.iter().map(|&point| side(point as usize)).collect()
}

fn jpeg(image: &RgbImage) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let encoded = JpegEncoder::new_with_quality(&mut bytes, JPEG_QUALITY).encode_image(image);
    encoded.map(|()| bytes).map_err(|cause| Error::new(format!("cannot encode the picture: {cause}")))
}
