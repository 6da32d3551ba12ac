//! The three characters. Lengths are millimetres; plain factors are 1 on an average face.

/// Everything that tells one character from another.
pub struct Character {
    pub name: &'static str,
    pub build: Build,
    pub eyes: Eyes,
    pub brows: Brows,
    pub nose: Nose,
    pub mouth: Mouth,
    pub hairdo: Hairdo,
    pub palette: Palette,
}

pub struct Build {
    /// Scales the face from the eyes down.
    pub face_length: f32,
    /// Scales the skull from the eyes up.
    pub cranium: f32,
    pub jaw_width: f32,
    /// 0 for a tapering chin, 1 for a broad one.
    pub chin_breadth: f32,
    /// How far the chin juts beyond the average.
    pub chin_jut: f32,
    /// How far the flesh under the chin hangs.
    pub double_chin: f32,
    /// How far the apples of the cheeks stand out.
    pub cheeks: f32,
    /// The depth of the lines of age: from the nose to the mouth, and under the eyes.
    pub lines: f32,
    /// How strongly the shadow of a beard shows, from 0 to 1.
    pub stubble: f32,
    pub neck: f32,
    pub shoulders: f32,
    pub ears: f32,
}

pub struct Eyes {
    pub spacing: f32,
    pub radius: f32,
    /// The lids' heights above and below the pupil, in eye radii.
    pub upper_lid: f32,
    pub lower_lid: f32,
    /// How far the outer corner is above the inner.
    pub tilt: f32,
    /// The radius of the iris, in eye radii.
    pub iris: f32,
    /// The greatest width of the lash line.
    pub lashes: f32,
}

pub struct Brows {
    /// Above the pupils.
    pub height: f32,
    pub arch: f32,
    pub thickness: f32,
}

pub struct Nose {
    /// Scales the tip and the wings.
    pub size: f32,
    /// How far the tip stands from the face.
    pub projection: f32,
    /// How far the bridge stands from the face.
    pub bridge: f32,
}

pub struct Mouth {
    pub width: f32,
    pub upper_lip: f32,
    pub lower_lip: f32,
    /// How far the lips stand from the face.
    pub pout: f32,
}

pub enum Hairdo {
    Bun,
    SweptBack,
    Puffs,
}

/// sRGB colours.
pub struct Palette {
    pub skin: u32,
    pub blush: u32,
    pub lips: u32,
    pub iris: u32,
    pub hair: u32,
    pub brows: u32,
    pub shirt: u32,
    pub trim: u32,
}

pub static CAST: [Character; 3] = [ADA, BRUNO, CLEO];

const ADA: Character = Character {
    name: "ada",
    build: Build {
        face_length: 0.93,
        cranium: 0.98,
        jaw_width: 1.0,
        chin_breadth: 0.15,
        chin_jut: 0.0,
        double_chin: 0.0,
        cheeks: 4.5,
        lines: 0.0,
        stubble: 0.0,
        neck: 0.95,
        shoulders: 1.0,
        ears: 1.0,
    },
    eyes: Eyes { spacing: 63.0, radius: 19.5, upper_lid: 0.385, lower_lid: 0.45, tilt: 2.8, iris: 0.49, lashes: 2.3 },
    brows: Brows { height: 22.5, arch: 4.0, thickness: 4.6 },
    nose: Nose { size: 0.92, projection: 16.0, bridge: 1.5 },
    mouth: Mouth { width: 49.0, upper_lip: 6.6, lower_lip: 8.6, pout: 3.8 },
    hairdo: Hairdo::Bun,
    palette: Palette {
        skin: 0xe9b08f,
        blush: 0xe47f6e,
        lips: 0xc8635e,
        iris: 0x55875c,
        hair: 0x8a3c1e,
        brows: 0x5e2a17,
        shirt: 0x2f7079,
        trim: 0x275d66,
    },
};

const BRUNO: Character = Character {
    name: "bruno",
    build: Build {
        face_length: 1.08,
        cranium: 0.98,
        jaw_width: 1.25,
        chin_breadth: 1.0,
        chin_jut: 4.0,
        double_chin: 13.0,
        cheeks: 7.0,
        lines: 2.0,
        stubble: 0.33,
        neck: 1.4,
        shoulders: 1.15,
        ears: 1.18,
    },
    eyes: Eyes { spacing: 63.0, radius: 17.0, upper_lid: 0.365, lower_lid: 0.4, tilt: -0.4, iris: 0.46, lashes: 1.0 },
    brows: Brows { height: 21.0, arch: 3.5, thickness: 8.0 },
    nose: Nose { size: 1.42, projection: 24.0, bridge: 4.0 },
    mouth: Mouth { width: 57.0, upper_lip: 5.2, lower_lip: 8.2, pout: 3.4 },
    hairdo: Hairdo::SweptBack,
    palette: Palette {
        skin: 0xd49c74,
        blush: 0xcd7359,
        lips: 0xb06f5c,
        iris: 0x587f9a,
        hair: 0xa39f9c,
        brows: 0x5f5854,
        shirt: 0x8c3a32,
        trim: 0x742e29,
    },
};

const CLEO: Character = Character {
    name: "cleo",
    build: Build {
        face_length: 0.83,
        cranium: 1.0,
        jaw_width: 1.04,
        chin_breadth: 0.45,
        chin_jut: -2.0,
        double_chin: 1.5,
        cheeks: 5.5,
        lines: 0.0,
        stubble: 0.0,
        neck: 0.85,
        shoulders: 0.8,
        ears: 0.95,
    },
    eyes: Eyes { spacing: 63.0, radius: 19.5, upper_lid: 0.42, lower_lid: 0.47, tilt: 1.4, iris: 0.51, lashes: 1.9 },
    brows: Brows { height: 24.0, arch: 3.2, thickness: 4.4 },
    nose: Nose { size: 0.92, projection: 12.0, bridge: 0.5 },
    mouth: Mouth { width: 44.0, upper_lip: 6.2, lower_lip: 7.6, pout: 3.5 },
    hairdo: Hairdo::Puffs,
    palette: Palette {
        skin: 0xa56a47,
        blush: 0xab523f,
        lips: 0x9c4c43,
        iris: 0x6b3a1a,
        hair: 0x35231d,
        brows: 0x2a1a15,
        shirt: 0xeab036,
        trim: 0xf4ead8,
    },
};
