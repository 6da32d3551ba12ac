//! Turns `[limits]` into limits between single controls, in the order in which they must act.

use super::Plan;
use super::order::dependency_order;
use crate::diag::Diagnostic;
use crate::rig::Limit;

impl Plan<'_> {
    pub(super) fn plan_limits(&mut self) {
        let mut limits = Vec::new();
        let mut needs = vec![Vec::new(); self.logic.controls.len()];
        // Optional ones come last, so that they are the ones to give way.
        let mut specs: Vec<_> = self.spec.limits.iter().enumerate().collect();
        specs.sort_by_key(|(_, spec)| spec.optional);
        for (written, spec) in specs {
            if spec.optional && [&spec.control, &spec.by].iter().any(|name| self.logic.controls_named(name).is_err()) {
                continue;
            }
            let (controls, limiters) = (self.controls_named(&spec.control), self.controls_named(&spec.by));
            for (control, by) in controls.iter().flat_map(|&control| limiters.iter().map(move |&by| (control, by))) {
                // Where both have sides, each side limits its own.
                let is_across = self.control_sides[control].zip(self.control_sides[by]).is_some_and(|(a, b)| a != b);
                if is_across && controls.len() + limiters.len() > 2 || spec.optional && reads(&needs, by, control) {
                    continue;
                }
                if self.logic.controls[by].max == 0.0 {
                    let mistake = Diagnostic::error(format!("`{}` never rises above 0, so it limits nothing", spec.by));
                    self.mistakes
                        .push(mistake.at(&spec.by.span).help("a limit reads only a control's positive travel"));
                }
                needs[control].push((by, &spec.by));
                let fade = |amount| Limit::Fade { control, by, amount };
                limits.push((written, spec.fade.map_or(Limit::AtMost { control, by }, fade)));
            }
        }
        let names: Vec<&str> = self.logic.controls.iter().map(|control| control.name.as_str()).collect();
        let order = dependency_order("limits", &names, &needs, &mut self.mistakes);
        limits.sort_by_cached_key(|(written, limit)| (order.iter().position(|&c| c == limit.controls().0), *written));
        self.logic.limits = limits.into_iter().map(|(_, limit)| limit).collect();
    }
}

/// Whether the value of `control` depends on that of `other`, through the limits so far.
fn reads<T>(needs: &[Vec<(usize, T)>], control: usize, other: usize) -> bool {
    let (mut open, mut seen) = (vec![control], vec![false; needs.len()]);
    while let Some(next) = open.pop() {
        if !std::mem::replace(&mut seen[next], true) {
            open.extend(needs[next].iter().map(|(by, _)| *by));
        }
    }
    control != other && seen[other]
}
