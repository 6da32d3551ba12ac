//! The public face of evaluation, and what a caller needs to know of a rig to use it.

use std::fmt;
use std::ops::RangeInclusive;

use glam::{Quat, Vec3};

use super::{Inputs, Posed, Skinning};
use crate::diag::{Diagnostic, Error, Result};
use crate::rig::{Gaze, Rig, Transform};

impl Rig {
    /// Each control's name and travel. All rest at 0.
    pub fn controls(&self) -> impl ExactSizeIterator<Item = (&str, RangeInclusive<f32>)> {
        self.logic.controls.iter().map(|control| (control.name.as_str(), control.min..=control.max))
    }

    /// The names of the poses.
    pub fn poses(&self) -> impl ExactSizeIterator<Item = &str> {
        self.logic.poses.keys().map(String::as_str)
    }

    /// The names of the bones, in the order of a built GLB's joints. Parents come before their children.
    ///
    /// For a character that had a skeleton, they are its joints and the face's, with their ancestors: match them by name.
    pub fn bones(&self) -> impl ExactSizeIterator<Item = &str> {
        self.bones.iter().map(|bone| bone.name.as_str())
    }

    /// The names of the morph targets, in the order of a built GLB's. A character's own come first, and each of its
    /// meshes has only some: match them by name.
    pub fn targets(&self) -> impl ExactSizeIterator<Item = &str> {
        self.targets.iter().map(|target| target.name.as_str())
    }

    /// Indices into [`Frame::positions`], wound as the model has them: counter-clockwise from the front.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.model.triangles
    }
}

impl fmt::Debug for Rig {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Rig")
            .field("vertices", &self.model.positions.len())
            .field("bones", &self.bones.len())
            .field("targets", &self.targets.len())
            .field("controls", &self.logic.controls.len())
            .finish_non_exhaustive()
    }
}

/// Where a bone is relative to its parent, as in a glTF node.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BoneTransform {
    /// In the parent's units.
    pub translation: [f32; 3],
    /// A unit quaternion, as x, y, z, w.
    pub rotation: [f32; 4],
    /// Along the bone's own axes.
    pub scale: [f32; 3],
}

/// Poses a [`Rig`]: limits, then drivers, then morph targets, then skinning.
///
/// It starts at rest, remembers what it is told, and allocates nothing after its first [`Evaluator::evaluate`]. A call that fails changes nothing.
///
/// ```
/// use rigsmith::{Evaluator, Rig};
///
/// let rig = Rig::load("rigs/ada.toml")?;
/// let mut face = Evaluator::new(&rig);
/// face.set_pose("happy")?;
/// face.look_at([0.3, 0.0, 1.0])?;
/// let frame = face.evaluate();
/// assert_eq!(frame.positions().len(), frame.normals().len());
/// assert_eq!(frame.target_weights().len(), rig.targets().len());
/// # Ok::<(), rigsmith::Error>(())
/// ```
#[derive(Clone)]
pub struct Evaluator<'a> {
    rig: &'a Rig,
    inputs: Inputs,
    posed: Posed,
}

/// One pose of a rig, borrowed from the [`Evaluator`] that made it.
#[derive(Clone, Copy)]
pub struct Frame<'a> {
    posed: &'a Posed,
}

impl<'a> Evaluator<'a> {
    /// An evaluator with every control at rest.
    pub fn new(rig: &'a Rig) -> Self {
        Self { rig, inputs: Inputs::rest(&rig.logic), posed: Posed::default() }
    }

    /// Sets a control, or each of a group such as both sides of a split. A box's axes are `name.x` and `name.y`.
    ///
    /// A name that the rig does not have may be another spelling of one, as `eyeBlink_L` is of `eyeBlinkLeft`. Only the
    /// rig's own spelling is set without an allocation.
    ///
    /// # Errors
    /// If there is no such control, or `value` is outside its travel.
    pub fn set(&mut self, control: &str, value: f32) -> Result<()> {
        Ok(self.inputs.set(&self.rig.logic, control, value)?)
    }

    /// Sets every control and the gaze as a named pose has them. Every rig has the pose `rest`.
    ///
    /// # Errors
    /// If there is no such pose.
    pub fn set_pose(&mut self, name: &str) -> Result<()> {
        let pose = self.rig.logic.poses.get(name);
        if pose.is_none() && name != super::REST {
            Inputs::named(&self.rig.logic, name)?;
        }
        self.inputs.controls.fill(0.0);
        self.inputs.gaze = None;
        // A rig's own poses were checked when it was loaded, so this cannot fail halfway.
        Ok(pose.map_or(Ok(()), |pose| self.inputs.apply(&self.rig.logic, pose))?)
    }

