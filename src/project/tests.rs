//! A whole head, from its mesh to its verdict, at each level of vector instructions.

use crate::check::{self, Case};
use crate::eval::Inputs;
use crate::numeric::simd::at_each_level;
use crate::rig::{Rig, Shading, View};
use crate::{graft, render};

#[test]
fn every_level_builds_draws_and_judges_a_head_to_the_same_bytes() {
    let (_, _, findings) = at_each_level(|| {
        let rig = Rig::load("rigs/ada.toml").unwrap();
        // With everything at once and no limits, the rules have something to find.
        let wild = |every: usize| {
            let ends = rig.logic.controls.iter().enumerate().map(|(i, own)| if i % every == 0 { own.max } else { 0.0 });
            Inputs { controls: ends.collect(), unlimited: true, ..Inputs::default() }
        };
        let poses = [wild(1), wild(2), wild(3)];
        let picture =
            render::portrait(&rig, &poses[2], &[View::ThreeQuarter, View::Eye], Shading::Material, 96).unwrap();
        let findings = check::judge(&Case::new(&rig), &poses).into_iter().flatten();
        (graft::glb(&rig, &mut Vec::new()).unwrap(), picture, Vec::from_iter(findings.map(|own| (own.rule, own.value))))
    });
    assert!(findings.len() > 2, "{findings:?}");
}
