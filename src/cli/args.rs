//! The command line, as types. Their doc comments are the help text.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};

use super::bake::Bake;
use super::build::Build;
use super::check::{Check, Explain};
use super::decompose::Decompose;
use super::diff::Diff;
use super::elsewhere::{Blender, Runtime, View};
use super::examples;
use super::fix::Fix;
use super::setup::{Completions, Schema};
use super::shard::Sharding;
use super::solve::Solve;

/// Builds facial rigs: a head mesh and TOML in; glTF, expression sheets and a clash verdict out
#[derive(Parser)]
#[command(name = "rigsmith", version, after_help = examples::ALL)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// How many threads to work on. No output depends on it [default: one for each core]
    #[arg(short, long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub jobs: Option<u16>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Write a sample project, then build, draw and check it
    #[command(after_help = examples::DEMO)]
    Demo(Demo),
    /// Write an editable rig for a model, and a labelled picture of what was found on it
    #[command(after_help = examples::INIT)]
    Init(Init),
    /// Compile rigs to GLB
    #[command(after_help = examples::BUILD)]
    Build(Build),
    /// Draw a labelled grid of expressions
    #[command(after_help = examples::SHEET)]
    Sheet(Sheet),
    /// Search any face rig for clashes, and any skinned model for faults of its weights and joints
    #[command(after_help = examples::CHECK)]
    Check(Check),
    /// Repair what `check` finds, with correctives and limits
    #[command(after_help = examples::FIX)]
    Fix(Fix),
    /// Find the jaw and eyes in a face's shapes and give them to bones, or put all its shapes on bones
    #[command(after_help = examples::DECOMPOSE)]
    Decompose(Decompose),
    /// Say which poses moved between two versions of a rig, and by how much
    #[command(after_help = examples::DIFF)]
    Diff(Diff),
    /// Say what a rule of `check` measures, why it matters and how to cure it
    #[command(after_help = examples::EXPLAIN)]
    Explain(Explain),
    /// Write one pose as a static model or a picture
    #[command(after_help = examples::POSE)]
    Pose(Pose),
    /// Find the control values that best give a posed mesh, a folder of them, or pinned landmarks
    #[command(after_help = examples::SOLVE)]
    Solve(Solve),
    /// Write a recorded take, lip-sync cues or keyed poses as a clip that any glTF player shows with its correctives
    #[command(after_help = examples::BAKE)]
    Bake(Bake),
    /// Write one offline page with the face, its control board, its clips and what `check` finds
    #[command(after_help = examples::VIEW)]
    View(View),
    /// Write a script that rebuilds the rig in Blender, with a control board and native drivers
    #[command(after_help = examples::BLENDER)]
    Blender(Blender),
    /// Write the JavaScript module that runs a built GLB's logic in three.js
    #[command(after_help = examples::RUNTIME)]
    Runtime(Runtime),
    /// Describe a rig: its budget, mesh, bones, controls, poses and sheets
    #[command(after_help = examples::INSPECT)]
    Inspect(Inspect),
    /// Print the JSON Schema with which an editor completes and checks rig files
    #[command(after_help = examples::SCHEMA)]
    Schema(Schema),
    /// Print the script with which a shell completes commands, flags and names
    #[command(after_help = examples::COMPLETIONS)]
    Completions(Completions),
}

#[derive(Args)]
pub struct Demo {
    /// Where to put it. Files that you have edited there are kept
    #[arg(default_value = "demo", value_name = "DIR")]
    pub folder: PathBuf,
}

#[derive(Args)]
pub struct Init {
    /// A model. For a rig file, only the picture is drawn, with the rig's corrections
    pub model: PathBuf,
    /// The rig to write; the picture goes beside it [default: the model's name, in this folder]
    #[arg(short, long, value_name = "RIG.toml")]
    pub output: Option<PathBuf>,
    /// The preset that the rig names, by name or path (repeatable) [default: osipa]
    #[arg(long, value_name = "NAME")]
    pub preset: Vec<String>,
    /// Replace a rig or a picture that is there already
    #[arg(long)]
    pub force: bool,
    #[command(flatten)]
    pub reach: Reach,
}

#[derive(Args)]
pub struct Sheet {
    /// Rig files or models. Several get a row each
    #[arg(required = true, value_name = "INPUT")]
    pub inputs: Vec<PathBuf>,
    /// The picture to write. A take plays in a .gif or an .apng
    #[arg(short, long, value_name = "OUT.png")]
    pub output: PathBuf,
    /// Which sheet to draw; `inspect` lists them [default: poses]
    #[arg(long, value_name = "NAME")]
    pub sheet: Option<String>,
    /// Draw a take in place of a sheet
    #[arg(long, value_name = "FILE", conflicts_with = "sheet")]
    pub take: Option<PathBuf>,
    /// The part of the take to draw [default: all in a film strip, the first 10 playing]
    #[arg(long, value_name = "FROM,TO", value_parser = numbers::<2>, requires = "take")]
    pub seconds: Option<[f32; 2]>,
    /// How many frames the film strip has [default: 24]
    #[arg(long, value_name = "N", requires = "take")]
    pub frames: Option<usize>,
    /// Do not mark the tiles whose poses clash
    #[arg(long)]
    pub no_marks: bool,
    #[command(flatten)]
    pub sharding: Sharding,
    /// How bones are blended: linear, as engines do, or dual-quaternion
    #[arg(long, value_name = "SKINNING")]
    pub skinning: Option<String>,
    #[command(flatten)]
    pub picture: Picture,
    #[command(flatten)]
    pub loading: Loading,
}

