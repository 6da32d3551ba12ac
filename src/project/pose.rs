//! `rigsmith pose`.

use std::path::Path;

use super::input::Job;
use super::{Input, Outcome, output};
use crate::diag::{Error, Result};
use crate::eval::{Evaluator, Inputs, Posed, Skinning};
use crate::rig::{Rig, Shading, View};
use crate::{export, render};

/// Large enough to judge a crease or the seal of a lid.
const PORTRAIT_PIXELS: u32 = 768;

/// The pose that [`pose`] writes, and how it is drawn. Start from the default, which is rest, and set fields.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PoseOptions {
    /// A named pose to start from.
    pub pose: Option<String>,
    /// Control values to set on top of it, in order.
    pub controls: Vec<(String, f32)>,
    /// The gaze as yaw and pitch: see [`Evaluator::look`].
    pub look: Option<[f32; 2]>,
    /// The gaze as a point, in place of `look`: see [`Evaluator::look_at`].
    pub look_at: Option<[f32; 3]>,
    /// How bones are blended.
    pub skinning: Skinning,
    /// For a picture: the views, from left to right. By default the front.
    pub views: Vec<View>,
    /// For a picture: the shading, by default the model's materials.
    pub shading: Option<Shading>,
    /// For a picture: the width of each view in pixels, by default 768.
    pub size: Option<u32>,
}

/// Writes one pose to `out`: a static `.glb`, an `.obj` in the source file's vertex order, or a `.png`.
///
/// An OBJ's materials and textures are written beside it.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let out = folder.path();
/// let mut options = rigsmith::PoseOptions::default();
/// options.pose = Some("happy".into());
/// let posed = rigsmith::pose(&"rigs/ada.toml".into(), out.join("happy.obj"), &options)?;
/// assert_eq!(posed.written, [out.join("happy.obj"), out.join("happy.mtl")]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// If the input or an option is wrong, or an output cannot be written or would replace an input.
pub fn pose(input: &Input, out: impl AsRef<Path>, options: &PoseOptions) -> Result<Outcome> {
    let out = out.as_ref();
    let kind = output::extension(out, &["glb", "obj", "png"])?;
    if kind != "png" && (!options.views.is_empty() || options.shading.is_some() || options.size.is_some()) {
        return Err(output::cannot_write(out, "a view, a shading or a size is only for a `.png`").into());
    }
    let job = Job::load(std::slice::from_ref(input))?;
    let rig = &job.rigs[0];
    let inputs = inputs(rig, options)?;
    let model = || Posed::new(rig, &inputs).to_model(rig);
    let files = match kind {
        "glb" => vec![(out.to_owned(), export::static_glb(&model())?)],
        "obj" => export::obj_files(&model(), out),
        _ => {
            let (shading, size) =
                (options.shading.unwrap_or(Shading::Material), options.size.unwrap_or(PORTRAIT_PIXELS));
            vec![(out.to_owned(), output::png(&render::portrait(rig, &inputs, &options.views, shading, size)?)?)]
        }
    };
    job.finish((), files)
}

fn inputs(rig: &Rig, options: &PoseOptions) -> Result<Inputs> {
    let mut face = Evaluator::new(rig);
    face.set_skinning(options.skinning);
    let mut results = Vec::new();
    results.extend(options.pose.as_ref().map(|name| face.set_pose(name)));
    results.extend(options.controls.iter().map(|(name, value)| face.set(name, *value)));
    results.extend(options.look.map(|[yaw, pitch]| face.look(yaw, pitch)));
    results.extend(options.look_at.map(|point| face.look_at(point)));
    Error::gather(results)?;
    Ok(face.inputs().clone())
}
