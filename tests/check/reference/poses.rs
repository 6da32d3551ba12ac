//! Seeded random poses that a face tracker could send.

use rigsmith::Rig;

pub type Pose = Vec<(String, f32)>;

const MOST_CONTROLS: usize = 4;

/// SplitMix64.
struct Random(u64);

impl Random {
    fn below(&mut self, count: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((z ^ (z >> 31)) % count as u64) as usize
    }
}

/// Each has two to four controls, or one in every tenth. A third of the values are 1, and the others from 0.1 up.
pub fn random(rig: &Rig, count: usize, seed: u64) -> Vec<Pose> {
    let names: Vec<&str> = rig.controls().map(|(name, _)| name).collect();
    let (mut random, mut poses) = (Random(seed), Vec::new());
    while poses.len() < count {
        let mut pose = Pose::new();
        let size = if poses.len() % 10 == 0 { 1 } else { 2 + random.below(MOST_CONTROLS - 1) };
        while pose.len() < size {
            let (name, value) = (names[random.below(names.len())], (10 + random.below(135)).min(100) as f32 / 100.0);
            if pose.iter().all(|(other, _)| other != name && !are_opposed(name, other) && !are_opposed(other, name)) {
                pose.push((name.into(), value));
            }
        }
        if let Some(close) = pose.iter().position(|(name, _)| name == "mouthClose") {
            let open = pose.iter().position(|(name, _)| name == "jawOpen").unwrap_or((close + 1) % size);
            if open == close {
                continue;
            }
            pose[open].0 = "jawOpen".into();
            pose[close].1 = pose[close].1.min(pose[open].1);
        }
        poses.push(pose);
    }
    poses
}

fn are_opposed(a: &str, b: &str) -> bool {
    let is_one_eye = a[unsided(a).len()..] == b[unsided(b).len()..];
    matches!((a, b), ("jawLeft", "jawRight") | ("mouthLeft", "mouthRight"))
        || (unsided(a), unsided(b)) == ("eyeLookUp", "eyeLookDown")
        || (unsided(a), unsided(b)) == ("eyeLookIn", "eyeLookOut") && is_one_eye
}

pub fn unsided(name: &str) -> &str {
    ["_L", "_R", "Left", "Right"].iter().find_map(|side| name.strip_suffix(side)).unwrap_or(name)
}
