//! Keyed poses, sampled.

use super::{Frames, even_times, room_on};
use crate::diag::{Diagnostic, Error, Result};
use crate::eval::Inputs;
use crate::numeric::smoothstep;
use crate::rig::{Gaze, Rig};
use crate::spec::{Ease, KeySpec, PoseSpec};

/// How long a step takes, in seconds: less than any frame.
const STEP_SECONDS: f32 = 0.001;

/// `keys` is not empty, and its times increase. There is a frame on each.
pub(super) fn frames(keys: &[KeySpec], fps: f32, rig: &Rig) -> Result<Frames> {
    let end = &keys[keys.len() - 1].at;
    let even = even_times(end.value.into(), fps).and_then(|even| room_on(rig, even.len() + keys.len()).map(|()| even));
    let even = even.map_err(|cause| Diagnostic::error(cause).at(&end.span))?;
    let poses = Error::gather(keys.iter().map(|key| inputs(&key.pose, rig)))?;
    let steps = keys.iter().filter(|key| key.ease == Ease::Step).map(|key| (key.at.value - STEP_SECONDS).max(0.0));
    let mut seconds: Vec<f32> = keys.iter().map(|key| key.at.value).chain(steps).collect();
    seconds.extend(even.into_iter().map(|seconds| seconds as f32));
    seconds.sort_by(f32::total_cmp);
    seconds.dedup();

    let at = |&time: &f32| {
        let next = keys.partition_point(|key| key.at.value <= time);
        let last = next.saturating_sub(1);
        let Some(key) = keys.get(next).filter(|_| next > 0) else { return poses[last].clone() };
        let share = (time - keys[last].at.value) / (key.at.value - keys[last].at.value);
        let share = match key.ease {
            Ease::Smooth => smoothstep(0.0, 1.0, share),
            Ease::Linear => share,
            Ease::Step => 0.0,
        };
        poses[last].towards(rig, &poses[next], share)
    };
    Ok(Frames { inputs: seconds.iter().map(at).collect(), seconds })
}

fn inputs(pose: &PoseSpec, rig: &Rig) -> Result<Inputs> {
    let logic = &rig.logic;
    let like = pose.like.as_ref().map(|name| Inputs::named(logic, name).map_err(|unknown| unknown.at(&name.span)));
    let mut inputs = like.transpose()?.unwrap_or_else(|| Inputs::rest(logic));
    let mut mistakes = Vec::new();
    for (name, value) in &pose.controls {
        mistakes.extend(inputs.set(logic, name, value.value).err().map(|mistake| mistake.at(&name.span)));
    }
    match (&pose.gaze, &rig.face) {
        (Some(gaze), None) => mistakes.push(Diagnostic::error("this rig has no eyes to aim").at(&gaze.span)),
        (Some(gaze), Some(face)) => {
            inputs.gaze = Some(match gaze.value {
                Gaze::At(spacings) => Gaze::At(face.origin() + spacings * face.eye_spacing()),
                angles => angles,
            });
        }
        (None, _) => {}
    }
    Error::from_all(mistakes).map(|()| inputs)
}