#[derive(Args)]
pub struct Pose {
    /// A rig file or a model
    pub input: PathBuf,
    /// The .glb, .obj or .png to write
    #[arg(short, long, value_name = "OUT")]
    pub output: PathBuf,
    /// Start from a named pose
    #[arg(long, value_name = "NAME")]
    pub pose: Option<String>,
    /// Set a control (repeatable)
    #[arg(long, value_name = "NAME=VALUE", value_parser = setting)]
    pub set: Vec<(String, f32)>,
    /// Turn the eyes, in degrees to the character's left and up
    #[arg(long, value_name = "YAW,PITCH", value_parser = numbers::<2>, allow_hyphen_values = true)]
    pub look: Option<[f32; 2]>,
    /// Aim the eyes at a point, in metres
    #[arg(long, value_name = "X,Y,Z", value_parser = numbers::<3>, allow_hyphen_values = true, conflicts_with = "look")]
    pub look_at: Option<[f32; 3]>,
    /// How bones are blended: linear, as engines do, or dual-quaternion
    #[arg(long, value_name = "SKINNING")]
    pub skinning: Option<String>,
    #[command(flatten)]
    pub picture: Picture,
    #[command(flatten)]
    pub loading: Loading,
}

#[derive(Args)]
pub struct Inspect {
    /// A rig file or a model
    pub input: PathBuf,
    /// Warn of the caps that it passes in three, babylon, blender, godot, unity, unreal, bevy, bevy-0.17 or filament (repeatable)
    #[arg(long, value_name = "NAME")]
    pub engine: Vec<String>,
    /// How to print it
    #[arg(long, value_enum, default_value_t = Format::Text)]
    pub format: Format,
    #[command(flatten)]
    pub loading: Loading,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    Text,
    Json,
}

#[derive(Args)]
#[command(next_help_heading = "Input options")]
pub struct Loading {
    /// Rig the model with a preset, by name or path (repeatable)
    #[arg(long, value_name = "NAME")]
    pub preset: Vec<String>,
    /// Use this model in place of the one that the rig names
    #[arg(long, value_name = "FILE")]
    pub mesh: Option<PathBuf>,
    /// Take shapes from this character: a model with morph targets, or a rig of one
    #[arg(long, value_name = "MODEL")]
    pub donor: Option<PathBuf>,
    /// How bones and morph targets share the work: hybrid, morphs or bones [default: the rig's, or hybrid]
    #[arg(long, value_name = "PROFILE")]
    pub profile: Option<String>,
    /// For the bones profile: the most joints, with the head, the jaw and the eyes [default: 40]
    #[arg(long, value_name = "N")]
    pub bones: Option<usize>,
    /// For the bones profile: the most morph targets to keep, for the shapes that bones give worst [default: 0]
    #[arg(long, value_name = "N")]
    pub morphs: Option<usize>,
    /// Where the character has a shape, clip or joint of the same name: keep or replace it [default: the rig's, or keep]
    #[arg(long, value_name = "WHAT")]
    pub collisions: Option<String>,
    /// Have morph targets leave the normals alone, as a toon face needs
    #[arg(long)]
    pub no_morph_normals: bool,
    #[command(flatten)]
    pub reach: Reach,
}

#[derive(Args)]
pub struct Reach {
    /// Let a model name buffers, materials and textures in this folder, as well as in its own (repeatable)
    #[arg(long, value_name = "DIR")]
    pub allow_folder: Vec<PathBuf>,
}

#[derive(Args)]
#[command(next_help_heading = "Picture options")]
pub struct Picture {
    /// front, three-quarter, side, eyes, eye or mouth (repeatable)
    #[arg(long, value_name = "VIEW")]
    pub view: Vec<String>,
    /// material or clay
    #[arg(long, value_name = "SHADING")]
    pub shading: Option<String>,
    /// The width of one face, in pixels [default: 256 on a sheet, 768 alone]
    #[arg(long, value_name = "PX")]
    pub size: Option<u32>,
}

/// A control's name may hold an `=`, and a number cannot.
pub fn setting(text: &str) -> Result<(String, f32), String> {
    let (name, value) = text.rsplit_once('=').ok_or("it must be a name, `=` and a number")?;
    Ok((name.trim().into(), number(value)?))
}

pub fn numbers<const N: usize>(text: &str) -> Result<[f32; N], String> {
    let numbers: Vec<f32> = text.split(',').map(number).collect::<Result<_, _>>()?;
    numbers.try_into().map_err(|_| format!("it must be {N} numbers with commas between"))
}

fn number(text: &str) -> Result<f32, String> {
    text.trim().parse().ok().filter(|n: &f32| n.is_finite()).ok_or_else(|| format!("`{text}` is not a finite number"))
}