    /// Turns both eyes `yaw` degrees to the character's left and `pitch` degrees up, as far as they go.
    /// This replaces what the controls do to the eyes, and the lids follow it.
    ///
    /// # Errors
    /// If the rig has no eyes, or an angle is not finite.
    pub fn look(&mut self, yaw: f32, pitch: f32) -> Result<()> {
        self.set_gaze(Gaze::Angles { yaw, pitch }, &[yaw, pitch])
    }

    /// Aims each eye at a point in the model's space, as [`Evaluator::look`] turns them.
    ///
    /// # Errors
    /// If the rig has no eyes, or the point is not finite.
    pub fn look_at(&mut self, point: [f32; 3]) -> Result<()> {
        let in_head_space = self.rig.logic.space.map_or(point.into(), |space| space.transform_point3(point.into()));
        self.set_gaze(Gaze::At(in_head_space), &point)
    }

    fn set_gaze(&mut self, gaze: Gaze, numbers: &[f32]) -> Result<()> {
        if self.rig.face.is_none() {
            let error = Diagnostic::error("this rig has no eyes to aim");
            return Err(error.help("only a face that rigsmith rigged has them: give a rig file or a preset").into());
        }
        if !numbers.iter().all(|number| number.is_finite()) {
            return Err(Error::new(format!("the gaze {numbers:?} is not finite")));
        }
        self.inputs.gaze = Some(gaze);
        Ok(())
    }

    /// Poses a bone directly, in place of what the controls do to it. Correctives that read the bone still fire.
    ///
    /// # Errors
    /// If there is no such bone, a number is not finite, or the rotation is zero.
    pub fn set_bone(&mut self, name: &str, transform: BoneTransform) -> Result<()> {
        let bone = self.rig.bones().position(|bone| bone == name);
        let bone = bone.ok_or_else(|| Diagnostic::unknown("bone", name, self.rig.bones()))?;
        let (translation, scale) = (Vec3::from(transform.translation), Vec3::from(transform.scale));
        let rotation = Quat::from_array(transform.rotation);
        if !(translation.is_finite() && scale.is_finite() && rotation.length().is_normal()) {
            return Err(Error::new(format!("the transform for `{name}` is not finite, or its rotation is zero")));
        }
        self.inputs.bones.retain(|&(other, _)| other != bone);
        self.inputs.bones.push((bone, Transform { translation, rotation: rotation.normalize(), scale }));
        Ok(())
    }

    /// Chooses how bones are blended. It starts as [`Skinning::Linear`], which is what engines do with a glTF.
    pub fn set_skinning(&mut self, skinning: Skinning) {
        self.inputs.skinning = skinning;
    }

    /// Puts the controls, the gaze and the bones back at rest.
    pub fn reset(&mut self) {
        self.inputs.controls.fill(0.0);
        self.inputs.gaze = None;
        self.inputs.bones.clear();
    }

    /// Computes the pose that has been set.
    pub fn evaluate(&mut self) -> Frame<'_> {
        self.posed.deform(self.rig, &self.rig.blocks, &self.inputs);
        if let Some(to_scene) = self.rig.logic.to_scene() {
            self.posed.positions.iter_mut().for_each(|at| *at = to_scene.transform_point3(*at));
            self.posed.normals.iter_mut().for_each(|normal| *normal = to_scene.transform_vector3(*normal).normalize());
        }
        Frame { posed: &self.posed }
    }

    /// As [`Frame::positions`] of [`Evaluator::evaluate`], without the work on the normals.
    pub fn positions(&mut self) -> &[[f32; 3]] {
        self.posed.deform_positions(self.rig, &self.rig.blocks, &self.inputs);
        if let Some(to_scene) = self.rig.logic.to_scene() {
            self.posed.positions.iter_mut().for_each(|at| *at = to_scene.transform_point3(*at));
        }
        bytemuck::cast_slice(&self.posed.positions)
    }

    pub(crate) fn inputs(&self) -> &Inputs {
        &self.inputs
    }
}

