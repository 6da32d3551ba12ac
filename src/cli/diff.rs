//! `diff`.

use clap::Args;
use rigsmith::Error;

use super::Reply;

#[derive(Args)]
pub struct Diff {}

pub(super) fn run(_: Diff) -> Result<Reply, Error> {
    todo!()
}
