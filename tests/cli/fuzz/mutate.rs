//! Changes to a file that keep enough of its structure to get past the first check.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::graft::file::File;

const NUMBERS: &str = "0 1 2 3 4 -1 -2 0.5 -0.0 0.999999 1e-45 1e-20 1e-7 7 16 100 255 256 4096 5120 5121 5122 5123 5125 \
    5126 65535 65536 1e6 2147483648 4294967295 4294967296 18446744073709551615 1e20 3e38 -3e38 1e300";
const MARKS: [&str; 24] = [
    "",
    " ",
    "\n",
    "\r",
    "\t",
    ",",
    ";",
    ":",
    "/",
    "//",
    "\\\n",
    "\"",
    "'",
    "#",
    "-",
    ".",
    "[",
    "]",
    "{",
    "}",
    "nan",
    "inf",
    "false",
    "\u{e9}\u{1f600}",
];

fn pick<'a, T>(random: &mut Rng, items: &'a [T]) -> &'a T {
    &items[random.usize(..items.len())]
}

fn number(random: &mut Rng) -> &'static str {
    random.choice(Vec::from_iter(NUMBERS.split(' '))).unwrap()
}

/// Changes a word, a number, a mark or a line.
pub fn text(random: &mut Rng, bytes: &[u8]) -> Vec<u8> {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"._-".contains(byte);
    let mut parts: Vec<&[u8]> = match random.u8(..4) {
        0 => bytes.split_inclusive(|&byte| byte == b'\n').collect(),
        _ => bytes.chunk_by(|a, b| is_word(a) && is_word(b)).collect(),
    };
    parts.push(b"\n");
    let is_number = |part: &[u8]| part[0].is_ascii_digit() || part[0] == b'-';
    let (at, other) = (random.usize(..parts.len()), *pick(random, &parts));
    let like = |wanted: &dyn Fn(&[u8]) -> bool, random: &mut Rng| {
        random.choice(Vec::from_iter((0..parts.len()).filter(|&at| wanted(parts[at])))).unwrap_or(at)
    };
    let numeric = like(&is_number, random);
    let [word, another] = [(); 2].map(|()| like(&|part| part[0].is_ascii_alphabetic(), random));
    match random.u8(..12) {
        0..=3 => parts[numeric] = number(random).as_bytes(),
        4..=6 => parts[word] = parts[another],
        7 => parts[at] = pick(random, &MARKS).as_bytes(),
        8 => parts.insert(at, other),
        9 => parts[at] = other,
        10 => _ = parts.remove(at),
        _ => parts.truncate(at),
    }
    parts.concat()
}

/// Changes a value of a GLB's document at or under `within`, or with no `within`, now and then a number of its data.
pub fn glb(random: &mut Rng, bytes: &[u8], within: &str) -> Vec<u8> {
    let mut file = File::of(bytes);
    if within.is_empty() && random.u8(..4) == 0 {
        let word = random.usize(..file.binary.len() / 4);
        let bits = if random.bool() { number(random).parse::<f32>().unwrap().to_bits() } else { random.u32(..) };
        file.binary[4 * word..][..4].copy_from_slice(&bits.to_le_bytes());
    } else if let Some(root) = file.json.pointer_mut(within) {
        let mut all = Vec::new();
        pointers(root, String::new(), &mut all);
        let at = pick(random, &all).clone();
        // What stands under the same key elsewhere is often of the right kind.
        let alike = Vec::from_iter(all.iter().filter(|own| own.rsplit('/').next() == at.rsplit('/').next()));
        let from = if random.bool() { pick(random, &alike) } else { pick(random, &all) };
        let other = root.pointer(from).cloned().unwrap_or_default();
        if let Some(value) = root.pointer_mut(&at).filter(|_| !at.is_empty()) {
            change(random, value, other);
        }
    }
    file.bytes()
}

fn change(random: &mut Rng, value: &mut Value, other: Value) {
    match (random.u8(..4), &mut *value) {
        (0, _) => *value = other,
        (1, Value::Number(own)) => *value = json!(own.as_i64().unwrap_or(0).saturating_add(random.i64(-4..=4))),
        (_, Value::Number(_)) => *value = number(random).parse().unwrap(),
        (1, Value::Array(list)) if !list.is_empty() => list.push(pick(random, list).clone()),
        (2, Value::Array(list)) => random.shuffle(list),
        (_, Value::Array(list)) => list.truncate(random.usize(..=list.len())),
        (1, Value::Object(object)) => object.extend(other.as_object().cloned().unwrap_or_default()),
        (_, Value::Object(object)) => object.retain(|_, _| random.u8(..4) > 0),
        (_, Value::Bool(flag)) => *flag ^= true,
        _ => *value = json!(pick(random, &["", "SCALAR", "VEC2", "VEC4", "MAT4", "CUBICSPLINE", "weights", "rest"])),
    }
}

fn pointers(value: &Value, own: String, all: &mut Vec<String>) {
    /// Of a long list, the first items stand for the rest.
    const MOST_ITEMS: usize = 48;

    for (key, child) in value.as_object().into_iter().flatten() {
        pointers(child, format!("{own}/{key}"), all);
    }
    for (index, child) in value.as_array().into_iter().flatten().take(MOST_ITEMS).enumerate() {
        pointers(child, format!("{own}/{index}"), all);
    }
    all.push(own);
}
