//! Piecewise-linear curves, the one kind of function that rig logic uses.

use serde::{Deserialize, Serialize};

/// Straight lines through `[x, y]` keys, level beyond the ends. With no keys, `y = x`.
///
/// The keys' `x` strictly increase.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Curve(pub Vec<[f32; 2]>);

impl Curve {
    /// 0 at `from` and 1 at `to`, whichever is the greater.
    pub fn ramp(from: f32, to: f32) -> Self {
        Self::through([[from, 0.0], [to, 1.0]])
    }

    /// From this share of a control's travel on, a corrective stays on to its end: it would pop if it had to fade there.
    pub const NEAR_END: f32 = 0.85;

    /// 1 at a control's `value`, and 0 at the two `feet`, of which the second is the further from rest.
    pub fn peak(value: f32, feet: [f32; 2]) -> Self {
        let beyond = (value.abs() < Self::NEAR_END).then_some([feet[1], 0.0]);
        Self::through([[feet[0], 0.0], [value, 1.0]].into_iter().chain(beyond))
    }

    /// The curve through `keys`, which may come in any order.
    pub fn through(keys: impl IntoIterator<Item = [f32; 2]>) -> Self {
        let mut keys: Vec<[f32; 2]> = keys.into_iter().collect();
        keys.sort_by(|a, b| a[0].total_cmp(&b[0]));
        keys.dedup_by_key(|key| key[0]);
        Self(keys)
    }

    pub fn is_identity(&self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    pub fn at(&self, x: f32) -> f32 {
        // Most terms of a long sum are straight, and read a signal that is at rest.
        match self.0[..] {
            [[x0, y0], [x1, y1]] if x == 0.0 && x0 == -x1 && y0 == -y1 => 0.0,
            _ => self.between_keys(x),
        }
    }

    fn between_keys(&self, x: f32) -> f32 {
        let next = self.0.partition_point(|key| key[0] <= x);
        match (next.checked_sub(1).map(|i| self.0[i]), self.0.get(next)) {
            (Some([x0, y0]), Some([x1, y1])) => y0 + (y1 - y0) * ((x - x0) / (x1 - x0)),
            (Some([_, y]), None) | (None, Some(&[_, y])) => y,
            (None, None) => x,
        }
    }
}
