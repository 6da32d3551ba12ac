//! What a command works on, and the loading of it.

use std::path::{Path, PathBuf};

use super::load::{Loaded, load, named_files};
use super::{Cast, CastOutcome, Outcome, output};
use crate::diag::{Diagnostic, Result};
use crate::import::unique_name;
use crate::rig::{Budget, Profile, Rig};
use crate::spec::{Collisions, pinned_preset};
use crate::take::{Frames, Take};

/// A rig `.toml`, a GLB that rigsmith built, or any other model file, with the settings to load it with.
///
/// A path or a string converts into an `Input` with no settings.
///
/// ```
/// let input = rigsmith::Input::new("rigs/ada.toml").mesh("rigs/bruno.glb");
/// assert_eq!(input.path().to_str(), Some("rigs/ada.toml"));
/// ```
#[derive(Clone, Debug)]
pub struct Input {
    path: PathBuf,
    pub(super) presets: Vec<String>,
    pub(super) mesh: Option<PathBuf>,
    pub(super) profile: Option<Profile>,
    pub(super) donor: Option<PathBuf>,
    pub(super) collisions: Option<Collisions>,
    pub(super) budget: Budget,
    /// Whether a model's shapes are to give up their jaw and eyes.
    pub(super) decomposes: bool,
    pub(super) morph_normals: Option<bool>,
    /// Whether it is to gain a VRM's expressions.
    pub(super) is_for_vrm: bool,
    pub(super) is_compressed: bool,
    /// The folders, beside its own, in which a model may name files.
    pub(super) allowed: Vec<PathBuf>,
}

impl Input {
    /// The file at `path`, as it is.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        let (presets, mesh, profile, donor, collisions, budget, morph_normals) = Default::default();
        let [decomposes, is_for_vrm, is_compressed] = [false; 3];
        Self {
            path: path.into(),
            presets,
            mesh,
            profile,
            donor,
            collisions,
            budget,
            decomposes,
            morph_normals,
            is_for_vrm,
            is_compressed,
            allowed: Vec::new(),
        }
    }

    /// Adds a preset, by name or path. Later ones override earlier ones.
    #[must_use]
    pub fn preset(mut self, preset: impl Into<String>) -> Self {
        self.presets.push(preset.into());
        self
    }

    /// Rigs the model at `path` in place of the one that the rig names.
    #[must_use]
    pub fn mesh(mut self, path: impl Into<PathBuf>) -> Self {
        self.mesh = Some(path.into());
        self
    }

    /// Takes shapes from another character, in place of the donor that the rig names: a model with morph targets, or a
    /// rig `.toml` that says where things are on one.
    #[must_use]
    pub fn donor(mut self, path: impl Into<PathBuf>) -> Self {
        self.donor = Some(path.into());
        self
    }

    /// Chooses the profile, in place of the rig's default.
    #[must_use]
    pub fn profile(mut self, profile: Profile) -> Self {
        self.profile = Some(profile);
        self
    }

    /// Allows the `bones` profile this many joints, from 4 to 256, with the head, the jaw and the eyes. The default is 40.
    /// It chooses that profile, unless another is chosen, which is an error.
    #[must_use]
    pub fn bones(mut self, most: usize) -> Self {
        self.budget.bones = Some(most);
        self
    }

    /// As [`Input::bones`], for the morph targets that it may keep. The default is none.
    #[must_use]
    pub fn morphs(mut self, most: usize) -> Self {
        self.budget.morphs = Some(most);
        self
    }

    /// Says what to do where the character has a name that the rig has too, in place of what the rig says.
    #[must_use]
    pub fn collisions(mut self, collisions: Collisions) -> Self {
        self.collisions = Some(collisions);
        self
    }

    /// Says whether morph targets turn normals, in place of what the rig says. A toon face's are set by hand, and look
    /// best left alone.
    #[must_use]
    pub fn morph_normals(mut self, are_kept: bool) -> Self {
        self.morph_normals = Some(are_kept);
        self
    }

    /// Gives a VRM its expressions, as building it to a `.vrm` does. In a folder it is then written as one.
    ///
    /// It chooses the `morphs` profile, unless another is chosen, which is an error.
    #[must_use]
    pub fn vrm(self) -> Self {
        let flat = (self.budget == Budget::default()).then_some(Profile::Morphs);
        Self { is_for_vrm: true, profile: self.profile.or(flat), ..self }
    }

    /// Has [`build`](fn@crate::build) compress its GLB with `EXT_meshopt_compression`, which a reader must then support.
    /// Sparse morph deltas are rounded, to within a 4,096th of their target's longest on each axis.
    #[must_use]
    pub fn meshopt(self) -> Self {
        Self { is_compressed: true, ..self }
    }

    /// Lets a model name buffers, materials and textures in this folder too. By default it reaches only its own.
    #[must_use]
    pub fn allow_folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.allowed.push(folder.into());
        self
    }

    /// Whether it is the file as it is.
    pub(super) fn is_plain(&self) -> bool {
        self.arguments(|_| String::new()).len() == 1 && !self.is_for_vrm
    }

    /// The file that this names.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Reads the input, and compiles it if it is a rig text or has a preset.
    ///
    /// # Errors
    /// With every mistake that was found in the rig text, or the reason why a file cannot be read.
    pub fn load(&self) -> Result<Outcome<Rig>> {
        let loaded = self.read()?;
        Ok(Outcome { value: loaded.rig, written: Vec::new(), warnings: loaded.warnings })
    }

    pub(super) fn read(&self) -> Result<Loaded> {
        load(self)
    }

    /// The files that it names, as far as they can be known of one that does not load.
    pub(super) fn named_files(&self) -> impl Iterator<Item = PathBuf> {
        named_files(&self.path, &self.presets).into_iter().chain(self.mesh.clone()).chain(self.donor.clone())
    }

    /// The words that stand for it on a command line, with each path as `shown` gives it.
    pub(super) fn arguments(&self, shown: impl Fn(&Path) -> String) -> Vec<String> {
        fn word<T: PartialEq>(choice: Option<T>, named: &[(&str, T)]) -> Option<String> {
            named.iter().find(|(_, own)| Some(own) == choice.as_ref()).map(|(word, _)| (*word).into())
        }
        let preset = |name: &String| if pinned_preset(name).is_some() { name.clone() } else { shown(Path::new(name)) };
        let settings = self.presets.iter().map(|name| ("--preset", Some(preset(name)))).chain([
            ("--mesh", self.mesh.as_deref().map(&shown)),
            ("--donor", self.donor.as_deref().map(&shown)),
            ("--profile", word(self.profile, &Profile::NAMED)),
            ("--bones", self.budget.bones.map(|most| most.to_string())),
            ("--morphs", self.budget.morphs.map(|most| most.to_string())),
            ("--collisions", word(self.collisions, &Collisions::NAMED)),
        ]);
        let flags = settings.filter_map(|(flag, value)| Some([flag.into(), value?])).flatten();
        let switch = (self.morph_normals == Some(false)).then(|| "--no-morph-normals".into());
        [shown(&self.path)].into_iter().chain(flags).chain(switch).collect()
    }

    /// The file's name without its extension.
    pub(super) fn stem(&self) -> String {
        self.path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
    }
}

