//! Tells those who make up poses of their own which of them the search would try.

use super::Domain;
use super::moves::Trial;
use crate::check::Case;
use crate::eval::Inputs;

/// For each mix of controls, whether it is a pose at all.
pub(crate) fn admitted(case: &Case<'_>, mixes: &[Inputs]) -> Vec<bool> {
    let domain = Domain::new(case.rig(), case.is_foreign());
    mixes.iter().map(|inputs| domain.admits(&Trial::of(domain.settings(&inputs.controls)))).collect()
}
