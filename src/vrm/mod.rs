//! Gives a VRM the expressions that play its face: the presets, and the 52 of perfect sync.
//!
//! ```text
//! wanted (names to target weights) -> gaze (one owner) -> the character's own stay -> overrides (measured) -> table
//! ```
//!
//! Expressions only sum morph targets, so the rig must be flat. All else in the extension is left as it is.

mod gaze;
mod meta;
mod overrides;
mod table;

pub(crate) use meta::licence_warning;

use crate::check::arkit_names;
use crate::diag::{Diagnostic, Error, Result};
use crate::eval::{Inputs, State};
use crate::export::Rewrite;
use crate::graft::{self, Vrm};
use crate::mesh::Kept;
use crate::rig::Rig;
use crate::spec::Collisions;
use crate::take::Wiring;
use table::Table;

/// Each by its name in 1.0 and in 0.x, which has no preset for surprise.
const PRESETS: [(&str, &str, Kind); 17] = [
    ("happy", "joy", Kind::Emotion),
    ("angry", "angry", Kind::Emotion),
    ("sad", "sorrow", Kind::Emotion),
    ("relaxed", "fun", Kind::Emotion),
    ("surprised", "", Kind::Emotion),
    ("aa", "a", Kind::Vowel),
    ("ih", "i", Kind::Vowel),
    ("ou", "u", Kind::Vowel),
    ("ee", "e", Kind::Vowel),
    ("oh", "o", Kind::Vowel),
    ("blink", "blink", Kind::Blink),
    ("blinkLeft", "blink_l", Kind::Blink),
    ("blinkRight", "blink_r", Kind::Blink),
    ("lookUp", "lookup", Kind::Look),
    ("lookDown", "lookdown", Kind::Look),
    ("lookLeft", "lookleft", Kind::Look),
    ("lookRight", "lookright", Kind::Look),
];

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Emotion,
    Vowel,
    Blink,
    Look,
    /// One of ARKit's.
    Tracked,
}