impl<'a> Frame<'a> {
    /// Each vertex, in the order of a built GLB's primitives. In that file's space: metres, unless it is a
    /// character's own file in another unit.
    pub fn positions(&self) -> &'a [[f32; 3]] {
        bytemuck::cast_slice(&self.posed.positions)
    }

    /// Each vertex's unit normal.
    pub fn normals(&self) -> &'a [[f32; 3]] {
        bytemuck::cast_slice(&self.posed.normals)
    }

    /// The weight of each of [`Rig::targets`].
    pub fn target_weights(&self) -> &'a [f32] {
        &self.posed.state.weights
    }

    /// The transform of each of [`Rig::bones`]. With [`Frame::target_weights`], it poses a built GLB in any engine.
    pub fn bone_transforms(&self) -> impl ExactSizeIterator<Item = BoneTransform> + use<'a> {
        self.posed.state.bones.iter().map(|bone| BoneTransform {
            translation: bone.translation.into(),
            rotation: bone.rotation.into(),
            scale: bone.scale.into(),
        })
    }
}

impl fmt::Debug for Evaluator<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Evaluator").field("rig", self.rig).field("inputs", &self.inputs).finish_non_exhaustive()
    }
}

impl fmt::Debug for Frame<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Frame").field("state", &self.posed.state).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;
    use crate::export::fixture;

    fn weight(face: &mut Evaluator, target: &str) -> f32 {
        let index = face.rig.targets().position(|name| name == target).unwrap();
        face.evaluate().target_weights()[index]
    }

    fn left_eye_direction(face: &mut Evaluator) -> Vec3 {
        Quat::from_array(face.evaluate().bone_transforms().nth(2).unwrap().rotation) * Vec3::Z
    }

    #[test]
    fn a_pose_replaces_what_was_set_and_reset_returns_to_rest() {
        let rig = fixture::rig();
        let mut face = Evaluator::new(&rig);
        let rest = face.evaluate().positions().to_vec();
        face.set("mouth", 1.0).unwrap();
        assert_eq!(weight(&mut face, "close"), 1.0);
        face.set_pose("glad").unwrap();
        assert_eq!([weight(&mut face, "close"), weight(&mut face, "smile")], [0.0, 1.0]);
        face.reset();
        assert_eq!(face.evaluate().positions(), rest);
    }

    #[test]
    fn a_bone_set_directly_fires_its_corrective() {
        let rig = fixture::rig();
        let mut face = Evaluator::new(&rig);
        let jaw = face.evaluate().bone_transforms().nth(1).unwrap();
        for (degrees, wide) in [(25.0_f32, 1.0), (5.0, 0.0)] {
            let rotation = Quat::from_rotation_x(degrees.to_radians()).into();
            face.set_bone("jaw", BoneTransform { rotation, ..jaw }).unwrap();
            assert_abs_diff_eq!(weight(&mut face, "wide"), wide, epsilon = 1e-5);
        }
    }

    #[test]
    fn the_eyes_take_angles_or_a_point() {
        let rig = fixture::rig();
        let mut face = Evaluator::new(&rig);
        face.look(30.0, 0.0).unwrap();
        assert_abs_diff_eq!(left_eye_direction(&mut face).x, 0.5, epsilon = 1e-6);
        face.look_at([0.03, 0.33, 1.06]).unwrap();
        assert_abs_diff_eq!(left_eye_direction(&mut face), Vec3::new(0.0, 0.28, 0.96), epsilon = 1e-6);
    }

    #[test]
    fn a_wrong_call_is_an_error_and_changes_nothing() {
        let rig = fixture::rig();
        let mut face = Evaluator::new(&rig);
        face.set_pose("glad").unwrap();
        let before = face.inputs().clone();
        let no_turn = BoneTransform { translation: [0.0; 3], rotation: [0.0; 4], scale: [1.0; 3] };
        let errors = [
            (face.set("opne", 1.0), "did you mean `open`"),
            (face.set("open", -0.5), "from 0 to 1"),
            (face.set("open", f32::NAN), "NaN"),
            (face.set_pose("glade"), "did you mean `glad`"),
            (face.look(f32::INFINITY, 0.0), "not finite"),
            (face.set_bone("jaws", no_turn), "did you mean `jaw`"),
            (face.set_bone("jaw", no_turn), "rotation is zero"),
        ];
        for (result, cause) in errors {
            assert!(result.unwrap_err().to_string().contains(cause), "{cause}");
        }
        assert_eq!(*face.inputs(), before);
    }
}
