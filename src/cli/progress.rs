//! Progress through a cast, on stderr: a bar on a terminal, and a line for each input anywhere else.

use std::io::{self, IsTerminal};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use rigsmith::{Cast, Error, Input, Progress};

use super::shard::Sharding;
use super::terminal::{inert, tell};

/// Often enough for the clock to show that work goes on.
const TICK: Duration = Duration::from_millis(250);

/// Runs `work` on a cast of `inputs`, or on a shard of it. One input alone shows no progress.
pub fn shown<T>(inputs: &[Input], sharding: Sharding, work: impl FnOnce(Cast) -> Result<T, Error>) -> Result<T, Error> {
    let cast = sharding.of(Cast::new(inputs))?;
    let inputs = cast.inputs();
    if inputs.is_empty() {
        tell("note: there are more shards than inputs, and this one has none");
    }
    if inputs.len() < 2 {
        return work(cast);
    }
    if !io::stderr().is_terminal() || std::env::var_os("TERM").is_some_and(|term| term == "dumb") {
        return work(cast.on_progress(&|step| tell(format_args!("[{}/{}] {}", step.done, step.total, news(step)))));
    }
    let style = ProgressStyle::with_template("{elapsed:>4} {bar:24} {pos}/{len} {wide_msg}");
    let bar = ProgressBar::new(inputs.len() as u64).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    bar.enable_steady_tick(TICK);
    let result = work(cast.on_progress(&|step| {
        bar.set_message(inert(&news(step)));
        bar.inc(1);
    }));
    bar.finish_and_clear();
    result
}

fn news(step: Progress) -> String {
    format!("{}{}", step.input.display(), if step.failed { ": failed" } else { "" })
}