struct Expression {
    /// A preset's name in 1.0, or ARKit's with a capital.
    name: String,
    /// Its preset in 0.x, or empty.
    older: &'static str,
    kind: Kind,
    /// Each of the rig's targets that it sets, with its weight.
    weights: Vec<(usize, f32)>,
    /// Whether it is the character's own, and is not to be written.
    is_kept: bool,
    /// What it does to the blink, the mouth and the gaze, if anything: `blend` or `block`.
    overrides: [Option<&'static str>; 3],
}

/// A VRM's rig, with its expressions.
pub(crate) fn expressed(rig: Rig, collisions: Collisions, warnings: &mut Vec<Diagnostic>) -> Result<Rig> {
    let version = document(&rig)?.1;
    if rig.logic.flat.is_none() {
        let error = Diagnostic::error(format!("a VRM cannot be in the `{}` profile", rig.profile().name()));
        return Err(error.help("its expressions move no bones: leave out `--profile`, or write a `.glb`").into());
    }
    let mut all = wanted(&rig, warnings);
    let bones_aim = gaze::bones_aim(&rig, document(&rig)?.0, version);
    let rig = if bones_aim { gaze::leave_to_bones(rig, &mut all)? } else { rig };

    let (kept, _) = document(&rig)?;
    let mut rewrite = Rewrite::new(kept, &rig.model).map_err(failure)?;
    let mut table = Table::new(kept, version, &mut rewrite.document.root).map_err(failure)?;
    let mut differing = Vec::new();
    for expression in &mut all {
        let Some(own) = table.own(expression) else { continue };
        differing
            .extend((own != expression.weights && !expression.weights.is_empty()).then(|| expression.name.clone()));
        if collisions == Collisions::Keep || expression.weights.is_empty() {
            (expression.weights, expression.is_kept) = (own, true);
        }
    }
    warnings.extend(collided(&differing, collisions));
    all.retain(|expression| expression.kind == Kind::Tracked || !expression.weights.is_empty());
    warnings.extend(overrides::choose(&rig, &mut all, version));
    if !bones_aim {
        warnings.extend(gaze::give_to_expressions(&rig, &mut all, &mut table));
    }
    all.iter().filter(|expression| !expression.is_kept).for_each(|expression| table.put(expression));
    graft::rewritten(rewrite, &rig)
}

fn document(rig: &Rig) -> Result<(&Kept, Vrm)> {
    let kept = rig.model.carried.kept.as_deref();
    kept.and_then(|kept| Some((kept, Vrm::of(&kept.json)?))).ok_or_else(|| {
        let error = Diagnostic::error("a VRM can only be made from a VRM, which has the humanoid and the licence");
        error.help("export the character as a VRM first, and leave `graft` on; or write a `.glb`").into()
    })
}

/// The presets, with no weights where the rig cannot give one, and all of ARKit's if it has any.
fn wanted(rig: &Rig, warnings: &mut Vec<Diagnostic>) -> Vec<Expression> {
    let presets = PRESETS.map(|(name, older, kind)| (name.to_owned(), older, kind));
    let capital = |name: String| name[..1].to_uppercase() + &name[1..];
    let names: Vec<_> =
        presets.into_iter().chain(arkit_names().map(|name| (capital(name), "", Kind::Tracked))).collect();
    let wiring = Wiring::new(rig, &Vec::from_iter(names.iter().map(|own| &own.0)));
    let rest = State::new(rig, &Inputs::rest(&rig.logic)).weights;
    let expression = |(channel, (name, older, kind)): (usize, &(String, &'static str, Kind))| {
        // A tracker's shape is its control or nothing: flat, a mix of other controls has lost its sides.
        let is_on = |own: usize| own == channel && (*kind != Kind::Tracked || wiring.has(name));
        let inputs = wiring.inputs(&Vec::from_iter((0..names.len()).map(|own| f32::from(is_on(own)))));
        let state = State::new(rig, &Inputs { unlimited: *kind == Kind::Tracked, ..inputs });
        let weights = state.weights.iter().zip(&rest).map(|(weight, rest)| table::rounded((weight - rest).min(1.0)));
        let moves = |&(target, weight): &(usize, f32)| weight > 0.0 && !rig.targets[target].vertices.is_empty();
        let weights = weights.enumerate().filter(moves).collect();
        Expression { name: name.clone(), older, kind: *kind, weights, is_kept: false, overrides: [None; 3] }
    };
    let mut all: Vec<Expression> = names.iter().enumerate().map(expression).collect();

    let empty = |is_it: fn(Kind) -> bool| -> Vec<String> {
        all.iter().filter(|own| is_it(own.kind) && own.weights.is_empty()).map(|own| own.name.clone()).collect()
    };
    let (tracked, count) = (empty(|kind| kind == Kind::Tracked), names.len() - PRESETS.len());
    // `osipa` has three of the names, which is no use to a tracker.
    if tracked.len() > count - count / 4 {
        let warning = Diagnostic::warning("the VRM gets no perfect sync, since the rig lacks ARKit's controls");
        warnings.push(warning.help("add `--preset arkit`"));
        all.truncate(PRESETS.len());
    } else if !tracked.is_empty() {
        let message = format!("{} of the VRM's {count} perfect-sync expressions move nothing", tracked.len());
        warnings.push(Diagnostic::warning(message).note(tracked.join(", ")));
    }
    all
}

fn collided(names: &[String], collisions: Collisions) -> Option<Diagnostic> {
    let warning = |what: &str| Diagnostic::warning(format!("the VRM's own expressions {what}: {}", names.join(", ")));
    (!names.is_empty()).then(|| match collisions {
        Collisions::Keep => warning("are kept").help("`--collisions replace` binds them to the rig's shapes"),
        _ => warning("now play the rig's shapes"),
    })
}

fn failure(cause: String) -> Error {
    Error::new(format!("cannot write the VRM's expressions: {cause}"))
}
