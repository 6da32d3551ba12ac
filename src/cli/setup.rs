//! `schema` and `completions`: what an editor and a shell need to know.

use std::any::TypeId;
use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use clap::{Arg, Args, CommandFactory, ValueHint};
use clap_complete::Shell;
use rigsmith::Error;
use serde_json::Value;

use super::args::Arguments;
use super::{Reply, wrote};

#[derive(Args)]
pub struct Schema {
    /// rig, for rigs, presets and the settings of `check`; or take, for keyed poses and adjusted recordings
    #[arg(default_value = "rig")]
    pub language: String,
    /// Write it to a file, in place of standard output
    #[arg(short, long, value_name = "OUT.json")]
    pub output: Option<PathBuf>,
}

#[derive(Args)]
pub struct Completions {
    /// The shell that will read the script
    pub shell: Shell,
}

pub(super) fn schema(args: &Schema) -> Result<Reply, Error> {
    let outcome = rigsmith::schema(&args.language, args.output.as_deref())?;
    Ok(if args.output.is_some() { wrote(outcome) } else { Reply { text: outcome.value, code: 0 } })
}

/// The parser takes any word where the library has a better message for a wrong one, so only this copy lists them.
pub(super) fn completions(args: &Completions) -> Result<Reply, Error> {
    let schema: Value = rigsmith::schema("rig", None)?.value.parse().unwrap_or_default();
    // Clap keeps only words that last as long as the program.
    let schema = &*Box::leak(Box::new(schema));
    let mut command = Arguments::command().mut_subcommands(|command| command.mut_args(|arg| hinted(arg, schema)));
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "rigsmith", &mut script);
    Ok(Reply { text: String::from_utf8_lossy(&script).into_owned(), code: 0 })
}

fn hinted(arg: Arg, schema: &'static Value) -> Arg {
    let words = words(arg.get_id().as_str(), schema);
    match arg.get_id().as_str() {
        _ if !words.is_empty() => arg.value_parser(PossibleValuesParser::new(words)),
        "folder" => arg.value_hint(ValueHint::DirPath),
        _ if arg.get_value_parser().type_id() == TypeId::of::<PathBuf>() => arg.value_hint(ValueHint::FilePath),
        _ => arg,
    }
}

/// The words that an argument takes. Those that a rig text takes too come from its schema.
fn words(argument: &str, schema: &'static Value) -> Vec<&'static str> {
    let at = |pointer: &str| {
        let words = schema.pointer(pointer).and_then(Value::as_array).into_iter().flatten();
        words.filter_map(Value::as_str).filter(|word| !word.contains('@')).collect()
    };
    match argument {
        "preset" => at("/properties/preset/anyOf/0/anyOf/0/enum"),
        "profile" => at("/properties/profile/enum"),
        "collisions" => at("/properties/graft/properties/collisions/enum"),
        "view" => at("/properties/sheets/additionalProperties/properties/views/anyOf/0/enum"),
        "shading" => at("/properties/sheets/additionalProperties/properties/shading/enum"),
        "rule" => at("/properties/check/properties/allow/items/properties/rule/enum"),
        "sheet" => vec!["poses", "shapes", "controls", "weights", "travel"],
        "skinning" => vec!["linear", "dual-quaternion"],
        "language" => vec!["rig", "take"],
        "engine" => {
            vec!["three", "babylon", "blender", "godot", "unity", "unreal", "bevy", "bevy-0.17", "filament"]
        }
        _ => Vec::new(),
    }
}
