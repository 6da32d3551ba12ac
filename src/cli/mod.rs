//! Arguments in, text and an exit code out. All the work is done by the library's public API.

mod args;
mod bake;
mod build;
mod check;
mod decompose;
mod diff;
mod elsewhere;
mod examples;
mod fix;
mod progress;
mod setup;
mod shard;
mod solve;
mod terminal;

use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::str::FromStr;

use args::{Arguments, Command, Format, Loading};
use clap::Parser;
use rigsmith::{CastOutcome, Diagnostic, Error, Input, Outcome, PoseOptions, SheetOptions};
use terminal::tell;

/// The check found a fault, or the diff a difference.
const FAULT: u8 = 1;
/// The input or the call is wrong. Clap exits with the same.
const WRONG_CALL: u8 = 2;

/// What a command that ran has to say on stdout, and its exit code.
struct Reply {
    text: String,
    code: u8,
}

pub fn run() -> ExitCode {
    let Arguments { command, jobs } = match Arguments::try_parse() {
        Ok(arguments) => arguments,
        // It may repeat a file's name.
        Err(error) if error.use_stderr() => {
            tell(error.to_string().trim_end());
            return WRONG_CALL.into();
        }
        Err(help) => help.exit(),
    };
    if let Some(Err(error)) = jobs.map(|jobs| rayon::ThreadPoolBuilder::new().num_threads(jobs.into()).build_global()) {
        tell(format_args!("error: cannot start that many threads: {error}"));
        return WRONG_CALL.into();
    }
    let Reply { text, code } = match execute(command) {
        Ok(reply) => reply,
        Err(error) => {
            tell(error);
            return WRONG_CALL.into();
        }
    };
    match terminal::print(&text) {
        // A reader that has seen enough, as `head` has, does not change the verdict.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            tell(format_args!("error: cannot write to standard output: {error}"));
            WRONG_CALL.into()
        }
        _ => code.into(),
    }
}

fn execute(command: Command) -> Result<Reply, Error> {
    Ok(match command {
        Command::Demo(args) => {
            let outcome = rigsmith::demo(&args.folder)?;
            let (verdict, code) = (outcome.value.to_string(), check::exit_code(&outcome.value, false));
            Reply { text: format!("{}\n{verdict}{}", wrote(outcome).text, next_steps(&args.folder)), code }
        }
        Command::Init(args) => {
            let mut options = rigsmith::InitOptions::default();
            (options.output, options.presets, options.force) = (args.output, args.preset, args.force);
            options.allowed_folders = args.reach.allow_folder;
            let outcome = rigsmith::init(args.model, &options)?;
            Reply { code: if outcome.value.has_face { 0 } else { WRONG_CALL }, ..wrote(outcome) }
        }
        Command::Build(args) => build::run(args)?,
        Command::Bake(args) => bake::run(args)?,
        Command::View(args) => elsewhere::view(args)?,
        Command::Blender(args) => elsewhere::blender(args)?,
        Command::Runtime(args) => wrote(rigsmith::runtime(args.output)?),
        Command::Sheet(args) => {
            let mut options = SheetOptions::default();
            (options.sheet, options.no_marks) = (args.sheet, args.no_marks);
            (options.take, options.seconds, options.frames) = (args.take, args.seconds, args.frames);
            options.skinning = words(&args.skinning)?.pop().unwrap_or_default();
            options.size = args.picture.size;
            options.views = words(&args.picture.view)?;
            options.shading = words(&args.picture.shading)?.pop();
            let inputs = args.loading.inputs(&args.inputs)?;
            wrote_cast(progress::shown(&inputs, args.sharding, |cast| cast.sheet(args.output, &options))?, &inputs)
        }
        Command::Check(args) => check::run(args)?,
        Command::Fix(args) => fix::run(args)?,
        Command::Decompose(args) => decompose::run(args)?,
        Command::Solve(args) => solve::run(args)?,
        Command::Diff(args) => diff::run(args)?,
        Command::Explain(args) => check::explain(&args)?,
        Command::Schema(args) => setup::schema(&args)?,
        Command::Completions(args) => setup::completions(&args)?,
        Command::Pose(args) => {
            let mut options = PoseOptions::default();
            options.pose = args.pose;
            options.controls = args.set;
            options.look = args.look;
            options.look_at = args.look_at;
            options.skinning = words(&args.skinning)?.pop().unwrap_or_default();
            options.size = args.picture.size;
            options.views = words(&args.picture.view)?;
            options.shading = words(&args.picture.shading)?.pop();
            wrote(rigsmith::pose(&args.loading.input(&args.input)?, args.output, &options)?)
        }
        Command::Inspect(args) => {
            let outcome = rigsmith::inspect(&args.loading.input(&args.input)?)?;
            let caps: Vec<_> =
                args.engine.iter().map(|name| outcome.value.for_engine(name)).collect::<Result<_, _>>()?;
            outcome.warnings.iter().chain(caps.iter().flatten()).for_each(tell);
            let text = match args.format {
                Format::Text => outcome.value.to_string(),
                Format::Json => outcome.value.to_json(),
            };
            Reply { text, code: 0 }
        }
    })
}

