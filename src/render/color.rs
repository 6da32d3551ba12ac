//! Colour conversions, and the colour map of heat maps. Colours are linear unless a name says sRGB.
//!
//! The map is laid out in Oklab (Ottosson, "A perceptual color space for image processing", 2020).

use std::sync::LazyLock;

use glam::{Mat3, Vec3, Vec3A};

/// Enough that neighbouring entries differ by less than a tenth of an 8-bit step.
const ENCODE_STEPS: usize = 4096;
const HEAT_STEPS: usize = 256;

/// Oklab stops, from none to most. Lightness falls evenly, so the map reads in grey and to colour-blind eyes. It
/// starts pale and neutral so that what a shape leaves alone looks like plain clay.
const HEAT_STOPS: [Vec3; 5] = [
    Vec3::new(0.83, -0.004, -0.010),
    Vec3::new(0.75, 0.020, 0.125),
    Vec3::new(0.66, 0.125, 0.115),
    Vec3::new(0.55, 0.200, 0.020),
    Vec3::new(0.44, 0.120, -0.140),
];

pub(super) fn from_srgb(srgb: [u8; 3]) -> Vec3 {
    static DECODED: LazyLock<[f32; 256]> = LazyLock::new(|| {
        std::array::from_fn(|byte| {
            let value = byte as f32 / 255.0;
            if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
        })
    });
    let decoded = &*DECODED;
    Vec3::from(srgb.map(|byte| decoded[usize::from(byte)]))
}

pub(super) fn to_srgb(color: Vec3) -> [u8; 3] {
    Encoder::get().encode(color.into())
}

/// Indexed by the square root, which spends the entries where the curve is steep.
pub(super) struct Encoder([u8; ENCODE_STEPS + 1]);

impl Encoder {
    pub fn get() -> &'static Self {
        static ENCODER: LazyLock<Encoder> = LazyLock::new(|| {
            Encoder(std::array::from_fn(|step| {
                let value = (step as f32 / ENCODE_STEPS as f32).powi(2);
                let srgb = if value <= 0.003_130_8 { value * 12.92 } else { 1.055 * value.powf(1.0 / 2.4) - 0.055 };
                (srgb * 255.0).round() as u8
            }))
        });
        &ENCODER
    }

    #[inline]
    pub fn encode(&self, color: Vec3A) -> [u8; 3] {
        /// Floats of this size are whole numbers, and their low bits count up from it.
        const WHOLE: f32 = (1 << 23) as f32;

        let color = Vec3A::select(color.cmpgt(Vec3A::ZERO), color, Vec3A::ZERO).min(Vec3A::ONE);
        let steps: [u32; 4] = bytemuck::cast(color.sqrt() * ENCODE_STEPS as f32 + WHOLE);
        let byte = |step: u32| self.0[(step - WHOLE.to_bits()) as usize];
        [byte(steps[0]), byte(steps[1]), byte(steps[2])]
    }
}

pub(super) fn luminance(color: Vec3) -> f32 {
    color.dot(Vec3::new(0.2126, 0.7152, 0.0722))
}

/// The colour of a value from 0 to 1.
pub(super) fn heat(value: f32) -> Vec3 {
    static MAP: LazyLock<[Vec3; HEAT_STEPS]> = LazyLock::new(|| {
        std::array::from_fn(|step| from_oklab(along(&HEAT_STOPS, step as f32 / (HEAT_STEPS - 1) as f32)))
    });
    along(&*MAP, value)
}

fn along(stops: &[Vec3], value: f32) -> Vec3 {
    let at = value.clamp(0.0, 1.0) * (stops.len() - 1) as f32;
    let before = (at as usize).min(stops.len() - 2);
    stops[before].lerp(stops[before + 1], at - before as f32)
}

fn from_oklab(lab: Vec3) -> Vec3 {
    const TO_CONES: Mat3 = Mat3::from_cols(
        Vec3::ONE,
        Vec3::new(0.396_337_8, -0.105_561_3, -0.089_484_2),
        Vec3::new(0.215_803_8, -0.063_854_2, -1.291_485_5),
    );
    const TO_RGB: Mat3 = Mat3::from_cols(
        Vec3::new(4.076_741_7, -1.268_438, -0.004_196_1),
        Vec3::new(-3.307_711_6, 2.609_757_4, -0.703_418_6),
        Vec3::new(0.230_969_9, -0.341_319_4, 1.707_614_7),
    );
    let cones = TO_CONES * lab;
    (TO_RGB * (cones * cones * cones)).clamp(Vec3::ZERO, Vec3::ONE)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_byte_survives_the_round_trip() {
        for byte in 0..=255 {
            assert_eq!(to_srgb(from_srgb([byte; 3])), [byte; 3]);
        }
    }

    #[test]
    fn values_out_of_range_are_clamped() {
        assert_eq!(to_srgb(Vec3::new(-1.0, 7.0, f32::NAN)), [0, 255, 0]);
        assert_eq!(heat(-1.0), heat(0.0));
        assert_eq!(heat(9.0), heat(1.0));
    }

    #[test]
    fn heat_darkens_at_every_step() {
        let tones: Vec<f32> = (0..=50).map(|step| luminance(heat(step as f32 / 50.0))).collect();
        assert!(tones.windows(2).all(|pair| pair[1] < pair[0]), "{tones:?}");
    }
}
