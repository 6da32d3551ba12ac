//! Checks `[poses]`, `[sheets]` and `[check]` against the controls, shapes and bones.

use super::order::dependency_order;
use super::{Plan, needs_face};
use crate::build::tweaks::skin_joint;
use crate::eval::REST;
use crate::rig::{Logic, Pose, RuleSettings, Sheet, Sweep, Tiles, folded};
use crate::spec::{BoneSpec, Name, Placed, PoseSpec, Side, SweepSpec, TilesSpec};

/// Controls of these names, with a side, must shut the eyes unless the rig names another.
const BLINKS: [&str; 2] = ["blink", "eyeBlink"];

impl<'a> Plan<'a> {
    pub(super) fn plan_poses(&mut self) {
        let poses = &self.spec.poses;
        let names: Vec<&str> = poses.iter().map(|(name, _)| name.as_str()).collect();
        let like =
            |pose: &'a PoseSpec| pose.like.as_ref().and_then(|l| Some((names.iter().position(|n| *n == **l)?, l)));
        let needs: Vec<Vec<_>> = poses.iter().map(|(_, pose)| like(pose).into_iter().collect()).collect();
        self.logic.poses = names.iter().map(|&name| (name.into(), Pose::default())).collect();
        for index in dependency_order("poses", &names, &needs, &mut self.mistakes) {
            self.logic.poses[index] = self.pose(&poses[index].1);
        }
    }

    pub(super) fn pose(&mut self, spec: &PoseSpec) -> Pose {
        let like = spec.like.as_ref().and_then(|name| {
            self.known("pose", name, &self.pose_names());
            self.logic.poses.get(name.as_str()).cloned()
        });
        let mut pose = like.unwrap_or_default();
        for (name, value) in &spec.controls {
            self.check_value(name, value);
            // A later setting wins over an earlier one of its group, so it must come later.
            pose.controls.shift_remove(name.as_str());
            pose.controls.insert(name.value.clone(), value.value);
        }
        if let Some(gaze) = &spec.gaze {
            self.mistakes.extend((!self.has_face).then(|| needs_face("a gaze").at(&gaze.span)));
            pose.gaze = Some(gaze.value);
        }
        pose
    }

    /// With the one that every rig has.
    fn pose_names(&self) -> Vec<String> {
        self.logic.poses.keys().cloned().chain([REST.into()]).collect()
    }

    fn check_value(&mut self, control: &Name, value: &Placed<f32>) {
        if !self.controls_named(control).is_empty() {
            self.ok(self
                .logic
                .controls_taking(control, value.value)
                .map(drop)
                .map_err(|mistake| mistake.at(&value.span)));
        }
    }

    pub(super) fn plan_sheets(&mut self) {
        for sheet in &self.spec.sheets {
            let poses: Vec<String> = self.logic.poses.keys().cloned().collect();
            let tiles = match &sheet.tiles {
                TilesSpec::Poses(names) => Tiles::Poses(names.iter().map(|n| self.known("pose", n, &poses)).collect()),
                TilesSpec::Shapes(names) => {
                    Tiles::Shapes(names.iter().flat_map(|name| self.pieces_named(name)).collect())
                }
                TilesSpec::Travel(names) => {
                    Tiles::Travel(names.iter().flat_map(|name| self.pieces_named(name)).collect())
                }
                TilesSpec::Weights(names) => {
                    Tiles::Weights(names.iter().flat_map(|name| self.bones_named(name)).collect())
                }
                TilesSpec::Controls(names) => {
                    names.iter().for_each(|name| drop(self.controls_named(name)));
                    Tiles::Controls(names.iter().map(Name::to_string).collect())
                }
                TilesSpec::Grid { rows, columns, on } => {
                    Tiles::Grid { rows: self.sweep(rows), columns: self.sweep(columns), on: self.pose(on) }
                }
                TilesSpec::Between { ends, steps } => {
                    let [from, to] = ends.each_ref().map(|end| self.known("pose", end, &self.pose_names()));
                    Tiles::Between { from, to, steps: *steps }
                }
            };
            self.logic
                .sheets
                .insert(sheet.name.to_string(), Sheet { tiles, views: sheet.views.clone(), shading: sheet.shading });
        }
    }

    fn sweep(&mut self, spec: &SweepSpec) -> Sweep {
        spec.values.iter().for_each(|value| self.check_value(&spec.control, value));
        Sweep { control: spec.control.to_string(), values: spec.values.iter().map(|value| value.value).collect() }
    }

    /// The pieces of a shape or a corrective, or the one piece of that name.
    fn pieces_named(&mut self, name: &Name) -> Vec<String> {
        let shown = self.shape_names();
        let of_shape = self.channels_of(name).into_iter().map(|channel| self.channels[channel].name.clone());
        let correctives = self.correctives.iter().filter(|plan| *self.spec.correctives[plan.corrective].name == **name);
        let of_corrective = correctives.flat_map(|plan| &plan.keys).flat_map(|key| &key.pieces).map(|p| p.0.clone());
        let pieces: Vec<String> = of_shape.chain(of_corrective).filter(|piece| shown.contains(piece)).collect();
        if pieces.is_empty() { vec![self.known("shape", name, &shown)] } else { pieces }
    }

    /// The bones that carry the weights of a bone, or of a pair.
    fn bones_named(&mut self, name: &Name) -> Vec<String> {
        let is_named = |bone: &&BoneSpec| *bone.name == **name || self.instances(bone).contains(name);
        let Some(bone) = self.spec.bones.custom.iter().find(is_named) else {
            return vec![self.known("bone", name, &self.bone_names())];
        };
        let instances = self.instances(bone).into_iter().filter(|one| *bone.name == **name || *one == **name);
        instances.map(|one| if bone.ride { skin_joint(&one) } else { one }).collect()
    }

    pub(super) fn plan_check(&mut self) {
        let spec = &self.spec.check;
        let sided = |logic: &Logic, name: &str| {
            let named = |name: String| logic.controls.iter().position(|control| folded(&control.name) == folded(&name));
            Side::BOTH.map(|side| named(format!("{name}{}", side.suffix())).or_else(|| named(name.into())))
        };
        self.logic.check.blink = match &spec.blink {
            Some(Some(name)) => {
                let controls = self.controls_named(name);
                Side::BOTH
                    .map(|side| controls.iter().copied().find(|&c| self.control_sides[c].is_none_or(|own| own == side)))
            }
            Some(None) => [None; 2],
            None => {
                BLINKS.iter().map(|name| sided(&self.logic, name)).find(|found| *found != [None; 2]).unwrap_or_default()
            }
        };
        let logic = &self.logic;
        let controls = logic.controls.iter().map(|control| &control.name).chain(logic.groups.keys());
        let mut names: Vec<String> = controls.chain(logic.poses.keys()).cloned().chain(self.shape_names()).collect();
        names.extend(self.bone_names());
        for waiver in &spec.allow {
            // A split shape is waived by any of its pieces, which the check finds by the start of their names.
            names.extend(waiver.with.iter().filter(|name| !self.channels_of(name).is_empty()).map(Name::to_string));
            if waiver.optional && !waiver.with.iter().all(|name| names.contains(name)) {
                continue;
            }
            waiver.with.iter().for_each(|name| drop(self.known("control, shape or pose", name, &names)));
            self.logic.check.allow.push(waiver.waiver());
        }
        let settings = spec.rules.iter().map(|rule| (rule.name.to_string(), rule.over(RuleSettings::default())));
        self.logic.check.rules = settings.collect();
    }
}
