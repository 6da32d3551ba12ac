//! What is wrong with a mesh that is rigged all the same, and that only its author can mend.

use crate::anatomy::Head;
use crate::diag::Diagnostic;

pub(super) fn warnings(head: &Head) -> impl Iterator<Item = Diagnostic> {
    [inside_out(head), far_away(head)].into_iter().flatten()
}

fn inside_out(head: &Head) -> Option<Diagnostic> {
    (head.is_inside_out && head.features.is_some()).then(|| {
        Diagnostic::warning("the skin is inside out, as a negative scale leaves it once it is applied")
            .help("it is rigged as if it faced outward, but an engine will draw its inside: flip its faces")
    })
}

fn far_away(head: &Head) -> Option<Diagnostic> {
    /// In eye spacings. A step of a hundredth of a millimetre starts to show in the shading of lids and lips.
    const COARSEST: f32 = 1.6e-4;

    let centre = head.features.as_ref()?.mouth.centre;
    let furthest = centre.abs().max_element();
    let step = furthest.next_up() - furthest;
    (step > COARSEST * head.spacing).then(|| {
        let (metres, mm) = (centre.length(), step * 1000.0);
        let cause = format!("the head is {metres:.0} m from the origin, where positions are rounded to {mm:.2} mm");
        Diagnostic::warning(cause).help("its shapes will be as rough: move it to the origin, and export it again")
    })
}
