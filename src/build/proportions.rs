//! Measures a head against the proportions that its preset was made for.

use super::bench::Bench;
use crate::rig::Caveat;
use crate::spec::{ProportionSpec, Side};

/// One for each proportion that is out of its range. Of a pair, it is the side that is further out.
pub(super) fn out_of_range(bench: &Bench<'_>) -> Vec<Caveat> {
    let caveat = |spec: &ProportionSpec| {
        let (name, [least, most]) = (&spec.name, spec.range);
        let beyond = |value: &f32| (least - value).max(value - most);
        let values = Side::BOTH.into_iter().filter_map(|side| measure(bench, spec, side));
        let value = values.max_by(|a, b| beyond(a).total_cmp(&beyond(b))).filter(|value| beyond(value) > 0.0)?;
        // Rounded outward, so that the figure is outside the range and the new range holds it.
        let shown = if value < least { (value * 100.0).floor() } else { (value * 100.0).ceil() } / 100.0;
        let ([from, to], wider) = (&spec.between, [least.min(shown), most.max(shown)]);
        let accept = format!("`{name} = {{ range = [{}, {}] }}`", wider[0], wider[1]);
        let help = [
            format!("it runs from `{from}` to `{to}`; `rigsmith init` draws where those are"),
            format!("if the face looks right, write under [proportions]: {accept}"),
        ];
        Some(Caveat {
            cause: "proportion".into(),
            about: vec![name.to_string()],
            message: format!("`{name}` is {shown} eye spacings, and the preset was made for {least} to {most}"),
            help: spec.help.iter().cloned().chain(help).collect(),
            ..Caveat::default()
        })
    };
    bench.plan.spec.proportions.iter().filter_map(caveat).collect()
}

fn measure(bench: &Bench<'_>, spec: &ProportionSpec, side: Side) -> Option<f32> {
    let [from, to] =
        spec.between.each_ref().map(|name| bench.head.landmarks.get(&bench.plan.landmarks.on_side(name, side)));
    let span = (*to? - *from?) / bench.head.spacing;
    Some(spec.axis.map_or(span.length(), |axis| span[axis].abs()))
}