fn next_steps(folder: &Path) -> String {
    let [rig, picture, shapes, happy] = ["ada.toml", "out/ada.png", "out/shapes.png", "out/happy.png"].map(|name| {
        let path = folder.join(name).display().to_string();
        if path.contains(char::is_whitespace) { format!("\"{path}\"") } else { path }
    });
    format!(
        "\nOpen {picture} to see the expressions. Then edit {rig}, or try:\n  \
         rigsmith inspect {rig}\n  \
         rigsmith sheet {rig} --sheet shapes -o {shapes}\n  \
         rigsmith pose {rig} --pose happy --look 15,0 -o {happy}\n"
    )
}

impl Loading {
    fn input(&self, path: &Path) -> Result<Input, Error> {
        let input = self.preset.iter().fold(Input::new(path), Input::preset);
        let input = self.mesh.iter().fold(input, Input::mesh);
        let input = self.donor.iter().fold(input, Input::donor);
        let input = self.reach.allow_folder.iter().fold(input, Input::allow_folder);
        let input = self.bones.into_iter().fold(input, Input::bones);
        let input = self.morphs.into_iter().fold(input, Input::morphs);
        let input = if self.no_morph_normals { input.morph_normals(false) } else { input };
        let input = words(&self.collisions)?.into_iter().fold(input, Input::collisions);
        Ok(words(&self.profile)?.into_iter().fold(input, Input::profile))
    }

    fn inputs(&self, paths: &[PathBuf]) -> Result<Vec<Input>, Error> {
        paths.iter().map(|path| self.input(path)).collect()
    }
}

/// The library reads these, since its message for a wrong one has a hint.
fn words<'a, T: FromStr<Err = Error>>(words: impl IntoIterator<Item = &'a String>) -> Result<Vec<T>, Error> {
    words.into_iter().map(|word| word.parse()).collect()
}

/// Tells the warnings, and lists the files.
fn wrote<T>(outcome: Outcome<T>) -> Reply {
    outcome.warnings.iter().for_each(tell);
    Reply { text: outcome.written.iter().map(|path| format!("wrote {}\n", path.display())).collect(), code: 0 }
}

/// As [`wrote`], and then tells why inputs failed and which, last so that warnings do not bury them.
fn wrote_cast<T>(cast: CastOutcome<T>, inputs: &[Input]) -> Reply {
    let reply = wrote(cast.outcome);
    if cast.errors.is_empty() {
        return reply;
    }
    cast.errors.iter().for_each(tell);
    let has_failed = |path: &&Path| cast.errors.iter().flat_map(Diagnostic::inputs).any(|failed| failed == path);
    let failed: Vec<String> =
        inputs.iter().map(Input::path).filter(has_failed).map(|p| format!("`{}`", p.display())).collect();
    tell(format_args!("error: {} of {} inputs failed: {}", failed.len(), inputs.len(), failed.join(", ")));
    Reply { code: WRONG_CALL, ..reply }
}
