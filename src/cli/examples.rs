//! The examples at the end of each command's help. `tests/cli/manual` runs them.

pub const ALL: &str = "\
Examples:
  rigsmith demo                                        # three sample heads to try
  rigsmith build head.glb --preset arkit -o face.glb   # rig a head of your own
  rigsmith init head.glb                               # or start a rig to edit
  rigsmith sheet head.toml -o poses.png                # look at it
  rigsmith check head.toml                             # find its clashes

`rigsmith help COMMAND` has the flags and examples of each.
An INPUT is a rig .toml, a GLB that rigsmith built, or any glTF, GLB, VRM, FBX, OBJ or PLY model.
Exit codes: 0 all well; 1 `check` found a fault, or `diff` a difference; 2 the input or the call is wrong.";

pub const DEMO: &str = "\
Examples:
  rigsmith demo           # in ./demo; then open demo/out/ada.png
  rigsmith demo samples   # in another folder";

pub const INIT: &str = "\
Examples:
  rigsmith init head.glb                                   # writes head.toml and head.png
  rigsmith init head.glb --preset arkit -o rigs/head.toml  # for a face tracker
  rigsmith init head.toml --force                          # draws the picture again after an edit";

pub const BUILD: &str = "\
Examples:
  rigsmith build head.toml -o face.glb
  rigsmith build head.glb --preset arkit -o face.glb                # with no rig file
  rigsmith build cast/*.glb --preset osipa --preset visemes -o out  # each of a cast
  rigsmith build head.toml -o face.glb --watch                      # again on every save";

pub const SHEET: &str = "\
Examples:
  rigsmith sheet head.toml -o poses.png
  rigsmith sheet head.toml --sheet shapes --view side --shading clay -o shapes.png
  rigsmith sheet head.toml --take talk.csv -o talk.gif   # a take, playing";

pub const CHECK: &str = "\
Examples:
  rigsmith check head.toml
  rigsmith check face.glb --take talk.csv --report check.html          # each fault in a close-up
  rigsmith check rigs/*.toml --baseline known.json --update-baseline   # accept what is there
  rigsmith check rigs/*.toml --baseline known.json --strict            # fail on what is new";

pub const FIX: &str = "\
Examples:
  rigsmith fix head.toml -o fixed.toml                 # each repair as text
  rigsmith fix face.glb --take talk.csv -o fixed.glb   # in a model that was rigged anywhere";

pub const DECOMPOSE: &str = "\
Examples:
  rigsmith decompose scans.glb -o hybrid.glb             # the jaw and eyes go to bones
  rigsmith decompose scans.glb --bones 40 -o crowd.glb   # every shape does";

pub const DIFF: &str = "\
Examples:
  rigsmith diff head.toml fixed.toml
  rigsmith diff face.glb fixed.glb --tolerance 0.5 -o moved.png   # and draw the worst poses";

pub const EXPLAIN: &str = "\
Examples:
  rigsmith explain              # every rule, with its limit
  rigsmith explain lips-cross";

pub const POSE: &str = "\
Examples:
  rigsmith pose head.toml --pose happy --look 15,-5 -o happy.png
  rigsmith pose head.toml --set jawOpen=1 -o sculpts/open.obj   # to sculpt a corrective on";

pub const SOLVE: &str = "\
Examples:
  rigsmith solve head.toml --target capture.obj
  rigsmith solve head.toml --target frames -o frames.csv   # a folder of meshes, as a take
  rigsmith solve head.toml --pin chin+=0,-0.02,-0.01       # pull the chin down by 20 mm";

pub const BAKE: &str = "\
Examples:
  rigsmith bake head.toml talk.csv -o talk.glb
  rigsmith bake head.toml talk.csv --neutral auto --gain jawOpen=1.2 -o talk.glb";

pub const VIEW: &str = "\
Examples:
  rigsmith view head.toml -o head.html
  rigsmith view face.glb --take talk.csv --no-check -o talk.html   # quicker, with no findings";

pub const BLENDER: &str = "\
Examples:
  rigsmith blender head.toml -o head.py                   # then: blender --python head.py
  rigsmith blender head.toml --take talk.csv -o talk.py   # with the take keyed on the board";

pub const RUNTIME: &str = "\
Examples:
  rigsmith runtime                      # writes rigsmith.js
  rigsmith runtime -o web/rigsmith.js";

pub const INSPECT: &str = "\
Examples:
  rigsmith inspect head.toml
  rigsmith inspect face.glb --engine bevy --format json   # and warn of the caps that it passes";

pub const SCHEMA: &str = "\
Examples:
  rigsmith schema -o rig.schema.json         # then start a rig with the line #:schema ./rig.schema.json
  rigsmith schema take -o take.schema.json";

pub const COMPLETIONS: &str = "\
Examples:
  rigsmith completions bash > rigsmith.bash   # source it from ~/.bashrc
  rigsmith completions zsh > _rigsmith        # put it in a folder of $fpath
  rigsmith completions fish > rigsmith.fish   # put it in ~/.config/fish/completions";
