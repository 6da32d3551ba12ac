//! The numbers that are solved for: one for each control, with a box for its only bounds.
//!
//! A control that a limit holds under another is the share that it takes of the room that it has. So no value is ever
//! outside its limits, and the two can rise together.

use crate::rig::{Limit, Logic};

/// Where a solve starts, and what it keeps to.
pub(crate) struct Start {
    /// One for each control. Of two answers that fit alike, the nearer to these wins.
    pub values: Vec<f32>,
    /// For each control, whether it stays as it starts.
    pub is_locked: Vec<bool>,
}

#[derive(Clone)]
pub(super) struct Knobs<'a> {
    logic: &'a Logic,
    pub start: Vec<f32>,
    pub is_locked: Vec<bool>,
}

impl<'a> Knobs<'a> {
    pub fn new(logic: &'a Logic, start: &Start) -> Self {
        let mut knobs = Self { logic, start: start.values.clone(), is_locked: start.is_locked.clone() };
        let mut limited = start.values.clone();
        logic.limit(&mut limited);
        for (control, room) in knobs.rooms(&limited).into_iter().enumerate().filter(|own| !start.is_locked[own.0]) {
            knobs.start[control] = if room > 0.0 { (start.values[control] / room).clamp(-1.0, 1.0) } else { 0.0 };
        }
        (0..knobs.start.len()).for_each(|knob| knobs.start[knob] = knobs.start[knob].max(knobs.bounds(knob)[0]));
        knobs
    }

    pub fn bounds(&self, knob: usize) -> [f32; 2] {
        let control = &self.logic.controls[knob];
        // It must leave room for what is locked under it.
        let needs = self.logic.limits.iter().filter_map(|limit| match *limit {
            Limit::AtMost { control, by } if by == knob && self.is_locked[control] => Some(self.start[control].abs()),
            _ => None,
        });
        let low = needs.filter(|&need| need > 0.0).fold(control.min, f32::max).min(control.max);
        if self.is_locked[knob] { [self.start[knob]; 2] } else { [low, control.max] }
    }

    pub fn values(&self, knobs: &[f32]) -> Vec<f32> {
        let (mut limited, mut rooms) = (knobs.to_vec(), vec![1.0_f32; knobs.len()]);
        for limit in &self.logic.limits {
            let (control, by) = limit.controls();
            let by = limited[by].max(0.0);
            match limit {
                Limit::AtMost { .. } if self.is_locked[control] => limited[control] = limited[control].clamp(-by, by),
                Limit::AtMost { .. } if by < rooms[control] => {
                    limited[control] *= by / rooms[control];
                    rooms[control] = by;
                }
                Limit::AtMost { .. } => {}
                Limit::Fade { amount, .. } => limited[control] *= 1.0 - amount * by,
            }
        }
        knobs.iter().zip(rooms).map(|(knob, room)| knob * room).collect()
    }

    /// The values to some decimals, and still within their limits.
    pub fn rounded(&self, knobs: &[f32], decimals: i32) -> Vec<f32> {
        let steps = 10.0_f32.powi(decimals);
        let mut values: Vec<f32> =
            self.values(knobs).iter().map(|value| (value * steps).round() / steps + 0.0).collect();
        let mut limited = values.clone();
        self.logic.limit(&mut limited);
        for (value, room) in values.iter_mut().zip(self.rooms(&limited)).filter(|(value, room)| value.abs() > *room) {
            *value = ((room * steps).floor() / steps).copysign(*value) + 0.0;
        }
        values
    }

    /// How far each control may go, when the others are at these values after their limits.
    fn rooms(&self, limited: &[f32]) -> Vec<f32> {
        let mut rooms = vec![1.0_f32; limited.len()];
        for limit in &self.logic.limits {
            if let Limit::AtMost { control, by } = *limit {
                rooms[control] = rooms[control].min(limited[by].max(0.0));
            }
        }
        rooms
    }
}
