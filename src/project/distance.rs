//! The mean and the worst of some distances, as results give them.

use serde::ser::{Serialize, SerializeStruct, Serializer};

/// It serialises as `mean` and `max`, in millimetres.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Distances {
    sum: f64,
    count: usize,
    max: f32,
}

impl Distances {
    /// Each is in metres, and says whether it counts towards the mean.
    pub fn of(distances: impl Iterator<Item = (f32, bool)>) -> Self {
        let one = |(metres, counts): (f32, bool)| Self {
            sum: if counts { metres.into() } else { 0.0 },
            count: counts.into(),
            max: metres,
        };
        distances.map(one).fold(Self::default(), Self::and)
    }

    pub fn and(self, other: Self) -> Self {
        Self { sum: self.sum + other.sum, count: self.count + other.count, max: self.max.max(other.max) }
    }

    pub fn mean(&self) -> f32 {
        rounded((1000.0 * self.sum / self.count.max(1) as f64) as f32)
    }

    pub fn max(&self) -> f32 {
        rounded(1000.0 * self.max)
    }
}

impl Serialize for Distances {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Distances", 2)?;
        fields.serialize_field("mean", &self.mean())?;
        fields.serialize_field("max", &self.max())?;
        fields.end()
    }
}

/// To four decimals.
pub(super) fn rounded(number: f32) -> f32 {
    (number * 1e4).round() / 1e4 + 0.0
}
