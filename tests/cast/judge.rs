//! Runs `facecheck.py`, which measures a GLB with ARKit's names from its geometry alone.

use std::env::var_os;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::data::data;

/// One line of what it prints.
#[derive(Debug)]
pub struct Measure {
    pub name: String,
    /// `None` where the head has no loose part to measure.
    pub value: Option<f32>,
    pub fails: bool,
}

pub fn measures(glb: &Path, like: Option<&Path>) -> Vec<Measure> {
    let script = var_os("RIGSMITH_FACECHECK").map_or_else(|| data("../tools/facecheck.py"), PathBuf::from);
    let mut command = Command::new(var_os("RIGSMITH_PYTHON").unwrap_or("python3".into()));
    command.env("PYTHONDONTWRITEBYTECODE", "1").arg(script).arg(glb);
    command.args(like.into_iter().flat_map(|like| ["--like".as_ref(), like]));
    let output = command.output().expect("cannot run Python: see docs/testing.md");
    let [told, errors] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(told.contains("measures fail"), "the judge did not finish: see docs/testing.md\n{told}{errors}");
    let measures: Vec<Measure> = told.lines().filter_map(measure).collect();
    assert_eq!(measures.iter().any(|measure| measure.fails), !output.status.success(), "{told}");
    measures
}

/// Reads `ok  22.000  what it is  [10, 50]`.
fn measure(line: &str) -> Option<Measure> {
    let (verdict, rest) = line.rsplit_once("  [")?.0.split_once(' ')?;
    let (value, name) = match verdict {
        "skipped" => (None, rest),
        "ok" | "FAIL" => rest.trim().split_once(' ').map(|(value, name)| (Some(value.parse().unwrap()), name))?,
        _ => return None,
    };
    Some(Measure { name: name.trim().into(), value, fails: verdict == "FAIL" })
}
