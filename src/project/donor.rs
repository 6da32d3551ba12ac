//! Reads the donor that a rig takes shapes from.

use std::path::{Path, PathBuf};

use super::load::{has_extension, read_sculpts};
use crate::build::{self, Donor, FACE, Plan};
use crate::diag::{Diagnostic, Result};
use crate::import;
use crate::spec::Spec;

/// A rig with its donor's shapes laid in.
pub(super) struct Adoption {
    pub spec: Spec,
    pub donor: Donor,
    /// What came from where.
    pub note: Diagnostic,
}

/// `None` if the rig names no donor, and none is `given` in its place.
pub(super) fn adopt(spec: &Spec, given: Option<&Path>, allowed: &[PathBuf]) -> Result<Option<Adoption>> {
    let (donor, files) = match (given, &spec.donor) {
        (Some(path), _) => read(path, allowed)?,
        (None, Some(path)) => read(path, allowed).map_err(|error| error.or_at(&path.span))?,
        (None, None) => return Ok(None),
    };
    let (mut spec, note) = donor.adopt(spec)?;
    spec.files.extend(files);
    Ok(Some(Adoption { spec, donor, note }))
}

/// A model, or a rig that says where things are on one; and every file that was read.
fn read(path: &Path, allowed: &[PathBuf]) -> Result<(Donor, Vec<PathBuf>)> {
    let is_rig = has_extension(path, "toml");
    let written = if is_rig { Spec::from_file(path, &[])? } else { Spec::default() };
    let spec = written.with_donor_layer(FACE.into())?;
    let mut model = match (&spec.mesh.file, is_rig) {
        (_, false) => import::read(path, allowed)?,
        (Some(file), true) => import::read(file, allowed).map_err(|error| error.or_at(&file.span))?,
        (None, true) => {
            let error = Diagnostic::error(format!("the donor `{}` names no mesh", path.display()));
            return Err(error.help("write `file = \"head.glb\"` under [mesh] there").into());
        }
    };
    let plan = Plan::new(&spec)?;
    let mut files = [spec.files.clone(), std::mem::take(&mut model.files), vec![path.into()]].concat();
    let label = path.display().to_string();
    let mut built = None;
    if model.rig.targets.is_empty() && !spec.shapes.is_empty() {
        let (sculpts, sculpt_files) = read_sculpts(&spec, allowed)?;
        files.extend(sculpt_files);
        built = Some(build::compile(&plan, &model.rig, &sculpts, None, &mut Vec::new())?.0);
    }
    Ok((Donor::new(&label, &plan, &model.rig, built.as_ref())?, files))
}
