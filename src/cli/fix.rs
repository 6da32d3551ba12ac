//! `fix`.

use clap::Args;
use rigsmith::Error;

use super::Reply;

#[derive(Args)]
pub struct Fix {}

pub(super) fn run(_: Fix) -> Result<Reply, Error> {
    todo!()
}
