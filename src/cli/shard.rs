//! `--shard I/N`, for the commands that take a cast.

use clap::Args;
use rigsmith::{Cast, Error};

#[derive(Args, Clone, Copy)]
pub struct Sharding {
    /// Cut the inputs into N runs, and work only on run I, from 1 to N. Give every shard the same inputs
    #[arg(long, value_name = "I/N", value_parser = fraction)]
    pub shard: Option<[usize; 2]>,
}

impl Sharding {
    pub fn of(self, cast: Cast<'_>) -> Result<Cast<'_>, Error> {
        self.shard.map_or(Ok(cast), |[index, count]| cast.shard(index, count))
    }
}

fn fraction(text: &str) -> Result<[usize; 2], String> {
    let numbers =
        text.split_once('/').and_then(|(index, count)| Some([index.trim().parse().ok()?, count.trim().parse().ok()?]));
    numbers.ok_or_else(|| "it must be two whole numbers with `/` between, such as 2/4".into())
}
