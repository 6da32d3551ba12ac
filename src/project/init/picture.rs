//! Hands what was found to the renderer.

use glam::Affine3A;
use image::RgbImage;

use crate::anatomy::{Features, is_basic_landmark};
use crate::build::Survey;
use crate::mesh::Model;
use crate::render::{Chart, Findings, Mark};
use crate::rig::{Caveat, Role};

/// `bare` is the model in its file's space, which is drawn if no face was found.
pub(super) fn draw(title: &str, bare: &Model, survey: Option<&Survey>, caveats: &[Caveat]) -> RgbImage {
    let title = title.into();
    let Some((survey, features)) = survey.and_then(|survey| Some((survey, survey.head.features.as_ref()?))) else {
        let notes = vec!["No face was found. Read each landmark's position off two of these views.".into()];
        return Chart { title, model: bare, to_file: Affine3A::IDENTITY, face: None, notes }.draw();
    };
    let (face, notes) = (Some(findings(survey, features)), caveats.iter().map(|c| c.message.clone()).collect());
    Chart { title, model: &survey.model, to_file: survey.from_file.inverse(), face, notes }.draw()
}

fn findings(survey: &Survey, features: &Features) -> Findings {
    let head = &survey.head;
    let is_unsure = |key: &str| head.doubts.iter().any(|doubt| covers(&doubt.about, key));
    let marks = head.landmarks.iter().map(|(name, &at)| Mark {
        name: name.clone(),
        at,
        is_basic: is_basic_landmark(name),
        is_unsure: is_unsure(name),
    });
    let edges = features.openings().map(|opening| (opening.edges(head.points()).0.map(Vec::from), opening.is_sealed()));
    Findings {
        roles: head.weld.scatter(&head.roles),
        unsure_roles: Role::ALL.into_iter().filter(|role| is_unsure(role.name())).collect(),
        origin: features.eyes[0].centre.midpoint(features.eyes[1].centre),
        spacing: head.spacing,
        marks: marks.collect(),
        edges: edges.into(),
    }
}

/// Whether what is said of `about` holds for a key: its own, one of its pair, or one of `eyes` or `teeth`.
pub(super) fn covers(about: &str, key: &str) -> bool {
    let stem = if about == "eyes" { "eye" } else { about };
    about == key || key.strip_prefix(stem).is_some_and(|end| ["_left", "_right", "_upper", "_lower"].contains(&end))
}
