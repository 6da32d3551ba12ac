//! What a VRM's licence says of changing it.

use crate::diag::Diagnostic;
use crate::graft::Vrm;
use crate::rig::Rig;

/// For a VRM whose meta forbids changes. It is only told, since the user may well be its author.
pub(crate) fn licence_warning(rig: &Rig) -> Option<Diagnostic> {
    let document = &rig.model.carried.kept.as_ref()?.json;
    let version = Vrm::of(document)?;
    let text = |key: &str| document["extensions"][version.extension()]["meta"][key].as_str();
    let why = match version {
        Vrm::One => match text("modification") {
            None => "it does not state `modification`, which is then `prohibited`".into(),
            Some("prohibited") => "its `modification` is `prohibited`".into(),
            Some(_) => return None,
        },
        Vrm::Zero => match text("licenseName") {
            Some(name @ ("CC_BY_ND" | "CC_BY_NC_ND")) => format!("its licence is {name}, with no derivatives"),
            // VRoid Hub writes its terms into these.
            _ => ["otherPermissionUrl", "otherLicenseUrl"]
                .into_iter()
                .find(|key| text(key).is_some_and(|url| url.contains("modification=disallow")))
                .map(|key| format!("its `{key}` says `modification=disallow`"))?,
        },
    };
    let warning = Diagnostic::warning(format!("the VRM's meta forbids changes: {why}"));
    Some(warning.help("unless you are its author, get their leave before you use the output"))
}
