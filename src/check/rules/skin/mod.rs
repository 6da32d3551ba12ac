//! The rules about joints and weights, for any skinned model.

mod bind_not_rest;
mod body;
mod clip_stretch;
mod cross_side_weight;
mod eye_pivot;
mod hard_weight_edge;
mod jaw_pivot;
mod mirror;
mod no_common_root;
mod scaled_joint;
mod stray_weight;
mod too_many_influences;
mod unmirrored_joints;
mod unweighted;
mod web;
mod weights_sum;

use super::Rule;

pub(super) const RULES: &[Rule] = &[
    weights_sum::RULE,
    unweighted::RULE,
    too_many_influences::RULE,
    stray_weight::RULE,
    cross_side_weight::RULE,
    hard_weight_edge::RULE,
    scaled_joint::RULE,
    no_common_root::RULE,
    bind_not_rest::RULE,
    unmirrored_joints::RULE,
    eye_pivot::RULE,
    jaw_pivot::RULE,
    clip_stretch::RULE,
];
