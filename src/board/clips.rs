//! What the page can play: a take on the controls, and the model's own clips on its bones and targets.

use serde_json::{Value, json};

use super::packed;
use crate::eval::{Inputs, State};
use crate::export::tidy_json;
use crate::import::{Clip, Performance};
use crate::rig::{Rig, Stored};
use crate::take::Frames;

pub(super) fn of_take(name: &str, frames: &Frames) -> Value {
    let controls: Vec<f32> = frames.inputs.iter().flat_map(|inputs| inputs.controls.iter().copied()).collect();
    let gazes: Vec<_> = frames.inputs.iter().map(|inputs| inputs.gaze).collect();
    let gazes = gazes.iter().any(Option::is_some).then(|| tidy_json(&gazes));
    json!({ "name": name, "seconds": packed(&frames.seconds), "controls": packed(&controls), "gazes": gazes })
}

/// All but those of the controls, which the board has as handles.
pub(super) fn of_document(rig: &Rig) -> Result<Vec<Value>, String> {
    let carried = &rig.model.carried;
    let Some(kept) = carried.kept.as_deref().or(carried.written.document.as_deref()) else { return Ok(Vec::new()) };
    if kept.bones.len() != rig.bones.len()
        || kept.instances.iter().flat_map(|own| &own.targets).any(|own| own.0 >= rig.targets.len())
    {
        return Err("they are for the profile that it was built in".into());
    }
    let (clips, performances) = (Clip::all(kept)?, Performance::all(kept, |_| true)?);
    let rest = State::new(rig, &Inputs::rest(&rig.logic));
    let sampled = |(index, entry): (usize, &Value)| {
        let (clip, performance) =
            (clips.iter().find(|own| own.index == index), performances.iter().find(|own| own.clip == index));
        let mut seconds = [clip.map(Clip::keys), performance.map(Performance::keys)]
            .into_iter()
            .flatten()
            .flatten()
            .collect::<Vec<_>>();
        seconds.sort_by(f32::total_cmp);
        seconds.dedup();
        let state = |&time: &f32| {
            let (mut bones, mut weights) = (rest.bones.clone(), rest.weights.clone());
            clip.inspect(|clip| clip.play(time, &mut bones));
            performance.into_iter().flat_map(|own| own.at(time)).for_each(|(target, weight)| weights[target] = weight);
            (bones, weights)
        };
        let states: Vec<_> = seconds.iter().map(state).collect();
        let bones: Vec<usize> =
            (0..rest.bones.len()).filter(|&b| states.iter().any(|own| own.0[b] != rest.bones[b])).collect();
        let targets: Vec<usize> =
            (0..rest.weights.len()).filter(|&t| states.iter().any(|own| own.1[t] != rest.weights[t])).collect();
        let mut numbers: Vec<f32> = Vec::new();
        for (transforms, weights) in &states {
            for own in bones.iter().map(|&bone| transforms[bone]) {
                numbers.extend(
                    own.translation.to_array().into_iter().chain(own.rotation.to_array()).chain(own.scale.to_array()),
                );
            }
            numbers.extend(targets.iter().map(|&target| weights[target]));
        }
        let name = entry["name"].as_str().filter(|name| !name.is_empty()).map_or(format!("clip_{index}"), String::from);
        (!seconds.is_empty())
            .then(|| json!({ "name": name, "seconds": packed(&seconds), "bones": bones, "targets": targets, "numbers": packed(&numbers) }))
    };
    let own = kept.list("animations").iter().enumerate().filter(|(_, entry)| entry["extras"][Stored::KEY].is_null());
    Ok(own.filter_map(sampled).collect())
}
