//! `docs/tutorial.md`, followed word for word on a MakeHuman figure.

use std::fs;
use std::io::Write;

use tempfile::TempDir;

use crate::pages::blocks;
use crate::shell::bash;
use crate::support::data;
use crate::validator;

#[test]
#[ignore = "needs Node and RIGSMITH_TEST_DATA"]
fn the_tutorial_takes_a_figure_to_an_engine() {
    let folder = TempDir::new().unwrap();
    let path = |name: &str| folder.path().join(name);
    fs::copy(data("heads/makehuman/woman.glb"), path("woman.glb")).unwrap();
    let mut printed = String::new();
    for block in blocks("docs/tutorial.md".as_ref()) {
        match block.language.as_str() {
            "sh" => {
                let output = bash(folder.path(), &format!("exec 2>&1; set -e\n{}", block.text)).output().unwrap();
                printed = String::from_utf8(output.stdout).unwrap();
                // The page says so where a command fails.
                let code = i32::from(block.text.contains("# exits with 1"));
                assert_eq!(output.status.code(), Some(code), "{}: {printed}", block.place());
            }
            // Its first line names the file that it goes at the end of.
            "toml" => {
                let name = block.text.lines().next().unwrap().trim_start_matches("# ");
                let mut file = fs::File::options().create(true).append(true).open(path(name)).unwrap();
                write!(file, "\n{}", block.text).unwrap();
            }
            "text" => assert!(block.text.lines().all(|line| printed.contains(line)), "{}: {printed}", block.place()),
            _ => {}
        }
    }
    for built in ["web/face.glb", "hello.glb", "tracked.glb"] {
        assert_eq!(validator::faults(&fs::read(path(built)).unwrap()), [""; 0], "{built}");
    }
}