impl<P: AsRef<Path>> From<P> for Input {
    fn from(path: P) -> Self {
        Self::new(path.as_ref())
    }
}

impl Rig {
    /// [`Input::load`], for a caller with no use for the warnings.
    ///
    /// # Errors
    /// As [`Input::load`].
    pub fn load(input: impl Into<Input>) -> Result<Self> {
        Ok(input.into().load()?.value)
    }
}

/// A command's inputs, loaded.
pub(super) struct Job {
    /// One for each input.
    pub rigs: Vec<Rig>,
    pub warnings: Vec<Diagnostic>,
    /// Every file that was read, which no output may replace.
    pub read: Vec<PathBuf>,
}

impl Job {
    /// One input, and the name and the frames of a take on it.
    pub fn with_take(input: &Input, take: Option<&Path>) -> Result<(Self, Option<(String, Frames)>)> {
        let take = take.map(|path| Take::read(path).map(|take| (Input::new(path).stem(), take))).transpose()?;
        let mut job = Self::load(std::slice::from_ref(input))?;
        let Some((name, take)) = take else { return Ok((job, None)) };
        job.read.extend(take.files.iter().cloned());
        let frames = take.frames(&job.rigs[0], &mut job.warnings)?;
        Ok((job, Some((name, frames))))
    }

    /// Loads every input, and fails with the mistakes of all of them.
    pub fn load(inputs: &[Input]) -> Result<Self> {
        let cast = Cast::all_or_nothing(inputs);
        let takes = cast.each(|_, rig, _| Ok(rig))?;
        let CastOutcome { outcome, .. } = cast.finish(&takes, (), Vec::new())?;
        Ok(Self { rigs: takes.results.into_iter().flatten().collect(), warnings: outcome.warnings, read: takes.read })
    }

    /// Writes `files`, and ends the command.
    pub fn finish<T>(self, value: T, files: Vec<(PathBuf, Vec<u8>)>) -> Result<Outcome<T>> {
        output::write(&files, &self.read)?;
        Ok(Outcome { value, written: files.into_iter().map(|(path, _)| path).collect(), warnings: self.warnings })
    }
}

/// What to call each input in a picture: its stem, with its folder or its extension if another has the same.
pub(super) fn labels(inputs: &[Input]) -> Vec<String> {
    let last = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let forms = |input: &Input| {
        let folder = input.path.parent().map(last).filter(|folder| !folder.is_empty());
        [input.stem(), folder.map_or(input.stem(), |folder| format!("{folder}/{}", input.stem())), last(&input.path)]
    };
    let forms: Vec<[String; 3]> = inputs.iter().map(forms).collect();
    let mut labels: Vec<String> = Vec::new();
    for own in &forms {
        let form = (0..3).find(|&form| forms.iter().filter(|other| other[form] == own[form]).count() == 1);
        labels.push(unique_name(&own[form.unwrap_or(0)], |name| labels.iter().any(|label| label == name)));
    }
    labels
}
