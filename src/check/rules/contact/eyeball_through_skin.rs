//! `eyeball-through-skin`: an eyeball comes out through a lid or the skin round it.
//!
//! A morph moves a lid along a chord, so a blink that is right at both ends cuts through the cornea halfway.

use crate::anatomy::Aperture;
use crate::check::gauge::{Driven, Gauge, Meter, Reading};
use crate::check::poke::Poke;
use crate::check::rules::{Gauges, Method, Rule};
use crate::check::subject::{SIDES, Subject};
use crate::check::zone::Zone;

pub(super) const RULE: Rule = Rule {
    name: "eyeball-through-skin",
    // A lid lies so nearly along the eyeball that this much of it is a patch some 4 mm wide.
    limit: 0.1,
    unit: "mm",
    help: "give the lid's shape `in_betweens`, so that it goes round the eyeball, or give the mix a corrective",
    method: Method::Search(gauges),
};

/// Up to 37 degrees from the way out: the face of a lid, and not its margin, which a cornea may graze unnoticed.
const FACING: f32 = 0.8;
/// Room for skin that a shape brings over the eyeball.
const AROUND_MM: f32 = 10.0;

struct EyeballThroughSkin {
    side: usize,
    poke: Poke,
}

fn gauges<'a>(subject: &'a Subject<'a>, _: f32) -> Gauges<'a> {
    let gauge = |side: usize| {
        subject.opens(Aperture::Eye(side))?;
        let eye = &subject.face.eyes[side];
        let poke = Poke::new(subject, subject.eye(side, AROUND_MM)?, Some((eye.bone, eye.centre)), FACING);
        Ok(Box::new(EyeballThroughSkin { side, poke }) as _)
    };
    vec![gauge(0), gauge(1)]
}

impl Gauge for EyeballThroughSkin {
    fn zones(&self) -> Vec<&Zone> {
        self.poke.zones()
    }

    fn meter(&self) -> Meter<'_> {
        self.poke.meter()
    }

    fn strains(&self, driven: &Driven) -> Vec<f32> {
        self.poke.strains(driven)
    }

    fn at_rest(&self) -> Reading {
        self.poke.at_rest
    }

    fn site(&self) -> &'static str {
        SIDES[self.side]
    }

    fn describe(&self, _: &Reading, amount: &str) -> String {
        format!("the {} eyeball comes {amount} out through the skin", SIDES[self.side])
    }
}
