//! The scripts for shells, of which that for Bash is run.

use crate::Desk;
use crate::shell::bash;

/// What Bash offers for the last word of a line.
fn offers(desk: &Desk, line: &str) -> Vec<String> {
    let words: Vec<String> = line.split(' ').map(|word| format!("'{word}'")).collect();
    let [.., before, last] = &words[..] else { panic!("`{line}` has one word") };
    let script = format!(
        "eval \"$(rigsmith completions bash)\"; COMP_WORDS=({}); COMP_CWORD={}\n\
         _rigsmith rigsmith {last} {before}; printf '%s\\n' \"${{COMPREPLY[@]}}\"",
        words.join(" "),
        words.len() - 1
    );
    let output = bash(desk.0.path(), &script).output().unwrap();
    String::from_utf8(output.stdout).unwrap().lines().map(String::from).collect()
}

#[test]
fn bash_completes_commands_flags_names_and_paths() {
    let desk = Desk::new();
    std::fs::write(desk.path("my take.csv"), "").unwrap();
    let lines: [(&str, &[&str]); 10] = [
        ("rigsmith de", &["demo", "decompose"]),
        ("rigsmith build head.glb --pr", &["--preset", "--profile"]),
        ("rigsmith init head.glb --preset ", &["osipa", "arkit", "visemes", "face"]),
        ("rigsmith build head.glb --profile ", &["hybrid", "morphs", "bones"]),
        ("rigsmith build head.glb --collisions ", &["keep", "replace"]),
        ("rigsmith pose head.glb --view e", &["eyes", "eye"]),
        ("rigsmith sheet head.glb --shading ", &["material", "clay"]),
        ("rigsmith explain lids", &["lids-cross"]),
        ("rigsmith check head.glb --format j", &["json", "junit"]),
        ("rigsmith check head.glb --take my", &["my take.csv"]),
    ];
    for (line, wanted) in lines {
        assert_eq!(offers(&desk, line), wanted, "{line}");
    }
}

/// These lists are not the schema's.
#[test]
fn the_words_that_are_offered_are_those_that_the_program_takes() {
    let desk = Desk::new();
    let draw = "sheet triangle.gltf -o out.png";
    for line in ["inspect square.obj --engine", &format!("{draw} --skinning"), &format!("{draw} --sheet"), "schema"] {
        let refusal = desk.run(&format!("{line} 0")).stderr;
        let (_, choices) = refusal.split_once("choose from").unwrap_or_else(|| panic!("{line}: {refusal}"));
        let taken: Vec<&str> = choices.lines().next().unwrap().split('`').skip(1).step_by(2).collect();
        let mut offered = offers(&desk, &format!("rigsmith {line} "));
        offered.retain(|word| !word.starts_with('-'));
        assert_eq!(offered, taken, "{line}");
    }
}

#[test]
fn every_shell_gets_a_script() {
    let desk = Desk::new();
    for shell in ["elvish", "fish", "powershell", "zsh"] {
        assert!(desk.succeed(&format!("completions {shell}")).stdout.contains("update-baseline"), "{shell}");
    }
    desk.refuse("completions csh", &["bash, elvish, fish, powershell, zsh"]);
}
